"""What sets each cluster apart, in numbers and in words."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.phrases import listed, quoted
from explorer_core.problem.clustering import Clustering
from explorer_core.solvers.lloyd import members

MAX_COLUMNS = 20  # shown in a profile
_NOTABLE = 0.5  # standard deviations between a cluster's average and that of the other rows
_EXTREME = 1.5  # and between it and that of all rows
_MOST_TRAITS = 3
_LONE = 20  # rows a cluster, on average, from which a cluster of one stands out


@dataclass(frozen=True, eq=False)
class Profiles:
    """`averages` (k, d) of the clusters and `overall` (d,) of all rows are in the user's units.

    `deviations` (k, d) is their difference in standard deviations. `spreads` (d,) is one of those in the user's units.
    """

    data: Dataset = field(repr=False)
    result: Clustering
    averages: Array
    overall: Array
    deviations: Array
    spreads: Array

    @cached_property
    def sites(self) -> Array:
        """In the user's units, (k, d)."""
        return self.data.to_units(self.result.sites)

    @cached_property
    def explained(self) -> Array:
        """The share of each column's variance that lies between the clusters, (d,)."""
        return self.result.sizes @ self.deviations**2 / len(self.result.X)

    @cached_property
    def telling(self) -> Ints:
        """The columns, from the one on which the clusters differ most."""
        return np.argsort(-self.explained, kind="stable")

    @property
    def shown(self) -> Ints:
        """The most telling columns, in the table's order."""
        return np.sort(self.telling[:MAX_COLUMNS])

    @property
    def averages_are_sites(self) -> bool:
        return all(
            self.written(i, site) == self.written(i, average)
            for i in self.shown
            for site, average in zip(self.sites[:, i], self.averages[:, i], strict=True)
        )

    @property
    def headline(self) -> str:
        rows, sizes = phrases.count(len(self.result.X), "row"), self.result.sizes
        if len(sizes) == 1:
            return f"One cluster holds {'the only row' if len(self.result.X) == 1 else f'all {rows}'}."
        span = f"{sizes.min():,} to {sizes.max():,} rows" if np.ptp(sizes) else f"{sizes[0]:,} each"
        return f"{rows} fall into {len(sizes)} clusters of {span}, which differ most in {listed(self._leading)}."

    @property
    def caution(self) -> str:
        """Signs that the clusters come from how the data was prepared, or ""."""
        sizes, signs = self.result.sizes, []
        odd = self.data.oddities
        suspects = {name for kind in ("coded", "classes") if kind in odd for name in odd[kind].columns}
        if len(sizes) > 1 and (coded := [name for name in self._leading if name in suspects]):
            signs.append(f"The clusters follow {listed(coded)}, which may hold codes rather than amounts.")
        if (lone := int((sizes == 1).sum())) and sizes.mean() >= _LONE:
            which = phrases.count(lone, "cluster holds", "clusters hold")
            signs.append(f"{which} a single row, which is an outlier rather than a group.")
        return " ".join(signs)

    @property
    def _leading(self) -> list[str]:
        return [self.data.names[i] for i in self.telling[:2] if self.explained[i] >= self.explained.max() / 2]

    @property
    def method(self) -> str:
        problem, cost = self.result.problem.title, phrases.number(self.result.cost)
        scaling = "no" if self.data.scale == "none" else self.data.scale
        left_out = f" {phrases.count(n, 'row was', 'rows were')} left out." if (n := len(self.data.left_out)) else ""
        columns = phrases.count(len(self.data.names), "column")
        if logged := sum(bool(feature.log) for feature in self.data.transform.features):
            columns += f" ({logged:,} on a log scale)"
        return f"{problem} on {columns} with {scaling} scaling, at a cost of {cost}.{left_out}"

    @property
    def notes(self) -> list[str]:
        """How to read the averages."""
        features = self.data.transform.features
        notes = ["The averages are also the clusters' sites."] if self.averages_are_sites else []
        if len(features) > MAX_COLUMNS:
            notes.append(f"These are the {MAX_COLUMNS} of {len(features):,} columns on which the clusters differ most.")
        if logged := [feature.name for feature in features if feature.log]:
            notes.append(f"The averages of {listed(logged, 3)} are taken on the log scale.")
        return notes

    def size(self, j: int) -> str:
        size = int(self.result.sizes[j])
        return f"{phrases.count(size, 'row')} ({phrases.share(size / len(self.result.X))})"

    def sentence(self, j: int) -> str:
        """What sets cluster j apart."""
        others = 1 - self.result.sizes[j] / len(self.result.X)
        if others in (0, 1):
            return "No row is nearest to this site." if others else "Every row is in this cluster."
        # Against the other rows: a cluster of nearly all rows is always close to the overall average.
        contrast, features = self.deviations[j] / others, self.data.transform.features
        traits: dict[str, str] = {}
        # Of a category's values, the one that a cluster has says more than the one that it lacks.
        for i in np.argsort(-np.abs(contrast) - 1e-9 * contrast, kind="stable"):
            if abs(contrast[i]) < _NOTABLE or len(traits) == _MOST_TRAITS:
                break
            traits.setdefault(features[i].column, self._trait(j, i, "" if traits else " overall"))
        if not traits:
            return "Close to the overall average in every column."
        sentence = "; ".join(traits.values())
        return f"{sentence[0].upper()}{sentence[1:]}."

    def written(self, column: int, value: float) -> str:
        """A value in the user's units, to about a hundredth of its column's spread."""
        if self.data.transform.features[column].level is not None:
            return phrases.share(abs(value))
        spread = self.spreads[column]
        place = min(0, math.floor(math.log10(spread)) - 2) if spread > 0 else -9
        value = round(float(value), -place)
        return phrases.number(value, min(15, math.floor(math.log10(abs(value))) + 1 - place)) if value else "0"

    def _trait(self, j: int, i: int, basis: str) -> str:
        feature, deviation = self.data.transform.features[i], self.deviations[j, i]
        own, overall = self.written(i, self.averages[j, i]), self.written(i, self.overall[i])
        if feature.level is not None:
            return f"{quoted(feature.column)} is {quoted(feature.level)} in {own} of rows (against {overall}{basis})"
        degree = "very " if abs(deviation) >= _EXTREME else "slightly " if abs(deviation) < _NOTABLE else ""
        return f"{degree}{'high' if deviation > 0 else 'low'} {quoted(feature.column)} ({own} against {overall}{basis})"


def profiles_of(data: Dataset, result: Clustering) -> Profiles:
    # Taken about the first row, so that a constant column gives exactly 0 and a far origin does no harm.
    origin, n = result.X[0], len(result.X)
    offsets = result.X - origin
    mean, spread = offsets.mean(axis=0), offsets.std(axis=0)
    sums = csr_array((np.ones(n), (result.labels, np.arange(n))), shape=(result.k, n)) @ offsets
    means = np.where(result.sizes[:, None] > 0, sums / np.maximum(result.sizes, 1)[:, None], mean)
    overall = data.to_units(origin + mean)
    return Profiles(
        data,
        result,
        averages=data.to_units(origin + means),
        overall=overall,
        deviations=(means - mean) / np.where(spread > 0, spread, 1),
        spreads=overall - data.to_units(origin + mean - spread),
    )


def quantiles(data: Dataset, result: Clustering, column: int) -> Array:
    """Each cluster's 5th, 25th, 50th, 75th and 95th percentile in the user's units, (k, 5); NaN if it is empty."""
    values = data.values[:, column]
    parts = (values[rows] for rows in members(result.labels, result.k))
    return np.array([np.percentile(part, [5, 25, 50, 75, 95]) if len(part) else [np.nan] * 5 for part in parts])
