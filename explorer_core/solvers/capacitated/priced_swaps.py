"""A local search for sites on places under limits on size: swap a site for another place, as the offsets advise.

With the other sites' offsets held, any offset for the newcomer bounds the cost after a swap from below. That bound is
the price of a swap without limits, on costs shifted by the offsets, so all swaps are priced at once. Only those that it
leaves hope for are tried.
"""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.knapsack_bound import parts
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers import work_units
from explorer_core.solvers.capacitated.capacitated_lloyd import RelaxedLayout, descend, evaluate
from explorer_core.solvers.capacitated.site_moves import PlacedSites
from explorer_core.solvers.search.swaps import Service

# Tuned on benchmarks/limits.py.
_HOPE = 1.0  # times a cluster's mean cost: what a jump may add, and still pay once the other sites have followed
_JUMPS = 2  # of one site, or into one cluster, that may fail


def swapped(mover: PlacedSites, now: RelaxedLayout, meter: Meter, gain: float, budget: float) -> Work[RelaxedLayout]:
    """Make swaps that save the share `gain`, until none is left or `budget` more work is spent.

    A site either steps to a place in its own cluster, or jumps into another. Lloyd's loop follows every jump.
    """
    k = len(now.layout)
    budget += meter.spent
    tried = set()
    while meter.spent < budget:
        start = now
        changes, offsets, owners = swap_bounds(mover, now)
        meter.spend(work_units.limited_swap_pricing(len(changes), len(now.labels), k))
        yield
        failures = np.zeros((2, k))
        for j, place in _hopeful(mover, now, changes, owners):
            is_jump = owners[place] != j
            if meter.spent > budget or (is_jump and max(failures[0, j], failures[1, owners[place]]) >= _JUMPS):
                continue
            swap = (start.layout[j], place)
            if swap in tried or now.layout[j] != swap[0] or not mover.suitable(now.layout, j)[place]:
                continue
            tried.add(swap)
            layout, guess = now.layout.copy(), now.offsets.copy()
            layout[j], guess[j] = place, offsets[place, j]
            if is_jump:
                after = yield from descend(mover, layout, guess, meter, gain, now.cost)
            else:
                after = yield from evaluate(mover, layout, guess, meter, rival=now.cost)
            if after.cost < now.cost * (1 - gain) and set(after.layout) != set(now.layout):
                now = after
                if is_jump:
                    break
            elif is_jump:
                failures[(0, 1), (j, owners[place])] += 1
        if now is start:
            break
    return now


def _hopeful(mover: PlacedSites, now: RelaxedLayout, changes: Array, owners: Ints) -> list[tuple[int, int]]:
    """List swaps as a site and a place, by their bounds: for each site, the best place in each cluster."""
    vacant = np.ones(len(owners), dtype=bool)
    vacant[now.layout] = False
    swaps = []
    for owner in np.unique(owners[vacant]):
        places = np.flatnonzero(vacant & (owners == owner))
        best = places[changes[places].argmin(axis=0)]
        for j in mover.new:
            if changes[best[j], j] < (0 if j == owner else _HOPE * now.cost / len(now.layout)):
                swaps.append((changes[best[j], j], j, int(best[j])))
    return [(j, place) for _, j, place in sorted(swaps)]


def swap_bounds(mover: PlacedSites, now: RelaxedLayout) -> tuple[Array, Array, Ints]:
    """Bound what it adds to the cost to swap each site for each location, (locations, k).

    Also returns the newcomer's offset in each bound, and each location's owner: the site of its nearest row. Two
    offsets are tried. One just fills the newcomer, beside all the sites. The other is its owner's.
    """
    assert mover.table is not None
    table, demand = mover.table, mover.demand
    most = np.minimum(mover.most, demand.sum())
    service = Service(table[now.layout] + now.offsets[:, None] * demand)

    def charges(offsets: Array, which: Ints | slice) -> Array:
        return offsets * np.where(offsets > 0, most[which], mover.counted.least) - mover.opening_costs[which]

    def bounds(offsets: Array) -> Array:
        changes = np.concatenate(
            [service.changes(table[part] + offsets[part, None] * demand) for part in parts(*table.shape)]
        )
        return changes - charges(offsets, slice(None))[:, None] + charges(now.offsets, now.layout)

    filling = np.zeros(len(table))
    for location, costs in enumerate(table):
        rows = np.flatnonzero(costs < service.first)
        if demand[rows].sum() > max(most[location], 0):
            gains = (service.first[rows] - costs[rows]) / demand[rows]
            order = np.argsort(-gains)
            filling[location] = gains[order[demand[rows[order[:-1]]].cumsum().searchsorted(most[location])]]
    owners = now.labels[mover.nearest_rows]
    inherited = now.offsets[owners]
    first, second = bounds(filling), bounds(inherited)
    return np.maximum(first, second), np.where(first > second, filling[:, None], inherited[:, None]), owners
