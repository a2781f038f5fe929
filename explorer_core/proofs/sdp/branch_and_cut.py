"""Bounds for k-means with free sites: PCA at once, then the SDP, then cuts, then branching."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from explorer_core.checker import sdp_dual
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.sdp_dual import LEAF, LEAST_UNIT, MAX_POINTS, Multipliers
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.branch_and_bound import Arrays, BranchAndBound, Leaf
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.relaxations.sdp.compact_multipliers import compact
from explorer_core.relaxations.sdp.cuts import relative_roots
from explorer_core.relaxations.sdp.peng_wei import Rounding
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.runtime.threads import poll_progress, run_in_thread, squared_distances

Pair = tuple[int, int, bool]  # one side of a split: two points, and whether they are apart

MAX_LEAVES = 500
MAX_MEMORY = 2**28  # bytes, in the solvers of the open leaves
MAX_EVIDENCE = 2**26  # bytes, before compression
ROUND = 20  # steps between two searches for cuts
WINDOW = 4  # rounds over which progress is judged, at least
SLOW = 0.8  # a leaf that keeps this much of its gap over a window is split
STALLED = 0.98  # and one that cannot be split is given up
COARSEST = 3e-3  # tolerance of a sweep: it loses about 0.1% of the cost, and stores a pair in under 2 bits
LEAST_GAP = 1e-6  # about what steps in float32 can reach


@dataclass(frozen=True, eq=False)
class SdpState:
    """A leaf's solver, and the estimated gap after each of its rounds."""

    solver: Admm
    gaps: list[float] = field(default_factory=list)


SdpLeaf = Leaf[Pair, SdpState]


def has_room(leaves: Sequence[SdpLeaf], parent: SdpLeaf) -> bool:
    """Say whether one more leaf like `parent` fits the memory and the certificate."""
    leaves = [*leaves, parent]
    memory = sum(leaf.state.solver.nbytes for leaf in leaves if leaf.state)
    evidence = sum(array.nbytes for leaf in leaves for array in leaf.arrays.values())
    return len(leaves) <= MAX_LEAVES and memory <= MAX_MEMORY and evidence <= MAX_EVIDENCE


def children(solver: Admm) -> list[tuple[Pair, SdpState]]:
    """Return both sides of a split, together and then apart, each with a solver. Empty if Z is a partition."""
    if (pair := _most_fractional_pair(solver)) is None:
        return []
    return [((*pair, apart), SdpState(solver.branch(*pair, not apart))) for apart in (False, True)]


def _most_fractional_pair(solver: Admm) -> tuple[int, int] | None:
    """Find the pair that Z is furthest from having either together or apart."""
    if solver.space.dimension < solver.k:  # the groups are the clusters
        return None
    Z, groups = solver.Z.dense(), solver.space.groups
    roots = relative_roots(np.ones(len(Z)) if solver.sample_weight is None else solver.sample_weight)
    Z /= np.outer(roots, roots)
    diagonal = np.maximum(Z.diagonal(), 1 / len(Z))
    together = 2 * Z / (diagonal[:, None] + diagonal)  # 0 or 1 in a partition
    scores = np.minimum(together, 1 - together) * np.minimum.outer(roots, roots) ** 2  # a light point decides little
    scores[groups[:, None] == groups] = 0
    for a, b in zip(*np.divmod(solver.zeros, len(Z)), strict=True):
        one, other = groups == groups[a], groups == groups[b]
        scores[np.ix_(one, other)] = scores[np.ix_(other, one)] = 0
    i, j = sorted(divmod(int(scores.argmax()), len(Z)))
    return (i, j) if scores[i, j] > 0 else None


def encode_tree(nodes: Sequence[Pair | None]) -> Arrays:
    """Return the array of splits that `sdp_dual.least_over_leaves` reads."""
    return {"splits": np.array([node[:2] if node else LEAF for node in nodes], dtype=np.int16)}


def leaf_arrays(multipliers: Multipliers | None) -> Arrays:
    if multipliers is None:
        return {}
    values = dict(vars(multipliers))
    for part in (values.pop("prediction"), values.pop("ceiling")):
        values |= vars(part) if part else {}
    return {name: np.asarray(value) for name, value in values.items()}


def root_evidence(multipliers: Multipliers | None) -> Evidence:
    """Return the evidence of a tree with no split."""
    return Evidence("spectral", encode_tree([None]), [Evidence("leaf", leaf_arrays(multipliers))])


def pca_bound(problem: Problem) -> Bound:
    """Return the bound from principal components, which is quick at any size. It is 0 if k exceeds the columns."""
    value = sdp_dual.pca_bound(problem.X, problem.k, problem.sample_weight)
    return Bound(value, "principal components", partial(Evidence, "spectral"))


def bounds(incumbent: Incumbent, gap: float, branch: bool = True) -> Bounds:
    """Yield rising bounds, until the best clustering known is within `gap` or nothing more can be done.

    The first is the PCA bound, and past MAX_POINTS the only one. With no `branch` the evidence stays one leaf.
    """
    search = _Search(incumbent, gap, branch)
    yield from poll_progress(search.run(), lambda: search.latest)


class _Search(BranchAndBound[Pair, SdpState]):
    """Give the weakest leaf a few rounds at a time, and split it once its progress is slow."""

    kind = "spectral"
    encode_tree = staticmethod(encode_tree)

    def __init__(self, incumbent: Incumbent, gap: float, branch: bool) -> None:
        # A little beyond the gap, since the claim is shaved before it is made.
        super().__init__(incumbent, max(gap - 1e-8, LEAST_GAP))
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
            if solver.steps:
                yield from solver.renew_cuts()
            yield from solver.advance(ROUND)
            estimate = yield from solver.estimate()
            if len(gaps) >= 2:  # new cuts take a round or two to bite
                cost, _ = yield from solver.primal()
                solver.balance(cost, estimate, self.incumbent.cost)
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


@dataclass(frozen=True)
class SweepEffort:
    """Steps before and after one search for cuts.

    Storing the multipliers may lose about `tolerance` of the cost, or more if the gap to reach is wide. A `compact`
    form takes under half the room and is checked sooner, but making it takes as long as six more steps.
    """

    plain_steps: int
    steps_with_cuts: int
    tolerance: float
    compact: bool = True


def sweep_bounds(incumbent: Incumbent, gap: float, effort: SweepEffort) -> Bounds:
    """Yield one bound after a set number of solver steps, for one of the many blocks of a large table.

    The solver starts from the multipliers that the clustering itself suggests, so its first steps prove most of what it
    ever will. There is no rounding and no test of progress, and only one eigensolve.
    """
    if incumbent.cost < LEAST_UNIT:
        return
    value, multipliers = yield from run_yielding(NO_BOUND, _swept(incumbent, gap, effort))
    if multipliers and value > 0:
        yield Bound(value, "SDP", partial(root_evidence, multipliers))


def _swept(incumbent: Incumbent, gap: float, effort: SweepEffort) -> Work[tuple[float, Multipliers | None]]:
    distances = yield from squared_distances(incumbent.problem.X)
    solver = yield from Admm.starting(distances, incumbent.best)
    yield from solver.advance(effort.plain_steps)
    if effort.steps_with_cuts:
        yield from solver.renew_cuts()
        yield from solver.advance(effort.steps_with_cuts)
    tolerance = max(effort.tolerance, min(gap / 3, COARSEST))
    if not effort.compact:
        yield from solver.certify(tolerance)
        return solver.bound, solver.multipliers

    def certified() -> tuple[float, Multipliers]:
        multipliers = compact(solver, incumbent.best.labels, tolerance)
        each_alone = np.arange(solver.n)
        return sdp_dual.spectral_bound(distances, solver.k, multipliers, each_alone, solver.sample_weight), multipliers

    return (yield from run_in_thread(certified, solver.n**3 / 8 + 150 * solver.n**2))
