"""The stage on a page, and the choice of what it looks at."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from explorer_core.figures import stage
from explorer_core.geometry.projection import view_of, view_through
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import demo, fits, state
from explorer_core.ui.cluster import stage_edits
from explorer_core.ui.settings import DRAWING
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.canvas import canvas

_PLANES = {"principal": "Principal components", "columns": "Two columns", "sites": "The plane through the sites"}
_BEGINNINGS = {
    "k-means++": "k-means++ draws rows, favouring those far from the sites so far.",
    "farthest": "Each new site is the row farthest from the sites so far.",
    "random": "The sites start on rows drawn at random.",
}


@dataclass(frozen=True)
class Looks:
    """`plane` is a key of _PLANES. `colour` is a column, or None for the clusters."""

    plane: str = "principal"
    across: int = 0
    up: int = 1
    colour: str | None = None


def show(reported: Clustering, by_hand: Clustering | None = None, presenting: bool = False) -> None:
    """Play the reported clustering's run or, if there is one, the run from the sites placed by hand."""
    now, dataset, colour = state.settings(), state.dataset(), looks().colour
    space, result = _space(reported), by_hand or reported
    start = (
        "The sites start where you put them."
        if by_hand
        else _BEGINNINGS.get(now.start, "The first sites are spread over the rows.")
    )
    run = stage.run(result, space) | {
        "key": repr((space.data["id"], now, state.resets())),
        "id": repr((fits.key_of(result), result.steps[0].cost, len(result.steps), bool(by_hand), state.resets())),
        "byHand": bool(by_hand),
        "best": fits.best_clustering().cost if by_hand or now.init is None else None,
        "beginning": start,
    }
    limits = {"drawing": now.data == DRAWING, "mostSites": state.most_clusters(), "mostDrawn": stage_edits.MAX_DRAWN}
    data = {
        "space": space.data | limits,
        "run": run,
        "names": fits.names(result),
        "category": colour and state.remember("category", colour, lambda: stage.category(dataset, colour, space.rows)),
        "presenting": presenting,
    }
    canvas("stage", data, key="stage", on_edit=partial(stage_edits.take, space))
    if refused := st.session_state.pop("drawing refused", ""):
        page.problem(refused)


def looks() -> Looks:
    scene = demo.current()
    return state.shelf("looks").get(state.dataset().key, Looks(colour=scene.colour if scene else None))


def look(**fields: Any) -> None:
    state.shelf("looks")[state.dataset().key] = replace(looks(), **fields)


def options(result: Clustering) -> None:
    """The plane and the colours, where the data offers a choice."""
    dataset, now = state.dataset(), looks()

    def choice(widget: Any, field: str, *args: Any, value: Any, **more: Any) -> None:
        page.control(
            widget, *args, key=f"look-{field}", value=value, on_change=lambda new: look(**{field: new}), **more
        )

    if len(dataset.names) <= 2 and not dataset.categories:
        return
    with st.popover("View", icon=":material/visibility:", width="stretch"):
        if len(dataset.names) > 2:
            planes = [plane for plane in _PLANES if plane != "sites" or result.k <= 3]
            choice(st.radio, "plane", "Plane", planes, value=_plane(result), format_func=_PLANES.get)
        if _plane(result) == "columns":
            columns, named = range(len(dataset.names)), dataset.names.__getitem__
            choice(st.selectbox, "across", "Across", columns, value=now.across, format_func=named)
            others = [column for column in columns if column != now.across]
            choice(st.selectbox, "up", "Up", others, value=_pair()[1], format_func=named)
        if dataset.categories:
            titles = {None: "Cluster"} | {column: column for column in dataset.categories}
            choice(st.selectbox, "colour", "Colour by", titles, value=now.colour, format_func=titles.get)


def _plane(result: Clustering) -> str:
    plane = looks().plane
    return "principal" if plane == "sites" and result.k > 3 else plane


def _pair() -> tuple[int, int]:
    now = looks()
    return now.across, now.up if now.up != now.across else int(now.across == 0)


def _space(result: Clustering) -> stage.Space:
    dataset, plane = state.dataset(), _plane(result)

    def build() -> stage.Space:
        if plane == "sites":
            return stage.space(dataset, view_through(dataset.X, result.sites), sliced=False)
        return stage.space(dataset, view_of(dataset.X, dataset.names, _pair()) if plane == "columns" else fits.view())

    return state.remember("space", (dataset.key, plane, _pair(), plane == "sites" and fits.key_of(result)), build)
