"""Finding and checking the columns of weights, demands and capacities."""

import re

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe, words_of
from explorer_core.data.row_references import cited
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.readers.table import Table

# The likeliest first.
_WEIGHT_NAMES = (
    r"(^| )(demand|weight|nachfrage|demande|demanda)s?( |$)",
    r"(^| )(pop\d*|population|inhabitants|residents|people|einwohner(zahl)?|habitant(e?s)|poblaci[oó]n)( |$)",
    r"(^| )(households|customers|orders|deliveries|parcels|patients|pupils|students|visits|volume|sales|count)( |$)",
)
_NO_AMOUNT = re.compile(r"(^| )(density|rank|rate|growth|change|per|pct|percent|share|mean|median|average|avg)( |$)")
_CAPACITY_NAME = re.compile(r"(^| )(capacity|kapazität|capacité|capacidad)( |$)")


def amounts(
    table: Table, column: str, rows: Ints, noun: str, codes: tuple[float, ...] = (), may_be_zero: bool = False
) -> Array:
    """Return a column's numbers in these rows. Raise an InputError about the `noun` if any is negative or missing."""
    numbers = table.numbers(column)[rows]
    subject = f"The {noun}, {quoted(column)},"
    if np.isnan(table.numbers(column)).all():
        raise InputError(f"{subject} holds no numbers.")
    if (lacking := rows[np.isnan(numbers) | np.isin(numbers, codes)]).size:
        remedy = "Fill it in, with 0 for none, or leave the row out."
        raise InputError(f"{subject} is missing or not a number for {cited(table, lacking)}. {remedy}")
    if (negative := rows[numbers < 0]).size:
        raise InputError(f"{subject} is negative for {cited(table, negative)}: it must be 0 or more.")
    if not (numbers.any() or may_be_zero):
        raise InputError(f"{subject} is 0 in every row.")
    return numbers


def likely_weight(table: Table, rows: Ints) -> str | None:
    """Return the column whose name best suggests a weight, among those that can be one for these rows."""
    names = [name for name, column in describe(table).items() if column.kind == "number"]
    names = [name for name in names if not _NO_AMOUNT.search(words_of(name))]
    suggestive = (name for pattern in _WEIGHT_NAMES for name in names if re.search(pattern, words_of(name)))
    return next((name for name in suggestive if (table.numbers(name)[rows] >= 0).all()), None)


def weight_fault(table: Table, rows: Ints) -> str:
    """Return why the column that is best named as a weight cannot be one for these rows, or ""."""
    try:
        if named := likely_weight(table, rows[:0]):
            amounts(table, named, rows, "weight")
    except InputError as error:
        return str(error)
    return ""


def likely_capacity(table: Table) -> str | None:
    numeric = (name for name, column in describe(table).items() if column.numeric)
    return next((name for name in numeric if _CAPACITY_NAME.search(words_of(name))), None)
