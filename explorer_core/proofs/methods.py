"""Which methods of proof suit a problem of this size in this time."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from explorer_core.arrays import Array
from explorer_core.checker import sdp_dual
from explorer_core.checker.boxes import MAX_AXES
from explorer_core.checker.evidence import Evidence
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.proofs.bound import Bound, Bounds
from explorer_core.proofs.decomposition import blocks
from explorer_core.proofs.decomposition.scheduler import Plan
from explorer_core.proofs.kcenter import witnesses
from explorer_core.proofs.lagrangian import column_generation, free_median, p_median
from explorer_core.proofs.lagrangian.aggregation import principal_axes, project
from explorer_core.proofs.portfolio import Tally, side_by_side
from explorer_core.proofs.sdp import branch_and_cut
from explorer_core.runtime import pools

_FEW_AXES = 4  # boxes close the gap in seconds up to here, and each axis more takes about five times as long
_QUICK_SDP = 600  # rows
_WORTH_A_POOL = 4.0  # seconds: starting its processes takes about one


def bounds(result: Clustering, gap: float, seconds: float, scheduler: str | None) -> Bounds:
    if result.objective == "center":
        return witnesses.bounds(result, gap)
    return (_on_rows if result.on_rows else _free)(result, gap, seconds, scheduler)


def _on_rows(result: Clustering, gap: float, seconds: float, scheduler: str | None) -> Bounds:
    """Prices weigh every row against every other. Until they can, any bound for free sites holds."""
    tally, needs = Tally(result), p_median.seconds_needed(result)
    if needs > 0.2 * seconds and needs > 0.2:
        share = 0.3 * seconds if needs < 0.7 * seconds else seconds
        with closing(_free(result, gap, share, scheduler)) as free:
            yield from tally.run(free, share if needs < float("inf") else needs)
    if needs < float("inf"):
        yield from p_median.bounds(tally.best, gap)


def _free(result: Clustering, gap: float, seconds: float, scheduler: str | None) -> Bounds:
    """Bounds that leave the sites free, whether or not those of `result` are."""
    (n, d), tally = result.X.shape, Tally(result)
    if result.objective == "means":
        yield from tally.run(iter([branch_and_cut.pca_bound(result)]))
    if result.k == 1:
        yield from free_median.single(result) if result.objective == "median" else ()
    elif n <= sdp_dual.MAX_POINTS and p_median.seconds_needed(result) < max(seconds, 1):
        if result.objective == "means" and n > _QUICK_SDP and d > 3:
            quick = blocks.bounds(result, gap, min(0.1 * seconds, 2), block_plan(result), pools.here(), once=True)
            yield from tally.run(quick)
        yield from tally.run(_whole(tally.best, gap))
    else:
        yield from _large(tally, gap, seconds, scheduler)
        if n <= sdp_dual.MAX_POINTS:
            yield from tally.run(_whole(tally.best, gap))


def _whole(result: Clustering, gap: float) -> Bounds:
    if result.objective == "median":
        return _median(result, gap)
    if result.X.shape[1] > _FEW_AXES:
        return _means_by_sdp(result, gap, branch=True)
    # Prices are nearly always far quicker. The SDP gains on them with each column, and copes with any scale.
    share = 0.85 if result.X.shape[1] < _FEW_AXES else 0.6
    prices = column_generation.bounds(result, gap, principal_axes(result.X, _FEW_AXES))
    return side_by_side((prices, share), (_means_by_sdp(result, gap, branch=True), 1 - share))


def _means_by_sdp(result: Clustering, gap: float, branch: bool = False) -> Bounds:
    yield from branch_and_cut.bounds(result, gap, branch=branch)


def _median(result: Clustering, gap: float, block: bool = False) -> Bounds:
    tally, d = Tally(result), result.X.shape[1]
    if d > _FEW_AXES or (d > 3 and not block):
        yield from tally.run(free_median.freed(result))
    for most in (_FEW_AXES,) if block or d <= _FEW_AXES else (2, _FEW_AXES, min(d, MAX_AXES)):
        axes = principal_axes(result.X, most)
        if _projected_cost(tally.best, axes) > tally.value * (1.03 if most < d else 1):
            yield from tally.run(column_generation.bounds(tally.best, gap, axes, alone=not block))


def _large(tally: Tally, gap: float, seconds: float, scheduler: str | None) -> Bounds:
    """Cells give a bound soonest, if a few axes show most of the cost. Blocks then do better, and on every core."""
    result = tally.best
    axes = principal_axes(result.X, 3 if result.objective == "means" else _FEW_AXES)
    shown = _projected_cost(result, axes) / result.cost
    plan = block_plan(result)
    one_pass = plan.pace(2 * plan.smallest) * len(result.X) / (2 * plan.smallest) / pools.local_cores()
    if scheduler:
        for_cells = min(0.1 * seconds, 5)
    elif one_pass > (0.7 if shown > 0.9 else 3) * seconds:  # unfinished blocks would prove less
        for_cells = one_pass
    else:
        for_cells = min(0.4 * seconds, one_pass) if axes.shape[1] <= 2 else min(0.1 * seconds, one_pass / 4)
    with closing(column_generation.bounds(result, gap, axes)) as cells:
        if shown > 0.6:
            yield from tally.run(cells, for_cells)
        if scheduler:
            hire = pools.on_dask(scheduler)
        else:
            hire = pools.local() if seconds >= _WORTH_A_POOL and pools.local_cores() > 1 else pools.here()
        with closing(blocks.bounds(tally.best, gap, max(seconds - tally.seconds, seconds / 2), plan, hire)) as passes:
            yield from tally.run(passes)
        if shown * result.cost > tally.value:
            yield from tally.run(cells)


def _projected_cost(result: Clustering, axes: Array) -> float:
    """About the most that a bound on these axes can reach."""
    projected = Problem(project(result.X, axes), result.k, result.problem.objective)
    return projected.cost((result.sites - result.X.mean(axis=0)) @ axes)


def block_plan(result: Clustering) -> Plan:
    (n, d), k = result.X.shape, result.k
    smallest = min(max(64, 12 * k), 1_000)
    if d <= (3 if result.objective == "means" else _FEW_AXES):
        return Plan(_boxes, partial(_pace_of_boxes, d, k), max(smallest, 200), 8_000)
    if result.objective == "median":
        return Plan(partial(_median, block=True), partial(_pace_of_rows, d), max(smallest, 200), 2_500)
    # The SDP's multipliers take 2 × rows² bytes a block, and the certificate must stay within what can be read.
    largest = min(sdp_dual.MAX_POINTS, max(2 * smallest, 3 * 10**8 // n))
    return Plan(_means_by_sdp, partial(_pace_of_sdp, d), smallest, largest, _pca if k <= d else None)


def _boxes(block: Clustering, gap: float) -> Iterator[Bound]:
    return column_generation.bounds(block, gap, principal_axes(block.X, _FEW_AXES), alone=False)


def _pca(X: Array, k: int) -> tuple[float, Evidence]:
    return sdp_dual.pca_bound(X, k), Evidence("spectral")


def _pace_of_boxes(d: int, k: int, rows: float) -> float:
    return (0.03 + 0.22 * (rows / 800) ** 1.3) * 3.5 ** (d - 2) * max(1, k / 5)


def _pace_of_rows(d: int, rows: float) -> float:
    return 0.03 + rows**2 * (200 + d) * 1e-9


def _pace_of_sdp(d: int, rows: float) -> float:
    return 0.03 + rows**2 * (3e3 + d) * 1e-9
