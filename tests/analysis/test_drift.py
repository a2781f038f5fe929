"""A model's summaries, and how often they raise an alarm."""

import numpy as np
import pytest

from benchmarks.change import alarms, customers, fitted
from explorer_core import solve
from explorer_core.analysis.change.baseline import Distribution
from explorer_core.data.transform import Feature


@pytest.mark.parametrize("rows_of_model", [20, 500])
def test_fresh_samples_of_the_same_data_raise_under_one_alarm_in_fifty(rows_of_model):
    rng = np.random.default_rng(0)
    fits = [fitted(rows_of_model, rng) for _ in range(10)]
    raised = [alarms(*fit, customers(m, rng)) for fit in fits for m in (20, 30, 100, 1000, 5000) for _ in range(3)]
    assert np.mean(raised) < 1 / 50


@pytest.mark.parametrize("objective", ["means", "medoids"])
def test_fresh_rows_are_not_called_farther_for_sites_that_were_fitted_to_few_rows(objective):
    rng = np.random.default_rng(0)
    result = solve(rng.normal(size=(40, 50)), 8, objective=objective, init="k-means++")
    assert not result.compare(rng.normal(size=(1000, 50))).farther
    assert result.compare(rng.normal(0, 1.8, size=(1000, 50))).farther


def test_a_change_must_be_large_however_many_rows_show_it():
    rng = np.random.default_rng(0)
    fit, older = fitted(20_000, rng), np.eye(6)[0]
    assert not alarms(*fit, customers(50_000, rng) + older)  # a twelfth of a standard deviation
    assert alarms(*fit, customers(500, rng) + 6 * older)


@pytest.mark.parametrize("n", [2, 4, 5, 9, 11, 30, 101])
@pytest.mark.parametrize("size", [1e-7, 1, 1e9])
def test_no_summary_is_the_value_of_a_row(n, size):
    values = size * np.random.default_rng(n).normal(2, 3, n)
    summary = Distribution.of(Feature("x"), values)
    assert summary.low < values.min() < values.max() < summary.high
    held = np.array([summary.mean, summary.low, summary.high, *summary.cuts])
    assert not np.isclose(held[:, None], values, rtol=1e-5, atol=0).any()
    assert len(summary.cuts) == min(n // 5, 10)


def test_equal_values_stay_on_their_cut():
    summary = Distribution.of(Feature("x"), np.full(70, 0.1))
    assert (summary.cuts, summary.counts, summary.low, summary.high) == ((0.1,), (0, 70), 0, 0.2)
