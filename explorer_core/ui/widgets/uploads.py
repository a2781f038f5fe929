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
    refusal = f"no room for {key}"

    def act() -> None:
        file = uploaded(key)
        session.scratch().pop(refusal, None)
        try:
            memory.make_room_for_file(len(file.blob.content) if file else 0)
        except InputError as error:
            session.scratch()[refusal] = f"{file and file.name} was not loaded. {error}"
            streamlit_internals.drop_uploads()
            return
        take(file)

    def changed() -> None:
        upload = session.widget_value(key)
        delivery.take(upload and upload.file_id, act)

    held = st.file_uploader(label, key=key, on_change=changed, **options)
    if held:  # it is also empty after it was hidden, which removes nothing
        delivery.catch_up(held.file_id, act)
    if refusal in session.scratch():
        page.problem(session.scratch()[refusal])
    return held is not None


def kept_uploader(label: str, key: str, file: File | None, keep: Callable[[File | None], None]) -> None:
    """Draw an uploader for a `file` that the work holds, and name that file if the uploader has lost it."""
    if not uploader(label, key, keep) and file:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.caption(f"Still using {file.name}.")
            st.button("Remove", key=f"remove_{key}", type="tertiary", on_click=keep, args=(None,))


def uploaded(key: str) -> File | None:
    """Return the file that the uploader with this key holds, if any."""
    upload = session.widget_value(key)
    return None if upload is None else File(upload.name, Blob(upload.getvalue()))
