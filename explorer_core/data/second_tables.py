"""The tables of candidates, of existing sites and of distances, joined to the rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.data.amounts import amounts
from explorer_core.data.citing import about, cited
from explorer_core.data.columns import label_column
from explorer_core.data.coordinates import check_coordinates, check_not_swapped, find_coordinates
from explorer_core.data.dataset import Dataset
from explorer_core.data.matching import best_match, matched, names_in, near_miss, positions
from explorer_core.data.routes import Routes, distance_table, origins_of, read_routes
from explorer_core.data.sites import Sites
from explorer_core.data.transform import Transform
from explorer_core.errors import InputError
from explorer_core.phrases import count, listed, quoted
from explorer_core.readers.file import File
from explorer_core.readers.table import Table, check_size


def with_second_tables(dataset: Dataset) -> Dataset:
    choices = dataset.choices
    candidates = _read(choices.candidates, File.read)
    fixed = _read(choices.fixed, File.read)
    distances = _read(choices.distances, distance_table)
    if distances:
        dataset = _with_distances(dataset, distances, candidates, fixed)
    elif choices.key or choices.distance_columns:
        raise InputError("A key and the columns of distances belong to a table of distances: give one too.")
    else:
        dataset = replace(dataset, candidates=_located(dataset, candidates) if candidates else None)
        dataset = replace(dataset, fixed=_located(dataset, fixed) if fixed else None)
    if choices.capacity and not dataset.has_capacities:
        raise InputError(f"No table of candidates or existing sites has a column {quoted(choices.capacity)}.")
    tables = filter(None, (candidates, fixed, distances))
    notes = [f"{quoted(table.name)}: {note}" for table in tables for note in table.notes]
    if candidates and fixed and dataset.has_capacities:
        without = (table for table in (candidates, fixed) if choices.capacity not in table.columns)
        notes += [f"{quoted(table.name)} gives its sites no capacities of their own." for table in without]
    return replace(dataset, notes=(*dataset.notes, *notes))


def _read(file: File | None, read: Callable[[File], Table]) -> Table | None:
    if file is None:
        return None
    with about(file.name):
        return read(file)


def _located(dataset: Dataset, table: Table) -> Sites:
    """Sites given by the columns that are clustered, or else by the names of candidates or of rows."""
    rows = np.flatnonzero(table.is_data)
    transform = dataset.transform
    found = find_coordinates(table) if dataset.distance == "haversine" else None
    if found and not set(transform.columns) <= set(table.columns):
        transform = transform.renamed(dict(zip(transform.columns, found, strict=True)))
    with about(table.name):
        try:
            transform, _ = matched(transform, table, "A site")
        except InputError:
            known = dataset.candidates or dataset.rows_as_sites()
            if not best_match(table, rows, known.names)[1]:
                raise
            whose = "The table of candidates" if dataset.candidates else quoted(dataset.table.name)
            sites = known.taken(_named(table, rows, known.names, whose))
        else:
            sites = _prepared(dataset, transform, table, rows)
        if dataset.choices.capacity in table.columns:
            return replace(sites, capacities=amounts(table, dataset.choices.capacity, rows, "capacity"))
    return sites


def _prepared(dataset: Dataset, transform: Transform, table: Table, rows: Ints) -> Sites:
    values = transform.filled(transform.extract(table)[rows])
    with np.errstate(all="ignore"):
        points = transform.scaled(values)
    if (unfit := ~(np.abs(points) <= limits.MAX_MAGNITUDE)).any():
        columns = listed([transform.features[j].column for j in np.flatnonzero(unfit.any(axis=0))])
        raise InputError(f"There is no usable value in {columns} for {cited(table, rows[unfit.any(axis=1)])}.")
    on_globe = dataset.distance == "haversine"
    if on_globe:
        check_coordinates(table, transform.columns, rows, values)
        check_not_swapped(values, dataset.X)
    label = label_column(table)
    names = names_in(table, label, rows) if label else [""] * len(rows)
    names = [name or f"Site {row + 1} of {table.name}" for name, row in zip(names, rows, strict=True)]
    return Sites.of(names, points, values, on_globe)


def _named(table: Table, rows: Ints, known: Sequence[str], whose: str) -> Ints:
    """Where the sites that this table names are among the `known` ones. Each must be there once."""
    column, _ = best_match(table, rows, known)
    names = names_in(table, column, rows)
    found = positions(names, known)
    if (absent := np.flatnonzero(found < 0)).size:
        raise InputError(f"{whose} has no {cited(table, rows[absent], column)}. {near_miss(names[absent[0]], known)}")
    if (twice := np.bincount(found)[found] > 1).any():
        raise InputError(f"A site is listed twice: {cited(table, rows[twice], column)}.")
    uses = Counter(known)
    if shared := [row for row, j in zip(rows, found, strict=True) if uses[known[j]] > 1]:
        raise InputError(f"{whose} has several places called {cited(table, shared, column)}: give coordinates.")
    return found


def _with_distances(dataset: Dataset, source: Table, candidates: Table | None, fixed: Table | None) -> Dataset:
    """A table of candidates keeps only the sites that it names, beside those that exist."""
    choices = dataset.choices
    with about(source.name):
        routes = read_routes(source, choices.distance_columns, dataset.table, dataset.rows, choices.key)
        origins, key = origins_of(routes, dataset.table, dataset.rows, choices.key)
    dataset = replace(dataset, key_column=key, distance_columns=routes.columns)
    if routes.columns and (source.header, source.n_rows) == (dataset.table.header, dataset.table.n_rows):
        first = np.sort(np.unique(origins, return_index=True)[1])
        dataset = _only(dataset, first)
        origins = origins[first]
    coordinates = np.full((len(routes.sites), 2), np.nan)
    capacities = np.full(len(routes.sites), np.nan)
    own = positions(routes.sites, names_in(dataset.table, key, dataset.rows))
    if dataset.coordinates is not None and (own >= 0).all():  # the sites are among the rows
        coordinates = dataset.coordinates[own]

    def listed_in(table: Table) -> Ints:
        """The sites that it names. Their coordinates and capacities are filled in on the way."""
        rows = np.flatnonzero(table.is_data)
        with about(table.name):
            found = _named(table, rows, routes.sites, quoted(source.name))
            if columns := find_coordinates(table):
                coordinates[found] = _coordinates(table, columns, rows, dataset.coordinates)
            if choices.capacity in table.columns:
                capacities[found] = amounts(table, choices.capacity, rows, "capacity")
        return found

    offered = listed_in(candidates) if candidates else np.arange(len(routes.sites))
    existing = listed_in(fixed) if fixed else offered[:0]
    kept = np.union1d(offered, existing)
    numbers = np.arange(len(kept), dtype=float)[:, None]
    sites = Sites(tuple(routes.sites[j] for j in kept), numbers, numbers, coordinates[kept], capacities[kept])
    check_size(len(origins), len(kept))
    distances = routes.distances[np.ix_(origins, kept)]
    _check_routes(dataset, distances, source)
    return replace(
        dataset,
        distances=distances,
        candidates=sites,
        fixed=sites.taken(kept.searchsorted(existing)) if len(existing) else None,
        notes=(*dataset.notes, *_route_notes(source, routes, key, distances)),
    )


def _only(dataset: Dataset, first: Ints) -> Dataset:
    """A long table of distances may be its own table of rows. A place then counts once, as on its `first` line."""
    weights, demand = (None if values is None else values[first] for values in (dataset.weights, dataset.demand))
    note = f"The rows are the table of distances itself, so each of its {count(len(first), 'place')} counts once."
    return replace(
        dataset,
        X=dataset.X[first],
        values=dataset.values[first],
        rows=dataset.rows[first],
        weights=weights,
        demand=demand,
        notes=(*dataset.notes, note),
    )


def _coordinates(table: Table, columns: tuple[str, ...], rows: Ints, of_rows: Array | None) -> Array:
    degrees = np.column_stack([table.numbers(name)[rows] for name in columns])
    check_coordinates(table, columns, rows, degrees)
    if of_rows is not None and not np.isnan(degrees).any():
        check_not_swapped(degrees, of_rows)
    return degrees


def _check_routes(dataset: Dataset, distances: Array, source: Table) -> None:
    stranded = np.isinf(distances).all(axis=1)
    if dataset.weights is not None:
        stranded &= dataset.weights > 0
    if stranded.any():
        places = cited(dataset.table, dataset.rows[stranded], dataset.key_column)
        raise InputError(
            f"{quoted(source.name)} has no route to any site from {places}. Add one, or leave the row out."
        )


def _route_notes(source: Table, routes: Routes, key: str, distances: Array) -> list[str]:
    layout = "a matrix"
    if routes.columns:
        row, site, distance = map(quoted, routes.columns)
        layout = f"{distance} from {row} to {site}"
    sites = count(distances.shape[1], "site")
    notes = [f"Distances to {sites} come from {quoted(source.name)}, as {layout}. {quoted(key)} names the rows."]
    if unused := len(routes.sites) - distances.shape[1]:
        notes.append(f"Not among the candidates, so not used: {count(unused, 'site')} of {quoted(source.name)}.")
    if absent := int(np.isinf(distances).sum()):
        notes.append(f"No distance is given, so there is no route, for {absent:,} of {count(distances.size, 'pair')}.")
    return notes
