"""The controls for texts: their column, and the button that fetches a sentence model.

A visitor never names a model or a folder: the button takes the one that the app was started with.
"""

from collections.abc import Callable, Hashable, Iterator

import streamlit as st

from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds.texts import first_k, sentence_column
from explorer_core.data.texts import sentence_model
from explorer_core.data.texts.text_transform import TextTransform
from explorer_core.data.texts.words import text_columns
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.spec import Preparation
from explorer_core.ui import session
from explorer_core.ui.data import draft, map_offer, side_effects
from explorer_core.ui.widgets import live, page


def offer(dataset: Dataset) -> None:
    """Offer topics for a table that is clustered by its numbers, but has sentences too."""
    if column := session.remember("sentences", dataset.table.key, lambda: sentence_column(dataset.table_as_read)):
        with st.container(horizontal=True, vertical_alignment="center"):
            page.text(f"{quoted(column)} holds sentences, which can be clustered in place of the other columns.")
            st.button("Find topics", "use_texts", on_click=_find_topics, args=(column,), icon=":material/topic:")


def controls(dataset: Dataset) -> None:
    table, (column,), name = dataset.table, dataset.transform.columns, sentence_model.offered_model()

    def encoding() -> Iterator[str]:
        yield from sentence_model.fetching(name)
        yield from TextTransform.fit(table, column, name, table.is_data).extracting(table)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        columns = list(dict.fromkeys([column, *text_columns(table)]))
        if len(columns) > 1:
            page.control(st.selectbox, "Texts", columns, key="text", value=column, on_change=_use_column, width=240)
        if not session.workspace().recognised:
            map_offer.plain_button()
    if dataset.preparation.text_model:
        st.button("Compare by words again", "no_text_model", on_click=draft.change, kwargs={"text_model": None})
    elif not sentence_model.is_installed():
        page.caption(f"A sentence model would also match texts that mean the same. {sentence_model.INSTALL}")
    else:
        page.text("A sentence model also matches texts that mean the same in other words, and usually does better.")
        if _run("text_model", "Use a sentence model", dataset.key, encoding):
            draft.change(text_model=name)
            st.rerun()


def offer_download(error: Exception | None, key: str, then: Callable[[], None] = lambda: None) -> None:
    """If stored work failed for lack of the app's sentence model, offer to fetch it, and `then` try again."""
    name = sentence_model.offered_model()
    is_missing = isinstance(error, sentence_model.ModelMissing) and error.name == name
    if is_missing and _run(key, "Download the sentence model", name, lambda: sentence_model.fetching(name)):
        then()
        st.rerun()


def _run(key: str, label: str, inputs: Hashable, start: Callable[[], Iterator[str]]) -> bool:
    """Draw a button that starts a job, and then the job's progress. Return whether it has just finished."""
    place = st.empty()
    if live.peek(key, inputs) is None and not place.button(label, key, icon=":material/neurology:"):
        page.caption(_terms(sentence_model.offered_model()))
        return False
    place.empty()
    job = live.watch(key, inputs, start)

    def progress() -> None:
        page.text(job.latest or "Loading the sentence model")

    try:
        is_done = live.follow(job, progress) and job.finished
    except InputError as error:
        live.drop(key)
        page.problem(error)
        st.button("Close", f"{key}_close")
        return False
    if is_done:
        live.drop(key)
    else:
        st.button("Stop", f"{key}_stop", icon=":material/stop:", on_click=live.drop, args=(key,))
    return is_done


def _terms(name: str) -> str:
    is_default = name == sentence_model.DEFAULT_MODEL
    which = f"{name} is for English." if is_default else "It is the model that the app was started with."
    download = "" if sentence_model.is_fetched(name) else " It is downloaded once from Hugging Face (90 MB)."
    return f"{which}{download} Your texts go no further than the machine that runs this app."


def _use_column(column: str) -> None:
    """Start with words again: a sentence model may take minutes, which the button can show and stop."""
    session.change(recognised="")
    draft.change(text=column, text_model=None)


def _find_topics(column: str) -> None:
    with side_effects.announced():
        before = session.spec().preparation
        if draft.propose(Preparation(text=column, leave_out=before.leave_out, where=before.where)):
            session.change(k=session.dataset().most_sites(first_k(session.table())))
