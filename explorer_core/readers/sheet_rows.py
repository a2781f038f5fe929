"""A script for `workbook.py`: a workbook on standard input, and JSON lines on standard output.

The first line describes the sheet, and each later one is a row. It imports nothing of the package, to start quickly.
"""

import contextlib
import datetime
import io
import json
import math
import re
import sys
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_ENOUGH = 10  # rows with a number, for a sheet to be data and not a cover or notes


def main(request: dict[str, Any]) -> None:
    _cap(request["bytes"], request["seconds"])
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in about]
        if request["sheet"] is None:
            sheet = _first_table(book, [s.name for s in about if s.visible == SheetVisibleEnum.Visible] or names)
        else:
            sheet = book.get_sheet_by_name(request["sheet"]) if request["sheet"] in names else None
    except BaseException as error:  # a panic in the library is no Exception
        print(json.dumps({"error": f"{type(error).__name__}: {error}"}))
        return
    shape = (sheet.end[0] + 1, sheet.width) if sheet and sheet.end else (0, 0)
    print(json.dumps({"sheets": names, "sheet": sheet and sheet.name, "shape": shape}), flush=True)
    for row in sheet.iter_rows() if sheet and sheet.end else ():
        print(json.dumps([_plain(cell) for cell in row]))


def _cap(memory: int, seconds: int) -> None:
    if sys.platform != "win32":
        import resource

        for what, most in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_CORE, 0)):
            with contextlib.suppress(ValueError, OSError):  # a lower cap is in force already
                resource.setrlimit(what, (most, most))


def _first_table(book: CalamineWorkbook, names: list[str]) -> Any:
    best, most = None, -1
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if sheet.end is None:
            continue
        rows = sum(any(map(_looks_numeric, row)) for row in islice(sheet.iter_rows(), 200))
        if rows >= _ENOUGH:
            return sheet
        if rows > most:
            best, most = sheet, rows
    return best


def _looks_numeric(cell: object) -> bool:
    return type(cell) in (int, float) or (type(cell) is str and bool(re.fullmatch(r"\W{0,2}\d[\d\W]*", cell)))


def _plain(cell: Any) -> str | float:
    if type(cell) in (str, int) or (type(cell) is float and math.isfinite(cell)):
        return cell
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell).upper() if type(cell) is bool else str(cell)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
