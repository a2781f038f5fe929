"""`Table`, a file as it was read, with every cell as typed and its number; `ReadOptions`; and the limits on size."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.options import Choice, Names, Number, Spelled, Switch, Text, option
from explorer_core.phrases import listed, quoted, tidy
from explorer_core.readers.coordinate_names import MOST_TITLES, Axis, axis_named

Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]
Rows = Ints | Sequence[int] | None
# What a file can say of a column. An "ordinal" one is a scale of labelled codes, and "minutes" are degrees as DDD.MM.
# A "measure" was worked out here, so it is no ID or code, and it may be 0 or less in new rows.
Declared = Literal["category", "ordinal", "date", "weight", "measure", "minutes"] | Axis

NA = "NA"  # missing, or a code such as North America's
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " ", "none": ""}


@dataclass(frozen=True)
class ReadOptions:
    """How a file is read. None means "work it out". Rows count from 1, from the top of the file or the sheet."""

    sheet: str | None = option(None, Text(), "Sheet", "a workbook's sheet", "NAME")
    encoding: str | None = option(None, Text(), "Encoding", "such as utf-8, utf-16, cp1252 or shift_jis", "NAME")
    separator: str | None = option(
        None, Spelled(SEPARATORS), "Separator", f"a character, or {', '.join(SEPARATORS)}", "S"
    )
    decimal: str | None = option(None, Spelled({"point": ".", "comma": ","}), "Decimal mark", "point or comma", "MARK")
    header: int | None = option(None, Number(int, 0, "none"), "Header", "the row with the names, or 0 for none", "ROW")
    keep_totals: bool = option(False, Switch(), "Totals", "cluster rows that look like totals too")
    other_decimal: tuple[str, ...] = option((), Names(), "Columns with the other decimal mark", keyword=None)
    header_rows: int | None = option(None, Number(int), "Rows of the header", "how many rows the header has", "N")
    first_row: int | None = option(None, Number(int), "First row", "the row in which the data starts", "ROW")
    percent: str | None = option(
        None, Choice(("fraction", "points")), "Percentages", "read 12% as 0.12 (default) or 12"
    )
    na: str | None = option(None, Choice(("value", "missing")), "NA", "what NA is in a column of words")
    keep_short: bool = option(False, Switch(), "Short lines", "cluster the lines with too few cells too")
    plain_places: bool = option(False, Switch(), "Coordinates and GeoJSON as any other cells", keyword=None)

    @property
    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults, by name."""
        return {name: value for name, value in vars(self).items() if value != getattr(ReadOptions, name)}


class EncodingNeeded(InputError):
    """The file is text in a code page that only the user can name."""


class SheetError(InputError):
    """A workbook is refused, but another of its `sheets` may do."""

    def __init__(self, message: str, sheets: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.sheets = sheets

    @classmethod
    def of(cls, error: InputError, sheet: str, sheets: tuple[str, ...]) -> "SheetError":
        others = f" The sheet read was {quoted(sheet)}; the workbook has {listed(sheets, 12)}."
        return cls(f"{error}{others}" if len(sheets) > 1 else str(error), sheets)


@dataclass(frozen=True)
class Origin:
    """How a Table's file was read: the options `asked` for and `used`, and a note if a number reads two ways.

    `skipped` gives, by reason, the lines on which a row starts that is no row of the table. `has_short_lines` says that
    `keep_short` matters, and `used.percent` and `used.na` are None unless they do. `format` names the reader.
    """

    asked: ReadOptions
    used: ReadOptions
    sheets: tuple[str, ...] = ()
    ambiguous: str | None = None
    has_totals: bool = False
    skipped: Mapping[str, Ints] = field(default_factory=dict, repr=False, compare=False)
    has_short_lines: bool = False
    format: str = "delimited"


@dataclass(frozen=True, eq=False)
class Table:
    """A file's rows and columns: `header` has the names as typed, and `cells` one NumPy or Arrow array a column.

    `values` (n, c) is NaN where a cell is no usable number. `blank` (n, c) marks cells that are empty or say
    "missing". `aside` says of each row that is never clustered, such as a total, why not. `origin` is None for a
    table that no file holds. `lines` (n,) is the line of the file, or the row of the sheet, on which each row starts,
    from 1, if the format has lines. `vectors` gives the numbered columns into which each column of vectors was spread.
    `declared` is what the file itself says of some columns, and `value_labels` the words that it gives their codes.
    `percentages` are the columns whose cells, such as 12%, were read as fractions.
    `added` are the last columns, of coordinates, which the reader worked out and the file does not have.
    In a table that a kind derived, `owners` gives for each row of the original the row that stands for it, or −1.
    """

    name: str
    header: tuple[str, ...] = field(repr=False)
    cells: tuple[Any, ...] = field(repr=False)
    values: Array = field(repr=False)
    blank: Mask = field(repr=False)
    key: str = field(repr=False)
    notes: tuple[str, ...] = ()
    aside: Mapping[int, str] = field(default_factory=dict, repr=False)
    origin: Origin | None = None
    lines: Ints | None = field(default=None, repr=False)
    vectors: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    declared: Mapping[str, Declared] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict, repr=False)
    percentages: frozenset[str] = frozenset()
    added: tuple[str, ...] = ()
    owners: Ints | None = field(default=None, repr=False)

    @classmethod
    def from_frame(cls, frame: Any, name: str) -> "Table":
        """Make a Table from a DataFrame, or from a dict of equally long columns, with no reading of text as numbers."""
        header, cells = zip(*((str(title), _plain(column)) for title, column in frame.items()), strict=True)
        values = np.full((len(cells[0]), len(cells)), np.nan, order="F")
        blank = np.empty(values.shape, dtype=bool, order="F")
        digest = hashlib.sha256(repr((name, header)).encode())
        for j, column in enumerate(cells):
            if column.dtype == object:
                blank[:, j] = column == ""
                digest.update(repr(column.tolist()).encode())
            else:
                values[:, j], blank[:, j] = usable(column), np.isnan(column)
                digest.update(values[:, j].tobytes())
        return cls(name, header, cells, values, blank, digest.hexdigest())

    @property
    def n_rows(self) -> int:
        return len(self.values)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return unique_names(self.header)

    @property
    def titles(self) -> tuple[str, ...]:
        """The header to write back: as typed, or the columns' numbers if there was none."""
        return self.header if any(self.header) else self.columns

    @cached_property
    def is_data(self) -> Mask:
        """A mask (n,) of the rows that are not set aside as totals or broken lines."""
        mask = np.ones(self.n_rows, dtype=bool)
        mask[list(self.aside)] = False
        return mask

    @property
    def weight_column(self) -> str | None:
        """The column that the file declares to hold its rows' weights."""
        return next((name for name, role in self.declared.items() if role == "weight" and name in self.columns), None)

    @cached_property
    def as_typed(self) -> "Table":
        """The table without the `added` columns."""
        if not self.added:
            return self
        own = slice(-len(self.added))
        values, blank = self.values[:, own], self.blank[:, own]
        return replace(self, header=self.header[own], cells=self.cells[own], values=values, blank=blank, added=())

    def columns_of(self, axis: Axis) -> list[str]:
        """Return the columns declared to hold this coordinate, or else those named so, the shortest name first."""
        declared = [name for name, role in self.declared.items() if role == axis and name in self._positions]
        return declared or sorted(
            (name for name in self._named_axes.get(axis, ()) if name not in self.declared), key=len
        )

    @cached_property
    def _named_axes(self) -> dict[Axis, list[str]]:
        named: dict[Axis, list[str]] = {}
        for name in self.columns[:MOST_TITLES]:
            if axis := axis_named(name):
                named.setdefault(axis, []).append(name)
        return named

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.columns)}

    def resolve(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return these names, with that of a column of vectors replaced by the columns that it was spread into."""
        groups = ([name] if name in self._positions else self.vectors.get(name, [name]) for name in names)
        return tuple(column for group in groups for column in group)

    def position(self, column: str) -> int:
        if column not in self._positions:
            raise InputError(f"There is no column {quoted(column)}; the table has {listed(self.columns, 12)}.")
        return self._positions[column]

    def numbers(self, column: str) -> Array:
        """Return a column's numbers (n,), with NaN where the cell is not one."""
        return self.values[:, self.position(column)]

    def text(self, column: str, rows: Rows = None) -> Texts:
        """Return a column's cells as they were typed, in all rows or in these."""
        cells = self.cells[self.position(column)]
        if rows is not None and len(rows) > 0:
            # Arrow joins a column's chunks before it takes from them, so it is given only the stretch that is needed.
            first = int(np.min(rows))
            cells = cells[first : int(np.max(rows)) + 1].take(np.asarray(rows, dtype=np.int64) - first)
        elif rows is not None:
            cells = cells[:0]
        if not isinstance(cells, np.ndarray):
            return np.array(cells.cast("string").fill_null("").to_pylist(), dtype=object)
        return cells if cells.dtype == object else np.array([number_text(x) for x in cells.tolist()], dtype=object)

    def distinct_text(self, column: str, wanted: Mask) -> set[str]:
        """Return the different cells, as they were typed, that a column has in the `wanted` (n,) rows."""
        cells = self.cells[self.position(column)]
        if isinstance(cells, np.ndarray):
            return set(self.text(column)[wanted])
        return set(cells.filter(wanted).cast("string").fill_null("").unique().to_pylist())


def usable(numbers: Array) -> Array:
    """Return the numbers with NaN in place of infinities, and of those too large to square."""
    return np.where(np.abs(numbers) <= limits.MAX_MAGNITUDE, numbers, np.nan)


def number_text(value: float) -> str:
    """Return the shortest text that reads back as this number, or "" for NaN."""
    return "" if value != value else repr(value).removesuffix(".0")


def unique_names(header: Iterable[str]) -> tuple[str, ...]:
    """Return a header's names on one line each, with "Column 3" for an empty one and "x (2)" for a second "x"."""
    plain = [tidy(title) or f"Column {j}" for j, title in enumerate(header, 1)]
    taken, uses, names = set(plain), Counter[str](), []
    for base in plain:
        uses[base] += 1
        while uses[base] > 1 and f"{base} ({uses[base]})" in taken:
            uses[base] += 1
        names.append(base if uses[base] == 1 else f"{base} ({uses[base]})")
    return tuple(names)


def spread_rows(n: int, most: int) -> Ints:
    """Return up to `most` row numbers, evenly spaced from the first of n rows to the last."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(np.int64)


def check_size(rows: int, columns: int) -> None:
    check_count(rows, "rows")
    check_count(columns, "columns")
    check_count(rows * columns, "cells")


def check_count(count: int, noun: str) -> None:
    most = {"rows": limits.MAX_ROWS, "columns": limits.MAX_COLUMNS, "cells": limits.MAX_CELLS}[noun]
    if count > most:
        raise InputError(f"The table has more than {most:,} {noun}, which is the limit.")


def check_bytes(size: int, verb: str = "is") -> None:
    if size > limits.MAX_BYTES:
        raise InputError(f"The file {verb} more than {limits.MAX_BYTES // 2**20:,} MB, which is the limit.")


def _plain(column: Any) -> NDArray[Any]:
    """Return a column as a NumPy array of integers, float64 or strings."""
    array = np.asarray(column)
    if array.dtype.kind in "iu":
        return array
    if array.dtype.kind == "f":
        return array.astype(float, copy=False)
    return np.array(["" if cell is None or cell != cell else str(cell) for cell in array.tolist()], dtype=object)
