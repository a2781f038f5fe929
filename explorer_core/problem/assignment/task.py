"""`Task`: the costs, demands and load limits of assigning rows to given sites, as plain arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer_core.arrays import Array, Ints

EPS = float(np.finfo(float).eps)
TOLERANCE = 1e-12  # a smaller share of a sum of demands, or of costs, is taken for rounding
_SMALL = 4_000  # rows × sites


@dataclass(frozen=True, eq=False)
class Task:
    """Give each of n rows to one of k sites at the least sum of `costs` (k, n), which are finite.

    Each site's load, the sum of its rows' `demand` (n,), which is above 0, lies from `least` (k,) to `most` (k,).
    """

    costs: Array
    demand: Array
    least: Array
    most: Array

    @property
    def k(self) -> int:
        return len(self.costs)

    @property
    def is_small(self) -> bool:
        """Whether shortest paths solve it exactly about as quickly as Newton's method does roughly."""
        return self.costs.size <= _SMALL

    @cached_property
    def unit_costs(self) -> Array:
        """The costs (k, n) for each unit of demand."""
        return self.costs if (self.demand == 1).all() else self.costs / self.demand

    def loads(self, labels: Ints) -> Array:
        return np.bincount(labels, self.demand, self.k).astype(float)

    def cost(self, labels: Ints) -> float:
        return float(self.costs[labels, np.arange(len(labels))].sum())

    def allows(self, labels: Ints) -> bool:
        """Whether these labels keep the limits, up to the rounding of a sum of n demands."""
        loads = self.loads(labels)
        rounding = len(labels) * EPS
        return bool(((loads >= self.least * (1 - rounding)) & (loads <= self.most * (1 + rounding))).all())

    def part(self, rows: Ints, labels: Ints) -> "Task":
        """What is left to decide for these rows when all the others keep their `labels` (n,)."""
        kept = self.demand.copy()
        kept[rows] = 0
        loads = np.bincount(labels, kept, self.k)
        return Task(self.costs[:, rows], self.demand[rows], self.least - loads, self.most - loads)
