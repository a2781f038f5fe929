"""Local search for sites on places with opening costs: add, drop or swap one site while that pays."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.problem.cost_table import CostTable, Pairs
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers import work_units
from explorer_core.solvers.search.swaps import Service

_ROUNDING = 1e-12  # a smaller gain is none
_ADDITIONS = 8  # tried from one pricing, and one more for every four sites
_EMPTY = -1  # the place of a slot that holds no site


def descend(table: CostTable, pairs: Pairs, chosen: Ints, ceiling: float, meter: Meter) -> Work[tuple[Ints, float]]:
    """Return the places that no move among `pairs` improves, from those `chosen`, and their cost with the openings.

    A row with no route counts as `ceiling`, which must be above the cost of any sites worth having.
    """
    weighted = replace(pairs, costs=pairs.costs * table.weights[pairs.rows])
    chosen = _distinct(table, chosen)
    cost = table.cost_of(chosen)
    while True:
        found = yield from _descend(table, weighted, chosen, np.minimum(_caps(table, chosen), ceiling), meter)
        if not (found_cost := table.cost_of(found)) < cost:
            return chosen, cost
        chosen, cost = found, found_cost
        if not table.problem.outliers:  # else the caps have changed
            return chosen, cost


def _distinct(table: CostTable, chosen: Ints) -> Ints:
    """Drop repeats and the fixed sites' own columns, and make up the least count with the cheapest vacant places."""
    vacant = table.problem.site_capacities[1] >= 0
    chosen = np.unique(chosen[vacant[chosen]])
    vacant[chosen] = False
    spare = np.flatnonzero(vacant)
    missing = max(table.choice.least - len(chosen), 0)
    return np.concatenate([chosen, spare[table.choice.costs[spare].argsort(kind="stable")[:missing]]])


def _caps(table: CostTable, chosen: Ints) -> Array:
    """Return the most that each row pays (n,): its cost at a fixed site, or the price of setting it aside.

    That price is the going rate at the `chosen` places, so a move that pays with these caps also pays in truth.
    """
    caps = table.caps * table.weights
    if not table.problem.outliers:
        return caps
    terms = table.terms_at(chosen)
    sizes = table.counted.outlier_budget.sizes
    sizes = np.ones(table.n) if sizes is None else sizes
    rates = terms / sizes
    aside = table.counted.rows_to_set_aside(terms)
    rate = rates[aside].min(initial=np.inf)
    return np.minimum(caps, sizes * (rate if rate < np.inf or not len(aside) else np.delete(rates, aside).max()))


def _descend(table: CostTable, weighted: Pairs, chosen: Ints, caps: Array, meter: Meter) -> Work[Ints]:
    """Price all moves at once, and make each that still pays after those before it.

    Each site has a slot, and empty slots follow. One of those costs each row its cap, so every move is a swap.
    """
    opening = np.append(table.choice.costs, 0)  # the last is that of `_EMPTY`
    most = min(table.choice.most, limits.MAX_K - table.problem.fixed_count)
    moved = True
    while moved:
        moved = False
        slots = np.append(chosen, np.full(_ADDITIONS + len(chosen) // 4, _EMPTY))
        spare = np.broadcast_to(caps, (len(slots) - len(chosen), table.n))
        service = Service(np.vstack([table.costs(chosen) * table.weights, spare]), caps)
        least_gain = _ROUNDING * (service.cost + opening[chosen].sum())
        changed = set()
        for slot, place in _promising(table, weighted, service, chosen, least_gain):
            count = np.count_nonzero(slots != _EMPTY) + (place != _EMPTY) - (slots[slot] != _EMPTY)
            if slot in changed or (place != _EMPTY and place in slots) or not table.choice.least <= count <= most:
                continue
            costs = caps if place == _EMPTY else table.costs(np.array([place]))[0] * table.weights
            if service.cost_after(slot, costs) - service.cost + opening[place] - opening[slots[slot]] < -least_gain:
                service.replace(slot, costs)
                slots[slot] = place
                changed.add(slot)
                moved = True
            if meter.spend(work_units.sparse_swaps(0, 0, 1, table.n) / 2):
                yield
        chosen = slots[slots != _EMPTY]
        work = work_units.sparse_swaps(len(weighted.rows), len(weighted.places) * len(slots), 0, table.n)
        if meter.spend(work + 10 * service.costs.size):
            yield
    return chosen


def _promising(
    table: CostTable, weighted: Pairs, service: Service, chosen: Ints, least_gain: float
) -> Iterator[tuple[int, int]]:
    """Yield (slot, its new place), best first: each site's drop and best swap, and an addition for each empty slot."""
    opening = table.choice.costs
    places = weighted.places
    sites = np.arange(len(chosen))
    losses = np.bincount(service.nearest, service.second - service.first, len(service.costs))[sites]
    moves = [(losses - opening[chosen], sites, np.full(len(sites), _EMPTY))]
    if len(places):
        vacant = ~np.isin(places, chosen) & (table.problem.site_capacities[1][places] >= 0)
        changes = service.sparse_changes(weighted) + np.where(vacant, opening[places], np.inf)[:, None]
        best = changes.argmin(axis=0)[sites]
        moves.append((changes[best, sites] - opening[chosen], sites, places[best]))
        additions = changes[:, -1].argsort()[: len(service.costs) - len(sites)]
        moves.append((changes[additions, -1], len(sites) + np.arange(len(additions)), places[additions]))
    priced, slots, opened = (np.concatenate(column) for column in zip(*moves, strict=True))
    order = priced.argsort(kind="stable")[: np.count_nonzero(priced < -least_gain)]
    return zip(slots[order].tolist(), opened[order].tolist(), strict=True)
