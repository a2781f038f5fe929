"""How to show a problem in the user's terms: what its places are called, where they are, and in which unit."""

import re
from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data.columns import words_of
from explorer_core.data.dataset import Dataset
from explorer_core.problem import globe
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem

MILES = "miles"
_NEAR = 1 / 3  # of a site's mean trip: far enough to reach a suburb's city, and seldom the next city
_NEAR_KM = 50  # and on the globe no farther than this, however long the trips are
_UNITS = {
    "km": "km|kilomet(er|re)s",
    MILES: "mi|miles",
    "m": "m|met(er|re)s",
    "minutes": "min|mins|minutes",
    "seconds": "s|sec|seconds",
    "hours": "h|hours",
}


@dataclass(frozen=True, eq=False)
class PlaceDisplay:
    """`asked_unit` is MILES or not on the globe, and whatever the user calls the numbers in a table of distances."""

    dataset: Dataset
    asked_unit: str = ""

    @property
    def unit(self) -> str:
        """Of the distances that are shown; "" if they have none, or it is not known."""
        if self.dataset.distance == "haversine":
            return MILES if self.asked_unit == MILES else "km"
        if self.dataset.distances is None:
            return ""
        title = words_of("".join(self.dataset.distance_columns[2:]))
        named = (unit for unit, pattern in _UNITS.items() if re.search(f"(^| )({pattern})$", title))
        return self.asked_unit or next(named, "")

    @property
    def per_distance(self) -> float:
        """A problem's distance, times this, is in `unit`."""
        return 1 / globe.KM_PER_MILE if self.dataset.distance == "haversine" and self.unit == MILES else 1.0

    @property
    def weight_name(self) -> str | None:
        return self.dataset.preparation.weight

    @property
    def load_name(self) -> str | None:
        """The column that loads add up; None if they count rows."""
        return self.dataset.preparation.demand or self.weight_name

    def length(self, distance: float) -> str:
        """One of the problem's distances, with its unit."""
        return f"{phrases.number(distance * self.per_distance)} {self.unit}".rstrip()

    @property
    def names_sites(self) -> bool:
        """Whether sites are places, with names, rather than the middles of groups."""
        return bool(self.dataset.preparation.are_places or self.dataset.candidates or self.dataset.fixed)

    @property
    def has_map(self) -> bool:
        """Whether every row, and every place where a site may stand, has coordinates."""
        candidates = self.dataset.candidates
        return self.dataset.coordinates is not None and not (candidates and np.isnan(candidates.coordinates).any())

    def site_coordinates(self, sites: Array) -> Array:
        """The latitudes and longitudes (k, 2) of sites in the problem's terms, if there is a map."""
        if self.dataset.distances is None or self.dataset.candidates is None:
            return sites
        return self.dataset.candidates.coordinates[sites[:, 0].astype(np.intp)]

    def site_names(self, result: Clustering) -> list[str]:
        """The place on which each site stands, or else "near" a row."""
        dataset = self.dataset
        names = [""] * result.k
        if dataset.candidates:
            found = dataset.candidates.at(result.sites)
            new = slice(result.problem.fixed_count, None)
            if result.site_indices is not None:  # these tell apart candidates that coincide
                found[new] = result.site_indices[new]
            names = [dataset.candidates.names[j] if j >= 0 else "" for j in found]
        if dataset.fixed:
            names[: len(dataset.fixed)] = dataset.fixed.names
        rows = Problem(dataset.X, 1, distance=dataset.distance)
        return [name or self._landmark(rows, result, j) for j, name in enumerate(names)]

    def _landmark(self, rows: Problem, result: Clustering, j: int) -> str:
        """The nearest row; or, among weighted rows, the heaviest of its own that lie close by."""
        squared = rows.squared_to(result.sites[j])
        row = int(squared.argmin())
        weights = result.problem.weights * (result.labels == j)
        if squared[row] > 0 and weights.any():
            distances = np.sqrt(squared)
            reach = _NEAR * np.average(distances, weights=weights)
            if rows.distance == "haversine":
                reach = min(reach, _NEAR_KM)
            close = weights * (distances <= reach)
            if close.max() > weights[row]:
                row = int(np.where(close == close.max(), squared, np.inf).argmin())
        name = self.dataset.row_names([row])[0]
        return name if squared.min() == 0 else f"near {name}"
