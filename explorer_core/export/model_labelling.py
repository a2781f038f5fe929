"""Labelling a new file with a saved model: its rows are prepared as the original rows were, and sent to sites."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer_core import limits, phrases
from explorer_core.analysis.change.snapshot import Snapshot
from explorer_core.arrays import Array, Ints
from explorer_core.data.coordinates import check_coordinates, failed_lookups, own_columns, reaches_zero
from explorer_core.data.derived_tables import table_to_cluster
from explorer_core.data.distance_tables import Routes, distance_table, origins_of, read_routes
from explorer_core.data.kinds.set_up import Question
from explorer_core.data.name_matching import matched, positions
from explorer_core.data.own_distances import own_distances
from explorer_core.data.partial_rows import answered_half, completed
from explorer_core.data.pivot import pivoted
from explorer_core.data.prepare import gap_notes
from explorer_core.data.row_amounts import amounts
from explorer_core.data.row_references import about, cited
from explorer_core.data.several_answers import all_answers
from explorer_core.data.transform import Transform, levels_in, respelled
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.export.saved_model import Model, NumberFormat, TableLayout
from explorer_core.phrases import listed, quoted, rows_named
from explorer_core.problem.trimming import OUTLIER
from explorer_core.readers.coordinate_names import DEGREES
from explorer_core.readers.file import File
from explorer_core.readers.read import read_table
from explorer_core.readers.table import ReadOptions, Table, check_size


@dataclass(frozen=True, eq=False)
class Assigned:
    """A file's rows with their clusters. `cells_read` counts the values that were usable before any was filled.

    The `snapshot` has the rows that were measured, which for a log of purchases are its customers.
    """

    labelled: LabelledRows
    notes: tuple[str, ...]
    cells_read: int
    snapshot: Snapshot
    as_read: Table | None = None  # the file's table, before it was spread or summed up

    @property
    def sentence(self) -> str:
        table, rows = self.labelled.table, self.labelled.rows
        count = len(self.labelled.outliers.rows) if self.labelled.outliers else 0
        aside = f" {phrases.count(count, 'more is', 'more are')} set aside, far from every site." * bool(count)
        return f"Labelled {len(rows):,} of {phrases.count(table.n_rows, 'row')} of {quoted(table.name)}.{aside}"


def assign_file(
    model: Model,
    content: bytes,
    name: str,
    asked: ReadOptions = ReadOptions(),  # noqa: B008
    distances: File | None = None,
) -> Assigned:
    """Label a file's rows. It is read as the original file was, unless that gives fewer usable values."""
    if model.table and not (distances or model.preparation.has_distances):
        raise InputError("The model was made with a table of distances: give one for the new rows too.")
    if distances and not model.table:
        raise InputError("The model measures distances itself, and takes no table of them.")
    attempts, failure = [], None
    afresh = replace(asked, percent=asked.percent or model.reading.percent)  # which is a unit, not a layout
    for reading in dict.fromkeys([replace(model.reading, **asked.given), afresh]):
        try:
            table = read_table(content, name, reading)
        except InputError as error:
            failure = error
            continue
        tables = [table]
        if (kept := model.number_format) and kept != NumberFormat.of(table) and asked.decimal is None:
            as_before = replace(reading, decimal=kept.decimal, other_decimal=kept.other_decimal)
            tables.insert(0, read_table(content, name, as_before))
        for table in tables:
            try:
                attempts.append(
                    replace(assign(model, table, distances, model.former_names(table, content)), as_read=table)
                )
            except InputError as error:
                failure = error
    if not attempts:
        assert failure
        raise failure
    # Another sheet with more rows is not a better reading of this one. On a tie the first wins.
    sheet = _sheet(attempts[0])
    return max(attempts, key=lambda attempt: (_sheet(attempt) == sheet, attempt.cells_read))


def assign(model: Model, table: Table, distances: File | None = None, names: dict[str, str] | None = None) -> Assigned:
    """Label a table's rows. `names` are the table's for some of the model's columns; the rest are matched."""
    if model.pivot and set(model.pivot[:2]) <= set(table.columns):  # else the new rows may be wide already
        table = pivoted(table, model.pivot)
    if model.table and distances:
        return _by_table(model, model.table, table, distances)
    if model.table:
        return _by_own_distances(model, table)
    records, table = table, _derived(model, table)
    metric = model.predictor.metric
    if metric.is_curved and not names:
        is_as_typed = reaches_zero(np.array(model.sites))  # what looks like radians was fitted as degrees
        names = own_columns(table.as_typed if is_as_typed else table, model.transform.columns)
    transform, renamed = matched(model.transform.renamed(names or {}), table, "The model")
    renamed |= names or {}
    notes = [f"Took {listed([*renamed.values()])} for the model's {listed([*renamed])}."] if renamed else []
    notes += filter(None, [model.where_note])
    check_size(table.n_rows, len(transform.features))
    values = transform.extract(table, any_spelling=True)
    notes += _restore_lost_signs(model, table, transform, values)
    gaps = np.isnan(values) & table.is_data[:, None]
    values = transform.filled(values)
    with np.errstate(all="ignore"):
        X = transform.scaled(values)
    complete = table.is_data & ~np.isnan(values).any(axis=1)
    placed = table.is_data & ~complete & answered_half(transform, gaps) & model.places_partial_rows
    if placed.any():
        X[placed] = np.where(gaps[placed], completed(X[placed], np.array(model.sites))[0], X[placed])
        complete |= placed
        notes.append(f"{phrases.count(int(placed.sum()), 'row')} with gaps, placed by the other values.")
    usable = np.asarray((np.abs(X) <= limits.MAX_MAGNITUDE).all(axis=1))
    level_notes, new_values = _level_notes(transform, table)
    notes += [*gap_notes(table, transform, gaps, placed), *level_notes]
    if (unfit := np.flatnonzero(complete & ~usable)).size:
        notes.append(f"Left out for a value too large, or 0 or less on a log scale: {rows_named(unfit)}.")
    if metric.ignores_length and (zeros := np.flatnonzero(complete & ~X.any(axis=1))).size:
        notes.append(f"{transform.no_direction} in {rows_named(zeros)}: left out.")
        usable[zeros] = False
    if metric.is_curved and not reaches_zero(np.array(model.sites)):
        failed, said = failed_lookups(table, values, complete)
        usable &= ~failed
        notes += said
    rows = np.flatnonzero(complete & usable)
    if len(rows) == 0:
        raise InputError(f"No row has a usable value in each of {listed(transform.columns)}.")
    if metric.is_curved:
        check_coordinates(table, transform.columns, rows, X[rows])
    if len(rows) < table.n_rows:
        X, values = X[rows], values[rows]
    labelled = _labelled(model, table, rows, X)
    in_model = {theirs: own for own, theirs in renamed.items()}
    new_values = {in_model.get(column, column): new for column, new in new_values.items()}
    snapshot = _snapshot(model, labelled, X, values, renamed=renamed, new_values=new_values)
    cells_read = int(np.count_nonzero(~gaps[table.is_data]))
    return Assigned(labelled.traced_to(records), (*table.notes, *notes), cells_read, snapshot)


def _derived(model: Model, table: Table) -> Table:
    """Return the table that the model's kind derives from this one, unless it is such a table already."""
    try:
        return table_to_cluster(table, model.preparation)[0]
    except Question as question:
        orders = {label: answer for label, answer in question.answers.items() if "date_order" in answer}
        raise (Question(f"{question} The model does not say which.", orders) if orders else question) from None
    except InputError:
        if set(model.transform.columns) <= set(table.columns):
            return table
        raise


def _restore_lost_signs(model: Model, table: Table, transform: Transform, values: Array) -> list[str]:
    """Make west and south positive, in place, for a model of version 1 or 2 that was fitted so. Return notes."""
    notes = []
    lettered = [j for j, name in enumerate(transform.columns) if table.declared.get(name) in DEGREES]
    for j in lettered if model.version < 3 and len(transform.columns) == len(transform.features) else ():
        sites = model.transform.to_units(np.array(model.sites))[:, j] if model.held is None else np.zeros(1)
        if (
            not (values[:, j] > 0).any()
            and sites.min() > 0
            and sites.min() / 2 <= -np.nanmedian(values[:, j]) <= 2 * sites.max()
        ):
            values[:, j] *= -1
            notes.append(f"The model has {quoted(transform.columns[j])} without its sign. Fit it again for a true map.")
    return notes


def _by_table(model: Model, layout: TableLayout, table: Table, file: File) -> Assigned:
    """Label rows by a table of their distances. Its layout is the original's, or else is worked out again."""
    rows = np.flatnonzero(table.is_data)
    key = layout.key if layout.key in table.columns else None
    with about(file.name):
        source = distance_table(file)
        columns = layout.columns if set(layout.columns) <= set(source.columns) else ()
        routes = read_routes(source, columns, table, rows, key)
        origins, key = origins_of(routes, table, rows, key)
        return _by_routes(model, table, rows, routes, origins, key)


def _by_own_distances(model: Model, table: Table) -> Assigned:
    """Label a table that is itself one of distances, laid out as the original was."""
    own = own_distances(table, model.preparation)
    rows = np.arange(own.places.n_rows)
    assigned = _by_routes(model, own.places, rows, own.routes, rows, own.places.columns[0])
    return replace(assigned, labelled=assigned.labelled.traced_to(table))


def _by_routes(model: Model, table: Table, rows: Ints, routes: Routes, origins: Ints, key: str) -> Assigned:
    """Label these rows, which stand at these positions among the routes' origins."""
    sites = positions(model.site_names, routes.sites)
    if absent := [name for name, j in zip(model.site_names, sites, strict=True) if j < 0]:
        raise InputError(f"It has no distance to the model's {listed(absent)}.")
    distances = routes.distances[np.ix_(origins, sites)]
    routed = np.isfinite(distances).any(axis=1)
    if not routed.any():
        raise InputError("No row has a route to any of the model's sites.")
    notes = [] if routed.all() else [f"Left out, with no route to any site: {cited(table, rows[~routed], key)}."]
    labelled = _labelled(model, table, rows[routed], distances[routed])
    snapshot = _snapshot(model, labelled, distances[routed], np.empty((len(labelled.rows), 0)), key=key)
    return Assigned(labelled, (*table.notes, *notes), int(routed.sum()), snapshot)


def _snapshot(model: Model, own: LabelledRows, X: Array, values: Array, **more: Any) -> Snapshot:
    """Return the snapshot of all the rows that have points X, with the label −1 for the outliers among them."""
    rows, labels, distances = own.rows, own.labels, own.distances
    if aside := own.outliers:
        order = np.r_[own.points, aside.points].argsort()
        rows, distances = np.r_[rows, aside.rows][order], np.r_[distances, aside.distances][order]
        labels = np.r_[labels, np.full(len(aside.rows), OUTLIER)][order]
    return Snapshot(own.table, model.transform, rows, labels, distances, X, values, **more)


def _labelled(model: Model, table: Table, rows: Ints, X: Array) -> LabelledRows:
    """Label these rows of the table, whose points are X."""
    borders = model.limits
    weights = amounts(table, borders.weight, rows, "weight") if borders and borders.weight else None
    demand = amounts(table, borders.demand, rows, "demand") if borders and borders.demand else None
    solution = model.predictor.assign(model.predictor.problem(X), weights, demand)
    labelled = LabelledRows(
        table, rows, solution.labels, np.sqrt(solution.squared), model.names, model.site_names, radius=model.radius
    )
    reach = model.outlier_distance
    return labelled if reach is None else labelled.setting_aside(np.flatnonzero(labelled.distances > reach))


def _sheet(attempt: Assigned) -> str | None:
    origin = attempt.labelled.table.origin
    return origin.used.sheet if origin else None


def _level_notes(transform: Transform, table: Table) -> tuple[list[str], dict[str, list[str]]]:
    """Say which of the table's values were taken for the model's, and which are new. Return those too, by column."""
    notes, new_values = [], {}
    for column, known in transform.levels.items():
        levels = levels_in(table, column)
        if separator := next(feature.separator for feature in transform.features if feature.column == column):
            levels = all_answers(levels, separator)
        unknown = sorted(set(levels) - set(known))
        taken = respelled(unknown, known)
        if taken:
            notes.append(f"Took {listed([*taken])} for the model's {listed([*taken.values()])} in {quoted(column)}.")
        is_ordered = any(feature.order for feature in transform.features if feature.column == column)
        if not is_ordered and (new := [level for level in unknown if level not in taken]):
            notes.append(f"New to the model, so counted as none of its values of {quoted(column)}: {listed(new)}.")
            new_values[column] = new
    return notes, new_values
