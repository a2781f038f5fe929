"""Carry settings over to another preparation of the data, and name those that could not be kept."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import label_column
from explorer_core.data.dataset import Dataset
from explorer_core.data.derived_tables import table_to_cluster
from explorer_core.data.name_matching import positions
from explorer_core.data.prepare import prepare
from explorer_core.data.site_costs import pin_label
from explorer_core.data.site_tables import Sites
from explorer_core.limits import MAX_K_IN_APP
from explorer_core.phrases import quoted
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation, ProblemOptions, Source
from explorer_core.workspace.problem_builder import table_of
from explorer_core.workspace.workspace import NewData, Workspace

Pin = tuple[float, ...]

# The fields of Preparation that another change can reset, in the user's words. "{}" stands for the column or the file.
_SETTINGS = {
    "log": "the log scales",
    "categories": "the categories",
    "orders": "the orders of answers",
    "column_weights": "the columns' weights",
    "describe_only": "the columns that only describe",
    "missing": "the filling of missing cells",
    "where": "the rules for rows",
    "demand": "the demand in {}",
    "candidates": "the candidates in {}",
    "fixed": "the existing sites in {}",
    "capacity": "the capacities in {}",
    "distances": "the distances in {}",
}


def carried_work(earlier: Workspace, source: Source, table: Table) -> tuple[Workspace, list[str]]:
    """Return the `earlier` work's decisions for this other table, and words for those that it has no place for.

    Whatever is about a row follows the row, wherever it now stands. Raise InputError if the rest does not fit.
    """
    old = earlier.spec
    before = prepare(table_of(old.source), old.preparation)
    preparation = replace(old.preparation, leave_out=())
    if preparation.distances and preparation.distances == old.source.file:  # it was its own table of distances
        preparation = replace(preparation, distances=source.file)
    origins = _earlier_rows(before.table, table_to_cluster(table, preparation)[0])
    left_out = np.flatnonzero(np.isin(origins, old.preparation.leave_out))
    after = prepare(table, replace(preparation, leave_out=tuple(left_out.tolist())))
    pins, lost_pins = carried_pins(old.problem.pins, before, after)
    lost = [f"the existing site {quoted(name)}" for name in lost_pins]
    if gone := len(set(old.preparation.leave_out)) - len(left_out):
        lost.append(f"{phrases.count(gone, 'row')} that you had left out")
    if earlier.kept_runs:
        lost.append("the runs that you kept")

    namings = [naming for naming in earlier.namings if len(naming.labels.array) == before.table.n_rows]
    work = replace(
        earlier,
        spec=old.changed(source=source, preparation=after.preparation, pins=pins),
        namings=tuple(naming.for_rows(origins) for naming in namings),
        kept_runs=(),
        new_data=NewData(),
        adopted=(),
        hand=None,
    )
    return work, lost


def with_rules(work: Workspace, before: Dataset, where: tuple[str, ...]) -> tuple[Workspace, Dataset]:
    """Return the work with these rules for rows, and its data. Raise an InputError if they cannot be used.

    A rule about the lines of a log changes which customers there are. Decisions about rows then follow their rows.
    """
    preparation = replace(before.preparation, where=where)
    table = table_to_cluster(before.table_as_read, preparation)[0]
    if table.key != before.table.key:
        origins = _earlier_rows(before.table, table)
        left_out = np.flatnonzero(np.isin(origins, preparation.leave_out))
        preparation = replace(preparation, leave_out=tuple(left_out.tolist()))
        work = replace(work, namings=tuple(naming.for_rows(origins) for naming in work.namings))
    after = prepare(before.table_as_read, preparation)
    pins = carried_pins(work.spec.problem.pins, before, after)[0]
    return work.changed(preparation=after.preparation, pins=pins, k=after.most_sites(work.spec.k)), after


def carried_pins(pins: Sequence[Pin], before: Dataset, after: Dataset) -> tuple[tuple[Pin, ...], list[str]]:
    """Return the pins in the terms of `after`, and the names of those that have no place there.

    A pin follows the name of the place on which it stands, or else keeps its numbers if they still mean the same.
    One that the table of existing sites lists is left to that table.
    """
    if not pins:
        return (), []
    old, new = before.named_places, after.named_places
    same_terms = before.site_columns == after.site_columns and (before.distances is None) == (after.distances is None)
    same_rows = before.table.key == after.table.key  # else “Row 12”, a row with no name, may be another
    same_places = same_terms and same_rows
    listed = set(map(tuple, after.fixed.values.tolist())) if after.fixed else set()
    kept: list[Pin] = []
    lost = []
    for pin in pins:
        name, coordinates = "", pin if before.distance == "haversine" else ()
        if found := _standing_at(old.values, pin):
            name, coordinates = old.names[found[0]], tuple(old.coordinates[found[0]].tolist())
        moved = pin if same_places else _called(name, new) if same_rows or not name.startswith("Row ") else None
        moved = moved or (pin if same_terms else _at_coordinates(coordinates, after))
        if moved is None:
            lost.append(name or pin_label(pin))
        elif moved not in listed:
            kept.append(moved)
    return tuple(dict.fromkeys(kept)), lost


def fitted_to_sites(problem: ProblemOptions, before: Dataset, after: Dataset) -> tuple[ProblemOptions, list[str]]:
    """Return the settings that the tables of sites in `after` call for, and a sentence on each thing decided."""
    old, new = before.preparation, after.preparation
    sentences = []
    existing = len(after.fixed or ()) + len(problem.pins)
    if problem.k < existing <= MAX_K_IN_APP and new.fixed != old.fixed and not problem.closable:
        sentences.append(f"k goes from {problem.k} to {existing}, as that many sites exist.")
        problem = replace(problem, k=existing)
    if new.capacity and not old.capacity:
        sentences.append(f"Each site holds at most its {quoted(new.capacity)}.")
    if new.candidates and problem.resolved[1]:
        sentences.append("New sites keep to the candidates, in place of the rows.")
        problem = replace(problem, objective=problem.resolved[0], on_rows=False)
    elif after.has_capacities and not after.candidates and not problem.resolved[1]:
        sentences.append("With capacities, new sites keep to the rows.")
        problem = replace(problem, on_rows=True)
    elif old.capacity and not new.capacity and problem.on_rows:
        sentences.append("New sites still keep to the rows. The Solver tab can set them free.")
    arrived = [file for file in (new.candidates, new.fixed) if file and file not in (old.candidates, old.fixed)]
    names = tuple(quoted(file.name) for file in arrived)
    return problem, sentences + [note for note in after.notes if note.startswith(names)]


def reset_choices(before: Preparation, after: Preparation, asked: Collection[str]) -> list[str]:
    """Name, in the user's words, the preparation's fields that went back to their defaults without being `asked` to."""
    reset = []
    for field, words in _SETTINGS.items():
        value = getattr(before, field)
        if field not in asked and value != getattr(after, field) == getattr(Preparation, field):
            reset.append(words.format(quoted(str(getattr(value, "name", value)))))
    return reset


def _earlier_rows(earlier: Table, table: Table) -> Ints:
    """Return where each row of `table` stood in the `earlier` one, or −1.

    A row is known by its name if names are unique, and else by all its cells.
    """
    columns = [name for name in earlier.columns if name in table.columns]
    label = label_column(earlier)
    if label in columns and len(set(earlier.text(label))) == earlier.n_rows:
        columns = [label]
    rows = defaultdict(list)
    for row, cells in reversed(list(enumerate(zip(*map(earlier.text, columns), strict=True)))):
        rows[cells].append(row)
    origins = np.full(table.n_rows, -1, dtype=np.intp)
    for row, cells in enumerate(zip(*map(table.text, columns), strict=True)):
        if rows.get(cells):
            origins[row] = rows[cells].pop()
    return origins


def _standing_at(places: Array, place: Pin) -> list[int]:
    return np.flatnonzero((places == place).all(axis=1)).tolist() if places.shape[1] == len(place) else []


def _called(name: str, places: Sites) -> Pin | None:
    """Return the one place of this name."""
    (j,) = positions([name], places.names)
    return tuple(places.values[j].tolist()) if j >= 0 and places.names.count(places.names[j]) == 1 else None


def _at_coordinates(coordinates: Pin, dataset: Dataset) -> Pin | None:
    """Return the pin at this latitude and longitude, if the dataset can have a site there."""
    if dataset.distance == "haversine":
        return coordinates if coordinates and not np.isnan(coordinates).any() else None
    sites = dataset.candidates
    found = _standing_at(sites.coordinates, coordinates) if sites else []
    return tuple(sites.values[found[0]].tolist()) if sites and found else None
