"""The scenes one after another, in large type, with no controls but those that move through them."""

import streamlit as st

from explorer_core.ui import current, presentation, scene_navigation
from explorer_core.ui.cluster import proof_panel, stage_view
from explorer_core.ui.widgets import live, page

scene = scene_navigation.presented()

# app.css gives each keyed part its place. The clicker comes before any wait, so that it answers during one.
with st.container(key="presentation"):
    with st.container(key="scene-sentence"):
        page.headline(scene.sentence)
    presentation.clicker(scene)
    with st.container(key="scene-progress"):
        live.show_progress_here()
    if scene.page == "sdp_nmf":
        presentation.relaxation()
    elif scene.beside:
        presentation.pair(scene)
    else:
        result = current.clustering()
        with st.container(key="scene-picture"):
            stage_view.show(result, presenting=True)
        with st.container(key="scene-verdict"):
            proof_panel.sentence(result)
