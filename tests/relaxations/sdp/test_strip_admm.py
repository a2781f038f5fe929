"""The tuned solver, against the plain one and against dense arithmetic."""

import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from explorer_core import cluster, sdp
from explorer_core.checker.sdp_dual import Multipliers, spectral_bound
from explorer_core.relaxations.sdp import peng_wei, strips
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.relaxations.sdp.eigenspace import Subspace
from explorer_core.relaxations.sdp.strip_admm import StripAdmm
from explorer_core.runtime.resumable import finish
from tests.brute import optimum
from tests.relaxations.sdp.cases import KINDS, awkward, blobs, poor


def upper(parts):
    n = parts[0].shape[1]
    return np.triu(np.vstack([np.pad(part, ((0, 0), (n - part.shape[1], 0))) for part in parts]))


@pytest.mark.parametrize("n", [5, 64, 65, 150])
def test_strips_multiply_as_the_whole_matrix_does(n):
    rng = np.random.default_rng(n)
    M, V = squareform(rng.normal(size=n * (n - 1) // 2)) + np.eye(n), rng.normal(size=(3, n))
    parts = [M[span] for span in strips.spans(n)]
    assert strips.product(parts, V) == pytest.approx(V @ M)
    assert sum(map(strips.squared_norm, parts)) == pytest.approx((M**2).sum())


@pytest.mark.parametrize("apart", [1, 1e-3, 0])
def test_vectors_come_out_orthonormal_however_alike_they_are(apart):
    rng = np.random.default_rng(0)
    V = Subspace(np.arange(40)).orthonormal((rng.normal(size=40) + apart * rng.normal(size=(6, 40))).astype(np.float32))
    assert np.abs(V @ V.T - np.eye(6)).max() < 1e-5
    assert np.abs(V.sum(axis=1)).max() < 1e-5


def test_it_starts_where_the_plain_solver_does():
    start = cluster(blobs(150, 3, 4, 2) * [3, 1, 1], 4)
    plain, tuned = Admm(pdist(start.X, "sqeuclidean"), start), StripAdmm(start)
    assert tuned.rho == pytest.approx(plain.rho, rel=0.1)  # the plain one estimates it by power iteration
    assert np.allclose(upper(tuned.costs), plain.costs)
    assert np.abs(upper(tuned.T) - plain.T).max() < 0.1 * np.abs(plain.T).max()


@pytest.mark.parametrize("steps", [0, 3, 20, 80])
def test_the_bound_is_just_below_the_eigensolvers_whenever_it_is_stopped(steps):
    X = blobs(150, 3, 5, 1.5)
    solver = StripAdmm(cluster(X, 5))
    finish(solver.advance(steps))
    finish(solver.certify(1e-4))
    pairs = squareform(np.maximum(-solver.rho * upper(solver.T), 0), checks=False)
    multipliers = Multipliers(solver.unit, 1, pairs, 1, np.empty(0), np.empty((0, 3), dtype=int))
    value = spectral_bound(pdist(X, "sqeuclidean"), 5, multipliers, np.arange(150))
    assert value - 5e-3 * solver.unit < solver.bound <= max(value, 0)


@pytest.mark.parametrize(("d", "k", "spread"), [(2, 4, 2), (30, 3, 0), (5, 8, 1), (5, 2, 1e3)])
def test_it_reaches_the_plain_solvers_value(d, k, spread, monkeypatch):
    X = blobs(200, d, k, spread)
    tuned = sdp(X, k)
    monkeypatch.setattr(peng_wei, "_STRIPS_FROM", np.inf)
    plain = sdp(X, k)
    assert -4e-4 < tuned.lower_bound / plain.lower_bound - 1 < 1e-3  # either may stop a little short of the value
    assert tuned.tight == plain.tight
    assert np.linalg.norm(tuned.Z - plain.Z) < 0.1 * np.linalg.norm(plain.Z)
    assert np.linalg.norm(np.minimum(tuned.Z, 0)) <= 1e-3 * np.linalg.norm(tuned.Z)
    assert tuned.Z.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert tuned.spectrum.sum() == pytest.approx(k, abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_every_state_has_a_valid_bound(kind, monkeypatch):
    monkeypatch.setattr(peng_wei, "_STRIPS_FROM", 0)
    monkeypatch.setattr(strips, "HEIGHT", 4)
    X, k = awkward(kind, 1), 2 + KINDS.index(kind) % 3
    states = list(peng_wei.relaxing(X, k, start=poor(X, k)))
    assert not states[-1].failed
    assert 0.8 * optimum(X, k, "means") < max(state.lower_bound for state in states) <= optimum(X, k, "means")


def test_it_holds_about_eight_bytes_for_each_entry_of_the_matrix():
    start = cluster(blobs(1200, 3, 3, 2), 3, init="k-means++")
    tracemalloc.start()
    try:
        solver = finish(StripAdmm.starting(start))
        finish(solver.certify(0.01))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert solver.bound > 0.9 * start.cost
    assert peak < 10 * 1200**2
