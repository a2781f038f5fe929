"""The sidebar of every page: the data, k and the objective."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from explorer_core import phrases
from explorer_core.data.generators import SHAPES
from explorer_core.data.samples import SAMPLES
from explorer_core.errors import InputError
from explorer_core.options import Choice, Option, options_of
from explorer_core.spec import DRAWING, FILE, STARTS, GeneratorOptions
from explorer_core.ui import current, session
from explorer_core.ui.cluster import outlier_controls
from explorer_core.ui.data import cost_controls, depot_controls, read_controls
from explorer_core.ui.file_source import file_picker
from explorer_core.ui.objective_controls import objective_controls
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.page import control
from explorer_core.workspace.workspace import OPTIONS

_SAMPLE, _GENERATE, _FILE = "Sample", "Generate", "Your file"
_JOBS = {  # what the app is for, by the sample that shows it: a button's label and icon
    "customers": ("Segment customers", ":material/groups:"),
    "cities": ("Place depots", ":material/location_on:"),
    "tickets": ("Find topics in texts", ":material/forum:"),
}


def data_controls(is_home: bool) -> None:
    """Draw the choice of data. On the home page, the samples begin with a button for each job."""
    now = session.spec()
    source = _SAMPLE if now.data in SAMPLES else _FILE if now.data == FILE else _GENERATE
    # "Your file" can be open while the earlier data stays in use: there may be no file yet.
    if session.scratch().get("awaiting_file") == now.data:
        source = _FILE
    else:
        session.scratch().pop("awaiting_file", None)
    tabs = (_SAMPLE, _GENERATE, _FILE)
    control(st.segmented_control, "Data", tabs, key="source", value=source, on_change=_open, **_SEGMENTS)
    if source == _FILE:
        file_picker()
        read_controls.questions()
        return
    if is_home and source == _SAMPLE:
        _job_buttons(now.data)
    titles = {name: item.title for name, item in (SAMPLES if source == _SAMPLE else SHAPES).items()}
    if source == _GENERATE and session.tab_state().find(DRAWING):
        titles[DRAWING] = "Your drawing"
    style = {"format_func": titles.get, "label_visibility": "collapsed"}
    control(st.selectbox, source, titles, key=source.lower(), value=now.data, on_change=session.choose_data, **style)
    if now.data in SAMPLES:
        page.caption(SAMPLES[now.data].about)
    elif now.data in SHAPES:
        _recipe_controls()
    elif session.tab_state().other_drawings:
        _other_drawings()


def problem_controls() -> None:
    if cost_controls.can_choose_count():
        cost_controls.count(_count_label())
    else:
        page.setting(st.number_input, "k", _count_label(), *OPTIONS["k"].bounds, value=session.spec().k)
    with st.container():  # always there, so that the fold keeps its place and its state
        if not _folds_objective():
            objective_controls()
    fold = page.fold("Sizes, sites and solver", "fold")
    with fold:
        _fold(bool(fold.open))
    aside = f" Up to {written} set aside." if (written := outlier_controls.written()) else ""
    if summary := (depot_controls.summary() + aside).strip():
        page.caption(summary)


def _count_label() -> str:
    with suppress(InputError):  # the page says what is wrong
        if current.display().names_sites:
            return f"{page.label(current.display().site.titled.many)} (k)"
    return OPTIONS["k"].label


def _folds_objective() -> bool:
    """Return whether the objective stands under Solver, as it does for groups in a user's file: few need another."""
    try:
        return session.spec().data == FILE and not current.display().names_sites
    except InputError:  # the page says what is wrong
        return False


def _job_buttons(in_use: str) -> None:
    with st.container(key="jobs"):
        page.caption("Try a sample, then your own file:")
        for sample, (label, icon) in _JOBS.items():
            style: dict[str, Any] = {"icon": icon, "type": "primary" if sample == in_use else "secondary"}
            st.button(label, f"job-{sample}", on_click=session.choose_data, args=(sample,), width="stretch", **style)


def _fold(is_open: bool) -> None:
    """Draw the tabs of “Sizes, sites and solver”. While that is closed, no table is read and no place listed."""
    sizes, sites, distances, solver = st.tabs(["Sizes", "Sites", "Distances", "Solver"])
    with solver:
        if _folds_objective():
            objective_controls()
        _setting(st.radio, "start", format_func=STARTS.get)
        _setting(st.number_input, "seed", help="The same seed gives the same start.")
        if session.spec().problem.objective not in ("medoids", "coverage"):
            _setting(st.toggle, "on_rows")
    if not is_open:
        return
    try:
        dataset = session.dataset()
    except InputError:  # the page says what is wrong
        return
    for tab, draw in (
        (sizes, depot_controls.sizes),
        (sites, depot_controls.sites),
        (sites, cost_controls.costs),
        (distances, depot_controls.distances),
    ):
        with tab:
            draw(dataset)
    with sizes:
        outlier_controls.number_box()


_SEGMENTS: dict[str, Any] = {"required": True, "width": "stretch"}


def _open(source: str) -> None:
    session.scratch().pop("awaiting_file", None)
    if source != _FILE:
        options = SAMPLES if source == _SAMPLE else SHAPES
        if session.spec().data not in options:
            session.choose_data(next(iter(options)))
    elif session.tab_state().find(FILE):
        session.choose_data(FILE)
    else:
        session.scratch()["awaiting_file"] = session.spec().data


def _other_drawings() -> None:
    with st.popover("Earlier drawings", icon=":material/draw:", width="stretch"):
        for i, work in enumerate(session.tab_state().other_drawings):
            points = work.spec.source.points
            label = f"{phrases.count(len(points.array) if points else 0, 'point')}, k = {work.spec.k}"
            st.button(label, key=f"drawing-{i}", width="stretch", on_click=session.open_work, args=(work,))


def _recipe_controls() -> None:
    shape = SHAPES[session.spec().data]
    if shape.separable:
        hint = "The distance between the closest groups, in standard deviations of the noise."
        _ingredient(st.slider, "separation", step=0.5, format="%.1f", help=hint)
    with st.popover("Size and seed", icon=":material/casino:", width="stretch"):
        _ingredient(st.number_input, "n", step=100)
        _ingredient(st.number_input, "dimensions")
        if shape.k is None:
            _ingredient(st.number_input, "groups")
        _ingredient(st.number_input, "seed")


def _setting(widget: Any, name: str, **style: Any) -> None:
    """Draw the control of an option of the problem or the search."""
    value = (vars(session.spec().problem) | vars(session.spec().search))[name]
    page.setting(widget, name, *_label_and_values(OPTIONS[name]), value=value, **style)


def _ingredient(widget: Any, name: str, **style: Any) -> None:
    """Draw the control of an option of the generator."""

    def change(new: Any) -> None:
        recipe = replace(session.spec().source.recipe, **{name: new})
        session.change(recipe=recipe, **({"k": new} if name == "groups" else {}))

    value = getattr(session.spec().source.recipe, name)
    declared = options_of(GeneratorOptions)[name]
    control(widget, *_label_and_values(declared), key=f"recipe_{name}", value=value, on_change=change, **style)


def _label_and_values(declared: Option) -> tuple[Any, ...]:
    """Return a widget's first arguments: its label, and then its choices or its least and greatest value."""
    return declared.label, *((declared.type.words,) if isinstance(declared.type, Choice) else declared.bounds)
