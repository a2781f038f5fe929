"""Clustering by shape as a low-rank story: a graph's matrix takes the place of XXᵀ."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from explorer_core.arrays import Array, Ints
from explorer_core.lessons.excerpt import excerpt_rows, numbered_like, sampled, solving
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.embeddings.neighbours import Neighbours
from explorer_core.problem.embeddings.spectrum import clearest_spectrum
from explorer_core.problem.problem import Problem
from explorer_core.runtime.pausing import Work


@dataclass(frozen=True, eq=False)
class GraphStory:
    """For m distinct points: k-means on them as they are, and on the rows of `U` (m, k).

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


def telling(result: Clustering, most: int) -> Work[GraphStory]:
    """For a result by shape with k of 2 or more. A sample has a graph of its own."""
    rows = excerpt_rows(result, most)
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
    return GraphStory(straight, by_shape, A, order, spectrum.graph.count, notes)
