"""`Sites`, a list of named candidate or existing sites, and reading a file that lists their names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import words_of
from explorer_core.data.kinds import Kind
from explorer_core.data.name_matching import best_match, positions
from explorer_core.errors import InputError
from explorer_core.phrases import quoted, tidy
from explorer_core.problem.euclidean import rows_at
from explorer_core.readers.file import File
from explorer_core.readers.table import Table

_HEADING = re.compile(r"^(name|id|site|depot|store|town|city|place|location)s?$|(^| )name$")  # plainly no place
CLOSED = "closed"  # a site's status in a plan's table of sites
_MISSPELT = 0.8  # difflib's ratio, from which a first line is a misspelt name and no heading: "Kasel" has 0.91


@dataclass(frozen=True, eq=False)
class Sites:
    """Named sites, whose `points` (m, d) are scaled as the rows are, and whose `values` are in the file's units.

    With a table of distances both are column numbers, (m, 1). `coordinates` (m, 2) are latitude and longitude. They
    and the `capacities` (m,) are NaN where they are not known.
    """

    names: tuple[str, ...]
    points: Array
    values: Array
    coordinates: Array
    capacities: Array

    @classmethod
    def of(cls, names: Sequence[str], points: Array, values: Array, kind: Kind) -> "Sites":
        """Return sites with no capacities, which have coordinates if this kind of data does."""
        return cls(tuple(names), points, values, kind.coordinates(values), np.full(len(names), np.nan))

    def __len__(self) -> int:
        return len(self.names)

    def taken(self, which: Ints) -> "Sites":
        names = tuple(self.names[j] for j in which)
        return Sites(names, self.points[which], self.values[which], self.coordinates[which], self.capacities[which])

    def followed_by(self, other: "Sites") -> "Sites":
        arrays = ("points", "values", "coordinates", "capacities")
        joined = (np.concatenate([getattr(self, name), getattr(other, name)]) for name in arrays)
        return Sites((*self.names, *other.names), *joined)

    def at(self, points: Array) -> Ints:
        """Return, for each of these points, the first site that stands exactly there, or −1."""
        matches = [rows_at(self.points, point) for point in points]
        return np.array([found[0] if len(found) else -1 for found in matches], dtype=np.intp)


def open_rows(table: Table, role: str) -> Ints:
    """Return the rows of a table that list a site. As the existing sites, a saved plan's closed ones do not count."""
    rows = np.flatnonzero(table.is_data)
    if role == "fixed" and {"cluster", "site", "status"} <= set(table.columns):
        return rows[table.text("status", rows) != CLOSED]
    return rows


def read_names(file: File, known: Sequence[str]) -> Table:
    """Read a file that names some of the `known` places.

    By itself a reader cannot tell the spaces and commas in a name from separators, nor a first name from a heading.
    The known names can. A separator or a header that the file's `reading` gives is kept.
    """
    if file.reading.separator is None and _is_list(file, known):
        file = file.with_reading(separator="")
    if file.reading.header is None and _names_a_place(headless := file.with_reading(header=0).read(), known):
        return headless
    table = file.read()
    if len(table.columns) > 1 or not any(table.header) or _HEADING.search(words_of(table.columns[0])):
        return table
    note = f"Its first line, {quoted(table.columns[0])}, is taken as a heading, and not as a site."
    return replace(table, notes=(*table.notes, note))


def _is_list(file: File, known: Sequence[str]) -> bool:
    """Return whether whole lines of a text file are names."""
    lines = file.with_reading(separator="", header=0).read()
    if len(lines.columns) > 1:
        return False
    if best_match(lines, np.arange(lines.n_rows), known)[1]:
        return True
    try:
        table = file.read()
    except InputError:
        return True
    return bool(table.origin and table.origin.used.separator == " " and np.isnan(table.values).all())


def _names_a_place(headless: Table, known: Sequence[str]) -> bool:
    """Return whether the first row holds a place's name, even a misspelt one, in the column of names."""
    column, _ = best_match(headless, np.arange(headless.n_rows), known)
    first = tidy(headless.text(column, [0])[0])
    if positions([first], known)[0] >= 0:
        return True
    # Among "Depot 1" and "Depot 2", a heading "Depot" is close to both and the misspelling of neither.
    return any(first.casefold() not in name.casefold() for name in get_close_matches(first, known, cutoff=_MISSPELT))
