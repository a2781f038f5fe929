"""The snippet and the command line for the clustering on the screen, with whatever files they need."""

import re
from functools import partial
from typing import Any

import streamlit as st

from explorer_core import phrases
from explorer_core.export.saved_model import model_json
from explorer_core.export.snippet import MODEL, command_line, python_snippet
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import Table
from explorer_core.ui import current, file_source, session
from explorer_core.ui.results import described
from explorer_core.ui.widgets import page


def reproduce(result: Clustering) -> None:
    dataset, seed = session.dataset(), current.seed()
    table, source = dataset.table, file_source.current()
    file = table.name if table.origin else re.sub(r"\W+", "-", table.name.lower()).strip("-") + ".csv"
    preparation = dataset.preparation
    others = [other.name for other in (preparation.candidates, preparation.fixed, preparation.distances) if other]
    needs = phrases.joined([file, *others, *([MODEL] if seed is None else [])])
    why = ""
    if seed is None:
        why = " The usual search gives other sites, or numbers them otherwise, so they come from the saved model."
    if seed is None and (dataset.distance != "euclidean" or result.problem.limits):
        why += " Python runs Lloyd's loop from them, which may move them."
    if seed is None and result.problem.limits:
        why += " Rows on a border may change sides."
    page.caption(f"Run either in a folder that holds {needs}.{why}")
    with st.container(horizontal=True):
        style: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}
        if table.origin is None:
            st.download_button(file, partial(_csv, table), file, "text/csv", key="reproduce_table", **style)
        elif source and source.name == file_source.PASTED:
            st.download_button(file, source.blob.content, file, "text/plain", key="reproduce_table", **style)
        if seed is None:
            model = partial(model_json, dataset, result, current.names(result))
            st.download_button(MODEL, model, MODEL, "application/json", key="reproduce_model", **style)
    if seed is None:
        page.notes(described.model_notes(result))
    st.code(python_snippet(dataset, result, file, seed), "python", wrap_lines=True)
    windows = "Windows" in st.context.headers.get("User-Agent", "")  # the visitor's machine, not the server's
    line = command_line(dataset, result, file, seed, vars(session.spec().problem), windows)
    st.code(line, "batch" if windows else "bash", wrap_lines=True)


def _csv(table: Table) -> bytes:
    from explorer_core.export.csv_file import csv_pieces

    return b"".join(csv_pieces(table, {}))
