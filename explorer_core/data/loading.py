"""From a path to a Dataset in one call, with the same choices as the Data page and the command line."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from explorer_core.data.column_selection import OnlyWords
from explorer_core.data.dataset import Dataset, Preparation
from explorer_core.data.prepare import prepare
from explorer_core.errors import InputError
from explorer_core.readers.file import Blob, File
from explorer_core.readers.read import file_bytes, read_table
from explorer_core.readers.table import ReadOptions, tidy

FilePath = str | os.PathLike[str]


def load(
    path: FilePath,
    columns: Sequence[str] | None = None,
    *,
    scale: str = "auto",
    missing: str = "drop",
    missing_codes: Sequence[float] = (),
    log: Sequence[str] = (),
    categories: Sequence[str] = (),
    answers: bool = False,
    orders: Mapping[str, Sequence[str]] | None = None,
    column_weights: Mapping[str, float] | None = None,
    column_codes: Mapping[str, Sequence[float]] | None = None,
    keep_codes: bool = False,
    describe_only: Sequence[str] = (),
    leave_out: Sequence[int] = (),
    pivot: Sequence[str] = (),
    weight: str | None = None,
    demand: str | None = None,
    distance: str = "euclidean",
    candidates: FilePath | None = None,
    fixed: FilePath | None = None,
    capacity: str | None = None,
    distances: FilePath | None = None,
    distance_columns: Sequence[str] = (),
    key: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    header_rows: int | None = None,
    first_row: int | None = None,
    keep_totals: bool = False,
    keep_short: bool = False,
    percent: str | None = None,
    na: str | None = None,
) -> Dataset:
    """Read and prepare a table. docs/python.md says which parts of the result are public."""
    reading = ReadOptions(
        sheet, encoding, separator, decimal, header, keep_totals, (), header_rows, first_row, percent, na, keep_short
    )
    table = read_table(file_bytes(path), Path(path).name, reading)
    preparation = Preparation(
        columns=None if columns is None else _names(columns),
        scale=scale,
        missing=missing,
        log=_names(log),
        categories=_names(categories),
        missing_codes=tuple(missing_codes),
        column_codes=tuple((name, code) for name, codes in _named(column_codes) for code in np.ravel(codes).tolist()),
        keep_codes=keep_codes,
        answers=answers,
        orders=tuple((name, _names(order)) for name, order in _named(orders)),
        column_weights=_named(column_weights),
        describe_only=_names(describe_only),
        leave_out=tuple(np.ravel(leave_out).tolist()),
        pivot=_names(pivot),
        weight=_name(weight),
        demand=_name(demand),
        distance=distance,
        candidates=file_at(candidates),
        fixed=file_at(fixed),
        capacity=_name(capacity),
        distances=file_at(distances),
        distance_columns=_names(distance_columns),
        key=_name(key),
    )
    try:
        return prepare(table, preparation)
    except OnlyWords as error:
        raise InputError(f"{error} Pass answers=True.") from None


def file_at(path: FilePath | None) -> File | None:
    return None if path is None else File(Path(path).name, Blob(file_bytes(path)))


def _name(name: str | None) -> str | None:
    return None if name is None else tidy(str(name))


def _named(values: Mapping[str, Any] | None) -> tuple[tuple[str, Any], ...]:
    if not isinstance(values, Mapping | None):
        raise InputError("Orders, weights and codes of columns are given as a dict, by column.")
    return tuple((tidy(str(name)), value) for name, value in (values or {}).items())


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(tidy(str(name)) for name in ([names] if isinstance(names, str) else names))
