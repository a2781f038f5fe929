"""A script for `parquet.py`: Parquet on standard input, and an Arrow stream of numbers and text on standard output.

What the file would unpack to is worked out before it is unpacked. A damaged file ends the script with an error.
"""

import sys
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from explorer_core import limits
from explorer_core.errors import InputError
from explorer_core.phrases import listed
from explorer_core.readers.table import check_bytes, check_size


def main() -> None:
    try:
        table = _read(pa.py_buffer(sys.stdin.buffer.read()))
    except InputError as error:
        table = pa.table({}, metadata={"refusal": str(error)})
    with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as stream:
        stream.write_table(table)


def _read(buffer: Any) -> Any:
    file = pq.ParquetFile(buffer)
    about, fields = file.metadata, list(file.schema_arrow)
    check_size(about.num_rows, about.num_columns)
    flat = [field.name for field in fields if _is_plain(field.type)]
    if not flat or about.num_rows <= 0:
        raise InputError(f"The Parquet file has no {'rows of data' if flat else 'column of numbers or text'}.")
    chunks = [about.row_group(i).column(j) for i in range(about.num_row_groups) for j in range(about.num_columns)]
    check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks), "unpacks to")
    check_bytes(about.num_rows * sum(max(0, column.length or 0) for column in file.schema), "unpacks to")
    # One long text may be stored once for a million rows. A dictionary shows that unexpanded; shared prefixes do
    # not, so those are read in batches that cannot pass the limit.
    prefixed = [chunk for chunk in chunks if "DELTA_BYTE_ARRAY" in chunk.encodings]
    opaque = {chunk.path_in_schema for chunk in chunks if any("DELTA" in name for name in chunk.encodings)}
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"} & set(flat) - opaque
    longest = max((chunk.total_uncompressed_size for chunk in prefixed), default=1)
    rows = max(1, min(2**18, limits.MAX_BYTES // 4 // max(1, longest)))
    wanted = None if len(flat) == len(fields) else flat
    batches, size, n = [], 0, 0
    for batch in pq.ParquetFile(buffer, read_dictionary=sorted(texts)).iter_batches(rows, columns=wanted):
        batch.validate(full=True)
        check_size(n := n + batch.num_rows, batch.num_columns)
        check_bytes(size := size + sum(map(_unpacked, batch.columns)), "unpacks to")
        batches.append(batch)
    if n != about.num_rows:
        raise ValueError("rows are missing")
    columns = [pa.chunked_array([_cells(batch.column(j)) for batch in batches]) for j in range(len(flat))]
    skipped = [field.name for field in fields if not _is_plain(field.type)]
    note = {"note": f"Skipped, as their cells are neither numbers nor text: {listed(skipped)}."} if skipped else {}
    return pa.table(columns, names=flat, metadata=note)


def _is_plain(kind: Any) -> bool:
    if pa.types.is_dictionary(kind):
        return _is_plain(kind.value_type)
    return not (pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType))


def _unpacked(column: Any) -> int:
    if pa.types.is_dictionary(column.type) and "string" in str(column.type.value_type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return column.nbytes


def _cells(column: Any) -> Any:
    """Numbers as they are stored, and everything else as text."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return column
    text = column.cast(pa.string()).fill_null("")
    return pc.replace_substring_regex(text, r"\.0+(Z|$)", r"\1") if pa.types.is_temporal(column.type) else text


if __name__ == "__main__":
    main()
