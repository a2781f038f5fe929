"""The bound under limits on size for sites on rows, candidates or the columns of a table."""

from collections.abc import Iterator

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import knapsack_bound, quota_tree
from explorer_core.checker.evidence import WORK
from explorer_core.checker.solution_checks import assignment_work
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.capacitated.branch_and_price import BranchAndPrice, CapacitatedLeaf, Pricing
from explorer_core.proofs.portfolio import Bounds
from explorer_core.runtime.resumable import Work
from explorer_core.runtime.threads import on_one_core
from explorer_core.solvers.capacitated.master_problem import CapacitatedMaster, first_multipliers, promising, site_gains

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
    """Say whether the table of places by rows is small enough to price and to check."""
    m = len(problem.places)
    return m * len(problem.X) <= _LARGEST_TABLE and assignment_work(problem, m) < WORK / 2


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """Yield rising bounds, until `gap` is reached or nothing more can be done."""
    yield from on_one_core(_OnPlaces(incumbent, gap).bounds())


class _OnPlaces(BranchAndPrice):
    """Branch and price over a finite set. A site is an index into `all_sites`: the fixed ones, then the places."""

    kind = "knapsacks"
    most_open = 1

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        super().__init__(incumbent, gap)
        problem = incumbent.problem
        self.all_sites = problem.with_fixed_sites(problem.places)
        self.capacities = np.concatenate([self.knapsacks.fixed, self.knapsacks.offered])
        self.pairs = len(self.all_sites) * len(problem.X)
        self.table = self.knapsacks.costs(self.all_sites) if self.pairs <= _KEPT_TABLE else None
        work_per_leaf = assignment_work(problem, len(self.all_sites)) + knapsack_bound.PAIR_WORK * self.pairs
        if self._can_pack():
            work_per_leaf += len(self.all_sites) * knapsack_bound.packing_work(len(problem.X), _GRAINS)
        self.most_leaves = min(self.most_leaves, WORK / 2 / work_per_leaf)

    def first_master(self) -> CapacitatedMaster:
        best = self.incumbent.best
        sites = self._with_fixed(best.problem.places_of(best.solution.sites, best.labels))
        multipliers = first_multipliers(self.knapsacks, best)
        return CapacitatedMaster(sites, self._costs(sites), self.capacities[sites], np.ones(len(sites)), multipliers)

    def price(self, leaf: CapacitatedLeaf, master: CapacitatedMaster, slack: float) -> Work[Pricing]:
        multipliers = master.multipliers
        offsets = np.empty(len(self.all_sites))
        gains = np.empty(len(self.all_sites))
        for part in knapsack_bound.parts(len(self.all_sites), len(multipliers)):
            costs = self._costs(part)
            offsets[part], gains[part] = site_gains(self.knapsacks, multipliers, costs, self.capacities[part])
            gains[part] -= self._site_penalties(leaf.path, master.penalties, costs, part)
            yield
        value = self.knapsacks.value(multipliers, gains[self._opened(gains)], leaf.path, master.penalties)
        outside = np.setdiff1d(np.flatnonzero(self.capacities >= self.knapsacks.least), master.sites)
        sites = promising(outside, gains, self.master_size)
        arrays = {"prices": multipliers, "offsets": offsets, "penalties": master.penalties}
        return Pricing(value, arrays, sites, self._costs(sites), self.capacities[sites])

    def tighten(self, leaf: CapacitatedLeaf, master: CapacitatedMaster) -> Work[CapacitatedMaster]:
        """Tighten with fractional knapsacks, and then with 0/1 knapsacks where those can prove more."""
        master = yield from super().tighten(leaf, master)
        if self._can_pack():
            yield from self._tighten_by_packing(leaf)
        return master

    def _can_pack(self) -> bool:
        demand = self.knapsacks.demand
        is_small = self.pairs <= _PACKING_TABLE and len(demand) <= _PACKING_ROWS * self.knapsacks.rows.k
        is_checkable = len(self.all_sites) * knapsack_bound.packing_work(len(demand), _GRAINS) <= WORK / 2
        return is_small and is_checkable and not np.isin(demand, (0, 1)).all()

    def _site_penalties(self, path: quota_tree.Path, penalties: Array, costs: Array, part: slice) -> Array:
        """Return the penalties and opening costs of the sites in `part`, with these `costs`. A fixed site pays none."""
        is_new = np.arange(len(self.all_sites))[part] >= self.fixed_count
        return penalties @ quota_tree.sides(path, costs) * is_new + self.knapsacks.opening_costs(part)

    def _tighten_by_packing(self, leaf: CapacitatedLeaf) -> Iterator[None]:
        """Take deflected subgradient steps on the bound with 0/1 knapsacks, from the leaf's best multipliers."""
        knapsacks = self.knapsacks
        demand = knapsacks.demand
        exponent = int(np.ceil(np.log2(self.capacities.max() / _GRAINS)))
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
        """Record the bound with 0/1 knapsacks. Return it, and 1 less the times that the open sites take each row."""
        costs = self._costs(slice(None))
        offsets, gains = site_gains(self.knapsacks, multipliers, costs, self.capacities)
        site_penalties = self._site_penalties(leaf.path, penalties, costs, slice(None))
        gains -= site_penalties
        taken = np.zeros(costs.shape, dtype=bool)
        waiting = self.capacities >= self.knapsacks.least
        packed = np.zeros(len(gains), dtype=bool)
        while not packed[opened := self._opened(gains)].all():
            runners_up = np.argsort(np.where(waiting, -gains, np.inf))[: 3 * len(opened)]
            batch = np.union1d(opened, runners_up)
            batch = batch[waiting[batch]]
            whole, taken[batch] = self.knapsacks.by_packing(
                multipliers, costs[batch], offsets[batch], self.capacities[batch], 2.0**exponent
            )
            gains[batch] = np.minimum(gains[batch], whole - site_penalties[batch])
            waiting[batch] = False
            packed[batch] = True
        value = self.knapsacks.value(multipliers, gains[opened], leaf.path, penalties)
        arrays = {"prices": multipliers, "offsets": offsets, "penalties": penalties}
        self.record(leaf, value, arrays | {"packed": np.flatnonzero(packed), "grain": np.array(exponent)})
        return value, 1.0 - taken[opened].sum(axis=0)

    def _opened(self, gains: Array) -> Ints:
        return self._with_fixed(self.knapsacks.best_new(gains[self.fixed_count :]))

    def _with_fixed(self, places: Ints) -> Ints:
        return np.concatenate([np.arange(self.fixed_count), self.fixed_count + places])

    def _costs(self, which: Ints | slice) -> Array:
        return self.knapsacks.costs(self.all_sites[which]) if self.table is None else self.table[which]
