"""Bounds for a sum of costs with sites on rows: the Lagrangian relaxation of the p-median problem, with branching."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import lagrangian
from explorer_core.checker.evidence import WORK
from explorer_core.checker.lagrangian import Path
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.bound import Bounds
from explorer_core.proofs.lagrangian.aggregation import principal_axes, project
from explorer_core.proofs.lagrangian.branch_and_bound import MAX_LEAVES, ROUND_EVERY, LagrangianLeaf, LagrangianTree
from explorer_core.proofs.lagrangian.dual_ascent import (
    Master,
    ascend,
    diverse_columns,
    first_master,
    master_size,
    most_points,
    stalled,
)
from explorer_core.runtime.pausing import Work, pausing_to_last
from explorer_core.solvers.search.swaps import swapping

_KEPT_COSTS = 2**23  # up to this many are kept between rounds: 64 MB
_WORK_AT_ONCE = 2**25  # differences between two pauses
_AXES = 16  # are enough to tell which rows are neighbours
_USUAL_ROUNDS = 15  # to a close bound
_CHECK_SHARE = 0.8  # of the work that `verify` allows, which the leaves may take
_MOSTLY_FRACTIONAL = 0.7  # if fractional openings account for this share of the gap, only a split can close it


def bounds(incumbent: Incumbent, gap: float, branch: bool = True) -> Bounds:
    """Rising bounds for a problem whose sites are rows, until `gap` is reached or nothing more can be done."""
    yield from _OnRows(incumbent, gap, branch).bounds()


def seconds_needed(problem: Problem) -> float:
    """Roughly, for a close bound. Infinite if the costs would not fit the memory, or one check would take too long."""
    n, d = problem.X.shape
    first_round = lagrangian.pass_work(n, d)
    if n > most_points(problem.k) or first_round > WORK:
        return np.inf
    later_round = lagrangian.pass_work(n, 0) if n * n <= _KEPT_COSTS else first_round
    return (first_round + _USUAL_ROUNDS * later_round) / 1e9


class _OnRows(LagrangianTree):
    """The master problem's sites are row numbers."""

    kind = "prices"
    method = "Lagrangian relaxation on rows"

    def __init__(self, incumbent: Incumbent, gap: float, branch: bool) -> None:
        super().__init__(incumbent, gap)
        X = self.X
        self.most_leaves = min(MAX_LEAVES, _CHECK_SHARE * WORK / lagrangian.pass_work(*X.shape)) if branch else 1
        self.sketch = project(X, principal_axes(X, _AXES)) if X.shape[1] > _AXES else X
        self.counts = np.ones(len(X))
        self.table: Array | None = None

    def run(self) -> Iterator[None]:
        if len(self.X) ** 2 <= _KEPT_COSTS:
            self.table = yield from self._costs(np.arange(len(self.X)), ())
        best = self.incumbent.best
        rows = best.distances.argsort()
        rows = rows[np.unique(best.labels[rows], return_index=True)[1]]
        rows = np.concatenate([rows, np.setdiff1d(np.arange(self.k), rows)])[: self.k]  # if a cluster is empty
        costs = yield from self._costs(rows, ())
        yield from self.grow(first_master(rows, costs, self.counts), self.most_leaves)

    def tighten(self, leaf: LagrangianLeaf, master: Master) -> Work[Master | None]:
        incumbent = self.incumbent
        allowed = lagrangian.allowed(self.X, self.X, self.power, leaf.path)
        if not len(allowed):  # no clustering is on this path, so any bound holds
            self.record(leaf, incumbent.cost, prices=self.counts * incumbent.cost)
            return None
        master = master.keeping(np.flatnonzero(np.isin(master.sites, allowed)))
        costs = yield from self._costs(master.sites, leaf.path)
        master = replace(master, costs=costs)
        gaps = [1.0]
        while True:
            reduced = yield from self._reduced_costs(allowed, master.multipliers, leaf.path)
            value = lagrangian.value(master.multipliers, reduced, self.k, self.X.shape[1])
            self.record(leaf, value, prices=master.multipliers)
            master = yield from self._with_columns(master, allowed, reduced, leaf.path)
            if len(gaps) % ROUND_EVERY == 0:
                yield from self._round(master)
            gaps.append(incumbent.gap(leaf.bound))
            if self.enough(leaf.bound):
                return None
            # In the first round the openings are still those of the start, or of the parent.
            out_of_reach = incumbent.gap(master.relaxed_cost(self.counts)) if len(gaps) > 2 else 0.0
            if stalled(gaps) or out_of_reach > max(self.gap, _MOSTLY_FRACTIONAL * gaps[-1]):
                before = incumbent.best
                yield from self._round(master)
                if incumbent.best is before or self.enough(leaf.bound):
                    return master
            master = yield from ascend(master, self.counts, self.k, incumbent.cost, gaps[-1])

    def _with_columns(self, master: Master, allowed: Ints, reduced: Array, path: Path) -> Work[Master]:
        size = master_size(len(self.X), self.k)
        master = master.pruned(self.counts, size)
        new = ~np.isin(allowed, master.sites)
        rows = allowed[new][diverse_columns(self.sketch[allowed[new]], reduced[new], size)]
        costs = yield from self._costs(rows, path)
        return master.adding(rows, costs)

    def _costs(self, rows: Ints, path: Path) -> Work[Array]:
        if self.table is not None:
            return lagrangian.restricted(self.table[rows], path)
        table = np.empty((len(rows), len(self.X)))
        size = max(1, _WORK_AT_ONCE // self.X.size)
        for start in range(0, len(rows), size):
            table[start : start + size] = lagrangian.costs(self.X, self.X[rows[start : start + size]], self.power)
            yield
        return lagrangian.restricted(table, path)

    def _reduced_costs(self, rows: Ints, multipliers: Array, path: Path) -> Work[Array]:
        reduced = np.empty(len(rows))
        size = lagrangian.rows_at_once(len(self.X))
        for start in range(0, len(rows), size):
            table = yield from self._costs(rows[start : start + size], path)
            reduced[start : start + size] = lagrangian.reduced_costs(table, multipliers)
        yield
        return reduced

    def _round(self, master: Master) -> Iterator[None]:
        """Look for a cheaper clustering: swaps among the master problem's sites, from those that are most open."""
        if len(master.sites) >= self.k:
            table = yield from self._costs(master.sites, ())
            chosen, cost = yield from pausing_to_last(swapping(table, master.most_open(self.k)))
            self.incumbent.offer(self.X[master.sites[chosen]], cost)
