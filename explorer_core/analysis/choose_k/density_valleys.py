"""How many separate groups a clustering shows: do the points thin out between neighbouring clusters?

Uniform noise and a Gaussian cloud of any shape have log-concave densities. So has what lies in a cylinder, projected
on its axis, and such a density is never lower between two places than at both. A valley between two sites is
therefore evidence of groups, in any dimension. It is sought among points that played no part in placing the sites:
in many dimensions k-means finds a gap in any points that it has seen.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.problem.euclidean import nearest

_FEWEST = 4  # unseen points; a cluster with fewer cannot show a valley, and would only bridge the others
_WINDOWS = np.array([0, 1, 0.35, 0.5, 0.65])  # along the axis: at the two sites, then between them
_HALF_WIDTH = 1 / 6
_DEPTH = 0.7  # the most that a valley holds, as a share of the lower peak
_ERRORS = 1.5  # and how many standard errors deep it is at least


def separate_groups(unseen: Array, sites: Array) -> int:
    """The groups left once neighbours are joined, unless a clear valley lies between them."""
    labels = nearest(unseen, sites)[0]
    kept = np.flatnonzero(np.bincount(labels, minlength=len(sites)) >= _FEWEST)
    if len(kept) < 2:
        return 1
    # Directions in which the sites do not differ hold only noise, and would let other clusters into a cylinder.
    basis = np.linalg.svd(sites[kept[1:]] - sites[kept[0]], full_matrices=False)[2].T
    points, sites = unseen @ basis, sites[kept] @ basis
    joined = np.zeros((len(kept), len(kept)), dtype=bool)
    for i, j in _neighbours(sites):
        pair = (labels == kept[i]) | (labels == kept[j])
        peak, valley = _counts(points - sites[i], sites[j] - sites[i], pair)
        joined[i, j] = valley > _DEPTH * peak or peak - valley <= _ERRORS * np.sqrt(peak + valley)
    return int(connected_components(joined, directed=False)[0])


def _neighbours(sites: Array) -> list[tuple[int, int]]:
    """Gabriel's graph: the pairs with no other site in the ball that has them as its diameter."""
    D = cdist(sites, sites, "sqeuclidean")
    blocked = (D[:, None, :] + D[None, :, :] < D[:, :, None]).any(axis=2)
    return [(int(i), int(j)) for i, j in np.argwhere(np.triu(~blocked, 1))]


def _counts(offsets: Array, axis: Array, pair: np.ndarray) -> tuple[int, int]:
    """The points at the lower end and at the thinnest place of a cylinder wide enough for most of the `pair`."""
    length = axis @ axis
    along = offsets @ axis / length
    across = np.einsum("ij,ij->i", offsets, offsets) / length - along**2
    # The small addition is for points on a line, where `across` is nothing but rounding.
    inside = along[across <= np.quantile(across[pair], 0.8, method="higher") + 1e-9]
    counts = (np.abs(inside[:, None] - _WINDOWS) <= _HALF_WIDTH).sum(axis=0)
    return int(counts[:2].min()), int(counts[2:].min())
