"""NMF with two of k-means' constraints put back: max ‖XᵀU‖² over U ≥ 0, UUᵀ1 = 1, ‖U‖² = k.

The nonnegative low-rank method of Zhuang, Chen, Yang and Zhang (arXiv 2305.18436), by an augmented Lagrangian.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from explorer_core.arrays import Array
from explorer_core.relaxations.nmf.projected_gradient import descend

_ROUNDS = 60
_STEPS = 100  # between updates of the multipliers


def constrained(X: Array, k: int, rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    """Yields U (n, 2k) and its relaxed cost Σ‖x‖² − ‖XᵀU‖² for centred X, once a step. That cost is no bound."""
    X = X - X.mean(axis=0)
    scale = float(np.linalg.norm(X, 2)) or 1.0
    X, penalty, multipliers = X / scale, 100 / len(X), np.zeros(len(X))
    total, project = np.vdot(X, X), partial(_on_sphere, k=k)
    U = project(rng.random((len(X), 2 * k)))
    for _ in range(_ROUNDS):
        before, loss = U, partial(_lagrangian, X, multipliers, penalty)
        for U, _ in islice(descend(before, loss, project), _STEPS):
            yield U, float(total - np.linalg.norm(X.T @ U) ** 2) * scale**2
        excess = U @ U.sum(axis=0) - 1
        if abs(excess).max() < 1e-4 and np.linalg.norm(U - before) < 1e-3:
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
