"""Outliers: which rows to set aside, given what each costs at its nearest site.

With a count, or equal weights, they are the dearest rows. With a share of unequal weights the choice is a knapsack.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer_core.arrays import Array, Ints

OUTLIER = -1  # the label of a row that is set aside
SHARE_SLACK = 1e-12  # lets 0.29 of 100 rows be 29, though the product rounds to just below
_CORE = 20  # rows whose every combination is tried in a knapsack


@dataclass(frozen=True, eq=False)
class OutlierBudget:
    """Rows may be set aside while their `sizes` (n,) add up to at most `total`. With no sizes, each row takes 1."""

    total: float
    sizes: Array | None = None

    @classmethod
    def of(cls, outliers: float, weights: Array) -> "OutlierBudget":
        """Return the budget for a count of rows or, below 1, for a share of these weights (n,)."""
        if outliers >= 1 or not outliers:
            return cls(int(outliers))
        share = outliers * (1 + SHARE_SLACK)
        counted = weights[weights > 0]
        if counted.min() == counted.max():
            return cls(int(share * len(counted)))
        return cls(share * float(weights.sum()), weights)

    @cached_property
    def most_rows(self) -> int:
        """The greatest number of rows of some weight that fit."""
        if self.sizes is None:
            return int(self.total)
        return int(np.sort(self.sizes[self.sizes > 0]).cumsum().searchsorted(self.total, side="right"))

    def size_of(self, rows: Ints) -> float:
        return len(rows) if self.sizes is None else float(self.sizes[rows].sum())

    def fits(self, rows: Ints) -> bool:
        return self.size_of(rows) <= self.total

    def dearest(self, costs: Array) -> Ints:
        """Return the rows that fit and have the greatest `costs` (n,), dearest first in line. None costs 0.

        Of rows that cost the same, the later go first.
        """
        if self.sizes is not None:
            order = np.argsort(costs, kind="stable")[::-1][: np.count_nonzero(costs)]
            return order[: self.sizes[order].cumsum().searchsorted(self.total, side="right")]
        count = min(int(self.total), len(costs))
        if not count:
            return np.empty(0, dtype=np.intp)
        threshold = np.partition(costs, -count)[-count]
        above = np.flatnonzero(costs > threshold)
        if threshold <= 0:
            return above
        return np.concatenate([above, np.flatnonzero(costs == threshold)[len(above) - count :]])

    def best_saving(self, costs: Array) -> Ints:
        """Return rows that fit and whose `costs` (n,) have the greatest sum. None costs 0.

        A knapsack is solved exactly unless more than `_CORE` rows are in doubt. The result is then within one row's
        cost of the best, and usually far closer.
        """
        if self.sizes is None:
            return self.dearest(costs)
        forced = np.flatnonzero(np.isinf(costs))  # they have no route
        if not self.fits(forced):
            return np.empty(0, dtype=np.intp)
        room = self.total - self.size_of(forced)
        rows = np.flatnonzero((costs > 0) & np.isfinite(costs) & (self.sizes <= room))
        return np.concatenate([forced, rows[_knapsack(costs[rows], self.sizes[rows], room)]])


def _knapsack(values: Array, sizes: Array, room: float) -> Ints:
    """Pack items greedily by value per size, then try every combination of those whose place is most in doubt."""
    order = np.argsort(-values / sizes, kind="stable")
    values = values[order]
    sizes = sizes[order]
    split = int(sizes.cumsum().searchsorted(room, side="right"))  # the first item that does not fit
    if split == len(order):
        return order
    leading = np.arange(len(order)) < split
    greedy = _topped_up(leading, sizes, room)
    # Taking an item against the order loses at least this much of the value that split items would reach.
    rate = values[split] / sizes[split]
    losses = np.abs(values - rate * sizes)
    reachable = values[leading].sum() + rate * (room - sizes[leading].sum())
    core = np.flatnonzero(losses < reachable - values[greedy].sum())
    if len(core) > _CORE:
        nearest = core[np.abs(core - split).argsort(kind="stable")[: _CORE // 2]]
        others = np.setdiff1d(core, nearest)
        core = np.concatenate([nearest, others[losses[others].argsort(kind="stable")[: _CORE // 2]]])
    leading[core] = False
    leading[core] = _best_combination(values[core], sizes[core], max(room - sizes[leading].sum(), 0))
    improved = _topped_up(leading, sizes, room)
    return order[improved if values[improved].sum() > values[greedy].sum() else greedy]


def _topped_up(taken: np.ndarray, sizes: Array, room: float) -> np.ndarray:
    """Add to the mask `taken` each further item that still fits, in order."""
    taken = taken.copy()
    room -= sizes[taken].sum()
    left = np.flatnonzero(~taken)
    while len(left := left[sizes[left] <= room]):
        running = sizes[left].cumsum()
        count = int(running.searchsorted(room, side="right"))
        taken[left[:count]] = True
        room -= running[count - 1]
        left = left[count:]
    return taken


def _best_combination(values: Array, sizes: Array, room: float) -> np.ndarray:
    """Solve a knapsack of a few items by meeting in the middle, and return the mask of those taken."""
    half = len(values) // 2
    first, second = ((np.arange(2**count)[:, None] >> np.arange(count)) & 1 for count in (half, len(values) - half))
    second = second[(second @ sizes[half:]).argsort(kind="stable")]
    second_values = second @ values[half:]
    first = first[first @ sizes[:half] <= room]
    fitting = (second @ sizes[half:]).searchsorted(room - first @ sizes[:half], side="right")
    best = (first @ values[:half] + np.maximum.accumulate(second_values)[fitting - 1]).argmax()
    return np.concatenate([first[best], second[second_values[: fitting[best]].argmax()]]).astype(bool)
