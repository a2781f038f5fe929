"""What the file was taken for, or else the offer to take it for something, and the way back to a plain table."""

from dataclasses import replace

import streamlit as st

from explorer_core.data import preparation_edits
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds.set_up import AS_PLAIN_TABLE
from explorer_core.spec import Preparation, ProblemOptions
from explorer_core.ui import session
from explorer_core.ui.data import draft, earlier_setup, offers, side_effects
from explorer_core.ui.widgets import page


def offer(dataset: Dataset) -> bool:
    """Show the offer that suits this dataset, if there is one. Return whether one is shown."""
    if earlier_setup.offer(dataset):
        return True
    if sentence := session.workspace().recognised:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(sentence)
            plain_button()
        return True
    return offers.set_up(dataset)


def plain_button() -> None:
    """Draw the way back from a recognised kind, to what `--kind table` gives."""
    st.button(AS_PLAIN_TABLE, key="plain_table", on_click=_treat_as_plain)


def _treat_as_plain() -> None:
    asked = tuple(vars(Preparation())) if session.workspace().recognised else ()  # none of it was the user's choice
    with side_effects.announced(asked):
        if draft.propose(Preparation(), *asked):
            session.change(objective=ProblemOptions.objective, k=session.dataset().most_sites(session.spec().k))


def way_back() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        page.text(
            "No column is scaled. “Sizes, sites and solver”, in the sidebar, has the weight, sites and distances."
        )
        if not session.workspace().recognised:
            st.button("Cluster the columns instead", key="no_map", on_click=leave, args=(session.spec().preparation,))


def leave(preparation: Preparation, *asked: str) -> None:
    """Go back to a plain table, from a widget's callback. The tables of sites and distances go too."""
    second_tables = ("candidates", "fixed", "capacity", "distances", "distance_columns", "sites_in", "key", "kind")
    plain = {name: getattr(Preparation, name) for name in ("distance", *second_tables)}
    if not session.spec().problem.limits_sizes:  # a demand counts only against a limit
        plain["demand"] = None
    draft.propose(replace(preparation_edits.for_places(preparation), columns=None, **plain), *asked)
