"""Results: what sets each group apart, and how do I take this with me?"""

import streamlit as st

from explorer_core.analysis.describe.wording import wording_of
from explorer_core.ui import current, next_step
from explorer_core.ui.results import (
    STYLES,
    described,
    detail_tabs,
    download_tab,
    new_data_tab,
    overview,
    rules_tab,
    runs_tab,
)
from explorer_core.ui.widgets import page

TABS = {
    "Profiles": overview.overview,
    "Rules": rules_tab.rules,
    "Distributions": detail_tabs.distributions,
    "Table": detail_tabs.table,
    "Compare": detail_tabs.comparison,
    "Runs": runs_tab.runs,
    "New data": new_data_tab.new_data,
    "Download": download_tab.downloads,
}
FIRST_TABS = {  # by `Kind.story`
    "depots": {page.label(current.display().site.titled.many): overview.depots},
    "topics": {"Topics": overview.topics},
}
UNFIT_TABS = {"topics": ("Profiles", "Rules", "Distributions"), "depots": ("Rules", "Distributions", "Compare")}

st.html(STYLES)
result = current.clustering()
current.hold_numbers(result)
profiles = described.description(result).profiles
headline, caption = wording_of(current.display()).description(profiles)
tabs = FIRST_TABS.get(current.display().story, {}) | TABS
unfit = {*UNFIT_TABS.get(current.display().story, ()), *detail_tabs.empty_tabs(result)}
tabs = {title: draw for title, draw in tabs.items() if title not in unfit}
with st.container(gap="xxsmall"):
    page.headline(headline)
    with st.container(horizontal=True, vertical_alignment="center", key="results-summary"):
        page.caption(" ".join([caption, *map(current.reworded, result.notes)]))
        next_step.to_slides()
    if unmatched := current.unmatched_names(result):
        page.notice(unmatched)
    if profiles.caution:
        page.notice(f"{profiles.caution} The Data page chooses the columns and their scales.")
for tab, draw in zip(st.tabs(list(tabs), key=next_step.RESULTS_TAB, on_change="rerun"), tabs.values(), strict=True):
    if tab.open:
        with tab:
            draw(result)
