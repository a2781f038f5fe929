"""Places on the globe: tables that are mainly a latitude and a longitude."""

from typing import TYPE_CHECKING

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import default_columns, describe, words_of
from explorer_core.data.coordinates import (
    are_misnamed,
    check_coordinates,
    check_not_swapped,
    coordinate_columns,
    find_coordinates,
)
from explorer_core.data.kinds.set_up import Options, SetUp
from explorer_core.data.kinds.table import Kind
from explorer_core.data.row_amounts import likely_weight, weight_fault
from explorer_core.data.transform import Transform
from explorer_core.errors import InputError
from explorer_core.problem import globe
from explorer_core.readers.table import Table, spread_rows
from explorer_core.spec import Preparation

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset

MILES = "miles"
_SAMPLE = 1000  # rows
_ALSO_SIZES = {"breite", "länge"}  # a width and a length too


class Places(Kind):
    """Places on the globe, given by a latitude and a longitude."""

    name = "places"
    clusters_columns = False
    picture = "places"
    story = "depots"
    basis = "the globe"
    given = "latitude and longitude"
    units = ("km", MILES)
    max_near = 50  # km

    def recognise(self, table: Table, given: Options, asked: bool) -> SetUp | None:
        columns = coordinate_columns(table, given.get("columns")) if asked else find_coordinates(table)
        if columns is None or not (asked or fits_places(given)):
            return None
        is_swapped = "columns" not in given and are_misnamed(table, (columns[0], columns[1]))
        columns = columns[::-1] if is_swapped else columns
        located = table.is_data & ~np.isnan(table.numbers(columns[0]) + table.numbers(columns[1]))
        located[[row for row in given.get("leave_out", ()) if 0 <= row < table.n_rows]] = False
        rows = np.flatnonzero(located)
        weight = given.get("weight", table.weight_column or likely_weight(table, rows))
        if "weight" not in given and weight in given.get("describe_only", ()):
            weight = None
        if not (asked or _is_mainly(table, columns, rows, {weight, given.get("demand")} - {None})):
            return None
        sentence = "These are places" + (f", weighted by {phrases.quoted(weight)}." if weight else ".")
        if is_swapped:
            sentence += f" The names are swapped: {phrases.quoted(columns[0])} is the latitude."
        if not weight and "weight" not in given and (fault := weight_fault(table, rows)):
            sentence += f" They all count alike. {fault}"
        return SetUp({"distance": "haversine", "columns": columns, "weight": weight, "objective": "median"}, sentence)

    def matches(self, preparation: Preparation) -> bool:
        return preparation.distance == "haversine"

    def unit(self, dataset: "Dataset", asked: str) -> str:
        return MILES if asked == MILES else dataset.metric.unit

    def per_distance(self, unit: str) -> float:
        return 1 / globe.KM_PER_MILE if unit == MILES else 1.0

    def coordinate_columns(self, table: Table, preparation: Preparation) -> tuple[str, ...]:
        return own_coordinates(table, preparation)

    def site_transform(self, transform: Transform, table: Table) -> Transform:
        found = find_coordinates(table)
        if not found or set(transform.columns) <= set(table.columns):
            return transform
        return transform.renamed(dict(zip(transform.columns, found, strict=True)))

    def check_sites(self, dataset: "Dataset", table: Table, columns: tuple[str, ...], rows: Ints, sites: Array) -> None:
        check_coordinates(table, columns, rows, sites)
        check_not_swapped(sites, dataset.X)

    def coordinates(self, points: Array) -> Array:
        return points

    def summary(self, dataset: "Dataset") -> str:
        return f"{counted_places(dataset)}, with great-circle distances from {phrases.listed(dataset.names)}."


def fits_places(given: Options) -> bool:
    """Return whether the user's options leave distances as they are: none of them is about clustering columns."""
    of_columns = ("log", "categories", "orders", "answers", "column_weights", "pivot")
    is_scaled = given.get("scale", "auto") not in ("auto", "none")
    return not (is_scaled or given.get("missing", "drop") != "drop" or any(map(given.get, of_columns)))


def _is_mainly(table: Table, columns: tuple[str, ...], rows: Ints, amounts: set[str | None]) -> bool:
    """Return whether these columns hold degrees, and with the `amounts` outnumber the table's other measurements."""
    others = set(default_columns(table)) - {*columns, *amounts}
    if len(others) >= len(columns) + len(amounts) or 2 * len(rows) < np.count_nonzero(table.is_data):
        return False
    degrees = np.column_stack([table.numbers(name)[rows[spread_rows(len(rows), _SAMPLE)]] for name in columns])
    if _ALSO_SIZES.intersection(words_of(" ".join(columns)).split()) and (degrees == degrees.round(2)).all():
        return False
    return bool((np.abs(degrees) <= (90, 360)).all(axis=1).mean() > 0.5)


def own_coordinates(table: Table, preparation: Preparation) -> tuple[str, ...]:
    """Return the coordinate columns, given or found, having checked that they are numbers with no other use."""
    columns = coordinate_columns(table, preparation.columns)
    if taken := {preparation.weight, preparation.demand, *preparation.describe_only}.intersection(columns):
        raise InputError(f"{phrases.quoted(str(taken.pop()))} is a coordinate, and can have no other use.")
    if words := [phrases.quoted(name) for name in columns if not describe(table)[name].numeric]:
        raise InputError(f"Coordinates must be numbers, in degrees such as 37.77, but {words[0]} holds none.")
    return columns


def counted_places(dataset: "Dataset") -> str:
    """Return words such as "12 places, weighted by “pop”"."""
    weight = dataset.preparation.weight
    return phrases.count(len(dataset.rows), "place") + (f", weighted by {phrases.quoted(weight)}" if weight else "")
