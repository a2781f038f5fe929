"""The table of each row's cost at each possible site, dense or sparse, for problems with discrete sites."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Meter, Work

_BLOCK = 2**17  # costs held at once: they stay in the processor's cache
_KEPT = 2**23  # up to this many costs are worked out only once: 64 MB


@dataclass(frozen=True, eq=False)
class Pairs:
    """A sparse part of a table of costs. For each of some `places` (p,) in turn, `sizes` of its `rows` and `costs`."""

    places: Ints
    sizes: Ints
    rows: Ints
    costs: Array

    @cached_property
    def starts(self) -> Ints:
        """Where each place's pairs begin, and at last where all end, (p + 1,)."""
        return np.concatenate([[0], self.sizes.cumsum()])

    @cached_property
    def owners(self) -> Ints:
        """The position in `places` of each pair's place."""
        return np.repeat(np.arange(len(self.places)), self.sizes)

    def sums(self, values: Array) -> Array:
        """For each place, the sum of its pairs' `values`, (p,)."""
        sums = np.zeros(len(self.places))
        used = self.sizes > 0
        sums[used] = np.add.reduceat(values, self.starts[:-1][used])
        return sums

    def positions(self, which: Ints) -> Ints:
        """The pairs of the places at these positions."""
        sizes = self.sizes[which]
        return np.arange(sizes.sum()) + np.repeat(self.starts[which] - (sizes.cumsum() - sizes), sizes)

    def keeping(self, which: Ints) -> "Pairs":
        """The places at these positions."""
        kept = self.positions(which)
        return Pairs(self.places[which], self.sizes[which], self.rows[kept], self.costs[kept])

    def below(self, reach: Array) -> "Pairs":
        """The pairs that cost less than their row's `reach` (n,)."""
        kept = np.flatnonzero(self.costs < reach[self.rows])
        return Pairs(self.places, np.diff(kept.searchsorted(self.starts)), self.rows[kept], self.costs[kept])


class CostTable:
    """The cost rᵖ of each of the n rows of positive weight at each of the m places, unweighted; inf for no route.

    Rows are numbered among those that count. `k` is the number of new sites, and `caps` (n,) is what each row costs at
    its nearest fixed site: it never costs more. A small table is kept, and a large one is worked out in blocks.
    With opening costs, `choice` has those and the counts that are allowed, and `k` is only a typical count.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.counted = problem.without_limits().without_weightless_rows()
        self.weights = self.counted.weights
        self.k = max(problem.k - problem.fixed_count, problem.any_k)
        self.choice = problem.site_choice
        self.n = len(self.weights)
        self.m = len(problem.places)
        self.caps = np.full(self.n, np.inf)
        if problem.fixed is not None:
            self.caps = problem.objective.terms(self.counted.assign(problem.fixed).squared)
        self.outliers = self.counted.outlier_budget if problem.outliers else None
        self.is_kept = is_kept(self.n, self.m)
        self.work_per_look = 2 if self.is_kept else work_per_cost(problem)
        self._kept = np.empty((self.m if self.is_kept else 0, self.n))
        self._known = np.zeros(self.m, dtype=bool)

    def costs(self, places: Ints) -> Array:
        """The rows' costs at these places, (places, n), in an array of the caller's own."""
        if not self.is_kept:
            return self._computed(places)
        if len(missing := places[~self._known[places]]):
            self._kept[missing] = self._computed(missing)
            self._known[missing] = True
        return self._kept[places]

    def terms_at(self, chosen: Ints) -> Array:
        """What each row costs (n,), with its weight, when new sites stand at the `chosen` places."""
        return np.minimum(self.costs(chosen).min(axis=0, initial=np.inf), self.caps) * self.weights

    def cost_of(self, chosen: Ints) -> float:
        """The cost with new sites at the `chosen` places: with their opening costs, and without any outliers."""
        terms = self.terms_at(chosen)
        if self.problem.outliers:
            terms[self.counted.rows_to_set_aside(terms)] = 0
        return float(terms.sum() + self.choice.costs[chosen].sum())

    def blocks(self, places: Ints) -> Iterator[tuple[slice, Array]]:
        """Yield a slice of `places` and its `costs`, for one slice after another."""
        size = max(4, _BLOCK // self.n)
        for start in range(0, len(places), size):
            part = slice(start, start + size)
            yield part, self.costs(places[part])

    def pairs(self, places: Ints, reach: Array, meter: Meter) -> Work[Pairs]:
        """The pairs of these places that cost less than their row's `reach` (n,)."""
        sizes = np.zeros(len(places), dtype=np.intp)
        rows = [np.empty(0, dtype=np.intp)]
        costs: list[Array] = [np.empty(0)]
        for part, block in self.blocks(places):
            kept = np.flatnonzero(block < reach)
            firsts = np.arange(len(block) + 1) * self.n
            sizes[part] = np.diff(kept.searchsorted(firsts))
            rows.append(kept - np.repeat(firsts[:-1], sizes[part]))
            costs.append(block.ravel()[kept])
            if meter.spend(block.size * self.work_per_look):
                yield
        return Pairs(places, sizes, np.concatenate(rows), np.concatenate(costs))

    @cached_property
    def is_whole(self) -> bool:
        """Whether every clustering surely costs a whole number."""
        if self.problem.metric.has_coordinates:
            return False
        pieces = np.array_split(self.counted.X, 1 + self.n * self.m // _BLOCK)
        return all(np.array_equal(piece, piece.round()) for piece in (self.weights, self.choice.costs, *pieces))

    def _computed(self, places: Ints) -> Array:
        if not self.problem.metric.has_coordinates and self.problem.objective.power == 1:
            return np.ascontiguousarray(self.counted.X[:, places].T)
        return self.problem.objective.terms(self.counted.squared_to_each(self.problem.places[places]))


def is_kept(n: int, m: int) -> bool:
    return n * m <= _KEPT


def work_per_cost(problem: Problem) -> float:
    """Estimate the nanoseconds to work out one entry of the table and look at it."""
    return problem.metric.work_per_distance(problem.X.shape[1])


def squared_to_places(problem: Problem, rows: Ints) -> Array:
    """The squared distances (rows, m) from a few of the problem's rows to all its places."""
    return problem.metric.squared_from_rows(problem.X[rows], problem.among_places.flat_rows)


def sites_at(problem: Problem, places: Ints) -> Array:
    """The fixed sites, and then new ones at these places."""
    return problem.with_fixed_sites(problem.places[places])
