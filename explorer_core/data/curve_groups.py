"""Groups of curves: each one's mean and band over time, and words for when it peaks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.timeline import Timeline, find_timeline
from explorer_core.data.weighted_statistics import percentiles
from explorer_core.problem.solution import cluster_totals
from explorer_core.readers.table import spread_rows

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset

_BAND = (10, 90)  # percentiles
_MOST_IN_BAND = 20_000  # curves of a group
_FLAT = 0.1  # of its level: a curve that varies by less has no peak to speak of
_APART = 1.25  # times the level of all curves, or its inverse: a group that is high or low
_LONGEST_LABEL = 24


@dataclass(frozen=True, eq=False)
class CurveGroups:
    """The `means`, `lows` and `highs` (k, steps) of k groups of curves, and the groups' `shares` (k,) of the weight.

    A group that weighs nothing has NaN. `by_form`, each curve is in percent of its own average.
    """

    timeline: Timeline
    by_form: bool
    means: Array
    lows: Array
    highs: Array
    shares: Array
    is_sampled: bool

    @classmethod
    def of(cls, dataset: "Dataset", labels: Ints, k: int) -> "CurveGroups":
        timeline, by_form = timeline_of(dataset), dataset.metric.ignores_length
        position = {name: j for j, name in enumerate(dataset.names)}
        curves = dataset.values[:, [position[title] for title in timeline.titles]]
        if by_form:
            sizes = np.abs(curves).mean(axis=1, keepdims=True)
            curves = 100 * curves / np.where(sizes > 0, sizes, 1)
        weights = np.ones(len(curves)) if dataset.weights is None else dataset.weights
        shares = cluster_totals(labels, k, weights) / weights.sum()
        means, lows, highs = np.full((3, k, curves.shape[1]), np.nan)
        for j in np.flatnonzero(shares):
            rows = np.flatnonzero((labels == j) & (weights > 0))
            means[j] = np.average(curves[rows], axis=0, weights=weights[rows])
            rows = rows[spread_rows(len(rows), _MOST_IN_BAND)]
            lows[j], highs[j] = percentiles(curves[rows], _BAND, None if dataset.weights is None else weights[rows])
        return cls(timeline, by_form, means, lows, highs, shares, bool(cluster_totals(labels, k).max() > _MOST_IN_BAND))

    @property
    def drawn(self) -> list[int]:
        """The groups that have a curve."""
        return np.flatnonzero(self.shares).tolist()

    @property
    def axis(self) -> str:
        return "% of the curve's own average" if self.by_form else ""

    @property
    def caption(self) -> str:
        band = f"the middle {_BAND[1] - _BAND[0]}% of {'a sample of ' if self.is_sampled else ''}its curves"
        size = "Size does not count: each curve is set against its own average." if self.by_form else "Size counts."
        return f"Each line is a group's mean, and its band holds {band} at each step. {size}"

    def label(self, step: int) -> str:
        return phrases.label(self.timeline.labels[step], _LONGEST_LABEL)

    def peak(self, j: int) -> int:
        return int(self.means[j].argmax())

    def when(self, step: int) -> str:
        """Return words such as "at 19:00" and "in 2021"."""
        return f"{ {'hour': 'at', 'day': 'on', '': 'at'}.get(self.timeline.unit, 'in') } {self.label(step)}"

    def amount(self, value: float) -> str:
        return f"{value:.0f}%" if self.by_form else phrases.number(value, 3)

    def traits(self, j: int) -> list[str]:
        """Say when group j is highest and lowest, and when it differs most from the others."""
        if not self.shares[j]:
            return []
        own, basis = self.means[j], " of its average" if self.by_form else ""
        if self._is_flat(j):
            traits = [f"flat, from {self.amount(own.min())} to {self.amount(own.max())}{basis}"]
        else:
            traits = [
                f"peaks {self.when(self.peak(j))} ({self.amount(own.max())}{basis})",
                f"lowest {self.when(int(own.argmin()))} ({self.amount(own.min())})",
            ]
        if len(self.drawn) > 1:
            others = self._others(j)
            step = int(np.abs(own - others).argmax())
            figures = f"{self.amount(own[step])} against {self.amount(others[step])}"
            traits.append(f"differs most from the other groups {self.when(step)} ({figures})")
        return traits

    def names(self) -> list[str]:
        """Return names such as "Peak at 19:00" and "High, rising". Groups that would share one say where they part."""
        short = {j: self._name(j) for j in self.drawn}
        names = ["Empty"] * len(self.shares)
        for j, name in short.items():
            if twins := [i for i in short if i != j and short[i] == name]:
                lead = self.means[j] - self.means[twins].mean(axis=0)
                step = int(np.abs(lead).argmax())
                name += f", {'more' if lead[step] > 0 else 'less'} {self.when(step)}"
            names[j] = name[0].upper() + name[1:]
        return names

    def _name(self, j: int) -> str:
        own = self.means[j]
        form = "flat" if self._is_flat(j) else f"peak {self.when(self.peak(j))}"
        if not (self._is_flat(j) or self.timeline.repeats):
            quarter = len(own) / 4
            if own.argmin() < quarter and own.argmax() >= len(own) - quarter:
                form = "rising"
            elif own.argmax() < quarter and own.argmin() >= len(own) - quarter:
                form = "falling"
        level = self.shares[self.drawn] @ self.means[self.drawn].mean(axis=1)
        if self.by_form or level <= 0 or level / _APART < own.mean() < level * _APART:
            return form
        return f"{'high' if own.mean() > level else 'low'}, {form}"

    def _is_flat(self, j: int) -> bool:
        return bool(np.ptp(self.means[j]) <= _FLAT * np.abs(self.means[j]).mean())

    def _others(self, j: int) -> Array:
        others = [i for i in self.drawn if i != j]
        return np.average(self.means[others], axis=0, weights=self.shares[others])


def timeline_of(dataset: "Dataset") -> Timeline:
    """Return the steps of a dataset's curves: its columns in the order of time if they all are times, else as given."""
    found = find_timeline(dataset.names, "".join(dataset.preparation.series[:1]))
    return found if found and len(found.titles) == len(dataset.names) else Timeline(dataset.names, dataset.names)
