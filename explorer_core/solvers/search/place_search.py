"""The search for sites that keep to places, which needs nothing but a table of costs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core.arrays import Ints
from explorer_core.checker import lagrangian
from explorer_core.problem.cost_table import CostTable, nearest_places, sites_at
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.solvers import tuning
from explorer_core.solvers.dual_ascent import stalled
from explorer_core.solvers.on_places import filled
from explorer_core.solvers.search.kcenter_local import tighten_rows
from explorer_core.solvers.search.relaxation import Relaxation
from explorer_core.solvers.search.swaps import descend
from explorer_core.solvers.seeding import draw

# Tuned on benchmarks/places.py.
_MOST_ROUNDS = 25  # of the relaxation
_PATIENCE = 3  # rounds that close next to none of its gap
_CLOSED = 1e-6  # a gap that is not worth more work
_DISTURBANCES = 20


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
    """Swaps from the start, then from the relaxation's rounded solutions, then from disturbed copies of the best.

    The relaxation is often whole. Its bound then ends the search, at the optimum.
    """
    problem = table.problem
    relaxation = Relaxation(table, None if problem.distance == "precomputed" else problem.places)
    meter = relaxation.meter
    everywhere = np.arange(table.m)
    cost = float(np.minimum(table.costs(chosen).min(axis=0), table.caps) @ table.weights)
    pairs = yield from relaxation.pairs(everywhere, relaxation.swap_reach(chosen, np.zeros(table.n)))
    chosen, cost = yield from descend(table, pairs, chosen, 2 * cost, meter)
    yield chosen
    if not cost:
        return
    budget = meter.spent + tuning.PLACE_SEARCH
    master = relaxation.start(chosen)
    bound = 0.0
    gaps: list[float] = []
    while len(gaps) < _MOST_ROUNDS and meter.spent < budget and not stalled(gaps, _PATIENCE):
        reduced = yield from relaxation.reduced_costs(master, everywhere)
        bound = max(bound, lagrangian.value(table, master.multipliers, reduced))
        gaps.append(1 - bound / cost)
        if gaps[-1] <= _CLOSED:
            return
        master = yield from relaxation.ascend(master, everywhere, reduced, cost, gaps[-1])
        found, found_cost = yield from relaxation.rounded(master, cost)
        if found_cost < cost:
            chosen = found
            cost = found_cost
            yield chosen
        if not cost:
            return
    pairs = yield from relaxation.pairs(master.sites, relaxation.swap_reach(chosen, master.multipliers))
    for _ in range(_DISTURBANCES):
        if meter.spent > budget:
            return
        start = chosen.copy()
        moved = rng.permutation(table.k)[: max(3, table.k // 4)]
        start[moved] = master.sites[draw(master.openings + 0.1 * master.openings.mean(), len(moved), rng)]
        found, found_cost = yield from descend(table, pairs, start, 2 * cost, meter)
        if found_cost < cost:
            chosen = found
            cost = found_cost
            yield chosen
