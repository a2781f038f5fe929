"""What groups are there, how did the algorithm find them, and could any clustering be better?"""

import streamlit as st

from explorer_core.ui import fits, session
from explorer_core.ui.cluster import curves, headline, rivalry, stage, verdict
from explorer_core.ui.data import distance, places
from explorer_core.ui.widgets import page

with st.container():  # always there, so that the stage keeps its place and its state
    if not places.offer(session.dataset()):
        distance.offer(session.dataset())
reported, by_hand = fits.clustering(), fits.by_hand()

page.headline(headline.headline(reported, by_hand))
picture, beside = st.container(key="stage-row").columns([3, 1])
with picture:
    stage.show(reported, by_hand)
with beside:
    if by_hand:
        verdict.score(by_hand, reported)
    else:
        flip = rivalry.flip(reported)
        headline.legend(flip.rival.clustering if flip and flip.shows_rival else reported)
        curves.panel(reported)
        verdict.panel(reported)
    stage.options(reported)
    headline.source(by_hand or reported)
