"""Certificates of coverage: both checkers accept honest ones, and no change to one makes a false claim pass."""

import io
from dataclasses import replace

import numpy as np
import pytest

from explorer_core import cluster, verify
from explorer_core.checker import certificate_reader
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.checker.evidence_kinds import supported
from explorer_core.problem.size_limits import SizeLimits
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs.certificate_writer import write
from explorer_core.proofs.prover import proving
from explorer_core.runtime.resumable import last
from tests import covering
from tests.checker.cases import claiming, opened
from tests.checker.exact import bounds
from tests.checker.exact.reading import read

CASES = {variant: covering.case(variant, 1, 14, reach=0.2) for variant in covering.VARIANTS}
CASES |= {f"tangled {seed}": covering.tangled(seed, 30, 12, 3) for seed in range(3)}


@pytest.mark.parametrize("name", CASES)
def test_a_fresh_certificate_holds_in_both_checkers(name):
    options, distances = CASES[name]
    certificate = last(proving(cluster(**options))).certificate()
    assert verify(certificate).lower_bound == pytest.approx(covering.by_brute_force(options, distances)[0], rel=1e-4)
    assert bounds.holds(read(certificate))


@pytest.mark.parametrize("name", CASES)
def test_no_tree_and_no_multipliers_prove_more_than_the_exact_checker_or_the_optimum(name):
    options, distances = CASES[name]
    problem = make_problem(**options)
    optimum = covering.by_brute_force(options, distances)[0]
    n, m = len(problem.X), len(problem.places)
    rng = np.random.default_rng(0)
    for _ in range(4):
        by_row, by_place, leaf = (rng.integers(n), -1), (-1, rng.integers(m)), (-1, -1)
        rows, places = np.array([by_row, by_place, by_place, leaf, leaf, leaf, leaf]).T
        leaves = [Evidence("leaf", {"prices": problem.weights * rng.choice([0.5, 1, 9], n)}) for _ in range(4)]
        evidence = Evidence("coverage", {"rows": rows, "places": places}, leaves)
        exact = read(claiming(problem, 0, evidence))
        assert supported(problem, evidence) <= bounds.bound(exact.problem, exact.evidence) + 1e-9 <= optimum + 1e-8


def _with_evidence(claim, parts=None, **arrays):
    evidence = claim.evidence
    return replace(claim, evidence=Evidence(evidence.kind, {**evidence.arrays, **arrays}, parts or evidence.parts))


def _with_prices(claim, change):
    return _with_evidence(
        claim, [Evidence("leaf", {"prices": change(p.arrays["prices"])}) for p in claim.evidence.parts]
    )


TAMPERED = {
    "another cost": lambda claim: replace(claim, radius=claim.radius + 1),
    "its radius does not go": lambda claim: replace(claim, radius=None),
    "radius does not go with its objective": lambda claim: replace(claim, objective="median"),
    "radius is out of range": lambda claim: replace(claim, radius=-claim.radius),
    "more than coverage is offered with": lambda claim: replace(
        claim, limits=SizeLimits(claim.sample_weight, 0.0, 99.0), labels=np.zeros(len(claim.X), dtype=int)
    ),
    "does not reach its bound": lambda claim: _with_prices(claim, lambda prices: prices / 2),
    "evidence does not reach": lambda claim: _with_prices(claim, lambda prices: 0 * prices + 1e6),
    "a multiplier is negative": lambda claim: _with_prices(claim, lambda prices: prices - 1),
    "a branch is missing": lambda claim: _with_evidence(claim, claim.evidence.parts[:-1]),
    "both a row and a place": lambda claim: _with_evidence(claim, places=0 * claim.evidence.arrays["places"]),
    "for another problem": lambda claim: replace(claim, evidence=replace(claim.evidence, kind="prices")),
}


@pytest.mark.parametrize("fault", TAMPERED)
def test_a_tampered_certificate_is_rejected(fault):
    claim = opened("coverage")
    assert len(claim.evidence.parts) > 1
    with pytest.raises(Rejected, match=fault):
        verify(write(TAMPERED[fault](claim)))


def test_a_plan_with_free_sites_is_rejected():
    certificate = last(proving(cluster(**CASES["rows"][0]))).certificate()
    claim = certificate_reader.read(io.BytesIO(certificate), len(certificate))
    with pytest.raises(Rejected, match="more than coverage is offered with"):
        verify(write(replace(claim, on_rows=False)))
