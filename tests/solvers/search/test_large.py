"""Inputs that are searched on samples, or too large for a matrix of all distances."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from explorer_core import cluster, limits
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.problem import Problem
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import finish
from explorer_core.solvers import fit
from explorer_core.solvers.search.coreset import Coresets, sensitivity_sample
from explorer_core.solvers.search.descent import descend, evaluate_sites, minibatch_descent
from explorer_core.solvers.search.flat_problem import FlatProblem
from explorer_core.solvers.search.point_set import PointSet
from explorer_core.solvers.search.relocation import relocating
from explorer_core.solvers.search.search_methods import search_for
from explorer_core.solvers.tuning import Patience
from tests.problems import cost
from tests.solvers.cases import PROBLEMS, blobs, plain_cost


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
def test_a_sampled_search_says_so_finds_a_few_far_rows_and_counts_every_row(objective, on_rows):
    X, centres = blobs(30_000, 3, 3, apart=8)
    X[[7, 20_000]] = far = np.array([[1e5, 0, 0], [1e5, 1, 0]])
    result = cluster(X, 4, objective, on_rows)
    assert result.notes == (fit.SAMPLED.format(30_000),)
    assert result.cost == pytest.approx(plain_cost(X, result.sites, objective), rel=1e-12)
    assert result.cost <= plain_cost(X, np.vstack([centres, far[:1]]), objective) * (1.01 if on_rows else 1)
    assert np.array_equal(result.labels, nearest(X, result.sites)[0])
    assert list(dict.fromkeys(result.labels)) == [0, 1, 2, 3]
    assert not on_rows or not cdist(result.sites, X).min(axis=1).any()


def test_a_sample_keeps_costly_rows_and_small_clusters_and_is_weighted_to_match_the_whole():
    rng = np.random.default_rng(0)
    labels, terms = np.zeros(100_000, dtype=int), rng.exponential(size=100_000)
    labels[:5], terms[:5], terms[5:10] = 1, 0, 1_000
    rows, weights = sensitivity_sample(labels, terms, 5_000, rng)
    assert rows[:10].tolist() == list(range(10))
    assert (len(rows), weights.sum(), weights @ terms[rows]) == pytest.approx((5_000, 100_000, terms.sum()), rel=0.1)


def test_a_coreset_costs_what_all_the_rows_cost():
    X, centres = blobs(50_000, 3, 4, apart=5)
    problem = Problem(X, 4)
    flattening = FlatProblem.of(problem, centres)
    coresets = Coresets(flattening, problem.assign(centres), np.random.default_rng(0))
    _, point_set = finish(coresets.draw(5_000))
    for sites in (centres, X[:4]):
        found = finish(evaluate_sites(point_set, flattening.apply(sites), 1e-6)).cost * flattening.unit**2
        assert found == pytest.approx(problem.cost(sites), rel=0.05)


@pytest.mark.parametrize(("objective", "few"), [("means", 40), ("median", 400)])
def test_a_few_rows_do_not_take_a_site_because_a_coreset_favours_them(objective, few):
    """The few are a cluster of the start, so a coreset holds them all, but only one in ten of the others."""
    rng = np.random.default_rng(0)
    X = rng.normal(scale=0.01, size=(100_000, 1))
    X[:50_000] += 1
    X[-few:] += 20
    problem = make_problem(X, 2, objective, on_rows=True)
    *_, found = search_for(problem).run(problem, problem.assign(X[[0, -1]]), rng)
    assert found.max() < 2


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("apart", [1, 1e2, 1e8])
def test_quick_costs_are_true_however_far_apart_the_clusters_are(power, apart):
    Y, sites = blobs(3_000, 3, 4, apart)
    weights = np.arange(3_000) % 4 + 1.0
    point_set, true = PointSet(Y, power, weights), weights @ cdist(Y, sites).min(axis=1) ** power
    finish(point_set.choose_precision(true, 4))
    assert finish(evaluate_sites(point_set, sites, 1e-6))[0] == pytest.approx(true, rel=1e-6)


def test_many_overlapping_groups_are_each_found():
    X, centres = blobs(130_000, 8, 16, apart=1.3)
    assert cluster(X, 16).cost <= cluster(X, 16, init=centres).cost * (1 + 1e-5)


def test_a_sampled_start_says_so_and_finds_rare_points():
    X = np.zeros((400_000, 1))
    X[np.arange(1, 20) * 20_000, 0] = np.arange(1, 20)
    result = cluster(X, 20, init="random")
    assert (result.steps[0].cost, result.notes) == (0, (fit.SAMPLED_START,))


def test_minibatch_descent_gets_below_where_descent_rests_on_sorted_rows():
    rng = np.random.default_rng(0)
    Y = rng.random((30_000, 6)) - 0.5
    point_set = PointSet(Y[Y[:, 0].argsort()], 2)
    finish(point_set.choose_precision(5_000, 24))
    rests = [finish(descend(point_set, Y[24 * i : 24 * i + 24], 1e-5)) for i in range(3)]
    shaken = [finish(minibatch_descent(point_set, sites, 1.5e8, rng)) for sites, _ in rests]
    assert all(cost(Y, sites, "means") < 1.01 * rests[0][1] for sites in shaken)
    after = [finish(descend(point_set, sites, 1e-5)) for sites in shaken]
    assert sum(cost(Y, sites, "means") for sites, _ in after) < sum(value for _, value in rests)


def test_no_swap_of_one_medoid_gains_much():
    X = np.random.default_rng(0).random((2_500, 30))
    result = cluster(X, 12, "medoids")
    D, held = cdist(X, X), cdist(result.sites, X)
    swapped = min(np.minimum(D, np.delete(held, j, 0).min(axis=0)).sum(axis=1).min() for j in range(12))
    assert swapped >= result.cost * (1 - 1e-4)


def test_the_largest_k_works():
    X, centres = blobs(2 * limits.MAX_K, 2, limits.MAX_K, apart=1e6)
    result = cluster(X, limits.MAX_K, init="farthest")
    assert set(result.sizes) == {2}
    assert result.cost < cost(X, centres, "means")


@pytest.mark.parametrize("seed", range(3))
def test_groups_that_many_noisy_columns_hide_are_found(seed):
    X, centres = blobs(2_400, 200, 12, apart=0.35)
    assert cluster(X, 12, seed=seed).cost <= cluster(X, 12, init=centres).cost


def test_a_wide_table_of_rare_rows_gets_a_site_on_each():
    X = np.zeros((9_000, 120))
    X[np.arange(7) * 1_100 + 1, np.arange(7)] = 2.0 ** np.arange(7)
    assert cluster(X, 7).cost == pytest.approx(1 - 1 / 8_994)


def test_the_search_ends_once_it_keeps_finding_the_same_answer():
    X, centres = blobs(2_000, 10, 8, apart=6)

    def work(repeats):
        point_set = PointSet(X, 2)
        finish(point_set.choose_precision(X.size, 8))
        sites = finish(relocating(point_set, X[:64:8], 1e9, Patience(100, repeats), np.random.default_rng(0)))
        assert cost(X, sites, "means") <= cost(X, centres, "means")
        return point_set.spent

    assert work(8) < work(np.inf) / 3
