"""Matching names of places and columns between two tables. A name is text, so "007" is not "7"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from explorer_core.arrays import Ints
from explorer_core.data.columns import describe, label_column
from explorer_core.data.transform import Transform
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted, tidy
from explorer_core.readers.table import Table, spread_rows

_SAMPLE = 200  # rows by which a column is judged
_MOST_TRIED = 50  # columns


def names_in(table: Table, column: str, rows: Ints) -> list[str]:
    typed = table.text(column, rows).tolist()
    tidied = {cell: tidy(cell) for cell in set(typed)}
    return [tidied[cell] for cell in typed]


def positions(names: Iterable[str], among: Sequence[str]) -> Ints:
    """Return each name's first position `among` others, or −1. Case counts only where it tells two names apart."""
    exact = {name: j for j, name in reversed(list(enumerate(among))) if name}
    spellings = Counter(name.casefold() for name in exact)
    loose = {name.casefold(): j for name, j in exact.items() if spellings[name.casefold()] == 1}
    return np.array([exact.get(name, loose.get(name.casefold(), -1)) for name in names], dtype=np.intp)


def naming_columns(table: Table) -> list[str]:
    """Return the columns that may hold names, those of numbers last."""
    columns = list(describe(table).values())[:_MOST_TRIED]
    return [column.name for column in sorted(columns, key=lambda column: column.kind == "number")]


def best_match(table: Table, rows: Ints, among: Sequence[str], columns: Sequence[str] = ()) -> tuple[str, float]:
    """Return the column in which the largest share of these rows has a name `among` those given, and that share."""
    sample = rows[spread_rows(len(rows), _SAMPLE)]
    known = {name.casefold() for name in among} - {""}
    shares = {
        column: float(np.mean([name.casefold() in known for name in names_in(table, column, sample)]))
        for column in columns or naming_columns(table)
    }
    best = max(shares, key=shares.__getitem__)
    return (best if shares[best] or columns else label_column(table) or best), shares[best]


def near_miss(name: str, among: Sequence[str]) -> str:
    """Return a sentence for an error, on what another table has instead of this name: "It has “007”…"."""
    alike = next((other for other in among if _bare(other) == _bare(name)), None)
    if name and alike:
        return f"It has {quoted(alike)}: names must match as text, with any leading zeros."
    return f"It has {listed(among, 3)}."


def matched(transform: Transform, table: Table, whose: str) -> tuple[Transform, dict[str, str]]:
    """The transform under this table's names for its columns, and those names that differ.

    Names match as they are or, if only one fits, as `_loose` makes them.
    """
    present = set(table.columns)
    alike = defaultdict(list)
    for name in present - set(transform.columns):
        alike[_loose(name)].append(name)
    absent = [name for name in transform.columns if name not in present]
    renamed = {}
    for name in absent:
        if len(alike[_loose(name)]) == 1:
            renamed[name] = alike.pop(_loose(name))[0]
    if missing := [name for name in absent if name not in renamed]:
        raise InputError(f"{whose} needs {listed(missing, 20)}, but the table has only {listed(table.columns, 12)}.")
    return transform.renamed(renamed), renamed


def _loose(name: str) -> str:
    return re.sub(r"[\s_]", "", name.casefold())


def _bare(name: str) -> str:
    """Strip a name of the zeros that a spreadsheet drops when it reads the name as a number."""
    return re.sub(r"^0+|\.0*$|(?<=\.\d)0+$", "", _loose(name))
