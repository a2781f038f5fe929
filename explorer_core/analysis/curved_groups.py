"""Whether the rows form connected groups that straight borders cannot find, and how many."""

import numpy as np
from scipy import sparse

from explorer_core.analysis.choose_k.eigengap import advising_by_shape
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.arrays import Array, Ints
from explorer_core.geometry.plane_view import sample_rows
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.embeddings.neighbour_graph import Neighbours, Spectrum, clearest_spectrum
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Work, finish
from explorer_core.runtime.threads import SKLEARN_IMPORT
from explorer_core.solvers.fit import fitting

# These were chosen on the sets of benchmarks/shapes.py.
_MOST_ROWS = 1_500
_FEWEST_ROWS = 25  # in each group: among fewer, wide gaps open by chance
_MOST_GROUPS = 12
_FEW_COLUMNS = 3
_MOST_BLUR = 0.4  # of the groups: noise in the plane has more
_DISTINCT = 0.2  # under the blur of one long, even curve, so groups with less are more than its pieces
_NECK = 0.1  # the blur of a group that is two, joined by a few rows
_CLEANER = 2.5  # their normalised cut is so many times less than that of k-means
_DIFFERENT = 0.8  # and their adjusted Rand index with k-means is under this
_BENT = 0.04  # the share of the rows that the best straight borders misplace, if groups are curved
_LONG = 3  # a group's length over its width, if straight borders can part it but k-means does not


def counting_cut_groups(result: Clustering) -> Work[int | None]:
    """Count the connected groups in a sample of a result's rows, if k-means would cut through them; else None.

    The count does not depend on the result's k. Only a Euclidean result whose sites and sizes were free is judged, and
    one column has no curves.
    """
    problem = result.problem
    if problem.embedding is not None or not problem.uses_only("sample_weight") or problem.X.shape[1] == 1:
        return None
    counted = np.flatnonzero(problem.weights)
    points = np.unique(problem.X[counted[sample_rows(len(counted), _MOST_ROWS)]], axis=0)
    if len(points) < 2 * _FEWEST_ROWS:
        return None
    neighbours = Neighbours.of(points)
    usual = Spectrum.of(next(neighbours.graphs(2, _MOST_GROUPS)), _MOST_GROUPS + 1)
    yield
    # Graphs with fewer neighbours part close curves, which only a few columns make. With many they are slow as well.
    if points.shape[1] > _FEW_COLUMNS and min(map(usual.blur, range(2, _MOST_GROUPS + 1))) > _MOST_BLUR:
        return None
    advised = (yield from advising_by_shape(points)).k
    # A chance gap in a curve passes for a border, so the fewest groups come first. Fewer than are distinct won't do.
    fewest = max((k for k in range(2, _MOST_GROUPS + 1) if usual.blur(k) < _DISTINCT), default=2)
    for k in sorted({fewest, max(fewest, min(advised, _MOST_GROUPS))}):
        yield
        labels = _connected_groups(neighbours, k, usual.blur(k) < _DISTINCT)
        if labels is not None:
            return None if any(_splits_again(points[labels == j]) for j in range(k)) else k
    return None


def _splits_again(points: Array) -> bool:
    """Return whether a group is really several that touch, so that the count would be too low."""
    neighbours = Neighbours.of(points)
    usual = Spectrum.of(next(neighbours.graphs(2, 1)), 3)
    return usual.blur(2) < _NECK or _connected_groups(neighbours, 2) is not None


def _connected_groups(neighbours: Neighbours, k: int, are_distinct: bool = False) -> Ints | None:
    """Return the labels of k groups that part far fewer neighbours than k-means does, and are curved; else None.

    Groups that `are_distinct` may be long instead. A round group, or a heap of them, is neither.
    """
    points, spectrum = neighbours.points, clearest_spectrum(neighbours, k)
    if spectrum.blur(k) > _MOST_BLUR:
        return None
    labels = finish(fitting(Problem(spectrum.coordinates(k), k), init="farthest")).labels
    if np.bincount(labels, minlength=k).min() < _FEWEST_ROWS:
        return None
    if not (are_distinct and any(_is_long(points[labels == j]) for j in range(k))) and not _are_bent(points, labels):
        return None
    straight = finish(fitting(Problem(points, k))).labels
    graph = spectrum.graph.weights
    is_cleaner = _normalised_cut(graph, straight) > _CLEANER * _normalised_cut(graph, labels)
    return labels if is_cleaner and adjusted_rand(straight, labels) < _DIFFERENT else None


def _is_long(points: Array) -> bool:
    length, width = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[:2]
    return bool(length > _LONG * width)


def _are_bent(points: Array, labels: Ints) -> bool:
    """Return whether no straight borders part these groups."""
    with SKLEARN_IMPORT:
        from sklearn.linear_model import LogisticRegression

    borders = LogisticRegression(C=1e3, tol=1e-3, max_iter=1_000).fit(points, labels)
    return bool(1 - borders.score(points, labels) > _BENT)


def _normalised_cut(weights: sparse.csr_array, labels: Ints) -> float:
    """Return the normalised cut (Shi and Malik): the shares of link weight that leave each cluster, summed."""
    links = weights.tocoo()
    own = np.unique(labels, return_inverse=True)[1][links.row]
    leaving = np.bincount(own, links.data * (labels[links.row] != labels[links.col]))
    return float((leaving / np.bincount(own, links.data)).sum())
