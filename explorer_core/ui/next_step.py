"""The buttons that lead from a user's file to its results, for places by way of Choose k, and on to the slides."""

from functools import partial
from typing import Any, Literal

import streamlit as st

from explorer_core.spec import FILE, ProblemOptions
from explorer_core.ui import current, session
from explorer_core.ui.widgets import page

RESULTS_TAB = "results-tab"  # the key of the Results page's tabs
_COUNTED = "saw choose k"  # in the scratch: the key of the data for which that page was seen
_TO_RESULTS = "Next: see the results"
_ARROW: dict[str, Any] = {"icon": ":material/arrow_forward:", "icon_position": "right"}


def from_cluster() -> None:
    """Lead to Choose k while a count of depots is the default and that page is unseen, and else to Results."""
    display, problem = current.display(), session.spec().problem
    is_default = problem.k == ProblemOptions().k and not problem.any_k
    if display.names_sites and is_default and session.scratch().get(_COUNTED) != session.dataset().key:
        _link("choose_k", f"Next: how many {page.label(display.site.many)}?", is_main=True, width="stretch")
    else:
        _link("results", _TO_RESULTS, is_main=True, width="stretch")


def from_choose_k(is_main: bool) -> None:
    """Lead to Results. That is not the main step while the page offers a better count."""
    session.scratch()[_COUNTED] = session.dataset().key
    _link("results", _TO_RESULTS, is_main, width="content")


def _link(to: str, label: str, is_main: bool, width: Literal["content", "stretch"]) -> None:
    """Draw a link, and not a button: `st.switch_page` empties the uploader for one run, which reopens its file."""
    if session.spec().data == FILE:
        with st.container(key="to-results" if is_main else None, width=width):
            st.page_link(f"pages/{to}.py", label=label, width=width, **_ARROW)


def to_slides() -> None:
    if session.spec().data == FILE and session.widget_value(RESULTS_TAB) != "Download":
        open_tab = partial(session.set_widget, RESULTS_TAB, "Download")
        st.button("Next: get the slides", "to-slides", on_click=open_tab, type="primary", **_ARROW)
