"""What deserves a look before clustering. It is pointed out, and never changed unasked."""

from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe
from explorer_core.data.transform import Transform
from explorer_core.phrases import listed, rows_named
from explorer_core.readers.table import Table, number_text, spread_rows

EXTREME = 5  # interquartile ranges from the median: nearly 7 standard deviations of a bell curve
_NINES = [10.0**digits - 1 + tail for digits in range(2, 10) for tail in (0, 0.9, 0.99)]
_CODES = [-1, -9, *_NINES, *(-code for code in _NINES)]
_TAIL = 3  # times as far from the median to the 95th percentile as to the 5th; an exponential has 3.6
_SAMPLE = 20_000
_FEWEST = 10  # rows, below which nothing is usual


@dataclass(frozen=True, eq=False)
class Oddities:
    """Likely `codes` for missing, with their columns; numeric columns that are `coded` or have long `tails`.

    `extreme` (m, 2) holds a point and the feature in which it is far out, farthest first. `notes` has a sentence
    under each of these four names that is not empty.
    """

    codes: dict[float, list[str]]
    coded: list[str]
    tails: list[str]
    extreme: Ints
    notes: dict[str, str]


def find_oddities(table: Table, transform: Transform, values: Array, X: Array, rows: Ints) -> Oddities:
    """`values` and `X` (n, d) are the table's `rows` (n,), before and after scaling."""
    features, columns = transform.features, describe(table)
    coded = [f.column for f in features if f.level is None and columns[f.column].groups]
    measured = np.array([f.level is None and not columns[f.column].groups for f in features])
    codes: dict[float, list[str]] = {}
    for ends in (values.min(axis=0), values.max(axis=0)):
        for j in np.flatnonzero(np.isin(ends, _CODES)):
            if _is_code(ends[j], values[:, j]):
                codes.setdefault(float(ends[j]), []).append(features[j].column)
    sample = X[spread_rows(len(X), _SAMPLE)]
    least, low, middle, high, most = np.percentile(sample, [5, 25, 50, 75, 95], axis=0)
    judged = measured & (high > low) & (len(X) >= _FEWEST)
    long = judged & (most - middle > _TAIL * (middle - least)) & (values.min(axis=0) >= 0) & (middle > least)
    tails = [features[j].column for j in np.flatnonzero(long) if not features[j].log]
    extreme = _extreme(X, middle, np.where(judged, high - low, np.inf))

    notes = {}
    if codes:
        found = [f"{number_text(code)} in {listed(names, 3)}" for code, names in list(codes.items())[:4]]
        notes["codes"] = f"May be a code for “missing”, but is used as a number: {'; '.join(found)}."
    # Pixels and answers on a scale take few values too, but then most columns do.
    coded = coded if len(coded) <= 4 and len(coded) < len(features) else []
    if coded:
        notes["coded"] = f"{listed(coded)} may hold codes rather than amounts, having only a few whole values."
    if tails:
        notes["tails"] = f"A few large values outweigh the rest in {listed(tails)}. A log scale would even them out."
    if len(extreme):
        which = rows_named(rows[extreme[:, 0]], 5)
        notes["extreme"] = f"{phrases.count(len(extreme), 'extreme row')}, kept, may pull a site away: {which}."
    return Oddities(codes, coded, tails, extreme, notes)


def _is_code(code: float, column: Array) -> bool:
    """It stands well apart from the other values, or is the only one below 0."""
    others = column[column != code]
    if len(others) < 3:
        return False
    low, high = others.min(), others.max()
    if code in (-1, -9):  # these are also ordinary numbers, on a scale from −1 to 1
        return bool(low >= 0 and high >= 5 and (low > 0 or len(column) - len(others) > (others == 0).sum()))
    return bool(code < 0 <= low or min(abs(code - low), abs(code - high)) > high - low)


def _extreme(X: Array, middle: Array, spread: Array) -> Ints:
    reach = EXTREME * spread
    points = np.flatnonzero(((middle + reach < X) | (middle - reach > X)).any(axis=1))
    far = np.abs(X[points] - middle) / spread
    return np.column_stack([points, far.argmax(axis=1)])[np.argsort(-far.max(axis=1), kind="stable")]
