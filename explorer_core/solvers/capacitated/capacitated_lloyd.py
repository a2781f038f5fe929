"""Lloyd's loop under limits on size: with whole rows, and a quicker one in which rows may be split."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.assigner import USUAL, Effort
from explorer_core.problem.assignment.transport import rough_plan, transport
from explorer_core.problem.clustering import Clustering, Step, StopReason
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import SizeLimits
from explorer_core.problem.solution import Solution, members
from explorer_core.runtime.resumable import Meter, Work, run_yielding
from explorer_core.solvers import tuning, work_units
from explorer_core.solvers.capacitated.site_moves import Layout, SiteMover
from explorer_core.solvers.lloyd import best_site
from explorer_core.solvers.search.coreset import refined

_CRAWL = 1e-6  # a search ends a loop that saves a smaller share: a median near a row can creep for thousands of rounds
_ROUNDS = 200
_TOLERANCE = 10  # times the gain that ends a descent: the transport is about a fifth as far off as its tolerance
_LOOK_AHEAD = 25  # rounds: a descent that would not catch up in these at its present pace is given up


def rounds_within(
    mover: SiteMover,
    now: Solution,
    meter: Meter,
    budget: float = np.inf,
    gain: float = 1.0,
    effort: Effort | None = None,
) -> Generator[Step, None, Clustering]:
    """The start, then a step for each round that lowers the cost.

    Once `budget` more work is spent, a round that saves no more than the share `gain` of the cost is the last.
    A search gives the `effort` of each assignment, and its free sites then take only one step towards their best.
    """
    problem = mover.problem
    budget += meter.spent
    steps = [Step.of(now, "start")]
    yield steps[-1]
    reason: StopReason = "converged"
    for _ in range(tuning.MAX_ROUNDS):
        sites = yield from run_yielding(steps[-1], _moved_sites(mover, now, meter, effort is None))
        if np.array_equal(sites, now.sites):
            break
        after = yield from run_yielding(steps[-1], assigned(mover, sites, now, meter, effort or USUAL))
        if not after.cost < now.cost:
            break
        small_gain = now.cost - after.cost <= gain * now.cost
        has_changed = not np.array_equal(after.labels, now.labels)
        is_crawling = effort is not None and now.cost - after.cost <= _CRAWL * now.cost
        now = after
        steps.append(Step.of(now, "lloyd"))
        yield steps[-1]
        if is_crawling or (has_changed and meter.spent > budget and small_gain):
            reason = "small gains"
            break
    else:
        reason = "round limit"
    return Clustering(problem, now, tuple(steps), reason)


def assigned(mover: SiteMover, sites: Array, before: Solution, meter: Meter, effort: Effort) -> Work[Solution]:
    """The solution of these sites, which can hold the clusters of the one `before`."""
    problem = mover.problem
    meter.spend(work_units.limited_assignment(problem.X, problem.k, 0 if mover.limits.unit else effort.patience))
    return (yield from problem.assigning_within(sites, before.offsets, before.labels, effort))


def _moved_sites(mover: SiteMover, now: Solution, meter: Meter, is_exact: bool) -> Work[Array]:
    """The best site for each cluster. One that serves nobody goes to the row that is served worst."""
    problem = mover.problem
    layout = mover.layout(now)
    terms = problem.terms(now.squared)
    clusters = members(now.labels, problem.k)
    if problem.is_discrete or not is_exact:
        layout = mover.moved(layout, now.labels)
    else:
        layout = layout.copy()
        for j in mover.new:
            rows = clusters[j]
            if terms[rows].any():
                cluster = problem.one_cluster(rows)
                site = yield from best_site(cluster, meter)
                if cluster.total(cluster.squared_to(site)) < terms[rows].sum():
                    layout[j] = site
                meter.spend(work_units.site_update(cluster.X) * (1 if problem.objective.is_sum_of_squares else 8))
    for j in mover.new:
        if not len(clusters[j]):
            row = int(terms.argmax())
            terms[row] = 0
            layout = mover.relocated(layout, j, row)
    return mover.sites(layout)


@dataclass(frozen=True, eq=False)
class RelaxedLayout:
    """A layout with its offsets and labels. No way to assign whole rows to it costs less than `cost`."""

    layout: Layout
    offsets: Array
    labels: Ints
    cost: float


def evaluate(
    mover: SiteMover,
    layout: Layout,
    offsets: Array | None,
    meter: Meter,
    tolerance: float = 1e-3,
    rival: float = np.inf,
) -> Work[RelaxedLayout]:
    """Share split rows among these sites, to about `tolerance` of the cost, or until that passes the `rival`."""
    task = mover.task(layout)
    X = mover.problem.X
    opening_cost = mover.opening_cost(layout)
    if task.is_small:
        plan = yield from transport(task, offsets)
        work = work_units.transport(X, task.k)
    else:
        plan = yield from rough_plan(task, offsets, tolerance, rival - opening_cost)
        work = work_units.rough_transport(X, task.k, plan.stages)
    if meter.spend(work):
        yield
    return RelaxedLayout(layout, plan.offsets, plan.labels, plan.value + opening_cost)


def descend(
    mover: SiteMover, layout: Layout, offsets: Array | None, meter: Meter, gain: float, rival: float = np.inf
) -> Work[RelaxedLayout]:
    """Rounds until one saves less than the share `gain`, or there is no hope of the `rival` cost."""
    now = yield from evaluate(mover, layout, offsets, meter, _TOLERANCE * gain)
    for _ in range(_ROUNDS):
        layout = mover.moved(now.layout, now.labels)
        if np.array_equal(layout, now.layout):
            break
        after = yield from evaluate(mover, layout, now.offsets, meter, _TOLERANCE * gain)
        saved = now.cost - after.cost
        if saved > 0:
            now = after
        if saved <= gain * now.cost or now.cost - _LOOK_AHEAD * saved > rival:
            break
    return now


def summarised(problem: Problem, size: int) -> Work[Problem]:
    """The problem for about `size` groups of neighbouring rows, each at its mean with all its weight and demand."""
    assert problem.limits is not None
    points = problem.flat_rows
    groups, _ = yield from refined(points, np.zeros(len(points), dtype=np.intp), size, problem.weights)
    weights = np.bincount(groups, problem.weights).astype(float)
    shares = np.where(weights[groups] > 0, problem.weights, 1.0)
    shares /= np.bincount(groups, shares)[groups]
    means = np.column_stack([np.bincount(groups, shares * column) for column in points.T]).astype(float)
    counted = problem.limits.counted(problem.limits.most)
    limits = SizeLimits(np.bincount(groups, counted.demand).astype(float), counted.least, counted.most)
    candidates = problem.places if problem.is_discrete else None
    X = problem.metric.from_flat(means)
    return replace(problem, X=X, sample_weight=weights, on_rows=False, candidates=candidates, limits=limits)
