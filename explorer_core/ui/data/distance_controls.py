"""The control that chooses the distance between rows."""

from dataclasses import replace

import streamlit as st

from explorer_core.data.dataset import Dataset
from explorer_core.problem.metrics import METRICS
from explorer_core.ui.data import draft
from explorer_core.ui.widgets import page

_TITLES = {name: metric.title for name, metric in METRICS.items() if metric.title}


def control(dataset: Dataset, key: str) -> None:
    style = {"format_func": _TITLES.get, "required": True, "width": "stretch"}
    chosen = draft.preparation().distance
    if dataset.kind.clusters_columns and dataset.metric.title and chosen in _TITLES:
        page.control(st.segmented_control, "Distance", _TITLES, key=key, value=chosen, on_change=choose, **style)
        page.caption(METRICS[chosen].meaning)


def choose(distance: str) -> None:
    """Switch to this distance, from a widget's callback."""
    preparation = draft.preparation()
    afresh = METRICS[distance].ignores_length and preparation.scale == "balanced"
    draft.propose(replace(preparation, distance=distance, scale="auto" if afresh else preparation.scale))
