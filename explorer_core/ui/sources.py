"""The visitor's own table: uploaded or pasted, and read again when a setting for reading it changes."""

from dataclasses import dataclass, replace

import streamlit as st

from explorer_core import phrases
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Choices
from explorer_core.data.selection import OnlyWords
from explorer_core.errors import InputError
from explorer_core.readers.table import SheetError
from explorer_core.ui import session
from explorer_core.ui.widgets import page
from explorer_core.workspace.blobs import Blob
from explorer_core.workspace.building import table_of
from explorer_core.workspace.settings import FILE, File, Source

PASTED = "pasted.tsv"


@dataclass(frozen=True)
class Refusal:
    """Why a file was not loaded. It keeps the `file` if another way to read it may still work."""

    sentence: str
    file: File | None = None
    sheets: tuple[str, ...] = ()
    has_answers: bool = False


def file_picker() -> None:
    hint = (
        "CSV, text, Excel, OpenDocument, Parquet, JSON, ARFF, Stata, SPSS or NumPy, zipped or not. "
        "It goes no further than the machine that runs this app."
    )
    st.file_uploader("Upload a table", key="upload", on_change=_uploaded, help=hint)
    with st.popover("Paste a table", icon=":material/content_paste:", width="stretch"), st.form("paste", border=False):
        st.text_area("Cells copied from a spreadsheet", key="pasted", height=160)
        st.form_submit_button("Use this table", key="use_pasted", on_click=_pasted)
    _take_offered()
    if failed := refused():
        if failed.has_answers:
            page.notice(failed.sentence)
            answers = failed.file, Choices(answers=True)
            st.button("Cluster the answers", key="use_answers", type="primary", on_click=take, args=answers)
        else:
            page.problem(failed.sentence)
    if current():
        table = session.table()
        size = f"{phrases.count(table.n_rows, 'row')}, {phrases.count(len(table.columns), 'column')}"
        doubt = table.origin and table.origin.ambiguous and not table.origin.asked.decimal
        page.caption(f"{table.name}: {size}." + " Some numbers read two ways: see the Data page." * bool(doubt))


def current() -> File | None:
    """The file behind the table in use."""
    return session.settings().source.file


def refused() -> Refusal | None:
    """Why the latest file could not be loaded, if it could not."""
    return session.scratch().get("refused")


def offer(file: File) -> None:
    """For a widget's callback: the sidebar reads the file on the run that follows, where it can show progress."""
    session.scratch()["offered"] = file


def take(file: File, choices: Choices | None = None) -> None:
    """Use this file. If it cannot be read or prepared, say why and keep the data that was in use."""
    source, held = Source(FILE, file=file), current()
    old = session.table() if held and held.blob == file.blob else None
    table = old
    try:
        table = table_of(source)
        # Columns that were chosen outlast another reading of the same file, if it finds the same kinds of column.
        if choices is None and old and describe(old) == describe(table):
            choices = session.settings().choices
            if old.n_rows != table.n_rows:  # the same numbers would be other rows
                choices = replace(choices, leave_out=())
        session.load(source, table, choices)
    except OnlyWords as error:
        session.scratch()["refused"] = Refusal(str(error), file, has_answers=True)
    except InputError as error:
        sheets = table.origin.sheets if table and table.origin else ()
        sheets = error.sheets if isinstance(error, SheetError) else sheets
        session.scratch()["refused"] = Refusal(f"{file.name} was not loaded. {error}", file, sheets)
    except MemoryError:
        session.scratch()["refused"] = Refusal(f"{file.name} was not loaded. The server has too little memory for it.")
    else:
        session.scratch().pop("refused", None)


def _take_offered() -> None:
    scratch = session.scratch()
    if (file := scratch.get("offered")) is None:
        return
    with st.spinner("Reading the table…", show_time=True):
        try:
            take(file)
        except Exception:  # a fault must not come back at every run; a click, which is no Exception, may
            scratch.pop("offered", None)
            raise
        session.scratch().pop("offered", None)
    st.rerun()


def _uploaded() -> None:
    if (upload := session.widget_value("upload")) is not None:
        offer(File(upload.name, Blob(upload.getvalue())))
    else:
        session.scratch().pop("refused", None)


def _pasted() -> None:
    offer(File(PASTED, Blob(session.widget_value("pasted").encode(errors="replace"))))
