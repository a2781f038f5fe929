"""Weighted means, standard deviations and percentiles of columns. A whole weight acts as copies of its row."""

from collections.abc import Sequence

import numpy as np

from explorer_core.arrays import Array
from explorer_core.runtime.threads import LONG_COLUMN, in_threads


def means(values: Array, weights: Array | None) -> Array:
    return values.mean(axis=0) if weights is None else weights @ values / weights.sum()


def deviations(values: Array, weights: Array | None) -> Array:
    """Return each column's standard deviation, (d,). That of a constant column is exactly 0."""
    if weights is None and len(values) >= LONG_COLUMN and values.flags.f_contiguous:  # no copy of the whole table
        return np.fromiter(in_threads(lambda column: (column - column[0]).std(), values.T), float)
    if weights is None:
        return (values - values[0]).std(axis=0)
    shifted = values - values[weights.argmax()]
    return np.sqrt(means((shifted - means(shifted, weights)) ** 2, weights))


def percentiles(values: Array, percents: Sequence[float], weights: Array | None) -> Array:
    """Return these percentiles of each column, (len(percents), d), ignoring NaN."""
    if weights is None:
        return (np.nanpercentile if np.isnan(values).any() else np.percentile)(values, percents, axis=0)
    copies = weights / min(1, weights[weights > 0].min())
    return np.column_stack([_percentiles(column, np.array(percents) / 100, copies) for column in values.T])


def _percentiles(column: Array, shares: Array, copies: Array) -> Array:
    counted = np.flatnonzero(~np.isnan(column) & (copies > 0))
    if len(counted) == 0:
        return np.nanquantile(column, shares)
    order = counted[column[counted].argsort()]
    ends = copies[order].cumsum()
    places = shares * (ends[-1] - 1)
    below = np.floor(places)
    low, high = (column[order[ends[:-1].searchsorted(place, "right")]] for place in (below, below + 1))
    return low + (places - below) * (high - low)
