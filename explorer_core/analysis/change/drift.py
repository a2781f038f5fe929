"""Whether new rows are like a model's: the columns that have drifted, and files that cannot be right.

A difference counts only if it is both large and significant, so that neither a small file nor a huge one raises an
alarm by its size. See docs/methods/analysis.md.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from explorer_core import phrases
from explorer_core.analysis.change.baseline import Baseline, Distribution, counts_at, known_in_order, period_of
from explorer_core.analysis.change.snapshot import Snapshot
from explorer_core.arrays import Array, Ints
from explorer_core.data.purchase_log import FREQUENCY, RECENCY, SPEND, TENURE
from explorer_core.data.texts.text_transform import TextTransform
from explorer_core.data.transform import Feature
from explorer_core.phrases import quoted
from explorer_core.problem.solution import cluster_totals

FEWEST_TO_REFUSE = 30  # rows
_FALSE_ALARMS = 0.01  # the chance of any alarm on a fresh sample of the same data, by a union bound
_SMALL_EFFECT = 0.2  # Cohen's h between two shares: 50% against 60%, or 2% against 6%
_FARTHER = 1.1  # times the earlier distances, beyond which rows lie clearly farther
_MOST_SPREADS = 6  # from the centre: by Chebyshev's inequality, under 3% of a model's own rows lay beyond
_OTHER_PERIOD, _UNFIT_PERIOD = 1.25, 2  # times a log's period, or its inverse: for a note, and for a refusal
_MOST_NAMED = 6  # columns


@dataclass(frozen=True)
class ColumnDrift:
    """A column that has moved: the mean of its `feature` that moved most, `before` and `now`, and the `effect`."""

    feature: Feature
    before: float
    now: float
    effect: float


@dataclass(frozen=True)
class Drift:
    """The `columns` that have clearly moved, the most first, and whether rows lie clearly `farther` from their sites.

    `distance_ratio` is the mean distance as a multiple of the earlier one.
    """

    columns: list[ColumnDrift]
    farther: bool
    distance_ratio: float | None

    @classmethod
    def of(cls, baseline: Baseline, snapshot: Snapshot, names: Sequence[str], by_distance: bool = True) -> "Drift":
        """Test a snapshot against a baseline. Texts have no columns to test, so their topics' shares stand in."""
        tests = []
        for feature, before, values in _paired(baseline, snapshot):
            ordered = known_in_order(values)
            if len(ordered) and before.cuts:
                counts = np.array(before.counts), before.n, counts_at(ordered, before.cuts), len(ordered)
                tests.append((feature, before.mean, float(ordered.mean()), counts))
        sizes = cluster_totals(snapshot.labels, len(names))
        if isinstance(snapshot.transform, TextTransform) and (m := int(sizes.sum())) and (n := sum(baseline.sizes)):
            for name, was, now in zip(names, baseline.sizes, sizes, strict=True):
                topic = Feature(snapshot.transform.columns[0], name)
                tests.append((topic, was / n, now / m, (np.array([was]), n, np.array([now]), m)))
        far = baseline.distances
        needed = math.log(2 * (sum(len(counts[0]) for *_, counts in tests) + len(far.counts) + 1) / _FALSE_ALARMS)

        found: dict[str, ColumnDrift] = {}
        for feature, mean_before, mean_now, counts in tests:
            effect = float(np.abs(_effects(*counts)).max(initial=0, where=_evidence(*counts) > needed))
            if effect >= _SMALL_EFFECT and (feature.column not in found or effect > found[feature.column].effect):
                found[feature.column] = ColumnDrift(feature, mean_before, mean_now, effect)
        columns = sorted(found.values(), key=lambda column: -column.effect)

        distances = known_in_order(snapshot.distances)
        if not (by_distance and len(distances) and far.cuts and far.mean > 0):
            return cls(columns, False, None)
        ratio = float(distances.mean() / far.mean)
        counts = np.array(far.counts), far.n, counts_at(distances, _FARTHER * np.array(far.cuts)), len(distances)
        fewer_near = (_effects(*counts) < 0) & (_evidence(*counts) > needed)
        return cls(columns, bool(fewer_near.any() and ratio > _FARTHER), ratio)


def out_of_range(baseline: Baseline, snapshot: Snapshot) -> dict[str, str]:
    """Return the likely cause for each clustered column in which most rows lie beyond all that the model saw."""
    clustered = set(snapshot.transform.columns)
    beyond: dict[str, tuple[Distribution, Array]] = {}
    known_rows: dict[str, float] = {}
    for feature, before, values in _paired(baseline, snapshot):
        if feature.is_number and feature.column in clustered:
            if before.n and _is_mostly_beyond(values, before.low, before.high):
                beyond[feature.column] = before, values
        elif feature.level is not None and not feature.separator and feature.column in snapshot.new_values:
            empty = np.count_nonzero(np.isnan(values))
            known_rows[feature.column] = known_rows.get(feature.column, empty) + float(np.nansum(values))
    causes = {column: _cause(values, before.mean) for column, (before, values) in beyond.items()}
    if len(beyond) == 2:
        (one, values_of_one), (other, values_of_other) = beyond.values()
        if (
            one.low <= np.nanmedian(values_of_other) <= one.high
            and other.low <= np.nanmedian(values_of_one) <= other.high
        ):
            causes = dict.fromkeys(beyond, "The two columns may have changed places.")
    for column, known in known_rows.items():
        if 2 * known < len(snapshot.rows) >= FEWEST_TO_REFUSE:
            causes[column] = (
                f"Values such as {quoted(snapshot.new_values[column][0])} are new, so the codes may have changed."
            )
    return causes


def far_from_centres(snapshot: Snapshot, column_weights: Mapping[str, float]) -> dict[str, str]:
    """Do as `out_of_range` for a model that has only centres and spreads. A spread of 1 was not measured."""
    causes = {}
    for j, (feature, values) in enumerate(snapshot.columns(())):
        stretch = math.sqrt(column_weights.get(feature.column, 1))
        reach = _MOST_SPREADS * stretch
        is_measured = feature.is_number and not math.isclose(feature.spread * stretch, 1)
        if is_measured and _is_mostly_beyond(snapshot.X[:, j], -reach, reach):
            centre = snapshot.transform.to_units(np.zeros(snapshot.X.shape[1]))[j]
            causes[feature.column] = _cause(values, float(centre))
    return causes


def refusal(causes: Mapping[str, str]) -> str:
    """Word the `causes` by column as the reason why a file cannot be right; "" if there are none."""
    by_cause: dict[str, list[str]] = {}
    for column, cause in causes.items():
        by_cause.setdefault(cause, []).append(column)
    return " ".join(
        f"In {phrases.listed(columns, _MOST_NAMED)}, most rows lie beyond all that the model saw. {cause}"
        for cause, columns in list(by_cause.items())[:3]
    )


def other_period(baseline: Baseline, snapshot: Snapshot) -> tuple[str, bool]:
    """Return a sentence if a log of purchases spans another period than the model's, and whether it is unfit."""
    before, now = baseline.period, period_of(snapshot)
    if not (before and now) or (ratio := max(before / now, now / before)) < _OTHER_PERIOD:
        return "", False
    if not any(column in snapshot.transform.columns for column in (RECENCY, FREQUENCY, SPEND, TENURE)):
        return "", False
    sentence = (
        f"This log spans about {phrases.count(round(now), 'day')}, and the model's about {round(before):,}. "
        "Frequency and spend grow with the period, so they are not comparable: give a log about as long."
    )
    return sentence, ratio >= _UNFIT_PERIOD and len(snapshot.rows) >= FEWEST_TO_REFUSE


def _paired(baseline: Baseline, snapshot: Snapshot) -> list[tuple[Feature, Distribution, Array]]:
    """Return each feature that both have, with its earlier distribution and its new values."""
    earlier = {(each.column, each.level): each for each in baseline.features}
    return [
        (feature, earlier[feature.column, feature.level], values)
        for feature, values in snapshot.columns(baseline.amounts)
        if (feature.column, feature.level) in earlier
    ]


def _effects(before: Ints, n: int, now: Ints, m: int) -> Array:
    """Return Cohen's h from the shares before / n to the shares now / m."""
    return 2 * (np.arcsin(np.sqrt(now / m)) - np.arcsin(np.sqrt(before / n)))


def _evidence(before: Ints, n: int, now: Ints, m: int) -> Array:
    """Return the log likelihood ratio that two shares differ. Its chance of passing t is under about 2e⁻ᵗ."""

    def fit(count: Ints, total: int) -> Array:
        return xlogy(count, count / total) + xlogy(total - count, 1 - count / total)

    return fit(before, n) + fit(now, m) - fit(before + now, n + m)


def _is_mostly_beyond(values: Array, low: float, high: float) -> bool:
    known = np.count_nonzero(~np.isnan(values))
    return bool(known >= FEWEST_TO_REFUSE and 2 * np.count_nonzero((values < low) | (values > high)) > known)


def _cause(values: Array, usual: float) -> str:
    """Guess why a column's values are so far from their `usual` one."""
    ordered = known_in_order(values)
    mean, median = float(ordered.mean()), float(ordered[len(ordered) // 2])
    if 2 * np.count_nonzero(ordered == median) > len(ordered):
        return f"Most hold {phrases.number(median)}, which may be a code for a missing value."
    ratio = mean / usual if usual else 0
    if -2 < ratio < -0.5:
        return "The sign may be reversed."
    if ratio > 0 and (power := round(math.log10(ratio))) and abs(math.log10(ratio) - power) < math.log10(2):
        size = "larger" if power > 0 else "smaller"
        factor = phrases.number(10.0 ** abs(power))
        return f"The values are {size} by a factor of about {factor}, so the unit may have changed."
    figures = phrases.number(mean, 3), phrases.number(usual, 3)
    return "They average {}, against about {} before: it may be another unit or measure.".format(*figures)
