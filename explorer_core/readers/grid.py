"""A file's cells as a rectangle of text, before anything is known about headers or numbers."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from explorer_core.arrays import Ints
from explorer_core.readers.table import Mask, Reading, check_size

HEAD = 100  # rows in which the separator and the header are looked for
_THREADS = min(4, os.cpu_count() or 1)

S = TypeVar("S")
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Grid:
    """`columns` are chunked Arrow arrays of one length. `used` holds the settings that made them.

    Only text has `widths` (n,), the cells on each line before padding. Only a workbook has `stored` (n, c), which
    marks cells that it holds as numbers. Only Parquet has `names`, and columns that are not text.
    """

    columns: list[Any] = field(repr=False)
    used: Reading
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    widths: Ints | None = None
    stored: Mask | None = None
    names: tuple[str, ...] | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.columns[0]) if self.columns else 0, len(self.columns)

    def row(self, i: int) -> list[str]:
        return [column[i].as_py() for column in self.columns]


def columns_of(rows: Sequence[Sequence[str]]) -> list[Any]:
    """Rows of any lengths as Arrow columns, padded with empty cells."""
    n, width = len(rows), max(1, max(map(len, rows), default=0))
    check_size(n - HEAD, width)
    padded = (row if len(row) == width else chain(row, repeat("", width - len(row))) for row in rows)
    # One array and slices of it: 20,000 small arrays would take longer to build than to read.
    flat = pa.array(list(chain.from_iterable(padded)), pa.string())
    flat = flat.take(np.arange(n * width, dtype=np.int32).reshape(n, width).T.ravel())
    return [flat.slice(j * n, n) for j in range(width)]


def in_threads(work: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
    """Like `map`. It runs only a little ahead, so that a refusal or Ctrl-C has little to wait for."""
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[T]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > _THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def stacked(blocks: Iterable[list[Any]]) -> list[Any]:
    """Blocks of columns, one below the other."""
    kept, n, width = [], 0, 0
    for block in blocks:
        n, width = n + len(block[0]), max(width, len(block))
        check_size(n - HEAD, width)
        kept.append(block)
    for block in kept:
        if len(block) < width:
            block += [pa.repeat("", len(block[0]))] * (width - len(block))
    return [pa.chunked_array(parts, pa.string()) for parts in zip(*kept, strict=True)]
