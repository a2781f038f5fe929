"""Coresets: small weighted sets that stand for all the rows, by sensitivity sampling or by bisection."""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.problem.trimming import OUTLIER
from explorer_core.runtime.resumable import Work
from explorer_core.solvers import tuning
from explorer_core.solvers.search.flat_problem import FlatProblem
from explorer_core.solvers.search.point_set import PointSet, SpherePointSet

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


def sensitivity_sample(
    labels: Ints, terms: Array, size: int, rng: np.random.Generator, weights: Array | None = None
) -> tuple[Ints, Array]:
    """Draw about `size` rows, and the weight that each stands for.

    `terms` (n,) is what each row costs in its cluster, and the mean of the rows' `weights` (n,) is 1.
    """
    n = len(labels)
    # By weight alone, a few heavy rows would crowd out the rest.
    shares = None if weights is None else (weights + 1) / 2
    sizes = np.bincount(labels, shares)
    odds_by_cluster = size * (_EVENLY / n + _BY_CLUSTER / (len(sizes) * np.where(sizes > 0, sizes, 1)))
    odds = odds_by_cluster[labels] if shares is None else odds_by_cluster[labels] * shares
    odds += terms * (_BY_COST * size / terms.sum())
    rows = np.flatnonzero(rng.random(n) < odds)
    return rows, (1 if weights is None else weights[rows]) / np.minimum(odds[rows], 1)


class Coresets:
    """Draws coresets of a problem as point sets in flat space, guided by a fair solution."""

    def __init__(self, flattening: FlatProblem, guide: Solution, rng: np.random.Generator) -> None:
        self.flattening = flattening
        self.problem = problem = flattening.problem
        self._labels = guide.labels
        self._weights = None
        self._terms = problem.objective.terms(guide.squared / flattening.unit**2)
        if problem.sample_weight is not None:
            self._weights = problem.sample_weight / problem.sample_weight.mean()  # so that any fit float32
            self._terms = self._terms * self._weights
        self._outliers = np.flatnonzero(guide.labels == OUTLIER)
        if len(self._outliers):  # they are drawn as one more cluster, and no likelier than the dearest other row
            self._terms[self._outliers] = self._terms[guide.labels != OUTLIER].max()
            self._labels = guide.labels + 1
        self._rng = rng

    def draw(self, size: int) -> Work[tuple[Array, PointSet]]:
        """Draw about `size` rows, or all if that is not many more: as they are in the data, and as a point set."""
        flattening = self.flattening
        rows: Ints | slice = slice(None)
        weights = self._weights
        is_sample = 2 * size < len(self.problem.X)
        outliers = self.problem.outlier_budget if self.problem.outliers else None
        if is_sample:
            rows, weights = sensitivity_sample(self._labels, self._terms, size, self._rng, weights)
            if outliers is not None:
                stands_for = weights if self._weights is None else weights / self._weights[rows]
                outliers = outliers.for_sample(rows, stands_for, self._outliers)
        contents = (flattening.points(rows), self.problem.objective.power, weights, flattening.caps(rows))
        is_curved = self.problem.metric.is_curved
        point_set = SpherePointSet(flattening.sphere, *contents) if is_curved else PointSet(*contents)
        point_set.is_sample = is_sample
        point_set.outliers = outliers
        yield
        yield from point_set.choose_precision(self._terms.sum(), self.problem.k)
        return self.problem.X[rows], point_set


def refined(points: Array, labels: Ints, count: int, weights: Array | float = 1.0) -> Work[tuple[Ints, Ints]]:
    """Cut the groups of `points` (n, q) with the most scatter in two, until there are `count` or none can be cut.

    Returns the new labels, and for each new group the old one that it came from.
    """
    columns = np.ascontiguousarray(points.T)
    labels = labels.copy()
    parents = np.arange(labels.max() + 1)
    while (m := len(parents)) < count:
        sizes = np.bincount(labels)
        means = []
        scatter = []
        for column in columns:
            means.append(np.bincount(labels, column) / sizes)
            scatter.append(np.bincount(labels, weights * (column - means[-1][labels]) ** 2))
            yield
        side = np.argmax(scatter, axis=0)
        widest = np.max(scatter, axis=0)
        beyond = points[np.arange(len(points)), side[labels]] > np.array(means)[side, np.arange(m)][labels]
        moved = np.bincount(labels, beyond)
        widest[(moved == 0) | (moved == sizes)] = 0
        cut = np.argsort(-widest)[: min(count - m, max(2 * m // 3, 1), np.count_nonzero(widest))]
        if not len(cut):
            break
        child = np.arange(m)
        child[cut] = m + np.arange(len(cut))
        labels = np.where(beyond, child[labels], labels)
        parents = np.concatenate([parents, parents[cut]])
        yield
    return labels, parents
