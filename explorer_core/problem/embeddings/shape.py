"""Distance by connection: the Euclidean distance in a spectral embedding of the nearest-neighbour graph.

The graph is built on distinct rows, so neither copies nor weights change it. docs/methods/shape.md has the method.
"""

from dataclasses import dataclass, field

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.phrases import count
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.embeddings.neighbour_graph import Neighbours, clearest_spectrum, normalised
from explorer_core.runtime.threads import SKLEARN_IMPORT

MOST_HELD = 5_000  # rows in the graph
MOST_GROUPS = 100  # each takes an eigenvector, and needs some dozens of those rows


@dataclass(frozen=True, eq=False)
class Shape:
    """The embedding of the user's `rows` (n, d) for k groups.

    The `held` rows (m, d) are in the graph, at `coordinates` (m, k). Any other point lies where the nearest of them
    does. `neighbours` is how many each was linked to, and `pieces` how many parts that left unconnected.
    """

    rows: Array = field(repr=False)
    held: Array = field(repr=False)
    coordinates: Array = field(repr=False)
    neighbours: int
    pieces: int

    name = "shape"

    @classmethod
    def of(cls, rows: Array, held: Array, k: int) -> "Shape":
        """Embed the rows for k groups, by the graph of `held`: at least k distinct rows, from `held_rows`."""
        if k > MOST_GROUPS:
            raise InputError(f"Clustering by connection finds at most {MOST_GROUPS} groups, not {k:,}.")
        if k == 1:
            return cls(rows, held, np.ones((len(held), 1)), neighbours=0, pieces=1)
        spectrum = clearest_spectrum(Neighbours.of(held), k)
        return cls(rows, held, spectrum.coordinates(k), spectrum.graph.count, spectrum.graph.pieces)

    @property
    def notes(self) -> tuple[str, ...]:
        k = self.coordinates.shape[1]
        notes = []
        if len(self.held) == MOST_HELD < len(self.rows):
            notes.append(
                f"The connections were found on a sample of {MOST_HELD:,} of the {len(self.rows):,} rows."
                " Each other row goes with the nearest of those."
            )
        if self.pieces > k:
            notes.append(
                f"The rows fall into {self.pieces:,} separate pieces, more than the {count(k, 'group')} asked for."
                " Small pieces were joined to their nearest, and then the closest ones to each other."
            )
        return tuple(notes)

    def place(self, points: Array) -> Array:
        """Where these points (n, d) lie in the embedding, (n, k)."""
        return self.coordinates[nearest_held(self.held, points)]

    def place_start(self, sites: Array) -> Array:
        if sites.shape[1] != self.held.shape[1]:
            raise InputError(f"init has {count(sites.shape[1], 'column')}, but X has {self.held.shape[1]:,}.")
        return self.place(sites)


def held_rows(X: Array) -> Array:
    """The distinct rows of X in sorted order, or a sample of MOST_HELD of them."""
    shuffled = X[np.random.default_rng(0).permutation(len(X))]
    return np.unique(shuffled[distinct_rows(shuffled, MOST_HELD)], axis=0)


def nearest_held(held: Array, points: Array) -> Ints:
    """For each of the points (n, d), the position of the nearest of `held` (m, d)."""
    with SKLEARN_IMPORT:
        from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=1).fit(normalised(held, held))
    return search.kneighbors(normalised(points, held), return_distance=False)[:, 0]
