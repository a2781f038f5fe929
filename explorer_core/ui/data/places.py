"""Rows as places: the offer of a map, and what the Data page says once it is taken."""

from dataclasses import replace

import streamlit as st

from explorer_core import phrases
from explorer_core.data import edits
from explorer_core.data.dataset import Choices, Dataset
from explorer_core.phrases import quoted
from explorer_core.ui import session
from explorer_core.ui.data import draft
from explorer_core.ui.widgets import page


def offer(dataset: Dataset) -> bool:
    """Says whether there was anything to offer."""
    mapped = session.remember("map offer", dataset.key, lambda: edits.on_map(dataset))
    if mapped is None:
        return False
    weighted = f" They would be weighted by {quoted(mapped.weight)}." if mapped.weight else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        page.notice(f"These look like places.{weighted}")
        st.button(
            "Show them on a map", "show_map", on_click=_show_map, args=(mapped,), type="primary", icon=":material/map:"
        )
    return True


def sentence(dataset: Dataset) -> str:
    choices = dataset.choices
    weighted = f", weighted by {quoted(choices.weight)}" if choices.weight else ""
    places = phrases.count(len(dataset.rows), "place") + weighted
    if choices.distances and dataset.candidates:
        sites = phrases.count(len(dataset.candidates), "site")
        return f"{places}, with distances to {sites} from {quoted(choices.distances.name)}."
    return f"{places}, with great-circle distances from {phrases.listed(dataset.names)}."


def way_back() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        page.text(
            "No column is scaled. “Sizes, sites and solver”, in the sidebar, has the weight, sites and distances."
        )
        st.button("Cluster the columns instead", key="no_map", on_click=leave, args=(session.settings().choices,))


def leave(choices: Choices) -> None:
    """For a widget's callback: back to an ordinary table. The second tables, being about places, go too."""
    second_tables = ("candidates", "fixed", "capacity", "distances", "distance_columns", "key")
    plain = {name: getattr(Choices, name) for name in ("distance", *second_tables)}
    draft.propose(replace(edits.for_places(choices), columns=None, **plain))


def _show_map(mapped: Choices) -> None:
    """A planner counts kilometres, not their squares, so the default objective gives way to median."""
    if draft.propose(mapped) and session.settings().problem.objective == "means":
        session.change(objective="median")
