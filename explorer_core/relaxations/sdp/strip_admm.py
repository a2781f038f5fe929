"""The ADMM of admm.py, tuned for the SDP with no cuts, branches or weights. Tests compare the two.

Matrices are stored as strips, a step takes one product with the matrix in place of two, and the bound is proven by a
Cholesky factorisation in place of an eigensolve. That bound has no `Multipliers`, so proofs do not use this solver.
"""

from collections.abc import Iterator
from functools import partial
from typing import Self

import numpy as np
from scipy.linalg.blas import saxpy, sgemm
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.checker.sdp_cholesky import LowRankCeiling, cholesky_bound
from explorer_core.checker.sdp_dual import pair_costs
from explorer_core.problem.clustering import Clustering
from explorer_core.relaxations.sdp import strips
from explorer_core.relaxations.sdp.admm import RELAX, RHO, RHO_LEAST, RHO_MOST
from explorer_core.relaxations.sdp.eigenspace import LowRank, Subspace, eigenpairs, rayleigh_ritz
from explorer_core.runtime.resumable import Work
from explorer_core.runtime.threads import BEAT, run_in_thread
from explorer_core.solvers.fractional_sites import project_on_capped_simplex

SPARE = 8  # eigenvectors followed beyond Z's rank: power iteration needs more of them than Rayleigh–Ritz does
WARM_UP = 12  # steps at admm.py's first ρ, which lets the multipliers grow. Z is too rough to judge by until then
RHO_WARM = 2.5  # times that ρ, after the warm-up
RHO_PACE = 50  # steps for each further multiple that ρ may reach: if it rises sooner, the bound lags
SHIFT = 0.2  # times that ρ: about half the size of the most negative eigenvalue of E
_TRIES = 10  # of the factorisation, each with 4 times the slack
_SINGLE = float(np.finfo(np.float32).eps)  # covers rounding the costs to float32, and the distances before that


class StripAdmm:
    """The solver's state: the strips of T and of the pairs' costs, and Z. `bound` is the best certified so far."""

    def __init__(self, start: Clustering) -> None:
        """`start` costs more than 0, and sets the unit."""
        X = np.ascontiguousarray(start.problem.X)
        self.n, self.k, self.unit = len(X), start.k, start.cost
        self.bound = 0.0
        self.steps = 0
        self.rng = np.random.default_rng(0)
        self.space = Subspace(np.arange(self.n))
        self.spans = strips.spans(self.n)
        self.costs = [
            pair_costs(cdist(X[rows], X[columns], "sqeuclidean"), self.unit).astype(np.float32)
            for rows, columns in self.spans
        ]
        self._begin(start)
        buffer = np.empty(self.T[0].size, dtype=np.float32)
        self._scratch = [buffer[: T.size].reshape(T.shape) for T in self.T]
        guess = np.vstack([np.eye(self.k)[1:, start.labels], self.rng.standard_normal((2 * SPARE, self.n))])
        self.Z = LowRank(self.space.basis(guess), np.ones(self.k - 1, dtype=np.float32), self.space.level)

    def _begin(self, start: Clustering) -> None:
        """Set T and ρ as admm.py's `_first_state` does, from the residuals in place of n × n matrices."""
        labels = start.labels
        residuals = (start.problem.X - start.sites[labels]) / self.unit**0.5
        scatter = max(float(np.linalg.norm(residuals[labels == j], 2)) ** 2 for j in np.unique(labels))
        shares = (1 / np.bincount(labels)[labels]).astype(np.float32)
        self._base_rho = RHO * max(scatter, 0.1 / self.n)
        self._shift = SHIFT * self._base_rho
        self.rho = self._base_rho
        duals = (((residuals**2).sum(axis=1) + scatter * shares) / 2).astype(np.float32)
        self.T = []
        for (rows, columns), costs in zip(self.spans, self.costs, strict=True):
            T = np.minimum(duals[rows, None] + duals[columns] - costs, 0) / self.rho
            np.copyto(T, shares[rows, None], where=labels[rows, None] == labels[columns])
            self.T.append(T)

    @classmethod
    def starting(cls, start: Clustering) -> Work[Self]:
        n, d = start.problem.X.shape
        solver = yield from run_in_thread(partial(cls, start), n**2 * (8 + d / 2))
        yield from solver.advance(WARM_UP)
        solver._set_rho(RHO_WARM * solver.rho)
        return solver

    @property
    def step_work(self) -> float:
        """The nanoseconds that one step takes, roughly."""
        width = len(self.Z.V)
        return self.n**2 * (1 + width / 24) + width**2 * (200 + width / 2 + self.n / 8)

    @property
    def certify_work(self) -> float:
        """The nanoseconds that `certify` takes, roughly."""
        return self.n**3 / 80 + 8 * self.step_work

    def advance(self, steps: int) -> Work[None]:
        def run(count: int) -> None:
            for _ in range(count):
                self._step()

        while steps:
            count = min(steps, max(1, int(BEAT / 2 / self.step_work)))
            yield from run_in_thread(partial(run, count), count * self.step_work)
            steps -= count

    def _step(self) -> None:
        """T += RELAX · (Z − max(T, 0)), where Z is the spectral projection of M = |T| − costs / ρ."""
        self.Z = self._power_step(self.space.project(strips.product(self._reflect(), self.Z.V)))
        F = self.Z.factor()
        by_rows = np.ascontiguousarray(F)
        for (rows, columns), T in zip(self.spans, self.T, strict=True):
            sgemm(RELAX, F[columns], by_rows[rows].T, 1 - RELAX / 2, T.T, overwrite_c=True)
        self.steps += 1

    def _reflect(self) -> Iterator[Array]:
        """Yield the strips of M, and meanwhile take the multiple of |T| from T that the step needs."""
        for T, costs, M in zip(self.T, self.costs, self._scratch, strict=True):
            flat = np.abs(T, out=M).ravel()
            saxpy(flat, T.ravel(), a=-RELAX / (2 - RELAX))
            saxpy(costs.ravel(), flat, a=-1 / self.rho)
            yield M

    def _power_step(self, VM: Array) -> LowRank:
        """Project M by one step of subspace iteration from Z's vectors V.

        That is enough because most of M's eigenvalues lie near 0, far below those that Z keeps. The shift stops the
        few negative ones from crowding in.
        """
        V = self.Z.V
        ritz, turn = eigenpairs(VM @ V.T)
        values = project_on_capped_simplex(ritz.astype(float), self.k - 1).astype(np.float32)
        rank = int(np.count_nonzero(values))
        self._shift = max(SHIFT * self._base_rho, 0.9 * self._shift, -1.5 * float(ritz[-1]) * self.rho)
        width = min(max(rank + SPARE, len(V) - 1), self.space.dimension)
        W = np.ascontiguousarray(turn[:width]) @ (VM + self._shift / self.rho * V)
        if width > len(W):
            W = np.vstack([W, self.rng.standard_normal((width - len(W), self.n), dtype=np.float32)])
        return LowRank(self.space.orthonormal(W), values[:rank], self.space.level)

    def balance(self, cost: float, estimate: float) -> None:
        """Raise ρ while Z's own cost is below the bound's estimate, and lower it otherwise."""
        rho = self.rho * (1.5 if cost < estimate else 1 / 1.3)
        most = min(RHO_MOST, RHO_WARM + self.steps / RHO_PACE)
        self._set_rho(min(max(rho, RHO_LEAST * self._base_rho), most * self._base_rho))

    def _set_rho(self, rho: float) -> None:
        for T, negative in zip(self.T, self._scratch, strict=True):
            saxpy(np.minimum(T, 0, out=negative).ravel(), T.ravel(), a=self.rho / rho - 1)
        self.rho = rho

    def _multipliers(self) -> Iterator[Array]:
        """Yield the strips of N = ρ · max(−T, 0). Each overwrites the one before."""
        for T, N in zip(self.T, self._scratch, strict=True):
            yield np.maximum(np.multiply(T, -self.rho, out=N), 0, out=N)

    def _times_dual(self, V: Array) -> Array:
        """Return VE, for E = N − costs."""
        pairs = zip(self._multipliers(), self.costs, strict=True)
        return strips.product((np.subtract(N, costs, out=N) for N, costs in pairs), V)

    def _leading(self, V: Array) -> tuple[Array, Array]:
        """Return E's leading Ritz values and vectors, one step better than V."""
        values, turn, B = rayleigh_ritz(self._times_dual, V, self.space)
        return values.astype(float), np.ascontiguousarray(turn[: len(V)]) @ B

    def estimate(self) -> Work[float]:
        """What `certify` would give, or more: Ritz values can miss eigenvalues."""
        return run_in_thread(self._estimate, 3 * self.step_work)

    def _estimate(self) -> float:
        values, _ = self._leading(self.Z.V)
        mean = self._times_dual(np.ones((1, self.n), dtype=np.float32)).mean(dtype=float)
        return -float(mean + values[: self.k - 1].sum()) * self.unit

    def primal(self) -> Work[tuple[float, float]]:
        """Return Z's own cost, and its negative part as a share of its norm. The cost bounds nothing."""
        return run_in_thread(self._primal, self.step_work)

    def _primal(self) -> tuple[float, float]:
        F = self.Z.factor()
        cost = (strips.product(self.costs, F.T) * F.T).sum(dtype=float)
        negative = sum(
            strips.squared_norm(np.minimum(np.matmul(F[rows], F[columns].T, out=Z), 0, out=Z))
            for (rows, columns), Z in zip(self.spans, self._scratch, strict=True)
        )
        return float(cost) * self.unit, (max(negative, 0) / (1 + float(self.Z.values @ self.Z.values))) ** 0.5

    def certify(self, tolerance: float) -> Work[None]:
        """Raise `bound` if the present multipliers can, to within about `tolerance` of the unit of what they prove."""
        sums = yield from run_in_thread(
            lambda: self._times_dual(np.ones((1, self.n), dtype=np.float32))[0].astype(float), self.step_work
        )
        V, total = self.Z.V, -np.inf
        for _ in range(_TRIES):
            for _ in range(_TRIES):
                values, V = yield from run_in_thread(partial(self._leading, V), 2 * self.step_work)
                before, total = total, values[: self.k - 1].sum()
                if total - before < tolerance / 2:
                    break
            ceiling = _ceiling(values[: self.k - 1], V[: self.k - 1], sums, tolerance / self.k)
            pairs = zip(self.costs, self._multipliers(), strict=True)
            value = yield from run_in_thread(partial(cholesky_bound, pairs, self.k, ceiling), self.n**3 / 80)
            if value is not None:
                self.bound = max(self.bound, value * (1 - _SINGLE) * self.unit)
                return
            tolerance *= 4


def _ceiling(values: Array, V: Array, sums: Array, slack: float) -> LowRankCeiling:
    """Build the matrix that lies `slack` above E, if these are E's k − 1 leading eigenpairs and its row `sums`."""
    least = values[-1]
    a = (sums - (sums.mean() + least) / 2) / len(sums)  # makes 1 an eigenvector of E − a1ᵀ − 1aᵀ, for `least`
    return LowRankCeiling(float(least + slack), V.T * np.sqrt(values - least), a)
