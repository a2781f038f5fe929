"""Raise the bound over a few sites, with their knapsacks relaxed by offsets.

It is the smoothed method of multipliers of solvers/dual_ascent.py. Here each site's offset climbs beside the rows'
multipliers, the fixed sites are wholly open, and a place opens no more than once.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.checker import quota_tree
from explorer_core.checker.knapsack_bound import Knapsacks
from explorer_core.problem.clustering import Clustering
from explorer_core.solvers.dual_ascent import HIGHEST_COST, KINK_WIDTH, PENALTY, SOFTNESS, TRUST, smoothed_hinge
from explorer_core.solvers.fractional_sites import project_on_counts

# Tuned on benchmarks/limits.py.
_EVALUATIONS = 40  # in a round
_LEAST_OPENING = 0.05  # for scaling the offset of a site that is closed
_NO_ROUTE = 1e3  # times the largest multiplier: what a row with no route is taken to lose


@dataclass(frozen=True, eq=False)
class CapacitatedMaster:
    """The restricted master problem: p `sites`, fixed ones first, their `costs` (p, n) and fractional `openings`.

    `penalties` are for the quotas of a leaf's path.
    """

    sites: NDArray[Any]
    costs: Array
    capacities: Array
    openings: Array
    multipliers: Array
    penalties: Array = field(default_factory=lambda: np.zeros(0))

    def keeping(self, which: Ints) -> "CapacitatedMaster":
        return replace(
            self,
            sites=self.sites[which],
            costs=self.costs[which],
            capacities=self.capacities[which],
            openings=self.openings[which],
        )

    def adding(self, sites: NDArray[Any], costs: Array, capacities: Array) -> "CapacitatedMaster":
        return replace(
            self,
            sites=np.concatenate([self.sites, sites]),
            costs=np.concatenate([self.costs, costs]),
            capacities=np.concatenate([self.capacities, capacities]),
            openings=np.concatenate([self.openings, np.zeros(len(sites))]),
        )


def first_multipliers(knapsacks: Knapsacks, result: Clustering) -> Array:
    """Return starting multipliers (n,), between each row's cost plus offset at its best site and at the next best."""
    limits = result.problem.limits
    assert limits is not None
    weights = knapsacks.rows.weights
    offsets = np.zeros(result.k) if result.solution.offsets is None else result.solution.offsets * (limits.unit or 1)
    shifted = np.sort(knapsacks.costs(result.solution.sites) + offsets[:, None] * knapsacks.demand / weights, axis=0)
    margins = shifted[1] - shifted[0] if len(shifted) > 1 else np.inf
    return shifted[0] + np.minimum(margins, 2 * result.cost / weights.sum()) / 2


def best_offsets(knapsacks: Knapsacks, multipliers: Array, costs: Array, capacities: Array | float) -> Array:
    """Return each site's offset: the gain per unit of demand of the row that fills its fractional knapsack."""
    gains = knapsacks.gains(multipliers, costs)
    useful = np.flatnonzero((knapsacks.demand > 0) & ((gains > 0).any(axis=0) | (knapsacks.least > 0)))
    offsets = np.zeros(len(gains))
    demand = knapsacks.demand[useful]
    gains = gains[:, useful]
    loads = (gains > 0) @ demand
    wanted = np.minimum(np.maximum(loads, knapsacks.least), capacities)
    bound = np.flatnonzero(wanted != loads)
    if len(bound) and len(useful):
        losses = gains[bound] / -demand
        order = losses.argsort(axis=1)
        last = np.minimum((demand[order].cumsum(axis=1) < wanted[bound, None]).sum(axis=1), len(useful) - 1)
        each = np.arange(len(bound))
        offsets[bound] = -losses[each, order[each, last]]
    lowest = -_NO_ROUTE * np.abs(multipliers).max() * knapsacks.rows.weights.sum() / (knapsacks.least or 1)
    return np.where(np.isfinite(offsets), offsets, lowest)


def site_gains(knapsacks: Knapsacks, multipliers: Array, costs: Array, capacities: Array) -> tuple[Array, Array]:
    """Return each site's best offset, and the bound on its gain that follows."""
    offsets = best_offsets(knapsacks, multipliers, costs, capacities)
    return offsets, knapsacks.by_offsets(multipliers, costs, offsets, capacities)


def promising(sites: Ints, gains: Array, size: int) -> Ints:
    """Pick up to `size` of these sites by their `gains`. The very best lie close together, so the ranks are spread."""
    best = sites[np.argsort(-gains[sites])]
    if len(best) <= size:
        return best
    return best[np.unique(np.geomspace(1, len(best), 2 * size).astype(int) - 1)[:size]]


def ascend(
    knapsacks: Knapsacks, master: CapacitatedMaster, path: quota_tree.Path, most_open: float, cost: float, gap: float
) -> tuple[CapacitatedMaster, float]:
    """Improve the multipliers, penalties and openings by one round of L-BFGS on the smoothed bound.

    `cost` is about the optimum, and `gap` the share of it by which the multipliers fall short.
    Also returns an estimate of the fractional clustering's cost, which no multipliers can give a bound above.
    """
    from scipy.optimize import Bounds, minimize  # slow to import, and most clusterings do without

    p, n = master.costs.shape
    k = knapsacks.rows.k
    fixed_count = len(knapsacks.fixed)
    counts = knapsacks.rows.weights
    weights = counts / counts.mean()
    unit = cost / counts.sum()  # a row's mean cost
    unit_load = knapsacks.demand.mean() or 1.0
    demand = knapsacks.demand / unit_load
    capacities = master.capacities / unit_load
    least = knapsacks.least / unit_load
    width = KINK_WIDTH * gap**0.5
    softness = SOFTNESS * gap * n / k
    table = np.minimum(master.costs / (unit * width), HIGHEST_COST).astype(np.float32)
    slopes = np.minimum(demand / weights / width, 1e15).astype(np.float32)
    table_weights = weights.astype(np.float32)
    table_demand = demand.astype(np.float32)
    sides = quota_tree.sides(path, master.costs)
    sides[:, :fixed_count] = 0
    allowed = quota_tree.signed_counts(path)
    choice = knapsacks.choice
    opening_costs = knapsacks.opening_costs(master.sites) * (n / cost)

    # The variables are the multipliers, the offsets' parts above and below 0, and the penalties, at unit curvature.
    offsets = best_offsets(knapsacks, master.multipliers, master.costs, master.capacities) * (unit_load * n / cost)
    penalties = master.penalties * (n / cost)
    start = np.concatenate([master.multipliers / unit, np.maximum(offsets, 0), np.maximum(-offsets, 0), penalties])
    stiffness = np.maximum(master.openings, _LEAST_OPENING) * (n / k)
    by_row = weights / min(width, softness * k / n)
    scale = np.sqrt(np.concatenate([by_row, stiffness, stiffness, np.full(len(path), 1 / softness)]))
    trusted_up_to = start[:n] + TRUST * (np.abs(start[:n]) + 1)
    trusted_penalties = penalties + TRUST * (penalties + n / k)
    openings = master.openings.copy()
    estimate = 0.0

    def loss(scaled: Array, is_last: bool = False) -> tuple[float, Array]:
        """Return the smoothed bound, negated, and its gradient. Sets the next `openings` and the `estimate`."""
        nonlocal estimate
        multipliers, above, below, penalties = np.split(scaled / scale, [n, n + p, n + 2 * p])
        excess = (multipliers / width + 0.5).astype(np.float32) - table
        excess -= (above - below).astype(np.float32)[:, None] * slopes
        excess, served = smoothed_hinge(excess)
        gains = (excess @ table_weights).astype(float) * width + above * capacities - below * least - penalties @ sides
        gains -= opening_costs
        unprojected = master.openings + gains / softness
        if choice.most:
            openings[fixed_count:] = project_on_counts(unprojected[fixed_count:], choice.least, choice.most, most_open)
        over = np.maximum(multipliers - trusted_up_to, 0)
        proximal = softness / 2 * ((openings - master.openings) ** 2).sum()
        beyond = np.maximum(penalties - trusted_penalties, 0)
        value = openings @ gains - proximal + weights @ (PENALTY * over**2 - multipliers)
        value += penalties @ allowed + PENALTY * k / n * beyond @ beyond
        smoothing_loss = openings @ ((served * (1 - served)) @ table_weights) * width / 2 if is_last else 0.0
        estimate = (smoothing_loss - value - proximal) * cost / n
        by_quota = allowed - sides @ openings + 2 * PENALTY * k / n * beyond
        by_row = weights * (openings.astype(np.float32) @ served - 1.0 + 2 * PENALTY * over)
        loads = served @ table_demand
        return value, np.concatenate(
            [by_row, openings * (capacities - loads), openings * (loads - least), by_quota]
        ) / scale

    signs = Bounds(np.repeat([-np.inf, 0], [n, 2 * p + len(path)]), np.inf)
    options = {"maxfun": _EVALUATIONS, "ftol": 0, "gtol": 0}
    found = minimize(loss, start * scale, jac=True, method="L-BFGS-B", bounds=signs, options=options).x
    loss(found, is_last=True)
    found /= scale
    penalties = found[n + 2 * p :] * (cost / n)
    return replace(master, openings=openings, multipliers=found[:n] * unit, penalties=penalties), estimate
