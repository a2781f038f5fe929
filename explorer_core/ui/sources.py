"""The visitor's own table: uploaded or pasted, and read again when a setting for reading it changes."""

from dataclasses import dataclass, replace

import streamlit as st

from explorer_core import phrases
from explorer_core.data.columns import describe
from explorer_core.errors import InputError
from explorer_core.readers.table import Reading
from explorer_core.ui import state
from explorer_core.ui.settings import FILE
from explorer_core.ui.widgets import page

PASTED = "pasted.tsv"


@dataclass(frozen=True)
class Source:
    """A file's bytes outlive the uploader, which empties whenever it is hidden. `problem` is why it was refused."""

    name: str
    content: bytes
    reading: Reading = Reading()  # noqa: RUF009 (frozen)
    problem: str = ""
    sheets: tuple[str, ...] = ()


def file_picker() -> None:
    hint = "CSV, TSV, text, Excel, OpenDocument or Parquet. It goes no further than the machine that runs this app."
    st.file_uploader("Upload a table", key="upload", on_change=_uploaded, help=hint)
    with st.popover("Paste a table", icon=":material/content_paste:", width="stretch"), st.form("paste", border=False):
        st.text_area("Cells copied from a spreadsheet", key="pasted", height=160)
        st.form_submit_button("Use this table", key="use_pasted", on_click=_pasted)
    if (arrived := st.session_state.get("arrived")) is not None:
        with st.spinner("Reading the table…", show_time=True):
            try:
                take(arrived)
            except Exception:  # a fault must not come back at every run; a click, which is no Exception, may
                del st.session_state["arrived"]
                raise
            del st.session_state["arrived"]
        st.rerun()
    if failed := refused():
        page.problem(f"{failed.name} was not loaded. {failed.problem}")
    if table := state.own_table():
        size = f"{phrases.count(table.n_rows, 'row')}, {phrases.count(len(table.columns), 'column')}"
        doubt = table.origin and table.origin.ambiguous and not table.origin.asked.decimal
        page.caption(f"{table.name}: {size}." + " Some numbers read two ways: see the Data page." * bool(doubt))


def current() -> Source | None:
    """The file behind the visitor's table."""
    return st.session_state.get("file")


def refused() -> Source | None:
    """The latest file, if it could not be loaded. Another way to read it may still work."""
    return st.session_state.get("refused")


def offer(source: Source) -> None:
    """For a widget's callback: the sidebar reads the file on the run that follows, where it can show progress."""
    st.session_state["arrived"] = source


def take(source: Source) -> None:
    """Use this file. If it cannot be read or prepared, say why and keep the data that was in use."""
    from explorer_core.readers.read import read_table

    old, held = state.own_table(), current()
    try:
        table = read_table(source.content, source.name, source.reading)
        source = replace(source, sheets=table.origin.sheets if table.origin else ())
        # Columns that were chosen outlast another reading of the same file, if it finds the same kinds of column.
        again = held and held.content is source.content and state.settings().data == FILE
        state.load(table, state.choices() if again and old and describe(old) == describe(table) else None)
    except InputError as error:
        st.session_state["refused"] = replace(source, problem=str(error))
    except MemoryError:
        st.session_state["refused"] = Source(source.name, b"", problem="The server has too little memory for it.")
    else:
        st.session_state["file"] = replace(source, problem="")
        st.session_state.pop("refused", None)


def _uploaded() -> None:
    if (upload := st.session_state["upload"]) is not None:
        offer(Source(upload.name, upload.getvalue()))
    else:
        st.session_state.pop("refused", None)


def _pasted() -> None:
    offer(Source(PASTED, st.session_state["pasted"].encode(errors="replace")))
