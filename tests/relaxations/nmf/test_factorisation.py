import tracemalloc

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import load_iris, make_blobs, make_circles

from explorer_core import InputError, nmf
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.relaxations.factorisation import FORMS, MAX_KERNEL_POINTS, factorising, kernel

IRIS = load_iris().data


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (100, 1), (0, 1e-9), (0, 1e60)])
def test_every_form_finds_separate_blobs(form, shift, scale):
    X, truth = make_blobs(100, centers=5, cluster_std=0.4, random_state=3)
    factored = nmf(X * scale + shift, 5, form)
    assert factored.U.min() >= 0
    assert adjusted_rand(truth, factored.labels) == 1


@pytest.mark.parametrize("form", ["gram", "kernel"])
def test_the_loss_never_rises_and_is_that_of_the_factor(form):
    X = IRIS - IRIS.mean(axis=0)
    factored = nmf(X, 3, form)
    A = X @ X.T if form == "gram" else kernel(X)
    assert (np.diff(factored.losses) <= 0).all()
    assert factored.losses[-1] == pytest.approx(((A - factored.U @ factored.U.T) ** 2).sum() / (A**2).sum())


def test_an_independent_solver_cannot_improve_on_the_factor():
    X = np.random.default_rng(0).normal(size=(12, 3))
    U = nmf(X, 3).U

    def loss(flat):
        return ((X @ X.T - flat.reshape(12, 3) @ flat.reshape(12, 3).T) ** 2).sum()

    assert minimize(loss, U.ravel(), bounds=[(0, None)] * U.size).fun == pytest.approx(loss(U.ravel()), rel=1e-4)


def test_the_plain_form_approximates_the_gram_matrix_and_no_partition():
    factored = nmf(IRIS, 3)
    assert (factored.U**2).sum() == pytest.approx(9528, abs=10)
    assert factored.losses[-1] < 1e-6


def test_the_constrained_form_reaches_the_sdp_value_of_iris():
    factored = nmf(IRIS, 3, "constrained")
    Z = factored.U @ factored.U.T
    assert factored.losses[-1] == pytest.approx(75.537, abs=0.01)
    assert (np.trace(Z), Z.sum(axis=1)) == (pytest.approx(3), pytest.approx(1, abs=1e-4))


def test_the_kernel_form_separates_rings():
    X, truth = make_circles(200, noise=0.04, factor=0.4, random_state=0)
    assert adjusted_rand(truth, nmf(X, 2, "kernel").labels) == 1


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("X", "k", "groups"),
    [
        ([[0, 0]], 1, [0]),
        ([[3, 3]] * 3, 1, [0, 0, 0]),
        ([[0], [1]], 2, [0, 1]),
        ([[0, 0]] * 3 + [[5, 5]] * 2, 2, [0, 0, 0, 1, 1]),
        (1.7e9 + np.array([0, 1, 10, 11]), 2, [0, 0, 1, 1]),
    ],
)
def test_tiny_and_degenerate_inputs_are_ordinary(form, X, k, groups):
    factored = nmf(X, k, form)
    assert np.isfinite(factored.U).all()
    assert adjusted_rand(np.array(groups), factored.labels) == 1


def test_a_bad_seed_names_its_cause():
    with pytest.raises(InputError, match="seed"):
        nmf(IRIS, 3, seed=-1)


def test_the_same_seed_gives_the_same_factor():
    assert np.array_equal(nmf(IRIS, 3, seed=4).U, nmf(IRIS, 3, seed=4).U)


@pytest.mark.parametrize("form", ["gram", "constrained"])
def test_no_square_matrix_is_formed(form):
    X = np.random.default_rng(0).normal(size=(5_000, 2))
    tracemalloc.start()
    first = next(factorising(X, 3, form))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(first.losses) == 1
    assert peak < len(X) ** 2


@pytest.mark.parametrize(
    ("X", "k", "form", "cause"),
    [
        ([[0], [np.nan]], 1, "gram", "missing"),
        ([[0], [0]], 2, "gram", "1 distinct point"),
        ([[0], [1]], 2, "other", "form must be"),
        (np.arange(MAX_KERNEL_POINTS + 1), 2, "kernel", "at most"),
    ],
)
def test_bad_input_names_its_cause(X, k, form, cause):
    with pytest.raises(InputError, match=cause):
        nmf(X, k, form)
