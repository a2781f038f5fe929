"""Telling whether a table is one of distances, in which layout, and on which side it has the sites."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data import distance_words as words
from explorer_core.data.columns import describe, words_of
from explorer_core.data.distance_tables import MOST_LONG_COLUMNS, Routes, header_above_times, holds_distances
from explorer_core.data.name_matching import names_in, positions
from explorer_core.data.own_distances import MOST_BESIDE, OwnDistances
from explorer_core.data.row_amounts import likely_weight
from explorer_core.readers.table import Table, spread_rows

_HEAD = 2_000  # lines, by which a long table is judged before all of it is
_LEAST_FILLED = 0.45  # of all pairs: a triangle has half, and a log of single trips far fewer
_MOST_TRIED = 2  # pairs of columns that are checked in every line
_FEWEST_PLACES = 4
_MOST_SEARCHED = 20_000  # lines among whose names the titles are looked for
_SAMPLE = 40  # places whose triangles are checked
_DETOUR = 1.25  # times as long as the way through a third place, at which a value is no distance
_MOST_DETOURS = 0.04  # of the triangles. Times with 30% of noise have 1%, uniform noise 11%, and flows 25% or more
_MOST_DETOURS_IF_LIKELY = 0.15  # for a table that is symmetric, or named as distances
_MOST_ZEROS = 0.1  # of the pairs. A graph's matrix has more
_MANY_TIMES = 3  # as many rows as sites


def pair_columns(table: Table, asked: bool) -> tuple[tuple[str, ...], list[str]]:
    """Return the two columns of names of a table with a line for most pairs, and those that may hold the distance.

    Unless `asked`, the titles must suggest distances, or the two must share their names. Else return ((), []).
    """
    if not 3 <= len(table.columns) <= MOST_LONG_COLUMNS:
        return (), []
    values = [name for name in table.columns if words.VALUE.search(words_of(name)) and holds_distances(table, name)]
    is_named = bool(values)
    if not is_named and (asked or len(table.columns) == 3) and holds_distances(table, table.columns[-1]):
        values = [table.columns[-1]]
    if not values:
        return (), []
    head = np.flatnonzero(table.is_data[:_HEAD])
    others = [name for name in table.columns if name not in values and not words.PERIOD.search(words_of(name))]
    others.sort(key=lambda name: holds_distances(table, name))  # names before numbers
    texts = {name: table.text(name, head) for name in others}
    codes = {name: _codes(texts[name]) for name in others}

    titles, is_long = words_of(" ".join(values)), table.n_rows > _MOST_SEARCHED
    is_trip = bool(words.TRIP.search(titles))
    is_worth_reading = asked or words.DISTANCE.search(titles) or (is_trip and not is_long)

    def may_be_pairs(a: str, b: str) -> bool:
        if not _fill_a_grid(codes[a], codes[b]):
            return False
        if is_long and not asked:  # so that a panel of measurements is not read to its end
            most = max(codes[a].max(), codes[b].max())
            if any(codes[name].max() > most and (table.numbers(name)[head] % 1 > 0).any() for name in others):
                return False
            if any(codes[name].max() == 0 and len({*table.text(name, [0, table.n_rows - 1])}) == 1 for name in (a, b)):
                return False
        if is_worth_reading or (is_named and names_both_sides((a, b), is_trip)):
            return True
        to_itself = table.numbers(values[0])[head[texts[a] == texts[b]]]
        return len(set(texts[a]) & set(texts[b])) > (len(head) < _HEAD) and not (to_itself > 0).any()

    in_order = sorted(itertools.combinations(others, 2), key=lambda pair: others.index(pair[1]))
    for pair in itertools.islice((pair for pair in in_order if may_be_pairs(*pair)), _MOST_TRIED):
        a, b = (_codes(table.cells[table.position(name)])[table.is_data] for name in pair)
        if _fill_a_grid(a, b) and min(a.max(), b.max()) > 0:
            return tuple(sorted(pair, key=table.position)), values
    return (), []


def may_be_matrix(table: Table) -> bool:
    """Return whether a table is nearly square with a diagonal of zeros or gaps, or has some lines' names as titles."""
    n, width = table.n_rows, len(table.columns)
    if width < _FEWEST_PLACES or n > _MOST_SEARCHED:
        return False
    for skipped, shift in itertools.product((0, 1), range(MOST_BESIDE)):  # a header may have been read as a line
        if -3 <= width - n <= MOST_BESIDE:
            diagonal = np.diagonal(table.values[skipped:], shift)
            if len(diagonal) >= max(1, n - 1) and not np.nan_to_num(diagonal).any():
                return True
    found = positions(table.columns[1:], names_in(table, table.columns[0], np.arange(n)))
    return bool((found >= 0).sum() >= max(3, min(n, width - MOST_BESIDE)))


def is_misread(table: Table) -> bool:
    """Return whether a matrix has times in its header, or has IDs beside an empty corner as its first line."""
    if any(table.header):
        return header_above_times(table) is not None
    return np.diagonal(table.blank)[:2].tolist() == [True, False] and may_be_matrix(table)


def is_hinted(table: Table) -> bool:
    """Return whether a matrix's file or its corner cell is named like distances."""
    if table.n_rows > _MOST_SEARCHED:
        return False
    return any(
        words.MATRIX.search(words_of(name))
        for name in (table.name, table.header[0] * (not holds_distances(table, table.columns[0])))
    )


def measures_places(own: OwnDistances, is_named: bool) -> bool:
    """Return whether the values between the places on both sides behave as distances, and not as flows or links."""
    routes = own.routes
    if own.shared < min(routes.distances.shape) or max(routes.distances.shape) < _FEWEST_PLACES - is_named:
        return False
    found = positions(routes.sites, routes.origins)
    both = np.flatnonzero(found >= 0)
    both = both[spread_rows(len(both), _SAMPLE)]
    square = routes.distances[np.ix_(found[both], both)]
    apart = square[~np.eye(len(square), dtype=bool)]
    if (apart == 0).mean() > _MOST_ZEROS or np.isfinite(apart).mean() < _LEAST_FILLED or len(set(apart.tolist())) < 3:
        return False
    is_likely = is_named or np.allclose(square, square.T)
    return _detours(square) <= (_MOST_DETOURS_IF_LIKELY if is_likely else _MOST_DETOURS)


def has_other_measurements(table: Table, own: OwnDistances, values: Sequence[str]) -> bool:
    """Return whether a long table measures more of each pair than its distance, as a study or a log does."""
    told = {*own.routes.columns, *own.places.columns, *values}
    others = [name for name, column in describe(table).items() if column.kind == "number" and name not in told]
    sides = (words.SITE, words.END, words.SERVED, words.START)
    return any(not any(side.search(words_of(name)) for side in sides) for name in others)


def sites_are_second(own: OwnDistances, titles: Sequence[str], by_count: bool) -> bool | None:
    """Return whether the sites are the second side as read, which is a matrix's columns; None if nothing tells.

    `titles` are those of the two sides. The evidence is, in this order: the words for sites and for whom they serve,
    one side's being some of the other's places, the words for a trip's ends and, `by_count`, weights or far
    more places on the first side.
    """
    routes = own.routes
    n, m = routes.distances.shape
    first, second = map(words_of, titles)

    def lean(to_first: Any, to_second: Any) -> int:
        """Return above 0 if the titles fit the two patterns in this order, and below 0 if in the other."""
        fit = [bool(pattern.search(title)) for pattern in (to_first, to_second) for title in (first, second)]
        return fit[0] - fit[1] - fit[2] + fit[3]

    by_names = named_as_sites(routes.sites) - named_as_sites(routes.origins)
    is_weighted = by_count and likely_weight(own.places, np.arange(n)) is not None
    evidence = (
        0 if own.shared == n == m else lean(words.SERVED, words.SITE) or by_names,
        (own.shared == m) - (own.shared == n) if own.shared else 0,
        lean(words.START, words.END),
        own.shared >= max(n, m) - 1 or is_weighted or (by_count and n >= _MANY_TIMES * m),
    )
    return next((each > 0 for each in evidence if each), None)


def names_both_sides(titles: Sequence[str], is_trip: bool) -> bool:
    """Return whether two columns are titled as sites and whom they serve or, for values of a trip, as its two ends."""
    roles = (words.SITE, words.SERVED, *(words.START, words.END) * is_trip)
    first, second = ([role for role in roles if role.search(words_of(title))] for title in titles)
    return bool(first and second and (is_trip or first != second))


def named_as_sites(names: Sequence[str]) -> bool:
    """Return whether several names are like "Depot 3" or "Ulm store"."""
    return sum(bool(words.SITE.search(words_of(name))) for name in names[:_HEAD] if "_" not in name[:-3]) >= 2


def is_symmetric(routes: Routes) -> bool:
    order = positions(routes.origins, routes.sites)
    square = routes.distances[:, order]
    return bool(len(routes.origins) == len(routes.sites) and (order >= 0).all() and np.array_equal(square, square.T))


def _detours(square: Array) -> float:
    """Return the share of the trips among three places that are far shorter by way of the third."""
    i, j, k = np.indices((len(square),) * 3)
    direct, by_way = square[i, k], square[i, j] + square[j, k]
    counted = (i != j) & (j != k) & (i != k) & np.isfinite(direct + by_way)
    return float((direct > _DETOUR * by_way)[counted].mean()) if counted.any() else 1.0


def _codes(cells: Any) -> Ints:
    """Number a NumPy or Arrow column's different cells from 0."""
    import pandas as pd

    cells = cells if isinstance(cells, np.ndarray) else pd.arrays.ArrowExtensionArray(cells)
    return pd.factorize(cells, use_na_sentinel=False)[0].astype(np.int64)


def _fill_a_grid(a: Ints, b: Ints) -> bool:
    """Return whether two columns' codes give most of their pairs, each once."""
    pairs = (int(a.max()) + 1) * (int(b.max()) + 1)
    return _LEAST_FILLED * pairs <= len(a) <= pairs and np.bincount(a * (b.max() + 1) + b).max() == 1
