"""Where the table is among a file's rows: below which header, and between which titles and footnotes."""

import re
from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Ints
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers.cells import Cells
from explorer_core.readers.grid import HEAD, Grid
from explorer_core.readers.plain import EMPTY, MISSING, TEXT, WHOLE
from explorer_core.readers.table import Mask

_FOOTNOTE = re.compile(r"\s*([#*(©]|(source|note)s?\b.|\w+:)", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|\S{0,7}")


@dataclass(frozen=True, eq=False)
class Layout:
    """The grid's row that is the header, if any; its `rows` of data and `columns`; and those columns' `names`.

    `misfits` are positions in `rows` of lines whose cells cannot be matched to the columns.
    """

    header: int | None
    names: tuple[str, ...]
    rows: Ints
    columns: Ints
    misfits: Ints
    notes: tuple[str, ...] = ()


def find(grid: Grid, cells: Cells, asked: int | None) -> Layout:
    """`asked` is the header's row counted from 1, 0 for no header, or None."""
    n, c = grid.shape
    if grid.names is not None:
        return Layout(None, grid.names, np.arange(n), np.arange(c), np.arange(0))
    filled = cells.kinds != EMPTY
    counts = filled.view(np.uint8).sum(axis=1, dtype=np.uint16)  # the limit on columns is below 2¹⁶
    if not counts.any():
        raise InputError("The file is empty.")
    if asked is not None and not 0 <= asked <= n:
        raise InputError(f"The header cannot be row {asked:,}: the file has {phrases.count(n, 'row')}.")
    rows: Ints = np.flatnonzero(counts > 0)
    top = _Top(grid, cells, rows[: 2 * HEAD])
    header, start = top.header() if asked is None else (asked - 1 if asked else None, asked)
    names = [""] * c if header is None else grid.row(header)
    notes = []
    if above := [i for i in top.rows.tolist() if i < (start if header is None else header)]:
        notes.append(
            f"Skipped {phrases.count(len(above), 'line')} above the table, from {_first_cell(grid, above[0])}."
        )
    if header is None:
        notes.append("There is no header: the first row is data, and the columns are numbered.")
    elif start < n and top.holds_units(start):
        notes.append(f"Skipped the units below the header: {listed([*filter(str.strip, grid.row(start))], 4)}.")
        start += 1
    elif asked is None and (cells.kinds[header] >= WHOLE).sum() * 2 > int(counts[header]):
        notes.append(f"The numbers in the first row were taken as column names: {listed([*filter(None, names)], 4)}.")
    rows = rows[np.searchsorted(rows, start) :]
    if len(rows) == 0:
        raise InputError(f"The file has a header, from {_first_cell(grid, header or 0)}, but no rows of data.")
    rows = _without_footnotes(grid, cells, rows, counts, notes)
    if empty := int(rows[-1] - rows[0] + 1 - len(rows)):
        notes.append(f"Skipped {phrases.count(empty, 'empty row')}.")
    misfits: Ints = np.arange(0)
    if header is not None:
        rows = _without_repeats(grid, cells, rows, header, notes)
    if grid.widths is not None:
        names, misfits = _match_widths(grid, cells, rows, header, names, asked is not None)
    used = filled[rows[0] : rows[-1] + 1].any(axis=0) | np.array([bool(name.strip()) for name in names])
    columns = np.flatnonzero(used)
    return Layout(header, tuple(names[j] for j in columns), rows, columns, misfits, tuple(notes))


class _Top:
    """The first filled rows. A header is text above columns that go on with numbers."""

    def __init__(self, grid: Grid, cells: Cells, rows: Ints) -> None:
        self.grid, self.cells, self.rows = grid, cells, rows
        kinds = self.kinds = cells.kinds[rows]
        number = kinds >= WHOLE
        later_text = (kinds == TEXT) & np.logical_or.accumulate(number, axis=0)
        self.numeric: Mask = number.any(axis=0) & (number.sum(axis=0) >= later_text.sum(axis=0))
        self.numeric &= 4 * number.sum(axis=0) >= (kinds == TEXT).sum(axis=0) - 3
        self.filled = (kinds != EMPTY).sum(axis=1)
        self.numbers, self.texts, self.missing = (
            mask[:, self.numeric].sum(axis=1) for mask in (number, kinds == TEXT, kinds == MISSING)
        )

    def header(self) -> tuple[int | None, int]:
        """The header's row if there is one, and the first row that may be data."""
        rows, usual = self.rows.tolist(), np.median(self.filled[len(self.rows) // 2 :])
        data = (self.numbers > self.texts) | ((self.texts == 0) & (self.missing > 0))
        data &= 2 * self.filled > usual
        names = (self.texts > 0) & ~data & ((self.filled > 1) | (usual < 2) | (self.kinds[:, 0] == EMPTY))
        first = next((i for i in np.flatnonzero(data).tolist() if not self._is_remark(i)), None)
        if first is None:
            header = rows[int(np.argmax(self.filled))]
            return header, header + 1
        if not (names & (self.filled >= usual))[:first].any():
            # Details of an export, such as "Rows,344", may look like data: then an empty row sets them off.
            for i in range(first + 1, min(len(rows) // 2 + 1, 20, len(rows))):
                if names[i] and rows[i] - rows[i - 1] > 1 and self.filled[i] >= max(usual, self.filled[:i].max()):
                    return rows[i], rows[i] + 1
            if self._numbers_are_names(first):
                return rows[first], rows[first] + 1
        if candidates := np.flatnonzero(names[:first]).tolist():
            # Group names above the header and units below it have fewer distinct cells. Titles are set off.
            gaps = np.cumsum(np.diff(self.rows, prepend=0) > 1)
            best = max(candidates, key=lambda i: (not self._is_remark(i), self._distinct(i), gaps[i], -i))
            if not self._is_remark(best) or self.filled[best] >= usual:
                return rows[best], rows[best] + 1
        while (
            first and rows[first - 1] == rows[first] - 1 and self.numbers[first - 1] and not self._is_remark(first - 1)
        ):
            first -= 1
        return None, rows[first]

    def holds_units(self, row: int) -> bool:
        kinds = self.cells.kinds[row]
        if (kinds >= WHOLE).any() or not (kinds[self.numeric] == TEXT).any():
            return False
        texts = [cell.strip() for cell in self.grid.row(row)]
        bracketed = all(text[0] in "([" for text in texts if text)
        bare = len(texts) > 1 and (kinds[~self.numeric] != TEXT).all()
        return bool(bracketed or bare) and all(map(_UNIT.fullmatch, texts))

    def _is_remark(self, i: int) -> bool:
        """A comment, or a detail such as "Exported:,Monday"."""
        cell = self.grid.columns[0][self.rows[i]].as_py().strip()
        return cell.startswith(("# ", "##")) or (cell.endswith(":") and self.filled[i] <= 2)

    def _distinct(self, i: int) -> int:
        return len({cell.strip() for cell in self.grid.row(self.rows[i])} - {""})

    def _numbers_are_names(self, i: int) -> bool:
        """Years, wavelengths or pandas' 0, 1, 2: an orderly row above rows that are not."""
        named = self.kinds[i] >= WHOLE
        values = self.cells.values[self.rows[i:]][:, named]
        row, below, steps = values[0], values[1:], np.diff(values[0])
        if len(row) < 2 or len(below) == 0 or not ((steps > 0).all() or (steps < 0).all()):
            return False
        whole, even = (row == np.rint(row)).all(), (steps == steps[0]).all()
        if whole and ((row >= 1900) & (row <= 2100)).all() and (even or len(row) > 3) and abs(steps).min() <= 10:
            return bool(((below >= 1900) & (below <= 2100)).mean() < 0.5)
        if self.texts[i] or (self.kinds[i, 0] == EMPTY and (self.kinds[i + 1 :, 0] != EMPTY).all() and even):
            return len(row) > 2 or bool(row[0] == 0 and row[1] == 1)
        counting = whole and even and (len(row) > 4 or (row[0] == 0 and row[1] == 1))
        return bool(counting and len(below) > 4 and (self.kinds[i + 1 :][:, named] != WHOLE).all())


def _without_footnotes(grid: Grid, cells: Cells, rows: Ints, counts: Ints, notes: list[str]) -> Ints:
    def is_lone_text(row: int) -> bool:
        return counts[row] == 1 and (cells.kinds[row, 0] == TEXT or grid.columns[0][row].as_py().endswith(" rows)"))

    end = len(rows)
    while end > max(1, len(rows) - 20) and is_lone_text(rows[end - 1]):
        end -= 1
    for i in range(end, len(rows)):
        if rows[i] - rows[i - 1] > 1 or _FOOTNOTE.match(grid.columns[0][rows[i]].as_py()):
            lines = phrases.count(len(rows) - i, "line")
            notes.append(f"Skipped {lines} below the table, from {_first_cell(grid, rows[i])}.")
            return rows[:i]
    return rows


def _without_repeats(grid: Grid, cells: Cells, rows: Ints, header: int, notes: list[str]) -> Ints:
    """Files that were joined end to end repeat their header."""
    wordy = np.flatnonzero(cells.kinds.max(axis=1) == TEXT)
    alike = wordy[(wordy >= rows[0]) & (wordy <= rows[-1])][:1000]
    names = grid.row(header)
    repeats = [i for i in alike.tolist() if grid.columns[-1][i].as_py() == names[-1] and grid.row(i) == names]
    if not repeats or len(repeats) == len(rows):
        return rows
    notes.append(f"Skipped {phrases.count(len(repeats), 'repeat')} of the header.")
    return np.setdiff1d(rows, repeats)


def _match_widths(
    grid: Grid, cells: Cells, rows: Ints, header: int | None, names: list[str], trusted: bool
) -> tuple[list[str], Ints]:
    """A line with too many cells has a separator inside one of them, so the rest stand in the wrong columns."""
    assert grid.widths is not None
    if (grid.widths[rows[0] if header is None else header : rows[-1] + 1] == len(names)).all():
        return names, np.arange(0)
    widths = grid.widths[rows]
    width = int(np.median(widths)) if header is None else int(grid.widths[header])
    long = (cells.kinds[:, width:] != EMPTY).any(axis=1)[rows]
    if header is not None and 2 * long.sum() > len(rows):
        first = grid.columns[0].take(rows[:HEAD]).to_pylist()
        labels = (cells.kinds[rows[:HEAD], 0] == TEXT).all() or (np.diff(cells.values[rows[:HEAD], 0]) > 0).all()
        if np.median(widths) == width + 1 and labels and len(set(first)) == len(first):
            names = ["", *names[:-1]]  # R and pandas print no name above the row names
        elif not trusted:
            line = rows[np.argmax(long)]
            raise InputError(
                f"Line {line + 1:,} has {grid.widths[line]:,} cells but the header has {width:,}: "
                "put quotes round cells that hold the separator, or choose the separator and the header row."
            )
        width = int(np.median(widths))
        long = (cells.kinds[:, width:] != EMPTY).any(axis=1)[rows]
    elif grid.used.separator == " " and names[0] == "#" and np.median(widths) == width - 1:
        names, width = [*names[1:], ""], width - 1  # NumPy's savetxt
    # Spaces leave no trace of an empty cell, so in a short line nobody can say which one it was.
    return names, np.flatnonzero(long | ((widths < min(width, np.median(widths))) & (grid.used.separator == " ")))


def _first_cell(grid: Grid, row: int) -> str:
    return quoted(next((cell.strip() for cell in grid.row(row) if cell.strip()), ""))
