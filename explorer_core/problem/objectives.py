"""The objectives, and the nearest-site assignment. Cost is computed here only."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.solution import Clustering, Step


@dataclass(frozen=True)
class Objective:
    """The sum or the maximum of rᵖ. `explorer_core.solvers.<name>` says where one cluster's site belongs."""

    name: str
    power: float
    combine: Literal["sum", "max"]
    formula: str
    meaning: str
    site: str

    def total(self, squared: Array) -> float:
        """The cost of points at these squared distances from their sites."""
        terms = squared ** (self.power / 2)
        return float(terms.sum() if self.combine == "sum" else terms.max())


OBJECTIVES = {
    row.name: row
    for row in (
        Objective("means", 2, "sum", "Σ r²", "the sum of squared distances", "the mean of its cluster"),
        Objective("median", 1, "sum", "Σ r", "the sum of distances", "the geometric median of its cluster"),
        Objective(
            "center", 1, "max", "max r", "the largest distance", "the centre of the smallest ball around its cluster"
        ),
    )
}
CHOICES = (*OBJECTIVES, "medoids")

_CHUNK = 2**18  # distances held at once: they stay in the processor's cache


def resolve(objective: str, on_rows: bool = False) -> tuple[str, bool]:
    """One of CHOICES as a key of OBJECTIVES, and whether the sites keep to rows."""
    if objective not in CHOICES:
        raise InputError(f"The objective must be one of {', '.join(CHOICES)}, not {objective!r}.")
    return ("median", True) if objective == "medoids" else (objective, bool(on_rows))


def title(objective: str, on_rows: bool) -> str:
    """A problem's name for people: "k-means", "k-medoids", "k-center on rows"."""
    if (objective, on_rows) == ("median", True):
        return "k-medoids"
    return f"k-{objective} on rows" if on_rows else f"k-{objective}"


def nearest(X: Array, sites: Array) -> tuple[Ints, Array]:
    """Each point's nearest site (the first, on a tie) and its squared distance to it.

    Differences are taken first: the dot-product form cancels when the points are far from the origin.
    """
    labels, squared = np.empty(len(X), dtype=np.intp), np.empty(len(X))
    size = max(1, _CHUNK // len(sites))
    for start in range(0, len(X), size):
        part = slice(start, start + size)
        block = cdist(X[part], sites, "sqeuclidean")
        labels[part] = block.argmin(axis=1)
        squared[part] = block[np.arange(len(block)), labels[part]]
    return labels, squared


def cost(X: Array, sites: Array, objective: str) -> float:
    return OBJECTIVES[objective].total(nearest(X, sites)[1])


def clustering_at(
    X: Array, sites: Array, objective: str, on_rows: bool, earlier: Sequence[Step] = (), notes: Sequence[str] = ()
) -> Clustering:
    """The clustering that these sites make, reached by one move of the search from the `earlier` steps."""
    labels, squared = nearest(X, sites)
    total = OBJECTIVES[objective].total(squared)
    step = Step(sites, total, "search" if earlier else "start")
    return Clustering(X, objective, on_rows, sites, labels, total, (*earlier, step), tuple(notes))
