"""Witnesses, for center. Balls that cover all the points cover any few of them."""

from collections.abc import Iterator

from scipy.spatial.distance import pdist

from explorer_core.arrays import Array
from explorer_core.checker.ball_cover import balls_cover, rows_cover
from explorer_core.checker.evidence import EPS, Allowance, Evidence, require
from explorer_core.problem.problem import Problem

MAX_WITNESSES = 2_000


def apart(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Two of any k + 1 points share a site, and one of the two is at least half their distance from it."""
    X, k = problem.X, problem.k
    rows = evidence.indices("rows", k + 1, below=len(X))
    allowance.spend(k * k * X.shape[1] / 2)
    return float(pdist(X[rows]).min()) / 2 * (1 - (X.shape[1] + 4) * EPS)


def uncovered(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """No k balls of the radius cover the witnesses. This searches for such balls again, and must find none."""
    return next(radius for radius in replay(problem, evidence, allowance) if radius is not None)


def replay(problem: Problem, evidence: Evidence, allowance: Allowance) -> Iterator[float | None]:
    """`uncovered`, a step at a time: None after each, and at last the radius."""
    X, k = problem.X, problem.k
    rows, radius = evidence.indices("rows", None, below=len(X)), float(evidence.floats("radius"))
    require(k < len(rows) <= MAX_WITNESSES and 0 < radius < 1e120, "it has too few or too many witnesses, or no radius")
    points: Array = X[rows]
    allowance.spend(points.size * (len(X) if problem.on_rows else len(rows)) / 2)
    search = rows_cover(X, points, k, radius) if problem.on_rows else balls_cover(points, k, radius)
    # A step on rows may solve a linear programme; one with free sites grows a ball.
    step = 1e6 + 1e4 * len(rows) if problem.on_rows else 2e4 + points.size * 10
    while True:
        allowance.spend(step)
        try:
            next(search)
        except StopIteration as end:
            require(end.value is None, "its witnesses can be covered")
            yield radius
            return
        yield None
