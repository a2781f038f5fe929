"""Witnesses, for center. Balls that cover all the points cover any few of them."""

from collections.abc import Iterator

from scipy.spatial.distance import pdist

from explorer_core.checker.ball_cover import balls_cover, rows_cover
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.rounding import EPS
from explorer_core.problem.problem import Problem

MAX_WITNESSES = 2_000

_LARGEST_RADIUS = 1e120  # above any distance, and its square does not overflow


def apart(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Two of any k + 1 points share a site, and one of the two is at least half their distance from it."""
    n, d = problem.X.shape
    rows = evidence.indices("rows", problem.k + 1, below=n)
    allowance.spend(problem.k**2 * d / 2)
    least = float(pdist(problem.X[rows]).min())
    return least / 2 * (1 - (d + 4) * EPS)  # a distance is the root of a rounded sum of d squares


def uncovered(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """No k balls of the radius cover the witnesses. This searches for such balls again, and must find none."""
    return next(radius for radius in replay(problem, evidence, allowance) if radius is not None)


def replay(problem: Problem, evidence: Evidence, allowance: Allowance) -> Iterator[float | None]:
    """`uncovered`, a step at a time: None after each, and at last the radius."""
    X = problem.X
    rows = evidence.indices("rows", None, below=len(X))
    radius = float(evidence.floats("radius"))
    require(problem.k < len(rows) <= MAX_WITNESSES, "it has too few or too many witnesses")
    require(0 < radius < _LARGEST_RADIUS, "its radius is out of range")
    points = X[rows]
    if problem.on_rows:
        allowance.spend(points.size * len(X) / 2)
        search = rows_cover(X, points, problem.k, radius)
        work_per_step = 1e6 + 1e4 * len(rows)  # it may solve a linear programme
    else:
        allowance.spend(points.size * len(rows) / 2)
        search = balls_cover(points, problem.k, radius)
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
