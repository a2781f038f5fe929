"""Assignment under limits on size, against a linear programme and against every labelling."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import LinearConstraint, milp

from explorer_core import InputError
from explorer_core.problem.assignment import enumeration
from explorer_core.problem.assignment.assigner import USUAL
from explorer_core.problem.assignment.packing import pack
from explorer_core.problem.assignment.task import Task
from explorer_core.problem.assignment.transport import near_plan, rough_plan, transport
from explorer_core.problem.clustering import Clustering, Step
from explorer_core.problem.size_limits import NoFit
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import finish


def programme(task, whole):
    k, n = task.costs.shape
    once = LinearConstraint(sparse.kron(np.ones((1, k)), sparse.eye(n)), 1, 1)
    loads = LinearConstraint(sparse.kron(sparse.eye(k), task.demand[None]), task.least, task.most)
    return milp(task.costs.ravel(), constraints=[once, loads], integrality=int(whole)).fun


@pytest.mark.parametrize("seed", range(48))
def test_transport_matches_a_linear_programme(seed):
    rng = np.random.default_rng(seed)
    k = int(rng.integers(1, 7))
    n = k * int(rng.choice([2, 20, 260], p=[0.4, 0.4, 0.2]))
    X = rng.normal(size=(n, 2)) + 30 * rng.integers(2, size=(n, 1)) * (seed % 5 == 0)
    X = X.round() if seed % 3 == 0 else X  # many ties
    demand = np.ones(n) if seed % 2 else rng.lognormal(size=n)
    mean = demand.sum() / k
    least, most = [(mean, mean), (0, mean + 1), (mean - 1, np.inf), (mean // 2, mean + 2)][seed // 2 % 4]
    costs = ((rng.normal(size=(k, 1, 2)).round(1) - X) ** 2).sum(axis=2)
    task = Task(costs, demand, np.full(k, max(least, 0.0)), np.full(k, most))
    plan = finish(transport(task, rng.normal(size=k) if seed % 7 < 3 else None))
    assert plan.value == pytest.approx(programme(task, whole=False), rel=1e-7)
    if seed % 2:
        assert task.allows(plan.labels)
        assert task.cost(plan.labels) == pytest.approx(plan.value)


@pytest.mark.parametrize("enumerated_rows", [0, enumeration.MAX_ROWS], ids=["by search", "by enumeration"])
@pytest.mark.parametrize("seed", range(30))
def test_a_few_unequal_rows_get_the_best_labels_or_a_true_refusal(seed, enumerated_rows, monkeypatch):
    monkeypatch.setattr(enumeration, "MAX_ROWS", enumerated_rows)
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(7, 2))
    demand = rng.integers(0, 6, 7) + np.eye(7)[0]
    least = demand.sum() // 3 - seed % 3
    most = max(np.ceil(demand.sum() / 3), demand.max())
    problem = make_problem(
        X,
        3,
        "median",
        sample_weight=rng.integers(3, size=7) + np.eye(7)[1],
        demand=demand,
        min_size=least,
        max_size=most,
    )
    task = Task(problem.terms(problem.squared_to_each(X[:3])), demand, np.full(3, least), np.full(3, most))
    costs = [task.cost(labels) for labels in np.array(list(product(range(3), repeat=7))) if task.allows(labels)]
    if costs:
        solution = problem.assign(X[:3])
        assert task.allows(solution.labels)
        assert solution.cost == pytest.approx(min(costs))
    else:
        with pytest.raises(NoFit, match="cannot be shared"):
            problem.assign(X[:3])


@pytest.mark.parametrize("seed", range(4))
def test_many_unequal_rows_come_near_the_best(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((70, 2))
    demand = rng.lognormal(size=70)
    most = 1.03 * demand.sum() / 4
    problem = make_problem(X, 4, sample_weight=demand, max_size=most)
    task = Task(problem.terms(problem.squared_to_each(X[:4])), demand, np.zeros(4), np.full(4, most))
    solution = problem.assign(X[:4])
    assert task.allows(solution.labels)
    assert solution.cost <= 1.015 * programme(task, whole=True)


def test_offsets_draw_the_cells_and_a_step_keeps_the_labels():
    X = np.random.default_rng(0).normal(size=(300, 2))
    problem = make_problem(X, 3, sample_weight=np.full(300, 2.5), max_size=250)
    result = Clustering.at(problem, X[:3])
    assert result.sizes.tolist() == [100] * 3
    shifted = problem.squared_to_each(X[:3]) + result.solution.offsets[:, None]
    assert shifted[result.labels, np.arange(300)] == pytest.approx(shifted.min(axis=0))
    order = np.array([2, 0, 1])
    again = Step.of(result.solution, "start").reordered(order).solution(problem)
    assert np.array_equal(order[again.labels], result.labels)
    assert again.cost == pytest.approx(result.cost)


def test_rows_avoid_missing_routes_and_a_place_holds_one_site():
    table = [[1, 9], [1, np.inf], [1, 5], [2, 3]]
    problem = make_problem(table, 2, "median", distance="precomputed", max_size=[1, 3])
    assert problem.assign(np.array([[0], [1]])).labels.tolist() == [1, 0, 1, 1]
    with pytest.raises(NoFit, match="place of its own"):
        problem.assign(np.array([[1], [1]]))


LINE = [[0], [1], [2], [10]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_size": 1}, "2 clusters of 1 cannot hold 4 rows: you need 4, or you can raise the greatest size to 2."),
        ({"max_size": 1.9}, "cannot hold 4 rows: you need 4"),
        (
            {"max_size": 1e7, "demand": [9e6, 9e6, 9e6, 4e6]},
            "2 sites of 10 million cannot serve 31 million: you need 4",
        ),
        ({"max_size": 5, "demand": [1, 6, 1, 1]}, "too little for row 2: you can raise the greatest size to 6"),
        ({"min_size": 3, "max_size": 2}, "least size, 3, is above the greatest, 2"),
        (
            {"min_size": 3},
            "4 rows cannot fill 2 clusters of at least 3: you can use k = 1, or you can lower the least size to 2",
        ),
        ({"max_size": [1, 1, 2], "candidates": LINE[:3]}, "can hold 3 at most.*you need 3"),
        ({"max_size": [1, 1, 1], "candidates": LINE[:3]}, "give every site a greatest size of 2"),
        ({"min_size": 2, "max_size": [1, 9, 9], "fixed": [[5]], "candidates": LINE[:2]}, "lower the least size to 1"),
    ],
)
def test_an_impossible_request_says_what_would_work(arguments, message):
    with pytest.raises(InputError, match=message):
        make_problem(LINE, 2, **arguments)


def regional_task(seed, n, k, demand):
    """Three groups far apart, of very different density, and sites that were placed with no thought of their loads."""
    rng = np.random.default_rng(seed)
    group = rng.choice(3, n, p=[0.7, 0.2, 0.1])
    X = rng.normal(size=(n, 2)) * np.array([0.2, 1, 5])[group, None] + 100 * np.eye(3)[group, :2]
    sites = X[np.concatenate([np.flatnonzero(group == j)[: k // 3] for j in range(3)])]
    mean = demand.sum() / k
    least, most = [(0, 1.1 * mean), (0.8 * mean, np.inf), (0.95 * mean, 1.05 * mean)][seed % 3]
    return Task(np.linalg.norm(X - sites[:, None], axis=2) * demand, demand, np.full(k, least), np.full(k, most))


@pytest.mark.parametrize("seed", range(6))
def test_a_rough_plan_comes_just_under_the_optimum_in_a_few_stages(seed):
    demand = np.ones(600) if seed % 2 else np.random.default_rng(seed).lognormal(size=600)
    task = regional_task(seed, 600, 9, demand)
    optimum = programme(task, whole=False)
    plan = finish(rough_plan(task, None, 1e-4))
    assert optimum * (1 - 2e-4) <= plan.value <= optimum * (1 + 1e-9)
    assert plan.stages <= 15
    assert 0.5 * optimum < finish(rough_plan(task, None, 1e-4, rival=0.5 * optimum)).value <= optimum * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_whole_rows_at_many_full_sites_cost_little_more_than_split_ones(seed):
    task = regional_task(seed, 900, 15, np.random.default_rng(seed).lognormal(size=900))
    labels = finish(pack(task, finish(near_plan(task, None)), USUAL.patience))
    assert task.allows(labels)
    assert task.cost(labels) <= 1.005 * programme(task, whole=False)
