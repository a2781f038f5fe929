"""Proofs for sites that keep to candidates, to a table's columns or to rows."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import eye_array, hstack, kron

from explorer_core import cluster, verify
from explorer_core.checker import evidence_kinds
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs import proof_methods
from explorer_core.proofs.portfolio import Request
from explorer_core.proofs.prover import proving
from explorer_core.runtime.resumable import last
from tests import places
from tests.checker.exact import bounds
from tests.checker.exact.reading import read


def poor(arguments):
    result = cluster(**arguments, init="random")
    return Clustering.at(result.problem, result.steps[0].sites)


def assert_every_bound_holds(result, best, gap=1e-5):
    """Without the fresh search that `prove` runs beside the methods. Gives the last evidence."""
    incumbent = Incumbent(result)
    highest = 0
    evidence = None
    for bound in proof_methods.bounds(incumbent, Request(gap, 10)):
        if bound.value > highest:
            highest = bound.value
            evidence = bound.evidence()
            assert highest * (1 - 1e-10) <= evidence_kinds.supported(result.problem, evidence) <= best * (1 + 1e-10)
        if incumbent.gap(highest) <= gap:
            break
    assert best * (1 - 2 * gap) <= highest
    assert incumbent.cost == pytest.approx(best, rel=2 * gap)
    return evidence


@pytest.mark.parametrize("form", places.FORMS)
@pytest.mark.parametrize("objective", places.OBJECTIVES)
def test_bounds_from_a_poor_start_rise_to_the_optimum(form, objective):
    for seed in range(8):
        arguments = places.tiny(form, objective, seed)
        assert_every_bound_holds(poor(arguments), places.optimum(arguments))


@pytest.mark.parametrize("form", places.FORMS)
@pytest.mark.parametrize("objective", places.OBJECTIVES)
def test_a_certificate_holds_for_both_checkers(form, objective):
    arguments = places.tiny(form, objective, 1 if objective == "means" else 7)
    certificate = last(proving(cluster(**arguments))).certificate()
    assert verify(certificate).gap <= 1e-4
    assert bounds.holds(read(certificate))


def shapeless(seed):
    """A table with no geometry, in which fractions of sites do better than whole ones."""
    rng = np.random.default_rng(seed)
    X = rng.random((40, 14)) * 30
    X = X.round() if seed % 2 else X
    X[:, 3:][rng.random((40, 11)) < 0.2] = np.inf
    arguments = {"X": X, "k": 4, "objective": "median", "distance": "precomputed"}
    return arguments | {"fixed": np.arange(int(seed % 3 == 0)), "sample_weight": rng.integers(4, size=40)}


def test_screened_branching_closes_the_gap_on_a_table():
    screened = []
    for seed in range(12):
        arguments = shapeless(seed)
        if "screens" in assert_every_bound_holds(poor(arguments), places.optimum(arguments)).arrays:
            screened.append(arguments)
    assert len(screened) >= 3
    for arguments in screened[:3]:
        assert bounds.holds(read(last(proving(cluster(**arguments))).certificate()))


def test_no_tree_and_no_screens_prove_more_than_the_optimum():
    rng = np.random.default_rng(0)
    for seed in range(200):
        arguments = shapeless(seed % 6)
        arguments |= {"X": arguments["X"][:5, :7], "sample_weight": None, "k": 2}
        problem = make_problem(**arguments)
        best = places.optimum(arguments | {"sample_weight": np.ones(5)})
        tree = {"rows": np.array([0, 1, -1, -1, -1]), "reaches": rng.random(5) * 30}
        screens = {"screens": rng.random((2, 5)) * 25, "cutoff": np.array(best * rng.uniform(0.5, 2))}
        leaves = [Evidence("leaf", {"prices": rng.random(5) * 25}) for _ in range(3)]
        assert evidence_kinds.supported(problem, Evidence("prices", tree | screens, leaves)) <= best


def test_a_screen_that_closes_every_place_proves_only_its_cutoff():
    problem = make_problem([[4, 9], [9, 4]], 1, "median", distance="precomputed")
    arrays = {"rows": np.array([0, -1, -1]), "reaches": np.array([5.0, 0, 0]), "screens": np.full((1, 2), 4.0)}
    leaves = [Evidence("leaf", {"prices": np.full(2, 1e6)})] * 2
    assert evidence_kinds.supported(problem, Evidence("prices", arrays | {"cutoff": np.array(7.0)}, leaves)) == 7
    assert evidence_kinds.supported(problem, Evidence("prices", arrays | {"cutoff": np.array(50.0)}, leaves)) == 13


@pytest.mark.parametrize(("weight", "bound"), [(1, 5), (0.5, 2.25)])
def test_a_bound_is_rounded_up_only_if_every_cost_is_whole(weight, bound):
    problem = make_problem([[5, 9]], 1, "median", distance="precomputed", sample_weight=[weight])
    leaves = [Evidence("leaf", {"prices": np.array([4.5])})]
    evidence = Evidence("prices", {"rows": np.array([-1]), "reaches": np.zeros(1)}, leaves)
    assert evidence_kinds.supported(problem, evidence) == pytest.approx(bound)
    assert evidence_kinds.supported(replace(problem, X=problem.X - 0.25), evidence) == pytest.approx(4.5 * weight)


def by_highs(table, weights, k, fixed_count):
    """The p-median problem's integer programme for a table (m, n) whose first places are open."""
    m, n = table.shape
    served_once = LinearConstraint(hstack([np.zeros((n, m)), kron(np.ones((1, m)), eye_array(n))]), 1, 1)
    only_if_open = LinearConstraint(hstack([-kron(eye_array(m), np.ones((n, 1))), eye_array(m * n)]), ub=0)
    is_site = np.arange(m + m * n) < m
    costs = np.concatenate([np.zeros(m), (table * weights).ravel()])
    limits = (np.arange(m + m * n) < fixed_count, 1)
    constraints = [served_once, only_if_open, LinearConstraint(is_site, k, k)]
    return milp(costs, constraints=constraints, integrality=is_site, bounds=limits, options={"mip_rel_gap": 0}).fun


@pytest.mark.parametrize("kept", [True, False])
@pytest.mark.parametrize("fixed_count", [0, 3])
def test_many_sites_agree_with_an_integer_programme(kept, fixed_count, monkeypatch):
    if not kept:
        monkeypatch.setattr("explorer_core.solvers.search.lagrangian_relaxation.pairs_are_kept", lambda *_: False)
    rng = np.random.default_rng(fixed_count)
    table = rng.random((30, 70))
    weights = rng.lognormal(size=70)
    arguments = {"X": table.T, "k": 12, "objective": "median", "distance": "precomputed", "sample_weight": weights}
    result = poor(arguments | {"fixed": np.arange(fixed_count)})
    assert_every_bound_holds(result, by_highs(table, weights, 12, fixed_count))


@pytest.mark.parametrize("kind", ["apart", "freed", "balance", "boxes", "blocks", "spectral", "anchored"])
@pytest.mark.parametrize("objective", places.OBJECTIVES)
def test_evidence_that_needs_geometry_is_rejected_on_a_table(kind, objective):
    for fixed in (None, [0]):
        problem = make_problem(np.eye(4), 2, objective, distance="precomputed", fixed=fixed)
        with pytest.raises(Rejected, match="for another problem"):
            evidence_kinds.supported(problem, Evidence(kind))
