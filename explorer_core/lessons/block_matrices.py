"""Computations for the SDP and NMF page: the row order that shows blocks, the cuts' frames, and a graph's matrices."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import floor

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial.distance import cdist

from explorer_core import phrases
from explorer_core.analysis.contingency import adjusted_rand, match_labels
from explorer_core.arrays import Array, Ints
from explorer_core.lessons.teaching_sample import numbered_like, rows_of_every_cluster, sampled, solving
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.embeddings.neighbour_graph import Neighbours, clearest_spectrum
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import relative_gap
from explorer_core.relaxations.forms import partition_cost
from explorer_core.relaxations.sdp.peng_wei import Relaxed, relaxing
from explorer_core.runtime.resumable import Work

_NEW_FRAME = 0.6  # of the last frame's gap: from 10% to 0.01% that makes at most 14 frames


def block_order(result: Clustering) -> Ints:
    """Order rows by cluster, then by second-nearest site and the margin to it, so that doubt shows as a patch."""
    squared, own = cdist(result.X, result.sites, "sqeuclidean"), result.labels
    squared[np.arange(len(own)), own] = np.inf
    rival = squared.argmin(axis=1)
    margin = squared.min(axis=1) - result.distances**2
    return np.lexsort((np.where(rival < own, margin, -margin), rival, own))


def block_top(result: Clustering) -> float:
    """Return the top of a colour scale for partition matrices, ignoring tiny clusters, whose entries are large."""
    sizes = result.sizes
    return float(1.2 / sizes[4 * sizes >= sizes.mean()].min())


def solving_with_cuts(result: Clustering) -> Iterator[tuple[Relaxed, ...]]:
    """Solve the SDP with cuts, and yield the states that differ visibly, from the first cut to the latest."""
    kept: tuple[Relaxed, ...] = ()
    for state in relaxing(result.X, result.k, cuts=True, start=result):
        if not (kept or state.cuts or state.progress == 1):
            yield ()
            continue
        if not kept or gap_of(state) < _NEW_FRAME * gap_of(kept[-1]):
            kept += (state,)
        yield kept if state is kept[-1] else (*kept, state)


def gap_of(state: Relaxed) -> float:
    return relative_gap(state.clustering.cost, state.lower_bound)


def renumbered(labels: Ints, reference: Ints) -> Ints:
    return match_labels(reference, labels)[labels]


def compared(X: Array, labels: Ints, others: Mapping[str, Ints]) -> str:
    """Say what a clustering's k-means cost is, and how it agrees with each of the named others."""
    parts = []
    for name, other in others.items():
        moved = int((renumbered(labels, other) != other).sum())
        index = floor(100 * adjusted_rand(labels, other)) / 100  # so that only the same clustering scores 1
        differ = f"{phrases.count(moved, 'point differs', 'points differ')} from {name} (ARI {index:.2f})"
        parts.append(differ if moved else f"same as {name}")
    agreement = "; ".join(parts)
    return f"Cost {phrases.number(partition_cost(X, labels))}. {agreement[0].upper()}{agreement[1:]}."


@dataclass(frozen=True, eq=False)
class GraphMatrices:
    """Two k-means clusterings of m distinct points: of the points as they are, and of their embedding `U` (m, k).

    `A` (m, m) is the graph's normalised matrix, and U holds its first eigenvectors, with rows of length 1.
    `order` (m,) goes cluster by cluster, and inside each along the links.
    """

    straight: Clustering
    by_shape: Clustering
    A: Array
    order: Ints
    neighbours: int
    notes: tuple[str, ...]

    @property
    def U(self) -> Array:
        return self.by_shape.X

    @property
    def within(self) -> float:
        """The share of A that lies inside the blocks."""
        labels = self.by_shape.labels
        return float(self.A[labels[:, None] == labels].sum() / self.A.sum())


def graph_matrices(result: Clustering, most: int) -> Work[GraphMatrices]:
    """Build the neighbour graph of at `most` rows of a result by connection (k ≥ 2), and cluster them both ways."""
    rows = rows_of_every_cluster(result, most)
    notes = sampled(len(rows), len(result.X))
    points, first = np.unique(result.X[rows], axis=0, return_index=True)
    labels = result.labels[rows[first]]
    k = result.k
    yield
    spectrum = clearest_spectrum(Neighbours.of(points), k)
    by_shape = numbered_like((yield from solving(Problem(spectrum.coordinates(k), k))), labels)
    straight = numbered_like((yield from solving(Problem(points, k))), labels)
    weights = spectrum.graph.weights
    roots = np.sqrt(weights.sum(axis=1))
    along = reverse_cuthill_mckee(weights, symmetric_mode=True)
    order = along[np.argsort(by_shape.labels[along], kind="stable")]
    A = weights.toarray() / np.outer(roots, roots)
    return GraphMatrices(straight, by_shape, A, order, spectrum.graph.count, notes)
