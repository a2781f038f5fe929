"""Labelling new rows, with the clustering on the screen or with a saved model."""

from pathlib import PurePath
from typing import Any

import numpy as np
import streamlit as st

from explorer_core.errors import InputError
from explorer_core.export.labels import Labelled, fits_excel
from explorer_core.export.saved_model import Model, read_model
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import fits, session
from explorer_core.ui.widgets import page

_EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def apply_model(result: Clustering) -> None:
    page.caption("Each new row goes to its nearest site. Columns are matched by name, and scaled as they were here.")
    left, right = st.columns(2)
    rows = left.file_uploader("New rows", key="new_rows")
    saved = right.file_uploader("A saved model, if not the clustering on this page", key="saved_model")
    names = fits.names(result)
    try:
        model = read_model(saved.getvalue()) if saved else Model.of(session.dataset(), result, names)
        if rows is None:
            return
        from explorer_core.export.assigning import assign_file  # brings in the reader

        key = rows.file_id, saved.file_id if saved else (fits.key_of(result), *names)
        with st.spinner("Labelling the rows…"):
            assigned = session.remember("assigned", key, lambda: assign_file(model, rows.getvalue(), rows.name))
    except InputError as error:
        page.problem(error)
        return
    labelled = assigned.labelled
    sizes = np.bincount(labelled.labels, minlength=len(labelled.names))
    page.text(assigned.sentence)
    page.caption(" · ".join(f"{name}: {size:,}" for name, size in zip(labelled.names, sizes, strict=True)))
    page.notes(assigned.notes)
    _downloads(labelled, f"{PurePath(rows.name).stem}-clusters")


def _downloads(labelled: Labelled, stem: str) -> None:
    looks: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}
    with st.container(horizontal=True):
        st.download_button("New rows as CSV", lambda: b"".join(labelled.csv()), f"{stem}.csv", "text/csv", **looks)
        if fits_excel(labelled.table):
            st.download_button("New rows as Excel", labelled.excel, f"{stem}.xlsx", _EXCEL, **looks)
