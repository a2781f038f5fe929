"""The Lagrangian bound under limits on size.

Give each row a multiplier, of any sign, for one unit of its weight. Its *gain* at a site is its weight times the
multiplier less its cost there. A site may only collect rows that fit, so its gain is that of a knapsack. Every
clustering costs at least Σ weight × multiplier, less the gains of the fixed sites and of the best new ones.

Any offset t bounds a knapsack by Σ max(0, gain − t × demand) + t × the greatest size, or the least if t < 0. For equal
demands the best t is exact. For unequal ones, dynamic programming over the load can do better. A `quota_tree`
may split the clusterings, and the bound is then the least over its leaves. A place's opening cost comes off its gain.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.checker import box_bound, quota_tree
from explorer_core.checker.aggregates import Aggregates
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.quota_tree import Path
from explorer_core.checker.solution_checks import assignment_work, squared_distances
from explorer_core.problem.opening_costs import SiteChoice
from explorer_core.problem.problem import Problem

MAX_GRAINS = 4_096  # in a capacity, for dynamic programming
PAIR_WORK = 12  # nanoseconds, roughly, for one row at one site

_CHUNK = 2**16  # pairs of a site and a row held at once
_LARGEST = 1e290  # of a sum of multipliers or of offsets times demands: k of them do not overflow


@dataclass(frozen=True, eq=False)
class Knapsacks:
    """The `rows` that weigh anything, with their `demand` (n,), and the loads that they may make at one site.

    `fixed` (f,) and `offered` are the capacities of the problem's `site_capacities`. Equal demands count as 1 each.
    `choice` has the opening costs of the places, and the counts of new sites that are allowed.
    """

    rows: Problem
    demand: Array
    least: float
    fixed: Array
    offered: Array
    choice: SiteChoice

    @classmethod
    def of(cls, problem: Problem) -> "Knapsacks":
        """Set up a problem's knapsacks. Rows of weight 0 are left out, and the least size falls by their demand."""
        assert problem.limits is not None
        counted = problem.limits.counted(np.concatenate(problem.site_capacities))
        rounding = 1 + len(problem.X) * EPS
        least = max(counted.least - counted.demand[problem.weights == 0].sum() * rounding, 0.0)
        demand = counted.demand[problem.counted_rows]
        most = np.minimum(counted.most, demand.sum() * rounding)
        fixed, offered = np.split(most, [problem.fixed_count])
        return cls(
            problem.without_limits().without_weightless_rows(), demand, least, fixed, offered, problem.site_choice
        )

    @property
    def new_sites(self) -> int:
        return self.rows.k - self.rows.fixed_count

    @property
    def most_sites(self) -> int:
        return len(self.fixed) + self.choice.most

    def opening_costs(self, which: NDArray[Any] | slice) -> Array | float:
        """Return the opening costs of these sites, numbered from the fixed ones on through the places, rounded down."""
        if self.rows.opening_cost is None:
            return 0.0
        return np.concatenate([np.zeros(len(self.fixed)), self.choice.costs])[which] * (1 - self.rounding)

    def costs(self, sites: Array) -> Array:
        """Each row's cost for one unit of weight at each site, (sites, n)."""
        return squared_distances(self.rows, sites, slice(None)) ** (self.rows.objective.power / 2)

    def gains(self, multipliers: Array, costs: Array) -> Array:
        return (multipliers - costs) * self.rows.weights

    def charges(self, multipliers: Array, offsets: Array, most: Array | float) -> Array:
        """What the offsets add to the bounds on their knapsacks, with a margin for all rounding in those bounds.

        Only a cost below its multiplier less the offset's part counts, so no term is larger than those two are.
        """
        size = np.abs(multipliers) @ self.rows.weights + np.abs(offsets) * (self.demand.sum() + self.least)
        require((size < _LARGEST).all(), "its numbers are too large")
        return offsets * np.where(offsets > 0, most, self.least) + self.rounding * size

    @property
    def rounding(self) -> float:
        """The share by which a sum over the rows and the sites may err, with the making of its terms."""
        return 2 * (sum(self.rows.X.shape) + self.most_sites + 64) * EPS

    def by_offsets(self, multipliers: Array, costs: Array, offsets: Array, most: Array | float) -> Array:
        """Bound from above the gain of each site with these `costs` (sites, n)."""
        surplus = self.gains(multipliers, costs) - offsets[:, None] * self.demand
        return np.maximum(surplus, 0).sum(axis=1) + self.charges(multipliers, offsets, most)

    def by_packing(
        self, multipliers: Array, costs: Array, offsets: Array, most: Array, grain: float
    ) -> tuple[Array, NDArray[np.bool_]]:
        """Bound each site's gain by dynamic programming, and return the rows (sites, n) that it takes too.

        Demands are rounded down to whole grains, so whatever fits still does. A grain is a power of 2, and divides
        exactly. Only an offset below 0, for the least size, is used.
        """
        offsets = np.minimum(offsets, 0)
        room = np.floor(most * (1 + self.rounding) / grain).astype(np.intp)
        sizes = np.minimum(np.floor(self.demand / grain), room.max() + 1).astype(np.intp)
        best, taken = best_knapsacks(self.gains(multipliers, costs) - offsets[:, None] * self.demand, sizes, room)
        return best + self.charges(multipliers, offsets, most), taken

    def in_boxes(
        self, points: Aggregates, multipliers: Array, offsets: Array, corners: Array, path: Path, penalties: Array
    ) -> tuple[Array, Array]:
        """Bound the gain of any new site in each box (b, 2, q), and of one at its centre, less penalties."""
        shifted = np.maximum(multipliers - offsets[:, None] * self.demand / self.rows.weights, 0)
        power = self.rows.objective.power
        anywhere, central = box_bound.gain_bounds(points, power, shifted, corners)
        anywhere *= 1 + self.rounding
        for quota, penalty in zip(path, penalties, strict=True):
            surely, perhaps, centres = box_bound.within_reach(points, power, quota.row, quota.reach, corners)
            anywhere -= quota.sign * penalty * (surely if quota.sign > 0 else perhaps)
            central -= quota.sign * penalty * centres
        charges = self.charges(multipliers, offsets, self.offered.max())
        return anywhere + charges, central + charges

    def value(self, multipliers: Array, gains: Array, path: Path, penalties: Array) -> float:
        """The bound on this path, if the k sites gain no more than `gains` after their penalties."""
        weights = self.rows.weights
        margin = self.rounding * (np.abs(multipliers) @ weights + np.abs(gains).sum())
        return float(
            multipliers @ weights - gains.sum() - quota_tree.allowed_total(path, penalties, self.most_sites) - margin
        )

    def best_new(self, gains: Array) -> Ints:
        """The places of greatest `gains` (m,) among those large enough for a new site."""
        usable = np.flatnonzero(self.offered >= self.least)
        return usable[self.choice.best(-gains[usable])]


def on_places(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Return the bound for sites on places. A leaf has an offset for each fixed site, and then for each place."""
    knapsacks = Knapsacks.of(problem)
    n = len(knapsacks.demand)
    existing = problem.fixed_count
    locations = problem.with_fixed_sites(problem.places)
    most = np.concatenate([knapsacks.fixed, knapsacks.offered])
    least = np.inf
    for path, penalties, leaf in quota_tree.leaves(evidence, n, knapsacks.most_sites, allowance):
        multipliers = leaf.floats("prices", n)
        offsets = leaf.floats("offsets", len(locations))
        gains, sides = _gains_at(knapsacks, multipliers, locations, offsets, most, path, allowance)
        if "packed" in leaf.arrays:
            grain = 2.0 ** int(leaf.indices("grain", below=1_000, least=-1_000))
            for location in leaf.indices("packed", None, below=len(locations))[:, None]:
                require(0 <= most[location] <= MAX_GRAINS * grain, "its grain does not suit a capacity")
                allowance.spend(assignment_work(problem, 1) + packing_work(n, most[location[0]] / grain))
                costs = knapsacks.costs(locations[location])
                packed, _ = knapsacks.by_packing(multipliers, costs, offsets[location], most[location], grain)
                gains[location] = np.minimum(gains[location], packed)
        offered = (gains - penalties @ sides - knapsacks.opening_costs(slice(None)))[existing:]
        opened = np.concatenate([gains[:existing], offered[knapsacks.best_new(offered)]])
        least = min(least, knapsacks.value(multipliers, opened, path, penalties))
    return least


def in_boxes(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Return the bound for free sites. A leaf has an offset for each fixed site, then each uncut box."""
    knapsacks = Knapsacks.of(problem)
    n = len(knapsacks.demand)
    existing = problem.fixed_count
    require("cells" not in evidence.arrays, "it has cells")
    points = box_bound.checked_aggregates(knapsacks.rows, evidence)
    least = np.inf
    for path, penalties, leaf in quota_tree.leaves(evidence, n, knapsacks.most_sites, allowance):
        multipliers = leaf.floats("prices", n)
        uncut = _uncut_boxes(points, leaf, allowance)
        offsets = leaf.floats("offsets", existing + len(uncut))
        greatest = -np.inf
        for part in parts(len(uncut), n):
            allowance.spend(len(path) * (5e4 + 300 * len(uncut[part])))
            gains, _ = knapsacks.in_boxes(points, multipliers, offsets[existing:][part], uncut[part], path, penalties)
            require(np.isfinite(gains).all(), "its numbers are too large")
            greatest = max(greatest, gains.max())
        gains = np.full(problem.k, greatest)
        if problem.fixed is not None:
            own, _ = _gains_at(knapsacks, multipliers, problem.fixed, offsets, knapsacks.fixed, (), allowance)
            gains[:existing] = own
        least = min(least, knapsacks.value(multipliers, gains, path, penalties))
    return points.in_data(least, problem.objective.power)


def _uncut_boxes(points: Aggregates, leaf: Evidence, allowance: Allowance) -> Array:
    splits = leaf.indices("splits", None, below=2).astype(bool)
    require(len(splits) <= box_bound.MAX_BOXES, "its tree is too large")
    allowance.spend(len(splits) * work_per_box(points))
    levels = []
    for level in box_bound.uncut(points.boxes, splits):
        allowance.spend(1e4)
        levels.append(level)
    return np.concatenate(levels)


def packing_work(n: int, grains: float) -> float:
    """Estimate the nanoseconds of one site's dynamic programme."""
    return n * (2e4 + 10 * grains)


def work_per_box(points: Aggregates) -> float:
    return box_bound.work_per_box(points) + PAIR_WORK * len(points.means)


def parts(sites: int, n: int) -> list[slice]:
    """Split so many sites into slices whose costs for n rows fit the processor's cache."""
    size = max(4, _CHUNK // n)
    return [slice(start, min(start + size, sites)) for start in range(0, sites, size)]


def _gains_at(
    knapsacks: Knapsacks,
    multipliers: Array,
    sites: Array,
    offsets: Array,
    most: Array,
    path: Path,
    allowance: Allowance,
) -> tuple[Array, Array]:
    """Return an upper bound on each site's gain, and its `sides` of the path's quotas."""
    allowance.spend(
        assignment_work(knapsacks.rows, len(sites)) + len(sites) * (PAIR_WORK * len(multipliers) + 20 * len(path))
    )
    gains = np.empty(len(sites))
    sides = np.empty((len(path), len(sites)))
    for part in parts(len(sites), len(multipliers)):
        costs = knapsacks.costs(sites[part])
        gains[part] = knapsacks.by_offsets(multipliers, costs, offsets[part], most[part])
        sides[:, part] = quota_tree.sides(path, costs)
    return gains, sides


def best_knapsacks(gains: Array, sizes: Ints, room: Ints) -> tuple[Array, NDArray[np.bool_]]:
    """Solve a 0/1 knapsack for each row of `gains` (s, n), with item `sizes` (n,) and capacities `room` (s,)."""
    each = np.arange(len(gains))
    width = room.max() + 1
    padded = np.zeros((len(gains), 2 * width))
    padded[:, :width] = -np.inf
    best = padded[:, width:]  # by the room that may be used
    shifted = np.lib.stride_tricks.sliding_window_view(padded, width, axis=1)
    order = np.argsort(-gains, axis=1)[:, : (gains > 0).sum(axis=1).max()]
    steps = []
    for items in order.T:
        with_item = shifted[each, width - sizes[items]] + gains[each, items, None]
        steps.append((items, with_item > best))
        np.maximum(best, with_item, out=best)
    taken = np.zeros(gains.shape, dtype=bool)
    left = room.copy()
    for items, is_better in reversed(steps):
        taken[each, items] = is_better[each, left]
        left -= sizes[items] * taken[each, items]
    return best[each, room], taken
