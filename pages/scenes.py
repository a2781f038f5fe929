"""Ready demos, each with a sentence on what to watch."""

import streamlit as st

from explorer_core.ui import scene_navigation
from explorer_core.ui.scenes import SCENES
from explorer_core.ui.widgets import page

with st.container(horizontal=True, vertical_alignment="center"):
    page.headline("Each scene shows one idea. Your own work waits until you come back.")
    if st.button("Present the scenes", type="primary", icon=":material/slideshow:"):
        st.switch_page("pages/present.py")
with st.container(key="scenes"):
    for scene in [scene for scene in SCENES if scene.listed]:
        with st.container(border=True, gap="xsmall", height="stretch"):
            st.button(scene.title, icon=":material/play_arrow:", on_click=scene_navigation.open_scene, args=(scene,))
            page.text(scene.sentence)
