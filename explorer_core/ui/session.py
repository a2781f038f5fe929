"""One visitor's work, caches and jobs. No other module touches Streamlit's session state.

Change the work in a widget's callback, or follow the change with `st.rerun()`.
"""

import secrets
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds.set_up import Options
from explorer_core.data.prepare import prepare
from explorer_core.limits import MAX_K_IN_APP
from explorer_core.readers.file import ArrayBlob
from explorer_core.readers.table import Table
from explorer_core.runtime.jobs import Job
from explorer_core.spec import DRAWING, FILE, Preparation, Source, Spec
from explorer_core.ui.autosave import Autosaver
from explorer_core.workspace import same_rows
from explorer_core.workspace.carry_over import carried_pins
from explorer_core.workspace.default_specs import spec_for
from explorer_core.workspace.opening import open_table, reopen_table
from explorer_core.workspace.problem_builder import table_of
from explorer_core.workspace.tab_state import TabState
from explorer_core.workspace.workspace import Workspace

T = TypeVar("T")
_WORDLESS = ("problem", "fit")  # the caches that outlast a change of the user's words


@dataclass
class Visit:
    """The state of one browser tab's session.

    `tab_state` holds every decision, and `scratch` the pages' passing state. The rest can be computed again.
    """

    id: str = field(default_factory=lambda: secrets.token_hex(16))
    autosaver: Autosaver | None = None
    tab_state: TabState = field(default_factory=TabState)
    scratch: dict[str, Any] = field(default_factory=dict)
    tables: dict[bool, tuple[Source, Table]] = field(default_factory=dict)
    dataset: Dataset | None = None
    shelves: dict[str, OrderedDict[Hashable, Any]] = field(default_factory=dict)
    jobs: dict[str, tuple[Hashable, Job[Any]]] = field(default_factory=dict)

    def drop_results(self) -> None:
        for _, job in list(self.jobs.values()):
            job.stop()
        self.jobs = {}
        self.shelves = {}

    def end(self) -> None:
        """Let go of everything, whoever still refers to this visit."""
        self.drop_results()
        vars(self).update(vars(Visit()))


def visit() -> Visit:
    """Return this session's Visit.

    Streamlit ends a run that a click has overtaken when it reads the session, so such a run changes nothing here.
    """
    return st.session_state.setdefault("visit", Visit())


def widget_value(key: str, default: Any = None) -> Any:
    return st.session_state.get(key, default)


def prefill_widget(key: str, value: Any) -> None:
    """Give the widget that is about to be drawn this value, unless it holds one already."""
    st.session_state.setdefault(key, value)


def set_widget(key: str, value: Any) -> None:
    """Give a widget this value, from the callback of another."""
    st.session_state[key] = value


def scratch() -> dict[str, Any]:
    """Return the dictionary for state that outlasts a click but not a reload, such as a message that is waiting."""
    return visit().scratch


# Decisions


def tab_state() -> TabState:
    return visit().tab_state


def workspace() -> Workspace:
    return tab_state().current


def spec() -> Spec:
    return workspace().spec


def set_tab_state(new: TabState, replacing: Workspace | None = None) -> None:
    """Replace the tab's state, and autosave it. Every change of the work passes through here."""
    held = visit()
    if held.autosaver:  # first, so that work which the store refuses is not taken either
        held.autosaver.save(new, replacing)
    held.tab_state = new


def edit(new: Workspace) -> None:
    """Replace the current work with an edited state of it."""
    set_tab_state(tab_state().editing(new), replacing=workspace())


def change(**changes: Any) -> None:
    """Change fields of the workspace or of any part of it, as in `change(k=4)` or `change(plane="columns")`."""
    edit(workspace().changed(**changes))


def choose_data(data: str) -> None:
    set_tab_state(tab_state().choosing(data))


def enter_scene(scene: Workspace) -> None:
    """Show a scene from its beginning. The user's work is put aside, and `leave_scene` brings it back."""
    set_tab_state(tab_state().entering(scene))
    visit().shelves = {}
    scratch()["restarts"] = restarts() + 1


def leave_scene() -> None:
    set_tab_state(tab_state().leaving_scene())


def restarts() -> int:
    """Return how often a scene was entered. A picture plays again when this changes."""
    return scratch().get("restarts", 0)


def open_work(work: Workspace, prepared: Dataset | None = None) -> None:
    set_tab_state(tab_state().opening(work))
    if prepared is not None:
        _hold(work.spec.source, prepared)


def load(source: Source, table: Table, given: Options) -> str:
    """Begin work on a file, or go on with that on the same sheet of it. On an InputError nothing has changed.

    `given` are the options that the user has answered a question with.
    Returns a sentence if another reading of the sheet has no place for its preparation.
    """
    assert source.file is not None
    held, sheet = spec().source, same_rows.sheet_of(table)
    if held.file and held.file.blob == source.file.blob and same_rows.sheet_of(_table_of(held)) == sheet:
        work, prepared, sentence = reopen_table(workspace(), _table_of(held), source, table, given)
        edit(work)
        _hold(work.spec.source, prepared)
        return sentence
    if earlier := same_rows.work_on_sheet(tab_state().parked, source.file, sheet):
        open_work(earlier)
    else:
        work, prepared = open_table(source, table, given)
        open_work(work.changed(k=prepared.most_sites(work.spec.k)), prepared)
    return ""


def draw(points: Array) -> None:
    """Make these points (n, 2) the visitor's drawing, and use it. On an InputError nothing has changed.

    Points that share none with the drawing on the screen, as after Clear, are another drawing.
    """
    before = workspace()
    source = Source(DRAWING, points=ArrayBlob.of(points))
    prepared = prepare(table_of(source), Preparation(("x", "y"), "none"))
    changes = {"source": source, "preparation": prepared.preparation, "k": prepared.most_sites(before.spec.k)}
    is_drawing = before.spec.data == DRAWING
    if is_drawing and (origins := same_rows.earlier_points(dataset(), points)).max() >= 0:
        edit(same_rows.with_rows(before, source, origins).changed(**changes))
        _hold(source, prepared)
    elif undone := next((work for work in tab_state().other_drawings if work.spec.source == source), None):
        open_work(undone)
    else:
        open_work(Workspace(spec_for(source, before.spec)).changed(**changes), prepared)
    if not is_drawing:
        set_tab_state(replace(tab_state(), before_drawing=before))


def set_choices(new: Preparation) -> None:
    """Prepare the table in use this way. On an InputError nothing has changed."""
    prepared = prepare(table(), new)
    pins = spec().problem.pins
    if pins:
        pins, _ = carried_pins(pins, dataset(), prepared)
    change(preparation=prepared.preparation, pins=pins)
    _hold(spec().source, prepared)


# What follows from them


def table() -> Table:
    return _table_of(spec().source)


def dataset() -> Dataset:
    now, held = spec(), visit().dataset
    if held is None or held.table_as_read.key != table().key or held.preparation != now.preparation:
        held = prepare(table(), now.preparation)
        _hold(now.source, held)
    if held.given_words != (words := workspace().view_options.words):
        visit().dataset = held = held.with_words(words)
        visit().shelves = {name: kept for name, kept in visit().shelves.items() if name in _WORDLESS}
    return held


def most_clusters() -> int:
    """Return the largest k that the app can take for the data in use."""
    data = dataset()
    return remember("most clusters", data.key, lambda: data.most_sites(MAX_K_IN_APP))


def remember(name: str, key: Hashable, compute: Callable[[], T], most: int = 1) -> T:
    """Return `compute()`, cached for this visitor under the `most` latest keys of this name, until the data changes."""
    kept = shelf(name)
    if key not in kept:
        kept[key] = compute()
    kept.move_to_end(key)
    while len(kept) > most:
        kept.popitem(last=False)
    return kept[key]


def shelf(name: str) -> OrderedDict[Hashable, Any]:
    """Return the cache that `remember` keeps under this name."""
    return visit().shelves.setdefault(name, OrderedDict())


def _table_of(source: Source) -> Table:
    """Return a source's table, cached. A file has its own slot, so that a look at a sample does not evict it."""
    tables, is_file = visit().tables, source.data == FILE
    if is_file not in tables or tables[is_file][0] != source:
        tables[is_file] = source, table_of(source)
    return tables[is_file][1]


def _hold(source: Source, prepared: Dataset) -> None:
    """Make this the dataset in use, and drop the results and jobs of any other, which keeps memory level."""
    held = visit()
    if held.dataset is None or held.dataset.key != prepared.key:
        held.drop_results()
    else:  # its caches are in the words that it had, until `dataset` finds that they have changed
        prepared = prepared.with_words(held.dataset.given_words)
    held.tables[source.data == FILE] = source, prepared.table_as_read
    held.dataset = prepared
