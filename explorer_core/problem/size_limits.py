"""Limits on each cluster's size: the least and the greatest total demand that it may hold."""

import heapq
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.assignment.task import EPS
from explorer_core.problem.euclidean import rows_at

EQUAL_WITHIN = 0.02  # of the mean load: rows of unequal demand seldom add up to the very same loads
_COUNT_SLACK = 1e-8  # more than a sum of 5,000,000 demands can err by


class NoFit(InputError):
    """The error when no assignment of the rows to some given sites is found that keeps the size limits."""


@dataclass(frozen=True, eq=False)
class SizeLimits:
    """Each cluster's load, the sum of its rows' `demand` (n,), lies from `least` to `most`. A row is never split.

    `most` is one number, or one for each fixed site and then each candidate; on a table, one for each column.
    A row, candidate or column holds one site at most.
    """

    demand: Array = field(repr=False)
    least: float
    most: float | Array

    @cached_property
    def unit(self) -> float | None:
        """The demand of every row that has any, if they are all equal."""
        largest = float(self.demand.max())
        return largest if ((self.demand == largest) | (self.demand == 0)).all() else None

    def counted(self, most: float | Array) -> "SizeLimits":
        """Return the limits for sites that hold `most`, counted in whole rows if the demands are equal."""
        if self.unit is None:
            return SizeLimits(self.demand, self.least, most)
        least = float(np.ceil(self.least / self.unit * (1 - 2 * EPS)))
        return SizeLimits(self.demand / self.unit, least, np.floor(most / self.unit * (1 + 2 * EPS)))

    def site_counts(self, fixed: Array, offered: Array) -> tuple[int, int]:
        """Count the fewest new sites that could hold the demand, and the most that it could fill to the least size.

        The capacities are those of the `fixed` sites and of the places on offer. Rounding only widens the range.
        """
        counted = self.counted(np.concatenate([fixed, np.sort(offered)[::-1].clip(0)]))
        total = float(counted.demand.sum())
        held = np.concatenate([[0], np.cumsum(counted.most)])
        needed = int(held.searchsorted(total * (1 - _COUNT_SLACK)))
        filled = int(min(total / counted.least * (1 + _COUNT_SLACK), len(held))) if counted.least else len(held)
        return needed - len(fixed), filled - len(fixed)


def equal_limits(demand: Array, k: int) -> tuple[float, float]:
    """The least and the greatest load of k clusters of equal size, as nearly as rows of this demand (n,) allow."""
    largest = float(demand.max())
    if SizeLimits(demand, 0, np.inf).unit:
        rows = int(np.count_nonzero(demand))
        return rows // k * largest, -(-rows // k) * largest
    mean = float(demand.sum()) / k
    loads = [0.0] * k
    for amount in np.sort(demand)[::-1].tolist():  # one way to share the rows out, so the limits can be kept
        heapq.heapreplace(loads, loads[0] + amount)
    return min(*loads, mean * (1 - EQUAL_WITHIN)), max(*loads, mean * (1 + EQUAL_WITHIN))


def places_taken(places: Array, capacities: Array, sites: Array, loads: Array, costs: Array | None = None) -> Ints:
    """Which of the `places` (m, d) each site stands on.

    Where places coincide the fullest site chooses first: the largest, or given opening `costs`, the cheapest that
    holds its load.
    """
    taken = np.full(len(sites), -1)
    for j in np.argsort(-loads, kind="stable"):
        here = rows_at(places, sites[j])
        vacant = here[(here[:, None] != taken).all(axis=1) & (capacities[here] >= 0)]
        if not len(vacant):
            given = "limits on size" if costs is None else "an opening cost for each place"
            raise NoFit(f"With {given}, each site must stand on a place of its own among those allowed.")
        if costs is not None and len(holding := vacant[capacities[vacant] >= loads[j]]):
            taken[j] = holding[costs[holding].argmin()]
        else:
            taken[j] = vacant[capacities[vacant].argmax()]
    return taken
