"""The choice of the columns to cluster, and of each one's encoding: a number, a rank or 0/1 indicators."""

from dataclasses import replace
from typing import TypeVar

from explorer_core import phrases
from explorer_core.data.columns import MAX_LEVELS, answer_columns, default_columns, describe, known_order
from explorer_core.data.kinds import kind_of
from explorer_core.data.several_answers import all_answers, separator_of
from explorer_core.data.transform import Feature, levels_in
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers.table import Mask, Table
from explorer_core.spec import Preparation

_Value = TypeVar("_Value")


class OnlyWords(InputError):
    """The table has no numbers to cluster, but it has answers in words, which `Preparation.answers` would use."""


def resolved(table: Table, preparation: Preparation) -> Preparation:
    """Return the options with each column named as the table names it, and with the weights that the file declares."""

    def names(given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(table.columns[table.position(name)] for name in table.resolve(given))

    def pairs(given: tuple[tuple[str, _Value], ...]) -> tuple[tuple[str, _Value], ...]:
        return tuple((name, value) for column, value in given for name in names((column,)))

    def one(given: str | None) -> str | None:
        return None if given is None else names((given,))[0]

    declared_weight = None if table.weight_column in names(preparation.describe_only) else table.weight_column
    return replace(
        preparation,
        weight=one(preparation.weight) or declared_weight,
        demand=one(preparation.demand),
        key=one(preparation.key),
        columns=None if preparation.columns is None else names(preparation.columns),
        log=names(preparation.log),
        categories=names(preparation.categories),
        several=names(preparation.several),
        describe_only=names(preparation.describe_only),
        column_codes=pairs(preparation.column_codes),
        orders=pairs(preparation.orders),
        column_weights=pairs(preparation.column_weights),
    )


def features(table: Table, preparation: Preparation, rows: Mask) -> tuple[Feature, ...]:
    """Return the unscaled features to cluster. A category gets one for each value in the masked `rows`."""
    return tuple(
        feature for name in chosen(table, preparation) for feature in _features(table, name, preparation, rows)
    )


def chosen(table: Table, preparation: Preparation) -> tuple[str, ...]:
    """Return the names of the columns to cluster."""
    if not kind_of(preparation).clusters_columns:
        return _coordinates(table, preparation)
    columns = _unasked(table, preparation) if preparation.columns is None else preparation.columns
    columns = (*columns, *preparation.categories, *preparation.several, *dict(preparation.orders))
    described = {*preparation.describe_only, preparation.weight, preparation.demand}
    if used := tuple(name for name in dict.fromkeys(columns) if name not in described):
        return used
    if {preparation.weight, preparation.demand} & set(columns):
        raise InputError("A weight or a demand is not clustered too, and no other column is chosen.")
    if preparation.columns is not None or columns:
        raise InputError("No column is chosen: choose at least one.")
    raise _nothing_to_cluster(table)


def _coordinates(table: Table, preparation: Preparation) -> tuple[str, ...]:
    """Return the latitude and the longitude, if any, and refuse the options that would alter them."""
    kind = kind_of(preparation)
    unfit = {
        "scaling": preparation.scale not in ("auto", "none"),
        "a log scale": preparation.log,
        "categories and answers": any(
            (preparation.categories, preparation.several, preparation.orders, preparation.answers)
        ),
        "weights for columns": preparation.column_weights,
        "filling missing cells": preparation.missing != "drop",
    }
    if asked := [what for what, is_asked in unfit.items() if is_asked]:
        raise InputError(f"With {kind.given}, distances are taken as they are: do without {phrases.joined(asked)}.")
    return kind.coordinate_columns(table, preparation)


def _unasked(table: Table, preparation: Preparation) -> tuple[str, ...]:
    """Return the columns to cluster when the user names none."""
    usual = default_columns(table)
    if preparation.answers or (preparation.scale == "balanced" and not usual):
        answers = set(answer_columns(table))
        measured = {name for name, column in describe(table).items() if column.kind in ("number", "scale")}
        return tuple(name for name in table.columns if name in measured or name in answers)
    return usual


def _nothing_to_cluster(table: Table) -> InputError:
    if answers := answer_columns(table):
        words = phrases.count(len(answers), "column holds", "columns hold")
        return OnlyWords(f"The table has no numeric column, but {words} answers in words, which can be clustered.")
    found = [f"{quoted(column.name)} is {column.reason}" for column in list(describe(table).values())[:4]]
    sheets = table.origin.sheets if table.origin else ()
    elsewhere = f" Its sheets are {listed(sheets, 12)}." if len(sheets) > 1 else ""
    return InputError(f"The table has no numeric column to cluster: {', '.join(found)}.{elsewhere}")


def _features(table: Table, name: str, preparation: Preparation, rows: Mask) -> list[Feature]:
    column = describe(table)[name]
    as_category = name in preparation.categories
    order = dict(preparation.orders).get(name)
    if column.kind == "empty":
        raise InputError(f"The column {quoted(name)} is empty.")
    if as_category and order is not None:
        raise InputError(f"The column {quoted(name)} can be a category or have an order, but not both.")
    if name in preparation.several:
        return _one_for_each_answer(name, levels_in(table, name, rows))
    if order is None and not as_category:
        if column.numeric or (column.kind == "scale" and (preparation.keep_codes or name in preparation.log)):
            return [Feature(name)]
        if not column.groups:
            raise InputError(f"The column {quoted(name)} is {column.reason}, not numbers.")
    levels = levels_in(table, name, rows)
    if column.kind == "tick":
        return [Feature(name, level) for level in ("", *levels_in(table, name))]
    if not 0 < len(levels) <= MAX_LEVELS:
        raise InputError(f"The column {quoted(name)} has {len(levels):,} values; a category has 1 to {MAX_LEVELS}.")
    if order is not None:
        return [Feature(name, order=_checked_order(name, order or known_order(table, name, levels), levels))]
    # With the other scalings, released programs rely on getting indicators for the text columns that they name.
    ranks_unasked = not as_category and (
        preparation.answers or preparation.scale == "balanced" or column.kind == "scale"
    )
    if ranks_unasked and (order := known_order(table, name, levels)):
        return [Feature(name, order=order)]
    return [Feature(name, level) for level in levels]


def _one_for_each_answer(name: str, cells: tuple[str, ...]) -> list[Feature]:
    separator = separator_of(cells)
    answers = all_answers(cells, separator)
    if not 0 < len(answers) <= MAX_LEVELS:
        raise InputError(f"The column {quoted(name)} has {len(answers):,} answers; it may have 1 to {MAX_LEVELS}.")
    return [Feature(name, answer, separator=separator) for answer in answers]


def _checked_order(name: str, order: tuple[str, ...], levels: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(order)) < len(order) or len(set(order) & set(levels)) < min(2, len(levels)):
        raise InputError(f"The order of {quoted(name)} must name its values, each once: {listed(levels, 12)}.")
    return order
