"""The Cluster page's offer to cluster by connection (spectral clustering), and its controls once it is taken."""

from functools import partial

import streamlit as st

from explorer_core.analysis.curved_groups import counting_cut_groups
from explorer_core.problem.clustering import Clustering
from explorer_core.runtime.jobs import Job
from explorer_core.ui import current, session
from explorer_core.ui.data import distance_controls, offers
from explorer_core.ui.widgets import live, page
from explorer_core.workspace.offers import shape_offer


def panel(result: Clustering) -> None:
    with st.container(key="curves"):
        if not result.problem.metric.keeps_columns:
            _by_shape(result)
        elif job := cut_groups_job(result):
            _offer(job)


def cut_groups_job(result: Clustering) -> Job[None] | None:
    """Return the job that counts the connected groups, if straight borders between the clusters cut through them."""
    if not result.problem.metric.is_plain:
        return None
    return live.watch("cut groups", current.key_of(result), partial(counting_cut_groups, result), head_start=0)


def _offer(job: Job[None]) -> None:
    if live.follow(job, lambda: None) and (k := job.result):
        offers.button(shape_offer(k), type="primary", width="stretch")


def _by_shape(result: Clustering) -> None:
    if result.k > 1:
        value = session.workspace().view_options.unfolded
        hint = "Show the space in which these groups are round, and where Lloyd's loop runs."
        page.setting(st.toggle, "unfolded", "Unfold", value=value, help=hint)
    st.button(
        "Back to straight lines", "no_shape", width="stretch", on_click=distance_controls.choose, args=("euclidean",)
    )
