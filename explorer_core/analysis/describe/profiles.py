"""Cluster profiles: the means and rates that set each cluster apart, in the file's own columns and units."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.outlier_rows import OutlierRows
from explorer_core.analysis.describe.profile_lines import MISSING, QUESTION, ProfileLine, counted, lines_of
from explorer_core.arrays import Array
from explorer_core.data.columns import describe
from explorer_core.data.curve_groups import CurveGroups
from explorer_core.data.dataset import Dataset
from explorer_core.data.inliers import in_clusters
from explorer_core.data.variables import Variable
from explorer_core.phrases import listed, quoted
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import members

MAX_COLUMNS = 20  # shown in a profile
_MOST_VALUES = 3  # shown of one category
NOTABLE = 0.5  # standard deviations between a cluster's average and that of the other rows
_EXTREME = 1.5  # and between it and that of all rows
_MOST_TRAITS = 3
_AVERAGE = "close to the overall average"
_LONE = 20  # rows a cluster, on average, from which a cluster of one stands out


@dataclass(frozen=True, eq=False)
class Profiles:
    """The profiles of one clustering. `columns` has each column's lines, the column that differs most first.

    `data` and `result` hold only the rows that are in a cluster, and not the `outliers`.
    """

    data: Dataset = field(repr=False)
    result: Clustering
    columns: dict[str, list[ProfileLine]] = field(repr=False)
    outliers: OutlierRows | None = field(default=None, repr=False)

    @property
    def row(self) -> phrases.Noun:
        return self.data.words.row

    @cached_property
    def clustered(self) -> list[ProfileLine]:
        """The lines to show of the clustered columns, the most telling first."""
        return self._shown(clustered=True)

    @cached_property
    def others(self) -> list[ProfileLine]:
        """The lines to show of the columns that were not clustered, the most telling first."""
        return self._shown(clustered=False)

    @cached_property
    def numbers(self) -> dict[str, ProfileLine]:
        """The columns of numbers, the most telling first."""
        return {name: lines[0] for name, lines in self.columns.items() if not lines[0].is_rate}

    @cached_property
    def shares(self) -> Array:
        """Each cluster's share of the rows, or of their weight if they have any, (k,). Outliers have the rest."""
        problem, whole = self.result.problem, (self.outliers or self).result.problem.total_weight
        return np.bincount(self.result.labels, problem.weights, problem.k) / whole

    @property
    def whole(self) -> str:
        """The noun for what the clusters have `shares` of, such as "the rows"."""
        if self.result.problem.sample_weight is None:
            return f"the {self.row.many}"
        return f"the {phrases.label(self.data.words.title(self.data.preparation.weight or 'weight'))}"

    @property
    def headline(self) -> str:
        return f"{self._sizes_sentence} {self.outliers.sentence}" if self.outliers else self._sizes_sentence

    @property
    def _sizes_sentence(self) -> str:
        noun, sizes = self.row, self.result.sizes
        rows = noun.count(len(self.result.X))
        if len(sizes) == 1:
            return f"One cluster holds {f'the only {noun.one}' if len(self.result.X) == 1 else f'all {rows}'}."
        span = f"{sizes.min():,} to {sizes.max():,} {noun.many}" if np.ptp(sizes) else f"{sizes[0]:,} each"
        in_vectors = {part for parts in self.data.table.vectors.values() for part in parts}
        # "vector 188" tells nobody anything
        named = [self.columns[name][0].title for name in self._leading if name not in in_vectors]
        metric = self.data.metric  # in another space, clusters need not differ in any column's mean
        leading = f", {metric.measured}" if metric.space else f", which differ most in {listed(named)}" if named else ""
        return f"{rows} fall into {len(sizes)} clusters of {span}{leading}."

    @property
    def caution(self) -> str:
        """Signs that the clusters come from how the data was prepared, or ""."""
        sizes, signs = self.result.sizes, []
        odd = self.data.oddities
        suspects = {name for kind in ("coded", "classes") if kind in odd for name in odd[kind].columns}
        if len(sizes) > 1 and (coded := [self.columns[name][0].title for name in self._leading if name in suspects]):
            signs.append(f"The clusters follow {listed(coded)}, which may hold codes rather than amounts.")
        if (lone := int((sizes == 1).sum())) and sizes.mean() >= _LONE:
            which = phrases.count(lone, "cluster holds", "clusters hold")
            signs.append(f"{which} a single {self.row.one}, which is an outlier rather than a group.")
        return " ".join(signs)

    def method(self, cost: str) -> str:
        """Say how the clusters were made, given a clause on their `cost`, such as "at a cost of 78.851"."""
        problem = self.data.words.reworded(self.result.problem.title)
        scaling = "no" if self.data.scale == "none" else self.data.scale
        used = (self.outliers or self).data
        left_out = f" {self.row.count(n)} {'was' if n == 1 else 'were'} left out." if (n := len(used.left_out)) else ""
        left_out = self.data.words.reworded(f" {self.data.gap_note}").rstrip() + left_out
        if basis := self.data.kind.basis:
            return f"{problem} on {basis}, {cost}.{left_out}"
        columns = phrases.count(len(self.data.transform.columns), "column")
        if logged := sum(bool(feature.log) for feature in self.data.transform.features):
            columns += f" ({logged:,} on a log scale)"
        if self.data.metric.space:
            problem += f" {self.data.metric.measured}"
        # By connection the cost is that of a space which the method made itself, where any separate groups cost 0.
        at_cost = f", {cost}" if self.data.metric.keeps_columns else ""
        return f"{problem} on {columns} with {scaling} scaling{at_cost}.{left_out}"

    @property
    def notes(self) -> list[str]:
        """Footnotes for the table of the clustered columns."""
        notes = [left_off] if (left_off := self.left_off(clustered=True)) else []
        if self.result.problem.sample_weight is not None:
            notes.append(f"Each {self.row.one} counts by its weight.")
        if self.outliers:
            notes.append(f"The {self.row.many} set aside count in none of these figures.")
        if any(line.basis() for line in self.clustered):
            were_filled = self.data.filled is not None and len(self.data.filled)
            notes.append(
                f"Missing cells are not counted{', though they were filled for clustering' if were_filled else ''}."
            )
        return notes

    @property
    def interval_note(self) -> str:
        note = f"The 95% intervals treat the {self.row.many} that have a value as a random sample."
        weighted = f" Weights do not narrow them: a heavy {self.row.one} is still one observation."
        return note if self.result.problem.sample_weight is None else note + weighted

    def left_off(self, clustered: bool) -> str:
        """Return a note on the columns and values that the table of lines leaves out, or ""."""
        columns, notes = self._of(clustered), []
        if len(columns) > MAX_COLUMNS:
            notes.append(f"These are the {MAX_COLUMNS} of {len(columns):,} columns on which the clusters differ most.")
        if any(lines[0].variable.form == "category" and len(lines) > _MOST_VALUES for lines in columns[:MAX_COLUMNS]):
            notes.append(f"A category shows the {_MOST_VALUES} values in which they differ most.")
        return " ".join(notes)

    def size(self, j: int) -> str:
        basis = "" if self.result.problem.sample_weight is None else f" of {self.whole}"
        return f"{self.row.count(int(self.result.sizes[j]))} ({phrases.share(self.shares[j])}{basis})"

    def traits(self, j: int, clustered: bool = True) -> list[ProfileLine]:
        """The few lines, one a column, that set cluster j most apart from the other rows."""
        best = [max(lines, key=lambda line: _strength(line, j)) for lines in self._of(clustered)]
        notable = [line for line in best if abs(line.contrasts[j]) >= NOTABLE and (clustered or line.differs)]
        return sorted(notable, key=lambda line: -abs(line.contrasts[j]))[:_MOST_TRAITS]

    def trait_texts(self, j: int, clustered: bool = True) -> list[str]:
        """The `traits` in words, as in "high “spend” (91 against 51 overall)"."""
        if clustered and self.data.kind.picture == "curves":
            return self._curves.traits(j)
        texts = [_trait(line, j, "" if i else " overall") for i, line in enumerate(self.traits(j, clustered))]
        twins = [i for i, gist in enumerate(self._gists) if i != j and gist == self._gists[j] and self.shares[i]]
        if clustered and twins and self.shares[j] and (line := self.parting([j, *twins])):
            nearest = min(twins, key=lambda i: abs(line.means[i] - line.means[j]))
            return [*(texts[: _MOST_TRAITS - 1] or [_AVERAGE]), _against(line, j, nearest)]
        return texts

    def parting(self, clusters: Sequence[int]) -> ProfileLine | None:
        """Return the clustered line that best tells these clusters from one another, if any tells two apart."""

        def gaps(line: ProfileLine) -> tuple[float, float]:
            steps = np.diff(np.sort(line.means[[*clusters]])) / (line.spread or 1)
            return float(steps.min()), float(steps.sum())

        lines = [line for lines in self._of(clustered=True) for line in lines if gaps(line)[1] > 0]
        return max(lines, key=gaps, default=None)

    def sentence(self, j: int) -> str:
        """Return a sentence on what sets cluster j apart."""
        if not self.result.sizes[j]:
            return f"This site has no {self.row.many}."
        if not self.shares[j]:
            return f"Its {self.row.many} weigh nothing."
        if np.count_nonzero(self.shares) == 1:
            return f"Every {self.row.one} {'that is not set aside ' * bool(self.outliers)}is in this cluster."
        sentence = "; ".join(self.trait_texts(j)) or f"{_AVERAGE} in every column"
        return f"{sentence[0].upper()}{sentence[1:]}."

    def cells(self, line: ProfileLine, medians: bool = False) -> list[str]:
        """Write a line's figure for each cluster and then for all rows: means or, if asked, `medians`."""
        if not medians or line.variable.form not in ("number", "ordered"):
            return [line.written(value) for value in (*line.means, line.overall)]
        middles = self.quantiles(line.variable, [0.5])[:, 0]
        if line.variable.form == "number":
            return [line.briefly(value) for value in middles]
        return [MISSING if np.isnan(rank) else line.variable.levels[int(rank)] for rank in middles]

    def quantiles(self, variable: Variable, shares: Sequence[float]) -> Array:
        """Return a column's quantiles in each cluster and then in all rows, (k + 1, shares); NaN if it has no value."""
        values, labels, weights = counted(self.data.values_of(variable), self.result)
        weighted = self.result.problem.sample_weight is not None
        found = np.full((self.result.k + 1, len(shares)), np.nan)
        for j, rows in enumerate([*members(labels, self.result.k), np.arange(len(values))]):
            if len(rows):
                found[j] = _quantiles(values[rows], weights[rows] if weighted else None, shares)
        return found

    @cached_property
    def _gists(self) -> list[set[tuple[str, str]]]:
        """Each cluster's traits without their figures, by which two descriptions would read the same."""
        return [{(line.label, _degree(line, j)) for line in self.traits(j)} for j in range(self.result.k)]

    @cached_property
    def _curves(self) -> CurveGroups:
        return CurveGroups.of(self.data, self.result.labels, self.result.k)

    @property
    def _leading(self) -> list[str]:
        explained = {lines[0].name: _explained(lines) for lines in self._of(clustered=True)[:2]}
        return [name for name, share in explained.items() if share >= max(explained.values()) / 2]

    def _of(self, clustered: bool) -> list[list[ProfileLine]]:
        return [lines for lines in self.columns.values() if lines[0].variable.clustered == clustered]

    def _shown(self, clustered: bool) -> list[ProfileLine]:
        return [line for lines in self._of(clustered)[:MAX_COLUMNS] for line in telling(lines)]


def profiles_of(data: Dataset, result: Clustering) -> Profiles:
    outliers = OutlierRows.of(data, result)
    data, result = in_clusters(data, result)
    # The weights are told by the clusters' shares. Their own mean, weighted by themselves, would mislead.
    skipped = {data.preparation.weight}
    if set(data.distance_columns) <= set(data.table.columns):  # a place has one line of its many, which tells nothing
        skipped.update(data.distance_columns)
    variables = [variable for variable in data.variables if variable.name not in skipped]
    row = data.words.row
    columns = [lines for each in variables if (lines := lines_of(each, data.values_of(each), result, row))]
    columns.sort(key=lambda lines: -_explained(lines))
    return Profiles(data, result, {lines[0].name: lines for lines in columns}, outliers)


def numeric_means(data: Dataset, result: Clustering) -> list[dict[str, float | None]]:
    """Return, for each cluster, the mean of every numeric column; None where no row has a value."""
    data, result = in_clusters(data, result)
    means: list[dict[str, float | None]] = [{} for _ in range(result.k)]
    for column in describe(data.table).values():
        variable = Variable(column.name, "number", column.name in data.features)
        for line in lines_of(variable, data.values_of(variable), result) if column.numeric else []:
            for own, mean in zip(means, line.means.tolist(), strict=True):
                own[column.name] = None if np.isnan(mean) else mean
    return means


def telling(lines: list[ProfileLine]) -> list[ProfileLine]:
    """Return those of a column's lines that are worth showing: one cut of an order, or a few values of a category."""
    # By percentage points, so that a rare value does not lead. Of a cut's two sides, the shorter is easier to read.
    ranked = sorted(lines, key=lambda line: (-round(line.between, 9), len(line.levels)))
    return ranked[: _MOST_VALUES if lines[0].variable.form == "category" and len(lines) > 2 else 1]


def _explained(lines: list[ProfileLine]) -> float:
    return max(line.explained for line in lines)


def _strength(line: ProfileLine, j: int) -> float:
    """Score how well a line describes cluster j. A value that it has counts for more than one that it lacks."""
    return line.contrasts[j] if line.answer else abs(line.contrasts[j])


def _trait(line: ProfileLine, j: int, basis: str) -> str:
    own, overall = line.written(line.means[j]), line.written(line.overall)
    rows = f"the {line.basis(j)} with a value" if line.basis(j) else ""
    if line.is_rate:
        answer = quoted(line.answer) if line.answer else "yes"
        return (
            f"{quoted(line.title, QUESTION)} is {answer} in {own} of {rows or line.row.many} (against {overall}{basis})"
        )
    own += f" in {rows}," if rows else ""
    return f"{_degree(line, j)} {quoted(line.title, QUESTION)} ({own} against {overall}{basis})"


def _degree(line: ProfileLine, j: int) -> str:
    deviation = line.deviations[j]
    degree = "very " if abs(deviation) >= _EXTREME else "slightly " if abs(deviation) < NOTABLE else ""
    return f"{'' if line.is_rate else degree}{'high' if deviation > 0 else 'low'}"


def _against(line: ProfileLine, j: int, other: int) -> str:
    """Compare cluster j with another, as in "higher “age” than cluster 2 (51 against 38)"."""
    title, is_higher = quoted(line.title, QUESTION), line.means[j] > line.means[other]
    subject = f"{'higher' if is_higher else 'lower'} {title} than"
    if line.is_rate:
        answer = quoted(line.answer) if line.answer else "yes"
        subject = f"{title} is {answer} {'more' if is_higher else 'less'} often than in"
    return f"{subject} cluster {other + 1} ({line.written(line.means[j])} against {line.written(line.means[other])})"


def _quantiles(values: Array, weights: Array | None, shares: Sequence[float]) -> Array:
    """Return weighted quantiles, halfway between two values at a tie, so that a weight acts as copies of its row."""
    if weights is None:
        return np.quantile(values, shares, method="averaged_inverted_cdf")
    lower = np.quantile(values, shares, weights=weights, method="inverted_cdf")
    upper = -np.quantile(-values, 1 - np.array(shares), weights=weights, method="inverted_cdf")
    return (lower + upper) / 2
