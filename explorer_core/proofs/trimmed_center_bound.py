"""Bounds for k-center with outliers: ever larger radii at which no sites cover enough rows.

Each radius is a problem of coverage. Free sites become boxes, which are halved where they cover the most.
"""

from collections.abc import Generator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.checker import partial_cover
from explorer_core.checker.box_bound import halves
from explorer_core.checker.evidence import Evidence
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.coverage import LEAST_RADIUS
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs import coverage_tree
from explorer_core.proofs.branch_and_bound import Arrays
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds
from explorer_core.runtime.resumable import Meter, Work, run_yielding
from explorer_core.solvers import tuning
from explorer_core.solvers.coverage import relaxation
from explorer_core.solvers.coverage.cover_table import building
from explorer_core.solvers.discrete_lloyd import spread
from explorer_core.solvers.lloyd import rounds
from explorer_core.solvers.projection import Coordinates, principal_axes
from explorer_core.solvers.search.coreset import refined

_AXES = 3  # boxes in more dimensions would be too many
_MOST_CELLS = 3_000
_MOST_BOXES = 4_000
_FIRST_BOXES_PER_SITE = 20  # up to so many, every box is halved
_NEIGHBOURS = 6  # of each box that was open, from which a linear programme starts
_FINEST = 0.25  # of the distance from the radius up to the incumbent's: no smaller box is halved
_STEP = 0.35  # each radius leaves this share of the way from the bound to the lowest radius that failed
_CLOSE = 0.1  # the search ends when the bound is within this share of the open gap of a radius that failed


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """Yield rising radii: on the problem's own places if they are few enough, and else for free sites."""
    problem = incumbent.problem
    in_reach = coverage_tree.is_in_reach(partial_cover.on_places(problem, incumbent.cost))
    if in_reach and (problem.is_discrete or problem.X.shape[1] > _AXES):
        yield from _rising(incumbent, gap, None)
    if problem.metric.has_coordinates and not (in_reach and problem.is_discrete):
        boxes = yield from run_yielding(NO_BOUND, _Boxes.around(problem, incumbent.best.solution.sites))
        yield from _rising(incumbent, gap, boxes)


def _rising(incumbent: Incumbent, gap: float, boxes: "_Boxes | None") -> Bounds:
    """Try radii between the bound so far and the lowest that has failed."""
    problem = incumbent.problem
    latest = NO_BOUND
    proven = incumbent.lower_bound
    failed = np.inf
    while incumbent.gap(proven) > gap:
        ceiling = min(failed, incumbent.cost)
        radius = min(
            ceiling - (_STEP if np.isinf(failed) else 0.5) * (ceiling - proven), incumbent.cost * (1 - gap / 2)
        )
        if ceiling - proven < _CLOSE * (incumbent.cost - proven) or radius < max(LEAST_RADIUS, incumbent.cost / 100):
            return
        arrays: Arrays = {"radius": np.array(radius)}
        if boxes is None:
            covering = partial_cover.on_places(problem, radius)
        else:
            covering = yield from run_yielding(latest, boxes.covering(radius, _FINEST * (incumbent.cost - radius)))
            arrays |= boxes.arrays()
        shown, plan = yield from _exceeding(covering, incumbent, latest)
        if shown is not None:
            method = "rows that no sites can cover"
            latest = Bound(radius, method, partial(Evidence, "partial cover", arrays, [shown]))
            proven = radius
            yield latest
            continue
        if boxes is not None and not problem.is_discrete:
            polished = yield from run_yielding(
                latest, rounds(problem, boxes.sites_in(plan[:, 0].astype(np.intp)), tuning.POLISH)
            )
            incumbent.offer(polished.solution, polished.cost)
        elif boxes is None and problem.is_discrete:
            incumbent.offer(sites := spread(problem, plan), problem.cost(sites))
        if incumbent.cost > radius:
            failed = radius


class _UntilExceeded(coverage_tree.CoverageTree):
    """A tree that only asks whether more than `spare` is always left uncovered."""

    spare: float

    def closes_gap(self, bound: float) -> bool:
        return bound > self.spare or self.incumbent.cost <= self.spare


def _exceeding(
    covering: Problem, incumbent: Incumbent, latest: Bound
) -> Generator[Bound, None, tuple[Evidence | None, Array]]:
    """Return evidence that `covering` leaves too much uncovered, if there is any, and the best sites found for it."""
    problem = incumbent.problem
    is_same = problem.is_discrete and covering.X is problem.X
    new = covering.places[np.arange(covering.k - covering.fixed_count) % len(covering.places)]
    plans = Incumbent(
        Clustering.at(covering, incumbent.best.solution.sites if is_same else covering.with_fixed_sites(new))
    )
    tree = _UntilExceeded(plans, 0)
    tree.spare = partial_cover.spare(problem)
    if not tree.closes_gap(0):
        yield from run_yielding(latest, tree.bounds())
    return tree.latest.evidence() if tree.latest.value > tree.spare else None, plans.best.solution.sites


class _Boxes:
    """A tree of boxes around the rows. `levels` has each level's boxes (b, 2, q), and `cuts` those that are halved."""

    def __init__(self, cells: partial_cover.Cells, axes: Array, sites: Array) -> None:
        self.cells = cells
        self.axes = axes
        self.opened = sites  # about where the relaxation last put its sites
        self.levels = [cells.whole]
        self.cuts: list[NDArray[np.bool_]] = [np.zeros(1, dtype=bool)]

    @classmethod
    def around(cls, problem: Problem, sites: Array) -> Work["_Boxes"]:
        axes = principal_axes(problem.X, _AXES)
        labels: Ints = np.arange(len(problem.X))
        if len(labels) > _MOST_CELLS:
            labels, _ = yield from refined(Coordinates.of(problem, axes).points(problem.X), 0 * labels, _MOST_CELLS)
        return cls(partial_cover.Cells(problem, axes, labels), axes, Coordinates.of(problem, axes).points(sites))

    def arrays(self) -> Arrays:
        labels = self.cells.labels
        cells = labels.astype(np.min_scalar_type(labels.max()))
        return {"axes": self.axes, "cells": cells, "splits": np.concatenate(self.cuts)}

    def covering(self, radius: float, finest: float) -> Work[Problem]:
        """Halve the boxes that cover most until too much is surely left out, or those are within `finest`."""
        spare = partial_cover.spare(self.cells.problem)
        while True:
            boxes = self.uncut()
            covering = self.cells.covering(boxes, radius)
            wanted = np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1) > finest
            if covering.weights.sum() <= spare:
                return covering
            if len(boxes) > _FIRST_BOXES_PER_SITE * covering.k:
                table = yield from building(covering)
                none = np.zeros(len(boxes), dtype=bool)
                near = cdist(self.opened, boxes[table.places].mean(axis=1)).argsort(axis=1)[:, :_NEIGHBOURS]
                opened = none.copy()
                for relaxed in relaxation.generating(table, table.weights, np.unique(near), none, none, Meter()):
                    yield
                    if relaxed.bound > spare:
                        return covering
                    opened[table.places] = relaxed.openings > 0
                    if table.weights @ np.maximum(1 - table.by_row @ relaxed.openings, 0) <= spare:
                        break  # these boxes cover enough between them, so no multipliers will do
                self.opened = boxes[opened].mean(axis=1) if opened.any() else self.opened
                # Neighbours would take the place of the open boxes one by one, so the widest of them go too.
                near = cdist(self.opened, boxes.mean(axis=1)).argsort(axis=1)[:, :_NEIGHBOURS]
                if (wanted & opened).any():
                    opened[near] |= np.ptp(boxes[near], axis=2).max(axis=2) >= np.ptp(boxes[near[:, :1]], axis=2).max(
                        axis=2
                    )
                wanted &= opened
            if not wanted.any() or len(boxes) + wanted.sum() > _MOST_BOXES:
                return covering
            self._halve(wanted)

    def uncut(self) -> Array:
        return np.concatenate([level[~cut] for level, cut in zip(self.levels, self.cuts, strict=True)])

    def sites_in(self, chosen: Ints) -> Array:
        """Return the fixed sites, and new ones at the centres of these uncut boxes."""
        problem = self.cells.problem
        return problem.with_fixed_sites(Coordinates.of(problem, self.axes).places(self.uncut()[chosen].mean(axis=1)))

    def _halve(self, wanted: NDArray[np.bool_]) -> None:
        """Cut the boxes that are marked, among the uncut ones in their order."""
        levels, cuts = [self.cells.whole], []
        is_old = np.ones(1, dtype=bool)
        for old in self.cuts:
            was_cut = np.zeros(len(is_old), dtype=bool)
            was_cut[is_old] = old
            cut = was_cut.copy()
            cut[is_old & ~was_cut], wanted = np.split(wanted, [np.count_nonzero(~old)])
            cuts.append(cut)
            levels.append(halves(levels[-1][cut]))
            is_old = was_cut[cut].repeat(2)
        if len(levels[-1]):
            cuts.append(np.zeros(len(levels[-1]), dtype=bool))
        self.levels, self.cuts = levels[: len(cuts)], cuts
