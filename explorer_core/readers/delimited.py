"""The reader of CSV, TSV and aligned text."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer_core import limits, phrases
from explorer_core.arrays import Ints
from explorer_core.errors import InputError
from explorer_core.readers import layout, regular_text, separators, text_records
from explorer_core.readers.cells import scan
from explorer_core.readers.decoding import LONE_RETURN, decode_as_written, with_line_ends
from explorer_core.readers.formats import HEAD_BYTES
from explorer_core.readers.grid import HEAD, Grid, columns_of, count_lines, matches, replaced, stacked
from explorer_core.readers.table import ReadOptions, check_bytes, check_count, check_size
from explorer_core.runtime.threads import in_threads

_BLOCK_CELLS = 2**19  # parsed at once: between blocks Ctrl-C is heard
_BLOCK_ROWS = 250  # at least: a block costs a little for each column
_MOST_ALIGNED = 2**25  # characters of text that is tried as aligned columns, which is slow
_NO_SEPARATOR = "\x1f"
_HINT = re.compile(r'"?sep=([\t -~])"?[,;]*\r?\n')  # Excel's way to name the separator
# Lines that only decorate a table: a code fence, or the rule below a Markdown or SQL header.
_DECORATION = r"^(?:```\w*|[|+: ]*[-=]{3}[-=|+: ]*)\r*$"
_CONTROLS = re.compile(r"[\0-\x08\x0e-\x19]")
_PROBE = 4096  # characters in which control characters are counted
_MOST_CONTROLS = 0.1  # their share: UTF-16 read as UTF-8 has a half, and text with a stray NUL next to none
_BLOCK_BYTES = 2**22  # counted at once


def read(content: bytes, asked: ReadOptions) -> Grid:
    if len(content) > limits.MAX_CELLS or count_lines(content) > limits.MAX_ROWS:
        check_stream_size(io.BytesIO(content))
    return _parse_text(content, asked)


def _parse_text(content: bytes, asked: ReadOptions) -> Grid:
    """Read text whose size has been checked."""
    text, encoding = decode_as_written(content, asked.encoding)
    text = _without_lone_returns(text)
    _check_is_text(text)
    hint = _HINT.match(text)
    given = hint[1] if hint and asked.separator is None else asked.separator
    grid = _grid(text[hint.end() :] if hint else text, given, first_line=2 if hint else 1)
    if asked.separator is None and (inner := _wrapped_separator(grid)):
        grid = _grid("\n".join(grid.columns[0].to_pylist()) + "\n", inner, first_line=2 if hint else 1)
        grid = replace(grid, notes=("Each line is one quoted cell, which was cut into columns.", *grid.notes))
    return replace(grid, used=replace(grid.used, encoding=encoding))


def _without_lone_returns(text: str) -> str:
    """Make each lone carriage return a line end, or a space if it is in a bare cell, where pandas writes it unquoted.

    It is in a cell if the line around it has just the cells of one row.
    """
    if "\r" not in text or not LONE_RETURN.search(text):
        return text
    head = with_line_ends(text[:HEAD_BYTES]).split("\n", HEAD)[:HEAD]
    separator = separators.choose(head).strip(" ")

    def count(line: str) -> int:
        return "".join(line.split('"')[::2]).count(separator)

    def mended(line: str) -> str:
        parts = line.split('"')
        if len(parts) % 2 and count(line) == usual and not line.startswith("\r"):
            parts[::2] = [re.sub(r"\r+(?=[^\r])", " ", part) for part in parts[::2]]
        return '"'.join(parts)

    if separator and (usual := int(np.median([*map(count, head)]))):
        text = "\n".join(mended(line) if "\r" in line.rstrip("\r") else line for line in text.split("\n"))
    return with_line_ends(text)


def _check_is_text(text: str) -> None:
    if not text or text.isspace():
        raise InputError("The file is empty.")
    probe = text[:_PROBE]
    if len(_CONTROLS.findall(probe)) > _MOST_CONTROLS * len(probe):
        raise InputError(
            "The file is not text or a workbook. If it is UTF-16 with no byte-order mark, "
            "choose the encoding utf-16-le or utf-16-be."
        )


def _grid(text: str, given: str | None, first_line: int) -> Grid:
    head = [re.sub(_DECORATION, "", line) for line in text[:HEAD_BYTES].split("\n", HEAD)[:HEAD]]
    separator = separators.choose(head) if given is None else separators.named(given)
    used = ReadOptions(separator=separator)
    columns = regular_text.read_columns(text, separator) if separator in regular_text.SEPARATORS else None
    if columns and (separator != "\t" or _full_row(head) in (None, len(columns))):
        n, width = len(columns[0]), len(columns)
        check_size(n - HEAD, width)
        return Grid(columns, used, lines=np.arange(n) + first_line, widths=np.full(n, width))

    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    lines = lines[:-1] if text.endswith("\n") else lines
    check_size(len(lines) - HEAD, 1)
    if separator == " " and len(text) < _MOST_ALIGNED and (rows := separators.aligned(_plain(lines).to_pylist())):
        return Grid(stacked([columns_of(rows)]), used, lines=np.arange(len(rows)) + first_line)

    quoting = text_records.Quoting(separator or _NO_SEPARATOR)
    has_quotes = '"' in text
    found = text_records.split(lines, quoting, first_line)
    texts = _plain(found.texts)
    notes: list[str] = []
    if has_quotes or separator == " ":
        texts = quoting.unpadded(texts)
    if separator == "\t":
        texts, notes = _without_doubled_tabs(texts, head, quoting)
    widths = quoting.widths(texts)
    check_size(len(widths) - HEAD, int(widths.max()))
    if has_quotes:
        notes += text_records.check_quotes(replace(found, texts=texts), quoting, widths)
    columns = _parse(texts, widths, quoting.separator)
    if len(columns[0]) != len(found.lines) or found.spans.sum() != len(lines):
        raise RuntimeError("The parser's rows do not account for every line of the file.")
    return Grid(columns, used, tuple(notes), lines=found.lines, widths=widths)


def _plain(lines: Any) -> Any:
    """Empty the lines that only decorate a table, such as a code fence or a rule."""
    return replaced(lines, matches(lines, _DECORATION), ".+", "")


def _parse(texts: Any, widths: Ints, separator: str) -> list[Any]:
    """Cut records into columns. Arrow needs the same number of cells in each, so the shorter ones are padded."""
    width = int(widths.max())
    size = max(_BLOCK_ROWS, _BLOCK_CELLS // width)
    blocks = ((texts[i : i + size], width - widths[i : i + size]) for i in range(0, len(texts), size))
    return stacked(in_threads(partial(_parse_block, width=width, separator=separator), blocks))


def _parse_block(block: tuple[Any, Ints], width: int, separator: str) -> list[Any]:
    texts, lacking = block
    padding = pc.binary_repeat(pa.scalar(separator, texts.type), lacking)
    ended = text_records.joined(texts, padding, "\n")
    whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(ended)], ended), pa.scalar("", texts.type))
    return regular_text.parse(whole[0].as_buffer(), width, separator)


def _without_doubled_tabs(texts: Any, head: list[str], quoting: text_records.Quoting) -> tuple[Any, list[str]]:
    """Make single the tabs that were doubled to line the text up, on lines where they cannot be empty cells."""
    full = _full_row(head)
    doubled = matches(texts, r"^\t|\t\t")
    if full is None or not doubled.any():
        return texts, []
    doubled[doubled] = pc.count_substring_regex(texts.filter(doubled), r"[^\t]+").to_numpy() == full
    squeezed = doubled & matches(texts, r"(?:^|\t)\t[^\t]") & ~matches(texts, quoting.hides_separator)
    texts = replaced(texts, squeezed, r"^\t+|(\t)\t+", r"\1")
    lines = phrases.count(int(squeezed.sum()), "line")
    return texts, [f"Repeated tabs count as one, on {lines}."] if squeezed.any() else []


def _full_row(head: list[str]) -> int | None:
    """Return the number of cells in a full row, or None if doubled tabs cannot be told from empty cells."""
    rows = [line.rstrip("\r").split("\t") for line in head if line.strip()]
    if not rows:
        return None
    filled = [len(row) - row.count("") for row in rows]
    full = max(filled)
    widths = {len(row) for row, count in zip(rows, filled, strict=True) if count == full}
    all_full_but_uneven = len(set(filled)) == 1 and len(widths) > 1
    return full if full in widths or all_full_but_uneven else None


def _wrapped_separator(grid: Grid) -> str | None:
    """Return the separator inside a file whose every line is one quoted cell, as Excel can save a CSV, or None."""
    if len(grid.columns) > 1 or grid.lines is None or (np.diff(grid.lines) > 1).any():
        return None
    head = [cell for cell in grid.columns[0][:HEAD].to_pylist() if cell.strip()]
    separator = separators.choose(head)
    if len(head) < 2 or separator in ("", " ") or not all(separator in cell for cell in head):
        return None
    is_decimal = [bool(re.fullmatch(r"\W*[\d.]+(,\d{3})*,\d+\D*", cell)) for cell in head]
    if all(is_decimal[1:]) and (is_decimal[0] or ", " in head[0]):  # "1,75", perhaps below "Height, m"
        return None
    return separator


def check_stream_size(stream: IO[bytes]) -> None:
    """Refuse delimited text past a limit without holding it. Separators and line ends are alike in any encoding."""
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
        block = stream.read(_BLOCK_BYTES)
    if min(lines * width, cell_ends + lines) > limits.MAX_CELLS:  # by so little that the header decides
        above, columns = _header_and_width(start[: start.rfind(line_end.encode()) + 1], width)
        cells_above = sum(line.count(separator) + 1 for line in unquoted[:above])
        check_count(min((lines - above) * columns, cell_ends + lines - cells_above), "cells")


def _header_and_width(head: bytes, width: int) -> tuple[int, int]:
    """Return how many of these first lines are above the data, and its number of columns, estimated as `width`."""
    with suppress(InputError):
        grid = _parse_text(head.replace(b"\0", b""), ReadOptions(encoding="latin-1"))
        place = layout.find(grid, scan(grid), ReadOptions())
        return int(place.rows[0]), len(place.columns)
    return HEAD, width
