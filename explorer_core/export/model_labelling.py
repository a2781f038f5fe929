"""A model applied to new rows: they are prepared as the original rows were, and go to sites by its `rule`."""

from dataclasses import dataclass, replace

import numpy as np

from explorer_core import limits, phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.coordinates import check_coordinates
from explorer_core.data.dataset import NO_DIRECTION
from explorer_core.data.distance_tables import distance_table, origins_of, read_routes
from explorer_core.data.name_matching import matched, positions
from explorer_core.data.pivot import pivoted
from explorer_core.data.prepare import gap_notes
from explorer_core.data.row_amounts import amounts
from explorer_core.data.row_references import about, cited
from explorer_core.data.transform import Transform, levels_in, respelled
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.export.saved_model import Borders, Model, NumberFormat, TableLayout
from explorer_core.phrases import listed, quoted, rows_named
from explorer_core.problem.embeddings.cosine import Cosine
from explorer_core.problem.embeddings.shape import nearest_held
from explorer_core.problem.problem import Problem
from explorer_core.readers.file import File
from explorer_core.readers.read import read_table
from explorer_core.readers.table import ReadOptions, Table, check_size


@dataclass(frozen=True, eq=False)
class Assigned:
    """`cells_read` counts the values that were usable as they stood, before any was filled."""

    labelled: LabelledRows
    notes: tuple[str, ...]
    cells_read: int

    @property
    def sentence(self) -> str:
        table, rows = self.labelled.table, self.labelled.rows
        return f"Labelled {len(rows):,} of {phrases.count(table.n_rows, 'row')} of {quoted(table.name)}."


def assign_file(
    model: Model,
    content: bytes,
    name: str,
    asked: ReadOptions = ReadOptions(),  # noqa: B008
    distances: File | None = None,
) -> Assigned:
    """The original file's settings and number format hold for this one too, unless it reads better without."""
    if model.table and not distances:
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
                attempts.append(assign(model, table, distances))
            except InputError as error:
                failure = error
    if not attempts:
        assert failure
        raise failure
    # Another sheet with more rows is not a better reading of this one. On a tie the first wins.
    sheet = _sheet(attempts[0])
    return max(attempts, key=lambda attempt: (_sheet(attempt) == sheet, attempt.cells_read))


def assign(model: Model, table: Table, distances: File | None = None) -> Assigned:
    if model.pivot and set(model.pivot[:2]) <= set(table.columns):  # else the new rows may be wide already
        table = pivoted(table, model.pivot)
    if model.table and distances:
        return _by_table(model, model.table, table, distances)
    transform, renamed = matched(model.transform, table, "The model")
    notes = [f"Took {listed([*renamed.values()])} for the model's {listed([*renamed])}."] if renamed else []
    check_size(table.n_rows, len(transform.features))
    values = transform.extract(table, any_spelling=True)
    gaps = np.isnan(values) & table.is_data[:, None]
    values = transform.filled(values)
    with np.errstate(all="ignore"):
        X = transform.scaled(values)
    complete = table.is_data & ~np.isnan(values).any(axis=1)
    usable = np.asarray((np.abs(X) <= limits.MAX_MAGNITUDE).all(axis=1))
    notes += [*gap_notes(table, transform, gaps), *_level_notes(transform, table)]
    if (unfit := np.flatnonzero(complete & ~usable)).size:
        notes.append(f"Left out for a value too large, or 0 or less on a log scale: {rows_named(unfit)}.")
    if model.distance == "cosine" and (zeros := np.flatnonzero(complete & ~X.any(axis=1))).size:
        notes.append(f"{NO_DIRECTION} in {rows_named(zeros)}: left out.")
        usable[zeros] = False
    rows = np.flatnonzero(complete & usable)
    if len(rows) == 0:
        raise InputError(f"No row has a usable value in each of {listed(transform.columns)}.")
    if model.distance == "haversine":
        check_coordinates(table, transform.columns, rows, X[rows])
    labelled = _labelled(model, table, rows, *_beside_sites(model, X[rows]))
    return Assigned(labelled, (*table.notes, *notes), int(np.count_nonzero(~gaps[table.is_data])))


def _beside_sites(model: Model, X: Array) -> tuple[Problem, Array]:
    """The new rows and the sites, in the space where the model measures."""
    k = len(model.sites)
    if held := model.held:
        embedded = np.array(held.coordinates)[nearest_held(np.array(held.rows), X)]
        return Problem(embedded, k), np.array(held.sites)
    if model.distance == "cosine":
        return Problem(Cosine().place(X), k), model.sites
    return Problem(X, k, distance=model.distance), model.sites


def _by_table(model: Model, layout: TableLayout, table: Table, file: File) -> Assigned:
    """The original's columns are used where the new tables have them, and else they are worked out again."""
    rows = np.flatnonzero(table.is_data)
    key = layout.key if layout.key in table.columns else None
    with about(file.name):
        source = distance_table(file)
        columns = layout.columns if set(layout.columns) <= set(source.columns) else ()
        routes = read_routes(source, columns, table, rows, key)
        origins, key = origins_of(routes, table, rows, key)
        sites = positions(model.site_names, routes.sites)
        if absent := [name for name, j in zip(model.site_names, sites, strict=True) if j < 0]:
            raise InputError(f"It has no distance to the model's {listed(absent)}.")
    distances = routes.distances[np.ix_(origins, sites)]
    routed = np.isfinite(distances).any(axis=1)
    if not routed.any():
        raise InputError("No row has a route to any of the model's sites.")
    notes = [] if routed.all() else [f"Left out, with no route to any site: {cited(table, rows[~routed], key)}."]
    problem = Problem(distances[routed], len(sites), distance="precomputed")
    labelled = _labelled(model, table, rows[routed], problem, problem.places)
    return Assigned(labelled, (*table.notes, *notes), int(routed.sum()))


def _labelled(model: Model, table: Table, rows: Ints, problem: Problem, sites: Array) -> LabelledRows:
    if model.limits is None:
        solution = problem.assign(sites)  # every objective takes the nearest site
    else:
        solution = problem.labelled(sites, _within_borders(model.limits, table, rows, problem, sites))
    return LabelledRows(table, rows, solution.labels, np.sqrt(solution.squared), model.names, model.site_names)


def _within_borders(borders: Borders, table: Table, rows: Ints, problem: Problem, sites: Array) -> Ints:
    weights = amounts(table, borders.weight, rows, "weight") if borders.weight else np.ones(len(rows))
    demand = amounts(table, borders.demand, rows, "demand") if borders.demand else weights
    return borders.labels(problem, sites, weights, demand)


def _sheet(attempt: Assigned) -> str | None:
    origin = attempt.labelled.table.origin
    return origin.used.sheet if origin else None


def _level_notes(transform: Transform, table: Table) -> list[str]:
    """Say which of the table's values were taken for the model's, and which categories have new ones."""
    notes = []
    for column, known in transform.levels.items():
        unknown = sorted(set(levels_in(table, column)) - set(known))
        taken = respelled(unknown, known)
        if taken:
            notes.append(f"Took {listed([*taken])} for the model's {listed([*taken.values()])} in {quoted(column)}.")
        is_ordered = any(feature.order for feature in transform.features if feature.column == column)
        if not is_ordered and (new := [level for level in unknown if level not in taken]):
            notes.append(f"New to the model, so counted as none of its values of {quoted(column)}: {listed(new)}.")
    return notes
