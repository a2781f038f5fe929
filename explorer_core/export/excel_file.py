"""A table as an Excel workbook. Text is written as text, so nothing in it is a formula or a link."""

import contextlib
import datetime
import io
import re
import tempfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from explorer_core.data.columns import describe
from explorer_core.errors import InputError
from explorer_core.readers.grid import matches
from explorer_core.readers.table import Table

# Leading zeros, signs and units would be lost in a number, and so would a whole number's 16th digit.
_PLAIN = re.compile(r"-?(0|[1-9]\d{0,14}|[1-9]\d{0,2}([,.]\d{3})+)([.,]\d+)?([eE][-+]?\d+)?")
_WHOLE = r"^-?(0|[1-9]\d{0,14})$"
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[0-9A-Za-z]{4,}")
_TRUTH = {"TRUE": True, "FALSE": False}  # as the reader writes a workbook's booleans
_DATE = re.compile(r"(19|2\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?")
_LONGEST = 32_767
_BATCH = 2**20  # cells


def excel_bytes(table: Table, added: Mapping[str, np.ndarray]) -> bytes:
    content = io.BytesIO()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(content, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = book.add_worksheet("Clusters")
        titles = [*table.titles, *added]
        for j, title in enumerate(titles):
            sheet.set_column(j, j, min(40, max(11, len(title) + 3)))
        bold = book.add_format({"bold": True})
        for j, title in enumerate(titles):
            _write_text(sheet, 0, j, title, bold)
        sheet.freeze_panes(1, 0)
        styles = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        hold_numbers = {name: holds_numbers(table, name) for name in table.columns}
        size = max(1, _BATCH // len(titles))
        for start in range(0, table.n_rows, size):
            rows = np.arange(start, min(start + size, table.n_rows))
            columns = [_typed(table, name, rows, numeric) for name, numeric in hold_numbers.items()]
            for i, row in enumerate(zip(*columns, *(new[rows].tolist() for new in added.values()), strict=True)):
                for j, cell in enumerate(row):
                    if type(cell) is str:
                        _write_text(sheet, start + i + 1, j, cell)
                    elif type(cell) is bool:
                        sheet.write_boolean(start + i + 1, j, cell)
                    elif type(cell) is not float:
                        sheet.write_datetime(start + i + 1, j, cell, styles[type(cell)])
                    elif cell == cell:
                        sheet.write_number(start + i + 1, j, cell)
        book.close()
    return content.getvalue()


def holds_numbers(table: Table, column: str) -> bool:
    """Whether a column is one of numbers. Among codes, a cell such as 7577E3 or 123456 only looks like one."""
    about = describe(table)[column]
    cells = table.cells[table.position(column)]
    if isinstance(cells, np.ndarray):
        return cells.dtype != object
    if about.kind == "id" or not about.numeric:
        filled = cells.filter(~table.blank[:, table.position(column)]).cast("string")
        return bool(matches(filled, _WHOLE).all())
    strays = table.text(column, np.flatnonzero(np.isnan(table.numbers(column))))
    return not any(_CODE.fullmatch(cell) for cell in set(strays))


def _typed(table: Table, column: str, rows: np.ndarray, holds_numbers: bool) -> list[Any]:
    """The cells of a column of numbers as numbers, a workbook's dates and booleans as such, and all else as typed."""
    cells = table.text(column, rows).tolist()
    if holds_numbers:
        pairs = zip(cells, table.numbers(column)[rows].tolist(), strict=True)
        cells = [number if number == number and _PLAIN.fullmatch(text) else text for text, number in pairs]
    if table.origin and table.origin.sheets:
        cells = [
            _date(cell) if type(cell) is str and _DATE.fullmatch(cell) else _TRUTH.get(cell, cell) for cell in cells
        ]
    return cells


def _date(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return (datetime.datetime if " " in text else datetime.date).fromisoformat(text)
    return text


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if len(text) > _LONGEST:
        raise InputError(f"A cell in column {column + 1} is longer than Excel allows: write CSV instead.")
    if text.startswith("<r>") and text.endswith("</r>"):  # the library would paste this into the file as markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    elif text:
        sheet.write_string(row, column, text, *style)
