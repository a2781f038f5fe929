"""What groups are there, how did the algorithm find them, and could any clustering be better?"""

import streamlit as st

from explorer_core.ui import current, next_step, session
from explorer_core.ui.cluster import headline, outlier_controls, proof_panel, rival_view, shape_offer, stage_view
from explorer_core.ui.data import map_offer
from explorer_core.ui.widgets import page

with st.container():  # always there, so that the stage keeps its place and its state
    map_offer.offer(session.dataset())
reported, by_hand = current.clustering(), current.by_hand()

page.headline(headline.headline(reported, by_hand))
picture, beside = st.container(key="stage-row").columns([3, 1])
with picture:
    stage_view.show(reported, by_hand)
with beside:
    if by_hand:
        proof_panel.score(by_hand, reported)
    else:
        next_step.from_cluster()
        flip = rival_view.flip(reported)
        headline.legend(flip.rival.clustering if flip and flip.shows_rival else reported)
        outlier_controls.offer(reported)
        shape_offer.panel(reported)
        proof_panel.panel(reported)
    stage_view.options(reported)
    headline.source(by_hand or reported)
