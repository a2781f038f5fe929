"""`PlaceDisplay`: the unit of a dataset's distances, and the names and coordinates of its sites."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds import MILES as MILES
from explorer_core.data.site_costs import SiteCosts
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.spec import ProblemOptions

_NEAR = 1 / 3  # of a site's mean trip: far enough to reach a suburb's city, and seldom the next city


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
        return [name or self._landmark(rows, result, j) for j, name in enumerate(names)]

    def _landmark(self, rows: Problem, result: Clustering, j: int) -> str:
        """Name site j after the nearest row or, with weights, the heaviest of its own rows that lie close by."""
        squared = rows.squared_to(result.sites[j])
        row = int(squared.argmin())
        weights = result.problem.weights * (result.labels == j)
        if squared[row] > 0 and weights.any():
            distances = np.sqrt(squared)
            reach = min(_NEAR * np.average(distances, weights=weights), self.dataset.kind.max_near)
            close = weights * (distances <= reach)
            if close.max() > weights[row]:
                row = int(np.where(close == close.max(), squared, np.inf).argmin())
        name = self.dataset.row_names([row])[0]
        return name if squared.min() == 0 else f"near {name}"
