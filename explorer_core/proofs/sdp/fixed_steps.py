"""A k-means bound from a set number of steps of the SDP solver, for the many blocks of a large table.

The solver starts from the multipliers that the clustering itself suggests, so its first steps prove most of what it
ever will. There is no rounding and no test of progress, and only one eigensolve.
"""

from dataclasses import dataclass
from functools import partial

from explorer_core.checker.sdp_dual import LEAST_UNIT
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds
from explorer_core.proofs.sdp.pair_tree import root_evidence
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.runtime.resumable import Work, repeating
from explorer_core.runtime.threads import squared_distances


@dataclass(frozen=True)
class SweepEffort:
    """Steps before and after one search for cuts. Storing the multipliers may lose about `tolerance` of the cost."""

    plain_steps: int
    steps_with_cuts: int
    tolerance: float


def bounds(incumbent: Incumbent, effort: SweepEffort) -> Bounds:
    """Yield one bound after the steps that `effort` sets, and NO_BOUND at the pauses before it."""
    if incumbent.cost < LEAST_UNIT:
        return
    solver = yield from repeating(NO_BOUND, _solved(incumbent, effort))
    if solver.multipliers is not None:
        yield Bound(solver.bound, "SDP", partial(root_evidence, solver.multipliers))


def _solved(incumbent: Incumbent, effort: SweepEffort) -> Work[Admm]:
    distances = yield from squared_distances(incumbent.problem.X)
    solver = yield from Admm.starting(distances, incumbent.best)
    yield from solver.advance(effort.plain_steps)
    if effort.steps_with_cuts:
        yield from solver.renew_cuts()
        yield from solver.advance(effort.steps_with_cuts)
    yield from solver.certify(effort.tolerance)
    return solver
