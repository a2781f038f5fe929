"""Bounds for k-means with free sites: PCA at once, then the SDP, then cuts, then branching."""

from functools import partial

import numpy as np

from explorer_core.checker import sdp_dual
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.sdp_dual import LEAST_UNIT, MAX_POINTS
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.problem.validation import distinct_rows
from explorer_core.proofs.bound import Bound, Bounds
from explorer_core.proofs.sdp.tree import SdpLeaf, has_room, split, tree_evidence
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.relaxations.sdp.rounding import Rounding
from explorer_core.runtime.pausing import Work
from explorer_core.runtime.threads import run_in_thread, squared_distances, states_of

ROUND = 20  # steps between two searches for cuts
WINDOW = 4  # rounds over which progress is judged, at least
SLOW = 0.8  # a leaf that keeps this much of its gap over a window is split
STALLED = 0.98  # and one that cannot be split is given up
LEAST_GAP = 1e-6  # about what steps in float32 can reach


def pca_bound(problem: Problem) -> Bound:
    """The instant bound, for any size. It is 0 when k exceeds the number of columns."""
    value = sdp_dual.pca_bound(problem.X, problem.k, problem.sample_weight)
    return Bound(value, "principal components", partial(Evidence, "spectral"))


def bounds(incumbent: Incumbent, gap: float, cuts: bool = True, branch: bool = True) -> Bounds:
    """Rising bounds, until the best clustering known is within `gap` or nothing more can be done.

    The first is the PCA bound, and past MAX_POINTS the only one. With no `branch` the evidence stays one leaf, and
    with no `cuts` either this is the plain SDP.
    """
    search = _Search(incumbent, gap, cuts, cuts and branch)
    yield from states_of(search.run(), lambda: search.latest)


class _Search:
    """Branch and bound, weakest leaf first. `latest` is what it has proved."""

    def __init__(self, incumbent: Incumbent, gap: float, cuts: bool, branch: bool) -> None:
        self.incumbent = incumbent
        self.gap = max(gap - 1e-8, LEAST_GAP)  # a little beyond, since the claim is shaved before it is made
        self.cuts = cuts
        self.branch = branch
        self.latest = pca_bound(incumbent.problem)
        self.leaves: list[SdpLeaf] = []

    def _enough(self, bound: float) -> bool:
        return self.incumbent.gap(bound) <= self.gap or self.incumbent.cost < LEAST_UNIT

    def run(self) -> Work[None]:
        yield
        X = self.incumbent.problem.X
        k = self.incumbent.problem.k
        if len(X) > MAX_POINTS or len(distinct_rows(X, k)) < k:  # a block of rows can have too few
            return
        self.rounding = yield from run_in_thread(partial(Rounding, self.incumbent), X.size * min(X.shape) / 8)
        yield from self.rounding.polished(self.incumbent.best.solution.sites)
        if self._enough(self.latest.value):
            return
        distances = yield from squared_distances(X)
        unit = np.inf
        while not self._enough(self.latest.value):
            if self.incumbent.cost < unit / 2:  # at first, and if a poor clustering had set the solver's scale
                solver = yield from Admm.starting(distances, self.incumbent.best)
                self.leaves = [SdpLeaf((), solver)]
                unit = solver.unit
            leaf = min(self.leaves, key=lambda leaf: leaf.bound)
            if leaf.solver is None:
                return
            yield from self._tighten(leaf, leaf.solver)
            yield from self._decide(leaf, leaf.solver)

    def _decide(self, leaf: SdpLeaf, solver: Admm) -> Work[None]:
        """Close the leaf, split it, give it up, or leave it for another turn."""
        if self._enough(leaf.bound):
            leaf.solver = None
            return
        slow = self.branch and _kept(leaf) > SLOW and has_room(self.leaves, leaf)
        halves = []
        if slow:
            halves = yield from split(leaf, solver)
        if halves:
            self.leaves = [*(other for other in self.leaves if other is not leaf), *halves]
        elif _kept(leaf) > STALLED and len(leaf.gaps) > 3 * WINDOW:
            leaf.solver = None

    def _tighten(self, leaf: SdpLeaf, solver: Admm) -> Work[None]:
        """A few rounds on a leaf, fewer at first or if its estimate is enough, then a bound and a rounding."""
        for _ in range(min(max(1, solver.steps // ROUND), WINDOW)):
            if self.cuts and solver.steps:
                yield from solver.renew_cuts()
            yield from solver.advance(ROUND)
            estimate = yield from solver.estimate()
            if not self.cuts or len(leaf.gaps) >= 2:  # new cuts take a round or two to bite
                cost, _ = yield from solver.primal()
                solver.balance(cost, estimate, self.incumbent.cost if self.cuts else 0)
            leaf.gaps.append(self.incumbent.gap(estimate))
            if self._enough(estimate):
                break
        yield from solver.certify(max(self.gap, leaf.gaps[-1]) / 20)
        self._record(leaf, solver)
        if not self._enough(leaf.bound):
            if self._enough(estimate):  # it missed an eigenvalue, and must not hide later progress
                leaf.gaps[-1] = self.incumbent.gap(leaf.bound)
            yield from self.rounding.rounded(solver.Z.factor())

    def _record(self, leaf: SdpLeaf, solver: Admm) -> None:
        leaf.bound = solver.bound
        leaf.multipliers = solver.multipliers
        value = min(leaf.bound for leaf in self.leaves)
        if value > self.latest.value:
            method = "SDP with cuts and branching" if leaf.path else "SDP with cuts" if len(solver.y) else "SDP"
            evidence = partial(tree_evidence, [(leaf.path, leaf.multipliers) for leaf in self.leaves])
            self.latest = Bound(value, method, evidence)


def _kept(leaf: SdpLeaf) -> float:
    """The share of its gap that a leaf has kept lately. The longer it has run, the further back this looks."""
    window = max(WINDOW, len(leaf.gaps) // 4)
    return min(leaf.gaps) / max(min(leaf.gaps[:-window]), LEAST_GAP) if len(leaf.gaps) > window else 0.0
