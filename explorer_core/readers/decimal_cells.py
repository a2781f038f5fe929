"""The fast path for cells such as 7, -12.5 and 3,25, which are told by their bytes with no regular expression."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from explorer_core.arrays import Array, Ints
from explorer_core.readers.table import Mask

_MOST_OTHER_BYTES = 0.5  # for each cell: with more, these are not mostly decimals, and finding the few does not pay


class Decimals(NamedTuple):
    """The decimals among n cells. `values`, `has_mark` and `may_group` (n,) mean nothing at the positions `others`.

    `may_group` marks cells such as 1.234, whose `mark` might group thousands.
    """

    mark: str
    values: Array
    has_mark: Mask
    may_group: Mask
    others: Ints


def find(cells: Any) -> Decimals | None:
    """Read the cells that are digits, perhaps with a minus before them and a mark among them. None if few are."""
    n = len(cells)
    offsets, data = _bytes_of(cells)
    if len(data) == 0 or cells.null_count:
        return None
    starts, ends = offsets[:-1], offsets[1:]
    is_point, is_comma = data == ord("."), data == ord(",")
    points, commas = np.count_nonzero(is_point), np.count_nonzero(is_comma)
    mark, is_mark, marks = (",", is_comma, commas) if commas > points else (".", is_point, points)

    is_negative = (data.take(starts, mode="clip") == ord("-")) & (starts < ends)
    is_other = ~(_is_digit(data) | is_mark)
    is_other[starts[is_negative]] = False
    if marks > n or np.count_nonzero(is_other) > _MOST_OTHER_BYTES * n:
        return None
    digits_start = starts + is_negative
    first = data.take(digits_start, mode="clip")
    is_decimal = (digits_start < ends) & _is_digit(first) & _is_digit(data.take(ends - 1, mode="clip"))
    is_decimal[np.searchsorted(ends, np.flatnonzero(is_other), side="right")] = False
    others = np.flatnonzero(~is_decimal)

    if mark == ",":
        data = data + is_comma * np.uint8(ord(".") - ord(","))
    validity = pa.py_buffer(np.packbits(is_decimal, bitorder="little")) if len(others) else None
    decimals = pa.Array.from_buffers(
        pa.string(), n, [validity, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    )
    try:
        values = np.frombuffer(decimals.cast(pa.float64()).buffers()[1], np.float64, n)
    except pa.ArrowInvalid:  # a cell has two marks
        return None
    if marks == 0:
        return Decimals(mark, values, np.zeros(n, bool), np.zeros(n, bool), others)

    has_mark = values != np.rint(values)
    look_whole = np.flatnonzero(~has_mark & is_decimal)
    has_mark[look_whole] = _any_between(is_mark, starts[look_whole], ends[look_whole])  # as in 5.0
    mark_at = ends - len(".234")
    digits_before = mark_at - digits_start
    may_group = is_mark.take(mark_at, mode="clip") & (digits_before >= 1) & (digits_before <= 3) & (first != ord("0"))
    return Decimals(mark, values, has_mark, may_group, others)


def may_hold_numbers(cells: Any) -> bool:
    """Return whether any cell may start with a digit or a sign, as none does in most columns of words."""
    offsets, data = _bytes_of(cells)
    if len(data) == 0:
        return False
    first = data.take(offsets[:-1], mode="clip")
    return bool((_is_digit(first) | (first == ord("-")) | (first == ord("+"))).any())


def _bytes_of(cells: Any) -> tuple[Ints, Any]:
    """Return where each of n strings starts and the last one ends (n + 1,), and a view of their bytes."""
    _, offset_buffer, byte_buffer = cells.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32)[cells.offset : cells.offset + len(cells) + 1]
    data = np.frombuffer(byte_buffer, np.uint8)[offsets[0] : offsets[-1]]
    return np.subtract(offsets, offsets[0], dtype=np.intp), data


def _is_digit(data: Any) -> Mask:
    return data - np.uint8(ord("0")) <= 9  # smaller bytes wrap round


def _any_between(mask: Mask, starts: Ints, ends: Ints) -> Mask:
    """Return whether the mask has a true entry in each of these ranges, which are in order and not empty."""
    edges = np.column_stack([starts, ends]).ravel()
    return np.logical_or.reduceat(np.append(mask, False), edges)[::2]
