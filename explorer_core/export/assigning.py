"""A model applied to new rows: each goes to its nearest site, prepared as the original rows were."""

from collections import defaultdict
from dataclasses import asdict, dataclass, replace

import numpy as np

from explorer_core import limits, phrases
from explorer_core.data.matching import matched
from explorer_core.data.pivot import pivoted
from explorer_core.data.prepare import gap_notes
from explorer_core.data.transform import Transform, levels_in
from explorer_core.errors import InputError
from explorer_core.export.labels import Labelled
from explorer_core.export.saved_model import Model, NumberFormat
from explorer_core.phrases import listed, quoted, rows_named
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.readers.read import read_table
from explorer_core.readers.table import Reading, Table, check_size


@dataclass(frozen=True, eq=False)
class Assigned:
    """`cells_read` counts the values that were usable as they stood, before any was filled."""

    labelled: Labelled
    notes: tuple[str, ...]
    cells_read: int

    @property
    def sentence(self) -> str:
        table, rows = self.labelled.table, self.labelled.rows
        return f"Labelled {len(rows):,} of {phrases.count(table.n_rows, 'row')} of {quoted(table.name)}."


def assign_file(model: Model, content: bytes, name: str, asked: Reading = Reading()) -> Assigned:  # noqa: B008
    """The original file's settings and number format hold for this one too, unless it reads better without."""
    given = {key: value for key, value in asdict(asked).items() if value != getattr(Reading, key)}
    attempts, failure = [], None
    for reading in dict.fromkeys([replace(model.reading, **given), asked]):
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
                attempts.append(assign(model, table))
            except InputError as error:
                failure = error
    if not attempts:
        assert failure
        raise failure
    # Another sheet with more rows is not a better reading of this one. On a tie the first wins.
    sheet = _sheet(attempts[0])
    return max(attempts, key=lambda attempt: (_sheet(attempt) == sheet, attempt.cells_read))


def assign(model: Model, table: Table) -> Assigned:
    if model.pivot and set(model.pivot[:2]) <= set(table.columns):  # else the new rows may be wide already
        table = pivoted(table, model.pivot)
    transform, renamed = matched(model.transform, table, "The model")
    notes = [f"Took {listed([*renamed.values()])} for the model's {listed([*renamed])}."] if renamed else []
    check_size(table.n_rows, len(transform.features))
    values = transform.extract(table)
    gaps = np.isnan(values) & table.is_data[:, None]
    values = transform.filled(values)
    with np.errstate(all="ignore"):
        X = transform.scaled(values)
    complete = table.is_data & ~np.isnan(values).any(axis=1)
    usable = (np.abs(X) <= limits.MAX_MAGNITUDE).all(axis=1)
    notes += [*gap_notes(table, transform, gaps), *_new_levels(transform, table)]
    if (unfit := np.flatnonzero(complete & ~usable)).size:
        notes.append(f"Left out for a value too large, or 0 or less on a log scale: {rows_named(unfit)}.")
    rows = np.flatnonzero(complete & usable)
    if len(rows) == 0:
        raise InputError(f"No row has a usable value in each of {listed(transform.columns)}.")
    placed = Clustering.at(Problem(X[rows], len(model.sites)), model.sites)  # every objective takes the nearest site
    labelled = Labelled(table, rows, placed.labels, placed.distances, model.names)
    return Assigned(labelled, (*table.notes, *notes), int(np.count_nonzero(~gaps[table.is_data])))


def _sheet(attempt: Assigned) -> str | None:
    origin = attempt.labelled.table.origin
    return origin.used.sheet if origin else None


def _new_levels(transform: Transform, table: Table) -> list[str]:
    known = defaultdict(set)
    for feature in transform.features:
        if feature.level is not None:
            known[feature.column].add(feature.level)
    new = {column: sorted(set(levels_in(table, column)) - known[column]) for column in known}
    return [
        f"New to the model, so counted as none of its values of {quoted(column)}: {listed(levels)}."
        for column, levels in new.items()
        if levels
    ]
