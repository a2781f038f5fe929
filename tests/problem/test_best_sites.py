"""One cluster's site, against independent answers."""

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from explorer_core import cluster
from tests import brute
from tests.solvers.cases import tiny


@pytest.mark.parametrize("objective", ["means", "median", "center"])
def test_one_site_is_the_best_there_is(objective):
    for seed in range(45):
        X, _ = tiny(seed, 2 + seed % 8)
        assert cluster(X, 1, objective).cost == pytest.approx(brute.optimum(X, 1, objective), rel=1e-9)


@pytest.mark.parametrize("shape", [(3_000, 2), (30_000, 5), (300, 40), (20, 500)])
def test_the_pulls_on_a_median_balance(shape):
    X = np.random.default_rng(0).exponential(size=shape) * np.geomspace(1, 100, shape[1])
    away = X - cluster(X, 1, "median").sites[0]
    assert np.linalg.norm((away / np.linalg.norm(away, axis=1)[:, None]).mean(axis=0)) < 1e-6


def test_a_median_can_be_one_of_the_points_exactly():
    assert cluster([[0, 0], [1, 0.1], [2, 0]], 1, "median").sites.tolist() == [[1, 0.1]]


@pytest.mark.parametrize("shape", [(3_000, 2), (500, 12), (300, 40), (20, 500)])
def test_a_center_lies_between_its_farthest_points(shape):
    X = np.random.default_rng(0).exponential(size=shape)
    result = cluster(X, 1, "center")
    rim = X[result.distances > result.cost * (1 - 1e-9)] - result.sites[0]
    assert nnls(np.vstack([rim.T, np.ones(len(rim))]), np.eye(shape[1] + 1)[-1])[1] < 1e-8


def test_the_corners_of_a_cube_share_one_sphere():
    corners = 1.0 * (np.arange(64)[:, None] >> np.arange(6) & 1)
    assert cluster(corners, 1, "center").sites[0] == pytest.approx(np.full(6, 0.5))


@pytest.mark.parametrize("d", [1, 2, 8, 60])
def test_a_site_on_a_row_is_the_best_row(d):
    for seed in range(4):
        X = np.random.default_rng(seed).lognormal(size=(500, d))
        D = cdist(X, X)
        for objective, costs in {"means": (D**2).sum(1), "median": D.sum(1), "center": D.max(1)}.items():
            assert cluster(X, 1, objective, True).cost == pytest.approx(costs.min(), rel=1e-12)


def test_the_best_row_is_found_far_from_the_mean():
    for seed in range(30):
        X = np.random.default_rng(seed).random((600, 2 + seed % 3))
        X[:250] += 5
        assert cluster(X, 1, "medoids").cost == pytest.approx(cdist(X, X).sum(axis=1).min(), rel=1e-12)
