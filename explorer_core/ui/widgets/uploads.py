"""An uploader whose file outlasts it. Streamlit's own empties whenever it is hidden."""

import streamlit as st

from explorer_core.readers.file import Blob, File
from explorer_core.ui import session
from explorer_core.ui.widgets import page


def kept_uploader(label: str, key: str) -> File | None:
    shown = st.file_uploader(label, key=key, on_change=lambda: keep(key, uploaded(key)))
    file = kept(key)
    if file and shown is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.caption(f"Still using {file.name}.")
            st.button("Remove", key=f"remove_{key}", type="tertiary", on_click=keep, args=(key, None))
    return file


def uploaded(key: str) -> File | None:
    """What the uploader with this key holds now."""
    upload = session.widget_value(key)
    return None if upload is None else File(upload.name, Blob(upload.getvalue()))


def keep(key: str, file: File | None) -> None:
    session.scratch()[f"upload {key}"] = file


def kept(key: str) -> File | None:
    return session.scratch().get(f"upload {key}")
