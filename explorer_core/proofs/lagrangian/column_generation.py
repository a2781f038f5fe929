"""Bounds for means and median with free sites, in a few dimensions and at any n: prices, checked over boxes.

Sites join a pool as the search over boxes finds them. Many rows are summed up in cells, which get finer as the gap
closes; many columns are projected on a few axes.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import boxes
from explorer_core.checker.aggregates import Aggregates, aggregate
from explorer_core.checker.evidence import WORK, WORK_PER_BYTE
from explorer_core.checker.lagrangian import Path, allowed, costs, restricted
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.distances import nearest
from explorer_core.problem.solution import relative_gap
from explorer_core.proofs.bound import Bounds
from explorer_core.proofs.lagrangian.aggregation import project, refined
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
from explorer_core.proofs.lagrangian.pricing import search
from explorer_core.runtime.pausing import Work
from explorer_core.solvers.lloyd import rounds
from explorer_core.solvers.search.swaps import swapping

_MAX_CELLS = 100_000
_FINER = 4  # times as many cells from one level to the next


def bounds(result: Clustering, gap: float, axes: Array, alone: bool = True) -> Bounds:
    """Rising bounds from the points' projection on `axes` (d, q), until `gap` is reached or nothing more can be done.

    They hold for sites on rows too. A block is not `alone`: it does not branch, and its check may only take the work
    that its own bytes allow.
    """
    yield from _FreeSites(result, gap, axes, alone).bounds()


class _FreeSites(PriceTree):
    """The pool's sites are places on the axes, and its points the means of `cells`."""

    kind = "boxes"
    cells: Aggregates

    def __init__(self, result: Clustering, gap: float, axes: Array, alone: bool) -> None:
        super().__init__(result, gap)
        self.axes, self.alone, self.origin = axes, alone, self.X.mean(axis=0)
        self.method = ("prices" if axes.shape[0] == axes.shape[1] else "projected prices") + " over boxes"
        self.work = (alone * WORK + WORK_PER_BYTE * self.X.nbytes) / 2
        self.tried = np.inf

    def run(self) -> Iterator[None]:
        points, n = project(self.X, self.axes), len(self.X)
        most = min(_MAX_CELLS, most_points(self.k))
        labels: Ints = np.zeros(n, dtype=np.intp)
        count, pool = min(250 + 30 * self.k, most), None
        while True:
            exact = n <= min(2 * count, most)
            labels, parents = (np.arange(n), labels) if exact else (yield from refined(points, labels, count))
            self.cells = cells = aggregate(self.X, self.axes, None if exact else labels)
            self.arrays = {"axes": self.axes} | ({} if exact else {"cells": labels.astype(np.min_scalar_type(count))})
            yield
            if pool is None:
                sites = self._own_sites()
                pool = opening(sites, costs(cells.means, sites, self.power), cells.counts)
            else:
                pool = replace(pool, prices=pool.prices[parents])
            pool = yield from self.grow(pool, MAX_LEAVES if exact and self.alone else 1)
            if pool is None or exact or count == most:
                return
            count = min(count * _FINER, most)

    def tighten(self, leaf: Leaf, pool: Pool) -> Work[Pool | None]:
        """Goes on until what is left of the gap is owed to the cells, the projection or the relaxation."""
        k, cells, counts, size = self.k, self.cells, self.cells.counts, pool_size(len(self.cells.counts), self.k)
        pool = pool.keeping(allowed(cells.means, pool.sites, self.power, leaf.path))
        pool = replace(pool, costs=self._costs(pool.sites, leaf.path))
        most, had = self._boxes_left(leaf), len(leaf.arrays.get("splits", ()))
        gaps = [relative_gap(self.best.cost, leaf.bound)]
        behind = 0.0  # the share of the cost by which the prices are short of the best prices for these cells
        while True:
            cost, known = self.best.cost, pool.savings(counts).max(initial=0)
            slack = max(0.3 * self.gap, 0.3 * behind, 0.1 * gaps[-1])
            room = min(most, (2_000 + had) * 2 ** len(gaps))
            found = yield from search(cells, self.power, pool.prices, leaf.path, known, slack * cost / k, room)
            value = boxes.value(cells, self.power, pool.prices, -found.ceiling, k)
            self.record(leaf, value, prices=pool.prices, splits=found.splits)
            gaps.append(relative_gap(cost, leaf.bound))
            sites = found.sites[scattered(found.sites, found.saved, size)]
            sites = sites[allowed(cells.means, sites, self.power, leaf.path)]
            pool = pool.pruned(counts, size).adding(sites, self._costs(sites, leaf.path))
            if self.enough(max(leaf.bound, self.latest.value)) or not len(pool.sites):
                return None
            # A split takes shares from the pool, and until one round has made them up its cost says nothing.
            relaxed = min(pool.relaxed_cost(counts), cost) if not leaf.path or len(gaps) > 2 else cost
            behind = max((relaxed - counts @ pool.prices + k * pool.savings(counts).max()) / cost, 1e-9)
            out_of_boxes = not found.complete and room == most
            ended = stalled(gaps) or (behind + slack < 0.3 * gaps[-1] and (found.complete or out_of_boxes))
            if ended or len(gaps) % 4 == 0:
                yield from self._round(pool)
            if ended and self.best.cost == cost:
                hidden = relative_gap(cost, cells.in_data(self._own_cost(), self.power))
                return (
                    None if out_of_boxes or (len(self.axes) > self.axes.shape[1] and hidden > 0.8 * gaps[-1]) else pool
                )
            if relaxed > 0:
                pool = yield from ascend(pool, counts, k, relaxed, max(behind, 0.3 * slack))

    def _boxes_left(self, leaf: Leaf) -> int:
        """What this leaf may use, so that the whole tree can still be checked when its children have as many."""
        others = sum(len(other.arrays["splits"]) for other in self.leaves if other is not leaf)
        left = self.work / boxes.work_per_box(self.cells) - others
        return int(min(boxes.MAX_BOXES, left / 2 if self.alone else left))

    def _costs(self, sites: Array, path: Path) -> Array:
        return restricted(costs(self.cells.means, sites, self.power), path)

    def _own_sites(self) -> Array:
        return (self.best.sites - self.origin) @ self.axes

    def _own_cost(self) -> float:
        """That of the best clustering, as the cells see it."""
        return float(nearest(self.cells.means, self._own_sites())[1] ** (self.power / 2) @ self.cells.counts)

    def _round(self, pool: Pool) -> Iterator[None]:
        """Look for a cheaper clustering, from the sites with the largest shares."""
        if self.best.on_rows or len(pool.sites) < self.k:
            return
        table = self._costs(pool.sites, ()) * self.cells.counts
        for chosen, total in swapping(table, np.argsort(-pool.shares)[: self.k]):  # noqa: B007
            yield
        if total < min(self._own_cost() * (1 + 2e-3), self.tried):
            self.tried, sites = total, self.origin + pool.sites[chosen] @ self.axes.T
            for step in rounds(self.best.problem, sites):  # noqa: B007
                yield
            self.offer(step.sites, step.cost)
