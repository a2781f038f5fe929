"""t-SNE (van der Maaten and Hinton, 2008) with exact forces, for a few thousand points.

scikit-learn's cannot be paused or stopped, and openTSNE has no wheels for Linux or Windows on Arm.
"""

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.runtime.resumable import Work

PERPLEXITY = 30  # about how many neighbours count; the usual choice
# Exaggeration and iterations. The first phase gathers the groups; the second, a little above 1, keeps them apart.
_PHASES = ((12.0, 100), (1.3, 200))
_MOMENTUM = 0.8
_LONGEST_STEP = 5.0  # or a few points are flung far out, and stay there
_BLOCK = 64  # rows whose forces are worked out together: their pairs fit in the processor's cache


def tsne(points: Array, start: Array) -> Work[Array]:
    """Move places (n, 2) from `start` until those of near `points` (n, d) are near too. Memory grows as n²."""
    P = yield from affinities(points)
    xy = start.astype(np.float32)
    for exaggeration, iterations in _PHASES:
        step, gains = np.zeros_like(xy), np.ones_like(xy)
        for _ in range(iterations):
            yield
            slope = gradient(P, xy, exaggeration)
            # Each coordinate speeds up for as long as it keeps its direction.
            gains = np.where(slope * step < 0, gains + 0.2, 0.8 * gains + 0.01)
            step = _MOMENTUM * step - len(xy) / exaggeration * gains * slope
            step /= np.maximum(1, np.linalg.norm(step, axis=1, keepdims=True) / _LONGEST_STEP)
            xy += step
            xy -= xy.mean(axis=0)
    return xy.astype(float)


def affinities(points: Array) -> Work[Array]:
    """Return P (n, n), which is symmetric and sums to 1: how likely each pair is to be picked as neighbours."""
    n = len(points)
    count = min(3 * PERPLEXITY, n - 1)  # further neighbours would weigh next to nothing
    P = np.zeros((n, n), dtype=np.float32)
    for first in range(0, n, _BLOCK):
        yield
        rows = np.arange(first, min(first + _BLOCK, n))
        squared = cdist(points[rows], points, "sqeuclidean")
        squared[np.arange(len(rows)), rows] = np.inf
        nearest = np.argpartition(squared, count - 1, axis=1)[:, :count]
        P[rows[:, None], nearest] = _gaussians(np.take_along_axis(squared, nearest, axis=1), count / 3)
    return (P + P.T) / (2 * n)


def gradient(P: Array, xy: Array, exaggeration: float) -> Array:
    """Return a quarter of the gradient (n, 2) of KL(P ‖ Q) at `xy`, with the attraction exaggerated."""
    ones, norms = np.ones_like(xy[:, :1]), (xy**2).sum(axis=1, keepdims=True)
    left, right = np.hstack([-2 * xy, 1 + norms, ones]), np.vstack([xy.T, ones.T, norms.T])
    places = np.hstack([xy, ones])
    pull, push = np.empty_like(places), np.empty_like(places)
    total = -float(len(xy))  # of the kernel, less each point's 1 with itself
    for first in range(0, len(xy), _BLOCK):
        rows = slice(first, first + _BLOCK)
        kernel = 1 / (left[rows] @ right)  # 1 / (1 + squared distance)
        total += float(kernel.sum())
        pull[rows] = (P[rows] * kernel) @ places
        push[rows] = (kernel * kernel) @ places
    forces = exaggeration * pull - push / total
    return forces[:, 2:] * xy - forces[:, :2]


def _gaussians(squared: Array, perplexity: float) -> Array:
    """Turn each row of squared distances into probabilities of this perplexity, by bisection on the log precision."""
    squared = squared - squared.min(axis=1, keepdims=True)
    largest = squared.max(axis=1, keepdims=True)
    squared /= np.where(largest > 0, largest, 1)
    log_precision = np.full((len(squared), 1), 12.0)
    for change in 8 * 0.5 ** np.arange(16):
        energies = np.exp(log_precision) * squared
        weights = np.exp(-energies)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * energies).sum(axis=1, keepdims=True) / total
        log_precision += np.where(entropy > np.log(perplexity), change, -change)
    return weights / total
