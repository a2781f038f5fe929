"""The controls for preparing: columns, scaling, logs, categories and missing cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from explorer_core.data.columns import default_columns, describe
from explorer_core.data.dataset import MISSING, Dataset
from explorer_core.data.scaling import SCALES
from explorer_core.errors import InputError
from explorer_core.ui import session
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.page import control

_MOST_LISTED = 16  # columns: past this it is quicker to name those to leave out
_SEGMENTS: dict[str, Any] = {"required": True, "width": "stretch"}


def controls(dataset: Dataset) -> None:
    choices, columns = dataset.choices, describe(dataset.table)
    numbers = [f.column for f in dataset.transform.features if f.level is None]
    _columns(dataset, numbers)
    _choice(st.segmented_control, "Scaling", SCALES, name="scale", value=choices.scale, **_SEGMENTS)
    applied = f"Auto chose {dataset.scale}" if choices.scale == "auto" else dataset.scale.capitalize()
    page.caption(f"{applied}: {SCALES[dataset.scale]}.")
    with st.popover("Logs, categories and missing cells", icon=":material/tune:", width="stretch"):
        _several("Log scale, for long tails", numbers, "log", choices.log)
        if groups := [name for name, column in columns.items() if column.groups or name in choices.categories]:
            _several("Categories, as one 0/1 column for each value", groups, "categories", choices.categories)
        _choice(st.radio, "A missing cell", MISSING, name="missing", value=choices.missing, format_func=MISSING.get)
    if problem := session.scratch().pop("choice_problem", None):
        page.problem(problem)


def choose(**changes: Any) -> None:
    """For a widget's callback. A choice that cannot be taken is explained, and the earlier one stays."""
    new = replace(session.settings().choices, **changes)
    numbers = set(default_columns(session.table()) if new.columns is None else new.columns) - set(new.categories)
    try:
        session.set_choices(replace(new, log=tuple(name for name in new.log if name in numbers)))
    except InputError as error:
        session.scratch()["choice_problem"] = str(error)


def _columns(dataset: Dataset, numbers: list[str]) -> None:
    columns, usual = describe(dataset.table), default_columns(dataset.table)
    options = [name for name, column in columns.items() if column.numeric]

    def label(name: str) -> str:
        return name if columns[name].kind == "number" else f"{name} ({columns[name].reason})"

    def use(names: Sequence[str]) -> None:
        # On the way to other columns the box may be empty. The data then stays as it was.
        session.scratch()["no_columns"] = None if names or dataset.choices.categories else dataset.key
        if session.scratch()["no_columns"] is None:
            chosen = set(names)
            categories = tuple(name for name in dataset.choices.categories if name not in chosen)
            choose(columns=tuple(name for name in options if name in chosen), categories=categories)

    looks: dict[str, Any] = {"format_func": label, "placeholder": "Choose columns"}
    emptied = session.scratch().get("no_columns") == dataset.key
    if len(usual) > _MOST_LISTED:
        ways = ("All but", "Only")
        start = ways[len(numbers) <= _MOST_LISTED]
        way = st.segmented_control("Columns", ways, default=start, key=f"way-{dataset.table.key}", **_SEGMENTS)
        looks["label_visibility"] = "collapsed"
        if way == "All but":
            used = set(numbers)
            unused = [name for name in options if name not in used]
            every, looks["placeholder"] = set(options), "None is left out"
            change: dict[str, Any] = {"key": "unused", "on_change": lambda names: use(list(every.difference(names)))}
            if len(unused) <= 200:
                control(st.multiselect, "Columns not in use", options, value=unused, **change, **looks)
            else:
                st.button("Use all the measurements", on_click=use, args=(usual,), width="stretch")
            return
        emptied = emptied or len(numbers) > 3 * _MOST_LISTED
    shown = [] if emptied else numbers
    control(st.multiselect, "Columns in use", options, key="columns", value=shown, on_change=use, **looks)
    if emptied:
        page.caption("The earlier columns stay in use until you choose one.")


def _several(label: str, options: Sequence[str], name: str, value: Sequence[str]) -> None:
    def change(names: list[str]) -> None:
        choose(**{name: tuple(names)})

    control(st.multiselect, label, options, key=name, value=list(value), on_change=change, placeholder="None")


def _choice(widget: Any, *args: Any, name: str, **options: Any) -> None:
    control(widget, *args, key=name, on_change=lambda new: choose(**{name: new}), **options)
