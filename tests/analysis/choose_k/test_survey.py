from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_iris

from explorer_core import cluster
from explorer_core.analysis.choose_k import survey as surveys
from explorer_core.analysis.choose_k.advice import advise, recommend
from explorer_core.analysis.choose_k.resampling import Resampled
from explorer_core.analysis.choose_k.separation import separate_groups
from explorer_core.analysis.choose_k.survey import advice_for, surveying
from explorer_core.runtime.pausing import last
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


def measures(gaps, stabilities, groups, error=0.02):
    """From k = 2 on."""
    rest = (Resampled(gap, error, *others) for gap, *others in zip(gaps, stabilities, groups, strict=True))
    return dict(enumerate([Resampled(0, 0, 1, 1), *rest], 1))


@pytest.mark.parametrize("kind", NOISE)
def test_noise_has_no_clear_groups(kind):
    advice = advice_for(NOISE[kind])
    assert advice.k is None
    assert "no clear groups" in advice.headline


@pytest.mark.parametrize(("k", "d", "origin"), [(2, 2, 1.7e9), (5, 40, 0)])
def test_clear_groups_are_counted(k, d, origin):
    advice = advice_for(origin + blobs(k, 150, d))
    assert advice.headline.startswith(f"k = {k} is recommended")


def test_the_apps_first_sample_has_three_groups_and_owns_up_to_two():
    advice = advice_for(load_iris().data)
    assert advice.headline == "k = 3 is recommended, though the evidence is mixed."
    assert "stability prefers k = 2" in advice.evidence


def test_a_far_row_hides_no_groups_and_is_owned_up_to():
    survey = next(s for s in surveying(np.vstack([blobs(3), [1e5, 0]]), up_to=5) if s.advice)
    assert survey.advice.k == 3
    assert "leaving out 1 row" in survey.notes[0]


@pytest.mark.parametrize(
    ("X", "words"),
    [
        (np.ones((30, 2)), "every row is the same"),
        (np.arange(4.0)[:, None], "too few rows"),
        (np.repeat([[0.0, 0], [5, 5]], 10, axis=0), "k = 2 is recommended"),
        (np.vstack([np.zeros((40, 1)), [[1], [2]]]), "no clear groups"),
    ],
)
def test_repeated_and_few_rows(X, words):
    assert words in advice_for(X).headline


def test_a_valley_parts_groups_but_a_cut_through_one_does_not():
    X, sites = blobs(2, 400, apart=7), np.array([[0, 0], [3.5, 6]])
    assert separate_groups(X, sites) == 2
    assert separate_groups(X, np.vstack([[-0.8, 0], [0.8, 0], sites[1]])) == 2


def test_the_sentence_admits_disagreement_only_where_there_is_some():
    found = measures([0.3, 0.6, 0.58], [0.9, 0.9, 0.7], [2, 3, 3])
    agreed = advise(found, {2: 0.5, 3: 0.6, 4: 0.4})
    assert agreed.headline == "k = 3 is recommended."
    assert "disagree" not in agreed.evidence
    found[2] = replace(found[2], stability=1)
    disputed = advise(found, {2: 0.7, 3: 0.6, 4: 0.4})
    assert disputed.headline == "k = 3 is recommended, though the evidence is mixed."
    assert advise(found, {}).about(3).endswith("though the evidence is mixed.")
    assert disputed.evidence.endswith("The measures disagree: the silhouette and stability prefer k = 2.")


def test_with_no_clear_groups_the_highest_silhouette_is_offered():
    advice = advise(measures([0, 0], [0.9, 0.5], [1, 1]), {2: 0.3, 3: 0.4})
    assert "k = 3 has the highest silhouette" in advice.remark
    assert advice.about(3) == "The measures show no clear groups, so k = 3 is a choice and not a finding."


@pytest.mark.parametrize(("stability", "groups"), [(0.7, 2), (0.95, 1)])
def test_without_stability_or_a_valley_it_is_only_a_guess(stability, groups):
    found = measures([0.1, 0.6, 0.58], [0.5, stability, 0.5], [groups] * 3)
    assert advise(found, {}).headline.startswith("k = 3 is the best guess")


@pytest.mark.parametrize(
    ("gaps", "stabilities", "groups", "k"),
    [
        ([0.4, 0.38, 0.6, 0.6], [1, 0.7, 0.9, 0.7], [2, 2, 2, 2], 2),  # two long groups, then their slices
        ([0.4, 0.5, 0.6, 0.6], [1, 0.7, 0.9, 0.7], [2, 2, 2, 2], 4),  # two pairs that touch
        ([0.4, 0.8, 0.82, 0.8], [1, 1, 0.8, 0.7], [2, 3, 4, 4], 4),  # a small fourth group
        ([0.4, 0.8, 0.82, 0.8], [1, 1, 0.8, 0.7], [2, 3, 3, 4], 3),  # a valley seen once
        ([1.3, 0.9, 0.9, 0.8], [1, 0.8, 0.8, 0.8], [2, 2, 3, 3], 2),  # a chance hole in one of two small groups
        ([0, 0, 0, 0], [0.9, 0.7, 0.6, 0.6], [2, 2, 2, 2], 2),  # a tight group beside a loose one
        ([0.03, 0.06, 0.03, 0], [1, 0.9, 0.9, 0.8], [1, 1, 2, 2], None),  # chance valleys in noise
        ([0.1, 0.12, 0.14, 0.16], [0.7, 0.7, 0.6, 0.6], [1, 1, 1, 1], None),  # a skewed cloud
    ],
)
def test_the_rule(gaps, stabilities, groups, k):
    assert recommend(measures(gaps, stabilities, groups)) == k


@pytest.mark.parametrize("objective", ["means", "center", "medoids"])
def test_costs_are_the_solvers_and_each_has_its_own_bound_just_below(objective):
    X = blobs(3, 12)
    survey = last(surveying(X, objective, up_to=3))
    assert survey.stage == "done"
    for k in (1, 2, 3):
        assert survey.fits[k].cost == cluster(X, k, objective).cost
        assert 0.9 * survey.fits[k].cost < survey.bounds[k] <= survey.fits[k].cost


def test_large_data_is_advised_before_any_fit_and_costed_on_all_rows(monkeypatch):
    monkeypatch.setattr(surveys, "MAX_FITTED", 300)
    X = blobs(2, 6_000)
    states = surveying(X, up_to=3)
    assert not next(state for state in states if state.advice).fits
    survey = next(state for state in states if state.measured)
    assert survey.fits[2].cost == cost(X, survey.fits[2].sites, "means")
    for words in ("1,000 of the 6,000 rows", "Silhouettes are estimates", "a sample of 300"):
        assert words in " ".join(survey.notes)
