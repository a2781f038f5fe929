"""Finding a table's latitude and longitude columns, and checking their values."""

import re

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe, words_of
from explorer_core.data.row_references import cited
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.problem import globe
from explorer_core.readers.table import Table, spread_rows

_LATITUDE = re.compile(r"(^| )(lat|latitud[eo]?|latitudine|breite|breitengrad|intptlat)( |$)")
_LONGITUDE = re.compile(r"(^| )(lon|long|lng|longitud[eo]?|longitudine|länge|längengrad|intptlong?)( |$)")
_SAMPLE = 500  # places of each table, to tell how far one lies from the other
_FAR = 1_000  # km from the nearest row, at which a site is suspect
_NO_SLIP = 0.1  # of the rows: fewer latitudes past 90 are more likely mistyped than swapped
_NEARER = 20  # times: if swapping its coordinates brings it this much nearer, they were swapped


def find_coordinates(table: Table) -> tuple[str, str] | None:
    """Return the numeric columns that are named like a latitude and a longitude, in that order, or None."""

    def first(pattern: re.Pattern[str]) -> str | None:
        names = (name for name in table.columns if pattern.search(words_of(name)))
        return min((name for name in names if describe(table)[name].numeric), key=len, default=None)

    latitude = first(_LATITUDE)
    longitude = first(_LONGITUDE)
    return (latitude, longitude) if latitude and longitude and latitude != longitude else None


def are_misnamed(table: Table, columns: tuple[str, str]) -> bool:
    """Return whether the two columns' names are swapped: many latitudes are past 90, and no longitude is."""
    latitudes, longitudes = (np.abs(table.numbers(name)[table.is_data]) for name in columns)
    return bool((latitudes > 90).mean() >= _NO_SLIP and not (longitudes > 90).any() and not (latitudes > 360).any())


def coordinate_columns(table: Table, given: tuple[str, ...] | None) -> tuple[str, ...]:
    """Return the latitude and longitude columns, `given` or found, or raise an InputError."""
    columns = find_coordinates(table) if given is None else given
    if columns is None:
        raise InputError(
            f"No columns are named like a latitude and a longitude: choose them among {listed(table.columns, 12)}."
        )
    if len(set(columns)) != 2 or len(columns) != 2:
        raise InputError(f"Places need two columns, the latitude and then the longitude, not {listed(columns)}.")
    named_swapped = _LONGITUDE.search(words_of(columns[0])) and _LATITUDE.search(words_of(columns[1]))
    if named_swapped and not (np.abs(table.numbers(columns[1])) > 90).any():  # else it is the names that are wrong
        raise InputError(f"{listed(columns)} look swapped: the latitude comes first.")
    return columns


def check_coordinates(table: Table, columns: tuple[str, ...], rows: Ints, degrees: Array) -> None:
    """Raise an InputError that cites any row whose `degrees` (n, 2), read from these columns, are out of range."""
    latitudes, longitudes = degrees.T
    if (past := rows[np.abs(latitudes) > 90]).size:
        hint = f" It looks swapped with {quoted(columns[1])}." if _are_swapped(degrees) else " It must be in degrees."
        raise InputError(f"The latitude, {quoted(columns[0])}, is past 90 for {cited(table, past)}.{hint}")
    if (past := rows[(longitudes < -180) | (longitudes > 360)]).size:
        raise InputError(f"The longitude, {quoted(columns[1])}, is not from −180 to 360 for {cited(table, past)}.")


def check_not_swapped(sites: Array, rows: Array) -> None:
    """Raise an InputError if the sites lie far from the rows, but near once latitude and longitude are swapped."""
    sites = sites[spread_rows(len(sites), _SAMPLE)]
    vectors = globe.to_vectors(rows[spread_rows(len(rows), _SAMPLE)])

    def away(places: Array) -> float:
        return float(np.median(globe.arcs_between(globe.to_vectors(places), vectors).min(axis=1)))

    if np.abs(sites).max() <= 90 and away(sites) > max(_FAR, _NEARER * away(sites[:, ::-1])):
        raise InputError(
            f"Its places lie {away(sites):,.0f} km from the rows: latitude and longitude look swapped in one table."
        )


def _are_swapped(degrees: Array) -> bool:
    """Whether the rows with a latitude past 90, of which there are some, would be right the other way round."""
    past = degrees[np.abs(degrees[:, 0]) > 90]
    return bool(len(past) and (np.abs(past) <= (360, 90)).all())
