"""The headline, with no outside data: the search finds a known optimum, the proof closes the gap, and it verifies."""

from itertools import combinations, count

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris

from explorer_core import cluster, prove, verify
from explorer_core.runtime import timing

# The least k-means costs of Fisher's (1936) Iris, proven by du Merle, Hansen, Jaumard and Mladenović (2000).
IRIS = {2: 152.3479518, 3: 78.8514414, 4: 57.2284732, 5: 46.4461821}


@pytest.fixture(autouse=True)
def counting_clock(monkeypatch):
    """A proof's seconds count its steps, so a slow machine proves as much."""
    ticks = count()
    for clock in ("now", "processor_time"):
        monkeypatch.setattr(timing, clock, lambda: next(ticks) / 1000)


def assert_found_and_proven(result, optimum):
    assert result.cost == pytest.approx(optimum, rel=1e-8)
    proof = prove(result, seconds=600)
    checked = verify(proof.certificate())
    assert proof.optimal
    assert checked.cost == pytest.approx(optimum, rel=1e-8)
    assert optimum * (1 - 1e-4) <= checked.lower_bound <= optimum * (1 + 1e-8)


def best_on_a_line(values, k, cost):
    """Clusters on a line are intervals, so dynamic programming finds the best."""
    values = np.sort(values)
    n = len(values)
    costs = {(start, end): cost(values[start:end]) for start, end in combinations(range(n + 1), 2)}
    best = [0] + [np.inf] * n
    for _ in range(k):
        best = [0] + [min(best[start] + costs[start, end] for start in range(end)) for end in range(1, n + 1)]
    return best[n]


def best_by_integer_programme(costs, k, capacity=None, demand=None):
    """The p-median model. The variables say which site serves each row, and then which sites are open."""
    n, m = costs.shape
    each_site = sparse.eye_array(m)
    constraints = [
        (sparse.hstack([sparse.kron(sparse.eye_array(n), np.ones((1, m))), np.zeros((n, m))]), 1, 1),
        (sparse.hstack([sparse.eye_array(n * m), -sparse.kron(np.ones((n, 1)), each_site)]), -np.inf, 0),
        (np.r_[np.zeros(n * m), np.ones(m)], k, k),
    ]
    if capacity:
        constraints.append((sparse.hstack([sparse.kron(demand[None], each_site), -capacity * each_site]), -np.inf, 0))
    objective = np.r_[costs.ravel(), np.zeros(m)]
    solved = optimize.milp(objective, integrality=1, bounds=(0, 1), constraints=constraints, options={"mip_rel_gap": 0})
    assert solved.success
    return solved.fun


@pytest.mark.parametrize("k", IRIS)
def test_k_means_on_iris(k):
    assert_found_and_proven(cluster(load_iris().data, k), IRIS[k])


@pytest.mark.parametrize(
    ("objective", "cost"),
    [("means", lambda x: len(x) * x.var()), ("median", lambda x: np.abs(x - np.median(x)).sum())],
    ids=["means", "median"],
)
def test_free_sites_on_a_line(objective, cost):
    values = np.random.default_rng(0).gamma(2, size=120)
    assert_found_and_proven(cluster(values, 7, objective), best_on_a_line(values, 7, cost))


def test_weighted_p_median():
    rng = np.random.default_rng(1)
    X, candidates, weights = rng.random((80, 2)), rng.random((40, 2)), rng.integers(1, 50, 80)
    optimum = best_by_integer_programme(cdist(X, candidates) * weights[:, None], 8)
    assert_found_and_proven(cluster(X, 8, "median", candidates=candidates, sample_weight=weights), optimum)


def test_capacitated_p_median():
    rng = np.random.default_rng(2)
    table, demand = cdist(rng.random((24, 2)), rng.random((8, 2))), rng.integers(1, 6, 24)
    capacity = demand.sum() // 3 + 2
    optimum = best_by_integer_programme(table, 3, capacity, demand)
    assert optimum > best_by_integer_programme(table, 3)
    result = cluster(table, 3, "median", distance="precomputed", max_size=capacity, demand=demand)
    assert_found_and_proven(result, optimum)


def test_p_center():
    X = np.random.default_rng(3).random((40, 2))
    optimum = cdist(X, X)[np.array(list(combinations(range(40), 4)))].min(axis=1).max(axis=1).min()
    assert_found_and_proven(cluster(X, 4, "center", on_rows=True), optimum)
