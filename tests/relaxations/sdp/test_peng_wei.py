from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris

from explorer_core import InputError, cluster, sdp
from explorer_core.relaxations.sdp.peng_wei import MAX_POINTS, relaxing
from tests.brute import optimum
from tests.relaxations.sdp.cases import KINDS, awkward, blobs, matrix, poor

IRIS = load_iris().data


def fresh(states):
    return list(dict.fromkeys(states))


@pytest.mark.parametrize(("offset", "scale", "seed"), [(0, 1, None), (1e9, 1, 0), (0, 1e-9, 1), (0, 1e90, 2)])
def test_iris_has_its_published_value_and_rounds_to_the_optimum(offset, scale, seed):
    X = IRIS if seed is None else np.random.default_rng(seed).permutation(IRIS)
    relaxed = sdp(pd.DataFrame(X * scale + offset), 3)
    assert relaxed.lower_bound / scale**2 == pytest.approx(75.537, abs=1e-3 if seed is None else 4e-3)
    assert relaxed.clustering.cost / scale**2 == pytest.approx(78.8514, abs=1e-4)
    assert not relaxed.tight
    assert relaxed.U is None
    assert relaxed.Z.min() > -2e-5
    assert relaxed.Z.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert relaxed.spectrum == pytest.approx(np.linalg.eigvalsh(relaxed.Z)[::-1], abs=1e-9)
    assert relaxed.spectrum.sum() == pytest.approx(3, abs=1e-5)


@pytest.mark.parametrize(("kind", "k"), [("plain", 2), ("plain", 11), ("ring", 3), ("duplicates", 4), ("wide", 3)])
def test_the_value_is_that_of_an_interior_point_solver(kind, k):
    cp = pytest.importorskip("cvxpy")
    X, Z = awkward(kind, 0, 24), cp.Variable((24, 24), PSD=True)
    D = cdist(X, X, "sqeuclidean")
    rules = [Z >= 0, cp.sum(Z, axis=1) == 1, cp.trace(Z) == k]
    value = cp.Problem(cp.Minimize(cp.sum(cp.multiply(D / 2, Z))), rules).solve(solver=cp.CLARABEL)
    relaxed = sdp(X, k)
    assert value * (1 - 1e-4) < relaxed.lower_bound < value * (1 + 1e-6)
    assert np.vdot(D / 2, relaxed.Z) == pytest.approx(value, rel=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_every_state_has_a_valid_bound(kind):
    X, k = awkward(kind, 1), 2 + KINDS.index(kind) % 3
    states = fresh(relaxing(X, k, cuts=True, start=poor(X, k)))
    best = optimum(X, k, "means")
    assert 0.95 * best < states[-1].lower_bound <= best
    assert all(a.lower_bound <= b.lower_bound and a.progress <= b.progress for a, b in pairwise(states))
    assert [state.progress == 1 for state in states] == [False] * (len(states) - 1) + [True]


@pytest.mark.parametrize("spread", [8, 1e3, 1e9])
def test_separate_blobs_are_tight_even_from_a_poor_start(spread):
    labels = np.sort(np.arange(80) % 4)
    X = blobs(80, 5, 4, spread)[np.argsort(np.arange(80) % 4)]
    *_, relaxed = relaxing(X, 4, start=poor(X, 4))
    assert relaxed.tight
    assert np.abs(relaxed.Z - matrix(labels)).max() < 2e-4
    assert np.allclose(relaxed.U @ relaxed.U.T, matrix(labels))


@pytest.mark.parametrize(
    ("X", "k", "labels", "cost"),
    [
        ([[3.0, 4.0]], 1, [0], 0),
        ([0, 2, 10], 1, [0, 0, 0], 56),
        ([0, 2, 10], 3, [0, 1, 2], 0),
        ([0, 2, 10], 2, [0, 0, 1], 2),
        ([[0, 0]] * 3 + [[5, 5]] * 2, 2, [0, 0, 0, 1, 1], 0),
        (1.7e9 + np.array([0, 1, 10, 11]), 2, [0, 0, 1, 1], 1),
    ],
)
def test_the_smallest_cases_are_tight(X, k, labels, cost):
    relaxed = sdp(X, k)
    assert relaxed.tight
    assert cost * (1 - 1e-4) <= relaxed.lower_bound <= cost
    assert np.abs(relaxed.Z - matrix(np.array(labels))).max() < 1e-3


def test_distances_that_underflow_give_no_bound():
    assert sdp(awkward("plain", 0) * 1e-155, 2).lower_bound == 0


def test_cuts_sharpen_iris_into_blocks():
    states = fresh(relaxing(IRIS, 3, cuts=True, start=cluster(IRIS, 3)))
    blocks = matrix(states[-1].labels)
    plain, *cut = states[next(number for number, state in enumerate(states) if state.cuts) - 1 :]
    assert plain.lower_bound == pytest.approx(75.537, abs=0.01)
    assert len(cut) >= 4
    assert np.linalg.norm(plain.Z - blocks) > 0.5 > 0.15 > np.linalg.norm(cut[-1].Z - blocks)
    assert cut[-1].tight


def test_cuts_that_gain_no_more_are_given_up():
    X = np.random.default_rng(0).normal(size=(40, 30))
    states = fresh(relaxing(X, 3, cuts=True))
    assert not states[-1].tight
    assert len(states) < 30


def test_cuts_take_fewer_points():
    with pytest.raises(InputError, match="at most 2,000 points, not 2,001"):
        relaxing(np.arange(2001), 2, cuts=True)


def test_the_same_input_gives_the_same_result():
    X = blobs(60, 3, 4, 1)
    assert np.array_equal(sdp(X, 4).Z, sdp(X, 4).Z)


@pytest.mark.parametrize(
    ("X", "k", "cause"),
    [
        (np.arange(MAX_POINTS + 1), 2, "at most 5,000 points, not 5,001"),
        ([[0, 0]] * 3 + [[5, 5]] * 2, 3, "2 distinct points"),
        ([1, np.nan], 1, "NaN"),
        ([1, 2], 0, "at least 1"),
    ],
)
def test_bad_input_is_refused_before_any_work(X, k, cause):
    with pytest.raises(InputError, match=cause):
        relaxing(X, k)
