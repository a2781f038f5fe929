"""The Data page's tabs: the cells as read, the columns, the rows left out, and what deserves a look."""

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.arrays import Ints
from explorer_core.data import preparation_edits
from explorer_core.data.columns import describe, label_column
from explorer_core.data.dataset import Dataset
from explorer_core.data.missing_codes import codes_by_column
from explorer_core.data.oddities import EXTREME
from explorer_core.readers.table import number_text
from explorer_core.spec import Preparation
from explorer_core.ui import session
from explorer_core.ui.data import offers, read_controls, row_controls
from explorer_core.ui.data.column_controls import choose, take
from explorer_core.ui.widgets import page

_ROWS, _COLUMNS, _LEFT_OUT = 200, 60, 1_000
_HEIGHT = 300


def summary(dataset: Dataset) -> str:
    table = dataset.table
    rows = f"{dataset.n_used:,} of {dataset.words.row.count(table.n_rows)}"
    columns = f"{len(dataset.transform.columns):,} of {phrases.count(len(table.columns), 'column')}"
    return f"{table.name}: {rows}{f' and {columns}' if dataset.kind.clusters_columns else ''} are used."


def tabs(dataset: Dataset) -> None:
    odd = len(dataset.oddities)
    titles = ["As read", "Columns", f"Left out ({len(dataset.left_out):,})", f"Worth a look ({odd})"]
    if not dataset.kind.clusters_columns:  # the checks are about columns that make a distance
        titles.pop()
    # A new count in a title makes new tabs. Whoever is leaving rows out should stay where they are.
    is_filtering = dataset.preparation.where or dataset.preparation.leave_out or session.scratch().get("rules added")
    for tab, draw in zip(
        st.tabs(titles, default=titles[2 if is_filtering else 0]),
        (_cells, _columns, _left_out, _oddities),
        strict=False,
    ):
        with tab:
            draw(dataset)


def _cells(dataset: Dataset) -> None:
    table = dataset.table
    if table.origin:
        with page.fold("How the file is read", "reading", opened=len(table.origin.sheets) > 1):
            read_controls.options(table)
    if dataset.preparation.pivot:
        st.button(
            "Back to the long table",
            key="no_pivot",
            on_click=take,
            args=(Preparation(scale=dataset.preparation.scale),),
        )
    page.notes([*table.notes, *map(dataset.words.reworded, dataset.notes)])
    rows = np.arange(min(table.n_rows, _ROWS))
    cells = {name: table.text(name, rows) for name in table.columns[:_COLUMNS]}
    st.dataframe(_numbered(cells, rows), height=min(_HEIGHT, 38 + 35 * len(rows)), key="cells")
    if table.n_rows > _ROWS or len(table.columns) > _COLUMNS:
        page.caption(f"The first {phrases.count(len(rows), 'row')} and {phrases.count(len(cells), 'column')}.")


def _columns(dataset: Dataset) -> None:
    listing = session.remember("column listing", dataset.key, lambda: _column_listing(dataset))
    share = st.column_config.NumberColumn(format="percent")
    st.dataframe(listing, hide_index=True, column_config={"Share": share}, placeholder="", key="column_listing")


def _column_listing(dataset: Dataset) -> dict[str, object]:
    table, columns = dataset.table, describe(dataset.table).values()
    weights = {name: weight for name, weight in dataset.preparation.column_weights if name in dataset.features}
    orders = {name: " < ".join(feature.order) for name, feature in dataset.features.items() if feature.order}
    lacking = np.where([column.numeric for column in columns], np.isnan(table.values), table.blank)
    roles = {
        dataset.key_column: "Names",
        dataset.preparation.text: "Texts",
        dataset.preparation.demand: "Demand",
        dataset.preparation.weight: "Weight",
    }
    if dataset.coordinates is not None:
        roles |= dict(zip(dataset.names, ("Latitude", "Longitude"), strict=True))
    listing: dict[str, object] = {
        "Column": table.columns,
        "Used as": [
            roles.get(name) or preparation_edits.USES.get(preparation_edits.use_of(dataset, name) or "", "Not used")
            for name in table.columns
        ],
        "What it is": [column.reason for column in columns],
        "Missing cells": (lacking & table.is_data[:, None]).sum(axis=0),
    }
    if dataset.kind.clusters_columns:
        listing["Share"] = [dataset.shares.get(name, np.nan) for name in table.columns]
    if weights:
        listing["Weight"] = [weights.get(name, np.nan) for name in table.columns]
    if orders:
        listing["Order"] = [orders.get(name, "") for name in table.columns]
    return listing


def _left_out(dataset: Dataset) -> None:
    row_controls.controls(dataset)
    rows = dataset.left_out[:_LEFT_OUT]
    if len(rows) == 0:
        page.text(f"Every {dataset.words.row.one} is used.")
        return
    listing = session.remember("left out", dataset.key, lambda: _left_out_listing(dataset, rows))
    st.dataframe(listing, hide_index=True, key="left_out")
    more = f" These are the first {_LEFT_OUT:,}." if len(dataset.left_out) > _LEFT_OUT else ""
    page.caption(f"Row 1 is the first below the header. Downloads keep those left out, with no cluster.{more}")


def _left_out_listing(dataset: Dataset, rows: Ints) -> dict[str, object]:
    listing = _identities(dataset, rows)
    if dataset.table.lines is not None:
        listing["Line in the file"] = dataset.table.lines[rows]
    return listing | {"Why": [dataset.why_left_out(row) for row in rows.tolist()]}


def _identities(dataset: Dataset, rows: Ints) -> dict[str, object]:
    column = label_column(dataset.table)
    return {"Row": rows + 1} | ({"Name or ID": dataset.table.text(column, rows)} if column else {})


def _oddities(dataset: Dataset) -> None:
    for kind, oddity in dataset.oddities.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            page.text(dataset.words.reworded(oddity.doubt))
            offers.remedy(oddity, f"listed_{kind}")
        page.notes(map(dataset.words.reworded, oddity.details))
    if "extreme" in dataset.oddities:
        points, features = dataset.inspection.extreme[:_ROWS].T
        far = {"Column": [dataset.names[j] for j in features], "Value": dataset.values[points, features]}
        st.dataframe(_identities(dataset, dataset.rows[points]) | far, hide_index=True, key="extreme")
        offer = "If they hold or drag a site, the Cluster page offers to set them aside."
        page.caption(f"Each is over {EXTREME} interquartile ranges from the median. {offer}")
    preparation = dataset.preparation
    if codes := dict.fromkeys(
        [*preparation.missing_codes, *(code for _, code in codes_by_column(preparation, dataset.table))]
    ):
        with st.container(horizontal=True, vertical_alignment="center"):
            page.text(f"Counted as missing: {', '.join(map(number_text, codes))}.")
            no_codes = {"missing_codes": (), "column_codes": (), "keep_codes": True}
            st.button("Use as numbers again", key="no_codes", on_click=choose, kwargs=no_codes)
    elif not dataset.oddities:
        page.text("No likely code for “missing”, ID, sum, repeated column, long tail or extreme value was found.")


def _numbered(cells: dict[str, np.ndarray], rows: np.ndarray) -> object:
    import pandas as pd

    return pd.DataFrame(cells, index=rows + 1)
