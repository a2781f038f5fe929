"""The points that are clustered, and their way back to the table's rows and units."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe, label_column
from explorer_core.data.oddities import Oddities, find_oddities
from explorer_core.data.transform import Transform
from explorer_core.phrases import listed, quoted
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.distances import nearest
from explorer_core.readers.table import Mask, Table, Texts

MISSING = {"drop": "Leave the row out", "median": "Fill with the median"}


@dataclass(frozen=True)
class Choices:
    """`columns` None means the measurements. A text column among them becomes indicators, as do the `categories`.

    `missing_codes` are numbers, such as −999, that count as missing in every numeric column in use.
    """

    columns: tuple[str, ...] | None = None
    scale: str = "auto"
    missing: str = "drop"
    log: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    missing_codes: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """X (n, d) is scaled and finite, `values` (n, d) is the same in the user's units, `rows` (n,) are the table's.

    `scale` is the scaling applied. `notes` say what the preparation did; the reader's are in `table.notes`.
    """

    table: Table = field(repr=False)
    choices: Choices
    transform: Transform = field(repr=False)
    scale: str
    X: Array = field(repr=False)
    values: Array = field(repr=False)
    rows: Ints = field(repr=False)
    notes: tuple[str, ...] = ()

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.transform.features)

    @property
    def all_notes(self) -> tuple[str, ...]:
        """Everything that was dropped or guessed, in reading and in preparing, and whatever deserves a look."""
        return (*self.table.notes, *self.notes, *self.oddities.notes.values())

    @cached_property
    def oddities(self) -> Oddities:
        return find_oddities(self.table, self.transform, self.values, self.X, self.rows)

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(repr((self.table.key, self.choices)).encode()).hexdigest()

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """The columns fit to colour or compare by, text before numeric codes."""
        fit = [column for column in describe(self.table).values() if column.groups]
        return tuple(column.name for column in sorted(fit, key=lambda column: column.numeric))

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each used column's share of the mean squared distance between two points."""
        variances = (self.X - self.X[0]).var(axis=0)
        shares = dict.fromkeys(self.transform.columns, 0.0)
        for feature, share in zip(self.transform.features, variances / (variances.sum() or 1), strict=True):
            shares[feature.column] += float(share)
        # Equal shares differ by rounding, which would show eight eighths as a mix of 12% and 13%.
        return {column: round(share, 12) for column, share in shares.items()}

    @cached_property
    def ranked_shares(self) -> dict[str, float]:
        """The largest first, and equal ones in the table's order."""
        return dict(sorted(self.shares.items(), key=lambda item: -item[1]))

    @cached_property
    def left_out(self) -> Ints:
        """The table's rows that are not clustered."""
        unused = np.ones(self.table.n_rows, dtype=bool)
        unused[self.rows] = False
        return np.flatnonzero(unused)

    def why_left_out(self, row: int) -> str:
        table, (columns, positions, numeric) = self.table, self._used
        if row in table.aside:
            return table.aside[row]
        values, blank = table.values[row, positions], table.blank[row, positions]
        if len(stray := columns[numeric & np.isnan(values) & ~blank]):
            return f"{quoted(table.text(stray[0], [row])[0])} in {quoted(stray[0])} is not a usable number."
        empty = blank | (numeric & np.isin(values, self.transform.missing_codes))
        return f"No value for {listed(columns[empty].tolist(), 4)}."

    @cached_property
    def _used(self) -> tuple[Texts, Ints, Mask]:
        """The columns in use: their names, their positions in the table, and whether they are used as numbers."""
        numeric = {feature.column: feature.level is None for feature in self.transform.features}
        positions = np.array([self.table.position(column) for column in numeric])
        return np.array([*numeric], dtype=object), positions, np.array([*numeric.values()])

    def to_units(self, points: Array | Sequence[float]) -> Array:
        """Points (..., d) of the scaled space in the user's units."""
        return self.transform.to_units(points)

    def sites_in_units(self, result: Clustering) -> Array:
        """(k, d). A site on a row has that row's own numbers, free of the rounding in scaling there and back."""
        if result.on_rows:
            rows, squared = nearest(result.sites, self.X)
            if not squared.any():
                return self.values[rows]
        return self.to_units(result.sites)

    def row_names(self, positions: Ints | Sequence[int]) -> list[str]:
        """What to call these points: their text label or ID if there is one, else "Row 12"."""
        rows = self.rows[np.asarray(positions, dtype=np.intp)]
        column = label_column(self.table)
        labels = [""] * len(rows) if column is None else self.table.text(column, rows).tolist()
        return [label.strip() or f"Row {row + 1}" for label, row in zip(labels, rows, strict=True)]
