"""Bounds for coverage: branch and bound on its linear relaxation, whose duals are the checker's multipliers."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import coverage_bound
from explorer_core.checker.coverage_bound import Mask, Split
from explorer_core.checker.evidence import WORK
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.branch_and_bound import Arrays, BranchAndBound, Leaf
from explorer_core.proofs.portfolio import Bounds
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers.coverage import relaxation
from explorer_core.solvers.coverage.cover_table import CoverTable, building, fits
from explorer_core.solvers.coverage.coverage_search import kicked, rounded, sites_of
from explorer_core.solvers.coverage.relaxation import Relaxed
from explorer_core.solvers.coverage.short_trips import ShortTrips

_MOST_LEAVES = 2_000
_MOST_MULTIPLIERS = 1e7  # over all the leaves: 80 MB
_FIRST_STEPS = 100  # of the ascent, before the first linear programme
_RECORD_EVERY = 10  # steps of the ascent, after which one kick seeks a better plan
_FRACTIONAL = 1e-6  # an opening nearer than this to 0 or 1 is whole: HiGHS is no more exact
_MUST_COVER = 100  # times the cost: the weight of a row that has to be covered

CoverageLeaf = Leaf[Split, Ints]  # its state is the places that its first linear programme has


def is_in_reach(problem: Problem) -> bool:
    """Return whether the table of who covers whom can be held, and a bound checked in the time that `verify` allows."""
    return coverage_bound.check_work(problem, 1) < WORK and fits(problem)


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """Yield rising bounds on the weight that is left uncovered, until `gap` is reached or the tree is full."""
    return CoverageTree(incumbent, gap).bounds()


class CoverageTree(BranchAndBound[Split, Ints]):
    """Solves each leaf's relaxation, rounds it to a plan, and splits it on a row or a place that is half taken."""

    kind = "coverage"
    method = "the linear relaxation of covering"
    table: CoverTable

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        super().__init__(incumbent, gap)
        self.problem = incumbent.problem
        self.meter = Meter()

    def run(self) -> Iterator[None]:
        table = self.table = yield from building(self.problem)
        root: CoverageLeaf = Leaf((), None)
        self.leaves = [root]
        if not table.k:
            nowhere = np.zeros(len(table.places), dtype=bool)
            self._record(root, Relaxed(table.weights, 0.0 * nowhere, 0.0 * nowhere, 0.0), nowhere, nowhere)
            return
        ascent = relaxation.ascending(table, self.meter)
        relaxed = yield from self._ascend(root, islice(ascent, _FIRST_STEPS))
        if relaxed is not None and not self.closes_gap(root.bound):
            root.state = np.union1d(self._plan(), relaxed.promising(20 + 3 * table.k))
            yield from self.explore(root)
        if self.leaves == [root]:  # the programme may have been too large
            yield from self._ascend(root, ascent)

    def _plan(self) -> Ints:
        """Return the incumbent's new sites, as positions in the table."""
        standing = self.problem.metric.nearest_places(self.problem, self.incumbent.best.solution.sites)
        return np.flatnonzero(np.isin(self.table.places, standing))

    def _ascend(self, root: CoverageLeaf, ascent: Iterator[Relaxed]) -> Work[Relaxed | None]:
        """Record the bounds of an ascent until it ends or closes the gap, and look for better plans on the way."""
        nowhere = np.zeros(len(self.problem.places), dtype=bool)
        rng = np.random.default_rng(0)
        relaxed = None
        while not self.closes_gap(root.bound) and (steps := list(islice(ascent, _RECORD_EVERY))):
            relaxed = steps[-1]
            self._record(root, relaxed, nowhere, nowhere)
            yield
            yield from self._offer(kicked(self.table, self._plan(), relaxed, self.meter, rng))
        return relaxed

    def visit(self, leaf: CoverageLeaf, state: Ints) -> Iterator[None]:
        table = self.table
        leaf.state = None
        opened, closed = coverage_bound.opened_and_closed(self.problem, leaf.path)
        must_cover = np.isin(table.rows, [split.row for split in leaf.path if split.holds])
        weights = np.where(must_cover, table.weights + _MUST_COVER * self.incumbent.cost, table.weights)
        relaxed = None
        for relaxed in relaxation.generating(
            table, weights, state, opened[table.places], closed[table.places], self.meter
        ):
            self._record(leaf, relaxed, opened, closed)
            yield
            if self.closes_gap(leaf.bound):
                return
        if relaxed is None:
            return
        yield from self._offer(rounded(table, relaxed, self.meter))
        about = self._most_fractional(relaxed.openings, must_cover)
        if about and relaxed.is_exact and self._has_room() and not self.closes_gap(leaf.bound):
            columns = relaxed.promising(int(np.count_nonzero(relaxed.openings)) + 20 + 2 * table.k)
            self.split(leaf, [(Split(*about, holds), columns) for holds in (True, False)])

    @staticmethod
    def encode_tree(nodes: Sequence[Split | None]) -> Arrays:
        rows, places = np.array([(node.row, node.place) if node else (-1, -1) for node in nodes], dtype=np.int32).T
        return {"rows": rows, "places": places}

    def _has_room(self) -> bool:
        """Return whether a tree with one more leaf could still be held, and checked in half the time allowed."""
        leaves = len(self.leaves) + 1
        is_held = leaves <= min(_MOST_LEAVES, _MOST_MULTIPLIERS / len(self.problem.X))
        return is_held and coverage_bound.check_work(self.problem, leaves) < WORK / 2

    def _record(self, leaf: CoverageLeaf, relaxed: Relaxed, opened: Mask, closed: Mask) -> None:
        multipliers = np.zeros(len(self.problem.X))
        multipliers[self.table.rows] = relaxed.multipliers
        worth = np.empty(len(self.problem.places))
        worth[self.table.places] = relaxed.worth
        value = coverage_bound.value(self.problem, float(multipliers.sum()), worth, opened, closed, margins=2)
        self.record(leaf, value, {"prices": multipliers})

    def _offer(self, descent: Work[Ints]) -> Iterator[None]:
        """Run a descent, and offer its plan to the incumbent if it covers more."""
        plan = yield from descent
        if self.table.cost(plan) < self.incumbent.cost - self.table.tolerance:
            plan = yield from ShortTrips(self.problem, self.table).shortened(plan)
            sites = sites_of(self.problem, self.table, plan)
            self.incumbent.offer(sites, self.problem.cost(sites))

    def _most_fractional(self, openings: Array, must_cover: Mask) -> tuple[int, int] | None:
        """Return the row and place of a `Split`: a heavy row that is half covered, or else a half open place.

        A row comes first since it moves all the places near it, where closing one place only opens its neighbour.
        """
        table = self.table
        covered = table.by_row @ openings
        doubt = np.where(must_cover, 0, np.minimum(covered, 1 - covered))
        if doubt.max(initial=0) > _FRACTIONAL:
            return int(table.rows[np.where(doubt > _FRACTIONAL, doubt * table.weights, 0).argmax()]), -1
        doubt = np.minimum(openings, 1 - openings)
        return (-1, int(table.places[doubt.argmax()])) if doubt.max() > _FRACTIONAL else None
