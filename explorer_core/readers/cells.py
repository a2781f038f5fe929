"""What each cell holds, taken by itself: nothing, text, or a number with its decimal mark and unit.

Cells that are not plain are read by shape: with every digit turned into 9, a million numbers have a few dozen
shapes. Each shape is parsed once, into a stencil that turns all its cells into plain numbers at once.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer_core.arrays import Array, Ints
from explorer_core.readers.grid import Grid, in_threads
from explorer_core.readers.plain import (
    COMMA,
    COMMA_OR_GROUP,
    EMPTY,
    MISSING,
    POINT,
    POINT_OR_GROUP,
    TEXT,
    WHOLE,
    bytes_of,
    scan_plain,
    with_bytes,
)

CURRENCY = r"(?:(?:US|[ACRS]|NZ|HK)?[$€£¥₹₩₽₺₪₫฿₴₦¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Rs\.?)"
_SPACE = "[ \t\r\n\x00\u00a0\u2009\u202f\u200b\ufeff]*"
_SIGN = "[-+−–]?"
_NUMBER = (
    f"^{_SPACE}(?P<open>\\(?)(?P<sign>{_SIGN})(?:(?P<currency>{CURRENCY}){_SPACE}(?P<inner>[-+−–(]?))?"
    "(?P<digits>[.,]?9(?:[9.,'’]|[ \u00a0\u2009\u202f]9)*)(?P<exponent>[eE][-+]?9+)?(?P<after>[-−]?)"
    f"{_SPACE}(?P<unit>{CURRENCY}|[%‰]|[°µμ]?[A-Za-z]{{1,5}}(?:/[A-Za-z]{{1,3}})?[²³]?|°)?(?P<close>\\)?){_SPACE}$"
)
_MISSING = (
    f"(?i)^{_SPACE}(n/?a|n\\.a\\.?|nan|null|<na>|\\\\N|missing|[?.–—]|-+|#(n/a|div/9!|value!|ref!|name\\?|num!|null!))"
    f"{_SPACE}$"
)
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_FULL_WIDTH = {chr(ord(character) + 0xFEE0): character for character in "0123456789.,-+%$"}
_LONGEST = 400  # bytes in a number
_BATCH = 2**16


@dataclass(frozen=True, eq=False)
class Cells:
    """All (n, c). A doubtful mark is taken as the decimal mark in `values`. `units` index `unit_names`; 0 is none."""

    values: Array
    kinds: Ints
    units: Ints
    unit_names: tuple[str, ...]

    def part(self, rows: slice | Ints, columns: Ints) -> "Cells":
        wanted = slice(None) if len(columns) == self.values.shape[1] else columns
        return Cells(
            self.values[rows][:, wanted], self.kinds[rows][:, wanted], self.units[rows][:, wanted], self.unit_names
        )


class _Shape(NamedTuple):
    """`stencil` is as long as the cell: 9 keeps a digit, a space drops a byte, and anything else replaces it."""

    kind: int
    stencil: bytes = b""
    negative: bool = False
    unit: str = ""


def scan(grid: Grid) -> Cells:
    n, c = grid.shape
    values, kinds, units = np.empty(n * c), np.empty(n * c, np.int8), np.zeros(n * c, np.int32)
    names = {"": 0}

    def quickly(batch: tuple[int, list[Any]]) -> tuple[Ints, Any]:
        start, cells = batch[0], pa.concat_arrays(batch[1])
        part = slice(start, start + len(cells))
        if cells.type == pa.string():
            rest = np.flatnonzero(scan_plain(cells, values[part], kinds[part]))
            return start + rest, cells if len(rest) == len(cells) else cells.take(rest)
        values[part] = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        kinds[part] = np.where(np.isnan(values[part]), MISSING, WHOLE)
        return np.arange(0), None

    for at, rest in in_threads(quickly, _batches(grid.columns)):
        if len(at):
            values[at], kinds[at], found = _scan_shapes(rest, names)
            units[at[found > 0]] = found[found > 0]  # untouched zeros take no memory
    cells = Cells(values.reshape(c, n).T, kinds.reshape(c, n).T, units.reshape(c, n).T, tuple(names))
    if grid.stored is not None:
        cells.kinds[grid.stored] = WHOLE  # a workbook's own 1.234 is beyond doubt
    return cells


def _batches(columns: list[Any]) -> Iterator[tuple[int, list[Any]]]:
    """All cells, column after column, in runs that are worth a call and of one type, each with its position."""
    held: list[Any] = []
    start, size, kind = 0, 0, None
    for column in columns:
        own = column.type
        for chunk in column.chunks:
            if size and (size >= _BATCH or own != kind):
                yield start, held
                held, start, size = [], start + size, 0
            held.append(chunk)
            size, kind = size + len(chunk), own
    if size:
        yield start, held


def _scan_shapes(cells: Any, unit_names: dict[str, int]) -> tuple[Array, Ints, Ints]:
    """The cells' values, kinds and units. Adds to `unit_names`."""
    raw = bytes_of(cells)
    if not raw.isascii() and b"\xef\xbc" in raw:
        for wide, narrow in _FULL_WIDTH.items():
            cells = pc.replace_substring(cells, wide, narrow)
        raw = bytes_of(cells)
    encoded = with_bytes(cells, raw.translate(_NINES)).dictionary_encode()
    texts, which = encoded.dictionary, encoded.indices.to_numpy()
    kind = np.select([_matches(texts, f"^{_SPACE}$"), _matches(texts, _MISSING)], [EMPTY, MISSING], TEXT)
    likely = np.flatnonzero(_matches(texts, _NUMBER) & (pc.binary_length(texts).to_numpy() <= _LONGEST))
    spelled = texts.take(likely).to_pylist()
    shapes = [_shape(text) for text in spelled]
    kind[likely] = [shape.kind for shape in shapes]
    values, kinds, units = np.full(len(cells), np.nan), kind.astype(np.int8)[which], np.zeros(len(cells), np.int32)
    numeric = kinds >= WHOLE
    if not numeric.any():
        return values, kinds, units
    rows = slice(None) if numeric.all() else np.flatnonzero(numeric)
    if not numeric.all():
        cells = cells.take(rows)
    which = np.searchsorted(likely, np.arange(len(texts)))[which[rows]]
    if any(" " in text or shape.stencil != text.encode() for shape, text in zip(shapes, spelled, strict=True)):
        cells = _stencilled(cells, pa.array([shape.stencil for shape in shapes], pa.binary()).take(which))
    numbers = cells.cast(pa.float64()).to_numpy()
    if any(shape.negative for shape in shapes):
        numbers = np.where(np.array([shape.negative for shape in shapes])[which], -numbers, numbers)
    if any(shape.unit for shape in shapes):
        units[rows] = np.array([unit_names.setdefault(shape.unit, len(unit_names)) for shape in shapes])[which]
    values[rows] = numbers
    if kind.max() >= POINT_OR_GROUP:  # nobody groups thousands as 0,435
        kinds[(kinds >= POINT_OR_GROUP) & (np.abs(values) < 1)] -= POINT_OR_GROUP - POINT
    return values, kinds, units


@lru_cache(4096)
def _shape(text: str) -> _Shape:
    match = re.match(_NUMBER, text)
    assert match
    signs = "".join(match[part] or "" for part in ("open", "sign", "inner", "after"))
    digits, exponent = match["digits"], match["exponent"] or ""
    marks = [mark for mark in ".," if _fits(digits, mark)]
    if not marks or len(signs) > 1 or (signs == "(") != bool(match["close"]) or (match["currency"] and match["unit"]):
        return _Shape(TEXT)
    if len(marks) == 1:
        mark, kind = marks[0], POINT if marks == ["."] else COMMA
    elif not re.search("[.,]", digits):
        mark, kind = ".", WHOLE
    elif exponent:
        mark, kind = (".", POINT) if "." in digits else (",", COMMA)
    else:
        mark, kind = (".", POINT_OR_GROUP) if "." in digits else (",", COMMA_OR_GROUP)
    lead = "-" if signs == "-" and text[: match.start("digits")].endswith("-") else ""
    body = "".join("9" if c == "9" else "." if c == mark else " " * len(c.encode()) for c in digits)
    before = len(text[: match.start("digits")].encode())
    stencil = (lead.rjust(before) + body + exponent).ljust(len(text.encode())).encode()
    return _Shape(kind, stencil, signs not in ("", "+") and not lead, match["currency"] or match["unit"] or "")


def _fits(digits: str, mark: str) -> bool:
    """Whether these are a number with this decimal mark, in groups of three or in Indian lakhs."""
    group = f"[{',' if mark == '.' else '.'}'’\\s]"
    lakhs = "|99?(,99)+,999" if mark == "." else ""
    return bool(re.fullmatch(rf"(9*|9{{1,3}}({group})999((?:\2)999)*{lakhs})([{mark}]9*)?", digits))


def _stencilled(cells: Any, stencils: Any) -> Any:
    stencil = np.frombuffer(bytes_of(stencils), np.uint8)
    plain = np.where(stencil == ord("9"), np.frombuffer(bytes_of(cells), np.uint8), stencil).tobytes()
    cells = with_bytes(cells, plain)
    return pc.replace_substring(cells, " ", "") if b" " in plain else cells


def _matches(texts: Any, pattern: str) -> Any:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
