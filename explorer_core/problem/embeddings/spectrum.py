"""The least eigenvalues of a graph's normalised Laplacian, and their eigenvectors.

Each piece of the graph has one eigenvalue 0, and each group that is all but a piece has one near 0.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from explorer_core.arrays import Array
from explorer_core.problem.embeddings.neighbours import Graph, Neighbours, pieces_of

_DENSE = 200  # points, up to which all the eigenvalues are as quick as a few
_SHIFT = 1e-8  # makes the Laplacian regular, and is below the eigenvalues that must be told apart
_LARGEST = 2.0  # no eigenvalue is greater
_CLEAN = 1e-3  # a blur this small is as good as none
_HANDICAP = 0.25  # the power of the number of neighbours by which a graph with more is preferred


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The least eigenvalues (c,) of `graph`, rising, with their eigenvectors (m, c)."""

    graph: Graph
    values: Array
    vectors: Array

    @classmethod
    def of(cls, graph: Graph, count: int) -> "Spectrum":
        """Piece by piece, as Lanczos's method can miss copies of an eigenvalue. With too few points, some are blank."""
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
        """λₖ / λₖ₊₁: 0 if the graph is in k pieces, and near 1 if nothing sets k groups apart."""
        return float(self.values[k - 1] / self.values[k]) if self.values[k] > 0 else 1.0

    def coordinates(self, k: int) -> Array:
        """The rows (m, k) of the first k eigenvectors, scaled to length 1 (Ng, Jordan and Weiss)."""
        return self.vectors[:, :k] / np.linalg.norm(self.vectors[:, :k], axis=1, keepdims=True)


def clearest_spectrum(neighbours: Neighbours, k: int) -> Spectrum:
    """That of the graph in which k groups stand apart best."""
    tried = []
    for graph in neighbours.graphs(k, k):
        tried.append(Spectrum.of(graph, k + 1))
        if tried[-1].blur(k) == 0:
            break
    return min(tried, key=lambda spectrum: (spectrum.blur(k) + _CLEAN) / spectrum.graph.count**_HANDICAP)


def _least(weights: sparse.csr_array, count: int) -> tuple[Array, Array]:
    """For a graph in one piece. The first eigenvalue is exactly 0, and each vector's largest entry is positive."""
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
