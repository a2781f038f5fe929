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
_ADDITIONS = 30  # tried from one pricing
_NONE = -1  # in a move that closes no site, or opens none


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
    """Price all moves at once, and make each that still pays after those before it."""
    opening = table.choice.costs
    most = min(table.choice.most, limits.MAX_K - table.problem.fixed_count)
    sites = chosen.tolist()
    # The caps are a last site, which never closes, so that there is one even when no new site is open.
    service = Service(np.vstack([table.costs(chosen) * table.weights, caps]), caps)
    moved = True
    while moved:
        moved = False
        least_gain = _ROUNDING * (service.cost + opening[sites].sum())
        for closed, opened in _promising(table, weighted, service, np.array(sites, dtype=np.intp), least_gain):
            count = len(sites) + (opened != _NONE) - (closed != _NONE)
            if opened in sites or closed not in (_NONE, *sites) or not table.choice.least <= count <= most:
                continue
            kept = [j for j, place in enumerate([*sites, None]) if place != closed]
            added = np.array([opened] if opened != _NONE else [], dtype=np.intp)
            added_costs = table.costs(added) * table.weights
            terms = np.where(np.isin(service.nearest, kept), service.first, service.second)
            change = (np.vstack([terms, added_costs]).min(axis=0) - service.first).sum()
            if change + opening[added].sum() - (opening[closed] if closed != _NONE else 0) < -least_gain:
                sites = [*added.tolist(), *(place for place in sites if place != closed)]
                service = Service(np.vstack([added_costs, service.costs[kept]]), caps)
                moved = True
                if meter.spend(6 * service.costs.size):
                    yield
        if meter.spend(work_units.sparse_swaps(len(weighted.rows), len(weighted.places) * len(sites), 0, table.n)):
            yield
    return np.array(sites, dtype=np.intp)


def _promising(
    table: CostTable, weighted: Pairs, service: Service, sites: Ints, least_gain: float
) -> Iterator[tuple[int, int]]:
    """Yield (place to close, place to open), best first: each site's drop and best swap, and the best additions."""
    opening = table.choice.costs
    places = weighted.places
    losses = np.bincount(service.nearest, service.second - service.first, len(sites) + 1)[:-1]
    moves = [(losses - opening[sites], sites, np.full(len(sites), _NONE))]
    if len(places):
        vacant = ~np.isin(places, sites) & (table.problem.site_capacities[1][places] >= 0)
        changes = service.sparse_changes(weighted) + np.where(vacant, opening[places], np.inf)[:, None]
        best = changes[:, :-1].argmin(axis=0)
        moves.append((changes[best, np.arange(len(sites))] - opening[sites], sites, places[best]))
        additions = changes[:, -1].argsort()[:_ADDITIONS]  # the last site's rows lose nothing when it is swapped out
        moves.append((changes[additions, -1], np.full(len(additions), _NONE), places[additions]))
    priced, closed, opened = (np.concatenate(column) for column in zip(*moves, strict=True))
    order = priced.argsort(kind="stable")[: np.count_nonzero(priced < -least_gain)]
    return zip(closed[order].tolist(), opened[order].tolist(), strict=True)
