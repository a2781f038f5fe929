"""An uploader whose file outlasts it. Streamlit's own empties whenever it is hidden."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from explorer_core.errors import InputError
from explorer_core.readers.file import Blob, File
from explorer_core.ui import memory, session, streamlit_internals
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.delivery import Delivery


def uploader(label: str, key: str, take: Callable[[File | None], None], **options: Any) -> bool:
    """Draw an uploader that calls `take` with each new file, or None on removal. Return whether it holds a file."""
    delivery = session.scratch().setdefault(f"files of {key}", Delivery())

    def act() -> None:
        hand_over(key, take)

    def changed() -> None:
        upload = session.widget_value(key)
        delivery.take(upload and upload.file_id, act)

    held = st.file_uploader(label, key=key, on_change=changed, **options)
    if held:  # it is also empty after it was hidden, which removes nothing
        delivery.catch_up(held.file_id, act)
    show_refusal(key)
    return held is not None


def kept_uploader(label: str, key: str, file: File | None, keep: Callable[[File | None], None]) -> None:
    """Draw an uploader for a `file` that the work holds, and name that file if the uploader has lost it."""
    if not uploader(label, key, keep) and file:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.caption(f"Still using {file.name}.")
            st.button("Remove", key=f"remove_{key}", type="tertiary", on_click=keep, args=(None,))


def hand_over(key: str, take: Callable[[File | None], None]) -> bool:
    """Call `take` with the file of the uploader with this key, or None. Return False if there is no memory for it."""
    upload = session.widget_value(key)
    session.scratch().pop(f"no room for {key}", None)
    try:
        memory.make_room_for_file(upload.size if upload else 0)
    except InputError as error:
        session.scratch()[f"no room for {key}"] = f"{upload.name} was not loaded. {error}"
        streamlit_internals.drop_uploads()
        return False
    take(None if upload is None else File(upload.name, Blob(upload.getvalue())))
    return True


def show_refusal(key: str) -> None:
    """Say why the latest file of this uploader was not handed over, if it was not."""
    if refusal := session.scratch().get(f"no room for {key}"):
        page.problem(refusal)
