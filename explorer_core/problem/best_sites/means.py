"""k-means: a cluster's site is its mean."""

import numpy as np

from explorer_core.arrays import Array


def best_site(points: Array, weights: Array | None = None) -> Array:
    """The mean of points (m, d), taken from one of them so that an offset costs no digits."""
    if weights is not None:
        return points[0] + (weights / weights.sum()) @ (points - points[0])
    return points[0] + np.einsum("ij->j", points - points[0]) / len(points)
