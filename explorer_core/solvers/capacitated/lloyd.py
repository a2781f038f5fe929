"""Lloyd's loop under limits on size. Each assignment may keep the last labels, so the cost never rises."""

from collections.abc import Generator

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.assignment.assigner import USUAL, Effort
from explorer_core.problem.clustering import Clustering, Step, StopReason
from explorer_core.problem.solution import Solution
from explorer_core.runtime.pausing import Meter, Work, repeating
from explorer_core.solvers import tuning, work
from explorer_core.solvers.capacitated.siting import SiteMover
from explorer_core.solvers.lloyd import best_site, members

_CRAWL = 1e-6  # a search ends a loop that saves a smaller share: a median near a row can creep for thousands of rounds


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
        sites = yield from repeating(steps[-1], _moved_sites(mover, now, meter, effort is None))
        if np.array_equal(sites, now.sites):
            break
        after = yield from repeating(steps[-1], assigned(mover, sites, now, meter, effort or USUAL))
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
    meter.spend(work.limited_assignment(problem.X, problem.k, 0 if mover.limits.unit else effort.patience))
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
                meter.spend(work.site_update(cluster.X) * (1 if problem.objective.is_sum_of_squares else 8))
    for j in mover.new:
        if not len(clusters[j]):
            row = int(terms.argmax())
            terms[row] = 0
            layout = mover.relocated(layout, j, row)
    return mover.sites(layout)
