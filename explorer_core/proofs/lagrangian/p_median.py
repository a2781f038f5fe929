"""Bounds for a sum of costs with sites on rows: prices, and branching where they stall."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import lagrangian
from explorer_core.checker.evidence import WORK
from explorer_core.checker.lagrangian import Path
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import relative_gap
from explorer_core.proofs.bound import Bounds
from explorer_core.proofs.lagrangian.aggregation import principal_axes, project
from explorer_core.proofs.lagrangian.branch_and_bound import MAX_LEAVES, Leaf, PriceTree
from explorer_core.proofs.lagrangian.dual_ascent import (
    Pool,
    ascend,
    most_points,
    opening,
    pool_size,
    scattered,
    stalled,
)
from explorer_core.runtime.pausing import Work
from explorer_core.solvers.search.swaps import swapping

_TABLE_CELLS = 2**23  # up to this many costs are kept between rounds: 64 MB
_AXES = 16  # are enough to tell which rows are neighbours


def bounds(result: Clustering, gap: float, branch: bool = True) -> Bounds:
    """Rising bounds for a clustering whose sites are rows, until `gap` is reached or nothing more can be done."""
    yield from _OnRows(result, gap, branch).bounds()


def seconds_needed(result: Clustering) -> float:
    """Roughly, for a close bound. Infinite if the pool would not fit the memory, or one check would take too long."""
    n, d = result.X.shape
    if n > most_points(result.k) or lagrangian.pass_work(n, d) > WORK:
        return np.inf
    return (lagrangian.pass_work(n, d) + 15 * lagrangian.pass_work(n, 0 if n * n <= _TABLE_CELLS else d)) / 1e9


class _OnRows(PriceTree):
    """The pool's sites are row numbers."""

    kind = method = "prices"

    def __init__(self, result: Clustering, gap: float, branch: bool) -> None:
        super().__init__(result, gap)
        X = self.X
        self.most_leaves = min(MAX_LEAVES, 0.8 * WORK / lagrangian.pass_work(*X.shape)) if branch else 1
        self.sketch = project(X, principal_axes(X, _AXES)) if X.shape[1] > _AXES else X
        self.counts = np.ones(len(X))
        self.table: Array | None = None

    def run(self) -> Iterator[None]:
        if len(self.X) ** 2 <= _TABLE_CELLS:
            self.table = yield from self._costs(np.arange(len(self.X)), ())
        rows = self.best.distances.argsort()
        rows = rows[np.unique(self.best.labels[rows], return_index=True)[1]]
        rows = np.concatenate([rows, np.setdiff1d(np.arange(self.k), rows)])[: self.k]  # if a cluster is empty
        yield from self.grow(opening(rows, (yield from self._costs(rows, ())), self.counts), self.most_leaves)

    def tighten(self, leaf: Leaf, pool: Pool) -> Work[Pool | None]:
        allowed = lagrangian.allowed(self.X, self.X, self.power, leaf.path)
        if not len(allowed):  # no clustering is on this path, so any bound holds
            self.record(leaf, self.best.cost, prices=self.counts * self.best.cost)
            return None
        pool = pool.keeping(np.flatnonzero(np.isin(pool.sites, allowed)))
        pool = replace(pool, costs=(yield from self._costs(pool.sites, leaf.path)))
        size, gaps = pool_size(len(self.X), self.k), [1.0]
        while True:
            saved = yield from self._savings(allowed, pool.prices, leaf.path)
            self.record(leaf, lagrangian.value(pool.prices, -saved, self.k, self.X.shape[1]), prices=pool.prices)
            pool = pool.pruned(self.counts, size)
            new = ~np.isin(allowed, pool.sites)
            rows = allowed[new][scattered(self.sketch[allowed[new]], saved[new], size)]
            pool = pool.adding(rows, (yield from self._costs(rows, leaf.path)))
            if len(gaps) % 4 == 0:
                yield from self._round(pool)
            gaps.append(relative_gap(self.best.cost, leaf.bound))
            if self.enough(leaf.bound):
                return None
            out_of_reach = relative_gap(self.best.cost, pool.relaxed_cost(self.counts)) if len(gaps) > 2 else 0.0
            if stalled(gaps) or out_of_reach > max(self.gap, 0.7 * gaps[-1]):
                before = self.best
                yield from self._round(pool)
                if self.best is before or self.enough(leaf.bound):
                    return pool
            pool = yield from ascend(pool, self.counts, self.k, self.best.cost, gaps[-1])

    def _costs(self, rows: Ints, path: Path) -> Work[Array]:
        if self.table is not None:
            return lagrangian.restricted(self.table[rows], path)
        table, size = np.empty((len(rows), len(self.X))), max(1, 2**25 // self.X.size)
        for start in range(0, len(rows), size):
            table[start : start + size] = lagrangian.costs(self.X, self.X[rows[start : start + size]], self.power)
            yield
        return lagrangian.restricted(table, path)

    def _savings(self, rows: Ints, price: Array, path: Path) -> Work[Array]:
        saved, size = np.empty(len(rows)), lagrangian.rows_at_once(len(self.X))
        for start in range(0, len(rows), size):
            table = yield from self._costs(rows[start : start + size], path)
            saved[start : start + size] = -lagrangian.reduced_costs(table, price)
        yield
        return saved

    def _round(self, pool: Pool) -> Iterator[None]:
        """Look for a cheaper clustering: swaps within the pool, from the sites with the largest shares."""
        if len(pool.sites) >= self.k:
            table = yield from self._costs(pool.sites, ())
            for chosen, total in swapping(table, np.argsort(-pool.shares)[: self.k]):  # noqa: B007
                yield
            self.offer(self.X[pool.sites[chosen]], total)
