"""A problem with its solution, and the steps that led there."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.distances import nearest
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution

StopReason = Literal[
    "converged",  # no site moves any more
    "small gains",  # Lloyd's loop had spent its budget, and a round gained almost nothing
    "round limit",  # it had run its greatest number of rounds
    "interrupted",  # the user stopped it
    "placed",  # the sites were put there, and no loop ran from them
]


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
    """What `cluster` returns. The last of `steps` has the solution's sites and cost."""

    problem: Problem
    solution: Solution
    steps: tuple[Step, ...] = field(repr=False)
    stop_reason: StopReason
    notes: tuple[str, ...] = ()

    @classmethod
    def at(cls, problem: Problem, sites: Array) -> "Clustering":
        """The clustering that these sites (k, d) make."""
        solution = problem.assign(sites)
        return cls(problem, solution, (Step(sites, solution.cost, "start"),), "placed")

    def moved_to(self, sites: Array) -> "Clustering":
        """This run, with one more move of the search that ends at these sites (k, d)."""
        solution = self.problem.assign(sites)
        steps = (*self.steps, Step(sites, solution.cost, "search"))
        return replace(self, solution=solution, steps=steps, stop_reason="placed")

    @property
    def X(self) -> Array:
        return self.problem.X

    @property
    def k(self) -> int:
        return self.problem.k

    @property
    def objective(self) -> str:
        return self.problem.objective.name

    @property
    def on_rows(self) -> bool:
        return self.problem.on_rows

    @property
    def sites(self) -> Array:
        return self.solution.sites

    @property
    def labels(self) -> Ints:
        return self.solution.labels

    @property
    def cost(self) -> float:
        return self.solution.cost

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.k)

    @cached_property
    def loads(self) -> Array:
        """Each cluster's demand, (k,). That is its weight unless the limits on size count something else."""
        limits = self.problem.limits
        demand = self.problem.weights if limits is None else limits.demand
        return np.bincount(self.labels, demand, self.k).astype(float)

    @cached_property
    def site_indices(self) -> Ints | None:
        """The rows, candidates or columns at which the sites stand, (k,); None for free sites.

        A fixed site that stands at none of them has −1.
        """
        problem = self.problem
        if not problem.is_discrete:
            return None
        if problem.distance == "precomputed":
            return self.sites[:, 0].astype(np.intp)
        numbers = np.arange(len(problem.X))[problem.counted_rows] if problem.on_rows else np.arange(len(problem.places))
        indices, squared = nearest(self.sites, problem.places)
        return np.where(squared == 0, numbers[indices], -1)

    @cached_property
    def distances(self) -> Array:
        """Each point's distance r to its site, (n,)."""
        return np.sqrt(self.solution.squared)
