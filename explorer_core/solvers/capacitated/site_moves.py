"""Where sites may go under limits on size: anywhere, or each to a place of its own that is large enough.

The search works on a *layout*, which is the sites themselves (k, d) if they are free, and else their numbers (k,).
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.assigner import with_detours
from explorer_core.problem.assignment.task import TOLERANCE, Task
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution

Layout = NDArray[Any]

_TABLE_SIZE = 4_000_000  # places × rows that are kept
_SHORTLIST = 24  # places nearest a cluster's middle, where there is no table
_OVERSHOOT = 1.6  # of a free site's step: below 2 the cost still falls, and it halves the rounds
_NEAREST = 1e-4  # of the mean squared distance: a row on its site must not hold the site still
_TRACE = 1e-9  # of the mean demand, for a row that has none


class SiteMover(ABC):
    """The moves of the sites of one problem with limits."""

    def __init__(self, problem: Problem) -> None:
        assert problem.limits is not None
        self.problem = problem
        self.limits = problem.limits
        self.new = range(problem.fixed_count, problem.k)
        self.counted = self.limits.counted(np.concatenate(problem.site_capacities))
        demand = np.maximum(self.counted.demand, _TRACE * self.counted.demand.mean())
        self.demand = demand * (self.counted.demand.sum() / demand.sum())

    @staticmethod
    def of(problem: Problem) -> "SiteMover":
        return PlacedSites(problem) if problem.is_discrete else FreeSites(problem)

    @abstractmethod
    def layout(self, solution: Solution) -> Layout: ...

    @abstractmethod
    def sites(self, layout: Layout) -> Array: ...

    @abstractmethod
    def task(self, layout: Layout) -> Task:
        """The assignment to these sites, with equal demands counted as 1 each."""

    @abstractmethod
    def moved(self, layout: Layout, labels: Ints) -> Layout:
        """Return sites that serve these clusters no worse."""

    @abstractmethod
    def relocated(self, layout: Layout, j: int, row: int) -> Layout:
        """The layout with site j as near to this row as it may stand."""

    @abstractmethod
    def on_places(self, problem: Problem, chosen: Ints) -> Layout:
        """The layout of these locations: the fixed sites and then the `places` of this problem or of its summary."""

    def opening_cost(self, layout: Layout) -> float:
        """What the sites cost to open, where that differs from layout to layout."""
        return 0.0

    def capacities(self, layout: Layout) -> Array | None:
        """The sites' greatest loads, where the sites alone do not tell which of two coinciding places is meant."""
        return None

    def _task(self, costs: Array, most: Array) -> Task:
        return Task(costs, self.demand, np.full(len(most), self.counted.least), most)

    def _middles(self, sites: Array, labels: Ints, step: float = 1.0) -> Array:
        """Each cluster's weighted mean, or one step of Weiszfeld's towards its median. On the globe, by chords."""
        problem = self.problem
        centres = problem.metric.to_flat(sites)
        step_weights = problem.weights
        if problem.objective.power != 2:
            away = problem.flat_rows - centres.take(labels, axis=0)
            squared = np.einsum("ij,ij->i", away, away)
            relative = squared / (squared.mean() or 1) + _NEAREST
            step_weights = step_weights * relative ** (problem.objective.power / 2 - 1)
        shares = np.zeros((problem.k, len(labels)))
        shares[labels, np.arange(len(labels))] = step_weights
        totals = shares.sum(axis=1, keepdims=True)
        means = np.divide(shares @ problem.flat_rows, totals, out=centres.astype(float), where=totals > 0)
        return problem.metric.from_flat(centres + step * (means - centres))


class FreeSites(SiteMover):
    def layout(self, solution: Solution) -> Layout:
        return solution.sites

    def sites(self, layout: Layout) -> Array:
        return layout

    def task(self, layout: Layout) -> Task:
        costs = self.problem.assignment_costs(self.problem.squared_to_each(layout))
        return self._task(costs, np.resize(self.counted.most, len(layout)))

    def moved(self, layout: Layout, labels: Ints) -> Layout:
        moved = self._middles(layout, labels, _OVERSHOOT)
        moved[: self.new.start] = layout[: self.new.start]
        return moved

    def relocated(self, layout: Layout, j: int, row: int) -> Layout:
        layout = layout.copy()
        layout[j] = self.problem.X[row]
        return layout

    def on_places(self, problem: Problem, chosen: Ints) -> Layout:
        return problem.with_fixed_sites(problem.places)[chosen]


class PlacedSites(SiteMover):
    """Moves among `locations`: the fixed sites, then the problem's `places`. `most` is the capacity of each."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.locations = problem.with_fixed_sites(problem.places)
        self.most = np.asarray(self.counted.most)
        self.opening_costs = np.concatenate([np.zeros(problem.fixed_count), problem.site_choice.costs])

    def opening_cost(self, layout: Layout) -> float:
        return float(self.opening_costs[layout].sum())

    def capacities(self, layout: Layout) -> Array | None:
        return np.concatenate(self.problem.site_capacities)[layout] if self.problem.opening_costs_vary else None

    @cached_property
    def table(self) -> Array | None:
        """Each row's cost at each location (locations, n), if that is small enough to keep."""
        return self._costs(self.locations) if len(self.locations) * len(self.demand) <= _TABLE_SIZE else None

    @cached_property
    def _table_by_row(self) -> Array:
        return np.ascontiguousarray(np.transpose(np.asarray(self.table)))

    @cached_property
    def nearest_rows(self) -> Ints:
        """The row nearest to each location. Only for as few locations as have a `table`."""
        return self.problem.squared_to_each(self.locations).argmin(axis=1)

    def layout(self, solution: Solution) -> Layout:
        places = self.problem.places_of(solution.sites, solution.labels)
        return np.concatenate([np.arange(self.new.start), self.new.start + places])

    def largest(self) -> Layout:
        """The layout that holds the most."""
        first = self.new.start
        by_size = first + np.argsort(-self.most[first:], kind="stable")
        return np.concatenate([np.arange(first), by_size[: len(self.new)]])

    def sites(self, layout: Layout) -> Array:
        return self.locations[layout]

    def task(self, layout: Layout) -> Task:
        costs = self._costs(self.locations[layout]) if self.table is None else self.table[layout]
        return self._task(costs, self.most[layout])

    def moved(self, layout: Layout, labels: Ints) -> Layout:
        layout = layout.copy()
        totals = self.cluster_costs(layout, labels)
        loads = np.minimum(np.bincount(labels, self.counted.demand, len(layout)), self.most[layout])
        for j in np.flatnonzero(totals.min(axis=1) < totals[np.arange(len(layout)), layout] * (1 - TOLERANCE)):
            if j in self.new:
                layout[j] = self._cheapest(totals[j], layout, int(j), loads[j])
        return layout

    def relocated(self, layout: Layout, j: int, row: int) -> Layout:
        layout = layout.copy()
        layout[j] = self._cheapest(self.squared_from(row), layout, j)
        return layout

    def on_places(self, problem: Problem, chosen: Ints) -> Layout:
        return chosen

    def squared_from(self, row: int) -> Array:
        """One row's squared distance to each location."""
        return self.problem.metric.squared_from_rows(self.problem.X[row][None], self.locations_as_rows.flat_rows)[0]

    @cached_property
    def locations_as_rows(self) -> Problem:
        return Problem(self.locations, 1, distance=self.problem.distance)

    def suitable(self, layout: Layout, j: int, load: float = 0.0) -> NDArray[np.bool_]:
        """The locations where site j can hold this load, and leave room for the whole demand."""
        left = self.demand.sum() - np.delete(self.most[layout], j).sum()
        suitable = self.most >= max(load, self.counted.least, left)
        suitable[layout] = False
        suitable[layout[j]] = True
        return suitable

    def cluster_costs(self, layout: Layout, labels: Ints) -> Array:
        """Return each cluster's cost at each location, (k, locations); infinite where it was not worth trying."""
        k = len(layout)
        if self.table is not None:
            n = len(labels)
            return csc_array((np.ones(n), labels, np.arange(n + 1)), (k, n)) @ self._table_by_row + self.opening_costs
        totals = np.full((k, len(self.locations)), np.inf)
        middles = self._middles(self.locations[layout], labels) if self.problem.metric.has_coordinates else None
        for j in self.new:
            tried = np.flatnonzero(self.suitable(layout, j))
            if middles is not None and len(tried) > _SHORTLIST:
                nearest = np.argpartition(self.locations_as_rows.squared_to(middles[j])[tried], _SHORTLIST)[:_SHORTLIST]
                tried = np.union1d(tried[nearest], layout[j])
            cluster = self.problem.one_cluster(np.flatnonzero(labels == j))
            totals[j, tried] = cluster.terms(cluster.squared_to_each(self.locations[tried])).sum(axis=1)
        return totals + self.opening_costs

    def _cheapest(self, costs: Array, layout: Layout, j: int, load: float = 0.0) -> int:
        """The suitable location of least cost. Site j stays on a tie."""
        costs = np.where(self.suitable(layout, j, load), costs, np.inf)
        return int(costs.argmin() if costs.min() < costs[layout[j]] else layout[j])

    def _costs(self, sites: Array) -> Array:
        return with_detours(self.problem.assignment_costs(self.problem.squared_to_each(sites)))
