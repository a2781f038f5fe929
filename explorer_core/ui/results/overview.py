"""Results at a glance: the profile heatmap, a card for each cluster, and the sites."""

from functools import partial

import pandas as pd
import streamlit as st

from explorer_core.figures.clusters import profile_heatmap
from explorer_core.figures.labels import numbered
from explorer_core.figures.scatter import scatter
from explorer_core.palette import colour
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import unique_names
from explorer_core.ui import fits, session
from explorer_core.ui.results import described
from explorer_core.ui.widgets import page

_LONGEST_NAME = 60


def overview(result: Clustering) -> None:
    profiles, view = described.profiles(result), fits.view()
    heatmap = profile_heatmap(profiles, profiles.clustered, fits.names(result))
    left, right = st.container(key="glance").columns([5, 2])
    with left:
        page.chart(heatmap, "profiles")
        page.caption(" ".join(["Each cluster's averages, in your units.", *profiles.notes]))
    with right:
        page.chart(scatter(result.X, result.labels, view, result.sites, 310), "map")
        across, up = view.axes
        upward = f"{up} up" if up else "with the rows spread out to be seen"
        page.caption(view.sentence or f"{across} across, {upward}.")
    with st.container(key="cards"):
        for j in range(result.k):
            _card(result, j)
    _sites(result)


def _card(result: Clustering, j: int) -> None:
    profiles, examples, data = described.profiles(result), described.examples(result), session.dataset()
    with st.container(border=True, gap="xsmall", key=f"card-{j + 1}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.html(f'<span class="badge" style="background:{colour(j)}">{j + 1}</span>', width=28)
            page.control(
                st.text_input,
                f"Name of cluster {j + 1}",
                key=f"name-{j + 1}",
                value=fits.names(result)[j],
                on_change=partial(_rename, result, j),
                label_visibility="collapsed",
                max_chars=_LONGEST_NAME,
                icon=":material/edit:",
            )
        page.text(f"{profiles.size(j)}. {profiles.sentence(j)}")
        if len(typical := examples.typical[j]):
            page.caption(f"Most typical: {'; '.join(data.row_names(typical))}")
        if len(doubtful := examples.doubtful[j]):
            rows = zip(data.row_names(doubtful), examples.rivals[doubtful], strict=True)
            page.caption(f"Most doubtful: {'; '.join(f'{row} (next to {rival + 1})' for row, rival in rows)}")


def _rename(result: Clustering, j: int, name: str) -> None:
    names = fits.names(result)
    fits.set_names(result, [*names[:j], name, *names[j + 1 :]])


def _sites(result: Clustering) -> None:
    with st.expander("The sites, in your units"):
        header = unique_names(["Column", *numbered(fits.names(result))])
        sites = pd.DataFrame(session.dataset().sites_in_units(result).T, columns=header[1:])
        sites.insert(0, header[0], session.dataset().names)
        st.dataframe(sites, hide_index=True, key="sites")
