"""The rule on made-up measures, and on public data with published classes."""

import numpy as np
import pytest

from benchmarks.choose_k import COMPACT, LABELLED, labelled
from explorer_core import choose_k
from explorer_core.analysis.choose_k.advice import advise, shows_groups, still_rising
from explorer_core.analysis.choose_k.resampling import Resampled
from explorer_core.analysis.silhouette import Separation, separation


def measures(silhouettes=0.5, gaps=0.5, stabilities=0.9, groups=2):
    """From k = 2 on."""
    rows = zip(*np.broadcast_arrays(gaps, 0.02, stabilities, groups, silhouettes), strict=True)
    return dict(enumerate([Resampled(0, 0, 1, 1, 0), *(Resampled(*row) for row in rows)], 1))


@pytest.mark.parametrize(
    ("found", "k", "alternatives"),
    [
        (measures([0.4, 0.7, 0.5, 0.4]), 3, ()),
        (measures([0.59, 0.6, 0.4, 0.3], stabilities=[1, 0.6, 0.6, 0.6]), 2, ()),  # stability settles a near tie
        (measures([0.6, 0.5, 0.4, 0.3], [0.2, 0.4, 0.41, 0.6]), 3, (2,)),  # two groups touch, far from a third
        (measures([0.6, 0.5, 0.4, 0.3], [0.2, 0.4, 0.4, 0.4], [1, 0.7, 0.7, 0.7]), 2, ()),  # an unstable split
        (measures([0.6, 0.5, 0.7, 0.5, 0.55, 0.4]), 4, (2, 6)),
    ],
)
def test_the_rule(found, k, alternatives):
    advice = advise(found)
    assert (advice.k, advice.alternatives) == (k, alternatives)
    assert list(advice.reasons) == [k, *alternatives]


def test_the_sentences_name_the_alternatives():
    advice = advise(measures([0.6, 0.5, 0.7, 0.5, 0.55, 0.4]))
    assert advice.headline == "Work with 4 groups, or 2 for broader ones, or 6 for finer ones."
    assert advice.about(6) == "k = 6 is a good alternative to the advised k = 4."
    assert advice.about(5) == "k = 5 was chosen, but the advice is k = 4."


@pytest.mark.parametrize(
    ("stability", "groups", "words"),
    [(0.95, 3, "real groups: "), (0.95, 2, "some of these 3 touch"), (0.7, 3, "signs of"), (0.95, 1, "signs of")],
)
def test_groups_are_called_real_only_if_stable_and_parted(stability, groups, words):
    assert words in advise(measures([0.3, 0.6, 0.4], [0.1, 0.6, 0.58], [0.5, stability, 0.5], groups)).finding


@pytest.mark.parametrize("silhouette", [0.1, 0.24, 0.27, 0.4, 0.7])
def test_groups_that_results_and_the_slides_may_call_blended_are_never_called_real(silhouette):
    advice = advise(measures([0.05, silhouette, 0.05], [0.1, 0.6, 0.58], [0.5, 0.95, 0.5], 3))
    may_blend = separation(silhouette - 0.03) is Separation.BLENDED  # the advice has only an estimate
    assert (advice.k, "real groups" in advice.finding, "blend" in advice.finding) == (3, not may_blend, may_blend)


@pytest.mark.parametrize(
    ("gaps", "stabilities", "groups", "clear"),
    [
        ([0.4, 0.38, 0.6, 0.6], [1, 0.7, 0.9, 0.7], 2, True),
        (0, [0.9, 0.7, 0.6, 0.6], 2, True),  # a tight group beside a loose one
        ([0.03, 0.06, 0.03, 0], [1, 0.9, 0.9, 0.8], [1, 1, 2, 2], False),  # chance valleys in noise
        ([0.1, 0.12, 0.14, 0.16], [0.7, 0.7, 0.6, 0.6], 1, False),  # a skewed cloud
    ],
)
def test_whether_there_are_groups(gaps, stabilities, groups, clear):
    assert shows_groups(measures(0.5, gaps, stabilities, groups)) == clear


def test_evidence_rises_only_while_the_gap_grows_and_the_silhouette_keeps_up():
    growing = [0.1, 0.2, 0.3, 0.4, 0.5]
    assert still_rising(measures(0.5, growing))
    assert not still_rising(measures([0.7, 0.6, 0.5, 0.5, 0.5], growing))
    assert not still_rising(measures(growing, 0.5))


@pytest.mark.skipif(not LABELLED.exists(), reason="the public data is absent")
@pytest.mark.parametrize("name", COMPACT)
def test_the_published_k_of_a_compact_set_is_advised(name):
    X, k = labelled(name)
    advice = choose_k(X)
    # engytime's two groups cross each other, and k-means fits them better with three.
    assert k in advice.alternatives if name == "engytime" else k == advice.k
