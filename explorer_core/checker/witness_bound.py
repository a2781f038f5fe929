"""Lower bounds for k-center from a few witness rows: balls that cover all the rows must cover those too."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import sphere
from explorer_core.checker.ball_cover import balls_cover, places_cover
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.solution_checks import assignment_work, squared_to_fixed
from explorer_core.problem import globe
from explorer_core.problem.objectives import MEANS
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Work

MAX_WITNESSES = 2_000

_LIGHTEST = 1e-9  # of the weights of witnesses, which are at most 1
_LARGEST_RADIUS = 1e120  # above any distance, and its square does not overflow


def apart(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Bound k-center by one witness more than there are new sites: a fixed site serves one, or two share a site.

    One of those two is at least half their distance from it.
    """
    d = problem.X.shape[1]
    count = problem.k - problem.fixed_count + 1
    witnesses = _witnesses(problem, evidence, count)
    allowance.spend(assignment_work(witnesses, problem.k))
    squared = witnesses.squared_to_each(witnesses.X)[np.triu_indices(count, 1)] / 4
    least = min(squared.min(initial=np.inf), squared_to_fixed(witnesses).min())
    return math.sqrt(least) * (1 - (d + 16) * EPS)  # a distance is the root of a rounded sum of d squares, or an arc


def checked_means_problem(problem: Problem, evidence: Evidence) -> Problem:
    """The k-means problem on the evidence's witnesses and weights."""
    rows = evidence.indices("rows", None, below=len(problem.X))
    require(len(_witnesses(problem, evidence, None).X) > problem.k, "it has too few witnesses")
    weights = evidence.floats("weights", len(rows))
    require(weights.min() >= _LIGHTEST and weights.max() <= 1, "a witness's weight is out of range")
    return means_problem(problem, rows, weights)


def means_problem(problem: Problem, rows: Ints, weights: Array) -> Problem:
    """The problem of k-means with free sites on these rows, with these weights in place of their own."""
    return replace(problem.subset(rows).with_free_sites(), objective=MEANS, sample_weight=weights)


def radius_from_means(means: Problem, cost: float) -> float:
    """Bound the radius, if these rows cost at least so much: some row's squared distance is at least their mean."""
    return math.sqrt(max(cost, 0) / means.weights.sum()) * (1 - (len(means.X) + 8) * EPS)


def _witnesses(problem: Problem, evidence: Evidence, count: int | None) -> Problem:
    """The problem for the evidence's rows alone."""
    rows = evidence.indices("rows", count, below=len(problem.X))
    require(0 < len(rows) <= MAX_WITNESSES, "it has too few or too many witnesses")
    require(problem.weights[rows].all(), "a witness has no weight")
    return problem.subset(rows)


def free_cover(witnesses: Problem, radius: float) -> Work[Array | None]:
    """The new sites, or fewer, that bring every row within `radius` of a site; None if there are none.

    On the globe they are vectors, since a cap is the part of the sphere in a ball. One past a hemisphere covers all.
    """
    unserved = squared_to_fixed(witnesses) > radius**2 * (1 + 4 * EPS)
    new_sites = witnesses.k - witnesses.fixed_count
    if witnesses.metric.is_euclidean:
        return balls_cover(witnesses.X[unserved], new_sites, radius)
    ball = globe.RADIUS * math.sin(min(radius / globe.RADIUS, math.pi / 2)) + sphere.ERROR
    return balls_cover(globe.RADIUS * witnesses.flat_rows[unserved], new_sites, ball)


def uncovered(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Return the evidence's radius, after a search has shown that no k such balls cover the witnesses."""
    return next(radius for radius in replay(problem, evidence, allowance) if radius is not None)


def replay(problem: Problem, evidence: Evidence, allowance: Allowance) -> Iterator[float | None]:
    """Run the search of `uncovered` a step at a time, yielding None after each step and at last the radius."""
    witnesses = _witnesses(problem, evidence, None)
    radius = float(evidence.floats("radius"))
    require(0 < radius < _LARGEST_RADIUS, "its radius is out of range")
    points = witnesses.X
    if problem.is_discrete:
        allowance.spend(assignment_work(witnesses, len(problem.places) + problem.fixed_count) / 2)
        search = places_cover(witnesses, problem.places, radius)
        work_per_step = 1e6 + 1e4 * len(points)  # it may solve a linear programme
    else:
        allowance.spend(points.size * len(points) / 2 + assignment_work(witnesses, problem.fixed_count))
        search = free_cover(witnesses, radius)
        work_per_step = 2e4 + 10 * points.size  # it grows a ball
    while True:
        allowance.spend(work_per_step)
        try:
            next(search)
        except StopIteration as end:
            require(end.value is None, "its witnesses can be covered")
            yield radius
            return
        yield None
