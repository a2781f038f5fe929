"""`SiteCosts`: which sites exist, may close and may open, what each of them costs, and what a plan comes to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.name_matching import near_miss, positions
from explorer_core.data.row_amounts import amounts
from explorer_core.data.row_references import about
from explorer_core.data.site_tables import Sites, open_rows
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import Table
from explorer_core.spec import ProblemOptions


@dataclass(frozen=True)
class Bill:
    """What a plan costs a year: to open its new sites, to run those that exist, and to carry everything."""

    opening: float
    running: float
    transport: float
    new_sites: int

    @property
    def parts(self) -> dict[str, float]:
        return {"Opening": self.opening, "Running": self.running, "Transport": self.transport}

    @property
    def total(self) -> float:
        return self.opening + self.running + self.transport


@dataclass(frozen=True, eq=False)
class SiteCosts:
    """The existing sites and the costs that these options state for a dataset. Sites are given as a problem's are."""

    dataset: Dataset
    options: ProblemOptions

    @cached_property
    def existing(self) -> Array | None:
        """The sites (f, d) that exist: those of the table, and then the pins."""
        dataset, pins = self.dataset, self.options.pins
        listed = dataset.fixed.points if dataset.fixed else None
        if not pins:
            return listed
        on_table = dataset.distances is not None
        if any(len(pin) != (1 if on_table else len(dataset.names)) for pin in pins):
            raise InputError("The pinned sites do not have the columns that are in use: unpin them.")
        with np.errstate(all="ignore"):
            pinned = np.array(pins) if on_table else dataset.transform.scaled(np.array(pins))
        return pinned if listed is None else np.concatenate([listed, pinned])

    @property
    def existing_count(self) -> int:
        return len(self.dataset.fixed or ()) + len(self.options.pins)

    @cached_property
    def existing_sites(self) -> Sites:
        """The `existing` sites with their names. One that stands on a candidate has its capacity, unless it has one."""
        dataset, pins = self.dataset, self.options.pins
        assert self.existing is not None
        sites = dataset.fixed
        if pins:
            points, known = self.existing[-len(pins) :], dataset.named_places
            found = zip(known.at(points), pins, strict=True)
            names = [known.names[j] if j >= 0 else pin_label(pin) for j, pin in found]
            pinned = Sites.of(names, points, np.array(pins), dataset.kind)
            sites = sites.followed_by(pinned) if sites else pinned
        assert sites is not None
        if not dataset.candidates:
            return sites
        beneath = np.append(dataset.candidates.capacities, np.nan)[dataset.candidates.at(sites.points)]
        return replace(sites, capacities=np.where(np.isnan(sites.capacities), beneath, sites.capacities))

    @property
    def can_choose_count(self) -> bool:
        """Whether a site that is a matter of choice costs something, so that one count is the cheapest."""
        options = self.options
        can_save = options.closable and options.running_cost is not None and self.existing_count > 0
        return options.minimises_money and (options.opening_cost is not None or can_save)

    @property
    def chooses_count(self) -> bool:
        return self.options.any_k and self.can_choose_count

    @property
    def may_replace(self) -> bool:
        """Whether a new site may take over from one that closes.

        With neither a price nor a list of new sites, every site would move to a better place for nothing.
        """
        is_listed = self.dataset.preparation.candidates is not None
        return self.options.opening_cost is not None or (is_listed and not self.can_choose_count)

    @property
    def may_close(self) -> bool:
        """Whether the existing sites are a matter of choice. If none may be replaced, more sites are added to them."""
        if not (self.options.closable and self.existing_count):
            return False
        return self.may_replace or self.chooses_count or self.options.k <= self.existing_count

    @property
    def rate(self) -> float:
        """The cost of a unit of weight over one of the problem's units of distance."""
        return 1.0 if self.options.distance_cost is None else self.options.distance_cost

    @cached_property
    def running_costs(self) -> Array:
        """What each existing site costs, (f,)."""
        if self.existing is None:
            return np.empty(0)
        return self._costs("running cost", self.options.running_cost, self.existing, ("fixed", "candidates"))

    def opening_costs(self, sites: Array) -> Array:
        """Return what a new site costs at each of these places (m, d)."""
        return self._costs("opening cost", self.options.opening_cost, sites, ("candidates",))

    def existing_at(self, places: Array) -> Ints:
        """Return which existing site stands at each of these places (m, d), or −1."""
        return np.full(len(places), -1) if self.existing is None else _matches(places, self.existing)

    def origins(self, result: Clustering) -> Ints:
        """Return which of the existing sites each of a plan's sites is, (k,), or −1 for a new one."""
        if self.existing is None or result.problem.fixed is not None:
            return np.where(np.arange(result.k) < result.problem.fixed_count, np.arange(result.k), -1)
        if result.problem.candidates is None or result.site_indices is None:
            return self.existing_at(result.sites)
        return np.where(result.site_indices < self.existing_count, result.site_indices, -1)  # they are listed first

    def closed(self, result: Clustering) -> Ints:
        """Return the positions among the existing sites of those that a plan closes."""
        return np.setdiff1d(np.arange(self.existing_count), self.origins(result))

    def statuses(self, result: Clustering) -> list[str]:
        """Return "new", or "kept" for a site that might have closed and else "existing", for each of a plan's sites."""
        return ["new" if j < 0 else "kept" if self.options.closable else "existing" for j in self.origins(result)]

    def closed_sites(self, result: Clustering) -> Sites | None:
        return self.existing_sites.taken(closed) if len(closed := self.closed(result)) else None

    def of_sites(self, result: Clustering) -> Array:
        """Return what each of a plan's sites costs to open or to run, (k,)."""
        origins = self.origins(result)
        costs = np.append(self.running_costs, 0.0)[origins]
        new = origins < 0
        is_stated = result.problem.opening_cost is not None  # which tells apart candidates that coincide
        costs[new] = result.opening_costs[new] if is_stated else self.opening_costs(result.sites[new])
        return costs

    def transport(self, distances: Array, served: Ints) -> float:
        """Return what it costs to serve some of the rows, when all of them have these distances (n,)."""
        weights = self.dataset.weights
        return self.rate * float(distances[served].sum() if weights is None else distances[served] @ weights[served])

    def bill(self, result: Clustering) -> Bill:
        costs, new = self.of_sites(result), self.origins(result) < 0
        transport = self.transport(result.distances, served_rows(result))
        return Bill(float(costs[new].sum()), float(costs[~new].sum()), transport, int(new.sum()))

    @property
    def standing_cost(self) -> float:
        """The cost of running the sites that must stay. No choice changes it, so a problem's cost leaves it out."""
        return float(self.running_costs.sum()) if self.options.minimises_money and not self.may_close else 0.0

    def _costs(self, noun: str, given: float | str | None, sites: Array, roles: tuple[str, ...]) -> Array:
        """Return one number for all these sites, or look a column up in the first table that has it and the site."""
        if not isinstance(given, str):
            return np.full(len(sites), given or 0.0)
        costs = np.full(len(sites), np.nan)
        columns: list[str] = []
        for table, rows, places in self._tables(roles):
            columns += table.columns
            found = _matches(sites, places)
            if given in table.columns and (wanted := np.isnan(costs) & (found >= 0)).any():
                with about(table.name):
                    costs[wanted] = amounts(table, given, rows[found[wanted]], noun, may_be_zero=True)
        if given not in columns:
            whose = "existing sites" if "fixed" in roles else "candidates"
            raise InputError(
                f"The {noun}, {phrases.quoted(given)}, is neither a plain number nor a column of the {whose} or of "
                f"{phrases.quoted(self.dataset.table.name)}. {near_miss(given, columns)}".strip()
            )
        if lacking := int(np.isnan(costs).sum()):
            raise InputError(
                f"No table with the column {phrases.quoted(given)} lists {lacking:,} of the "
                f"{phrases.count(len(sites), 'site')}, so their {noun} is not known."
            )
        return costs

    def _tables(self, roles: tuple[str, ...]) -> Iterator[tuple[Table, Ints, Array]]:
        """Yield each table that may give a site's cost, with its rows and the places at which they stand."""
        dataset = self.dataset
        for role in roles:
            if role in dataset.site_tables:
                table, places = dataset.site_tables[role]
                yield table, open_rows(table, role), places
        places = dataset.X
        if dataset.distances is not None:
            places = positions(dataset.names_of_rows(dataset.rows), dataset.site_columns)[:, None].astype(float)
        yield dataset.table, dataset.rows, places


def served_rows(result: Clustering) -> Ints:
    """Return the rows whose trips count: they weigh something, and have a site."""
    return np.flatnonzero((result.problem.weights > 0) & (result.labels >= 0))


def pin_label(pin: tuple[float, ...]) -> str:
    """Name a pin that stands on no named place."""
    return f"At {', '.join(map(phrases.number, pin[:3]))}"


def _matches(sites: Array, places: Array) -> Ints:
    """Return the position of each site among the places, or −1. Sites that coincide take such places in turn."""
    at: dict[tuple[float, ...], list[int]] = {}
    for j, place in enumerate(map(tuple, places.tolist())):
        at.setdefault(place, []).append(j)
    found = (at.get(site, [-1]) for site in map(tuple, sites.tolist()))
    return np.array([each.pop(0) if len(each) > 1 else each[0] for each in found], dtype=np.intp)
