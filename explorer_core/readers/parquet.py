"""The reader of Parquet. What a file would unpack to is worked out before it is unpacked."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from explorer_core import limits
from explorer_core.errors import InputError
from explorer_core.readers import typed_columns
from explorer_core.readers.grid import Grid
from explorer_core.readers.reader_process import isolated
from explorer_core.readers.table import ReadOptions, check_bytes, check_size

_DAMAGED = "The Parquet file is damaged and cannot be read."
_BATCH = 2**18  # rows
_PANDAS_INDEX = "__index_level_0__"


def read(content: bytes, asked: ReadOptions) -> Grid:
    return isolated(_read, content, asked, _DAMAGED)


def _read(content: bytes, asked: ReadOptions) -> Grid:
    buffer = pa.py_buffer(content)
    file = pq.ParquetFile(buffer)
    about = file.metadata
    check_size(about.num_rows, about.num_columns)
    fields = list(file.schema_arrow)
    wanted = [
        field.name
        for field in fields
        if typed_columns.is_plain(field.type) or typed_columns.holds_number_lists(field.type)
    ]
    if not wanted or about.num_rows <= 0:
        raise InputError(f"The Parquet file has no {'rows of data' if wanted else 'column of numbers or text'}.")
    chunks = [about.row_group(i).column(j) for i in range(about.num_row_groups) for j in range(about.num_columns)]
    check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks), "unpacks to")
    check_bytes(about.num_rows * sum(max(0, column.length or 0) for column in file.schema), "unpacks to")
    check_size(about.num_rows, sum(chunk.num_values for chunk in chunks) // about.num_rows)  # lists, spread out
    table = pa.Table.from_batches(_batches(buffer, chunks, None if len(wanted) == len(fields) else wanted))
    if table.num_rows != about.num_rows:
        raise InputError(_DAMAGED)
    names = ["" if name == _PANDAS_INDEX else name for name in wanted]
    return typed_columns.grid_of(names, table.columns, sorted({field.name for field in fields} - set(wanted)))


def _batches(buffer: Any, chunks: list[Any], columns: list[str] | None) -> list[Any]:
    # One long text may be stored once for a million rows. A dictionary shows that unexpanded; shared prefixes do
    # not, so those are read in batches that cannot pass the limit.
    prefixed = [chunk for chunk in chunks if "DELTA_BYTE_ARRAY" in chunk.encodings]
    opaque = {chunk.path_in_schema for chunk in chunks if any("DELTA" in name for name in chunk.encodings)}
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"} - opaque
    longest = max((chunk.total_uncompressed_size for chunk in prefixed), default=1)
    rows = max(1, min(_BATCH, limits.MAX_BYTES // 4 // max(1, longest)))
    file = pq.ParquetFile(buffer, read_dictionary=sorted(texts if columns is None else texts & set(columns)))
    batches = []
    size = n = 0
    for batch in file.iter_batches(rows, columns=columns):
        batch.validate(full=True)
        n += batch.num_rows
        size += sum(map(_unpacked, batch.columns))
        check_size(n, batch.num_columns)
        check_bytes(size, "unpacks to")
        batches.append(batch)
    return batches


def _unpacked(column: Any) -> int:
    if pa.types.is_dictionary(column.type) and "string" in str(column.type.value_type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return column.nbytes
