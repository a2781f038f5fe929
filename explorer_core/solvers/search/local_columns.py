"""The search for many free sites in the plane or on the globe: column generation in which all is local, then rounding.

Moving one site at a time mends only one neighbourhood in each pass over the rows. The Lagrangian relaxation weighs all
of them at once, and is nearly whole. A row matters only to the sites near it, so the master problem holds sparse pairs,
and each round adds a good site for every neighbourhood, found by climbing. proofs/lagrangian/many_sites.py turns the
same multipliers into a bound.

A site's *gain* is minus its reduced cost.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from explorer_core.arrays import Array, Ints
from explorer_core.checker import box_bound
from explorer_core.checker.aggregates import Aggregates, aggregate
from explorer_core.checker.lagrangian_bound import Path
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.cost_table import CostTable, Pairs, sites_at
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.objectives import MEANS, MEDIAN
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Work
from explorer_core.solvers import dual_ascent
from explorer_core.solvers.dual_ascent import Master
from explorer_core.solvers.projection import Coordinates, costs_at, principal_axes
from explorer_core.solvers.search.coreset import Coresets, refined
from explorer_core.solvers.search.descent import descend
from explorer_core.solvers.search.flat_problem import FlatProblem
from explorer_core.solvers.search.lagrangian_relaxation import LagrangianRelaxation
from explorer_core.solvers.seeding import draw

# Tuned on benchmarks/hard_proofs.py.
MANY_SITES = 40  # new ones...
_LOCAL_AXES = 2  # ...in up to so many columns
_FEWEST_ROWS = 500  # that differ: with fewer, relocating sites one at a time is quick and thorough...
_FEWEST_ROWS_PER_SITE = 10  # ...and with fewer for each site, it does as well
_GAPS = (0.02, 0.006)  # for which the search's ascents are smoothed, in turn
_MOST_ASCENDED_TWICE = 300  # sites: past this a second ascent takes many seconds, and saves next to nothing
_FIRST_CORESET = 25  # points for each site
MOST_POINTS = 100_000
_FIRST_GAIN = 0.4  # times a cluster's cost and its power; it would be 0.5 for evenly spread rows in the plane
_COLUMNS = 6  # for each site: kept between rounds, and as many are added
_CLIMBS = 2  # steps from a row or an open site to a new column
_NEAREST = 1e-3  # times its multiplier: a row is taken to be no nearer to a site in Weiszfeld's step
_ROUNDS = 3  # in one ascent, and three times as many with up to...
_FEW_POINTS = 50  # ...so many points for each site, where rounds are quick
_POLISHED = 1e-5  # a pass that saves less of the cost ends the descent of a rounded clustering


def is_local(problem: Problem) -> bool:
    """Whether so many free sites stand in so few columns that each row is near only a few of them."""
    return problem.k - problem.fixed_count >= MANY_SITES and problem.X.shape[1] <= _LOCAL_AXES


def suits(problem: Problem) -> bool:
    is_free_sum = problem.objective in (MEANS, MEDIAN) and not problem.is_discrete
    fewest = max(_FEWEST_ROWS, _FEWEST_ROWS_PER_SITE * problem.k)
    return is_free_sum and is_local(problem) and len(distinct_rows(problem.X, fewest)) == fewest


def samples(problem: Problem) -> bool:
    return len(problem.X) > 2 * MOST_POINTS


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Array | None]:
    """Yield ever better sites, with None as a pause."""
    incumbent = Incumbent(Clustering.of(problem, start))
    columns = LocalColumns(incumbent, rng)
    yield from columns.regroup(np.zeros(len(problem.X), dtype=np.intp), columns.first_size)
    master = columns.first_master()
    for gap in _GAPS if problem.k <= _MOST_ASCENDED_TWICE else _GAPS[:1]:
        master, _ = yield from columns.ascend(master, gap)
        yield from columns.round(master)
        yield incumbent.best.solution.sites


def near_pairs(points: Aggregates, power: float, sites: Array, reach: Array) -> Work[Pairs]:
    """Return the pairs of a site (p, q) and a point that cost less than the point's `reach` (m,).

    The sites come in another order, which `places` gives.
    """
    squared_reach = reach ** (2 / power)  # on the globe a chord is no longer than its arc
    order = box_bound.spatial_order(sites)
    ordered = sites[order]
    columns = np.ascontiguousarray(points.means.T)

    def still_near(part: slice, among: Ints) -> Ints:
        return among[box_bound.squared_to_hull(columns.take(among, axis=1), ordered[part]) < squared_reach[among]]

    sizes, rows, costs = [], [], []
    for part, near in box_bound.neighbourhoods(slice(0, len(sites)), np.arange(len(reach)), still_near):
        table = costs_at(ordered[part], points.means.take(near, axis=0), power, points.on_globe)
        kept = np.flatnonzero(table < reach[near])
        firsts = np.arange(len(table) + 1) * len(near)
        sizes.append(np.diff(kept.searchsorted(firsts)))
        rows.append(near[kept - np.repeat(firsts[:-1], sizes[-1])])
        costs.append(table.take(kept))
        yield
    return Pairs(order, np.concatenate(sizes), np.concatenate(rows), np.concatenate(costs))


class LocalColumns:
    """The steps of column generation on `points`, which stand for the rows. The master problems hold no costs."""

    points: Aggregates

    def __init__(self, incumbent: Incumbent, rng: np.random.Generator) -> None:
        self.incumbent = incumbent
        self.problem = problem = incumbent.problem
        self.k = problem.k - problem.fixed_count
        self.power = problem.objective.power
        self.frame = Coordinates.of(problem, principal_axes(problem.X, problem.X.shape[1]))
        self.first_size = min(_FIRST_CORESET * self.k, MOST_POINTS)
        self.rng = rng

    def regroup(self, groups: Ints, size: int) -> Work[tuple[Ints, Ints]]:
        """Cut the `groups` (n,) into about `size` points. Return the new groups, and for each the one it came from."""
        problem = self.problem
        if len(groups) <= min(2 * size, MOST_POINTS):  # a coreset that does not halve the rows saves too little
            self.points = aggregate(problem, self.frame.axes, None)
            return np.arange(len(groups)), groups
        groups, parents = yield from refined(self.frame.points(problem.X), groups, size, problem.weights)
        self.points = aggregate(problem, self.frame.axes, groups)
        return groups, parents

    def caps(self) -> Array | None:
        return None if self.points.caps is None else self.points.caps.means

    def _incumbent_new_sites(self) -> Array:
        return self.frame.points(self.incumbent.best.solution.sites[self.problem.fixed_count :])

    def first_master(self) -> Master:
        """Start from the incumbent's sites. A row's multiplier goes part of the way to its second nearest."""
        points = self.points
        sites = self._incumbent_new_sites()
        distances, nearest = KDTree(sites).query(points.means, 2)
        first, second = points.capped((distances**self.power).T)
        gain = _FIRST_GAIN * self.power * self.incumbent.cost / self.problem.k
        totals = np.bincount(nearest[:, 0], (second - first) * points.counts)[nearest[:, 0]]
        multipliers = first + (second - first) * (gain / np.maximum(totals, gain))
        return Master(sites, np.empty((len(sites), 0)), np.ones(len(sites)), multipliers, self.caps())

    def ascend(self, master: Master, gap: float) -> Work[tuple[Master, float]]:
        """Add columns and ascend for a few rounds, smoothed for this `gap`. Return too the open sites' mean gain."""
        counts, cost = self.points.counts, self.incumbent.cost
        for _ in range(_ROUNDS if len(counts) > _FEW_POINTS * self.k else 3 * _ROUNDS):
            master = with_sites(master, (yield from self._climb(master)))
            reach = dual_ascent.reach(master.multipliers, counts, cost, gap)
            pairs = yield from near_pairs(self.points, self.power, master.sites, reach)
            master = yield from dual_ascent.ascend(master.keeping(pairs.places), counts, self.k, cost, gap, pairs)
            master = replace(master, multipliers=self.points.capped(master.multipliers))
            gains = self._gains(pairs, master.multipliers)
            level = float(gains @ master.openings) / self.k
            kept = np.lexsort((-gains, -master.openings))[: _COLUMNS * self.k]
            heirs = KDTree(master.sites[kept]).query(master.sites)[1]  # take the openings of the sites that go
            master = replace(
                master.keeping(kept), openings=np.bincount(heirs, master.openings, len(kept)).astype(float)
            )
        return master, level

    def _gains(self, pairs: Pairs, multipliers: Array) -> Array:
        return pairs.sums(np.maximum(multipliers[pairs.rows] - pairs.costs, 0) * self.points.counts[pairs.rows])

    def _climb(self, master: Master) -> Work[Array]:
        """Find new columns: from the open sites and from costly rows, step towards the rows that gain there."""
        points, multipliers = self.points, master.multipliers
        drawn = np.unique(draw(points.counts * multipliers, _COLUMNS * self.k, self.rng))
        sites = np.concatenate([points.means[drawn], master.sites[master.openings > 0]])
        for _ in range(_CLIMBS):
            pairs = yield from near_pairs(points, self.power, sites, multipliers)
            pulls = points.counts[pairs.rows]
            if self.power == 1:
                pulls = pulls / np.maximum(pairs.costs, _NEAREST * multipliers[pairs.rows])
            sums = csr_array((pulls, pairs.rows, pairs.starts), shape=(len(sites), len(multipliers))) @ points.means
            totals = pairs.sums(pulls)[:, None]
            sites = np.divide(sums, totals, out=sites[pairs.places], where=totals > 0)
            if points.on_globe:
                sites = self.frame.points(self.frame.places(sites))
        return self.spread(sites, self._gains(pairs, multipliers))

    def spread(self, sites: Array, gains: Array) -> Array:
        """Return the best of the `sites` in each of many neighbourhoods."""
        if len(sites) <= _COLUMNS * self.k:
            return sites
        order = np.argsort(-gains)
        hubs = sites[self.rng.choice(len(sites), _COLUMNS * self.k, replace=False)]
        return sites[order[np.unique(KDTree(hubs).query(sites[order])[1], return_index=True)[1]]]

    def round(self, master: Master) -> Iterator[None]:
        """Look for a cheaper clustering by swaps among the master problem's sites: from its openings, or the best."""
        problem, points, places = self.problem, self.points, self.frame.places
        master = with_sites(master, self._incumbent_new_sites())
        discrete = replace(
            problem, X=places(points.means), sample_weight=points.counts, candidates=places(master.sites)
        )
        relaxation = _LocalRelaxation(CostTable(discrete), partial(near_pairs, points, self.power), master.sites)
        numbers = np.arange(len(master.sites))
        rounded = yield from relaxation.rounded(replace(master, sites=numbers), self.incumbent.cost)
        yield from self._polish(sites_at(discrete, rounded[0]))
        if rounded[1] + points.scatter > self.incumbent.cost * (1 + _POLISHED) and not points.grouped:
            pairs = yield from relaxation.pairs(numbers, relaxation.swap_reach(numbers[-self.k :], master.multipliers))
            swapped, _ = yield from relaxation.descend(pairs, numbers[-self.k :], 2 * self.incumbent.cost)
            yield from self._polish(sites_at(discrete, swapped))

    def _polish(self, sites: Array) -> Iterator[None]:
        """Descend from these sites, and offer the incumbent the result."""
        problem = self.problem
        flat = FlatProblem.of(problem, sites)
        _, rows = yield from Coresets(flat, self.incumbent.best.solution, self.rng).draw(MOST_POINTS)
        settled = yield from descend(rows, flat.apply(sites), _POLISHED)
        found = yield from problem.assigning(flat.undo(settled.sites))
        self.incumbent.offer(found.sites, found.cost)


def with_sites(master: Master, sites: Array) -> Master:
    return master.adding(sites, np.empty((len(sites), 0)))


class _LocalRelaxation(LagrangianRelaxation):
    """The p-median relaxation on these `sites`, for its rounding. Its pairs come from `near`, not the whole table."""

    def __init__(self, table: CostTable, near: Callable[[Array, Array], Work[Pairs]], sites: Array) -> None:
        super().__init__(table, None)
        self.near, self.sites = near, sites

    def pairs(self, places: Ints, reach: Array, path: Path = ()) -> Work[Pairs]:
        pairs = yield from self.near(self.sites[places], np.minimum(reach, self.table.caps))
        return replace(pairs.keeping(pairs.places.argsort()), places=places)
