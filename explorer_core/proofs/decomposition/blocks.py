"""Bounds for means and median at any n. Anticlustering splits the rows into blocks, whose own bounds add up.

A first pass over small blocks gives a bound soon. Later passes join neighbours into larger blocks, as far as the time
allows, and a larger block replaces its parts as soon as it proves more than they do together. A block's *span* is the
number of smallest blocks that it joins: 1, 2, 4 and so on.

Where even the first pass would take long, the plan's *sweeps* go ahead of it: a little work on every block.
"""

import math

from explorer_core.problem.clustering import Clustering
from explorer_core.proofs import budgets
from explorer_core.proofs.bound import NO_BOUND, Bounds
from explorer_core.proofs.decomposition.anticlustering import anticluster
from explorer_core.proofs.decomposition.plans import Plan, Sweep
from explorer_core.proofs.decomposition.scheduler import BlockScheduler
from explorer_core.runtime.pausing import repeating
from explorer_core.runtime.pools import ExecutorContext

_SWEPT_ROWS = 300  # in a block, at most. Up to here a sweep's time for each row is level, and larger blocks lose less.


def bounds(
    result: Clustering, gap: float, seconds: float, plan: Plan, workers: ExecutorContext, once: bool = False
) -> Bounds:
    """Yield rising bounds from ever longer passes, one of which ends just before `seconds` are up.

    With `once` there is one pass, in that time.
    """
    n = len(result.problem.X)
    count = _block_count(n, plan)
    fewest_rows = 1.5 * result.k + 10  # with a row or so for each site, a block costs next to nothing
    if not fewest_rows <= n / count <= plan.largest:
        return
    longest = budgets.longest_block(seconds)
    pass_seconds = seconds if once else min(budgets.FIRST_PASS_SHARE * seconds, budgets.LONGEST_FIRST_PASS)
    with workers as executor:
        sweeps = () if once else _sweeps_needed(n, count, plan, pass_seconds * executor.count())
        if sweeps and count > 2 and 2 * n / count <= min(_SWEPT_ROWS, plan.largest):
            count //= 2
        work = _work_by_span(n, count, plan, longest)
        partition = yield from repeating(NO_BOUND, anticluster(result, count))
        scheduler = BlockScheduler(result, gap, plan, executor, partition, count)
        yield from scheduler.start()
        for sweep in sweeps:
            yield from scheduler.run_sweep(sweep, longest)
        finished_span = 0  # the largest whose blocks all had the time that they needed
        while finished_span < max(work) and not scheduler.full:
            cores = executor.count()
            span = _span_for(work, pass_seconds * cores)
            pass_seconds = max(pass_seconds, work[span] / cores / 2)  # in under half its time a block shows little
            if span > finished_span:
                timed_out = yield from scheduler.run_pass(span, pass_seconds, longest)
                if once:
                    return
                if not timed_out:
                    finished_span = span
                work = {other: needed for other, needed in work.items() if other >= span}
            left = budgets.LAST_PASS_ENDS * seconds - scheduler.time.spent
            pass_seconds = budgets.next_pass(pass_seconds, left)


def _block_count(n: int, plan: Plan) -> int:
    """Return the number of smallest blocks: a power of two, so that they can be joined in pairs."""
    halvings = int(math.log2(max(1, n / plan.smallest)))
    return 2 ** max(1, halvings)


def _sweeps_needed(n: int, count: int, plan: Plan, core_seconds: float) -> tuple[Sweep, ...]:
    """Return the plan's sweeps, or none if a full pass over the smallest blocks fits the time."""
    return () if plan.block_seconds(n / count) * count <= core_seconds else plan.sweeps


def _work_by_span(n: int, count: int, plan: Plan, longest: float) -> dict[int, float]:
    """Return the seconds that one core needs for a pass, for each span whose blocks are not too large or slow."""
    work = {}
    span = 1
    while span < count:
        rows = n * span / count
        if span == 1 or (rows <= plan.largest and plan.block_seconds(rows) <= longest):
            work[span] = plan.block_seconds(rows) * count / span
        span *= 2
    return work


def _span_for(work: dict[int, float], core_seconds: float) -> int:
    """Return the largest span whose pass fits the time, or else the quickest."""
    fitting = [span for span, needed in work.items() if needed <= core_seconds]
    return max(fitting) if fitting else min(work, key=lambda span: work[span])
