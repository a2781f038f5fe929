"""Bounds under limits on size, against every labelling."""

from dataclasses import replace
from functools import partial
from itertools import islice, product

import numpy as np
import pytest

from explorer_core import cluster, prove, verify
from explorer_core.checker import evidence_kinds
from explorer_core.checker.aggregates import aggregate
from explorer_core.checker.evidence import Allowance, Evidence, Rejected
from explorer_core.checker.knapsack_bound import Knapsacks
from explorer_core.checker.quota_tree import Quota
from explorer_core.errors import InputError
from explorer_core.problem.assignment import enumeration
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs.capacitated import discrete_sites, free_sites
from explorer_core.proofs.prover import proving
from tests.limited import CASES, case


def method_for(problem):
    return discrete_sites if problem.is_discrete else free_sites


def last_bound(result, gap):
    return list(method_for(result.problem).bounds(Incumbent(result), gap))[-1]


def first_evidence(result):
    bounds = method_for(result.problem).bounds(Incumbent(result), 1e-4)
    return next(bound for bound in bounds if bound.value > 0).evidence()


@pytest.mark.parametrize(("placing", "seed"), CASES)
def test_no_bound_passes_the_optimum_whatever_the_start_or_the_evidence(placing, seed):
    arguments, optimum = case(placing, seed)
    if optimum == np.inf:
        return
    poor = cluster(**arguments, init="random", seed=seed)
    problem = poor.problem
    if poor.cost == 0:
        return
    bounds = list(islice(method_for(problem).bounds(Incumbent(poor), 1e-3), 100))
    assert max(bound.value for bound in bounds) <= optimum
    for bound in (bounds[len(bounds) // 3], bounds[-1]):
        assert evidence_kinds.supported(problem, bound.evidence()) == pytest.approx(bound.value, rel=1e-9)
    rng = np.random.default_rng(seed)
    evidence = bounds[-1].evidence()
    for size in (0.01, 0.1, 1, 1) if evidence.parts else ():
        leaves = [disturbed(leaf, size * poor.cost / 6, rng) for leaf in evidence.parts]
        assert evidence_kinds.supported(problem, replace(evidence, parts=leaves)) <= optimum
    for size in (0.01, 0.1, 1) if evidence.parts else ():
        assert evidence_kinds.supported(problem, split_at_random(problem, evidence, size * poor.cost, rng)) <= optimum


def disturbed(leaf, noise, rng):
    arrays = dict(leaf.arrays)
    for name in ("prices", "offsets", "penalties"):
        arrays[name] = arrays[name] + noise * rng.normal(size=arrays[name].shape)
    return replace(leaf, arrays=arrays | {"penalties": abs(arrays["penalties"])})


def split_at_random(problem, evidence, penalty, rng):
    """The first leaf's multipliers on both sides of any quota."""
    counted = problem.without_limits().without_weightless_rows()
    row = rng.integers(len(counted.X))
    costs = Knapsacks.of(problem).costs(problem.places if problem.is_discrete else problem.X)[:, row]
    reach = min(rng.choice(costs) * 1.01, 1e9)
    tree = {"rows": [row, -1, -1], "reaches": [reach, 0, 0], "counts": [rng.integers(problem.k), 0, 0]}
    leaves = [Evidence("leaf", evidence.parts[0].arrays | {"penalties": [penalty * rng.random()]}) for _ in range(2)]
    return Evidence(evidence.kind, evidence.arrays | tree, leaves)


@pytest.mark.parametrize(("placing", "seed"), CASES[2::5])
def test_a_proof_stopped_at_any_moment_verifies(placing, seed, monkeypatch):
    arguments, optimum = case(placing, seed)
    monkeypatch.setattr(enumeration, "MAX_ROWS", 0)  # as for more rows
    if optimum == np.inf:
        return
    proofs = list(islice(proving(cluster(**arguments, init="random", seed=seed), gap=0.02), 4))
    for proof in proofs:
        assert not proof.failed
        assert verify(proof.certificate()).lower_bound == proof.lower_bound <= optimum
        assert proof.best.cost >= optimum * (1 - 1e-3)  # a free optimum is known only so well


def two_towns():
    """At three rows a site, they need 1⅓ sites and ⅔ of one."""
    rng = np.random.default_rng(0)
    return np.repeat([[0, 0], [20, 0]], [4, 2], axis=0) + rng.normal(size=(6, 2))


@pytest.mark.parametrize(
    ("arguments", "gap"), [({"on_rows": True}, 0.03), ({}, 0.8), ({"distance": "haversine"}, 0.9)], ids=str
)
def test_splits_raise_the_bound_where_a_group_needs_a_fraction_of_a_site(arguments, gap):
    """With no split, the gap is about 98%."""
    result = cluster(crowded(20), 3, max_size=8, **arguments)
    bound = last_bound(result, gap)
    assert (1 - gap) * result.cost <= bound.value <= result.cost
    assert len(bound.evidence().parts) > 2
    assert evidence_kinds.supported(result.problem, bound.evidence()) == pytest.approx(bound.value)


@pytest.mark.parametrize("arguments", [{"on_rows": True}, {}, {"distance": "haversine"}])
@pytest.mark.parametrize("count", [0, 1])
def test_no_penalty_lifts_a_leaf_that_holds_the_best_clustering(arguments, count):
    """Each site in turn stands just within the reach of a quota, or just beyond it."""
    result = cluster(two_towns(), 2, max_size=4, **arguments)
    evidence = first_evidence(result)
    costs = Knapsacks.of(result.problem).costs(result.sites)
    leaf = Evidence("leaf", evidence.parts[0].arrays | {"penalties": [1e3 * result.cost]})
    for row, factor in product((0, 5), (0.999, 1.001)):
        for cost in costs[:, row]:
            tree = {"rows": [row, -1, -1], "reaches": [cost * factor, 0, 0], "counts": [count, 0, 0]}
            split = Evidence(evidence.kind, evidence.arrays | tree, [leaf] * 2)
            assert evidence_kinds.supported(result.problem, split) <= result.cost


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("reach", "paid"), [(1e-6, {0, 1}), (1e6, {1})])
def test_a_box_pays_the_least_penalty_that_any_site_in_it_would(sign, reach, paid):
    """The box round all the rows holds sites on both sides of a short reach."""
    knapsacks = Knapsacks.of(make_problem(two_towns(), 2, max_size=3))
    points = aggregate(knapsacks.rows, np.eye(2), None)
    path = (Quota(0, reach, 1, sign),)
    gain = partial(knapsacks.in_boxes, points, np.zeros(6), np.zeros(1), points.boxes, path)
    assert gain(np.zeros(1))[0] - gain(np.ones(1))[0] == pytest.approx([min(sign * each for each in paid)])


@pytest.mark.parametrize(
    ("rows", "penalties", "fault"),
    [
        ([0, -1], [[1]], "branch is missing"),
        ([-1, 0, -1], [[], [1]], "branch is missing"),
        ([0, -1, -1], [[1]], "branch is missing"),
        ([0, -1, -1], [[1], [-1]], "penalty is out of range"),
        ([0, -1, -1], [[1], []], "wrong shape"),
        ([6, -1, -1], [[1], [1]], "out of range"),
    ],
)
def test_a_tree_that_leaves_clusterings_out_is_rejected(rows, penalties, fault):
    problem = make_problem(two_towns(), 2, "medoids", max_size=3)
    tree = {"rows": rows, "reaches": np.ones(len(rows)), "counts": [1] * len(rows)}
    leaves = [Evidence("leaf", {"prices": np.ones(6), "offsets": np.zeros(6), "penalties": own}) for own in penalties]
    with pytest.raises(Rejected, match=fault):
        evidence_kinds.supported(problem, Evidence("knapsacks", tree, leaves))


def test_a_bound_that_ignores_the_limits_is_called_loose_where_no_other_is_in_reach():
    X = np.column_stack([np.tile(two_towns(), (2, 1)), np.random.default_rng(0).normal(size=(12, 6))])
    proof = prove(cluster(X, 2, max_size=6), seconds=100, gap=0.01)
    assert proof.verdict.endswith("The bound is loose, as it ignores the size limits.")
    assert verify(proof.certificate()).lower_bound == pytest.approx(cluster(X, 2).cost, rel=0.01)


def crowded(n=60):
    """Limits bite here: one of three groups has most of the rows."""
    rng = np.random.default_rng(1)
    return np.array([[0, 0], [8, 0], [0, 8]])[rng.choice(3, n, p=[0.7, 0.2, 0.1])] + rng.normal(size=(n, 2))


@pytest.mark.parametrize(
    "arguments",
    [
        {"min_size": 18, "objective": "medoids"},
        {"max_size": 22, "objective": "median", "distance": "haversine", "fixed": [[1, 1]]},
        {"max_size": [10, 40] * 10, "candidates": crowded()[:20], "sample_weight": np.arange(60) % 2 + 0.5},
    ],
)
def test_the_bound_is_tight_where_the_limits_bite_and_its_certificate_holds(arguments):
    result = cluster(crowded(), 3, **arguments)
    proof = prove(result, seconds=100, gap=0.03)
    assert proof.gap <= 0.03
    assert "knapsack" in proof.method
    assert verify(proof.certificate()).lower_bound == pytest.approx(proof.lower_bound)


def test_whole_rows_prove_more_than_fractions_can():
    """Site 0 could take two and a half of the four rows. It can take only two."""
    result = cluster([[0, 1]] * 4, 2, "median", distance="precomputed", demand=[4, 4, 4, 5], max_size=[10, 20])
    assert result.cost == 2
    assert last_bound(result, 0.01).value == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize("seed", range(20))
def test_dynamic_programming_never_falls_short_of_the_best_knapsack(seed):
    rng = np.random.default_rng(seed)
    demand = rng.integers(1, 9, 8) + (seed % 2) * rng.random(8)
    problem = make_problem(rng.random((8, 1)), 8, demand=demand, min_size=seed % 3, max_size=12)
    knapsacks = Knapsacks.of(problem)
    multipliers = rng.normal(size=8) / 4
    costs = knapsacks.costs(problem.X)
    choices = np.array(list(product((0, 1), repeat=8)))
    fitting = choices[(choices @ demand <= 12) & (choices @ demand >= seed % 3)]
    best = ((multipliers - costs) @ fitting.T).max(axis=1)
    offsets = rng.normal(size=8) / 20 * (seed % 3)
    packed, taken = knapsacks.by_packing(multipliers, costs, offsets, np.full(8, 12.0), 1.0)
    assert (packed >= best).all()
    assert (knapsacks.by_offsets(multipliers, costs, offsets, 12.0) >= best).all()
    if seed % 6 == 0:
        assert packed == pytest.approx(best, abs=1e-12)
        assert (taken * (multipliers - costs)).sum(axis=1) == pytest.approx(best)


def test_evidence_for_another_problem_or_of_too_much_work_is_refused():
    X = crowded(12)
    result = cluster(X, 3, "medoids", demand=np.arange(12) % 3 + 1, max_size=8)
    evidence = first_evidence(result)
    for other in (result.problem.with_free_sites(), result.problem.without_limits()):
        with pytest.raises(Rejected, match="another problem"):
            evidence_kinds.supported(other, evidence)
    table = make_problem(np.abs(X), 2, distance="precomputed", max_size=6)
    with pytest.raises(Rejected, match="another problem"):
        evidence_kinds.supported(table, Evidence("knapsack boxes"))

    def packing(spots, grain):
        leaves = [replace(leaf, arrays=leaf.arrays | {"packed": spots, "grain": grain}) for leaf in evidence.parts]
        return replace(evidence, parts=leaves)

    with pytest.raises(Rejected, match="grain"):
        evidence_kinds.supported(result.problem, packing([0], -40))
    with pytest.raises(InputError, match="far more work"):
        evidence_kinds.supported(result.problem, packing([0] * 1_000, 0), Allowance(1e7))
