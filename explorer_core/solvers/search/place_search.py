"""The search for sites on candidates, rows or a table's columns (p-median and p-center), from a table of costs."""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import lagrangian_bound
from explorer_core.problem.cost_table import CostTable, sites_at
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.problem.trimming import OUTLIER
from explorer_core.solvers import tuning, work_units
from explorer_core.solvers.dual_ascent import stalled
from explorer_core.solvers.search.kcenter_exact import narrowing
from explorer_core.solvers.search.kcenter_local import tighten_rows
from explorer_core.solvers.search.lagrangian_relaxation import MOST_PAIRS, LagrangianRelaxation, pairs_per_place
from explorer_core.solvers.seeding import draw

# Tuned on benchmarks/places.py.
_MOST_ROUNDS = 25  # of the relaxation
_PATIENCE = 3  # rounds that close next to none of its gap
_CLOSED = 1e-6  # a gap that is not worth more work
_DISTURBANCES = 20
_DISTURBED = 4  # sites moved at once
_CLOSED_ODDS = 0.1  # times the mean opening: a disturbance may move a site to a place that the relaxation leaves closed
_FIRST_SHARE = 0.05  # of the budget for center, ahead of the exact search
_MOST_COSTS = 6e7  # in the table: a pass over them takes a second or two
_FEWEST_PLACES = 2_000  # that are kept of many...
_PLACES_PER_SITE = 10  # ...and at least so many for each site
_COVER_PLACES = 5_000  # for center, where each keeps a distance to each witness


def samples(problem: Problem) -> bool:
    return _sizes(problem)[0] < len(problem.X)


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Array | None]:
    smaller = _reduced(problem, start, rng)
    improving = _min_sum if problem.objective.combine == "sum" else _min_max
    for places in improving(smaller, smaller.chosen_places(start.sites), rng):
        yield None if places is None else sites_at(smaller, places)


def _sizes(problem: Problem) -> tuple[int, int]:
    """The most rows and the most places that the search takes."""
    n = len(problem.X)
    m = len(problem.places)
    k = problem.k
    if problem.objective.combine == "max":
        return n, min(m, _COVER_PLACES)
    most_costs = min(_MOST_COSTS, MOST_PAIRS * n / pairs_per_place(n, k))
    if problem.metric.has_coordinates:
        m = min(m, max(int(most_costs / n), _FEWEST_PLACES, _PLACES_PER_SITE * k))
    return min(n, int(most_costs / m), MOST_PAIRS // k), m


def _reduced(problem: Problem, start: Solution, rng: np.random.Generator) -> Problem:
    """The problem itself, or if it is large, a weighted sample of its rows and the places nearest to another."""
    most_rows, most_places = _sizes(problem)
    kept = start.labels != OUTLIER  # a sample leaves out the start's outliers, and has none of its own
    terms = problem.terms(np.where(kept, start.squared, 0))
    odds = (terms / (terms.sum() or 1) + problem.weights * kept / problem.weights[kept].sum()) / 2
    if most_places < len(problem.places) and problem.metric.has_coordinates:
        drawn = problem.X[draw(odds, most_places, rng)]
        near = drawn if problem.on_rows else problem.nearest_allowed(problem.with_fixed_sites(drawn))
        shortlist = np.concatenate([start.sites[problem.fixed_count :], near[-len(drawn) :]])
        problem = _on_shortlist(problem, shortlist)
    if most_rows < len(problem.X):
        rows, times = np.unique(draw(odds, most_rows, rng), return_counts=True)
        weights = problem.weights[rows] * times / (most_rows * odds[rows])
        if problem.on_rows:
            problem = replace(problem, on_rows=False, candidates=problem.places)
        problem = replace(problem.without_outliers().subset(rows), sample_weight=weights)
    return problem


def _on_shortlist(problem: Problem, shortlist: Array) -> Problem:
    """Keep new sites to these places and, if opening costs differ, to as many again of the cheapest."""
    if not problem.opening_costs_vary:
        return replace(problem, on_rows=False, candidates=np.unique(shortlist, axis=0))
    costs = problem.site_choice.costs
    spots = np.unique(np.concatenate([problem.places, shortlist]), axis=0, return_inverse=True)[1].ravel()
    kept = np.isin(spots[: len(costs)], spots[len(costs) :])
    kept[costs.argsort(kind="stable")[: min(len(shortlist), np.count_nonzero(costs < costs.max()))]] = True
    return replace(problem, candidates=problem.places[kept], opening_cost=costs[kept])


def _min_max(problem: Problem, chosen: Ints, rng: np.random.Generator) -> Iterator[Ints | None]:
    """Search for k-center locally, then exactly, which often ends at once, and else locally for longer."""
    budget = tuning.place_cover_budget(len(problem.X), len(problem.places), len(chosen))
    chosen = yield from _tightened(problem, chosen, _FIRST_SHARE * budget, rng)
    sites = sites_at(problem, chosen)
    spent = 0.0
    for cover in narrowing(problem, sites, gap=0, gaps=(), hopeful=False):
        improved = cover.sites is not sites
        if improved:
            sites = cover.sites
            chosen = problem.metric.nearest_places(problem, sites)
        yield chosen if improved else None
        spent += work_units.place_cover_step(len(problem.X), problem.k, improved)
        if spent > budget / 2:
            yield from _tightened(problem, chosen, budget, rng)
            return


def _tightened(
    problem: Problem, chosen: Ints, budget: float, rng: np.random.Generator
) -> Generator[Ints | None, None, Ints]:
    shortlist = np.concatenate([chosen, np.arange(len(problem.places))])
    for found in tighten_rows(problem, problem.places[shortlist], budget, rng):
        if found is not None:
            chosen = shortlist[found]
        yield None if found is None else chosen
    return chosen


def _min_sum(problem: Problem, chosen: Ints, rng: np.random.Generator) -> Iterator[Ints | None]:
    """Search by swaps from the start, from the relaxation's rounded solutions, and from disturbed copies.

    The relaxation is often whole. Its bound then ends the search, at the optimum.
    """
    table = CostTable(problem)
    relaxation = LagrangianRelaxation(table, problem.places if problem.metric.has_coordinates else None)
    meter = relaxation.meter
    everywhere = np.arange(table.m)
    cost = table.cost_of(chosen)
    if not cost:  # a sample may hold only rows that stand on sites
        return
    pairs = yield from relaxation.pairs(everywhere, relaxation.swap_reach(chosen, np.zeros(table.n)))
    chosen, cost = yield from relaxation.descend(pairs, chosen, 2 * cost)
    yield chosen
    if not cost:
        return
    budget = meter.spent + tuning.PLACE_SEARCH
    master = relaxation.start(chosen)
    bound = 0.0
    gaps: list[float] = []
    while len(gaps) < _MOST_ROUNDS and meter.spent < budget and not stalled(gaps, _PATIENCE):
        reduced = yield from relaxation.reduced_costs(master, everywhere)
        bound = max(bound, lagrangian_bound.value(table, master.multipliers, reduced))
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
        moved = rng.permutation(len(chosen))[:_DISTURBED]
        odds = master.openings + _CLOSED_ODDS * master.openings.mean()
        start[moved] = master.sites[draw(odds, len(moved), rng)]
        if problem.any_k:
            start = np.append(start, master.sites[draw(odds, 1, rng)])
        found, found_cost = yield from relaxation.descend(pairs, start, 2 * cost)
        if found_cost < cost:
            chosen = found
            cost = found_cost
            yield chosen
