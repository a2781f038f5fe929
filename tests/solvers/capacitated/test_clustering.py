"""`cluster` under limits on size."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

from explorer_core import InputError, cluster
from explorer_core.checker.evidence import Allowance
from explorer_core.checker.solution_checks import check_loads, check_sites
from tests.limited import CASES, case


def check_steps(result):
    """Every step keeps the limits and costs what it says, which is no more than the one before."""
    problem = result.problem
    for step in result.steps:
        solution = step.solution(problem)
        check_sites(problem, step.sites, Allowance())
        check_loads(problem, problem.limits, step.sites, solution.labels)
        assert solution.cost == pytest.approx(step.cost)
    assert (np.diff([step.cost for step in result.steps]) <= 0).all()
    assert np.array_equal(result.steps[-1].labels, result.labels)
    assert result.steps[-1].cost == result.cost


@pytest.mark.parametrize(("placing", "seed"), CASES)
def test_tiny_problems_get_their_optimum_or_a_true_refusal(placing, seed):
    arguments, optimum = case(placing, seed)
    if optimum == np.inf:
        with pytest.raises(InputError, match="limits"):
            cluster(**arguments)
        return
    result = cluster(**arguments)
    check_steps(result)
    assert optimum * (1 - 1e-3) <= result.cost <= optimum * (1 + 1e-6)  # a free optimum is known only so well
    check_steps(cluster(**arguments, init=("random", "farthest")[seed % 2]))
    assert cluster(**arguments, init=result.sites).cost <= result.cost * (1 + 1e-9)


def test_a_row_goes_past_its_nearest_site():
    result = cluster([[0], [1], [2], [10]], 2, max_size=2)
    assert result.labels.tolist() == [0, 0, 1, 1]
    assert result.cost == 32.5
    assert result.capacities.tolist() == [2, 2]


def test_iris_in_three_clusters_of_50():
    result = cluster(load_iris().data, 3, min_size=50)
    assert result.sizes.tolist() == [50] * 3
    assert result.cost == pytest.approx(81.2778)


@pytest.mark.parametrize("arguments", [{}, {"objective": "medoids"}, {"distance": "haversine"}])
def test_many_rows_are_searched_on_a_summary(arguments):
    rng = np.random.default_rng(0)
    X = np.repeat([[0, 0], [0, 20], [30, 0]], [1400, 400, 300], axis=0) + rng.normal(size=(2100, 2))
    result = cluster(X, 3, min_size=700, **arguments)
    check_steps(result)
    assert result.sizes.tolist() == [700] * 3
    assert len(set(result.labels[1400:1800])) == len(set(result.labels[1800:])) == 1


def test_a_hard_packing_is_refused_without_claiming_more_than_is_known():
    rng = np.random.default_rng(0)
    demand = 2 * rng.integers(1, 50, 3000)
    demand[0] += 2 * (demand.sum() % 4 == 0)  # each half would have to be odd
    with pytest.raises(InputError, match="though there may be one"):
        cluster(rng.random((3000, 2)), 2, demand=demand, max_size=demand.sum() / 2)
