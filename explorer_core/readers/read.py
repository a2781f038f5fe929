"""`read_table`: from a file's bytes to a Table, through its format's reader, its layout and its numbers."""

import hashlib
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from explorer_core import limits
from explorer_core.errors import InputError
from explorer_core.phrases import quoted, rows_named
from explorer_core.readers import (
    archives,
    coordinate_cells,
    delimited,
    formats,
    layout,
    missing_cells,
    number_columns,
    total_rows,
    vectors,
)
from explorer_core.readers.cells import TEXT, scan
from explorer_core.readers.grid import Grid
from explorer_core.readers.table import Origin, ReadOptions, SheetError, Table, check_bytes, check_size, unique_names


def read_table(content: bytes, name: str, reading: ReadOptions = ReadOptions()) -> Table:  # noqa: B008 (frozen)
    """Read a file's bytes as a Table. The format is told by the content, never by the name."""
    check_bytes(len(content))
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.sha256, content)
        grid = _grid(content, reading)
    key = hashlib.sha256(digest.result().digest() + repr((name, reading)).encode()).hexdigest()
    try:
        table = vectors.spread(_table(grid, name, key, reading))
        return table if reading.plain_places else coordinate_cells.with_added_pair(table)
    except InputError as error:
        if grid.used.sheet is None:
            raise
        raise SheetError.of(error, grid.used.sheet, grid.sheets) from None


def file_bytes(path: str | os.PathLike[str]) -> bytes:
    """Read a path. A file past a limit is refused before it is read, and a pipe as soon as it has too many bytes."""
    try:
        with Path(path).open("rb") as file:
            status = os.fstat(file.fileno())
            check_bytes(status.st_size)
            if not stat.S_ISREG(status.st_mode):
                content = file.read(limits.MAX_BYTES + 1)
                check_bytes(len(content))
                return content
            may_have_too_many_cells = status.st_size > limits.MAX_CELLS
            if may_have_too_many_cells and formats.is_delimited(file.read(formats.HEAD_BYTES)):
                file.seek(0)
                delimited.check_stream_size(file)
            file.seek(0)
            return file.read()
    except OSError as error:
        raise InputError(f"The file {quoted(os.fspath(path), 200)} cannot be read: {error.strerror}.") from None


def _grid(content: bytes, reading: ReadOptions) -> Grid:
    kind = formats.identify(content[: formats.HEAD_BYTES])
    notes: tuple[str, ...] = ()
    if kind in formats.PACKED:
        content, kind, notes = archives.unpack(content, kind)
    if reading.sheet is not None and kind not in ("workbook", "geographic"):
        raise InputError(f"There is no sheet {quoted(reading.sheet)}: the file is not a workbook.")
    if kind == "geojson" and reading.plain_places:
        kind = "json_records"
    module = formats.READERS.get(kind, kind)
    grid = import_module(f"{__package__}.{module}").read(content, reading)  # some take long to import
    if grid.used.encoding not in (None, "utf-8"):
        notes += (f"The text was read as {grid.used.encoding}.",)
    return replace(grid, notes=(*notes, *grid.notes), format=kind)


def _table(grid: Grid, name: str, key: str, reading: ReadOptions) -> Table:
    cells = scan(grid)
    place = layout.find(grid, cells, reading)
    if reading.header is None and not reading.plain_places and any(map(coordinate_cells.is_place, place.names[:9])):
        place = layout.find(grid, cells, replace(reading, header=0)) if place.header == (0,) else place
    check_size(len(place.rows), len(place.columns))
    rows: Any = place.rows
    if rows[-1] - rows[0] + 1 == len(rows):
        rows = slice(int(rows[0]), int(rows[-1]) + 1)  # which copies nothing
    whole_columns = [grid.shown.get(j, grid.columns[j]) for j in place.columns]
    columns = tuple(column[rows] if isinstance(rows, slice) else column.take(rows) for column in whole_columns)
    cells = cells.part(rows, place.columns)
    names = unique_names(place.names)
    how = replace(grid.used, decimal=reading.decimal, other_decimal=reading.other_decimal, percent=reading.percent)
    axes, angle_notes = ({}, []) if reading.plain_places else coordinate_cells.read_angles(cells, columns, names)
    blank, na, na_notes = missing_cells.find(cells, columns, names, reading.na)
    found = number_columns.read_numbers(cells, names, how, lambda i, j: columns[j][i].as_py())

    notes = [*grid.notes, *place.notes, *found.notes, *angle_notes, *na_notes]
    misfits = sorted([*place.misfits, *(() if reading.keep_short else place.short)])
    aside = dict.fromkeys(misfits, "Its line has more or fewer cells than the table has columns.")
    if aside:
        notes.append(f"Left out for having more or fewer cells than the table has columns: {rows_named(misfits)}.")
    if place.short and reading.keep_short:
        notes.append(f"Kept with too few cells, which may be in the wrong columns: {rows_named(place.short)}.")
    sums = total_rows.find(columns, cells.values, cells.kinds == TEXT)
    if sums and not reading.keep_totals:
        aside |= sums
        notes.append(f"Left out as a total of other rows: {rows_named(list(sums))}.")

    used = replace(found.used, na=na, keep_totals=reading.keep_totals, keep_short=reading.keep_short)
    if grid.names is None:
        header = place.header[0] + 1 if place.header else 0
        used = replace(used, header=header, header_rows=len(place.header) or None, first_row=int(place.rows[0]) + 1)
    lines = grid.lines
    skipped = {} if lines is None else {reason: lines[where] for reason, where in place.skipped.items()}
    return Table(
        name,
        place.names,
        columns,
        cells.values,
        blank,
        key,
        tuple(notes),
        aside,
        Origin(reading, used, grid.sheets, found.ambiguous, bool(sums), skipped, bool(place.short), grid.format),
        lines=None if lines is None else lines[rows],
        declared={**axes, **{names[j]: role for j, role in grid.declared.items()}},
        value_labels={names[j]: labels for j, labels in grid.value_labels.items()},
        percentages=frozenset(found.percentages),
    )
