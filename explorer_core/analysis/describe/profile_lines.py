"""One line of a profile: a column's mean, or the rate of some of its values, in each cluster."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.user_words import ROW
from explorer_core.data.variables import Variable
from explorer_core.data.word_suggestions import adds_up
from explorer_core.phrases import Noun, quoted
from explorer_core.problem.clustering import Clustering

MISSING = "–"  # stands for the figure of a cluster with no value in the column
QUESTION = 140  # characters kept of a name: those of a survey often differ only at the end
_QUANTILE = 0.975  # the upper end of a 95% interval
_CHANCE = 0.01  # stricter than the intervals, as many columns are looked at
_YEARS = (1500, 2200)
_TAIL = 3  # a value below the spread over this would get one digit or none from the column's decimals
_RARE = 0.4  # the spread of counts, below which one decimal would hide the differences between clusters


@dataclass(frozen=True, eq=False)
class ProfileLine:
    """One column's mean, or the rate of some of its values, in each cluster.

    `means` (k,) are arithmetic means in the file's units or, if there are `levels`, the rate of those values.

    A category's rate is counted over all rows, as an empty cell often means "none of these". Any other figure is
    counted over the rows that have a value. `rows` (k,) is the number counted in each cluster, and `coverage` (k,)
    their share of its weight. `weights` (k,) is their weight, `counts` (k,) their effective number (Kish's) and
    `variances` (k,) their variance. A cluster with no such row has NaN for its mean.
    """

    variable: Variable
    means: Array
    variances: Array = field(repr=False)
    weights: Array = field(repr=False)
    counts: Array = field(repr=False)
    rows: Ints = field(repr=False)
    coverage: Array = field(repr=False)
    levels: tuple[str, ...] = ()
    is_year: bool = False
    adds_up: bool = True  # few values are negative, so that a share of the total has a meaning
    row: Noun = ROW
    is_whole: bool = False  # its values are whole numbers

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def title(self) -> str:
        return self.variable.title

    @property
    def is_rate(self) -> bool:
        return bool(self.levels)

    @property
    def answer(self) -> str:
        """The values whose rate this is, as in "Agree or above". It is "" for numbers and for yes/no."""
        if self.variable.form in ("number", "yes/no"):
            return ""
        return answers_text(self.variable, self.levels)

    @property
    def label(self) -> str:
        return f"{self.title}: {self.answer}" if self.answer else self.title

    @cached_property
    def overall(self) -> float:
        known = self.weights > 0
        first = self.means[known][0]  # so that a constant column gives exactly its value
        return float(first + np.average(self.means[known] - first, weights=self.weights[known]))

    @cached_property
    def spread(self) -> float:
        """The standard deviation of all rows."""
        return math.sqrt(self.between + self._within)

    @cached_property
    def deviations(self) -> Array:
        """Each cluster's distance from the overall mean in standard deviations, (k,)."""
        return np.nan_to_num(self.means - self.overall) / (self.spread or 1)

    @cached_property
    def contrasts(self) -> Array:
        """Each cluster's distance from the mean of the other rows in standard deviations, (k,)."""
        others = 1 - self.weights / self.weights.sum()
        return np.divide(self.deviations, others, out=np.zeros(len(others)), where=others > 0)

    @cached_property
    def explained(self) -> float:
        """The share of the variance that lies between the clusters."""
        return self.between / (self.between + self._within or 1)

    @cached_property
    def differs(self) -> bool:
        """Whether the clusters differ by more than chance, by an analysis of variance."""
        groups = np.count_nonzero(self.weights)
        rows = self.weights.sum() ** 2 / (self.weights**2 / np.maximum(self.counts, 1)).sum()
        if groups < 2 or rows <= groups:
            return False
        return bool(special.betaincc((groups - 1) / 2, (rows - groups) / 2, self.explained) < _CHANCE)

    @cached_property
    def intervals(self) -> Array:
        """95% intervals, (k, 2): Wilson's for a rate, Student's for a mean. NaN where there are too few rows."""
        if self.is_rate:
            pull = special.ndtri(_QUANTILE) ** 2 / np.where(self.counts > 0, self.counts, np.nan)
            middle = (self.means + pull / 2) / (1 + pull)
            margin = np.sqrt(pull * self.variances + pull**2 / 4) / (1 + pull)
        else:
            freedom = np.where(self.counts >= 2, self.counts - 1, np.nan)
            middle = self.means
            margin = special.stdtrit(freedom, _QUANTILE) * np.sqrt(self.variances / freedom)
        return np.column_stack([middle - margin, middle + margin])

    @property
    def totals(self) -> Array:
        """The column's sum in each cluster, (k,); for a rate, the number of rows that it counts."""
        return np.nan_to_num(self.means) * self.weights

    @property
    def shares(self) -> Array | None:
        """Each cluster's share of the total, (k,), if that has a meaning."""
        return self.totals / self.totals.sum() if self.adds_up and self.totals.sum() > 0 else None

    def written(self, value: float) -> str:
        """Write a value as its column looks, with as many decimals as the clusters' means have: 94%, 1968, 1.0."""
        text = self.briefly(value)
        if self.is_rate or text == MISSING or "e" in text:
            return text
        whole, _, fraction = text.removesuffix("%").partition(".")
        return f"{whole}.{fraction.ljust(self._places, '0')}".rstrip(".") + "%" * text.endswith("%")

    def briefly(self, value: float) -> str:
        """Write a value as its column looks, without trailing zeros."""
        if math.isnan(value):
            return MISSING
        if self.is_rate:
            return phrases.share(abs(value))
        if self.is_year:
            return f"{value:.0f}"
        decimals = self._decimals
        if self.adds_up and self.spread / _TAIL > value > 0:  # small beside a long tail, it still gets two digits
            decimals = max(decimals, min(1 - math.floor(math.log10(value)), 1 if self.is_whole else decimals + 3))
        value = round(float(value), decimals)
        digits = math.floor(math.log10(abs(value))) + 1 + decimals if value else 1
        if self.variable.is_percentage:
            return f"{phrases.number(100 * value, min(15, digits))}%"
        return phrases.number(value, min(15, digits))

    def basis(self, j: int | None = None) -> str:
        """Return the rows that cluster j's figure, or the overall one, rests on, as in "6 rows"; "" if all."""
        own = slice(None) if j is None else slice(j, j + 1)
        are_all = (self.coverage[own] == 1).all()
        return "" if are_all or not self.rows[own].any() else self.row.count(int(self.rows[own].sum()))

    def interval(self, j: int) -> str:
        """Write cluster j's 95% interval, as in "24% to 32%"; "" if it has too few rows."""
        low, high = self.intervals[j]
        return "" if math.isnan(low) else f"{self.written(low)} to {self.written(high)}"

    @property
    def sentence(self) -> str:
        """A sentence on the range of the figure, from the lowest cluster to the highest."""
        low, high = np.nanargmin(self.means), np.nanargmax(self.means)
        span = f"from {self._in_cluster(int(low))} to {self._in_cluster(int(high))}"
        subject = f"The rate of {quoted(self.answer)} in" if self.answer else "The rate of" if self.is_rate else "Mean"
        return f"{subject} {quoted(self.title, QUESTION)} runs {span}."

    def _in_cluster(self, j: int) -> str:
        basis = f" ({self.basis(j)} with a value)" if self.basis(j) else ""
        return f"{self.written(self.means[j])} in cluster {j + 1}{basis}"

    @cached_property
    def _decimals(self) -> int:
        """The decimals that show a thirtieth of the spread. Counts get one, unless they are rare or hardly vary."""
        decimals = max(0, 1 - math.floor(math.log10(self.spread / 3))) if self.spread > 0 else 9
        return min(decimals, 1 if self.spread >= _RARE else 2) if self.is_whole else decimals

    @cached_property
    def _places(self) -> int:
        texts = [self.briefly(value).removesuffix("%") for value in (*self.means, self.overall)]
        places = max(len(text.partition(".")[2]) if "e" not in text else 0 for text in texts)
        return min(places, max(0, self._decimals - 2 * self.variable.is_percentage))

    @cached_property
    def between(self) -> float:
        """The variance of the clusters' means."""
        return float(np.average(np.nan_to_num(self.means - self.overall) ** 2, weights=self.weights))

    @cached_property
    def _within(self) -> float:
        return float(np.average(np.nan_to_num(self.variances), weights=self.weights))


def answers_text(variable: Variable, levels: Sequence[str]) -> str:
    """Write some of a column's values. A long run of ordered answers becomes "Agree or above"."""
    if variable.form == "ordered" and len(levels) > 2:
        if levels[0] == variable.levels[0]:
            return f"{levels[-1]} or below"
        if levels[-1] == variable.levels[-1]:
            return f"{levels[0]} or above"
        return f"{levels[0]} to {levels[-1]}"
    return " or ".join(levels)


def is_year(values: Array) -> bool:
    """Whether these numbers, none of them NaN, look like years, which take no comma and no decimals."""
    return bool(_YEARS[0] <= values.min() and values.max() <= _YEARS[1] and (values == np.rint(values)).all())


def lines_of(variable: Variable, values: Array, result: Clustering, row: Noun = ROW) -> list[ProfileLine]:
    """Return a column's lines: one for a number or yes/no, one a value for a category, and two a cut for an order.

    `values` (n,) are those of `Dataset.values_of`. There is no line if no row has one.
    """
    size = len(variable.levels)
    if variable.form == "category" and len(counted(values, result)[0]):
        values = np.nan_to_num(values, nan=size)  # an empty cell is one more value, which gets no line
    values, labels, weights = counted(values, result)
    if not len(values):
        return []
    k = result.k
    totals = np.bincount(labels, weights, k).astype(float)
    whole = np.bincount(result.labels, result.problem.weights, k)
    basis = np.bincount(labels, minlength=k), np.divide(totals, whole, out=np.ones(k), where=whole > 0)
    divisors = np.where(totals > 0, totals, np.nan)
    counts = np.nan_to_num(divisors**2 / np.bincount(labels, weights**2, k))
    if variable.form == "number":
        # Taken about the first row, so that a far origin does no harm.
        means = values[0] + np.bincount(labels, weights * (values - values[0]), k) / divisors
        variances = np.bincount(labels, weights * (values - means[labels]) ** 2, k) / divisors
        year, is_whole = is_year(values), bool((values == np.rint(values)).all()) and not variable.is_percentage
        return [
            ProfileLine(
                variable,
                means,
                variances,
                totals,
                counts,
                *basis,
                (),
                year,
                not year and adds_up(values),
                row,
                is_whole,
            )
        ]
    table = np.bincount(labels * (size + 1) + values.astype(np.intp), weights, k * (size + 1)).reshape(k, size + 1)
    lines = []
    for part in _parts(variable):
        rates = np.minimum(table[:, part].sum(axis=1) / divisors, 1)
        lines.append(
            ProfileLine(variable, rates, rates * (1 - rates), totals, counts, *basis, variable.levels[part], row=row)
        )
    return lines


def counted(values: Array, result: Clustering) -> tuple[Array, Ints, Array]:
    """The values, labels and weights of the rows that have a value and weigh anything."""
    weights = result.problem.weights
    known = ~np.isnan(values) & (weights > 0)
    if known.all():
        return values, result.labels, weights
    return values[known], result.labels[known], weights[known]


def _parts(variable: Variable) -> list[slice]:
    size = len(variable.levels)
    if variable.form == "yes/no":
        return [slice(1, 2)]
    if variable.form == "ordered" and size > 1:
        return [part for cut in range(1, size) for part in (slice(cut, size), slice(0, cut))]
    return [slice(level, level + 1) for level in range(size)]
