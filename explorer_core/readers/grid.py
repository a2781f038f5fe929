"""`Grid`: a file's cells as a rectangle, before headers and numbers are known; and helpers for Arrow's text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer_core import limits
from explorer_core.arrays import Ints
from explorer_core.readers.table import Declared, Mask, ReadOptions, check_count, check_size

HEAD = 100  # rows in which the separator and the header are looked for
_COUNTED = 2**18  # bytes at once, which stay in the cache


@dataclass(frozen=True, eq=False)
class Grid:
    """What a format's reader gives: `columns` of n cells as chunked Arrow arrays, and the options `used` for them.

    Attributes:
        lines: (n,), where each row starts in the file or sheet, from 1.
        widths: (n,), of delimited text: the cells on each line before padding.
        stored: (n, c), of a workbook: marks cells that it holds as numbers.
        names: of a format that stores its columns' names. Only such a grid has columns that are not text.
        declared: what the file says of some columns.
        value_labels: for some columns of codes, the word that each stands for.
        shown: for a column whose codes all have labels, those labels, (n,).
        format: its name in formats.py.
    """

    columns: list[Any] = field(repr=False)
    used: ReadOptions = field(default_factory=ReadOptions)
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    lines: Ints | None = None
    widths: Ints | None = None
    stored: Mask | None = None
    names: tuple[str, ...] | None = None
    declared: Mapping[int, Declared] = field(default_factory=dict)
    value_labels: Mapping[int, Mapping[float, str]] = field(default_factory=dict)
    shown: Mapping[int, Any] = field(default_factory=dict)
    format: str = "delimited"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.columns[0]) if self.columns else 0, len(self.columns)

    def row(self, i: int) -> list[str]:
        return [column[i].as_py() for column in self.columns]


def count_lines(content: Any) -> int:
    """Count the line feeds in bytes or a buffer, many times faster than `bytes.count`."""
    data = np.frombuffer(content, np.uint8)
    return sum(int(np.count_nonzero(data[i : i + _COUNTED] == ord("\n"))) for i in range(0, len(data), _COUNTED))


def check_lines(content: bytes) -> None:
    """Refuse too many rows in a format that has a line for each row, below at most one for each column."""
    check_count(count_lines(content) - limits.MAX_COLUMNS - HEAD, "rows")


def columns_of(rows: Sequence[Sequence[str]]) -> list[Any]:
    """Turn rows of any lengths into Arrow columns, padded with empty cells."""
    n = len(rows)
    width = max(1, max(map(len, rows), default=0))
    check_size(n - HEAD, width)
    padded = (row if len(row) == width else chain(row, repeat("", width - len(row))) for row in rows)
    flat = pa.array(list(chain.from_iterable(padded)), pa.string())
    return [flat.take(np.arange(j, n * width, width)) for j in range(width)]


def stacked(blocks: Iterable[list[Any]]) -> list[Any]:
    """Join blocks of equally many columns of text, one below the other."""
    return [pa.chunked_array(parts, pa.string()) for parts in zip(*blocks, strict=True)]


def matches(texts: Any, pattern: str) -> Mask:
    return np.array(pc.match_substring_regex(texts, pattern), dtype=bool)


def counts_of(texts: Any, part: str) -> Ints:
    return np.array(pc.count_substring(texts, part), dtype=np.int64)


def replaced(texts: Any, where: Mask, pattern: str, replacement: str) -> Any:
    """Replace a pattern in the texts marked by `where`. The mask saves time: replacing is slower than matching."""
    if not where.any():
        return texts
    return pc.replace_with_mask(texts, where, pc.replace_substring_regex(texts.filter(where), pattern, replacement))
