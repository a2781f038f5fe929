"""The best way to share a few rows among sites, by dynamic programming over all subsets of the rows.

A subset, or *group*, of n rows is a number below 2ⁿ whose bit i says whether it holds row i.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.task import EPS

MAX_ROWS = 10  # each site takes up to 4ⁿ steps: 10 ms at this size


@dataclass(frozen=True, eq=False)
class Partition:
    """The k chosen `sites` in rising order, the group (k,) that each serves, and the sum of their costs."""

    sites: Ints
    groups: Ints
    cost: float

    def labels(self, n: int) -> Ints:
        """Return each row's position in `sites`, (n,)."""
        return members(self.groups, n).argmax(axis=0)


def members(groups: Ints, n: int) -> NDArray[np.bool_]:
    """Return which of the n rows each group holds, (groups, n)."""
    return (groups[:, None] >> np.arange(n)) & 1 == 1


def group_sums(values: Array) -> Array:
    """Return the sum of `values` (…, n) over each group, (…, 2ⁿ). A value may be infinite."""
    sums = np.zeros((*values.shape[:-1], 1))
    for row in range(values.shape[-1]):
        sums = np.concatenate([sums, sums + values[..., row, None]], axis=-1)
    return sums


def within_limits(costs: Array, demand: Array, least: float, most: Array) -> Array:
    """Return the groups' `costs` (m, 2ⁿ) at m sites, made infinite where the load is not from `least` to `most` (m,).

    The allowance for rounding is that of `Task.allows`, and the loads are added up in the same order.
    """
    loads = group_sums(demand)
    rounding = len(demand) * EPS
    return np.where((loads >= least * (1 - rounding)) & (loads <= most[:, None] * (1 + rounding)), costs, np.inf)


def cheapest_partition(costs: Array, k: int, required: int) -> Partition | None:
    """Choose k of m sites, and a group for each, so that every row is in one group. None if no way has a finite cost.

    `costs` (m, 2ⁿ) is what each group costs at each site. The first `required` sites are always chosen.
    """
    costs = _without_dominated(costs, k, required)
    size = costs.shape[1]
    subsets = np.arange(size)[:, None]
    best = np.full((k + 1, size), np.inf)  # [c, s]: the least cost of serving just the rows of s from c sites
    best[0, 0] = 0
    picks = np.zeros((k + 1, size, k), dtype=np.intp)  # how: site × size + group, for each of the c
    for site in np.flatnonzero(np.isfinite(costs).any(axis=1)):
        groups = np.flatnonzero(np.isfinite(costs[site]))
        rest = subsets ^ groups
        added = np.where(subsets & groups == groups, costs[site, groups], np.inf)
        for used in [site] if site < required else range(k - 1, required - 1, -1):
            totals = best[used][rest] + added
            better = np.flatnonzero(totals.min(axis=1) < best[used + 1])
            choice = totals.argmin(axis=1)[better]
            best[used + 1, better] = totals[better, choice]
            picks[used + 1, better] = picks[used, rest[better, choice]]
            picks[used + 1, better, used] = site * size + groups[choice]
    if best[k, -1] == np.inf:
        return None
    return Partition(picks[k, -1] // size, picks[k, -1] % size, float(best[k, -1]))


def _without_dominated(costs: Array, k: int, required: int) -> Array:
    """Keep each group's cost only at its k − `required` cheapest optional sites: one of those is always vacant."""
    costs = costs.copy()
    optional = costs[required:]
    np.put_along_axis(optional, optional.argsort(axis=0, kind="stable")[k - required :], np.inf, axis=0)
    return costs
