"""Whether a number still counts with what stands beside it: a unit, a flag, a footnote or a sign such as "<"."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.phrases import listed, quoted
from explorer_core.readers.cells import CURRENCY, TEXT, WHOLE, Affix, Cells
from explorer_core.readers.table import Mask

_ONE_UNIT = 0.9  # with less agreement the letters are part of a code, as in 12A and 12B
_UNITS_NAMED = 5
_BELOW = ("<", "<=", "≤")


@dataclass(frozen=True, eq=False)
class Affixed:
    """`below_limit` gives, by column, the rows whose number is only an upper limit. `percentages` are columns."""

    below_limit: dict[int, Mask]
    percentages: tuple[int, ...]
    notes: tuple[str, ...]


def settle(cells: Cells, names: Sequence[str], text_at: Callable[[int, int], str]) -> Affixed:
    """Sets to NaN, in `cells.values`, the numbers that do not count."""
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
    return Affixed(below_limit, tuple(percentages), tuple(notes))


@dataclass(frozen=True, eq=False)
class _Column:
    values: Array
    kinds: Ints
    affix_ids: Ints
    affixes: tuple[Affix, ...]

    def having(self, test: Callable[[Affix], object]) -> Mask:
        return np.array([bool(test(affix)) for affix in self.affixes])[self.affix_ids]

    def keep_marks_among_numbers(self) -> None:
        """Among bands such as "18-25", "<18" is a category. So are hotels that are all "3*" or "4*"."""
        marked = self.having(lambda affix: affix.is_marked)
        unmarked = np.count_nonzero((self.kinds >= WHOLE) & ~marked)
        if unmarked <= np.count_nonzero(self.kinds == TEXT):
            self.values[marked] = np.nan

    def flagged(self) -> Mask:
        """Letters are flags only in a column with no other unit: beside "2 h", "3 d" is three days."""
        flagged = self.having(lambda affix: affix.is_flag)
        return flagged & ~self.having(lambda affix: affix.unit and not affix.is_flag).any()

    def keep_one_unit(self) -> str | None:
        """12 kg and 500 g are not on one scale, so a cell in any but its column's unit is no usable number."""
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
    """For instance: 3 cells of “a” and “b”, such as “90 b”."""
    j, rows = next(iter(rows_by_column.items()))
    example = quoted(text_at(int(np.argmax(rows)), j).strip())
    total = sum(int(np.count_nonzero(rows)) for rows in rows_by_column.values())
    return f"{phrases.count(total, 'cell')} of {listed([names[j] for j in rows_by_column], 4)}, such as {example}"
