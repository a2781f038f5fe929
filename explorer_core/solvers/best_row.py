"""The best of a cluster's own rows for its site, without measuring every pair.

Each row that is tried gives a lower bound for all the others: the tangent plane of a sum, which is convex, or the
distance to the row's farthest point for a maximum. Rows whose bound is no better than the best so far are dropped.
"""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.objectives import Objective
from explorer_core.runtime.pausing import Meter, Work

_BLOCK = 2**19  # distances held at once
_PATIENCE = 5e8  # work after which the best row so far is taken


def best_row(points: Array, objective: Objective, meter: Meter) -> Work[Array]:
    """The one of points (m, d) that serves them all at the least cost."""
    (m, d), power = points.shape, objective.power
    local = points - points[0]
    local -= local.mean(axis=0)
    local /= np.abs(local).max() or 1
    norms = np.einsum("ij,ij->i", local, local)
    if (power, objective.combine) == (2, "sum"):
        return points[norms.argmin()]
    if meter.spend(8 * local.size):
        yield
    left, best, least, size = np.arange(m), 0, np.inf, max(8, 2**13 // m)
    limit = meter.spent + _PATIENCE
    while len(left) and meter.spent < limit:
        others = local.take(left, axis=0)
        batch = _batch(others, size)
        tried = others[batch]
        squared = np.abs(norms - 2 * tried @ local.T + norms[left[batch], None])
        if meter.spend(4 * others.size):
            yield
        if objective.combine == "max":
            costs, far = squared.max(axis=1), squared.argmax(axis=1)
            bounds = (norms[far, None] - 2 * local[far] @ others.T).max(axis=0) + norms[left]
        else:
            terms = squared ** (power / 2)
            pulls = power * np.divide(terms, squared, out=np.zeros_like(terms), where=squared > 1e-14)
            costs, slopes = terms.sum(axis=1), tried * pulls.sum(axis=1)[:, None] - pulls @ local
            bounds = (slopes @ others.T + (costs - (slopes * tried).sum(axis=1))[:, None]).max(axis=0)
        if costs.min() < least:
            best, least = left[batch[costs.argmin()]], costs.min()
        bounds[batch] = np.inf
        left, size = left[bounds < least], max(8, min(size + size // 2, _BLOCK // m))
        if meter.spend(1e5 + squared.size * (8 + 0.2 * d)):
            yield
    return points[best]


def _batch(points: Array, size: int) -> np.ndarray:
    """Half from the middle, where the best row is likely to be, and half from all over, whose bounds cut most."""
    if len(points) <= size:
        return np.arange(len(points))
    away = points - np.einsum("ij->j", points) / len(points)
    central = np.argpartition(np.einsum("ij,ij->i", away, away), size // 2)[: size // 2]
    return np.union1d(central, np.arange(0, len(points), 2 * len(points) // size))
