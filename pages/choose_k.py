"""Choose k: how many groups should I work with, and are they real?"""

import streamlit as st

from explorer_core.analysis.describe.coverage_wording import CoverageWording
from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.ui import current, next_step, session
from explorer_core.ui.choose_k import coverage_count, depot_count, group_count, site_advice
from explorer_core.ui.results import STYLES
from explorer_core.ui.widgets import live, page
from explorer_core.workspace.auto_k import has_sites_or_limits

st.html(STYLES)
if isinstance(shares := wording_of(current.display()), CoverageWording):
    coverage_count.show(shares)
    next_step.from_choose_k(is_main=False)
    st.stop()
if isinstance(trips := wording_of(current.display()), DepotWording):
    depot_count.show(trips)
    st.stop()
if has_sites_or_limits(session.dataset(), session.spec().problem):
    site_advice.show()
    page.caption("The rest of this page leaves out the pinned sites and the limits on size.")
group_count.warnings()
job = group_count.survey_job()
job.wait(0.15)


def draw() -> None:
    if (survey := job.latest) is None:
        page.headline("Looking for groups…")
        live.stop_or_continue(job, "survey")
        return
    group_count.advice(job, survey)
    group_count.evidence(job, survey)
    group_count.thumbnails(survey)
    group_count.numbers(survey)


live.follow(job, draw, every=0.7)
group_count.range_control()
