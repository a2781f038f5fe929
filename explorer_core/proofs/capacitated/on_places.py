"""The bound under limits on size for sites on rows, candidates or the columns of a table."""

from collections.abc import Iterator

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import knapsack, quotas
from explorer_core.checker.cost import assignment_work
from explorer_core.checker.evidence import WORK
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.bound import Bounds
from explorer_core.proofs.capacitated.branch_and_price import BranchAndPrice, CapacitatedLeaf, Pricing
from explorer_core.proofs.capacitated.master import CapacitatedMaster, first_multipliers, site_gains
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
    yield from _OnPlaces(incumbent, gap).bounds()


class _OnPlaces(BranchAndPrice):
    """A site is a number among the `spots`: the fixed sites and then the places."""

    kind = "knapsacks"
    most_open = 1

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        super().__init__(incumbent, gap)
        problem = incumbent.problem
        self.spots = problem.with_fixed_sites(problem.places)
        self.most = np.concatenate([self.knapsacks.fixed, self.knapsacks.offered])
        self.pairs = len(self.spots) * len(problem.X)
        self.table = self.knapsacks.costs(self.spots) if self.pairs <= _KEPT_TABLE else None
        work_per_leaf = assignment_work(problem, len(self.spots)) + knapsack.PAIR_WORK * self.pairs
        if self._can_pack():
            work_per_leaf += len(self.spots) * knapsack.packing_work(len(problem.X), _GRAINS)
        self.most_leaves = min(self.most_leaves, WORK / 2 / work_per_leaf)

    def first_master(self) -> CapacitatedMaster:
        best = self.incumbent.best
        sites = self._with_fixed(best.problem.places_of(best.solution.sites, best.labels))
        multipliers = first_multipliers(self.knapsacks, best)
        return CapacitatedMaster(sites, self._costs(sites), self.most[sites], np.ones(len(sites)), multipliers)

    def price(self, leaf: CapacitatedLeaf, master: CapacitatedMaster, slack: float) -> Work[Pricing]:
        multipliers = master.multipliers
        offsets = np.empty(len(self.spots))
        gains = np.empty(len(self.spots))
        for part in knapsack.parts(len(self.spots), len(multipliers)):
            costs = self._costs(part)
            offsets[part], gains[part] = site_gains(self.knapsacks, multipliers, costs, self.most[part])
            gains[part] -= self._fines(leaf.path, master.penalties, costs, part)
            yield
        value = self.knapsacks.value(multipliers, gains[self._opened(gains)], leaf.path, master.penalties)
        outside = np.setdiff1d(np.flatnonzero(self.most >= self.knapsacks.least), master.sites)
        best = outside[np.argsort(-gains[outside])]
        # The very best lie close together, so the others are spread over the ranks.
        ranks = np.unique(np.geomspace(1, max(1, len(best)), 2 * self.size).astype(int) - 1)[: self.size]
        sites = best if len(best) <= self.size else best[ranks]
        arrays = {"prices": multipliers, "offsets": offsets, "penalties": master.penalties}
        return Pricing(value, arrays, sites, self._costs(sites), self.most[sites])

    def tighten(self, leaf: CapacitatedLeaf, master: CapacitatedMaster) -> Work[CapacitatedMaster]:
        """With fractional knapsacks, and then with whole rows where that can gain."""
        master = yield from super().tighten(leaf, master)
        if self._can_pack():
            yield from self._with_whole_rows(leaf)
        return master

    def _can_pack(self) -> bool:
        demand = self.knapsacks.demand
        is_small = self.pairs <= _PACKING_TABLE and len(demand) <= _PACKING_ROWS * self.knapsacks.rows.k
        is_checkable = len(self.spots) * knapsack.packing_work(len(demand), _GRAINS) <= WORK / 2
        return is_small and is_checkable and not np.isin(demand, (0, 1)).all()

    def _fines(self, path: quotas.Path, penalties: Array, costs: Array, part: slice) -> Array:
        """What the spots of this part, which have these costs, pay in penalties. A fixed site pays none."""
        return penalties @ quotas.sides(path, costs) * (np.arange(len(self.spots))[part] >= self.existing)

    def _with_whole_rows(self, leaf: CapacitatedLeaf) -> Iterator[None]:
        """Deflected subgradient steps on the bound with 0/1 knapsacks, from the best multipliers so far."""
        knapsacks = self.knapsacks
        demand = knapsacks.demand
        exponent = int(np.ceil(np.log2(self.most.max() / _GRAINS)))
        while not (demand % 2.0 ** (exponent + 1)).any():
            exponent += 1
        weights = knapsacks.rows.weights
        multipliers = leaf.arrays["prices"]
        penalties = leaf.arrays["penalties"]
        direction = np.zeros(len(demand))
        step = _FIRST_STEP
        failures = 0
        while step > _LAST_STEP and not self.closes_gap(leaf.bound):
            before = leaf.bound
            value, uncovered = self._pack(leaf, multipliers, penalties, exponent)
            yield
            failures = 0 if value > before + self.gap * self.incumbent.cost / 10 else failures + 1
            if failures == _PATIENCE:
                step /= 2
                failures = 0
            direction = _MEMORY * direction + (1 - _MEMORY) * uncovered
            if not uncovered.any() or not direction.any():
                return
            length = step * (1 - _MEMORY) * (self.incumbent.cost - value) / (direction**2 @ weights)
            multipliers = multipliers + length * direction

    def _pack(self, leaf: CapacitatedLeaf, multipliers: Array, penalties: Array, exponent: int) -> tuple[float, Array]:
        """Record the bound. Returns it, and 1 less the number of times that the open sites take each row."""
        costs = self._costs(slice(None))
        offsets, gains = site_gains(self.knapsacks, multipliers, costs, self.most)
        fines = self._fines(leaf.path, penalties, costs, slice(None))
        gains -= fines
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
            gains[batch] = np.minimum(gains[batch], whole - fines[batch])
            waiting[batch] = False
            packed[batch] = True
        value = self.knapsacks.value(multipliers, gains[opened], leaf.path, penalties)
        arrays = {"prices": multipliers, "offsets": offsets, "penalties": penalties}
        self.record(leaf, value, arrays | {"packed": np.flatnonzero(packed), "grain": np.array(exponent)})
        return value, 1.0 - taken[opened].sum(axis=0)

    def _opened(self, gains: Array) -> Ints:
        return self._with_fixed(self.knapsacks.best_new(gains[self.existing :]))

    def _with_fixed(self, places: Ints) -> Ints:
        return np.concatenate([np.arange(self.existing), self.existing + places])

    def _costs(self, which: Ints | slice) -> Array:
        return self.knapsacks.costs(self.spots[which]) if self.table is None else self.table[which]
