"""`CoverTable`: the sparse table of which place covers which row, and the greedy and swap moves on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from explorer_core.arrays import Array, Ints
from explorer_core.checker.coverage_bound import covered_by_fixed, covers, flat_reach
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Meter, Work

MOST_PAIRS = 5e7  # of a place and a row that it covers: 800 MB
_MOST_WORK = 2e10  # nanoseconds, to measure every row against every place
_BLOCK = 2**20  # distances held at once
_PROBES = 200  # places from which the number of pairs is estimated
_CALL = 5e4  # nanoseconds that a few calls of NumPy take, however small the arrays
_ROUNDING = 1e-12  # of the whole weight: a smaller gain is none


def fits(problem: Problem) -> bool:
    """Return whether the whole table can be built and held."""
    n, m = len(problem.X), len(problem.places)
    if n * m <= MOST_PAIRS:
        return True
    if n * m * (problem.metric.site_width(problem.flat_rows.shape[1]) / 2 + 4) > _MOST_WORK:
        return False
    probes = problem.among_places.flat_rows[:: 1 + m // _PROBES]
    return bool(covers(problem, probes, problem.flat_rows[:: 1 + n // (25 * _PROBES)]).mean() * n * m <= MOST_PAIRS)


@dataclass(frozen=True, eq=False)
class CoverTable:
    """`by_place` (m, n) is 1 where a place covers a row, and `by_row` is its transpose. `k` sites are to be chosen.

    `places` (m,) and `rows` (n,) are their positions in the problem. The rows are those that count and that no fixed
    site covers. A plan is an array of k different positions in `places`.
    """

    by_place: sparse.csr_array
    by_row: sparse.csr_array
    weights: Array
    places: Ints
    rows: Ints
    k: int

    @cached_property
    def tolerance(self) -> float:
        """The difference up to which two plans cover equally."""
        return _ROUNDING * float(self.weights.sum())

    def rows_of(self, place: int) -> Ints:
        return self.by_place.indices[self.by_place.indptr[place] : self.by_place.indptr[place + 1]]

    def counts(self, plan: Ints) -> Ints:
        """Return how many of these places cover each row, (n,)."""
        covered = [np.empty(0, dtype=np.intp), *(self.rows_of(place) for place in plan)]
        return np.bincount(np.concatenate(covered), minlength=len(self.rows))

    def cost(self, plan: Ints) -> float:
        return float(self.weights[self.counts(plan) == 0].sum())

    def weight_at_places(self, rows: Ints, meter: Meter) -> Array:
        """Return the weight of these rows that each place covers, (m,)."""
        starts = self.by_row.indptr[rows]
        sizes = self.by_row.indptr[rows + 1] - starts
        pairs = np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)
        meter.spent += _CALL + 10 * (len(pairs) + len(self.places))
        weights = np.repeat(self.weights[rows], sizes)
        return np.asarray(np.bincount(self.by_row.indices[pairs], weights, len(self.places)), dtype=float)


def building(problem: Problem, places: Ints | None = None, weights: Array | None = None) -> Work[CoverTable]:
    """Build the table, for some of the `places` or with other `weights` (n,) if those are given.

    Rows and places are sorted along one axis, so that a block of places is measured only against a slab of the rows.
    """
    weights = problem.weights if weights is None else weights
    rows = np.flatnonzero((weights > 0) & ~covered_by_fixed(problem))
    places = np.arange(len(problem.places)) if places is None else places
    flat_places = problem.among_places.flat_rows
    first, last = np.zeros(len(flat_places), dtype=np.intp), np.full(len(flat_places), len(rows))
    if problem.metric.has_coordinates:
        axis = problem.flat_rows.std(axis=0).argmax()
        rows = rows[problem.flat_rows[rows, axis].argsort(kind="stable")]
        places = places[flat_places[places, axis].argsort(kind="stable")]
        along = problem.flat_rows[rows, axis]
        first = along.searchsorted(flat_places[:, axis] - 1.01 * flat_reach(problem))
        last = along.searchsorted(flat_places[:, axis] + 1.01 * flat_reach(problem), side="right")
    flat_rows = problem.flat_rows[rows]
    size = max(4, _BLOCK // max(1, len(rows)))
    meter = Meter()
    indices, sizes = [], [np.zeros(1, dtype=np.intp)]
    for start in range(0, len(places), size):
        block = places[start : start + size]
        covered = covers(problem, flat_places[block], flat_rows[first[block[0]] : last[block[-1]]])
        indices.append((covered.nonzero()[1] + first[block[0]]).astype(np.int32))
        sizes.append(covered.sum(axis=1))
        if meter.spend(10 * covered.size):
            yield
    starts = np.concatenate(sizes).cumsum().astype(np.int32)
    shape = (len(places), len(rows))
    by_place = sparse.csr_array((np.ones(starts[-1], dtype=bool), np.concatenate(indices), starts), shape)
    indices.clear()
    by_row = by_place.T.tocsr()
    by_place.data = by_row.data = np.ones(starts[-1])  # one array of ones serves both
    return CoverTable(by_place, by_row, weights[rows], places, rows, problem.k - problem.fixed_count)


class Swaps:
    """A plan under change. `counts` (n,) says how often each row is covered, and `gains` (m,) what a site would add."""

    def __init__(self, table: CoverTable, plan: Ints, meter: Meter) -> None:
        self.table = table
        self.meter = meter
        self.plan: list[int] = plan.tolist()
        self.counts = table.counts(plan)
        self.gains = table.by_place @ np.where(self.counts == 0, table.weights, 0)
        meter.spent += _CALL + table.by_place.nnz + 10 * len(table.rows)

    def gains_without(self, j: int) -> Array:
        """Return the `gains` (m,) if site j were closed."""
        rows = self.table.rows_of(self.plan[j])
        return self.gains + self.table.weight_at_places(rows[self.counts[rows] == 1], self.meter)

    def move(self, j: int, place: int, gains_without: Array) -> None:
        self.counts[self.table.rows_of(self.plan[j])] -= 1
        self.gains = gains_without
        self.plan[j] = place
        self._cover(place)

    def add_best(self) -> None:
        """Add a site on the vacant place that gains most."""
        gains = self.gains.copy()
        gains[self.plan] = -np.inf
        self.plan.append(int(gains.argmax()))
        self._cover(self.plan[-1])

    def descend(self) -> Work[Ints]:
        """Add sites greedily until there are k, then swap one at a time until no swap covers more. Return the plan."""
        table = self.table
        while len(self.plan) < table.k:
            self.add_best()
            if self.meter.spend(_CALL):
                yield
        j = unmoved = 0
        while unmoved < table.k:
            gains = self.gains_without(j)
            place = int(gains.argmax())
            unmoved += 1
            if gains[place] > gains[self.plan[j]] + table.tolerance:
                self.move(j, place, gains)
                unmoved = 1
            j = (j + 1) % table.k
            if self.meter.spend(_CALL):
                yield
        return np.array(self.plan, dtype=np.intp)

    def _cover(self, place: int) -> None:
        rows = self.table.rows_of(place)
        self.gains = self.gains - self.table.weight_at_places(rows[self.counts[rows] == 0], self.meter)
        self.counts[rows] += 1
