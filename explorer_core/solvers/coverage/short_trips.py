"""The tie-break of coverage: among plans that cover equally, the one whose rows travel least in all."""

import math
from itertools import combinations

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.cost_table import CostTable
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers.coverage.cover_table import CoverTable, Swaps

_MOST_TRIED = 2**21  # distances, for one move of one site
_FEWEST_TRIED = 8  # places, however many rows there are
_FEW_PLANS = 2_000  # up to this many are all tried, in about 0.1 s
_FEW_DISTANCES = 2e7  # and only if they take no more than this many together
_WORK = 2e9  # nanoseconds, after which no further sweep over the sites starts
_NO_ROUTE = 1e6  # times the longest trip: what a row with no route counts as
_ROUNDING = 1e-10  # a smaller share is no saving


def has_few_plans(problem: Problem, table: CoverTable) -> bool:
    plans = math.comb(len(table.places), table.k)
    return plans <= _FEW_PLANS and plans * table.k * len(problem.X) <= _FEW_DISTANCES


class ShortTrips:
    """Shortens the trips of plans on one `CoverTable`, and never lets them cover less."""

    def __init__(self, problem: Problem, table: CoverTable) -> None:
        self.table = table
        self.trips = CostTable(problem)
        self.meter = Meter()
        self.longest = np.inf
        if problem.metric.may_lack_routes:
            self.longest = _NO_ROUTE * problem.X.max(initial=1, where=np.isfinite(problem.X))

    def total(self, plan: Ints) -> float:
        """Return the weighted sum of every row's distance to its nearest site."""
        return float(self._nearest_two(plan)[1] @ self.trips.weights)

    def best_of_all(self) -> Ints:
        """Try every plan, and return the one that covers most and then travels least."""
        plans = np.array(list(combinations(range(len(self.table.places)), self.table.k)))
        costs = np.array([self.table.cost(plan) for plan in plans])
        return min(plans[costs <= costs.min() + self.table.tolerance], key=self.total)

    def shortened(self, plan: Ints) -> Work[Ints]:
        """Move one site at a time, to where it covers more or else, covering as much, shortens the trips most."""
        table = self.table
        swaps = Swaps(table, plan, self.meter)
        most = max(_FEWEST_TRIED, _MOST_TRIED // self.trips.n)
        rng = np.random.default_rng(0)
        nearest = None
        moved = True
        while moved:
            moved = False
            for j in range(table.k):
                gains = swaps.gains_without(j)
                equal = np.setdiff1d(np.flatnonzero(gains >= gains.max() - table.tolerance), swaps.plan)
                if not len(equal):
                    continue
                equal = equal if len(equal) <= most else rng.choice(equal, most, replace=False)
                owners, first, second = nearest = nearest or self._nearest_two(np.array(swaps.plan))
                others = np.where(owners == j, second, first)
                totals = np.minimum(self.trips.costs(table.places[equal]), others) @ self.trips.weights
                covers_more = gains.max() > gains[swaps.plan[j]] + 2 * table.tolerance
                if covers_more or totals.min() < (first @ self.trips.weights) * (1 - _ROUNDING):
                    swaps.move(j, int(equal[totals.argmin()]), gains)
                    nearest, moved = None, self.meter.spent < _WORK
                if self.meter.spend(len(equal) * self.trips.n * (2 + self.trips.work_per_look)):
                    yield
        return np.array(swaps.plan, dtype=np.intp)

    def _nearest_two(self, plan: Ints) -> tuple[Ints, Array, Array]:
        """Return each row's nearest new site (−1 for a fixed one), its trip, and its trip were that site closed."""
        first = np.minimum(self.trips.caps, self.longest)
        second = first.copy()
        owners = np.full(self.trips.n, -1)
        for part, block in self.trips.blocks(self.table.places[plan]):
            for j, trips in enumerate(block, part.start):
                owners[trips < first] = j
                second = np.minimum(second, np.maximum(first, trips))
                first = np.minimum(first, trips)
        self.meter.spent += len(plan) * (1e4 + self.trips.n * (6 + self.trips.work_per_look))
        return owners, first, second
