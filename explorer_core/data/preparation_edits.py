"""Edits that the Data page makes. Each returns a dataset's `Preparation` with one thing changed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer_core.data.columns import MAX_LEVELS, describe, known_order
from explorer_core.data.coordinates import find_coordinates, likely_coordinates
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds.places import Places
from explorer_core.data.kinds.set_up import SetUp
from explorer_core.data.several_answers import holds_several
from explorer_core.data.transform import levels_in
from explorer_core.data.variables import DESCRIBING
from explorer_core.readers.table import spread_rows
from explorer_core.spec import Preparation

USES = {
    "numbers": "Numbers",
    "log": "Log scale",
    "category": "Category",
    "several": "Several answers",
    "ranks": "Ranks",
    "describe": "Describe only",
}
_FEWEST_IN_VECTOR = 16  # a shorter list in a cell is more often a few measurements
_FEWEST_COLUMNS = 32
_SAMPLE = 500  # rows
_SIGNED = 0.5  # of the columns take both signs, as pixels, counts and spectra do not


def usable_columns(dataset: Dataset) -> list[str]:
    amounts = dataset.preparation.weight, dataset.preparation.demand
    columns = [column for column in describe(dataset.table).values() if column.name not in amounts]
    return [column.name for column in columns if column.numeric or column.groups or column.name in dataset.features]


def uses_for(dataset: Dataset, name: str) -> list[str]:
    """Return the keys of USES that this column allows."""
    column = describe(dataset.table)[name]
    if column.kind == "tick":
        return ["category", "describe"]
    if not column.numeric and (name in dataset.preparation.several or holds_several(levels_in(dataset.table, name))):
        return ["several", "category", "describe"]
    if not (column.numeric or use_of(dataset, name) in ("numbers", "log")):
        return ["category", "ranks", "describe"]
    head = dataset.table.numbers(name)[: 20 * MAX_LEVELS]
    has_few_values = len(set(head[head == head].tolist())) <= MAX_LEVELS
    return ["numbers", "log", "category", "describe"] if has_few_values else ["numbers", "log", "describe"]


def use_of(dataset: Dataset, name: str) -> str | None:
    """Return how a column is used, as a key of USES; None if, like an ID, it is not used at all."""
    feature = dataset.features.get(name)
    if feature is None:
        describes = describe(dataset.table)[name].kind in DESCRIBING or name in dataset.preparation.describe_only
        return "describe" if describes else None
    if not feature.is_number:
        return "ranks" if feature.order else "several" if feature.separator else "category"
    return "log" if feature.log else "numbers"


def order_of(dataset: Dataset, name: str) -> tuple[str, ...]:
    """Return a column's values from low to high: the order in use, or else a first guess."""
    if name in dataset.features and dataset.features[name].order:
        return dataset.features[name].order
    levels = levels_in(dataset.table, name)
    return known_order(dataset.table, name, levels) or levels


def with_columns(dataset: Dataset, names: Sequence[str]) -> Preparation:
    """Return the options that cluster just these columns. A new one of words is ranked if its order is known."""
    preparation = dataset.preparation
    kept = set(names)
    orders = {name: order for name, order in preparation.orders if name in kept}
    several = [name for name in preparation.several if name in kept]
    for name in sorted(kept.difference(dataset.features, preparation.categories, several, orders)):
        table = dataset.table
        if not describe(table)[name].numeric and holds_several(levels_in(table, name)):
            several.append(name)
        elif not describe(table)[name].numeric and (order := known_order(table, name, levels_in(table, name))):
            orders[name] = order
    return replace(
        preparation,
        columns=tuple(name for name in dataset.table.columns if name in kept),
        log=tuple(name for name in preparation.log if name in kept),
        categories=tuple(name for name in preparation.categories if name in kept),
        several=tuple(several),
        orders=tuple(sorted(orders.items())),
        column_weights=tuple(pair for pair in preparation.column_weights if pair[0] in kept),
        describe_only=tuple(name for name in preparation.describe_only if name not in kept),
    )


def with_use(dataset: Dataset, name: str, use: str) -> Preparation:
    preparation = dataset.preparation
    if use == "describe":
        return replace(preparation, describe_only=(*preparation.describe_only, name))
    if name not in dataset.features:
        preparation = with_columns(dataset, [*dataset.features, name])

    def listing(names: tuple[str, ...], wanted: bool) -> tuple[str, ...]:
        others = tuple(other for other in names if other != name)
        return (*others, name) if wanted else others

    orders = {other: order for other, order in preparation.orders if other != name}
    if use == "ranks":
        orders[name] = order_of(dataset, name)
    return replace(
        preparation,
        log=listing(preparation.log, use == "log"),
        categories=listing(preparation.categories, use == "category"),
        several=listing(preparation.several, use == "several"),
        orders=tuple(orders.items()),
    )


def without_outcome(dataset: Dataset, outcome: str) -> Preparation | None:
    """Return the options that only describe this column; None if it is not clustered, or cannot be spared."""
    is_spare = outcome in dataset.features and len(dataset.features) > 1 and dataset.kind.clusters_columns
    return with_use(dataset, outcome, "describe") if is_spare else None


def for_outcome(dataset: Dataset, outcome: str) -> Preparation:
    """Return the options that hold this outcome out in place of the dataset's own. Columns that were listed stay."""
    preparation = dataset.preparation
    if preparation.columns is not None:
        return preparation
    preparation = without_outcome(dataset, outcome) or preparation
    described = tuple(name for name in preparation.describe_only if name == outcome or name != dataset.words.outcome)
    return replace(preparation, describe_only=described)


def with_order(dataset: Dataset, name: str, order: Sequence[str]) -> Preparation:
    orders = dict(dataset.preparation.orders) | {name: tuple(order)}
    return replace(dataset.preparation, orders=tuple(orders.items()))


def with_weight(dataset: Dataset, name: str, weight: float) -> Preparation:
    weights = dict(dataset.preparation.column_weights) | {name: weight}
    return replace(dataset.preparation, column_weights=tuple(pair for pair in weights.items() if pair[1] != 1))


def for_places(preparation: Preparation, **changes: Any) -> Preparation:
    """Return the options with these changes, and with those reset that only apply to clustering columns."""
    of_columns = ("columns", "log", "categories", "several", "orders", "column_weights", "describe_only")
    afresh = {name: getattr(Preparation, name) for name in ("scale", "missing", "answers", *of_columns)}
    if preparation.distance == "haversine":
        afresh["columns"] = preparation.columns
    return replace(preparation, **afresh | changes)


def on_map(dataset: Dataset) -> SetUp | None:
    """Return the set-up that treats the rows as weighted places on the globe, if they look like it and are not yet."""
    table, preparation = dataset.table, dataset.preparation
    if not (dataset.kind.clusters_columns and (find_coordinates(table) or likely_coordinates(table))):
        return None
    given: dict[str, Any] = {"distance": "haversine", "leave_out": preparation.leave_out}
    set_up = Places().recognise(table, given | ({"weight": preparation.weight} if preparation.weight else {}), True)
    afresh = vars(for_places(preparation, kind=Preparation.kind))
    return set_up and replace(set_up, changes=afresh | dict(set_up.changes))


def by_cosine(dataset: Dataset) -> Preparation | None:
    """Return the options that cluster just the embedding columns by cosine distance, if the table has some."""
    if not dataset.metric.is_plain or dataset.table.origin is None:
        return None
    columns = _vector(dataset) or _numbered(dataset)
    if not columns:
        return None
    rows = dataset.rows[spread_rows(len(dataset.rows), _SAMPLE)]
    positions = np.array([dataset.table.position(name) for name in columns])
    values = dataset.table.values[np.ix_(rows, positions)]
    signed = (values < 0).any(axis=0) & (values > 0).any(axis=0)
    if signed.mean() < _SIGNED:
        return None
    preparation = dataset.preparation if columns == dataset.transform.columns else with_columns(dataset, columns)
    return replace(preparation, distance="cosine", scale="auto")


def _vector(dataset: Dataset) -> tuple[str, ...]:
    """Return the columns in use that came from the file's longest vector cell, if there are enough."""
    used = [tuple(name for name in parts if name in dataset.features) for parts in dataset.table.vectors.values()]
    longest = max(used, key=len, default=())
    return longest if len(longest) >= _FEWEST_IN_VECTOR else ()


def _numbered(dataset: Dataset) -> tuple[str, ...]:
    """The many columns in use whose names differ only in a number at the end, such as dim_0, dim_1, …"""
    families: dict[str, list[str]] = {}
    for name, feature in dataset.features.items():
        if feature.is_number and name[-1:].isdigit():
            families.setdefault(name.rstrip("0123456789"), []).append(name)
    largest = max(families.values(), key=len, default=[])
    return tuple(largest) if len(largest) >= _FEWEST_COLUMNS else ()
