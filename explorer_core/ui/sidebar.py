"""The sidebar of every page: the data, k and the objective."""

from dataclasses import replace
from typing import Any

import streamlit as st

from explorer_core.data.generate import SHAPES
from explorer_core.data.samples import SAMPLES
from explorer_core.problem.objectives import CHOICES, OBJECTIVES
from explorer_core.ui import state
from explorer_core.ui.settings import DRAWING, FILE, RANGES, STARTS
from explorer_core.ui.sources import file_picker
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.page import control

_SAMPLE, _GENERATE, _FILE = "Sample", "Generate", "Your file"


def data_controls() -> None:
    now = state.settings()
    source = _SAMPLE if now.data in SAMPLES else _FILE if now.data == FILE else _GENERATE
    # "Your file" can be open while the earlier data stays in use: there may be no file yet.
    if st.session_state.get("awaiting_file") == now.data:
        source = _FILE
    else:
        st.session_state.pop("awaiting_file", None)
    tabs = (_SAMPLE, _GENERATE, _FILE)
    control(st.segmented_control, "Data", tabs, key="source", value=source, on_change=_open, **_SEGMENTS)
    if source == _FILE:
        file_picker()
        return
    titles = {name: item.title for name, item in (SAMPLES if source == _SAMPLE else SHAPES).items()}
    if source == _GENERATE and state.own_table(DRAWING):
        titles[DRAWING] = "Your drawing"
    looks = {"format_func": titles.get, "label_visibility": "collapsed"}
    control(st.selectbox, source, titles, key=source.lower(), value=now.data, on_change=state.choose_data, **looks)
    if now.data in SAMPLES:
        page.caption(SAMPLES[now.data].about)
    elif now.data in SHAPES:
        _recipe_controls()


def problem_controls() -> None:
    now = state.settings()
    _setting(st.number_input, "k", "Clusters (k)", *RANGES["k"])
    _setting(st.segmented_control, "objective", "Objective", CHOICES, **_SEGMENTS)
    objective, on_rows = OBJECTIVES[now.problem[0]], now.problem[1]
    where = "Each site is one of the rows." if on_rows else f"Each site is {objective.site}."
    page.caption(f"Minimise {objective.meaning}, {objective.formula}. {where}")
    with st.popover("Solver", icon=":material/tune:", width="stretch"):
        _setting(st.radio, "start", "What to run", STARTS, format_func=STARTS.get)
        _setting(st.number_input, "seed", "Seed", *RANGES["seed"], help="The same seed gives the same start.")
        if now.objective != "medoids":
            _setting(st.toggle, "on_rows", "Keep the sites on rows of the data")


_SEGMENTS: dict[str, Any] = {"required": True, "width": "stretch"}


def _open(source: str) -> None:
    st.session_state.pop("awaiting_file", None)
    if source != _FILE:
        options = SAMPLES if source == _SAMPLE else SHAPES
        if state.settings().data not in options:
            state.choose_data(next(iter(options)))
    elif state.own_table():
        state.choose_data(FILE)
    else:
        st.session_state["awaiting_file"] = state.settings().data


def _recipe_controls() -> None:
    shape = SHAPES[state.settings().data]
    if shape.separable:
        hint = "The distance between the closest groups, in standard deviations of the noise."
        _ingredient(st.slider, "separation", "Separation", step=0.5, format="%.1f", help=hint)
    with st.popover("Size and seed", icon=":material/casino:", width="stretch"):
        _ingredient(st.number_input, "n", "Points", step=100)
        _ingredient(st.number_input, "dimensions", "Dimensions")
        if shape.k is None:
            _ingredient(st.number_input, "groups", "Groups")
        _ingredient(st.number_input, "seed", "Seed of the points")


def _setting(widget: Any, name: str, *args: Any, **options: Any) -> None:
    value = getattr(state.settings(), name)
    control(widget, *args, key=name, value=value, on_change=lambda new: state.change(**{name: new}), **options)


def _ingredient(widget: Any, name: str, label: str, **options: Any) -> None:
    def change(new: Any) -> None:
        state.change(recipe=replace(state.settings().recipe, **{name: new}), **({"k": new} if name == "groups" else {}))

    value = getattr(state.settings().recipe, name)
    control(widget, label, *RANGES[name], key=f"recipe_{name}", value=value, on_change=change, **options)
