"""The SDP's dual bound of sdp_dual.py for a matrix too large to hold whole, by one Cholesky factorisation in strips.

If A = tI + GGᵀ + a1ᵀ + 1aᵀ − E is positive semidefinite, then ⟨E, Z⟩ ≤ tk + ‖G‖² + 2Σa for every partition, since
0 ⪯ Z ⪯ I, Z1 = 1 and tr Z = k. The solver proposes t, G and a from E's leading eigenvectors, and nothing here trusts
them. A symmetric matrix comes as strips: runs of its rows, each from the diagonal to the last column.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dgemm, dtrsm
from scipy.linalg.lapack import dpotrf

from explorer_core.arrays import Array
from explorer_core.checker.float_errors import EPS

_STEPS = 16  # more than the operations that form an entry of A and the bound, each of which errs by EPS


@dataclass(frozen=True, eq=False)
class LowRankCeiling:
    """The matrix tI + GGᵀ + a1ᵀ + 1aᵀ, for G (n, r) and a (n,) in float64, which is claimed to be ⪰ E."""

    t: float
    G: Array
    a: Array


def cholesky_bound(strips: Iterable[tuple[Array, Array]], k: int, ceiling: LowRankCeiling) -> float | None:
    """A lower bound on ⟨C, Z⟩ over the partitions into k, or None if the ceiling is not above E = N − C.

    `strips` pairs those of the costs C and of the multipliers N ≥ 0. Entries below the diagonal do not count.
    """
    t, G, a = ceiling.t, ceiling.G, ceiling.a
    n = len(a)
    left, right = np.column_stack([G, a, np.ones(n)]), np.column_stack([G, np.ones(n), a])
    done: list[Array] = []  # the strips of R, for A = RᵀR, transposed so that their last rows lie together in memory
    squares = trace = 0.0
    for costs, multipliers in strips:
        height, width = costs.shape
        if not multipliers.min() >= 0:
            raise ValueError("A multiplier is negative.")
        A = np.subtract(costs.T, multipliers.T, dtype=float, order="C")
        squares += 2 * float(np.vdot(A, A))
        A = dgemm(1.0, left[-width:][:height].T, right[-width:].T, 1.0, A.T, trans_a=True, overwrite_c=True)
        A[np.diag_indices(height)] += t
        trace += float(A.trace())
        for R in done:
            A = dgemm(-1.0, R[-width:][:height].T, R[-width:].T, 1.0, A, trans_a=True, overwrite_c=True)
        corner, failed = dpotrf(A[:, :height])
        if failed or not np.isfinite(corner).all():
            return None
        done.append(dtrsm(1.0, corner, A[:, height:], trans_a=True, overwrite_b=True).T)
    # A factorisation that runs to its end is exact for a matrix within (n + 1) EPS tr A of A, in norm. The other terms
    # are the norms of what A was added up from.
    weight = float(np.vdot(G, G))
    norm = 1 + trace + squares**0.5 + abs(t) + weight + 2 * n**0.5 * float(np.linalg.norm(a))
    return -(t * k + weight + 2 * float(a.sum())) - _STEPS * EPS * k * (n + G.shape[1]) * norm
