from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from explorer_core import cluster
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.objectives import MEANS, MEDIAN
from explorer_core.problem.problem import Problem
from explorer_core.problem.validate_problem import make_problem
from explorer_core.solvers import fit, tuning
from explorer_core.solvers.seeding import STARTS, seed_sites
from explorer_core.solvers.shown_steps import MOST_MOVES, pairing
from tests.solvers.cases import PROBLEMS, blobs, plain_cost, tiny

problems = pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)


def check(result):
    """What every run promises."""
    X, steps, problem = result.X, result.steps, (result.objective, result.on_rows)
    kinds, costs = [step.kind for step in steps], [step.cost for step in steps]
    assert kinds == ["start"] + ["lloyd"] * kinds.count("lloyd") + ["search"] * kinds.count("search")
    assert kinds.count("search") <= MOST_MOVES
    assert costs == sorted(costs, reverse=True)
    assert costs == pytest.approx([plain_cost(X, step.sites, result.objective) for step in steps], rel=1e-12)
    assert np.array_equal(steps[-1].sites, result.sites)
    assert costs[-1] == result.cost
    assert np.array_equal(result.labels, nearest(X, result.sites)[0])
    assert result.sizes.all()
    assert result.stop_reason == "converged"
    if result.on_rows:
        assert all((cdist(step.sites, X).min(axis=1) == 0).all() for step in steps)
    rounds = [(before, after) for before, after in pairwise(steps) if after.kind == "lloyd"]
    for before, after in [*rounds, (steps[-1], steps[-1])]:
        labels = nearest(X, before.sites)[0]
        for j in np.unique(labels):
            best = cluster(X[labels == j], 1, *problem).cost
            assert plain_cost(X[labels == j], after.sites[[j]], result.objective) == pytest.approx(best, rel=1e-9)


@problems
def test_the_steps_lead_from_a_seeding_to_the_result(objective, on_rows):
    X = np.random.default_rng(1).random((120, 2))
    result = cluster(X, 6, objective, on_rows)
    check(result)
    assert (cdist(result.steps[0].sites, X).min(axis=1) == 0).all()
    assert result.steps[-1].kind == "search"
    assert result.notes == ()
    assert list(dict.fromkeys(result.labels)) == list(range(6))
    for before, after in pairwise(result.steps):
        assert after.kind == "lloyd" or pairing(before.sites, after.sites).tolist() == list(range(6))


@problems
def test_the_steps_hold_where_points_lie_halfway_between_sites(objective, on_rows):
    for seed in range(1, 46, 3):
        check(cluster(*tiny(seed, 9), objective, on_rows, seed))


@problems
def test_progress_never_gets_worse_and_ends_at_the_result(objective, on_rows):
    X = np.random.default_rng(2).random((80, 3))
    shown, result = (
        list(fit.fitting(make_problem(X, 3, objective, on_rows), seed=5)),
        cluster(X, 3, objective, on_rows, seed=5),
    )
    assert all(after.cost <= before.cost for before, after in pairwise(shown))
    assert shown[-1].sites.tobytes() == result.sites.tobytes()


def test_the_seed_changes_the_start_but_not_the_numbers():
    X, _ = blobs(90, 2, 3, apart=20)
    results = [cluster(X, 3, seed=seed) for seed in range(4)]
    assert len({result.steps[0].cost for result in results}) == 4
    assert all(result.labels.tolist() == [0, 1, 2] * 30 for result in results)
    assert all(step.kind != "search" for result in results for step in result.steps)


def test_one_site_jumps_where_a_chain_could_shift():
    before, after = np.array([[0.0], [1], [2], [3]]), np.array([[4.0], [3], [2], [1]])
    assert after[pairing(before, after)].ravel().tolist() == [4, 1, 2, 3]


@problems
@pytest.mark.parametrize("start", STARTS)
def test_a_named_start_is_followed_by_lloyd_alone(objective, on_rows, start):
    result = cluster(np.random.default_rng(1).random((50, 2)), 4, objective, on_rows, init=start)
    check(result)
    assert result.steps[-1].kind != "search"


def test_plain_lloyd_is_scikit_learns():
    from sklearn.cluster import KMeans

    X = np.random.default_rng(0).random((500, 3))
    result, peer = cluster(X, 7, init=X[:7]), KMeans(7, init=X[:7], n_init=1, tol=0).fit(X)
    assert np.array_equal(result.steps[0].sites, X[:7])
    assert np.array_equal(result.labels, peer.labels_)
    assert result.cost == pytest.approx(peer.inertia_)


@problems
@pytest.mark.parametrize("init", [[0, 0, 0], [5, 1e6, -1e6]])
def test_an_empty_cluster_is_repaired(objective, on_rows, init):
    result = cluster([0, 1, 10, 11, 20, 21], 3, objective, on_rows, init=init)
    check(result)
    assert result.sizes.tolist() == [2, 2, 2]


def test_plain_lloyd_says_when_it_was_cut_short(monkeypatch):
    X = np.random.default_rng(0).random((20_000, 5))
    monkeypatch.setattr(tuning, "PLAIN_LLOYD", 0)
    monkeypatch.setattr(tuning, "PLAIN_GAIN", 1e-2)
    result = cluster(X, 5, init=X[:5])
    assert (result.stop_reason, result.notes) == ("small gains", (fit.UNSETTLED,))
    monkeypatch.setattr(tuning, "MAX_ROUNDS", 1)
    assert cluster(X, 5, init=X[:5]).stop_reason == "round limit"


@pytest.mark.parametrize(
    ("start", "power", "odds"),
    [("random", 2, 1 / 2), ("k-means++", 1, 3 / 4), ("k-means++", 2, 0.9), ("farthest", 2, 1)],
)
def test_each_start_favours_far_rows_as_it_should(start, power, odds):
    X, rng = np.array([0.0] * 20 + [1, 3])[:, None], np.random.default_rng(0)
    problem = Problem(X, 2, MEANS if power == 2 else MEDIAN)
    pairs = np.array([seed_sites(problem, start, rng).ravel() for _ in range(1_000)])
    assert np.mean(pairs[pairs[:, 0] == 0, 1] == 3) == pytest.approx(odds, abs=0.05)
