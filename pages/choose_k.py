"""Choose k: how many groups should I work with, and are they real?"""

import streamlit as st

from explorer_core.ui import fits
from explorer_core.ui.choose_k import depots, segments
from explorer_core.ui.results import STYLES
from explorer_core.ui.widgets import live, page

st.html(STYLES)
if trips := fits.trips():
    depots.show(trips)
    st.stop()
segments.warnings()
job = segments.survey_job()
job.wait(0.15)


def draw() -> None:
    segments.end_of_clicks()
    if (survey := job.latest) is None:
        page.headline("Looking for groups…")
        live.stop_or_continue(job, "survey")
        return
    segments.advice(job, survey)
    segments.evidence(job, survey)
    segments.thumbnails(survey)
    segments.numbers(survey)


live.follow(job, draw, every=0.7)
segments.range_control()
