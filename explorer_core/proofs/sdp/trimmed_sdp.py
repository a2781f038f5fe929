"""Bounds for k-means with outliers and free sites: the SDP with triangle cuts, on all the rows or in blocks."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Ints
from explorer_core.checker import trimmed_sdp_dual
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.sdp_dual import LEAST_UNIT
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.problem.trimming import OUTLIER
from explorer_core.proofs import budgets
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds
from explorer_core.proofs.sdp.branch_and_cut import LEAST_GAP, MAX_EVIDENCE, ROUND, WINDOW, leaf_arrays
from explorer_core.relaxations.sdp.trimmed import TrimmedAdmm
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.runtime.threads import poll_progress, squared_distances
from explorer_core.solvers.dual_ascent import stalled

_PLAIN_ROUNDS = 3  # before the first cuts, for the rows' multipliers to settle
_PATIENCE = 25  # certified bounds that close next to none of the gap
_BLOCK_ROWS = 250  # at least: smaller blocks take no less time a row
_ROWS_PER_SITE = 30  # in a block, at least: a block's own sites gain about one row's cost each
_ROWS_PER_SECOND = 3e5  # in a block, for each second that a row may take
_LARGEST_BLOCK = 1_000
_LARGEST_SHARE = 0.99
_MOST_STEPS = 200
_BLOCK_TOLERANCE = 1e-3  # of a block's cost, which storing its multipliers may lose
_UPDATES = 100  # of the bound in a pass: each takes a look at all the rows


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
                evidence = partial(_evidence, np.zeros(solver.n, dtype=np.int16), [_part(solver)])
                method = "SDP with cuts" if has_cuts else "SDP"
                latest = Bound(solver.bound, method, evidence)

    if incumbent.cost >= LEAST_UNIT:
        yield from poll_progress(run(), lambda: latest)


def block_bounds(incumbent: Incumbent, seconds: float) -> Bounds:
    """Yield rising bounds from one pass over blocks of the rows, with as many steps for each as `seconds` allow."""
    result = incumbent.best
    problem = result.problem
    n = len(problem.X)
    size = min(max(_BLOCK_ROWS, _ROWS_PER_SITE * problem.k, int(seconds / n * _ROWS_PER_SECOND)), _LARGEST_BLOCK)
    count = math.ceil(n / size)
    steps = int(np.clip(budgets.trimmed_sdp_steps(seconds / count, n / count), ROUND, _MOST_STEPS))
    # Dealt out in this order, each block gets its share of every cluster and of the outliers.
    order = np.lexsort((result.solution.squared, result.labels))
    blocks = np.full(n, -1, dtype=np.int16)
    of_rows = np.zeros(n)
    parts: list[Evidence] = []
    gains = 0.0
    held = 0
    latest = NO_BOUND
    for number in range(count):
        rows = np.sort(order[number::count])
        start = Clustering.at(_block(result, rows), result.solution.sites)
        if start.cost >= LEAST_UNIT:
            solver = yield from run_yielding(latest, _solved(start, steps))
            if solver.multipliers is not None:
                blocks[rows] = len(parts)
                of_rows[rows] = solver.certified * solver.unit
                gains += solver.gain
                parts.append(_part(solver))
                held += sum(array.nbytes for array in parts[-1].arrays.values())
        is_last = number == count - 1 or held > MAX_EVIDENCE
        if is_last or number % (1 + count // _UPDATES) == 0:
            value = trimmed_sdp_dual.value(problem, of_rows, gains * (1 + 2 * count * EPS))
            if value > latest.value:
                latest = Bound(value, "SDP in blocks", partial(_evidence, blocks.copy(), parts.copy()))
            yield latest
        if is_last:
            return


def _block(result: Clustering, rows: Ints) -> Problem:
    """Return the problem for these rows, with room for the outliers that the clustering has among them."""
    block = result.problem.without_outliers().subset(rows)
    aside = result.labels[rows] == OUTLIER
    if result.problem.outlier_budget.sizes is None:
        return replace(block, outliers=min(int(aside.sum()), len(rows) - 1))
    return replace(block, outliers=min(float(block.weights[aside].sum() / block.total_weight), _LARGEST_SHARE))


def _solved(start: Clustering, steps: int) -> Work[TrimmedAdmm]:
    distances = yield from squared_distances(start.problem.X)
    solver = yield from TrimmedAdmm.starting(distances, start)
    while solver.steps + ROUND <= steps:
        if solver.steps >= _PLAIN_ROUNDS * ROUND:
            yield from solver.renew_cuts()
        yield from solver.advance(ROUND)
    yield from solver.certify(_BLOCK_TOLERANCE)
    return solver


def _part(solver: TrimmedAdmm) -> Evidence:
    return Evidence("leaf", leaf_arrays(solver.multipliers) | {"prices": solver.certified})


def _evidence(blocks: NDArray[np.int16], parts: list[Evidence]) -> Evidence:
    return Evidence("trimmed spectral", {"blocks": blocks}, parts)
