"""Local column generation for many free sites, against brute force, the plain version and both checkers."""

from dataclasses import replace

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.checker import box_bound
from explorer_core.checker.aggregates import aggregate
from explorer_core.checker.evidence import Allowance
from explorer_core.checker.evidence_kinds import supported
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs import proof_methods
from explorer_core.proofs.lagrangian import column_generation, many_sites
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.projection import costs_at
from explorer_core.solvers.search import local_columns
from tests.checker.cases import claiming
from tests.checker.exact import bounds
from tests.checker.exact.reading import read
from tests.proofs.cases import SHAPES, blobs
from tests.proofs.free_sites import optimum


def stated(X):
    weights = np.random.default_rng(0).lognormal(size=len(X))
    return {"flat": {}, "all": {"sample_weight": weights, "distance": "haversine", "fixed": X[:1]}}


def first_above(method, least):
    return next(bound for bound in method if bound.value > least)


@pytest.mark.parametrize(("objective", "extras"), [("means", "flat"), ("median", "flat"), ("median", "all")])
def test_the_bound_is_below_the_optimum_and_both_checkers_reach_it(objective, extras):
    X = 10 * blobs(6, 2)
    result = cluster(X, 3 if extras == "all" else 2, objective, **stated(X)[extras])
    bound = first_above(many_sites.bounds(Incumbent(result), 0), 0.8 * result.cost)
    assert bound.value * (1 - 1e-12) <= supported(result.problem, bound.evidence()) <= optimum(result.problem)
    assert bounds.holds(read(claiming(result.problem, bound.value * (1 - 1e-9), bound.evidence())))


@pytest.mark.parametrize("shape", sorted(set(SHAPES) - {"wide"}))
def test_awkward_rows_get_a_valid_bound(shape):
    result = cluster(SHAPES[shape](blobs(7, 2)), 2, "means")
    bound = first_above(many_sites.bounds(Incumbent(result), 0), 0.5 * result.cost)
    assert bound.value * (1 - 1e-12) <= supported(result.problem, bound.evidence()) <= optimum(result.problem)


@pytest.mark.parametrize(("objective", "extras"), [("means", "flat"), ("median", "all")])
def test_every_bound_from_a_coreset_on_is_one_that_the_checker_reaches(objective, extras):
    X = 20 * np.random.default_rng(0).random((450, 2))
    problem = make_problem(X, 8, objective, **stated(X)[extras])
    incumbent = Incumbent(Clustering.at(problem, X[:8]))
    found = list({bound.value: bound for bound in many_sites.bounds(incumbent, 0.02) if bound.value}.values())
    assert ["cells" in bound.evidence().arrays for bound in (found[0], found[-1])] == [True, False]
    assert all(bound.value * (1 - 1e-12) <= supported(problem, bound.evidence()) <= incumbent.cost for bound in found)
    assert 0 <= incumbent.gap(found[-1].value) <= 0.02


def test_it_reaches_the_plain_version_s_bound():
    result = cluster(blobs(80, 2), 10, "median")
    *_, plain = column_generation.bounds(Incumbent(result), 5e-3, np.eye(2), alone=False)
    *_, local = many_sites.bounds(Incumbent(result), 5e-3)
    assert local.value == pytest.approx(plain.value, rel=5e-3)


def test_raised_multipliers_do_not_raise_the_bound_past_the_optimum():
    result = cluster(blobs(7, 2), 2, "median")
    evidence = first_above(many_sites.bounds(Incumbent(result), 0), 0.9 * result.cost).evidence()
    [leaf] = evidence.parts
    for factor in (1.01, 1.2, 3):
        raised = replace(leaf, arrays={**leaf.arrays, "prices": factor * leaf.arrays["prices"]})
        assert supported(result.problem, replace(evidence, parts=[raised])) <= optimum(result.problem)


@pytest.mark.parametrize("objective", ["means", "median"])
@pytest.mark.parametrize("distance", ["euclidean", "haversine"])
def test_local_batches_give_what_the_whole_table_gives(objective, distance, monkeypatch):
    rng = np.random.default_rng(0)
    problem = make_problem(rng.uniform(-60, 60, (1_000, 2)), 50, objective, distance=distance)
    points, power = aggregate(problem, np.eye(2), None), problem.objective.power
    sites = points.means[:300]
    table = costs_at(sites, points.means, power, points.on_globe)
    multipliers = np.quantile(table, 0.02) * rng.uniform(0.5, 2, 1_000)

    pairs = finish(local_columns.near_pairs(points, power, sites, multipliers))
    sparse = np.full(table.shape, np.inf)
    sparse[pairs.places[pairs.owners], pairs.rows] = pairs.costs
    assert np.array_equal(sparse, np.where(table < multipliers, table, np.inf))

    boxes = points.boxes
    for _ in range(9):
        boxes = box_bound.halves(boxes)
    work = Allowance(1e12)
    local = np.hstack(list(box_bound.reduced_cost_bounds(points, power, multipliers, boxes, (), work)))
    assert 1e12 - work.left < len(boxes) * box_bound.work_per_box(points)
    monkeypatch.setattr(box_bound, "neighbourhoods", lambda part, among, _: [(part, among)])
    [whole] = box_bound.reduced_cost_bounds(points, power, multipliers, boxes)
    assert local == pytest.approx(np.array(whole), rel=1e-9)


def test_it_runs_only_for_many_free_sites_in_few_columns():
    [method] = [method for method in proof_methods.METHODS if method.name == "local column generation"]
    X, k = blobs(200, 5), local_columns.MANY_SITES
    assert method.applies(make_problem(X[:, :2], k, "median"))
    assert not method.applies(make_problem(X[:, :2], k - 1, "median"))
    assert not method.applies(make_problem(X, k, "median"))
    assert not method.applies(make_problem(X[:, :2], k, "median", outliers=3))
    assert not method.applies(make_problem(X[:, :2], k, "center"))
