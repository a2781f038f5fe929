"""Helpers for the Learn pages: the switch between lessons, and the points and clustering that a lesson shows."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from explorer_core.geometry.plane_view import View, view_of
from explorer_core.lessons.teaching_sample import (
    PlainPoints,
    PlaneSample,
    TeachingSample,
    clustering_a_sample,
    left_out,
    plain_points,
    plane_sample,
    scaling_notes,
    solving,
)
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.objectives import OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.ui import current, session
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.canvas import WEB, canvas


def style() -> None:
    st.html(WEB / "lessons" / "page.css")


def plain() -> PlainPoints:
    """Return the rows as Euclidean points, or end the page with a notice if they have no coordinates."""
    data = session.dataset()
    if not data.names:
        page.notice("This lesson is about points, and a table of distances has none. Choose a sample to see it.")
        st.stop()
    return session.remember("plain", data.key, lambda: plain_points(data))


def usual_view() -> View:
    points = plain()
    return session.remember("lesson view", session.dataset().key, lambda: view_of(points.X, points.names))


def clustering(objective: str | None = None) -> Clustering:
    """Return the current clustering, or that of the plain points if the problem has more than a lesson shows."""
    points = plain()
    now = session.spec()
    if not left_out(session.dataset(), now.problem):
        return current.clustering(objective)
    if now.problem.objective == "coverage":  # its radius means nothing among plain points
        objective = objective or "median"
    name, on_rows = (objective, False) if objective else now.problem.resolved
    problem = Problem(points.X, now.k, OBJECTIVES[name], on_rows)
    inputs = session.dataset().key, now.k, name, on_rows
    return live.result("plain clustering", inputs, lambda: solving(problem), "Clustering the plain points")


def say_what_is_left_out() -> None:
    sentence = left_out(session.dataset(), session.spec().problem)
    if sentence and session.dataset().names:
        page.notice(sentence)


def switch(label: str, options: Iterable[str], key: str, **style: Any) -> str:
    """Draw a segmented control and return the chosen option. The choice outlasts a visit to another page."""
    names = list(options)
    kept: dict[str, Any] = {"required": True, "persist_state": "session", "label_visibility": "collapsed"}
    return st.segmented_control(label, names, default=names[0], key=key, wrap=True, **kept, **style) or names[0]


def lesson(name: str, data: Mapping[str, Any], on_edit: Callable[[Any], None] | None = None) -> None:
    """Mount `web/lessons/<name>.js`."""
    canvas(f"lessons/{name}", data, name, on_edit, sheets=["lessons/lesson"])


def about_plane(plane: PlaneSample, hint: str) -> None:
    """Write the caption under a picture of `flat` points: the hint, and notes on sampling and scaling."""
    page.caption(" ".join([hint, *plane.notes, *scaling_notes(session.dataset())]))


def means_sample(most: int) -> TeachingSample:
    """Return a k-means clustering of about `most` rows, whatever the objective in the sidebar."""
    result = clustering(None if is_means() else "means")
    key = current.key_of(result), most
    return live.result("excerpt", key, lambda: clustering_a_sample(result, most), "Clustering a sample")


def is_means() -> bool:
    return session.spec().problem.resolved == ("means", False)


def flat(most: int, view: View | None = None) -> tuple[PlaneSample, str]:
    """Project about `most` rows on this plane or the usual one, and return them with a key that identifies them."""
    result, plane = clustering(), view or usual_view()
    key = f"{current.key_of(result)} {most} {plane.columns}"
    return session.remember("flat", key, lambda: plane_sample(result, plane, most), most=4), key
