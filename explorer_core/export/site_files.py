"""The sites as CSV, and the sites and the rows' assignments as GeoJSON (RFC 7946)."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from explorer_core.analysis.describe.coverage_wording import only_covered, uncovered
from explorer_core.analysis.describe.trip_lengths import longest_trips, mean_trips
from explorer_core.arrays import Array
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.site_costs import served_rows
from explorer_core.data.site_tables import CLOSED
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import cluster_names
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import Table, unique_names

Columns = dict[str, np.ndarray]


def sites_csv(places: PlaceDisplay, result: Clustering, names: Sequence[str] | None = None) -> bytes:
    """The sites stand in the file's own columns, so that this table can be given back as the existing sites."""
    from explorer_core.export.csv_file import csv_pieces

    dataset = places.dataset
    facts = _site_facts(places, result, names)
    own: Columns = {}
    if dataset.distances is None or places.has_map:
        own = dict(zip(dataset.names, places.site_coordinates(dataset.sites_in_units(result)).T, strict=True))
        if closed := places.costs.closed_sites(result):
            more = closed.values if dataset.distances is None else places.site_coordinates(closed.points)
            own = {name: np.r_[own[name], cells] for name, cells in zip(own, more.T, strict=True)}
    titles = unique_names([*own, *facts])[len(own) :]
    columns = dict(zip(titles, facts.values(), strict=True)) | own
    return b"".join(csv_pieces(Table.from_frame(columns, "sites"), {}))


def sites_geojson(places: PlaceDisplay, result: Clustering, names: Sequence[str] | None = None) -> Iterator[bytes]:
    check_has_map(places)
    closed = places.costs.closed_sites(result)
    sites = np.concatenate([result.sites, closed.points]) if closed else result.sites
    return _collection(places.site_coordinates(sites), _site_facts(places, result, names))


def assignments_geojson(
    places: PlaceDisplay, result: Clustering, names: Sequence[str] | None = None
) -> Iterator[bytes]:
    """A point for each clustered row."""
    check_has_map(places)
    dataset = places.dataset
    facts: Columns = {"name": _texts(dataset.names_of_rows(dataset.rows)), "row": dataset.rows + 1}
    for title, cells in _identities(places, result, names).items():
        facts[title] = np.array([*cells.tolist(), None], dtype=object)[
            result.labels
        ]  # null for an outlier, whose label is −1
    if len(result.outlier_rows):
        facts |= {"outlier": result.labels < 0, "nearest_cluster": result.nearest_labels + 1}
    facts[_in_unit("distance", places)] = result.distances * places.per_distance
    if result.problem.radius is not None:
        facts["covered"] = ~uncovered(result)
    amounts = {"weight": dataset.weights, "demand": dataset.demand}
    facts |= {title: cells for title, cells in amounts.items() if cells is not None}
    return _collection(dataset.values, facts)


def check_has_map(places: PlaceDisplay) -> None:
    if not places.has_map:
        raise InputError("GeoJSON needs the latitude and longitude of every row and site: write CSV instead.")


def _identities(places: PlaceDisplay, result: Clustering, names: Sequence[str] | None) -> Columns:
    columns: Columns = {"cluster": np.arange(1, result.k + 1)}
    sites = tuple(places.site_names(result)) if places.names_sites else ()
    if sites:
        columns["site"] = _texts(sites)
    if (given := cluster_names(result.k, names)) not in (cluster_names(result.k), sites):
        columns["cluster_name"] = _texts(given)
    return columns


def _site_facts(places: PlaceDisplay, result: Clustering, names: Sequence[str] | None) -> Columns:
    columns = _identities(places, result, names)
    costs = places.costs
    if result.problem.fixed_count or costs.existing_count:
        columns["status"] = _texts(costs.statuses(result))
    columns |= {"rows": result.sizes, "load": result.loads}
    if np.isfinite(result.capacities).any():
        columns["capacity"] = np.where(np.isfinite(result.capacities), result.capacities, np.nan)
    if result.problem.radius is not None:  # the distances are then those of the rows that are covered
        result = only_covered(result)
        columns["covered"] = result.loads
    columns[_in_unit("mean_distance", places)] = mean_trips(result) * places.per_distance
    columns[_in_unit("longest_distance", places)] = longest_trips(result) * places.per_distance
    if costs.options.has_costs:
        served = served_rows(result)
        own = (served[result.labels[served] == j] for j in range(result.k))
        columns["site_cost"] = costs.of_sites(result)
        columns["transport_cost"] = np.array([costs.transport(result.distances, rows) for rows in own])
    if closed := costs.closed_sites(result):  # these come last, with a name and a status alone
        known = {"site": closed.names, "status": [CLOSED] * len(closed)}
        for title, cells in columns.items():
            blank = [""] * len(closed) if cells.dtype == object else [np.nan] * len(closed)
            columns[title] = np.array(
                [*cells, *known.get(title, blank)], dtype=object if cells.dtype == object else float
            )
    return columns


def _collection(coordinates: Array, properties: Mapping[str, np.ndarray]) -> Iterator[bytes]:
    """A feature a line."""
    yield b'{"type": "FeatureCollection", "features": ['
    rows = zip(coordinates.tolist(), *(cells.tolist() for cells in properties.values()), strict=True)
    for i, ((latitude, longitude), *cells) in enumerate(rows):
        point = {"type": "Point", "coordinates": [longitude - 360 if longitude > 180 else longitude, latitude]}
        own = dict(zip(properties, map(_finite, cells), strict=True))
        feature = json.dumps({"type": "Feature", "geometry": point, "properties": own})
        yield f"{',' if i else ''}\n{feature}".encode()
    yield b"\n]}\n"


def _finite(cell: Any) -> Any:
    """JSON has no NaN and no infinity."""
    return None if isinstance(cell, float) and not np.isfinite(cell) else cell


def _in_unit(title: str, places: PlaceDisplay) -> str:
    return "_".join([title, *places.unit.split()])


def _texts(texts: Sequence[str]) -> np.ndarray:
    return np.array(texts, dtype=object)
