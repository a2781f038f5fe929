"""Branch and price under limits on size: price all the sites, add the best to the master problem, and ascend.

Where the relaxation opens a fraction of a site in some region, the clusterings are split by how many sites it has.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array
from explorer_core.checker import quota_tree
from explorer_core.checker.knapsack_bound import Knapsacks
from explorer_core.checker.quota_tree import Path, Quota
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.branch_and_bound import Arrays, BranchAndBound, Leaf
from explorer_core.proofs.lagrangian.lagrangian_tree import SPLIT_AT
from explorer_core.runtime.resumable import Work
from explorer_core.solvers.capacitated.master_problem import CapacitatedMaster, ascend, site_gains

# Tuned on benchmarks/limits.py.
_WIDEST_GAP = 0.1  # a wider one is smoothed no more than this
_LEAST_GAP = 2e-5  # what steps in float32 can reach
_SMOOTHED = 0.5  # the share of the shortfall for which a round is smoothed
_FASTEST_COOLING = 0.5  # of the smoothing, from one round to the next
_MINOR = 0.15  # of the open gap: with a smaller shortfall, a split gains more than another round
_PATIENCE = 8  # rounds, which must leave no more than...
_STALLED = 0.95  # ...this share of the gap
_TABLE_SIZE = 500_000  # sites × rows in the master problem
_MOST_LEAVES = 500
_MOST_MULTIPLIERS = 1_000_000  # in all the leaves, each of which takes 8 bytes in a certificate
_FRACTIONAL = 0.03  # of a site: a region whose count is nearer to a whole number is not worth a split
_EVERYWHERE = 1e220  # a reach above every cost

CapacitatedLeaf = Leaf[Quota, CapacitatedMaster]


@dataclass(frozen=True, eq=False)
class Pricing:
    """The bound at some multipliers, the `arrays` that prove it, and promising `sites` for the master problem."""

    value: float
    arrays: Arrays
    sites: NDArray[Any]
    costs: Array
    capacities: Array


class BranchAndPrice(BranchAndBound[Quota, CapacitatedMaster]):
    """Tighten each leaf once, and split it if that leaves a gap. Subclasses say where sites may stand."""

    method = "Lagrangian relaxation with knapsacks"
    most_open: float  # how often one site of the master problem may open

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        super().__init__(incumbent, max(gap, _LEAST_GAP))
        self.knapsacks = Knapsacks.of(incumbent.problem)
        self.fixed_count = incumbent.problem.fixed_count
        self.most_leaves = min(_MOST_LEAVES, _MOST_MULTIPLIERS / len(self.knapsacks.demand))
        k = incumbent.problem.k
        self.master_size = max(2 * k + 10, min(30 + 8 * k, _TABLE_SIZE // (2 * len(self.knapsacks.demand))))

    @abstractmethod
    def first_master(self) -> CapacitatedMaster:
        """Return the master problem of the incumbent's own sites."""

    @abstractmethod
    def price(self, leaf: CapacitatedLeaf, master: CapacitatedMaster, slack: float) -> Work[Pricing]:
        """Price every site at the master problem's multipliers. The bound may lose `slack` to save work."""

    def run(self) -> Iterator[None]:
        return self.explore(Leaf((), self.first_master(), -np.inf))

    def visit(self, leaf: CapacitatedLeaf, state: CapacitatedMaster) -> Iterator[None]:
        master = yield from self.tighten(leaf, state)
        leaf.state = None
        has_room = len(self.leaves) + 1 <= self.most_leaves and len(leaf.path) < quota_tree.MAX_DEPTH
        if has_room and not self.closes_gap(leaf.bound) and (sides := self._most_fractional(master)):
            # The new quota starts with no penalty, so the parent's multipliers prove the same bound for each child.
            master = replace(self._pruned(master, leaf.path), penalties=np.append(master.penalties, 0))
            leaf.arrays = leaf.arrays | {"penalties": np.append(leaf.arrays["penalties"], 0)}
            self.split(leaf, [(quota, master) for quota in sides])

    @staticmethod
    def encode_tree(nodes: Sequence[Quota | None]) -> Arrays:
        """Return the arrays that `quota_tree.leaves` reads."""
        table = [(node.row, node.reach, node.count) if node else (-1, 0.0, 0) for node in nodes]
        return dict(zip(("rows", "reaches", "counts"), map(np.array, zip(*table, strict=True)), strict=True))

    def tighten(self, leaf: CapacitatedLeaf, master: CapacitatedMaster) -> Work[CapacitatedMaster]:
        """Work on a leaf until it is closed or only a split would help, and return its last master problem."""
        gaps: list[float] = []  # these and the shortfall are shares of the cost
        smoothed = min(_WIDEST_GAP, _SMOOTHED * self.incumbent.gap(leaf.bound))
        relaxed = np.inf
        while True:
            cost = self.incumbent.cost
            pricing = yield from self.price(leaf, master, smoothed * cost / 3)
            self.record(leaf, pricing.value, pricing.arrays)
            yield
            gaps.append(self.incumbent.gap(leaf.bound))
            shortfall = min(gaps[-1], max(abs(relaxed - pricing.value) / cost, _FASTEST_COOLING * smoothed / _SMOOTHED))
            has_stalled = len(gaps) > _PATIENCE and gaps[-1] > _STALLED * gaps[-1 - _PATIENCE]
            if self.closes_gap(leaf.bound) or shortfall < _MINOR * gaps[-1] or has_stalled:
                return master
            smoothed = min(_SMOOTHED * shortfall, _WIDEST_GAP)
            master = self._pruned(master, leaf.path).adding(pricing.sites, pricing.costs, pricing.capacities)
            master, relaxed = ascend(self.knapsacks, master, leaf.path, self.most_open, cost, smoothed)
            yield

    def gains(self, master: CapacitatedMaster, path: Path) -> tuple[Array, Array]:
        """Return the offset of each of the master problem's sites, and its gain after penalties."""
        offsets, gains = site_gains(self.knapsacks, master.multipliers, master.costs, master.capacities)
        gains[self.fixed_count :] -= master.penalties @ quota_tree.sides(path, master.costs[self.fixed_count :])
        return offsets, gains - self.knapsacks.opening_costs(master.sites)

    def _pruned(self, master: CapacitatedMaster, path: Path) -> CapacitatedMaster:
        """Keep the fixed sites, those that are partly open, and then those of greatest gain."""
        new = slice(self.fixed_count, None)
        order = self.fixed_count + np.lexsort((-self.gains(master, path)[1][new], -master.openings[new]))
        return master.keeping(np.concatenate([np.arange(self.fixed_count), order[: self.master_size]]))

    def _most_fractional(self, master: CapacitatedMaster) -> tuple[Quota, Quota] | None:
        """Split on a ball about a row that holds a fractional number of sites, with the other sites far outside.

        If the count is free and is fractional itself, the ball holds all the sites.
        """
        used = self.fixed_count + np.flatnonzero(master.openings[self.fixed_count :])
        total = master.openings[used].sum()
        reaches_all = np.flatnonzero(np.isfinite(master.costs[used]).all(axis=0))
        if self.incumbent.problem.any_k and abs(total - round(total)) > _FRACTIONAL and len(reaches_all):
            return Quota.both_sides(int(reaches_all[0]), _EVERYWHERE, int(total))
        if len(used) < 2:
            return None
        power = self.knapsacks.rows.objective.power
        order = master.costs[used].argsort(axis=0)
        distances = np.take_along_axis(master.costs[used], order, axis=0) ** (1 / power)
        counts = master.openings[used][order].cumsum(axis=0)[:-1]
        fractions = np.abs(counts - counts.round())
        with np.errstate(invalid="ignore"):
            scores = np.nan_to_num(np.diff(distances, axis=0), posinf=0) * fractions * (fractions > _FRACTIONAL)
        place, row = np.unravel_index(scores.argmax(), scores.shape)
        near, far = distances[place : place + 2, row]
        if not scores.max() > 0 or far <= near * (1 + 1e-9):
            return None
        return Quota.both_sides(int(row), float((near + (far - near) * SPLIT_AT) ** power), int(counts[place, row]))
