"""The offer to set outliers aside, and the sidebar's box for their number."""

from functools import partial

import streamlit as st

from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session
from explorer_core.ui.data import side_effects
from explorer_core.ui.widgets import live, page
from explorer_core.workspace.offers import Offer, offering_outliers
from explorer_core.workspace.workspace import OPTIONS

_OPTION = OPTIONS["outliers"]
_HELP = "A number, such as 9, or a share, such as 2%. With weights, a share is one of the weight."


def offer(result: Clustering) -> None:
    """Show the offer once it has been worked out, if far rows hold or drag a site."""
    with st.container(key="outlier-offer"):
        if result.problem.outliers or result.stop_reason == "interrupted":
            return
        start = partial(offering_outliers, current.display(), result, session.spec().search.seed)
        job = live.watch("outlier offer", (current.key_of(result), current.display().unit), start, head_start=0)
        if live.follow(job, lambda: None) and (found := job.result):
            page.notice(found.finding)
            st.button(found.label, found.key, type="primary", width="stretch", on_click=_take, args=(found,))


def number_box() -> None:
    """Draw the control of the option. A number that cannot be used is refused, with the reason."""
    page.control(
        st.text_input, _OPTION.label, key="outliers", value=written(), on_change=_set, placeholder="None", help=_HELP
    )
    if refused := session.scratch().pop("outliers refused", ""):
        page.problem(refused)


def written() -> str:
    """Return the option as it is typed, or "" for none."""
    outliers = session.spec().problem.outliers
    return _OPTION.type.texts(outliers)[0] if outliers else ""


def _take(found: Offer) -> None:
    before = session.workspace()
    session.change(**found.changes)
    side_effects.report(f"Taken: “{found.label}”. Results lists what is set aside.", before)


def _set(text: str) -> None:
    try:
        outliers = _OPTION.stored(text.strip() or None)
        if outliers:
            current.problem(session.spec().changed(outliers=outliers))
    except InputError as error:
        session.scratch()["outliers refused"] = str(error)
    else:
        session.change(outliers=outliers)
