"""No false proof from data of a wide range, or from numbers whose squares underflow."""

import numpy as np
import pytest

from explorer_core import cluster, verify
from explorer_core.checker import ball_cover
from explorer_core.checker.certificate import Certificate
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.checker.evidence_kinds import supported
from explorer_core.checker.float_errors import trusted
from explorer_core.problem.best_sites.enclosing_ball import Ball
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs.certificate_writer import write
from explorer_core.runtime.resumable import finish
from tests import brute
from tests.checker.cases import PROBLEMS, claiming, early_proof, over_boxes
from tests.checker.exact import problem as exact
from tests.support import shared

FAR_WITNESSES = np.array([1e15 + 32, 1e15 + 28, 1e15 + 32, 1e15 + 28, 10.97, 9.8, 10.64, 13.7, 1.85, 19.23])[:, None]


def optimum(problem):
    name = problem.objective.name
    if name == "median" and not problem.on_rows and problem.X.shape[1] > 1:
        return brute.optimum(problem.X, problem.k, name)  # by Newton's method, each cluster from its own first row
    return exact.optimum(exact.Problem(exact.numbers(problem.X.tolist()), problem.k, name, problem.on_rows))


def assert_proves_nothing_false(X, k, objective, on_rows):
    proof = early_proof(cluster(X, k, objective, on_rows))
    assert verify(proof.certificate()).lower_bound == proof.lower_bound
    problem = proof.result.problem
    assert proof.lower_bound <= trusted(supported(problem, proof._evidence()), problem) <= optimum(problem)


def test_witnesses_far_apart_are_not_moved_to_one_origin():
    result = cluster(FAR_WITNESSES, 5, "center", init=FAR_WITNESSES[[0, 4, 5, 6, 7]])
    assert verify(early_proof(result).certificate()).lower_bound <= 1.95
    witnesses = {"rows": np.arange(10), "radius": np.array(1.9998)}
    with pytest.raises(Rejected, match="can be covered"):
        verify(claiming(result.problem, 1.9998, Evidence("uncovered", witnesses)))


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
@pytest.mark.parametrize("exponent", [6, 9, 12, 14, 15, 16])
def test_groups_far_apart(objective, on_rows, exponent):
    rng = np.random.default_rng(exponent)
    X = 5 * rng.normal(size=(7, 1 + exponent % 2))
    X[:3] += 10.0**exponent
    assert_proves_nothing_false(X, 3, objective, on_rows)


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
@pytest.mark.parametrize("scale", [1e-160, 1e-120, 1e99])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_data_near_underflow_and_overflow(objective, on_rows, scale):
    X = np.random.default_rng(0).normal(size=(7, 1 if objective == "median" else 2)) * scale
    assert_proves_nothing_false(X, 2, objective, on_rows)


@pytest.mark.parametrize("exponent", range(6, 17))
def test_balls_cover_far_groups_at_the_optimum_and_not_below(exponent):
    for seed in range(3):
        X = 5 * np.random.default_rng([exponent, seed]).normal(size=(7, 2))
        X[:2] += 10.0**exponent
        least = float(optimum(make_problem(X, 3, "center")))
        assert finish(ball_cover.balls_cover(X, 3, least)) is not None
        assert finish(ball_cover.balls_cover(X, 3, least * (1 - 1e-8))) is None


@pytest.mark.parametrize("weights", [[5.0, -4.0], [7.0, 9.0], [np.nan, 1.0]])
def test_a_wrong_smallest_ball_rules_out_no_cover(weights, monkeypatch):
    def wrong(points, start):
        return Ball(points[0] + 99, np.array([0, len(points) - 1]), np.array(weights))

    X = np.random.default_rng(0).normal(size=(7, 2))
    least = float(optimum(make_problem(X, 2, "center")))
    monkeypatch.setattr(ball_cover, "smallest_ball", wrong)
    assert finish(ball_cover.balls_cover(X, 2, least)) is not None


def test_a_median_site_beside_a_row_proves_no_more_than_the_optimum():
    problem = make_problem([0] * 10 + [1] * 12, 1, "median")
    for site in np.geomspace(1e-165, 1e-145, 200):
        assert supported(problem, Evidence("balance", {"site": np.array([site])})) <= 10
    with pytest.raises(Rejected, match="does not reach"):
        verify(claiming(problem, 11.9999, Evidence("balance", {"site": np.array([2.6673105e-162])})))


def test_the_false_median_certificate_is_rejected():
    with pytest.raises(Rejected, match="does not reach"):
        verify(shared("awkward/false-median.cert"))


def test_a_row_beside_the_centre_of_a_box_gives_no_steeper_tangent():
    """The rows at `tiny` would balance the pull to the left, if each pulled a little harder than 1."""
    for tiny in np.geomspace(1e-162, 4e-162, 200):
        problem = make_problem([-1, 1, 1] + [-1 / 16] * 16 + [tiny] * 13, 1, "median")
        assert supported(problem, over_boxes(1, np.full(32, 3.0), levels=0)) <= 3.875


@pytest.mark.parametrize("objective", ["means", "median"])
@pytest.mark.parametrize("exponent", [-420, -380, 320])
def test_a_bound_over_boxes_scales_with_the_data(objective, exponent):
    problem = make_problem(np.random.default_rng(0).normal(size=(12, 2)), 2, objective)
    scaled = make_problem(problem.X * 2.0**exponent, 2, objective)
    factor = 2.0 ** (exponent * problem.objective.power)
    plain = supported(problem, over_boxes(2, np.ones(12), levels=6))
    assert plain > 0
    assert supported(scaled, over_boxes(2, np.full(12, factor), levels=6)) / factor == pytest.approx(plain, rel=1e-12)


def test_a_site_beside_a_row_is_not_on_it():
    X = np.array([[0.0], [1.0]])
    with pytest.raises(Rejected, match="not on a row"):
        verify(write(Certificate("median", True, 1.0, 0.0, X, np.array([[1e-170]]), Evidence("zero"))))
