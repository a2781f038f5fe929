"""The sidebar's controls for money: what sites and distance cost, closing, and leaving the count to the costs."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.errors import InputError
from explorer_core.spec import ProblemOptions
from explorer_core.ui import current, session
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.page import control
from explorer_core.workspace.workspace import OPTIONS

_MOST_COLUMNS = 500
_ONE_NUMBER = ""  # in a box of columns: no column has this name
_AMOUNT: dict[str, Any] = {"min_value": 0.0, "format": "%.10g", "clearable": True}


def can_choose_count() -> bool:
    with suppress(InputError):  # the page says what is wrong
        return session.spec().problem.has_costs and current.display().costs.can_choose_count
    return False


def count(label: str) -> None:
    """Show the control for k where sites have costs. Empty, it asks for the cheapest count."""
    problem = session.spec().problem
    control(
        st.number_input,
        label,
        *OPTIONS["k"].bounds,
        key="k_or_cheapest",
        value=None if problem.any_k else problem.k,
        on_change=lambda k: session.change(any_k=k is None, k=k or problem.k),
        placeholder="The cheapest count",
        clearable=True,
    )


def costs(dataset: Dataset) -> None:
    """Show the controls for closing and for costs, if the rows are places to serve."""
    display = current.display()
    if not display.names_sites:
        return
    problem, site = display.options, page.label(display.site.one)
    if display.costs.existing_count:
        control(
            st.toggle,
            "Existing sites may close",
            key="closable",
            value=problem.closable,
            on_change=lambda on: _change(closable=on),
        )
    _site_cost(dataset, "opening_cost", f"A new {site} costs, a year", ("candidates",))
    if display.costs.existing_count or problem.running_cost is not None:
        _site_cost(dataset, "running_cost", f"An existing {site} costs, a year", ("fixed", "candidates"))
    per_distance = display.per_distance
    control(
        st.number_input,
        f"Transport, for {page.label(DepotWording(display).unit_of_transport)}",
        key="distance_cost",
        value=None if problem.distance_cost is None else float(f"{problem.distance_cost / per_distance:.10g}"),
        on_change=lambda new: _change(distance_cost=None if new is None else new * per_distance),
        placeholder=f"{1 / per_distance:.4g} a year" if problem.has_costs else "An amount a year",
        step=0.1,
        **_AMOUNT,
    )


def _site_cost(dataset: Dataset, name: str, label: str, roles: tuple[str, ...]) -> None:
    """Show a box for one amount and, if a table has columns that could be costs, a choice among them."""
    given = getattr(session.spec().problem, name)
    if not isinstance(given, str):
        style: dict[str, Any] = {"step": 1000.0, "placeholder": "Nothing", **_AMOUNT}
        control(st.number_input, label, key=name, value=given, on_change=lambda new: _change(**{name: new}), **style)
    tables = [dataset.site_tables[role][0] for role in roles if role in dataset.site_tables] or [dataset.table]
    used = {*dataset.names, dataset.preparation.weight, dataset.preparation.capacity, *dataset.site_columns}
    columns = [title for table in tables for title, column in describe(table).items() if column.numeric]
    chosen = given if isinstance(given, str) else _ONE_NUMBER
    options = list(
        dict.fromkeys([_ONE_NUMBER, *[title for title in columns if title not in used][:_MOST_COLUMNS], chosen])
    )
    if len(options) > 1:
        control(
            st.selectbox,
            label,
            options,
            key=f"{name}_column",
            value=chosen,
            on_change=lambda new: _change(**{name: new or None}),
            format_func=lambda column: f"Each one's {column}" if column else "The same for each",
            label_visibility="visible" if chosen else "collapsed",
        )


def _change(**changes: Any) -> None:
    """Change the costs. The first puts the median in place of means, and the first that settles a count frees k.

    It is one change of the work, as a click may end a callback between two.
    """
    before = current.display().costs
    after = replace(before.options, **changes)
    if after.has_costs and not before.options.has_costs and after.objective == ProblemOptions.objective:
        after = replace(after, objective="median")
    if replace(before, options=after).can_choose_count != before.can_choose_count:
        after = replace(after, any_k=not (before.can_choose_count or after.equal_sizes))
    if not after.closable:
        after = replace(after, k=max(after.k, min(before.existing_count, session.most_clusters())))
    session.change(problem=after)
