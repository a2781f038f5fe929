"""The Data page's controls for the columns in use, their scaling, and each column's encoding and weight."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from explorer_core.data import preparation_edits
from explorer_core.data.columns import default_columns, describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.prepare import MAX_WEIGHT
from explorer_core.data.transform import levels_in
from explorer_core.errors import InputError
from explorer_core.spec import MISSING, SCALES, Preparation
from explorer_core.ui import session
from explorer_core.ui.data import distance_controls, draft, side_effects
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.page import control

_MOST_LISTED = 16  # columns: past this it is quicker to name those to leave out
_MOST_UNUSED = 200  # columns in one box
_SEGMENTS: dict[str, Any] = {"required": True, "width": "stretch"}


def controls(dataset: Dataset) -> None:
    preparation = dataset.preparation
    _columns(dataset)
    _choice(st.segmented_control, "Scaling", SCALES, name="scale", value=preparation.scale, **_SEGMENTS)
    applied = f"Auto chose {dataset.scale}" if preparation.scale == "auto" else dataset.scale.capitalize()
    page.caption(f"{applied}: {SCALES[dataset.scale]}.")
    if not dataset.metric.is_plain:
        page.caption(dataset.metric.meaning)
    with st.popover("Distance, weights, logs, orders and missing cells", icon=":material/tune:", width="stretch"):
        distance_controls.control(dataset, "distance")
        _one_column(dataset)
        _choice(
            st.radio,
            "A missing cell, in any column",
            MISSING,
            name="missing",
            value=preparation.missing,
            format_func=MISSING.get,
            horizontal=True,
        )
    if problem := session.scratch().pop("choice_problem", None):
        page.problem(problem)


def choose(**changes: Any) -> None:
    """Change these fields of the Preparation, from a widget's callback."""
    take(replace(session.spec().preparation, **changes))


def take(new: Preparation) -> None:
    """Apply a new Preparation, from a widget's callback. If it is refused, keep the old one and say why."""
    try:
        with side_effects.announced(asked=vars(new)):
            session.set_choices(new)
    except InputError as error:
        session.scratch()["choice_problem"] = str(error)
    else:
        draft.retry()


def _columns(dataset: Dataset) -> None:
    columns, usual = describe(dataset.table), default_columns(dataset.table)
    options = preparation_edits.usable_columns(dataset)
    used = dataset.transform.columns

    def label(name: str) -> str:
        return name if columns[name].kind in ("number", "category") else f"{name} ({columns[name].reason})"

    def use(names: Sequence[str]) -> None:
        # On the way to other columns the box may be empty. The data then stays as it was.
        session.scratch()["no_columns"] = None if names else dataset.key
        if names:
            take(preparation_edits.with_columns(dataset, names))

    style: dict[str, Any] = {"format_func": label, "placeholder": "Choose columns"}
    emptied = session.scratch().get("no_columns") == dataset.key
    if max(len(usual), len(used)) > _MOST_LISTED:
        ways = ("All but", "Only")
        start = ways[len(used) <= _MOST_LISTED]
        way = st.segmented_control("Columns", ways, default=start, key=f"way-{dataset.table.key}", **_SEGMENTS)
        style["label_visibility"] = "collapsed"
        if way == "All but":
            every = set(options)
            unused = sorted(every.difference(used), key=dataset.table.position)
            style["placeholder"] = "None is left out"
            change: dict[str, Any] = {"key": "unused", "on_change": lambda names: use(list(every.difference(names)))}
            if len(unused) <= _MOST_UNUSED:
                control(st.multiselect, "Columns not in use", options, value=unused, **change, **style)
            else:
                st.button("Use all the measurements", on_click=use, args=(usual,), width="stretch")
            return
        emptied = emptied or len(used) > 3 * _MOST_LISTED
    shown = [] if emptied else list(used)
    control(st.multiselect, "Columns in use", options, key="columns", value=shown, on_change=use, **style)
    if emptied:
        page.caption("The earlier columns stay in use until you choose one.")


def _one_column(dataset: Dataset) -> None:
    options = preparation_edits.usable_columns(dataset)
    first = options.index(dataset.transform.columns[0])
    name = st.selectbox("Column", options, first, key=f"column-{dataset.table.key}")
    use = preparation_edits.use_of(dataset, name)
    place = dataset.table.position(name)  # each column has controls of its own
    control(
        st.segmented_control,
        "Use it as",
        preparation_edits.uses_for(dataset, name),
        key=f"use-{place}",
        value=use,
        on_change=lambda new: take(preparation_edits.with_use(dataset, name, new)),
        format_func=preparation_edits.USES.get,
        **_SEGMENTS,
    )
    if use == "describe":
        page.caption("It does not count in the distance. Results still tell how the clusters differ in it.")
    if name not in dataset.features:
        return
    if use == "ranks":
        _order(dataset, name, f"order-{place}")
    control(
        st.number_input,
        "Weight: how many times it counts",
        key=f"weight-{place}",
        value=float(dict(dataset.preparation.column_weights).get(name, 1)),
        on_change=lambda weight: take(preparation_edits.with_weight(dataset, name, weight)),
        min_value=1 / MAX_WEIGHT,
        max_value=float(MAX_WEIGHT),
        step=0.5,
        format="%g",
    )


def _order(dataset: Dataset, name: str, key: str) -> None:
    order = list(preparation_edits.order_of(dataset, name))

    def change(new: list[str]) -> None:
        # On the way to another order the box may hold one answer or none. The data then stays as it was.
        session.scratch()["short_order"] = {(dataset.key, name): new} if len(new) < 2 else {}
        if len(new) >= 2:
            take(preparation_edits.with_order(dataset, name, new))

    shown = session.scratch().get("short_order", {}).get((dataset.key, name), order)
    answers = sorted({*order, *levels_in(dataset.table, name)})
    control(st.multiselect, "Order, from low to high", answers, key=key, value=shown, on_change=change)
    page.caption("To move an answer to the end, remove it and add it again. One that stays out counts as missing.")


def _choice(widget: Any, *args: Any, name: str, **options: Any) -> None:
    control(widget, *args, key=name, on_change=lambda new: choose(**{name: new}), **options)
