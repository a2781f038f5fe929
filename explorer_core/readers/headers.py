"""Finding a table's header, which is text above columns that go on with numbers, and joining its rows into names.

One row is the main one. The others, with groups, years, units or questions, are joined to it only where its name
would be empty, repeated or wrong.
"""

import re
from collections import Counter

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
MOST_ROWS = 4  # on either side of the main row
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNIT = re.compile(r"[(\[].*[)\]]|\S{0,7}")
_FILLER = re.compile(r'(Open-Ended )?Response|\{"ImportId".*')  # of SurveyMonkey and Qualtrics
# Left of a row of years, these say what the years are, and the column's own name is in the row below.
_TIME_AXIS = re.compile(r"time([ _]period)?|years?", re.IGNORECASE)
# The first of a list of texts, and no name for them, as a question or a prompt would be.
_STATEMENT = re.compile(r"(?:(?:\S+\s+){4}|[^，。！]*[，。！]).*(?<![?？:：])", re.DOTALL)
_FEWEST_WORDS = 3  # of a lone description, as against a stray "no answer"


class FirstRows:
    """The first filled `rows` of a grid, with the counts by which the header is told from titles and data.

    Methods take and give positions among these rows. Each array has an entry a row, except `numeric` (c,), which marks
    the columns of numbers, and `has_unit`, which marks cells. `headed_by_amounts` says how `header` decided.
    """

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
        self.has_unit = np.array([affix.unit[-1:].isalpha() for affix in cells.affixes])[cells.affix_ids[rows]]
        self.headed_by_amounts = False
        self.after_gap = np.diff(rows, prepend=0) > 1

    def header(self) -> tuple[int | None, int]:
        """Return the position of the row of names, if there is one, and of the first row that may be data."""
        first = next((i for i in np.flatnonzero(self.like_data).tolist() if not self.is_remark(i)), None)
        if first is None:
            fullest = int(np.argmax(self.filled))
            cells = self.cells_of(fullest)
            is_data = any(map(is_vector, cells)) or (len(cells) == 1 and _STATEMENT.fullmatch(cells[0]))
            return (None, fullest) if is_data else (fullest, fullest + 1)
        header = None
        if not (self.like_names & (self.filled >= self.usual))[:first].any():
            header = self._names_below_details(first)
            if header is None and self._numbers_are_names(first):
                header = first
        if header is None:
            header = self._best_names(first)
        if header is None:
            header = self._names_below_title(first)
        if header is None and self._amounts_are_names(first):
            header, self.headed_by_amounts = first, True
        return (None, self._start_of_numbers(first)) if header is None else (header, header + 1)

    def position(self, row: int | None) -> int | None:
        """Return the position among these rows of a row of the grid, or None if it is not one of them."""
        found = np.flatnonzero(self.rows == row)
        return int(found[0]) if len(found) else None

    def cells_of(self, i: int) -> list[str]:
        return [cell.strip() for cell in self.grid.row(self.rows[i])]

    def distinct(self, i: int) -> int:
        return len(set(self.cells_of(i)) - {""})

    def is_remark(self, i: int) -> bool:
        """Whether the row at position i is a comment, or a detail such as "Exported:,Monday"."""
        cell = self.grid.columns[0][self.rows[i]].as_py().strip()
        return cell.startswith(("# ", "##")) or (cell.endswith(":") and self.filled[i] <= 2)

    def holds_years(self, i: int) -> bool:
        """Whether every number in the row at position i is a year, and most of those below them are not."""
        columns = self.kinds[i] >= WHOLE
        below = self.values[i + 1 :, columns]
        below = below[~np.isnan(below)]
        return bool(below.size and _are_years(self.values[i, columns]).all() and _are_years(below).mean() < 0.5)

    def _take_marked_names_as_text(self, cells: Cells) -> None:
        """Count cells such as "<5" and "2020*" as text if the first full row has no plain number."""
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
        """List the rows of names below what looked like data, that are as full as any row above them."""
        last = min(len(self.rows) // 2 + 1, _LONGEST_PREAMBLE, len(self.rows))
        names = [i for i in range(first + 1, last) if self.like_names[i]]
        return [i for i in names if self.filled[i] >= max(self.usual, self.filled[:i].max())]

    def _names_below_details(self, first: int) -> int | None:
        """Find names that an empty row sets off from an export's details, such as "Rows,344", which look like data."""
        return next((i for i in self._full_names_after(first) if self.after_gap[i]), None)

    def _names_below_title(self, first: int) -> int | None:
        """Find names below a title like "Sales;2024", which is narrower than they are or has only years as numbers."""
        for i in self._full_names_after(first):
            narrower = self.filled[:i].max() < self.filled[i]
            only_years = all(self.holds_years(above) for above in range(i) if self.numbers[above])
            if self.numbers[i] == 0 and (narrower or only_years):
                return i
        return None

    def _best_names(self, first: int) -> int | None:
        """Pick the row of names above the data. Groups and units have fewer distinct cells, and titles are set off."""
        candidates = np.flatnonzero(self.like_names[:first]).tolist()
        if not candidates:
            return None
        gaps_above = np.cumsum(self.after_gap)
        best = max(candidates, key=lambda i: (not self.is_remark(i), self.distinct(i), gaps_above[i], -i))
        return None if self.is_remark(best) and self.filled[best] < self.usual else best

    def _start_of_numbers(self, first: int) -> int:
        """Find the first row of a table with no header: rows with few numbers just above clear data are data too."""
        while first > 0 and not self.after_gap[first] and self.numbers[first - 1] and not self.is_remark(first - 1):
            first -= 1
        return first

    def _amounts_are_names(self, i: int) -> bool:
        """Whether a row is such as "0, 10min, 2hours": different cells, most with a unit that none below them has."""
        units, is_number = self.has_unit[i], self.kinds[i] >= WHOLE
        is_bare_below = i + 1 < len(self.rows) and not self.has_unit[i + 1 :, units].any()
        return bool(is_bare_below and units.sum() >= max(2, is_number.sum() / 2) and self.distinct(i) == self.filled[i])

    def _numbers_are_names(self, i: int) -> bool:
        """Whether a row's numbers are names, such as years, wavelengths or 0, 1, 2: orderly above rows that are not."""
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


def rows_below(top: FirstRows, main: int) -> list[int]:
    """List the positions below the main row that are still header. The last row is always left for data."""
    found: list[int] = []
    names = top.cells_of(main)
    for i in range(main + 1, min(main + 1 + MOST_ROWS, len(top.rows) - 1)):
        cells = top.cells_of(i)
        if cells == names:
            break  # a repeat
        if top.numbers[i]:
            belongs = _numbers_head_columns(top, i, names)
        else:
            belongs = _holds_units(top, i) or _describes(top, i, main) or _fills_gaps(top, i, names, bool(found))
            belongs |= bool(top.numbers[main] and not top.texts[i]) and _names_rows(names, cells)
        if not belongs:
            break
        found.append(i)
        names = [name or cell for name, cell in zip(names, cells, strict=True)]
    return found


def rows_above(top: FirstRows, main: int) -> list[int]:
    """List the positions just above the main row that name groups of its columns, if its own names need them."""
    in_use = np.flatnonzero((top.kinds[main:] != EMPTY).any(axis=0))
    names = top.cells_of(main)
    if not np.array(_lacking(names))[in_use].any():
        return []
    found: list[int] = []
    widths = top.grid.widths
    for i in range(main - 1, max(main - 1 - MOST_ROWS, -1), -1):
        is_title = not (top.kinds[i, in_use[0] + 1 :] != EMPTY).any()
        is_narrower = widths is not None and widths[top.rows[i]] < widths[top.rows[main]]
        if top.after_gap[i + 1] or is_title or is_narrower or top.is_remark(i):
            break
        found.insert(0, i)
    return found


def _holds_units(top: FirstRows, i: int) -> bool:
    """Whether a row holds units, such as "(cm)" everywhere, or "kg" above the numbers and nothing above the text."""
    if (top.kinds[i] >= WHOLE).any() or not top.texts[i]:
        return False
    cells = top.cells_of(i)
    bracketed = all(cell[0] in "([" for cell in cells if cell)
    bare = len(cells) > 1 and (top.kinds[i, ~top.numeric] != TEXT).all()
    return bool(bracketed or bare) and all(map(_UNIT.fullmatch, cells))


def join(rows: list[list[str]], main: int) -> list[str]:
    """Return one name for each column, from the cells of the header's rows."""
    if len(rows) == 1:
        return rows[0]
    typed = rows[main]
    below = rows[main + 1] if main + 1 < len(rows) else []
    if below and _names_rows(typed, below):
        return [cell if cell.strip() else name for name, cell in zip(typed, below, strict=True)]
    lacking = _lacking([cell.strip() for cell in typed])
    rows = [["" if _FILLER.fullmatch(cell.strip()) else cell.strip() for cell in row] for row in rows]
    spread = _spread(rows)
    names = []
    for j, name in enumerate(typed):
        heads_a_group = j + 1 < len(typed) and not rows[main][j + 1] and bool(spread[main][j + 1])
        says_nothing = main > 0 and name == "Value"
        parts = dict.fromkeys(row[j] for row in spread if row[j])
        names.append(" ".join(parts) if parts and (lacking[j] or heads_a_group or says_nothing) else name)
    return names


def _names_rows(names: list[str], below: list[str]) -> bool:
    """Whether the row `below` names only the columns left of the years, as "GEO" does below "TIME, 2021, 2022"."""
    years = [j for j, name in enumerate(names) if name.strip()[:4].isdigit()]
    if not years or any(below[j].strip() for j in years):
        return False
    return bool(below[0].strip() and _TIME_AXIS.fullmatch(names[0].strip()))


def _lacking(names: list[str]) -> list[bool]:
    """Whether each name is empty, repeated, or only a unit or a filler."""
    uses = Counter(names)
    return [not name or uses[name] > 1 or bool(_BRACKETED.fullmatch(name) or _FILLER.fullmatch(name)) for name in names]


def _spread(rows: list[list[str]]) -> list[list[str]]:
    """Copy each merged cell, which is stored in its first column, into the next ones that have a cell below."""
    spread = [list(row) for row in rows]
    for j in range(1, len(rows[0])):
        for level, row in enumerate(rows):
            if row[j]:
                break  # a new group starts, and the rows below belong to it
            if any(lower[j - 1] and lower[j] for lower in rows[level + 1 :]):
                spread[level][j] = spread[level][j - 1]
    return spread


def _numbers_head_columns(top: FirstRows, i: int, names: list[str]) -> bool:
    """Whether a row's numbers are headings: years below merged cells or beside an empty corner, or 1, 2, 1, 2."""
    columns = np.flatnonzero(top.kinds[i] >= WHOLE)
    lacking = np.array(_lacking(names))[columns[columns > 0]]
    if top.holds_years(i):
        return bool(lacking.any()) or (_corner_is_empty(top, i) and len(columns) > 1)
    series_repeats = len(set(top.values[i, columns].tolist())) <= len(columns) / 2
    return _corner_is_empty(top, i) and 2 * lacking.sum() >= len(columns) and series_repeats


def _describes(top: FirstRows, i: int, main: int) -> bool:
    """Whether a row holds questions or descriptions: words above numbers, and not such as "unknown" in each."""
    cells = top.cells_of(i)
    words = [cells[j] for j in np.flatnonzero(top.numeric & (top.kinds[i] == TEXT))]
    if 2 * len(words) <= (top.numeric & (top.kinds[i] != EMPTY)).sum() or not _is_new(top, i):
        return False
    return len(set(words)) > 1 or len(words[0].split()) >= _FEWEST_WORDS or bool(top.numbers[main])


def _fills_gaps(top: FirstRows, i: int, names: list[str], below_another: bool) -> bool:
    """Whether a row has words below merged cells or a survey's questions, or only the title of the row names."""
    cells = top.cells_of(i)
    filled = [j for j, cell in enumerate(cells) if cell]
    if any(_FILLER.fullmatch(cell) for cell in cells) and _is_new(top, i):
        return True
    if below_another and not any(names[j] for j in filled):
        return True
    lacking = _lacking(names)
    fills = len(filled) > 1 and any(lacking[j] for j in filled if j > 0)
    mostly_words = 2 * top.texts[i] > top.numeric.sum()
    return fills and bool(mostly_words or _corner_is_empty(top, i)) and _is_new(top, i)


def _corner_is_empty(top: FirstRows, i: int) -> bool:
    """Whether a row has nothing in the first column, where most rows of data have their name or ID."""
    first = int(np.argmax((top.kinds[i:] != EMPTY).any(axis=0)))
    return bool(top.kinds[i, first] == EMPTY and (top.kinds[i + 1 :, first] != EMPTY).mean() > 0.5)


def _is_new(top: FirstRows, i: int) -> bool:
    """Whether a row's words do not come again further down, as answers would. Only a tick box repeats its heading."""
    cells = top.grid.row(top.rows[i])
    if any(_FILLER.fullmatch(cell) for cell in cells):
        return True
    columns = np.flatnonzero(top.kinds[i] == TEXT)[: len(top.rows)].tolist()
    later = slice(int(top.rows[i]) + 1, int(top.rows[-1]) + 1)
    repeated = 0
    for j in columns:
        below = set(top.grid.columns[j][later].to_pylist()) - {""}
        repeated += cells[j] in below and len(below) > 1
    return 2 * repeated < len(columns)
