"""Global search for free sites under a cost that is a sum: disturb the sites, descend, keep what is better."""

from collections.abc import Generator

import numpy as np

from explorer_core.arrays import Array
from explorer_core.runtime.pausing import Work
from explorer_core.solvers.lloyd import assigning
from explorer_core.solvers.search.descent import Cloud
from explorer_core.solvers.seeding import draw

# Shares of one site's part of the cost.
_WALK = 0.016  # so much worse a clustering is usually accepted, so that the search can cross a ridge
_NEAR = 0.024  # within this of the best, a clustering is worth settling fully
_ROUGH = 0.04  # a gain that is large


def relocating(
    cloud: Cloud, sites: Array, budget: float, patience: int, rng: np.random.Generator
) -> Generator[Array | None, None, Array]:
    """Better and better sites, with None as a pause, until `budget` work is spent or `patience` moves in a row fail."""
    k, limit = len(sites), cloud.spent + budget
    passes = max(20, min(300, int(budget / (3 * cloud.pass_work(k)))))
    sites, cost = yield from settle(cloud, sites, passes)
    yield sites
    best, least, idle, seen, move = sites, cost, 0, set(), _breathe
    while cloud.spent < limit and idle < patience and least > 0:
        yield from cloud.sharpen(least, k)
        bar = least * (1 + _WALK / k * rng.exponential())
        near = max(bar, least * (1 + _NEAR / k))
        tried = yield from move(cloud, sites, rng)
        tried, tried_cost = yield from cloud.descend(tried, 1e-4 / k, near, passes)
        if tried_cost < near and (key := f"{tried_cost:.5e}") not in seen:
            seen.add(key)
            tried, tried_cost = yield from settle(cloud, tried, passes)
        if tried_cost > cost * (1 - _ROUGH / k):  # a move that paid well is made again
            move = (_breathe, _swap, _shake)[rng.integers(3)]
        if tried_cost < max(bar, cost):
            sites, cost = tried, tried_cost
        idle = 0 if cost < least * (1 - 1e-5) else idle + 1
        if cost < least * (1 - cloud.noise):
            best, least = sites, cost
            yield best
    return best


def _breathe(cloud: Cloud, sites: Array, rng: np.random.Generator) -> Work[Array]:
    """Add sites where the cost is high, let them settle, and drop as many of the least useful (after Fritzke)."""
    k = len(sites)
    extra = int(rng.integers(1, 3 + k // 8))
    _, first, _ = yield from cloud.two_nearest(sites)
    rows = draw(cloud.terms(first), extra, rng)
    sites, _ = yield from cloud.descend(np.concatenate([sites, cloud.Y[rows]]), _ROUGH / k, passes=8)
    labels, first, second = yield from cloud.two_nearest(sites)
    use = np.bincount(labels, cloud.terms(second) - cloud.terms(first), len(sites)) * rng.uniform(1, 2, len(sites))
    kept, spared = np.ones(len(sites), dtype=bool), use.max()
    for _ in range(extra):
        j = use.argmin()
        kept[j], use[j] = False, np.inf
        apart = np.where(kept, ((sites - sites[j]) ** 2).sum(axis=1), np.inf)
        use[apart.argmin()] += spared  # its neighbour looked useless only while it was there
    return sites[kept]


def _swap(cloud: Cloud, sites: Array, rng: np.random.Generator) -> Work[Array]:
    """Move any site to a row, most likely a costly one."""
    _, first, _ = yield from cloud.two_nearest(sites)
    sites = sites.copy()
    sites[rng.integers(len(sites))] = cloud.Y[draw(cloud.terms(first), 1, rng)]
    return sites


def _shake(cloud: Cloud, sites: Array, rng: np.random.Generator) -> Work[Array]:
    """Pull a few neighbouring sites part of the way to points of their own."""
    rows = rng.integers(len(cloud.Y), size=4 * len(sites))
    targets = sites.copy()
    targets[(yield from assigning(cloud.Y[rows], sites)).labels] = cloud.Y[rows]
    group = ((sites - cloud.Y[rows[0]]) ** 2).sum(axis=1).argsort()[: rng.integers(2, 9)]
    sites = sites.copy()
    sites[group] += rng.uniform(0.2, 1) * (targets - sites)[group]
    return sites


def settle(cloud: Cloud, sites: Array, passes: int = 300) -> Work[tuple[Array, float]]:
    """Descend, then move single points for as long as that pays once their sites have followed (Hartigan's rule)."""
    n, k = len(cloud.Y), len(sites)
    tolerance = max(1e-8, min(3e-6, 1e-9 * n))
    sites, cost = yield from cloud.descend(sites, tolerance, passes=passes)
    while cloud.power == 2 and cloud.weights is None and n < 500 * k and n * k < 2**21:
        squared = cloud.squared(sites)
        labels = squared.argmin(axis=0)
        at, sizes = (labels, np.arange(n)), np.bincount(labels, minlength=k)
        saved = squared[at] * (sizes / np.maximum(sizes - 1, 1))[labels]
        squared *= (sizes / (sizes + 1))[:, None]
        squared[at] = np.inf
        change = squared.min(axis=0) - saved
        rows = np.flatnonzero(change < 0)
        if not len(rows):
            break
        # Two points that change places may undo each other's gain, so all of them go one way.
        goals = squared[:, rows].argmin(axis=0)
        onward = (goals > labels[rows]) == (goals > labels[rows])[change[rows].argmin()]
        labels[rows[onward]] = goals[onward]
        owners = np.zeros_like(squared)
        owners[labels, at[1]] = 1
        sums = (cloud.columns[:-1] @ owners.T).astype(np.float64)
        cloud.spend(2 * cloud.pass_work(k))
        tried, tried_cost = yield from cloud.descend((sums[:-1] / np.maximum(sums[-1], 1)).T, tolerance)
        if tried_cost >= cost * (1 - cloud.noise):
            break
        sites, cost = tried, tried_cost
    return sites, cost
