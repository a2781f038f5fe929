"""Finding rows that only sum up other rows. Left among the data, a total would take a cluster for itself."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.readers.grid import matches
from explorer_core.readers.table import Mask

_TOTAL = r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt\w*|insgesamt|totale|totaal|somme|suma|итого|合計|合计)"
_BARE_LABEL = rf"(?i)^\s*(?:{_TOTAL}|all|overall|average|mean|(?:total|overall)\W+(?:average|mean))\W*$"
_LABEL = rf"(?i)^\s*{_TOTAL}(?:\W|$)|\stotal:?\s*$|{_BARE_LABEL.removeprefix('(?i)')}"
_ROUNDING = 5e-3
_FEWEST_UNLABELLED = 5  # rows, below which the last may be the sum of the others by chance
_MOST = 10_000
_ENDS = 5_000  # rows
_MOST_SEARCHED = 1_000  # rows, among which sums of any run are looked for
_LARGEST = 150  # rows that are tried as such sums
_CLOSE = 1e-3  # relative: sums of rounded figures are a little off
_SLACK = 2  # rows between a run and the next boundary, which may be totals of higher levels
_COVERED = 0.8  # of the rows belong to some total, in a table that has totals

TOTAL = "It is a total of other rows."
SUM_OF_RUN = "Its numbers are the sums of a run of other rows."


def find(columns: Sequence[Any], values: Array, text: Mask) -> dict[int, str]:
    """Return the rows of totals among the numbers (n, c), each with the reason. `text` marks the cells of words."""
    if found := _called_totals(columns, values, text):
        return dict.fromkeys(found, TOTAL)
    return dict.fromkeys(_sums_of_runs(values) if len(values) > _FEWEST_UNLABELLED and text.any() else (), SUM_OF_RUN)


def _sums_of_runs(values: Array) -> list[int]:
    """List the totals and subtotals by their arithmetic alone, level by level, wherever they stand."""
    if _sums_all(values[::-1]):
        return [0]
    if len(values) > _MOST_SEARCHED:
        return []
    amounts = np.nan_to_num(values[:, :20])
    # Among a few values, such as a survey's, sums come about by chance.
    amounts = amounts[:, [len(np.unique(column)) > min(30, len(column) / 2) for column in amounts.T]]
    # So they do in one column, and in its multiples.
    if amounts.shape[1] < 2 or np.linalg.matrix_rank(amounts / np.abs(amounts).max(axis=0), rtol=_CLOSE) < 2:
        return []
    rows, keys = np.arange(len(values)), np.flatnonzero((amounts >= 0).all(axis=0))[:3]
    while level := next(filter(None, (_level(amounts[rows], key) for key in keys)), None):
        rows = np.delete(rows, level)
    return np.setdiff1d(np.arange(len(values)), rows).tolist() if 2 * len(rows) >= len(values) else []


def _level(amounts: Array, key: int) -> list[int]:
    """List the rows that sum runs of others, in the `key` column and in at least half of all, and at least two.

    Chance gives runs that stand alone or overlap. Totals give runs that adjoin each other and cover the table.
    """
    n, c = amounts.shape
    sums = np.vstack([np.zeros(c), amounts.cumsum(axis=0)])
    starts, runs = np.arange(n), []
    for row in np.argsort(-amounts[:, key])[: min(_LARGEST, n // 2 + 1)].tolist():
        total = amounts[row]
        ends = np.searchsorted(sums[:, key], sums[:n, key] + total[key] * (1 - _CLOSE)).clip(max=n)
        for _ in range(2):  # a run's last row may be smaller than the tolerance
            fits = np.abs(sums[ends, key] - sums[:n, key] - total[key]) <= _CLOSE * total[key]
            near = np.flatnonzero(fits & (ends > starts + 1) & ((row < starts) | (row >= ends)))
            agree = (np.abs(sums[ends[near]] - sums[near] - total) < _CLOSE * np.abs(total)).sum(axis=1)
            for start in near[agree >= max(2, c / 2)].tolist():
                if np.count_nonzero(amounts[start : ends[start], key]) > 1:
                    runs.append((row, start, int(ends[start])))
            ends = (ends + 1).clip(max=n)
    while len(kept := _adjoining(runs, n)) < len(runs):
        runs = kept
    shortest = {row: slice(start, end) for row, start, end in sorted(runs, key=lambda run: run[1] - run[2])}
    counted = np.zeros(n)
    for run in shortest.values():
        counted[run] += 1
    others = np.delete(counted, list(shortest))
    is_tiled = len(others) >= _FEWEST_UNLABELLED and counted.max() == 1 and others.mean() >= _COVERED
    return list(shortest) if is_tiled else []


def _adjoining(runs: list[tuple[int, int, int]], n: int) -> list[tuple[int, int, int]]:
    """Keep the (total, start, end) whose run lies between boundaries: the table's ends, totals, and others' runs."""
    owners: dict[int, set[int]] = defaultdict(set, {0: {-1}, n: {-1}})
    for row, start, end in runs:
        for boundary in (row, row + 1, start, end):
            owners[boundary].add(row)

    def is_bounded(edge: int, row: int) -> bool:
        return edge in (row, row + 1) or any(owners[at] - {row} for at in range(edge - _SLACK, edge + _SLACK + 1))

    return [(row, start, end) for row, start, end in runs if is_bounded(start, row) and is_bounded(end, row)]


def _called_totals(columns: Sequence[Any], values: Array, text: Mask) -> list[int]:
    """List the rows that are named like totals, or stand last. They must add up, as a firm may be called "Total"."""
    labelled = np.zeros(len(values), dtype=bool)
    bare = labelled.copy()
    for j in np.flatnonzero(text.any(axis=0))[:3]:
        # A table with subtotals has one near an end too, which spares a search of a million names.
        if any(matches(end, _LABEL).any() for end in (columns[j][:_ENDS], columns[j][-_ENDS:])):
            labelled |= matches(columns[j], _LABEL)
            bare |= matches(columns[j], _BARE_LABEL)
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
