"""The parts of the presentation that no other page has."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from explorer_core.data.prepare import prepare
from explorer_core.figures.scatter import scatter
from explorer_core.geometry.projection import view_of
from explorer_core.solvers.fit import fitting
from explorer_core.ui import demo, fits, session
from explorer_core.ui.cluster import rivalry
from explorer_core.ui.scenes import SCENES, Scene
from explorer_core.ui.sdp_nmf import relaxed
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.canvas import canvas
from explorer_core.workspace.building import problem_of, table_of
from explorer_core.workspace.settings import Settings


def clicker(scene: Scene) -> None:
    canvas("clicker", {"scene": SCENES.index(scene), "count": len(SCENES)}, key="clicker", on_edit=_press)


def relaxation() -> None:
    """The points beside the SDP's matrix, as it is solved."""
    means = relaxed.excerpt().result

    def draw(state: relaxed.Relaxed, running: bool) -> None:
        points = scatter(means.X, means.labels, fits.view(), means.sites)
        points.update_traces(marker_size=11, selector={"mode": "markers"})
        with st.container(key="scene-pair"):
            with st.container(key="scene-left", gap=None):
                page.text("The points, clustered by k-means")
                page.chart(points, "scene-left-chart", height="stretch")
            with st.container(key="scene-right", gap=None):
                page.text("The SDP's matrix Z: which points go together")
                page.chart(relaxed.heatmap(means, state.factor), "scene-right-chart", height="stretch")
        with st.container(key="scene-verdict"):
            page.verdict(relaxed.sentence(state, running), settled=state.tight)

    relaxed.follow(means, False, draw)


def pair(scene: Scene) -> None:
    """Two data sets side by side, each with what is known about its other groupings."""
    assert scene.beside is not None
    with st.container(key="scene-pair"):
        _with_agreement(scene.beside, "left")
        _with_agreement(scene.settings, "right")


def _with_agreement(settings: Settings, side: str) -> None:
    from explorer_core.analysis.uniqueness.prover import agreeing

    data = session.remember(f"{side} data", settings, lambda: prepare(table_of(settings.source), settings.choices))
    result = live.result(f"{side} fit", settings, lambda: fitting(problem_of(data, settings.problem)), "Clustering")
    job = live.watch(f"{side} agreement", settings, lambda: agreeing(result), fits.AGREEMENT_SECONDS)
    points = scatter(result.X, result.labels, view_of(result.X), result.sites)
    points.update_traces(marker_size=11, selector={"mode": "markers"})

    def say() -> None:
        proven = bool(job.latest and job.latest.status == "proven")
        page.verdict(rivalry.line(job), proven, refuted=rivalry.is_refuted(job))

    with st.container(key=f"scene-{side}", gap=None):
        page.chart(points, f"scene-{side}-chart", height="stretch")
        live.follow(job, say)


def _press(snapshot: Mapping[str, Any]) -> None:
    """Take what clicker.js sends: the scene to be on, and perhaps a way out."""
    scene = SCENES[snapshot["scene"]]
    if snapshot["exit"] == "leave":
        demo.go_to("scenes")
    elif snapshot["exit"] == "explore":
        demo.open_scene(scene)
    elif scene != demo.current():
        demo.enter(scene)
