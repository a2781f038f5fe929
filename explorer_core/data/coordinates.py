"""Finding a table's two columns of coordinates, and checking their values."""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import default_columns, describe, label_column
from explorer_core.data.row_references import cited
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted, rows_named
from explorer_core.problem import globe
from explorer_core.readers.coordinate_names import DEGREES, Axis, has_word
from explorer_core.readers.table import Mask, Table, spread_rows

Pair = tuple[str, str]

FAILED_LOOKUP = "(0, 0) is in the sea, where a failed look-up of an address puts it"
_OFF_ZERO = 5  # degrees. No land is nearer to (0, 0), and made-up numbers mostly are
_FAR_NEGATIVE = -20  # degrees: the Americas and the far south, where few other measurements lie
_SAMPLE = 500  # places of each table, to tell how far one lies from the other
_FAR = 1_000  # km from the nearest row, at which a site is suspect
_NO_SLIP = 0.1  # of the rows: fewer latitudes past 90 are more likely mistyped than swapped
_NEARER = 20  # times: if swapping its coordinates brings it this much nearer, they were swapped


def find_coordinates(table: Table, axes: tuple[Axis, Axis] = DEGREES) -> Pair | None:
    """Return the numeric columns that are declared or named as these two axes, in that order, or None."""
    first, second = (next((n for n in table.columns_of(axis) if describe(table)[n].numeric), None) for axis in axes)
    return (first, second) if first and second else None


def unnamed_coordinates(table: Table) -> Pair | None:
    """Return the only two columns that could be a latitude and a longitude by their values, or None.

    Their order is that of their ranges, or else y before x, or else the table's.
    """
    rows = _sampled(table)
    numbers = {name: table.numbers(name)[rows] for name in default_columns(table)[:_SAMPLE]}
    fit = [name for name, column in numbers.items() if (np.abs(column) <= 180).mean() > 0.5]
    if len(fit) > 2:
        fit = [name for name in fit if is_precise(numbers[name])]
    if len(fit) != 2:
        return None
    past_90 = [bool((np.abs(numbers[name]) > 90).mean() >= _NO_SLIP) for name in fit]
    if all(past_90):
        return None
    is_reversed = past_90[0] or (not past_90[1] and has_word(fit[0], "x") and has_word(fit[1], "y"))
    return (fit[1], fit[0]) if is_reversed else (fit[0], fit[1])


def likely_coordinates(table: Table, surely: bool = False) -> Pair | None:
    """Return the `unnamed_coordinates` if they have a place's decimals, and lie away from zero.

    Heights and weights can too. To be sure, no title may say otherwise, and rows need names or negative values.
    """
    if (surely and any(table.header)) or not (pair := unnamed_coordinates(table)):
        return None
    degrees = np.column_stack([table.numbers(name)[_sampled(table)] for name in pair])
    degrees = degrees[np.isfinite(degrees).all(axis=1) & degrees.any(axis=1)]
    if not (
        len(degrees)
        and all(is_precise(column, 3) for column in degrees.T)
        and np.abs(degrees).max(axis=1).min() > _OFF_ZERO
    ):
        return None
    is_told = label_column(table) is not None or (degrees < _FAR_NEGATIVE).all(axis=0).any()
    return pair if is_told or not (surely or any(table.header)) else None


def is_precise(numbers: Array, decimals: int = 2) -> bool:
    """Return whether most of these numbers have more `decimals` than this, as coordinates do and sizes seldom."""
    return bool((np.abs(numbers - numbers.round(decimals)) > 1e-9).mean() > 0.5)


def own_columns(table: Table, columns: tuple[str, ...]) -> dict[str, str]:
    """Map the rows' coordinate `columns` to a second table's, where their names differ."""
    if set(columns) <= set(table.columns):
        found = table.added if table.added == tuple(f"{name} in degrees" for name in columns) else None
    else:
        found = (
            find_coordinates(table)
            or likely_coordinates(table)
            or (None if any(table.header) else unnamed_coordinates(table))
        )
    return {old: new for old, new in zip(columns, found or columns, strict=True) if old != new}


def failed_lookups(table: Table, degrees: Array, wanted: Mask) -> tuple[Mask, list[str]]:
    """Return a mask of the `wanted` rows whose `degrees` (n, 2) are (0, 0), and a note that they are left out."""
    failed = wanted & (degrees == 0).all(axis=1)
    if len(rows := np.flatnonzero(failed)) == 0:
        return failed, []
    if len(rows) == np.count_nonzero(wanted):
        raise InputError(f"No row has a place: {FAILED_LOOKUP}.")
    return failed, [f"Left out, as {FAILED_LOOKUP}: {rows_named(rows)}, {cited(table, rows)}."]


def reaches_zero(degrees: Array) -> bool:
    """Return whether any of these places (n, 2) is in the sea around (0, 0), so that a row may be there too."""
    return bool((np.abs(degrees) < _OFF_ZERO - 1).all(axis=1).any())


def _sampled(table: Table) -> Ints:
    rows = spread_rows(table.n_rows, _SAMPLE)
    return rows[table.is_data[rows]] if table.is_data[rows].any() else rows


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
    named_swapped = columns[0] in table.columns_of("longitude") and columns[1] in table.columns_of("latitude")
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
