"""Summarising a log of purchases as a row for each customer: recency, frequency, spend, and a few more measures."""

from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import MAX_LEVELS, describe
from explorer_core.data.dates import date_text, distinct_cells, read_dates
from explorer_core.data.purchase_columns import is_named, words
from explorer_core.errors import InputError
from explorer_core.phrases import quoted, rows_named
from explorer_core.readers.table import Mask, Table, check_size, usable
from explorer_core.spec import Preparation

RECENCY, FREQUENCY, SPEND, AVERAGE_ORDER, TENURE = "recency", "frequency", "spend", "average order", "tenure"
MEASURES = (RECENCY, FREQUENCY, SPEND, AVERAGE_ORDER, TENURE)
_FEWEST_ORDERS = 5  # of several lines each, to see that an amount is the whole order's


def usual_measures(preparation: Preparation) -> tuple[str, ...]:
    """Return the summary's columns that are clustered unless the user chooses others."""
    return (RECENCY, FREQUENCY, SPEND) if preparation.amount else (RECENCY, FREQUENCY)


def share_columns(preparation: Preparation) -> dict[str, str]:
    """Return the name of the summary's column for each value of the category that spend is shared by."""
    return {value: f"{phrases.tidy(value)} share" for value in preparation.spend_by[1:]}


def values_to_share_by(table: Table, column: str) -> tuple[str, ...]:
    values = distinct_cells(table, column)[1]
    if not 1 < len(values) <= MAX_LEVELS:
        raise InputError(f"The column {quoted(column)} has {len(values):,} values; a category has 2 to {MAX_LEVELS}.")
    return tuple(sorted(values.to_pylist()))


def summarise(table: Table, preparation: Preparation) -> Table:
    """Return a row for each customer, in the order of their first lines. Its notes say how every odd line was counted.

    A refund lowers the spend, and is neither an order nor a customer's last purchase.
    """
    assert preparation.per
    assert preparation.date
    owners, ids = _customers(table, preparation.per)
    n, known = len(ids), owners >= 0
    days = read_dates(table, preparation.date, preparation.date_order)[0]
    if np.isnan(days[known]).all():
        raise InputError(f"The column {quoted(preparation.date)} holds no dates, such as 2024-03-31 or 31/03/2024.")
    orders = _orders(table, preparation.order_id, owners)
    amounts, notes = _amounts(table, preparation, orders, known)
    bought = known & (np.isnan(amounts) | ~np.signbit(amounts))  # a refund's further lines are −0
    today = np.nanmax(days)
    first, last = np.full((2, n), np.nan)
    np.fmin.at(first, owners[bought], days[bought])
    np.fmax.at(last, owners[bought], days[bought])
    frequency = np.bincount(owners[bought][np.unique(orders[bought], return_index=True)[1]], minlength=n)
    spend = np.bincount(owners[known], np.nan_to_num(amounts[known]), n).round(8)  # without the sum's rounding errors
    average = (spend / np.where(frequency, frequency, np.nan)).round(4)
    measures = {
        RECENCY: today - last,
        FREQUENCY: frequency,
        SPEND: spend,
        AVERAGE_ORDER: average,
        TENURE: today - first,
    }
    if not preparation.amount:
        del measures[SPEND], measures[AVERAGE_ORDER]
    shares = _shares(table, preparation, np.where(amounts > 0, owners, -1), amounts, n)

    odd_lines = {
        f"With no {quoted(preparation.per)}, so in no cluster": table.is_data & ~known,
        "Refunds, which lower the spend and are no orders": known & ~bought,
        "With no date, so not counted for recency": known & np.isnan(days),
        "With no amount, so adding nothing to the spend": known & np.isnan(amounts),
    }
    for what, lines in odd_lines.items():
        if len(rows := np.flatnonzero(lines)):
            notes.append(f"{what}: {phrases.count(len(rows), 'line')} ({rows_named(rows, 3)} of the log).")
    counted = f"orders, by {quoted(preparation.order_id)}" if preparation.order_id else "lines"
    meaning = (
        f"The log has {phrases.count(int(table.is_data.sum()), 'line')}, from {date_text(float(np.nanmin(days)))} "
        f"to {date_text(float(today))}. Recency is the days from a customer's last purchase to that last date, and "
        f"tenure from their first. Frequency counts {counted}."
    )
    meaning += f" Spend adds up {amount_text(preparation)}." if preparation.amount else ""
    numbers = measures | shares
    texts = {preparation.per: ids} | _traits(table, preparation, owners, n)
    if clash := numbers.keys() & {preparation.per}:
        raise InputError(f"The customers' column cannot be called {quoted(clash.pop())}, as a measure is: rename it.")
    columns = {preparation.per: ids} | numbers | {name: texts[name] for name in texts if name not in numbers}
    return replace(
        Table.from_frame(columns, table.name),
        notes=(*table.notes, meaning, *notes),
        aside=dict.fromkeys(np.flatnonzero(frequency == 0).tolist(), "This customer has only refunds."),
        origin=table.origin,
        declared=dict.fromkeys(numbers, "measure"),
        percentages=frozenset(shares),
        owners=owners,
    )


def amount_text(preparation: Preparation) -> str:
    return " × ".join(quoted(name) for name in (preparation.quantity, preparation.amount) if name)


def _customers(table: Table, column: str) -> tuple[Ints, np.ndarray]:
    """Return each line's customer (n,), or −1, and the customers' IDs."""
    codes, cells = distinct_cells(table, column)
    ids = np.array(cells.to_pylist(), dtype=object)
    nobody = set(words()["no_customer"])
    real = np.array([cell.lower() not in nobody for cell in ids], dtype=bool)
    if not real.any():
        raise InputError(f"The column {quoted(column)} names no customer.")
    return np.append(np.where(real, real.cumsum() - 1, -1), -1)[codes], ids[real]


def _orders(table: Table, column: str | None, owners: Ints) -> Ints:
    """Return a number (n,) that the lines of one order share. A line that names no order is one by itself."""
    alone = -1 - np.arange(table.n_rows)
    if not column:
        return alone
    codes = distinct_cells(table, column)[0]
    return np.where(codes < 0, alone, owners * table.n_rows + codes)  # two customers may each have an order 1


def _amounts(table: Table, preparation: Preparation, orders: Ints, known: Mask) -> tuple[Array, list[str]]:
    """Return what each line (n,) adds to the spend, or NaN, or 1 if there are no amounts; and notes on that."""
    amounts, notes = np.ones(table.n_rows), []
    is_negative = np.zeros(table.n_rows, dtype=bool)
    for name in filter(None, (preparation.quantity, preparation.amount)):
        if not describe(table)[table.columns[table.position(name)]].numeric:
            raise InputError(f"The column {quoted(name)} holds no numbers to add up.")
        amounts *= np.abs(table.numbers(name))
        is_negative |= table.numbers(name) < 0  # a refund may have the sign on its quantity, its price or both
    if is_negative[known].mean() > 0.5:
        is_negative = ~is_negative & (amounts > 0)
        notes.append("Most amounts are negative, so those are taken as the purchases.")
    amounts[:] = usable(np.where(is_negative, -amounts, amounts))
    if preparation.order_id and not preparation.quantity and is_named(preparation.amount or "", "order_total"):
        _, firsts, numbers, sizes = np.unique(orders[known], return_index=True, return_inverse=True, return_counts=True)
        own = amounts[known]
        if np.count_nonzero(sizes > 1) >= _FEWEST_ORDERS and np.array_equal(own, own[firsts][numbers], equal_nan=True):
            amounts[known] = np.where(firsts[numbers] == np.arange(len(own)), own, np.copysign(0, own))
            notes.append(f"{quoted(str(preparation.amount))} is the same on every line of an order, so it counts once.")
    return amounts, notes


def _shares(table: Table, preparation: Preparation, buyers: Ints, amounts: Array, n: int) -> dict[str, Array]:
    """Return each customer's share (n,) of what they bought, before refunds, for each value of the category."""
    if not preparation.spend_by:
        return {}
    check_size(n, len(preparation.spend_by))
    codes, cells = distinct_cells(table, preparation.spend_by[0])
    code_of = {phrases.tidy(value): code for code, value in enumerate(cells.to_pylist())}

    def sums(lines: Mask) -> Array:
        return np.bincount(buyers[lines], amounts[lines], n).astype(float)

    total = sums(buyers >= 0)
    return {
        name: (sums((buyers >= 0) & (codes == code_of.get(phrases.tidy(value), -2))) / np.where(total, total, 1)).round(
            8
        )
        for value, name in share_columns(preparation).items()
    }


def _traits(table: Table, preparation: Preparation, owners: Ints, n: int) -> dict[str, np.ndarray]:
    """Return the categories in which all of a customer's lines agree, such as their country. They describe clusters."""
    traits = {}
    for name, column in describe(table).items():
        if column.kind == "category" and name not in (preparation.per, preparation.order_id):
            codes, cells = distinct_cells(table, name)
            filled = (owners >= 0) & (codes >= 0)
            own = np.full(n, -1)
            own[owners[filled]] = codes[filled]
            if (own[owners[filled]] == codes[filled]).all():
                traits[name] = np.array([*cells.to_pylist(), ""], dtype=object)[own]
    return traits
