"""Bounds for a sum of costs with sites on places: branch and bound on the p-median problem's Lagrangian relaxation."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import lagrangian_bound
from explorer_core.checker.evidence import WORK, Evidence
from explorer_core.checker.lagrangian_bound import Path
from explorer_core.problem.cost_table import CostTable, is_kept, sites_at
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.problem.verdict import ROUNDING
from explorer_core.proofs.branch_and_bound import Leaf
from explorer_core.proofs.lagrangian.lagrangian_tree import (
    MAX_LEAVES,
    ROUND_EVERY,
    LagrangianLeaf,
    LagrangianTree,
    most_fractional,
)
from explorer_core.proofs.portfolio import Bounds
from explorer_core.runtime.resumable import Work
from explorer_core.solvers.discrete_lloyd import spread
from explorer_core.solvers.dual_ascent import Master, stalled
from explorer_core.solvers.projection import principal_axes, project
from explorer_core.solvers.search.lagrangian_relaxation import (
    MOST_PAIRS,
    LagrangianRelaxation,
    pairs_are_kept,
    pairs_per_place,
)

_AXES = 16  # are enough to tell which places are neighbours
_USUAL_ROUNDS = 15  # to a close bound
_PASSES_IF_KEPT = 5  # over the whole table in that time, if its useful pairs can be kept
_CHECK_SHARE = 0.8  # of the work that `verify` allows, which the leaves may take
_MOSTLY_FRACTIONAL = 0.7  # if fractional openings account for this share of the gap, only a split can close it
_QUICK_TO_SORT = 200_000  # costs at the partly open places: with more, that share is not worked out in every round


def bounds(incumbent: Incumbent, gap: float, branch: bool = True) -> Bounds:
    """Yield rising bounds for sites that keep to places, until `gap` is reached or nothing more can be done."""
    yield from _OnPlaces(incumbent, gap, branch).bounds()


def seconds_needed(problem: Problem) -> float:
    """Estimate the time to a close bound. Infinite if the costs would not fit the memory, or a check take too long."""
    n = len(problem.X)
    m = len(problem.places)
    first_pass = lagrangian_bound.pass_work(problem, m)
    smallest_master = min(m, 4 * problem.k + 40) * pairs_per_place(n, problem.k)
    if max(smallest_master, n * problem.k) > 4 * MOST_PAIRS or first_pass > WORK:
        return np.inf
    if is_kept(n, m):
        return (first_pass + _USUAL_ROUNDS * 4 * n * m) / 1e9
    return first_pass * (_PASSES_IF_KEPT if pairs_are_kept(n, m, problem.k) else 1 + _USUAL_ROUNDS) / 1e9


class _OnPlaces(LagrangianTree):
    """Branch and bound with reduced-cost fixing: below a split, places that cannot beat the incumbent are dropped.

    For each split, `screens` holds the multipliers that show this, and `still_open` the places that remain.
    """

    kind = "prices"

    def __init__(self, incumbent: Incumbent, gap: float, branch: bool) -> None:
        super().__init__(incumbent, gap)
        problem = incumbent.problem
        self.method = f"Lagrangian relaxation on {'rows' if problem.on_rows else 'candidates'}"
        self.table = CostTable(problem)
        self.relaxation = LagrangianRelaxation(self.table, _sketch(problem))
        per_leaf = 2 * lagrangian_bound.pass_work(problem, self.table.m)  # its own, and a screen's
        self.most_leaves = min(MAX_LEAVES, _CHECK_SHARE * WORK / per_leaf) if branch else 1
        self.screens: dict[Path, Array] = {}
        self.still_open: dict[Path, Ints] = {}

    def run(self) -> Iterator[None]:
        problem = self.incumbent.problem
        chosen = problem.chosen_places(self.incumbent.best.solution.sites)
        yield from self.explore(Leaf((), self.relaxation.start(chosen)))

    def tighten(self, leaf: LagrangianLeaf, master: Master) -> Work[Master | None]:
        incumbent = self.incumbent
        table = self.table
        path = leaf.path
        places = lagrangian_bound.allowed(table, self.still_open[path[:-1]], path[-1]) if path else np.arange(table.m)
        master = self.relaxation.capped(master, path)
        gaps = [1.0]
        while True:
            reduced = yield from self.relaxation.reduced_costs(master, places, path)
            self._record(leaf, master.multipliers, reduced)
            yield
            if len(gaps) % ROUND_EVERY == 0 and len(places):
                yield from self._round(master)
            gaps.append(incumbent.gap(leaf.bound))
            if self.closes_gap(leaf.bound):
                return None
            if not len(places):  # no clustering is on this path, so the multipliers may rise as far as their caps
                master = replace(master, multipliers=np.full(table.n, incumbent.cost / table.weights.min()))
                master = self.relaxation.capped(master, path)
                self._record(leaf, master.multipliers, reduced)
                return None
            if stalled(gaps) or self._is_mostly_fractional(master, path, gaps):
                before = incumbent.best
                yield from self._round(master)
                if incumbent.best is before or self.closes_gap(leaf.bound):
                    break
            master = yield from self.relaxation.ascend(master, places, reduced, incumbent.cost, gaps[-1], path)
        # With a margin, so that a check on another machine's arithmetic closes these places too.
        if_open = lagrangian_bound.values_if_open(table, master.multipliers, reduced - ROUNDING * np.abs(reduced), path)
        self.screens[path] = master.multipliers
        self.still_open[path] = places[if_open < incumbent.cost]
        return self.relaxation.with_costs(master, path)

    def _record(self, leaf: LagrangianLeaf, multipliers: Array, reduced: Array) -> None:
        """Record a leaf's bound. Below a split, dropped places are ruled out only up to the incumbent's cost."""
        value = lagrangian_bound.value(self.table, multipliers, reduced, leaf.path)
        self.record(leaf, min(value, self.incumbent.cost) if leaf.path else value, {"prices": multipliers})

    def evidence(self) -> Callable[[], Evidence]:
        paths = [leaf.path for leaf in self.leaves]
        return partial(_screened, super().evidence(), paths, self.screens, self.incumbent.cost)

    def _is_mostly_fractional(self, master: Master, path: Path, gaps: list[float]) -> bool:
        """Say whether fractional openings account for most of the gap, so that only a split can close it."""
        if len(gaps) <= 2:  # the openings are still those of the start, or of the parent
            return False
        if np.count_nonzero(master.openings) * self.table.n > _QUICK_TO_SORT and len(gaps) % ROUND_EVERY:
            return False
        master = self.relaxation.with_costs(master, path)
        # Rough openings may leave a little of a row without a site in reach, which is no reason to wait for better.
        costs = np.where(np.isinf(master.costs), 2 * master.multipliers, master.costs)
        relaxed = replace(master, costs=costs).relaxed_cost(self.table.weights, self.table.choice.costs[master.sites])
        is_cheaper = self.incumbent.gap(relaxed) > max(self.gap, _MOSTLY_FRACTIONAL * gaps[-1])
        return is_cheaper and most_fractional(master) is not None

    def _round(self, master: Master) -> Iterator[None]:
        """Round the openings to a clustering, and offer it to the incumbent if it is cheaper."""
        problem = self.incumbent.problem
        chosen, cost = yield from self.relaxation.rounded(master, self.incumbent.cost)
        if cost < self.incumbent.cost:
            sites = sites_at(problem, chosen)
            self.incumbent.offer(sites if problem.opening_costs_vary else spread(problem, sites), cost)


def _sketch(problem: Problem) -> Array | None:
    if not problem.metric.has_coordinates:
        return None
    places = problem.places
    return project(places, principal_axes(places, _AXES)) if places.shape[1] > _AXES else places


def _screened(
    of_leaves: Callable[[], Evidence], paths: list[Path], screens: dict[Path, Array], cutoff: float
) -> Evidence:
    """Return the tree's evidence with the screens of its splits, depth first like `paths`."""
    evidence = of_leaves()
    splits = dict.fromkeys(path[:depth] for path in paths for depth in range(len(path)))
    if not splits:
        return evidence
    ordered = [screens[path] for path in splits]
    return replace(evidence, arrays={**evidence.arrays, "screens": np.array(ordered), "cutoff": np.array(cutoff)})
