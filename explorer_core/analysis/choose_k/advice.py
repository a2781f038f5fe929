"""Advice on k from the resampled measures: which k, its alternatives, and whether the groups are real.

Groups are real if their clusters are tighter than those of noise, or if density valleys part them.
The thresholds were chosen on generated data, with other seeds than those of benchmarks/choose_k.py.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from explorer_core.analysis.choose_k.resampling import FEWEST_POINTS, Measures
from explorer_core.analysis.silhouette import Separation, separation

UP_TO = 12  # every k up to here is tried
LOOK_PAST = 3  # values of k beyond a peak, to be sure that it is one
_STABLE = 0.85
_STABILITY_POWER = 0.25  # so low that stability only settles near ties of the silhouette
_CLEAR_GAIN = 1.2  # times the gap statistic: slicing a group that is already apart gains less
_CHANCE_GAP = 0.1  # a gap statistic that noise can reach
_NEAR_TIE = 0.95  # of the best score
_STILL_CLOSE = 0.9  # the same, for the latest values of k while a peak may lie ahead
_LESSER_PEAK = 2 / 3  # the same, for a peak elsewhere that is worth a look
_DIFFERENT = 1.15  # times as many groups, for an alternative to be one: 16 are much the same as 15

Scores = Mapping[int, float]  # for k = 2, 3 … without a hole
_FAIRLY_STABLE = 0.8
_LEAST_GAP = 0.04  # beyond two errors: below this, clusters are no tighter than noise
_LARGE_GAP = 0.15  # beyond three errors: more than one skewed cloud usually reaches
_GAIN = 0.1  # of the gap statistic, that the last cluster must have added
_JUMP = 0.25  # the same, where nothing else points to groups
_OFTEN = 4  # values of k that show a valley; noise shows one for fewer
_MARGIN = 0.05  # by which a result's silhouette may fall short of the estimate that the advice rests on
_NOISY = 0.06  # an error of the gap statistic that means so few points that holes appear by chance
_TOO_FEW = f"There are too few rows to tell whether the groups are real: that takes {FEWEST_POINTS}."


@dataclass(frozen=True)
class Advice:
    """A `k` to work with, and whether the data shows `clear` groups: two separate questions.

    `reasons` has a sentence for k, then for each alternative. `finding` says whether the groups are real.
    """

    k: int
    clear: bool | None  # None under sites or limits, where it is not asked
    reasons: Mapping[int, str] = field(repr=False)
    finding: str = field(repr=False)

    @property
    def alternatives(self) -> tuple[int, ...]:
        return tuple(k for k in self.reasons if k != self.k)

    @property
    def like_noise(self) -> bool:
        """Whether the rows were tested, and found to divide no better than noise."""
        return self.clear is False and self.finding != _TOO_FEW

    @property
    def headline(self) -> str:
        if self.k == 1:
            return "There are no groups: every row is the same point."
        others = [f"{k} for {'broader' if k < self.k else 'finer'} ones" for k in self.alternatives]
        return ", or ".join([f"Work with {self.k} groups", *others]) + "."

    def reworded(self, reword: Callable[[str], str]) -> "Advice":
        """Return the advice with its reasons and its finding in the user's words, given `Words.reworded`."""
        reasons = {k: reword(reason) for k, reason in self.reasons.items()}
        return replace(self, reasons=reasons, finding=reword(self.finding))

    def about(self, k: int) -> str:
        """How the k in use stands with this advice."""
        if k == self.k:
            return f"k = {k} is the advised number of groups."
        if k in self.alternatives:
            return f"k = {k} is a good alternative to the advised k = {self.k}."
        return f"k = {k} was chosen, but the advice is k = {self.k}."


ONE_POINT = Advice(1, False, {1: "There is nothing to divide."}, "All rows are alike.")


def advise(measures: Measures) -> Advice:
    """The k with the best score, and then one more for as long as that clearly pays and is stable."""
    clear = shows_groups(measures)
    # Without groups, a high score far out is chance, and so many clusters are of use to nobody.
    scores = {k: score for k, score in _scores(measures).items() if clear or k <= UP_TO}
    best = _best(scores)
    k = best
    while k + 1 in scores and _worth_one_more(k, measures):
        k += 1
    if not clear:
        reason = "Of all the ways to divide these rows, this one is the tidiest."
    elif k == best:
        reason = "These groups stand apart best."
    else:
        reason = f"These fit the rows clearly better than {k - 1}, and other rows would give much the same groups."
    return Advice(k, clear, {k: reason} | _alternatives(k, scores), _finding(k, measures))


def advise_on_few_rows(silhouettes: Scores) -> Advice:
    """Choose k by the silhouette alone, for rows that are too few to resample."""
    k = _best(silhouettes)
    return Advice(k, False, {k: "These groups stand apart best."} | _alternatives(k, silhouettes), _TOO_FEW)


def still_rising(measures: Measures) -> bool:
    """Whether a better k may lie past the last one: the latest still gain on noise, and score about the best."""
    last = max(measures)
    scores = _scores(measures)
    latest = range(last - LOOK_PAST + 1, last + 1)
    gaining = max(measures[k].gap for k in latest) > measures[last - LOOK_PAST].gap + gap_error(measures)
    return gaining and max(scores[k] for k in latest) >= _STILL_CLOSE * max(scores.values())


def _scores(measures: Measures) -> Scores:
    return {k: m.silhouette * max(m.stability, 0) ** _STABILITY_POWER for k, m in measures.items() if k > 1}


def _best(scores: Scores) -> int:
    return max(scores, key=scores.__getitem__)


def _worth_one_more(k: int, measures: Measures) -> bool:
    """Whether k + 1 is stable and clearly raises the gap statistic, which sees touching groups apart."""
    finer = measures[k + 1]
    return finer.stability >= _STABLE and finer.gap > _CLEAR_GAIN * max(measures[k].gap, _CHANCE_GAP)


def _alternatives(k: int, scores: Scores) -> dict[int, str]:
    """Return the reasons for the best smaller and the best larger k, among near ties and lesser peaks."""
    top = max(scores.values())

    def worth_a_look(j: int) -> bool:
        peak = j + 1 in scores and scores[j] > max(scores.get(j - 1, 0), scores[j + 1])
        different = max(j, k) >= _DIFFERENT * min(j, k)
        return different and scores[j] >= (_LESSER_PEAK if peak else _NEAR_TIE) * top

    def standing(j: int) -> str:
        if abs(scores[j] - scores[k]) <= (1 - _NEAR_TIE) * top:
            return "about as well"
        return "more sharply" if scores[j] > scores[k] else "less sharply"

    reasons = {}
    if smaller := {j: score for j, score in scores.items() if j < k and worth_a_look(j)}:
        j = _best(smaller)
        reasons[j] = f"If you want fewer, broader groups. They stand apart {standing(j)}."
    if larger := {j: score for j, score in scores.items() if j > k and worth_a_look(j)}:
        j = _best(larger)
        reasons[j] = f"If you want finer groups. They stand apart {standing(j)}."
    return reasons


def _finding(k: int, measures: Measures) -> str:
    if not shows_groups(measures):
        return (
            "There are no clear groups: noise divides about as well, so any k is a choice and not a finding. "
            "Overlapping or curved groups can go unseen."
        )
    groups = max(parted(measures), measures[k].groups)
    if groups == 1:
        return (
            "There are signs of groups, as the clusters are tighter than those of noise. But the rows do not thin out "
            "between them: they may overlap, or be parts of one skewed cloud."
        )
    if measures[k].stability < _STABLE:
        return f"There are signs of groups, as the rows thin out in places. But other rows might not give these {k}."
    if separation(measures[k].silhouette - _MARGIN) is Separation.BLENDED:
        return f"There are signs of groups, as the rows thin out in places. But these {k} may blend into each other."
    if groups < k:
        return f"There are real groups, though some of these {k} touch: gaps divide them into only {groups} parts."
    return f"There are real groups: the rows thin out between these {k}, and other rows would give much the same ones."


def shows_groups(measures: Measures) -> bool:
    if len(measures) < 2:
        return False
    # A tight group beside a loose one hardly moves the gap statistic, but its valley shows again and again.
    often = sum(measure.groups > 1 for measure in measures.values()) >= _OFTEN
    return bool(paying(measures)) or (often and gap_error(measures) < _NOISY)


def gap_error(measures: Measures) -> float:
    """The gap statistic's error, pooled over k: a few references estimate each one poorly."""
    return float(np.sqrt(np.mean([measure.gap_error**2 for k, measure in measures.items() if k > 1])))


def _gain(k: int, measures: Measures) -> float:
    return measures[k].gap - max(measures[j].gap for j in range(1, k))


def parted(measures: Measures) -> int:
    """The most groups into which valleys part the points for two different k, as once may be chance."""
    return sorted(measure.groups for k, measure in measures.items() if k > 1)[-2:][0]


def paying(measures: Measures) -> list[int]:
    """Each k that beats noise, and every smaller k, by more than chance."""
    error = gap_error(measures)
    tight = {k: measure for k, measure in measures.items() if measure.gap > _LEAST_GAP + 2 * error}
    steady = {k: measure for k, measure in tight.items() if measure.stability >= _FAIRLY_STABLE}
    if parted(measures) > 1 or any(measure.gap > _LARGE_GAP + 3 * error for measure in steady.values()):
        return [k for k, m in tight.items() if m.groups == k or _gain(k, measures) > max(error, _GAIN * m.gap)]
    return [k for k, m in steady.items() if _gain(k, measures) > max(error, _JUMP * m.gap)]
