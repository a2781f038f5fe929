"""Places: tables that are mainly two coordinates, on the globe or on a map's grid."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import default_columns, describe
from explorer_core.data.coordinates import (
    FAILED_LOOKUP,
    are_misnamed,
    check_coordinates,
    check_not_swapped,
    coordinate_columns,
    failed_lookups,
    find_coordinates,
    is_precise,
    likely_coordinates,
    own_columns,
    reaches_zero,
    unnamed_coordinates,
)
from explorer_core.data.kinds.set_up import Options, SetUp
from explorer_core.data.kinds.table import Kind, alters_columns
from explorer_core.data.row_amounts import likely_weight, weight_fault
from explorer_core.data.row_references import cited
from explorer_core.data.transform import Transform
from explorer_core.errors import InputError
from explorer_core.problem import globe
from explorer_core.readers.coordinate_names import DEGREES, PLANE, axis_named, has_word, may_be_size
from explorer_core.readers.table import Table, spread_rows
from explorer_core.spec import Preparation

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset

MILES = "miles"
_SAMPLE = 1000  # rows
_GRID_UNITS = {"m": "m|met(er|re)s?", "km": "km|kilomet(er|re)s?", "ft": "ft|feet|ftus", MILES: "mi|miles"}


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
        found = _asked_columns(table, given) if asked else _evident_columns(table)
        if found is None or (alters_columns(given) and not asked):
            return None
        columns, on_globe = found
        is_swapped = on_globe and "columns" not in given and are_misnamed(table, (columns[0], columns[1]))
        columns = columns[::-1] if is_swapped else columns
        first, second = (table.numbers(name) for name in columns)
        located = table.is_data & ~np.isnan(first + second)
        located[[row for row in given.get("leave_out", ()) if 0 <= row < table.n_rows]] = False
        failed = located & (first == 0) & (second == 0) & on_globe
        rows = np.flatnonzero(located & ~failed)
        weight = given.get("weight", table.weight_column or likely_weight(table, rows))
        if "weight" not in given and weight in given.get("describe_only", ()):
            weight = None
        if not (asked or _is_mainly(table, columns, rows, {weight, given.get("demand")} - {None}, on_globe)):
            return None
        sentence = "These are places" + ("" if on_globe else " on a map's grid")
        sentence += f", weighted by {phrases.quoted(weight)}." if weight else "."
        if is_swapped or (on_globe and columns != find_coordinates(table)):
            sentence += f" {'The names are swapped: ' * is_swapped}{phrases.quoted(columns[0])} is the latitude."
        elif table.added and table.added[0].endswith(" in degrees") and columns == table.added:
            sentence += " They are given in radians."
        if failed.any():
            sentence += f" Left out: {cited(table, np.flatnonzero(failed))}. {FAILED_LOOKUP}."
        if not weight and "weight" not in given and (fault := weight_fault(table, rows)):
            sentence += f" They all count alike. {fault}"
        where = {"distance": "haversine"} if on_globe else {}
        where |= {"kind": self.name} if failed.any() or not on_globe else {}
        return SetUp({**where, "columns": columns, "weight": weight, "objective": "median"}, sentence)

    def matches(self, preparation: Preparation) -> bool:
        if (preparation.kind, preparation.distance) == (self.name, "euclidean"):
            return not {*map(axis_named, preparation.columns or ())} & {*DEGREES}
        return preparation.distance == "haversine"

    def variant(self, preparation: Preparation) -> Kind:
        if preparation.distance != "haversine" and preparation.columns:
            return _GRID
        return _LOOKED_UP if preparation.kind == self.name else self

    def distance(self, preparation: Preparation) -> str:
        return "haversine"

    def unit(self, dataset: "Dataset", asked: str) -> str:
        return MILES if asked == MILES else dataset.metric.unit

    def per_distance(self, unit: str) -> float:
        return 1 / globe.KM_PER_MILE if unit == MILES else 1.0

    def coordinate_columns(self, table: Table, preparation: Preparation) -> tuple[str, ...]:
        return own_coordinates(table, preparation)

    def site_transform(self, transform: Transform, table: Table) -> Transform:
        return transform.renamed(own_columns(table, transform.columns))

    def check_sites(self, dataset: "Dataset", table: Table, columns: tuple[str, ...], rows: Ints, sites: Array) -> None:
        check_coordinates(table, columns, rows, sites)
        if (failed := rows[~sites.any(axis=1)]).size and not reaches_zero(dataset.X):
            raise InputError(f"There is no place for {cited(table, failed)}: {FAILED_LOOKUP}.")
        check_not_swapped(sites, dataset.X)

    def coordinates(self, points: Array) -> Array:
        return points

    def summary(self, dataset: "Dataset") -> str:
        return f"{counted_places(dataset)}, with great-circle distances from {phrases.listed(dataset.names)}."


class LookedUpPlaces(Places):
    """Places on the globe among which (0, 0) stands for a failed look-up, and is set aside."""

    derived_from = ("kind",)

    def derive(self, table: Table, preparation: Preparation) -> Table:
        if not (columns := find_coordinates(table) or unnamed_coordinates(table)):
            return table
        failed, notes = failed_lookups(table, np.column_stack([*map(table.numbers, columns)]), table.is_data)
        aside = dict.fromkeys(np.flatnonzero(failed).tolist(), f"{FAILED_LOOKUP}.")
        return replace(table, aside={**table.aside, **aside}, notes=(*table.notes, *notes))


class GridPlaces(Kind):
    """Places given by an easting and a northing, between which distances are straight lines in their own unit."""

    name = Places.name
    clusters_columns = False
    on_globe = False
    story = "depots"
    basis = "a map's grid"
    given = "eastings and northings"
    units = None

    def unit(self, dataset: "Dataset", asked: str) -> str:
        named = (unit for unit, words in _GRID_UNITS.items() if all(has_word(name, words) for name in dataset.names))
        return asked or next(named, "")

    def coordinate_columns(self, table: Table, preparation: Preparation) -> tuple[str, ...]:
        columns = preparation.columns or ()
        if len(set(columns)) != 2 or not all(describe(table)[name].numeric for name in columns):
            raise InputError("Places on a grid need two columns of numbers: the easting and the northing.")
        if taken := {preparation.weight, preparation.demand}.intersection(columns):
            raise InputError(f"{phrases.quoted(str(taken.pop()))} is a coordinate, and can have no other use.")
        return columns

    def site_transform(self, transform: Transform, table: Table) -> Transform:
        found = None if set(transform.columns) <= set(table.columns) else find_coordinates(table, PLANE)
        own = transform.columns[:: -1 if axis_named(transform.columns[0]) == "northing" else 1]
        return transform.renamed(dict(zip(own, found or own, strict=True)))

    def summary(self, dataset: "Dataset") -> str:
        return f"{counted_places(dataset)}, with straight-line distances from {phrases.listed(dataset.names)}."


_GRID, _LOOKED_UP = GridPlaces(), LookedUpPlaces()


def _evident_columns(table: Table) -> tuple[tuple[str, ...], bool] | None:
    """Return the two columns that are plainly coordinates, and whether they are on the globe; or None."""
    if columns := find_coordinates(table) or likely_coordinates(table, surely=True):
        return columns, True
    if columns := find_coordinates(table, PLANE):  # small numbers under "x coord" may be degrees, or anything
        return (
            (columns, False)
            if not has_word(columns[0], r"\w*coord\w*") or not _are_degrees(table, columns[::-1])
            else None
        )
    return None


def _asked_columns(table: Table, given: Options) -> tuple[tuple[str, ...], bool]:
    """Return the same for a table that the user says is places. Two columns that are unlike degrees are a grid's."""
    distance = given.get("distance")
    if given.get("columns"):
        columns = coordinate_columns(table, given["columns"])
        axes = {*map(axis_named, columns)}
        in_range = _are_degrees(table, columns) or _are_degrees(table, columns[::-1])
        return columns, distance != "euclidean" and bool(
            distance or axes == {*DEGREES} or (in_range and axes != {*PLANE})
        )
    if (evident := _evident_columns(table)) and (evident[1] or not distance):
        return evident
    unnamed = unnamed_coordinates(table)
    if distance == "haversine" or (unnamed and not distance and is_precise(table.numbers(unnamed[0])[:_SAMPLE])):
        return coordinate_columns(table, unnamed), True
    measured = tuple(name for name in default_columns(table) if name not in (given.get("weight"), given.get("demand")))
    xy = tuple(name for axis in "xy" for name in table.columns if name.lower() == axis)
    return coordinate_columns(table, next((pair for pair in (xy, measured) if len(pair) == 2), None)), False


def _are_degrees(table: Table, columns: tuple[str, ...]) -> bool:
    """Return whether most rows that have these two columns are in the range of a latitude and a longitude."""
    sample = np.column_stack([table.numbers(name)[spread_rows(table.n_rows, _SAMPLE)] for name in columns])
    return bool(2 * (np.abs(sample) <= (90, 360)).all(axis=1).sum() > np.isfinite(sample).all(axis=1).sum())


def _is_mainly(table: Table, columns: tuple[str, ...], rows: Ints, amounts: set[str | None], on_globe: bool) -> bool:
    """Return whether these coordinates and the `amounts` outnumber the other measurements, or the file is a map's."""
    if table.origin and table.origin.format in ("geographic", "geojson"):
        return True
    others = {name for name in default_columns(table) if name not in (*columns, *amounts)}
    others -= {name.removesuffix(" in degrees") for name in table.added}
    if on_globe:  # the same places again, on a grid
        others -= {*(find_coordinates(table, PLANE) or ())}
    if len(others) >= len(columns) + len(amounts) or 2 * len(rows) < np.count_nonzero(table.is_data):
        return False
    sample = np.concatenate([table.numbers(name)[rows[spread_rows(len(rows), _SAMPLE)]] for name in columns])
    if any(map(may_be_size, columns)) and not is_precise(sample):
        return False
    return not on_globe or _are_degrees(table, columns)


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
