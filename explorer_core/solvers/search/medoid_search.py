"""Global search for sites on rows under a cost that is a sum, with no n × n matrix.

A search for free sites gives the start. Then a sweep prices every row as a site, a block at a time. The most promising
rows form a pool whose costs are kept, and in that pool the sites are disturbed and swapped back to rest, many times.
"""

from collections.abc import Generator, Iterator

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.runtime.pausing import Work, repeating
from explorer_core.solvers.search.descent import Cloud
from explorer_core.solvers.search.relocation import relocating
from explorer_core.solvers.search.swaps import Service, block_rows, swapping

_POOL = 2**20  # costs kept
_CHOICES = 12  # rows a site in the pool, if that takes no more than _MOST costs
_MOST = 2**25
_DENSE = 0.01  # the share of the cost that keeping to rows adds, under which free sites are a good guide
_JUDGES = 200  # points a site by which a sweep prices the rows
_OVERTIME = 1e9  # work past the budget in which a sweep may end, or swaps come to rest
_TURN = 3e7  # work in the pool between sweeps


def exchanging(cloud: Cloud, sites: Array, budget: float, rng: np.random.Generator) -> Iterator[Ints | None]:
    """Better and better rows (k,) of the cloud, with None as a pause. `sites` (k, d) are rows to start from."""
    n, k, limit = len(cloud.Y), len(sites), cloud.spent + budget
    size = min(n, max(_POOL // n, min(_CHOICES * k, _MOST // n), 2 * k))
    free, cost = yield from cloud.descend(sites, 1e-4, passes=20)
    dense = _total(cloud, _rows(cloud, free)) < cost * (1 + _DENSE)
    free = yield from repeating(None, relocating(cloud, free, budget * (0.8 if dense else 0.1), 8 * k, rng))
    chosen = min(_rows(cloud, free), _rows(cloud, sites), key=lambda rows: _total(cloud, rows))
    yield chosen
    if size == n:
        yield from _disturbing(cloud, np.arange(n), chosen, budget / 2, rng)
        return
    labels, first, _ = yield from cloud.two_nearest(cloud.Y[chosen])
    chosen = yield from _disturbing(cloud, _best_of_each(labels, first, size), chosen, dense * budget / 10, rng)
    while cloud.spent < limit:
        labels, changes = yield from _sweep(cloud, chosen, limit + _OVERTIME, rng)
        chosen = yield from _disturbing(cloud, _best_of_each(labels, changes, size), chosen, _TURN, rng)


def _rows(cloud: Cloud, sites: Array) -> Ints:
    return cloud.squared(sites).argmin(axis=1)


def _total(cloud: Cloud, rows: Ints) -> float:
    return float(_costs(cloud, rows).min(axis=0).sum(dtype=np.float64))


def _costs(cloud: Cloud, rows: Ints) -> Array:
    return cloud.terms(cloud.squared(cloud.Y[rows]))


def _best_of_each(groups: Ints, scores: Array, size: int) -> Ints:
    """`size` positions with low scores, taken from each group in turn."""
    order = np.lexsort((scores, groups))
    ranks = np.arange(len(order)) - groups[order].searchsorted(groups[order])
    return order[ranks.argsort(kind="stable")[:size]]


def _sweep(cloud: Cloud, chosen: Ints, limit: float, rng: np.random.Generator) -> Work[tuple[Ints, Array]]:
    """For each row, the site that it had best replace and about what that adds to the cost, judged by some points."""
    n, k = len(cloud.Y), len(chosen)
    judges = cloud.part(rng.permutation(n)[: _JUDGES * max(k, 8)])
    service = Service(judges.terms(judges.squared(cloud.Y[chosen])))
    sites, prices = np.zeros(n, dtype=np.intp), np.full(n, np.inf)
    for rows in np.array_split(rng.permutation(n), -(-n // block_rows(n, len(judges.Y), k))):
        changes = service.changes(judges.terms(judges.squared(cloud.Y[rows])))
        sites[rows], prices[rows] = changes.argmin(axis=1), changes.min(axis=1)
        if cloud.spend(judges.pass_work(len(rows)) + 0.03 * changes.size * len(judges.Y)):
            yield
            if cloud.spent > limit:
                break
    return sites, prices


def _disturbing(
    cloud: Cloud, pool: Ints, chosen: Ints, budget: float, rng: np.random.Generator
) -> Generator[Ints | None, None, Ints]:
    """Swap to rest among the rows of `pool`; then move a few sites at random and do so again, within `budget`."""
    pool = rng.permutation(np.union1d(pool, chosen))
    D, k = _costs(cloud, pool), len(chosen)
    best = tried = (pool == chosen[:, None]).argmax(axis=1)
    least, limit, idle = D[best].min(axis=0).sum(dtype=np.float64), cloud.spent + budget, 0
    each = 3e4 + block_rows(len(D), D.shape[1], k) * D.shape[1] * (1 + 0.04 * k) * D.itemsize / 4
    while idle < 10 * k + 10:
        before = tried
        for state in swapping(D, tried, int(rng.integers(len(D)))):
            found, cost = state
            if cloud.spend(each + (found is not before) * (4e4 + D.shape[1] * (20 + 4 * k))):
                yield None
                if cloud.spent > limit + _OVERTIME:
                    break
            before = found
        idle += 1
        if cost < least * (1 - 1e-12):
            best, least, idle = found, cost, 0
            yield pool[best]
        if cloud.spent > limit:
            break
        tried, moved = best.copy(), rng.integers(k, size=rng.integers(2, 6))
        tried[moved] = rng.integers(len(D), size=len(moved))
    return pool[best]
