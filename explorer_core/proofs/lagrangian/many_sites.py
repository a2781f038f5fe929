"""Bounds for means and median with many free sites in a few dimensions: column generation in which all is local.

A row matters only to the sites near it, so the master problem holds sparse pairs, and each round adds a good site for
every neighbourhood, found by climbing. Boxes are searched seldom, to turn the multipliers into a bound. The evidence is
that of column_generation.py, the plain version, whose table of costs is dense.

A site's *gain* is minus its reduced cost. The bound loses k times the highest, which is called the `level` here.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from explorer_core.arrays import Array, Ints
from explorer_core.checker import box_bound, sphere
from explorer_core.checker.aggregates import Aggregates, aggregate
from explorer_core.checker.box_bound import Flags
from explorer_core.checker.evidence import WORK, WORK_PER_BYTE, Allowance, Evidence
from explorer_core.checker.lagrangian_bound import Path
from explorer_core.problem.cost_table import CostTable, Pairs, sites_at
from explorer_core.problem.globe import RADIUS
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.lagrangian.aggregation import Coordinates, costs_at, principal_axes
from explorer_core.proofs.lagrangian.lagrangian_tree import LagrangianTree
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds
from explorer_core.runtime.resumable import Work
from explorer_core.solvers import dual_ascent
from explorer_core.solvers.dual_ascent import Master
from explorer_core.solvers.search.coreset import Coresets, refined
from explorer_core.solvers.search.descent import descend
from explorer_core.solvers.search.flat_problem import FlatProblem
from explorer_core.solvers.search.lagrangian_relaxation import LagrangianRelaxation
from explorer_core.solvers.seeding import draw

# Tuned on benchmarks/hard_proofs.py. An accuracy is a share of the cost.
_FIRST_CORESET = 25  # points for each site
_FINER = 4  # times as many points from one coreset to the next
_MOST_POINTS = 100_000
_MOST_ROUNDED = 2 * 10**7  # sites × points in the table of costs on which openings are rounded
_FIRST_GAIN = 0.4  # times a cluster's cost and its power; it would be 0.5 for evenly spread rows in the plane
_COLUMNS = 6  # for each site: kept between rounds, and as many are added
_CLIMBS = 2  # steps from a row or an open site to a new column
_NEAREST = 1e-3  # times its multiplier: a row is taken to be no nearer to a site in Weiszfeld's step
_FIRST_ACCURACY = 0.04
_NARROWING = 0.3  # of the accuracy, from one search of the boxes to the next
_LEAST_ACCURACY = 0.3  # times the gap: what is left then is owed to the relaxation or the clustering
_SMOOTHING = 0.5  # times the accuracy: the gap for which the ascent is smoothed
_ROUNDS = 3  # of ascent between two searches of the boxes, and three times as many with up to...
_FEW_POINTS = 50  # ...so many points for each site, where the rounds are far quicker than the search
_SLACK = 0.4  # times the accuracy: what the search of the boxes may lose
_GROUP_GAIN = 0.6  # times a point's mean cost: what the spread within a coreset's groups adds to a site's gain
_PLENTY = 1e15  # nanoseconds: an allowance that only counts the work
_MAX_DEPTH = 200  # past this a box is too small for float64 to halve
_PATIENCE = 3  # searches of the boxes that close next to none of the gap
_POLISHED = 1e-5  # a pass that saves less of the cost ends the descent of a rounded clustering


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """Yield rising bounds, until `gap` is reached or progress ends. There are at least two new sites."""
    search = _ManySites(incumbent, gap)
    for _ in search.run():
        yield search.latest
    yield search.latest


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


class _ManySites:
    """The root of the relaxation, on ever finer coresets. The master problems hold no costs. `latest` is proven."""

    points: Aggregates

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        self.incumbent = incumbent
        self.problem = problem = incumbent.problem
        self.gap = gap
        self.k = problem.k - problem.fixed_count
        self.power = problem.objective.power
        self.frame = Coordinates.of(problem, principal_axes(problem.X, problem.X.shape[1]))
        self.arrays = {"axes": self.frame.axes, **LagrangianTree.encode_tree([None])}
        # The check looks only at the boxes that are not cut, but in other batches.
        self.check_work = (WORK + WORK_PER_BYTE * problem.X.nbytes) / 2
        self.latest = NO_BOUND
        self.splits: list[Flags] = []  # of the last search, level by level
        self.rng = np.random.default_rng(0)

    def run(self) -> Iterator[None]:
        n = len(self.problem.X)
        size = min(_FIRST_CORESET * self.k, _MOST_POINTS)
        groups, _ = yield from self._regroup(np.zeros(n, dtype=np.intp), size)
        master = self._first_master()
        accuracy = _FIRST_ACCURACY
        gaps: list[float] = []
        while not dual_ascent.stalled(gaps, _PATIENCE):
            master, level = yield from self._ascend(master, _SMOOTHING * accuracy)
            if (searched := (yield from self._search_boxes(master, level, accuracy))) is None:
                return
            is_small = self.k * len(master.multipliers) <= _MOST_ROUNDED
            if is_small and self.incumbent.gap(self.latest.value) > self.gap:
                yield from self._round(master)
            master = searched
            gaps.append(self.incumbent.gap(self.latest.value))
            if gaps[-1] <= self.gap:
                return
            accuracy = min(accuracy, max(_NARROWING * accuracy, _LEAST_ACCURACY * gaps[-1], self.gap / 2))
            if self.points.grouped and size < _MOST_POINTS:
                size = min(_FINER * size, _MOST_POINTS)
                groups, parents = yield from self._regroup(groups, size)
                master = replace(master, multipliers=self.points.capped(master.multipliers[parents]), caps=self._caps())

    def _regroup(self, groups: Ints, size: int) -> Work[tuple[Ints, Ints]]:
        """Cut the `groups` (n,) into about `size` points. Return the new groups, and for each the one it came from."""
        problem = self.problem
        self.arrays = {name: values for name, values in self.arrays.items() if name != "cells"}
        if len(groups) <= min(2 * size, _MOST_POINTS):  # a coreset that does not halve the rows saves too little
            self.points = aggregate(problem, self.frame.axes, None)
            return np.arange(len(groups)), groups
        groups, parents = yield from refined(self.frame.points(problem.X), groups, size, problem.weights)
        self.points = aggregate(problem, self.frame.axes, groups)
        self.arrays["cells"] = groups.astype(np.min_scalar_type(size))
        return groups, parents

    def _caps(self) -> Array | None:
        return None if self.points.caps is None else self.points.caps.means

    def _incumbent_new_sites(self) -> Array:
        return self.frame.points(self.incumbent.best.solution.sites[self.problem.fixed_count :])

    def _first_master(self) -> Master:
        """Start from the incumbent's sites. A row's multiplier goes part of the way to its second nearest."""
        points = self.points
        sites = self._incumbent_new_sites()
        distances, nearest = KDTree(sites).query(points.means, 2)
        first, second = points.capped((distances**self.power).T)
        gain = _FIRST_GAIN * self.power * self.incumbent.cost / self.problem.k
        totals = np.bincount(nearest[:, 0], (second - first) * points.counts)[nearest[:, 0]]
        multipliers = first + (second - first) * (gain / np.maximum(totals, gain))
        return Master(sites, np.empty((len(sites), 0)), np.ones(len(sites)), multipliers, self._caps())

    def _ascend(self, master: Master, gap: float) -> Work[tuple[Master, float]]:
        """Add columns and ascend for a few rounds, smoothed for this `gap`. Return too the open sites' mean gain."""
        counts, cost = self.points.counts, self.incumbent.cost
        for _ in range(_ROUNDS if len(counts) > _FEW_POINTS * self.k else 3 * _ROUNDS):
            master = _with_sites(master, (yield from self._climb(master)))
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
        return self._spread(sites, self._gains(pairs, multipliers))

    def _spread(self, sites: Array, gains: Array) -> Array:
        """Return the best of the `sites` in each of many neighbourhoods."""
        if len(sites) <= _COLUMNS * self.k:
            return sites
        order = np.argsort(-gains)
        hubs = sites[self.rng.choice(len(sites), _COLUMNS * self.k, replace=False)]
        return sites[order[np.unique(KDTree(hubs).query(sites[order])[1], return_index=True)[1]]]

    def _search_boxes(self, master: Master, level: float, accuracy: float) -> Work[Master | None]:
        """Cut boxes until no gain can be much above the `level`, and keep the bound that follows.

        A site that stands out would cost the bound k times its excess. So its rows' multipliers are lowered, which
        costs that once. Returns the master problem with both, or None if no check would have time for the boxes.
        """
        points, multipliers = self.points, master.multipliers
        slack = _SLACK * accuracy * self.incumbent.cost / self.k
        level += slack / 4 + (_GROUP_GAIN * self.incumbent.cost / len(multipliers) if points.grouped else 0)
        work = Allowance(_PLENTY)
        boxes = points.boxes
        splits: list[Flags] = []
        sites, gains = [], []
        highest = 0.0
        earlier = iter(self.splits)
        is_old = np.ones(len(boxes), dtype=bool)
        while len(boxes):
            cut = np.zeros(len(boxes), dtype=bool)
            cut[is_old] = next(earlier, False)  # what the last search cut needs no second look
            looked_at = boxes[~cut]
            anywhere, central = yield from _gain_bounds(points, self.power, multipliers, looked_at, work)
            too_high = (anywhere > level + slack) & (len(splits) < _MAX_DEPTH)
            highest = max(highest, anywhere[~too_high].max(initial=0))
            was_cut = cut.copy()
            cut[~was_cut] = too_high
            splits.append(cut)
            is_old = np.repeat(was_cut[cut], 2)
            sites.append(box_bound.central_sites(points, looked_at[central > level]))
            gains.append(central[central > level])
            if len(sites[-1]):
                multipliers = yield from self._lowered(multipliers, sites[-1], gains[-1] - level)
            boxes = box_bound.halves(boxes[splits[-1]])
            if self.check_work < _PLENTY - work.left or sum(map(len, splits)) + len(boxes) > box_bound.MAX_BOXES:
                return None
        self.splits = splits
        value = box_bound.priced_value(self.problem, points, multipliers, -highest)
        if value > self.latest.value:
            leaf = Evidence("leaf", {"prices": multipliers, "splits": np.concatenate(splits)})
            self.latest = Bound(value, "Lagrangian relaxation", partial(Evidence, "boxes", self.arrays, [leaf]))
        found = self._spread(np.concatenate(sites), np.concatenate(gains))
        return _with_sites(replace(master, multipliers=multipliers), found)

    def _lowered(self, multipliers: Array, sites: Array, excess: Array) -> Work[Array]:
        """Lower the multipliers of the points that gain at these sites, by about enough to take each `excess` off."""
        pairs = yield from near_pairs(self.points, self.power, sites, multipliers + self.points.radii**self.power)
        totals = pairs.sums((self.points.counts * multipliers)[pairs.rows])
        excess = excess[pairs.places]
        shares = np.zeros(len(multipliers))
        np.maximum.at(shares, pairs.rows, (excess / np.maximum(totals, excess))[pairs.owners])
        return multipliers * (1 - shares)

    def _round(self, master: Master) -> Iterator[None]:
        """Look for a cheaper clustering by swaps among the master problem's sites: from its openings, or the best."""
        problem, points, places = self.problem, self.points, self.frame.places
        master = _with_sites(master, self._incumbent_new_sites())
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
        _, rows = yield from Coresets(flat, self.incumbent.best.solution, self.rng).draw(_MOST_POINTS)
        settled = yield from descend(rows, flat.apply(sites), _POLISHED)
        found = yield from problem.assigning(flat.undo(settled.sites))
        self.incumbent.offer(found.sites, found.cost)


def _gain_bounds(
    points: Aggregates, power: float, multipliers: Array, boxes: Array, work: Allowance
) -> Work[tuple[Array, Array]]:
    """Bound the gain anywhere in each box, as the checker will for these or any lower multipliers, and at its centre.

    In a flat space the checker's bound is the greatest of a sum of chords, each of which falls with its multiplier.
    On the globe it takes that over a cylinder, whose rim lies a little beyond the chords' ends.
    """
    centres = boxes.mean(axis=1)
    order = box_bound.spatial_order(centres)
    parts: list[tuple[Array, Array]] = [(np.empty(0), np.empty(0))]
    for part in box_bound.reduced_cost_bounds(points, power, multipliers, boxes[order], (), work):
        parts.append(part)
        yield
    anywhere, central = (-np.concatenate(column)[order.argsort()] for column in zip(*parts, strict=True))
    if points.on_globe:
        _, chords = sphere.discs(centres, np.linalg.norm(boxes[:, 1] - centres, axis=1, keepdims=True))
        anywhere *= np.hypot(1, chords[:, 0] / (2 * RADIUS))
    return anywhere, central


def _with_sites(master: Master, sites: Array) -> Master:
    return master.adding(sites, np.empty((len(sites), 0)))


class _LocalRelaxation(LagrangianRelaxation):
    """The p-median relaxation on these `sites`, for its rounding. Its pairs come from `near`, not the whole table."""

    def __init__(self, table: CostTable, near: Callable[[Array, Array], Work[Pairs]], sites: Array) -> None:
        super().__init__(table, None)
        self.near, self.sites = near, sites

    def pairs(self, places: Ints, reach: Array, path: Path = ()) -> Work[Pairs]:
        pairs = yield from self.near(self.sites[places], np.minimum(reach, self.table.caps))
        return replace(pairs.keeping(pairs.places.argsort()), places=places)
