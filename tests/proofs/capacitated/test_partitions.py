"""A few rows under limits on size get their optimum and its proof, and rows of weight 0 keep to their routes."""

from dataclasses import replace

import numpy as np
import pytest

from explorer_core import InputError, cluster, prove, prove_agreement, verify
from explorer_core.checker import evidence_kinds
from explorer_core.checker.certificate import Certificate
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.problem import globe
from explorer_core.proofs.certificate_writer import write
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.capacitated import capacitated_search
from explorer_core.solvers.search import exhaustive
from tests.checker.exact import bounds
from tests.checker.exact.reading import read
from tests.limited import CASES, PLACINGS, case, lopsided_case
from tests.solvers.capacitated.test_clustering import check_steps

NO_ROUTE = {"X": [[1, 5], [9, 1], [1, np.inf]], "k": 2, "objective": "median", "distance": "precomputed"}
NO_ROUTE |= {"sample_weight": [1, 1, 0], "demand": [1, 1, 1], "max_size": [1, 2]}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("placing", PLACINGS)
def test_weights_of_very_different_sizes_get_the_optimum_and_its_proof(placing, seed):
    arguments, optimum = lopsided_case(placing, seed + 3 * (PLACINGS.index(placing) % 2))
    result = cluster(**arguments)
    check_steps(result)
    assert optimum * (1 - 1e-2) <= result.cost <= optimum * (1 + 1e-9)  # a free optimum is known only so well
    proof = prove(result, seconds=100)
    assert proof.gap < 1e-6
    assert verify(proof.certificate()).lower_bound == proof.lower_bound <= optimum


@pytest.mark.parametrize(("placing", "seed"), CASES[::3])
def test_the_evidence_holds_exactly_and_no_other_sites_pass_the_optimum(placing, seed):
    arguments, optimum = case(placing, seed)
    if optimum == np.inf:
        with pytest.raises(InputError, match="cannot be shared"):
            cluster(**arguments)
        return
    poor = cluster(**arguments, init="random")
    proof = prove(poor, seconds=100)
    assert optimum * (1 - 1e-3) <= proof.lower_bound <= optimum
    assert bounds.holds(read(proof.certificate()))
    _, evidence = finish(exhaustive.optimum_within_limits(poor.problem, poor.solution))
    rng = np.random.default_rng(seed)
    for noise in (1e-3, 0.1, 1) if evidence.arrays else ():
        sites = evidence.arrays["sites"] - noise * rng.random(evidence.arrays["sites"].shape)
        assert (
            evidence_kinds.supported(poor.problem, replace(evidence, arrays=evidence.arrays | {"sites": sites}))
            <= optimum
        )


@pytest.mark.parametrize("objective", ["means", "median"])
def test_a_resting_place_on_the_far_side_of_the_globe_proves_no_more_than_the_best(objective):
    """At the south pole the rows' pulls cancel, and the cost is at its highest."""
    X = [[40, 0], [40, 120], [40, -120]]
    result = cluster(X, 1, objective, distance="haversine", max_size=3)
    evidence = Evidence("partitions", {"groups": np.array([7]), "sites": np.array([[-90.0, 0]])})
    assert evidence_kinds.supported(result.problem, evidence) <= result.cost
    assert result.distances == pytest.approx([np.radians(50) * globe.RADIUS] * 3, rel=1e-4)


@pytest.mark.parametrize(("placing", "seed"), CASES[1::4])
def test_the_search_for_more_rows_finds_the_optimum_of_a_few(placing, seed):
    arguments, optimum = case(placing, seed)
    if optimum < np.inf:
        start = cluster(**arguments, init="random")
        found = capacitated_search.search(start.problem, start.solution, np.random.default_rng(0))
        assert min(each.cost for each in (start, *found) if each) == pytest.approx(optimum, rel=1e-2)


def test_a_start_that_is_cheaper_than_its_own_groups_by_rounding_is_kept():
    result = cluster([0, 1, 2, 10], 1, max_size=4)
    solution, _ = finish(exhaustive.optimum_within_limits(result.problem, replace(result.solution, cost=0.0)))
    assert solution.cost == result.cost


def test_a_row_of_no_weight_needs_a_route_for_its_demand():
    result = cluster(**NO_ROUTE)
    assert result.cost == 6
    assert result.site_indices[result.labels].tolist() == [1, 1, 0]
    assert verify(prove(result).certificate()).lower_bound == pytest.approx(6)
    with pytest.raises(InputError, match="no route from row 3"):
        cluster(**NO_ROUTE | {"X": [[1, 5], [9, 1], [np.inf, np.inf]]})


def test_both_checkers_refuse_labels_that_use_a_missing_route():
    honest = Certificate.of(cluster(**NO_ROUTE), 0.0, Evidence("zero"))
    false = write(replace(honest, sites=np.array([[0], [1]]), labels=np.array([0, 1, 1]), cost=2.0))
    with pytest.raises(Rejected, match="no route"):
        verify(false)
    assert not bounds.holds(read(false))
    assert bounds.holds(read(write(honest)))


@pytest.mark.parametrize("seed", range(4))
def test_many_rows_of_no_weight_keep_to_their_routes(seed):
    rng = np.random.default_rng(seed)
    table = np.where(rng.random((24, 5)) < 0.2, np.inf, rng.random((24, 5)))
    demand = rng.integers(1, 2 + seed % 2, 24)
    weights = np.arange(24) % 2
    result = cluster(
        table, 4, distance="precomputed", sample_weight=weights, demand=demand, max_size=demand.sum() / 3.5
    )
    assert np.isfinite(result.distances).all()
    assert verify(prove(result, seconds=100, gap=0.5).certificate()).cost == pytest.approx(result.cost)


@pytest.mark.parametrize("stated", [{}, {"objective": "medoids", "distance": "haversine"}], ids=str)
def test_rivals_are_sought_under_limits_when_a_row_has_no_weight(stated):
    X = np.column_stack([np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)])
    result = cluster(X, 2, sample_weight=np.arange(8) > 0, max_size=4, **stated)
    agreement = prove_agreement(result, seconds=100, within=10)
    assert agreement.stop_reason == "methods exhausted"
    assert agreement.rival.loads.max() <= 4
