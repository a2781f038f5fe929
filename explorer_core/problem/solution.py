"""The frozen types that solvers, proofs, figures and exports pass to each other."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from explorer_core.arrays import Array, Ints


@dataclass(frozen=True, eq=False)
class Step:
    """Sites (k, d) and their cost with every point at its nearest site.

    `kind` says what put the sites there: the seeding, one round of Lloyd, or a move of the global search.
    """

    sites: Array
    cost: float
    kind: Literal["start", "lloyd", "search"]


@dataclass(frozen=True, eq=False)
class Clustering:
    """Points X (n, d), sites (k, d) and labels (n,) from 0. The last of `steps` has these sites and this cost."""

    X: Array = field(repr=False)
    objective: str
    on_rows: bool
    sites: Array = field(repr=False)
    labels: Ints = field(repr=False)
    cost: float
    steps: tuple[Step, ...] = field(repr=False)
    notes: tuple[str, ...] = ()

    @property
    def k(self) -> int:
        return len(self.sites)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.k)

    @cached_property
    def distances(self) -> Array:
        """Each point's distance r to its site, (n,)."""
        residuals = self.X - self.sites[self.labels]
        return np.sqrt(np.einsum("ij,ij->i", residuals, residuals))


def relative_gap(cost: float, lower_bound: float) -> float:
    """The share of `cost` that the best possible clustering might save."""
    return max(0.0, (cost - lower_bound) / cost) if cost > 0 else 0.0
