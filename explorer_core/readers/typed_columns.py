"""Making a Grid from columns that come with names and types, as in Parquet, NumPy and JSON."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from explorer_core.errors import InputError
from explorer_core.phrases import listed
from explorer_core.readers import vectors
from explorer_core.readers.grid import Grid
from explorer_core.readers.table import check_size, number_text


def grid_of(names: Sequence[str], columns: Sequence[Any], skipped: Sequence[str] = ()) -> Grid:
    """Make a Grid from Arrow arrays, without those that are neither numbers nor text, like the `skipped` ones."""
    if columns and len(columns[0]) == 0:
        raise InputError("The file has no rows of data.")
    check_size(len(columns[0]) if columns else 0, len(columns))
    kept = {}
    for j, column in enumerate(columns):
        if is_plain(column.type):
            kept[j] = _cells(column)
        elif holds_number_lists(column.type) and vectors.common_length(column):
            kept[j] = column
    if not kept:
        raise InputError("The file has no column of numbers or text.")
    skipped = [*skipped, *(name for j, name in enumerate(names) if j not in kept)]
    notes = (f"Skipped, as their cells are neither numbers nor text: {listed(skipped)}.",) if skipped else ()
    chunked = [cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]) for cells in kept.values()]
    return Grid(chunked, notes=notes, names=tuple(names[j] for j in kept))


def array_of(cells: Sequence[Any]) -> Any:
    """Turn Python values into an Arrow array: of numbers or lists of numbers if they all are, and else of text."""
    kinds = {type(cell) for cell in cells} - {type(None)}
    try:
        if kinds <= {int, float}:
            return pa.array(cells, pa.float64() if float in kinds else pa.int64())
        if kinds == {list}:
            return pa.array(cells, pa.list_(pa.float64()))
    except (pa.ArrowException, OverflowError):
        pass  # a number beyond 64 bits, or a list of other things
    return pa.array([text_of(cell) for cell in cells], pa.string())


def text_of(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        return cell.encode(errors="replace").decode()  # JSON may hold half of a surrogate pair
    return number_text(float(cell)) if isinstance(cell, float) else str(cell)


def is_plain(kind: Any) -> bool:
    if pa.types.is_dictionary(kind):
        return is_plain(kind.value_type)
    return not (pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType))


def holds_number_lists(kind: Any) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    return is_list and is_numeric(kind.value_type)


def is_numeric(kind: Any) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _cells(column: Any) -> Any:
    """Return a column of numbers as it is stored, and any other as text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if is_numeric(column.type):
        return column.cast(pa.float32()) if pa.types.is_float16(column.type) else column
    text = column.cast(pa.string()).fill_null("")
    return pc.replace_substring_regex(text, r"\.0+(Z|$)", r"\1") if pa.types.is_temporal(column.type) else text
