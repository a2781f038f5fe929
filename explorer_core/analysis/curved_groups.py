"""Whether a clustering cuts through connected groups that clustering by shape would keep whole."""

import numpy as np
from scipy import sparse

from explorer_core.analysis.choose_k.eigengap import advising_by_shape
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.arrays import Array, Ints
from explorer_core.geometry.plane_view import sample_rows
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.embeddings.neighbour_graph import Neighbours, Spectrum, clearest_spectrum
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Work, finish, run_yielding
from explorer_core.solvers.fit import fitting

# These were chosen on the sets of benchmarks/shapes.py.
_MOST_ROWS = 1_500
_FEWEST_ROWS = 25  # for each cluster: among fewer, wide gaps open by chance
_MOST_GROUPS = 12
_LEAST_CUT = 0.005  # of the links' weight: a border that cuts less runs through a gap already
_MOST_BLUR = 0.4  # of the groups by shape: noise in the plane has more
_DISTINCT = 0.25  # the blur of one long, even curve: groups with less are more than its pieces
_CLEANER = 4  # their normalised cut is so many times less
_AGREEING = 3  # in so many of the graphs: one or two with few neighbours can split by chance
_DIFFERENT = 0.7  # and their adjusted Rand index with the clustering is under this
_SAME = 0.9  # an index above this: straight borders find the groups by shape too


def counting_cut_groups(result: Clustering) -> Work[int | None]:
    """How many groups by shape there are, if the result cuts through them. It looks at a sample of the rows.

    They may be as many as the result's clusters or as many as the graphs advise, since k may not be chosen yet.
    Only a Euclidean result whose sites and sizes were free is judged, and one column has no curves.
    """
    problem = result.problem
    is_plain = problem.embedding is None and problem.uses_only("sample_weight")
    if not is_plain or problem.X.shape[1] == 1 or not 2 <= problem.k <= _MOST_GROUPS:
        return None
    counted = np.flatnonzero(problem.weights)
    rows = counted[sample_rows(len(counted), _MOST_ROWS)]
    points, first = np.unique(problem.X[rows], axis=0, return_index=True)
    if len(points) < 2 * _FEWEST_ROWS:
        return None
    labels = result.labels[rows[first]]
    neighbours = Neighbours.of(points)
    leaving, volumes = _cuts(next(neighbours.graphs(problem.k, problem.k)).weights, labels)
    if leaving.sum() < _LEAST_CUT * volumes.sum():
        return None
    own = clearest_spectrum(neighbours, problem.k)
    if own.blur(problem.k) < _DISTINCT and adjusted_rand(labels, _labels_in(own, problem.k)) > _SAME:
        return None  # these are groups by shape too, even if some of them touch
    straight = {problem.k: labels}
    advice = yield from advising_by_shape(points)
    if advice.clear and advice.k != problem.k:
        straight[advice.k] = (yield from run_yielding(None, fitting(Problem(points, advice.k)))).labels
        if adjusted_rand(straight[advice.k], _labels_in(clearest_spectrum(neighbours, advice.k), advice.k)) > _SAME:
            return None  # the groups are round, and only k is amiss
    for k in sorted(straight):
        yield
        if k <= _MOST_GROUPS and len(points) >= _FEWEST_ROWS * k and _shape_is_cleaner(neighbours, straight[k], k):
            return k
    return None


def _shape_is_cleaner(neighbours: Neighbours, labels: Ints, k: int) -> bool:
    """Whether k groups that are quite other than the labelled ones part far fewer neighbours."""
    spectrum = clearest_spectrum(neighbours, k)
    if spectrum.blur(k) > _MOST_BLUR:
        return False
    by_shape = _labels_in(spectrum, k)
    if adjusted_rand(labels, by_shape) > _DIFFERENT:
        return False
    graphs = [graph.weights for graph in neighbours.graphs(k, k)]
    cleaner = sum(_normalised_cut(graph, labels) > _CLEANER * _normalised_cut(graph, by_shape) for graph in graphs)
    return cleaner >= min(_AGREEING, len(graphs))


def _labels_in(spectrum: Spectrum, k: int) -> Ints:
    return finish(fitting(Problem(spectrum.coordinates(k), k), init="farthest")).labels


def _normalised_cut(weights: sparse.csr_array, labels: Ints) -> float:
    """Return the normalised cut (Shi and Malik): the shares of link weight that leave each cluster, summed."""
    leaving, volumes = _cuts(weights, labels)
    return float((leaving / volumes).sum())


def _cuts(weights: sparse.csr_array, labels: Ints) -> tuple[Array, Array]:
    """Return, for each cluster that has points, the weight of the links that leave it, and that of all its links."""
    links = weights.tocoo()
    own = np.unique(labels, return_inverse=True)[1][links.row]
    leaving = np.bincount(own, links.data * (labels[links.row] != labels[links.col]))
    return leaving.astype(float), np.bincount(own, links.data).astype(float)
