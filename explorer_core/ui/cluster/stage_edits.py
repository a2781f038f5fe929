"""What the visitor has done by hand on the stage: sites of their own, or a drawing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import streamlit as st

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.figures.stage import Space
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.distances import nearest
from explorer_core.ui import demo, fits, state
from explorer_core.ui.settings import DRAWING

MAX_DRAWN = 10_000
_NO_HAND = None, None, None


def run() -> Clustering | None:
    """Lloyd from the sites placed by hand. They last until any setting changes."""
    settings, data, sites = st.session_state.get("hand", _NO_HAND)
    return fits.lloyd_from(sites) if settings is state.settings() and data == state.dataset().key else None


def let_go() -> None:
    st.session_state.pop("hand", None)


@demo.taking_over()
def take(space: Space, edit: Mapping[str, Any]) -> None:
    """Take one of the stage's snapshots, which hands.js makes. One of a picture that is gone is dropped."""
    if edit.get("back"):
        return _leave_drawing()
    sites = None if edit["sites"] is None else np.array(edit["sites"], dtype=float)
    if edit["points"] is not None:
        if not _draw(np.array(edit["points"], dtype=float).reshape(-1, 2)[:MAX_DRAWN]):
            return None
    elif edit["space"] != space.data["id"]:
        return None
    elif sites is not None:
        sites = space.rotation.back(sites)
    state.change(k=min(edit["k"], state.most_clusters()))
    if sites is None or len(sites) != state.settings().k:
        return let_go()
    X = state.dataset().X
    on_rows = state.settings().problem[1]
    st.session_state["hand"] = state.settings(), state.dataset().key, X[nearest(sites, X)[0]] if on_rows else sites


def _draw(points: Array) -> bool:
    before = state.settings()
    try:
        state.draw(points)
    except InputError as error:
        st.session_state["drawing refused"] = str(error)
        return False
    if before.data != DRAWING:
        st.session_state["before drawing"] = before, st.session_state.get("hand", _NO_HAND)
    return True


def _leave_drawing() -> None:
    """Back to the data and the sites that it was copied from. One with too few points never left the browser."""
    if state.settings().data == DRAWING and "before drawing" in st.session_state:
        settings, st.session_state["hand"] = st.session_state["before drawing"]
        state.use(settings)
