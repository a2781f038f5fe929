"""Lloyd's loop: assign each point to its nearest site, then move each site to the best place for its cluster."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Step
from explorer_core.problem.distances import nearest
from explorer_core.problem.objectives import Objective
from explorer_core.problem.problem import Problem
from explorer_core.runtime.pausing import Meter, Work, finish, repeating
from explorer_core.solvers.best_row import best_row
from explorer_core.solvers.seeding import TOO_CLOSE

MAX_ROUNDS = 1_000
_PAUSE = 2**26  # distances × columns between pauses


@dataclass(frozen=True, eq=False)
class Assignment:
    """Sites (k, d), each point's label and squared distance (n,), and whether Lloyd's loop rests here."""

    sites: Array
    labels: Ints
    squared: Array
    at_rest: bool = False


def polish(problem: Problem, sites: Array) -> Array:
    """The sites (k, d) at which Lloyd's loop comes to rest. With `on_rows` they must start on rows."""
    return finish(rounds(problem, sites)).sites


def rounds(
    problem: Problem, start: Array | Assignment, budget: float = np.inf, gain: float = 1.0
) -> Generator[Step, None, Assignment]:
    """The start, then a step for each round until no site moves. Long rounds yield the last step again as they go.

    Once `budget` work is spent, a round that saves no more than the share `gain` of the cost is the last.
    """
    X, total, meter = problem.X, problem.objective.total, Meter()
    now = start if isinstance(start, Assignment) else Assignment(start, *nearest(X, start))
    step = Step(now.sites, total(now.squared), "start")
    yield step
    k = len(now.sites)
    stale = np.arange(k)
    for _ in range(MAX_ROUNDS):
        moved = yield from repeating(step, _move(problem, now, stale, meter))
        if np.array_equal(moved, now.sites) and np.bincount(now.labels, minlength=k).all():
            break
        after = yield from repeating(step, filled(X, moved))
        meter.spend(assignment_work(X, k))
        before, cost = step.cost, total(after.squared)
        if cost > before:  # by rounding alone, in a round that gains next to nothing
            break
        changed = after.labels != now.labels
        now, stale = after, np.union1d(after.labels[changed], now.labels[changed])
        step = Step(now.sites, cost, "lloyd")
        yield step
        if len(stale) and meter.spent > budget and before - cost <= gain * before:
            return now
    else:
        return now
    return Assignment(now.sites, now.labels, now.squared, at_rest=True)


def assignment_work(X: Array, k: int) -> float:
    return 3e4 + len(X) * (40 + k * (1 + 0.35 * X.shape[1]))


def assigning(X: Array, sites: Array) -> Work[Assignment]:
    """`objectives.nearest`, with pauses."""
    size = max(1, _PAUSE // ((len(sites) + 8) * (X.shape[1] + 4)))
    labels, squared = np.empty(len(X), dtype=np.intp), np.empty(len(X))
    for start in range(0, len(X), size):
        if start:
            yield
        part = slice(start, start + size)
        labels[part], squared[part] = nearest(X[part], sites)
    return Assignment(sites, labels, squared)


def filled(X: Array, sites: Array) -> Work[Assignment]:
    """The assignment after each site with no point has moved to the worst-served row."""
    now = yield from assigning(X, sites.copy())
    labels, squared = now.labels, now.squared
    while len(empty := np.flatnonzero(np.bincount(labels, minlength=len(sites)) == 0)):
        if not squared.any():
            raise InputError(TOO_CLOSE)
        j = empty[0]
        now.sites[j] = X[squared.argmax()]
        offered = cdist(now.sites[[j]], X, "sqeuclidean")[0]
        taken = (offered < squared) | (offered == squared) & (j < labels)
        labels[taken], squared[taken] = j, offered[taken]
        yield
    return now


def members(labels: Ints, k: int) -> list[Ints]:
    """Each cluster's rows."""
    order = np.argsort(labels.astype(np.int16), kind="stable")  # short keys are sorted in linear time
    return np.split(order, np.bincount(labels, minlength=k).cumsum()[:-1])


def free_site(points: Array, objective: Objective) -> Work[Array]:
    """The best site (d,) for one cluster's points (m, d). An objective's `best_site` gives it, at once or as Work."""
    site = objective.best_site(points)
    return (yield from site) if isinstance(site, Generator) else site


def _move(problem: Problem, now: Assignment, stale: Ints, meter: Meter) -> Work[Array]:
    """New sites for the `stale` clusters. A site stays unless the new one is better, so ties cannot go on for ever."""
    sites, clusters = now.sites.copy(), members(now.labels, len(now.sites))
    X, objective, on_rows = problem.X, problem.objective, problem.on_rows
    passes = 1 if on_rows or (objective.power, objective.combine) == (2, "sum") else 8
    for j in stale:
        if len(rows := clusters[j]):
            points = X.take(rows, axis=0)
            site = yield from (best_row(points, objective, meter) if on_rows else free_site(points, objective))
            if objective.total(cdist(site[None], points, "sqeuclidean")[0]) < objective.total(now.squared[rows]):
                sites[j] = site
            if meter.spend(passes * (5e4 + 30 * len(points) + 4 * points.size)):
                yield
    return sites
