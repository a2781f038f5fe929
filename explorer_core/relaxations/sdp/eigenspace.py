"""The SDP's spectral step: projection on {11ᵀ/n + W : 0 ⪯ W ⪯ I, tr W = k − 1, W1 = 0} by a few eigenvectors.

Vectors are rows, in float32. Of a symmetric matrix only the upper triangle is read. With weights, their roots take the
place of the vector 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.blas import ssymm
from scipy.linalg.lapack import spotrf, ssyevd, ssygvd, strtri
from scipy.sparse import csr_array

from explorer_core.arrays import Array, Ints
from explorer_core.solvers.fractional_sites import project_on_capped_simplex

_WIDE = 600  # SciPy's eigensolvers are quicker but hold the interpreter's lock, so past this NumPy's takes over
_INDEPENDENT = 0.05  # the least share of a vector's length, outside those before it, that Cholesky QR is given

Symmetric = Array | Callable[[Array], Array]  # a matrix M, or the function from V to VM


class Subspace:
    """The vectors that are orthogonal to 1 and constant on each group. `groups` (n,) numbers them from 0."""

    def __init__(self, groups: Ints, sample_weight: Array | None = None) -> None:
        n = len(groups)
        weights = np.ones(n) if sample_weight is None else sample_weight
        sizes = np.bincount(groups, weights)
        self.groups = groups
        self.dimension = len(sizes) - 1
        self.level = np.sqrt(weights / weights.sum()).astype(np.float32)  # the unit vector that every Z keeps
        self._level_by_group = np.sqrt(sizes / sizes.sum())[:, None]
        self._shares = np.sqrt(weights / sizes[groups])  # each point's entry in its group's unit vector
        self._gather = csr_array((self._shares, (groups, np.arange(n))))
        self._joined = np.flatnonzero(np.bincount(groups)[groups] > 1)
        same = groups[self._joined, None] == groups[self._joined]
        self._blend = (same * np.outer(self._shares[self._joined], self._shares[self._joined])).astype(np.float32)

    @cached_property
    def whole(self) -> Array:
        """An orthonormal basis (dimension, n)."""
        return self.basis(np.zeros((self.dimension, len(self.groups))))

    def project(self, B: Array) -> Array:
        """Overwrite B (w, n) with its part in the space."""
        if len(self._joined):
            B[:, self._joined] = B[:, self._joined] @ self._blend
        B -= (B @ self.level)[:, None] * self.level
        return B

    def basis(self, B: Array) -> Array:
        """Orthonormal vectors of the space that span B's part in it, filled up to as many as B's if they can be."""
        Q = np.linalg.qr(np.hstack([self._level_by_group, self._gather @ B.T]))[0]
        return np.ascontiguousarray(Q[self.groups, 1:].T * self._shares, dtype=np.float32)

    def orthonormal(self, B: Array) -> Array:
        """Return `basis(B)` up to signs, by the quicker Cholesky QR where B is well conditioned. Overwrites B."""
        gram = self.project(B) @ B.T
        lower, failed = spotrf(gram, lower=True)
        if failed or (lower.diagonal() ** 2 < _INDEPENDENT**2 * gram.diagonal()).any():
            return self.basis(B)
        return strtri(lower, lower=True)[0] @ B


@dataclass(frozen=True, eq=False)
class LowRank:
    """Z = uuᵀ + Vᵀ diag(values) V, for u = `level` and the first r = len(values) of the orthonormal rows of V."""

    V: Array
    values: Array
    level: Array

    def factor(self) -> Array:
        """Return F (n, r + 1) with Z = FFᵀ, in column order."""
        n, r = self.V.shape[1], len(self.values)
        F = np.empty((r + 1, n), dtype=np.float32)
        F[0] = self.level
        np.multiply(self.V[:r], np.sqrt(self.values)[:, None], out=F[1:])
        return F.T

    def dense(self) -> Array:
        F = self.factor()
        return F @ F.T.copy()  # without the copy NumPy takes a slower, symmetric route


def nearest_low_rank(M: Array, V: Array, space: Subspace, k: int, spare: int) -> LowRank:
    """The projection of M (n, n), as far as one Rayleigh–Ritz step from V can see it, and `spare` more vectors."""
    ritz, turn, B = rayleigh_ritz(M, V, space)
    values = project_on_capped_simplex(ritz.astype(float), k - 1).astype(np.float32)
    rank = np.count_nonzero(values)
    return LowRank(np.ascontiguousarray(turn[: rank + spare]) @ B, values[:rank], space.level)


def rayleigh_ritz(M: Symmetric, V: Array, space: Subspace) -> tuple[Array, Array, Array]:
    """Return M's Ritz values on the span of V and VM, largest first, then Q and B with the Ritz vectors in QB."""
    w = len(V)
    if 2.5 * w >= space.dimension:
        return _on_basis(M, space.whole)
    MV = space.project(_times(V, M))
    R = MV - (MV @ V.T) @ V
    R /= np.sqrt(np.einsum("ij,ij->i", R, R) + 1e-20)[:, None]
    B = space.project(np.concatenate([V, R]))
    if 2 * w <= _WIDE:
        gram = B @ B.T
        gram.ravel()[w * (2 * w + 1) :: 2 * w + 1] += 1e-3  # lets the residuals depend on each other
        values, turn, failed = ssygvd(np.concatenate([MV, _times(B[w:], M)]) @ B.T, gram)
        if not failed:
            return values[::-1], turn.T[::-1], B
    return _on_basis(M, space.basis(B))


def _on_basis(M: Symmetric, B: Array) -> tuple[Array, Array, Array]:
    return *eigenpairs(_times(B, M) @ B.T), B


def eigenpairs(H: Array) -> tuple[Array, Array]:
    """Return a small symmetric matrix's eigenvalues, largest first, and its eigenvectors as rows."""
    if len(H) <= _WIDE:
        values, turn, failed = ssyevd(H)
    if len(H) > _WIDE or failed:
        values, turn = np.linalg.eigh(H)
    return values[::-1], turn.T[::-1]


def _times(V: Array, M: Symmetric) -> Array:
    return M(V) if callable(M) else ssymm(1.0, M.T, V.T, lower=True).T
