"""The objective coverage: its search and its proof, against brute force and an integer programme."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, cluster, verify
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs.coverage_tree import CoverageTree
from explorer_core.proofs.prover import proving
from explorer_core.runtime.resumable import last
from explorer_core.solvers.coverage import cover_table, coverage_search
from tests import covering
from tests.support import shared

variants = pytest.mark.parametrize("variant", covering.VARIANTS)


@variants
@pytest.mark.parametrize(("seed", "reach"), [(0, 0.2), (1, 0.35), (2, 0.7)])
def test_a_small_problem_gets_the_best_cover_and_then_the_shortest_trips(variant, seed, reach):
    options, distances = covering.case(variant, seed, 14, reach=reach)
    result = cluster(**options)
    found = result.cost, result.distances @ result.problem.weights
    assert found == pytest.approx(covering.by_brute_force(options, distances))


@variants
@pytest.mark.parametrize("seed", [0, 1])
def test_search_and_proof_meet_at_the_optimum_of_the_integer_programme(variant, seed):
    options, distances = covering.case(variant, seed, 120, k=7, reach=0.18)
    optimum = covering.by_integer_programme(options, distances)
    result = cluster(**options)
    assert result.cost == pytest.approx(optimum)
    proof = last(proving(result))
    assert proof.optimal
    assert verify(proof.certificate()).lower_bound == proof.lower_bound <= optimum * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_every_bound_on_the_way_from_a_poor_plan_is_valid(seed):
    options, distances = covering.tangled(seed, 50, 24, 5)
    optimum = covering.by_integer_programme(options, distances)
    problem = make_problem(**options)
    tree = CoverageTree(Incumbent(Clustering.at(problem, problem.places[:5])), 1e-6)
    values = [bound.value for bound in tree.bounds()]
    assert len(tree.leaves) > 1
    assert values == sorted(values)
    assert optimum * (1 - 2e-6) <= values[-1] <= optimum * (1 + 1e-9)
    assert tree.incumbent.cost == pytest.approx(optimum)


def test_where_all_are_covered_no_swap_shortens_the_trips():
    options, distances = covering.case("rows", 0, 60, k=4, reach=0.6)
    result = cluster(**options)
    assert result.cost == 0
    for j in range(4):
        others = distances[:, np.delete(result.site_indices, j)].min(axis=1)
        trips = np.minimum(distances, others[:, None])
        assert trips[:, trips.max(axis=0) <= 0.6].sum(axis=0).min() == pytest.approx(result.distances.sum())


@pytest.mark.parametrize(("radius", "cost"), [(0.3, 1), (0.3 * (1 - 1e-8), 3)])
def test_a_row_at_exactly_the_radius_is_covered_whatever_the_rounding(radius, cost):
    result = cluster([0.1, 0.4, 0.7, 5], 1, "coverage", radius=radius)  # as floats, 0.4 − 0.1 > 0.3 > 0.7 − 0.4
    checked = verify(last(proving(result)).certificate())
    assert result.cost == checked.cost == cost
    assert checked.gap < 1e-8


def test_a_row_with_no_route_to_the_chosen_sites_is_uncovered():
    table = np.array([[1, np.inf], [2, np.inf], [np.inf, 1]])
    result = cluster(table, 1, "coverage", distance="precomputed", radius=5)
    assert (result.cost, result.sites.tolist()) == (1, [[0]])
    assert (result.sizes.tolist(), result.loads.tolist()) == ([2], [2])
    assert cluster(table, 1, "coverage", distance="precomputed", radius=5, init=[1]).cost == 1
    assert verify(last(proving(result)).certificate()).gap < 1e-8


def test_existing_sites_alone_are_proven_too():
    result = cluster([0, 1, 5, 9], 1, "coverage", radius=1, fixed=[0])
    assert verify(last(proving(result)).certificate()).lower_bound == pytest.approx(2)


def test_a_start_is_improved_by_swaps():
    options, _ = covering.case("rows", 0, 60)
    result = cluster(**options, init=options["X"][:3])
    assert np.array_equal(result.steps[0].sites, options["X"][:3])
    assert result.cost < result.steps[0].cost


def test_a_search_with_no_time_gives_its_first_plan():
    options, distances = covering.case("rows", 0, 60)
    result = cluster(**options, seconds=0)
    assert result.stop_reason == "interrupted"
    assert result.cost == (distances[:, result.site_indices].min(axis=1) > options["radius"]).sum()


def test_a_table_too_large_to_hold_is_sampled_and_says_so(monkeypatch):
    options, distances = covering.case("rows", 0, 400)
    best = cluster(**options).cost
    monkeypatch.setattr(cover_table, "MOST_PAIRS", 1000)
    monkeypatch.setattr(coverage_search, "_SAMPLED_ROWS", 300)
    monkeypatch.setattr(coverage_search, "_SAMPLED_PLACES", 100)
    result = cluster(**options)
    assert result.notes == (coverage_search.SAMPLED,)
    assert result.cost == (distances[:, result.site_indices].min(axis=1) > options["radius"]).sum() <= 1.2 * best
    assert last(islice(proving(result), 5)).stop_reason == "no method"


@pytest.mark.parametrize(("west", "share", "ceiling"), [(-180, 0.6996, "69.96%"), (-12, 0.7313, "73.14%")])
def test_five_sites_bring_seven_in_ten_portuguese_within_30_km(west, share, ceiling):
    towns = pd.read_csv(shared("location/portugal.csv"), index_col="name").query(f"longitude > {west}")
    places, people = towns[["latitude", "longitude"]], towns.population
    today = places.loc[["Coimbra", "Setúbal"]]
    result = cluster(places, 5, "coverage", radius=30, distance="haversine", sample_weight=people, fixed=today)
    assert 1 - result.cost / people.sum() == pytest.approx(share, abs=5e-5)
    verdict = verify(last(proving(result)).certificate()).verdict
    assert verdict.startswith("Optimal: no clustering into 5 groups with the 2 existing sites and new sites on rows")
    assert verdict.endswith(f" can bring more than {ceiling} of the weight within 30 km.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radius": None}, "Coverage needs a radius"),
        ({"radius": 0}, "above 0, not 0"),
        ({"radius": -1}, "above 0"),
        ({"radius": np.nan}, "above 0"),
        ({"radius": "3"}, "above 0"),
        ({"radius": np.inf}, "must be from"),
        ({"objective": "median"}, "only for the objective coverage"),
        ({"max_size": 3}, "is offered with weights.* not with limits on size"),
        ({"outliers": 1}, "is offered with weights.* not with outliers"),
        ({"distance": "cosine"}, "not by cosine distance"),
    ],
)
def test_what_is_not_offered_gets_a_message(options, message):
    with pytest.raises(InputError, match=message):
        cluster(np.arange(1.0, 13).reshape(6, 2), 2, **{"objective": "coverage", "radius": 1} | options)
