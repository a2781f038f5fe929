"""`Clustering`, the result of `cluster`: a problem, its solution, and the steps that led there."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.best_sites import means
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution, cluster_totals
from explorer_core.problem.trimming import OUTLIER

_HAIR = 1e-9  # keeps the farthest row in its cluster when its distance is worked out again

StepKind = Literal["start", "lloyd", "search"]
StopReason = Literal[
    "converged",  # no site moves any more
    "small gains",  # Lloyd's loop had spent its budget, and a round gained almost nothing
    "round limit",  # it had run its greatest number of rounds
    "interrupted",  # the user or a time limit stopped it
    "placed",  # the sites were put there, and no loop ran from them
]


@dataclass(frozen=True, eq=False)
class Step:
    """Sites (k, d) and their cost with every point at its nearest site.

    `kind` says what put the sites there: the seeding, one round of Lloyd, or a move of the global search. Under
    limits on size the sites do not tell the `labels`, so those are kept too, with the solution's `offsets`.
    """

    sites: Array
    cost: float
    kind: StepKind
    labels: Ints | None = field(default=None, repr=False)
    offsets: Array | None = field(default=None, repr=False)

    @classmethod
    def of(cls, solution: Solution, kind: StepKind) -> "Step":
        if solution.offsets is None:
            return cls(solution.sites, solution.cost, kind)
        compact = solution.labels.astype(np.min_scalar_type(len(solution.sites)))
        return cls(solution.sites, solution.cost, kind, compact, solution.offsets)

    def solution(self, problem: Problem) -> Solution:
        """Return the full solution at this step, with each row's label."""
        if self.labels is None:
            return problem.assign(self.sites)
        return problem.labelled(self.sites, self.labels, self.offsets)

    def labels_of(self, problem: Problem, rows: Ints) -> Ints:
        """The true labels of some rows, without assigning all of them unless some are outliers."""
        if problem.outliers:
            return self.solution(problem).labels[rows]
        return problem.subset(rows).assign(self.sites).labels if self.labels is None else self.labels[rows]

    def reordered(self, order: Ints) -> "Step":
        """Renumber the clusters, so that the j-th is this step's `order[j]`."""
        if self.labels is None or self.offsets is None:
            return replace(self, sites=self.sites[order])
        labels = order.argsort().astype(self.labels.dtype)[self.labels]
        return replace(self, sites=self.sites[order], labels=labels, offsets=self.offsets[order])


@dataclass(frozen=True, eq=False)
class Clustering:
    """What `cluster` returns. The last of `steps` has the solution's sites and cost.

    `X` and `sites` are in the user's terms. By connection those are not the problem's, so whatever solves or proves
    reads `problem.X` and `solution.sites`.
    """

    problem: Problem
    solution: Solution
    steps: tuple[Step, ...] = field(repr=False)
    stop_reason: StopReason
    notes: tuple[str, ...] = ()

    @classmethod
    def at(cls, problem: Problem, sites: Array) -> "Clustering":
        """The clustering that these sites (k, d) make."""
        return cls.of(problem, problem.assign(sites))

    @classmethod
    def of(cls, problem: Problem, solution: Solution) -> "Clustering":
        return cls(problem.with_count_of(solution.sites), solution, (Step.of(solution, "start"),), "placed")

    def moved_to(self, end: Array | Solution) -> "Clustering":
        """Return the clustering after one more move, to these sites (k, d) or to this very solution."""
        solution = end if isinstance(end, Solution) else self.problem.assign(end)
        if len(solution.sites) != self.k:  # all steps have one count
            return replace(Clustering.of(self.problem, solution), notes=self.notes)
        steps = (*self.steps, Step.of(solution, "search"))
        return replace(self, solution=solution, steps=steps, stop_reason="placed")

    @property
    def X(self) -> Array:
        return self.problem.metric.original_rows(self.problem)

    @property
    def k(self) -> int:
        return self.problem.k

    @property
    def objective(self) -> str:
        return self.problem.objective.name

    @property
    def on_rows(self) -> bool:
        return self.problem.on_rows

    @cached_property
    def sites(self) -> Array:
        if self.problem.metric.keeps_columns:
            return self.solution.sites
        return self.X[self.site_indices if self.on_rows else [self._central_row(j) for j in range(self.k)]]

    @property
    def labels(self) -> Ints:
        return self.solution.labels

    @property
    def cost(self) -> float:
        return self.solution.cost

    @cached_property
    def opening_costs(self) -> Array:
        """What each site costs to open, (k,); 0 for a fixed one. `cost` is their sum plus the `transport_cost`."""
        return self.problem.opening_costs_of(self.solution.sites, self.labels)

    @cached_property
    def transport_cost(self) -> float:
        """The cost of the rows alone, without the opening costs."""
        return self.problem.total_of_labelled(self.labels, self.solution.squared)

    @cached_property
    def sizes(self) -> Ints:
        return cluster_totals(self._served_labels, self.k)

    @cached_property
    def outlier_rows(self) -> Ints:
        """The rows that were set aside, in order. Their label is −1."""
        return np.flatnonzero(self.labels == OUTLIER)

    @cached_property
    def nearest_labels(self) -> Ints:
        """The labels (n,), with each outlier's nearest cluster in place of −1."""
        labels = self.labels.copy()
        if len(rows := self.outlier_rows):
            labels[rows] = self.problem.metric.nearest(self.problem.flat_rows[rows], self.solution.sites)[0]
        return labels

    @cached_property
    def outlier_distance(self) -> float | None:
        """The distance beyond which a new row is an outlier: that of the farthest row in a cluster, and a hair more.

        It is None if no row was set aside. With weights, some nearer rows may have been set aside too.
        """
        if not len(self.outlier_rows):
            return None
        kept = (self.labels != OUTLIER) & (self.problem.weights > 0)
        return float(self.distances[kept].max()) * (1 + _HAIR)

    @cached_property
    def loads(self) -> Array:
        """Each cluster's demand, (k,). That is its weight unless the limits on size count something else."""
        limits = self.problem.limits
        demand = self.problem.weights if limits is None else limits.demand
        loads = cluster_totals(self._served_labels, self.k, demand).astype(float)
        if limits is not None or self.problem.distance_cost == 1:
            return loads
        return np.array([float(f"{load:.12g}") for load in loads / self.problem.distance_cost])  # without its rounding

    @cached_property
    def capacities(self) -> Array:
        """Each cluster's greatest load, (k,); infinite where there is none."""
        return self.problem.capacities(self.solution.sites, self.labels)

    @cached_property
    def site_indices(self) -> Ints | None:
        """The rows, candidates or columns at which the sites stand, (k,); None for free sites.

        A fixed site that stands at none of them has −1.
        """
        problem = self.problem
        if not problem.is_discrete:
            return None
        if not problem.metric.has_coordinates:
            return self.solution.sites[:, 0].astype(np.intp)
        numbers = np.arange(len(problem.X))[problem.counted_rows] if problem.on_rows else np.arange(len(problem.places))
        indices, squared = nearest(self.solution.sites, problem.places)
        if problem.limits is not None or problem.opening_costs_vary:
            indices[problem.fixed_count :] = problem.places_of(self.solution.sites, self.labels)
        return np.where(squared == 0, numbers[indices], -1)

    @cached_property
    def distances(self) -> Array:
        """Each point's distance r to its site, (n,)."""
        return np.sqrt(self.solution.squared)

    @property
    def _served_labels(self) -> Ints:
        """The labels (n,), with −1 too for a row that coverage leaves with no route to any site."""
        if self.problem.radius is None:
            return self.labels
        return np.where(np.isinf(self.solution.squared), OUTLIER, self.labels)

    def _central_row(self, j: int) -> int:
        """Cluster j's row that is nearest its mean, in the user's terms. If it has none, the row nearest its site."""
        weights = self.problem.weights
        rows = np.flatnonzero((self.labels == j) & (weights > 0))
        if not len(rows):
            return int(self.problem.squared_to(self.solution.sites[j]).argmin())
        points = self.X[rows]
        return int(rows[nearest(means.best_site(points, weights[rows])[None], points)[0][0]])
