"""Symmetric NMF: min ‖A − UUᵀ‖² over U ≥ 0, for A = XXᵀ and for a Gaussian kernel.

Each method yields U and the share of ‖A‖² that is left, once a step.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import eigh, qr, svd
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.problem.problem import Problem
from explorer_core.relaxations.nmf.projected_gradient import descend
from explorer_core.solvers.seeding import seed_sites

MAX_KERNEL_POINTS = 3_000
_MAX_STEPS = 3_000
_PATIENCE = 50  # steps between checks for progress
_NEIGHBOUR = 7


def of_gram(X: Array, k: int, rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    """AU is X(XᵀU), so no n × n matrix is formed."""
    rows = seed_sites(Problem(X, k), "k-means++", rng)
    scale = float(np.linalg.norm(X)) or 1.0
    X = X / scale
    size = np.linalg.norm(X.T @ X if X.shape[1] < len(X) else X @ X.T) ** 2
    # Well-spread columns of A. From a random start, all columns of U tend to face the same way.
    start = np.maximum(X @ (rows / scale).T, 0)
    for U, share in _factor(lambda U: X @ (X.T @ U), size, start / (np.linalg.norm(start) or 1)):
        yield U * scale, share


def of_kernel(X: Array, k: int, rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    A = kernel(X)
    # From a random start, two columns often share one block while another has none. The leading eigenvectors,
    # turned to face k well-spread points, give each block a column.
    vectors = eigh(A)[1][:, -k:]
    left, _, right = svd(vectors[qr(vectors.T, mode="r", pivoting=True)[1][:k]].T)
    start = np.maximum(vectors @ left @ right, 0) + rng.random((len(X), k)) * 1e-3 / len(X)
    return _factor(lambda U: A @ U, float(np.vdot(A, A)), start)


def kernel(X: Array) -> Array:
    """The degree-normalised Gaussian kernel, (n, n). A point's width is its distance to its seventh neighbour."""
    if len(X) > MAX_KERNEL_POINTS:
        raise InputError(f"The kernel form takes at most {MAX_KERNEL_POINTS:,} points, not {len(X):,}.")
    distances = cdist(X, X)
    to_distinct = np.sort(cdist(X, np.unique(X, axis=0)), axis=1)
    width = to_distinct[:, min(_NEIGHBOUR, to_distinct.shape[1] - 1)]
    width[width == 0] = 1
    A = np.exp(-(distances / width) * (distances / width[:, None]))
    root_degree = np.sqrt(A.sum(axis=1))
    return A / root_degree / root_degree[:, None]


def _factor(times_A: Callable[[Array], Array], size: float, start: Array) -> Iterator[tuple[Array, float]]:
    """`size` is ‖A‖²."""

    def loss(U: Array) -> tuple[float, Array]:
        AU, inner = times_A(U), U.T @ U
        return float(size - 2 * np.vdot(U, AU) + np.vdot(inner, inner)), 4 * (U @ inner - AU)

    earlier = np.inf
    for step, (U, value) in enumerate(descend(start, loss, lambda U: np.maximum(U, 0)), 1):
        yield U, max(value, 0) / (size or 1)
        if step % _PATIENCE == 0:
            if step >= _MAX_STEPS or earlier - value <= 1e-5 * value + 1e-13:
                return
            earlier = value
