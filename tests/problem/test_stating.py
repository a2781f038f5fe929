"""Costs under each field of a Problem, and what is said of arguments that state none."""

import numpy as np
import pytest

from explorer_core import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.validate_problem import make_problem

LINE = [0, 1, 10, 11]
TABLE = [[0, 4, np.inf], [3, 0, 1], [9, 2, 5]]


@pytest.mark.parametrize(("objective", "cost"), [("means", 3 * 4 + 64), ("median", 3 * 2 + 8), ("center", 8)])
def test_a_row_counts_as_its_weight_in_rows(objective, cost):
    problem = make_problem([0, 10, 99], 1, objective, sample_weight=[3, 1, 0])
    assert problem.cost(np.array([[2.0]])) == cost


@pytest.mark.parametrize(
    ("place", "site", "degrees"),
    [((0, 179), (0, -179), 2), ((90, 10), (90, -70), 0), ((0, 180), (0, -180), 0), ((10, 0), (-10, 180), 180)],
)
def test_distances_on_the_globe_are_great_circles(place, site, degrees):
    problem = make_problem([place], 1, "median", distance="haversine")
    sites = np.array([site], dtype=float)
    km = pytest.approx(np.radians(degrees) * 6371.0088, rel=1e-12, abs=0)
    assert problem.cost(sites) == km
    assert np.sqrt(problem.squared_to_each(sites).item()) == km


def test_a_table_gives_each_row_its_nearest_column():
    result = Clustering.at(make_problem(TABLE, 2, "median", distance="precomputed"), np.array([[0], [2]]))
    assert (result.cost, result.labels.tolist(), result.site_indices.tolist()) == (6, [0, 1, 1], [0, 2])


def test_only_new_sites_move_to_candidates():
    problem = make_problem(LINE, 2, candidates=[0, 12], fixed=[3], sample_weight=[1, 2, 3, 4])
    result = Clustering.at(problem, problem.nearest_allowed(np.array([[3.0], [9.0]])))
    assert result.sites.tolist() == [[3], [12]]
    assert (result.site_indices.tolist(), result.loads.tolist()) == ([-1, 1], [3, 7])


@pytest.mark.parametrize(
    ("X", "k", "arguments", "message"),
    [
        (LINE, 2, {"sample_weight": [1, -1, 1, 1]}, "negative in row 2"),
        (LINE, 2, {"sample_weight": [1, np.nan, 1, 1]}, "missing value"),
        (LINE, 2, {"sample_weight": [1, 1]}, "one weight for each of the 4 rows"),
        (LINE, 2, {"sample_weight": [0, 0, 0, 1]}, "only 1 distinct point with a weight"),
        (LINE, 2, {"distance": "manhattan"}, "must be one of"),
        ([[-122, 37]], 1, {"distance": "haversine"}, "swapped"),
        ([[95, 120]], 1, {"distance": "haversine"}, r"past 90 in row 1\.$"),
        (LINE, 3, {"candidates": [0, 0, 5]}, "only 2 possible sites"),
        (LINE, 1, {"fixed": [0, 5]}, "count towards k"),
        ([[1, -1]], 1, {"distance": "precomputed"}, "negative number in row 1, column 2"),
        ([[1], [np.inf]], 1, {"distance": "precomputed"}, "no route to any site from row 2"),
        (TABLE, 2, {"distance": "precomputed", "fixed": [3]}, "from 0 to 2"),
        (LINE, 2, {"objective": "center", "max_size": 2}, "not for center"),
        (LINE, 2, {"max_size": [2, 2]}, "fixed or on candidates"),
        (LINE, 2, {"demand": [1, 1, 1, 1]}, "give one of those too"),
    ],
)
def test_arguments_that_state_no_problem_are_named(X, k, arguments, message):
    with pytest.raises(InputError, match=message):
        make_problem(X, k, **arguments)
