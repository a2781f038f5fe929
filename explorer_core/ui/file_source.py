"""The sidebar's “Your file”: load an uploaded or pasted table, project, model or certificate."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

import streamlit as st

from explorer_core import phrases
from explorer_core.data.column_selection import OnlyWords
from explorer_core.data.kinds.set_up import Options, Question
from explorer_core.data.texts.sentence_model import ModelMissing
from explorer_core.errors import InputError
from explorer_core.readers.file import Blob, File
from explorer_core.readers.table import EncodingNeeded, SheetError, Table
from explorer_core.runtime.progress import reporting
from explorer_core.spec import FILE, Source
from explorer_core.ui import session
from explorer_core.ui.data import text_controls
from explorer_core.ui.widgets import page, uploads
from explorer_core.workspace.problem_builder import table_of
from explorer_core.workspace.project import is_project, is_zip_with, read_project

PASTED = "pasted.tsv"
_USE_ANSWERS = "Cluster the answers"
_READING = "Reading the table…"


@dataclass(frozen=True)
class Refusal:
    """Why a file was not loaded. It keeps the `file` if another way to read it may still work.

    `answers` are the options with which it can be opened, by the label of their button.
    """

    sentence: str
    file: File | None = None
    sheets: tuple[str, ...] = ()
    answers: Mapping[str, Options] = field(default_factory=dict)
    needs_encoding: bool = False
    missing: ModelMissing | None = None


def file_picker() -> None:
    if not uploads.uploader("Upload a table or project", "upload", _uploaded) or refused():
        _paste_box()
    _take_offered()
    if failed := refused():
        (page.notice if failed.answers else page.problem)(failed.sentence)
        for i, (label, given) in enumerate(failed.answers.items()):
            key = "use_answers" if label == _USE_ANSWERS else f"answer-{i}"
            st.button(_unformatted(label), key, on_click=take, args=(failed.file, given), width="stretch")
        if (project := failed.file) and failed.missing:
            text_controls.offer_download(failed.missing, "project_text_model", lambda: offer(project))
    if recognised := session.scratch().get("recognised"):
        page.notice(recognised)
    if current():
        with st.spinner(_READING, show_time=True), suppress(InputError):  # the page says what is wrong
            page.caption(_about(session.table()))
            if session.spec().preparation.text_model:  # kept work has its texts encoded again, which may take minutes
                with _showing_progress():
                    session.dataset()
    else:
        page.caption(
            "CSV, text, Excel, OpenDocument, Parquet, JSON, ARFF, Stata, SPSS or NumPy, zipped or not. "
            "It goes no further than the machine that runs this app."
        )


def _paste_box() -> None:
    with st.popover("Paste a table", icon=":material/content_paste:", width="stretch"), st.form("paste", border=False):
        st.text_area("Cells copied from a spreadsheet", key="pasted", height=160)
        st.form_submit_button("Use this table", key="use_pasted", on_click=_pasted)


def current() -> File | None:
    """Return the file behind the table in use; None for a sample or a drawing."""
    return session.spec().source.file


def refused() -> Refusal | None:
    """Return why the latest file could not be loaded; None if it was."""
    return session.scratch().get("refused")


def offer(file: File) -> None:
    """Queue a file from a widget's callback. The sidebar loads it on the next run, where it can show progress."""
    session.scratch()["offered"] = file


def take(file: File, given: Options | None = None) -> None:
    """Use this table, project, model or certificate. If that cannot be done, say why and keep the work as it is."""
    scratch = session.scratch()
    scratch["refused"] = scratch["recognised"] = None
    try:
        if is_project(file.blob.content):
            session.open_work(*read_project(file.blob.content))
        elif sentence := _recognise(file):
            scratch["recognised"] = sentence
        else:
            _take_table(file, given or {})
    except ModelMissing as error:
        scratch["refused"] = Refusal(f"{file.name} was not loaded. {error}", file, missing=ModelMissing(error.name))
    except InputError as error:
        scratch["refused"] = Refusal(f"{file.name} was not loaded. {error}")
    except MemoryError:
        scratch["refused"] = Refusal(f"{file.name} was not loaded. The server has too little memory for it.")


def _take_table(file: File, given: Options) -> None:
    source, table = Source(FILE, file=file), None
    try:
        table = table_of(source)
        session.scratch()["recognised"] = session.load(source, table, given)
    except OnlyWords as error:
        session.scratch()["refused"] = Refusal(str(error), file, answers={_USE_ANSWERS: {**given, "answers": True}})
    except Question as question:
        answers = {label: {**given, **answer} for label, answer in question.answers.items()}
        session.scratch()["refused"] = Refusal(f"{file.name} is not loaded yet. {question}", file, answers=answers)
    except InputError as error:
        sheets = table.origin.sheets if table and table.origin else ()
        sheets = error.sheets if isinstance(error, SheetError) else sheets
        session.scratch()["refused"] = Refusal(
            f"{file.name} was not loaded. {error}", file, sheets, needs_encoding=isinstance(error, EncodingNeeded)
        )


def _recognise(file: File) -> str:
    """Keep a model or verify a certificate, and return a sentence on that; "" for any other file."""
    from explorer_core import checker
    from explorer_core.checker.certificate_reader import MANIFEST
    from explorer_core.export import saved_model

    content = file.blob.content
    if is_zip_with(content, MANIFEST):
        checked = checker.verify(content)
        return f"{file.name} is a certificate for {phrases.count(checked.rows, 'row')}, and it holds. {checked.verdict}"
    if re.match(rb'(\xef\xbb\xbf)?\s*{\s*"', content) and f'"{saved_model.FORMAT}"'.encode() in content:
        clusters = phrases.count(len(saved_model.read_model(content).names), "cluster")
        session.change(new_data=replace(session.workspace().new_data, model=file, anyway=False))
        return f"{file.name} is a saved model of {clusters}. It is ready in Results, under New data."
    return ""


def _unformatted(label: str) -> str:
    """Return a button's label with the user's text in it, which stands in curly quotes, safe from Markdown."""
    before, quote, rest = label.partition("“")
    inside, _, after = rest.rpartition("”")
    return before + page.literal(inside) + after if quote else label


def _about(table: Table) -> str:
    size = f"{phrases.count(table.n_rows, 'row')}, {phrases.count(len(table.columns), 'column')}"
    return f"{table.name}: {size}."


@contextmanager
def _showing_progress() -> Iterator[None]:
    """Show the latest line of progress that the work inside reports, until it ends."""
    line = st.empty()

    def say(doing: str) -> None:
        with line:
            page.caption(doing)

    with reporting(say):
        yield
    line.empty()


def _take_offered() -> None:
    scratch = session.scratch()
    if (file := scratch.get("offered")) is None:
        return
    with st.spinner(_READING, show_time=True), _showing_progress():
        try:
            take(file)
        except Exception:  # a fault must not come back at every run; a click, which is no Exception, may
            scratch.pop("offered", None)
            raise
        session.scratch().pop("offered", None)
    st.rerun()


def _uploaded(file: File | None) -> None:
    if file:
        offer(file)
    else:
        session.scratch().update(refused=None, recognised=None)


def _pasted() -> None:
    offer(File(PASTED, Blob(session.widget_value("pasted").encode(errors="replace"))))
