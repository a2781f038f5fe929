"""Rows as places: the offer of a map or of a table's sites, and what the Data page says once it is taken."""

from dataclasses import replace

import streamlit as st

from explorer_core import phrases
from explorer_core.data import preparation_edits
from explorer_core.data.coordinates import find_coordinates
from explorer_core.data.dataset import Dataset, Preparation
from explorer_core.phrases import quoted
from explorer_core.ui import session
from explorer_core.ui.data import draft, earlier_setup, side_effects
from explorer_core.ui.widgets import page


def offer(dataset: Dataset) -> bool:
    """Says whether there was anything to offer."""
    if earlier_setup.offer(dataset):
        return True
    file = session.spec().source.file

    def find() -> Preparation | None:
        return preparation_edits.on_map(dataset) or (preparation_edits.as_distances(dataset, file) if file else None)

    offered = session.remember("map offer", dataset.key, find)
    if offered is None:
        return False
    if offered.distances:
        place, site = map(quoted, offered.distance_columns[:2])
        finding, label = f"These look like distances from each {place} to each {site}.", "Choose among these sites"
    else:
        finding, label = "These look like places.", "Show them on a map"
        if offered.columns and offered.columns != find_coordinates(dataset.table):
            finding = f"These look like places, if the names are swapped: {quoted(offered.columns[0])} is the latitude."
    if offered.weight:
        finding += f" They would be weighted by {quoted(offered.weight)}."
    elif fault := preparation_edits.why_unweighted(dataset, offered):
        finding += f" They would all count alike. {fault}"
    with st.container(horizontal=True, vertical_alignment="center"):
        page.notice(finding)
        st.button(label, "show_map", on_click=_show_map, args=(offered,), type="primary", icon=":material/map:")
    return True


def sentence(dataset: Dataset) -> str:
    preparation = dataset.preparation
    weighted = f", weighted by {quoted(preparation.weight)}" if preparation.weight else ""
    places = phrases.count(len(dataset.rows), "place") + weighted
    if preparation.distances and dataset.candidates:
        sites = phrases.count(len(dataset.candidates), "site")
        return f"{places}, with distances to {sites} from {quoted(preparation.distances.name)}."
    return f"{places}, with great-circle distances from {phrases.listed(dataset.names)}."


def way_back() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        page.text(
            "No column is scaled. “Sizes, sites and solver”, in the sidebar, has the weight, sites and distances."
        )
        st.button("Cluster the columns instead", key="no_map", on_click=leave, args=(session.spec().preparation,))


def leave(preparation: Preparation, *asked: str) -> None:
    """For a widget's callback: back to an ordinary table. The second tables, being about places, go too."""
    second_tables = ("candidates", "fixed", "capacity", "distances", "distance_columns", "key")
    plain = {name: getattr(Preparation, name) for name in ("distance", *second_tables)}
    if not session.spec().problem.limits_sizes:  # a demand counts only against a limit
        plain["demand"] = None
    draft.propose(replace(preparation_edits.for_places(preparation), columns=None, **plain), *asked)


def _show_map(mapped: Preparation) -> None:
    """A planner counts kilometres, not their squares, so the default objective gives way to median."""
    with side_effects.announced():  # or the second change would end the sentence about the first
        if draft.propose(mapped) and session.spec().problem.objective == "means":
            session.change(objective="median")
