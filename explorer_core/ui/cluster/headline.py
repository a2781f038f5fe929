"""A clustering in words: the Cluster page's headline, its legend, and what was clustered."""

import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.outcome import outcome
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import fits, session
from explorer_core.ui.widgets import page

_MOST_IN_A_COLUMN = 10  # a longer legend runs on in lines, and does not spell out "Cluster 11" beside the disc 11


def headline(reported: Clustering, by_hand: Clustering | None = None) -> str:
    dataset = session.dataset()
    points = f"{phrases.count(len(reported.X), 'point')} of {dataset.table.name}"
    if by_hand:
        cost = phrases.number(by_hand.steps[0].cost)
        return f"With your {phrases.count(by_hand.k, 'site')}, the {points} cost {cost}."
    unit = "" if dataset.scale == "none" else " scaled units"
    return session.remember("headline", fits.key_of(reported), lambda: outcome(reported, points, unit))


def legend(result: Clustering) -> None:
    names = fits.names(result)
    long = result.k > _MOST_IN_A_COLUMN
    if long:
        names = ["" if name == f"Cluster {j + 1}" else name for j, name in enumerate(names)]
    with st.container(key="long-legend" if long else "legend"):
        page.figures([(name, f"{size:,}") for name, size in zip(names, result.sizes, strict=True)], clusters=True)
    if unmatched := fits.unmatched_names(result):
        page.caption(unmatched)


def source(result: Clustering) -> None:
    dataset = session.dataset()
    used, read = len(dataset.X), dataset.table.n_rows
    rows = f"{used:,} of {read:,} rows" if used < read else phrases.count(used, "row")
    scale = "unscaled" if dataset.scale == "none" else f"{dataset.scale} scaling"
    columns = phrases.count(len(dataset.names), "column")
    done = f"{result.problem.title} on {rows}, {columns}, {scale}, at a cost of {phrases.number(result.cost)}."
    page.caption(" ".join([done, *result.notes]))
