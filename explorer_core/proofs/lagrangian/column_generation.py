"""Bounds for means and median with free sites, in a few dimensions and at any n: Lagrangian relaxation.

Sites join the master problem by column generation, priced by spatial branch and bound. Many rows are summed up in a
coreset of weighted means, which gets finer as the gap closes; many columns are projected on a few axes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.checker import box_bound
from explorer_core.checker.aggregates import Aggregates, aggregate
from explorer_core.checker.box_bound import central_sites, halves
from explorer_core.checker.evidence import WORK, WORK_PER_BYTE
from explorer_core.checker.lagrangian_bound import Path, outlier_saving, restricted
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.objectives import MEANS
from explorer_core.problem.opening_costs import SiteChoice
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import relative_gap
from explorer_core.problem.trimming import OutlierBudget
from explorer_core.proofs import budgets
from explorer_core.proofs.branch_and_bound import Leaf
from explorer_core.proofs.lagrangian.lagrangian_tree import MAX_LEAVES, ROUND_EVERY, LagrangianLeaf, LagrangianTree
from explorer_core.proofs.portfolio import Bounds
from explorer_core.runtime.resumable import Work, pausing_to_last
from explorer_core.solvers.dual_ascent import (
    Master,
    Outliers,
    ascend,
    diverse_columns,
    first_master,
    master_size,
    most_points,
    stalled,
)
from explorer_core.solvers.lloyd import rounds
from explorer_core.solvers.projection import Coordinates, costs_at
from explorer_core.solvers.search.coreset import refined
from explorer_core.solvers.search.swaps import swapping

_MAX_DEPTH = 200  # past this a box is too small for float64 to halve
_KEPT = 6_000  # promising sites
_BOXES_PER_CUT = 6  # held in reserve: a cut makes two boxes, and must leave some for the levels below
# Tuned on benchmarks/other_proofs.py and blocks.py.
_FIRST_CORESET = 250  # points, and...
_FIRST_CORESET_PER_SITE = 30  # ...this many more for each site
_LARGEST_CORESET = 100_000
_FINER = 4  # times as many points from one coreset to the next
_FIRST_BOXES = 2_000  # for pricing, doubled every round: early multipliers are not worth a close look
_MINOR = 0.3  # an error under this share of another is not worth more work
_SLACK_OF_GAP = 0.1  # the share of the open gap that pricing may always leave unexplored
_MOSTLY_HIDDEN = 0.8  # if the projection hides this share of the gap, no split can close it
_PROMISING = 1 + 2e-3  # times the incumbent's cost: sites picked from the master problem are polished below this


@dataclass(frozen=True, eq=False)
class Priced:
    """The result of pricing: the tree `splits` shows that no site's reduced cost is below `floor`.

    `sites` (m, q) have about `reduced` (m,). It is `complete` unless it ran out of boxes.
    """

    floor: float
    splits: NDArray[np.bool_]
    sites: Array
    reduced: Array
    complete: bool


def search_boxes(
    coreset: Aggregates,
    reduced_costs: Callable[[Array], Iterator[tuple[Array, Array]]],
    known: float,
    slack: float,
    most_boxes: int,
) -> Work[Priced]:
    """Cut boxes until none might hold a reduced cost `slack` below the least met, or below the one `known`.

    `reduced_costs` bounds each level of boxes in turn, as `box_bound.reduced_cost_bounds` does.
    """
    boxes = coreset.boxes
    boxes_left = most_boxes
    floor = np.inf
    complete = True
    splits: list[NDArray[np.bool_]] = []
    sites = boxes[:0, 0]
    reduced = np.empty(0)
    while len(boxes):
        parts = []
        for part in reduced_costs(boxes):
            parts.append(part)
            yield
        lowest, at_centres = (np.concatenate(column) for column in zip(*parts, strict=True))
        known = min(known, at_centres.min())
        sites = np.concatenate([sites, central_sites(coreset, boxes)])
        reduced = np.concatenate([reduced, at_centres])
        if len(reduced) > _KEPT:
            kept = np.argpartition(reduced, _KEPT)[:_KEPT]
            sites = sites[kept]
            reduced = reduced[kept]
        # Once a box is left whole, nothing is gained by cutting those with a higher bound.
        cut = lowest < min(known - slack, floor)
        boxes_left -= len(boxes)
        most_cuts = max(boxes_left, 0) // _BOXES_PER_CUT if len(splits) < _MAX_DEPTH else 0
        if cut.sum() > most_cuts:
            cut &= lowest < np.sort(lowest)[most_cuts]
            complete = False
        floor = min(floor, lowest[~cut].min(initial=np.inf))
        splits.append(cut)
        boxes = halves(boxes[cut])
    return Priced(float(floor), np.concatenate(splits), sites, reduced, complete)


def bounds(incumbent: Incumbent, gap: float, axes: Array, alone: bool = True) -> Bounds:
    """Yield rising bounds from the points' projection on `axes` (d, q), until `gap` is reached or progress ends.

    A block is not `alone`: it does not branch, and its check may only take the work that its own bytes allow.
    """
    yield from _FreeSites(incumbent, gap, axes, alone).bounds()


def quick_axes(problem: Problem) -> int:
    """Return the most axes on which this is the best method for many rows. For means the SDP wins one sooner."""
    return budgets.FEW_AXES - 1 if problem.objective == MEANS else budgets.FEW_AXES


def _outliers_of(coreset: Aggregates) -> Outliers | None:
    """Return the budget of outliers for a coreset's points. Part of a group may be set aside."""
    if (rows := coreset.trimmed) is None:
        return None
    if not coreset.grouped:
        return Outliers(rows.budget, coreset.counts)
    sizes = np.bincount(rows.labels, rows.budget.sizes).astype(float)
    return Outliers(OutlierBudget(rows.budget.total, sizes, divisible=True), coreset.counts)


class _FreeSites(LagrangianTree):
    """Branch and price in which the sites are points on the axes, and the rows are summed up in `coreset`."""

    kind = "boxes"
    coreset: Aggregates
    outliers: Outliers | None

    def __init__(self, incumbent: Incumbent, gap: float, axes: Array, alone: bool) -> None:
        super().__init__(incumbent, gap)
        self.problem = incumbent.problem
        # Only new sites are priced. If the count is free, this is a typical one.
        self.k = max(self.problem.k - self.problem.fixed_count, 1)
        self.opening_cost = self.problem.least_opening_cost
        self.power = self.problem.objective.power
        self.frame = Coordinates.of(self.problem, axes)
        self.alone = alone
        self.method = "projected Lagrangian relaxation" if self.frame.hides_columns else "Lagrangian relaxation"
        allowance = WORK_PER_BYTE * self.problem.X.nbytes
        if alone:
            allowance += WORK
        self.check_work = allowance / 2  # the rest is a margin, as the checker's count is not quite this one
        self.cheapest_polished = np.inf

    def run(self) -> Iterator[None]:
        """Solve on ever finer coresets, each from the multipliers of the last. Only the rows themselves branch."""
        n = len(self.problem.X)
        axes = self.frame.axes
        points = self.frame.points(self.problem.X)
        largest = min(_LARGEST_CORESET, most_points(self.k))
        size = min(_FIRST_CORESET + _FIRST_CORESET_PER_SITE * self.k, largest)
        groups: Ints = np.zeros(n, dtype=np.intp)
        master = None
        while True:
            exact = n <= min(2 * size, largest)  # a coreset that does not halve the rows saves too little
            if exact:
                parents = groups
                self.coreset = aggregate(self.problem, axes, None)
                self.arrays = {"axes": axes}
            else:
                groups, parents = yield from refined(points, groups, size, self.problem.weights)
                self.coreset = aggregate(self.problem, axes, groups)
                self.arrays = {"axes": axes, "cells": groups.astype(np.min_scalar_type(size))}
            yield
            caps = None if self.coreset.caps is None else self.coreset.caps.means
            self.outliers = _outliers_of(self.coreset)
            if master is None:
                sites = self._incumbent_new_sites()
                gains = np.full(len(sites), self.opening_cost) if self.problem.any_k else None
                master = first_master(sites, self._costs(sites, ()), self.coreset.counts, caps, gains, self.outliers)
            else:
                master = replace(
                    master, multipliers=self._inherited(master, parents), caps=caps, outliers=self.outliers
                )
            self.most_leaves = MAX_LEAVES if exact and self.alone else 1
            yield from self.explore(Leaf((), master))
            master = self.last_master
            if master is None or exact or size == largest or self.closes_gap(self.latest.value):
                return
            size = min(size * _FINER, largest)

    def _inherited(self, master: Master, parents: Ints) -> Array:
        """Return multipliers for a finer coreset from their `parents`. Each keeps its share of any cap."""
        if master.caps is None or self.coreset.caps is None:
            return master.multipliers[parents]
        shares = np.divide(master.multipliers, master.caps, out=np.ones(len(master.caps)), where=master.caps > 0)
        return shares[parents] * self.coreset.caps.means

    def tighten(self, leaf: LagrangianLeaf, master: Master) -> Work[Master | None]:
        """Price, add columns and ascend, until the gap left is owed to the coreset, the axes or the relaxation."""
        counts = self.coreset.counts
        master = master.keeping(self._allowed(master.sites, leaf.path))
        master = replace(master, costs=self._costs(master.sites, leaf.path))
        most_boxes = self._boxes_left(leaf)
        first_boxes = _FIRST_BOXES + len(leaf.arrays.get("splits", ()))
        # Gaps, the shortfall and the slack are all shares of the incumbent's cost.
        gaps = [self.incumbent.gap(leaf.bound)]
        shortfall = 0.0  # of the multipliers, against the best multipliers for this master problem
        while True:
            cost = self.incumbent.cost
            slack = max(_MINOR * self.gap, _MINOR * shortfall, _SLACK_OF_GAP * gaps[-1])
            boxes_now = min(most_boxes, first_boxes * 2 ** len(gaps))
            priced = yield from self._price(leaf, master, slack * cost, boxes_now)
            gaps.append(relative_gap(cost, leaf.bound))
            master = self._with_columns(master, priced, leaf.path)
            if self.closes_gap(max(leaf.bound, self.latest.value)) or not len(master.sites):
                return None

            # A split closes some sites, and until one round has opened others the relaxed cost says nothing.
            just_split = bool(leaf.path) and len(gaps) <= 2
            relaxed = cost if just_split else min(master.relaxed_cost(counts, self.opening_cost), cost)
            master_bound = self._master_bound(master, leaf.path)
            shortfall = max((relaxed - master_bound) / cost, 1e-9)
            out_of_boxes = not priced.complete and boxes_now == most_boxes
            converged = shortfall + slack < _MINOR * gaps[-1] and (priced.complete or out_of_boxes)
            ended = converged or stalled(gaps)

            if ended or len(gaps) % ROUND_EVERY == 0:
                yield from self._round(master)
            if ended and self.incumbent.cost == cost:
                hopeless = out_of_boxes or self._hidden_by_projection() > _MOSTLY_HIDDEN * gaps[-1]
                return None if hopeless else master
            if relaxed > 0:
                master = yield from self._ascend(master, relaxed, max(shortfall, _MINOR * slack))

    def _ascend(self, master: Master, cost: float, gap: float) -> Work[Master]:
        """Run a round of the dual ascent. A free site may open any number of times."""
        least, most = self.problem.new_site_counts
        choice = SiteChoice(np.full(len(master.sites), self.opening_cost), least, most) if self.problem.any_k else None
        return ascend(master, self.coreset.counts, self.k, cost, gap, choice=choice, most_open=most)

    def _master_bound(self, master: Master, path: Path) -> float:
        """Return the bound on the coreset if there were no sites but the master problem's."""
        total = float(self.coreset.counts @ master.multipliers)
        if self.outliers is not None:
            total -= outlier_saving(self.outliers.budget, self.coreset.counts, master.multipliers, path)
        gain = -float(master.reduced_costs(self.coreset.counts).min())
        if self.problem.any_k and gain > self.opening_cost:
            return (total + self.coreset.scatter) * self.opening_cost / gain - self.coreset.scatter
        return total + self.problem.new_site_counts[0] * (self.opening_cost - gain)

    def _price(self, leaf: LagrangianLeaf, master: Master, slack: float, most_boxes: int) -> Work[Priced]:
        """Bound the least reduced cost, and record the bound that follows, which may lose `slack` to the search."""
        multipliers = self.coreset.capped(master.multipliers)
        known = master.reduced_costs(self.coreset.counts).min(initial=0)
        reduced_costs = partial(box_bound.reduced_cost_bounds, self.coreset, self.power, multipliers, path=leaf.path)
        # How many times an error in the least reduced cost counts in the bound.
        sites = self.incumbent.cost / self.opening_cost if self.problem.any_k and self.opening_cost else self.k
        priced = yield from search_boxes(self.coreset, reduced_costs, known, slack / sites, most_boxes)
        value = box_bound.priced_value(self.problem, self.coreset, multipliers, priced.floor, leaf.path)
        self.record(leaf, value, {"prices": multipliers, "splits": priced.splits})
        return priced

    def _with_columns(self, master: Master, priced: Priced, path: Path) -> Master:
        counts = self.coreset.counts
        size = master_size(len(counts), self.k)
        sites = priced.sites[diverse_columns(priced.sites, priced.reduced, size)]
        sites = sites[self._allowed(sites, path)]
        return master.pruned(counts, size).adding(sites, self._costs(sites, path))

    def _boxes_left(self, leaf: LagrangianLeaf) -> int:
        """Return how many boxes a leaf may use, so that the tree can be checked when its children have as many."""
        others = sum(len(other.arrays["splits"]) for other in self.leaves if other is not leaf)
        left = self.check_work / box_bound.work_per_box(self.coreset) - others
        return int(min(box_bound.MAX_BOXES, left / 2 if self.alone else left))

    def _allowed(self, sites: Array, path: Path) -> Ints:
        """Return the indices of the sites that are out of reach of every point on a far side of `path`."""
        far_sides = [branch for branch in path if not branch.near]
        table = self._costs_of(self.coreset.means[[branch.row for branch in far_sides]], sites)
        return np.flatnonzero((table > [branch.reach for branch in far_sides]).all(axis=1))

    def _costs(self, sites: Array, path: Path) -> Array:
        return restricted(self._costs_of(self.coreset.means, sites), path)

    def _costs_of(self, points: Array, sites: Array) -> Array:
        return costs_at(sites, points, self.power, self.frame.on_globe)

    def _incumbent_new_sites(self) -> Array:
        """Return the incumbent's sites that are not fixed, projected on the axes, (k, q)."""
        return self.frame.points(self.incumbent.best.solution.sites[self.problem.fixed_count :])

    def _incumbent_coreset_cost(self) -> float:
        """Return the cost of serving the coreset's points from the incumbent's sites, and of opening those."""
        sites = self._incumbent_new_sites()
        least = self.coreset.capped(self._costs(sites, ()).min(axis=0, initial=np.inf))
        served = float(least @ self.coreset.counts) if self.outliers is None else self.outliers.total(least)
        return served + len(sites) * self.opening_cost

    def _hidden_by_projection(self) -> float:
        """Return the share of the incumbent's cost that the axes do not show."""
        if not self.frame.hides_columns:
            return 0.0
        return self.incumbent.gap(self.coreset.in_data(self._incumbent_coreset_cost(), self.power))

    def _round(self, master: Master) -> Iterator[None]:
        """Look for a cheaper clustering, from the sites that are most open."""
        count = int(np.clip(master.openings.sum().round(), *self.problem.new_site_counts))
        if not 0 < count <= min(len(master.sites), limits.MAX_K - self.problem.fixed_count):
            return
        table = self.coreset.capped(self._costs(master.sites, ())) * self.coreset.counts
        budget = None if self.outliers is None else self.outliers.budget
        chosen, cost = yield from pausing_to_last(swapping(table, master.most_open(count), outliers=budget))
        cost += count * self.opening_cost
        if cost < min(self._incumbent_coreset_cost() * _PROMISING, self.cheapest_polished):
            self.cheapest_polished = cost
            sites = self.problem.with_fixed_sites(self.frame.places(master.sites[chosen]))
            step = yield from pausing_to_last(rounds(self.incumbent.problem, sites))
            self.incumbent.offer(step.sites, step.cost)
