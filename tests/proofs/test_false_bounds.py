"""A bound above a known cost is a fault, and a problem that no method knows has no bound."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from explorer_core import cluster, prove, sdp, verify
from explorer_core.checker import box_bound, lagrangian_bound, sdp_dual, secant_bound
from explorer_core.cli import main
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import FalseBound, Incumbent
from explorer_core.problem.objectives import MEANS, OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.problem.verdict import FAILED, NO_METHOD, CostTerms, verdict
from explorer_core.proofs import kcenter_bound, proof_methods
from explorer_core.proofs.decomposition import blocks
from explorer_core.proofs.decomposition.block_plans import Plan
from explorer_core.proofs.portfolio import NO_BOUND, BoundMethod
from explorer_core.proofs.prover import proving
from explorer_core.relaxations.sdp import admm
from explorer_core.runtime import pools
from tests.proofs.cases import PROBLEMS, blobs, poor


def multiply(monkeypatch, module, name, factor=2):
    formula = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: factor * formula(*arguments))


def only_method(monkeypatch, run):
    monkeypatch.setattr(proof_methods, "METHODS", (BoundMethod("a test's", lambda problem: True, run),))


@pytest.mark.parametrize(
    ("module", "formula", "objective", "d"),
    [
        (admm, "spectral_bound", "means", 6),
        (box_bound, "value", "median", 2),
        (lagrangian_bound, "value", "medoids", 2),
        (secant_bound, "value", "median", 6),
        (kcenter_bound, "supported", "center", 2),
    ],
)
def test_a_doubled_formula_fails_the_proof(monkeypatch, module, formula, objective, d):
    multiply(monkeypatch, module, formula)
    result = cluster(blobs(40, d), 3, objective)
    with pytest.warns(FalseBound, match="above a known cost"):
        *_, proof = proving(result)
    assert (proof.stop_reason, proof.verdict, proof.optimal) == ("failed", FAILED, False)
    assert proof.lower_bound == verify(proof.certificate()).lower_bound == 0
    assert not any(bound for _, _, bound in proof.history)


def test_a_failed_proof_fails_any_test_that_does_not_expect_it(monkeypatch):
    multiply(monkeypatch, lagrangian_bound, "value")
    with pytest.raises(FalseBound):
        list(proving(cluster(blobs(40, 2), 3, "medoids")))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_command_line_reports_a_failed_proof(monkeypatch, tmp_path, capsys):
    multiply(monkeypatch, lagrangian_bound, "value")
    np.savetxt(tmp_path / "points.csv", blobs(40, 2), delimiter=",", header="x,y", comments="")
    assert main(["fit", str(tmp_path / "points.csv"), "-k", "3", "--objective", "medoids", "--prove", "600"]) == 1
    printed = capsys.readouterr()
    assert FAILED in printed.out
    assert FAILED in printed.err


def test_a_doubled_formula_fails_the_sdp(monkeypatch):
    multiply(monkeypatch, admm, "spectral_bound")
    with pytest.warns(FalseBound):
        relaxed = sdp(blobs(40, 2), 3)
    assert (relaxed.failed, relaxed.lower_bound, relaxed.tight) == (True, 0, False)


def test_a_cheaper_clustering_found_later_refutes_an_accepted_bound(monkeypatch):
    result = poor(blobs(40, 2), 3, "means", False)

    def just_under_the_start(incumbent, request):
        yield replace(NO_BOUND, value=0.9 * result.cost)

    only_method(monkeypatch, just_under_the_start)
    with pytest.warns(FalseBound):
        *earlier, proof = proving(result)
    assert earlier[-1].lower_bound > proof.best.cost
    assert (proof.failed, proof.lower_bound) == (True, 0)


def test_one_block_above_its_own_cost_is_a_fault_though_the_sum_is_not():
    result = cluster(blobs(128, 2), 2)
    factors = iter([1.01, 0.1, 0.1, 0.1])

    def first_too_high(block, gap):
        yield replace(NO_BOUND, value=block.cost * next(factors))

    with pytest.raises(FalseBound):
        list(blocks.bounds(result, 0.05, 0, Plan(first_too_high, lambda rows: 1, 32, 32), pools.inline(), once=True))


def test_a_blocks_instant_bound_is_checked_too(monkeypatch):
    multiply(monkeypatch, sdp_dual, "pca_bound")
    result = cluster(blobs(256, 12), 2)
    with pytest.raises(FalseBound):
        next(
            b
            for b in blocks.bounds(result, 0.05, 0, proof_methods.block_plan(result.problem), pools.inline())
            if b.value
        )


def test_rounding_alone_is_no_fault():
    incumbent = Incumbent(cluster(blobs(9, 2), 2))
    incumbent.accept(incumbent.cost * (1 + 1e-12))
    with pytest.raises(FalseBound):
        incumbent.accept(incumbent.cost * (1 + 1e-8))
    assert verdict(CostTerms("clustering"), 10, 10.001, 10) == verdict(CostTerms("clustering"), 12, 11, 10) == FAILED


@pytest.mark.parametrize("on_rows", [False, True])
def test_a_new_objective_gets_no_bound(on_rows):
    X = blobs(30, 2)
    cubes = replace(MEANS, name="cubes", power=3)
    proof = prove(Clustering.at(Problem(X, 3, cubes, on_rows), X[:3]), seconds=600)
    assert (proof.lower_bound, proof.stop_reason, proof.verdict) == (0, "no method", NO_METHOD)


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
@pytest.mark.parametrize(("n", "d", "k"), [(9, 2, 1), (9, 2, 3), (9, 7, 3), (10**5, 2, 3)])
def test_a_new_field_of_the_problem_shuts_out_every_method(objective, on_rows, n, d, k):
    @dataclass(frozen=True, eq=False)
    class Extended(Problem):
        novelty: float | None = None

    problem = Extended(np.zeros((n, d)), k, OBJECTIVES[objective], on_rows)
    assert proof_methods.any_applies(problem)
    assert not proof_methods.any_applies(replace(problem, novelty=1.0))


def test_a_proof_says_why_it_stopped(monkeypatch):
    result = cluster(blobs(40, 2), 3)
    *earlier, proof = proving(result)
    assert {state.stop_reason for state in earlier} == {"interrupted"}
    assert proof.stop_reason == "gap reached"
    assert prove(result, seconds=0).stop_reason == "time up"

    def weak(incumbent, request):
        yield replace(NO_BOUND, value=result.cost / 2)

    only_method(monkeypatch, weak)
    *_, proof = proving(result)
    assert proof.stop_reason == "methods exhausted"
