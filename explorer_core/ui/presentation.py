"""The presentation's own parts: its buttons, the scene of the SDP, and the scene of two data sets side by side."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from explorer_core.data.prepare import prepare
from explorer_core.figures.scatter import scatter
from explorer_core.geometry.plane_view import view_of
from explorer_core.problem.clustering import Clustering
from explorer_core.solvers.fit import fitting
from explorer_core.spec import Spec
from explorer_core.ui import current, scene_navigation, session
from explorer_core.ui.cluster import rival_view
from explorer_core.ui.scenes import SCENES, Scene
from explorer_core.ui.sdp_nmf import sdp_job
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.canvas import canvas
from explorer_core.workspace.problem_builder import problem_of, table_of


def clicker(scene: Scene) -> None:
    canvas("clicker", {"scene": SCENES.index(scene), "count": len(SCENES)}, key="clicker", on_edit=_press)


def relaxation() -> None:
    """Draw the points beside the SDP's matrix, as it is solved."""
    means = sdp_job.excerpt().result
    film = sdp_job.SdpPlayback(means, cuts=False)

    def draw() -> None:
        state = film.frame
        with st.container(key="scene-pair"):
            with st.container(key="scene-left", gap=None):
                page.text("The points, clustered by k-means")
                page.chart(_points(means), "scene-left-chart", height="stretch")
            with st.container(key="scene-right", gap=None):
                page.text("The SDP's matrix Z: which points go together")
                page.chart(sdp_job.heatmap(means, state.factor), "scene-right-chart", height="stretch")
        with st.container(key="scene-verdict"):
            page.verdict(sdp_job.sentence(state, film.playing), settled=state.tight)

    sdp_job.play(film, draw)


def pair(scene: Scene) -> None:
    """Draw two data sets side by side, each with what is known about its other groupings."""
    assert scene.beside is not None
    with st.container(key="scene-pair"):
        _with_agreement(scene.beside, "left")
        _with_agreement(scene.spec, "right")


def _with_agreement(spec: Spec, side: str) -> None:
    from explorer_core.analysis.uniqueness.agreement_prover import agreeing

    data = session.remember(f"{side} data", spec, lambda: prepare(table_of(spec.source), spec.preparation))
    result = live.result(f"{side} fit", spec, lambda: fitting(problem_of(data, spec.problem)), "Clustering")
    job = live.watch(f"{side} agreement", spec, lambda: agreeing(result), current.AGREEMENT_SECONDS)

    def say() -> None:
        proven = bool(job.latest and job.latest.status == "proven")
        page.verdict(rival_view.line(job), proven, refuted=rival_view.is_refuted(job))

    with st.container(key=f"scene-{side}", gap=None):
        page.chart(_points(result), f"scene-{side}-chart", height="stretch")
        live.follow(job, say)


def _points(result: Clustering) -> go.Figure:
    """Plot a clustering with dots large enough for a projector."""
    points = scatter(result.X, result.labels, view_of(result.X), result.sites)
    return points.update_traces(marker_size=11, selector={"mode": "markers"})


def _press(snapshot: Mapping[str, Any]) -> None:
    """Take what clicker.js sends: the scene to be on, and perhaps a way out."""
    scene = SCENES[snapshot["scene"]]
    if snapshot["exit"] == "leave":
        scene_navigation.go_to("scenes")
    elif snapshot["exit"] == "explore":
        scene_navigation.open_scene(scene)
    elif scene != scene_navigation.current():
        scene_navigation.enter(scene)
