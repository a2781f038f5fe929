"""Layouts from the linear relaxation, in which a fraction of a site may open.

With many sites, moving one at a time seldom finds how many each region should have: under tight limits its neighbours
must all shift before the move pays. The relaxation shares them out at once. It is solved roughly, by the column
generation that also gives the proof, and its openings are rounded.
"""

from dataclasses import replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.knapsack_bound import Knapsacks
from explorer_core.problem.assignment.assigner import with_detours
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers import work_units
from explorer_core.solvers.capacitated.master_problem import CapacitatedMaster, ascend, promising, site_gains
from explorer_core.solvers.seeding import draw

# Tuned on benchmarks/limits.py.
_SMOOTHING = (0.1, 0.1, 0.05, 0.05, 0.03, 0.03, 0.02)  # of each round, as a share of the cost
_PLACES_PER_SITE = 15  # that are kept of many
_COLUMNS_PER_SITE = 2  # kept between rounds, and a round adds as many
_ROUNDINGS = 8
_SHARPNESS = 2  # the power of the odds by which two sites share their openings: above 1 it favours the more open


def rounded_layouts(problem: Problem, sites: Array, rng: np.random.Generator, meter: Meter) -> Work[list[Ints]]:
    """Return choices (k,) among the fixed sites and then the `places`, each with room for the demand.

    The `sites` (k, d) of any clustering within the limits give the first multipliers.
    """
    knapsacks = Knapsacks.of(problem)
    rows = knapsacks.rows
    fixed_count = problem.fixed_count
    first, second = np.partition(knapsacks.costs(sites), 1, axis=0)[:2]
    if not 0 < (cost := first @ rows.weights) < np.inf:
        return []
    capacities = np.concatenate([knapsacks.fixed, knapsacks.offered])
    locations = np.concatenate([np.arange(fixed_count), fixed_count + _shortlist(knapsacks, first, rng)])
    if len(locations) <= problem.k:
        return []
    costs = knapsacks.costs(problem.with_fixed_sites(problem.places)[locations])
    multipliers = first + np.minimum(second - first, 2 * cost / rows.total_weight) / 2
    every = CapacitatedMaster(locations, costs, capacities[locations], np.zeros(len(locations)), multipliers)
    every.openings[:fixed_count] = 1
    size = _COLUMNS_PER_SITE * problem.k
    for smoothing in _SMOOTHING:
        gains = site_gains(knapsacks, every.multipliers, costs, every.capacities)[1]
        gains -= knapsacks.opening_costs(locations)
        yield
        order = fixed_count + np.lexsort((-gains[fixed_count:], -every.openings[fixed_count:]))
        kept = np.concatenate([np.arange(fixed_count), order[:size], promising(order[size:], gains, size)])
        master, _ = ascend(knapsacks, every.keeping(kept), (), 1, cost, smoothing)
        every = replace(every, openings=np.zeros(len(locations)), multipliers=master.multipliers)
        every.openings[kept] = master.openings
        meter.spend(work_units.limited_ascent(costs.size, master.costs.size))
        yield
    layouts = yield from _roundings(knapsacks, master, rng)
    return [layout for layout in layouts if capacities[layout].sum() >= knapsacks.demand.sum()]


def _shortlist(knapsacks: Knapsacks, costs: Array, rng: np.random.Generator) -> Ints:
    """Return the places that can hold the least size or, of very many, those nearest a sample of the rows."""
    rows = knapsacks.rows
    usable = np.flatnonzero(knapsacks.offered >= knapsacks.least)
    size = _PLACES_PER_SITE * rows.k
    if len(usable) <= size:
        return usable
    terms = costs * rows.weights
    drawn = draw(terms / terms.sum() + knapsacks.demand / (knapsacks.demand.sum() or 1), size, rng)
    return usable[np.unique(rows.metric.nearest(rows.flat_rows[drawn], rows.places[usable])[0])]


def _roundings(knapsacks: Knapsacks, master: CapacitatedMaster, rng: np.random.Generator) -> Work[list[Ints]]:
    """Round the openings to k sites, several times."""
    fixed_count = len(knapsacks.fixed)
    new = master.keeping(fixed_count + np.flatnonzero(master.openings[fixed_count:]))
    offsets, _ = site_gains(knapsacks, new.multipliers, new.costs, new.capacities)
    gains = np.maximum(knapsacks.gains(new.multipliers, new.costs) - offsets[:, None] * knapsacks.demand, 0)
    shares = gains / np.maximum(gains.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    trips = shares @ with_detours(new.costs).T  # [a, b]: what the rows of site a cost at site b
    extra = trips - trips.diagonal()[:, None]
    layouts = []
    for _ in range(_ROUNDINGS):
        chosen = np.argsort(-pivoted(new.openings, extra + extra.T, rng), kind="stable")[: knapsacks.new_sites]
        layouts.append(np.concatenate([np.arange(fixed_count), new.sites[chosen]]))
        yield
    return layouts


def pivoted(openings: Array, apart: Array, rng: np.random.Generator) -> Array:
    """Round the openings (p,) to 0 or 1 so that each region keeps its sum, by the local pivotal method.

    The two fractional sites that are least far `apart` (p, p) pool their openings, until at most one is left.
    """
    openings = openings.copy()
    first, second = np.triu_indices(len(openings), 1)
    order = np.argsort(apart[first, second], kind="stable")
    is_settled = (openings >= 1).tolist()
    for a, b in zip(first[order].tolist(), second[order].tolist(), strict=True):
        if is_settled[a] or is_settled[b]:
            continue
        pooled = openings[a] + openings[b]
        odds = (openings[[a, b]] if pooled < 1 else 1 - openings[[b, a]]) ** _SHARPNESS
        winner, loser = (a, b) if rng.random() * odds.sum() < odds[0] else (b, a)
        openings[winner] = min(pooled, 1)
        openings[loser] = pooled - openings[winner]
        is_settled[loser if pooled < 1 else winner] = True
    return openings
