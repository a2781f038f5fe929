"""Bounds and certificates with outliers, against brute force and the exact checker."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from explorer_core import cluster, verify
from explorer_core.checker import evidence_kinds
from explorer_core.checker.certificate import Certificate
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs import proof_methods
from explorer_core.proofs.certificate_writer import write
from explorer_core.proofs.lagrangian import p_median
from explorer_core.proofs.portfolio import Request
from explorer_core.proofs.prover import proving
from explorer_core.proofs.sdp import trimmed_sdp
from tests import trimmed
from tests.checker.cases import opened, over_boxes
from tests.checker.exact import bounds as exact
from tests.checker.exact.reading import read

SITES = [("free", "euclidean"), ("rows", "cosine"), ("candidates", "haversine"), ("columns", "precomputed")]


def best_bound(bounds, cost, gap):
    """Run a method until it is within the gap or ends. Nothing here depends on the clock."""
    best = None
    for bound in bounds:
        best = bound if best is None or bound.value > best.value else best
        if best.value >= cost * (1 - gap):
            break
    return best


def certificate(result, bound):
    return write(Certificate.of(result, bound.value * (1 - 1e-6), bound.evidence()))


@pytest.mark.parametrize("objective", ["means", "median", "center"])
@pytest.mark.parametrize(("sites", "distance"), SITES)
def test_bounds_are_valid_and_close_from_any_start(objective, sites, distance):
    for seed in (1, 2) if sites == "free" else (0, 1, 2, 3, 5, 11):
        case = trimmed.random_case(seed, objective, sites, distance, n=6 if sites == "free" else 7)
        optimum = trimmed.optimum(case)
        result = cluster(**case, init="random")
        is_knapsack = result.problem.outlier_budget.sizes is not None
        gap = 0.05 if sites == "free" else 1e-3
        if is_knapsack:  # no method closes its gap
            gap = 0.7
        elif objective == "center" and sites == "free":
            gap = 0.15
        bound = best_bound(proof_methods.bounds(Incumbent(result), Request(gap, 10)), optimum, gap)
        assert bound.value <= optimum * (1 + 1e-7), seed
        assert bound.value >= optimum * (1 - gap), seed
        assert verify(data := certificate(result, bound)).cost == pytest.approx(result.cost)
        if sites != "free" or seed == 2:
            assert exact.holds(read(data)), seed


def test_branching_closes_what_the_relaxation_leaves():
    branched = 0
    for seed in range(12):
        case = {"X": np.random.default_rng(seed).uniform(1, 9, (12, 9)), "k": 3, "objective": "median", "outliers": 2}
        case["distance"] = "precomputed"
        optimum = trimmed.optimum(case)
        result = cluster(**case, init="random")
        bound = best_bound(p_median.bounds(Incumbent(result), 1e-4), optimum, 1e-4)
        assert optimum * (1 - 1e-4) <= bound.value <= optimum * (1 + 1e-9)
        assert exact.holds(read(certificate(result, bound)))
        branched += "branching" in bound.method
    assert branched


@pytest.mark.parametrize("seed", [0, 1, 4, 5])
def test_the_sdp_is_valid_and_close(seed):
    case = trimmed.random_case(seed, "means", "free", n=7)
    case["X"] = np.hstack([case["X"], np.random.default_rng(seed).normal(size=(7, 4))])
    if "sample_weight" in case:
        case["sample_weight"] = case["sample_weight"] + 1
    optimum = trimmed.optimum(case)
    result = cluster(**case)
    gap = 0.4 if case["outliers"] < 1 else 0.05
    bound = best_bound(trimmed_sdp.bounds(Incumbent(result), gap), optimum, gap)
    assert optimum * (1 - gap) <= bound.value <= optimum
    assert verify(data := certificate(result, bound)).lower_bound > 0
    assert exact.holds(read(data))


@pytest.mark.parametrize("objective", ["means", "median"])
@pytest.mark.parametrize("seed", range(6))
def test_groups_of_rows_prove_no_more_than_their_rows_would(objective, seed):
    rng = np.random.default_rng(seed)
    cells = np.arange(12) % 4
    X = rng.normal(size=(4, 2))[cells] * 3 + 0.2 * rng.normal(size=(12, 2))
    more = {"sample_weight": rng.uniform(1, 3, 12)} if seed % 2 else {}
    more |= {"k": 2, "fixed": X[:1] + 0.3} if seed % 3 == 0 else {"k": 1}
    result = cluster(X, objective=objective, outliers=[2, 0.2][seed // 3], init="random", **more)
    evidence = over_boxes(2, 0.5 + 0.3 * rng.random(4), levels=6, cells=cells)
    supported = evidence_kinds.supported(result.problem, evidence)
    assert supported > 0
    assert exact.holds(read(write(Certificate.of(result, supported, evidence))))


@pytest.mark.parametrize("objective", ["means", "center"])
@pytest.mark.parametrize("outliers", [2, 0.3])
def test_existing_sites_alone(objective, outliers):
    case = trimmed.random_case(1, objective, "free") | {"fixed": np.eye(2), "outliers": outliers}
    *_, proof = proving(cluster(**case))
    assert trimmed.optimum(case) * (0.5 if outliers < 1 else 1 - 1e-6) <= proof.lower_bound <= trimmed.optimum(case)
    assert exact.holds(read(proof.certificate()))


@pytest.mark.parametrize("objective", ["means", "median"])
def test_many_rows_in_many_columns_have_a_bound(objective):
    X = np.random.default_rng(0).normal(size=(2_100, 8)) * 0.4 ** np.arange(8)
    result = cluster(X, 2, objective, init="k-means++", outliers=0.05)
    bound = next(each for each in proof_methods.bounds(Incumbent(result), Request(0.01, 10)) if each.value > 0)
    assert 0 < verify(certificate(result, bound)).lower_bound < result.cost


@pytest.mark.parametrize("outliers", [1, 3, 0.2])
def test_blocks_share_their_outliers(outliers, monkeypatch):
    monkeypatch.setattr(trimmed_sdp, "_LARGEST_BLOCK", 8)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(22, 5)) * rng.choice([1, 1, 1, 5], (22, 1)) + 9 * (np.arange(22) % 2)[:, None]
    result = cluster(X, 2, sample_weight=rng.uniform(1, 2, 22), outliers=outliers)
    bounds = dict.fromkeys(bound for bound in trimmed_sdp.block_bounds(Incumbent(result), 0) if bound.value > 0)
    assert len(list(bounds)[-1].evidence().parts) == 3
    for bound in bounds:  # those that stop short of the last block too
        assert verify(data := certificate(result, bound)).lower_bound < result.cost
        assert exact.holds(read(data))


def test_the_verdict_names_the_outliers():
    for outliers, weights, words in [
        (1, None, "1 row"),
        (0.25, None, "25% of the rows"),
        (0.25, [1, 2] * 3, "25% of the weight"),
    ]:
        [proof] = islice(proving(cluster([0, 1, 3, 10, 12, 99], 2, sample_weight=weights, outliers=outliers)), 1)
        assert f"clustering into 2 groups that sets up to {words} aside" in proof.verdict
        assert f"sets up to {words} aside" in verify(proof.certificate()).verdict


@pytest.mark.parametrize("name", ["outliers-prices", "trimmed-spectral", "partial-cover"])
@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda claim: {"outliers": claim.outliers + 2}, "does not reach its bound|rows can be covered"),
        (lambda claim: {"outliers": claim.outliers - 1}, "too many rows aside"),
        (lambda claim: {"outliers": 0, "labels": None}, "another cost"),
        (lambda claim: {"outliers": 2.5}, "neither a count"),
        (lambda claim: {"outliers": -2}, "neither a count"),
        (lambda claim: {"labels": np.maximum(claim.labels, 0)}, "another cost"),
        (lambda claim: {"labels": claim.labels - 1}, "out of range"),
        (lambda claim: {"labels": None}, "“labels” is missing"),
    ],
)
def test_a_tampered_certificate_is_rejected(name, change, fault):
    claim = opened(name)
    with pytest.raises(Rejected, match=fault):
        verify(write(replace(claim, **change(claim))))


@pytest.mark.parametrize("name", ["outliers-prices", "trimmed-spectral", "partial-cover"])
@pytest.mark.parametrize("more", [2, -1])
def test_the_exact_checker_rejects_another_count(name, more):
    claim = opened(name)
    assert not exact.holds(read(write(replace(claim, outliers=claim.outliers + more))))


@pytest.mark.parametrize(("objective", "kind"), [("means", "spectral"), ("means", "blocks"), ("center", "apart")])
def test_evidence_that_knows_no_outliers_is_rejected(objective, kind):
    problem = make_problem([0, 1, 3, 10, 12, 99], 2, objective, outliers=1)
    with pytest.raises(Rejected, match="for another problem"):
        verify(write(Certificate.of(Clustering.at(problem, problem.X[:2]), 1.0, Evidence(kind))))
