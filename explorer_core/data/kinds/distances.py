"""Places whose distances to the sites are given by a table."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data import distance_layouts as layouts
from explorer_core.data import distance_words
from explorer_core.data.columns import words_of
from explorer_core.data.coordinates import find_coordinates
from explorer_core.data.distance_tables import with_header
from explorer_core.data.kinds.places import MILES, counted_places, own_coordinates
from explorer_core.data.kinds.set_up import Options, Question, SetUp
from explorer_core.data.kinds.table import Kind
from explorer_core.data.own_distances import OwnDistances, own_distances
from explorer_core.data.row_amounts import likely_weight
from explorer_core.errors import InputError
from explorer_core.readers.table import Table
from explorer_core.spec import FILE, Preparation, Source

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset

_FOR_COLUMNS = ("pivot", "log", "categories", "orders", "column_weights", "describe_only", "answers")
_UNITS = {
    "km": "km|kilomet(er|re)s",
    MILES: "mi|miles",
    "m": "m|met(er|re)s",
    "minutes": "min|mins|minutes",
    "seconds": "s|sec|seconds",
    "hours": "h|hours",
}


class Distances(Kind):
    """Places whose distances to the candidate sites come from a second table, or from the file itself.

    Coordinates serve only the map.
    """

    name = "distances"
    clusters_columns = False
    picture = "places"
    story = "depots"
    basis = given = "a table of distances"
    travel = "as your table gives them"
    units = None

    derived_from = ("kind", "distance_columns", "sites_in", "weight", "demand")

    def recognise(self, table: Table, given: Options, asked: bool) -> SetUp | None:
        if given.get("distances"):
            return SetUp({}, "")
        asked = asked or any(map(given.get, ("distance_columns", "sites_in")))
        if not asked and any(map(given.get, _FOR_COLUMNS)):
            return None
        file, (ways, is_sure), moved = given.get("file"), _ways(table, given, asked), {}
        may_lack_header = layouts.is_misread(table) or (not is_sure and (asked or layouts.may_be_matrix(table)))
        headed = file and may_lack_header and with_header(file, table)
        if headed and (other := _ways(headed.read(), given, False))[1]:
            (ways, is_sure), moved = other, {"source": Source(FILE, file=headed)}
        if not (ways and (is_sure or asked)):
            return None
        if len(ways) > 1:
            answers = {way.label: way.answer for way in ways}
            raise Question("This is a table of distances, but it can be read in several ways.", answers)
        return SetUp({**ways[0].set_up.changes, **moved}, ways[0].set_up.sentence)

    def matches(self, preparation: Preparation) -> bool:
        return preparation.has_distances

    def derive(self, table: Table, preparation: Preparation) -> Table:
        return own_distances(table, preparation).places

    def distance(self, preparation: Preparation) -> str:
        return "precomputed"

    def coordinate_columns(self, table: Table, preparation: Preparation) -> tuple[str, ...]:
        if preparation.columns is not None:
            return own_coordinates(table, preparation)
        found = find_coordinates(table) or ()  # none are needed, so these count only if every row has them
        return () if any(np.isnan(table.numbers(name)[table.is_data]).any() for name in found) else found

    def unit(self, dataset: "Dataset", asked: str) -> str:
        second = dataset.preparation.distances
        title = words_of("".join(dataset.distance_columns[2:]) or dataset.table_as_read.header[0] * (not second))
        named = (unit for unit, pattern in _UNITS.items() if re.search(f"(^| )({pattern})$", title))
        return asked or dataset.distance_unit or next(named, "")

    def site_coordinates(self, dataset: "Dataset", sites: Array) -> Array:
        assert dataset.candidates
        return dataset.candidates.coordinates[sites[:, 0].astype(np.intp)]

    def summary(self, dataset: "Dataset") -> str:
        assert dataset.candidates
        sites, file = (
            phrases.count(len(dataset.candidates), "site"),
            (dataset.preparation.distances or dataset.table).name,
        )
        return f"{counted_places(dataset)}, with distances to {sites} from {phrases.quoted(file)}."


@dataclass(frozen=True)
class _Way:
    """One reading of a table of distances. `answer` has the options that choose it, and `label` names its button."""

    label: str
    answer: Options
    set_up: SetUp


def possible_set_ups(table: Table) -> dict[str, SetUp]:
    """Return the readings of a table that may be one of distances, by the label of the button that offers each."""
    ways = _ways(table, {}, False)[0]
    return {"Choose among these sites" + f" ({i})" * (len(ways) > 1): way.set_up for i, way in enumerate(ways, 1)}


def _ways(table: Table, given: Options, asked: bool) -> tuple[list[_Way], bool]:
    """Return the readings that nothing rules out, and whether the table is clearly one of distances."""
    amounts = Preparation(weight=given.get("weight"), demand=given.get("demand"))
    with suppress(*() if asked else (InputError,)):
        if columns := given.get("distance_columns"):
            return [_way(table, amounts, distance_columns=columns)], True
        if not given.get("sites_in") and (found := layouts.pair_columns(table, asked))[0]:
            return _ways_of_pairs(table, amounts, *found, asked)
        if asked or layouts.may_be_matrix(table) or layouts.is_hinted(table):
            return _ways_of_matrix(table, amounts, given.get("sites_in"), asked)
    return [], False


def _ways_of_pairs(
    table: Table, amounts: Preparation, pair: tuple[str, ...], values: list[str], asked: bool
) -> tuple[list[_Way], bool]:
    own = own_distances(table, replace(amounts, distance_columns=(*pair, values[0])))
    titles = words_of(" ".join(values))
    is_trip, is_distance = (bool(words.search(titles)) for words in (distance_words.TRIP, distance_words.DISTANCE))
    is_likely = (
        layouts.measures_places(own, is_trip) if own.shared else is_distance or layouts.names_both_sides(pair, is_trip)
    )
    if not (is_likely or is_trip or asked):
        return [], False
    second = layouts.sites_are_second(own, pair, by_count=asked)
    sides = [pair, pair[::-1]] if second is None else [pair if second else pair[::-1]]
    ways = [_way(table, amounts, distance_columns=(*side, value)) for side in sides for value in values]
    return ways, is_likely and not layouts.has_other_measurements(table, own, values)


def _ways_of_matrix(table: Table, amounts: Preparation, side: str | None, asked: bool) -> tuple[list[_Way], bool]:
    own, is_hinted = own_distances(table, amounts), layouts.is_hinted(table)
    routes = own.routes
    is_sure = (
        layouts.measures_places(own, is_hinted) if own.shared else is_hinted and layouts.named_as_sites(routes.sites)
    )
    if not (is_sure or asked or (own.shared and layouts.is_symmetric(routes)) or (is_hinted and len(routes.sites) > 2)):
        return [], False
    second = layouts.sites_are_second(own, (table.header[0], ""), by_count=asked)
    sides = [side] if side else ["columns", "rows"] if second is None else ["columns" if second else "rows"]
    return [_way(table, amounts, sites_in=each) for each in sides], is_sure


def _way(table: Table, amounts: Preparation, **answer: Any) -> _Way:
    own = own_distances(table, replace(amounts, **answer))
    weight = amounts.weight or likely_weight(own.places, np.arange(own.places.n_rows))
    weight = None if weight == amounts.demand else weight
    if columns := answer.get("distance_columns"):
        label = f"Sites in {phrases.quoted(columns[1])}, distances in {phrases.quoted(columns[2])}"
    else:
        label = f"The sites are the {answer['sites_in']}"
    sentence = f"These are distances {_between(own, answer)}" + (
        f", weighted by {phrases.quoted(weight)}." if weight else "."
    )
    changes = {"kind": Distances.name, "objective": "median", "weight": weight, **answer}
    return _Way(label, answer, SetUp(changes, sentence))


def _between(own: OwnDistances, answer: Options) -> str:
    """Complete "These are distances …" so that it tells which side has the sites."""
    routes = own.routes
    places, sites = phrases.count(len(routes.origins), "place"), phrases.count(len(routes.sites), "site")
    if layouts.is_symmetric(routes):
        return f"between {places}"
    if routes.columns:
        row, site = map(phrases.quoted, routes.columns[:2])
        return f"from {places} in {row} to {sites} in {site}"
    return f"from {places} to the {sites} in the {answer['sites_in']}"
