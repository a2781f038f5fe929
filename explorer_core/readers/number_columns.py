"""From single cells to columns of numbers: which mark is the decimal mark."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers import affixes
from explorer_core.readers.cells import COMMA, COMMA_OR_GROUP, POINT, POINT_OR_GROUP, TEXT, WHOLE, Cells
from explorer_core.readers.table import Mask, ReadOptions, number_text

# How many times larger a column's bare numbers are than those with a mark, for the mark to group thousands.
_LIKELY = 10  # enough to assume it
_SUSPECT = 3  # enough to ask
_COORDINATE = re.compile(r"(?i)lat(itude)?|lo?n(g|gitude)?|[xyz]\d*")  # never counted in thousands


@dataclass(frozen=True, eq=False)
class Numbers:
    """`values` (n, c), the file's decimal mark, and the note on a cell that the other mark would read otherwise."""

    values: Array
    decimal: str
    other_decimal: tuple[str, ...]
    ambiguous: str | None
    percentages: tuple[str, ...]
    notes: tuple[str, ...]


def settle(cells: Cells, names: Sequence[str], how: ReadOptions, text_at: Callable[[int, int], str]) -> Numbers:
    """A column follows the decimal mark that its own cells show, or else the file's. Overwrites `cells.values`."""
    if how.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be a point or a comma, not {quoted(str(how.decimal))}.")
    if how.percent not in (None, "fraction", "points"):
        raise InputError(f"A percentage is read as a fraction or as points, not as {quoted(str(how.percent))}.")
    values, kinds = cells.values, cells.kinds
    affixed = affixes.settle(cells, names, text_at)
    # A few version numbers in a column of text say nothing about the file.
    numeric = 2 * _counts(~np.isnan(values)) > _counts(kinds >= TEXT)
    points, commas, open_points, open_commas = (
        _counts(kinds == kind) * numeric for kind in (POINT, COMMA, POINT_OR_GROUP, COMMA_OR_GROUP)
    )
    lean = int(commas.sum() - points.sum())
    decimal = how.decimal or ("," if lean > 0 else "." if lean < 0 else _guess(cells, open_points, open_commas, how))
    by_comma = np.where((points == commas) | bool(how.decimal), decimal == ",", commas > points)
    if how.decimal:
        by_comma ^= np.isin(names, how.other_decimal)
    for comma, other, grouped in ((True, POINT, POINT_OR_GROUP), (False, COMMA, COMMA_OR_GROUP)):
        for j in np.flatnonzero(
            (by_comma == comma) & ((points + open_points if comma else commas + open_commas) > 0)
        ).tolist():
            column = values[:, j]
            column[kinds[:, j] == other] = np.nan
            column[kinds[:, j] == grouped] = np.rint(column[kinds[:, j] == grouped] * 1000)
    values[(values > limits.MAX_MAGNITUDE) | (values < -limits.MAX_MAGNITUDE)] = np.nan

    notes, ambiguous = [], None
    if (with_commas := np.flatnonzero(by_comma & (commas > 0))).size:
        notes.append(f"A comma is the decimal mark in {listed([names[j] for j in with_commas.tolist()], 4)}.")
    # Only the column itself can settle 1,234. In a file with 0.5 in it, nobody means a thousand by 1.234.
    points_may_group = np.full(len(names), decimal == "," or (lean == 0 and how.separator != " "))
    if decimal == "." and how.separator == ",":
        points_may_group &= [not _COORDINATE.fullmatch(name) for name in names]
    doubted = open_commas + open_points * points_may_group
    for j in np.flatnonzero((doubted == 0) & (open_points > 0) & (points == 0)).tolist():  # unless it stands by 950
        doubted[j] = _looks_grouped(values[:, j], kinds[:, j], _SUSPECT)
    if (unsettled := np.flatnonzero((doubted > 0) & (points == commas))).size:
        j = int(unsettled[0])
        i = int(np.argmax(kinds[:, j] == (COMMA_OR_GROUP if open_commas[j] else POINT_OR_GROUP)))
        if not np.isnan(values[i, j]):
            grouping = (kinds[i, j] == COMMA_OR_GROUP) != by_comma[j]
            mark = "comma" if open_commas[j] else "point"
            reading = f"the {mark} {'groups thousands' if grouping else 'is the decimal mark'}"
            cell, value = quoted(text_at(i, j).strip()), number_text(float(values[i, j]))
            ambiguous = (
                f"{cell} in {quoted(names[j])} was read as {value}, "
                f"{'as' if how.decimal else 'assuming that'} {reading}."
            )
            notes.append(ambiguous)
    for j, rows in affixed.below_limit.items():
        values[rows, j] /= 2  # the usual stand-in for a value below a limit of detection
    percentages = tuple(names[j] for j in affixed.percentages)
    if percentages and how.percent == "points":
        notes.append(f"Read as the number beside “%”: {listed(percentages, 4)}.")
    elif percentages:
        for j in affixed.percentages:
            values[:, j] = _hundredths(values[:, j])
        notes.append(f"Percentages count as fractions, as in a workbook, so 12% is 0.12: {listed(percentages, 4)}.")
    other_decimal = tuple(name for name, comma in zip(names, by_comma, strict=True) if comma != (decimal == ","))
    return Numbers(values, decimal, other_decimal, ambiguous, percentages, (*notes, *affixed.notes))


def _hundredths(values: Array) -> Array:
    """Move the decimal point, since 12.3 / 100 is not the number that 0.123 stands for."""
    distinct, which = np.unique(values, return_inverse=True)
    return np.array([float(Decimal(repr(value)).scaleb(-2)) for value in distinct.tolist()])[which]


def _counts(mask: Mask) -> Ints:
    """Of each column. NumPy counts a whole array many times faster than it sums along an axis."""
    return np.array([np.count_nonzero(column) for column in mask.T])


def _guess(cells: Cells, open_points: Ints, open_commas: Ints, how: ReadOptions) -> str:
    """The decimal mark of a file in which no cell shows it. The arrays (c,) count each column's doubtful cells."""
    commas = bool(open_commas.any())
    doubted = np.flatnonzero(open_commas if commas else open_points)[:100]
    if len(doubted) == 0 or how.separator in (",", " ") or (commas and how.separator != ";"):
        return "."
    groups = _looks_grouped(cells.values[:, doubted], cells.kinds[:, doubted], _LIKELY)
    return "," if commas != groups else "."


def _looks_grouped(values: Array, kinds: Ints, times: float) -> bool:
    """Beside 214 and 987, 12.669 is more likely twelve thousand than twelve: a decimal is seldom that much smaller."""
    sizes = np.abs(values)
    bare = sizes[kinds == WHOLE]
    return bool(len(bare) > 0 and bare.max() < 1000 and np.median(bare) > times * np.median(sizes[kinds > WHOLE]))
