"""The table of methods of proof. Those that apply to a problem run in the table's order, until the gap is reached.

To add a method, add a row. Its `applies` starts from `evidence_kinds.applies` for the evidence that it writes, which
refuses every objective and every field of Problem that the formula has not been converted for.
"""

import math
from contextlib import closing
from dataclasses import replace
from functools import partial

from explorer_core.checker import sdp_dual
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.evidence_kinds import applies as can_prove
from explorer_core.checker.evidence_kinds import supported
from explorer_core.problem import verdict
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.objectives import MEANS
from explorer_core.problem.problem import Problem
from explorer_core.proofs import (
    budgets,
    center_by_means,
    count_ranges,
    coverage_tree,
    kcenter_bound,
    surrogates,
    trimmed_center_bound,
)
from explorer_core.proofs.capacitated import discrete_sites, free_sites
from explorer_core.proofs.decomposition import blocks
from explorer_core.proofs.decomposition.block_plans import block_plan
from explorer_core.proofs.lagrangian import column_generation, free_median, many_sites, p_median
from explorer_core.proofs.portfolio import NO_BOUND, Bound, BoundMethod, Bounds, Request, in_turn, side_by_side
from explorer_core.proofs.sdp import branch_and_cut, trimmed_sdp
from explorer_core.runtime import pools
from explorer_core.runtime.resumable import run_yielding
from explorer_core.runtime.timing import TimeBudget
from explorer_core.solvers.projection import principal_axes, projected_cost
from explorer_core.solvers.search import exhaustive, local_columns


def any_applies(problem: Problem) -> bool:
    return any(method.applies(problem) for method in METHODS)


def bounds(incumbent: Incumbent, request: Request) -> Bounds:
    return in_turn(METHODS, incumbent, request)


def _can_prove_new_sites(kind: str, problem: Problem) -> bool:
    """Whether evidence of this kind is valid, there is a site to place, every row counts, and no site costs anything.

    Other problems come here through `surrogates` or `count_ranges`.
    """
    is_plain = problem.counts_every_row and problem.opening_cost is None
    return problem.has_new_sites and is_plain and can_prove(kind, problem)


def _can_prove_free_sites(kind: str, problem: Problem) -> bool:
    """Whether evidence of this kind is valid, every row counts, and there is a site to place anywhere."""
    return _can_prove_new_sites(kind, problem) and not problem.is_discrete


def _is_convex(problem: Problem) -> bool:
    return problem.k == 1 and problem.metric.is_euclidean and not problem.outliers


def _whole(kind: str, problem: Problem) -> bool:
    """Whether free sites can be proven, the cost is not convex, and the rows are few enough to take all at once."""
    return _can_prove_free_sites(kind, problem) and not _is_convex(problem) and len(problem.X) <= sdp_dual.MAX_POINTS


def _has_free_relaxation(problem: Problem) -> bool:
    """Whether a sum of costs has sites that keep to places, and a relaxation in which they do not."""
    if not problem.is_discrete or problem.limits is not None or problem.objective.combine != "sum":
        return False
    relaxed = problem.with_free_sites()
    return not relaxed.is_discrete and any_applies(relaxed)


def _few_columns(problem: Problem) -> bool:
    return problem.X.shape[1] <= budgets.FEW_AXES


def _has_many_free_sites(problem: Problem) -> bool:
    return local_columns.is_local(problem) and not problem.outliers and _can_prove_free_sites("boxes", problem)


def _wants_anchors(problem: Problem) -> bool:
    """Whether the SDP would be the method, but for the fixed sites."""
    return _whole("anchored", problem) and problem.objective == MEANS and not _few_columns(problem)


def _whole_in_time(problem: Problem, request: Request) -> bool:
    in_time = p_median.seconds_needed(problem) < max(request.seconds, budgets.ALWAYS_WHOLE)
    return in_time and len(problem.X) <= sdp_dual.MAX_POINTS


def _with_free_sites(incumbent: Incumbent, request: Request) -> Bounds:
    """Yield bounds for free sites, which hold on places too, if the Lagrangian relaxation there is slow."""
    needed = p_median.seconds_needed(incumbent.problem) if can_prove("prices", incumbent.problem) else math.inf
    if incumbent.problem.candidates is not None:
        needed *= budgets.CANDIDATES_SOONER
    if needed < budgets.QUICK_ON_ROWS * max(request.seconds, 1):
        return
    seconds = request.seconds
    if needed < budgets.SLOW_ON_ROWS * seconds:
        seconds *= budgets.FREE_SITES_SHARE
    budget = TimeBudget(seconds if math.isfinite(needed) else math.inf)
    with closing(bounds(incumbent.with_free_sites(), replace(request, seconds=seconds))) as free:
        yield from budget.run(surrogates.loose(free, "lets the sites stand anywhere"))


def _has_set_opening_total(problem: Problem) -> bool:
    """Whether every clustering has the same opening costs, so that only the transport needs a proof."""
    is_set = not problem.any_k and not (problem.opening_costs_vary and problem.has_new_sites)
    return is_set and can_prove("counts", problem)


def _can_price_any_count(problem: Problem) -> bool:
    """Whether one Lagrangian relaxation, over free sites in few columns, bounds every count at once."""
    return problem.any_k and not problem.is_discrete and can_prove("boxes", problem) and _few_columns(problem)


def _column_generation(incumbent: Incumbent, request: Request) -> Bounds:
    return column_generation.bounds(incumbent, request.gap, principal_axes(incumbent.problem.X, budgets.FEW_AXES))


def _by_counts(incumbent: Incumbent, request: Request) -> Bounds:
    return count_ranges.bounds(bounds, incumbent, request)


def _all_fixed(incumbent: Incumbent, request: Request) -> Bounds:
    evidence = partial(Evidence, "fixed")
    yield Bound(supported(incumbent.problem, evidence()), "every site exists already", evidence)


def _counted(incumbent: Incumbent, request: Request) -> Bounds:
    return surrogates.counted(partial(bounds, request=request), incumbent, request.gap)


def _witnesses(incumbent: Incumbent, request: Request) -> Bounds:
    """Search for covers. With free sites in many columns that may not end, so the SDP joins it after a while."""
    problem = incumbent.problem
    is_hard = not problem.is_discrete and not _few_columns(problem) and 1 < problem.k <= center_by_means.MOST_SITES
    with closing(kcenter_bound.bounds(incumbent, request.gap)) as by_covers:
        if is_hard and can_prove("averaged", problem):
            yield from TimeBudget(budgets.covers_first(request.seconds)).run(by_covers)
            if incumbent.gap(incumbent.lower_bound) > budgets.BEYOND_MEANS:
                by_means = center_by_means.bounds(incumbent)
                yield from side_by_side({by_means: budgets.MEANS_SHARE, by_covers: 1 - budgets.MEANS_SHARE})
        yield from by_covers


def _every_partition(incumbent: Incumbent, request: Request) -> Bounds:
    problem = incumbent.problem
    solution, evidence = yield from run_yielding(
        NO_BOUND, exhaustive.optimum_within_limits(problem, incumbent.best.solution)
    )
    incumbent.offer(solution, solution.cost)
    yield Bound(supported(problem, evidence), "trying every partition", lambda: evidence)


def _can_drop_limits(problem: Problem) -> bool:
    return can_prove("unlimited", problem) and any_applies(problem.without_limits())


def _unlimited_if_slack(incumbent: Incumbent, request: Request) -> Bounds:
    """Give half the time to the quicker methods for no limits, if every row is at its nearest site."""
    if not verdict.cheaper(incumbent.problem.without_limits().cost(incumbent.best.solution.sites), incumbent.cost):
        with closing(_unlimited(incumbent, request)) as unlimited:
            yield from TimeBudget(request.seconds / 2).run(unlimited)


def _unlimited(incumbent: Incumbent, request: Request) -> Bounds:
    return surrogates.unlimited(partial(bounds, request=request), incumbent, request.gap)


def _anchored_sdp(incumbent: Incumbent, request: Request) -> Bounds:
    """Run the SDP with heavy rows for the fixed sites, beside column generation, which takes them as they are."""
    sdp = surrogates.anchored(partial(branch_and_cut.bounds, gap=request.gap), incumbent, request.gap)
    lagrangian = free_median.bounds(incumbent, request.gap)
    return side_by_side({sdp: budgets.ANCHORED_SHARE, lagrangian: 1 - budgets.ANCHORED_SHARE})


def _pca(incumbent: Incumbent, request: Request) -> Bounds:
    yield branch_and_cut.pca_bound(incumbent.problem)


def _quick_pass(incumbent: Incumbent, request: Request) -> Bounds:
    """Yield bounds from one pass over blocks, to show while the SDP on all the rows gets going."""
    problem = incumbent.problem
    n, d = problem.X.shape
    if n > budgets.QUICK_SDP_ROWS and d >= budgets.FEW_AXES and _whole_in_time(problem, request):
        seconds = budgets.quick_pass(request.seconds)
        yield from _blocks(incumbent, request.gap, seconds, pools.inline(), once=True)


def _coreset_then_blocks(incumbent: Incumbent, request: Request) -> Bounds:
    """Yield bounds from a coreset, if a few axes show most of the cost, and then from blocks on every core."""
    problem = incumbent.problem
    if _whole_in_time(problem, request):
        return
    axes = principal_axes(problem.X, column_generation.quick_axes(problem))
    within_reach = projected_cost(incumbent.best, axes)
    shown = within_reach / incumbent.cost
    one_pass = block_plan(problem).first_pass(len(problem.X)) / pools.local_cores()
    budget = TimeBudget(budgets.coreset_first(request.seconds, one_pass, shown, axes.shape[1], bool(request.scheduler)))
    with closing(column_generation.bounds(incumbent, request.gap, axes)) as by_coreset:
        if shown > budgets.LEAST_SHOWN:
            yield from budget.run(by_coreset)
        seconds = max(request.seconds - budget.spent, budgets.RESTART_SHARE * request.seconds)
        yield from _blocks(incumbent, request.gap, seconds, _executor(request))
        if within_reach > incumbent.lower_bound:
            yield from by_coreset


def _blocks(
    incumbent: Incumbent, gap: float, seconds: float, workers: pools.ExecutorContext, once: bool = False
) -> Bounds:
    """Yield bounds from blocks. A block would spend a site on a heavy row, so such rows are shared out first."""

    def method(even: Incumbent) -> Bounds:
        return blocks.bounds(even.best, gap, seconds, block_plan(even.problem), workers, once)

    return surrogates.evened(method, incumbent, gap)


def _executor(request: Request) -> pools.ExecutorContext:
    if request.scheduler:
        return pools.on_dask(request.scheduler)
    if request.seconds >= budgets.WORTH_A_POOL and pools.local_cores() > 1:
        return pools.local_processes()
    return pools.inline()


def _column_generation_and_sdp(incumbent: Incumbent, request: Request) -> Bounds:
    lagrangian = _column_generation(incumbent, request)
    return _beside_sdp(lagrangian, branch_and_cut.bounds(incumbent, request.gap), incumbent.problem)


def _beside_sdp(lagrangian: Bounds, sdp: Bounds, problem: Problem) -> Bounds:
    """Run column generation, which is nearly always quicker, beside the SDP, which copes with any scale."""
    sdp_share = budgets.SDP_SHARE if problem.X.shape[1] < budgets.FEW_AXES else budgets.SDP_SHARE_AT_FEW_AXES
    return side_by_side({lagrangian: 1 - sdp_share, sdp: sdp_share})


def _with_outliers(incumbent: Incumbent, request: Request) -> Bounds:
    """Bound a sum of costs at free sites by column generation, which takes any n and any fixed sites, and the SDP."""
    problem = incumbent.problem
    gap = request.gap
    if not _whole("boxes", problem):
        return _many_rows_with_outliers(incumbent, request)
    lagrangian = free_median.bounds(incumbent, gap)
    if not can_prove("trimmed spectral", problem):
        return lagrangian
    sdp = trimmed_sdp.bounds(incumbent, gap)
    return _beside_sdp(lagrangian, sdp, problem) if _few_columns(problem) else sdp


def _many_rows_with_outliers(incumbent: Incumbent, request: Request) -> Bounds:
    """Yield bounds from blocks where the SDP is the quicker method, and from coresets on ever more axes."""
    problem = incumbent.problem
    d = problem.X.shape[1]
    most = column_generation.quick_axes(problem)
    if d > most and can_prove("trimmed spectral", problem):
        yield from trimmed_sdp.block_bounds(incumbent, request.seconds)
    for count in (2, most) if d > most else (d,):
        axes = principal_axes(problem.X, count)
        if projected_cost(incumbent.best, axes) > incumbent.lower_bound:
            yield from column_generation.bounds(incumbent, request.gap, axes)


METHODS = (
    BoundMethod(
        "the transport, plus a set total of opening costs",
        applies=_has_set_opening_total,
        run=_by_counts,
    ),
    BoundMethod(
        "the linear relaxation of covering",
        applies=lambda problem: can_prove("coverage", problem) and coverage_tree.is_in_reach(problem),
        run=lambda incumbent, request: coverage_tree.bounds(incumbent, request.gap),
    ),
    BoundMethod(
        "the cost of the fixed sites",
        applies=lambda problem: can_prove("fixed", problem),
        run=_all_fixed,
    ),
    BoundMethod(
        "the rows that count",
        applies=lambda problem: can_prove("counted", problem) and not can_prove("prices", problem),
        run=_counted,
    ),
    BoundMethod(
        "k-center witnesses",
        applies=lambda problem: _can_prove_new_sites("uncovered", problem),
        run=_witnesses,
    ),
    BoundMethod(
        "covers that leave too many rows out",
        applies=lambda problem: can_prove("partial cover", problem),
        run=lambda incumbent, request: trimmed_center_bound.bounds(incumbent, request.gap),
    ),
    BoundMethod(
        "column generation or the SDP, with outliers",
        applies=lambda problem: problem.outliers > 0 and _can_prove_free_sites("boxes", problem),
        run=_with_outliers,
    ),
    BoundMethod(
        "relaxation to free sites",
        applies=_has_free_relaxation,
        run=_with_free_sites,
    ),
    BoundMethod(
        "Lagrangian relaxation on places",
        applies=lambda problem: can_prove("prices", problem) and math.isfinite(p_median.seconds_needed(problem)),
        run=lambda incumbent, request: p_median.bounds(incumbent, request.gap),
    ),
    BoundMethod(
        "column generation for any count",
        applies=_can_price_any_count,
        run=_column_generation,
    ),
    BoundMethod(
        "principal components",
        applies=lambda problem: _can_prove_free_sites("spectral", problem),
        run=_pca,
    ),
    BoundMethod(
        "convex duality for one median",
        applies=lambda problem: _can_prove_free_sites("balance", problem) and problem.k == 1,
        run=lambda incumbent, request: free_median.single(incumbent),
    ),
    BoundMethod(
        "local column generation",
        applies=_has_many_free_sites,
        run=lambda incumbent, request: many_sites.bounds(incumbent, request.gap),
    ),
    BoundMethod(
        "one pass over blocks",
        applies=lambda problem: _whole("blocks", problem) and can_prove("spectral", problem),
        run=_quick_pass,
    ),
    BoundMethod(
        "a coreset, then blocks",
        applies=lambda problem: (
            _can_prove_free_sites("blocks", problem) and can_prove("boxes", problem) and not _is_convex(problem)
        ),
        run=_coreset_then_blocks,
    ),
    BoundMethod(
        "column generation beside the SDP",
        applies=lambda problem: _whole("boxes", problem) and _whole("spectral", problem) and _few_columns(problem),
        run=_column_generation_and_sdp,
    ),
    BoundMethod(
        "SDP branch and cut",
        applies=lambda problem: _whole("spectral", problem) and not _few_columns(problem),
        run=lambda incumbent, request: branch_and_cut.bounds(incumbent, request.gap),
    ),
    BoundMethod(
        "the SDP with anchors, beside column generation",
        applies=_wants_anchors,
        run=_anchored_sdp,
    ),
    BoundMethod(
        "secants or medoids over √2, then column generation",
        applies=lambda problem: (
            _whole("boxes", problem)
            and not (problem.outliers or _whole("spectral", problem) or _wants_anchors(problem))
        ),
        run=lambda incumbent, request: free_median.bounds(incumbent, request.gap),
    ),
    BoundMethod(
        "every partition within limits",
        applies=lambda problem: can_prove("partitions", problem),
        run=_every_partition,
    ),
    BoundMethod(
        "relaxation without limits that do not bind",
        applies=_can_drop_limits,
        run=_unlimited_if_slack,
    ),
    BoundMethod(
        "the transport, count by count",
        applies=lambda problem: problem.any_k and can_prove("counts", problem),
        run=_by_counts,
    ),
    BoundMethod(
        "knapsacks on places",
        applies=lambda problem: can_prove("knapsacks", problem) and discrete_sites.is_in_reach(problem),
        run=lambda incumbent, request: discrete_sites.bounds(incumbent, request.gap),
    ),
    BoundMethod(
        "knapsacks in boxes",
        applies=lambda problem: can_prove("knapsack boxes", problem) and free_sites.is_in_reach(problem),
        run=lambda incumbent, request: free_sites.bounds(incumbent, request.gap),
    ),
    BoundMethod(
        "relaxation without the limits on size",
        applies=_can_drop_limits,
        run=_unlimited,
    ),
)
