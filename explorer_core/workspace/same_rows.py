"""Keep names and other decisions with their rows when a file is read another way or a drawing is edited."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.derived_tables import derivation
from explorer_core.data.prepare import prepare
from explorer_core.readers.file import File
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation, Source
from explorer_core.workspace.carry_over import carried_pins, reset_choices
from explorer_core.workspace.workspace import Workspace

_RESET = "Read this way, the table has other columns, so your choices on the Data page start again."


def sheet_of(table: Table) -> str | None:
    return table.origin.used.sheet if table.origin else None


def work_on_sheet(works: Iterable[Workspace], file: File, sheet: str | None) -> Workspace | None:
    """Return the first of these works that is on this sheet of the file; with no sheet, on the file."""
    for work in works:
        own = work.spec.source.file
        if own and own.blob == file.blob and (not sheet or sheet == (own.reading.sheet or sheet_of(own.read()))):
            return work
    return None


def reread(
    work: Workspace, before: Table, source: Source, table: Table, preparation: Preparation | None
) -> tuple[Workspace, Dataset, str]:
    """Return the work on another reading of its file, and its data. A row is known by its line in the file.

    Unless a `preparation` is given, the old one stays if the reading finds the same kinds of column. A sentence
    names whatever goes.
    """
    old = work.spec.preparation
    keeps_preparation = preparation is None and describe(before) == describe(table)
    preparation = old if keeps_preparation else preparation
    origins = _rows_by_line(before, table)
    if not (old.pivot or derivation(old)):
        left_out = np.flatnonzero(np.isin(origins, old.leave_out)).tolist()
        work = with_rows(work, source, origins)
    else:  # the decisions are about the rows of the wide or derived table
        left_out = list(old.leave_out) if keeps_preparation and np.array_equal(origins, range(before.n_rows)) else []
    data = prepare(table, replace(preparation or Preparation(), leave_out=tuple(left_out)))
    is_reset = preparation is None and replace(old, leave_out=tuple(left_out)) != data.preparation
    sentences = [_RESET] if is_reset else []
    dropped = reset_choices(old, data.preparation, asked=())
    if pins := work.spec.problem.pins:
        pins, lost = carried_pins(pins, prepare(before, old), data)
        dropped += [f"the existing site {phrases.quoted(name)}" for name in lost]
    if dropped:
        sentences.append(f"This reading drops {phrases.joined(dropped)}.")
    work = work.changed(source=source, preparation=data.preparation, pins=pins, k=data.most_sites(work.spec.k))
    return work, data, " ".join(sentences)


def with_rows(work: Workspace, source: Source, origins: Ints) -> Workspace:
    """Return the work with its names and kept runs moved to the rows of `source`, which stood at `origins`, or −1."""
    kept_runs = tuple(
        replace(run, spec=replace(run.spec, source=source), naming=run.naming.for_rows(origins))
        if run.is_of_table(work.spec)
        else run
        for run in work.kept_runs
    )
    return replace(work, namings=tuple(naming.for_rows(origins) for naming in work.namings), kept_runs=kept_runs)


def earlier_points(before: Dataset, points: Array) -> Ints:
    """Return the row of the drawing `before` at which each of these points (n, 2) stands on the stage, or −1."""
    rows = dict(zip(map(tuple, before.drawn.tolist()), before.rows.tolist(), strict=True))
    return np.array([rows.get(point, -1) for point in map(tuple, points.tolist())], dtype=np.intp)


def _rows_by_line(before: Table, table: Table) -> Ints:
    if before.lines is None or table.lines is None:
        return np.arange(table.n_rows) if before.n_rows == table.n_rows else np.full(table.n_rows, -1)
    found = np.searchsorted(before.lines, table.lines).clip(max=before.n_rows - 1)
    return np.where(before.lines[found] == table.lines, found, -1)
