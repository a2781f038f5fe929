"""Refusing a file that is past a limit before it is held in memory."""

from contextlib import suppress
from typing import IO

import numpy as np

from explorer_core import limits
from explorer_core.errors import InputError
from explorer_core.readers import layout, separators
from explorer_core.readers.cells import scan
from explorer_core.readers.formats import HEAD_BYTES
from explorer_core.readers.grid import HEAD
from explorer_core.readers.table import ReadOptions, check_bytes, check_count, check_size

_BLOCK = 2**22  # bytes counted at once


def check_text(stream: IO[bytes]) -> None:
    """Counts the lines and cells of delimited text. Line ends and separators are the same bytes in any encoding."""
    start = block = stream.read(HEAD_BYTES)
    line_end = "\n" if b"\n" in block else "\r"
    head = block.decode("latin-1").split(line_end, HEAD)[:HEAD]
    if len(head) > 1 and len(block) == HEAD_BYTES and len(head) < HEAD:
        head.pop()  # it is cut off
    separator = separators.choose(head) or line_end  # a single column has no separator
    # Separators inside quotes part no cells, and neither do the spaces that line text up.
    unquoted = ["".join(line.split('"')[::2]) for line in head]
    width = int(np.median([len(line.split(None if separator == " " else separator)) for line in unquoted]))
    size = lines = cell_ends = 0
    all_part_cells = separator not in (" ", "\t", line_end)
    while block:
        data = np.frombuffer(block, np.uint8)
        size += len(block)
        lines += int(np.count_nonzero(data == ord(line_end)))
        cell_ends += int(np.count_nonzero(data == ord(separator)))
        all_part_cells &= b'"' not in block
        check_bytes(size, "unpacks to")
        # Not every line is as wide as the first ones, so the cells must also be there.
        check_size(lines - HEAD, width if cell_ends + lines > limits.MAX_CELLS else 1)
        check_count(cell_ends - HEAD * width if all_part_cells else 0, "cells")
        block = stream.read(_BLOCK)
    if min(lines * width, cell_ends + lines) > limits.MAX_CELLS:  # by so little that the header decides
        above, columns = _header_and_width(start[: start.rfind(line_end.encode()) + 1], width)
        cells_above = sum(line.count(separator) + 1 for line in unquoted[:above])
        check_count(min((lines - above) * columns, cell_ends + lines - cells_above), "cells")


def _header_and_width(head: bytes, width: int) -> tuple[int, int]:
    """How many of these first lines are above the data, and how many columns it has. `width` is a first estimate."""
    from explorer_core.readers.delimited import parse  # which imports this module

    with suppress(InputError):
        grid = parse(head.replace(b"\0", b""), ReadOptions(encoding="latin-1"))
        place = layout.find(grid, scan(grid), ReadOptions())
        return int(place.rows[0]), len(place.columns)
    return HEAD, width


def check_lines(content: bytes) -> None:
    """Count the lines of a format that has one for each row, below at most one for each column."""
    check_count(content.count(b"\n") - limits.MAX_COLUMNS - HEAD, "rows")


def check_length(stream: IO[bytes]) -> None:
    """Counts the bytes that any other file unpacks to."""
    size = 0
    while block := stream.read(_BLOCK):
        size += len(block)
        check_bytes(size, "unpacks to")
