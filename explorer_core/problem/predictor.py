"""The rule by which new points get a cluster. The estimator and saved models both label rows through it."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.embeddings.shape import Shape
from explorer_core.problem.metrics import Metric
from explorer_core.problem.objectives import Objective
from explorer_core.problem.problem import TRACE_WEIGHT, Problem
from explorer_core.problem.solution import Solution
from explorer_core.problem.trimming import OUTLIER


@dataclass(frozen=True, eq=False)
class Predictor:
    """The k `sites` of a clustering, in the space where its `metric` measures: by connection, the embedding `shape`.

    Limits on size leave `offsets` (k,), which move the borders between the clusters. A row farther than
    `outlier_distance` from every site gets the label −1, and costs nothing.
    """

    sites: Array
    metric: Metric
    objective: Objective
    offsets: Array | None = None
    shape: Shape | None = None
    outlier_distance: float | None = None

    @classmethod
    def of(cls, result: Clustering) -> "Predictor":
        problem = result.problem
        shape = None if problem.metric.keeps_columns else cast(Shape, problem.embedding)
        solution = result.solution
        return cls(solution.sites, problem.metric, problem.objective, solution.offsets, shape, result.outlier_distance)

    def problem(self, X: Array, sample_weight: Array | None = None) -> Problem:
        """Return the problem whose rows are the points X (n, d), put in the space of the sites."""
        points = self.metric.validate(X, "X")
        if self.shape:
            return Problem(self.shape.place(points), len(self.sites), self.objective, sample_weight=sample_weight)
        problem = Problem(points, len(self.sites), self.objective, False, sample_weight, self.metric.name)
        if self.outlier_distance is not None and self.metric.may_lack_routes:  # a row with no route is an outlier
            return problem
        return self.metric.with_sites(problem, None, None)

    def assign(self, problem: Problem, weights: Array | None = None, demand: Array | None = None) -> Solution:
        """Send each row of the problem to its nearest site or, with offsets, where rᵖ + offset is least.

        If the rows' `weights` and `demand` (n,) differ, each offset counts demand / weight times.
        """
        if self.outlier_distance is not None:
            nearest = problem.assign(self.sites)
            beyond = nearest.squared > self.outlier_distance**2
            cost = problem.total(np.where(beyond, 0, nearest.squared))
            return Solution(self.sites, np.where(beyond, OUTLIER, nearest.labels), nearest.squared, cost)
        if self.offsets is None:
            return problem.assign(self.sites)
        weights = np.ones(len(problem.X)) if weights is None else weights
        ratio = 1 if demand is None else demand / np.maximum(weights, TRACE_WEIGHT * weights.mean())
        labels = np.zeros(len(weights), dtype=np.intp)
        least = np.full(len(weights), np.inf)
        for j, (site, offset) in enumerate(zip(self.sites, self.offsets, strict=True)):  # (k, n) may not fit in memory
            costs = self.objective.terms(problem.squared_to(site)) + ratio * offset
            labels[costs < least] = j
            least = np.minimum(least, costs)
        return problem.labelled(self.sites, labels)
