"""The buttons that lead from a user's file to its results, and from those to the slides."""

from functools import partial
from typing import Any

import streamlit as st

from explorer_core.spec import FILE
from explorer_core.ui import session

RESULTS_TAB = "results-tab"  # the key of the Results page's tabs
_ARROW: dict[str, Any] = {"icon": ":material/arrow_forward:", "icon_position": "right"}


def to_results() -> None:
    """Draw a link, and not a button: `st.switch_page` empties the uploader for one run, which reopens its file."""
    if session.spec().data == FILE:
        with st.container(key="to-results"):
            st.page_link("pages/results.py", label="Next: see the results", width="stretch", **_ARROW)


def to_slides() -> None:
    if session.spec().data == FILE and session.widget_value(RESULTS_TAB) != "Download":
        open_tab = partial(session.set_widget, RESULTS_TAB, "Download")
        st.button("Next: get the slides", "to-slides", on_click=open_tab, type="primary", **_ARROW)
