"""The browser's address: read when a visitor arrives, and kept up to date so that it reopens the same picture."""

import os
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from explorer_core.errors import InputError
from explorer_core.ui import session, sources
from explorer_core.ui.launch import FILE_VARIABLE
from explorer_core.ui.links import from_link, to_link
from explorer_core.ui.widgets.canvas import canvas
from explorer_core.workspace.blobs import Blob
from explorer_core.workspace.desk import Desk
from explorer_core.workspace.settings import FILE, File


def arrive() -> str:
    """On a visit's first run, take the link's settings or the file that the app was started with.

    Returns a sentence about whatever could not be taken, for as long as the settings stay as they arrived.
    """
    if "arrival" not in session.scratch():
        link, path = st.query_params.to_dict(), os.environ.get(FILE_VARIABLE)
        if path and link.get("data", FILE) == FILE:
            sentence = _open(Path(path), link)
        else:
            work, sentence = from_link(link)
            session.set_desk(Desk(work))
        session.scratch()["arrival"] = session.settings(), sentence
    settings, sentence = session.scratch()["arrival"]
    return sentence if settings is session.settings() else ""


def show(page: str) -> None:
    """`st.query_params` would add to the browser's history at every click and trap its Back button."""
    canvas("address", {"query": urlencode(to_link(session.workspace())), "page": page}, key="address")


def _open(path: Path, link: dict[str, str]) -> str:
    from explorer_core.readers.read import file_bytes

    work, sentence = from_link({name: value for name, value in link.items() if name != "data"})
    session.set_desk(Desk(work))
    try:
        sources.take(File(path.name, Blob(file_bytes(path))))
    except InputError as error:
        return str(error)
    if refused := sources.refused():
        return refused.sentence
    if "scale" in link:
        session.change(scale=work.settings.choices.scale)
    return sentence
