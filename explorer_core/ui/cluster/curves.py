"""Beside the verdict: the offer to cluster by shape, and once it is taken the unfolding and the way back."""

from collections.abc import Iterator

import streamlit as st

from explorer_core.analysis.curved_groups import cuts_through_groups
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import fits, session
from explorer_core.ui.data import distance
from explorer_core.ui.widgets import live, page

_CUT = "These clusters cut through groups that hang together, however low their cost."


def panel(result: Clustering) -> None:
    with st.container(key="curves"):
        if result.problem.stated_distance == "shape":
            _by_shape(result)
        elif result.problem.stated_distance == "euclidean":
            _offer(result)


def _offer(result: Clustering) -> None:
    def judging() -> Iterator[bool]:
        yield cuts_through_groups(result)

    job = live.watch("cut groups", fits.key_of(result), judging, patient=True)
    if live.follow(job, lambda: None) and job.latest:
        page.notice(_CUT)
        label = "Cluster by shape"
        st.button(label, "use_shape", on_click=distance.choose, args=("shape",), type="primary", width="stretch")


def _by_shape(result: Clustering) -> None:
    def unfold(wanted: bool) -> None:
        session.change(unfolded=wanted)

    if result.k > 1:
        value = session.workspace().looks.unfolded
        hint = "Show the space in which these groups are round, and where Lloyd's loop runs."
        page.control(st.toggle, "Unfold", key="unfolded", value=value, on_change=unfold, help=hint)
    st.button("Back to straight lines", "no_shape", width="stretch", on_click=distance.choose, args=("euclidean",))
