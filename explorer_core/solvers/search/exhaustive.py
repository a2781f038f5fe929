"""The search for tiny inputs, which tries everything that could be best."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from math import comb

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.problem.distances import nearest
from explorer_core.problem.objectives import OBJECTIVES, Objective
from explorer_core.runtime.pausing import Work, finish
from explorer_core.solvers.lloyd import Assignment, filled, free_site
from explorer_core.solvers.search.normalisation import frame_of

_MAX_WORK = 500_000  # for sites on rows: choices of rows × n × k


def fits(X: Array, k: int, on_rows: bool) -> bool:
    n, d = X.shape
    if on_rows:
        return n * n <= _MAX_WORK and comb(n, k) * n * k <= _MAX_WORK
    return n <= (12 if d <= 5 else 9)  # with many columns all partitions cost much the same, and few branches end early


def search(X: Array, now: Assignment, objective: str, on_rows: bool) -> Iterator[Assignment | None]:
    problem, k = OBJECTIVES[objective], len(now.sites)
    if on_rows:
        sites = _best_rows(X, k, problem)
    else:
        frame = frame_of(X, now.sites)
        sites = frame.outward((yield from _best_partition(frame.inward(X), frame.inward(now.sites), problem)))
    yield (yield from filled(X, sites))


def _best_rows(X: Array, k: int, problem: Objective) -> Array:
    choices = np.array(list(combinations(range(len(X)), k)))
    return X[choices[np.argmin([problem.total(row) for row in cdist(X, X, "sqeuclidean")[choices].min(axis=1)])]]


def _best_partition(X: Array, sites: Array, problem: Objective) -> Work[Array]:
    """Branch and bound: points join groups one by one, and no group's cost falls as it grows."""
    k, apart = len(sites), cdist(X, X)
    combine = sum if problem.combine == "sum" else max
    order = [int(apart.max(axis=1).argmax())]
    while len(order) < len(X):  # far points first, so that bad branches end early
        order.append(max(set(range(len(X))) - set(order), key=lambda row: apart[row, order].min()))

    @cache
    def solved(group: tuple[int, ...]) -> tuple[Array, float]:
        points = X[list(group)]
        site = finish(free_site(points, problem))
        return site, problem.total(((points - site) ** 2).sum(axis=1))

    best, least = sites, problem.total(nearest(X, sites)[1])
    branches: list[tuple[float, tuple[tuple[int, ...], ...]]] = [(0.0, ())]
    while branches:
        cost, groups = branches.pop()
        placed = sum(map(len, groups))
        if cost >= least:
            continue
        if placed == len(X):
            best, least = np.array([solved(groups[j % len(groups)])[0] for j in range(k)]), cost
            continue
        row, known = order[placed], solved.cache_info().currsize
        grown = [(*groups[:j], (*group, row), *groups[j + 1 :]) for j, group in enumerate(groups)]
        grown += [(*groups, (row,))] * (len(groups) < k)
        branches += sorted(((combine(solved(group)[1] for group in option), option) for option in grown), reverse=True)
        if solved.cache_info().currsize > known:
            yield
    return best
