"""Each cluster's most typical and most doubtful rows."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.distances import nearest
from explorer_core.solvers.lloyd import members

_EACH = 3


@dataclass(frozen=True, eq=False)
class Examples:
    """`rivals` (n,) is each point's second nearest site, and `doubt` (n,) its distance to its own over that to the
    rival: 0 on the site, 1 on the border. `typical` and `doubtful` hold a few positions for each cluster.
    """

    rivals: Ints
    doubt: Array
    typical: list[Ints]
    doubtful: list[Ints]


def examples_of(result: Clustering) -> Examples:
    """Typical rows are nearest their site, doubtful ones nearest a border. No row is both."""
    rivals, doubt = result.labels.copy(), np.zeros(len(result.X))
    typical, doubtful = [], []
    for j, rows in enumerate(members(result.labels, result.k)):
        typical.append(lowest(rows, result.distances, min(_EACH, (len(rows) + 1) // 2)))
        if result.k > 1:
            others, squared = nearest(result.X[rows], np.delete(result.sites, j, axis=0))
            rivals[rows] = others + (others >= j)
            doubt[rows] = np.divide(result.distances[rows], np.sqrt(squared), np.ones(len(rows)), where=squared > 0)
        rest = rows[(doubt[rows] > 0) & ~np.isin(rows, typical[-1])]
        doubtful.append(rest[lowest(np.arange(len(rest)), -doubt[rest], _EACH)])
    return Examples(rivals, doubt, typical, doubtful)


def lowest(positions: Ints, scores: Array, most: int) -> Ints:
    """The `most` positions with the lowest `scores[position]`, in that order, without sorting them all."""
    if len(positions) > most:
        own = scores[positions]
        positions = positions[own <= np.partition(own, most - 1)[most - 1]]
    return positions[np.argsort(scores[positions], kind="stable")[:most]]
