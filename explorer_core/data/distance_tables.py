"""Reading a table of distances or travel times: a matrix with named rows, or a line for each row and site."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data import distance_words
from explorer_core.data.columns import describe, words_of
from explorer_core.data.coordinates import find_coordinates
from explorer_core.data.name_matching import best_match, names_in, naming_columns, near_miss, positions
from explorer_core.data.row_references import cited
from explorer_core.errors import InputError
from explorer_core.phrases import count, listed, quoted
from explorer_core.readers.file import File
from explorer_core.readers.table import Table, check_size

_NO_ROUTE = {"inf", "+inf", "infinity", "∞", "-", "–", "no route"}
MOST_LONG_COLUMNS = 12  # a wider table is a matrix
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_SPELLED = re.compile(
    r"(?:(\d+(?:\.\d+)?) ?(?:h|hrs?|hours?))? ?(?:(\d+(?:\.\d+)?) ?(?:m|mins?|minutes?))? ?(?:(\d+) ?(?:s|secs?))?"
)
_HEAD = 50  # lines in which times are looked for


@dataclass(frozen=True, eq=False)
class Routes:
    """Distances (p, m) from each of the named `origins` to each of the `sites`; infinite for no route.

    `columns` are those of a long table: the row's name, the site's name and the distance. `unit` is "minutes" if
    the cells were times, such as 3:55. `coordinates` are by name, for a matrix that has columns of them.
    """

    origins: Sequence[str] = field(repr=False)
    sites: Sequence[str] = field(repr=False)
    distances: Array = field(repr=False)
    columns: tuple[str, ...] = ()
    unit: str = ""
    coordinates: dict[str, Array] = field(default_factory=dict, repr=False)

    @property
    def flipped(self) -> "Routes":
        """The same table with the sites on its other side."""
        columns = (*self.columns[1::-1], *self.columns[2:])
        return replace(self, origins=self.sites, sites=self.origins, distances=self.distances.T, columns=columns)


def read_routes(source: Table, columns: tuple[str, ...], table: Table, rows: Ints, key: str | None) -> Routes:
    """Read the distances in `source`. Unless `columns` give its layout, the names of the `table`'s rows reveal it.

    The rows may name both sides, as when each has an ID and its present site. The rows' side is then the one that they
    name in full, or else the user is asked.
    """
    routes = likeliest_routes(source, columns, table, rows, key)
    if columns or key or (source.header, source.n_rows) == (table.header, table.n_rows):  # it is the rows' own file
        return routes
    (own, share), (other, other_share) = (best_match(table, rows, side) for side in (routes.origins, routes.sites))
    if own == other or other_share < share or not share:
        return routes
    whole = [
        way
        for way, column in ((routes, own), (routes.flipped, other))
        if (positions(way.origins, names_in(table, column, rows)) >= 0).all()
    ]
    if len(whole) != 1:
        raise InputError(
            f"Both {listed([own, other])} of {quoted(table.name)} hold its names, so either side could be the sites. "
            "Say which column names the rows: “The rows' names” in the app, or --key."
        )
    return whole[0]


def likeliest_routes(source: Table, columns: tuple[str, ...], table: Table, rows: Ints, key: str | None) -> Routes:
    """Read the distances with the rows on the side that has more of their names; on a tie, the first or longer."""
    lines = np.flatnonzero(source.is_data)

    def share(names: Sequence[str]) -> float:
        return best_match(table, rows, names, [key] if key else [])[1]

    if columns:
        return long_routes(source, lines, columns)
    first = names_in(source, source.columns[0], lines)
    if len(source.columns) <= MOST_LONG_COLUMNS and (found := _long_columns(source, lines, share)):
        return long_routes(source, lines, found)
    if len(set(first)) < len(first):
        raise InputError(
            f"It is no matrix, as names repeat in {quoted(source.columns[0])}. If it has a line for each pair, "
            f"say which of {listed(source.columns, 12)} hold the row, the site and the distance."
        )
    located = coordinates_beside(source, first)
    sites = tuple(name for name in source.columns[1:] if name not in located)
    if not sites:
        raise InputError("It has only one column: a matrix has the rows' names, and then a column for each site.")
    matrix, unit = read_distances(source, sites, lines)
    degrees = np.array([source.numbers(name)[lines] for name in located]).T
    routes = Routes(first, sites, matrix, (), unit, dict(zip(first, degrees, strict=False)))
    return routes.flipped if share(sites) > share(first) else routes


def coordinates_beside(matrix: Table, names: Sequence[str]) -> tuple[str, ...]:
    """Return a matrix's columns of latitude and longitude, or (). They are not the columns of places in `names`."""
    found = find_coordinates(matrix) or ()
    is_titled = any(re.match("lat|breit", words_of(name)) or " lat" in words_of(name) for name in found)
    return found if is_titled and not set(found) & set(names) else ()


def distance_table(file: File) -> Table:
    """Read a file of distances. It always has a header, even one of numbers, and no row of it is a total."""
    file = file.with_reading(keep_totals=True)
    table = file.read()
    return headed.read() if (headed := with_header(file, table)) else table


def with_header(file: File, table: Table) -> File | None:
    """Return the file with its header named, if the reader took a matrix's names for data or its times for names."""
    used = table.origin.used if table.origin else None
    if used is None or used.header is None:
        return None
    if not any(table.header):
        return file.with_reading(header=1)
    if (row := header_above_times(table)) and not (file.reading.header or file.reading.header_rows):
        return file.with_reading(header=row, header_rows=1)
    return None


def header_above_times(table: Table) -> int | None:
    """Return the one row of the header, if the reader took lines of times, which are text, for a part of it."""
    used = table.origin.used if table.origin else None
    if not (used and used.header):
        return None
    if used.header > 1 and not np.isfinite(table.values[0, 1:]).all() and any(map(minutes_in, table.header[1:4])):
        return used.header - 1
    has_lost_lines = (used.header_rows or 1) > 1 and any(_holds_times(table, name) for name in table.columns[1:4])
    return used.header if has_lost_lines else None


def minutes_in(cell: str) -> float | None:
    """Return the minutes in a time such as "3:55", "0:07:30" or "1 h 5 min"; None for any other text."""
    found = _CLOCK.fullmatch(cell) or _SPELLED.fullmatch(cell.casefold())
    if not (found and any(found.groups())):
        return None
    return sum(float(part or 0) * factor for part, factor in zip(found.groups(), (60, 1, 1 / 60), strict=True))


def holds_distances(table: Table, column: str) -> bool:
    """Return whether a column has numbers or times, judged by its first lines."""
    head = np.flatnonzero(table.is_data[:_HEAD])
    has_numbers = not np.isnan(table.numbers(column)[head]).all()
    return has_numbers or any(minutes_in(cell) is not None for cell in names_in(table, column, head))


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
    columns = describe(source).values()
    numeric = [each.name for each in columns if each.numeric or _holds_times(source, each.name)]
    named = [name for name in numeric if distance_words.VALUE.search(words_of(name))]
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


def _holds_times(source: Table, column: str) -> bool:
    cells = filter(None, names_in(source, column, np.flatnonzero(source.is_data[:_HEAD])))
    return any(minutes_in(cell) is not None for cell in cells)


def _pairs(origins: list[str], sites: list[str], numeric: bool) -> tuple[int, bool, int]:
    """Score a column as the sites' names: best if it tells one origin's lines apart, in words, with few names."""
    return len(set(zip(origins, sites, strict=True))), not numeric, -len(set(sites))


def long_routes(source: Table, lines: Ints, columns: tuple[str, ...]) -> Routes:
    """Read a line for each pair, given the columns of the row, the site and the distance."""
    if len(set(columns)) != 3 or len(columns) != 3:
        raise InputError(f"Name three columns, the row, the site and the distance, not {listed(columns)}.")
    origins, rows = _numbered(source, columns[0], lines)
    sites, places = _numbered(source, columns[1], lines)
    check_size(len(origins), len(sites))
    values, unit = read_distances(source, columns[2:], lines)
    given = values[:, 0]
    distances = np.full((len(origins), len(sites)), np.inf)
    distances[rows, places] = given
    if (clashes := np.flatnonzero(distances[rows, places] != given)).size:
        pair = lines[(rows == rows[clashes[0]]) & (places == places[clashes[0]])]
        site = quoted(sites[places[clashes[0]]])
        raise InputError(f"It gives different distances to {site} for {cited(source, pair, columns[0])}.")
    return Routes(origins, sites, distances, columns, unit)


def _numbered(source: Table, column: str, lines: Ints) -> tuple[list[str], Ints]:
    """Return a column's distinct names in order of appearance, and each line's position among them."""
    names = names_in(source, column, lines)
    distinct = list(dict.fromkeys(names))
    found = positions(names, distinct)
    if (found < 0).any():
        raise InputError(f"{quoted(column)} has no name for {cited(source, lines[found < 0], column)}.")
    return distinct, found


def read_distances(source: Table, columns: Sequence[str], lines: Ints) -> tuple[Array, str]:
    """Return these columns' distances (lines, columns), infinite for no route, and "minutes" if they are times."""
    numbers = np.column_stack([source.numbers(column)[lines] for column in columns])
    unit = ""
    for j, column in enumerate(columns):
        worded = lines[np.isnan(numbers[:, j]) & ~source.blank[lines, source.position(column)]]
        cells = names_in(source, column, worded)
        others = {cell: minutes_in(cell) for cell in set(cells) if cell.casefold() not in _NO_ROUTE}
        if strays := [line for line, cell in zip(worded, cells, strict=True) if others.get(cell, 0) is None]:
            raise InputError(f"{quoted(column)} holds {cited(source, strays, column)}, where a distance should be.")
        if (negative := lines[numbers[:, j] < 0]).size:
            remedy = "For no route, leave the cell empty."
            raise InputError(f"{quoted(column)} holds a negative distance: {cited(source, negative, column)}. {remedy}")
        unit = "minutes" if others else unit
    if unit:  # in every cell, as the reader takes "2 h" for the number 2
        for j, column in enumerate(columns):
            cells = names_in(source, column, lines)
            minutes = {cell: minutes_in(cell) for cell in set(cells)}
            times = np.array([minutes[cell] for cell in cells], dtype=float)
            numbers[:, j] = np.where(np.isnan(times), numbers[:, j], times)
    return np.where(np.isnan(numbers), np.inf, numbers), unit
