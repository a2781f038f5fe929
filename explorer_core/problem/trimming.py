"""Outliers: which rows to set aside, given what each costs at its nearest site.

With a count, or equal weights, they are the dearest rows. With a share of unequal weights the choice is a knapsack.

Searches and bounds relax the budget with a *price* for each unit of it: a row then costs at most its *cap*, which is
the price of setting it aside. At the right price, the capped costs less the budget's worth are the trimmed cost.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer_core.arrays import Array, Ints

OUTLIER = -1  # the label of a row that is set aside
SHARE_SLACK = 1e-12  # lets 0.29 of 100 rows be 29, though the product rounds to just below
_TINY = 1e-300  # stands for a price of 0, which times an infinite charge is no number
_SAMPLE_SLACK = 1e-9  # so that rounding leaves no sliver of a wild row
_SHORTLIST = 1_000  # rows that a knapsack looks at, beyond twice as many as can fit
_CORE = 20  # rows whose every combination is tried in a knapsack


@dataclass(frozen=True, eq=False)
class OutlierBudget:
    """Rows may be set aside while their `sizes` (n,) add up to at most `total`. With no sizes, each row takes 1.

    If the rows stand for many others, as in a sample, they are `divisible`: part of one may be set aside.
    """

    total: float
    sizes: Array | None = None
    divisible: bool = False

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

    @cached_property
    def charges(self) -> Array | float:
        """The size of each row (n,), or inf for one that can never be set aside."""
        if self.sizes is None:
            return 1.0
        return self.sizes if self.divisible else np.where(self.sizes <= self.total, self.sizes, np.inf)

    def price(self, costs: Array) -> float:
        """Return the cost per size of the dearest row that does not fit, with rows that cost `costs` (n,).

        Every size is above 0.
        """
        ahead = len(costs) - 1 - self.most_rows
        if ahead < 0:
            return 0.0
        if self.sizes is None:
            return max(float(np.partition(costs, ahead)[ahead]), 0.0)
        rates = costs / self.charges
        rows = rates.argpartition(ahead)[ahead:]
        rows = rows[rates[rows].argsort()[::-1]]
        first_left = self.sizes[rows[:-1]].cumsum().searchsorted(self.total, side="right")
        return max(float(rates[rows[first_left]]), 0.0)

    def caps(self, price: float, rows: Ints | slice = slice(None)) -> Array | float:
        """Return what it costs to set each of these rows aside at this price."""
        if isinstance(self.charges, float):
            return price
        return max(price, _TINY) * self.charges[rows]

    def relaxed_total(self, costs: Array, price: float | None = None) -> float:
        """Return the sum of `costs` (n,) if part of a row may be set aside. At any other `price` it is less."""
        price = self.price(costs) if price is None else price
        if np.isinf(price):
            return price
        return float(np.minimum(costs, self.caps(price)).sum(dtype=np.float64) - price * self.total)

    def kept_total(self, costs: Array) -> float:
        """Return the sum of `costs` (n,) without the outliers'."""
        if self.divisible:
            return self.relaxed_total(costs)
        kept = costs.copy()
        kept[self.best_saving(costs)] = 0
        return float(kept.sum(dtype=np.float64))

    def fractions(self, levels: Array, slopes: Array) -> tuple[Array, float]:
        """Return the part of each row to set aside, clip(levels − price · slopes, 0, 1), and the least price that fits.

        This is the choice of outliers, smoothed. `slopes` (n,) are above 0, and inf for a row that must stay.
        """
        rows = np.flatnonzero(np.isfinite(slopes) & (levels > 0))
        parts = np.zeros(len(levels))
        if not len(rows):
            return parts, 0.0
        levels = levels[rows]
        slopes = slopes[rows]
        # As the price falls, the size set aside is piecewise linear: each row has a kink where it starts and stops.
        kinks = np.concatenate([levels / slopes, (levels - 1) / slopes])
        growth = slopes if self.sizes is None else slopes * self.sizes[rows]
        order = np.argsort(-kinks)
        used = (np.concatenate([growth, -growth])[order].cumsum()[:-1] * -np.diff(kinks[order])).cumsum()
        price = max(float(np.interp(self.total, np.append(0, used), kinks[order])), 0.0)
        parts[rows] = np.clip(levels - price * slopes, 0, 1)
        return parts, price

    def for_sample(self, rows: Ints, stands_for: Array, outliers: Ints) -> "OutlierBudget":
        """Return the budget for a sample of `rows`, each of which `stands_for` so many.

        Those drawn from a good choice of `outliers` are made to weigh what all of them do. By chance they could weigh
        more, and a wild row would then have to stay.
        """
        sizes = stands_for * (1.0 if self.sizes is None else self.sizes[rows])
        if (drawn := np.isin(rows, outliers, kind="table")).any():
            sizes[drawn] *= self.size_of(outliers) / sizes[drawn].sum() * (1 - _SAMPLE_SLACK)
        return OutlierBudget(self.total, sizes, divisible=True)

    def size_of(self, rows: Ints) -> float:
        return len(rows) if self.sizes is None else float(self.sizes[rows].sum())

    def fits(self, rows: Ints) -> bool:
        return self.size_of(rows) <= self.total

    def dearest(self, costs: Array) -> Ints:
        """Return the rows with the greatest `costs` (n,) above 0, up to the first that does not fit.

        Of rows that cost the same, the later go first.
        """
        if self.sizes is not None:
            order = OutlierBudget(self.most_rows).dearest(costs)
            order = order[np.lexsort((order, costs[order]))[::-1]]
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
        rows = rows[OutlierBudget(2 * self.most_rows + _SHORTLIST).dearest(costs[rows] / self.sizes[rows])]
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
