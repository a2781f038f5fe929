"""Labelling new rows, with the clustering on the screen or with a saved model."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
import streamlit as st

from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import LabelledRows, fits_excel
from explorer_core.export.saved_model import Model, read_model
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.file import File
from explorer_core.readers.table import Origin, ReadOptions
from explorer_core.ui import current, file_source, session
from explorer_core.ui.data import read_controls, text_controls
from explorer_core.ui.widgets import page, uploads

_EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def has_files() -> bool:
    return bool(uploads.kept("new_rows") or uploads.kept(file_source.MODEL))


def apply_model(result: Clustering) -> None:
    above = st.container()
    left, right = st.columns(2)
    with left:
        rows = uploads.kept_uploader("New rows", "new_rows")
    with right:
        saved = uploads.kept_uploader("A saved model, if not the clustering on this page", file_source.MODEL)
    names = current.names(result)
    try:
        model = read_model(saved.blob.content) if saved else Model.of(session.dataset(), result, names)
    except InputError as error:
        page.problem(error)
        return
    with above:
        page.caption(model.rule + ("" if model.table else " Columns are matched by name, and prepared as they were."))
    distances = uploads.kept_uploader("The new rows' distances to the sites", "new_distances") if model.table else None
    if rows is None or (model.table and distances is None):
        return
    from explorer_core.export.model_labelling import assign_file  # brings in the reader

    key = rows, distances, saved or (current.key_of(result), *names)
    try:
        with st.spinner("Labelling the rows…"):
            assigned = session.remember(
                "assigned", key, partial(assign_file, model, rows.blob.content, rows.name, rows.reading, distances)
            )
    except InputError as error:
        _reading_controls(rows, session.remember("origin of new rows", rows, partial(_origin, rows)))
        page.problem(error)
        text_controls.offer_download(error, "saved_text_model")
        return
    _reading_controls(rows, assigned.labelled.table.origin)
    labelled = assigned.labelled
    sizes = np.bincount(labelled.labels, minlength=len(labelled.names))
    page.text(assigned.sentence)
    page.caption(" · ".join(f"{name}: {size:,}" for name, size in zip(labelled.names, sizes, strict=True)))
    page.notes([*assigned.notes, *session.remember("apostrophes in new rows", key, lambda: labelled.csv_notes)])
    _downloads(labelled, f"{PurePath(rows.name).stem}-clusters")


def _origin(file: File) -> Origin | None:
    """What can be told of a file that the model could not label, such as its sheets."""
    from explorer_core.readers.read import read_table

    for way in (file.reading, ReadOptions()):
        with suppress(InputError):
            return read_table(file.blob.content, file.name, way).origin
    return None


def _reading_controls(file: File, origin: Origin | None) -> None:
    def read(way: ReadOptions) -> None:
        uploads.keep("new_rows", replace(file, reading=way))

    used, sheets = (origin.used, origin.sheets) if origin else (None, ())
    read_controls.controls(file.reading, used, sheets, "new_rows", read)


def _downloads(labelled: LabelledRows, stem: str) -> None:
    style: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}
    with st.container(horizontal=True):
        st.download_button("New rows as CSV", lambda: b"".join(labelled.csv()), f"{stem}.csv", "text/csv", **style)
        if fits_excel(labelled.table):
            st.download_button("New rows as Excel", labelled.excel, f"{stem}.xlsx", _EXCEL, **style)
