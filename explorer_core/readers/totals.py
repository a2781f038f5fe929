"""Rows that only sum up other rows. Left among the data, a total would take a cluster for itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from explorer_core.arrays import Array
from explorer_core.readers.table import Mask

_LABEL = (
    r"(?i)^\s*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt\w*|insgesamt|totale|totaal|somme|suma|итого|合計|合计)"
    r"(?:\W|$)|(?:\stotal|^\s*(?:all|overall|average|mean)):?\s*$"
)
_FEWEST_UNLABELLED = 5  # rows, below which the last may be the sum of the others by chance
_MOST = 10_000
_ENDS = 5_000  # rows


def find(columns: Sequence[Any], values: Array, text: Mask) -> list[int]:
    """A word such as "Total" is not enough, as a firm may be called that: the numbers (n, c) must add up too."""
    labelled = np.zeros(len(values), dtype=bool)
    for j in np.flatnonzero(text.any(axis=0))[:3]:
        # A table with subtotals has one near an end too, which spares a search of a million names.
        if any(_labels(end).any() for end in (columns[j][:_ENDS], columns[j][-_ENDS:])):
            labelled |= _labels(columns[j])
    candidates = np.flatnonzero(labelled).tolist() if labelled.sum() <= min(_MOST, len(values) / 2) else []
    last = len(values) - 1
    if not candidates:
        return [last] if _sums_all(values) else []
    plain = np.where(labelled[:, None], np.nan, values)
    everything = np.nansum(plain, axis=0), (~np.isnan(plain)).sum(axis=0)
    found, start = [], 0
    for row in candidates:
        section = plain[start:row]
        since = np.nansum(section, axis=0), (~np.isnan(section)).sum(axis=0)
        if _sums_up(values[row], *everything) or _sums_up(values[row], *since):
            found.append(row)
            start = row + 1
    return found


def _labels(cells: Any) -> Mask:
    return pc.match_substring_regex(cells, _LABEL).to_numpy()


def _sums_up(row: Array, sums: Array, counts: Array) -> bool:
    """At least half of the row's numbers are sums or means, give or take their rounding."""
    known = ~np.isnan(row) & (counts > 0) & (row != 0)
    row, sums, means = row[known], sums[known], sums[known] / counts[known]
    agree = np.isclose(row, sums, rtol=5e-3, atol=0) | np.isclose(row, means, rtol=5e-3, atol=0)
    return bool(agree.any() and 2 * agree.sum() >= len(row))


def _sums_all(values: Array) -> bool:
    """With no label, every number of the last row must be its column's sum, in two columns or more."""
    known = np.flatnonzero(~np.isnan(values[-1]))
    if len(values) <= _FEWEST_UNLABELLED or np.count_nonzero(values[-1, known]) < 2:
        return False
    if not all(np.isclose(values[-1, j], np.nansum(values[:-1, j]), rtol=1e-6, atol=0) for j in known):
        return False
    return bool((np.nan_to_num(values[:-1, known]) != 0).sum(axis=0).max() > 2)
