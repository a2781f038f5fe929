"""Set partitioning, and the pool of clusters that it picks from."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import eye_array, hstack, kron

from explorer_core import cluster
from explorer_core.checker.solution_checks import check_loads
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.capacitated.cluster_pool import partition, recombined
from explorer_core.solvers.capacitated.site_moves import PlacedSites


def test_the_cheapest_partition_is_found_if_it_beats_the_known_cost():
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(30):
        sets = np.vstack([rng.integers(3, size=5) == np.arange(3)[:, None] for _ in range(7)])
        sets = sets[sets.any(axis=1)]
        costs = rng.uniform(0.2, 0.6, len(sets))
        owners = rng.integers(5, size=len(sets))
        triples = np.array(list(combinations(range(len(sets)), 3)))
        allowed = (sets[triples].sum(axis=1) == 1).all(axis=1) & np.diff(np.sort(owners[triples])).all(axis=1)
        best = costs[triples[allowed]].sum(axis=1).min(initial=1)
        found = finish(partition(sets, costs, owners, 3))
        assert best == pytest.approx(1 if found is None else costs[found].sum())
        outcomes.add(found is None)
    assert outcomes == {True, False}


def by_highs(table, demand, most, k, fixed_count):
    """The capacitated p-median problem's integer programme for a table (m, n) whose first places are open."""
    m, n = table.shape
    is_site = np.arange(m + m * n) < m
    constraints = [
        LinearConstraint(hstack([np.zeros((n, m)), kron(np.ones((1, m)), eye_array(n))]), 1, 1),
        LinearConstraint(hstack([-np.diag(most), kron(eye_array(m), demand[None])]), ub=0),
        LinearConstraint(is_site, k, k),
    ]
    costs = np.concatenate([np.zeros(m), table.ravel()])
    limits = (np.arange(m + m * n) < fixed_count, 1)
    return milp(costs, constraints=constraints, integrality=1, bounds=limits, options={"mip_rel_gap": 0}).fun


@pytest.mark.parametrize("seed", range(2))
def test_recombining_improves_a_poor_solution_and_the_search_comes_near_the_optimum(seed):
    rng = np.random.default_rng(seed)
    table = np.linalg.norm(rng.random((8, 1, 2)) - rng.random((20, 2)), axis=2)
    demand = rng.integers(1, 9, 20) + 0.0
    most = np.ceil(demand.sum() / 4) + rng.integers(1, 5, 8)
    stated = {"distance": "precomputed", "demand": demand, "max_size": most, "fixed": np.arange(seed % 2)}
    poor = cluster(table.T, 4, "median", init="random", **stated)
    problem = poor.problem
    mover = PlacedSites(problem)
    start = problem.assign(poor.steps[0].sites)
    layout, labels = finish(recombined(mover, [start], rng))
    assert len(set(layout)) == 4
    assert layout[0] == 0 or not seed % 2
    check_loads(problem, problem.limits, mover.sites(layout), labels)
    assert problem.labelled(mover.sites(layout), labels).cost < start.cost
    best = by_highs(table, demand, most, 4, seed % 2)
    assert best * (1 - 1e-9) <= cluster(table.T, 4, "median", **stated).cost <= best * 1.02
