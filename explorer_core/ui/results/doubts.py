"""The rows that move in any rival found, for the list of rows and its download, on request."""

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import fits, session
from explorer_core.ui.widgets import live, page


def doubtful_rows(result: Clustering) -> np.ndarray | None:
    """Draw the switch. If it is on, gives a mask (n,) of the rows found so far, and the page runs again at the end."""
    wanted = session.workspace().looks.mark_doubtful
    label = "Mark the rows that move in a grouping that fits about as well"
    page.control(st.toggle, label, key="mark-doubtful", value=wanted, on_change=_want)
    if not wanted:
        return None
    job = fits.agreement_job(result)
    found = live.latest(job, "Looking for other groupings")
    marked = phrases.count(int(found.doubtful.sum()), "row")
    more = "The search goes on." if job.running else "Other rows may move in groupings that were not found."
    live.follow(job, lambda: page.caption(f"Marked: {marked}. {more}"))
    return found.doubtful


def _want(wanted: bool) -> None:
    session.change(mark_doubtful=wanted)
