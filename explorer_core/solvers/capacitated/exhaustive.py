"""The optimum for a few rows under limits on size, by trying every way to share them among the sites."""

from collections.abc import Iterator

import numpy as np

from explorer_core.arrays import Array
from explorer_core.checker import partitions
from explorer_core.checker.evidence import Evidence
from explorer_core.problem.assignment import enumeration
from explorer_core.problem.assignment.task import TOLERANCE
from explorer_core.problem.feasibility import possible_sites
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers.lloyd import best_site


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Solution | None]:
    solution, _ = yield from optimum(problem, start)
    yield solution


def optimum(problem: Problem, start: Solution) -> Work[tuple[Solution, Evidence]]:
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
