"""The searches for tiny inputs, which try everything that could be best."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, islice
from math import comb

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Meter, Work, finish
from explorer_core.solvers import tuning
from explorer_core.solvers.lloyd import best_site, filled
from explorer_core.solvers.search.flat_problem import FlatProblem, capped
from explorer_core.solvers.seeding import farthest_first

_MOST_POINTS = 12
# With more columns than this all partitions cost much the same, and few branches end early.
_NARROW = 5
_MOST_WIDE_POINTS = 9

Group = tuple[int, ...]
Branch = tuple[float, tuple[Group, ...], Group]  # the cost so far, the new sites' groups, and the fixed sites' points


def has_few_choices(problem: Problem) -> bool:
    n = len(problem.X)
    most = tuning.EXHAUSTIVE_ROWS
    return problem.on_rows and n * n <= most and comb(n, problem.k) * n * problem.k <= most


def has_few_partitions(problem: Problem) -> bool:
    n, d = problem.X.shape
    return not problem.is_discrete and n <= (_MOST_POINTS if d <= _NARROW else _MOST_WIDE_POINTS)


def search_rows(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Solution | None]:
    X = problem.X
    choices = np.array(list(combinations(range(len(X)), problem.k)))
    costs = [problem.total(squared) for squared in problem.squared_to_each(X)[choices].min(axis=1)]
    solution = yield from filled(problem, X[choices[np.argmin(costs)]])
    yield solution


def search_partitions(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Solution | None]:
    flattening = FlatProblem.of(problem, start.sites)
    sites = yield from _branch_and_bound(flattening.flat_problem(), flattening.caps(), flattening.apply(start.sites))
    solution = yield from filled(problem, flattening.undo(sites))
    yield solution


def _branch_and_bound(problem: Problem, caps: Array | None, sites: Array) -> Work[Array]:
    """The best sites, perhaps those given. Points join groups one by one, and no group gets cheaper as it grows.

    With `caps`, a point may instead be left to the fixed sites.
    """
    k = problem.k
    combine = sum if problem.objective.combine == "sum" else max
    order = _far_points_first(problem)

    @cache
    def solved(group: Group) -> tuple[Array, float]:
        cluster = problem.one_cluster(np.array(group))
        site = finish(best_site(cluster, Meter()))
        return site, cluster.total(cluster.squared_to(site))

    def priced(groups: tuple[Group, ...], left: Group) -> Branch:
        costs = [solved(group)[1] for group in groups] + [fixed_costs[row] for row in left]
        return combine(costs), groups, left

    fixed_costs = [] if caps is None else problem.terms(caps).tolist()
    best_cost = problem.total(capped(problem.assign(sites), caps).squared)
    branches: list[Branch] = [(0.0, (), ())]
    while branches:
        cost, groups, left = branches.pop()
        if cost >= best_cost:
            continue
        placed = sum(map(len, groups)) + len(left)
        if placed == len(order):
            if groups:
                sites = np.array([solved(groups[j % len(groups)])[0] for j in range(k)])
                best_cost = cost
            continue
        row = order[placed]
        options = [(*groups[:j], (*group, row), *groups[j + 1 :]) for j, group in enumerate(groups)]
        if len(groups) < k:
            options.append((*groups, (row,)))
        solved_before = solved.cache_info().currsize
        children = [priced(option, left) for option in options]
        if caps is not None:
            children.append(priced(groups, (*left, row)))
        branches += sorted(children, reverse=True)
        if solved.cache_info().currsize > solved_before:
            yield
    return sites


def _far_points_first(problem: Problem) -> list[int]:
    """Order the rows farthest first, so that bad branches end early."""
    X = problem.X
    first = int(cdist(X, X).max(axis=1).argmax())
    return [first, *(row for row, _ in islice(farthest_first(problem, [first]), len(X) - 1))]
