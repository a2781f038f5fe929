"""From a path to a Dataset in one call, with the same choices as the Data page and the command line."""

import os
from collections.abc import Sequence
from pathlib import Path

from explorer_core.data.dataset import Choices, Dataset
from explorer_core.data.prepare import prepare
from explorer_core.readers.read import file_bytes, read_table
from explorer_core.readers.table import Reading, tidy


def load(
    path: str | os.PathLike[str],
    columns: Sequence[str] | None = None,
    *,
    scale: str = "auto",
    missing: str = "drop",
    missing_codes: Sequence[float] = (),
    log: Sequence[str] = (),
    categories: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    keep_totals: bool = False,
) -> Dataset:
    """Read and prepare a table. Of the result, `X`, `names`, `rows`, `to_units` and `all_notes` are public."""
    reading = Reading(sheet, encoding, separator, decimal, header, keep_totals)
    table = read_table(file_bytes(path), Path(path).name, reading)
    chosen = None if columns is None else _names(columns)
    return prepare(table, Choices(chosen, scale, missing, _names(log), _names(categories), tuple(missing_codes)))


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(tidy(str(name)) for name in ([names] if isinstance(names, str) else names))
