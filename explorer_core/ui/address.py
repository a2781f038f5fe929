"""The browser's address: read when a visitor arrives, and kept up to date so that it reopens the same picture."""

import os
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from explorer_core.errors import InputError
from explorer_core.ui import sources, state
from explorer_core.ui.launch import FILE_VARIABLE
from explorer_core.ui.settings import FILE, from_link, to_link
from explorer_core.ui.widgets.canvas import canvas


def arrive() -> str:
    """On a visit's first run, take the link's settings or the file that the app was started with.

    Returns a sentence about whatever could not be taken, for as long as the settings stay as they arrived.
    """
    if "arrival" not in st.session_state:
        link, path = st.query_params.to_dict(), os.environ.get(FILE_VARIABLE)
        if path and link.get("data", FILE) == FILE:
            sentence = _open(Path(path), link)
        else:
            settings, sentence = from_link(link)
            state.use(settings)
        st.session_state["arrival"] = state.settings(), sentence
    settings, sentence = st.session_state["arrival"]
    return sentence if settings is state.settings() else ""


def show(page: str) -> None:
    """`st.query_params` would add to the browser's history at every click and trap its Back button."""
    canvas("address", {"query": urlencode(to_link(state.settings())), "page": page}, key="address")


def _open(path: Path, link: dict[str, str]) -> str:
    from explorer_core.readers.read import file_bytes

    settings, sentence = from_link({name: value for name, value in link.items() if name != "data"})
    state.use(settings)
    try:
        sources.take(sources.Source(path.name, file_bytes(path)))
    except InputError as error:
        return str(error)
    if refused := sources.refused():
        return f"{path.name} was not loaded. {refused.problem}"
    if "scale" in link:
        state.change(scale=settings.scale)
    return sentence
