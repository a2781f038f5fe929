"""Decision rules that give most rows their cluster: a small tree on the file's columns, with round thresholds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from explorer_core import phrases
from explorer_core.analysis.describe.profile_lines import QUESTION, answers_text, is_year
from explorer_core.analysis.describe.profiles import Profiles
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.variables import Variable
from explorer_core.phrases import quoted
from explorer_core.readers.table import Mask, Table, number_text, spread_rows
from explorer_core.runtime.threads import SKLEARN_IMPORT

_PRECISION_SAMPLE = 1_000  # rows, to tell float32 from float64
_MOST_COLUMNS = 60  # the most telling ones: a small tree has no use for more
_SAMPLE = 20_000  # rows: the tree then takes about half a second at most
_ROUNDING_LOSS = 0.005  # the rise in Gini impurity, about twice the share of rows, that a round threshold may cost
_DIGITS = 15  # of a threshold, at most


@dataclass(frozen=True)
class Condition:
    """The test `above` < value ≤ `up_to`, with the value not among `excluded`. A missing cell passes if `missing`.

    Values are those of `Dataset.values_of`, so positions in `variable.levels` for all but numbers.
    """

    variable: Variable
    above: float = -math.inf
    up_to: float = math.inf
    excluded: frozenset[int] = frozenset()
    missing: bool = True

    def __and__(self, other: "Condition") -> "Condition":
        above = max(self.above, other.above)
        up_to = min(self.up_to, other.up_to)
        return Condition(self.variable, above, up_to, self.excluded | other.excluded, self.missing and other.missing)

    def holds(self, values: Array) -> Mask:
        inside = (values > self.above) & (values <= self.up_to) & ~np.isin(values, list(self.excluded))
        return inside | (np.isnan(values) & self.missing)

    @property
    def levels(self) -> list[str]:
        """The values that meet it, unless the column holds numbers."""
        met = self.holds(np.arange(len(self.variable.levels), dtype=float))
        return [level for level, holds in zip(self.variable.levels, met, strict=True) if holds]

    def text(self, values: Array) -> str:
        """Write the condition for a column with these values. Missing cells are mentioned only if it has any."""
        known = values[~np.isnan(values)]
        words = self._range_text(known) if self.variable.form == "number" else self._levels_text()
        if self.missing and len(known) < len(values):
            words = f"{words} or missing" if words else "missing"
        return f"{quoted(self.variable.title, QUESTION)} is {words}"

    def _range_text(self, known: Array) -> str:
        if self.above >= self.up_to:
            return ""
        written = number_text if is_year(known) else partial(phrases.number, digits=17)
        above, up_to = written(self.above), written(self.up_to)
        if self.up_to == known.min() and self.above == -math.inf:
            return up_to
        ends = [f"over {above}"] if self.above > -math.inf else []
        ends += [f"at most {up_to}"] if self.up_to < math.inf else []
        return " but ".join(ends) or "given"

    def _levels_text(self) -> str:
        variable, levels = self.variable, self.levels
        lacking = [level for level in variable.levels if level not in levels]
        if not levels or not lacking:
            return "given" if levels else ""
        if variable.form == "yes/no":
            return "yes" if levels[0] == variable.levels[1] else "no"
        if variable.form == "category" and len(lacking) < len(levels):
            return f"anything but {phrases.listed(lacking, len(lacking))}"
        return answers_text(replace(variable, levels=tuple(map(quoted, variable.levels))), list(map(quoted, levels)))


def is_single_precision(table: Table, column: str) -> bool:
    """Whether the file stores this column as float32, whose 0.1 is not the 0.1 of a threshold."""
    numbers = table.numbers(column)
    cells = table.cells[table.position(column)]
    if isinstance(cells, np.ndarray) or cells.type not in ("float", "double"):
        return False
    # Vectors are widened as they are read, so the values decide. Short ones such as 2.5 are the same in both types.
    with np.errstate(over="ignore"):
        narrow = numbers.astype(np.float32)
    sample = spread_rows(len(numbers), _PRECISION_SAMPLE)
    is_short = np.array_equal(narrow[sample].astype(str).astype(float), numbers[sample], equal_nan=True)
    return np.array_equal(narrow, numbers, equal_nan=True) and (cells.type == "float" or not is_short)


@dataclass(frozen=True, eq=False)
class Rule:
    """A rule that sends the rows meeting its conditions to `cluster`: `rows` of them, a share `precision` rightly."""

    cluster: int
    conditions: tuple[Condition, ...] = field(repr=False)
    texts: tuple[str, ...]
    rows: int
    precision: float
    row: str = "row"

    @property
    def text(self) -> str:
        return " and ".join(self.texts) or f"Every {self.row}"


@dataclass(frozen=True, eq=False)
class Rules:
    """Every row meets exactly one of `rules`, which give the `labels` (n,).

    `accuracy` is the share of all clustered rows (of their weight) that get their own cluster, and `accuracies` (k,)
    the same within each cluster, NaN for an empty one. The tree was grown on `grown_on` rows.
    """

    data: Dataset = field(repr=False)
    rules: tuple[Rule, ...]
    labels: Ints = field(repr=False)
    accuracy: float
    accuracies: Array
    grown_on: int
    whole: str
    has_outliers: bool = False

    def of(self, j: int) -> list[Rule]:
        return [rule for rule in self.rules if rule.cluster == j]

    @property
    def by_weight(self) -> str:
        """The words " by weight" to follow a share, if the rows have weights; else ""."""
        return "" if self.data.weights is None else " by weight"

    @property
    def sentence(self) -> str:
        rules = phrases.count(len(self.rules), "rule puts", "rules put")
        return f"{rules} {accuracy_text(self.accuracy)} of {self.whole} in the right cluster."

    @property
    def notes(self) -> list[str]:
        notes = ["The accuracy is that of the rules as printed, on all the clustered rows; new rows may fare worse."]
        if self.has_outliers:
            notes.append("The rules give a cluster even to a row that is set aside. Only the model marks such rows.")
        if self.grown_on < len(self.labels):
            notes.append(f"The rules were found on a sample of {self.grown_on:,} rows.")
        by_weight = [f"Every share is one of {self.whole}."] if self.by_weight else []
        return [*map(self.data.words.reworded, notes), *by_weight]


def accuracy_text(share: float) -> str:
    """Write a share of rows that are right, never as 100% unless no row is wrong."""
    return "over 99.9%" if 0.999 < share < 1 else phrases.share(share)


def usual_size(k: int) -> int:
    return 2 * k


def rules_of(profiles: Profiles, size: int | None = None) -> Rules:
    """Find at most `size` rules on the clustered columns, by default two for each cluster."""
    data, result = profiles.data, profiles.result
    variables = [lines[0].variable for lines in profiles.columns.values()]
    variables = ([each for each in variables if each.clustered] or variables)[:_MOST_COLUMNS]
    values = {variable: _as_written(data, variable) for variable in variables}
    weights = result.problem.weights
    counted = np.flatnonzero(weights)
    is_sample = len(counted) > _SAMPLE
    rows = np.random.default_rng(0).choice(counted, _SAMPLE, replace=False) if is_sample else counted
    sample = {variable: column[rows] for variable, column in values.items()}
    leaves = _Tree(sample, result.labels[rows], weights[rows]).leaves(size or usual_size(result.k))

    labels = np.empty(len(weights), dtype=np.intp)
    rules = []
    for cluster, conditions in leaves:
        met = np.ones(len(weights), dtype=bool)
        for condition in conditions:
            met &= condition.holds(values[condition.variable])
        texts = tuple(condition.text(values[condition.variable]) for condition in conditions)
        labels[met] = cluster
        precision = float(np.average(result.labels[met] == cluster, weights=weights[met]))
        rules.append(Rule(cluster, conditions, texts, int(met.sum()), precision, profiles.row.one))
    rules.sort(key=lambda rule: (rule.cluster, -rule.rows))

    right = np.bincount(result.labels, weights * (labels == result.labels), result.k)
    totals = np.bincount(result.labels, weights, result.k)
    accuracies = right / np.where(totals > 0, totals, np.nan)
    grown_on = _SAMPLE if is_sample else len(labels)
    return Rules(
        data,
        tuple(rules),
        labels,
        float(right.sum() / totals.sum()),
        accuracies,
        grown_on,
        profiles.whole,
        bool(profiles.outliers),
    )


def _as_written(data: Dataset, variable: Variable) -> Array:
    """The values as people read them, so that "at most 0.1" holds for a float32 of 0.1."""
    values = data.values_of(variable)
    if variable.form != "number" or not is_single_precision(data.table, variable.name):
        return values
    return pa.array(values.astype(np.float32)).cast(pa.string()).cast(pa.float64()).to_numpy()


Leaf = tuple[int, tuple[Condition, ...]]


@dataclass(frozen=True)
class _Tree:
    """A decision tree whose splits scikit-learn chooses, and whose thresholds are then rounded from the root down."""

    values: dict[Variable, Array]
    labels: Ints
    weights: Array

    def leaves(self, most: int) -> list[Leaf]:
        with SKLEARN_IMPORT:
            from sklearn.tree import DecisionTreeClassifier

        everyone = np.arange(len(self.labels))
        if most < 2 or not self.values:
            return [self._leaf(everyone, {})]
        X = np.column_stack([self._feature(variable, level) for variable, level in self._features])
        model = DecisionTreeClassifier(max_leaf_nodes=most, random_state=0).fit(X, self.labels, self.weights)
        return self._below(model.tree_, 0, everyone, {})

    @cached_property
    def _features(self) -> list[tuple[Variable, int | None]]:
        """The tree's inputs as (variable, level): one for each value of a category, and one for any other column."""
        return [
            (variable, level)
            for variable in self.values
            for level in (range(len(variable.levels)) if variable.form == "category" else [None])
        ]

    def _feature(self, variable: Variable, level: int | None) -> Array:
        """Return one input of the tree. Numbers go in as ranks, because it works in single precision."""
        values = self.values[variable]
        if level is not None:
            return (values == level).astype(float)
        return np.where(np.isnan(values), np.nan, np.searchsorted(np.unique(values), values))

    def _below(self, tree: Any, node: int, rows: Ints, path: dict[Variable, Condition]) -> list[Leaf]:
        if tree.children_left[node] < 0:
            return [self._leaf(rows, path)]
        children = tree.children_left[node], tree.children_right[node]
        sides = self._split(tree, node, rows)
        variable = sides[0].variable
        parts = [rows[side.holds(self.values[variable][rows])] for side in sides]
        leaves = []
        for child, side, part in zip(children, sides, parts, strict=True):
            if len(part) == len(rows):  # rounding further up has left this split nothing to do
                return self._below(tree, child, rows, path)
            if len(part):
                leaves += self._below(tree, child, part, path | {variable: side & path.get(variable, side)})
        return leaves if len({cluster for cluster, _ in leaves}) > 1 else [self._leaf(rows, path)]

    def _leaf(self, rows: Ints, path: dict[Variable, Condition]) -> Leaf:
        return int(np.bincount(self.labels[rows], self.weights[rows]).argmax()), tuple(path.values())

    def _split(self, tree: Any, node: int, rows: Ints) -> tuple[Condition, Condition]:
        variable, level = self._features[tree.feature[node]]
        if level is not None:
            rest = frozenset(range(len(variable.levels))) - {level}
            return Condition(variable, excluded=frozenset({level})), Condition(variable, excluded=rest, missing=False)
        missing_left = bool(tree.missing_go_to_left[node])
        cut = tree.threshold[node]
        if cut < math.inf:  # else the split is between the rows that have a value and those that have none
            cut = float(np.unique(self.values[variable])[int(cut)])
            if variable.form == "number":
                cut = self._rounded(Condition(variable, up_to=cut, missing=missing_left), rows)
        left = Condition(variable, up_to=cut, missing=missing_left)
        return left, Condition(variable, above=cut, missing=not missing_left)

    def _rounded(self, exact: Condition, rows: Ints) -> float:
        """The roundest threshold that splits these rows nearly as well."""
        values = self.values[exact.variable][rows]

        def impurity(cut: float) -> float:
            left = Condition(exact.variable, up_to=cut, missing=exact.missing).holds(values)
            sides = [np.bincount(self.labels[part], self.weights[part]) for part in (rows[left], rows[~left])]
            return 1 - sum(side @ side / side.sum() for side in sides if len(side)) / self.weights[rows].sum()

        least = impurity(exact.up_to)
        # A split that gains little, such as one for a small cluster, must keep most of that.
        allowed = least + min(_ROUNDING_LOSS, (impurity(math.inf) - least) / 10)
        for pair in _round_numbers(exact.up_to, np.abs(values[~np.isnan(values)]).max(initial=0)):
            if impurity(cut := min(pair, key=impurity)) <= allowed:
                return cut
        return exact.up_to


def _round_numbers(value: float, largest: float) -> Iterator[tuple[float, float]]:
    """The multiples on either side of `value` of ever finer steps: 1,000, 500, 100, 50 and so on."""
    top = math.floor(math.log10(largest or 1)) + 1
    for power in range(top, max(top - _DIGITS, -300), -1):
        for digit in (10, 5):
            below = math.floor(value / (digit * 10.0 ** (power - 1)))
            yield float(f"{below * digit}e{power - 1}"), float(f"{(below + 1) * digit}e{power - 1}")
