"""Data: was my file read properly? Which columns count, and on what scale?"""

import streamlit as st

from explorer_core.figures.column_shares import shares_figure, shares_sentence
from explorer_core.ui import session
from explorer_core.ui.data import (
    column_controls,
    data_tabs,
    map_offer,
    offers,
    purchase_controls,
    read_controls,
    text_controls,
)
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.canvas import WEB

st.html(WEB / "data.css")
dataset = session.dataset()
with st.container(gap="xxsmall"):
    page.headline(dataset.kind.summary(dataset) or dataset.words.reworded(shares_sentence(dataset)))
    with st.container(horizontal=True, vertical_alignment="center", key="data-summary"):
        page.caption(data_tabs.summary(dataset))
        offers.undo(dataset)
        offers.take_all(dataset)
read_controls.rescue()
offers.found_codes(dataset)
if not map_offer.offer(dataset) or session.workspace().recognised:
    offers.gravest(dataset)
if dataset.preparation.text:
    text_controls.controls(dataset)
elif not dataset.kind.clusters_columns:
    map_offer.way_back()
else:
    with st.container(horizontal=True, gap="medium", key="data-row"):
        with st.container(key="data-picture"):
            page.chart(session.remember("shares", dataset.key, lambda: shares_figure(dataset)), "shares")
        with st.container(gap="xsmall", key="data-controls"):
            column_controls.controls(dataset)
            purchase_controls.controls(dataset)
    text_controls.offer(dataset)
data_tabs.tabs(dataset)
