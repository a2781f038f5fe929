"""A kind of evidence is valid only for the problems that it names."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.checker.evidence_kinds import KINDS, applies, supported
from explorer_core.problem.objectives import CENTER, MEANS, MEDIAN
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import SizeLimits

X = np.arange(8.0)[:, None]


@dataclass(frozen=True, eq=False)
class Extended(Problem):
    surcharges: np.ndarray | None = None


def valid_kinds(problem):
    return {kind for kind in ("zero", *KINDS) if applies(kind, problem)}


def test_each_problem_has_its_kinds():
    assert valid_kinds(Problem(X, 2, MEANS)) == {"zero", "spectral", "boxes", "blocks"}
    assert valid_kinds(Problem(X, 2, MEDIAN, True)) == {
        "zero",
        "prices",
        "boxes",
        "balance",
        "freed",
        "secants",
        "blocks",
    }
    assert valid_kinds(Problem(X, 2, CENTER)) == {"zero", "apart", "averaged", "uncovered"}


@pytest.mark.parametrize("name", ["cubes", "means"])
def test_an_unknown_objective_has_only_the_zero_bound_whatever_its_name(name):
    problem = Problem(X, 2, replace(MEANS, name=name, power=3), on_rows=True)
    assert valid_kinds(problem) == {"zero"}
    assert supported(problem, Evidence("zero")) == 0
    with pytest.raises(Rejected, match="another problem"):
        supported(problem, Evidence("spectral"))


@pytest.mark.parametrize("objective", [MEANS, MEDIAN, CENTER])
def test_a_new_field_shuts_out_every_kind_once_it_is_set(objective):
    assert valid_kinds(Extended(X, 2, objective)) == valid_kinds(Problem(X, 2, objective))
    assert valid_kinds(Extended(X, 2, objective, surcharges=np.ones(8))) == {"zero"}


GEOMETRIC = {"spectral", "boxes", "balance", "freed", "secants", "blocks", "apart", "averaged", "anchored"}


@pytest.mark.parametrize("objective", [MEANS, MEDIAN, CENTER])
@pytest.mark.parametrize("fixed", [None, np.array([[0]])])
def test_no_geometric_kind_is_valid_on_a_table(objective, fixed):
    problem = Problem(X * [1, 2, 3], 2, objective, distance="precomputed", fixed=fixed)
    for kind in GEOMETRIC:
        with pytest.raises(Rejected, match="another problem"):
            supported(problem, Evidence(kind))


@pytest.mark.parametrize(
    ("stated", "invalid"),
    [
        ({"distance": "haversine"}, {"spectral", "balance", "freed", "secants"}),
        ({"fixed": np.zeros((1, 2))}, {"spectral", "balance", "fixed"}),
        ({"sample_weight": np.arange(8.0)}, {"spectral", "boxes", "secants", "blocks"}),
        ({"limits": SizeLimits(np.ones(8), 0, 5)}, GEOMETRIC | {"counted", "fixed"}),
    ],
)
def test_a_kind_is_not_valid_for_what_its_formula_leaves_out(stated, invalid):
    for objective in (MEANS, MEDIAN):
        assert not valid_kinds(Problem(X * [1, 2], 2, objective, **stated)) & invalid


@pytest.mark.parametrize("kind", ["apart", "uncovered"])
def test_a_row_of_no_weight_is_no_witness(kind):
    evidence = Evidence(kind, {"rows": np.array([0, 7]), "radius": np.array(3.0)})
    assert supported(Problem(X, 1, CENTER), evidence) >= 3
    with pytest.raises(Rejected, match="no weight"):
        supported(Problem(X, 1, CENTER, sample_weight=np.arange(8.0)), evidence)


def test_a_witness_near_a_fixed_site_needs_no_other():
    problem = Problem(X, 2, CENTER, fixed=np.array([[1.0]]))
    assert supported(problem, Evidence("apart", {"rows": np.array([0, 7])})) == pytest.approx(1)
    with pytest.raises(Rejected, match="can be covered"):
        supported(problem, Evidence("uncovered", {"rows": np.arange(8), "radius": np.array(2.0)}))


def test_a_cap_larger_than_a_hemisphere_covers_the_witnesses():
    problem = Problem(np.array([[0.0, 0], [0, 90]]), 1, CENTER, distance="haversine")
    assert supported(problem, Evidence("uncovered", {"rows": np.arange(2), "radius": np.array(5_003.0)})) == 5_003
    for radius in (5_004.0, 19_000.0):
        with pytest.raises(Rejected, match="can be covered"):
            supported(problem, Evidence("uncovered", {"rows": np.arange(2), "radius": np.array(radius)}))


@pytest.mark.parametrize(("k", "fixed"), [(2, None), (3, np.array([[99.0]]))])
def test_witnesses_that_lie_apart_must_outnumber_the_new_sites(k, fixed):
    problem = Problem(X, k, CENTER, fixed=fixed)
    assert supported(problem, Evidence("apart", {"rows": np.array([0, 3, 7])})) == pytest.approx(1.5)
    with pytest.raises(Rejected, match="wrong shape"):
        supported(problem, Evidence("apart", {"rows": np.array([0, 7])}))


def test_a_block_may_not_keep_its_sites_to_its_own_rows():
    """The best site, the middle row, is in the other block."""
    problem = Problem(np.array([[-1.0], [1], [0]]), 1, MEANS, on_rows=True)
    tree = {"rows": np.array([-1]), "reaches": np.zeros(1)}
    on_own_rows = Evidence("prices", tree, [Evidence("leaf", {"prices": np.full(2, 4.0)})])
    assert supported(problem.subset(np.arange(2)), on_own_rows) > problem.cost(np.zeros((1, 1)))
    with pytest.raises(Rejected, match="another problem"):
        supported(problem, Evidence("blocks", {"blocks": np.array([0, 0, 1])}, [on_own_rows, Evidence("zero")]))


def test_a_light_row_holds_a_median_only_by_its_weight():
    problem = Problem(np.array([[0.0], [10]]), 1, MEDIAN, sample_weight=np.array([0.01, 1]))
    assert supported(problem, Evidence("balance", {"site": np.zeros(1)})) == pytest.approx(0.1)
