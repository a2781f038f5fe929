import numpy as np
import pytest

from explorer_core import InputError, cluster
from explorer_core.problem.cost_table import CostTable
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import Meter, finish
from explorer_core.solvers.discrete_lloyd import best_place
from explorer_core.solvers.search import place_search, swaps
from tests import places

forms = pytest.mark.parametrize("form", places.FORMS)
objectives = pytest.mark.parametrize("objective", places.OBJECTIVES)


def assert_sound(arguments, result):
    nearest = places.distances(arguments, result.sites).min(axis=0)
    assert result.cost == pytest.approx(places.cost(arguments, nearest))
    costs = [step.cost for step in result.steps]
    assert costs == sorted(costs, reverse=True)
    assert np.isfinite(costs).all()
    existing = len(arguments["fixed"])
    for step in result.steps:
        assert np.array_equal(step.sites[:existing].ravel(), arguments["fixed"].ravel())
        assert step.cost == pytest.approx(result.problem.cost(step.sites))
    assert (result.site_indices[existing:] >= 0).all()
    assert len(set(result.site_indices[existing:])) == result.k - existing


@forms
@objectives
def test_the_search_finds_the_optimum(form, objective):
    for seed in range(12):
        arguments = places.tiny(form, objective, seed)
        result = cluster(**arguments, seed=seed)
        assert_sound(arguments, result)
        assert result.cost == pytest.approx(places.optimum(arguments)), seed


@forms
@objectives
@pytest.mark.parametrize("init", ["random", "farthest", "k-means++"])
def test_lloyds_loop_comes_to_rest_from_every_start(form, objective, init):
    for seed in range(8):
        arguments = places.tiny(form, objective, seed)
        result = cluster(**arguments, init=init)
        assert_sound(arguments, result)
        assert result.stop_reason == "converged"
        assert cluster(**arguments, init=result.sites).cost <= result.cost


def test_a_site_may_end_with_no_rows():
    result = cluster([0, 1, 2], 3, "median", candidates=[1, 50, 60, 70])
    assert result.cost == 2
    assert result.sizes.tolist() == [3, 0, 0]


def test_a_start_with_two_sites_by_one_candidate_is_spread():
    result = cluster([0, 1, 10], 2, "median", candidates=[0, 3, 10], init=[0, 0.1])
    assert result.steps[0].sites.tolist() == [[0], [3]]


def test_too_few_sites_for_the_routes_are_refused_with_a_number_that_would_do():
    table = np.where(np.eye(4)[:, [0, 1, 2, 3, 3]], 1, np.inf)
    with pytest.raises(InputError, match=r"With k = 3, no choice of sites gives every row a route\. 4 would"):
        cluster(table, 3, "median", distance="precomputed")
    assert cluster(table, 3, "median", distance="precomputed", sample_weight=[1, 0, 1, 1]).cost == 3


def test_routes_are_found_where_the_greedy_choice_fails():
    sets = [range(7), range(7, 14), [3, 4, 5, 6, 10, 11, 12, 13], [1, 2, 8, 9], [0, 7]]
    table = np.array([[9 - column if row in rows else np.inf for column, rows in enumerate(sets)] for row in range(14)])
    assert cluster(table, 2, "center", distance="precomputed").site_indices.tolist() == [0, 1]


@pytest.mark.parametrize(("init", "message"), [([0, 0], "2 different column"), ([0, 7], "0 to 2"), ([0, 1], "row 3")])
def test_a_start_on_a_table_must_be_columns_that_reach_every_row(init, message):
    with pytest.raises(InputError, match=message):
        cluster([[1, 2, 3], [2, 1, 3], [np.inf, np.inf, 1]], 2, distance="precomputed", init=init)


@pytest.mark.parametrize("objective", places.OBJECTIVES)
@pytest.mark.parametrize("form", ["table", "candidates", "globe rows"])
def test_a_search_on_a_sample_stays_sound_and_says_so(form, objective, monkeypatch):
    for name, value in [("_MOST_COSTS", 30), ("_FEWEST_PLACES", 5), ("_PLACES_PER_SITE", 1), ("_COVER_PLACES", 5)]:
        monkeypatch.setattr(f"explorer_core.solvers.search.place_search.{name}", value)
    for seed in (0, 3, 5, 6):
        arguments = places.tiny(form, objective, seed)
        result = cluster(**arguments)
        assert_sound(arguments, result)
        assert any("samples" in note for note in result.notes) == (objective != "center")


@objectives
def test_a_site_moves_to_the_best_place_that_is_vacant(objective):
    problem = make_problem([9, 11], 2, objective, candidates=[0, 10, 12, 19])
    sites = np.array([[0.0], [19]])
    assert finish(best_place(problem, problem.one_cluster(np.arange(2)), sites, 0, Meter())) == [10]
    sites[1] = 10
    assert finish(best_place(problem, problem.one_cluster(np.arange(2)), sites, 0, Meter())) == [12]


def test_swaps_end_only_where_no_swap_lowers_the_weighted_cost():
    rng = np.random.default_rng(0)
    for _ in range(10):
        X = rng.random((30, 12))
        problem = make_problem(X, 3, "median", distance="precomputed", sample_weight=rng.lognormal(0, 2, 30))
        table = CostTable(problem)
        pairs = finish(table.pairs(np.arange(12), np.full(30, np.inf), Meter()))
        chosen, cost = finish(swaps.descend(table, pairs, np.arange(3), np.inf, Meter()))
        swapped = [[*np.delete(chosen, site), place] for site in range(3) for place in range(12)]
        assert cost == pytest.approx((problem.weights @ X[:, swapped].min(axis=2)).min())


def test_a_sample_costs_what_the_weighted_rows_cost(monkeypatch):
    monkeypatch.setattr(place_search, "_MOST_COSTS", 40_000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 2))
    problem = make_problem(X, 3, sample_weight=rng.lognormal(size=len(X)), candidates=X[:10])
    sample = place_search._reduced(problem, problem.assign(X[:3]), rng)
    assert len(sample.X) <= 4_000
    assert sample.cost(X[3:6]) == pytest.approx(problem.cost(X[3:6]), rel=0.05)
