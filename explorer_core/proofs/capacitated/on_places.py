"""The bound under limits on size for sites on rows, candidates or the columns of a table."""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import knapsack
from explorer_core.checker.cost import assignment_work
from explorer_core.checker.evidence import WORK
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.bound import Bounds
from explorer_core.proofs.capacitated.columns import ColumnGeneration, Pricing
from explorer_core.proofs.capacitated.master import Master, first_multipliers, site_gains
from explorer_core.runtime.pausing import Work

# Tuned on benchmarks/limits.py.
_LARGEST_TABLE = 60_000_000  # places × rows: pricing takes a few seconds
_KEPT_TABLE = 8_000_000  # costs that are worked out only once
_PACKING_TABLE = 300_000  # places × rows, and...
_PACKING_ROWS = 60  # ...rows for each site, up to which whole rows are worth the time
_GRAINS = 1_024  # in the largest capacity, at most
_FIRST_STEP = 0.5  # of the step that would close the gap if the bound were linear
_LAST_STEP = 2e-3
_PATIENCE = 30  # steps without a better bound, after which they are halved
_MEMORY = 0.8  # the share of the last direction that the next one keeps


def is_in_reach(problem: Problem) -> bool:
    m = len(problem.places)
    return m * len(problem.X) <= _LARGEST_TABLE and assignment_work(problem, m) < WORK / 2


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """With fractional knapsacks, and then with whole rows where that can gain."""
    method = _OnPlaces(incumbent, gap)
    yield from method.rounds(method.first_master())
    yield from method.with_whole_rows()


class _OnPlaces(ColumnGeneration):
    """A site is a number among the `spots`: the fixed sites and then the places."""

    kind = "knapsacks"
    most_open = 1

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        super().__init__(incumbent, gap)
        problem = incumbent.problem
        self.existing = problem.fixed_count
        self.spots = problem.with_fixed_sites(problem.places)
        self.most = np.concatenate([self.knapsacks.fixed, self.knapsacks.offered])
        self.pairs = len(self.spots) * len(problem.X)
        self.table = self.knapsacks.costs(self.spots) if self.pairs <= _KEPT_TABLE else None

    def first_master(self) -> Master:
        best = self.incumbent.best
        sites = self._with_fixed(best.problem.places_of(best.solution.sites, best.labels))
        multipliers = first_multipliers(self.knapsacks, best)
        return Master(sites, self._costs(sites), self.most[sites], np.ones(len(sites)), multipliers)

    def price(self, master: Master, slack: float) -> Work[Pricing]:
        multipliers = master.multipliers
        offsets = np.empty(len(self.spots))
        gains = np.empty(len(self.spots))
        for part in knapsack.parts(len(self.spots), len(multipliers)):
            offsets[part], gains[part] = site_gains(self.knapsacks, multipliers, self._costs(part), self.most[part])
            yield
        value = self.knapsacks.value(multipliers, gains[self._opened(gains)])
        outside = np.setdiff1d(np.flatnonzero(self.most >= self.knapsacks.least), master.sites)
        best = outside[np.argsort(-gains[outside])]
        # The very best lie close together, so the others are spread over the ranks.
        ranks = np.unique(np.geomspace(1, max(1, len(best)), 2 * self.size).astype(int) - 1)[: self.size]
        sites = best if len(best) <= self.size else best[ranks]
        return Pricing(value, {"prices": multipliers, "offsets": offsets}, sites, self._costs(sites), self.most[sites])

    def with_whole_rows(self) -> Bounds:
        """Deflected subgradient steps on the bound with 0/1 knapsacks, from the best multipliers so far."""
        knapsacks = self.knapsacks
        demand = knapsacks.demand
        is_small = self.pairs <= _PACKING_TABLE and len(demand) <= _PACKING_ROWS * knapsacks.rows.k
        if not is_small or np.isin(demand, (0, 1)).all() or not self.latest.value:
            return
        exponent = int(np.ceil(np.log2(self.most.max() / _GRAINS)))
        while not (demand % 2.0 ** (exponent + 1)).any():
            exponent += 1
        weights = knapsacks.rows.weights
        multipliers = self.latest.evidence().floats("prices", len(demand))
        direction = np.zeros(len(demand))
        step = _FIRST_STEP
        failures = 0
        while step > _LAST_STEP and self.incumbent.gap(self.latest.value) > self.gap:
            before = self.latest.value
            value, uncovered = self._pack(multipliers, exponent)
            yield self.latest
            failures = 0 if value > before + self.gap * self.incumbent.cost / 10 else failures + 1
            if failures == _PATIENCE:
                step /= 2
                failures = 0
            direction = _MEMORY * direction + (1 - _MEMORY) * uncovered
            if not uncovered.any() or not direction.any():
                return
            length = step * (1 - _MEMORY) * (self.incumbent.cost - value) / (direction**2 @ weights)
            multipliers = multipliers + length * direction

    def _pack(self, multipliers: Array, exponent: int) -> tuple[float, Array]:
        """Record the bound. Returns it, and 1 less the number of times that the open sites take each row."""
        costs = self._costs(slice(None))
        offsets, gains = site_gains(self.knapsacks, multipliers, costs, self.most)
        taken = np.zeros(costs.shape, dtype=bool)
        waiting = self.most >= self.knapsacks.least
        packed = np.zeros(len(gains), dtype=bool)
        while not packed[opened := self._opened(gains)].all():
            rivals = np.argsort(np.where(waiting, -gains, np.inf))[: 3 * len(opened)]
            batch = np.union1d(opened, rivals)
            batch = batch[waiting[batch]]
            whole, taken[batch] = self.knapsacks.by_packing(
                multipliers, costs[batch], offsets[batch], self.most[batch], 2.0**exponent
            )
            gains[batch] = np.minimum(gains[batch], whole)
            waiting[batch] = False
            packed[batch] = True
        value = self.knapsacks.value(multipliers, gains[opened])
        arrays = {"prices": multipliers, "offsets": offsets, "packed": np.flatnonzero(packed)}
        self.record(value, arrays | {"grain": np.array(exponent)})
        return value, 1.0 - taken[opened].sum(axis=0)

    def _opened(self, gains: Array) -> Ints:
        return self._with_fixed(self.knapsacks.best_new(gains[self.existing :]))

    def _with_fixed(self, places: Ints) -> Ints:
        return np.concatenate([np.arange(self.existing), self.existing + places])

    def _costs(self, which: Ints | slice) -> Array:
        return self.knapsacks.costs(self.spots[which]) if self.table is None else self.table[which]
