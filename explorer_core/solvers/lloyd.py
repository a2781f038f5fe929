"""Lloyd's loop: assign each point to its nearest site, then move each site to the best place for its cluster."""

from collections.abc import Generator

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering, Step, StopReason
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution, cluster_totals, members
from explorer_core.problem.trimming import OUTLIER
from explorer_core.runtime.resumable import Meter, Work, finish, run_yielding
from explorer_core.solvers import discrete_lloyd, tuning, work_units
from explorer_core.solvers.best_row import best_row
from explorer_core.solvers.seeding import TOO_CLOSE

_ITERATIVE_PASSES = 8  # over its cluster, by a typical site update that has no closed form


def polish(problem: Problem, sites: Array) -> Array:
    """The sites (k, d) at which Lloyd's loop comes to rest. With `on_rows` they must start on rows."""
    return finish(rounds(problem, sites)).sites


def rounds(
    problem: Problem, start: Array | Solution, budget: float = np.inf, gain: float = 1.0
) -> Generator[Step, None, Clustering]:
    """The start, then a step for each round until no site moves. Long rounds yield the last step again as they go.

    Once `budget` work is spent, a round that saves no more than the share `gain` of the cost is the last.
    """
    if not problem.uses_only("sample_weight", "distance", "candidates", "outliers", "fixed", "opening_cost", "any_k"):
        raise InputError(f"Lloyd's loop is not offered with {', '.join(problem.extras)}.")
    meter = Meter()
    now = start if isinstance(start, Solution) else problem.assign(start)
    steps = [Step(now.sites, now.cost, "start")]
    yield steps[-1]
    k = len(now.sites)
    stale: Ints = np.arange(k)
    reason: StopReason = "converged"
    for _ in range(tuning.MAX_ROUNDS):
        moved = yield from run_yielding(steps[-1], moved_sites(problem, now, stale, meter))
        if np.array_equal(moved, now.sites) and not len(_unused_sites(problem, now)):
            break
        after = yield from run_yielding(steps[-1], filled(problem, moved))
        meter.spend(work_units.assignment(problem.X, k))
        if after.cost > now.cost:  # by rounding or an inexact knapsack of outliers, when next to nothing is gained
            break
        if np.array_equal(after.sites, now.sites):  # a site with no rows had nowhere better to go
            break
        changed = after.labels != now.labels
        stale = np.union1d(after.labels[changed], now.labels[changed])
        small_gain = now.cost - after.cost <= gain * now.cost
        now = after
        steps.append(Step(now.sites, now.cost, "lloyd"))
        yield steps[-1]
        if len(stale) and meter.spent > budget and small_gain:
            reason = "small gains"
            break
    else:
        reason = "round limit"
    return Clustering(problem, now, tuple(steps), reason)


def filled(problem: Problem, sites: Array) -> Work[Solution]:
    """The solution of these sites (k, d), after each new one with no weight has moved to the worst-served row."""
    if discrete_lloyd.applies(problem):
        return (yield from discrete_lloyd.filled(problem, sites))
    solution = yield from problem.assigning(sites.copy())
    while len(empty := _unused_sites(problem, solution)):
        squared = np.where(problem.weights > 0, solution.squared, 0)
        if not squared.any():
            raise InputError(TOO_CLOSE)
        if squared[kept := solution.labels != OUTLIER].any():
            squared *= kept
        solution = problem.with_unused_site_at(solution, empty[0], problem.X[squared.argmax()])
        yield
    return solution


def best_site(cluster: Problem, meter: Meter) -> Work[Array]:
    """The best site (d,) for a problem with one cluster, in which some row weighs more than 0."""
    cluster = cluster.without_weightless_rows()
    if cluster.on_rows:
        return (yield from best_row(cluster, meter))
    return (yield from cluster.metric.best_site(cluster))


def _unused_sites(problem: Problem, solution: Solution) -> Ints:
    """The new sites that serve no weight. A fixed one may stay unused."""
    unused = np.flatnonzero(cluster_totals(solution.labels, len(solution.sites), problem.sample_weight) == 0)
    return unused[unused >= problem.fixed_count]


def moved_sites(problem: Problem, now: Solution, stale: Ints, meter: Meter) -> Work[Array]:
    """Move the sites of the `stale` clusters to their best places, but not on a tie, which could never end."""
    sites = now.sites.copy()
    rows_by_cluster = members(now.labels, len(sites))
    passes = 1 if problem.on_rows or problem.objective.is_sum_of_squares else _ITERATIVE_PASSES
    passes *= problem.metric.solves_per_site
    for j in stale[stale >= problem.fixed_count]:
        rows = rows_by_cluster[j]
        cluster = problem.one_cluster(rows)
        if not len(rows) or not cluster.weights.any():
            continue
        if discrete_lloyd.applies(problem):
            site = yield from discrete_lloyd.best_place(problem, cluster, sites, j, meter)
        else:
            site = yield from best_site(cluster, meter)
        if cluster.total(cluster.squared_to(site)) < cluster.total(now.squared[rows]):
            sites[j] = site
        if meter.spend(passes * work_units.site_update(cluster.X)):
            yield
    return sites
