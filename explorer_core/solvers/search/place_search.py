"""The search for sites that keep to places, which needs nothing but a table of costs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core.arrays import Ints
from explorer_core.problem.cost_table import CostTable, nearest_places, sites_at
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.pausing import Meter
from explorer_core.solvers.on_places import filled
from explorer_core.solvers.search.kcenter_local import tighten_rows
from explorer_core.solvers.search.swaps import Service


def samples(problem: Problem) -> bool:
    return False


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Solution | None]:
    table = CostTable(problem)
    chosen = nearest_places(problem, start.sites)
    improving = _min_sum if problem.objective.combine == "sum" else _min_max
    for places in improving(table, chosen, rng):
        yield None if places is None else (yield from filled(problem, sites_at(problem, places)))


def _min_max(table: CostTable, chosen: Ints, rng: np.random.Generator) -> Iterator[Ints | None]:
    shortlist = np.concatenate([chosen, np.arange(table.m)])
    rows = replace(table.counted, sample_weight=None)
    for found in tighten_rows(rows, table.problem.places[shortlist], min(2e7 * table.k, 1e9), rng):
        yield None if found is None else shortlist[found]


def _min_sum(table: CostTable, chosen: Ints, rng: np.random.Generator) -> Iterator[Ints | None]:
    meter = Meter()
    weights = table.weights
    cost = np.minimum(table.costs(chosen).min(axis=0), table.caps) @ weights
    caps = np.minimum(table.caps * weights, 2 * cost)
    service = Service(table.costs(chosen) * weights, caps)
    pairs = yield from table.pairs(np.arange(table.m), 1.5 * service.second / weights, meter)
    pairs = replace(pairs, costs=pairs.costs * weights[pairs.rows])
    best = chosen.copy()
    for _ in range(20):
        swapped = True
        while swapped:
            changes = service.sparse_changes(pairs)
            swapped = False
            for site in np.flatnonzero(changes.min(axis=0) < 0):
                place = changes[:, site].argmin(axis=0, keepdims=True)
                if service.swap(int(site), table.costs(place)[0] * weights):
                    chosen[site] = place[0]
                    swapped = True
            yield None
        if service.cost < cost:
            cost = service.cost
            best = chosen.copy()
            yield best
        chosen = best.copy()
        chosen[rng.integers(table.k, size=3)] = rng.integers(table.m, size=3)
        service = Service(table.costs(chosen) * weights, caps)
