"""The proven share and the rivals, against every partition of small inputs."""

import io
import itertools
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_iris

from explorer_core import InputError, cluster, prove_agreement, verify
from explorer_core.analysis.uniqueness.agreement_prover import agreeing
from explorer_core.analysis.uniqueness.rivals import rivals
from explorer_core.checker import agreement_bound
from explorer_core.checker.certificate_reader import MANIFEST
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import FalseBound
from explorer_core.problem.problem import Problem
from explorer_core.relaxations.sdp import admm
from explorer_core.runtime.resumable import last
from tests.checker.exact import bounds as exact
from tests.checker.exact.reading import read


def kept(ours, theirs, weights, k):
    """The share of the weight on which each row of `theirs` (…, n) agrees, under the best matching."""
    matchings = np.array(list(itertools.permutations(range(k))))
    return np.max([(theirs == matching[ours]) @ weights for matching in matchings], axis=0) / weights.sum()


def least_agreement(result, within):
    X, weights, k = result.problem.X, result.problem.weights, result.k
    labels = np.array(list(itertools.product(range(k), repeat=len(X))))
    members = (labels[:, :, None] == np.arange(k)) * weights[:, None]
    full = members.sum(axis=1).all(axis=1)
    labels, members = labels[full], members[full]
    means = np.einsum("pnk,nd->pkd", members, X) / members.sum(axis=1)[..., None]
    costs = (((X[:, None] - means[:, None]) ** 2).sum(axis=3) * members).sum(axis=(1, 2))
    return kept(result.labels, labels[costs <= result.cost * (1 + within) * (1 + 1e-12)], weights, k).min()


def small_case(seed):
    """Some have ties and duplicates, some weights, and some a poor clustering."""
    rng = np.random.default_rng(seed)
    k = 2 + seed % 2
    n = 14 - 2 * k
    X = rng.normal(size=(n, 2)) + rng.uniform(2, 7) * np.eye(3)[np.arange(n) % k, :2]
    if seed % 3 == 0:
        X = X.round()
    weights = rng.choice([0, 0.5, 1, 1, 3], n) + (np.arange(n) < k) if seed % 4 == 1 else None
    result = cluster(X, k, sample_weight=weights, init="k-means++")
    if seed % 5 == 0:
        result = Clustering.at(result.problem, result.sites + 0.3 * rng.normal(size=(k, 2)))
    return result, rng.choice([0, 0.01, 0.3, 1, 2])


def test_no_share_is_ever_above_the_true_one_and_every_rival_is_real():
    proven = with_rival = 0
    for seed in range(16):
        result, within = small_case(seed)
        least = least_agreement(result, within)
        for state in agreeing(result, within):
            assert state.proven <= least + 1e-12
        assert verify(state.certificate()).agreement == state.proven
        proven += state.proven > 0
        if state.proven and result.problem.weights.all():
            assert state.proven <= exact.kept_share(read(state.certificate())) + 1e-15
        if state.rival:
            with_rival += 1
            assert state.rival.cost == pytest.approx(result.problem.cost(state.rival.sites))
            assert state.rival.cost <= result.cost * (1 + within)
            true_share = kept(result.labels, state.rival.labels, result.problem.weights, result.k)
            assert least - 1e-12 <= state.rival_agreement == pytest.approx(true_share)
    assert proven >= 5
    assert with_rival >= 3


@pytest.mark.parametrize("weighted", [False, True])
def test_the_penalised_distances_charge_exactly_the_drift(weighted):
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(9, 2)), rng.uniform(0.2, 3, 9) if weighted else np.ones(9)
    ours, theirs = np.arange(9) % 3, np.array([0, 0, 0, 0, 1, 1, 2, 2, 2])
    Z0, Z = ((a[:, None] == a) * np.sqrt(np.outer(w, w)) / np.bincount(a, w)[a] for a in (ours, theirs))
    lowered = agreement_bound.penalised(pdist(X, "sqeuclidean"), Problem(X, 3, sample_weight=w), ours, 0.7)
    charged = (squareform(pdist(X, "sqeuclidean") - lowered) * np.sqrt(np.outer(w, w)) * Z).sum() / 2
    assert charged == pytest.approx(0.7 * (3 - (Z0 * Z).sum()))


def test_nothing_is_claimed_where_the_condition_holds_only_with_equality():
    """The table [[4, 0, 0], [4, 0, 0], [0, 3, 1]] has a drift of 1, and 5 of its 12 rows differ."""
    problem, labels = Problem(np.zeros((12, 1)), 3), np.arange(12) // 4
    assert agreement_bound.kept_share(problem, labels, 1.0) == 0
    assert agreement_bound.kept_share(problem, labels, 0.99) == 9 / 12


def test_iris_keeps_its_groups_and_a_greater_claim_is_rejected():
    found = next(state for state in agreeing(cluster(load_iris().data, 3)) if state.proven >= 0.9)
    assert found.status == "proven"
    assert found.verdict.startswith("Any grouping that fits about as well (within 1%) keeps at least 9")
    assert verify(found.certificate()).verdict == found.verdict
    for claim in ({"share": 0.99}, {"within": 0.05}):
        original, forged = zipfile.ZipFile(io.BytesIO(found.certificate())), io.BytesIO()
        with zipfile.ZipFile(forged, "w") as archive:
            manifest = json.loads(original.read(MANIFEST))
            manifest["agreement"] |= claim
            for name in original.namelist():
                archive.writestr(name, json.dumps(manifest) if name == MANIFEST else original.read(name))
        with pytest.raises(InputError, match="does not reach its share"):
            verify(forged.getvalue())
    with pytest.raises(InputError, match="another problem"):
        verify(replace(found, result=cluster(load_iris().data, 3, "median")).certificate())


def test_a_share_above_a_rivals_fails_the_proof(monkeypatch):
    monkeypatch.setattr(agreement_bound, "kept_share", lambda *_: 0.999)
    with pytest.warns(FalseBound):
        found = last(agreeing(cluster(load_iris().data, 3)))
    assert (found.failed, found.proven) == (True, 0)


def test_a_bound_above_our_own_cost_fails_the_proof(monkeypatch):
    formula = admm.spectral_bound
    monkeypatch.setattr(admm, "spectral_bound", lambda *arguments: 2 * formula(*arguments))
    with pytest.warns(FalseBound, match="above a known cost"):
        found = last(agreeing(cluster(load_iris().data, 3)))
    assert (found.failed, found.proven) == (True, 0)


def test_a_rival_from_a_sample_keeps_the_limit_on_all_rows():
    """The sample takes the other cut of this oblong, 0.8% dearer, for a near miss."""
    rng = np.random.default_rng(0)
    corners = np.array([[0, 0], [0, 1], [1.004, 0], [1.004, 1]])
    result = cluster(np.repeat(corners, 1_600, axis=0) + 0.01 * rng.normal(size=(6_400, 2)), 2)
    assert any(rival and rival.agreement < 0.6 for rival in rivals(result, 1.02 * result.cost))
    assert all(rival.clustering.cost <= 1.002 * result.cost for rival in rivals(result, 1.002 * result.cost) if rival)


RING = np.exp(2j * np.pi * np.arange(60) / 60).view(float).reshape(-1, 2)


@pytest.mark.parametrize(
    ("X", "arguments"),
    [
        (RING, {}),
        (RING, {"objective": "medoids"}),
        (RING, {"objective": "center"}),
        (RING, {"objective": "median", "sample_weight": np.arange(60) % 2 + 1}),
        (RING, {"max_size": 20}),
        (RING, {"candidates": RING[::2] / 2}),
        (10 * RING, {"distance": "haversine"}),
        (np.linalg.norm(RING[:, None] - RING, axis=2), {"distance": "precomputed"}),
        (np.random.default_rng(0).normal(size=(7_000, 2)), {}),
    ],
)
def test_borders_on_a_ring_or_in_noise_are_a_choice(X, arguments):
    result = cluster(X, 3, **arguments)
    found = next(state for state in agreeing(result, 0.02) if state.status == "refuted")
    assert found.verdict.endswith("These borders are a choice.")
    assert found.rival.cost <= 1.02 * result.cost
    assert found.rival.cost == pytest.approx(result.problem.labelled(found.rival.sites, found.rival.labels).cost)
    assert found.rival_agreement == pytest.approx(kept(result.labels, found.rival.labels, result.problem.weights, 3))
    assert found.doubtful[found.rival.labels != result.labels].all()


def test_one_cluster_keeps_every_row():
    assert verify(prove_agreement(cluster(RING, 1, "center")).certificate()).agreement == 1


@pytest.mark.parametrize("arguments", [{"within": -1}, {"within": float("nan")}, {"seconds": "soon"}])
def test_bad_arguments_are_named(arguments):
    with pytest.raises(InputError, match="must be"):
        prove_agreement(cluster(RING, 2), **arguments)
