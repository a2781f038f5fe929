"""Results at a glance: who makes the total, a card for each cluster, and the profiles."""

import pandas as pd
import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.site_losses import losses_of
from explorer_core.analysis.describe.topics import SAMPLE as TOPIC_SAMPLE
from explorer_core.analysis.describe.total_shares import Total
from explorer_core.analysis.describe.wording import depot_wording_of
from explorer_core.figures.profile_charts import (
    coverage_chart,
    has_long_labels,
    others_heatmap,
    outcome_bars,
    profile_heatmap,
    total_bars,
)
from explorer_core.figures.scatter import step_figure, with_closures
from explorer_core.figures.theme import numbered
from explorer_core.geometry import neighbour_view
from explorer_core.geometry.plane_view import PlaneLayout
from explorer_core.geometry.reach_circles import about_coverage, about_far_places, in_frame
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import unique_names
from explorer_core.ui import current, session
from explorer_core.ui.cluster import curve_view
from explorer_core.ui.results import cards, described, outlier_list, words_fold
from explorer_core.ui.widgets import page

_MOST_ADDED = 8  # columns named under the total
_MOST_BESIDE_PICTURE = 6  # clusters


def overview(result: Clustering) -> None:
    are_curves = session.dataset().kind.picture == "curves"
    if are_curves:
        curve_view.show(result, height=300)
    _findings(result)
    cards.cards(result)
    outlier_list.show(result)
    _others(result)
    if not (are_curves or session.dataset().kind.story == "depots"):  # a mean latitude tells nothing
        _clustered(result)
    _sites(result)


def topics(result: Clustering) -> None:
    _findings(result)
    cards.cards(result)
    texts = session.dataset().words.row.many
    sampled = (
        f" They are counted in at most {TOPIC_SAMPLE} {texts} a topic." if result.sizes.max() > TOPIC_SAMPLE else ""
    )
    page.caption(f"Beside a key phrase is the share of the topic's {texts} that have it.{sampled}")
    outlier_list.show(result)
    _others(result)


def _findings(result: Clustering) -> None:
    """Lead with the outcome and the total, side by side if there are both."""
    description, names = described.description(result), current.names(result)
    outcome, total = description.outcome, description.total if result.k > 1 else None
    columns = st.columns(2 if outcome and total else 1)  # drawn even if empty, so that the fold below stays open
    if outcome:
        with columns[0]:
            page.subhead(outcome.sentence(names))
            page.chart(outcome_bars(outcome, names), "outcome", outcome.sentence(names))
            if outcome.caution:
                page.caption(f"{outcome.caution} Under “Your words” you can cluster without it.")
    if total:
        with columns[-1]:
            page.subhead(_finding(total, names))
            bars = total_bars(total, names)
            if outcome:  # whose bars name the colours
                bars.update_layout(showlegend=False)
            page.chart(bars, "total", _finding(total, names), names=names if outcome else ())
            if len(titles := [*map(session.dataset().words.title, total.columns)]) > 1:
                page.caption(f"It adds up {phrases.listed(titles, _MOST_ADDED)}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        words_fold.show(description.profiles)
        cards.offer_names(result)


def _finding(total: Total, names: list[str]) -> str:
    name = names[total.leader]
    subject = phrases.quoted(name) if "," in name or ":" in name else phrases.label(name)
    return f"{subject} has {total.sentence(total.leader)}"


def _others(result: Clustering) -> None:
    profiles = described.description(result).profiles
    if not profiles.others or result.k == 1:
        return
    leading = profiles.others[0]
    with st.container(gap="xxsmall"):
        page.subhead("Columns that were not clustered")
        page.text(leading.sentence if leading.differs else "None differs between the clusters by more than chance.")
    page.chart(others_heatmap(profiles, current.names(result)), "others", "Columns that were not clustered")
    page.caption(
        "Means and rates, led by those that differ most, each above its interval and, for amounts and yes/no, the"
        f" cluster's share of the total. {profiles.interval_note} {profiles.left_off(clustered=False)}"
    )


def _clustered(result: Clustering) -> None:
    profiles, names = described.description(result).profiles, current.names(result)
    medians = session.workspace().view_options.medians
    if not profiles.clustered:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        page.subhead("Columns that were clustered")
        page.setting(st.toggle, "medians", "Medians", value=medians)
    # A survey's questions or many clusters need the width.
    if has_long_labels(profiles.clustered):
        left = st.container()
    elif result.k > _MOST_BESIDE_PICTURE:
        left = st.container()
        _picture(result, "map")
    else:
        left, right = st.container(key="glance").columns([5, 2])
        with right:
            _picture(result, "map")
    with left:
        heatmap = described.once(
            "heatmap", result, lambda: profile_heatmap(profiles, names, medians), (medians, *names)
        )
        figures = "Medians and rates, coloured by the means" if medians else "Means and rates"
        page.chart(heatmap, "profiles", figures)
        page.caption(" ".join([f"{figures}, in your file's units.", *profiles.notes]))


def _picture(result: Clustering, key: str, title: str = "") -> None:
    layout = current.layout()
    if isinstance(layout, PlaneLayout) and neighbour_view.is_better(session.dataset(), layout.view):
        if found := current.neighbour_job().result:
            layout = found
        else:
            current.await_neighbours()
    drawn = step_figure(layout, result.problem, result.steps[-1], 300)
    page.chart(with_closures(drawn, layout, current.display().costs, result), key, title, names=current.names(result))
    across, up = layout.axes
    axes = f"{across} across, {f'{up} up' if up else current.reworded('with the rows spread out to be seen')}."
    if radius := result.problem.radius:
        view = layout, result.problem, result.steps[-1]
        far = about_far_places(current.display(), layout.rows[~in_frame(*view)])
        page.caption(f"{about_coverage(*view, current.display().length(radius), 'grey')} {far}")
    page.caption(f"{axes if across and not layout.sentence else ''} {layout.caption(len(result.labels))}".strip())


def _sites(result: Clustering) -> None:
    data = session.dataset()
    header = unique_names(["Column", *numbered(current.names(result))])
    if data.distances is None:
        sites = pd.DataFrame(data.sites_in_units(result).T, columns=header[1:])
        sites.insert(0, header[0], data.titles)
    else:
        sites = pd.DataFrame([["Site", *current.display().site_names(result)]], columns=header)
    with page.fold("The sites, in your units", "sites-fold"):
        st.dataframe(sites, hide_index=True, key="sites")


def depots(result: Clustering) -> None:
    trips = depot_wording_of(current.display())
    losses = described.once("losses", result, lambda: losses_of(result, trips.display.costs))
    lines = pd.DataFrame(trips.table(result, current.names(result), losses))
    page.table(lines, "depots", words=2)
    if losses:
        page.caption(trips.about_losses(losses))
    left, right = st.columns(2)
    with left:
        _picture(result, "depots-map", trips.headline(result))
    with right:
        curve = coverage_chart(*trips.coverage(result), trips.unit, trips.whom, 300, trips.radius(result))
        page.chart(curve, "coverage", trips.reach(result))
        page.caption(trips.reach(result))
    outlier_list.show(result)
    words_fold.show(described.description(result).profiles)
