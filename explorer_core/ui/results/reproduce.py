"""The snippet and the command line for the clustering on the screen, with whatever files they need."""

import re
from collections.abc import Sequence
from functools import partial

import streamlit as st

from explorer_core import phrases
from explorer_core.api.exports import EXPORTS, content
from explorer_core.api.result import Result
from explorer_core.api.snippet import MODEL, command_line, python_snippet
from explorer_core.readers.file import File
from explorer_core.readers.table import Table
from explorer_core.ui import current, file_source
from explorer_core.ui.results import described
from explorer_core.ui.widgets import page


def reproduce(solved: Result) -> None:
    dataset, spec = solved.dataset, solved.spec if current.is_reproducible() else None
    table, source = dataset.table, file_source.current()
    file = table.name if table.origin else re.sub(r"\W+", "-", table.name.lower()).strip("-") + ".csv"
    others = [other.name for other in vars(dataset.preparation).values() if isinstance(other, File)]
    needs = phrases.joined([file, *others] if spec else [file, *others, MODEL])
    why = "" if spec else " A search gives other sites, or numbers them otherwise, so they come from the saved model."
    page.caption(f"Run either in a folder that holds {needs}.{why}")
    with st.container(horizontal=True):
        if table.origin is None:
            page.download(file, partial(_csv, table), file, mime="text/csv", key="reproduce_table")
        elif source and source.name == file_source.PASTED:
            page.download(file, source.blob.content, file, mime="text/plain", key="reproduce_table")
        if not spec:
            model = partial(content, solved, "model")
            page.download(MODEL, model, MODEL, mime="application/json", key="reproduce_model")
    if not spec:
        page.notes(model_notes(solved))
    st.code(python_snippet(dataset, spec, file), "python", wrap_lines=True)
    windows = "Windows" in st.context.headers.get("User-Agent", "")  # the visitor's machine, not the server's
    st.code(command_line(dataset, spec, file, windows), "batch" if windows else "bash", wrap_lines=True)


def model_notes(solved: Result) -> Sequence[str]:
    """Return what must be said beside a button that downloads the model."""
    return described.once("model notes", solved.clustering, lambda: EXPORTS["model"].notes(solved, ""))


def _csv(table: Table) -> bytes:
    from explorer_core.export.csv_file import csv_pieces

    return b"".join(csv_pieces(table, {}))
