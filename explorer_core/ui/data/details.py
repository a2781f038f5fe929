"""The Data page's tabs: the cells as read, the columns, the rows left out, and what deserves a look."""

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.oddities import EXTREME
from explorer_core.readers.table import number_text
from explorer_core.ui import session
from explorer_core.ui.data import reading
from explorer_core.ui.data.choosing import choose
from explorer_core.ui.widgets import page

_ROWS, _COLUMNS, _LEFT_OUT = 200, 60, 1_000
_HEIGHT = 300


def summary(dataset: Dataset) -> str:
    table = dataset.table
    rows = f"{len(dataset.rows):,} of {phrases.count(table.n_rows, 'row')}"
    columns = f"{len(dataset.transform.columns):,} of {phrases.count(len(table.columns), 'column')}"
    return f"{table.name}: {rows} and {columns} are used."


def likely_codes(dataset: Dataset) -> None:
    """One −999, or a region's number, can decide the clusters, so this is said before the picture and not in a tab."""
    for name in ("codes", "coded"):
        if name in dataset.oddities.notes:
            with st.container(horizontal=True, vertical_alignment="center"):
                page.notice(dataset.oddities.notes[name])
                _remedy(dataset, name)


def _remedy(dataset: Dataset, name: str) -> None:
    odd, choices = dataset.oddities, dataset.choices
    remedies: dict[str, tuple[str, dict[str, object]]] = {
        "codes": ("Count as missing", {"missing_codes": (*choices.missing_codes, *odd.codes)}),
        "coded": ("Leave out", {"columns": tuple(c for c in dataset.transform.columns if c not in odd.coded)}),
        "tails": ("Use a log", {"log": (*choices.log, *odd.tails)}),
    }
    label, changes = remedies[name]
    st.button(label, key=f"remedy_{name}", on_click=choose, kwargs=changes)


def tabs(dataset: Dataset) -> None:
    odd = len(dataset.oddities.notes)
    titles = ["As read", "Columns", f"Rows left out ({len(dataset.left_out):,})", f"Worth a look ({odd})"]
    for tab, draw in zip(st.tabs(titles), (_cells, _columns, _left_out, _oddities), strict=True):
        with tab:
            draw(dataset)


def _cells(dataset: Dataset) -> None:
    table = dataset.table
    reading.settings(table)
    page.notes([*table.notes, *dataset.notes])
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
    ways = {
        f.column: "as a category" if f.level is not None else "on a log scale" if f.log else "yes"
        for f in dataset.transform.features
    }
    lacking = np.where([column.numeric for column in columns], np.isnan(table.values), table.blank)
    return {
        "Column": table.columns,
        "Used": [ways.get(name, "no") for name in table.columns],
        "What it is": [column.reason for column in columns],
        "Missing cells": (lacking & table.is_data[:, None]).sum(axis=0),
        "Share": [dataset.shares.get(name, np.nan) for name in table.columns],
    }


def _left_out(dataset: Dataset) -> None:
    rows = dataset.left_out[:_LEFT_OUT]
    if len(rows) == 0:
        page.text("Every row is used.")
        return
    reasons = session.remember("left out", dataset.key, lambda: [dataset.why_left_out(row) for row in rows.tolist()])
    st.dataframe({"Row": rows + 1, "Why": reasons}, hide_index=True, key="left_out")
    more = f" These are the first {_LEFT_OUT:,}." if len(dataset.left_out) > _LEFT_OUT else ""
    page.caption(f"Rows count from the first below the header. Downloads keep them, with no cluster.{more}")


def _oddities(dataset: Dataset) -> None:
    odd, choices = dataset.oddities, dataset.choices
    for name, sentence in odd.notes.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            page.text(sentence)
            if name == "tails":
                _remedy(dataset, name)
    if len(odd.extreme):
        points, features = odd.extreme[:_ROWS].T
        far = {"Row": dataset.rows[points] + 1, "Column": [dataset.names[j] for j in features]}
        st.dataframe(far | {"Value": dataset.values[points, features]}, hide_index=True, key="extreme")
        page.caption(f"Each is over {EXTREME} interquartile ranges from the median. k-median minds such rows least.")
    if choices.missing_codes:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.text(f"Counted as missing: {', '.join(map(number_text, choices.missing_codes))}.")
            st.button("Use as numbers again", key="no_codes", on_click=choose, kwargs={"missing_codes": ()})
    elif not odd.notes:
        page.text("No likely code for “missing”, long tail or extreme row was found in these columns.")


def _numbered(cells: dict[str, np.ndarray], rows: np.ndarray) -> object:
    import pandas as pd

    return pd.DataFrame(cells, index=rows + 1)
