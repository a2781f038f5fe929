"""From a relaxed Z to a clustering: cluster the rows of ZX, then polish on X."""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.runtime.pausing import Work, pausing_to_last
from explorer_core.solvers.lloyd import rounds
from explorer_core.solvers.search.cloud import PointSet
from explorer_core.solvers.search.descent import descend, settle
from explorer_core.solvers.search.normalisation import normalisation_for

_LOST = 1e-5  # a row of Z that sums to less belongs to a point so light that float32 has lost it


class Rounding:
    """Rounds any number of Z for the incumbent's problem, and offers it each clustering that comes of them."""

    def __init__(self, incumbent: Incumbent) -> None:
        self.incumbent = incumbent
        self.rng = np.random.default_rng(0)
        start = incumbent.best
        self.normalisation = normalisation_for(start.problem.X, start.solution.sites)
        weights = start.problem.weights
        self.mean_weight = float(weights.mean())
        self.weights = None if start.problem.sample_weight is None else weights / self.mean_weight
        self.point_set = PointSet(self.normalisation.apply(start.problem.X), 2, self.weights)

    def rounded(self, F: Array, tries: int = 1) -> Work[Clustering]:
        """A clustering for Z = FFᵀ. A partition's own Z gives that partition, or a cheaper one."""
        F = F.astype(float)
        k = self.incumbent.problem.k
        cost = self.incumbent.cost / self.mean_weight / self.normalisation.unit**2
        # Z1 = 1 holds only to float32, so rows are averaged by their own sums.
        weighted = F if self.weights is None else F * np.sqrt(self.weights)[:, None]
        sums = (F @ weighted.sum(axis=0))[:, None]
        averages = np.divide(F @ (weighted.T @ self.point_set.Y), sums, out=self.point_set.Y.copy(), where=sums > _LOST)
        blurred = PointSet(averages, 2, self.weights)
        found = []
        yield from blurred.choose_precision(cost, k)
        yield from self.point_set.choose_precision(cost, k)
        for _ in range(tries):
            sites, _ = yield from descend(blurred, blurred.Y[_anchors(F, k, self.rng)], 1e-4)
            sites, _ = yield from settle(self.point_set, sites)
            found.append((yield from self.polished(self.normalisation.undo(sites))))
        return min(found, key=lambda clustering: clustering.cost)

    def polished(self, sites: Array) -> Work[Clustering]:
        """The clustering at which Lloyd's loop comes to rest."""
        problem = self.incumbent.problem
        step = yield from pausing_to_last(rounds(problem, sites))
        found = Clustering.at(problem, step.sites)
        self.incumbent.offer(found.solution.sites, found.cost)
        return found


def _anchors(F: Array, k: int, rng: np.random.Generator) -> list[int]:
    """k rows of F, each drawn by how little of it lies in the span of those before.

    Rows of a partition's F are equal within a cluster and orthogonal between clusters, so each cluster gets one.
    """
    lengths, directions, rows = np.einsum("ij,ij->i", F, F) + 1e-30, np.zeros((k, F.shape[1])), []
    rest = lengths.copy()
    for direction in directions:
        odds = rest * (rest / lengths) ** 2
        rows.append(int(rng.choice(len(F), p=odds / odds.sum())))
        new = F[rows[-1]] - directions @ F[rows[-1]] @ directions
        direction[:] = new / (np.linalg.norm(new) + 1e-30)
        rest = np.maximum(rest - (F @ direction) ** 2, 1e-30)
    return rows
