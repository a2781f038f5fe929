"""The control that chooses the distance between rows, and the offer of cosine distance for embeddings."""

from dataclasses import replace

import streamlit as st

from explorer_core.data.dataset import Dataset
from explorer_core.data.preparation_edits import by_cosine
from explorer_core.problem.metrics import METRICS
from explorer_core.spec import Preparation
from explorer_core.ui import session
from explorer_core.ui.data import draft
from explorer_core.ui.widgets import page

_TITLES = {name: metric.title for name, metric in METRICS.items() if metric.title}


def control(dataset: Dataset, key: str) -> None:
    style = {"format_func": _TITLES.get, "required": True, "width": "stretch"}
    chosen = draft.preparation().distance
    if dataset.metric.title and chosen in _TITLES:
        page.control(st.segmented_control, "Distance", _TITLES, key=key, value=chosen, on_change=choose, **style)
        page.caption(METRICS[chosen].meaning)


def choose(distance: str) -> None:
    """Switch to this distance, from a widget's callback."""
    preparation = draft.preparation()
    afresh = METRICS[distance].ignores_length and preparation.scale == "balanced"
    draft.propose(replace(preparation, distance=distance, scale="auto" if afresh else preparation.scale))


def offer(dataset: Dataset) -> bool:
    """Offer cosine distance if the columns look like embeddings. Return whether it is offered."""
    preparation = session.remember("cosine offer", dataset.key, lambda: by_cosine(dataset))
    if preparation is None:
        return False
    with st.container(horizontal=True, vertical_alignment="center"):
        page.notice("These look like embeddings, which are best compared by direction.")
        st.button("Use cosine distance", "use_cosine", on_click=_take, args=(preparation,), type="primary")
    return True


def _take(preparation: Preparation) -> None:
    draft.propose(preparation)
