"""One change to how a dataset is prepared, as the Choices that keep everything else as it is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer_core.arrays import Ints
from explorer_core.data.amounts import likely_weight, weight_fault
from explorer_core.data.columns import MAX_LEVELS, describe, known_order
from explorer_core.data.coordinates import are_misnamed, find_coordinates
from explorer_core.data.dataset import Choices, Dataset
from explorer_core.data.routes import as_long_table
from explorer_core.data.transform import levels_in
from explorer_core.data.variables import DESCRIBING
from explorer_core.readers.file import File

USES = {
    "numbers": "Numbers",
    "log": "Log scale",
    "category": "Category",
    "ranks": "Ranks",
    "describe": "Describe only",
}


def usable_columns(dataset: Dataset) -> list[str]:
    amounts = dataset.choices.weight, dataset.choices.demand
    columns = [column for column in describe(dataset.table).values() if column.name not in amounts]
    return [column.name for column in columns if column.numeric or column.groups or column.name in dataset.features]


def uses_for(dataset: Dataset, name: str) -> list[str]:
    """The keys of USES that this column allows."""
    column = describe(dataset.table)[name]
    if column.kind == "tick":
        return ["category", "describe"]
    if not (column.numeric or use_of(dataset, name) in ("numbers", "log")):
        return ["category", "ranks", "describe"]
    head = dataset.table.numbers(name)[: 20 * MAX_LEVELS]
    has_few_values = len(set(head[head == head].tolist())) <= MAX_LEVELS
    return ["numbers", "log", "category", "describe"] if has_few_values else ["numbers", "log", "describe"]


def use_of(dataset: Dataset, name: str) -> str | None:
    """A key of USES, or None for a column such as an ID that is neither clustered nor described."""
    feature = dataset.features.get(name)
    if feature is None:
        describes = describe(dataset.table)[name].kind in DESCRIBING or name in dataset.choices.describe_only
        return "describe" if describes else None
    if not feature.is_number:
        return "ranks" if feature.order else "category"
    return "log" if feature.log else "numbers"


def order_of(dataset: Dataset, name: str) -> tuple[str, ...]:
    """The order in use, or else the one to start from."""
    if name in dataset.features and dataset.features[name].order:
        return dataset.features[name].order
    levels = levels_in(dataset.table, name)
    return known_order(dataset.table, name, levels) or levels


def with_columns(dataset: Dataset, names: Sequence[str]) -> Choices:
    """Just these columns. One of words that is new among them is used as ranks if its order is known."""
    choices = dataset.choices
    kept = set(names)
    orders = {name: order for name, order in choices.orders if name in kept}
    for name in kept.difference(dataset.features, choices.categories, orders):
        table = dataset.table
        if not describe(table)[name].numeric and (order := known_order(table, name, levels_in(table, name))):
            orders[name] = order
    return replace(
        choices,
        columns=tuple(name for name in dataset.table.columns if name in kept),
        log=tuple(name for name in choices.log if name in kept),
        categories=tuple(name for name in choices.categories if name in kept),
        orders=tuple(sorted(orders.items())),
        column_weights=tuple(pair for pair in choices.column_weights if pair[0] in kept),
        describe_only=tuple(name for name in choices.describe_only if name not in kept),
    )


def with_use(dataset: Dataset, name: str, use: str) -> Choices:
    choices = dataset.choices
    if use == "describe":
        return replace(choices, describe_only=(*choices.describe_only, name))
    if name not in dataset.features:
        choices = with_columns(dataset, [*dataset.features, name])

    def listing(names: tuple[str, ...], wanted: bool) -> tuple[str, ...]:
        others = tuple(other for other in names if other != name)
        return (*others, name) if wanted else others

    orders = {other: order for other, order in choices.orders if other != name}
    if use == "ranks":
        orders[name] = order_of(dataset, name)
    return replace(
        choices,
        log=listing(choices.log, use == "log"),
        categories=listing(choices.categories, use == "category"),
        orders=tuple(orders.items()),
    )


def with_order(dataset: Dataset, name: str, order: Sequence[str]) -> Choices:
    orders = dict(dataset.choices.orders) | {name: tuple(order)}
    return replace(dataset.choices, orders=tuple(orders.items()))


def with_weight(dataset: Dataset, name: str, weight: float) -> Choices:
    weights = dict(dataset.choices.column_weights) | {name: weight}
    return replace(dataset.choices, column_weights=tuple(pair for pair in weights.items() if pair[1] != 1))


def for_places(choices: Choices, **changes: Any) -> Choices:
    """With other coordinates or another table of distances, and without whatever prepares columns for a distance."""
    preparing = (
        "columns",
        "scale",
        "missing",
        "log",
        "categories",
        "answers",
        "orders",
        "column_weights",
        "describe_only",
    )
    afresh = {name: getattr(Choices, name) for name in preparing}
    if choices.distance == "haversine":
        afresh["columns"] = choices.columns
    return replace(choices, **afresh | changes)


def on_map(dataset: Dataset) -> Choices | None:
    """For rows that look like places but are not used as such: on the globe, weighted by their likely column."""
    choices = dataset.choices
    columns = None if choices.are_places else find_coordinates(dataset.table)
    if columns is None:
        return None
    if are_misnamed(dataset.table, columns):
        columns = columns[::-1]
    weight = choices.weight or likely_weight(dataset.table, _located(dataset, columns[0]))
    return for_places(choices, distance="haversine", columns=columns, weight=weight)


def why_unweighted(dataset: Dataset, mapped: Choices) -> str:
    """What keeps `on_map` from weighting by a column that is named like a weight, or ""."""
    return (
        "" if mapped.weight or not mapped.columns else weight_fault(dataset.table, _located(dataset, mapped.columns[0]))
    )


def as_distances(dataset: Dataset, file: File) -> Choices | None:
    """For a file with a line for each place, site and distance: as its own table of distances."""
    choices = dataset.choices
    columns = () if choices.are_places or choices.pivot else as_long_table(dataset.table)
    if not columns:
        return None
    weight = choices.weight or likely_weight(dataset.table, np.flatnonzero(dataset.table.is_data))
    return for_places(choices, distances=file, distance_columns=columns, key=columns[0], weight=weight)


def _located(dataset: Dataset, latitude: str) -> Ints:
    located = np.flatnonzero(~np.isnan(dataset.table.numbers(latitude)) & dataset.table.is_data)
    return np.setdiff1d(located, dataset.choices.leave_out)
