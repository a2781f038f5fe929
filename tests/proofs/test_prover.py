"""The time limit, the verdict, and what goes in."""

import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

from explorer_core import InputError, cluster, prove, verify
from explorer_core.problem.verdict import CostTerms, verdict
from explorer_core.proofs import proof_methods
from explorer_core.proofs.portfolio import NO_BOUND
from explorer_core.proofs.prover import proving
from tests.proofs.cases import PROBLEMS, blobs, poor
from tests.support import ROOT


@pytest.fixture(scope="module")
def result():
    return cluster(blobs(40, 2), 3)


def test_the_time_limit_does_not_wait_for_a_step_that_hangs(result, monkeypatch):
    release, closed = threading.Event(), threading.Event()

    def hanging(*_):
        try:
            release.wait()
            yield replace(NO_BOUND, value=1.0)
        finally:
            closed.set()

    monkeypatch.setattr(proof_methods, "bounds", hanging)
    assert prove(result, seconds=0.3).lower_bound == 0
    release.set()
    assert closed.wait(60)


def test_no_time_gives_a_proof_of_nothing(result):
    proof = prove(result, seconds=0)
    assert (proof.lower_bound, proof.gap, proof.useful, proof.best) == (0, 1, False, result)
    assert proof.verdict == "There is no useful bound yet on the cost of a clustering into 3 groups."


def test_a_proof_stops_at_the_gap_asked_for_and_its_history_closes_in(result):
    *earlier, proof = proving(result, gap=0.05)
    assert proof.gap <= 0.05 < earlier[-1].gap
    seconds, costs, bounds = np.array(proof.history).T
    assert (np.diff(seconds) >= 0).all()
    assert (np.diff(bounds) >= 0).all()
    assert (costs[-1], bounds[-1]) == (proof.best.cost, proof.lower_bound)


@pytest.mark.parametrize(
    "arguments",
    [{"seconds": -1}, {"seconds": float("nan")}, {"seconds": "5"}, {"gap": 2}, {"gap": None}, {"scheduler": 8786}],
)
def test_bad_arguments_are_input_errors(result, arguments):
    with pytest.raises(InputError):
        prove(result, **arguments)


def test_only_a_clustering_can_be_proven(result):
    with pytest.raises(InputError, match="result of cluster"):
        prove(result.X)


@pytest.mark.parametrize(
    ("bound", "cheapest", "sentence"),
    [
        (99.99999, 100, "Optimal within 0.01%: no clustering into 3 groups can cost less than 99.999."),
        (98.7999, 100, "No clustering into 3 groups can be more than 1.3% cheaper: none can cost less than 98.799."),
        (90, 99.995, "No clustering into 3 groups can be more than 10% cheaper: none can cost less than 90."),
        (1, 80, "A cheaper clustering into 3 groups was found, at 80; there is no useful bound yet."),
    ],
)
def test_bounds_are_rounded_down_and_gaps_up(bound, cheapest, sentence):
    assert verdict(CostTerms("clustering into 3 groups"), 100, bound, cheapest) == sentence


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
def test_a_wide_table_gets_a_bound(objective, on_rows):
    proofs = proving(poor(blobs(30, 3_000), 2, objective, on_rows))
    proof = next(proof for proof in proofs if proof.lower_bound > 0.3 * proof.best.cost)
    assert verify(proof.certificate()).lower_bound == proof.lower_bound


@pytest.mark.parametrize("objective", ["median", "center"])
def test_distances_whose_squares_underflow_prove_nothing(objective):
    result = cluster(blobs(8, 2) * 1e-140, 2, objective, on_rows=True)
    assert [proof.lower_bound for proof in proving(result)][-1] == 0


def test_importing_loads_no_solver_and_no_pool():
    script = "import sys, explorer_core.proofs.prover; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "explorer_core.proofs.prover" in loaded
    assert not any(
        name in loaded for name in ("core.solvers", "core.relaxations", "joblib", "sklearn", "scipy.optimize")
    )
