"""The nearest-neighbour graph of some points, its connected pieces, and the spectrum of its Laplacian.

Each piece of the graph has one eigenvalue 0, and each group that is all but a piece has one near 0.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from explorer_core.arrays import Array, Ints
from explorer_core.runtime.threads import SKLEARN_IMPORT

# These were chosen on the sets of benchmarks/shapes.py.
_COUNTS = (15, 10, 6, 4, 3, 2)  # of neighbours: many cross chance gaps, and few keep close curves apart
_USUAL_COUNT = 10  # graphs with fewer are used only while they hold together
_MOST_LINKS = 30  # from one point
_LONGEST = 1.5  # times the reach of its ends, for a link beyond the count
_SHARPNESS = 2  # a link as long as the reach of its ends weighs e⁻²
_FAINTEST = 0.005  # the least weight of a link within the count, so that a few far points cannot pass for a group
_FRAGMENT = 0.2  # of the mean cluster: a smaller piece is a fragment
_MOST_IN_FRAGMENTS = 0.02  # of the points, in a graph that holds together
_DENSE = 200  # points, up to which all the eigenvalues are as quick as a few
_SHIFT = 1e-8  # makes the Laplacian regular, and is below the eigenvalues that must be told apart
_LARGEST = 2.0  # no eigenvalue is greater
_CLEAN = 1e-3  # a blur this small is as good as none
_HANDICAP = 0.25  # the power of the number of neighbours by which a graph with more is preferred


@dataclass(frozen=True, eq=False)
class Graph:
    """A neighbour graph: symmetric `weights` (m, m) of about `count` links a point, in `pieces` before bridging."""

    weights: sparse.csr_array
    count: int
    pieces: int


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For points (m, d), the `positions` of each one's nearest others and the `distances` to them, nearest first."""

    points: Array
    positions: Ints
    distances: Array

    @classmethod
    def of(cls, points: Array) -> "Neighbours":
        """Find the nearest neighbours among two distinct points or more."""
        with SKLEARN_IMPORT:
            from sklearn.neighbors import NearestNeighbors

        local = normalised(points, points)
        distances, positions = NearestNeighbors(n_neighbors=min(_MOST_LINKS, len(local) - 1)).fit(local).kneighbors()
        return cls(local, positions, np.maximum(distances, 1e-100))  # rounding can put two points 0 apart

    def graphs(self, k: int, most_pieces: int) -> Iterator[Graph]:
        """The graphs worth trying for about k groups, with ever fewer neighbours. None has more than `most_pieces`."""
        m = len(self.points)
        fragment = _FRAGMENT * m / k
        most = max(1, m // (2 * k))  # any more would reach out of the mean cluster
        counts = sorted({min(count, most) for count in _COUNTS}, reverse=True)
        for count in counts:
            weights = self._weights(count)
            sizes = np.bincount(pieces_of(weights))
            is_usual = count >= min(_USUAL_COUNT, counts[0])
            crumbles = not is_usual and sizes[sizes < fragment].sum() > _MOST_IN_FRAGMENTS * m
            if count < counts[0] and (crumbles or np.count_nonzero(sizes >= fragment) > most_pieces):
                return
            # Among the usual number of neighbours, even a small piece is a group, if there is room for it.
            stages = ((fragment, most_pieces if is_usual else 1), (np.inf, most_pieces))
            yield Graph(_bridged(weights, self.points, stages), count, len(sizes))

    def _weights(self, count: int) -> sparse.csr_array:
        """Each point's reach is the distance to its `count`-th neighbour (Zelnik-Manor and Perona's local scaling).

        Links weigh less where the points are sparse, so that a cut follows the valleys.
        """
        m, links = self.positions.shape
        reach = self.distances[:, count - 1]
        own = reach[:, None]
        other = reach[self.positions]
        lengths = self.distances / np.sqrt(own * other)
        sparseness = np.maximum(np.maximum(own, other) / np.median(reach), 1)
        weights = np.exp(-_SHARPNESS * lengths**2) * (lengths < _LONGEST) / sparseness**2
        weights[:, :count] = np.maximum(weights[:, :count], _FAINTEST)
        directed = sparse.csr_array((weights.ravel(), self.positions.flatten(), np.arange(m + 1) * links), (m, m))
        directed.eliminate_zeros()
        return (directed + directed.T) / 2


def normalised(points: Array, like: Array) -> Array:
    """Shift and scale the points as would centre `like` at size 1, so that matrix products keep their digits."""
    middle = np.median(like, axis=0)
    return (points - middle) / (np.abs(like - middle).max() or 1)


def pieces_of(weights: sparse.csr_array) -> Ints:
    """The piece that each point lies in, numbered from 0."""
    return connected_components(weights, directed=False)[1]


def _bridged(weights: sparse.csr_array, points: Array, stages: Sequence[tuple[float, int]]) -> sparse.csr_array:
    """Add links across the narrowest gaps. Each stage joins pieces under a size, until only so many are left."""
    pieces = pieces_of(weights)
    left = pieces.max() + 1
    if left <= min(wanted for _, wanted in stages):
        return weights
    bridges = _spanning_bridges(points, pieces)
    built = []
    for smaller_than, wanted in stages:
        for first, second in bridges:
            here = pieces == pieces[first]
            there = pieces == pieces[second]
            if left > wanted and not here[second] and min(here.sum(), there.sum()) < smaller_than:
                pieces[there] = pieces[first]
                built.append((first, second))
                left -= 1
    links = sparse.csr_array((np.ones(len(built)), np.array(built, dtype=int).reshape(-1, 2).T), weights.shape)
    return weights + links + links.T


def _spanning_bridges(points: Array, pieces: Ints) -> list[tuple[int, int]]:
    """The pairs of points that link all the pieces at the least length (Prim's algorithm), shortest first."""
    with SKLEARN_IMPORT:
        from sklearn.metrics import pairwise_distances_argmin_min

    gaps = np.full(len(points), np.inf)
    across = np.zeros(len(points), dtype=np.intp)
    newest = np.flatnonzero(pieces == np.bincount(pieces).argmax())
    outside = np.arange(len(points))
    found = []
    while len(outside := np.setdiff1d(outside, newest)):
        closest, lengths = pairwise_distances_argmin_min(points[outside], points[newest])
        nearer = lengths < gaps[outside]
        gaps[outside[nearer]] = lengths[nearer]
        across[outside[nearer]] = newest[closest[nearer]]
        end = outside[gaps[outside].argmin()]
        found.append((gaps[end], int(end), int(across[end])))
        newest = np.flatnonzero(pieces == pieces[end])
    return [(first, second) for _, first, second in sorted(found)]


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The least eigenvalues (c,) of `graph`, rising, with their eigenvectors (m, c)."""

    graph: Graph
    values: Array
    vectors: Array

    @classmethod
    def of(cls, graph: Graph, count: int) -> "Spectrum":
        """Compute a graph's spectrum piece by piece, as Lanczos's method can miss copies of an eigenvalue.

        With too few points, some are blank.
        """
        pieces = pieces_of(graph.weights)
        wanted = max(1, count - pieces.max())
        values = [np.full(count, _LARGEST)]
        vectors = [np.zeros((len(pieces), count))]
        for piece in range(pieces.max() + 1):
            rows = np.flatnonzero(pieces == piece)
            found, own = _least(graph.weights[rows][:, rows], min(wanted, len(rows)))
            values.insert(-1, found)
            vectors.insert(-1, np.zeros((len(pieces), len(found))))
            vectors[-2][rows] = own
        order = np.concatenate(values).argsort(kind="stable")[:count]
        return cls(graph, np.concatenate(values)[order], np.hstack(vectors)[:, order])

    def blur(self, k: int) -> float:
        """Return λₖ / λₖ₊₁: 0 if the graph is in k pieces, and near 1 if nothing sets k groups apart."""
        return float(self.values[k - 1] / self.values[k]) if self.values[k] > 0 else 1.0

    def coordinates(self, k: int) -> Array:
        """The rows (m, k) of the first k eigenvectors, scaled to length 1 (Ng, Jordan and Weiss)."""
        return self.vectors[:, :k] / np.linalg.norm(self.vectors[:, :k], axis=1, keepdims=True)


def clearest_spectrum(neighbours: Neighbours, k: int) -> Spectrum:
    """Return the spectrum of the neighbour graph in which k groups stand apart best."""
    tried = []
    for graph in neighbours.graphs(k, k):
        tried.append(Spectrum.of(graph, k + 1))
        if tried[-1].blur(k) == 0:
            break
    return min(tried, key=lambda spectrum: (spectrum.blur(k) + _CLEAN) / spectrum.graph.count**_HANDICAP)


def _least(weights: sparse.csr_array, count: int) -> tuple[Array, Array]:
    """Return a connected graph's least eigenvalues, from exactly 0, and vectors with a positive largest entry."""
    m = weights.shape[0]
    roots = np.sqrt(weights.sum(axis=1))
    scaling = sparse.diags_array(1 / roots)
    laplacian = sparse.eye_array(m) - scaling @ weights @ scaling
    if m <= max(_DENSE, 3 * count):
        values, vectors = np.linalg.eigh(laplacian.toarray())
    else:
        shifted = (laplacian + _SHIFT * sparse.eye_array(m)).tocsc()
        factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        start = np.random.default_rng(0).random(m)
        values, vectors = eigsh(laplacian, count, sigma=-_SHIFT, OPinv=LinearOperator((m, m), factors.solve), v0=start)
    order = values.argsort()[:count]
    values = np.abs(values[order])
    vectors = vectors[:, order]
    values[0] = 0
    vectors[:, 0] = roots / np.linalg.norm(roots)
    return values, vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
