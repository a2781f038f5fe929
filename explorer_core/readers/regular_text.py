"""The fast path for regular delimited text: each line is one row, and all have the same number of cells.

Such text needs none of the work of `text_records`, so Arrow parses it as it stands. Anything else is declined.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.csv

from explorer_core import limits
from explorer_core.readers.grid import count_lines, matches, stacked
from explorer_core.runtime.threads import in_threads

SEPARATORS = (",", ";", "\t")  # none of them is part of a line that only decorates a table
_BLOCK = 2**21  # characters that are parsed at once: between blocks Ctrl-C is heard
_BLOCK_A_COLUMN = 2**11  # characters in a block, at least: a block costs a little for each column
_QUOTED = '"(?:[^"\r\n]|"")*"'


def read_columns(text: str, separator: str) -> list[Any] | None:
    """Return the columns of text that has no lone carriage return, or None if the text is not regular."""
    first_line = text[: _end_of_line(text, 0)]
    if first_line.count(separator) >= limits.MAX_COLUMNS:
        return None
    width = re.sub('"[^"]*"', "", first_line).count(separator) + 1
    if width == 1:
        return None
    blocks = []
    texts = _blocks(text, max(_BLOCK, _BLOCK_A_COLUMN * width))
    for columns in in_threads(partial(_read_block, width=width, separator=separator), texts):
        if columns is None:
            return None
        blocks.append(columns)
    return stacked(blocks)


def parse(block: Any, width: int, separator: str, skip_empty_lines: bool = False) -> list[Any]:
    """Cut an Arrow buffer of records, each of `width` cells, into columns of text."""
    names = [str(j) for j in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(block),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block.size + 1),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=skip_empty_lines),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]


def _end_of_line(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def _blocks(text: str, size: int) -> Iterator[bytes]:
    """Yield blocks of whole lines as UTF-8.

    All but the first start with the line end before them, or Arrow would drop a byte-order mark in their first cell.
    """
    start = 0
    while start < len(text):
        end = _end_of_line(text, start + size)
        yield text[max(start - 1, 0) : end].encode()
        start = end


def _read_block(block: bytes, width: int, separator: str) -> list[Any] | None:
    lines = count_lines(memoryview(block)[1:-1]) + 1
    if len(block) < lines * width - 1:  # too short for its separators, and Arrow would set memory aside for every cell
        return None
    if b'"' in block and not _has_plain_quotes(block, separator):
        return None
    try:
        columns = parse(pa.py_buffer(block), width, separator, skip_empty_lines=True)
    except pa.ArrowInvalid:  # a line has another number of cells
        return None
    return columns if len(columns[0]) == lines else None  # or a line is empty


def _has_plain_quotes(block: bytes, separator: str) -> bool:
    """Return whether each cell has no quotation mark, or is quoted as a whole and on one line."""
    up_to_last = block[: block.rfind(b'"') + 2]
    cell = f'(?:{_QUOTED}|[^"{separator}\r\n]*)'
    return bool(matches(pa.array([up_to_last], pa.large_binary()), f"^{cell}(?:[{separator}\r\n]{cell})*$")[0])
