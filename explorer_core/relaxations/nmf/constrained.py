"""NMF with two of k-means' constraints put back: max ‖XᵀU‖² over U ≥ 0, UUᵀ1 = 1, ‖U‖² = k.

The nonnegative low-rank method of Zhuang, Chen, Yang and Zhang (arXiv 2305.18436), by an augmented Lagrangian.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from explorer_core.arrays import Array
from explorer_core.relaxations.nmf.projected_gradient import descend

_ROUNDS = 60
_STEPS = 100  # between updates of the multipliers
_PENALTY = 100  # over n, on the square of a row sum's error: X is scaled to a norm of 1
_FEASIBLE = 1e-4  # the error in a row sum, and...
_AT_REST = 1e-3  # ...the move of U in a round, below which the rounds end


def constrained(X: Array, k: int, rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    """Yields U (n, 2k) and its relaxed cost Σ‖x‖² − ‖XᵀU‖² for centred X, once a step. That cost is no bound."""
    X = X - X.mean(axis=0)
    scale = float(np.linalg.norm(X, 2)) or 1.0
    X = X / scale
    penalty = _PENALTY / len(X)
    multipliers = np.zeros(len(X))
    total = np.vdot(X, X)
    project = partial(_on_sphere, k=k)
    U = project(rng.random((len(X), 2 * k)))
    for _ in range(_ROUNDS):
        before = U
        steps = descend(before, partial(_lagrangian, X, multipliers, penalty), project)
        for _ in range(_STEPS):
            U = next(steps)[0]
            yield U, float(total - np.linalg.norm(X.T @ U) ** 2) * scale**2
        excess = U @ U.sum(axis=0) - 1
        if abs(excess).max() < _FEASIBLE and np.linalg.norm(U - before) < _AT_REST:
            return
        multipliers = multipliers + penalty * excess


def _lagrangian(X: Array, multipliers: Array, penalty: float, U: Array) -> tuple[float, Array]:
    sums, inner = U.sum(axis=0), X.T @ U
    excess = U @ sums - 1
    pull = multipliers + penalty * excess
    value = (multipliers + penalty / 2 * excess) @ excess - np.vdot(inner, inner)
    return float(value), pull[:, None] * sums + pull @ U - 2 * X @ inner


def _on_sphere(U: Array, k: int) -> Array:
    """The nearest U ≥ 0 with ‖U‖² = k. If no entry is positive, it lies along the largest."""
    positive = np.maximum(U, 0) if U.max() > 0 else (U.max() == U) * 1.0
    return positive * (np.sqrt(k) / np.linalg.norm(positive))
