"""Reading each column's numbers: which mark is its decimal mark, and which unit, flag or limit they may carry."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from explorer_core import limits, phrases
from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers.cells import (
    COMMA,
    COMMA_OR_GROUP,
    CURRENCY,
    POINT,
    POINT_OR_GROUP,
    TEXT,
    WHOLE,
    Affix,
    Cells,
)
from explorer_core.readers.table import Mask, ReadOptions, number_text

# How many times larger a column's bare numbers are than those with a mark, for the mark to group thousands.
_LIKELY = 10  # enough to assume it
_SUSPECT = 3  # enough to ask
_COORDINATE = re.compile(r"(?i)lat(itude)?|lo?n(g|gitude)?|[xyz]\d*")  # never counted in thousands
_ONE_UNIT = 0.9  # with less agreement the letters are part of a code, as in 12A and 12B
_UNITS_NAMED = 5
_BELOW = ("<", "<=", "≤")


@dataclass(frozen=True, eq=False)
class Numbers:
    """The options `used` for numbers, the note on a cell that reads two ways, and the columns with 12% as 0.12."""

    used: ReadOptions
    ambiguous: str | None
    percentages: tuple[str, ...]
    notes: tuple[str, ...]


def read_numbers(cells: Cells, names: Sequence[str], how: ReadOptions, text_at: Callable[[int, int], str]) -> Numbers:
    """Read each column by the decimal mark that its own cells show, or else the file's. Overwrites `cells.values`."""
    if how.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be a point or a comma, not {quoted(str(how.decimal))}.")
    if how.percent not in (None, "fraction", "points"):
        raise InputError(f"A percentage is read as a fraction or as points, not as {quoted(str(how.percent))}.")
    values, kinds = cells.values, cells.kinds
    below_limit, in_percent, affix_notes = _apply_affixes(cells, names, text_at)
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
        with_other_mark = (points + open_points if comma else commas + open_commas) > 0
        for j in np.flatnonzero((by_comma == comma) & with_other_mark).tolist():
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
    for j, rows in below_limit.items():
        values[rows, j] /= 2  # the usual stand-in for a value below a limit of detection
    percentages = tuple(names[j] for j in in_percent)
    if percentages and how.percent == "points":
        notes.append(f"Read as the number beside “%”: {listed(percentages, 4)}.")
    elif percentages:
        for j in in_percent:
            values[:, j] = _hundredths(values[:, j])
        notes.append(f"Percentages count as fractions, as in a workbook, so 12% is 0.12: {listed(percentages, 4)}.")
    other_decimal = tuple(name for name, comma in zip(names, by_comma, strict=True) if comma != (decimal == ","))
    percent = (how.percent or "fraction") if percentages else None
    used = replace(how, decimal=decimal, other_decimal=other_decimal, percent=percent)
    return Numbers(used, ambiguous, percentages if percent == "fraction" else (), (*notes, *affix_notes))


def _hundredths(values: Array) -> Array:
    """Move the decimal point, since 12.3 / 100 is not the number that 0.123 stands for."""
    distinct, which = np.unique(values, return_inverse=True)
    return np.array([float(Decimal(repr(value)).scaleb(-2)) for value in distinct.tolist()])[which]


def _counts(mask: Mask) -> Ints:
    """Count the true cells of each column. NumPy counts a whole array many times faster than it sums along an axis."""
    return np.array([np.count_nonzero(column) for column in mask.T])


def _guess(cells: Cells, open_points: Ints, open_commas: Ints, how: ReadOptions) -> str:
    """Guess the decimal mark of a file where no cell shows it. The arrays (c,) count each column's doubtful cells."""
    commas = bool(open_commas.any())
    doubted = np.flatnonzero(open_commas if commas else open_points)[:100]
    if len(doubted) == 0 or how.separator in (",", " ") or (commas and how.separator != ";"):
        return "."
    groups = _looks_grouped(cells.values[:, doubted], cells.kinds[:, doubted], _LIKELY)
    return "," if commas != groups else "."


def _looks_grouped(values: Array, kinds: Ints, times: float) -> bool:
    """Whether a mark seems to group thousands: beside 214 and 987, 12.669 is more likely 12,669 than twelve."""
    sizes = np.abs(values)
    bare = sizes[kinds == WHOLE]
    return bool(len(bare) > 0 and bare.max() < 1000 and np.median(bare) > times * np.median(sizes[kinds > WHOLE]))


def _apply_affixes(
    cells: Cells, names: Sequence[str], text_at: Callable[[int, int], str]
) -> tuple[dict[int, Mask], list[int], list[str]]:
    """Set to NaN the numbers that do not count with what stands beside them: a unit, a flag or a sign such as "<".

    Return, by column, the rows whose number is only an upper limit; the columns of percentages; and notes.
    """
    by_unit: dict[str, list[str]] = defaultdict(list)
    marked: dict[int, Mask] = {}
    below_limit: dict[int, Mask] = {}
    percentages = []
    for j in np.flatnonzero(cells.affix_ids.any(axis=0)).tolist() if len(cells.affixes) > 1 else ():
        column = _Column(cells.values[:, j], cells.kinds[:, j], cells.affix_ids[:, j], cells.affixes)
        column.keep_marks_among_numbers()
        flagged = column.flagged()
        unit = None if flagged.any() else column.keep_one_unit()
        if unit == "%":
            percentages.append(j)
        elif unit:
            by_unit[unit].append(names[j])
        usable = ~np.isnan(column.values)
        below = column.having(lambda affix: affix.limit in _BELOW) & (column.values > 0)
        others = (flagged | column.having(lambda affix: affix.is_marked)) & usable & ~below
        if below.any():
            below_limit[j] = below
        if others.any():
            marked[j] = others
    notes = [f"Read as the number beside {quoted(unit)}: {listed(held, 4)}." for unit, held in by_unit.items()]
    notes = notes[:_UNITS_NAMED]
    if marked:
        notes.append(f"Read the number and ignored its flag or mark in {_cells_named(marked, names, text_at)}.")
    if below_limit:
        notes.append(f"A value below a limit was read as half of it in {_cells_named(below_limit, names, text_at)}.")
    return below_limit, percentages, notes


@dataclass(frozen=True, eq=False)
class _Column:
    values: Array
    kinds: Ints
    affix_ids: Ints
    affixes: tuple[Affix, ...]

    def having(self, test: Callable[[Affix], object]) -> Mask:
        return np.array([bool(test(affix)) for affix in self.affixes])[self.affix_ids]

    def keep_marks_among_numbers(self) -> None:
        """Drop marked numbers from a column that is mostly text: "<18" among bands, or hotels' "3*" and "4*"."""
        marked = self.having(lambda affix: affix.is_marked)
        unmarked = np.count_nonzero((self.kinds >= WHOLE) & ~marked)
        if unmarked <= np.count_nonzero(self.kinds == TEXT):
            self.values[marked] = np.nan

    def flagged(self) -> Mask:
        """Mark the cells whose letters are flags: none if the column has another unit, as "3 d" beside "2 h"."""
        flagged = self.having(lambda affix: affix.is_flag)
        return flagged & ~self.having(lambda affix: affix.unit and not affix.is_flag).any()

    def keep_one_unit(self) -> str | None:
        """Return the column's unit, if it has one, and drop numbers in any other: 12 kg and 500 g do not compare."""
        names, unit_of = np.unique([affix.unit for affix in self.affixes], return_inverse=True)
        units = unit_of[self.affix_ids]  # 0 is none
        if not units.any():
            return None
        counts = np.bincount(units[self.kinds >= WHOLE])
        best = 1 + int(counts[1:].argmax())
        unit = str(names[best])
        usual = counts[best] > counts[0] or re.fullmatch(CURRENCY, unit)
        if not usual or counts[best] < _ONE_UNIT * counts[1:].sum():
            self.values[units > 0] = np.nan
            return None
        self.values[(units > 0) & (units != best)] = np.nan
        if unit == "%":  # beside 25%, 0.3 might be 30% or 0.3%
            self.values[(units == 0) & (self.values != 0)] = np.nan
        return None if np.isnan(self.values).all() else unit


def _cells_named(rows_by_column: dict[int, Mask], names: Sequence[str], text_at: Callable[[int, int], str]) -> str:
    """Describe some cells, for instance: 3 cells of “a” and “b”, such as “90 b”."""
    j, rows = next(iter(rows_by_column.items()))
    example = quoted(text_at(int(np.argmax(rows)), j).strip())
    total = sum(int(np.count_nonzero(rows)) for rows in rows_by_column.values())
    return f"{phrases.count(total, 'cell')} of {listed([names[j] for j in rows_by_column], 4)}, such as {example}"
