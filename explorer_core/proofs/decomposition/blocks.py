"""Bounds for means and median at any n. Anticlustering splits the rows into blocks, whose own bounds add up.

A first pass over small blocks gives a bound soon. Later passes join neighbours into larger blocks, as far as the time
allows, and a larger block replaces its parts as soon as it proves more than they do together. A block's *span* is the
number of smallest blocks that it joins: 1, 2, 4 and so on.

Where even the first pass would take long, the plan's *sweeps* go ahead of it: a little work on every block.
"""

import math

import numpy as np
from scipy.spatial import KDTree

from explorer_core.arrays import Array, Ints
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import members
from explorer_core.proofs import budgets
from explorer_core.proofs.decomposition.block_plans import Plan, Sweep
from explorer_core.proofs.decomposition.scheduler import BlockScheduler
from explorer_core.proofs.portfolio import NO_BOUND, Bounds
from explorer_core.runtime.pools import ExecutorContext
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers.projection import principal_axes, project

_SWEPT_ROWS = 300  # in a block, at most. Up to here a sweep's time for each row is level, and larger blocks lose less.
_AXES = 24  # principal axes: enough to tell which rows are alike
_PAIRS_PER_RUN = 128  # pairs whose differences are made to cancel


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
        cores = executor.count()
        is_slow = not once and plan.block_seconds(n / count) * count > pass_seconds * cores
        sweeps = _sweeps(n, plan, gap, seconds * cores) if is_slow else ()
        if sweeps and count > 2 and 2 * n / count <= min(_SWEPT_ROWS, plan.largest):
            count //= 2
        work = _work_by_span(n, count, plan, longest)
        partition = yield from run_yielding(NO_BOUND, anticluster(result, count))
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


def _sweeps(n: int, plan: Plan, gap: float, core_seconds: float) -> tuple[Sweep, ...]:
    """Choose the sweeps. One fits if its steps take 40% of the time: storing and checking the bounds takes the rest."""
    return plan.sweeps_for(gap, lambda sweep: sweep.block_seconds(_SWEPT_ROWS) * n / _SWEPT_ROWS <= 0.4 * core_seconds)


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


def anticluster(result: Clustering, count: int) -> Work[Ints]:
    """Return each row's block (n,), out of `count`, a power of two. Blocks 2j and 2j + 1 together resemble the whole.

    Rows are lined up so that neighbours are alike, and then halved again and again, one of each pair to either side.
    """
    X = result.problem.X
    n = len(X)
    points = X - X[0] if X.shape[1] <= _AXES else project(X, principal_axes(X, _AXES))
    line = []
    for rows in members(result.labels, result.k):
        line.append(rows[KDTree(points[rows], leafsize=2, compact_nodes=False).indices] if len(rows) else rows)
        yield
    order = np.concatenate(line)
    if result.problem.sample_weight is not None:
        points = _contributions_to_means(points, result.labels, result.problem.sample_weight)
    # A few rows stand twice, so that every halving comes out even.
    order = order[np.linspace(0, n, -(-n // count) * count, endpoint=False).astype(np.intp)]
    rng = np.random.default_rng(0)
    halves = order[None]
    while len(halves) < count:
        first, second = halves[:, ::2], halves[:, 1::2]
        groups = result.labels[first] + result.k * np.arange(len(halves))[:, None]
        differences = points.take(first.ravel(), axis=0)
        differences -= points.take(second.ravel(), axis=0)
        swap = _balancing_swaps(differences, groups.ravel(), rng).reshape(first.shape)
        halves = np.stack([np.where(swap, second, first), np.where(swap, first, second)], axis=1)
        halves = halves.reshape(-1, first.shape[1])
        yield
    blocks = np.empty(n, dtype=np.min_scalar_type(count))
    blocks[halves] = np.arange(count)[:, None]
    return blocks


def _contributions_to_means(points: Array, labels: Ints, weights: Array) -> Array:
    """Return how far each row moves the weighted mean of its cluster, (n, q)."""
    shares = weights / np.bincount(labels, weights)[labels]
    means = np.stack([np.bincount(labels, shares * column) for column in points.T], axis=1)
    return (points - means[labels]) * shares[:, None]


def _balancing_swaps(differences: Array, groups: Ints, rng: np.random.Generator) -> Array:
    """Choose which pairs to swap, so that a group's differences cancel and both halves keep each cluster's mean.

    A block whose means stray from the whole's gains by moving its sites, and that gain is lost from the bound.
    """
    pairs = len(groups)
    swap = np.zeros(pairs, dtype=bool)
    starts = np.arange(0, pairs, _PAIRS_PER_RUN)
    imbalance = np.zeros((len(starts), differences.shape[1]))
    for place in range(min(_PAIRS_PER_RUN, pairs)):
        at = starts[starts + place < pairs] + place
        imbalance = imbalance[: len(at)] * (groups[at] == groups[at - 1])[:, None]
        difference = differences.take(at, axis=0)
        along = np.einsum("ij,ij->i", imbalance, difference)
        swap[at] = np.where(along == 0, rng.random(len(at)) < 0.5, along > 0)
        imbalance += np.where(swap[at, None], -1.0, 1.0) * difference
    return swap
