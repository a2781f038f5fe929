"""Euclidean distances between points and sites."""

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints

_CHUNK = 2**18  # distances held at once: they stay in the processor's cache


def nearest(X: Array, sites: Array) -> tuple[Ints, Array]:
    """Each point's nearest site (the first, on a tie) and its squared distance to it.

    Differences are taken first: the dot-product form cancels when the points are far from the origin.
    """
    labels = np.empty(len(X), dtype=np.intp)
    squared = np.empty(len(X))
    size = max(1, _CHUNK // len(sites))
    for start in range(0, len(X), size):
        part = slice(start, start + size)
        block = cdist(X[part], sites, "sqeuclidean")
        labels[part] = block.argmin(axis=1)
        squared[part] = block[np.arange(len(block)), labels[part]]
    return labels, squared
