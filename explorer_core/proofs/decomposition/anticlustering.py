"""Anticlustering: a partition into blocks that each resemble the whole, so that the split loses little."""

import numpy as np
from scipy.spatial import KDTree

from explorer_core.arrays import Array, Ints
from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.lagrangian.aggregation import principal_axes, project
from explorer_core.runtime.pausing import Work
from explorer_core.solvers.lloyd import members

_AXES = 24  # principal axes: enough to tell which rows are alike
_PAIRS_PER_RUN = 128  # pairs whose differences are made to cancel


def anticluster(result: Clustering, count: int) -> Work[Ints]:
    """Return each row's block (n,), out of `count`, a power of two. Blocks 2j and 2j + 1 together resemble the whole.

    Rows are lined up so that neighbours are alike, and then halved again and again, one of each pair to either side.
    """
    X = result.problem.X
    n = len(X)
    points = X - X[0] if X.shape[1] <= _AXES else project(X, principal_axes(X, _AXES))
    line = []
    for rows in members(result.labels, result.k):
        line.append(rows[KDTree(points[rows], leafsize=2, compact_nodes=False).indices] if len(rows) else rows)
        yield
    order = np.concatenate(line)
    if result.problem.sample_weight is not None:
        points = _contributions_to_means(points, result.labels, result.problem.sample_weight)
    # A few rows stand twice, so that every halving comes out even.
    order = order[np.linspace(0, n, -(-n // count) * count, endpoint=False).astype(np.intp)]
    rng = np.random.default_rng(0)
    halves = order[None]
    while len(halves) < count:
        first, second = halves[:, ::2], halves[:, 1::2]
        groups = result.labels[first] + result.k * np.arange(len(halves))[:, None]
        differences = points.take(first.ravel(), axis=0)
        differences -= points.take(second.ravel(), axis=0)
        swap = _balancing_swaps(differences, groups.ravel(), rng).reshape(first.shape)
        halves = np.stack([np.where(swap, second, first), np.where(swap, first, second)], axis=1)
        halves = halves.reshape(-1, first.shape[1])
        yield
    blocks = np.empty(n, dtype=np.min_scalar_type(count))
    blocks[halves] = np.arange(count)[:, None]
    return blocks


def _contributions_to_means(points: Array, labels: Ints, weights: Array) -> Array:
    """Return how far each row moves the weighted mean of its cluster, (n, q)."""
    shares = weights / np.bincount(labels, weights)[labels]
    means = np.stack([np.bincount(labels, shares * column) for column in points.T], axis=1)
    return (points - means[labels]) * shares[:, None]


def _balancing_swaps(differences: Array, groups: Ints, rng: np.random.Generator) -> Array:
    """Choose which pairs to swap, so that a group's differences cancel and both halves keep each cluster's mean.

    A block whose means stray from the whole's gains by moving its sites, and that gain is lost from the bound.
    """
    pairs = len(groups)
    swap = np.zeros(pairs, dtype=bool)
    starts = np.arange(0, pairs, _PAIRS_PER_RUN)
    imbalance = np.zeros((len(starts), differences.shape[1]))
    for place in range(min(_PAIRS_PER_RUN, pairs)):
        at = starts[starts + place < pairs] + place
        imbalance = imbalance[: len(at)] * (groups[at] == groups[at - 1])[:, None]
        difference = differences.take(at, axis=0)
        along = np.einsum("ij,ij->i", imbalance, difference)
        swap[at] = np.where(along == 0, rng.random(len(at)) < 0.5, along > 0)
        imbalance += np.where(swap[at, None], -1.0, 1.0) * difference
    return swap
