"""Classifying each cell by itself: empty, missing, text, or a number with its decimal mark, unit and marks.

Plain numbers are converted directly. The other cells are read by shape: with every digit turned into 9, a million
numbers have a few dozen shapes. Each shape is parsed once, and says where the digits are in all its cells.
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
from explorer_core.readers import decimal_cells
from explorer_core.readers.grid import Grid, matches
from explorer_core.runtime.threads import in_threads

# From WHOLE on, a cell is a number. POINT and COMMA show its decimal mark. In "1.234" and "1,234" the mark might
# group thousands instead.
EMPTY, MISSING, TEXT, WHOLE, POINT, COMMA, POINT_OR_GROUP, COMMA_OR_GROUP = range(8)

CURRENCY = r"(?:(?:US|[ACRS]|NZ|HK)?[$€£¥₹₩₽₺₪₫฿₴₦¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Rs\.?)"
_PLAIN = {mark: f"^[-+]?[0-9]+(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?$" for mark in ".,"}
_SPACE = "[ \t\r\n\x00\u00a0\u2009\u202f\u200b\ufeff]*"
_SIGN = "[-+−–]?"
_FOOTNOTES = r"(?:[*†‡§]+|\[(?:[Nn]ote )?[9A-Za-z]{1,3}\]|\([A-Za-z]{1,3}\))*"
_NUMBER = (
    f"^{_SPACE}(?:(?P<limit>[<>]=?|[≤≥~≈]){_SPACE})?"
    f"(?P<open>\\(?)(?P<sign>{_SIGN})(?:(?P<currency>{CURRENCY}){_SPACE}(?P<inner>[-+−–(]?))?"
    "(?P<digits>[.,]?9(?:[9.,'’]|[ \u00a0\u2009\u202f]9)*)(?P<exponent>[eE][-+]?9+)?(?P<after>[-−]?)"
    f"(?P<gap>{_SPACE})(?P<unit>{CURRENCY}|[%‰]|[°µμ]?[A-Za-z]{{1,5}}(?:/[A-Za-z]{{1,3}})?[²³]?|°)?(?P<close>\\)?)"
    f"{_SPACE}(?P<footnotes>{_FOOTNOTES}){_SPACE}$"
)
# Eurostat's and the OECD's flags, such as b for a break in the series, e for an estimate and p for provisional.
_FLAG = re.compile(r"\s+(?!bn$)([bcdefnprsuz]{1,3}|[EP])|[Eepr]")
_MISSING = (
    f"(?i)^{_SPACE}(n/?a|n\\.a\\.?|nan|null|<na>|\\\\N|missing|[?…–—]|\\.+|-+|:( ?[a-z]{{1,3}})?|\\[[cxz]\\]"
    f"|#(n/a|div/9!|value!|ref!|name\\?|num!|null!)){_SPACE}$"
)
_FULL_WIDTH = {chr(ord(character) + 0xFEE0): character for character in "0123456789.,-+%$"}
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_LONGEST = 400  # bytes in a number
_BATCH = 2**16  # cells: enough to be worth a call


class Affix(NamedTuple):
    """What stands beside a number. `limit` is as in "<0.01". With `is_flag`, the unit's letters may be flags."""

    unit: str = ""
    is_flag: bool = False
    limit: str = ""
    has_footnote: bool = False

    @property
    def is_marked(self) -> bool:
        return bool(self.limit) or self.has_footnote


@dataclass(frozen=True, eq=False)
class Cells:
    """The `values` and `kinds` of a grid's cells, and `affix_ids` into `affixes` (0 for none), all (n, c).

    In `values` a doubtful mark, as in 1,234, is taken as the decimal mark.
    """

    values: Array
    kinds: Ints
    affix_ids: Ints
    affixes: tuple[Affix, ...]

    def part(self, rows: slice | Ints, columns: Ints) -> "Cells":
        wanted = slice(None) if len(columns) == self.values.shape[1] else columns
        return Cells(
            self.values[rows][:, wanted], self.kinds[rows][:, wanted], self.affix_ids[rows][:, wanted], self.affixes
        )


class _Shape(NamedTuple):
    """How to read all cells of one shape: the number is the characters in `span`, without its `grouping` marks."""

    kind: int
    span: tuple[int, int] = (0, 0)
    grouping: frozenset[str] = frozenset()
    negative: bool = False
    affix: Affix = Affix()


def scan(grid: Grid) -> Cells:
    """Classify every cell of a grid, and read its number."""
    n, c = grid.shape
    values = np.full(n * c, np.nan)
    kinds = np.full(n * c, TEXT, np.int8)
    affix_ids = np.zeros(n * c, np.int32)  # untouched zeros take no memory

    def scan_batch(batch: tuple[int, list[Any]]) -> list[tuple[Affix, Ints]]:
        start, chunks = batch
        cells = pa.concat_arrays(chunks)
        part = slice(start, start + len(cells))
        if cells.type == pa.string():
            return [(affix, start + rows) for affix, rows in _scan_text(cells, values[part], kinds[part])]
        if pa.types.is_nested(cells.type):
            kinds[part] = MISSING  # until the vectors are spread into columns
        else:
            values[part] = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            kinds[part] = np.where(np.isnan(values[part]), MISSING, WHOLE)
        return []

    affixes = {Affix(): 0}
    for found in in_threads(scan_batch, _batches(grid.columns)):
        for affix, positions in found:
            affix_ids[positions] = affixes.setdefault(affix, len(affixes))
    cells = Cells(values.reshape(c, n).T, kinds.reshape(c, n).T, affix_ids.reshape(c, n).T, tuple(affixes))
    if grid.stored is not None:
        cells.kinds[grid.stored] = WHOLE  # a workbook's own 1.234 is beyond doubt
    for j in (j for j, role in grid.declared.items() if role == "category" and j not in grid.shown):
        cells.values[:, j] = np.nan
        cells.kinds[:, j] = np.where(matches(grid.columns[j], r"^\??$"), EMPTY, TEXT)
        cells.affix_ids[:, j] = 0
    return cells


def _batches(columns: list[Any]) -> Iterator[tuple[int, list[Any]]]:
    """Yield all cells, column after column, in runs of one type, each with its position."""
    held: list[Any] = []
    start = size = 0
    for column in columns:
        for chunk in column.chunks:
            if held and (size >= _BATCH or chunk.type != held[0].type):
                yield start, held
                held = []
                start += size
                size = 0
            held.append(chunk)
            size += len(chunk)
    if held:
        yield start, held


def _scan_text(cells: Any, values: Array, kinds: Ints) -> list[tuple[Affix, Ints]]:
    """Fill `values` and `kinds` for cells of text, and return the cells that have each affix."""
    decimals = decimal_cells.find(cells)
    if decimals is None:
        return _scan_any(cells, np.arange(len(cells)), values, kinds)
    values[:], kinds[:] = decimals.values, WHOLE
    kinds += decimals.has_mark * np.int8((POINT if decimals.mark == "." else COMMA) - WHOLE)
    kinds += decimals.may_group * np.int8(POINT_OR_GROUP - POINT)
    is_empty = pc.binary_length(cells.take(decimals.others)).to_numpy() == 0
    values[decimals.others], kinds[decimals.others] = np.nan, np.where(is_empty, EMPTY, TEXT)
    rest = decimals.others[~is_empty]
    return _scan_any(cells.take(rest), rest, values, kinds) if len(rest) else []


def _scan_any(cells: Any, rest: Ints, values: Array, kinds: Ints) -> list[tuple[Affix, Ints]]:
    """Do as `_scan_text` does for cells of any text, which stand at the positions `rest`."""
    for mark, pattern in _PLAIN.items() if decimal_cells.may_hold_numbers(cells) else ():
        plain = matches(cells, pattern)
        if plain.all():
            values[rest], kinds[rest] = _scan_plain(cells, mark)
            return []
        values[rest[plain]], kinds[rest[plain]] = _scan_plain(cells.filter(plain), mark)
        rest = rest[~plain]
        cells = cells.filter(~plain)
    short = pc.binary_length(cells).to_numpy() <= _LONGEST
    rest = rest[short]
    values[rest], kinds[rest], affixed = _scan_shapes(cells.filter(short))
    return [(affix, rest[rows]) for affix, rows in affixed]


def _scan_plain(cells: Any, mark: str) -> tuple[Array, Ints]:
    """Return the values and kinds of cells such as -12.5, with this decimal mark."""
    if mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    values = cells.cast(pa.float64()).to_numpy()
    mark_at = pc.find_substring(cells, ".").to_numpy()
    kinds = np.where(mark_at < 0, WHOLE, POINT if mark == "." else COMMA)
    three_follow = np.flatnonzero((mark_at > 0) & (pc.binary_length(cells).to_numpy() - mark_at == len(".234")))
    doubtful = three_follow[matches(cells.take(three_follow), r"^[-+]?[1-9][0-9]?[0-9]?\.[0-9]+$")]
    kinds[doubtful] += POINT_OR_GROUP - POINT
    return values, kinds


def _scan_shapes(cells: Any) -> tuple[Array, Ints, list[tuple[Affix, Ints]]]:
    """Read cells by their shapes. Return their values and kinds, and the cells that have each affix."""
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        for wide, narrow in _FULL_WIDTH.items():
            cells = pc.replace_substring(cells, wide, narrow)
    validity, offsets, data = cells.buffers()
    nines = pa.py_buffer(data.to_pybytes().translate(_NINES))
    encoded = pa.Array.from_buffers(cells.type, len(cells), [validity, offsets, nines]).dictionary_encode()
    texts = encoded.dictionary
    which = encoded.indices.to_numpy()
    kinds = np.select([matches(texts, f"^{_SPACE}$"), matches(texts, _MISSING)], [EMPTY, MISSING], TEXT)[which]
    values = np.full(len(cells), np.nan)
    affixed: list[tuple[Affix, Ints]] = []
    is_number = matches(texts, _NUMBER)
    numbers = np.flatnonzero(is_number[which])
    order = numbers[np.argsort(which[numbers], kind="stable")]
    starts = np.searchsorted(which[order], np.arange(len(texts) + 1))
    for i in np.flatnonzero(is_number).tolist():
        shape = _shape(texts[i].as_py())
        if shape.kind == TEXT:
            continue
        rows = order[starts[i] : starts[i + 1]]
        values[rows] = _numbers(cells.take(rows), shape)
        kinds[rows] = shape.kind
        if shape.affix != Affix():
            affixed.append((shape.affix, rows))
    kinds[(kinds >= POINT_OR_GROUP) & (np.abs(values) < 1)] -= POINT_OR_GROUP - POINT  # nobody groups as 0,435
    return values, kinds, affixed


@lru_cache(4096)
def _shape(text: str) -> _Shape:
    match = re.match(_NUMBER, text)
    assert match
    signs = "".join(match[part] or "" for part in ("open", "sign", "inner", "after"))
    digits = match["digits"]
    marks = [mark for mark in ".," if _fits(digits, mark)]
    if not marks or len(signs) > 1 or (signs == "(") != bool(match["close"]) or (match["currency"] and match["unit"]):
        return _Shape(TEXT)
    if len(marks) == 1:
        mark = marks[0]
        kind = POINT if mark == "." else COMMA
    elif not re.search("[.,]", digits):
        mark = "."
        kind = WHOLE
    else:
        mark = "." if "." in digits else ","
        kind = (POINT if match["exponent"] else POINT_OR_GROUP) + (mark == ",")
    is_flag = bool(match["unit"] and _FLAG.fullmatch(match["gap"] + match["unit"]))
    affix = Affix(match["currency"] or match["unit"] or "", is_flag, match["limit"] or "", bool(match["footnotes"]))
    span = (match.start("digits"), match.start("after"))
    return _Shape(kind, span, frozenset(digits) - {"9", mark}, signs not in ("", "+"), affix)


def _fits(digits: str, mark: str) -> bool:
    """Whether these digits are a number with this decimal mark, in groups of three or in Indian lakhs."""
    group = f"[{',' if mark == '.' else '.'}'’\\s]"
    lakhs = "|99?(,99)+,999" if mark == "." else ""
    return bool(re.fullmatch(rf"(9*|9{{1,3}}({group})999((?:\2)999)*{lakhs})([{mark}]9*)?", digits))


def _numbers(cells: Any, shape: _Shape) -> Array:
    digits = pc.utf8_slice_codeunits(cells, *shape.span)
    for mark in shape.grouping:
        digits = pc.replace_substring(digits, mark, "")
    numbers = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    return -numbers if shape.negative else numbers
