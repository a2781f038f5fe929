"""The free median in many columns: the bound by secants against brute force, the exact checker and tampering."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_wine

from explorer_core import cluster, verify
from explorer_core.checker import secant_bound
from explorer_core.checker.certificate import stated_problem
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.checker.evidence_kinds import supported
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs.lagrangian import free_median, secants
from tests.checker.cases import claiming, opened
from tests.checker.exact import bounds
from tests.checker.exact.reading import read
from tests.proofs.cases import SHAPES, blobs
from tests.proofs.free_sites import optimum

X = blobs(8, 6)
STATED = {
    "plain": {},
    "weights": {"sample_weight": np.geomspace(0.1, 30, 8)},
    "a fixed site on a row": {"fixed": X[:1]},
    "an outlier": {"outliers": 1},
}


def least_cost(problem):
    if not problem.outliers:
        return optimum(problem)
    return min(optimum(problem.without_outliers().subset(np.delete(np.arange(8), row))) for row in range(8))


def exactly(problem, evidence):
    claim = read(claiming(problem, 0.0, evidence))
    return bounds.bound(claim.problem, claim.evidence)


@pytest.mark.parametrize("stated", STATED)
def test_the_bound_is_below_the_optimum_and_both_checkers_reach_it(stated):
    result = cluster(X, 2, "median", **STATED[stated])
    bound = next(bound for bound in secants.bounds(Incumbent(result), 0) if bound.value > 0.6 * result.cost)
    assert bound.value == supported(result.problem, bound.evidence())
    assert bound.value <= exactly(result.problem, bound.evidence()) <= least_cost(result.problem)


@pytest.mark.parametrize("shape", SHAPES)
def test_awkward_rows_get_a_valid_bound(shape):
    result = cluster(SHAPES[shape](blobs(8, 2)), 2, "median")
    assert (
        0
        < next(bound for bound in secants.bounds(Incumbent(result), 0) if bound.value).value
        <= optimum(result.problem)
    )


def test_weights_too_uneven_for_the_solver_give_no_false_bound():
    result = cluster(X, 2, "median", sample_weight=np.geomspace(1e-30, 1e30, 8))
    assert max(bound.value for bound in secants.bounds(Incumbent(result), 0)) <= result.cost


@pytest.mark.parametrize("seed", range(8))
def test_any_knots_and_multipliers_give_a_valid_bound(seed):
    rng = np.random.default_rng(seed)
    problem = make_problem(blobs(7, 5, seed=seed), 1 + seed % 2, "median", sample_weight=rng.uniform(1, 2, 7))
    knots = rng.uniform(0.6, 0.7, (2 + seed % 3, 7)).cumprod(axis=0)
    arrays = {"unit": np.array(2.0), "knots": knots, "pairs": rng.integers(3, size=21), "pair_step": np.array(0.03)}
    evidence = Evidence("secants", arrays)
    assert 0 < supported(problem, evidence) == pytest.approx(float(exactly(problem, evidence)), rel=1e-9)
    assert supported(problem, evidence) <= optimum(problem)


def test_the_hinges_lie_above_the_gain_and_touch_it_at_the_knots():
    knots = np.array([[5.0], [3], [3], [1]])
    r = np.linspace(0, 6, 61)
    hinges = (secant_bound.hinge_slopes(knots) * np.maximum(knots**2 - r**2, 0)).sum(axis=0)
    excess = hinges - np.maximum(5 - r, 0)
    assert excess.min() > -1e-14
    assert excess[[0, 10, 30, 50, 60]] == pytest.approx(0)


def test_the_gradient_for_the_knots_matches_finite_differences():
    result = cluster(blobs(40, 6), 3, "median")
    unit = result.cost / 40
    squared = ((result.problem.X[:, None] - result.problem.X) ** 2).sum(axis=2) / unit**2
    solver = secants._Solver(result, squared, unit)
    gains = secants._KnotGains(solver, 1.1 * solver.knots[1:])
    at = np.log(solver.knots[1:]).ravel()
    differences = [(gains(at + step)[0] - gains(at - step)[0]) / 2e-7 for step in 1e-7 * np.eye(len(at))]
    assert gains(at)[1] == pytest.approx(differences, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "change", "fault"),
    [
        ("knots", lambda knots: knots[::-1], "out of order"),
        ("knots", lambda knots: -knots, "too large or too small"),
        ("knots", lambda knots: knots * 1e200, "too large or too small"),
        ("knots", lambda knots: knots[:0], "levels"),
        ("knots", lambda knots: knots[:, 1:], "wrong shape"),
        ("pairs", lambda pairs: pairs - 1.0 - pairs.max(), "negative"),
        ("pair_step", lambda step: -step, "negative"),
        ("unit", lambda unit: 0 * unit, "too large or too small"),
    ],
)
def test_tampered_evidence_is_rejected(name, change, fault):
    claim = opened("secants")
    evidence = replace(claim.evidence, arrays={**claim.evidence.arrays, name: change(claim.evidence.arrays[name])})
    with pytest.raises(Rejected, match=fault):
        supported(stated_problem(claim), evidence)


def test_wine_is_proven_within_five_percent():
    wine = load_wine().data
    result = cluster((wine - wine.mean(axis=0)) / wine.std(axis=0), 3, "median")
    bound = next(bound for bound in free_median.bounds(Incumbent(result), 0.05) if bound.value > 0.95 * result.cost)
    assert verify(claiming(result.problem, bound.value * (1 - 1e-9), bound.evidence())).lower_bound > 0.95 * result.cost


def test_many_rows_have_a_bound_by_medoids_before_the_secants_give_theirs(monkeypatch):
    monkeypatch.setattr(free_median, "_SLOW_SECANTS", 50)
    monkeypatch.setattr(free_median, "_MEDOIDS_FIRST", np.inf)
    result = cluster(np.random.default_rng(0).normal(size=(60, 10)), 3, "median")
    methods = (bound.method for bound in free_median.bounds(Incumbent(result), 0) if bound.value > 0)
    assert next(methods) == "Lagrangian relaxation on rows, divided by √2"
    assert "SDP on secants of the distance" in methods
