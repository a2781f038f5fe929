"""Each method on its own, against brute force and an independent solver."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import eye, hstack, kron
from scipy.spatial.distance import cdist

from explorer_core import cluster
from explorer_core.checker import box_bound
from explorer_core.checker.aggregates import aggregate
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.evidence_kinds import MEDOID_FACTOR
from explorer_core.checker.lagrangian_bound import Branch, allowed, restricted
from explorer_core.problem.cost_table import CostTable
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.objectives import MEANS, MEDIAN, OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.proofs import kcenter_bound, proof_methods
from explorer_core.proofs.lagrangian import column_generation, free_median, p_median
from explorer_core.proofs.portfolio import Request
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.projection import principal_axes, project
from explorer_core.solvers.search.coreset import refined
from tests.brute import optimum
from tests.problems import clustering_at
from tests.proofs.cases import blobs, checked, poor, rising
from tests.support import points


def on_rows_by_highs(X, k, power, whole):
    """The usual integer programme, or its relaxation: n fractions of sites, then n × n assignments."""
    n, ones = len(X), np.ones((1, len(X)))
    constraints = [
        LinearConstraint(np.r_[np.ones(n), np.zeros(n * n)], k, k),
        LinearConstraint(hstack([0 * eye(n), kron(eye(n), ones)]), 1, 1),
        LinearConstraint(hstack([-kron(ones.T, eye(n)), eye(n * n)]), ub=0),
    ]
    costs = np.r_[np.zeros(n), cdist(X, X).ravel() ** power]
    return milp(
        costs,
        constraints=constraints,
        integrality=np.r_[np.full(n, whole), np.zeros(n * n)],
        options={"mip_rel_gap": 0},
    ).fun


def rings(seed):
    """Points about equally far from each other, where fractions of sites do better than whole ones."""
    return np.random.default_rng(seed).normal(size=(22, 12)) * 0.1 + np.random.default_rng(seed).integers(
        2, size=(22, 12)
    )


@pytest.mark.parametrize("objective", ["median", "means"])
def test_branching_closes_a_gap_that_no_multipliers_can(objective):
    power, branched = OBJECTIVES[objective].power, 0
    for seed in range(8):
        X = rings(seed)
        best, relaxed = optimum(X, 3, objective, True), on_rows_by_highs(X, 3, power, whole=False)
        result = poor(X, 3, objective, True)
        found = rising(p_median.bounds(Incumbent(result), 1e-5))
        assert best * (1 - 2e-5) <= found[-1].value <= best
        assert checked(result, found[-1].evidence()) == pytest.approx(found[-1].value, rel=1e-12)
        assert rising(p_median.bounds(Incumbent(result), 1e-5, branch=False))[-1].value <= relaxed * (1 + 1e-7)
        branched += relaxed < best * (1 - 1e-3)
    assert branched


def test_a_branch_on_rows_keeps_exactly_the_clusterings_on_its_side():
    X = blobs(9, 2)
    table, triples = cdist(X, X), np.array(list(combinations(range(9), 3)))
    for row, near in product(range(9), (True, False)):
        path = (Branch(row, np.median(table[row]) * 1.001, near),)
        inside = (table[triples, row].min(axis=1) <= path[0].reach) == near
        usable = np.isin(
            triples, allowed(CostTable(Problem(X, 3, OBJECTIVES["median"], True)), np.arange(len(X)), path[0])
        ).all(axis=1)
        totals = np.where(usable, restricted(table.copy(), path)[triples].min(axis=1).sum(axis=1), np.inf)
        assert totals == pytest.approx(np.where(inside, table[triples].min(axis=1).sum(axis=1), np.inf))


def pentagons(seed):
    """Two rings of five, far apart. Five sites serve them best as ten halves, each between two neighbours."""
    angles = np.arange(5) * 2 * np.pi / 5
    rings = np.c_[np.cos(angles), np.sin(angles)] + np.random.default_rng(seed).normal(size=(2, 5, 2)) * 0.02
    return rings[0], rings[1] + [8, 0]


def test_each_branch_for_free_sites_bounds_the_clusterings_in_it(monkeypatch):
    monkeypatch.setattr(column_generation, "MAX_LEAVES", 8)
    X = np.vstack(pentagons(0))
    result = cluster(X, 5)
    tree = column_generation._FreeSites(Incumbent(result), 1e-2, np.eye(2), alone=True)
    bound = rising(tree.bounds())[-1]
    assert len(bound.evidence().parts) > 1
    assert bound.value * (1 - 1e-12) <= checked(result, bound.evidence()) <= result.cost
    # The means of runs of neighbours: the cheap clusterings, which a bound that is too high would pass first.
    runs = [X[ring + (np.arange(length) + first) % 5] for ring in (0, 5) for first in range(5) for length in (1, 2, 3)]
    table = cdist([run.mean(axis=0) for run in runs], X, "sqeuclidean")
    served = table[np.array(list(combinations(range(30), 5)))].min(axis=1)
    homes = np.zeros(len(served))
    for leaf in tree.leaves:
        inside = np.all([(served[:, branch.row] <= branch.reach) == branch.near for branch in leaf.path], axis=0)
        assert leaf.bound <= served[inside].sum(axis=1).min(initial=np.inf)
        homes += inside
    assert (homes == 1).all()


def test_branching_closes_the_gap_for_free_sites_too():
    bound = rising(column_generation.bounds(Incumbent(cluster(points("ruspini"), 8)), 1e-4, np.eye(2)))[-1]
    assert bound.method == "Lagrangian relaxation with branching"
    assert 0.9999 * 6149.639 <= bound.value <= 6149.6391


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("near", [False, True])
def test_a_branch_takes_from_a_box_only_what_no_site_in_it_may_save(power, near):
    rng = np.random.default_rng(0)
    cells, prices = aggregate(Problem(rng.normal(size=(6, 2)), 1), np.eye(2), None), rng.random(6) + 3
    path, low = (Branch(2, 0.6, near), Branch(4, 1.5, not near)), rng.normal(size=(300, 2))
    part = np.stack([low, low + rng.random((300, 2)) * 0.4], axis=1)
    ceilings, unbranched = (
        -next(box_bound.reduced_cost_bounds(cells, power, prices, part, on))[0] for on in (path, ())
    )
    assert (ceilings <= unbranched + 1e-12).all()
    assert (ceilings < unbranched - 1).sum() > 30
    for box, ceiling in zip(part, ceilings, strict=True):
        table = cdist(box[0] + (box[1] - box[0]) * rng.random((60, 2)), cells.means) ** power
        served, avoided = sorted(path, key=lambda branch: not branch.near)
        table[table[:, served.row] > served.reach, served.row] = np.inf
        table = table[table[:, avoided.row] > avoided.reach]
        assert np.maximum(prices - table, 0).sum(axis=1).max(initial=0) <= ceiling + 1e-12


def test_medoids_agree_with_an_integer_programme():
    X = np.random.default_rng(3).random((50, 2))
    bound = rising(p_median.bounds(Incumbent(poor(X, 7, "median", True)), 1e-5))[-1]
    assert bound.value <= on_rows_by_highs(X, 7, 1, whole=True) <= bound.value * (1 + 2e-5)


def test_bounds_are_the_same_without_a_table_of_costs(monkeypatch):
    result = cluster(blobs(120, 3), 4, "medoids")
    kept = rising(p_median.bounds(Incumbent(result), 1e-4))[-1].value
    monkeypatch.setattr("explorer_core.problem.cost_table._KEPT", 0)
    assert rising(p_median.bounds(Incumbent(result), 1e-4))[-1].value == pytest.approx(kept, rel=1e-4)


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("count", [None, 3, 25])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_no_site_in_a_box_saves_more_than_its_ceiling(power, count, d):
    rng = np.random.default_rng(d)
    X, axes = rng.normal(size=(200, d)), np.eye(d)
    X = project(X, axes)
    labels = None if count is None else finish(refined(X, np.zeros(200, dtype=int), count))[0]
    cells = aggregate(Problem(X, 1, MEANS if power == 2 else MEDIAN), axes, labels)
    of = np.arange(200) if labels is None else labels
    prices = rng.random(len(cells.means)) * 2
    own = prices[of] + (((X - cells.means[of]) ** 2).sum(axis=1) if power == 2 else 0)
    for size in (3, 0.3, 1e-3):
        low = rng.normal(size=(30, d)) * 1.5
        part = np.stack([low, low + size * rng.random((30, d))], axis=1)
        together = np.concatenate([-low for low, _ in box_bound.reduced_cost_bounds(cells, power, prices, part)])
        for box, ceiling in zip(part, together, strict=True):
            sites = box[0] + (box[1] - box[0]) * np.vstack([rng.random((30, d)), rng.integers(2, size=(10, d))])
            assert np.maximum(own - cdist(sites, X) ** power, 0).sum(axis=1).max() <= ceiling + 1e-9
            # The checker meets the boxes in other company than the prover did.
            assert -next(box_bound.reduced_cost_bounds(cells, power, prices, box[None]))[0] == pytest.approx(ceiling)


@pytest.mark.parametrize("objective", ["means", "median"])
def test_cells_bound_many_rows_closely(objective):
    result = cluster(blobs(3_000, 2), 3, objective)
    bound = rising(column_generation.bounds(Incumbent(result), 0.02, principal_axes(result.X, 2)))[-1]
    assert "cells" in bound.evidence().arrays
    assert 0.98 * result.cost <= bound.value <= result.cost
    assert checked(result, bound.evidence()) == pytest.approx(bound.value, rel=1e-12)


@pytest.mark.parametrize("objective", ["means", "median"])
def test_axes_that_lengthen_distances_gain_nothing(objective):
    result = cluster(blobs(7, 1), 2, objective)
    bound = rising(column_generation.bounds(Incumbent(result), 1e-3, np.ones((1, 2))))[-1]
    assert checked(result, bound.evidence()) <= optimum(result.X, 2, objective)


def test_one_far_row_hides_no_axis_and_a_flat_needs_none():
    X = blobs(9, 3)
    assert principal_axes(np.vstack([X, [[1e8, 2e8, 0]]]), 4).shape == (3, 3)
    assert principal_axes(X[:, :1] * [1.0, 2.0, -3.0], 4).shape == (3, 1)


def test_the_best_row_costs_at_most_root_two_times_the_median():
    rng = np.random.default_rng(0)
    for _ in range(40):
        X = rng.standard_cauchy(size=(rng.integers(2, 9), rng.integers(1, 9)))
        assert MEDOID_FACTOR * optimum(X, 1, "medoids") <= optimum(X, 1, "median")
    simplex = np.eye(200)  # where it is nearly reached, so that no larger factor is valid
    assert MEDOID_FACTOR * 199 * np.sqrt(2) == pytest.approx(cluster(simplex, 1, "median").cost, rel=3e-3)


def test_the_free_median_has_a_bound_in_many_dimensions():
    result = cluster(blobs(100, 40), 3, "median")
    bound = rising(free_median.from_medoids(result))[-1]
    assert 0.85 * result.cost < bound.value <= checked(result, bound.evidence()) * (1 + 1e-12) < result.cost


def test_any_site_gives_a_valid_balance():
    X = blobs(8, 5)
    best, result = optimum(X, 1, "median"), cluster(X, 1, "median")
    for site in (*X, *(result.sites + np.random.default_rng(0).normal(size=(30, 5)) * np.logspace(-4, 1, 30)[:, None])):
        assert checked(result, Evidence("balance", {"site": site})) <= best


@pytest.mark.parametrize("rows", [False, True])
def test_center_is_proven_from_a_few_of_many_rows(rows):
    result = cluster(blobs(5_000, 2), 3, "center", rows, init="farthest")
    incumbent = Incumbent(result)
    found = rising(kcenter_bound.bounds(incumbent, 1e-3))
    best = incumbent.cost
    assert best / 2 * (1 - 1e-9) <= found[0].value * (2 if rows else 1)
    assert 0.999 * best <= found[-1].value == checked(result, found[-1].evidence()) <= best
    assert len(found[-1].evidence().arrays["rows"]) < 100


def test_center_shows_no_bound_that_verify_would_find_too_laborious(monkeypatch):
    monkeypatch.setattr(kcenter_bound, "WORK", 0)
    monkeypatch.setattr(kcenter_bound, "WORK_PER_BYTE", 0)
    assert [
        bound.evidence().kind
        for bound in rising(kcenter_bound.bounds(Incumbent(cluster(blobs(60, 2), 3, "center")), 1e-3))
    ] == ["apart"]


@pytest.mark.parametrize("objective", ["means", "median"])
def test_sites_on_rows_take_a_free_bound_when_there_are_too_many_rows(objective):
    X = blobs(80_000, 1)
    result = clustering_at(X, np.sort(X, axis=0)[[20_000, 60_000]], objective, True)
    assert p_median.seconds_needed(result.problem) == np.inf
    incumbent = Incumbent(result)
    bounds = proof_methods.bounds(incumbent, Request(0.01, 3))
    bound = next(bound for bound in bounds if bound.value > 0.3 * result.cost)
    bounds.close()
    assert incumbent.best is result
    assert bound.value == pytest.approx(checked(result, bound.evidence()))
