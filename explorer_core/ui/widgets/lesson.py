"""What the lessons share: their switch and their points."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from explorer_core.geometry.projection import View
from explorer_core.lessons.excerpt import Excerpt, Flat, excerpting, flattened, scaling_notes
from explorer_core.ui import fits, session
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.canvas import WEB, canvas


def style() -> None:
    st.html(WEB / "lessons" / "page.css")


def switch(label: str, options: Iterable[str], key: str, **looks: Any) -> str:
    """One of the options, the first to begin with. The choice outlasts a visit to another page."""
    names = list(options)
    kept: dict[str, Any] = {"required": True, "persist_state": "session", "label_visibility": "collapsed"}
    return st.segmented_control(label, names, default=names[0], key=key, wrap=True, **kept, **looks) or names[0]


def lesson(name: str, data: Mapping[str, Any], on_edit: Callable[[Any], None] | None = None) -> None:
    """Mount `web/lessons/<name>.js`."""
    canvas(f"lessons/{name}", data, name, on_edit, sheets=["lessons/lesson"])


def about_plane(plane: Flat, hint: str) -> None:
    """The small print under a picture of `flat` points."""
    page.caption(" ".join([hint, *plane.notes, *scaling_notes(session.dataset())]))


def means_excerpt(most: int) -> Excerpt:
    """k-means on about `most` rows, whatever the objective in the sidebar."""
    result = fits.clustering(None if is_means() else "means")
    key = fits.key_of(result), most
    return live.result("excerpt", key, lambda: excerpting(result, most), "Clustering a sample")


def is_means() -> bool:
    return session.settings().problem.resolved == ("means", False)


def flat(most: int, view: View | None = None) -> tuple[Flat, str]:
    """About `most` points in this plane or the usual one, and a key that tells them from any others."""
    result, plane = fits.clustering(), view or fits.view()
    key = f"{fits.key_of(result)} {most} {plane.columns}"
    return session.remember("flat", key, lambda: flattened(result, plane, most), most=4), key
