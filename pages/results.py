"""Results: what sets each group apart, and how do I take this with me?"""

import streamlit as st

from explorer_core.ui import fits
from explorer_core.ui.results import STYLES, depots, described, details, downloads, overview, rules, runs
from explorer_core.ui.widgets import page

TABS = {
    "Profiles": overview.overview,
    "Rules": rules.rules,
    "Distributions": details.distributions,
    "Silhouettes": details.silhouettes,
    "Rows": details.table,
    "Compare": details.comparison,
    "Runs": runs.runs,
    "Download": downloads.downloads,
}

st.html(STYLES)
result = fits.clustering()
fits.hold_numbers(result)
profiles = described.profiles(result)
trips = fits.trips()
tabs = {"Depots": depots.depots} | TABS if trips else TABS
with st.container(gap="xxsmall"):
    page.headline(trips.headline(result) if trips else profiles.headline)
    page.caption(" ".join([trips.caveat if trips else profiles.method, *result.notes]))
    if unmatched := fits.unmatched_names(result):
        page.notice(unmatched)
    if profiles.caution:
        page.notice(f"{profiles.caution} The Data page chooses the columns and their scales.")
for tab, draw in zip(st.tabs(list(tabs), key="results-tab", on_change="rerun"), tabs.values(), strict=True):
    if tab.open:
        with tab:
            draw(result)
