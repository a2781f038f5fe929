"""Proofs with opening costs: against brute force, an integer programme and the exact checker, and tampered with."""

import io
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from explorer_core import InputError, cluster, verify
from explorer_core.checker.certificate_reader import read
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.checker.evidence_kinds import KINDS, applies, supported
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs.certificate_writer import write
from explorer_core.proofs.prover import proving
from explorer_core.runtime.resumable import last
from tests import brute
from tests.checker.exact import bounds, reading
from tests.facilities import VARIANTS, by_brute_force, by_integer_programme, drawn, with_capacities

LINE = np.array([[0.0], [1], [10], [11]])


def proven(result, optimum, gap=1e-4, exactly=True):
    """Run a proof to its end. Every bound on the way must hold, and both checkers accept the last."""
    proofs = list(proving(result, gap))
    assert max(proof.lower_bound for proof in proofs) <= optimum * (1 + 1e-9)
    proof = proofs[-1]
    assert proof.stop_reason == "gap reached"
    assert verify(proof.certificate()).lower_bound == proof.lower_bound
    assert not exactly or bounds.holds(reading.read(proof.certificate()))
    return proof


def opened(result):
    data = last(proving(result)).certificate()
    return read(io.BytesIO(data), len(data))


def rejects(certificate, fault, **changes):
    with pytest.raises(Rejected, match=fault):
        verify(write(replace(certificate, **changes)))


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("seed", "k"), [(0, None), (1, None), (2, 4)])
def test_the_optimum_on_places_is_proven(variant, seed, k):
    stated = drawn(variant, seed)
    assert proven(cluster(k=k, **stated), by_brute_force(stated, k)).optimal


@pytest.mark.parametrize("k", [None, 2])
def test_branching_closes_what_fractions_of_sites_leave(k):
    rng = np.random.default_rng(1)
    stated = {"X": rng.uniform(1, 2, (25, 11)), "objective": "median", "distance": "precomputed"}
    stated["opening_cost"] = rng.uniform(1.5, 2, 11)
    assert "branching" in proven(cluster(k=k, **stated), by_brute_force(stated, k)).method


def test_a_proof_from_the_wrong_count_finds_the_right_one():
    stated = drawn("plain", 1)
    problem = make_problem(k=None, **stated)
    proof = proven(Clustering.at(problem, stated["candidates"]), by_brute_force(stated))
    assert proof.best.cost == pytest.approx(by_brute_force(stated))
    assert proof.best.k < proof.result.k == 8


@pytest.mark.parametrize(("seed", "k"), [(0, None), (1, None), (2, 3)])
def test_a_few_rows_with_capacities_are_proven_by_every_partition(seed, k):
    stated = with_capacities(seed, n=5, m=4)
    stated["max_size"] += 2
    assert proven(cluster(k=k, **stated), by_integer_programme(stated, k)).optimal


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("one_cost", [False, True])
def test_capacities_are_proven_by_knapsacks(k, one_cost):
    stated = drawn("one cost" if one_cost else "plain", 2, n=11, m=5) | {"max_size": 4}
    assert "knapsacks" in proven(cluster(k=k, **stated), by_integer_programme(stated, k), gap=1e-3).method


@pytest.mark.parametrize(
    ("objective", "d", "opening_cost", "method"),
    [("means", 2, 1, "Lagrangian"), ("median", 2, 0.8, "Lagrangian"), ("means", 7, 7, "count by count")],
)
def test_every_count_of_free_sites_is_bounded(objective, d, opening_cost, method):
    X = np.random.default_rng(1).normal(size=(6, d))
    optimum = min(brute.optimum(X, k, objective) + k * opening_cost for k in range(1, 7))
    assert method in proven(cluster(X, None, objective, opening_cost=opening_cost), optimum, gap=1e-3).method


@pytest.mark.parametrize(
    ("stated", "optimum"),
    [
        ({"opening_cost": 1e6}, 1e6 + 20),
        ({"opening_cost": 1e-3}, 4e-3),
        ({"opening_cost": 100, "fixed": [[0]]}, 22),
        ({"opening_cost": 5, "fixed": [[0]]}, 7),
        ({"opening_cost": 100, "fixed": [[0]], "on_rows": True}, 22),
        ({"opening_cost": 100, "max_size": 2}, 202),
        ({"opening_cost": 5, "outliers": 2}, 6),
        ({"opening_cost": 0.3, "outliers": 1, "on_rows": True}, 0.9),
        ({"opening_cost": 0.1, "min_size": 2}, 2.2),
        ({"opening_cost": 5, "sample_weight": [1, 1, 0, 0]}, 6),
    ],
)
def test_the_extreme_counts_are_proven(stated, optimum):
    assert proven(cluster(LINE, None, "median", **stated), optimum).optimal


def test_a_dear_site_that_alone_has_every_route_is_proven():
    table = np.array([[0, np.inf, 0, np.inf], [np.inf, np.inf, 2, 2]])
    assert proven(cluster(table, 1, "median", distance="precomputed", opening_cost=[1, 9, 1e4, 2]), 1e4 + 2).optimal


def test_sites_on_the_globe_are_proven():
    places = np.array([[38.7, -9.1], [38.5, -8.9], [41.1, -8.6], [41.5, -8.4], [37.0, -7.9]])
    result = cluster(places, None, "median", distance="haversine", opening_cost=100)
    assert proven(result, result.cost, gap=1e-3, exactly=False).best.k == 3


def test_a_proof_that_is_stopped_early_holds():
    stated = drawn("weights", 3, n=60, m=12)
    optimum = by_brute_force(stated)
    for proof in islice(proving(cluster(k=None, **stated)), 6):
        assert verify(proof.certificate()).lower_bound <= optimum


def test_the_verdict_says_which_counts_it_is_about():
    any_count = last(proving(cluster(LINE, None, "medoids", opening_cost=5)))
    assert "no number or choice of sites on rows can cost less than" in any_count.verdict
    assert verify(any_count.certificate()).verdict == any_count.verdict
    assert "no clustering into 3 groups" in last(proving(cluster(LINE, 3, "medoids", opening_cost=5))).verdict


@pytest.mark.parametrize("on_rows", [False, True])
def test_a_proof_for_one_count_is_none_for_every_count(on_rows):
    claim = opened(cluster(LINE, 3, "median", on_rows, opening_cost=5))  # 16, where two sites cost 12
    rejects(claim, "does not reach its bound|for another problem", any_k=True)


def test_the_opening_costs_cannot_be_changed_or_left_out():
    claim = opened(cluster(LINE, None, "median", candidates=LINE, opening_cost=[5, 6, 7, 8]))
    assert claim.cost == 14
    rejects(claim, "another cost", opening_cost=np.array([4.0, 6, 7, 8]))
    rejects(claim, "another cost", opening_cost=None, any_k=False)
    rejects(claim, "has no opening cost", opening_cost=None)
    rejects(claim, "does not reach its bound", opening_cost=np.array([5.0, 6, 7, 1]))  # of a site that is not open
    rejects(claim, "negative", opening_cost=np.array([5.0, -1, 7, 8]))
    rejects(claim, "one opening cost for each candidate", opening_cost=np.array([5.0, 6, 7]))
    rejects(claim, "objective does not take", objective="center")
    rejects(claim, "two sites stand on one place", sites=LINE[[0, 0]], cost=32.0)


def test_a_large_site_cannot_be_had_at_a_small_one_s_cost():
    stated = {"candidates": [[0], [0], [10]], "opening_cost": [1, 9, 50], "max_size": [3, 4, 4]}
    claim = opened(cluster(LINE, None, "median", **stated))
    assert claim.cost == 1 + 10 + 11 + 9
    rejects(claim, "another cost", cost=claim.cost - 8, lower_bound=0.0)


def test_no_count_can_be_skipped():
    X = np.random.default_rng(1).normal(size=(6, 7))
    claim = opened(cluster(X, None, opening_cost=7))
    counts, parts = claim.evidence.arrays["counts"], claim.evidence.parts
    assert len(counts) > 2
    for kept in (slice(1, None), slice(-1)):
        rejects(claim, "does not reach", evidence=Evidence("counts", {"counts": counts[kept]}, parts[kept]))
    rejects(claim, "do not rise", evidence=Evidence("counts", {"counts": counts[::-1]}, parts[::-1]))
    with pytest.raises(InputError):
        verify(write(replace(claim, evidence=Evidence("counts", {"counts": counts + 1}, parts))))


def test_only_the_kinds_that_count_opening_costs_are_valid_with_them():
    problem = make_problem(LINE, None, "median", opening_cost=1)
    assert {kind for kind in KINDS if applies(kind, problem)} == {"boxes", "counts"}
    with pytest.raises(Rejected, match="another problem"):
        supported(problem, Evidence("balance", {"site": np.zeros(1)}))
