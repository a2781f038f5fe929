"""Column scaling: the centre that is subtracted from each column, and the spread that it is divided by."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data import weighted_statistics
from explorer_core.data.transform import Feature
from explorer_core.phrases import quoted
from explorer_core.readers.table import Mask, spread_rows

_UNEVEN = 5
_DAMPING = 10  # a split by the category then gains less than a split of a typical group along a measurement
_SAMPLE = 50_000  # rows, to tell how many stand out
_NEAR_MEDIAN = 0.1  # standard deviations: a bell curve has 8% of its rows this near, an almost constant column most
_ALMOST_CONSTANT = 0.25  # the share of rows away from the median, below which a column's own range says little


def decide(scale: str, values: Array, names: tuple[str, ...], weights: Array | None = None) -> tuple[str, list[str]]:
    """The scaling to apply to values (n, d), and a note if it was chosen here."""
    if scale != "auto":
        return scale, []
    deviations = weighted_statistics.deviations(values, weights)
    widest, narrowest = deviations.argmax(), np.where(deviations > 0, deviations, np.inf).argmin()
    if deviations[widest] <= _UNEVEN * deviations[narrowest]:
        return "none", ["Scaling: none, because no column varies over five times as much as another."]
    times = phrases.number(deviations[widest] / deviations[narrowest], 2)
    wide, narrow = quoted(names[widest]), quoted(names[narrowest])
    return "balanced", [f"Scaling: balanced, because {wide} varies {times} times as much as {narrow}."]


def centres_and_spreads(
    scale: str, values: Array, features: Sequence[Feature], weights: Array | None = None
) -> tuple[Array, Array]:
    """Return each column's centre and spread under this scaling, both (d,). A constant column's spread is 1."""
    if weights is not None:
        values = values[weights > 0]
        weights = weights[weights > 0]
    if scale == "balanced":
        centres, spreads = _balanced(values, features, weights)
    elif scale == "standard":
        centres, spreads = weighted_statistics.means(values, weights), weighted_statistics.deviations(values, weights)
    elif scale == "robust":
        low, centres, high = weighted_statistics.percentiles(values, [25, 50, 75], weights)
        # A column that is mostly one value has no interquartile range, and must not keep its raw units.
        spreads = np.where(high > low, high - low, weighted_statistics.deviations(values, weights))
    elif scale == "range":
        centres, spreads = values.min(axis=0), np.ptp(values, axis=0)
    else:
        centres, spreads = np.zeros(values.shape[1]), np.ones(values.shape[1])
    return centres, np.where(spreads > 0, spreads, 1.0)


def damp_two_valued(features: tuple[Feature, ...]) -> tuple[tuple[Feature, ...], list[str]]:
    """Return scaled features in which a two-valued category among measurements counts little, and a note if any does.

    At a full share its two values lie so far apart, with nothing between, that every cluster would hold only one.
    """
    levels = Counter(feature.column for feature in features if feature.level is not None and not feature.separator)
    names = [name for name, count in levels.items() if count == 2]
    if not 0 < len(names) < sum(feature.is_number for feature in features):
        return features, []
    damped = tuple(replace(f, spread=f.spread * _DAMPING**0.5) if f.column in names else f for f in features)
    counts = f"so it counts 1/{_DAMPING} as much as a measurement; a weight of {_DAMPING} undoes that"
    return damped, [f"A category of two values would split every group in two, {counts}: {phrases.listed(names)}."]


def _balanced(values: Array, features: Sequence[Feature], weights: Array | None) -> tuple[Array, Array]:
    """Scale each column to a variance of 1, or of (4q(1 − q))² if only a share q < ½ of its rows stands out.

    That is near 1 for an even yes/no column, and 0.01 for 2.5% of yeses: too little to pay for a cluster.
    """
    deviations = weighted_statistics.deviations(values, weights)
    rows = spread_rows(len(values), _SAMPLE)
    sample = values[rows]
    sample_weights = None if weights is None else weights[rows]
    (medians,) = weighted_statistics.percentiles(sample, [50], sample_weights)
    standing_out = weighted_statistics.means(np.abs(sample - medians) > _NEAR_MEDIAN * deviations, sample_weights)
    copies = len(values) if weights is None else max(len(values), weights.sum())
    q = np.clip(standing_out, 1 / (copies + 1), 0.5)
    spreads = deviations / (4 * q * (1 - q))

    numbers = np.array([feature.level is None for feature in features])
    alike, fitting = _in_one_unit(values, numbers & (deviations > 0))
    if (alike | (fitting & (q < _ALMOST_CONSTANT)) | (deviations == 0)).all():
        return np.zeros(len(features)), np.ones(len(features))
    if alike.any():
        spreads[alike] = spreads[alike][deviations[alike].argmax()]

    indicators = defaultdict(list)
    for j in np.flatnonzero(~numbers).tolist():
        indicators[features[j].column].append(j)
    for own in indicators.values():
        # Two rows differ in two of a category's indicators, so each counts half.
        total = np.sum((4 * q[own] * (1 - q[own])) ** 2)
        spreads[own] *= np.sqrt(max(2, total))
    return weighted_statistics.means(values, weights), spreads


def _in_one_unit(values: Array, among: Mask) -> tuple[Mask, Mask]:
    """Find columns that share one range, as pixels and ratings do.

    Return masks (d,) of those that span at least half of the commonest range, and of those that fit within it.
    """
    lows, highs = values.min(axis=0), values.max(axis=0)
    ranges = Counter(zip(lows[among].tolist(), highs[among].tolist(), strict=True))
    (low, high), sharing = ranges.most_common(1)[0] if ranges else ((0, 0), 0)
    fitting = among & (lows >= low) & (highs <= high) & (sharing > 1)
    return fitting & (2 * (highs - lows) >= high - low), fitting
