"""Clustering with opening costs, for a given count and for any."""

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, cluster, limits
from explorer_core.problem.validate_problem import make_problem
from explorer_core.solvers import site_count
from explorer_core.solvers.fit import fitting
from explorer_core.solvers.search import place_search
from tests import brute
from tests.facilities import VARIANTS, by_brute_force, by_integer_programme, drawn, with_capacities

LINE = np.array([[0.0], [1], [10], [11]])


def assert_adds_up(result):
    assert result.cost == pytest.approx(result.transport_cost + result.opening_costs.sum())
    assert result.k == len(result.sites) == len(result.sizes)
    assert {len(step.sites) for step in result.steps} == {result.k}
    costs = [step.cost for step in result.steps]
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] == pytest.approx(result.cost)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("seed", "k"), [(0, None), (1, None), (2, None), (3, 4), (4, 6)])
def test_the_optimum_on_places_is_found(variant, seed, k):
    stated = drawn(variant, seed)
    result = cluster(k=k, **stated)
    assert result.cost == pytest.approx(by_brute_force(stated, k))
    assert k in (None, result.k)
    assert_adds_up(result)


@pytest.mark.parametrize(("variant", "k"), [("plain", None), ("existing", None), ("table", None), ("weights", 9)])
def test_a_larger_problem_matches_an_integer_programme(variant, k):
    stated = drawn(variant, 5, n=90, m=30)
    assert cluster(k=k, **stated).cost == pytest.approx(by_integer_programme(stated, k))


@pytest.mark.parametrize(("seed", "n", "k"), [(0, 8, None), (1, 8, None), (2, 8, 4), (4, 16, None), (3, 14, 4)])
def test_capacities_match_an_integer_programme(seed, n, k):
    stated = with_capacities(seed, n)
    result = cluster(k=k, **stated)
    is_exact = n <= 10 or (stated["demand"] == 1).all()  # else the rows are packed by a heuristic
    assert result.cost == pytest.approx(by_integer_programme(stated, k), rel=1e-6 if is_exact else 2e-3)
    assert (result.loads <= stated["max_size"][result.site_indices]).all()
    assert result.opening_costs.tolist() == stated["opening_cost"][result.site_indices].tolist()
    assert_adds_up(result)


@pytest.mark.parametrize(("objective", "opening_cost"), [("means", 0.3), ("means", 3), ("median", 0.8), ("medoids", 1)])
def test_free_sites_and_rows_get_the_cheapest_count(objective, opening_cost):
    X = np.random.default_rng(1).normal(size=(6, 2))
    totals = [brute.optimum(X, k, objective) + k * opening_cost for k in range(1, 7)]
    result = cluster(X, None, objective, opening_cost=opening_cost)
    assert (result.k, result.cost) == (1 + np.argmin(totals), pytest.approx(min(totals)))
    assert_adds_up(result)


def test_one_cost_for_a_given_count_only_adds_to_the_cost():
    X = np.random.default_rng(0).normal(size=(60, 2))
    plain = cluster(X, 4, fixed=X[:1])
    priced = cluster(X, 4, fixed=X[:1], opening_cost=5)
    assert np.array_equal(priced.sites, plain.sites)
    assert (priced.cost, priced.opening_costs.tolist()) == (pytest.approx(plain.cost + 15), [0, 5, 5, 5])


@pytest.mark.parametrize(
    ("stated", "k", "cost"),
    [
        ({"opening_cost": 1e6}, 1, 1e6 + 20),
        ({"opening_cost": 1e-6}, 4, 4e-6),
        ({"opening_cost": 100, "fixed": [[0]]}, 1, 22),
        ({"opening_cost": 100, "max_size": 2}, 2, 202),
        ({"opening_cost": 0.1, "min_size": 2}, 2, 2.2),
        ({"opening_cost": 5, "outliers": 2}, 1, 6),
        ({"opening_cost": 5, "sample_weight": [1, 1, 0, 0]}, 1, 6),
        ({"opening_cost": [0, 0, 50], "candidates": [[0], [1], [10]]}, 2, 19),
    ],
)
def test_the_count_follows_the_costs_and_the_limits(stated, k, cost):
    result = cluster(LINE, None, "median", **stated)
    assert (result.k, result.cost) == (k, pytest.approx(cost))


def test_an_existing_site_in_a_town_is_kept_at_its_running_cost_or_closed():
    stated = {"candidates": np.vstack([[[0], [10]], LINE]), "opening_cost": [1, 9, 4, 4, 4, 4]}
    result = cluster(LINE, None, "median", sample_weight=[1, 1, 2, 1], **stated)
    assert (result.site_indices.tolist(), result.opening_costs.tolist()) == ([0, 4], [1, 4])


@pytest.mark.parametrize("stated", [{}, {"on_rows": True}, {"max_size": 30}])
def test_a_search_that_is_stopped_gives_a_whole_clustering(stated):
    X = np.random.default_rng(0).normal(size=(80, 2))
    result = cluster(X, None, "median", opening_cost=3, seconds=0, **stated)
    assert result.stop_reason == "interrupted"
    assert_adds_up(result)


def test_every_step_on_the_way_has_its_true_cost():
    problem = make_problem(np.random.default_rng(0).normal(size=(30, 2)), None, opening_cost=4)
    for step in set(fitting(problem)):
        assert step.cost == pytest.approx(problem.cost(step.sites))


def three_towns(n):
    """Rows in three tight groups, which at an opening cost of n / 10 deserve a site each."""
    return np.random.default_rng(0).normal(size=(n, 2)) * 0.1 + np.array([[0, 0], [9, 0], [0, 9]])[np.arange(n) % 3]


def test_a_sample_of_the_rows_gives_free_sites_their_first_count(monkeypatch):
    monkeypatch.setattr(site_count, "_STAND_INS", 40)
    assert cluster(three_towns(300), None, opening_cost=30).sizes.tolist() == [100] * 3


def test_a_shortlist_of_many_candidates_keeps_the_cheap_ones(monkeypatch):
    monkeypatch.setattr(place_search, "_MOST_COSTS", 8_000)
    monkeypatch.setattr(place_search, "_FEWEST_PLACES", 40)
    X = three_towns(600)
    result = cluster(X, None, "median", candidates=X, opening_cost=np.where(np.arange(600) < 3, 10, 60))
    assert result.site_indices.tolist() == [0, 1, 2]
    assert "sample" in result.notes[0]
    assert_adds_up(result)


def test_sites_open_until_every_row_has_a_route():
    table = np.where(np.eye(5), 1, np.inf)
    assert cluster(table, None, "median", distance="precomputed", opening_cost=100).cost == 505
    assert cluster(table, None, "median", distance="precomputed", opening_cost=100, outliers=2).cost == 303


def test_a_far_too_low_cost_is_refused_before_any_search(monkeypatch):
    monkeypatch.setattr(limits, "MAX_K", 40)
    monkeypatch.delattr(place_search, "search")
    with pytest.raises(InputError, match="would pay for themselves"):
        cluster(three_towns(300), None, opening_cost=1e-9)


def test_more_sites_than_can_be_placed_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_K", 3)
    with pytest.raises(InputError, match="would pay for themselves"):
        cluster(LINE, None, "medoids", opening_cost=0.1)


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"opening_cost": None}, "k must be a whole number"),
        ({"opening_cost": -1}, r"opening cost is negative\."),
        ({"opening_cost": np.inf}, "too large"),
        ({"opening_cost": "400"}, "must be a number"),
        ({"opening_cost": 0}, "every row would get a site"),
        ({"opening_cost": [1, 2, 3, 4]}, "give the rows as the candidates"),
        ({"opening_cost": [1, 2], "candidates": LINE}, "each of the 4 candidates, not 2"),
        ({"opening_cost": [1, -2, 3, -4], "candidates": LINE}, "negative for candidates 2 and 4"),
        ({"opening_cost": [1, None, 3, 4], "candidates": LINE}, "missing for candidate 2"),
        ({"opening_cost": pd.Series([1, 2, pd.NA, 4], dtype="Int64"), "candidates": LINE}, "missing for candidate 3"),
        ({"opening_cost": [np.nan], "distance": "precomputed"}, "missing for column 1"),
        ({"opening_cost": 1, "objective": "center"}, "offered for means, median and medoids"),
        ({"opening_cost": 1, "distance": "shape"}, "every other distance"),
        ({"opening_cost": 1, "init": "random"}, "give a k too"),
        ({"opening_cost": 1, "candidates": LINE[:1], "max_size": 3}, "cannot hold 4 rows"),
    ],
)
def test_bad_input_names_its_cause(stated, message):
    with pytest.raises(InputError, match=message):
        cluster(LINE, None, **stated)
