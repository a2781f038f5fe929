"""Data: was my file read properly? Which columns count, and on what scale?"""

import streamlit as st

from explorer_core.figures.shares import shares_figure, shares_sentence
from explorer_core.ui import session
from explorer_core.ui.data import choosing, details, distance, offers, places, reading
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.canvas import WEB

st.html(WEB / "data.css")
dataset = session.dataset()
with st.container(gap="xxsmall"):
    page.headline(places.sentence(dataset) if dataset.choices.are_places else shares_sentence(dataset))
    with st.container(horizontal=True, vertical_alignment="center", key="data-summary"):
        page.caption(details.summary(dataset))
        offers.undo(dataset)
reading.rescue()
offers.found_codes(dataset)
if not (places.offer(dataset) or distance.offer(dataset)):
    offers.gravest(dataset)
if dataset.choices.are_places:
    places.way_back()
else:
    with st.container(horizontal=True, gap="medium", key="data-row"):
        with st.container(key="data-picture"):
            page.chart(session.remember("shares", dataset.key, lambda: shares_figure(dataset)), "shares")
        with st.container(gap="xsmall", key="data-controls"):
            choosing.controls(dataset)
details.tabs(dataset)
