"""Meilă's theorem as the checker applies it, and claims of agreement that it must reject."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from explorer_core import cluster, verify
from explorer_core.analysis.uniqueness.agreement_prover import agreeing
from explorer_core.checker import agreement_bound
from explorer_core.checker.certificate_reader import read
from explorer_core.checker.evidence import Allowance, Evidence, Rejected
from explorer_core.problem.problem import Problem
from explorer_core.proofs.certificate_writer import write

UNEVEN = np.repeat([0, 1], [20, 80])
X = np.array([[0.0, 0], [1, 0], [0, 2], [20, 0], [21, 1], [22, 0]])


@cache
def honest():
    data = next(state for state in agreeing(cluster(X, 2)) if state.proven).certificate()
    return read(io.BytesIO(data), len(data))


def claiming(**changes):
    return write(replace(honest(), agreement=replace(honest().agreement, **changes)))


def test_the_largest_group_sets_the_share_and_the_smallest_the_condition():
    problem = Problem(np.zeros((100, 1)), 2)
    assert agreement_bound.kept_share(problem, UNEVEN, 0.11) == 0.92  # 8.8 rows may move
    assert agreement_bound.kept_share(problem, UNEVEN, 0.249) == 0.81
    assert agreement_bound.kept_share(problem, UNEVEN, 0.25 - 1e-13) == 0  # too close to tell from equality
    assert agreement_bound.kept_share(problem, UNEVEN, 0.3) == 0


def test_weight_need_not_move_in_whole_rows():
    problem = Problem(np.zeros((100, 1)), 2, sample_weight=np.where(UNEVEN, 1.0, 6.0))
    assert agreement_bound.kept_share(problem, UNEVEN, 0.11) == pytest.approx(1 - 0.11 * 0.6)


def test_a_negative_drift_is_a_fault():
    with pytest.raises(Rejected, match="bound above the cost"):
        agreement_bound.kept_share(Problem(np.zeros((100, 1)), 2), UNEVEN, -1e-6)


def test_a_bound_near_underflow_limits_no_drift():
    problem = Problem(X, 2)
    assert agreement_bound.most_drift(problem, 3.0, 4.0, 2.0) == pytest.approx(0.5)
    assert agreement_bound.most_drift(problem, 3e-270, 4e-270, 2e-270) == np.inf


def test_no_evidence_supports_no_share():
    assert verify(claiming(share=0.0, evidence=Evidence("zero"))).agreement == 0
    with pytest.raises(Rejected, match="does not reach its share"):
        verify(claiming(evidence=Evidence("zero")))


@pytest.mark.parametrize("changes", [{"within": -1e-3}, {"within": np.inf}, {"share": -0.5}, {"share": 1.5}])
def test_a_claim_out_of_range_is_rejected(changes):
    with pytest.raises(Rejected, match="agreement is out of range"):
        verify(claiming(**changes))


@pytest.mark.parametrize("penalty", [0.0, -1.0, 1e300])
def test_a_penalty_out_of_range_is_rejected(penalty):
    evidence = honest().agreement.evidence
    with pytest.raises(Rejected, match="penalty is out of range"):
        verify(claiming(evidence=replace(evidence, arrays={**evidence.arrays, "penalty": np.array(penalty)})))


@pytest.mark.parametrize(
    ("problem", "fault"),
    [
        (Problem(X, 3), "groups is empty"),
        (Problem(X, 2, distance="haversine"), "another problem"),
        (Problem(X, 2, distance="precomputed"), "another problem"),
    ],
)
def test_the_evidence_is_only_for_full_groups_in_euclidean_space(problem, fault):
    with pytest.raises(Rejected, match=fault):
        agreement_bound.supported_share(
            problem, honest().labels, honest().cost, honest().agreement.evidence, Allowance()
        )
