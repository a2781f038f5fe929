"""Bounds for k-means with free sites: PCA at once, then the SDP, then cuts, then branching."""

from functools import partial

from explorer_core.checker import sdp_dual
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.sdp_dual import LEAST_UNIT, MAX_POINTS
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.branch_and_bound import BranchAndBound, Leaf
from explorer_core.proofs.portfolio import Bound, Bounds
from explorer_core.proofs.sdp.pair_tree import Pair, SdpLeaf, SdpState, children, encode_tree, has_room, leaf_arrays
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.relaxations.sdp.peng_wei import Rounding
from explorer_core.runtime.resumable import Work
from explorer_core.runtime.threads import run_in_thread, squared_distances, states_of

ROUND = 20  # steps between two searches for cuts
WINDOW = 4  # rounds over which progress is judged, at least
SLOW = 0.8  # a leaf that keeps this much of its gap over a window is split
STALLED = 0.98  # and one that cannot be split is given up
LEAST_GAP = 1e-6  # about what steps in float32 can reach


def pca_bound(problem: Problem) -> Bound:
    """Return the bound from principal components, which is quick at any size. It is 0 if k exceeds the columns."""
    value = sdp_dual.pca_bound(problem.X, problem.k, problem.sample_weight)
    return Bound(value, "principal components", partial(Evidence, "spectral"))


def bounds(incumbent: Incumbent, gap: float, cuts: bool = True, branch: bool = True) -> Bounds:
    """Yield rising bounds, until the best clustering known is within `gap` or nothing more can be done.

    The first is the PCA bound, and past MAX_POINTS the only one. With no `branch` the evidence stays one leaf, and
    with no `cuts` either this is the plain SDP.
    """
    search = _Search(incumbent, gap, cuts, cuts and branch)
    yield from states_of(search.run(), lambda: search.latest)


class _Search(BranchAndBound[Pair, SdpState]):
    """Give the weakest leaf a few rounds at a time, and split it once its progress is slow."""

    kind = "spectral"
    encode_tree = staticmethod(encode_tree)

    def __init__(self, incumbent: Incumbent, gap: float, cuts: bool, branch: bool) -> None:
        # A little beyond the gap, since the claim is shaved before it is made.
        super().__init__(incumbent, max(gap - 1e-8, LEAST_GAP))
        self.cuts = cuts
        self.branch = branch
        self.latest = pca_bound(incumbent.problem)

    def closes_gap(self, bound: float) -> bool:
        return super().closes_gap(bound) or self.incumbent.cost < LEAST_UNIT

    def run(self) -> Work[None]:
        yield
        X = self.incumbent.problem.X
        k = self.incumbent.problem.k
        if len(X) > MAX_POINTS or len(distinct_rows(X, k)) < k:  # a block of rows can have too few
            return
        self.rounding = yield from run_in_thread(partial(Rounding, self.incumbent), X.size * min(X.shape) / 8)
        yield from self.rounding.polished(self.incumbent.best.solution.sites)
        if not self.closes_gap(self.latest.value):
            self.distances = yield from squared_distances(X)
            yield from self.explore((yield from self._root()))

    def _root(self) -> Work[SdpLeaf]:
        solver = yield from Admm.starting(self.distances, self.incumbent.best)
        return Leaf((), SdpState(solver))

    def visit(self, leaf: SdpLeaf, state: SdpState) -> Work[None]:
        solver = state.solver
        yield from self._tighten(leaf, solver, state.gaps)
        if self.incumbent.cost < solver.unit / 2 and not self.closes_gap(self.latest.value):
            self.leaves = [(yield from self._root())]  # a poor clustering had set the solver's scale
            return
        if self.closes_gap(leaf.bound):
            leaf.state = None
            return
        remaining = _remaining_share(state.gaps)
        is_slow = self.branch and remaining > SLOW and has_room(self.leaves, leaf)
        if is_slow and (sides := (yield from run_in_thread(partial(children, solver), 10 * solver.step_work))):
            self.split(leaf, sides)
        elif remaining > STALLED and len(state.gaps) > 3 * WINDOW:
            leaf.state = None

    def _tighten(self, leaf: SdpLeaf, solver: Admm, gaps: list[float]) -> Work[None]:
        """Run a few rounds on a leaf, record its bound, and round its solution to a clustering."""
        for _ in range(min(max(1, solver.steps // ROUND), WINDOW)):
            if self.cuts and solver.steps:
                yield from solver.renew_cuts()
            yield from solver.advance(ROUND)
            estimate = yield from solver.estimate()
            if not self.cuts or len(gaps) >= 2:  # new cuts take a round or two to bite
                cost, _ = yield from solver.primal()
                solver.balance(cost, estimate, self.incumbent.cost if self.cuts else 0)
            gaps.append(self.incumbent.gap(estimate))
            if self.closes_gap(estimate):
                break
        yield from solver.certify(max(self.gap, gaps[-1]) / 20)
        self.method = "SDP with cuts" if leaf.path or len(solver.y) else "SDP"
        self.record(leaf, solver.bound, leaf_arrays(solver.multipliers))
        if not self.closes_gap(leaf.bound):
            if self.closes_gap(estimate):  # it missed an eigenvalue, and must not hide later progress
                gaps[-1] = self.incumbent.gap(leaf.bound)
            yield from self.rounding.rounded(solver.Z.factor())


def _remaining_share(gaps: list[float]) -> float:
    """Return the share of a leaf's gap that its last rounds left open. The more rounds, the further back this looks."""
    window = max(WINDOW, len(gaps) // 4)
    return min(gaps) / max(min(gaps[:-window]), LEAST_GAP) if len(gaps) > window else 0.0
