"""Bounds for k-means with outliers and free sites: the SDP with triangle cuts, and no branching."""

from collections.abc import Iterator
from functools import partial

from explorer_core.checker.evidence import Evidence
from explorer_core.checker.sdp_dual import LEAST_UNIT
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds
from explorer_core.proofs.sdp.branch_and_cut import LEAST_GAP, ROUND, WINDOW, leaf_arrays
from explorer_core.relaxations.sdp.trimmed import TrimmedAdmm
from explorer_core.runtime.threads import poll_progress, squared_distances
from explorer_core.solvers.dual_ascent import stalled

_PLAIN_ROUNDS = 3  # before the first cuts, for the rows' multipliers to settle
_PATIENCE = 25  # certified bounds that close next to none of the gap


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """Yield rising bounds, until the best clustering known is within `gap` or they stall."""
    latest = NO_BOUND

    def run() -> Iterator[None]:
        nonlocal latest
        distances = yield from squared_distances(incumbent.problem.X)
        solver = yield from TrimmedAdmm.starting(distances, incumbent.best)
        gaps = [1.0]
        while gaps[-1] > max(gap, LEAST_GAP) and not stalled(gaps, _PATIENCE):
            for _ in range(min(len(gaps), WINDOW)):
                has_cuts = solver.steps >= _PLAIN_ROUNDS * ROUND
                if has_cuts:
                    yield from solver.renew_cuts()
                yield from solver.advance(ROUND)
                estimate = yield from solver.estimate()
                cost, _ = yield from solver.primal()
                solver.balance(cost, estimate, incumbent.cost if has_cuts else 0)
            yield from solver.certify(max(gap, incumbent.gap(estimate)) / 20)
            gaps.append(incumbent.gap(solver.bound))
            if solver.bound > latest.value:
                arrays = leaf_arrays(solver.multipliers) | {"prices": solver.certified}
                method = "SDP with cuts" if has_cuts else "SDP"
                latest = Bound(solver.bound, method, partial(Evidence, "trimmed spectral", arrays))

    if incumbent.cost >= LEAST_UNIT:
        yield from poll_progress(run(), lambda: latest)
