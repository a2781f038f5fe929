"""Bounds for means and median at any n. The rows are dealt into blocks, and the blocks' own bounds add up.

A first pass over small blocks gives a bound soon. Later passes join neighbours into larger blocks, as far as the time
allows, and a larger block replaces its parts as soon as it proves more than they do together.
"""

import math
from contextlib import AbstractContextManager

from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.bound import NO_BOUND, Bounds
from explorer_core.proofs.decomposition.anticlustering import dealt
from explorer_core.proofs.decomposition.scheduler import Passes, Plan
from explorer_core.runtime.pausing import repeating
from explorer_core.runtime.pools import Workers

_FIRST_SHARE = 0.2  # of the time, for the first pass
_FIRST_SECONDS = 10.0
_GROWTH = 4  # from one pass's time to the next's


def bounds(
    result: Clustering,
    gap: float,
    seconds: float,
    plan: Plan,
    hire: AbstractContextManager[Workers],
    once: bool = False,
) -> Bounds:
    """Ever longer passes, one of which ends just before `seconds` are up; with `once`, one pass in that time."""
    n, count = len(result.X), 2 ** max(1, int(math.log2(max(1, len(result.X) / plan.smallest))))
    if not 1.5 * result.k + 10 <= n / count <= plan.largest:
        return
    longest = min(max(5.0, seconds / 30), 60.0)  # for one block: a paused proof still finishes those in hand
    sizes = {2**level: n * 2**level / count for level in range(count.bit_length() - 1)}
    spans = [span for span, rows in sizes.items() if span == 1 or (rows <= plan.largest and plan.pace(rows) <= longest)]
    with hire as workers:
        passes = Passes(result, gap, plan, workers, (yield from repeating(NO_BOUND, dealt(result, count))), count)
        yield from passes.start()
        budget, finished = seconds if once else min(_FIRST_SHARE * seconds, _FIRST_SECONDS), 0
        while finished < spans[-1] and not passes.full:
            needs = {span: plan.pace(sizes[span]) * count / span / workers.count() for span in spans}
            span = max((span for span in spans if needs[span] <= budget), default=min(spans, key=needs.__getitem__))
            budget = max(budget, needs[span] / 2)
            if span > finished:
                yield from passes.run(span, budget, longest)
                if once:
                    return
                finished, spans = finished if passes.hurried else span, spans[spans.index(span) :]
            left = 0.9 * seconds - passes.clock
            budget = left if 1.5 * budget < left < _GROWTH**2 * budget / 2 else _GROWTH * budget
