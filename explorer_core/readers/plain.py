"""The quick way for the cells that most files are made of, such as -12.5, and the bytes of Arrow's text."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer_core.arrays import Array, Ints
from explorer_core.readers.table import Mask

# From WHOLE on, a cell is a number. POINT and COMMA show its decimal mark. In "1.234" and "1,234" the mark might
# group thousands instead.
EMPTY, MISSING, TEXT, WHOLE, POINT, COMMA, POINT_OR_GROUP, COMMA_OR_GROUP = range(8)

_AS_POINT = bytes.maketrans(b",", b".")
_PROBE = 64  # cells tried first: Arrow is slow to fail on each of many


def scan_plain(cells: Any, values: Array, kinds: Ints) -> Mask:
    """Fills `values` and `kinds` where the cells (m,) are plain numbers, and marks those that are still to be read."""
    raw, n = bytes_of(cells), len(cells)
    if not raw:
        return np.ones(n, dtype=bool)
    comma = b"," in raw and b"." not in raw
    raw = raw.translate(_AS_POINT) if comma else raw
    data, offsets = np.frombuffer(raw, np.uint8), np.frombuffer(cells.buffers()[1], np.int32, n + 1).astype(np.intp)
    lengths, ends = np.diff(offsets), offsets[1:] - 1
    # In ASCII the signs and marks lie just below the digits, and a byte below either range wraps round to above it.
    plain = (data.take(ends) - ord("0") <= 9) & (data.take(offsets[:-1], mode="clip") - ord("+") <= 14)
    plain &= lengths > 0
    if not plain.any():
        return ~plain
    cells = with_bytes(cells, raw, None if plain.all() else plain)
    try:
        cells[:_PROBE].cast(pa.float64())
        values[:] = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return np.ones(n, dtype=bool)
    kinds[:] = WHOLE
    if b"." in raw:
        marked = plain & (values != np.rint(values))
        if b"e" in raw or b"E" in raw:  # 1e-3 has no mark, and 1.e-3 groups no thousands
            odd = pc.match_substring_regex(cells, "[eE]").fill_null(False).to_numpy(zero_copy_only=False)
            plain &= ~odd
        whole = np.flatnonzero(plain & ~marked)
        marked[whole] = pc.match_substring(cells.take(whole), ".").to_numpy(zero_copy_only=False)
        sizes = np.abs(values)
        doubtful = (data.take(ends - 3, mode="clip") == ord(".")) & (lengths > 4) & (sizes >= 1) & (sizes < 1000)
        kinds += marked * np.int8(POINT + comma - WHOLE) + doubtful * np.int8(POINT_OR_GROUP - POINT)
    return ~plain


def bytes_of(cells: Any) -> bytes:
    """The text of an Arrow array that is no slice of another, cell after cell."""
    _, offsets, data = cells.buffers()
    return data[: int(np.frombuffer(offsets, np.int32)[len(cells)])].to_pybytes() if data else b""


def with_bytes(cells: Any, data: bytes, valid: Mask | None = None) -> Any:
    """Cells of the same lengths, made of other bytes."""
    bits = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(pa.string(), len(cells), [bits, cells.buffers()[1], pa.py_buffer(data)])
