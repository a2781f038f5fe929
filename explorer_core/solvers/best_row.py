"""The best of a cluster's own rows for its site, without measuring every pair.

Each row that is tried gives a lower bound for all the others: the tangent plane of a sum, which is convex, or the
distance to the row's farthest point for a maximum. Rows whose bound is no better than the best so far are dropped.
"""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers import tuning, work_units

_FIRST_BATCH = 2**13  # distances: a small batch often settles it
_LARGEST_BATCH = 2**19  # distances held at once
_FEWEST_ROWS = 8  # in a batch
_COINCIDENT = 1e-14  # a smaller squared distance is rounding, and gives no direction


def best_row(cluster: Problem, meter: Meter) -> Work[Array]:
    """The row (d,) that serves all the cluster's points at the least cost."""
    objective = cluster.objective
    m, d = cluster.X.shape
    points = cluster.X - cluster.X[0]
    points -= np.average(points, axis=0, weights=cluster.sample_weight)
    points /= np.abs(points).max() or 1
    norms = np.einsum("ij,ij->i", points, points)
    if objective.is_sum_of_squares:
        return cluster.X[norms.argmin()]
    if meter.spend(8 * points.size):
        yield
    remaining = np.arange(m)
    best_index = 0
    best_cost = np.inf
    size = max(_FEWEST_ROWS, _FIRST_BATCH // m)
    limit = meter.spent + tuning.BEST_ROW
    while len(remaining) and meter.spent < limit:
        rivals = points.take(remaining, axis=0)
        batch = _batch(rivals, size)
        tried = rivals[batch]
        squared = np.abs(norms - 2 * tried @ points.T + norms[remaining[batch], None])
        if meter.spend(4 * rivals.size):
            yield
        if objective.combine == "max":
            costs = squared.max(axis=1)
            farthest = squared.argmax(axis=1)
            bounds = (norms[farthest, None] - 2 * points[farthest] @ rivals.T).max(axis=0) + norms[remaining]
        else:
            costs, slopes = _tangents(points, tried, cluster.terms(squared), squared, objective.power)
            intercepts = costs - (slopes * tried).sum(axis=1)
            bounds = (slopes @ rivals.T + intercepts[:, None]).max(axis=0)
        if costs.min() < best_cost:
            best_index = remaining[batch[costs.argmin()]]
            best_cost = costs.min()
        bounds[batch] = np.inf
        remaining = remaining[bounds < best_cost]
        size = max(_FEWEST_ROWS, min(size + size // 2, _LARGEST_BATCH // m))
        if meter.spend(work_units.row_trials(squared.size, d)):
            yield
    return cluster.X[best_index]


def _tangents(points: Array, sites: Array, terms: Array, squared: Array, power: float) -> tuple[Array, Array]:
    """The cost (b,) and its gradient (b, d) at each of b sites, from the points' `terms` and distances (b, m)."""
    step_weights = power * np.divide(terms, squared, out=np.zeros_like(terms), where=squared > _COINCIDENT)
    return terms.sum(axis=1), sites * step_weights.sum(axis=1)[:, None] - step_weights @ points


def _batch(points: Array, size: int) -> Ints:
    """Pick rows to try: half from the middle, where the best is likely, and half from all over, to cut most."""
    if len(points) <= size:
        return np.arange(len(points))
    away = points - np.einsum("ij->j", points) / len(points)
    central = np.argpartition(np.einsum("ij,ij->i", away, away), size // 2)[: size // 2]
    return np.union1d(central, np.arange(0, len(points), 2 * len(points) // size))
