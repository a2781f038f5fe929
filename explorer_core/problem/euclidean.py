"""Euclidean distances between points and sites."""

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints

_CHUNK = 2**18  # distances held at once: they stay in the processor's cache
# A matrix product is quicker from about these sizes on.
_WIDE = 32  # columns
_MANY_SITES = 6
_LARGE_CLUSTER = 5_000  # numbers


def nearest(X: Array, sites: Array) -> tuple[Ints, Array]:
    """Each point's nearest site (the first, on a tie) and its squared distance to it.

    Distances come from differences: the dot-product form cancels when the points are far from the origin.
    """
    k, d = sites.shape
    if d >= _WIDE and k >= _MANY_SITES and X.size >= _LARGE_CLUSTER * k:
        return _by_product(X, sites)
    return _by_differences(X, sites)


def rows_at(points: Array, site: Array) -> Ints:
    """The points (m, d) that equal the site (d,). By comparison, since a distance can underflow to 0."""
    alike = np.flatnonzero(points[:, 0] == site[0])
    return alike[(points[alike] == site).all(axis=1)]


def _by_differences(X: Array, sites: Array) -> tuple[Ints, Array]:
    labels = np.empty(len(X), dtype=np.intp)
    squared = np.empty(len(X))
    size = max(1, _CHUNK // len(sites))
    for start in range(0, len(X), size):
        part = slice(start, start + size)
        block = cdist(X[part], sites, "sqeuclidean")
        labels[part] = block.argmin(axis=1)
        squared[part] = block[np.arange(len(block)), labels[part]]
    return labels, squared


def _by_product(X: Array, sites: Array) -> tuple[Ints, Array]:
    """Do `nearest` by a matrix product, to the same bits: rows that rounding leaves in doubt are redone."""
    labels = np.empty(len(X), dtype=np.intp)
    lead = np.empty(len(X))  # over the next nearest site
    middle = sites.mean(axis=0)
    arms = sites - middle
    # ‖x − s‖² = offset − 2 x·arm + a term that all sites share.
    offsets = np.einsum("ij,ij->i", arms, sites + middle)
    size = max(1, _CHUNK // len(sites))
    for start in range(0, len(X), size):
        part = slice(start, start + size)
        scores = X[part] @ (-2 * arms.T) + offsets
        labels[part] = scores.argmin(axis=1)
        own = np.arange(len(scores)), labels[part]
        least = scores[own]
        scores[own] = np.inf
        lead[part] = scores.min(axis=1) - least
    squared = np.empty(len(X))
    for j, site in enumerate(sites):
        rows = np.flatnonzero(labels == j)
        squared[rows] = cdist(site[None], X.take(rows, axis=0), "sqeuclidean")[0]
    # No point is farther from the origin than its site's norm and its distance from that site together.
    longest_norm = np.linalg.norm(sites, axis=1).max() + np.sqrt(squared)
    magnitude = longest_norm * np.linalg.norm(arms, axis=1).max() + squared
    rounding = 16 * X.shape[1] * np.finfo(float).eps * magnitude + np.finfo(float).tiny
    doubtful = np.flatnonzero(~(lead > rounding))
    labels[doubtful], squared[doubtful] = _by_differences(X[doubtful], sites)
    return labels, squared
