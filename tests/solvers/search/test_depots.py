"""The global searches for free sites with weights, fixed sites and the globe."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import finish, last
from explorer_core.solvers.search.coreset import Coresets
from explorer_core.solvers.search.descent import descend, evaluate_sites
from explorer_core.solvers.search.flat_problem import FlatProblem
from explorer_core.solvers.search.kcenter_exact import narrowing
from tests import brute
from tests.solvers.test_lloyd import OBJECTIVES, places


@pytest.mark.parametrize(("objective", "site", "cost"), [("means", 2.5, 75), ("median", 0, 10), ("center", 5, 5)])
def test_two_weighted_points(objective, site, cost):
    result = cluster([0, 10], 1, objective, sample_weight=[3, 1])
    assert (result.sites.item(), result.cost) == (site, cost)


def test_a_site_between_two_places_stands_on_the_180th_meridian():
    result = cluster([[0, 179], [0, -179]], 1, "center", distance="haversine")
    assert np.abs(result.sites[0]) == pytest.approx([0, 180])
    assert result.cost == pytest.approx(111.195, abs=5e-4)


def test_a_site_among_places_round_a_pole_stands_on_it():
    result = cluster([[80, 0], [80, 120], [80, -120], [-60, 5]], 2, distance="haversine")
    assert result.sites[:, 0] == pytest.approx([90, -60])


def test_a_fixed_site_keeps_its_place_and_number():
    assert cluster([0, 1, 10, 11], 2, "median", fixed=[3]).cost == 6
    assert cluster([10, 11, 0, 1], 2, fixed=[3]).labels.tolist() == [1, 1, 0, 0]
    only_fixed = cluster([0, 1, 10, 11], 3, fixed=[99, 10, 0])
    assert (only_fixed.sizes.tolist(), only_fixed.cost) == ([0, 2, 2], 2)


@pytest.mark.parametrize(("objective", "on_rows", "n"), list(product(OBJECTIVES, [False, True], [9, 60])))
def test_a_whole_weight_is_that_many_copies(objective, on_rows, n):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, 2))
    weights = rng.integers(0, 4, size=n)
    weighted = cluster(X, 3, objective, on_rows, sample_weight=weights)
    copied = cluster(X.repeat(weights, axis=0), 3, objective, on_rows)
    assert weighted.cost == pytest.approx(copied.cost)
    assert weighted.steps[-1].cost == weighted.cost
    if objective != "center":  # which has many best clusterings
        assert weighted.labels.repeat(weights).tolist() == copied.labels.tolist()


def optimum(X, weights, fixed, objective, distance):
    """For two new sites: every way to share the rows among them and the fixed one."""
    combine = max if objective == "center" else sum

    @cache
    def cost(rows, is_fixed=False):
        if not rows:
            return 0
        copies = X[list(rows)].repeat(weights[list(rows)], axis=0)
        if is_fixed:
            return cluster(copies, 1, objective, init="random", distance=distance, fixed=fixed).cost
        if distance == "euclidean":
            return brute.optimum(copies, 1, objective)
        return cluster(copies, 1, objective, init="random", distance=distance).cost

    def subsets(rows):
        return (part for size in range(len(rows) + 1) for part in combinations(rows, size))

    def without(rows, part):
        return tuple(row for row in rows if row not in part)

    everything = tuple(range(len(X)))
    return min(
        combine([cost(left, True), cost(first), cost(without(without(everything, left), first))])
        for left in ([()] if fixed is None else subsets(everything))
        for first in subsets(without(everything, left))
    )


@pytest.mark.parametrize(("objective", "distance", "f"), list(product(OBJECTIVES, ["euclidean", "haversine"], [0, 1])))
def test_the_best_clustering_of_a_few_places_is_found(objective, distance, f):
    rng = np.random.default_rng(f)
    X = places(rng, [-1, 0, 1], 0.4, 7)
    weights = rng.integers(1, 5, size=6)
    fixed = X[6:] if f else None
    least = optimum(X[:6], weights, fixed, objective, distance)
    asked = {"objective": objective, "distance": distance, "fixed": fixed}
    assert cluster(X[:6], 2 + f, sample_weight=weights, **asked).cost == pytest.approx(least)
    too_many_to_try = X[:6].repeat(3, axis=0)
    assert cluster(too_many_to_try, 2 + f, sample_weight=weights.repeat(3) / 3, **asked).cost == pytest.approx(least)
    if objective == "center":
        problem = make_problem(np.vstack([X[:6], [-80, 0]]), 2 + f, sample_weight=[*weights, 0], **asked)
        cover = last(narrowing(problem, problem.with_fixed_sites(X[:2])))
        assert least * 0.999 < cover.lower <= least <= cover.cost * (1 + 1e-9) < least * 1.001


@pytest.mark.parametrize(("objective", "distance"), list(product(["means", "median"], ["euclidean", "haversine"])))
def test_a_coreset_costs_what_the_weighted_rows_cost(objective, distance):
    rng = np.random.default_rng(0)
    X = places(rng, [1, 0, 0], 1, 30_000)
    weights = rng.lognormal(9, 2, len(X))
    problem = make_problem(X, 4, objective, sample_weight=weights, distance=distance, fixed=X[:1])
    flattening = FlatProblem.of(problem, X[:4])
    coresets = Coresets(flattening, problem.assign(X[:4]), rng)
    scale = weights.mean() * flattening.unit**problem.objective.power
    for size, error in ((len(X), 1e-4), (5_000, 0.05)):
        _, point_set = finish(coresets.draw(size))
        found = finish(evaluate_sites(point_set, flattening.apply(X[[0, 5, 6, 7]]), 1e-6)).cost
        assert found * scale == pytest.approx(problem.cost(X[[0, 5, 6, 7]]), rel=error)


@pytest.mark.parametrize("objective", ["means", "median"])
def test_the_descent_on_the_globe_rests_where_the_arcs_balance(objective):
    rng = np.random.default_rng(0)
    X = np.vstack([places(rng, [1, 0, 0], 0.4, 20), places(rng, [-1, 2, 0], 0.4, 12)])
    problem = make_problem(X, 1, objective, distance="haversine")
    flattening = FlatProblem.of(problem, X[:1])
    _, point_set = finish(Coresets(flattening, problem.assign(X[:1]), rng).draw(len(X)))
    rested = finish(descend(point_set, flattening.apply(X[:1]), 1e-10))
    best = cluster(X, 1, objective, init="random", distance="haversine")
    assert problem.cost(flattening.undo(rested.sites)) == pytest.approx(best.cost, rel=1e-6)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_sample_keeps_a_few_heavy_places_and_an_idle_fixed_site(objective):
    rng = np.random.default_rng(0)
    towns = [places(rng, around, 0.01, n) for around, n in (([-1, 0, 0], 3), ([0, 0, 1], 11_000), ([0, 1, 0], 11_000))]
    X = np.vstack(towns)
    weights = np.r_[np.full(3, 1e4), np.ones(22_000)]
    result = cluster(X, 4, objective, sample_weight=weights, distance="haversine", fixed=[[-90, 0]])
    assert result.sizes.tolist() == [0, 3, 11_000, 11_000]


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_the_unit_of_weight_does_not_matter(scale):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 3))
    weights = rng.random(800)
    plain = cluster(X, 3, sample_weight=weights).cost
    assert cluster(X, 3, sample_weight=scale * weights).cost == pytest.approx(scale * plain, rel=1e-6, abs=0)


def test_a_fixed_site_outside_the_span_of_wide_rows():
    X = np.random.default_rng(0).normal(size=(15, 200))
    fixed = X[:1] + 0.1
    narrow = np.vstack([fixed, X]) @ np.linalg.qr(np.vstack([fixed, X]).T)[0]
    assert cluster(X, 3, fixed=fixed).cost == pytest.approx(cluster(narrow[1:], 3, fixed=narrow[:1]).cost)
