"""`prepare`: turn a Table into a Dataset by choosing columns, handling missing cells and scaling."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real

import numpy as np

from explorer_core import limits, phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data import column_selection, scaling, weighted_statistics
from explorer_core.data.columns import MAX_LEVELS, describe
from explorer_core.data.coordinates import check_coordinates
from explorer_core.data.dataset import Dataset
from explorer_core.data.derived_tables import derivation, table_to_cluster
from explorer_core.data.kinds import kind_of
from explorer_core.data.missing_codes import codes_by_column
from explorer_core.data.partial_rows import PartialRows, answered_half, filled_from_nearest
from explorer_core.data.pivot import pivoted
from explorer_core.data.row_amounts import amounts
from explorer_core.data.row_filters import failing_rows, filter_notes, parse_filters
from explorer_core.data.row_references import cited
from explorer_core.data.table_joins import with_second_tables
from explorer_core.data.transform import MAX_CODES, Feature, Transform
from explorer_core.errors import InputError
from explorer_core.options import check_shown
from explorer_core.phrases import listed, quoted, rows_named
from explorer_core.problem.metrics import METRICS
from explorer_core.readers.table import Mask, Table, check_size, number_text
from explorer_core.spec import KeptScaling, Preparation

MAX_WEIGHT = 1000
_MOST_NOTES = 5  # of one kind
_KEPT_SCALING = "The columns are scaled as the earlier file's were. Another scaling or weight starts from this file."

Features = tuple[Feature, ...]


def prepare(table: Table, preparation: Preparation = Preparation()) -> Dataset:  # noqa: B008
    """Return the table's rows as points, or raise an InputError that says why they cannot be prepared this way."""
    as_read = table
    check_shown(preparation)
    table, preparation = table_to_cluster(table, preparation)
    preparation = column_selection.resolved(table, preparation)
    # A rule about a column that only the lines of a derived table have is applied already.
    lines = pivoted(as_read, preparation.pivot).columns if derivation(preparation) else ()
    filters = parse_filters(preparation.where, dict.fromkeys([*table.columns, *lines]))
    failing = failing_rows(table, [rule for rule in filters if rule.column in table.columns], preparation)
    dataset = _prepared(table, as_read, preparation, _wanted_rows(table, preparation.leave_out, failing))
    return replace(dataset, failing=failing, notes=(*filter_notes(failing, dataset.kind.noun), *dataset.notes))


def _prepared(table: Table, as_read: Table, preparation: Preparation, wanted: Mask) -> Dataset:
    """Return the dataset of the `wanted` rows of the table to cluster."""
    kind = kind_of(preparation)
    metric = METRICS[kind.distance(preparation)]
    codes = _codes(preparation.missing_codes)
    if own := kind.own_transform(table, preparation, wanted):
        return _encoded(table, as_read, replace(own[0], missing_codes=codes), own[1], wanted)
    if preparation.text or preparation.text_model:
        raise InputError(f"Texts cannot be sorted into topics while the table is set up as {quoted(kind.name)}.")
    features = _with_codes(column_selection.features(table, preparation, wanted), codes_by_column(preparation, table))
    check_size(table.n_rows, len(features))

    values = Transform(features, codes).extract(table)
    gaps = np.isnan(values) & wanted[:, None]
    map_notes = []
    if preparation.has_distances and gaps.any():  # the coordinates serve only the map, so it is the map that gives way
        unplaced = cited(table, np.flatnonzero(gaps.any(axis=1)))
        map_notes = [f"There is no map, as {unplaced} cannot be placed. Fill in the coordinates, or leave the row out."]
        features, values, gaps = (), values[:, :0], gaps[:, :0]
    has_gap = np.asarray(gaps.any(axis=1))
    half_done = has_gap & answered_half(Transform(features), gaps) if has_gap.any() else has_gap
    placeable = half_done & (preparation.missing == "nearest")
    # Only straight distances split by column, so that a row can be placed by some of them.
    places_later = metric.is_plain and placeable.sum() <= (wanted & ~has_gap).sum()
    to_fill = has_gap if preparation.missing == "median" else placeable & (not places_later)
    rows = np.flatnonzero((wanted & ~has_gap) | to_fill)
    partial_rows = np.flatnonzero(placeable & places_later)
    partial_values = values[partial_rows]
    if len(rows) == 0:
        raise InputError("Every row lacks a value in some chosen column: choose fewer columns, or fill missing cells.")
    row_weights = _amounts(table, preparation, preparation.weight, rows, "weight")
    demand = _amounts(table, preparation, preparation.demand, rows, "demand")
    if preparation.missing == "median":
        features = _with_fills(features, values[wanted], row_weights)
    values = Transform(features).filled(values if len(rows) == table.n_rows else values[rows])
    if placeable[rows].any():
        _check_has_values(features, values, "fill its gaps from")
        values = filled_from_nearest(values)

    if features and kind.on_globe:
        check_coordinates(table, Transform(features).columns, rows, values)

    features = _with_logs(table, features, values, partial_values, {*preparation.log} - {*preparation.describe_only})
    logged = Transform(features).scaled(values) if any(feature.log for feature in features) else values
    names = tuple(feature.name for feature in features)
    keeps_units = not kind.clusters_columns or (metric.ignores_length and preparation.scale == "auto")
    scale = "none" if keeps_units else preparation.scale
    scale, scale_notes = scaling.decide(
        "balanced" if scale == "auto" and preparation.answers else scale, logged, names, row_weights
    )
    features = _with_scaling(features, logged, scale, row_weights)
    if (preparation.scale, scale) == ("auto", "balanced") and not preparation.answers:
        features, damping_notes = scaling.damp_two_valued(features)
        scale_notes += damping_notes
    if scale == "balanced" and all(feature.centre == 0 and feature.spread == 1 for feature in features):
        scale_notes = ["The columns seem to be in one unit, so balanced scaling leaves them as they are."]
    weights = {name: weight for name, weight in preparation.column_weights if name not in preparation.describe_only}
    features = _with_weights(features, weights)
    if (kept := preparation.kept_scaling) and (kept.scale, kept.column_weights) == (scale, preparation.column_weights):
        features, scale_notes = _with_kept_scaling(features, kept), [_KEPT_SCALING]
    transform = Transform(features, codes)
    gap_note = _placing_note(len(rows), len(partial_rows), int(placeable[rows].sum()))
    notes = [
        *_choice_notes(table, preparation, transform),
        *([gap_note] if gap_note else []),
        *gap_notes(table, transform, gaps, placeable),
        *scale_notes,
        *map_notes,
    ]
    X = transform.scaled(values)
    dataset = Dataset(table, as_read, preparation, transform, scale, X, values, rows, tuple(notes), row_weights, demand)
    dataset = replace(dataset, filled=rows[has_gap[rows]], gap_note=gap_note, placeable=int(half_done.sum()))
    if len(partial_rows):
        partial_weights = _amounts(table, preparation, preparation.weight, np.r_[rows, partial_rows], "weight")
        own_weights = None if partial_weights is None else partial_weights[len(rows) :]
        dataset = replace(dataset, partial=PartialRows(partial_rows, transform.scaled(partial_values), own_weights))
    return with_second_tables(_with_directions(dataset) if metric.ignores_length else dataset)


def _placing_note(points: int, placed: int, filled: int) -> str:
    """Say what became of the rows that have gaps, but at least half of their values."""
    if placed:
        more = phrases.count(
            placed, "row with gaps is placed by the values it has", "rows with gaps are placed by the values they have"
        )
        return f"The sites and the proof come from the {phrases.count(points, 'complete row')}; {more}."
    gaps = f"The gaps in {phrases.count(filled, 'row')} are filled from the nearest rows"
    why = ", as too few are complete" if 2 * filled > points else ""
    return f"{gaps}{why}; the sites and the proof rest on those estimates." if filled else ""


def gap_notes(table: Table, transform: Transform, gaps: Mask, placed: Mask) -> list[str]:
    """Return notes on the rows with `gaps` (all rows, d) that are not `placed` despite them, and on stray text."""
    rows = np.flatnonzero(gaps.any(axis=1) & ~placed)
    if not gaps.any():
        return []
    lacking = np.flatnonzero(gaps.any(axis=0))
    features = [transform.features[j] for j in lacking]
    columns = list(dict.fromkeys(feature.column for feature in features))
    filler = "median" if all(feature.level is None for feature in features) else "median or commonest value"
    fate = "left out" if features[0].fill is None else f"filled with the column's {filler}"
    lack = "fewer than half of the values" if placed.any() else f"no value in {listed(columns, 4)}"
    notes = [f"{phrases.count(len(rows), 'row')} with {lack}, {fate}: {rows_named(rows)}."] if len(rows) else []
    for j, feature in zip(lacking, features, strict=True):
        column = feature.column
        strays = np.flatnonzero(gaps[:, j] & np.isnan(table.numbers(column)) & ~table.blank[:, table.position(column)])
        if len(strays) and len(notes) <= _MOST_NOTES:
            cells = listed(list(dict.fromkeys(table.text(column, strays[:100]))), 3)
            fault = "Not among the ordered answers" if feature.order else "Not a usable number"
            notes.append(f"{fault}, so counted as missing in {quoted(column)}: {cells} ({rows_named(strays)}).")
    return notes


def _encoded(table: Table, as_read: Table, transform: Transform, preparation: Preparation, wanted: Mask) -> Dataset:
    """Return the dataset whose points a kind's own transform gives, with no filling or scaling."""
    values = transform.extract(table)
    gaps = np.isnan(values) & wanted[:, None]
    rows = np.flatnonzero(wanted & ~gaps.any(axis=1))
    weights = _amounts(table, preparation, preparation.weight, rows, "weight")
    demand = _amounts(table, preparation, preparation.demand, rows, "demand")
    notes = *_choice_notes(table, preparation, transform), *gap_notes(table, transform, gaps, np.zeros_like(wanted))
    X = values[rows]
    return _with_directions(Dataset(table, as_read, preparation, transform, "none", X, X, rows, notes, weights, demand))


def _with_directions(dataset: Dataset) -> Dataset:
    """Drop the rows of zeros, which have no direction. An empty text often has such a vector."""
    kept = np.count_nonzero(dataset.X, axis=1) > 0
    if kept.all():
        return dataset
    if not kept.any():
        raise InputError(f"{dataset.transform.no_direction} in every row.")
    zeros = dataset.rows[~kept]
    note = f"{dataset.transform.no_direction} in {rows_named(zeros)}: left out."
    return replace(dataset.subset(kept, note), directionless=frozenset(zeros.tolist()))


def _amounts(table: Table, preparation: Preparation, column: str | None, rows: Ints, noun: str) -> Array | None:
    if column is None:
        return None
    own = [code for name, code in codes_by_column(preparation, table) if name == column]
    return amounts(table, column, rows, noun, (*preparation.missing_codes, *own))


def _codes(codes: Sequence[float]) -> tuple[float, ...]:
    if len(codes) > MAX_CODES or not all(isinstance(c, Real) and abs(c) <= limits.MAX_MAGNITUDE for c in codes):
        raise InputError(f"Codes for missing must be finite numbers, at most {MAX_CODES} of them.")
    return tuple(map(float, codes))


def _wanted_rows(table: Table, leave_out: tuple[int, ...], failing: dict[str, Mask]) -> Mask:
    if not all(isinstance(row, Integral) and 0 <= row < table.n_rows for row in leave_out):
        raise InputError(f"A row to leave out must be one of the table's {phrases.count(table.n_rows, 'row')}.")
    wanted = table.is_data.copy()
    wanted[list(leave_out)] = False
    for fails in failing.values():
        wanted &= ~fails
    if not wanted.any():
        raise InputError("Every row is left out.")
    return wanted


def _with_codes(features: Features, column_codes: tuple[tuple[str, float], ...]) -> Features:
    codes = defaultdict(list)
    for column, code in column_codes:
        codes[column].append(code)
    return tuple(
        replace(f, codes=_codes(codes[f.column])) if f.column in codes and f.is_number else f for f in features
    )


def _check_has_values(features: Features, values: Array, purpose: str) -> None:
    if (unknown := np.flatnonzero(np.isnan(values).all(axis=0))).size:
        raise InputError(f"The column {quoted(features[unknown[0]].column)} has no value to {purpose}.")


def _with_fills(features: Features, values: Array, weights: Array | None) -> Features:
    """Give each feature its value for missing cells: a number's median, or a category's commonest level."""
    _check_has_values(features, values, "take a median of")
    counts: dict[str, dict[str, float]] = defaultdict(dict)
    for feature, column in zip(features, values.T, strict=True):
        if feature.level is not None:
            counts[feature.column][feature.level] = float(np.nansum(column if weights is None else column * weights))

    def fill(feature: Feature, median: float) -> float:
        levels = counts[feature.column]
        return median if feature.level is None else float(feature.level == max(levels, key=levels.__getitem__))

    medians = weighted_statistics.percentiles(values, [50], weights)[0].tolist()
    return tuple(replace(f, fill=fill(f, median)) for f, median in zip(features, medians, strict=True))


def _with_logs(table: Table, features: Features, values: Array, partial: Array, wanted: set[str]) -> Features:
    if unfit := wanted - {feature.column for feature in features if feature.is_number}:
        raise InputError(f"A log needs a numeric column that is in use, which {quoted(min(unfit))} is not.")
    measures = {name for name, role in table.declared.items() if role == "measure"}
    return tuple(
        replace(
            feature, log="log1p" if feature.column in measures or (column <= 0).any() or (more <= 0).any() else "log"
        )
        if feature.column in wanted
        else feature
        for feature, column, more in zip(features, values.T, partial.T, strict=True)
    )


def _with_scaling(features: Features, logged: Array, scale: str, weights: Array | None) -> Features:
    centres, spreads = scaling.centres_and_spreads(scale, logged, features, weights)
    scaled = zip(features, centres.tolist(), spreads.tolist(), strict=True)
    return tuple(replace(f, centre=centre, spread=spread) for f, centre, spread in scaled)


def _with_kept_scaling(features: Features, kept: KeptScaling) -> Features:
    """Give the features that the earlier file had their earlier centres and spreads."""
    earlier = {(name, log): (centre, spread) for name, log, centre, spread in kept.features if spread > 0}
    scalings = (earlier.get((f.name, f.log), (f.centre, f.spread)) for f in features)
    return tuple(
        replace(f, centre=centre, spread=spread) for f, (centre, spread) in zip(features, scalings, strict=True)
    )


def _with_weights(features: Features, weights: dict[str, float]) -> Features:
    """Apply the columns' weights, each of which multiplies its column's part of the squared distance."""
    if unfit := weights.keys() - {feature.column for feature in features}:
        raise InputError(f"A weight needs a column that is in use, which {quoted(min(unfit))} is not.")
    if not all(isinstance(weight, Real) and 1 / MAX_WEIGHT <= weight <= MAX_WEIGHT for weight in weights.values()):
        raise InputError(f"A column's weight must be from {1 / MAX_WEIGHT} to {MAX_WEIGHT}; for 0, describe it only.")
    return tuple(
        replace(f, spread=f.spread / math.sqrt(weights[f.column])) if f.column in weights else f for f in features
    )


def _choice_notes(table: Table, preparation: Preparation, transform: Transform) -> list[str]:
    groups: dict[str, list[str]] = defaultdict(list)
    used = set(transform.columns)
    described = set(preparation.describe_only)
    for column in describe(table).values():
        if column.name in (preparation.weight, preparation.demand):
            role = "weight" if column.name == preparation.weight else "demand"
            groups[f"Each row's {role}, so not clustered"].append(column.name)
        elif not kind_of(preparation).clusters_columns:
            continue
        elif column.name in described:
            groups["Only described, not clustered"].append(column.name)
        elif preparation.columns is None and column.name not in used:
            groups[f"Not used, being {column.reason}"].append(column.name)
        elif column.kind == "constant" and column.name in used:
            groups["The same in every row, so of no effect"].append(column.name)
    logs = {"log": "On a log scale", "log1p": "On a log scale, as ±log(1 + |x|) since values can be 0 or less"}
    for feature in {feature.column: feature for feature in transform.features}.values():
        if feature.separator:
            groups["Several answers in a cell, with one yes/no column for each"].append(feature.column)
        elif feature.level is not None:
            groups["Used as a category, with one 0/1 column for each value"].append(feature.column)
        elif feature.order:
            groups[f"Ranked from 1, in the order {listed(feature.order, MAX_LEVELS)}"].append(feature.column)
        elif feature.log:
            groups[logs[feature.log]].append(feature.column)
    if transform.missing_codes:
        groups["Counted as missing"] = [number_text(code) for code in transform.missing_codes]
    for name, code in codes_by_column(preparation, table):
        groups[f"{number_text(float(code))} counts as missing in"].append(name)
    for name, weight in preparation.column_weights:
        if name in used:
            groups[f"With a weight of {phrases.number(weight)}"].append(name)
    notes = [f"{what}: {listed(names)}." for what, names in groups.items()]
    if preparation.leave_out:
        notes.append(f"Left out as you asked: {rows_named(sorted(set(preparation.leave_out)))}.")
    return notes
