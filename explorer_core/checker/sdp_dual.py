"""Lower bounds on the k-means cost, from eigenvalues. The SDP solver and the checker both work them out here.

A partition's matrix Z costs ½⟨D, Z⟩, and is a projection of rank k with Z1 = 1. So for any symmetric C with
⟨C, Z⟩ ≥ 0 and E = C − ½D, it costs at least −1ᵀE1/n less the k − 1 largest eigenvalues of E orthogonal to 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from explorer_core.arrays import Array, Ints

MAX_POINTS = 2_000  # past this an n × n eigensolve takes over a second
CAP = 2.0  # a pair pays at most this many units: valid as Z ≥ 0, and far-apart points then fit in float32
LEAST_UNIT = 1e-280  # near the smallest float, squared distances lose their digits

_EPS = float(np.finfo(float).eps)
_SIDE = 600  # of the largest Gram matrix in the PCA bound
_CELLS = 2**18  # centred at once


@dataclass(frozen=True, eq=False)
class Multipliers:
    """C = N − Σ_c y_c A_c, in multiples of `unit`. The arrays count steps, since small whole numbers pack well.

    N above its diagonal, row by row, is `pair_step` × `pairs`, and y is `weight_step` × `weights` (m,). Row c of
    `triangles` (m, 3) is the cut ⟨A_c, Z⟩ = Z_ij + Z_ih − Z_ii − Z_jh ≤ 0.
    """

    unit: float
    pair_step: float
    pairs: Array | Ints
    weight_step: float
    weights: Array | Ints
    triangles: Ints


def pair_costs(distances: Array, unit: float) -> Array:
    """Half of each squared distance, in multiples of `unit`, and capped."""
    return np.minimum(distances / 2, CAP * unit) / unit


def joined(groups: Ints, i: int, j: int) -> Ints:
    """`groups` (n,) with those of points i and j made one, and numbered from 0 again."""
    return np.unique(np.where(groups == groups[j], groups[i], groups), return_inverse=True)[1]


def spectral_bound(distances: Array, k: int, multipliers: Multipliers, groups: Ints) -> float:
    """A bound on the partitions into k that keep each group whole, if ⟨C, Z⟩ ≥ 0 on them. Infinite if there are none.

    `distances` are squared, in the order of `pairs`. `groups` (n,) numbers the groups from 0, skipping none.
    """
    n, sizes = len(groups), np.bincount(groups)
    if len(sizes) < k:
        return np.inf
    costs, y = pair_costs(distances, multipliers.unit), multipliers.weights * np.float64(multipliers.weight_step)
    pairs = multipliers.pairs * np.float64(multipliers.pair_step)
    # Taken before anything cancels, so that it covers the rounding in E as well as in its eigenvalues.
    size = 1 + float(np.linalg.norm(costs) + np.linalg.norm(pairs) + y.sum())
    margin = 16 * _EPS * size * (k * n + len(y))

    E = squareform(pairs - costs)
    i, j, h = multipliers.triangles.T
    for a, b, sign in ((i, j, -1), (i, h, -1), (i, i, 1), (j, h, 1)):
        np.add.at(E, (a, b), sign * y / 2)
        np.add.at(E, (b, a), sign * y / 2)
    mean = E.sum() / n
    if len(sizes) < n:
        Q = csr_array((sizes[groups] ** -0.5, (groups, np.arange(n))))
        E = Q @ (Q @ E).T
    return float(-mean - _largest_beside(E, np.sqrt(sizes / n), k - 1) - margin) * multipliers.unit


def _largest_beside(E: Array, u: Array, count: int) -> float:
    """The sum of the `count` largest eigenvalues of E orthogonal to the unit vector u. Overwrites E."""
    w = E @ u
    w -= (u @ w - np.linalg.norm(E)) / 2 * u  # sends u to the bottom of the spectrum
    E -= np.stack([u, w], axis=1) @ np.stack([w, u])
    return float(np.linalg.eigvalsh(E)[::-1][:count].sum())


def pca_bound(X: Array, k: int) -> float:
    """The scatter outside the best k − 1 directions, where no k means can reach. The bound for C = 0, at any size."""
    if k > min(X.shape):
        return 0.0
    # The bounds of blocks of rows add up.
    blocks = np.array_split(X, -(-len(X) // _SIDE)) if min(X.shape) > _SIDE else [X]
    return sum(_unexplained(block, k - 1) for block in blocks)


def _unexplained(X: Array, directions: int) -> float:
    (n, d), origin = X.shape, X[0]
    pieces = -(-n * d // _CELLS)
    rows = np.array_split(X, min(n, pieces))
    # Measured from a row, so that the mean keeps its digits far from the origin.
    mean = sum((piece - origin).sum(axis=0) for piece in rows) / n
    if d <= n:
        centred = (piece - origin - mean for piece in rows)
    else:
        centred = ((X[:, part] - origin[part] - mean[part]).T for part in np.array_split(np.arange(d), pieces))
    values = np.linalg.eigvalsh(sum(piece.T @ piece for piece in centred))[::-1]
    margin = 16 * _EPS * (n + d) * (directions + 1) * values.sum() + LEAST_UNIT
    return max(0.0, float(values[directions:].sum() - margin))
