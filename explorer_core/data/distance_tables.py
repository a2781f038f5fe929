"""Reading a table of distances or travel times: a matrix with named rows, or a line for each row and site."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe, words_of
from explorer_core.data.name_matching import best_match, names_in, naming_columns, near_miss, positions
from explorer_core.data.row_references import cited
from explorer_core.errors import InputError
from explorer_core.phrases import count, listed, quoted
from explorer_core.readers.file import File
from explorer_core.readers.table import Table, check_size

_DISTANCE_NAME = re.compile(
    r"(^| )(dist|distance|time|duration|cost|length|km|miles|met(er|re)s|min|mins|minutes|seconds|hours)( |$)"
)
_TRIP_NAME = re.compile(r"(^| )(dist|distance|(travel|drive|driving) time|km|miles|met(er|re)s|mins|minutes)( |$)")
_LEAST_FILLED = 0.5  # of all pairs of a row and a site: a log of single trips has far fewer
_NO_ROUTE = {"inf", "+inf", "infinity", "∞", "-", "–", "no route"}
_MOST_LONG_COLUMNS = 12  # a wider table is a matrix


@dataclass(frozen=True, eq=False)
class Routes:
    """Distances (p, m) from each of the named `origins` to each of the `sites`; infinite for no route.

    `columns` are those of a long table: the row's name, the site's name and the distance.
    """

    origins: Sequence[str] = field(repr=False)
    sites: Sequence[str] = field(repr=False)
    distances: Array = field(repr=False)
    columns: tuple[str, ...] = ()


def read_routes(source: Table, columns: tuple[str, ...], table: Table, rows: Ints, key: str | None) -> Routes:
    """Read the distances in `source`. Unless `columns` give its layout, the names of the `table`'s rows reveal it."""
    lines = np.flatnonzero(source.is_data)

    def share(names: Sequence[str]) -> float:
        return best_match(table, rows, names, [key] if key else [])[1]

    if columns:
        if len(set(columns)) != 3 or len(columns) != 3:
            raise InputError(f"Name three columns, the row, the site and the distance, not {listed(columns)}.")
        return _long(source, lines, source.resolve(columns))
    first = names_in(source, source.columns[0], lines)
    if len(source.columns) <= _MOST_LONG_COLUMNS and (found := _long_columns(source, lines, share)):
        return _long(source, lines, found)
    if len(set(first)) < len(first):
        raise InputError(
            f"It is no matrix, as names repeat in {quoted(source.columns[0])}. If it has a line for each pair, "
            f"say which of {listed(source.columns, 12)} hold the row, the site and the distance."
        )
    sites = source.columns[1:]
    if not sites:
        raise InputError("It has only one column: a matrix has the rows' names, and then a column for each site.")
    matrix = np.column_stack([_distances(source, site, lines) for site in sites])
    return Routes(sites, first, matrix.T) if share(sites) > share(first) else Routes(first, sites, matrix)


def as_long_table(table: Table) -> tuple[str, ...]:
    """Return the columns of the row, the site and the distance, if a table looks like one of distances; else ()."""
    if len(table.columns) > _MOST_LONG_COLUMNS or not any(_TRIP_NAME.search(words_of(name)) for name in table.columns):
        return ()
    lines = np.flatnonzero(table.is_data)
    found = _long_columns(table, lines, lambda _: 0.0)
    if not (found and _TRIP_NAME.search(words_of(found[2]))):
        return ()
    origins, sites = (names_in(table, name, lines) for name in found[:2])
    all_pairs = len(set(origins)) * len(set(sites))
    each_once = len(set(zip(origins, sites, strict=True))) == len(lines)
    return found if each_once and len(lines) >= _LEAST_FILLED * all_pairs else ()


def distance_table(file: File) -> Table:
    """Read a file of distances. It always has a header, even one of numbers, and no row of it is a total."""
    reading = replace(file.reading, keep_totals=True)
    table = replace(file, reading=reading).read()
    return table if any(table.header) else replace(file, reading=replace(reading, header=1)).read()


def origins_of(routes: Routes, table: Table, rows: Ints, key: str | None) -> tuple[Ints, str]:
    """Return these rows' positions among the origins, and the column that names them. Rows may share a name."""
    key = key or best_match(table, rows, routes.origins)[0]
    names = names_in(table, key, rows)
    found = positions(names, routes.origins)
    if (absent := np.flatnonzero(found < 0)).size:
        raise InputError(
            f"It has no distances for {len(absent):,} of the {count(len(rows), 'name')} in {quoted(key)} of "
            f"{quoted(table.name)}: "
            f"{cited(table, rows[absent], key)}. {near_miss(names[absent[0]], routes.origins)}"
        )
    return found, key


def _long_columns(source: Table, lines: Ints, share: Callable[[Sequence[str]], float]) -> tuple[str, ...]:
    """Return the columns of the row, the site and the distance, if the table is long and they are clear; else ()."""
    numeric = [name for name, column in describe(source).items() if column.numeric]
    named = [name for name in numeric if _DISTANCE_NAME.search(words_of(name))]
    cells = {name: names_in(source, name, lines) for name in naming_columns(source) if name not in named}
    distinct = {name: list(dict.fromkeys(names)) for name, names in cells.items()}
    repeating = [name for name in cells if len(distinct[name]) < len(lines)]
    if len(repeating) < 2 or (not named and source.columns[0] not in repeating):
        return ()
    row = max(repeating, key=lambda name: (share(distinct[name]), len(distinct[name])))
    site = max(
        (name for name in repeating if name != row), key=lambda name: _pairs(cells[row], cells[name], name in numeric)
    )
    distances = named or [name for name in numeric if name not in (row, site)]
    return (row, site, distances[0]) if len(distances) == 1 else ()


def _pairs(origins: list[str], sites: list[str], numeric: bool) -> tuple[int, bool, int]:
    """Score a column as the sites' names: best if it tells one origin's lines apart, in words, with few names."""
    return len(set(zip(origins, sites, strict=True))), not numeric, -len(set(sites))


def _long(source: Table, lines: Ints, columns: tuple[str, ...]) -> Routes:
    origins, rows = _numbered(source, columns[0], lines)
    sites, places = _numbered(source, columns[1], lines)
    check_size(len(origins), len(sites))
    given = _distances(source, columns[2], lines)
    distances = np.full((len(origins), len(sites)), np.inf)
    distances[rows, places] = given
    if (clashes := np.flatnonzero(distances[rows, places] != given)).size:
        pair = lines[(rows == rows[clashes[0]]) & (places == places[clashes[0]])]
        site = quoted(sites[places[clashes[0]]])
        raise InputError(f"It gives different distances to {site} for {cited(source, pair, columns[0])}.")
    return Routes(origins, sites, distances, columns)


def _numbered(source: Table, column: str, lines: Ints) -> tuple[list[str], Ints]:
    """Return a column's distinct names in order of appearance, and each line's position among them."""
    names = names_in(source, column, lines)
    distinct = list(dict.fromkeys(names))
    found = positions(names, distinct)
    if (found < 0).any():
        raise InputError(f"{quoted(column)} has no name for {cited(source, lines[found < 0], column)}.")
    return distinct, found


def _distances(source: Table, column: str, lines: Ints) -> Array:
    numbers = source.numbers(column)[lines]
    worded = lines[np.isnan(numbers) & ~source.blank[lines, source.position(column)]]
    cells = names_in(source, column, worded)
    if strays := [line for line, cell in zip(worded, cells, strict=True) if cell.casefold() not in _NO_ROUTE]:
        raise InputError(f"{quoted(column)} holds {cited(source, strays, column)}, where a distance should be.")
    if (negative := lines[numbers < 0]).size:
        remedy = "For no route, leave the cell empty."
        raise InputError(f"{quoted(column)} holds a negative distance: {cited(source, negative, column)}. {remedy}")
    return np.where(np.isnan(numbers), np.inf, numbers)
