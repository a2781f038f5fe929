"""The smallest ball around points in any dimension, by an active-set method on its dual.

The dual asks for weights on the points, summing to 1, with the largest weighted variance. That variance is the squared
radius, the weighted mean is the centre, and the points with weight (the support) lie on the sphere.
"""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints

_SLACK = 1e-12  # of the squared radius: a point no further out than this is inside
_NO_SHARE = 1e-12  # a share this small is rounding, and its point loses no weight


@dataclass(frozen=True, eq=False)
class Ball:
    """A ball whose `centre` (d,) is the mean of the `support` points under `weights`. The checker trusts none of it."""

    centre: Array
    support: Ints
    weights: Array


def smallest_ball(points: Array, start: Ball | None = None) -> Ball:
    """The smallest ball around points (m, d). `start`, the ball of the first few of them, saves steps."""
    support = [0] if start is None else start.support.tolist()
    weights = np.ones(1) if start is None else start.weights
    origin = points[support[0]]
    local = points - origin
    norms = np.einsum("ij,ij->i", local, local)
    reached = -1.0
    while True:
        centre = weights @ local[support]
        squared = norms - local @ (2 * centre) + centre @ centre
        variance = float(weights @ squared[support])
        farthest = int(squared.argmax())
        if squared[farthest] <= variance * (1 + _SLACK) or variance <= reached or farthest in support:
            return Ball(origin + centre, np.array(support), weights)
        reached = variance
        support, weights = _admit(local, support, weights, farthest)


def _admit(points: Array, support: list[int], weights: Array, new: int) -> tuple[list[int], Array]:
    """Shift weight to the point `new` until it is on the sphere, dropping the points whose weight runs out."""
    gained = 0.0
    while len(support) > 1:
        edges = points[support[1:]] - points[support[0]]
        reach = points[new] - points[support[0]]
        # Trading weight for the nearest combination of the support keeps the support equally far from the centre.
        shares = np.linalg.solve(edges @ edges.T, edges @ reach)
        height = reach - shares @ edges
        shares = np.concatenate([[1 - shares.sum()], shares])
        excess = reach @ (reach - 2 * (weights[1:] @ edges + gained * reach))
        room = np.divide(weights, shares, out=np.full(len(shares), np.inf), where=shares > _NO_SHARE)
        first = int(room.argmin())
        curvature = 2 * (height @ height)
        if excess < room[first] * curvature:
            step = excess / curvature if excess > 0 else 0.0
            return [*support, new], np.concatenate([weights - step * shares, [gained + step]])
        gained += room[first]
        kept = [i for i in range(len(support)) if i != first]
        support = [support[i] for i in kept]
        weights = np.maximum(weights - room[first] * shares, 0)[kept]
    return [*support, new], np.full(2, 0.5)


def best_site(points: Array, weights: Array | None = None) -> Array:
    """Return the centre (d,) of the smallest ball around points (m, d). Weights do not change it."""
    m, d = points.shape
    if d <= 2 * m:
        return smallest_ball(points).centre
    local = points - points[0]
    values, vectors = np.linalg.eigh(local @ local.T)  # m coordinates keep every distance, and each step is cheaper
    ball = smallest_ball(vectors * np.sqrt(np.maximum(values, 0)))
    return points[0] + ball.weights @ local[ball.support]
