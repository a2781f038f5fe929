"""The first rows of a file, and which of them holds the columns' names: text above columns that go on with numbers.

Positions here count the filled rows only. `Top.rows` turns them into the grid's rows.
"""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.readers.cells import EMPTY, MISSING, TEXT, WHOLE, Cells
from explorer_core.readers.grid import Grid
from explorer_core.readers.table import Mask
from explorer_core.readers.vectors import is_vector

_TEXTS_PER_NUMBER = 4  # a column with more is text, whatever numbers it has
_HEADING_TEXTS = 3  # cells of a column that may be its title, name and unit
_LONGEST_PREAMBLE = 20  # rows of details above the header
_YEARS = (1900, 2100)
_WIDEST_YEAR_STEP = 10  # a census
_FEWEST_UNEVEN_YEARS = 4
_FEWEST_IN_SERIES = 3  # numbers beside a name, such as wavelengths
_FEWEST_IN_COUNT = 5  # numbers with no name beside them, and rows below them


class Top:
    """Each array has one entry for each of the filled `rows`, except `numeric` (c,), which marks columns of numbers."""

    def __init__(self, grid: Grid, cells: Cells, rows: Ints) -> None:
        self.grid = grid
        self.rows = rows
        self.values = cells.values[rows]
        self.kinds = cells.kinds[rows]
        self.filled = (self.kinds != EMPTY).sum(axis=1)
        self.usual = float(np.median(self.filled[len(rows) // 2 :]))
        self._take_marked_names_as_text(cells)
        self.numeric = self._numeric_columns()
        in_numeric = self.kinds[:, self.numeric]
        self.numbers = (in_numeric >= WHOLE).sum(axis=1)
        self.texts = (in_numeric == TEXT).sum(axis=1)
        only_missing = (self.texts == 0) & (in_numeric == MISSING).any(axis=1)
        self.like_data = ((self.numbers > self.texts) | only_missing) & (2 * self.filled > self.usual)
        lone_title = (self.filled == 1) & (self.usual >= 2) & (self.kinds[:, 0] != EMPTY)
        self.like_names = (self.texts > 0) & ~self.like_data & ~lone_title
        self.after_gap = np.diff(rows, prepend=0) > 1

    def header(self) -> tuple[int | None, int]:
        """The position of the names, if there are any, and of the first row that may be data."""
        first = next((i for i in np.flatnonzero(self.like_data).tolist() if not self.is_remark(i)), None)
        if first is None:
            fullest = int(np.argmax(self.filled))
            return (None, fullest) if any(map(is_vector, self.cells_of(fullest))) else (fullest, fullest + 1)
        header = None
        if not (self.like_names & (self.filled >= self.usual))[:first].any():
            header = self._names_below_details(first)
            if header is None and self._numbers_are_names(first):
                header = first
        if header is None:
            header = self._best_names(first)
        if header is None:
            header = self._names_below_title(first)
        return (None, self._start_of_numbers(first)) if header is None else (header, header + 1)

    def position(self, row: int | None) -> int | None:
        """Of a row of the grid, if it is one of these."""
        found = np.flatnonzero(self.rows == row)
        return int(found[0]) if len(found) else None

    def cells_of(self, i: int) -> list[str]:
        return [cell.strip() for cell in self.grid.row(self.rows[i])]

    def distinct(self, i: int) -> int:
        return len(set(self.cells_of(i)) - {""})

    def is_remark(self, i: int) -> bool:
        """A comment, or a detail such as "Exported:,Monday"."""
        cell = self.grid.columns[0][self.rows[i]].as_py().strip()
        return cell.startswith(("# ", "##")) or (cell.endswith(":") and self.filled[i] <= 2)

    def follows_numbers(self, i: int) -> bool:
        """The row comes straight after a title that looks like data."""
        return i > 0 and not self.after_gap[i] and bool(self.like_data[i - 1]) and not self.is_remark(i - 1)

    def holds_years(self, i: int) -> bool:
        """Every number in the row is a year, and most of those below them are not."""
        columns = self.kinds[i] >= WHOLE
        below = self.values[i + 1 :, columns]
        below = below[~np.isnan(below)]
        return bool(below.size and _are_years(self.values[i, columns]).all() and _are_years(below).mean() < 0.5)

    def _take_marked_names_as_text(self, cells: Cells) -> None:
        """In a first row with no plain number, "<5" and "2020*" are names."""
        i = int(np.argmax(self.filled >= self.usual))
        marked = np.array([affix.is_marked for affix in cells.affixes])[cells.affix_ids[self.rows[i]]]
        if not ((self.kinds[i] >= WHOLE) & ~marked).any():
            self.kinds[i, marked] = TEXT

    def _numeric_columns(self) -> Mask:
        is_number = self.kinds >= WHOLE
        is_text = self.kinds == TEXT
        numbers = is_number.sum(axis=0)
        texts_below_a_number = (is_text & np.logical_or.accumulate(is_number, axis=0)).sum(axis=0)
        enough = _TEXTS_PER_NUMBER * numbers >= is_text.sum(axis=0) - _HEADING_TEXTS
        return (numbers > 0) & (numbers >= texts_below_a_number) & enough

    def _full_names_after(self, first: int) -> list[int]:
        """Rows of names below what looked like data, that are as full as any row above them."""
        last = min(len(self.rows) // 2 + 1, _LONGEST_PREAMBLE, len(self.rows))
        names = [i for i in range(first + 1, last) if self.like_names[i]]
        return [i for i in names if self.filled[i] >= max(self.usual, self.filled[:i].max())]

    def _names_below_details(self, first: int) -> int | None:
        """Details of an export, such as "Rows,344", may look like data: then an empty row sets them off."""
        return next((i for i in self._full_names_after(first) if self.after_gap[i]), None)

    def _names_below_title(self, first: int) -> int | None:
        """So may a title such as "Sales;2024". It is narrower than the names, or its numbers are years."""
        for i in self._full_names_after(first):
            narrower = self.filled[:i].max() < self.filled[i]
            only_years = all(self.holds_years(above) for above in range(i) if self.numbers[above])
            if self.numbers[i] == 0 and (narrower or only_years):
                return i
        return None

    def _best_names(self, first: int) -> int | None:
        """Group names above the header, and units below it, have fewer distinct cells. Titles are set off."""
        candidates = np.flatnonzero(self.like_names[:first]).tolist()
        if not candidates:
            return None
        gaps_above = np.cumsum(self.after_gap)
        best = max(candidates, key=lambda i: (not self.is_remark(i), self.distinct(i), gaps_above[i], -i))
        return None if self.is_remark(best) and self.filled[best] < self.usual else best

    def _start_of_numbers(self, first: int) -> int:
        """With no header, rows with few numbers just above the first clear row of data are data too."""
        while first > 0 and not self.after_gap[first] and self.numbers[first - 1] and not self.is_remark(first - 1):
            first -= 1
        return first

    def _numbers_are_names(self, i: int) -> bool:
        """Years, wavelengths or pandas' 0, 1, 2: an orderly row above rows that are not."""
        columns = self.kinds[i] >= WHOLE
        row = self.values[i, columns]
        below = self.values[i + 1 :, columns]
        steps = np.diff(row)
        if len(row) < 2 or len(below) == 0 or not ((steps > 0).all() or (steps < 0).all()):
            return False
        even = bool((steps == steps[0]).all())
        from_zero = bool(row[0] == 0 and row[1] == 1)
        year_like = (even or len(row) >= _FEWEST_UNEVEN_YEARS) and np.abs(steps).min() <= _WIDEST_YEAR_STEP
        if _are_years(row).all() and year_like:
            return bool(((below >= _YEARS[0]) & (below <= _YEARS[1])).mean() < 0.5)
        empty_corner = self.kinds[i, 0] == EMPTY and (self.kinds[i + 1 :, 0] != EMPTY).all()
        if self.texts[i] or (empty_corner and even):
            return len(row) >= _FEWEST_IN_SERIES or from_zero
        counting = (row == np.rint(row)).all() and even and (len(row) >= _FEWEST_IN_COUNT or from_zero)
        above_decimals = len(below) >= _FEWEST_IN_COUNT and (self.kinds[i + 1 :][:, columns] != WHOLE).all()
        return bool(counting and above_decimals)


def _are_years(values: Array) -> Mask:
    return (values >= _YEARS[0]) & (values <= _YEARS[1]) & (values == np.rint(values))
