"""Raise the prices' bound over a pool of candidate sites, by the method of multipliers.

The bound Σλ − k · (largest saving) is the dual of a linear programme that opens a *share* of each site, k in all.
Subgradient steps stall on it. Here the maximum over sites and the kink in each saving are both rounded off, L-BFGS
climbs the smooth function, and the shares move to where it ended. The rounding shrinks with the gap.
"""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.problem.distances import nearest
from explorer_core.proofs.lagrangian.lbfgs import descend
from explorer_core.runtime.pausing import Work

_EVALUATIONS = 30
_PATIENCE = 10
_POOL_CELLS = 4_000_000  # sites × points: one evaluation takes about 10 ms


@dataclass(frozen=True, eq=False)
class Pool:
    """p candidate sites, as places or row numbers; the points' costs at them (p, n); shares (p,); prices (n,)."""

    sites: NDArray[Any]
    costs: Array
    shares: Array
    prices: Array

    def savings(self, counts: Array) -> Array:
        return np.maximum(self.prices - self.costs, 0) @ counts

    def keeping(self, which: Ints) -> "Pool":
        return Pool(self.sites[which], self.costs[which], self.shares[which], self.prices)

    def adding(self, sites: NDArray[Any], costs: Array) -> "Pool":
        shares = np.concatenate([self.shares, np.zeros(len(sites))])
        return Pool(np.concatenate([self.sites, sites]), np.vstack([self.costs, costs]), shares, self.prices)

    def pruned(self, counts: Array, size: int) -> "Pool":
        """The sites with a share, and after them those that save most."""
        order = np.lexsort((-self.savings(counts), -self.shares))
        return self.keeping(order[:size])

    def service(self) -> tuple[Array, Array]:
        """For each point, its costs at the sites with a share in rising order, and the shares' running sum to 1."""
        used = np.flatnonzero(self.shares)
        order = self.costs[used].argsort(axis=0)
        filled = np.minimum(self.shares[used][order].cumsum(axis=0), 1)
        return np.take_along_axis(self.costs[used], order, axis=0), filled

    def relaxed_cost(self, counts: Array) -> float:
        """The cost when points may use shares of sites. No prices give a bound above it."""
        costs, filled = self.service()
        taken = np.diff(filled, axis=0, prepend=0)
        served = float((np.where(taken > 1e-9, costs, 0) * taken).sum(axis=0) @ counts)
        return served if len(costs) else np.inf


def pool_size(n: int, k: int) -> int:
    """The number of sites to keep between rounds. A round may add as many again."""
    return max(2 * k + 20, min(100 + 12 * k, _POOL_CELLS // (2 * n)))


def most_points(k: int) -> int:
    """The most points for which a pool's costs stay under about 150 MB."""
    return 5 * _POOL_CELLS // (4 * k + 40)


def opening(sites: NDArray[Any], costs: Array, counts: Array) -> Pool:
    """A pool of a clustering's k sites, at prices under which they all save the same.

    Prices that prove a clustering optimal lie between each point's cost at its own site and at the next nearest.
    """
    own, first = costs.argmin(axis=0), costs.min(axis=0)
    second = np.partition(costs, 1, axis=0)[1] if len(sites) > 1 else np.full_like(first, 3 * first.max())
    room = np.minimum(second - first, first @ counts / counts)
    totals = np.bincount(own, room * counts)[own]
    least = totals[totals > 0].min(initial=first @ counts * 2)
    prices = first + room * np.divide(least / 2, totals, out=np.zeros_like(totals), where=totals > 0)
    return Pool(sites, costs, np.ones(len(sites)), prices)


def ascend(pool: Pool, counts: Array, k: int, cost: float, gap: float) -> Work[Pool]:
    """One round. `cost` is about the optimum, and `gap` the share of it by which the prices fall short."""
    n, gap = len(counts), min(gap, 0.1)
    unit, weights = cost / counts.sum(), counts / counts.mean()
    precision = np.float32 if gap > 2e-5 else np.float64
    width, softness = 0.7 * gap**0.5, 3 * gap * n / k
    table = np.minimum(pool.costs / (unit * width), 1e30).astype(precision)
    light, root = weights.astype(precision), np.sqrt(weights)
    start = pool.prices / unit
    # The pool is only a few of the sites: a price that ran far ahead would be undercut by one of the others.
    ceiling = 1.3 * start + 0.3

    def market(prices: Array) -> tuple[Array, Array, Array]:
        excess = (prices / width + 0.5).astype(precision) - table
        served = np.clip(excess, 0, 1)
        excess -= served / 2
        excess *= served
        saved = (excess @ light).astype(float) * width
        return _on_simplex(pool.shares + saved / softness, k), saved, served

    def loss(scaled: Array) -> tuple[float, Array]:
        prices = scaled / root
        shares, saved, served = market(prices)
        over, used = np.maximum(prices - ceiling, 0), np.flatnonzero(shares)
        value = shares @ saved - softness / 2 * ((shares - pool.shares) ** 2).sum() + weights @ (5 * over**2 - prices)
        return value, root * (shares[used].astype(served.dtype) @ served[used] - 1.0 + 10 * over)

    for scaled in islice(descend(loss, start * root, min(width, softness * k / n)), _EVALUATIONS):
        prices = scaled / root
        yield
    return replace(pool, shares=market(prices)[0], prices=np.maximum(prices, 0) * unit)


def stalled(gaps: list[float]) -> bool:
    """Whether the last rounds, after which these gaps were left, have closed next to nothing."""
    return len(gaps) > _PATIENCE and gaps[-1] > 0.9 * gaps[-1 - _PATIENCE]


def scattered(sites: Array, saved: Array, size: int) -> Ints:
    """Up to `size` of `sites`: the one that saves most in each of as many neighbourhoods."""
    order = np.argsort(-saved)[: 30 * size]
    if len(order) <= size:
        return order
    # Hubs are denser among the sites that save most.
    hubs = order[np.unique((np.linspace(0, 1, size) ** 2 * (len(order) - 1)).astype(int))]
    return order[np.unique(nearest(sites[order], sites[hubs])[0], return_index=True)[1]]


def _on_simplex(values: Array, total: float) -> Array:
    """The nearest vector that is nonnegative and sums to `total`."""
    values = values - values.max()
    falling = np.sort(values)[::-1]
    levels = (falling.cumsum() - total) / np.arange(1, len(values) + 1)
    return np.maximum(values - levels[np.count_nonzero(falling > levels) - 1], 0)
