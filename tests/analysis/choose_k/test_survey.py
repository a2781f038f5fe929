import numpy as np
import pytest
from sklearn.datasets import load_iris

from explorer_core import InputError, choose_k, cluster
from explorer_core.analysis.choose_k import k_scan as surveys
from explorer_core.analysis.choose_k.density_valleys import separate_groups
from explorer_core.analysis.choose_k.k_scan import scanning_k
from explorer_core.problem.problem import Problem
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import last
from tests.analysis.support import blobs
from tests.problems import cost

RNG = np.random.default_rng(7)
TURN = np.linalg.qr(RNG.normal(size=(3, 3)))[0]
NOISE = {
    "uniform": RNG.uniform(size=(200, 2)),
    "stretched uniform": RNG.uniform(size=(200, 3)) * [20, 3, 1] @ TURN,
    "Gaussian": RNG.normal(size=(100, 40)),
    "stretched Gaussian": RNG.normal(size=(200, 3)) * [20, 3, 1] @ TURN,
    "ratings": RNG.integers(1, 6, size=(300, 2)).astype(float),
}


def advised(X, **options):
    return next(survey for survey in scanning_k(make_problem(X, 1), **options) if survey.advice)


@pytest.mark.parametrize("kind", NOISE)
def test_noise_gets_a_k_but_has_no_clear_groups(kind):
    advice = choose_k(NOISE[kind])
    assert 2 <= advice.k <= 12
    assert not advice.clear
    assert "no clear groups" in advice.finding


@pytest.mark.parametrize(("k", "d", "origin"), [(2, 2, 1.7e9), (5, 40, 0)])
def test_clear_groups_are_counted(k, d, origin):
    advice = choose_k(origin + blobs(k, 150, d))
    assert (advice.k, advice.clear) == (k, True)


def test_iris_has_three_groups_or_two_broad_ones():
    assert choose_k(load_iris().data).headline == "Work with 3 groups, or 2 for broader ones."


def test_the_survey_looks_past_twelve_while_the_evidence_rises_unless_told_not_to():
    X = np.repeat(10.0 * np.mgrid[:4, :4].reshape(2, -1).T, 20, axis=0) + np.random.default_rng(0).normal(size=(320, 2))
    survey = advised(X)
    assert (survey.advice.k, survey.ks[-1]) == (16, 19)
    assert advised(X, up_to=4).ks[-1] == 4


def test_a_far_row_hides_no_groups_and_is_owned_up_to():
    survey = advised(np.vstack([blobs(3), [1e5, 0]]), up_to=5)
    assert survey.advice.k == 3
    assert "leaving out 1 row" in survey.notes[0]


@pytest.mark.parametrize(
    ("X", "k", "words"),
    [
        ([0, 1], 2, "too few rows"),
        ([0, 1, 10, 11, 20, 21], 3, "too few rows"),
        (np.repeat([[0.0, 0], [5, 5]], 10, axis=0), 2, "real groups"),
        ([0] * 40 + [1], 2, "no clear groups"),
    ],
)
def test_repeated_and_few_rows(X, k, words):
    advice = choose_k(X)
    assert advice.k == k
    assert words in advice.finding


def test_one_point_cannot_be_divided():
    assert "every row is the same" in advised(np.ones((30, 2))).advice.headline
    with pytest.raises(InputError, match="only 1 distinct point"):
        choose_k(np.ones((30, 2)))


def test_a_valley_parts_groups_but_a_cut_through_one_does_not():
    X, sites = blobs(2, 400, apart=7), np.array([[0, 0], [3.5, 6]])
    assert separate_groups(X, sites) == 2
    assert separate_groups(X, np.vstack([[-0.8, 0], [0.8, 0], sites[1]])) == 2


@pytest.mark.parametrize("objective", ["means", "center", "medoids"])
def test_costs_are_the_solvers_and_each_has_its_own_bound_just_below(objective):
    X = blobs(3, 12)
    survey = last(scanning_k(make_problem(X, 1, objective), up_to=3))
    assert survey.stage == "done"
    for k in (1, 2, 3):
        assert survey.fits[k].cost == cluster(X, k, objective).cost
        assert 0.9 * survey.fits[k].cost < survey.bounds[k] <= survey.fits[k].cost


def test_large_data_is_advised_before_any_fit_and_costed_on_all_rows(monkeypatch):
    monkeypatch.setattr(surveys, "MAX_FITTED", 300)
    X = blobs(2, 6_000)
    states = scanning_k(Problem(X, 1), up_to=3)
    assert not next(state for state in states if state.advice).fits
    survey = next(state for state in states if state.measured)
    assert survey.fits[2].cost == cost(X, survey.fits[2].sites, "means")
    for words in ("1,000 of the 6,000 rows", "Silhouettes are estimates", "a sample of 300"):
        assert words in " ".join(survey.notes)
