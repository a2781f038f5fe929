"""Opening a file: recognise what its table is, and write that into a new Workspace."""

from contextlib import suppress

from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds import kind_of, recognise
from explorer_core.data.kinds.set_up import Options, Question
from explorer_core.data.preparation_edits import without_outcome
from explorer_core.data.prepare import prepare
from explorer_core.errors import InputError
from explorer_core.readers.table import Table
from explorer_core.spec import Source
from explorer_core.workspace import same_rows
from explorer_core.workspace.default_specs import spec_for
from explorer_core.workspace.problem_builder import table_of
from explorer_core.workspace.workspace import Workspace


def open_table(source: Source, table: Table, given: Options) -> tuple[Workspace, Dataset]:
    """Return the work with which a file's table opens, and its data. The app, `fit` and `solve` all start here.

    `given` are the user's explicit options, which win over whatever is recognised. The result is an ordinary Spec, so
    stored work never depends on the recognisers.
    """
    explicit = {name: value for name, value in given.items() if (name, value) != ("columns", None)}
    kind = explicit.pop("kind", "auto")
    plain = Workspace(spec_for(source)).changed(**explicit)
    set_up = recognise(table, {"file": source.file} | explicit, kind)
    if set_up is None:
        return _holding_out(*_prepared(plain, table), explicit)
    work = plain.changed(**{name: value for name, value in set_up.changes.items() if name not in explicit})
    if kind not in ("auto", kind_of(work.spec.preparation).name):
        raise InputError(f"The kind “{kind}” does not go with the other options that are given.")
    try:
        work, dataset = _prepared(work, table if work.spec.source == source else table_of(work.spec.source))
    except InputError as error:
        if kind == "auto" and not isinstance(error, Question) and _can_prepare(plain, table):
            raise Question(f"{set_up.sentence} {error}", {}) from None
        raise
    work, dataset = _holding_out(work, dataset, explicit)
    return work.changed(recognised=set_up.sentence), dataset


def reopen_table(
    work: Workspace, before: Table, source: Source, table: Table, given: Options
) -> tuple[Workspace, Dataset, str]:
    """Return what `same_rows.reread` does for another reading of the file. One with other columns is opened afresh."""
    fresh, preparation = work, None
    if given or describe(before) != describe(table):
        fresh, opened = open_table(source, table, given)
        source, table = fresh.spec.source, opened.table_as_read
        has_new_outcome = not set(opened.preparation.describe_only) <= set(before.columns)
        preparation = opened.preparation if given or fresh.recognised or work.recognised or has_new_outcome else None
        if opened.table.n_rows != table.n_rows:  # its rows are no longer the file's
            work = work.changed(leave_out=())
    again, dataset, sentence = same_rows.reread(work, before, source, table, preparation)
    if dataset.kind is not kind_of(work.spec.preparation):
        again = again.changed(objective=fresh.spec.problem.objective)
    return again.changed(recognised=fresh.recognised), dataset, sentence


def _holding_out(work: Workspace, dataset: Dataset, given: Options) -> tuple[Workspace, Dataset]:
    """Do not cluster on the outcome, given or suggested, unless an option asks to. The groups are a fair test of it."""
    if given.get("columns") or work.view_options.outcome == "" or dataset.kind.derived_from:
        return work, dataset
    outcome = dataset.with_words(work.view_options.words).words.outcome
    used = dataset.preparation
    asked_for = {*used.log, *used.categories, *dict(used.orders), *dict(used.column_weights)}
    held_out = None if outcome in asked_for else without_outcome(dataset, outcome)
    return _prepared(work.changed(preparation=held_out), dataset.table_as_read) if held_out else (work, dataset)


def _prepared(work: Workspace, table: Table) -> tuple[Workspace, Dataset]:
    dataset = prepare(table, work.spec.preparation)
    return work.changed(preparation=dataset.preparation), dataset


def _can_prepare(work: Workspace, table: Table) -> bool:
    with suppress(InputError):
        return bool(_prepared(work, table))
    return False
