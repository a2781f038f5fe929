"""Each cluster's most typical and most doubtful rows."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import members

_EACH = 3
_NO_DOUBT = 1e-6  # a row that is off its site only by rounding


@dataclass(frozen=True, eq=False)
class Examples:
    """How typical each row is of its cluster.

    `rivals` (n,) is each point's nearest other site, and `doubt` (n,) its distance to its own over that to the rival: 0
    on the site, 1 on the border, and more where a limit on size has sent it past a nearer site. `typical` and
    `doubtful` hold a few positions for each cluster. `remoteness` (n,) is least for the most typical rows.
    """

    rivals: Ints
    doubt: Array
    typical: list[Ints]
    doubtful: list[Ints]
    remoteness: Array


def examples_of(result: Clustering, filled: np.ndarray | bool = False) -> Examples:
    """Find the rows nearest each site (typical) and nearest a border (doubtful). None is both, or of weight 0.

    A row whose gaps were `filled`, by this mask (n,), is never typical.
    """
    problem, sites = result.problem, result.solution.sites
    rivals, doubt = result.nearest_labels.copy(), np.zeros(len(result.X))
    remoteness = result.distances
    if not problem.metric.keeps_columns:  # unfolded, a group's rows all but coincide
        remoteness = np.linalg.norm(result.X - result.sites[rivals], axis=1)
    remoteness = np.where(filled, np.inf, remoteness)
    typical, doubtful = [], []
    for j, rows in enumerate(members(result.labels, result.k)):
        if result.k > 1 and len(rows):
            other = problem.one_cluster(rows).assign(np.delete(sites, j, axis=0))
            rivals[rows] = other.labels + (other.labels >= j)
            own = result.distances[rows]
            defined = (other.squared > 0) & np.isfinite(own)
            doubt[rows] = np.divide(own, np.sqrt(other.squared), np.ones(len(rows)), where=defined)
        counted = rows[problem.weights[rows] > 0]
        typical.append(
            lowest(counted[np.isfinite(remoteness[counted])], remoteness, min(_EACH, (len(counted) + 1) // 2))
        )
        rest = counted[(doubt[counted] > _NO_DOUBT) & ~np.isin(counted, typical[-1])]
        doubtful.append(rest[lowest(np.arange(len(rest)), -doubt[rest], _EACH)])
    return Examples(rivals, doubt, typical, doubtful, remoteness)


def lowest(positions: Ints, scores: Array, most: int) -> Ints:
    """The `most` positions with the lowest `scores[position]`, in that order, without sorting them all."""
    if len(positions) > most:
        own = scores[positions]
        positions = positions[own <= np.partition(own, most - 1)[most - 1]]
    return positions[np.argsort(scores[positions], kind="stable")[:most]]
