"""`auto` under sites, limits and tables of distances."""

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, solve
from explorer_core.api import summary

CENTRES = np.array([[0, 0], [100, 0], [0, 100]])
POINTS = np.repeat(CENTRES, 6, axis=0) + np.random.default_rng(0).normal(size=(18, 2))
ROWS = pd.DataFrame(POINTS, columns=["u", "v"])


@pytest.mark.parametrize(
    ("options", "k"),
    [
        ({"candidates": ROWS[::2]}, 3),
        ({"candidates": ROWS[:7:6]}, 2),  # there is no third
        ({"pin": [[0, 0]]}, 3),
        ({"pin": [[500, 500], [600, 600]]}, 5),  # these two serve nobody
        ({"max_size": 12}, 3),
        ({"min_size": 7}, 2),  # three would need 21 rows
        ({"equal_sizes": True}, 3),
    ],
)
def test_one_more_saves_little_or_cannot_be(options, k):
    result = solve(ROWS, **options)
    assert result.k == k
    assert result.cost == solve(ROWS, k, **options).cost
    assert "clear_groups" not in summary.facts(result, [])


def test_it_goes_past_counts_that_the_limits_refuse():
    rows = pd.DataFrame({"x": np.arange(15.0), "load": 6})
    assert solve(rows, demand="load", max_size=10).k == 15  # no two fit together


def test_it_goes_past_counts_that_leave_a_row_without_a_route():
    names = list("abcdefgh")
    island = np.arange(8) // 2
    routes = pd.DataFrame(np.where(island[:, None] == island, 100, np.nan), names, [f"Depot {n}" for n in names])
    assert solve(pd.DataFrame({"name": names}), distances=routes, objective="median").k == 4


def test_a_table_of_distances_alone():
    assert solve(np.linalg.norm(POINTS[:, None] - POINTS, axis=2)).k == 3


def test_limits_that_no_count_keeps_are_refused():
    with pytest.raises(InputError, match="least size"):
        solve(ROWS, min_size=19)
