"""Proofs for free sites with weights, with fixed sites and on the globe, and the stand-ins for other problems."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from explorer_core import cluster, verify
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.evidence_kinds import supported
from explorer_core.checker.float_errors import trusted
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs import proof_methods, surrogates
from explorer_core.proofs.lagrangian import column_generation
from explorer_core.proofs.portfolio import Request
from explorer_core.proofs.prover import proving
from explorer_core.proofs.sdp import branch_and_cut
from explorer_core.runtime import pools
from tests import brute
from tests.checker.exact import bounds as exact
from tests.checker.exact.reading import read
from tests.proofs.cases import blobs, rising
from tests.proofs.free_sites import optimum

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROUNDING = 1 + 1e-10
OBJECTIVES = ["means", "median", "center"]
PLACES = {
    "plane": lambda rng, n: rng.normal(size=(n, 2)),
    "date line": lambda rng, n: np.column_stack([rng.normal(40, 9, n), rng.normal(0, 12, n) % 360 - 180]),
    "pole": lambda rng, n: np.column_stack([np.minimum(rng.uniform(70, 96, n), 90), rng.uniform(-180, 180, n)]),
    "street": lambda rng, n: rng.normal([51.5, 0], 1e-3, (n, 2)),
    "world": lambda rng, n: np.column_stack([rng.uniform(-60, 60, n), rng.uniform(-180, 180, n)]),
}


def poor_start(X, k, objective, **stated):
    """New sites on the first rows."""
    problem = make_problem(X, k, objective, **stated)
    existing = [] if problem.fixed is None else [problem.fixed]
    return Clustering.at(problem, np.vstack([*existing, problem.X[: k - problem.fixed_count]]))


def assert_sound(result, best, steps=400, gap=2e-3):
    """Every bound on the way is below `best`, and its evidence reaches it. Returns the last."""
    problem = result.problem
    found = rising(proof_methods.bounds(Incumbent(result), Request(gap, 1)), steps)
    assert all(trusted(bound.value, problem) <= best * ROUNDING for bound in found)
    for bound in found[:1] + found[-1:]:
        assert bound.value <= supported(problem, bound.evidence()) * ROUNDING
    return found[-1].value if found else 0.0


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("places", PLACES)
@pytest.mark.parametrize(("k", "existing"), [(1, 0), (2, 0), (2, 1), (4, 2), (2, 2)])
def test_bounds_rise_from_a_poor_start_to_the_optimum_and_never_past_it(objective, places, k, existing):
    rng = np.random.default_rng([k, existing, list(PLACES).index(places)])
    X = PLACES[places](rng, 7 + existing)
    weights = np.exp(rng.normal(size=7)) * (np.arange(7) != 4 + k)
    distance = "euclidean" if places == "plane" else "haversine"
    result = poor_start(X[:7], k, objective, sample_weight=weights, distance=distance, fixed=X[7:])
    best = optimum(result.problem)
    # Nothing bounds a radius beyond a quarter of the way round the Earth.
    expected = min(best, 10_000) if objective == "center" else best
    assert assert_sound(result, best) >= 0.97 * expected


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("places", ["plane", "pole"])
def test_a_proof_stopped_at_any_moment_verifies_and_holds_exactly(objective, places):
    rng = np.random.default_rng(1)
    X = PLACES[places](rng, 7)
    distance = "euclidean" if places == "plane" else "haversine"
    result = poor_start(X[:6], 3, objective, sample_weight=[1, 2.5, 0, 7, 1, 3], distance=distance, fixed=X[6:])
    proofs = list(proving(result, gap=0.02))
    for proof in proofs[:: 1 + len(proofs) // 4]:
        assert verify(proof.certificate()).lower_bound == proof.lower_bound
    assert proof.best.cost >= proof.lower_bound
    assert proofs[-1].best.cost == pytest.approx(optimum(result.problem), rel=0.021)
    assert np.array_equal(proofs[-1].best.sites[0], X[6])
    assert exact.holds(read(proofs[-1].certificate()))


@pytest.mark.parametrize(("objective", "d"), [("means", 2), ("means", 6), ("median", 2), ("median", 1)])
@pytest.mark.parametrize("k", [1, 2])
def test_a_whole_weight_is_that_many_copies(objective, d, k):
    X = np.random.default_rng(d).normal(size=(6, d))
    copies = [2, 1, 0, 3, 1, 1]
    best = brute.optimum(np.repeat(X, copies, axis=0), k, objective)
    assert assert_sound(poor_start(X, k, objective, sample_weight=copies), best, gap=1e-4) >= 0.9998 * best


@pytest.mark.parametrize(("objective", "d"), [("means", 2), ("means", 6), ("median", 2)])
@pytest.mark.parametrize("exponents", [(-6, 6), (-40, 40), (-320, 99), (-150, -149), (-323, -315), (98, 99)], ids=str)
@pytest.mark.parametrize(("k", "existing"), [(1, 0), (2, 0), (2, 1)])
def test_weights_of_any_range_prove_nothing_false(objective, d, exponents, k, existing):
    rng = np.random.default_rng([d, k])
    X = rng.normal(size=(6 + existing, d))
    weights = 10.0 ** rng.permutation(np.linspace(*exponents, 6))
    result = poor_start(X[:6], k, objective, sample_weight=weights, fixed=X[6:])
    assert_sound(result, optimum(result.problem), steps=100)


def test_a_row_that_outweighs_all_others_neither_stalls_nor_overflows_the_ascent():
    X = np.random.default_rng(0).normal(size=(7, 2))
    result = poor_start(X, 3, "median", sample_weight=[1e10, 1, 1, 1, 1, 1, 1])
    best = optimum(result.problem)
    assert assert_sound(result, best, steps=3_000, gap=0.02) >= 0.98 * best
    assert_sound(poor_start(X, 3, "median", sample_weight=[1e60, 1, 1, 1, 1, 1, 1]), best, steps=300)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_the_balance_at_any_site_is_below_the_weighted_optimum(scale):
    rng = np.random.default_rng(0)
    problem = make_problem(rng.normal(size=(6, 2)), 1, "median", sample_weight=scale * rng.random(6))
    values = [
        supported(problem, Evidence("balance", {"site": site})) for site in (*problem.X, *rng.normal(size=(99, 2)))
    ]
    assert 0 < max(values) <= optimum(problem)


@pytest.mark.parametrize("seed", range(3))
def test_the_weighted_sdp_closes_the_gap_with_cuts_and_branching(seed):
    rng = np.random.default_rng(seed)
    angles = np.arange(7) * 2 * np.pi / 7
    X = np.column_stack([np.cos(angles), np.sin(angles)])
    result = poor_start(X, 2 + seed % 2, "means", sample_weight=np.exp(0.2 * seed * rng.normal(size=7)) * 50)
    best = optimum(result.problem)
    bound = rising(branch_and_cut.bounds(Incumbent(result), 1e-4))[-1]
    assert 0.9999 * best <= bound.value <= supported(result.problem, bound.evidence()) * ROUNDING <= best
    assert "cuts" in bound.method


def test_anchors_let_the_sdp_take_fixed_sites():
    X = np.random.default_rng(2).normal(size=(8, 6))
    result = poor_start(X[:7], 3, "means", fixed=X[7:])
    best = optimum(result.problem)
    found = surrogates.anchored(lambda easier: branch_and_cut.bounds(easier, 1e-3), Incumbent(result), 1e-3)
    bound = rising(found)[-1]
    assert 0.98 * best <= bound.value <= supported(result.problem, bound.evidence()) * ROUNDING <= best


def many_rows(objective, distance, d=2):
    X = blobs(1_500, d, apart=3) * 3
    weights = np.exp(np.random.default_rng(0).normal(size=len(X)))
    return cluster(X, 3, objective, init="k-means++", sample_weight=weights, distance=distance, fixed=X[:1])


@pytest.mark.parametrize("objective", ["means", "median"])
@pytest.mark.parametrize("distance", ["euclidean", "haversine"])
def test_a_coreset_bounds_many_rows_closely(objective, distance):
    incumbent = Incumbent(many_rows(objective, distance))
    bound = rising(column_generation.bounds(incumbent, 0.04, np.eye(2)))[-1]
    assert "cells" in bound.evidence().arrays
    assert 0.96 * incumbent.cost <= bound.value <= supported(incumbent.problem, bound.evidence()) * ROUNDING
    assert bound.value <= incumbent.cost


@pytest.mark.parametrize(("objective", "distance", "d"), [("median", "haversine", 2), ("means", "euclidean", 6)])
def test_blocks_keep_the_weights_and_the_fixed_sites(objective, distance, d):
    result = many_rows(objective, distance, d)
    bound = rising(proof_methods._blocks(Incumbent(result), 0.1, 1, pools.inline(), once=True))[-1]
    assert bound.evidence().kind == "copied"
    assert 0 < bound.value <= supported(result.problem, bound.evidence()) * ROUNDING <= result.cost


def test_the_bound_without_limits_stands_in_and_is_called_loose(monkeypatch):
    monkeypatch.setattr(
        proof_methods, "METHODS", [m for m in proof_methods.METHODS if m.name.startswith(("relax", "column"))]
    )
    monkeypatch.setattr("explorer_core.solvers.search.search_methods.SEARCHES", ())
    problem = make_problem([0, 1, 2, 10], 2, max_size=2)
    *_, proof = islice(proving(Clustering.at(problem, np.array([[0.5], [6]]))), 1_000)
    assert (proof.result.cost, proof.lower_bound) == (32.5, pytest.approx(2, rel=1e-3))
    assert proof.verdict.endswith("The bound is loose, as it ignores the size limits.")
    assert verify(proof.certificate()).lower_bound == proof.lower_bound
    assert "loose" not in replace(proof, lower_bound=32.5).verdict
