"""Bounds under limits on size, against every labelling."""

from dataclasses import replace
from itertools import islice, product

import numpy as np
import pytest

from explorer_core import cluster, prove, verify
from explorer_core.checker import kinds
from explorer_core.checker.evidence import Allowance, Evidence, Rejected
from explorer_core.checker.knapsack import Knapsacks
from explorer_core.errors import InputError
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.stating import state_problem
from explorer_core.proofs.capacitated import anywhere, on_places
from tests.limited import CASES, case


def method_for(problem):
    return on_places if problem.is_discrete else anywhere


def last_bound(result, gap):
    return list(method_for(result.problem).bounds(Incumbent(result), gap))[-1]


@pytest.mark.parametrize(("placing", "seed"), CASES)
def test_no_bound_passes_the_optimum_whatever_the_start_or_the_evidence(placing, seed):
    arguments, optimum = case(placing, seed)
    if optimum == np.inf:
        return
    poor = cluster(**arguments, init="random", seed=seed)
    problem = poor.problem
    if poor.cost == 0:
        return
    bounds = list(islice(method_for(problem).bounds(Incumbent(poor), 1e-3), 150))
    assert max(bound.value for bound in bounds) <= optimum
    for bound in (bounds[len(bounds) // 3], bounds[-1]):
        assert kinds.supported(problem, bound.evidence()) == pytest.approx(bound.value, rel=1e-9)
    rng = np.random.default_rng(seed)
    evidence = bounds[-1].evidence()
    for size in (0.01, 0.1, 1, 1) if evidence.arrays else ():
        arrays = dict(evidence.arrays)
        for name in ("prices", "offsets"):
            arrays[name] = arrays[name] + size * poor.cost / 6 * rng.normal(size=arrays[name].shape)
        assert kinds.supported(problem, replace(evidence, arrays=arrays)) <= optimum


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
    problem = state_problem(rng.random((8, 1)), 8, demand=demand, min_size=seed % 3, max_size=12)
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
    evidence = last_bound(result, 1e-4).evidence()
    for other in (result.problem.with_free_sites(), result.problem.without_limits()):
        with pytest.raises(Rejected, match="another problem"):
            kinds.supported(other, evidence)
    table = state_problem(np.abs(X), 2, distance="precomputed", max_size=6)
    with pytest.raises(Rejected, match="another problem"):
        kinds.supported(table, Evidence("knapsack boxes"))
    with pytest.raises(Rejected, match="grain"):
        kinds.supported(result.problem, Evidence("knapsacks", evidence.arrays | {"packed": [0], "grain": -40}))
    endless = Evidence("knapsacks", evidence.arrays | {"packed": [0] * 1_000, "grain": 0})
    with pytest.raises(InputError, match="far more work"):
        kinds.supported(result.problem, endless, Allowance(1e7))
