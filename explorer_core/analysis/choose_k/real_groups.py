"""Whether the data shows real groups: clusters that are tighter than noise, or that valleys part.

The thresholds were chosen on generated data, with other seeds than those of benchmarks/choose_k.py.
"""

import numpy as np

from explorer_core.analysis.choose_k.resampling import Measures

_FAIRLY_STABLE = 0.8
_LEAST_GAP = 0.04  # beyond two errors: below this, clusters are no tighter than noise
_LARGE_GAP = 0.15  # beyond three errors: more than one skewed cloud usually reaches
_GAIN = 0.1  # of the gap statistic, that the last cluster must have added
_JUMP = 0.25  # the same, where nothing else points to groups
_OFTEN = 4  # values of k that show a valley; noise shows one for fewer
_NOISY = 0.06  # an error of the gap statistic that means so few points that holes appear by chance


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
