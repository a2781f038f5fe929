"""Detection of numbers, such as −999, that stand for a missing value."""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.answer_order import non_answers
from explorer_core.data.table_cache import cached_per_table
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation

_NINES = [10.0**digits - 1 + tail for digits in range(2, 10) for tail in (0, 0.9, 0.99)]
_USUAL = [-1, -9, *_NINES, *(-code for code in _NINES)]
SURE = [-code for code in _NINES]  # 999 may be a price, but next to nothing measures −999
_FEWEST_OTHERS = 3  # different values, below which nothing is far from the rest
_FAR = 2  # times the others' range: nearer than this, a repeated value may be the end of a long tail
_STEPS = 5  # usual steps between neighbouring values: nearer than this, 0 or less is just the next value down
_FEWEST_STEPS = 10  # to know what a usual step is


def codes_by_column(preparation: Preparation, table: Table) -> tuple[tuple[str, float], ...]:
    """Return each (column, code) that counts as missing in this table, given or found, beside `missing_codes`."""
    found = () if preparation.keep_codes else sure_codes(table)
    new = (pair for pair in found if pair[1] not in preparation.missing_codes)
    return tuple(dict.fromkeys([*preparation.column_codes, *new]))


@cached_per_table()
def sure_codes(table: Table) -> tuple[tuple[str, float], ...]:
    """Return each (column, code) that surely means missing: −999 and the like, or a file's code for "Don't know"."""
    lowest = np.fmin.reduce(table.values, axis=0)
    found = [
        (table.columns[j], code)
        for j in np.flatnonzero(np.isin(lowest, SURE)).tolist()
        for code in _negative_nines(table.values[table.is_data, j])
    ]
    for name, labels in table.value_labels.items():
        if name in table.columns and table.declared.get(name) != "category":
            found += [(name, code) for code in non_answers(labels) if code in table.numbers(name)]
    return tuple(dict.fromkeys(found))


def _negative_nines(values: Array) -> list[float]:
    """Return the codes such as −999 that lie well below a column's other values. −99 must lie further below."""
    is_nines = np.isin(values, SURE)
    others = values[~is_nines & ~np.isnan(values)]
    if len(others) < _FEWEST_OTHERS:
        return []
    low = others.min()
    signs = {code: (low >= 0, low - code > np.ptp(others)) for code in np.unique(values[is_nines]).tolist()}
    return [code for code, shown in signs.items() if (all if code > -100 else any)(shown)]


def likely_codes(values: Array) -> list[tuple[int, float]]:
    """Return each (column, value) in `values` (n, d) that may mean missing. Only a column's two ends are tried."""
    found = []
    for ends in (values.min(axis=0), values.max(axis=0)):
        usual = np.isin(ends, _USUAL)
        repeats = (values == ends).sum(axis=0)
        for j in np.flatnonzero(usual | ((repeats > 1) & (2 * repeats < len(values)))).tolist():
            code = float(ends[j])
            others = values[:, j][values[:, j] != code]
            if len(others) >= _FEWEST_OTHERS and (
                _usual_code_stands_apart(code, repeats[j], others) if usual[j] else _stands_far_apart(code, others)
            ):
                found.append((j, code))
    return found


def _usual_code_stands_apart(code: float, repeats: int, others: Array) -> bool:
    """Return whether a common code, such as −1 or 999, is far from the other values or the only one below 0."""
    low, high = others.min(), others.max()
    if code in (-1, -9):  # these are also ordinary numbers, on a scale from −1 to 1
        return bool(low >= 0 and high >= 5 and (low > 0 or repeats > (others == 0).sum()))
    return bool(code < 0 <= low or min(abs(code - low), abs(code - high)) > high - low)


def _stands_far_apart(value: float, others: Array) -> bool:
    """Return whether a repeated value is far enough from the others to be a code. 0 and negatives need less."""
    low, high = others.min(), others.max()
    gap = min(abs(value - low), abs(value - high))
    is_far = gap > _FAR * (high - low)
    if not (is_far or value < 0 <= low or value == 0 < low):
        return False
    steps = np.diff(np.unique(others))
    if is_far:
        return len(steps) + 1 >= _FEWEST_OTHERS
    if len(steps) < _FEWEST_STEPS or gap <= _STEPS * np.median(steps):
        return False
    lower, upper = np.percentile(others, [25, 75])
    return bool(value < 0 or gap > upper - lower)
