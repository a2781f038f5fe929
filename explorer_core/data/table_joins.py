"""Reading the tables of candidates, of existing sites and of distances, and joining them to a Dataset."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import label_column
from explorer_core.data.coordinates import check_coordinates, check_not_swapped, find_coordinates, reaches_zero
from explorer_core.data.dataset import Dataset
from explorer_core.data.distance_tables import Routes, distance_table, origins_of, read_routes
from explorer_core.data.name_matching import best_match, matched, names_in, near_miss, positions
from explorer_core.data.own_distances import own_distances
from explorer_core.data.pivot import pivoted
from explorer_core.data.row_amounts import amounts, likely_capacity
from explorer_core.data.row_references import about, cited
from explorer_core.data.site_tables import Sites, open_rows, read_names
from explorer_core.data.transform import Transform
from explorer_core.errors import InputError
from explorer_core.phrases import count, listed, quoted
from explorer_core.readers.file import File
from explorer_core.readers.table import Table, check_size


def with_second_tables(dataset: Dataset) -> Dataset:
    preparation = dataset.preparation
    if preparation.sites_in and (
        preparation.distances or preparation.distance_columns or not preparation.has_distances
    ):
        raise InputError("The side of the sites can be given only for a matrix of distances that is the file itself.")
    if preparation.distances:
        dataset = _with_second_table(dataset, preparation.distances)
    elif preparation.has_distances:
        own = own_distances(pivoted(dataset.table_as_read, preparation.pivot), preparation)
        key = dataset.table.columns[0]
        dataset = replace(dataset, notes=(*dataset.notes, *own.notes))
        dataset = _with_routes(dataset, own.routes, dataset.rows, key, replace(dataset.table, notes=()))
    elif preparation.key or preparation.distance_columns:
        raise InputError("A key and the columns of distances belong to a table of distances: give one too.")
    else:
        for role in ("candidates", "fixed"):  # in this order, as existing sites may be named among the candidates
            if file := getattr(preparation, role):
                with about(file.name):
                    sites, table = _located(dataset, file, role)
                changes: dict[str, Any] = {role: sites, "notes": (*dataset.notes, *_notes(dataset, table, sites))}
                dataset = replace(dataset, **changes, site_tables=dataset.site_tables | {role: (table, sites.points)})
    if preparation.capacity and not dataset.has_capacities:
        raise InputError(f"No table of candidates or existing sites has a column {quoted(preparation.capacity)}.")
    return dataset


def _located(dataset: Dataset, file: File, role: str) -> tuple[Sites, Table]:
    """Read sites that are given by the clustered columns, or else by the names of candidates or of rows."""
    try:
        table = file.read()
        if dataset.coordinates is not None and reaches_zero(dataset.X):  # what looks like radians counts as degrees
            table = table.as_typed
        transform, _ = matched(dataset.kind.site_transform(dataset.transform, table), table, "A site")
    except InputError as lacks_columns:
        known = dataset.named_places
        whose = quoted(dataset.table.name) + (", with the candidates," if dataset.candidates else "")
        table = read_names(file, known.names)
        rows = open_rows(table, role)
        if len(table.columns) > 1 and not best_match(table, rows, known.names)[1]:
            raise lacks_columns from None
        sites = known.taken(_named(table, rows, known.names, whose))
    else:
        sites = _prepared(dataset, transform, table, open_rows(table, role))
    if dataset.preparation.capacity in table.columns:
        sites = replace(sites, capacities=_capacities(table, open_rows(table, role), dataset.preparation.capacity))
    return sites, table


def _capacities(table: Table, rows: Ints, column: str) -> Array:
    """Return the capacity in each of these rows; NaN for an empty cell, which means no limit."""
    given = ~table.blank[rows, table.position(column)]
    capacities = np.full(len(rows), np.nan)
    capacities[given] = amounts(table, column, rows[given], "capacity")
    return capacities


def _notes(dataset: Dataset, table: Table, sites: Sites | None = None) -> list[str]:
    """Return the reader's notes on a second table and, if it is one of `sites`, what became of its capacities."""
    notes = [f"{quoted(table.name)}: {note}" for note in table.notes]
    column = dataset.preparation.capacity
    if sites is None:
        return notes
    if column not in table.columns and (unused := likely_capacity(table)):
        notes.append(f"{quoted(table.name)}: {quoted(unused)} limits no site, as it is not chosen as the capacity.")
    elif column and (without := [sites.names[j] for j in np.flatnonzero(np.isnan(sites.capacities))]):
        notes.append(f"{quoted(table.name)} gives no capacity of its own to {listed(without, 3)}.")
    return notes


def _prepared(dataset: Dataset, transform: Transform, table: Table, rows: Ints) -> Sites:
    values = transform.filled(transform.extract(table)[rows])
    with np.errstate(all="ignore"):
        points = transform.scaled(values)
    if (unfit := ~(np.abs(points) <= limits.MAX_MAGNITUDE)).any():
        columns = listed([transform.features[j].column for j in np.flatnonzero(unfit.any(axis=0))])
        raise InputError(f"There is no usable value in {columns} for {cited(table, rows[unfit.any(axis=1)])}.")
    dataset.kind.check_sites(dataset, table, transform.columns, rows, values)
    label = label_column(table)
    names = names_in(table, label, rows) if label else [""] * len(rows)
    names = [name or f"Site {row + 1} of {table.name}" for name, row in zip(names, rows, strict=True)]
    return Sites.of(names, points, values, dataset.kind)


def _named(table: Table, rows: Ints, known: Sequence[str], whose: str) -> Ints:
    """Return the positions among the `known` places of the sites that this table names. Each must be there once."""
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


def _with_second_table(dataset: Dataset, file: File) -> Dataset:
    """Join a table of distances to the rows, by their names."""
    preparation = dataset.preparation
    with about(file.name):
        source = distance_table(file)
        routes = read_routes(source, preparation.distance_columns, dataset.table, dataset.rows, preparation.key)
        origins, key = origins_of(routes, dataset.table, dataset.rows, preparation.key)
    if routes.columns and (source.header, source.n_rows) == (dataset.table.header, dataset.table.n_rows):
        first = np.sort(np.unique(origins, return_index=True)[1])
        note = f"The rows are the table of distances itself, so each of its {count(len(first), 'place')} counts once."
        dataset = replace(dataset.subset(first, note), rows_are_routes=True)
        origins = origins[first]
    return _with_routes(dataset, routes, origins, key, source)


def _with_routes(dataset: Dataset, routes: Routes, origins: Ints, key: str, source: Table) -> Dataset:
    """Give the rows the distances of these `origins`. With candidates, keep only those and the existing sites."""
    preparation = dataset.preparation
    dataset = replace(dataset, key_column=key, distance_columns=routes.columns, distance_unit=routes.unit)
    coordinates = np.array([routes.coordinates.get(site, (np.nan, np.nan)) for site in routes.sites])
    coordinates[(np.abs(coordinates) > (90, 360)).any(axis=1)] = np.nan
    capacities = np.full(len(routes.sites), np.nan)
    own = positions(routes.sites, names_in(dataset.table, key, dataset.rows))
    if dataset.coordinates is not None and (own >= 0).all():  # the sites are among the rows
        coordinates = dataset.coordinates[own]

    notes = _notes(dataset, source)

    tables: dict[str, tuple[Table, Ints]] = {}

    def listed_in(role: str, file: File) -> Ints:
        """The sites that it names. Their coordinates and capacities are filled in on the way."""
        with about(file.name):
            table = read_names(file, routes.sites)
            rows = open_rows(table, role)
            found = _named(table, rows, routes.sites, quoted(source.name))
            if columns := find_coordinates(table):
                coordinates[found] = _coordinates(table, columns, rows, dataset.coordinates)
            if preparation.capacity in table.columns:
                given = _capacities(table, rows, preparation.capacity)
                capacities[found] = np.where(np.isnan(given), capacities[found], given)
        notes.extend(_notes(dataset, table, every.taken(found)))
        tables[role] = table, found
        return found

    columns = np.arange(len(routes.sites), dtype=float)[:, None]
    every = Sites(tuple(routes.sites), columns, columns, coordinates, capacities)
    offered = (
        listed_in("candidates", preparation.candidates) if preparation.candidates else np.arange(len(routes.sites))
    )
    existing = listed_in("fixed", preparation.fixed) if preparation.fixed else offered[:0]
    kept = np.union1d(offered, existing)
    sites = replace(every.taken(kept), points=columns[: len(kept)], values=columns[: len(kept)])
    check_size(len(origins), len(kept))
    distances = routes.distances[np.ix_(origins, kept)]
    _check_routes(dataset, distances, source)
    return replace(
        dataset,
        distances=distances,
        candidates=sites,
        site_tables={role: (table, columns[kept.searchsorted(found)]) for role, (table, found) in tables.items()},
        fixed=sites.taken(kept.searchsorted(existing)) if len(existing) else None,
        notes=(*dataset.notes, *_route_notes(source, routes, key, distances), *notes),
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
    if routes.unit:
        notes.append("Times such as 3:55 are read as hours and minutes, and given in minutes.")
    if unused := len(routes.sites) - distances.shape[1]:
        notes.append(f"Not among the candidates, so not used: {count(unused, 'site')} of {quoted(source.name)}.")
    if absent := int(np.isinf(distances).sum()):
        notes.append(f"No distance is given, so there is no route, for {absent:,} of {count(distances.size, 'pair')}.")
    return notes
