"""The global search for costs that are sums. Large data is searched on a weighted sample, then on ever more rows."""

from collections.abc import Iterator

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.objectives import OBJECTIVES
from explorer_core.runtime.pausing import Work, repeating
from explorer_core.solvers.lloyd import Assignment, filled
from explorer_core.solvers.search.descent import Cloud
from explorer_core.solvers.search.medoid_search import exchanging
from explorer_core.solvers.search.minibatch import anneal
from explorer_core.solvers.search.normalisation import frame_of
from explorer_core.solvers.search.relocation import relocating

_GROWTH = 6  # from one sample to the next
_TOLERANCE = 3e-7  # of the descent on all the rows


def sample_size(X: Array, k: int) -> int:
    """How many of the rows the search looks at, to begin with."""
    size = max(40 * k, min(max(10_000, 200 * k), 2**22 // X.shape[1]), 500)
    return len(X) if len(X) <= 2 * size else size


def weighted_sample(labels: Ints, terms: Array, size: int, rng: np.random.Generator) -> tuple[Ints, Array]:
    """About `size` rows, and how many each stands for. `terms` (n,) is what each row costs in its cluster.

    Costly rows and those of small clusters get better odds: an even draw would miss them.
    """
    n, sizes = len(labels), np.bincount(labels)
    odds = terms * (0.4 * size / terms.sum()) + (size * (0.5 / n + 0.1 / (len(sizes) * sizes)))[labels]
    rows = np.flatnonzero(rng.random(n) < odds)
    return rows, 1 / np.minimum(odds[rows], 1)


def search(
    X: Array, now: Assignment, objective: str, on_rows: bool, rng: np.random.Generator
) -> Iterator[Assignment | None]:
    """Assignments that are likely to beat those before them, with None as a pause."""
    n, k, power = len(X), len(now.sites), OBJECTIVES[objective].power
    frame, size = frame_of(X, now.sites), sample_size(X, k)
    sites, terms = frame.inward(now.sites), (now.squared / frame.unit**2) ** (power / 2)

    def sampled(size: int) -> Work[tuple[Array, Cloud]]:
        """About `size` rows; or all, if that is not many more."""
        points, weights = X, None
        if 2 * size < n:
            rows, weights = weighted_sample(now.labels, terms, size, rng)
            points = X[rows]
        cloud = Cloud(frame.inward(points), power, weights)
        yield
        yield from cloud.sharpen(terms.sum(), k)
        return points, cloud

    points, cloud = yield from sampled(size)
    budget = min(max(min(2.5e7 * k, 4e8), 500 * cloud.pass_work(k)), 5e9)
    if on_rows:
        budget = max(budget, min((2 + 0.06 * k) * len(points) ** 2, 5e8))
        for chosen in exchanging(cloud, sites, budget, rng):
            if chosen is not None:
                sites = points[chosen]
            yield None if chosen is None or size < n else (yield from filled(X, sites))
        yield (yield from filled(X, sites))
        return
    moves = relocating(cloud, sites, budget, max(80, 10 * k + 3 * k * k // 2) if size == n else 8 * k, rng)
    if size == n:
        for found in moves:
            yield None if found is None else (yield from filled(X, frame.outward(found)))
        return
    sites = yield from repeating(None, moves)
    _, whole = yield from sampled(n)
    budget = min(max(3e8, 150 * whole.pass_work(k)), 6e9)
    cloud = (yield from sampled(_GROWTH * size))[1] if 2 * _GROWTH * size < n else whole
    sites = yield from repeating(None, relocating(cloud, sites, budget / 2, k, rng))
    yield (yield from filled(X, frame.outward((yield from _finish(whole, sites, budget, rng)))))


def _finish(cloud: Cloud, sites: Array, budget: float, rng: np.random.Generator) -> Work[Array]:
    """Descend on all the rows. Where that is slow the ground is flat, and annealing may find a lower place."""
    passes = max(4, int(budget / cloud.pass_work(len(sites))))
    sites, before = yield from cloud.descend(sites, _TOLERANCE, passes=min(passes, 12))
    sites, cost = yield from cloud.descend(sites, _TOLERANCE, passes=3)
    if cost > before * (1 - 2 * _TOLERANCE):
        return sites
    tried = yield from anneal(cloud, sites, budget / 2, rng)
    tried, tried_cost = yield from cloud.descend(tried, _TOLERANCE, passes=passes)
    return tried if tried_cost < cost else (yield from cloud.descend(sites, _TOLERANCE, passes=passes))[0]
