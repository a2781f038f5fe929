"""Naming files and rows in error messages, so that the user can find them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from explorer_core.arrays import Ints
from explorer_core.data.columns import label_column
from explorer_core.errors import InputError
from explorer_core.phrases import joined, quoted
from explorer_core.readers.table import Table

_MOST = 3


@contextmanager
def about(name: str) -> Iterator[None]:
    """Put this file's name before the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{quoted(name)}: {error}") from None


def cited(table: Table, rows: Ints | Sequence[int], column: str | None = None) -> str:
    """Name rows for a message: “Perris” (line 3), “Provo” (line 9) and 2 more. `column` holds their names."""
    first = np.asarray(rows[:_MOST], dtype=np.intp)
    column = column or label_column(table)
    names = [""] * len(first) if column is None else [name.strip() for name in table.text(column, first)]
    spots = [f"row {row + 1}" if table.lines is None else f"line {table.lines[row]}" for row in first]
    parts = [f"{quoted(name)} ({spot})" if name else spot for name, spot in zip(names, spots, strict=True)]
    return joined(parts, len(rows))
