"""Start a session from autosaved work or a link, and keep the browser's address up to date with the settings."""

import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from explorer_core.errors import InputError
from explorer_core.readers.file import Blob, File
from explorer_core.spec import DRAWING, FILE
from explorer_core.ui import autosave, file_source, housekeeping, session
from explorer_core.ui.autosave import TOKEN, Autosaver
from explorer_core.ui.launch import FILE_VARIABLE, TICKET, TICKET_VARIABLE
from explorer_core.ui.links import from_link, to_link, values_of
from explorer_core.ui.streamlit_internals import chart_and_table_scripts
from explorer_core.ui.widgets.canvas import canvas
from explorer_core.workspace.store import owner_of
from explorer_core.workspace.tab_state import TabState

_EARLIER = "Your earlier work is in the sidebar, under Save and reopen."


def arrive(page: str) -> str:
    """Begin a visit with the tab's kept work, the link's settings or the file that the app was started with.

    A visit's first run ends here, having asked the browser who it is. That also clears whatever a session before it
    left on the screen. Returns a sentence about the arrival, for as long as the settings stay as they arrived.
    """
    visit, scratch = session.visit(), session.scratch()
    if "link" not in scratch:
        scratch["link"] = st.query_params.to_dict()
        if _has_browser():
            housekeeping.admit(visit)
    if "arrival" not in scratch and ("hello" in scratch or not _has_browser()):
        sentence = _begin(scratch["link"], scratch.get("hello"))
        scratch["arrival"] = session.spec(), sentence
    # `st.query_params` would add to the browser's history at every click and trap its Back button.
    query = urlencode(to_link(session.workspace())) if "arrival" in scratch else None
    data = {"query": query, "page": page, "tab": visit.id, "token": scratch.get("token")}
    canvas("address", data, key=f"address-{visit.id}", on_edit=lambda hello: scratch.setdefault("hello", hello))
    if query is None:
        st.stop()
    canvas("preload", {"scripts": chart_and_table_scripts()}, key="preload")
    spec, sentence = scratch["arrival"]
    trouble = visit.autosaver.trouble if visit.autosaver else ""
    return trouble or (sentence if spec is session.spec() else "")


def shows_default_sample() -> bool:
    """Return whether this tab opened on the first sample, with no link or work of its own, and still shows it."""
    return session.scratch().get("unasked") is session.workspace()


def _has_browser() -> bool:
    """Return whether a browser is connected. Under Streamlit's AppTest none is."""
    return st.context.url is not None


def _begin(link: dict[str, str], hello: Mapping[str, Any] | None) -> str:
    """Set a new session's work, and return a sentence for the user, or "".

    `hello` is from address.js: the browser's token and address, and this tab's last visit and query if any.
    """
    hello = hello or {}
    if "address" in hello:  # after a reconnection, Streamlit reports the address that the page was loaded with
        link = dict(parse_qsl(str(hello["address"]), keep_blank_values=True))
    ticket = link.pop(TICKET, "")
    autosaver = _autosaver_for(hello.get("token"), ticket)
    session.visit().autosaver = autosaver
    try:
        kept = _saved_tab_state(autosaver, hello.get("tab"))
    except (InputError, OSError) as error:
        return f"This tab's work could not be brought back. {error}"
    if kept and (not link or urlencode(link) == hello.get("query")):
        session.set_tab_state(kept)
        return ""
    if kept and (earlier := next((work for work in kept.all_work if to_link(work) == link), None)):
        # The browser's Back leads here.
        session.set_tab_state(kept if earlier is kept.current else kept.opening(earlier))
        return ""
    if kept and link.get("data") in (FILE, DRAWING) and kept.find(link["data"]):
        session.set_tab_state(kept.choosing(link["data"]))
        return ""
    if (path := os.environ.get(FILE_VARIABLE)) and link.get("data", FILE) == FILE:
        return _open(Path(path), link)
    work, sentence = from_link(link)
    session.set_tab_state(kept.opening(work) if kept else TabState(work))
    if not link:
        session.scratch()["unasked"] = session.workspace()
    looking_for_it = link.get("data") in (FILE, DRAWING)
    return f"{sentence} {_EARLIER}".strip() if looking_for_it and autosaver.store.recent(autosaver.owner) else sentence


def _autosaver_for(token: object, ticket: str) -> Autosaver:
    """Return the Autosaver for a browser's token.

    The launcher's ticket is good once, for its user's token. Work under the browser's own token moves to that one.
    """
    headers = st.context.headers if _has_browser() else {}
    own_machine = autosave.is_own_machine(st.get_option("server.address"), st.get_option("server.port"), headers)
    store = autosave.store_for(own_machine)
    owner = owner_of(token if isinstance(token, str) and TOKEN.fullmatch(token) else secrets.token_hex(16))
    if ticket and secrets.compare_digest(ticket.encode(), os.environ.get(TICKET_VARIABLE, "").encode()):
        os.environ.pop(TICKET_VARIABLE, None)
        with suppress(OSError):  # saving will fail too, and say so
            if store is not autosave.MEMORY and (handed := autosave.users_token()) != token:
                store.hand_over(owner, owner_of(handed))
                owner = owner_of(handed)
                session.scratch()["token"] = handed
    return Autosaver(store, owner, session.visit().id)


def _saved_tab_state(autosaver: Autosaver, tab: object) -> TabState | None:
    """Return the saved state of the tab's last session, if any. It is in memory if the disk failed."""
    if not (isinstance(tab, str) and TOKEN.fullmatch(tab)):
        return None
    return autosave.MEMORY.tab_state(autosaver.owner, tab) or autosaver.store.tab_state(autosaver.owner, tab)


def _open(path: Path, link: dict[str, str]) -> str:
    from explorer_core.readers.read import file_bytes

    work, sentence = from_link({name: value for name, value in link.items() if name != "data"})
    session.set_tab_state(TabState(work))
    try:
        file_source.take(File(path.name, Blob(file_bytes(path))))
    except InputError as error:
        return str(error)
    if refused := file_source.refused():
        if refused.answers:  # their buttons stand under "Your file"
            session.scratch()["awaiting_file"] = work.spec.data
            return ""
        return refused.sentence
    asked = {name: value for name, value in values_of(work).items() if name in link}
    session.change(**asked)
    if "k" in asked:
        session.change(k=min(asked["k"], session.most_clusters()))
    return sentence
