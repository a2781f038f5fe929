"""A table of distances that is given alone, read as a table of its places and their `Routes`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Ints
from explorer_core.data import distance_words
from explorer_core.data.columns import describe, words_of
from explorer_core.data.distance_tables import Routes, coordinates_beside, holds_distances, long_routes, read_distances
from explorer_core.data.name_matching import names_in, positions
from explorer_core.data.row_amounts import likely_weight
from explorer_core.data.row_references import cited
from explorer_core.data.table_cache import cached_per_table
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.readers.table import Table, check_size, unique_names
from explorer_core.spec import Preparation

MOST_BESIDE = 6  # columns of a square matrix that are no place, such as a name, a region and a population
_MOST_LABELS = 3  # first columns, among which one names the lines


@dataclass(frozen=True, eq=False)
class OwnDistances:
    """`places` has a row for each of the `routes`' origins: its name first, then what else the file says of it.

    `shared` counts the places that stand on both sides of the table.
    """

    places: Table
    routes: Routes
    shared: int
    notes: tuple[str, ...]


def own_distances(table: Table, preparation: Preparation) -> OwnDistances:
    """Read a table as a long one if `distance_columns` are given, and else as a matrix, or raise an InputError."""
    if preparation.distance_columns:
        return _from_pairs(table, preparation.distance_columns)
    amounts = frozenset(filter(None, (preparation.weight, preparation.demand)))
    return _from_matrix(table, preparation.sites_in == "rows", amounts)


@cached_per_table(only_latest=True)
def _from_pairs(table: Table, columns: tuple[str, ...]) -> OwnDistances:
    lines = np.flatnonzero(table.is_data)
    routes = long_routes(table, lines, columns)
    owners = positions(names_in(table, columns[0], lines), routes.origins)
    first = lines[np.unique(owners, return_index=True)[1]]
    routes, shared, notes = _completed(routes)

    def is_of_the_place(name: str) -> bool:
        cells = table.text(name, lines)
        return bool((cells == table.text(name, first)[owners]).all())

    others = [name for name in table.columns if name not in columns and is_of_the_place(name)]
    places = _places(table, columns[0], routes.origins, others, first, lines, owners)
    return OwnDistances(places, routes, shared, notes)


@cached_per_table(only_latest=True)
def _from_matrix(table: Table, flip: bool, amounts: frozenset[str]) -> OwnDistances:
    lines = np.flatnonzero(table.is_data)
    label, titles = _label_and_titles(table, lines)
    names = names_in(table, label, lines) if label else []
    if label and (unfit := positions(names, names) != np.arange(len(names))).any():
        raise InputError(
            f"Each line of a matrix needs a name of its own in {quoted(label)}: {cited(table, lines[unfit], label)}."
        )
    candidates = [name for name in table.columns if name != label]
    named = [name for name, i in zip(candidates, positions(map(titles.get, candidates), names), strict=True) if i >= 0]  # type: ignore[arg-type]
    beside = {*amounts, *coordinates_beside(table, names)}
    if (weight := likely_weight(table, lines)) and not distance_words.SITE.search(words_of(weight)):
        beside.add(weight)
    sites = [name for name in candidates if name in named or (name not in beside and _is_site(table, name))]
    if len(named) == len(lines) and len(sites) - len(named) <= min(MOST_BESIDE, len(lines) // 3):
        sites = named
    if not sites:
        raise InputError("A matrix has a column of distances for each site, but this table has none.")
    matrix, unit = read_distances(table, sites, lines)
    diagonal = np.diagonal(matrix)
    is_square = len(sites) == len(lines) and bool(((diagonal == 0) | np.isinf(diagonal)).all())
    across = [titles[name] or f"Place {j}" for j, name in enumerate(sites, 1)]
    if not label:
        names = across if is_square else [f"Row {line + 1}" for line in lines]
    elif is_square and len(named) < len(sites):  # the same places under other names, or with none, across the top
        across = names
    routes = Routes(names, across, matrix, (), unit)
    others = [name for name in candidates if name not in set(sites)] if len(sites) < len(candidates) else []
    if located := coordinates_beside(table, names):
        degrees = np.column_stack([table.numbers(name)[lines] for name in located])
        routes = replace(routes, coordinates=dict(zip(names, degrees, strict=True)))
    routes, shared, notes = _completed(routes.flipped if flip else routes)
    title = label if label and table.header[table.position(label)] and titles[label] else "place"
    owners = positions(names, routes.origins)
    if not flip:
        return OwnDistances(_places(table, title, routes.origins, others, lines, lines, owners), routes, shared, notes)
    if len(routes.origins) == len(lines) == shared:
        places = _places(table, title, routes.origins, others, lines[np.argsort(owners)], lines, owners)
    else:  # the lines are sites, so the places are given back in their stead
        places = replace(_places(table, "place", routes.origins, [], lines[:0], lines, owners), owners=None)
    return OwnDistances(places, routes, shared, notes)


def _label_and_titles(table: Table, lines: Ints) -> tuple[str | None, dict[str, str]]:
    """Return the column that names a matrix's lines, if any, and each column's title; "" for none."""
    columns = table.columns
    titles = {name: name if typed else "" for name, typed in zip(columns, table.header, strict=True)}
    first = columns[:_MOST_LABELS]
    if not titles[columns[-1]] and names_in(table, columns[0], lines) == list(columns[:-1]):
        return columns[0], dict(zip(columns, ("", *columns[:-1]), strict=True))  # R writes no corner cell
    worded = [name for name in first if not holds_distances(table, name) and _is_filled(table, name)]
    for name in first if len(columns) > len(lines) else worded:
        cells = names_in(table, name, lines)
        if len(set(cells)) == len(cells) and 2 * (positions(cells, columns) >= 0).sum() > min(len(lines), len(columns)):
            return name, titles
    has_corner = not titles[columns[0]] and (any(table.header) or len(columns) == len(lines) + 1)
    is_id = (
        any(table.header) and len(columns) != len(lines) and describe(table)[columns[0]].kind in ("id", "row number")
    )
    return next(iter(worded), columns[0] if has_corner or is_id else None), titles


def _is_filled(table: Table, column: str) -> bool:
    return not table.blank[table.is_data, table.position(column)].any()


def _is_site(table: Table, column: str) -> bool:
    """Return whether a column holds distances. That of a triangle's last place may hold none."""
    return holds_distances(table, column) or (not _is_filled(table, column) and describe(table)[column].kind == "empty")


def _completed(routes: Routes) -> tuple[Routes, int, tuple[str, ...]]:
    """Fill in what goes without saying if places stand on both sides: 0 to itself, and the other half of a triangle.

    Return the count of such places too, and notes. Names that merely coincide, as IDs do, show in distances above 0.
    """
    found = positions(routes.sites, routes.origins)
    both = np.flatnonzero(found >= 0)
    to_itself = routes.distances[found[both], both]
    if len(both) < 2 or not ((to_itself == 0) | np.isinf(to_itself)).all():
        return routes, 0, ()
    distances = routes.distances.copy()
    distances[found[both], both] = 0
    if len(both) >= max(distances.shape) - 1:  # a triangle lacks one place on each side
        names = [*routes.origins, *(routes.sites[j] for j in np.flatnonzero(found < 0).tolist())]
        check_size(len(names), len(names))
        square = np.full((len(names), len(names)), np.inf)
        square[: len(routes.origins), positions(routes.sites, names)] = distances
        np.fill_diagonal(square, 0)
        given = np.isfinite(square) & (square > 0)  # some programs fill the other half with 0
        if not (given & given.T).any():
            square = np.where(given, square, np.where(given.T, square.T, np.minimum(square, square.T)))
            note = "Each pair is given one way only, so the way back counts the same."
            return replace(routes, origins=names, sites=names, distances=square), len(names), (note,)
    return replace(routes, distances=distances), len(both), ()


def _places(
    table: Table, title: str, names: Sequence[str], others: list[str], rows: Ints, lines: Ints, owners: Ints
) -> Table:
    """Return a table of these names, and of the `others` columns in the table's `rows`. Further places have none."""
    n, known, columns = len(names), len(rows), [table.position(name) for name in others]
    values, blank = np.full((n, 1 + len(others)), np.nan, order="F"), np.ones((n, 1 + len(others)), bool, order="F")
    block = np.ix_(rows, np.array(columns, dtype=np.intp))
    values[:known, 1:], blank[:known, 1:] = table.values[block], table.blank[block]
    blank[:, 0] = False
    cells = [names, *([*table.text(name, rows), *[""] * (n - known)] for name in others)]
    of_row = np.full(table.n_rows, -1)
    of_row[lines] = owners
    header = unique_names([title, *others])
    texts = tuple(np.array(column, dtype=object) for column in cells)
    return Table(table.name, header, texts, values, blank, table.key, table.notes, origin=table.origin, owners=of_row)
