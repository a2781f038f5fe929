"""Exhaustive searches for tiny inputs: every choice of rows, or every partition, with size limits too."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, islice
from math import comb

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.checker import partitions
from explorer_core.checker.evidence import Evidence
from explorer_core.problem.assignment import enumeration
from explorer_core.problem.assignment.task import TOLERANCE
from explorer_core.problem.feasibility import possible_sites
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Meter, Work, finish
from explorer_core.solvers import tuning
from explorer_core.solvers.lloyd import best_site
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


def search_rows(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Array | None]:
    X = problem.X
    choices = np.array(list(combinations(range(len(X)), problem.k)))
    costs = [problem.total(squared) for squared in problem.squared_to_each(X)[choices].min(axis=1)]
    yield X[choices[np.argmin(costs)]]


def search_partitions(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Array | None]:
    flattening = FlatProblem.of(problem, start.sites)
    sites = yield from _branch_and_bound(flattening.flat_problem(), flattening.caps(), flattening.apply(start.sites))
    yield flattening.undo(sites)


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


def search_within_limits(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Solution | None]:
    solution, _ = yield from optimum_within_limits(problem, start)
    yield solution


def optimum_within_limits(problem: Problem, start: Solution) -> Work[tuple[Solution, Evidence]]:
    """Return the best solution, and the evidence that none is better. `start` is any that keeps the limits."""
    if problem.is_discrete:
        partition = partitions.cheapest(problem, None)
        assert partition is not None
        sites = problem.with_fixed_sites(problem.places)[partition.sites]
        evidence = Evidence("partitions")
    else:
        costs, best_sites = yield from _free_sites(problem, start)
        partition = partitions.cheapest(problem, costs)
        assert partition is not None
        sites = start.sites.copy()  # a fixed site stays, and so does one that serves no weight
        for j in range(problem.fixed_count, problem.k):
            sites[j] = best_sites.get(int(partition.groups[j]), sites[j])
        listed = np.array(list(best_sites.values())).reshape(-1, problem.X.shape[1])
        evidence = Evidence("partitions", {"groups": np.array(list(best_sites), dtype=np.uint16), "sites": listed})
    solution = yield from problem.assigning_within(sites, None, partition.labels(len(problem.X)))
    return solution, evidence


def _free_sites(problem: Problem, start: Solution) -> Work[tuple[Array, dict[int, Array]]]:
    """Return each group's cost (2ⁿ,) at a free site, and the best site of each group that had to be solved.

    A group is passed over, at an infinite cost, if no site holds it or a part of it costs more than `start`.
    The groups of `start` never are, or rounding could leave no partition at all.
    """
    n = len(problem.X)
    counted, _ = possible_sites(problem)
    most = np.asarray(counted.most)
    costs = enumeration.within_limits(np.zeros(1), counted.demand, 0, most[-1:])[0]
    # No partition has a group that leaves more than the other sites hold, so its cost does not matter.
    leaves_too_much = enumeration.group_sums(counted.demand)[::-1] > most[:-1].sum() * (1 + TOLERANCE)
    sites: dict[int, Array] = {}
    if problem.fixed_count == problem.k:
        return costs, sites
    known = set(np.bincount(start.labels, 2 ** np.arange(n)).astype(int).tolist())
    for group, holds in enumerate(enumeration.members(np.arange(2**n), n)):
        rows = np.flatnonzero(holds)
        if costs[group] == np.inf or leaves_too_much[group] or not problem.weights[rows].any():
            continue
        if costs[group - 2**rows].max() > start.cost and group not in known:
            costs[group] = np.inf
            continue
        cluster = problem.one_cluster(rows)
        sites[group] = yield from best_site(cluster, Meter())
        costs[group] = cluster.total(cluster.squared_to(sites[group]))
        yield
    return costs, sites
