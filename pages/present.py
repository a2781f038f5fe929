"""The scenes one after another, in large type, with no controls but play and next."""

import streamlit as st

from explorer_core.figures.scatter import scatter
from explorer_core.ui import demo, fits, scenes
from explorer_core.ui.cluster import stage, verdict
from explorer_core.ui.sdp_nmf import relaxed
from explorer_core.ui.widgets import page

scene = demo.current()
if scene is None or demo.taken_over():
    demo.enter(demo.taken_over() or scenes.SCENES[0])
    st.rerun()

with st.container(key="presentation"):
    page.headline(scene.sentence)
    result = fits.clustering()
    if scene.page == "sdp_nmf":
        means = relaxed.excerpt().result

        def draw(state: relaxed.Relaxed, running: bool) -> None:
            points, matrix = st.columns(2)
            with points:
                page.text("The points, clustered by k-means")
                picture = scatter(means.X, means.labels, fits.view(), means.sites, height=500)
                page.chart(picture.update_traces(marker_size=11, selector={"mode": "markers"}), "points")
            with matrix:
                page.text("The SDP's matrix Z: how much two points go together")
                page.chart(relaxed.heatmap(means, state.factor, height=500), "presented")
            page.verdict(relaxed.sentence(state, running), settled=state.tight)

        relaxed.follow(means, False, draw)
    else:
        stage.show(result, presenting=True)
        verdict.sentence(result)

with st.container(key="onward", horizontal=True, vertical_alignment="center"):
    st.page_link(f"pages/{scene.page}.py", label=f"{scenes.SCENES.index(scene) + 1} of {len(scenes.SCENES)} · Leave")
    st.button("Next", shortcut="PageDown", on_click=demo.advance, args=(1,))
st.button("Back", key="backward", shortcut="PageUp", on_click=demo.advance, args=(-1,))
