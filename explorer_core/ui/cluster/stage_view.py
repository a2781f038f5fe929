"""The stage, which is the animated picture of a run, and the View popover that chooses its plane and colours."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from explorer_core.analysis.describe.wording import wording_of
from explorer_core.figures import stage_data
from explorer_core.geometry import neighbour_view
from explorer_core.geometry.plane_view import view_of, view_through
from explorer_core.problem.clustering import Clustering
from explorer_core.spec import DRAWING, FILE
from explorer_core.ui import current, session
from explorer_core.ui.cluster import curve_view, rival_view, stage_edits
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.canvas import canvas
from explorer_core.workspace.workspace import AUTOMATIC, PLANES, ViewOptions

_BEGINNINGS = {
    "k-means++": "k-means++ draws rows, favouring those far from the sites so far.",
    "farthest": "Each new site is the row farthest from the sites so far.",
    "random": "The sites start on rows drawn at random.",
}


def show(reported: Clustering, by_hand: Clustering | None = None, presenting: bool = False) -> None:
    """Play the reported clustering's run or, if there is one, the run from the sites placed by hand."""
    now, dataset, colour = session.spec(), session.dataset(), view_options().colour
    awaited = _wants_neighbours(reported) and current.neighbour_job().result is None
    flip = None if by_hand else rival_view.flip(reported)
    result = flip.rival.clustering if flip and flip.shows_rival else by_hand or reported
    if _plane(reported) == "curves" and not by_hand:
        curve_view.show(result)
        return
    space = _space(reported)
    start = (
        "The sites start where you put them."
        if by_hand
        else current.reworded(_BEGINNINGS.get(now.search.start, "The first sites are spread over the rows."))
    )
    # The stage measures trips, which do not rank plans that are chosen for money.
    is_ranked = (by_hand or now.search.init is None) and not now.problem.minimises_money
    run = stage_data.run(result, space, wording_of(current.display())) | {
        "key": repr((dataset.key, now, session.restarts())),
        "id": repr(
            (current.key_of(result), result.steps[0].cost, len(result.steps), bool(by_hand), session.restarts())
        ),
        "byHand": bool(by_hand),
        "best": min(current.best_clustering().cost, reported.cost) if is_ranked else None,
        "beginning": "The sites as they were at the stop." if result.stop_reason == "interrupted" else start,
    }
    if flip:
        run["id"] = f"{run['id']} beside a rival"
        run["moved"] = np.flatnonzero(flip.rival.moved[space.rows])
        run["ending"] = f"{'The other' if flip.shows_rival else 'Our'} grouping. The ringed points change groups."
    limits = {"drawing": now.data == DRAWING, "mostSites": session.most_clusters(), "mostDrawn": stage_edits.MAX_DRAWN}
    data = {
        "space": space.data | limits,
        "run": run,
        "names": current.names(result),
        "category": colour
        and session.remember(
            "category", (colour, space.data["id"]), lambda: stage_data.category(dataset, colour, space.rows)
        ),
        "overlays": stage_edits.switched_overlays(),
        "cellsAgree": stage_data.cells_agree(reported, space),
        "mode": "presentation" if presenting else "result" if now.data == FILE else "lesson",
    }
    canvas("stage", data, key="stage", on_edit=partial(stage_edits.take, space))
    if refused := session.scratch().pop("edit refused", ""):
        page.problem(refused)
    if awaited:
        current.await_neighbours()


def view_options() -> ViewOptions:
    """Return the user's view options, limited to the columns that the data still has."""
    dataset, chosen = session.dataset(), session.workspace().view_options
    if dataset.kind.picture == "places":
        return ViewOptions(colour=chosen.colour if chosen.colour in dataset.categories else None)
    across = chosen.across if chosen.across in dataset.names else dataset.names[0]
    others = [name for name in dataset.names if name != across]
    up = chosen.up if chosen.up in others else next(iter(others), None)
    plane = chosen.plane if len(dataset.names) > 2 else "principal"
    return ViewOptions(plane, across, up, chosen.colour if chosen.colour in dataset.categories else None)


def options(result: Clustering) -> None:
    """Show the controls for the plane and the colours, where the data offers a choice."""
    dataset, now = session.dataset(), view_options()

    def choice(widget: Any, field: str, *args: Any, **more: Any) -> None:
        page.setting(widget, field, *args, key=f"look-{field}", **more)

    if len(dataset.names) <= 2 and not dataset.categories:
        return
    with st.popover("View", icon=":material/visibility:", width="stretch"):
        if len(dataset.names) > 2:
            planes = _planes(result)
            choice(st.radio, "plane", "Picture", planes, value=_plane(result), format_func=PLANES.get)
        if _plane(result) == "columns":
            shown = dict(zip(dataset.names, dataset.titles, strict=True))
            choice(st.selectbox, "across", "Across", dataset.names, value=now.across, format_func=shown.get)
            others = [name for name in dataset.names if name != now.across]
            choice(st.selectbox, "up", "Up", others, value=now.up, format_func=shown.get)
        if dataset.categories and _plane(result) != "curves":
            titles = {None: "Cluster"} | {column: dataset.words.title(column) for column in dataset.categories}
            choice(st.selectbox, "colour", "Colour by", titles, value=now.colour, format_func=titles.get)


def _planes(result: Clustering) -> list[str]:
    """Return the keys of the PLANES that can show this result."""
    unfit = {
        AUTOMATIC: True,
        "columns": not session.dataset().kind.clusters_columns,
        "curves": session.dataset().kind.picture != "curves",
        "neighbours": not neighbour_view.is_possible(session.dataset()),
        "sites": result.k > 3 or not result.problem.metric.keeps_columns,
    }
    return [plane for plane in PLANES if not unfit.get(plane)]


def _plane(result: Clustering) -> str:
    plane = view_options().plane
    if plane in _planes(result):
        return plane
    if session.dataset().kind.picture == "places":  # which may have no columns at all
        return "principal"
    if "curves" in _planes(result):
        return "curves"
    return "neighbours" if neighbour_view.is_better(session.dataset(), current.view()) else "principal"


def _is_unfolded(result: Clustering) -> bool:
    return session.workspace().view_options.unfolded and not result.problem.metric.keeps_columns and result.k > 1


def _wants_neighbours(result: Clustering) -> bool:
    return _plane(result) == "neighbours" and not _is_unfolded(result)


def _pair() -> tuple[int, int]:
    names, now = session.dataset().names, view_options()
    return names.index(now.across or names[0]), names.index(now.up or names[0])


def _space(result: Clustering) -> stage_data.Space:
    dataset, plane = session.dataset(), _plane(result)
    if dataset.kind.picture == "places":
        display = current.display()
        return session.remember("space", (dataset.key, display.unit), lambda: stage_data.space_of_places(display))

    embedded = not dataset.metric.keeps_columns  # the sites stand in an embedding, which depends on k
    unfolded = _is_unfolded(result)
    neighbours = current.neighbour_job().result if _wants_neighbours(result) else None

    def build() -> stage_data.Space:
        if unfolded:
            return stage_data.unfolded_space(dataset, result.problem)
        if neighbours:
            return stage_data.space_of_neighbours(dataset, result.problem, neighbours)
        if plane == "sites":
            return stage_data.space(dataset, view_through(dataset.drawn, result.sites), sliced=False)
        view = view_of(dataset.drawn, dataset.titles, _pair()) if plane == "columns" else current.view()
        return stage_data.space_by_shape(dataset, result.problem, view) if embedded else stage_data.space(dataset, view)

    follows_result = current.key_of(result) if plane == "sites" else embedded and result.k
    return session.remember("space", (dataset.key, plane, _pair(), unfolded, neighbours, follows_result), build)
