"""A file's bytes as a Table: its cells, where the table is among them, and the numbers that they stand for."""

import hashlib
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from explorer_core import limits
from explorer_core.errors import InputError
from explorer_core.phrases import quoted, rows_named
from explorer_core.readers import layout, numbers, totals
from explorer_core.readers.cells import scan
from explorer_core.readers.delimited import read_text
from explorer_core.readers.grid import Grid
from explorer_core.readers.plain import MISSING, TEXT
from explorer_core.readers.table import Origin, Reading, Table, check_bytes, check_size, unique_names


def read_table(content: bytes, name: str, reading: Reading = Reading()) -> Table:  # noqa: B008 (frozen)
    """The format is told by the content, never by the name."""
    check_bytes(len(content))
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.sha256, content)
        grid = _grid(content, reading)
    cells = scan(grid)
    place = layout.find(grid, cells, reading.header)
    check_size(len(place.rows), len(place.columns))
    first, end = int(place.rows[0]), int(place.rows[-1]) + 1
    rows: Any = slice(first, end) if end - first == len(place.rows) else place.rows
    columns = tuple(
        grid.columns[j][rows] if isinstance(rows, slice) else grid.columns[j].take(rows) for j in place.columns
    )
    cells = cells.part(rows, place.columns)
    how = replace(grid.used, decimal=reading.decimal, other_decimal=reading.other_decimal)
    found = numbers.settle(cells, unique_names(place.names), how, lambda i, j: columns[j][i].as_py())
    notes = [*grid.notes, *place.notes, *found.notes]
    aside = dict.fromkeys(place.misfits.tolist(), "Its line has more or fewer cells than the table has columns.")
    if aside:
        notes.append(f"Left out for having more or fewer cells than the table has columns: {rows_named([*aside])}.")
    sums = totals.find(columns, found.values, cells.kinds == TEXT)
    if sums and not reading.keep_totals:
        aside |= dict.fromkeys(sums, "It is a total of other rows.")
        notes.append(f"Left out as a total of other rows: {rows_named(sums)}.")
    header = None if grid.names is not None else 0 if place.header is None else place.header + 1
    used = replace(how, decimal=found.decimal, header=header, keep_totals=reading.keep_totals)
    used = replace(used, other_decimal=found.other_decimal)
    origin = Origin(reading, used, grid.sheets, found.ambiguous, bool(sums))
    key = hashlib.sha256(digest.result().digest() + repr((name, reading)).encode()).hexdigest()
    blank = np.asfortranarray(cells.kinds <= MISSING)
    lines = place.rows + 1 if grid.names is None else None
    return Table(name, place.names, columns, found.values, blank, key, tuple(notes), aside, origin, lines)


def file_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file past the limit is refused before it is read, and a pipe as soon as it passes the limit."""
    try:
        with Path(path).open("rb") as file:
            status = os.fstat(file.fileno())
            check_bytes(status.st_size)
            if stat.S_ISREG(status.st_mode):
                return file.read()
            content = bytearray()
            while len(content) <= limits.MAX_BYTES and (piece := file.read(2**20)):
                content += piece
            check_bytes(len(content))
            return bytes(content)
    except OSError as error:
        raise InputError(f"The file {quoted(os.fspath(path), 200)} cannot be read: {error.strerror}.") from None


def _grid(content: bytes, reading: Reading) -> Grid:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from explorer_core.readers.workbook import read_workbook

        return read_workbook(content, reading.sheet)
    if reading.sheet is not None:
        raise InputError(f"There is no sheet {quoted(reading.sheet)}: the file is not a workbook.")
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or b"\0" in content[:200]):
        from explorer_core.readers.parquet import read_parquet

        return read_parquet(content)
    return read_text(content, reading)
