"""The rule that recommends a k, and the sentences that give its evidence.

The thresholds were chosen on generated data, with other seeds than those of benchmarks/choose_k.py.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from explorer_core.analysis.choose_k.resampling import FEWEST_POINTS, Resampled

STABLE = 0.85
_FAIRLY_STABLE = 0.8
_LEAST_GAP = 0.04  # beyond two errors: below this, clusters are no tighter than noise
_LARGE_GAP = 0.15  # beyond three errors: more than one skewed cloud usually reaches
_GAIN = 0.1  # of the gap statistic, that the last cluster must have added
_JUMP = 0.25  # the same, where nothing else points to groups

Measures = Mapping[int, Resampled]  # for k = 1, 2, 3 … without a hole


@dataclass(frozen=True)
class Advice:
    """`k` is None where there are no clear groups, or too few rows to have `judged`.

    The `headline` has no jargon: that is for the `evidence`. `remark` is what to keep in mind beside them.
    A k is `clear` if it is well supported and undisputed.
    """

    k: int | None
    headline: str
    evidence: str
    remark: str = ""
    judged: bool = True
    clear: bool = False

    def about(self, k: int) -> str:
        """How the k in use stands with this advice."""
        if self.k is None:
            reason = "The measures show no clear groups" if self.judged else "The rows are too few to judge"
            return f"{reason}, so k = {k} is a choice and not a finding."
        doubt = "" if self.clear else ", though the evidence is mixed"
        if self.k == k:
            return f"k = {k} is the number of groups that the measures support best{doubt}."
        return f"k = {k} was chosen, but the measures support k = {self.k} best{doubt}."


def recommend(measures: Measures) -> int | None:
    """The largest stable k whose last cluster still paid, or the most stable one; corrected by the valleys."""
    parted, paid = _parted(measures), _paid(measures)
    if not paid:
        # A tight group beside a loose one hardly moves the gap statistic, but its valley shows again and again.
        often = sum(measure.groups > 1 for measure in measures.values()) >= 4
        return parted if often and _error(measures) < 0.06 else None
    stable = [k for k in paid if measures[k].stability >= STABLE]
    k = max(stable) if stable else max(paid, key=lambda k: measures[k].stability)
    more = parted > k and not _chance_valley(parted, k, measures)
    return parted if more or _only_sliced_after(parted, measures) else k


def advise(measures: Measures, silhouettes: Mapping[int, float]) -> Advice:
    """`silhouettes` is empty until those of every k are known."""
    if len(measures) < 2:
        headline = "There are too few rows to tell how many groups there are."
        return Advice(None, headline, f"That takes at least {FEWEST_POINTS}.", judged=False)
    k = recommend(measures)
    if k is None:
        return _no_groups(max(measures), silhouettes)
    measure = measures[k]
    stable, valleys = measure.stability >= STABLE, any(other.groups > 1 for other in measures.values())
    tight = measure.gap > 2 * _error(measures)
    supported = stable and valleys and tight
    evidence = (
        "Its clusters are"
        f" {f'tighter than noise (gap statistic {measure.gap:.2f})' if tight else 'parted by valleys'}"
        f" and {'stable' if stable else 'only partly stable'} under resampling ({measure.stability:.2f})"
    )
    if k in silhouettes:
        evidence += f", with a silhouette of {silhouettes[k]:.2f}"
    if others := _dissent(k, measures, silhouettes):
        evidence += f". The measures disagree: {others}"
    standing = "recommended, though the evidence is mixed" if others else "recommended"
    headline = f"k = {k} is {standing if supported else 'the best guess, but the evidence is weak'}."
    return Advice(k, headline, evidence + ".", _remark(k, measures), clear=supported and not others)


def _error(measures: Measures) -> float:
    """The gap statistic's error, pooled over k: a few references estimate each one poorly."""
    return float(np.sqrt(np.mean([measure.gap_error**2 for k, measure in measures.items() if k > 1])))


def _gain(k: int, measures: Measures) -> float:
    return measures[k].gap - max(measures[j].gap for j in range(1, k))


def _parted(measures: Measures) -> int:
    """The most groups into which valleys part the points for two different k, as once may be chance."""
    return sorted(measure.groups for k, measure in measures.items() if k > 1)[-2:][0]


def _paid(measures: Measures) -> list[int]:
    """Each k that beats noise, and every smaller k, by more than chance."""
    error = _error(measures)
    tight = {k: measure for k, measure in measures.items() if measure.gap > _LEAST_GAP + 2 * error}
    steady = {k: measure for k, measure in tight.items() if measure.stability >= _FAIRLY_STABLE}
    if _parted(measures) > 1 or any(measure.gap > _LARGE_GAP + 3 * error for measure in steady.values()):
        return [k for k, m in tight.items() if m.groups == k or _gain(k, measures) > max(error, _GAIN * m.gap)]
    return [k for k, m in steady.items() if _gain(k, measures) > max(error, _JUMP * m.gap)]


def _chance_valley(parted: int, k: int, measures: Measures) -> bool:
    """A hole among few points shows for many k. But `parted` clusters then miss it, and fit clearly worse than k."""
    return measures[parted].groups < parted and measures[parted].gap < measures[k].gap - 2 * _error(measures)


def _only_sliced_after(k: int, measures: Measures) -> bool:
    """Whether these k clusters are the groups, and more only cut long groups into slices, which also pays."""
    if k == 1 or k + 1 not in measures or measures[k].groups != k or measures[k].stability < 0.95:
        return False
    same = [measure.groups == k for j, measure in measures.items() if j > k]
    return _gain(k + 1, measures) < _error(measures) and sum(same) >= 0.7 * len(same)


def _dissent(k: int, measures: Measures, silhouettes: Mapping[int, float]) -> str:
    """The measures that put another k clearly ahead."""
    rest = {j: measure for j, measure in measures.items() if j > 1}
    votes = defaultdict(list)
    for name, values, slack in (
        ("the silhouette", silhouettes, 0.01),
        ("stability", {j: m.stability for j, m in rest.items()}, 0.05),
        ("the gap statistic", {j: m.gap for j, m in rest.items()}, 2 * _error(measures)),
    ):
        if k in values and max(values.values()) > values[k] + slack:
            votes[max(values, key=values.__getitem__)].append(name)
    return "; ".join(f"{_joined(names)} prefer{'s' * (len(names) == 1)} k = {j}" for j, names in votes.items())


def _remark(k: int, measures: Measures) -> str:
    most = max(measure.groups for measure in measures.values())
    if k == max(measures):
        return "That is the largest k tried."
    if most == 1:
        return "The points do not thin out between these clusters: they may overlap, or be parts of one skewed cloud."
    if most < k:
        return f"Some clusters may touch or overlap: the points thin out between only {most} groups."
    return "The points thin out between these groups." if measures[k].groups == k else ""


def _no_groups(up_to: int, silhouettes: Mapping[int, float]) -> Advice:
    remark = "Overlapping or curved groups can go unseen."
    if silhouettes:
        best = max(silhouettes, key=silhouettes.__getitem__)
        remark += f" To divide the rows anyway, k = {best} has the highest silhouette."
    evidence = f"No k up to {up_to} stands out as both tighter than noise and stable under resampling."
    return Advice(None, "There are no clear groups.", evidence, remark)


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
