"""Center bounded by k-means on weighted witnesses: against brute force, the exact checker and tampering."""

from dataclasses import replace

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.checker.certificate import stated_problem
from explorer_core.checker.evidence import Rejected
from explorer_core.checker.evidence_kinds import supported
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs import budgets, center_by_means, kcenter_bound, proof_methods
from explorer_core.proofs.portfolio import Request
from tests.checker.cases import claiming, opened
from tests.checker.exact import bounds
from tests.checker.exact.reading import read
from tests.proofs.cases import blobs, rising
from tests.proofs.free_sites import optimum


@pytest.mark.parametrize("weights", [None, np.arange(8.0)])
def test_the_bound_is_below_the_optimum_and_both_checkers_reach_it(weights):
    result = cluster(blobs(8, 2), 2, "center", sample_weight=weights)
    bound = rising(center_by_means.bounds(Incumbent(result)))[-1]
    assert bound.value == pytest.approx(supported(result.problem, bound.evidence()), rel=1e-12)
    assert 0.7 * result.cost < bound.value <= optimum(result.problem)
    assert bounds.holds(read(claiming(result.problem, bound.value * (1 - 1e-9), bound.evidence())))


def test_too_few_different_rows_give_no_bound():
    assert not rising(center_by_means.bounds(Incumbent(cluster(np.eye(6)[[0, 1, 1, 0]], 2, "center"))))


def test_it_takes_a_turn_where_the_search_for_covers_leaves_a_gap(monkeypatch):
    monkeypatch.setattr(budgets, "covers_first", lambda seconds: 0)
    monkeypatch.setattr(kcenter_bound, "narrowing", lambda *_, **__: iter(()))
    result = cluster(blobs(20, 12), 3, "center")
    found = proof_methods.bounds(Incumbent(result), Request(1e-4, np.inf))
    assert rising(found)[-1].evidence().kind == "averaged"


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda rows, weights: (rows, -weights), "out of range"),
        (lambda rows, weights: (rows, 2 * weights), "out of range"),
        (lambda rows, weights: (rows[:2], weights[:2]), "too few"),
        (lambda rows, weights: (rows, weights[1:]), "wrong shape"),
    ],
)
def test_tampered_evidence_is_rejected(change, fault):
    claim = opened("averaged")
    rows, weights = change(claim.evidence.arrays["rows"], claim.evidence.arrays["weights"])
    with pytest.raises(Rejected, match=fault):
        supported(stated_problem(claim), replace(claim.evidence, arrays={"rows": rows, "weights": weights}))
