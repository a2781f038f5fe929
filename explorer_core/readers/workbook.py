"""Excel and OpenDocument workbooks as a Grid.

A few kilobytes can describe billions of cells, and the library then aborts the whole process rather than raise. So it
runs in a process of its own, `sheet_rows.py`, with a cap on its memory and time.
"""

import io
import json
import subprocess
import sys
import zipfile
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers.grid import HEAD, Grid, columns_of, stacked
from explorer_core.readers.table import Reading, check_bytes, check_size, number_text

_DAMAGED = "The workbook is damaged and cannot be read: save it again, or save the sheet as CSV."
_SWELLS = "The workbook unpacks to far more than its size suggests, past the limit: save the table alone as CSV."
_BATCH = 2**18  # cells


def read_workbook(content: bytes, sheet: str | None) -> Grid:
    if content.startswith(b"PK"):
        _check_archive(content)
    # Real sheets take up to about 60 bytes of memory, and half a microsecond, for each byte of the file.
    request = {"sheet": sheet, "bytes": min(2**29 + 200 * len(content), 2**33), "seconds": 10 + len(content) // 2**18}
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheet_rows.py")), json.dumps(request)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdin
        assert child.stdout
        try:
            with child.stdin:
                child.stdin.write(content)
            return _received(child.stdout, sheet)
        except (BrokenPipeError, json.JSONDecodeError):
            raise InputError(_SWELLS) from None
        finally:
            child.kill()


def _check_archive(content: bytes) -> None:
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError(_DAMAGED) from None
    if not any(member.filename.lower().startswith(("xl/", "content.xml")) for member in members):
        raise InputError("The file is a ZIP archive or a document, not a workbook: give the table itself.")
    check_bytes(sum(member.file_size for member in members), "unpacks to")


def _received(lines: IO[bytes], asked: str | None) -> Grid:
    about = json.loads(lines.readline())
    if "error" in about:
        causes = {"Password": "The workbook has a password: save it without one.", "Memory": _SWELLS, "limit": _SWELLS}
        raise InputError(next((causes[word] for word in causes if word in about["error"]), _DAMAGED))
    sheets, sheet, (n, width) = tuple(about["sheets"]), about["sheet"], about["shape"]
    if asked is not None and sheet is None:
        raise InputError(f"There is no sheet {quoted(asked)}; the workbook has {listed(sheets)}.")
    if n * width == 0:
        raise InputError("The workbook is empty." if asked is None else f"The sheet {quoted(asked)} is empty.")
    check_size(n - HEAD, width)
    blocks, stored, size = [], [], 0
    while batch := list(islice(lines, max(1, _BATCH // width))):
        check_bytes(size := size + sum(map(len, batch)), "unpacks to")
        rows = [json.loads(line) for line in batch]
        stored.append(np.array([[type(cell) is not str for cell in row] for row in rows]))
        blocks.append(columns_of([[cell if type(cell) is str else number_text(cell) for cell in row] for row in rows]))
    if sum(map(len, stored)) != n:
        raise InputError(_SWELLS)
    notes = (f"Read the sheet {quoted(sheet)}, one of {len(sheets)}.",) if len(sheets) > 1 else ()
    return Grid(stacked(blocks), Reading(sheet=sheet), notes, sheets, stored=np.concatenate(stored))
