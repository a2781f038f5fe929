"""A clustering in words: the Cluster page's headline, its legend, and what was clustered."""

import math

import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import trip_name, trip_of
from explorer_core.analysis.describe.fit_sentences import outcome
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session
from explorer_core.ui.widgets import page

_MOST_IN_A_COLUMN = 10  # a longer legend runs on in lines, and does not spell out "Cluster 11" beside the disc 11

_DISTANCES = {"cosine": ", by cosine distance", "shape": ", by shape"}


def headline(reported: Clustering, by_hand: Clustering | None = None) -> str:
    dataset = session.dataset()
    if trips := current.trips():
        if by_hand:
            placed = trips.written(trip_of(by_hand.problem, by_hand.steps[0].cost))
            return f"With your {phrases.count(by_hand.k, 'depot')}, the {trip_name(by_hand.problem)} is {placed}."
        return session.remember("headline", (current.key_of(reported), trips.unit), lambda: trips.headline(reported))
    points = f"{phrases.count(len(reported.X), 'point')} of {dataset.table.name}"
    if by_hand:
        cost = phrases.number(by_hand.steps[0].cost)
        return f"With your {phrases.count(by_hand.k, 'site')}, the {points} cost {cost}."
    unit = "" if dataset.scale == "none" else " scaled units"
    return session.remember("headline", current.key_of(reported), lambda: outcome(reported, points, unit))


def legend(result: Clustering) -> None:
    names = current.names(result)
    long = result.k > _MOST_IN_A_COLUMN
    if long:
        names = ["" if name == f"Cluster {j + 1}" else name for j, name in enumerate(names)]
    with st.container(key="long-legend" if long else "legend"):
        page.figures(list(zip(names, _sizes(result), strict=True)), clusters=True)
    if unmatched := current.unmatched_names(result):
        page.caption(unmatched)


def _sizes(result: Clustering) -> list[str]:
    """Each cluster's load, beside its capacity if it has one."""
    if result.problem.sample_weight is None and result.problem.limits is None:
        return [f"{size:,}" for size in result.sizes]
    pairs = zip(result.loads, result.capacities, strict=True)
    return [_amount(load) + (f" / {_amount(most)}" if most < math.inf else "") for load, most in pairs]


def _amount(value: float) -> str:
    return f"{phrases.number(value / 1e6, 3)}M" if value >= 1e6 else phrases.number(value, 3)


def source(result: Clustering) -> None:
    dataset = session.dataset()
    load = current.display().load_name
    loads = [f"The figures beside the names add up {phrases.quoted(load)}."] if load else []
    used, read = len(dataset.X), dataset.table.n_rows
    rows = f"{used:,} of {read:,} rows" if used < read else phrases.count(used, "row")
    scale = "unscaled" if dataset.scale == "none" else f"{dataset.scale} scaling"
    columns = phrases.count(len(dataset.names), "column")
    how = scale + _DISTANCES.get(dataset.distance, "")
    done = f"{result.problem.title} on {rows}, {columns}, {how}, at a cost of {phrases.number(result.cost)}."
    if current.trips():
        done = f"{result.problem.title} on {phrases.count(used, 'place')} of {dataset.table.name}."
    page.caption(" ".join([done, *loads, *result.notes]))
