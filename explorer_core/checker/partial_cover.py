"""The lower bound for k-center with outliers. Certificates call this kind "partial cover".

The best radius is above r if every choice of sites leaves more rows beyond r than may be set aside. That is a bound
for the objective coverage, on a problem with places that cover whatever a site of this one could.
"""

from dataclasses import replace

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.checker import coverage_bound
from explorer_core.checker.aggregates import projected
from explorer_core.checker.box_bound import checked_axes, uncut
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.solution_checks import assignment_work, squared_to_fixed
from explorer_core.problem.coverage import LEAST_RADIUS
from explorer_core.problem.objectives import COVERAGE
from explorer_core.problem.problem import Problem

MOST_DISTANCES = 2**24  # from cells to boxes, which are all held at once


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Return the evidence's radius, if its part shows that too much is left uncovered."""
    radius = float(evidence.floats("radius"))
    require(LEAST_RADIUS <= radius <= limits.MAX_MAGNITUDE, "its radius is out of range")
    require(len(evidence.parts) == 1, "a part is missing")
    require(evidence.parts[0].kind == "coverage", "its evidence is for another problem")
    if "axes" in evidence.arrays:
        require(problem.metric.has_coordinates, "its evidence is for another problem")
        n = len(problem.X)
        allowance.spend(assignment_work(problem, problem.fixed_count + 50))
        cells = Cells(problem, checked_axes(problem, evidence), evidence.indices("cells", n, below=n))
        splits = evidence.indices("splits", None, below=2).astype(bool)
        require(len(splits) * len(cells.lows) <= 2 * MOST_DISTANCES, "its tree is too large")
        allowance.spend(len(splits) * (10 * cells.lows.size + 1e4))
        covering = cells.covering(np.concatenate(list(uncut(cells.whole, splits))), radius)
    else:
        covering = on_places(problem, radius)
    require(coverage_bound.bound(covering, evidence.parts[0], allowance) > spare(problem), "its rows can be covered")
    return radius


def spare(problem: Problem) -> float:
    """Return at least the count, or the weight, that may be left uncovered."""
    return problem.outlier_budget.total * (1 + 2 * (len(problem.X) + 8) * EPS)


def on_places(problem: Problem, radius: float) -> Problem:
    """Return the coverage problem on the problem's own places or, for free sites, on rows at twice the radius.

    Any row of a ball is within twice its radius of all the others.
    """
    covering = replace(problem, objective=COVERAGE, sample_weight=problem.outlier_budget.sizes, outliers=0)
    if problem.is_discrete:
        return replace(covering, radius=radius)
    return replace(covering, radius=2 * radius, on_rows=True)


class Cells:
    """The rows projected on `axes` (d, q), in the groups that `labels` (n,) give, each held by a box of its own.

    `lows` and `highs` (m, q) are those boxes' corners, and `whole` (1, 2, q) is the box around them, in which the best
    sites lie. On the globe the rows are taken in three dimensions, where a chord is shorter than its arc.
    """

    def __init__(self, problem: Problem, axes: Array, labels: Ints) -> None:
        self.problem = problem
        self.labels = labels
        points, self.stretch, errors = projected(problem, axes)
        self.error = float(errors.max())
        self.whole = np.stack([points.min(axis=0), points.max(axis=0)])[None]
        require(np.bincount(labels).all(), "a cell is empty")
        self.lows = np.full((labels.max() + 1, points.shape[1]), np.inf)
        self.highs = -self.lows
        np.minimum.at(self.lows, labels, points)
        np.maximum.at(self.highs, labels, points)
        self.squared_to_fixed = squared_to_fixed(problem)

    def covering(self, boxes: Array, radius: float) -> Problem:
        """Return the coverage problem in which each of these boxes (b, 2, q) covers every cell that comes near it.

        Rows that a fixed site covers weigh nothing.
        """
        problem = self.problem
        squared = np.zeros((len(self.lows), len(boxes)))
        for side in range(boxes.shape[2]):
            apart = np.maximum(
                self.lows[:, side, None] - boxes[:, 1, side], boxes[:, 0, side] - self.highs[:, side, None]
            )
            squared += np.maximum(apart, 0) ** 2
        sizes = problem.outlier_budget.sizes
        unserved = self.squared_to_fixed > radius**2 * (1 + 4 * EPS)
        weights = np.bincount(self.labels, unserved * (1.0 if sizes is None else sizes)).astype(float)
        k = problem.k - problem.fixed_count
        # Coverage lengthens its radius by far more than these sums round.
        reach = radius * self.stretch + self.error
        return Problem(np.sqrt(squared), k, COVERAGE, sample_weight=weights, distance="precomputed", radius=reach)
