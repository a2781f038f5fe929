"""How rows are compared: the setting, and the offer of cosine distance. docs/wide-and-curved.md walks through both."""

from dataclasses import replace

import streamlit as st

from explorer_core.data.dataset import Dataset, Preparation
from explorer_core.data.preparation_edits import by_cosine
from explorer_core.ui import session
from explorer_core.ui.data import draft
from explorer_core.ui.widgets import page

_TITLES = {"euclidean": "Straight line", "cosine": "Cosine", "shape": "Shape"}
MEANINGS = {
    "euclidean": "Straight-line distance finds round groups.",
    "cosine": "Cosine distance compares the rows' directions, not their lengths, as embeddings need.",
    "shape": "Distance by shape follows chains of near neighbours, and finds curved groups.",
}


def control(dataset: Dataset, key: str) -> None:
    if dataset.preparation.are_places:
        return
    view_options = {"format_func": _TITLES.get, "required": True, "width": "stretch"}
    chosen = draft.preparation().distance
    if chosen in _TITLES:
        page.control(st.segmented_control, "Distance", _TITLES, key=key, value=chosen, on_change=choose, **view_options)
        page.caption(MEANINGS[chosen])


def choose(distance: str) -> None:
    """For a widget's callback. The scaling that the app chose for a file would distort its vectors."""
    preparation = draft.preparation()
    afresh = distance == "cosine" and preparation.scale == "balanced"
    draft.propose(replace(preparation, distance=distance, scale="auto" if afresh else preparation.scale))


def offer(dataset: Dataset) -> bool:
    """Says whether there was anything to offer."""
    preparation = session.remember("cosine offer", dataset.key, lambda: by_cosine(dataset))
    if preparation is None:
        return False
    with st.container(horizontal=True, vertical_alignment="center"):
        page.notice("These look like embeddings, which are best compared by direction.")
        st.button("Use cosine distance", "use_cosine", on_click=_take, args=(preparation,), type="primary")
    return True


def _take(preparation: Preparation) -> None:
    draft.propose(preparation)
