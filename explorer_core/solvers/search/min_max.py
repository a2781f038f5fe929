"""The global search for a cost that is a maximum. Large data is searched on its worst-served rows, again and again."""

from collections.abc import Generator, Iterator

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.solvers.lloyd import Assignment, assignment_work, filled, members
from explorer_core.solvers.search.kcenter_exact import narrowing
from explorer_core.solvers.search.kcenter_local import tighten_free, tighten_rows
from explorer_core.solvers.search.normalisation import frame_of

_POOL = 5_000
_TURNS = 10  # looks at all the rows of large data
_EXACT = 8  # the largest k for which an exact search has a chance in the time


def sample_size(X: Array, k: int) -> int:
    """How many of the rows the search looks at, to begin with."""
    size = max(2_000, 100 * k)
    return len(X) if len(X) <= 2.5 * size or assignment_work(X, k) < 2e5 * min(k, 40) else size


def search(
    X: Array, now: Assignment, objective: str, on_rows: bool, rng: np.random.Generator
) -> Iterator[Assignment | None]:
    """Assignments that are likely to beat those before them, with None as a pause."""
    n, k = len(X), len(now.sites)
    size = sample_size(X, k)
    least = min(100 * assignment_work(X[:size], k), 4e9)

    def pool() -> Array | None:
        """The rows that may become sites: of many, some near the present sites and some from all over."""
        if not on_rows or n <= _POOL:
            return X if on_rows else None
        near = _lowest(now.labels, now.squared, max(1, _POOL // (4 * k)), k)
        return X[np.union1d(rng.integers(n, size=_POOL // 2), near)]

    if size == n:
        budget = max(least, min(2e7 * k + 1e3 * min(n, _POOL) * k * k, 4e9) if on_rows else min(2e7 * k, 1e9))
        for sites in _tightening(X, pool(), now.sites, budget, rng):
            yield None if sites is None else (yield from filled(X, sites))
        return
    rows, budget = rng.integers(n, size=size // 2), max(least / 4, min(2e7 * k, 4e8, 1e3 * n * k))
    for _ in range(int(np.clip(1e10 / (budget + 2 * assignment_work(X, k)), 2, _TURNS))):
        rows, sites = np.union1d(rows, _lowest(now.labels, -now.squared, size // (2 * k), k)), now.sites
        for found in _tightening(X[rows], pool(), now.sites, budget, rng):
            sites = sites if found is None else found
            yield None
        if sites is now.sites:
            return
        now = yield from filled(X, sites)
        yield now


def _tightening(
    X: Array, pool: Array | None, sites: Array, budget: float, rng: np.random.Generator
) -> Iterator[Array | None]:
    """Better and better sites for X: rows of `pool`, or free ones if that is None."""
    k, frame = len(sites), frame_of(X, sites)
    Y = frame.inward(X)
    if pool is not None:
        pool = np.concatenate([sites, pool])
        for chosen in tighten_rows(Y, frame.inward(pool), k, budget, rng):
            yield None if chosen is None else pool[chosen]
        return
    for found in _free(Y, frame.inward(sites), budget, rng):
        yield None if found is None else frame.outward(found)


def _free(Y: Array, sites: Array, budget: float, rng: np.random.Generator) -> Generator[Array | None, None, None]:
    """The local search stops a margin short of the optimum. For few sites the exact one can often close that."""
    k = len(sites)
    sites = yield from tighten_free(Y, sites, budget, rng)
    if k > _EXACT:
        return
    work = 0.0
    for state in narrowing(Y, sites, False, 0, gaps=()):
        work += 1e5 if state.sites is sites else 1e6 * k
        yield None if state.sites is sites else state.sites
        sites = state.sites
        if work > budget / 2:
            return


def _lowest(labels: Ints, scores: Array, size: int, k: int) -> Ints:
    """The `size` rows of each cluster with the lowest scores."""
    return np.concatenate(
        [rows[scores[rows].argpartition(min(size, len(rows) - 1))[:size]] for rows in members(labels, k)]
    )
