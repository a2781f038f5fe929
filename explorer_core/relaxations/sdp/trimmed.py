"""ADMM for the SDP of k-means with outliers, in which each row of Z adds up to the part of its point that is kept.

Those sums leave the spectral set, which becomes {0 ⪯ Z ⪯ I, tr Z = k}, and join the cuts in the other set. Each step
first improves their multipliers and folds them into the costs and the state. The rest is a step of `Admm`.
"""

import numpy as np
from scipy.linalg.blas import ssymv, ssyr2

from explorer_core.arrays import Array
from explorer_core.checker import trimmed_sdp_dual
from explorer_core.checker.sdp_dual import Multipliers
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import members
from explorer_core.problem.trimming import OUTLIER
from explorer_core.relaxations.sdp.admm import RHO, SPARE, Admm
from explorer_core.relaxations.sdp.cuts import relative_roots
from explorer_core.relaxations.sdp.eigenspace import LowRank, Subspace

_LEAST_SUPPORT = 0.25  # of an average cluster: an outlier's row of Z has next to no entries, but may gain them at once


class WholeSpace(Subspace):
    """All vectors: no direction is kept by every Z."""

    def __init__(self, n: int) -> None:
        super().__init__(np.arange(n))
        self.dimension = n
        self.level = np.zeros(n, dtype=np.float32)

    def basis(self, B: Array) -> Array:
        return np.ascontiguousarray(np.linalg.qr(B.T)[0].T, dtype=np.float32)


class TrimmedAdmm(Admm):
    """The solver's state. `of_rows` (n,) are the multipliers of the rows' sums, and `certified` those of `bound`.

    It does not branch. `k` is one more than the number of sites, as `Admm` counts the direction that every Z keeps.
    """

    gain = 0.0  # what the clusters take off the `certified` multipliers

    def _begin(self, costs: Array, start: Clustering) -> None:
        """Start from the clustering's Z, and from multipliers that would prove it optimal if it had no close rival."""
        problem = self.problem = start.problem
        weights = problem.weights
        self.k = start.k + 1
        self.space = WholeSpace(self.n)
        self.roots = relative_roots(weights)
        shares = np.zeros((start.k, self.n), dtype=np.float32)
        widest = 0.1 * self.unit / self.n  # the largest scatter of a cluster along one direction
        for j, rows in enumerate(members(start.labels, start.k)):
            if len(rows):
                shares[j, rows] = np.sqrt(weights[rows] / weights[rows].sum())
                offsets = (problem.X[rows] - start.solution.sites[j]) * np.sqrt(weights[rows, None])
                widest = max(widest, np.linalg.norm(offsets, 2) ** 2)
        of_rows = (problem.terms(start.solution.squared) + widest * (shares**2).sum(axis=0)) / self.unit
        budget = problem.outlier_budget
        of_rows[start.labels == OUTLIER] += widest * start.k / self.n / self.unit
        self.of_rows = self.certified = np.minimum(of_rows, budget.caps(budget.price(of_rows)))
        self.rho = self._first_rho = float(RHO * widest / self.unit)
        sums = np.outer(self.of_rows / self.roots, self.roots).astype(np.float32) / 2
        costs = costs - sums - sums.T
        Z = shares.T @ shares
        self.T, self.costs = np.triu(np.where(Z > 0, Z, np.minimum(-costs, 0) / self.rho)), np.triu(costs)
        guess = np.vstack([shares, self.rng.standard_normal((SPARE, self.n))])
        self.Z = LowRank(self.space.basis(guess), np.ones(start.k, dtype=np.float32), self.space.level)

    def _step(self, M: Array) -> None:
        self._improve_row_multipliers()
        super()._step(M)

    def _improve_row_multipliers(self) -> None:
        """Take a step towards the multipliers under which each row of Y adds up to 1, less its part set aside."""
        roots = self.roots
        weights = roots**2
        Y = self._projection()
        missing = 1 - ssymv(1.0, Y.T, roots, lower=True) / roots
        support = ssymv(1.0, np.sign(Y, out=Y).T, weights, lower=True)
        # How far a multiplier must rise for its row's sum to rise by 1.
        stiffness = self.rho * weights / np.maximum(support, _LEAST_SUPPORT * weights.sum() / self.k)
        levels = self.of_rows / stiffness + missing
        budget = self.problem.outlier_budget
        aside, _ = budget.fractions(levels, budget.charges / stiffness.astype(float))
        of_rows = np.maximum(levels - aside, 0) * stiffness
        rise = ((of_rows - self.of_rows) / roots).astype(np.float32)
        ssyr2(0.5 / self.rho, rise, roots, lower=True, a=self.T.T, overwrite_a=True)
        ssyr2(-0.5, rise, roots, lower=True, a=self.costs.T, overwrite_a=True)
        self.of_rows = of_rows

    @property
    def step_work(self) -> float:
        return super().step_work + 3 * self.n**2

    def _estimate(self) -> float:
        return super()._estimate() + self.problem.outlier_budget.relaxed_total(self.of_rows) * self.unit

    def _primal(self) -> tuple[float, float]:
        _, negative = super()._primal()
        Z = self.Z.dense()
        folded = 2 * np.einsum("ij,ij->i", Z, self.costs).sum(dtype=float) - Z.diagonal() @ self.costs.diagonal()
        return float(folded + self.of_rows @ (Z @ self.roots / self.roots)) * self.unit, negative

    def _record(self, multipliers: Multipliers) -> None:
        gain = trimmed_sdp_dual.gain(self.problem, self.distances, multipliers, self.of_rows)
        value = trimmed_sdp_dual.value(self.problem, self.of_rows * self.unit, gain)
        if value > self.bound:
            self.bound, self.multipliers, self.certified, self.gain = value, multipliers, self.of_rows, gain
