"""Finding rows that only sum up other rows. Left among the data, a total would take a cluster for itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from explorer_core.arrays import Array
from explorer_core.readers.table import Mask

_TOTAL = r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt\w*|insgesamt|totale|totaal|somme|suma|итого|合計|合计)"
_BARE_LABEL = rf"(?i)^\s*(?:{_TOTAL}|all|overall|average|mean|(?:total|overall)\W+(?:average|mean))\W*$"
_LABEL = rf"(?i)^\s*{_TOTAL}(?:\W|$)|\stotal:?\s*$|{_BARE_LABEL.removeprefix('(?i)')}"
_ROUNDING = 5e-3
_FEWEST_UNLABELLED = 5  # rows, below which the last may be the sum of the others by chance
_MOST = 10_000
_ENDS = 5_000  # rows


def find(columns: Sequence[Any], values: Array, text: Mask) -> list[int]:
    """List the rows of totals. Their numbers (n, c) must add up, as a firm too may be called "Total"."""
    labelled = np.zeros(len(values), dtype=bool)
    bare = labelled.copy()
    for j in np.flatnonzero(text.any(axis=0))[:3]:
        # A table with subtotals has one near an end too, which spares a search of a million names.
        if any(_labels(end).any() for end in (columns[j][:_ENDS], columns[j][-_ENDS:])):
            labelled |= _labels(columns[j])
            bare |= _labels(columns[j], _BARE_LABEL)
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
        if any(_sums_up(values[row], sums, counts, bare[row]) for sums, counts in (everything, since)):
            found.append(row)
            start = row + 1
    return found


def _labels(cells: Any, pattern: str = _LABEL) -> Mask:
    return pc.match_substring_regex(cells, pattern).to_numpy()


def _sums_up(row: Array, sums: Array, counts: Array, bare_label: bool) -> bool:
    """Whether at least half of a row's numbers are sums or means, give or take their rounding.

    A year, or any number that hardly varies, matches a mean or a single row by itself. So those matches count only
    beside a true sum, or if they are most of a row that is called nothing but "Total" or "Average".
    """
    known = ~np.isnan(row) & (counts > 0) & (row != 0)
    row, sums, counts = row[known], sums[known], counts[known]
    is_sum = np.isclose(row, sums, rtol=_ROUNDING, atol=0) & (counts > 1)
    agreeing = int(np.sum(is_sum | np.isclose(row, sums / counts, rtol=_ROUNDING, atol=0)))
    if is_sum.any():
        return 2 * agreeing >= len(row)
    repeats_one_row = len(row) > 0 and agreeing == len(row) and bool((counts == 1).all())
    return repeats_one_row or (bare_label and 2 * agreeing > len(row))


def _sums_all(values: Array) -> bool:
    """Whether every number of an unlabelled last row is its column's sum, in two columns or more."""
    known = np.flatnonzero(~np.isnan(values[-1]))
    if len(values) <= _FEWEST_UNLABELLED or np.count_nonzero(values[-1, known]) < 2:
        return False
    if not all(np.isclose(values[-1, j], np.nansum(values[:-1, j]), rtol=1e-6, atol=0) for j in known):
        return False
    return bool((np.nan_to_num(values[:-1, known]) != 0).sum(axis=0).max() > 2)
