"""The bound under limits on size for free sites, which are priced by spatial branch and bound."""

from collections.abc import Iterator

import numpy as np

from explorer_core.arrays import Array
from explorer_core.checker import box_bound, knapsack_bound
from explorer_core.checker.aggregates import aggregate
from explorer_core.checker.evidence import WORK
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs import budgets
from explorer_core.proofs.capacitated import discrete_sites
from explorer_core.proofs.capacitated.branch_and_price import BranchAndPrice, CapacitatedLeaf, Pricing
from explorer_core.proofs.lagrangian.column_generation import search_boxes
from explorer_core.proofs.portfolio import Bounds
from explorer_core.runtime.resumable import Work
from explorer_core.runtime.threads import on_one_core
from explorer_core.solvers.capacitated.master_problem import CapacitatedMaster, best_offsets, first_multipliers
from explorer_core.solvers.dual_ascent import diverse_columns
from explorer_core.solvers.projection import Coordinates, costs_at, principal_axes

_MOST_ROWS = 20_000  # every box is measured against every row
_FIRST_BOXES = 1_500  # for pricing: early multipliers are not worth a close look
_MORE_BOXES = 1.3  # times as many after each round that runs out of them


def is_in_reach(problem: Problem) -> bool:
    """Say whether this method suits the problem. It treats sites on places as free if the places are too many."""
    n, d = problem.X.shape
    has_better = problem.is_discrete and discrete_sites.is_in_reach(problem)
    return n <= _MOST_ROWS and d <= budgets.FEW_AXES and not has_better


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """Yield rising bounds, until `gap` is reached or nothing more can be done."""
    yield from on_one_core(_FreeSites(incumbent, gap).bounds())


class _FreeSites(BranchAndPrice):
    """Branch and price over all of space. A site is a point in the coordinates of `frame`."""

    kind = "knapsack boxes"

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        super().__init__(incumbent, gap)
        rows = self.knapsacks.rows
        self.most_open = rows.k
        self.power = rows.objective.power
        self.frame = Coordinates.of(rows, principal_axes(rows.X, budgets.FEW_AXES))
        self.points = aggregate(rows, self.frame.axes, None)
        self.arrays = {"axes": self.frame.axes}
        self.capacity = self.knapsacks.offered.max()
        checkable = min(box_bound.MAX_BOXES, WORK / 2 / knapsack_bound.work_per_box(self.points))
        self.box_limit = checkable if self.knapsacks.new_sites else 0.0
        self.most_boxes = min(self.box_limit, _FIRST_BOXES)

    def first_master(self) -> CapacitatedMaster:
        best = self.incumbent.best
        capacities = np.concatenate([self.knapsacks.fixed, np.full(self.knapsacks.new_sites, self.capacity)])
        multipliers = first_multipliers(self.knapsacks, best)
        return CapacitatedMaster(
            self.frame.points(best.solution.sites),
            self.knapsacks.costs(best.solution.sites),
            capacities,
            np.ones(best.k),
            multipliers,
        )

    def price(self, leaf: CapacitatedLeaf, master: CapacitatedMaster, slack: float) -> Work[Pricing]:
        knapsacks = self.knapsacks
        multipliers = master.multipliers
        fixed_count = self.fixed_count
        penalties = master.penalties
        own_offsets, gains = self.gains(master, leaf.path)
        offsets = []

        def reduced_costs(level: Array) -> Iterator[tuple[Array, Array]]:
            """Bound the reduced cost in each box and at its centre, with the offset that is best at the centre."""
            for part in knapsack_bound.parts(len(level), len(multipliers)):
                costs = self._costs(box_bound.central_sites(self.points, level[part]))
                offsets.append(best_offsets(knapsacks, multipliers, costs, self.capacity))
                anywhere, central = knapsacks.in_boxes(
                    self.points, multipliers, offsets[-1], level[part], leaf.path, penalties
                )
                yield -anywhere, -central

        known = -gains[fixed_count:].max(initial=-np.inf)
        share = slack / max(1, knapsacks.new_sites)
        others = sum(len(other.arrays["splits"]) for other in self.leaves if other is not leaf)
        most_boxes = int(min(self.most_boxes, (self.box_limit - others) / 2))  # its children may have as many
        priced = yield from search_boxes(self.points, reduced_costs, known, share, most_boxes)
        if not priced.complete:
            self.most_boxes = min(self.most_boxes * _MORE_BOXES, self.box_limit)
        gains = np.concatenate([gains[:fixed_count], np.full(knapsacks.new_sites, -priced.floor)])
        value = self.points.in_data(knapsacks.value(multipliers, gains, leaf.path, penalties), self.power)
        kept = np.concatenate([own_offsets[:fixed_count], np.concatenate(offsets)[~priced.splits]])
        arrays = {"prices": multipliers, "penalties": penalties, "splits": priced.splits, "offsets": kept}
        sites = priced.sites[diverse_columns(priced.sites, priced.reduced, self.master_size)]
        return Pricing(value, arrays, sites, self._costs(sites), np.full(len(sites), self.capacity))

    def _costs(self, sites: Array) -> Array:
        return costs_at(sites, self.points.means, self.power, self.points.on_globe)
