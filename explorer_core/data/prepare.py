"""Table + Choices -> Dataset: choose the columns, deal with missing cells, scale, and say what was done."""

from collections import Counter, defaultdict
from dataclasses import replace
from numbers import Real

import numpy as np

from explorer_core import limits, phrases
from explorer_core.arrays import Array
from explorer_core.data import scaling
from explorer_core.data.columns import MAX_LEVELS, default_columns, describe
from explorer_core.data.dataset import MISSING, Choices, Dataset
from explorer_core.data.transform import MAX_CODES, Feature, Transform, levels_of
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted, rows_named
from explorer_core.readers.table import Mask, Table, check_size, number_text

_MOST_NOTES = 5  # of one kind

Features = tuple[Feature, ...]


def prepare(table: Table, choices: Choices = Choices()) -> Dataset:  # noqa: B008 (frozen)
    if choices.missing not in MISSING:
        raise InputError(f"Missing cells are handled by {' or '.join(MISSING)}, not {quoted(str(choices.missing))}.")
    codes = _codes(choices)
    features = tuple(f for name in _chosen(table, choices) for f in _features(table, name, name in choices.categories))
    check_size(table.n_rows, len(features))
    values = Transform(features, codes).extract(table)
    gaps = np.isnan(values) & table.is_data[:, None]
    if choices.missing == "median":
        features = _with_fills(features, values[table.is_data])
    rows = np.flatnonzero(table.is_data if choices.missing == "median" else table.is_data & ~gaps.any(axis=1))
    if len(rows) == 0:
        raise InputError("Every row lacks a value in some chosen column: choose fewer columns, or fill missing cells.")
    values = Transform(features).filled(values if len(rows) == table.n_rows else values[rows])
    features, scale, scale_notes = _with_scaling(_with_logs(features, values, choices.log), values, choices.scale)
    transform = Transform(features, codes)
    notes = [*_column_notes(table, choices, transform), *gap_notes(table, transform, gaps), *scale_notes]
    return Dataset(table, choices, transform, scale, transform.scaled(values), values, rows, tuple(notes))


def gap_notes(table: Table, transform: Transform, gaps: Mask) -> list[str]:
    """What became of the rows with gaps (all rows, d), and which gaps are text among numbers."""
    rows = np.flatnonzero(gaps.any(axis=1))
    if len(rows) == 0:
        return []
    lacking = np.flatnonzero(gaps.any(axis=0))
    features = [transform.features[j] for j in lacking]
    columns = list(dict.fromkeys(feature.column for feature in features))
    filler = "median" if all(feature.level is None for feature in features) else "median or commonest value"
    fate = "left out" if features[0].fill is None else f"filled with the column's {filler}"
    notes = [f"{phrases.count(len(rows), 'row')} with no value in {listed(columns, 4)}, {fate}: {rows_named(rows)}."]
    for j, feature in zip(lacking, features, strict=True):
        column = feature.column
        strays = np.flatnonzero(gaps[:, j] & np.isnan(table.numbers(column)) & ~table.blank[:, table.position(column)])
        if len(strays) and len(notes) <= _MOST_NOTES:
            cells = listed(list(dict.fromkeys(table.text(column, strays[:100]))), 3)
            notes.append(
                f"Not a usable number, so counted as missing in {quoted(column)}: {cells} ({rows_named(strays)})."
            )
    return notes


def _codes(choices: Choices) -> tuple[float, ...]:
    codes = choices.missing_codes
    if len(codes) > MAX_CODES or not all(isinstance(c, Real) and abs(c) <= limits.MAX_MAGNITUDE for c in codes):
        raise InputError(f"Codes for missing must be finite numbers, at most {MAX_CODES} of them.")
    return tuple(map(float, codes))


def _chosen(table: Table, choices: Choices) -> tuple[str, ...]:
    columns = default_columns(table) if choices.columns is None else choices.columns
    columns = tuple(dict.fromkeys((*columns, *choices.categories)))
    for column in (*columns, *choices.log):
        table.position(column)
    if columns:
        return columns
    if choices.columns is not None:
        raise InputError("No column is chosen: choose at least one.")
    found = [f"{quoted(column.name)} is {column.reason}" for column in list(describe(table).values())[:4]]
    raise InputError(f"The table has no numeric column to cluster: {', '.join(found)}.")


def _features(table: Table, name: str, as_category: bool) -> list[Feature]:
    column = describe(table)[name]
    if column.kind == "empty":
        raise InputError(f"The column {quoted(name)} is empty.")
    if column.numeric and not as_category:
        return [Feature(name)]
    if not (as_category or column.groups):
        raise InputError(f"The column {quoted(name)} is {column.reason}, not numbers.")
    levels = sorted(set(levels_of(table, name)[table.is_data]) - {""})
    if not 0 < len(levels) <= MAX_LEVELS:
        raise InputError(f"The column {quoted(name)} has {len(levels):,} values; a category has 1 to {MAX_LEVELS}.")
    return [Feature(name, level) for level in levels]


def _with_fills(features: Features, values: Array) -> Features:
    """A number's fill is its median. A category has no median, so its commonest level stands in."""
    if (unknown := np.flatnonzero(np.isnan(values).all(axis=0))).size:
        raise InputError(f"The column {quoted(features[unknown[0]].column)} has no value to take a median of.")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for feature, column in zip(features, values.T, strict=True):
        if feature.level is not None:
            counts[feature.column][feature.level] = int(np.nansum(column))

    def fill(feature: Feature, median: float) -> float:
        return median if feature.level is None else float(feature.level == counts[feature.column].most_common(1)[0][0])

    medians = np.nanmedian(values, axis=0).tolist()
    return tuple(replace(f, fill=fill(f, median)) for f, median in zip(features, medians, strict=True))


def _with_logs(features: Features, values: Array, columns: tuple[str, ...]) -> Features:
    wanted = set(columns)
    if unfit := wanted - {feature.column for feature in features if feature.level is None}:
        raise InputError(f"A log needs a numeric column that is in use, which {quoted(min(unfit))} is not.")
    return tuple(
        replace(feature, log="log" if column.min() > 0 else "log1p") if feature.column in wanted else feature
        for feature, column in zip(features, values.T, strict=True)
    )


def _with_scaling(features: Features, values: Array, scale: str) -> tuple[Features, str, list[str]]:
    logged = Transform(features).scaled(values) if any(feature.log for feature in features) else values
    scale, notes = scaling.decide(scale, logged, tuple(feature.name for feature in features))
    centres, spreads = scaling.centres_and_spreads(scale, logged)
    scaled = zip(features, centres.tolist(), spreads.tolist(), strict=True)
    return tuple(replace(f, centre=centre, spread=spread) for f, centre, spread in scaled), scale, notes


def _column_notes(table: Table, choices: Choices, transform: Transform) -> list[str]:
    groups: dict[str, list[str]] = defaultdict(list)
    used = set(transform.columns)
    for column in describe(table).values():
        if choices.columns is None and column.name not in used:
            groups[f"Not used, being {column.reason}"].append(column.name)
        elif column.kind == "constant" and column.name in used:
            groups["The same in every row, so of no effect"].append(column.name)
    logs = {"log": "On a log scale", "log1p": "On a log scale, as ±log(1 + |x|) since not all values are above 0"}
    for feature in {feature.column: feature for feature in transform.features}.values():
        if feature.level is not None:
            groups["Used as a category, with one 0/1 column for each value"].append(feature.column)
        elif feature.log:
            groups[logs[feature.log]].append(feature.column)
    if transform.missing_codes:
        groups["Counted as missing"] = [number_text(code) for code in transform.missing_codes]
    return [f"{what}: {listed(names)}." for what, names in groups.items()]
