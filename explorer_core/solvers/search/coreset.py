"""Coresets: weighted samples whose cost is about that of all the rows, wherever the sites stand."""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.pausing import Work
from explorer_core.solvers import tuning
from explorer_core.solvers.search.cloud import Cloud
from explorer_core.solvers.search.normalisation import Normalisation

# The shares of a coreset that are drawn by each rule. An even draw alone would miss far rows and small clusters.
_EVENLY = 0.5
_BY_COST = 0.4
_BY_CLUSTER = 0.1


def first_size(problem: Problem) -> int:
    """How many of the rows a search looks at, to begin with."""
    n, d = problem.X.shape
    return tuning.coreset_rows(n, d, problem.k)


def is_needed(problem: Problem) -> bool:
    return first_size(problem) < len(problem.X)


def sensitivity_sample(labels: Ints, terms: Array, size: int, rng: np.random.Generator) -> tuple[Ints, Array]:
    """About `size` rows, and how many each stands for. `terms` (n,) is what each row costs in its cluster."""
    n = len(labels)
    sizes = np.bincount(labels)
    odds_by_cluster = size * (_EVENLY / n + _BY_CLUSTER / (len(sizes) * sizes))
    odds = terms * (_BY_COST * size / terms.sum()) + odds_by_cluster[labels]
    rows = np.flatnonzero(rng.random(n) < odds)
    return rows, 1 / np.minimum(odds[rows], 1)


class Coresets:
    """Draws coresets of a problem as normalised clouds, guided by a fair solution."""

    def __init__(
        self, problem: Problem, guide: Solution, normalisation: Normalisation, rng: np.random.Generator
    ) -> None:
        self.problem = problem
        self.normalisation = normalisation
        self._labels = guide.labels
        self._terms = problem.terms(guide.squared / normalisation.unit**2)
        self._rng = rng

    def draw(self, size: int) -> Work[tuple[Array, Cloud]]:
        """About `size` rows, or all if that is not many more: as they are in the data, and as a cloud."""
        points = self.problem.X
        weights = None
        if 2 * size < len(points):
            rows, weights = sensitivity_sample(self._labels, self._terms, size, self._rng)
            points = points[rows]
        cloud = Cloud(self.normalisation.apply(points), self.problem.objective.power, weights)
        yield
        yield from cloud.choose_precision(self._terms.sum(), self.problem.k)
        return points, cloud
