"""Pivoting a long table, with a row for each country and indicator, to a column for each indicator."""

import hashlib
import re
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Ints
from explorer_core.data.columns import describe
from explorer_core.data.table_cache import cached_per_table
from explorer_core.data.timeline import find_timeline
from explorer_core.data.transform import levels_of
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted, rows_named
from explorer_core.readers.table import Table, Texts, check_size, spread_rows

# The column of names, the column of values, and then the key: the columns that say which row a value belongs to.
Pivot = tuple[str, ...]

_NAMES = re.compile(r"(?i)indi[ck]at|variable|measure|series|subject|metric|parameter|question|attribute|item|element")
_VALUES = re.compile(r"(?i)^(obs.)?(value|wert|valeur|valor)s?$")
_MEASURES = re.compile(r"(?i)indi[ck]at|variable|measure|metric|parameter|question|attribute|element")
_SAMPLE = 5000  # rows, which show most of a long table's times
_FULL_SERIES = 0.8  # of the cells of a table of series: with fewer filled, it may be a log of events
_FULL = 0.6  # of the wide table's cells: with fewer filled, the rows are events rather than a grid
_MOST_NUMBERS = 6  # columns in a table of series: the value, and perhaps the time, the thing and its traits
_MOST_LABELS = 20  # columns that are tried as names and keys
_MOST_ROWS = 200_000  # past this a long table is only suspected by its header, as the test takes seconds


@cached_per_table()
def with_key(table: Table, pivot: Pivot) -> Pivot:
    """Return `pivot`, with the columns that identify a row worked out if it names none."""
    pivot = table.resolve(pivot)
    if len(pivot) < 2 or len(set(pivot)) < len(pivot):
        raise InputError("To spread a long table, name its column of names and then its column of values.")
    for column in pivot:
        table.position(column)
    return pivot if len(pivot) > 2 else (*pivot, *_Labels(table).key(*pivot))


def pivoted(table: Table, pivot: Pivot) -> Table:
    """Return the table spread into columns, or with no `pivot` the table itself."""
    return _wide(table, with_key(table, pivot)) if pivot else table


def pivoted_with_owners(table: Table, pivot: Pivot) -> Table:
    """Return the wide table, with the way back to the rows of the long one."""
    labels, owners = _Labels(table), np.full(table.n_rows, -1)
    owners[labels.rows] = labels.codes(*with_key(table, pivot)[2:])
    return replace(pivoted(table, pivot), owners=owners)


def series_pivot(table: Table, fewest_steps: int) -> Pivot:
    """Return the pivot that gives a column for each time, if there is one value for each thing and time; else ()."""
    columns, labels = describe(table), _Labels(table)
    numbers = [name for name, column in columns.items() if column.kind == "number"]
    if len(columns) > _MOST_LABELS or not 0 < len(numbers) <= _MOST_NUMBERS:
        return ()
    sample = labels.rows[spread_rows(len(labels.rows), _SAMPLE)]
    seen = {name: tuple(dict.fromkeys(cell.strip() for cell in table.text(name, sample))) for name in columns}
    for time, times in sorted(seen.items(), key=lambda item: item[0].lower() == "year"):  # months go across years
        if not fewest_steps <= len(times) <= len(labels.rows) / 3:
            continue
        # A sample shows too few of both, so a table that is too short for their grid is no grid.
        fits = [
            name for name in columns if name != time and _FULL_SERIES * len(times) * len(seen[name]) <= len(labels.rows)
        ]
        things = [name for name in fits if len(seen[name]) > 2 and not _MEASURES.search(name)]
        if not things or not _are_times(times[:fewest_steps], time) or not _are_times(times, time):
            continue
        for thing in things:
            full = _FULL_SERIES * labels.count(time) * labels.count(thing)
            if not full <= len(labels.rows) == labels.count(time, thing):
                continue
            values = [name for name in numbers if name not in (time, thing)]
            if len(values) > 1:  # a number that is fixed for each thing, or for each time, only describes it
                values = [v for v in values if all(labels.count(by, v) > labels.count(by) for by in (time, thing))]
            if len(values) == 1:
                return time, values[0], thing
    return ()


def _are_times(cells: tuple[str, ...], heading: str) -> bool:
    timeline = find_timeline(cells, heading)
    return timeline is not None and len(timeline.titles) == len(cells)


@cached_per_table()
def suggested_pivot(table: Table) -> Pivot:
    """Return the pivot for a table in which one column fills a grid of rows and names; else ()."""
    columns = describe(table).values()
    numbers = [column.name for column in columns if column.kind == "number"]
    values = [name for name in numbers if _VALUES.match(name)] or numbers
    if len(values) != 1 or (table.n_rows > _MOST_ROWS and not _VALUES.match(values[0])):
        return ()
    labels = _Labels(table)
    candidates = [column.name for column in columns if column.kind in ("category", "text")][:_MOST_LABELS]
    for names in sorted(candidates, key=lambda name: (not _NAMES.search(name), labels.count(name))):
        key = labels.key(names, values[0])
        # With no sign in the header, one measure of several firms over the years is as likely.
        has_sign = _NAMES.search(names) or _VALUES.match(values[0])
        if not has_sign and not any(column in candidates for column in key):
            continue
        is_grid = labels.count(names, *key) == len(labels.rows) >= _FULL * labels.count(names) * labels.count(*key)
        if is_grid and labels.count(*key) > 2 and labels.count(names) > 1:
            return series_pivot(table, 3) or (names, values[0], *key)  # times go across
    return ()


class _Labels:
    """Numbers the different values that columns take, alone or together, in the rows of data."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.rows = np.flatnonzero(table.is_data)
        self._codes: dict[tuple[str, ...], Ints] = {(): np.zeros(len(self.rows), dtype=np.int64)}

    def codes(self, *columns: str) -> Ints:
        """Number each row's combination of values in these columns, from 0 in order of appearance."""
        import pandas as pd

        if columns not in self._codes:
            if len(columns) == 1:
                values: np.ndarray = levels_of(self.table, columns[0])[self.rows]
            else:
                values = self.codes(*columns[:-1]) * len(self.rows) + self.codes(columns[-1])
            self._codes[columns] = pd.factorize(values)[0]
        return self._codes[columns]

    def count(self, *columns: str) -> int:
        return int(self.codes(*columns).max(initial=-1)) + 1

    def key(self, names: str, values: str) -> tuple[str, ...]:
        """The columns, from the left, that it takes to tell apart the rows of one name."""
        key: tuple[str, ...] = ()
        for column in [name for name in self.table.columns if name not in (names, values)][:_MOST_LABELS]:
            numbers_the_rows = self.count(column) == len(self.rows) and self.count(names) > 1
            if not numbers_the_rows and self.count(names, *key, column) > self.count(names, *key):
                key += (column,)
        return key


@cached_per_table(only_latest=True)
def _wide(table: Table, pivot: Pivot) -> Table:
    names, values, *key = pivot
    if not describe(table)[values].numeric:
        raise InputError(f"The column {quoted(values)} holds no numbers to spread into columns.")
    labels = _Labels(table)
    rows = labels.rows
    shape = labels.count(*key), labels.count(names)
    check_size(*shape)
    _check_one_value_a_cell(labels, names, key)
    first_rows = rows[np.unique(labels.codes(*key), return_index=True)[1]]
    titles = levels_of(table, names)[rows[np.unique(labels.codes(names), return_index=True)[1]]]

    # A country's region belongs to its row; an indicator's unit, or a flag on one value, does not.
    others = [name for name in table.columns if name not in (names, values)]
    kept = [name for name in others if labels.count(*key, name) == shape[0]]
    positions = [table.position(name) for name in kept]

    places = labels.codes(*key), labels.codes(names)
    texts: Texts = np.full(shape, "", dtype=object)
    texts[places] = table.text(values, rows)
    numbers = np.full(shape, np.nan)
    numbers[places] = table.numbers(values)[rows]
    blank = np.ones(shape, dtype=bool)
    blank[places] = table.blank[rows, table.position(values)]

    note = f"Spread {quoted(values)} into {phrases.count(shape[1], 'column')} named by {quoted(names)}"
    note += f", with a row for each {listed(key)}." if key else "."
    if dropped := [name for name in others if name not in kept]:
        note += f" Dropped, for differing within a row: {listed(dropped)}."
    return replace(
        table,
        header=(*kept, *titles),
        cells=(*(table.text(name, first_rows) for name in kept), *texts.T),
        values=np.asfortranarray(np.hstack([table.values[first_rows][:, positions], numbers])),
        blank=np.asfortranarray(np.hstack([table.blank[first_rows][:, positions], blank])),
        key=hashlib.sha256(repr((table.key, pivot)).encode()).hexdigest(),
        notes=(*table.notes, note),
        aside={},
        lines=None if table.lines is None else table.lines[first_rows],
        vectors={},
    )


def _check_one_value_a_cell(labels: _Labels, names: str, key: list[str]) -> None:
    cells = labels.codes(names, *key)
    if (crowded := np.flatnonzero(np.bincount(cells) > 1)).size:
        twins = rows_named(labels.rows[cells == crowded[0]], 3)
        raise InputError(f"The table cannot be spread: {twins} have the same {listed([*key, names])}.")
