"""Places whose distances to the sites are given by a table."""

import re
from typing import TYPE_CHECKING

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data.columns import words_of
from explorer_core.data.coordinates import find_coordinates
from explorer_core.data.kinds.places import MILES, counted_places, own_coordinates
from explorer_core.data.kinds.table import Kind
from explorer_core.readers.table import Table

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset
    from explorer_core.spec import Preparation

_UNITS = {
    "km": "km|kilomet(er|re)s",
    MILES: "mi|miles",
    "m": "m|met(er|re)s",
    "minutes": "min|mins|minutes",
    "seconds": "s|sec|seconds",
    "hours": "h|hours",
}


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
            return own_coordinates(table, preparation)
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
        return f"{counted_places(dataset)}, with distances to {sites} from {phrases.quoted(file)}."
