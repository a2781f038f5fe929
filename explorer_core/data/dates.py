"""Reading a column of dates as days. The order of day and month comes from the dates or the user, never a guess."""

import re
from datetime import date
from typing import Any

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.table_cache import cached_per_table
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.readers.table import Table
from explorer_core.spec import DATE_ORDERS

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = r"[\sT,]+\d\d?:\d\d.*"
_EPOCH = date(1970, 1, 1).toordinal()
# Dates stored as numbers: their range, their units in a day and their day for 1970. A spreadsheet's, and then Unix's.
_SERIALS = ((18_264, 60_000, 1, 25_569), (3e8, 3e9, 86_400, 0), (3e11, 3e12, 86_400_000, 0))


@cached_per_table()
def distinct_cells(table: Table, column: str) -> tuple[Ints, Any]:
    """Return each row's number (n,) among a column's different cells, or −1 if it has none, and those in Arrow."""
    import pyarrow as pa  # slow to import
    import pyarrow.compute as pc

    position = table.position(column)
    cells = table.cells[position]
    cells = pa.array(cells) if isinstance(cells, np.ndarray) else cells
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    filled = table.is_data & ~table.blank[:, position]
    encoded = pc.utf8_trim_whitespace(cells.filter(filled).cast("string")).fill_null("").dictionary_encode()
    codes = np.full(table.n_rows, -1)
    codes[filled] = encoded.indices.to_numpy()
    return codes, encoded.dictionary


def read_dates(table: Table, column: str, order: str | None) -> tuple[Array, str | None]:
    """Return a column's dates (n,) in whole days from 1970, or NaN, and their order of day and month, if it matters.

    `order` settles dates that read two ways. Without it, those raise a Question.
    """
    import pyarrow.compute as pc  # slow to import

    numbers = np.where(table.is_data, table.numbers(column), np.nan)
    for low, high, per_day, start in _SERIALS:
        fits = (low <= numbers) & (numbers <= high)
        if 2 * fits.sum() > np.count_nonzero(table.is_data & ~table.blank[:, table.position(column)]):
            return np.where(fits, numbers // per_day - start, np.nan), order
    codes, cells = distinct_cells(table, column)
    dates = pc.replace_substring_regex(cells, _TIME, "").dictionary_encode()
    days, order = _in_one_order(dates.dictionary.to_pylist(), column, order)
    return np.append(days[dates.indices.to_numpy()], np.nan)[codes], order


def day_of(text: str, order: str) -> float:
    """Return one date in days from 1970, or NaN. `order`, such as "dmy", counts only if the date does not show it."""
    return _day(_parts(text), order)


def date_text(day: float) -> str:
    """Write a day from 1970 as in "3 Feb 2024"."""
    return f"{date.fromordinal(int(day) + _EPOCH):%d %b %Y}".lstrip("0")


def _in_one_order(texts: list[str], column: str, asked: str | None) -> tuple[Array, str | None]:
    """Return the days of these different texts, and their order if it is not plain from every one of them."""
    from explorer_core.data.kinds.set_up import Question  # whose package imports this module

    parts = [_parts(text) for text in texts]
    short = [own for own in parts if len(own) == 3 and max(map(len, own)) <= 2]
    # With two digits for the year, it can come first only if that leaves more days of the month than years.
    tried = ["dmy", "mdy"] + ["ymd"] * (
        len({own[0] for own in short}) < len({own[2] for own in short}) or asked == "ymd"
    )
    readings = {order: np.array([_day(own, order) for own in parts]) for order in tried}
    readable = ~np.isnan(list(readings.values())).all(axis=0)
    misses = {order: np.flatnonzero(readable & np.isnan(days)) for order, days in readings.items()}
    orders = [order for order in tried if not len(misses[order])]
    if not orders:
        unfit = ", and ".join(f"{quoted(texts[misses[order][0]])} is not {DATE_ORDERS[order]}" for order in tried)
        raise InputError(f"The dates in {quoted(column)} are not all written one way: {unfit}.")
    if asked in orders or len(orders) == 1:
        return readings[order := asked if asked and asked in orders else orders[0]], order
    if len(differing := np.flatnonzero(np.ptp([readings[order] for order in orders], axis=0) > 0)):
        ways = " or ".join(dict.fromkeys(date_text(readings[order][differing[0]]) for order in orders))
        raise Question(
            f"The dates in {quoted(column)} read two ways: {quoted(texts[differing[0]])} may be {ways}.",
            {DATE_ORDERS[order].capitalize(): {"date_order": order} for order in orders},
        )
    return readings[orders[0]], None


def _parts(text: str) -> list[str]:
    """Split a date into its numbers. One with a month's name, or with no separators, is put year first."""
    parts = re.findall(r"[0-9]+", text)
    if len(parts) == 1 and len(parts[0]) in (8, 12, 14):
        return [parts[0][:4], parts[0][4:6], parts[0][6:8]]
    if len(parts) == 2 and (month := re.search("|".join(_MONTHS), text.lower())):
        day, year = parts if len(parts[0]) <= 2 else parts[::-1]
        return [str(_year(year[:5])), str(_MONTHS.index(month[0]) + 1), day]
    return [*parts, "1"] if re.fullmatch(r"\d{4}-\d\d", text) else parts


def _day(parts: list[str], order: str) -> float:
    try:
        named = dict(zip("ymd" if parts and len(parts[0]) == 4 else order, parts, strict=True))
        year = _year(named["y"])
        return date(year, int(named["m"]), int(named["d"])).toordinal() - _EPOCH if 1900 < year < 2200 else np.nan
    except (ValueError, OverflowError):
        return np.nan


def _year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else 1969 + (int(digits) - 69) % 100  # as POSIX reads two digits
