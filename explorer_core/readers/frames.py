"""Data in memory (a DataFrame, a Series, an array or a list of rows) as a Parquet file, to be read like any other."""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from explorer_core.errors import InputError
from explorer_core.readers.file import Blob, File
from explorer_core.readers.read import file_bytes
from explorer_core.readers.table import check_size, unique_names
from explorer_core.readers.typed_columns import holds_number_lists, is_plain, text_of

_ROWS = (np.ndarray, list, tuple)


def as_file(data: Any) -> File:
    """Return the File at a path, or a Parquet file with the rows of a DataFrame, Series, array or list of rows.

    Rows keep their order and number. The levels of a pandas index that are not numbers become the first columns.
    """
    if isinstance(data, File):
        return data
    if isinstance(data, str | os.PathLike):
        return File(Path(data).name, Blob(file_bytes(data)))
    if isinstance(data, _ROWS):
        data = _frame_of_rows(data)
    if isinstance(data, pd.Series):
        data = data.to_frame("" if data.name is None else data.name)
    columns = _pandas_columns(data) if isinstance(data, pd.DataFrame) else _narwhals_columns(data)
    content = io.BytesIO()
    try:
        pq.write_table(pa.table(columns), content)
    except pa.ArrowNotImplementedError as error:
        raise InputError(f"A column of the data has a type that cannot be read: {error}") from None
    return File("data.parquet", Blob(content.getvalue()))


def _frame_of_rows(rows: Any) -> pd.DataFrame:
    """Return an array or a list of rows as a DataFrame. Columns have names only if the rows are records."""
    if not isinstance(rows, np.ndarray) and len({len(row) if isinstance(row, _ROWS) else 0 for row in rows}) > 1:
        raise InputError("The rows of the data differ in length.")
    try:
        frame = pd.DataFrame(rows)
    except (ValueError, TypeError):
        raise InputError("The data must have one or two dimensions: rows, or rows by columns.") from None
    return frame.set_axis([""] * frame.shape[1], axis=1) if isinstance(frame.columns, pd.RangeIndex) else frame


def _pandas_columns(frame: pd.DataFrame) -> dict[str, Any]:
    """Return the Arrow arrays of a pandas DataFrame by unique name: its row names, if any, and then its columns."""
    _check_shape(*frame.shape)
    titles = [" ".join(map(str, title)) if isinstance(title, tuple) else str(title) for title in frame.columns]
    levels = [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    levels = [level for level in levels if not _holds_numbers(level) and str(level.name) not in titles]
    names = unique_names([*titles, *("index" if level.name is None else str(level.name) for level in levels)])
    columns = zip(names[: len(titles)], (column for _, column in frame.items()), strict=True)
    return {name: _arrow(column) for name, column in [*zip(names[len(titles) :], levels, strict=True), *columns]}


def _holds_numbers(level: pd.Index) -> bool:
    values = level.categories if isinstance(level, pd.CategoricalIndex) else level
    return pd.api.types.is_numeric_dtype(values.infer_objects())


def _narwhals_columns(data: Any) -> dict[str, Any]:
    """Return the Arrow arrays, by unique name, of any DataFrame or Series that narwhals knows, such as polars'."""
    frame = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, nw.Series):
        frame = frame.to_frame()
    if not isinstance(frame, nw.DataFrame):
        raise InputError(f"The data must be a path, a DataFrame or an array, not {type(data).__name__}.")
    _check_shape(*frame.shape)
    columns = [
        pd.Series(column.to_list(), dtype=object) if column.dtype in (nw.Object, nw.Int128) else column.to_arrow()
        for column in frame.iter_columns()
    ]
    return dict(zip(unique_names(frame.columns), map(_arrow, columns), strict=True))


def _check_shape(rows: int, columns: int) -> None:
    if not rows or not columns:
        raise InputError(f"The data has no {'columns' if rows else 'rows'}.")
    check_size(rows, columns)


def _arrow(column: Any) -> Any:
    """Return a pandas or Arrow column as Parquet stores it. Mixed cells become text, and durations seconds."""
    if isinstance(column, pd.Series | pd.Index):
        column = _from_pandas(column)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_duration(column.type):
        return pc.divide(column.cast(pa.int64()), np.timedelta64(1, "s") / np.timedelta64(1, column.type.unit))
    return column


def _from_pandas(column: pd.Series | pd.Index) -> Any:
    """Return a pandas column as Arrow's numbers, text, dates or lists of numbers, or else as the text of each cell."""
    content = pd.api.types.infer_dtype(column)
    if content == "complex":
        raise InputError("The data has complex numbers: give their real and imaginary parts as columns.")
    with suppress(pa.ArrowException, ValueError, TypeError, OverflowError):  # mixed types, or one that Arrow lacks
        array = pa.array(column, from_pandas=True)
        # Among dates, Arrow would take an integer for a date.
        if content != "mixed-integer" and (is_plain(array.type) or holds_number_lists(array.type)):
            return array
    return pa.array([None if blank else text_of(cell) for cell, blank in zip(column, pd.isna(column), strict=True)])
