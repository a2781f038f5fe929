"""k-means in six forms, from sites to a low-rank matrix. Each value has its own formula, so they check each other.

Labels run from 0 to k − 1, and no cluster is empty.
"""

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.problem.best_sites.means import best_site
from explorer_core.problem.problem import Problem

CONSTRAINTS = ("U ≥ 0", "UᵀU = I", "UUᵀ1 = 1")
SHARED = 0.4  # of each point, in the example without UᵀU = I


def compact(X: Array) -> Array:
    """Rotate the points into at most n columns, which keeps XXᵀ and their distances."""
    return np.transpose(np.linalg.qr(X.T, mode="r")) if X.shape[1] > len(X) else X


def membership(labels: Ints) -> Array:
    """Return the indicator matrix (n, k), whose column j marks the rows of cluster j."""
    return np.eye(labels.max() + 1)[labels]


def factor(labels: Ints) -> Array:
    """Return a partition's factor U (n, k): 1/√size for the points of cluster j, else 0."""
    return _normalised(membership(labels))


def means(X: Array, labels: Ints) -> Array:
    return np.array([best_site(X[labels == j]) for j in range(labels.max() + 1)])


def partition_cost(X: Array, labels: Ints) -> float:
    """The k-means cost with every point kept in its cluster, even if another mean is nearer."""
    return sum(Problem(X[labels == j], 1).cost(best_site(X[labels == j])[None]) for j in np.unique(labels))


def values(X: Array, labels: Ints) -> list[float]:
    """Return a partition's k-means cost in each of the forms (1) to (6), with the sites of (1) at the means.

    (2) to (5) and Σ‖x‖² − (6) agree for any partition; (1) agrees with them when each point's own mean is its nearest.
    """
    D, U, groups = cdist(X, X, "sqeuclidean"), factor(labels), membership(labels).T
    return [
        Problem(X, len(np.unique(labels))).cost(means(X, labels)),
        partition_cost(X, labels),
        float(sum(D[np.ix_(group > 0, group > 0)].sum() / (2 * group.sum()) for group in groups)),
        float(np.vdot(D, sum(np.outer(group, group) / group.sum() for group in groups)) / 2),
        matrix_cost(X, U @ U.T),
        float(np.vdot(X @ X.T, U @ U.T)),
    ]


def matrix_cost(X: Array, Z: Array) -> float:
    """Return the k-means cost ½⟨D, Z⟩ of a matrix Z (n, n), where D holds the squared distances."""
    terms = cdist(X, X, "sqeuclidean") * Z
    # Where Z has both signs, a total within the rounding of its terms is 0.
    return float(terms.sum() / 2) if abs(terms.sum()) > 1e-13 * abs(terms).sum() else 0.0


def recovered_sites(X: Array, U: Array) -> Array:
    """Return the sites (k, d) that a factor U implies: s_j = XᵀU_j / 1ᵀU_j."""
    return U.T @ X / U.sum(axis=0)[:, None]


def holding(U: Array) -> list[bool]:
    """Which of the CONSTRAINTS hold."""
    return [bool(U.min() >= -1e-12), np.allclose(U.T @ U, np.eye(U.shape[1])), np.allclose(U @ U.sum(axis=0), 1)]


def without(constraint: str, X: Array, labels: Ints) -> Array:
    """A U (n, k) that the other two constraints let through.

    Without the first or the last it is the best such U. Without UᵀU = I the best is still a partition, as sharing
    a point never pays, so this one only shows what else is allowed.
    """
    members = membership(labels)
    n, k = members.shape
    if constraint == CONSTRAINTS[0]:
        directions = np.linalg.svd(X - X.mean(axis=0), full_matrices=X.shape[1] < k)[0]
        U = np.linalg.qr(np.column_stack([np.ones(n), directions[:, : k - 1]]))[0]
        return U * np.sign(U[0, 0])
    if constraint == CONSTRAINTS[1]:
        return _normalised((1 - SHARED) * members + SHARED / k)
    return np.eye(n)[:, members.argmax(axis=0)]


def _normalised(weights: Array) -> Array:
    return weights / np.sqrt(weights.sum(axis=0))
