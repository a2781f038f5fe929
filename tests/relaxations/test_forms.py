"""The claims of the Low rank page, by brute force."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

from explorer_core import cluster
from explorer_core.relaxations import forms


def partitions(n, k):
    return [np.array(labels) for labels in product(range(k), repeat=n) if len(set(labels)) == k]


X = np.random.default_rng(0).normal(1, 1, (6, 3))


def test_the_forms_agree_on_every_partition_and_the_first_does_at_the_best():
    table = np.array([forms.values(X, labels) for labels in partitions(6, 2)])
    table[:, 5] = (X**2).sum() - table[:, 5]
    assert table[:, 1:] == pytest.approx(np.repeat(table[:, [1]], 5, axis=1))
    assert (table[:, 0] <= table[:, 1] + 1e-12).all()
    assert (table[:, 0] < table[:, 1] - 0.1).any()
    assert table.min(axis=0) == pytest.approx(cluster(X, 2).cost)


def test_u_meets_the_constraints_and_gives_back_the_sites():
    result = cluster(X, 3)
    U = forms.factor(result.labels)
    assert forms.holding(U) == [True] * 3
    assert forms.recovered_sites(X, U) == pytest.approx(result.sites)


def test_the_nmf_loss_of_a_partition_is_a_constant_less_twice_form_six():
    totals = [
        ((X @ X.T - (U := forms.factor(p)) @ U.T) ** 2).sum() + 2 * forms.values(X, p)[5] for p in partitions(6, 2)
    ]
    assert np.ptp(totals) < 1e-9


@pytest.mark.parametrize("k", [2, 3, 5])
def test_without_a_constraint_only_that_one_is_broken(k):
    labels = cluster(X, k).labels
    factors = [forms.without(constraint, X, labels) for constraint in forms.CONSTRAINTS]
    assert [forms.holding(U) for U in factors] == (np.eye(3) == 0).tolist()
    signed, shared, sparse = (forms.matrix_cost(X, U @ U.T) for U in factors)
    assert signed == pytest.approx((np.linalg.svdvals(X - X.mean(axis=0))[k - 1 :] ** 2).sum())
    assert sparse == 0 <= signed < cluster(X, k).cost < shared


def test_sharing_points_never_lowers_the_cost():
    def shared(weights):
        U = np.column_stack([weights, 1 - weights])
        U = U / np.sqrt(U.sum(axis=0))
        return forms.matrix_cost(X, U @ U.T)

    starts = np.random.default_rng(0).random((10, 6))
    least = min(minimize(shared, start, bounds=[(1e-9, 1 - 1e-9)] * 6).fun for start in starts)
    assert least == pytest.approx(cluster(X, 2).cost)


def test_wide_points_keep_their_dot_products_in_few_columns():
    compact = forms.compact(X.T)
    assert compact.shape == (3, 3)
    assert compact @ compact.T == pytest.approx(X.T @ X)
