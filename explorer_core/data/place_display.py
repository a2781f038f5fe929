"""`PlaceDisplay`: the unit of a dataset's distances, and the names and coordinates of its sites."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe, words_of
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds import MILES as MILES
from explorer_core.data.site_costs import SiteCosts
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.spec import ProblemOptions

_NEAR = 1 / 3  # of a site's mean trip: far enough to reach a suburb's city, and seldom the next city
_FARTHEST = 1.5  # times the kind's `max_near`: on the way there, a place counts for less and less as a landmark
_NAMES_JUDGED = 50
_TOWN = re.compile(
    r"(^| )(city|town|village|municipality|locality|suburb|ort|stadt|gemeinde|ville|commune|ciudad|municipio|cidade"
    r"|città|comune|plaats|miasto|город)( name)?$"
)
_REGION = re.compile(
    r"(^| )(state|province|region|county|bundesland|département|provincia|estado|country)( name| code)?$"
)
NEARBY = re.compile(r"^(near|\S+ (km|miles) from) ")  # begins the name of a site that stands on no place


@dataclass(frozen=True, eq=False)
class PlaceDisplay:
    """A dataset with the user's word for its sites, and the unit that they asked for, which its kind may overrule.

    `options` are those of the problem, which say what else exists and what it costs.
    """

    dataset: Dataset
    asked_unit: str = ""
    sites_are: str = ""
    options: ProblemOptions = field(default_factory=ProblemOptions)

    @property
    def site(self) -> phrases.Noun:
        """What a site is called."""
        return phrases.Noun.of(self.sites_are.strip(" /") or "depots")

    @cached_property
    def costs(self) -> SiteCosts:
        return SiteCosts(self.dataset, self.options)

    @property
    def unit(self) -> str:
        """The unit of the distances that are shown; "" if they have none, or it is not known."""
        return self.dataset.kind.unit(self.dataset, self.asked_unit)

    @property
    def per_distance(self) -> float:
        """The factor from a problem's distances to `unit`."""
        return self.dataset.kind.per_distance(self.unit)

    @property
    def weight_name(self) -> str | None:
        return self.dataset.preparation.weight

    @property
    def load_name(self) -> str | None:
        """The column that loads add up; None if they count rows."""
        return self.dataset.preparation.demand or self.weight_name

    def length(self, distance: float) -> str:
        """Write one of the problem's distances with its unit."""
        return f"{phrases.number(distance * self.per_distance)} {self.unit}".rstrip()

    @property
    def story(self) -> str:
        """The kind's story. With a table of sites, costs or a radius, rows of any kind are places that depots serve."""
        asks_for_plan = self.options.has_costs or self.options.closable or self.options.radius_in_use
        return "depots" if self.dataset.candidates or self.dataset.fixed or asks_for_plan else self.dataset.kind.story

    @property
    def names_sites(self) -> bool:
        """Whether sites are places, with names, rather than the middles of groups."""
        return self.story == "depots"

    @property
    def has_map(self) -> bool:
        """Whether every row, and every place where a site may stand, has coordinates."""
        candidates = self.dataset.candidates
        return self.dataset.coordinates is not None and not (candidates and np.isnan(candidates.coordinates).any())

    def site_coordinates(self, sites: Array) -> Array:
        """Return the latitudes and longitudes (k, 2) of a problem's sites, if there is a map."""
        return self.dataset.kind.site_coordinates(self.dataset, sites)

    def site_names(self, result: Clustering) -> list[str]:
        """Name each site after the place on which it stands, or else as "near" a row."""
        dataset = self.dataset
        names = [""] * result.k
        problem = result.problem
        if dataset.candidates:
            found = dataset.candidates.at(result.sites)
            new = slice(problem.fixed_count, None)
            # The indices tell apart candidates that coincide, unless sites that may close have joined the list.
            is_as_listed = problem.candidates is None or np.array_equal(problem.candidates, dataset.candidates.points)
            if result.site_indices is not None and is_as_listed:
                found[new] = result.site_indices[new]
            names = [dataset.candidates.names[j] if j >= 0 else "" for j in found]
        if dataset.fixed and problem.fixed is not None:
            names[: len(dataset.fixed)] = dataset.fixed.names
        elif dataset.fixed:
            kept = dataset.fixed.at(result.sites)
            names = [dataset.fixed.names[j] if j >= 0 else name for j, name in zip(kept, names, strict=True)]
        rows = Problem(dataset.X, 1, distance=dataset.distance)
        unnamed = {j: self._landmark(rows, result, j) for j, name in enumerate(names) if not name}
        towns = [town for town, _ in unnamed.values()]
        for j, (by_town, by_row) in unnamed.items():
            names[j] = by_town if towns.count(by_town) == 1 else by_row
        return names

    @cached_property
    def town_column(self) -> str | None:
        """The column that says in which town each row lies, if there is one."""
        return next(iter(self._columns_called(_TOWN)), None)

    def _columns_called(self, title: re.Pattern[str]) -> list[str]:
        words = [name for name, column in describe(self.dataset.table).items() if column.kind in ("text", "category")]
        return [name for name in words if title.search(words_of(name))]

    def _with_region(self, town: str, point: int) -> str:
        """Add the point's state or region to the name of its town, if another region has a town of that name."""
        for column in self._columns_called(_REGION):
            table, rows = self.dataset.table, self.dataset.rows
            own, *others = map(
                str.strip, table.text(column, np.append(rows[point], rows[self._towns == town])).tolist()
            )
            if own and set(others) - {own, ""}:
                return f"{town}, {own}"
        return town

    @cached_property
    def _towns(self) -> np.ndarray:
        return np.array(self.place_names(np.arange(len(self.dataset.rows))), dtype=object)

    @cached_property
    def has_place_names(self) -> bool:
        """Whether most places are known by words that can stand in a sentence, unlike "Row 12" or "C1023"."""
        names = self.place_names(np.arange(min(len(self.dataset.rows), _NAMES_JUDGED)))
        return 2 * sum(not any(map(str.isdigit, name)) for name in names) > len(names)

    def place_names(self, positions: Ints) -> list[str]:
        """Return the town of each of these points, or else its own name."""
        names = self.dataset.row_names(positions)
        if self.town_column is None:
            return names
        towns = self.dataset.table.text(self.town_column, self.dataset.rows[positions]).tolist()
        return [town.strip() or name for town, name in zip(towns, names, strict=True)]

    def _landmark(self, rows: Problem, result: Clustering, j: int) -> tuple[str, str]:
        """Name site j after a row's town, and after the row itself.

        That is the nearest row or, with weights, the heaviest of the site's own rows that lie close by.
        """
        distances, max_near = np.sqrt(rows.squared_to(result.sites[j])), self.dataset.kind.max_near
        row = int(distances.argmin())
        weights = result.problem.weights * (result.labels == j)
        if distances[row] > 0 and weights.any():
            is_close = distances <= _NEAR * np.average(distances, weights=weights)
            close = weights * is_close * np.interp(np.where(is_close, distances, 0) / max_near, [1, _FARTHEST], [1, 0])
            if close.max() > weights[row]:
                row = int(np.where(close == close.max(), distances, np.inf).argmin())
        (name,), (town,) = self.dataset.row_names([row]), self.place_names(np.array([row]))
        names_town, in_region = town in name, self._with_region(town, row)
        name, town = in_region if name == town else name, in_region
        if distances[row] == 0 and (name == town or result.problem.is_discrete):
            return (name if names_town else f"{name} ({town})"), name
        away = f"{phrases.number(distances[row] * self.per_distance, 2)} {self.unit} from"
        where = "near" if distances.min() <= max_near else away
        return f"{where} {town}", f"{where} {name}"
