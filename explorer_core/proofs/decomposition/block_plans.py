"""Which method proves a block, and how large blocks may be."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from explorer_core.checker import sdp_dual
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.objectives import MEANS
from explorer_core.problem.problem import Problem
from explorer_core.proofs import budgets, surrogates
from explorer_core.proofs.lagrangian import column_generation, free_median
from explorer_core.proofs.portfolio import Bound, Bounds
from explorer_core.proofs.sdp import branch_and_cut
from explorer_core.solvers.projection import principal_axes

_ROWS_PER_SITE = 12  # with fewer, a block's own sites fit it so well that the split loses most of the bound
_SMALLEST_RANGE = (64, 1_000)  # rows in a smallest block, whatever k is
_SMALLEST_LAGRANGIAN = 200  # rows: below this its set-up takes most of a block's time
_LARGEST_COLUMN_GENERATION = 8_000  # rows: a block beyond this gains little more
_LARGEST_P_MEDIAN = 2_500  # rows: its table of costs must stay in memory
_SDP_EVIDENCE = 6 * 10**8  # bytes for all blocks, at 2 × rows² each: the certificate must stay readable
# Each effort with the gap that it can be expected to reach. On blobs in 10 columns and blocks of 244 rows they leave
# 1.4%, 0.95% and 0.6%, the split's own loss included.
_EFFORTS = (
    (branch_and_cut.SweepEffort(6, 0, tolerance=1e-3, compact=False), 0.02),
    (branch_and_cut.SweepEffort(16, 0, tolerance=1e-3), 0.0095),
    (branch_and_cut.SweepEffort(6, 16, tolerance=1e-3), 0.007),
)

BlockMethod = Callable[[Incumbent, float], Bounds]  # of a block and the gap to reach


@dataclass(frozen=True)
class Sweep:
    """A set amount of work on every block, far less than a close bound needs.

    It takes `block_seconds(rows)`, and where the clusters are real it leaves no more than `usual_gap`.
    """

    method: BlockMethod
    block_seconds: Callable[[float], float]
    usual_gap: float = 1.0


@dataclass(frozen=True)
class Plan:
    """How to prove one block. `block_seconds(rows)` is about the time that `method` needs for a close bound.

    `instant_bound` is a bound for a block that is not done yet. Blocks have from `smallest` to `largest` rows.
    `sweeps`, quickest first, are the choices of what to do first if `method` cannot reach all the blocks soon.
    """

    method: BlockMethod
    block_seconds: Callable[[float], float]
    smallest: int
    largest: int
    instant_bound: Callable[[Problem], Bound] | None = None
    sweeps: tuple[Sweep, ...] = ()

    def first_pass(self, n: int) -> float:
        """Estimate the seconds that one core needs for n rows in small blocks."""
        rows = 2 * self.smallest
        sweeps = self.sweeps_for(0, lambda _: False)
        seconds = sum(sweep.block_seconds(rows) for sweep in sweeps) if sweeps else self.block_seconds(rows)
        return seconds * n / rows

    def sweeps_for(self, gap: float, fits: Callable[[Sweep], bool]) -> tuple[Sweep, ...]:
        """Return the quickest sweep that `fits` the time and should reach the gap, and after it the strongest.

        Each sweep starts afresh, so one that falls short is wasted. If none will do, the quickest goes first.
        """
        enough = [sweep for sweep in self.sweeps if sweep.usual_gap <= gap and fits(sweep)]
        return tuple(dict.fromkeys([*(enough or self.sweeps)[:1], *self.sweeps[-1:]]))


def block_plan(problem: Problem) -> Plan:
    """Choose the method for the problem's blocks, and their range of sizes."""
    n, d = problem.X.shape
    k = problem.k
    fewest, most = _SMALLEST_RANGE
    smallest = min(max(fewest, _ROWS_PER_SITE * k), most)
    by_sdp = problem.objective == MEANS
    if d <= column_generation.quick_axes(problem) or not (by_sdp or free_median.medoid_bound_applies(problem)):
        block_seconds = partial(budgets.column_generation_pace, min(d, budgets.FEW_AXES), k)
        return Plan(
            _by_column_generation, block_seconds, max(smallest, _SMALLEST_LAGRANGIAN), _LARGEST_COLUMN_GENERATION
        )
    if not by_sdp:
        method = partial(free_median.bounds, alone=False)
        return Plan(method, partial(budgets.p_median_pace, d), max(smallest, _SMALLEST_LAGRANGIAN), _LARGEST_P_MEDIAN)
    largest = min(sdp_dual.MAX_POINTS - problem.fixed_count, max(2 * smallest, _SDP_EVIDENCE // (2 * n)))
    instant_bound = branch_and_cut.pca_bound if k <= d and problem.fixed is None else None
    sweeps = tuple(_sdp_sweep(d, effort, usual_gap) for effort, usual_gap in _EFFORTS)
    return Plan(_by_sdp, partial(budgets.sdp_pace, d), smallest, largest, instant_bound, sweeps)


def _sdp_sweep(d: int, effort: branch_and_cut.SweepEffort, usual_gap: float) -> Sweep:
    steps = effort.plain_steps + effort.steps_with_cuts
    return Sweep(partial(_by_sweep, effort), partial(budgets.sdp_steps_pace, d, steps), usual_gap)


def _by_sweep(effort: branch_and_cut.SweepEffort, block: Incumbent, gap: float) -> Bounds:
    return _with_fixed_sites(partial(branch_and_cut.sweep_bounds, gap=gap, effort=effort), block, gap)


def _by_sdp(block: Incumbent, gap: float) -> Bounds:
    return _with_fixed_sites(partial(branch_and_cut.bounds, gap=gap, branch=False), block, gap)


def _with_fixed_sites(method: surrogates.Method, block: Incumbent, gap: float) -> Bounds:
    """Run a method that knows no fixed sites, with heavy rows in their place if the block has any."""
    return method(block) if block.problem.fixed is None else surrogates.anchored(method, block, gap)


def _by_column_generation(block: Incumbent, gap: float) -> Bounds:
    return column_generation.bounds(block, gap, principal_axes(block.problem.X, budgets.FEW_AXES), alone=False)
