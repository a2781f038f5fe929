"""No bound is above the optimum, whenever the proof is stopped."""

from itertools import islice

import numpy as np
import pytest

from explorer_core import cluster, prove, verify
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs import proof_methods
from explorer_core.proofs.portfolio import Request
from explorer_core.proofs.prover import proving
from tests.brute import optimum
from tests.problems import clustering_at, cost
from tests.proofs.cases import PROBLEMS, SHAPES, checked, poor, rising
from tests.support import optima, points

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROUNDING = 1 + 1e-10


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_bound_on_the_way_is_below_the_optimum(objective, on_rows, shape):
    seed = list(SHAPES).index(shape)
    X = SHAPES[shape](np.random.default_rng(seed).normal(size=(7, 2)))
    for k in (1, 2 + seed % 2):
        best = optimum(X, k, objective, on_rows)
        for result in (cluster(X, k, objective, on_rows), poor(X, k, objective, on_rows)):
            found = rising(proof_methods.bounds(Incumbent(result), Request(1e-3, 1)), steps=300)
            assert all(bound.value <= best * ROUNDING for bound in found)
            for bound in found[:1] + found[-1:]:
                assert bound.value <= checked(result, bound.evidence()) * ROUNDING <= best * ROUNDING**2
            assert found[-1].value > 0.5 * best


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
@pytest.mark.parametrize("shape", ["plain", "duplicates", "offset", "tiny"])
def test_a_poor_clustering_is_improved_and_the_optimum_proven(objective, on_rows, shape):
    X = SHAPES[shape](np.random.default_rng(11).normal(size=(7, 2)))
    result, best = poor(X, 2, objective, on_rows), optimum(X, 2, objective, on_rows)
    proofs = list(proving(result, gap=1e-3))
    proof = proofs[-1]
    assert 0.999 * best <= proof.lower_bound <= best
    assert proof.best.cost == cost(X, proof.best.sites, objective) == pytest.approx(best, rel=1e-3)
    assert (proof.best.objective, proof.best.on_rows) == (objective, on_rows)
    assert not on_rows or all((site == X).all(axis=1).any() for site in proof.best.sites)
    assert proof.gap == pytest.approx(1 - proof.lower_bound / result.cost)
    for stopped in (proofs[0], proofs[len(proofs) // 2], proof):
        assert verify(stopped.certificate()).lower_bound == stopped.lower_bound


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
@pytest.mark.parametrize(("X", "k"), [([[0, 0]] * 3 + [[5, 5]] * 2, 2), ([[1], [2], [4]], 3), ([[3, 3]], 1)])
def test_a_cost_of_zero_has_no_gap(objective, on_rows, X, k):
    proof = prove(cluster(X, k, objective, on_rows), seconds=0)
    assert (proof.lower_bound, proof.gap, proof.optimal) == (0, 0, True)
    assert verify(proof.certificate()).gap == 0


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
def test_a_poor_clustering_of_k_distinct_points_is_bounded_by_zero(objective, on_rows):
    X = np.array([[0.0], [0], [1], [5]])
    *_, proof = proving(clustering_at(X, X[:3], objective, on_rows))
    assert (proof.lower_bound, proof.best.cost, proof.gap) == (0, 0, 1)


def test_converged_is_not_best():
    result = cluster([[0, 0], [0, 1], [4, 0], [4, 1]], 2, init=[[2, 0], [2, 1]])
    *_, proof = proving(result)
    assert (result.cost, proof.best.cost) == (16, 1)
    assert proof.gap == pytest.approx(0.9375, abs=1e-5)
    assert proof.improved
    assert "A cheaper clustering into 2 groups was found, at 1;" in proof.verdict


@pytest.mark.parametrize(
    ("X", "k", "objective", "best"),
    [
        (1.7e9 + np.array([[0], [1], [10], [11]]), 2, "means", 1),
        ([[0], [2], [10], [12], [14]], 2, "means", 10),
        ([[0], [1], [10], [11], [20], [21]], 3, "medoids", 3),
        ([[0, 0], [4, 0], [0, 4]], 1, "median", 7.727407),
        ([[0, 0], [4, 0], [1, 1]], 1, "center", 2),
    ],
)
def test_known_cases_are_proven_optimal(X, k, objective, best):
    *_, proof = proving(cluster(X, k, objective))
    assert proof.optimal
    assert best * (1 - 1e-4) <= proof.lower_bound <= best


def _small(row):
    return row["k"] in ("3", "10") and row["dataset"] not in ("pcb3038", "u1060")


@pytest.mark.parametrize(
    "row", list(filter(_small, optima())), ids=lambda row: f"{row['dataset']}-{row['objective']}-{row['k']}"
)
def test_no_bound_is_above_a_published_value(row):
    """benchmarks.other_proofs checks every published value, and for longer."""
    X, published = points(row["dataset"]), float(row["value"])
    result = cluster(X, int(row["k"]), row["objective"], row["on_rows"] == "True", init="k-means++")
    bound = max(bound.value for bound in islice(proof_methods.bounds(Incumbent(result), Request(1e-3, 1)), 200))
    assert 0.2 * published < bound <= published + float(row["tolerance"])
