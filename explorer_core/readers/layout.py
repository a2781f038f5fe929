"""Finding the table among a file's rows: its header, and the titles and footnotes around it.

Every row of the grid ends up as data, or as skipped for a reason that a note gives.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Ints
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers import headers
from explorer_core.readers.cells import EMPTY, TEXT, WHOLE, Cells
from explorer_core.readers.grid import HEAD, Grid
from explorer_core.readers.headers import FirstRows
from explorer_core.readers.table import Mask, ReadOptions

_FOOTNOTE = re.compile(r"\s*([#*(©]|(source|note|special value|data from database|last updated)s?\b.|\w+:)", re.I)
AMOUNTS_NOTE = "The first row has units, and the rows below it have none."
_MOST_FOOTNOTES = 20  # lines
_MOST_REPEATS = 1000  # of the header
_FAR = 10  # times the size of a column's numbers
_HABIT = 0.1  # the share of short lines from which a file is taken to leave off its empty last cells


@dataclass(eq=False)
class FileLayout:
    """Where the table lies in a grid: the `rows` of data, the `columns` in use, and those columns' `names`.

    `find` starts from the whole grid, and a row leaves only through `skip`, with its reason.

    Attributes:
        header: the grid's rows that are the header.
        misfits: positions in `rows` of lines whose cells cannot be matched to the columns.
        short: positions in `rows` of lines that lack a cell which need not be the last.
        skipped: the grid's other rows, by reason.
    """

    grid: Grid
    cells: Cells
    rows: Ints
    columns: Ints
    names: tuple[str, ...]
    header: tuple[int, ...] = ()
    misfits: tuple[int, ...] = ()
    short: tuple[int, ...] = ()
    skipped: dict[str, Ints] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def filled(self) -> Ints:
        """The number of cells that are not empty, in each row of the grid."""
        return (self.cells.kinds != EMPTY).sum(axis=1, dtype=np.uint16)  # the limit on columns is below 2¹⁶

    def skip(self, rows: Ints | list[int], reason: str, note: str | None) -> None:
        leaving = np.isin(self.rows, rows)
        self.skipped[reason] = self.rows[leaving]
        self.rows = self.rows[~leaving]
        if note:
            self.notes.append(note)

    def skip_lines(self, rows: Ints, place: str) -> None:
        if len(rows):
            note = f"Skipped {phrases.count(len(rows), 'line')} {place}, from {self.first_cell(rows[0])}."
            self.skip(rows, place, note)

    def first_cell(self, row: int) -> str:
        return quoted(next((cell.strip() for cell in self.grid.row(row) if cell.strip()), ""))


def find(grid: Grid, cells: Cells, asked: ReadOptions) -> FileLayout:
    """Locate the table in a grid. What the user `asked` for overrides what the cells suggest."""
    n, c = grid.shape
    layout = FileLayout(grid, cells, np.arange(n), np.arange(c), grid.names or ())
    if grid.names is not None:
        return layout
    _check_options(asked, n)
    layout.skip(np.flatnonzero(layout.filled == 0), "empty", None)
    if len(layout.rows) == 0:
        raise InputError("The file is empty.")
    top = FirstRows(grid, cells, layout.rows[: 2 * HEAD])
    header, main, start = _find_header(top, asked)
    layout.header = tuple(header)
    names = _take_header(layout, header, main, start)
    if top.headed_by_amounts and header:
        layout.notes.append(AMOUNTS_NOTE)
    _skip_footnotes(layout)
    if empty := int(layout.rows[-1] - layout.rows[0] + 1 - len(layout.rows)):
        layout.notes.append(f"Skipped {phrases.count(empty, 'empty row')}.")
    _skip_repeats(layout, header)
    names = _match_widths(layout, main, names, trusted=asked.header is not None)
    filled = (cells.kinds[layout.rows[0] : layout.rows[-1] + 1] != EMPTY).any(axis=0)
    layout.columns = np.flatnonzero(filled | np.array([bool(name.strip()) for name in names]))
    layout.names = tuple(names[j] for j in layout.columns)
    if len(layout.rows) + sum(map(len, layout.skipped.values())) != n:
        raise RuntimeError("A row of the file is neither data nor skipped for a reason.")
    return layout


def _check_options(asked: ReadOptions, n: int) -> None:
    has = f"the file has {phrases.count(n, 'row')}"
    if asked.header is not None and not 0 <= asked.header <= n:
        raise InputError(f"The header cannot be row {asked.header:,}: {has}.")
    if asked.first_row is not None and not 1 <= asked.first_row <= n:
        raise InputError(f"The data cannot start in row {asked.first_row:,}: {has}.")
    if asked.header_rows is not None and not 1 <= asked.header_rows < n:
        raise InputError(f"The header cannot have {phrases.count(asked.header_rows, 'row')}: {has}.")
    if asked.header and asked.first_row and asked.first_row < asked.header + (asked.header_rows or 1):
        raise InputError(f"The data cannot start in row {asked.first_row:,}, which is not below the header.")


def _find_header(top: FirstRows, asked: ReadOptions) -> tuple[list[int], int | None, int]:
    """Return the header's rows in the grid, the main one among them, and the first row that may be data."""
    header, start = [asked.header - 1] if asked.header else [], 0
    if asked.header is None:
        position, first = top.header()
        start = int(top.rows[first if position is None else position])
        # A user who says how many rows the header has, or where the data starts, implies that there is one.
        if position is not None or asked.header_rows or asked.first_row == start + 2:
            header = [start]
    main = header[0] if header else None
    position = top.position(main)
    if position is not None:
        above = headers.rows_above(top, position) if asked.header is None else []
        header = top.rows[[*above, position, *headers.rows_below(top, position)]].tolist()
    if header and asked.header_rows:
        header = list(range(header[0], min(header[0] + asked.header_rows, top.grid.shape[0])))
    if asked.first_row:
        header = [row for row in header if row < asked.first_row - 1]
        start = asked.first_row - 1
    elif header:
        start = header[-1] + 1
    if main not in header:
        main = header[-1] if header else None
    return header, main, start


def _take_header(layout: FileLayout, header: list[int], main: int | None, start: int) -> list[str]:
    """Skip every row above the data, and return the columns' names."""
    grid = layout.grid
    layout.skip_lines(layout.rows[layout.rows < (header[0] if header else start)], "above the table")
    if main is None:
        layout.notes.append("There is no header: the first row is data, and the columns are numbered.")
        names = [""] * grid.shape[1]
    else:
        names = headers.join([grid.row(row) for row in header], header.index(main))
        layout.skip(header, "header", _header_note(layout, header, main, names))
        layout.skip_lines(layout.rows[layout.rows < start], "between the header and the data")
    if len(layout.rows) == 0:
        raise InputError(f"The file has a header, from {layout.first_cell(main or 0)}, but no rows of data.")
    return names


def _header_note(layout: FileLayout, header: list[int], main: int, names: list[str]) -> str | None:
    plain = layout.grid.row(main)
    if len(header) == 1:
        if 2 * (layout.cells.kinds[main] >= WHOLE).sum() > layout.filled[main]:
            return f"The numbers in the first row were taken as column names: {listed([*filter(None, names)], 4)}."
        return None
    if joined := [name for name, own in zip(names, plain, strict=True) if name != own]:
        return f"The header has {len(header)} rows, joined in names such as {listed(joined, 3)}."
    others = [cell.strip() for row in header if row != main for cell in layout.grid.row(row) if cell.strip()]
    return f"The header has {len(header)} rows. Skipped its units or descriptions: {listed(others, 4)}."


def _skip_footnotes(layout: FileLayout) -> None:
    """Skip narrow lines of text at the end, from the first that is set off or that starts like a footnote."""
    first_column = layout.grid.columns[0]
    usual = np.median(layout.filled[layout.rows[:HEAD]])
    if usual == 1 and (layout.cells.kinds[layout.rows[:HEAD], 0] == TEXT).mean() > 0.5:
        return  # in a list of texts, "#1 in the queue" and "Update: it came" are texts like any other

    def is_narrow_text(row: int) -> bool:
        kinds = layout.cells.kinds[row]
        if layout.filled[row] == 1:
            return bool(kinds[0] == TEXT or first_column[row].as_py().endswith(" rows)"))  # as psql ends
        return bool(layout.filled[row] == 2 < usual and kinds[1] == TEXT and len(first_column[row].as_py()) == 1)

    left = layout.rows
    end = len(left)
    while end > max(1, len(left) - _MOST_FOOTNOTES) and is_narrow_text(left[end - 1]):
        end -= 1
    for i in range(end, len(left)):
        if left[i] - left[i - 1] > 1 or _FOOTNOTE.match(first_column[left[i]].as_py()):
            layout.skip_lines(left[i:], "below the table")
            return


def _skip_repeats(layout: FileLayout, header: list[int]) -> None:
    """Skip the copies of the header that a file has if it was joined from several."""
    kinds = layout.cells.kinds
    repeats = []
    for row in header:
        alike = np.flatnonzero(kinds[:, -1] == kinds[row, -1])
        alike = alike[(alike > header[-1]) & (kinds[alike] == kinds[row]).all(axis=1)]
        cells = layout.grid.row(row)
        j = int(np.argmax(kinds[row] != EMPTY))
        same_start = np.array(layout.grid.columns[j].take(alike).to_pylist(), dtype=object) == cells[j]
        if (kinds[row] == TEXT).any():
            repeats += [i for i in alike[same_start][:_MOST_REPEATS].tolist() if layout.grid.row(i) == cells]
    if 0 < len(repeats) < len(layout.rows):
        layout.skip(
            repeats, "a repeat of the header", f"Skipped {phrases.count(len(repeats), 'repeat')} of the header."
        )


def _match_widths(layout: FileLayout, header: int | None, names: list[str], trusted: bool) -> list[str]:
    """Find the lines that do not fit the header or lack a cell. Return the names, moved to stand above their cells.

    A line with too many cells has a separator inside one of them, so the rest stand in the wrong columns.
    """
    grid = layout.grid
    if grid.widths is None or (grid.widths[layout.rows[0] if header is None else header :] == len(names)).all():
        return names
    widths = grid.widths[layout.rows]
    usual = int(np.median(widths))
    width = usual if header is None else int(grid.widths[header])
    spaced = grid.used.separator == " "

    def longer_than(width: int) -> np.ndarray:
        return (layout.cells.kinds[:, width:] != EMPTY).any(axis=1)[layout.rows]

    if header is not None and 2 * longer_than(width).sum() > len(widths):
        if usual == width + 1 and _starts_with_row_names(layout):
            names = ["", *names[:-1]]  # R and pandas print no name above the row names
        elif not trusted:
            row = layout.rows[np.argmax(longer_than(width))]
            assert grid.lines is not None
            raise InputError(
                f"Line {grid.lines[row]:,} has {grid.widths[row]:,} cells but the header has {width:,}: "
                "put quotes round cells that hold the separator, or choose the separator and the header row."
            )
        width = usual
    elif spaced and names[0] == "#" and usual == width - 1:
        names = [*names[1:], ""]  # NumPy's savetxt
        width = usual
    # Spaces leave no trace of an empty cell, so in a short line nobody can say which one it was.
    misfits = longer_than(width) | (spaced & (widths < min(width, usual)))
    short = _lacks_a_cell(layout, widths, min(width, int(widths.max()))) & ~misfits & (not spaced)
    layout.misfits = tuple(np.flatnonzero(misfits).tolist())
    layout.short = tuple(np.flatnonzero(short).tolist())
    return names


def _lacks_a_cell(layout: FileLayout, widths: Ints, full: int) -> Mask:
    """Mark the lines whose cells may have slipped to the left.

    Some programs leave off a line's empty last cells, and then many lines are short. In such a file only a number
    far outside its column's range shows a slip.
    """
    short = widths < full
    if np.count_nonzero(short) < max(2, _HABIT * len(widths)):
        return short
    slipped = np.zeros(len(widths), dtype=bool)
    for column in layout.cells.values.T[: full - 1]:
        numbers = column[layout.rows]
        known = numbers[~short & ~np.isnan(numbers)]
        if len(known) > np.count_nonzero(~short) / 2 > 1:
            reach = _FAR * max(np.ptp(known), np.abs(known).max())
            slipped |= np.abs(numbers - np.median(known)) > reach
    return short & slipped


def _starts_with_row_names(layout: FileLayout) -> bool:
    head = layout.rows[:HEAD]
    first_cells = layout.grid.columns[0].take(head).to_pylist()
    text_or_rising = (layout.cells.kinds[head, 0] == TEXT).all() or (np.diff(layout.cells.values[head, 0]) > 0).all()
    return bool(text_or_rising) and len(set(first_cells)) == len(first_cells)
