"""Rows set aside as outliers: their choice, the search, and bad input."""

import numpy as np
import pytest

from explorer_core import ClusterExplorer, cluster, verify
from explorer_core.errors import InputError
from explorer_core.problem.trimming import OutlierBudget
from explorer_core.proofs.prover import proving
from tests import trimmed

LINE = [0, 1, 2, 10, 11, 12, 500]
SITES = [
    ("free", "euclidean"),
    ("rows", "euclidean"),
    ("rows", "cosine"),
    ("candidates", "haversine"),
    ("columns", "precomputed"),
]


def test_a_wild_row_gets_no_site_no_label_and_no_cost():
    result = cluster(LINE, 2, outliers=1)
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1, -1]
    assert (result.cost, result.sizes.tolist(), result.loads.tolist()) == (4, [3, 3], [3, 3])
    assert (result.outlier_rows.tolist(), result.nearest_labels[-1], result.distances[-1]) == ([6], 1, 489)
    assert result.outlier_distance == pytest.approx(1)
    assert cluster(LINE, 2).outlier_distance is None


@pytest.mark.parametrize("objective", ["means", "median", "center"])
@pytest.mark.parametrize(("sites", "distance"), SITES)
def test_the_search_finds_the_optimum(objective, sites, distance):
    for seed in (1, 3, 5, 6):
        case = trimmed.random_case(seed, objective, sites, distance, n=6 if sites == "free" else 9)
        result = cluster(**case)
        weights = result.problem.weights
        aside = result.labels == -1
        assert (trimmed.allowed_sets(weights, case["outliers"]) == aside).all(axis=1).any()
        assert result.cost == pytest.approx(trimmed.cost_of(result.distances * ~aside, weights, objective))
        assert result.cost == pytest.approx(trimmed.optimum(case), rel=1e-4), seed


@pytest.mark.parametrize("objective", ["means", "median", "center", "medoids"])
@pytest.mark.parametrize("init", [None, "k-means++", "farthest", "random"])
def test_every_step_is_trimmed_and_none_raises_the_cost(objective, init):
    rng = np.random.default_rng(1)
    weights = rng.lognormal(size=80)
    result = cluster(rng.standard_t(2, (80, 2)), 3, objective, init=init, sample_weight=weights, outliers=0.1)
    costs = [step.cost for step in result.steps]
    assert costs == sorted(costs, reverse=True)
    for step in result.steps:
        solution = step.solution(result.problem)
        assert solution.cost == pytest.approx(step.cost)
        assert 0 < weights[solution.labels == -1].sum() <= 0.1 * weights.sum()


def test_small_knapsacks_are_solved_exactly():
    rng = np.random.default_rng(0)
    for _ in range(60):
        weights = rng.lognormal(size=11)
        costs = weights * rng.exponential(size=11)
        rows = OutlierBudget.of(0.35, weights).best_saving(costs)
        assert costs[rows].sum() == pytest.approx((trimmed.allowed_sets(weights, 0.35) @ costs).max())


def test_a_share_of_equal_weights_is_rounded_down_to_whole_rows():
    X = np.random.default_rng(0).normal(size=100)
    assert [len(cluster(X, 2, init="random", outliers=share).outlier_rows) for share in (0.29, 0.295, 0.001)] == [
        29,
        29,
        0,
    ]


def test_rows_on_their_sites_are_never_set_aside():
    result = cluster([0, 0, 0, 5, 5, 9], 2, outliers=3)
    assert (result.cost, len(result.outlier_rows) <= 2, result.sizes.all()) == (0, True, True)


@pytest.mark.parametrize("objective", ["median", "center"])
def test_rows_with_no_route_can_be_set_aside(objective):
    outcomes = set()
    for seed in range(12):
        case = trimmed.random_case(seed, objective, "columns", "precomputed", n=9)
        case["X"][np.random.default_rng(seed).random((9, 6)) < 0.65] = np.inf
        optimum = trimmed.optimum(case)
        outcomes.add(np.isinf(optimum))
        if np.isinf(optimum):
            with pytest.raises(InputError, match="route"):
                cluster(**case)
        else:
            *_, proof = proving(result := cluster(**case), gap=0.5)
            assert result.cost == pytest.approx(optimum), seed
            assert 0 < verify(proof.certificate()).lower_bound <= optimum
    assert len(outcomes) == 2


def test_routes_are_found_where_the_greedy_choice_fails():
    reached = [[0, 1, 2, 3], [0, 1, 4], [2, 3, 5], *[[0]] * 20]
    table = np.array([[1 if row in rows else np.inf for rows in reached] for row in range(7)])
    for seed in range(4):
        result = cluster(table, 2, "median", seed=seed, init="random", distance="precomputed", outliers=1)
        assert sorted(result.site_indices) == [1, 2]
    assert ClusterExplorer(2, distance="precomputed", outliers=1).fit(table).predict(table)[-1] == -1


@pytest.mark.parametrize("objective", ["means", "median", "center", "medoids"])
def test_a_search_on_samples_sets_exactly_the_wild_rows_aside(objective):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(21_000, 2)) + 12 * np.eye(2)[np.arange(21_000) % 2]
    X[:1_500] = rng.choice([-1, 1], (1_500, 2)) * 10 ** rng.uniform(2, 7, (1_500, 2))
    result = cluster(X, 2, objective, outliers=1_500)
    assert "samples" in result.notes[0]
    assert (result.outlier_rows.tolist(), result.sizes.tolist()) == (list(range(1_500)), [9_750, 9_750])


def test_groups_found_by_connection_take_outliers():
    result = cluster(np.random.default_rng(0).random((200, 2)), 2, distance="shape", outliers=3)
    assert (result.sizes.sum(), result.sites.shape) == (197, (2, 2))


def test_the_estimator_marks_new_rows_beyond_the_same_distance():
    X = np.array(LINE)[:, None]
    model = ClusterExplorer(2, outliers=1).fit(X)
    assert model.predict(X).tolist() == model.labels_.tolist()
    assert model.predict([[0.5], [2.1], [11.9]]).tolist() == [0, -1, 1]
    assert model.score(X) == -model.cost_


@pytest.mark.parametrize("outliers", [-1, -0.1, 1.5, np.nan, np.inf, "3", True, [1]])
def test_outliers_must_be_a_count_or_a_share(outliers):
    with pytest.raises(InputError, match="whole number of rows, or a share between 0 and 1"):
        cluster(LINE, 2, outliers=outliers)


@pytest.mark.parametrize("outliers", [6, 0.9, 10**30])
def test_too_many_outliers_are_refused(outliers):
    with pytest.raises(InputError, match="at most 5 of the 7 rows"):
        cluster(LINE, 2, outliers=outliers)


def test_limits_on_size_are_refused_with_what_is_offered():
    with pytest.raises(InputError, match=r"not offered with limits on size.*candidates"):
        cluster(LINE, 2, outliers=1, max_size=5)
