"""A result keeps no array of its caller's, so a later change to one cannot reach it."""

import gc
from types import FunctionType, ModuleType

import numpy as np
import pandas as pd
import pytest

import explorer_core as api

RNG = np.random.default_rng(0)
X = RNG.random((12, 2)) + 1
WEIGHTS = RNG.random(12) + 1
PLACED = {"candidates": X[:4].copy(), "fixed": X[5:6].copy(), "init": X[:1].copy(), "max_size": np.full(5, 99.0)}
CALLS = {
    "plain": (api.cluster, {"X": X, "k": 2}),
    "one column": (api.cluster, {"X": WEIGHTS, "k": 2}),
    "frame": (api.cluster, {"X": pd.DataFrame({"x": WEIGHTS}), "k": 2, "sample_weight": pd.Series(WEIGHTS)}),
    "start": (api.cluster, {"X": X, "k": 2, "init": api.cluster(X, 2).sites}),
    "every array": (api.cluster, {"X": X, "k": 2, "sample_weight": WEIGHTS, "demand": WEIGHTS[::-1].copy(), **PLACED}),
    "table": (api.cluster, {"X": X, "k": 1, "distance": "precomputed", "fixed": np.zeros(1)}),
    "globe": (api.cluster, {"X": X, "k": 2, "distance": "haversine", "init": "random"}),
    "shape": (api.cluster, {"X": X, "k": 2, "distance": "shape"}),
    "cosine": (api.cluster, {"X": X, "k": 2, "distance": "cosine", "init": X[:2] / 4}),
    "estimator": (lambda **given: api.ClusterExplorer(2).fit(**given), {"X": X, "sample_weight": WEIGHTS}),
    "choose_k": (api.choose_k, {"X": X[:6].copy()}),
    "sdp": (api.sdp, {"X": X, "k": 2}),
    "nmf": (api.nmf, {"X": X, "k": 2}),
    "voronoi": (api.voronoi, {"sites": X, "box": np.array([0.0, 0, 3, 3])}),
}


def arrays_in(value):
    """Every array that can be reached from a value, through its closures too."""
    waiting, seen = [value], {}
    while waiting:
        value = waiting.pop()
        if id(value) in seen or isinstance(value, type | ModuleType):
            continue
        seen[id(value)] = value
        if isinstance(value, np.ndarray):
            yield value
        else:
            waiting += (value.__closure__ or ()) if isinstance(value, FunctionType) else gc.get_referents(value)


@pytest.mark.parametrize("name", CALLS)
def test_no_result_shares_memory_with_an_argument(name):
    function, arguments = CALLS[name]
    given = [array for value in arguments.values() for array in arrays_in(value)]
    kept = list(arrays_in(function(**arguments)))
    assert given
    assert not any(np.shares_memory(ours, theirs) for ours in kept for theirs in given)


def test_a_proof_is_about_the_rows_as_they_were_clustered():
    rows = X.copy()
    result = api.cluster(rows, 2, "medoids")
    rows *= 3
    proof = api.prove(result, seconds=100)
    assert proof.optimal
    assert api.verify(proof.certificate()).cost == pytest.approx(api.cluster(X, 2, "medoids").cost)
