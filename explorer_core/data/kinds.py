"""The kinds of data, in one table: `KINDS`. Other code asks `dataset.kind`, and never compares its name."""

import re
from typing import TYPE_CHECKING, Literal

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data.columns import words_of
from explorer_core.problem import globe

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset, Preparation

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
    units = ("km", MILES)
    max_near = 50  # km

    def matches(self, preparation: "Preparation") -> bool:
        return preparation.distance == "haversine"

    def unit(self, dataset: "Dataset", asked: str) -> str:
        return MILES if asked == MILES else "km"

    def per_distance(self, unit: str) -> float:
        return 1 / globe.KM_PER_MILE if unit == MILES else 1.0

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
    travel = "as your table gives them"
    units = None

    def matches(self, preparation: "Preparation") -> bool:
        return preparation.distances is not None

    def distance(self, preparation: "Preparation") -> str:
        return "precomputed"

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


def _places(dataset: "Dataset") -> str:
    weight = dataset.preparation.weight
    return phrases.count(len(dataset.rows), "place") + (f", weighted by {phrases.quoted(weight)}" if weight else "")
