"""The best lines and subspaces through centred points, for residuals along y (regression) and at right angles (PCA)."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array


@dataclass(frozen=True)
class FittedLine:
    """A line through the mean, at `angle` radians from the x axis, and its Σ r²."""

    angle: float
    cost: float


def regression(A: Array) -> FittedLine:
    """For centred points A (n, 2)."""
    slope = np.linalg.lstsq(A[:, :1], A[:, 1], rcond=None)[0][0]
    return FittedLine(float(np.arctan(slope)), _squared_norm(A[:, 1] - slope * A[:, 0], A))


def principal(A: Array) -> FittedLine:
    """For centred points A (n, 2). Its cost is ‖A − A₁‖²."""
    x, y = np.linalg.svd(A, full_matrices=False)[2][0]
    return FittedLine(float(np.arctan2(y, x) % np.pi), truncation(A, 1)[0])


def truncation(A: Array, rank: int) -> tuple[float, float]:
    """‖A − A_rank‖², where A_rank is the nearest matrix of that rank, worked out twice: from the singular values
    that it drops, and as the sum of the rows' squared distances from its subspace."""
    _, singular, right = np.linalg.svd(A, full_matrices=False)
    return _squared_norm(singular[rank:], A), _squared_norm(A - A @ right[:rank].T @ right[:rank], A)


def _squared_norm(residuals: Array, A: Array) -> float:
    """Points on one line leave only rounding, which is reported as 0."""
    total = float(np.vdot(residuals, residuals))
    return total if total > 1e-24 * np.vdot(A, A) else 0.0
