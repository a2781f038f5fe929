"""The graph that links each of some distinct points to its nearest neighbours, and the pieces into which it falls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from explorer_core.arrays import Array, Ints
from explorer_core.runtime.importing import SKLEARN_IMPORT

# These were chosen on the sets of benchmarks/shapes.py.
_COUNTS = (15, 10, 6, 4, 3, 2)  # of neighbours: many cross chance gaps, and few keep close curves apart
_USUAL_COUNT = 10  # graphs with fewer are used only while they hold together
_MOST_LINKS = 30  # from one point
_LONGEST = 1.5  # times the reach of its ends, for a link beyond the count
_SHARPNESS = 2  # a link as long as the reach of its ends weighs e⁻²
_FAINTEST = 0.005  # the least weight of a link within the count, so that a few far points cannot pass for a group
_FRAGMENT = 0.2  # of the mean cluster: a smaller piece is a fragment
_MOST_IN_FRAGMENTS = 0.02  # of the points, in a graph that holds together


@dataclass(frozen=True, eq=False)
class Graph:
    """Symmetric `weights` (m, m) of links to about `count` neighbours. It had `pieces` before any was bridged."""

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
        """For two distinct points or more."""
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
    """Shifted and scaled as would centre `like` and give it size 1: neighbours may be found by matrix products."""
    middle = np.median(like, axis=0)
    return (points - middle) / (np.abs(like - middle).max() or 1)


def pieces_of(weights: sparse.csr_array) -> Ints:
    """The piece that each point lies in, numbered from 0."""
    return connected_components(weights, directed=False)[1]


def _bridged(weights: sparse.csr_array, points: Array, stages: Sequence[tuple[float, int]]) -> sparse.csr_array:
    """With links across the narrowest gaps. Each stage joins pieces under a size, until only so many are left."""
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
