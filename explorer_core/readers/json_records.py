"""The reader of JSON and JSON Lines: a list of records or of rows, wherever it lies, or an object of columns."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from explorer_core.errors import InputError
from explorer_core.readers.decoding import decode
from explorer_core.readers.formats import JSON_PREAMBLE
from explorer_core.readers.grid import Grid, columns_of, stacked
from explorer_core.readers.table import ReadOptions, check_count, check_size
from explorer_core.readers.typed_columns import array_of, grid_of, text_of

WIDE_NOTE = "The JSON's outer keys were read as columns, as pandas writes them, though they outnumber the rows."
_DEEPEST = 4  # objects round the table, as in {"result": {"records": [...]}}


def read(content: bytes, asked: ReadOptions) -> Grid:
    try:
        document, encoding = parse(content, asked)
        return replace(_grid(document), used=ReadOptions(encoding=encoding))
    except RecursionError:
        raise InputError("The JSON is nested too deeply to be a table.") from None


def parse(content: bytes, asked: ReadOptions) -> tuple[Any, str]:
    """Return a file's JSON value and its encoding."""
    check_count(content.count(b",") + content.count(b"}\n{"), "cells")
    check_count(content.count(b"}\n{"), "rows")
    check_count(content.count(b"[") // 4, "rows")  # a list takes Python far more memory than its two bytes
    text, encoding = decode(content, asked.encoding)
    return _parsed(text), encoding


def _parsed(text: str) -> Any:
    """Return the one JSON value in the text, or a list of them if there are several."""
    decoder = json.JSONDecoder()
    values = []
    preamble = re.match(JSON_PREAMBLE, text, re.DOTALL)
    position = preamble.end() if preamble else 0
    try:
        while position < len(text):
            if text[position].isspace() or text[position] == "`":
                position += 1
                continue
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except ValueError as error:
        line = getattr(error, "lineno", text.count("\n", 0, position) + 1)
        raise InputError(f"The JSON is damaged or cut off on line {line:,}.") from None
    return values[0] if len(values) == 1 else values


def _grid(document: Any) -> Grid:
    match document:
        case {"columns": [*names], "data": [[*_], *_] as rows} if all(isinstance(row, list) for row in rows):
            return _of_records([dict(zip(map(text_of, names), row, strict=False)) for row in rows])  # pandas' "split"
        case dict() if _all_are(document.values(), list) and len({len(cells) for cells in document.values()}) == 1:
            if len(document) > 1 or not any(_tables(document)):
                return grid_of([text_of(name) for name in document], [array_of(cells) for cells in document.values()])
        case dict() if _all_are(document.values(), dict) and not any(_tables(document)):
            return _of_nested(document)
        case [int() | float(), *_]:
            return grid_of([""], [array_of(document)])
    rows = max(_tables(document), key=len, default=None)
    if rows is None:
        raise InputError("The JSON holds no table: no list of records, and no columns of one length.")
    if isinstance(rows[0], dict):
        return _of_records(rows)
    if len({len(row) for row in rows}) == 1 and len(rows[0]) > 1 and (matrix := array_of(rows)).type != pa.string():
        return grid_of([""], [matrix])
    return Grid(stacked([columns_of([[text_of(cell) for cell in row] for row in rows])]))  # the first may be a header


def _tables(value: Any, depth: int = 0) -> Iterator[list[Any]]:
    """Yield every list of records or of rows. An API wraps it in an object or, like the World Bank's, in a list."""
    if isinstance(value, list) and (_all_are(value, dict) or _all_are(value, list)):
        yield value
    elif isinstance(value, dict | list) and depth < _DEEPEST:
        for inner in value.values() if isinstance(value, dict) else value:
            if isinstance(inner, dict | list):
                yield from _tables(inner, depth + 1)


def _all_are(values: Any, kind: type) -> bool:
    return len(values) > 0 and all(isinstance(value, kind) for value in values)


def _of_nested(document: dict[str, dict[str, Any]]) -> Grid:
    """Read an object of objects, with a column for each outer key, as pandas writes by default, or a row for each."""
    inner_keys = dict.fromkeys(key for inner in document.values() for key in inner)
    if _outer_keys_are_rows(document, list(inner_keys)):
        return _of_records([{"": key, **inner} for key, inner in document.items()])
    grid = _of_records([{"": key, **{name: cells.get(key) for name, cells in document.items()}} for key in inner_keys])
    return replace(grid, notes=(WIDE_NOTE, *grid.notes)) if len(document) > len(inner_keys) else grid


def _outer_keys_are_rows(document: dict[str, dict[str, Any]], inner_keys: list[str]) -> bool:
    """Tell rows from columns: a column's cells have one type. Else rows are the numbered side, or the longer one."""
    check_count(len(document) * len(inner_keys), "cells")
    mixed_within = any(_is_mixed(inner.values()) for inner in document.values())
    if mixed_within != any(_is_mixed(inner.get(key) for inner in document.values()) for key in inner_keys):
        return mixed_within
    outer_numbered, inner_numbered = (_are_row_numbers(keys) for keys in (document, inner_keys))
    return outer_numbered if outer_numbered != inner_numbered else len(document) > len(inner_keys)


def _is_mixed(cells: Iterable[Any]) -> bool:
    return len({isinstance(cell, str) for cell in cells if cell is not None}) > 1


def _are_row_numbers(keys: Iterable[str]) -> bool:
    """Whether the keys are whole numbers, but not all years, which head columns as often as rows."""
    return all(map(str.isdecimal, keys)) and not all(re.fullmatch(r"(19|20)\d\d", key) for key in keys)


def _of_records(records: list[dict[str, Any]]) -> Grid:
    return grid_of(*columns_of_records(records))


def columns_of_records(records: list[dict[str, Any]]) -> tuple[list[str], list[Any]]:
    """Return the names of the records' cells, and an Arrow array for each."""
    flat = [dict(_flattened(record)) for record in records]
    names = list(dict.fromkeys(name for record in flat for name in record))
    check_size(len(flat), len(names))
    return [text_of(name) for name in names], [array_of([row.get(name) for row in flat]) for name in names]


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield a record's cells by name, with nested ones such as {"place": {"lat": 1}} named "place.lat"."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
