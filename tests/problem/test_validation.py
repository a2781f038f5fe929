import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from explorer_core import InputError, cluster, limits
from explorer_core.problem.argument_checks import distinct_rows
from tests.solvers.cases import PROBLEMS

X = [[0, 0], [1, 0], [5, 5], [6, 5]]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"X": [[0, 0], [1, np.nan], [2, 2]]}, r"missing value \(NaN\) in row 2, column 2"),
        ({"X": [[0, 0], [-np.inf, 1]]}, "infinite value in row 2, column 1"),
        ({"X": [0, 1e200]}, "a number beyond"),
        ({"X": [0, 1e-200, 2e-200]}, "too close together"),
        ({"X": np.ma.masked_equal([1, 2, 3], 2)}, "missing value"),
        ({"X": pd.DataFrame({"a": [1, 2], "name": ["x", "y"]})}, "column 'name' does not hold numbers"),
        ({"X": pd.DataFrame({"day": pd.date_range("2020-01-01", periods=3)})}, "column 'day' does not hold numbers"),
        ({"X": pd.DataFrame({"a": pd.array([1, None, 3], dtype="Int64")})}, "missing value"),
        ({"X": pd.DataFrame([[1, "x"], [2, "y"]], columns=["a", "a"])}, "column 'a' does not hold numbers"),
        ({"X": [["a", "b"], ["c", "d"]]}, "only real numbers"),
        ({"X": [[1, 2], [3]]}, "rows of equal length"),
        ({"X": [1j, 2]}, "only real numbers"),
        ({"X": "points.csv"}, "only real numbers"),
        ({"X": None}, "must be a table"),
        ({"X": np.zeros((2, 2, 2))}, "3 dimensions"),
        ({"X": []}, "no rows"),
        ({"X": np.zeros((3, 0))}, "no columns"),
        ({"X": sparse.eye(3)}, "sparse matrix"),
        ({"X": np.broadcast_to(0.0, (limits.MAX_ROWS + 1, 1))}, "rows, and the limit is"),
        ({"X": [0.0, -0.0]}, "only 1 distinct point"),
        *[({"k": k}, "k must be a whole number") for k in (0, -1, 2.5, "2", None, True)],
        ({"k": 5}, "only 4 distinct points"),
        ({"k": limits.MAX_K + 1}, "k can be at most"),
        ({"objective": "mode"}, "must be one of means, median, center, medoids"),
        *[({"seed": seed}, "seed must be a whole number") for seed in (-1, 0.5, "a", None)],
        ({"init": "best"}, "k sites or one of k-means"),
        ({"init": [[0, 0]]}, "2 sites of 2 columns, not 1 site of 2 columns"),
        ({"init": [0, 1]}, "not 2 sites of 1 column"),
        ({"init": [[0, 0], [np.nan, 1]]}, "init has a missing value"),
    ],
)
def test_bad_input_gets_one_sentence_that_names_the_cause(given, cause):
    with pytest.raises(InputError, match=cause) as error:
        cluster(**({"X": X, "k": 2} | given))
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "given",
    [
        pd.DataFrame(X).astype("Int64"),
        np.array(X, dtype=np.uint8),
        np.array(X, dtype=np.float32, order="F"),
        np.array(X, dtype=object),
        np.column_stack([X, np.full(4, 7)]),
    ],
)
def test_any_table_of_numbers_is_taken_as_it_is(given):
    result = cluster(given, np.int64(2), seed=np.uint8(3))
    assert (result.cost, result.labels.tolist()) == (1, [0, 0, 1, 1])


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
def test_the_points_and_the_given_sites_are_left_alone(objective, on_rows):
    points, sites = np.random.default_rng(0).random((40, 2)), np.full((2, 2), 9.0)
    points.flags.writeable = sites.flags.writeable = False
    for init in (None, sites):
        result = cluster(points, 2, objective, on_rows, init=init)
        assert not any(np.shares_memory(step.sites, given) for step in result.steps for given in (points, sites))


def test_distinct_rows_are_found_however_late_they_come():
    points = np.zeros((100_000, 2))
    points[[70_000, 70_001, 99_999], 1] = 1, 1, 2
    assert distinct_rows(points, 5).tolist() == [0, 70_000, 99_999]
