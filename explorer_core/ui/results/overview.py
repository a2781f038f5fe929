"""Results at a glance: who makes the total, a card for each cluster, and the profiles."""

import pandas as pd
import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.totals import Total, addable
from explorer_core.figures.clusters import has_long_labels, others_heatmap, profile_heatmap, total_bars
from explorer_core.figures.labels import numbered
from explorer_core.figures.scatter import scatter
from explorer_core.geometry import neighbour_view
from explorer_core.geometry.projection import view_of
from explorer_core.geometry.warp import site_places
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import unique_names
from explorer_core.ui import fits, session
from explorer_core.ui.results import cards, described
from explorer_core.ui.widgets import page

_MOST_OPTIONS = 500
_MOST_BESIDE_PICTURE = 6  # clusters


def overview(result: Clustering) -> None:
    _total(result)
    cards.cards(result)
    _others(result)
    _clustered(result)
    _sites(result)


def _total(result: Clustering) -> None:
    total, names = described.total(result), fits.names(result)
    with st.container(horizontal=True, vertical_alignment="center"):
        if total and result.k > 1:
            page.subhead(_finding(total, names))
        if result.k > 1 and (columns := addable(described.profiles(result))[:_MOST_OPTIONS]):
            with st.popover("Share of a total", icon=":material/functions:"):
                chosen = list(total.columns) if total else []
                page.control(
                    st.multiselect,
                    "Columns to add up, such as spending",
                    list(dict.fromkeys([*columns, *chosen])),
                    key=f"total-{session.dataset().key}",
                    value=chosen,
                    on_change=lambda new: session.change(total_columns=tuple(new)),
                    width=420,
                )
        cards.offer_names(result)
    if total and result.k > 1:
        page.chart(total_bars(total, names), "total", _finding(total, names))


def _finding(total: Total, names: list[str]) -> str:
    return f"{phrases.label(names[total.leader])} has {total.sentence(total.leader)}"


def _others(result: Clustering) -> None:
    profiles = described.profiles(result)
    if not profiles.others or result.k == 1:
        return
    leading = profiles.others[0]
    with st.container(gap="xxsmall"):
        page.subhead("Columns that were not clustered")
        page.text(leading.sentence if leading.differs else "None differs between the clusters by more than chance.")
    page.chart(others_heatmap(profiles, fits.names(result)), "others", "Columns that were not clustered")
    page.caption(
        "Means and rates, led by those that differ most, each above its interval and, for amounts and yes/no, the"
        f" cluster's share of the total. {profiles.interval_note} {profiles.left_off(clustered=False)}"
    )


def _clustered(result: Clustering) -> None:
    profiles, names = described.profiles(result), fits.names(result)
    medians = session.workspace().looks.medians
    if not profiles.clustered:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        page.subhead("Columns that were clustered")
        page.control(
            st.toggle, "Medians", key="medians", value=medians, on_change=lambda on: session.change(medians=on)
        )
    # The picture of places is the map on the Cluster page, and a survey's questions or many clusters need the width.
    if session.dataset().choices.are_places or has_long_labels(profiles.clustered):
        left = st.container()
    elif result.k > _MOST_BESIDE_PICTURE:
        left = st.container()
        _picture(result)
    else:
        left, right = st.container(key="glance").columns([5, 2])
        with right:
            _picture(result)
    with left:
        heatmap = described.once(
            "heatmap", result, lambda: profile_heatmap(profiles, names, medians), (medians, *names)
        )
        figures = "Medians and rates, coloured by the means" if medians else "Means and rates"
        page.chart(heatmap, "profiles", figures)
        page.caption(" ".join([f"{figures}, in your file's units.", *profiles.notes]))


def _picture(result: Clustering) -> None:
    view = fits.view()
    if neighbour_view.is_better(session.dataset(), view):
        if found := fits.neighbour_job().result:
            sites = site_places(result.problem.X[found.rows], found.xy, result.solution.sites)
            figure = scatter(found.xy, result.labels[found.rows], view_of(found.xy), sites, 310)
            page.chart(figure, "map", names=fits.names(result))
            page.caption(found.caption(len(result.X)))
            return
        fits.await_neighbours()
    page.chart(scatter(result.X, result.labels, view, result.sites, 310), "map", names=fits.names(result))
    across, up = view.axes
    upward = f"{up} up" if up else "with the rows spread out to be seen"
    page.caption(view.sentence or f"{across} across, {upward}.")


def _sites(result: Clustering) -> None:
    data = session.dataset()
    header = unique_names(["Column", *numbered(fits.names(result))])
    if data.distances is None:
        sites = pd.DataFrame(data.sites_in_units(result).T, columns=header[1:])
        sites.insert(0, header[0], data.names)
    else:
        sites = pd.DataFrame([["Site", *fits.gazetteer().site_names(result)]], columns=header)
    with st.expander("The sites, in your units"):
        st.dataframe(sites, hide_index=True, key="sites")
