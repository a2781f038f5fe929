"""Choose k: how many groups are there, if any?"""

import streamlit as st

from explorer_core.ui import state
from explorer_core.ui.choose_k import choosing
from explorer_core.ui.results import STYLES
from explorer_core.ui.widgets import live, page

st.html(STYLES)
k, job = state.settings().k, choosing.survey_job()
job.wait(0.15)


def draw() -> None:
    choosing.end_of_clicks()
    if state.settings().k != k:
        st.rerun()  # a picture was clicked, and the sidebar lies outside this fragment
    if (survey := job.latest) is None:
        page.headline("Looking for groups…")
        live.stop_or_continue(job, "survey")
        return
    choosing.recommendation(job, survey)
    choosing.evidence(survey)
    choosing.thumbnails(survey)
    choosing.numbers(survey)


live.live(job, draw, every=0.7)
choosing.range_control()
