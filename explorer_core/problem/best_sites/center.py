"""k-center: a cluster's site is the centre of its smallest enclosing ball."""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.best_sites.ball import smallest_ball


def best_site(points: Array, weights: Array | None = None) -> Array:
    """The largest distance is the same whatever the points weigh."""
    m, d = points.shape
    if d <= 2 * m:
        return smallest_ball(points).centre
    local = points - points[0]
    values, vectors = np.linalg.eigh(local @ local.T)  # m coordinates keep every distance, and each step is cheaper
    ball = smallest_ball(vectors * np.sqrt(np.maximum(values, 0)))
    return points[0] + ball.weights @ local[ball.support]
