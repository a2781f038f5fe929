"""The two projections, the search for cuts, the rounding and the pacing."""

import threading

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_info, threadpool_limits

from explorer_core.problem.incumbent import Incumbent
from explorer_core.relaxations import forms
from explorer_core.relaxations.sdp import eigenspace
from explorer_core.relaxations.sdp.cuts import Cuts, renewed, violated
from explorer_core.relaxations.sdp.eigenspace import Subspace, nearest_low_rank
from explorer_core.relaxations.sdp.peng_wei import Rounding
from explorer_core.runtime import threads
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.fractional_sites import project_on_capped_simplex
from tests.relaxations.sdp.cases import blobs, matrix, poor

NONE = np.empty(0, dtype=np.intp)


def shared_out(values, total):
    return (values - brentq(lambda shift: (values - shift).clip(0, 1).sum() - total, -99, 99)).clip(0, 1)


@pytest.mark.parametrize("seed", range(6))
def test_eigenvalues_are_lowered_alike_and_clipped(seed):
    values = np.random.default_rng(seed).normal(size=12).round(1) * (0.1, 1, 10)[seed % 3]
    for total in (1, 4, 11):
        assert project_on_capped_simplex(values, total) == pytest.approx(shared_out(values, total), abs=1e-9)


@pytest.mark.parametrize(("n", "wide"), [(12, 600), (12, 0), (90, 600), (90, 0)])
def test_repeated_steps_reach_the_dense_projection(n, wide, monkeypatch):
    monkeypatch.setattr(eigenspace, "_WIDE", wide)
    rng, groups = np.random.default_rng(0), np.maximum(np.arange(n) - 2, 0)
    M = rng.normal(size=(n, n)) / 10
    M += M.T
    Q = np.linalg.qr(np.column_stack([np.ones(n), np.eye(n - 2)[groups, 1:]]))[0][:, 1:]
    values, vectors = np.linalg.eigh(Q.T @ M @ Q)
    expected = 1 / n + (Q @ vectors * shared_out(values, 3)) @ (Q @ vectors).T
    space = Subspace(groups)
    V = space.basis(rng.normal(size=(4, n)))
    for _ in range(80):
        Z = nearest_low_rank(np.triu(M).astype(np.float32), V, space, 4, 4)
        V = Z.V
    assert Z.dense() == pytest.approx(expected, abs=1e-4)


def blurred():
    rng = np.random.default_rng(0)
    F = rng.random((12, 3)) ** 3
    return (F @ F.T + 0.05 * np.eye(12)).astype(np.float32), rng


def test_the_cuts_found_are_violated_and_a_partition_has_none():
    Z, rng = blurred()
    keys, excess = violated(Z, 8, rng)
    i, j, h = np.unravel_index(keys, (12, 12, 12))
    assert excess == pytest.approx((Z[i, j] + Z[i, h] - Z[j, h]) / Z[i, i] - 1, abs=1e-5)
    every = (Z[:, :, None] + Z[:, None, :] - Z) / Z.diagonal()[:, None, None] - 1
    assert excess.min() > 0
    assert excess.max() == pytest.approx(every.max())
    assert not len(violated(matrix(np.arange(12) % 5).astype(np.float32), 8, rng)[0])


def test_the_multipliers_reach_the_projection_on_the_cuts():
    cp = pytest.importorskip("cvxpy")
    T, rng = blurred()
    T -= 0.02
    cuts = Cuts(np.unique(violated(T, 4, rng)[0]), 12, np.array([2 * 12 + 7]))
    y, t = np.zeros(len(cuts.keys), dtype=np.float32), T.take(cuts.touched)
    push = cuts.push(y)
    for _ in range(500):
        y, push = cuts.improve(t, y, push)
    Z, (i, j, h) = cp.Variable((12, 12), symmetric=True), cuts.triangles.T
    rules = [Z >= 0, Z[2, 7] == 0, Z[i, j] + Z[i, h] <= Z[i, i] + Z[j, h]]
    cp.Problem(cp.Minimize(cp.sum_squares(Z - T)), rules).solve(solver=cp.CLARABEL)
    assert cuts.entries(t, push) == pytest.approx(Z.value.take(cuts.touched), abs=2e-4)


def test_renewal_keeps_the_multipliers_in_use_and_adds_the_worst_cuts_that_fit():
    keys, y = renewed(np.array([3, 5, 9]), np.array([2.0, 0, 1]), np.array([9, 4, 7]), np.array([0.3, 0.1, 0.2]), 4)
    assert (keys.tolist(), y.tolist()) == ([3, 7, 9], [2, 0, 1])


@pytest.mark.parametrize("spread", [10, 1e9])
def test_a_partitions_own_matrix_rounds_to_it(spread):
    X, labels = blobs(60, 4, 12, spread), np.arange(60) % 12
    rounding = Rounding(Incumbent(poor(X[np.argsort(labels)], 12)))
    found = finish(rounding.rounded(forms.factor(np.sort(labels)).astype(np.float32)))
    assert matrix(found.labels) == pytest.approx(matrix(np.sort(labels)))
    assert [step.kind for step in rounding.incumbent.best.steps] == ["start", "search"]


def test_distances_add_up_over_the_columns(monkeypatch):
    monkeypatch.setattr(threads, "BEAT", 100)
    X = blobs(8, 11, 2, 1)
    assert finish(threads.squared_distances(X)) == pytest.approx(pdist(X, "sqeuclidean"))


def test_long_work_has_heartbeats_and_hands_back_its_answer():
    release = threading.Event()
    work = threads.run_in_thread(lambda: release.wait(30) and "answer", 1e12)
    next(work)
    release.set()
    assert finish(work) == "answer"


def test_the_blas_threads_come_back_after_work_that_overlaps_or_fails():
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def nested():
        finish(threads.run_in_thread(counts, 1e12))
        assert min(counts()) == 1
        raise ZeroDivisionError

    with threadpool_limits(2, "blas"):
        before = counts()
        with pytest.raises(ZeroDivisionError):
            finish(threads.run_in_thread(nested, 1))
        assert counts() == before
