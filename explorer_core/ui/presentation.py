"""The parts of the presentation that no other page has."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from explorer_core.figures.scatter import scatter
from explorer_core.ui import demo, fits
from explorer_core.ui.scenes import SCENES, Scene
from explorer_core.ui.sdp_nmf import relaxed
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.canvas import canvas


def clicker(scene: Scene) -> None:
    canvas("clicker", {"scene": SCENES.index(scene), "count": len(SCENES)}, key="clicker", on_edit=_press)


def relaxation() -> None:
    """The points beside the SDP's matrix, as it is solved."""
    means = relaxed.excerpt().result

    def draw(state: relaxed.Relaxed, running: bool) -> None:
        points = scatter(means.X, means.labels, fits.view(), means.sites)
        points.update_traces(marker_size=11, selector={"mode": "markers"})
        with st.container(key="scene-pair"):
            with st.container(key="scene-points", gap=None):
                page.text("The points, clustered by k-means")
                page.chart(points, "scene-points-chart", height="stretch")
            with st.container(key="scene-matrix", gap=None):
                page.text("The SDP's matrix Z: which points go together")
                page.chart(relaxed.heatmap(means, state.factor), "scene-matrix-chart", height="stretch")
        with st.container(key="scene-verdict"):
            page.verdict(relaxed.sentence(state, running), settled=state.tight)

    relaxed.follow(means, False, draw)


def _press(snapshot: Mapping[str, Any]) -> None:
    """Take what clicker.js sends: the scene to be on, and perhaps a way out."""
    scene = SCENES[snapshot["scene"]]
    if snapshot["exit"] == "leave":
        demo.go_to("scenes")
    elif snapshot["exit"] == "explore":
        demo.open_scene(scene)
    elif scene != demo.current():
        demo.enter(scene)
