"""CSV, TSV and aligned text as a Grid."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from explorer_core import limits, phrases
from explorer_core.arrays import Ints
from explorer_core.errors import InputError
from explorer_core.readers import separators
from explorer_core.readers.decoding import as_utf8
from explorer_core.readers.grid import HEAD, Grid, columns_of, in_threads, stacked
from explorer_core.readers.table import Reading, check_size

_BLOCK = 2**22  # bytes parsed at once: between blocks the limits are checked and Ctrl-C is heard
_NO_SEPARATOR = "\x1f"
# Lines that only decorate a table: a code fence, or the rule below a Markdown or SQL header.
_DECORATION = re.compile(rb"(?m)^(```\w*|[|+: ]*[-=]{3}[-=|+: ]*)(?=\r?$)")

csv.field_size_limit(limits.MAX_BYTES)


def read_text(content: bytes, asked: Reading) -> Grid:
    text, encoding = as_utf8(content, asked.encoding)
    data = np.frombuffer(text, np.uint8)
    lines = sum(int(np.count_nonzero(data[i : i + _BLOCK] == ord("\n"))) for i in range(0, len(data), _BLOCK))
    check_size(lines - HEAD, 1)
    if not text or text.isspace():
        raise InputError("The file is empty.")
    hint = re.match(rb'"?sep=([\t -~])"?[,;]*(?=\r?\n)', text)  # Excel's way to name the separator
    text = text[hint.end() :] if hint else text
    if _DECORATION.search(text[:4096]):
        text = _DECORATION.sub(b"", text)
    head = text[: 2**20].decode(errors="ignore").split("\n", HEAD)[:HEAD]
    given = hint[1].decode() if hint and asked.separator is None else asked.separator
    separator = separators.choose(head) if given is None else separators.named(given)
    used = Reading(encoding=encoding, separator=separator)
    notes = [] if encoding == "utf-8" else [f"The text was read as {encoding}."]
    if separator == " " and len(text) < 8 * _BLOCK and text.strip() and (rows := separators.aligned(text.decode())):
        return Grid(stacked([columns_of(rows)]), used, tuple(notes))
    parser = _Parser(separator or _NO_SEPARATOR, head)
    columns = stacked(parser.columns(_blocks(text)))
    if parser.squeezed:
        notes.append(f"Repeated tabs count as one, on {phrases.count(parser.squeezed, 'line')}.")
    return Grid(columns, used, tuple(notes), widths=np.concatenate(parser.widths))


def _blocks(text: bytes) -> Iterator[bytes]:
    """Whole lines, cut only outside quotes. The first block is small, as it holds whatever is above the table."""
    start, size = 0, 2**16
    while start < len(text):
        end = text.find(b"\n", start + size) + 1 or len(text)
        inside = text.find(b'"', start, end) >= 0 and text.count(b'"', start, end) % 2
        while inside and (quote := text.find(b'"', end)) >= 0:
            end = text.find(b"\n", quote) + 1 or len(text)
            inside = (1 + text.count(b'"', quote, end)) % 2
        yield text[start:end]
        # A block costs a little for each column, so those of a wide table are larger.
        start, size = end, size if start else max(_BLOCK, min(250 * end // (1 + text.count(b"\n", 0, end)), 2**26))


class _Parser:
    """Arrow is several times quicker than `csv`, but reads only lines that all have the same number of cells."""

    def __init__(self, separator: str, head: list[str]) -> None:
        self.separator = separator
        self.spaced = separator == " " or any(f'{separator} "' in line for line in head)
        self.full = _full_row(head) if separator == "\t" else None
        self.widths: list[Ints] = []
        self.squeezed = self.width = 0

    def columns(self, blocks: Iterator[bytes]) -> Iterator[list[Any]]:
        yield self._irregular(next(blocks, b"\n"))
        for block, columns in in_threads(lambda block: (block, self._regular(block, self.width)), blocks):
            if columns:
                self.widths.append(np.full(len(columns[0]), len(columns), np.int32))
            yield columns or self._irregular(block)

    def _regular(self, block: bytes, width: int) -> list[Any] | None:
        if not 0 < width <= (self.full or width) or (b'"' in block and block.count(b'"') % 2):
            return None
        if self.spaced and (self.separator != " " or re.search(rb"(?m)  |^ | \r?$", block)):
            return None
        names = [str(j) for j in range(width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(block),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=b'"' in block, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]

    def _irregular(self, block: bytes) -> list[Any]:
        lines = io.StringIO(block.decode(), newline="\n").readlines()
        if self.separator == " ":
            lines = [line.strip() + "\n" for line in lines]
        else:
            check_size(0, max(line.count(self.separator) for line in lines) // 2)  # before a list is made of them
        rows = self._rows(lines)
        if self.full:
            for i, row in enumerate(rows):
                if len(row) > self.full == len(row) - row.count(""):
                    self.squeezed += "" in row[: self.full]
                    rows[i] = [cell for cell in row if cell]
        self.widths.append(np.array([len(row) for row in rows]))
        self.width = int(np.median(self.widths[-1]))
        return columns_of(rows)

    def _rows(self, lines: list[str]) -> list[list[str]]:
        """Text after a closing quote is forgiven within one line. Across lines, the quote has swallowed rows."""
        dialect: dict[str, Any] = {"delimiter": self.separator, "skipinitialspace": self.spaced}
        reader, rows = csv.reader(lines, strict=True, **dialect), []
        while (start := reader.line_num) < len(lines):
            try:
                rows.append(next(reader))
            except csv.Error:
                if reader.line_num > start + 1 or lines[start].count('"') % 2:
                    line = sum(map(len, self.widths)) + start + 1
                    raise InputError(
                        f"A quotation mark on line {line:,} is never closed: close or remove it."
                    ) from None
                rows.append(next(csv.reader([lines[start].replace("\r", "")], **dialect)))
        return rows


def _full_row(head: list[str]) -> int | None:
    """The cells in a full row, if tabs that were doubled to line the text up can be told from empty cells."""
    rows = [line.rstrip("\r").split("\t") for line in head if line.strip()]
    filled = [len(row) - row.count("") for row in rows]
    widths = {len(row) for row, count in zip(rows, filled, strict=True) if count == max(filled)}
    return max(filled) if rows and (max(filled) in widths or len(set(filled)) == 1 < len(widths)) else None
