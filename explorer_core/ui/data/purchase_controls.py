"""The Data page's controls for how a log of purchases is summed up."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from explorer_core.data import preparation_edits
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.purchase_log import share_columns, usual_measures, values_to_share_by
from explorer_core.ui.data.column_controls import choose, take
from explorer_core.ui.widgets import page
from explorer_core.workspace.workspace import OPTIONS


def controls(dataset: Dataset) -> None:
    """Draw the choice of a log's columns, if the data is one."""
    preparation = dataset.preparation
    if not preparation.per:
        return
    columns = describe(dataset.table_as_read).values()
    numbers = [column.name for column in columns if column.numeric]
    every = [column.name for column in columns]
    categories = [column.name for column in columns if column.kind == "category" and column.name != preparation.per]
    with st.popover("How the purchases are summed up", icon=":material/receipt_long:", width="stretch"):
        with st.container(horizontal=True):
            for name, offered in (("per", every), ("date", every), ("amount", numbers)):
                _column(name, offered, getattr(preparation, name), partial(_change, name))
        with st.container(horizontal=True):
            _column("quantity", ["", *numbers], preparation.quantity or "", partial(_change, "quantity"))
            _column("order_id", ["", *every], preparation.order_id or "", partial(_change, "order_id"))
            _column("spend_by", ["", *categories], next(iter(preparation.spend_by), ""), partial(_share_by, dataset))
        page.caption("The average order and the tenure describe the clusters. Add them to the columns to use them too.")


def _column(name: str, offered: list[str], value: str, change: Any) -> None:
    options = list(dict.fromkeys([*offered, value]))
    style = {"key": name, "value": value, "on_change": change, "format_func": lambda column: column or "None"}
    page.control(st.selectbox, OPTIONS[name].label, options, width=180, **style)


def _change(name: str, column: str) -> None:
    rows: dict[str, Any] = {"leave_out": (), "weight": None, "demand": None} if name == "per" else {}
    choose(**{name: column or (None if name == "quantity" else "")}, **rows)


def _share_by(dataset: Dataset, column: str) -> None:
    """Cluster by the shares of spend in this category, in place of any earlier shares."""
    earlier = share_columns(dataset.preparation).values()
    kept = [name for name in dataset.transform.columns if name not in earlier] or [*usual_measures(dataset.preparation)]
    spend_by = (column, *values_to_share_by(dataset.table_as_read, column)) if column else ()
    new = replace(preparation_edits.with_columns(dataset, kept), spend_by=spend_by)
    described = tuple(name for name in new.describe_only if name not in earlier)
    take(replace(new, columns=(*kept, *share_columns(new).values()), describe_only=described))
