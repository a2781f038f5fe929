import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from explorer_core.checker.sdp_dual import Multipliers, joined, pca_bound, spectral_bound
from tests.brute import optimum
from tests.relaxations.sdp.cases import KINDS, awkward, blobs, costs, partitions


def no_multipliers(n, unit):
    return Multipliers(unit, 1, np.zeros(n * (n - 1) // 2), 1, np.zeros(0), np.zeros((0, 3), dtype=int))


@pytest.mark.parametrize("shape", [(40, 5), (5, 40), (70_000, 5), (8, 40_000)])
@pytest.mark.parametrize("k", [1, 3])
def test_the_pca_bound_is_the_scatter_outside_the_best_directions(shape, k):
    X = np.random.default_rng(0).integers(100, size=shape).astype(float)
    expected = (np.linalg.svdvals(X - X.mean(axis=0))[k - 1 :] ** 2).sum()
    for moved in (X, X + 1e9):
        assert expected * (1 - 1e-8) < pca_bound(moved, k) <= expected


def test_the_pca_bound_of_a_large_square_table_adds_up_blocks():
    X = blobs(700, 650, 3, 1)
    exact = (np.linalg.svdvals(X - X.mean(axis=0))[2:] ** 2).sum()
    assert 0.98 * exact < pca_bound(X, 3) <= exact


@pytest.mark.parametrize("kind", KINDS)
def test_the_pca_bound_never_exceeds_the_optimum(kind):
    X = awkward(kind, 0, 7)
    assert all(0 <= pca_bound(X, k) <= optimum(X, k, "means") for k in (1, 2, 3, 4, 7))


def test_rounding_cannot_lift_a_bound_that_is_exact():
    """For k = 1 both bounds equal the cost, and on a line the PCA bound for k = 2 is 0."""
    for seed in range(40):
        X = awkward("collinear", seed)
        cost = optimum(X, 1, "means")
        assert cost * (1 - 1e-9) < spectral_bound(pdist(X, "sqeuclidean"), 1, no_multipliers(9, cost), np.arange(9))
        assert spectral_bound(pdist(X, "sqeuclidean"), 1, no_multipliers(9, cost), np.arange(9)) < cost * (1 - 1e-14)
        assert pca_bound(X, 2) == 0


@pytest.mark.parametrize("seed", range(12))
def test_any_multipliers_bound_the_partitions_that_keep_the_groups(seed):
    rng, n, k = np.random.default_rng(seed), 7, 2 + seed % 3
    X, labels = awkward("plain", seed, n), partitions(n, k)
    groups = joined(joined(np.arange(n), 1, 4), *rng.integers(n, size=2))
    kept = np.all([labels[:, i] == labels[:, list(groups).index(groups[i])] for i in range(n)], axis=0)
    unit, distances = 100.0, pdist(X, "sqeuclidean")
    given = Multipliers(
        unit, 1e-3, rng.integers(9, size=21), 1e-4, rng.integers(30, size=9), rng.integers(n, size=(9, 3))
    )
    value = spectral_bound(distances, k, given, groups)
    assert value <= costs(X, labels[kept]).min()

    # The same from the formula, with an explicit basis.
    C = squareform(given.pairs * 1e-3)
    for (i, j, h), y in zip(given.triangles, given.weights * 1e-4, strict=True):
        e = np.eye(n)
        A = np.outer(e[i], e[j] + e[h] - e[i]) - np.outer(e[j], e[h])
        C -= y * (A + A.T) / 2
    E = unit * C - squareform(distances) / 2
    Q = np.linalg.qr(np.column_stack([np.ones(n), np.eye(groups.max() + 1)[groups, 1:]]))[0][:, 1:]
    assert value == pytest.approx(-E.sum() / n - np.linalg.eigvalsh(Q.T @ E @ Q)[::-1][: k - 1].sum())


def test_fewer_groups_than_clusters_leave_no_partition():
    assert spectral_bound(np.ones(6), 3, no_multipliers(4, 1.0), np.array([0, 0, 1, 1])) == np.inf
