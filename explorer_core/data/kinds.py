"""The kinds of data, in one table: `KINDS`. Other code asks `dataset.kind`, and never compares its name."""

import re
from typing import TYPE_CHECKING, Literal

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe, words_of
from explorer_core.data.coordinates import check_coordinates, check_not_swapped, coordinate_columns, find_coordinates
from explorer_core.data.transform import Transform
from explorer_core.errors import InputError
from explorer_core.problem import globe
from explorer_core.readers.table import Table

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset
    from explorer_core.spec import Preparation

MILES = "miles"
_UNITS = {
    "km": "km|kilomet(er|re)s",
    MILES: "mi|miles",
    "m": "m|met(er|re)s",
    "minutes": "min|mins|minutes",
    "seconds": "s|sec|seconds",
    "hours": "h|hours",
}


class Kind:
    """A plain table, whose columns are scaled to make a distance. Every other kind overrides what differs from it.

    A kind has no state. It says how a table's rows are prepared, named, measured and drawn.
    """

    name = "table"
    clusters_columns = True  # the user's columns make the distance, so they are scaled, inspected and profiled
    picture: Literal["scatter", "places"] = "scatter"  # on a plane through the columns, or as a map or a layout
    story = "segments"  # chooses the wording of results, and the parts of the report and the slides
    basis = ""  # completes "k-median on …", if the columns do not
    given = ""  # and "With …, distances are taken as they are"
    travel = "as the crow flies, not by road"  # completes "This is about trips alone, …"
    units: tuple[str, ...] | None = ()  # those that distances can be shown in; None if the user may name any
    max_near = np.inf  # a site farther than this from a row is not called "near" it

    def matches(self, preparation: "Preparation") -> bool:
        """Return whether these options set a table up as this kind. The last kind in `KINDS` that matches is used."""
        return True

    def distance(self, preparation: "Preparation") -> str:
        """Return the name of the metric."""
        return preparation.distance

    def unit(self, dataset: "Dataset", asked: str) -> str:
        """Return the unit in which distances are shown, given the one that the user `asked` for; "" for none."""
        return ""

    def per_distance(self, unit: str) -> float:
        """Return the factor from a problem's distances to this unit."""
        return 1.0

    def coordinate_columns(self, table: Table, preparation: "Preparation") -> tuple[str, ...]:
        """Return the columns of the latitude and the longitude, or () if the rows are not on a map."""
        return ()

    def site_transform(self, transform: Transform, table: Table) -> Transform:
        """Return the rows' transform for a table of sites, which may have its own names for the columns."""
        return transform

    def check_sites(self, dataset: "Dataset", table: Table, columns: tuple[str, ...], rows: Ints, sites: Array) -> None:
        """Raise an InputError if the `sites` read from these rows and columns cannot serve the dataset's rows."""

    def coordinates(self, points: Array) -> Array:
        """Return the latitudes and longitudes (m, 2) that points in the user's units stand for; NaN if none."""
        return np.full((len(points), 2), np.nan)

    def site_coordinates(self, dataset: "Dataset", sites: Array) -> Array:
        """Return the latitudes and longitudes (k, 2) of a problem's sites, for a dataset that has a map."""
        return sites

    def summary(self, dataset: "Dataset") -> str:
        """Return a sentence on how the file was understood, or "" if the columns' shares say it better."""
        return ""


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

    def matches(self, preparation: "Preparation") -> bool:
        return preparation.distance == "haversine"

    def unit(self, dataset: "Dataset", asked: str) -> str:
        return MILES if asked == MILES else dataset.metric.unit

    def per_distance(self, unit: str) -> float:
        return 1 / globe.KM_PER_MILE if unit == MILES else 1.0

    def coordinate_columns(self, table: Table, preparation: "Preparation") -> tuple[str, ...]:
        return _own_coordinates(table, preparation)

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
        return f"{_places(dataset)}, with great-circle distances from {phrases.listed(dataset.names)}."


class Distances(Kind):
    """Places whose distances to the candidate sites come from a second table. Coordinates serve only the map."""

    name = "distances"
    clusters_columns = False
    picture = "places"
    story = "depots"
    basis = given = "a table of distances"
    travel = "as your table gives them"
    units = None

    def matches(self, preparation: "Preparation") -> bool:
        return preparation.distances is not None

    def distance(self, preparation: "Preparation") -> str:
        return "precomputed"

    def coordinate_columns(self, table: Table, preparation: "Preparation") -> tuple[str, ...]:
        if preparation.columns is not None:
            return _own_coordinates(table, preparation)
        found = find_coordinates(table) or ()  # none are needed, so these count only if every row has them
        return () if any(np.isnan(table.numbers(name)[table.is_data]).any() for name in found) else found

    def unit(self, dataset: "Dataset", asked: str) -> str:
        title = words_of("".join(dataset.distance_columns[2:]))
        named = (unit for unit, pattern in _UNITS.items() if re.search(f"(^| )({pattern})$", title))
        return asked or next(named, "")

    def site_coordinates(self, dataset: "Dataset", sites: Array) -> Array:
        assert dataset.candidates
        return dataset.candidates.coordinates[sites[:, 0].astype(np.intp)]

    def summary(self, dataset: "Dataset") -> str:
        assert dataset.candidates
        assert dataset.preparation.distances
        sites, file = phrases.count(len(dataset.candidates), "site"), dataset.preparation.distances.name
        return f"{_places(dataset)}, with distances to {sites} from {phrases.quoted(file)}."


KINDS = {each.name: each() for each in (Kind, Places, Distances)}


def kind_of(preparation: "Preparation") -> Kind:
    """Return the kind of data that these options set a table up as."""
    return next(kind for kind in reversed(KINDS.values()) if kind.matches(preparation))


def _own_coordinates(table: Table, preparation: "Preparation") -> tuple[str, ...]:
    """Return the coordinate columns, given or found, having checked that they are numbers with no other use."""
    columns = coordinate_columns(table, preparation.columns)
    if taken := {preparation.weight, preparation.demand, *preparation.describe_only}.intersection(columns):
        raise InputError(f"{phrases.quoted(str(taken.pop()))} is a coordinate, and can have no other use.")
    if words := [phrases.quoted(name) for name in columns if not describe(table)[name].numeric]:
        raise InputError(f"Coordinates must be numbers, in degrees such as 37.77, but {words[0]} holds none.")
    return columns


def _places(dataset: "Dataset") -> str:
    weight = dataset.preparation.weight
    return phrases.count(len(dataset.rows), "place") + (f", weighted by {phrases.quoted(weight)}" if weight else "")
