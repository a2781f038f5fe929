"""Sites on places under a cost that is a sum: swap one site for one candidate while that pays.

Every swap is priced at once from each point's nearest and second nearest site, as in FasterPAM (Schubert and Rousseeuw,
arXiv 2008.05171).
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from math import ceil

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.cost_table import CostTable, Pairs
from explorer_core.problem.trimming import OutlierBudget
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers import work_units

_BLOCK = 2**16  # entries of D priced at once: they stay in the processor's cache
_ROUNDING = 1e-12  # a smaller gain is none
_FEWEST = 12  # candidates in a block
_CHECKED = 4  # promising swaps whose true gain is worked out, when there are outliers


class Service:
    """How k sites serve n points, from `costs` (k, n): each site's cost for each point. No point pays over its cap."""

    def __init__(self, costs: Array, caps: Array | None = None) -> None:
        self.costs = costs
        self.caps = np.full(costs.shape[1], np.inf, dtype=costs.dtype) if caps is None else caps
        self.nearest, self.first, self.second = _two_least(costs, self.caps)
        self.cost = self.total(self.first)
        self._membership: Array | None = None

    @staticmethod
    def of(costs: Array, caps: Array | None, outliers: OutlierBudget | None) -> "Service":
        return Service(costs, caps) if outliers is None else TrimmedService(costs, caps, outliers)

    def total(self, costs: Array) -> float:
        """Return the cost when the points pay these `costs` (n,)."""
        return float(costs.sum(dtype=np.float64))

    def cost_after(self, site: int, costs: Array) -> float:
        """Return the cost once a site has given way to one with these costs (n,)."""
        return self.total(np.minimum(np.where(self.nearest == site, self.second, self.first), costs))

    def changes(self, D: Array) -> Array:
        """What it adds to the cost (m, k) to swap each site for each candidate, whose costs are D (m, n)."""
        kept = np.minimum(D, self.first)
        # A point whose site goes pays for the newcomer or for its second site, whichever is less.
        extra = np.minimum(D, self.second)
        extra -= kept
        kept -= self.first
        if self._membership is None:
            self._membership = np.zeros_like(self.costs)
            self._membership[self.nearest, np.arange(len(self.nearest))] = 1
        return extra @ self._membership.T + (kept @ np.ones_like(self.first))[:, None]

    def sparse_changes(self, pairs: Pairs) -> Array:
        """Price swaps for the places of these pairs only (Resende and Werneck).

        A pair that is left out is taken as useless. Only pairs that cost less than their point's second site matter,
        and there are few of them if k is large.
        """
        k = len(self.costs)
        near = pairs.below(self.second)
        first = self.first[near.rows]
        gains = near.sums(np.maximum(first - near.costs, 0))
        losses = np.bincount(self.nearest, self.second - self.first, k)
        spared = self.second[near.rows] - np.maximum(near.costs, first)
        cells = near.owners * k + self.nearest[near.rows]
        return losses - gains[:, None] - np.bincount(cells, spared, len(gains) * k).reshape(-1, k)

    def swap(self, site: int, costs: Array) -> bool:
        """Let a site give way to one with these costs (n,) if that is cheaper, and say whether it was."""
        if is_cheaper := self.cost_after(site, costs) < self.cost:
            self.replace(site, costs)
        return is_cheaper

    def replace(self, site: int, costs: Array) -> None:
        """Let a site give way to one with these costs (n,)."""
        touched = np.flatnonzero(np.minimum(self.costs[site], costs) <= self.second)
        self.costs[site] = costs
        two_least = _two_least(self.costs[:, touched], self.caps[touched])
        self.nearest[touched], self.first[touched], self.second[touched] = two_least
        self.cost = self.total(self.first)
        self._membership = None


class TrimmedService(Service):
    """A `Service` whose dearest points are set aside. A swap that it prices below 0 is a true gain.

    With costs capped at the outliers' price, a swap seems to gain at least what it does. The most promising are
    checked. If they fail, swaps are priced with the same outliers kept aside, and then gain at least what they seem to.
    """

    def __init__(self, costs: Array, caps: Array | None, outliers: OutlierBudget) -> None:
        self.outliers = outliers
        self._hopeful: Service | None = None
        super().__init__(costs, caps)

    def total(self, costs: Array) -> float:
        return self.outliers.kept_total(costs)

    def changes(self, D: Array) -> Array:
        return self._checked(lambda service: Service.changes(service, D), D.__getitem__, for_each_site=False)

    def sparse_changes(self, pairs: Pairs) -> Array:
        def costs_at(position: int) -> Array:
            own = slice(*pairs.starts[position : position + 2])
            costs = np.full(len(self.first), np.inf)
            costs[pairs.rows[own]] = pairs.costs[own]
            return costs

        return self._checked(lambda service: Service.sparse_changes(service, pairs), costs_at, for_each_site=True)

    def swap(self, site: int, costs: Array) -> bool:
        self._hopeful = None
        return super().swap(site, costs)

    def _checked(
        self, pricing: Callable[[Service], Array], costs_at: Callable[[int], Array], for_each_site: bool
    ) -> Array:
        if self._hopeful is None:
            self._hopeful = self._capped(self.outliers.caps(self.outliers.price(self.first)))
        hoped = pricing(self._hopeful)
        changes = np.maximum(hoped, 0)
        places, sites = np.nonzero(hoped < -_ROUNDING * self.cost)
        order = hoped[places, sites].argsort()
        firsts = np.unique(sites[order], return_index=True)[1] if for_each_site else order[:0]
        for tried in order[np.union1d(firsts, np.arange(min(_CHECKED, len(order))))]:
            place, site = places[tried], sites[tried]
            changes[place, site] = self.cost_after(site, costs_at(place)) - self.cost
            if changes[place, site] < 0 and not for_each_site:
                break
        if len(order) <= _CHECKED or changes.min() < 0:
            return changes
        return pricing(self._capped(np.where(self._hopeful.first < self.first, 0, np.inf)))

    def _capped(self, caps: Array | float) -> Service:
        capped = copy(self)
        capped.first = np.minimum(self.first, caps).astype(self.first.dtype)
        capped.second = np.minimum(self.second, caps).astype(self.first.dtype)
        return capped


def _two_least(costs: Array, caps: Array) -> tuple[Ints, Array, Array]:
    """Each point's cheapest site, its cost there, and its cost without that site."""
    nearest = costs.argmin(axis=0)
    own = nearest, np.arange(costs.shape[1])
    others = costs.copy()
    others[own] = np.inf
    return nearest, np.minimum(costs[own], caps), np.minimum(others.min(axis=0), caps)


def swapping(
    D: Array, chosen: Ints, start: int = 0, outliers: OutlierBudget | None = None
) -> Iterator[tuple[Ints, float]]:
    """The candidates (k,) and their cost after each block of D, from row `start` until a whole turn finds nothing.

    D (m, n) is each candidate's cost for each point.
    """
    size = block_rows(len(D), D.shape[1], len(chosen))
    blocks = ceil(len(D) / size)
    chosen = np.array(chosen)
    service = Service.of(D[chosen], None, outliers)
    block = start // size
    idle = 0
    while idle < blocks:
        changes = service.changes(D[block * size : (block + 1) * size])
        row, site = divmod(int(changes.argmin()), len(chosen))
        idle += 1
        if changes[row, site] < 0 and service.swap(site, D[block * size + row]):
            idle = 0
            chosen = chosen.copy()
            chosen[site] = block * size + row
        block = (block + 1) % blocks
        yield chosen, service.cost


def descend(table: CostTable, pairs: Pairs, chosen: Ints, ceiling: float, meter: Meter) -> Work[tuple[Ints, float]]:
    """The places that no swap for one of `pairs` improves, from those `chosen`, and their cost.

    A row with no route counts as `ceiling`, which must be above the cost of any sites worth having.
    """
    weights = table.weights
    chosen = chosen.copy()
    service = Service.of(table.costs(chosen) * weights, np.minimum(table.caps * weights, ceiling), table.outliers)
    weighted = replace(pairs, costs=pairs.costs * weights[pairs.rows])
    swapped = len(pairs.places) > 0
    while swapped:
        # One pricing serves a swap for each site: sites far apart do not affect each other, and each is checked.
        changes = service.sparse_changes(weighted)
        best = changes.argmin(axis=0)
        least = changes[best, np.arange(table.k)]
        sites = least.argsort()[: np.count_nonzero(least < -_ROUNDING * service.cost)]
        sites = sites[np.sort(np.unique(best[sites], return_index=True)[1])]
        places = pairs.places[best[sites]]
        swapped = False
        for site, place, costs in zip(sites.tolist(), places, table.costs(places) * weights, strict=True):
            if service.swap(site, costs):
                chosen[site] = place
                swapped = True
        if meter.spend(work_units.sparse_swaps(len(pairs.rows), changes.size, len(sites), table.n)):
            yield
    return chosen, service.cost


def block_rows(m: int, n: int, k: int) -> int:
    """How many of m candidates to price at once for n points and k sites."""
    return min(m, max(_FEWEST, k // 16, _BLOCK // n))
