"""`Transform`: the mapping from a table's cells to scaled points and back, for fitted rows and new ones alike."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.several_answers import answers_in
from explorer_core.phrases import tidy
from explorer_core.readers.table import NA, Mask, Table, Texts

MAX_CODES = 100
LOGS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "log": (np.log, np.exp),
    "log1p": (lambda x: np.sign(x) * np.log1p(np.abs(x)), lambda x: np.sign(x) * np.expm1(np.abs(x))),
}


@dataclass(frozen=True)
class Feature:
    """One coordinate: a column's number; its rank in `order`, from 1; or 1 where it holds `level` and 0 elsewhere.

    The `codes` are missing in this column, and so is an answer that is not in the `order`. An empty cell is not, in a
    column that has the level "". A missing value becomes `fill`, if there is one.
    With a `separator`, a cell lists several answers, and holds `level` if that is among them.
    Then come the `log` (a key of LOGS) and (x − centre) / spread.
    """

    column: str
    level: str | None = None
    fill: float | None = None
    log: str | None = None
    centre: float = 0.0
    spread: float = 1.0
    order: tuple[str, ...] = ()
    codes: tuple[float, ...] = ()
    separator: str = ""

    @property
    def is_number(self) -> bool:
        return self.level is None and not self.order

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column} = {self.level or '(empty)'}"


@dataclass(frozen=True)
class Transform:
    features: tuple[Feature, ...]
    missing_codes: tuple[float, ...] = ()

    no_direction = "Cosine distance needs a direction, and every value is 0"  # why a row of zeros is left out

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(feature.column for feature in self.features))

    def renamed(self, names: Mapping[str, str]) -> "Transform":
        return replace(self, features=tuple(replace(f, column=names.get(f.column, f.column)) for f in self.features))

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """The known values of each column that is a category or has an order."""
        levels: dict[str, list[str]] = {}
        for feature in self.features:
            if not feature.is_number:
                levels.setdefault(feature.column, []).extend(
                    feature.order if feature.level is None else [feature.level]
                )
        return levels

    def extract(self, table: Table, any_spelling: bool = False) -> Array:
        """Return the features' values (all rows, d) in the user's units, with NaN for a missing cell.

        With `any_spelling`, which is for new rows, a category's values are `respelled` as the known ones.
        """
        values = table.values[:, [table.position(feature.column) for feature in self.features]]
        for code in self.missing_codes:
            values[values == code] = np.nan
        column, cells = None, np.empty(0, dtype=object)
        for j, feature in enumerate(self.features):
            if feature.codes:
                values[np.isin(values[:, j], feature.codes), j] = np.nan
            if not feature.is_number and feature.column != column:
                column, cells = feature.column, levels_of(table, feature.column)
                # Whether NA is a value was settled with the original rows, whatever these look like.
                if NA in self.levels[column]:
                    cells[[cell.strip() == NA for cell in table.text(column)]] = NA
                else:
                    cells[cells == NA] = ""
                if any_spelling and (known := respelled(set(cells), self.levels[column])):
                    cells = np.array([known.get(cell, cell) for cell in cells], dtype=object)
            if feature.order:
                ranks = {answer: rank for rank, answer in enumerate(feature.order, 1)}
                values[:, j] = [ranks.get(cell, np.nan) for cell in cells]
            elif feature.separator:
                listed = {cell: answers_in(cell, feature.separator) for cell in set(cells)}
                known = respelled(chain(*listed.values()), self.levels[feature.column]) if any_spelling else {}
                has = {cell: feature.level in [known.get(a, a) for a in own] for cell, own in listed.items() if cell}
                values[:, j] = [has.get(cell, np.nan) for cell in cells]
            elif feature.level is not None:
                values[:, j] = np.where(
                    (cells == "") & ("" not in self.levels[feature.column]), np.nan, cells == feature.level
                )
        return values

    def filled(self, values: Array) -> Array:
        fills = np.array([feature.fill for feature in self.features], dtype=float)
        return values if np.isnan(fills).all() else np.where(np.isnan(values), fills, values)

    def scaled(self, values: Array) -> Array:
        """Convert values (m, d) in the user's units to the scaled points that are clustered."""
        points = np.array(values, dtype=float, order="C")
        for log, positions in self._logged.items():
            points[..., positions] = LOGS[log][0](points[..., positions])
        points -= self._centres
        points /= self._spreads
        return points

    def to_units(self, points: Array | Sequence[float]) -> Array:
        values = np.asarray(points, dtype=float) * self._spreads + self._centres
        for log, positions in self._logged.items():
            values[..., positions] = LOGS[log][1](values[..., positions])
        return values

    @cached_property
    def _logged(self) -> dict[str, list[int]]:
        return {log: [j for j, feature in enumerate(self.features) if feature.log == log] for log in LOGS}

    @cached_property
    def _centres(self) -> Array:
        return np.array([feature.centre for feature in self.features])

    @cached_property
    def _spreads(self) -> Array:
        return np.array([feature.spread for feature in self.features])


def respelled(values: Iterable[str], known: Sequence[str]) -> dict[str, str]:
    """Map each unknown value to the one known value, if any, that is the same but for its spelling.

    "online" is "Online", "in_store" is "In store", "1.0" is "1", and so is "true".
    """
    alike = defaultdict(list)
    for level in known:
        alike[_spelling_key(level)].append(level)
    matches = {value: alike[_spelling_key(value)] for value in values if value and value not in known}
    return {value: levels[0] for value, levels in matches.items() if len(levels) == 1}


def _spelling_key(value: str) -> str:
    key = re.sub(r"[\s_]|^(-?\d+)[.,]0+$", r"\1", value.casefold())
    return {"false": "0", "true": "1"}.get(key, key)


def levels_in(table: Table, column: str, rows: Mask | None = None) -> tuple[str, ...]:
    """Return a column's distinct values, sorted, in these rows or by default all rows of data."""
    return tuple(sorted(set(levels_of(table, column)[table.is_data if rows is None else rows]) - {""}))


def levels_of(table: Table, column: str) -> Texts:
    """Return each row's value in a column as tidied text, (n,), with "" for a missing cell."""
    typed = table.text(column).tolist()
    levels = {cell: tidy(cell) for cell in set(typed)}
    cells = np.array([levels[cell] for cell in typed], dtype=object)
    cells[table.blank[:, table.position(column)]] = ""
    return cells
