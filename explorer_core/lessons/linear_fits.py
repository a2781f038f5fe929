"""Least-squares fits to centred points: regression (residuals along y) and PCA (at right angles)."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array


@dataclass(frozen=True)
class FittedLine:
    """A line through the mean, at `angle` radians from the x axis, and its Σ r²."""

    angle: float
    cost: float


def regression(A: Array) -> FittedLine:
    """Fit the line with the least squared residuals along y to centred points A (n, 2)."""
    slope = np.linalg.lstsq(A[:, :1], A[:, 1], rcond=None)[0][0]
    return FittedLine(float(np.arctan(slope)), _squared_norm(A[:, 1] - slope * A[:, 0], A))


def principal(A: Array) -> FittedLine:
    """Fit the line with the least squared residuals at right angles, ‖A − A₁‖², to centred points A (n, 2)."""
    x, y = np.linalg.svd(A, full_matrices=False)[2][0]
    return FittedLine(float(np.arctan2(y, x) % np.pi), truncation(A, 1)[0])


def truncation(A: Array, rank: int) -> tuple[float, float]:
    """Compute the error ‖A − A_rank‖² of the best low-rank fit twice: from singular values, and from residuals."""
    _, singular, right = np.linalg.svd(A, full_matrices=False)
    return _squared_norm(singular[rank:], A), _squared_norm(A - A @ right[:rank].T @ right[:rank], A)


def _squared_norm(residuals: Array, A: Array) -> float:
    """Return the sum of the squared residuals, or 0 if they are only the rounding of A."""
    total = float(np.vdot(residuals, residuals))
    return total if total > 1e-24 * np.vdot(A, A) else 0.0
