"""The reader of Excel and OpenDocument workbooks, which also picks the sheet that holds the data."""

import datetime
import io
import math
import re
from itertools import islice
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers.grid import HEAD, Grid, columns_of, stacked
from explorer_core.readers.reader_process import MOST_MEMORY, isolated
from explorer_core.readers.table import ReadOptions, SheetError, check_bytes, check_size, number_text

_DAMAGED = "The workbook is damaged and cannot be read: save it again, or save the sheet as CSV."
_SWELLS = "The workbook unpacks to far more than its size suggests, past the limit: save the table alone as CSV."
_CAUSES = {"Password": "The workbook has a password: save it without one.", "Memory": _SWELLS, "limit": _SWELLS}
# Real sheets take up to about 100 bytes of memory, and a microsecond, for each byte of the file.
_BASE_MEMORY = 2**29
_MEMORY_PER_BYTE = 200
_BASE_SECONDS = 10
_BYTES_PER_SECOND = 2**17
_BATCH = 2**18  # cells
_ROWS_JUDGED = 200  # of each sheet
_ENOUGH = 10  # rows of measurements, for a sheet to be data and not a cover or notes
_NUMERAL = re.compile(r"\W{0,2}\d[\d\W]*")
_YEAR = re.compile(r"(19|20)\d\d(-\d\d)*")


def read(content: bytes, asked: ReadOptions) -> Grid:
    memory = min(_BASE_MEMORY + _MEMORY_PER_BYTE * len(content), MOST_MEMORY)
    seconds = _BASE_SECONDS + len(content) // _BYTES_PER_SECOND
    return isolated(_read, content, asked, _SWELLS, memory, seconds)


def _read(content: bytes, asked: ReadOptions) -> Grid:
    try:
        sheets, sheet = _open(content, asked.sheet)
    except BaseException as error:  # a panic in the library is no Exception
        said = f"{type(error).__name__}: {error}"
        raise InputError(next((cause for word, cause in _CAUSES.items() if word in said), _DAMAGED)) from None
    if asked.sheet is not None and sheet is None:
        raise SheetError(f"There is no sheet {quoted(asked.sheet)}; the workbook has {listed(sheets)}.", sheets)
    if sheet is None:
        raise InputError("The workbook is empty.")
    try:
        columns, stored = _cells(sheet)
    except InputError as error:
        raise SheetError.of(error, sheet.name, sheets) from None
    notes = (f"Read the sheet {quoted(sheet.name)}, one of {len(sheets)}.",) if len(sheets) > 1 else ()
    return Grid(columns, ReadOptions(sheet=sheet.name), notes, sheets, lines=np.arange(len(stored)) + 1, stored=stored)


def _open(content: bytes, name: str | None) -> tuple[tuple[str, ...], Any]:
    """Return the sheets' names, and the sheet to read, if there is one."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in about)
    if name is not None:
        return names, book.get_sheet_by_name(name) if name in names else None
    visible = tuple(sheet.name for sheet in about if sheet.visible == SheetVisibleEnum.Visible)
    return names, _first_table(book, visible or names)


def _first_table(book: CalamineWorkbook, names: tuple[str, ...]) -> Any:
    """Return the first sheet with enough rows of measurements, or else the one with most."""
    best = None
    most = (-1, -1)
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if sheet.end is None:
            continue
        rows = [[*filter(_NUMERAL.fullmatch, map(_text, row))] for row in islice(sheet.iter_rows(), _ROWS_JUDGED)]
        numeric = [row for row in rows if row]
        measured = _count_measured(numeric)
        if measured >= _ENOUGH:
            return sheet
        if (measured, len(numeric)) > most:
            best = sheet
            most = (measured, len(numeric))
    return best


def _count_measured(rows: list[list[str]]) -> int:
    """Count the rows with a number other than a year or the row's own, which sheets of notes and contents have too."""
    without_years = [[numeral for numeral in row if not _YEAR.fullmatch(numeral)] for row in rows]
    others = [row for row in without_years if row]
    return sum(row != [str(position)] for position, row in enumerate(others, 1))


def _cells(sheet: Any) -> tuple[list[Any], Any]:
    """Return a sheet's columns as text, and a mask of the cells that are stored as numbers."""
    if sheet.end is None:
        raise InputError(f"The sheet {quoted(sheet.name)} is empty.")
    check_size(sheet.end[0] + 1 - HEAD, sheet.width)
    rows = sheet.iter_rows()
    blocks = []
    stored = []
    size = 0
    while batch := list(islice(rows, max(1, _BATCH // sheet.width))):
        texts = [[_text(cell) for cell in row] for row in batch]
        size += sum(len(text) for row in texts for text in row)
        check_bytes(size, "unpacks to")
        blocks.append(columns_of(texts))
        stored.append(np.array([[_is_number(cell) for cell in row] for row in batch]))
    return stacked(blocks), np.concatenate(stored)


def _is_number(cell: Any) -> bool:
    return type(cell) is int or (type(cell) is float and math.isfinite(cell))


def _text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if _is_number(cell):
        return number_text(cell)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell).upper() if type(cell) is bool else str(cell)
