"""Choose k for depots on a page: what one more buys, and how many bring everyone within a distance."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from explorer_core.analysis.choose_k.advice import LOOK_PAST, UP_TO
from explorer_core.analysis.choose_k.cost_counts import cheapest, cheapest_count, costs_table
from explorer_core.analysis.choose_k.depot_counts import (
    Gains,
    covering,
    gains_table,
    how_many,
    one_more,
    unavoidable_trip,
)
from explorer_core.analysis.describe.depot_wording import DepotWording, trip_name, trip_of
from explorer_core.analysis.describe.trip_lengths import mean_trip
from explorer_core.figures.k_charts import costs_chart, gains_chart
from explorer_core.figures.theme import round_step
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.runtime.jobs import Job
from explorer_core.runtime.resumable import Work
from explorer_core.spec import ProblemOptions
from explorer_core.ui import current, next_step, session
from explorer_core.ui.choose_k import site_advice
from explorer_core.ui.widgets import live, page
from explorer_core.workspace.count_comparison import comparing_counts
from explorer_core.workspace.problem_builder import problem_of

_HEIGHT = 300  # pixels of the chart and of the table
_REACHES = 10  # the distance on offer at first is about this part of the data's width


def show(trips: DepotWording) -> None:
    """It must work for a k that the limits refuse, since this is where to find one that they do not."""
    dataset = session.dataset()
    asked = session.spec().problem
    existing = len(dataset.fixed or ()) + len(asked.pins)
    open_ended = ProblemOptions(max(1, existing), asked.objective, asked.on_rows, asked.pins)
    unlimited = session.remember(
        "unlimited", (dataset.key, open_ended), lambda: problem_of(dataset, open_ended, limited=False)
    )
    in_use = current.clustering() if session.workspace().adopted_run else None
    found = [plan for plan in (current.best_so_far(), in_use) if plan]
    known = min(found, key=lambda plan: plan.cost, default=None)
    if trips.display.costs.can_choose_count:
        _cheapest(trips, known)
    else:
        site_advice.show()
        _one_more(trips, unlimited, known)
    _how_many(trips, unlimited, open_ended, in_use or current.best_so_far())


def gains_so_far(result: Clustering) -> Gains | None:
    """Return the counts that this page has compared, if it has a plan for each and this result is among them."""
    job = live.peek("gains", _inputs())
    gains: Gains | None = job.latest if job else None
    if gains is None or len(gains.trips) + len(gains.refusals) < len(gains.ks):
        return None
    trip = mean_trip(result) if gains.bills else trip_of(result.problem, result.cost)
    return gains if math.isclose(gains.trips.get(result.k, -1), trip) else None


def _inputs() -> Hashable:
    """Return what the comparison of counts depends on. It goes on when k changes, unless its counts then do."""
    now, costs = session.spec(), current.display().costs
    counts = max(UP_TO, now.k + LOOK_PAST)
    if costs.can_choose_count:
        counts = 0 if costs.chooses_count else now.k
    return session.dataset().key, now.problem.with_k(1), now.search.seed, counts


def _counts_job(known: Clustering | None) -> Job[Any]:
    return live.watch("gains", _inputs(), partial(comparing_counts, session.dataset(), session.spec(), known))


def _cheapest(trips: DepotWording, known: Clustering | None) -> None:
    now, is_free = session.spec(), trips.display.costs.chooses_count
    job = _counts_job(known)
    live.latest(job, "Looking for the cheapest count")

    def draw() -> None:
        gains = live.latest(job)
        if gains.bills:
            page.headline(f"{cheapest(gains, trips)} {trips.left_out}".rstrip())
        else:
            page.headline(f"How many {trips.site.many} cost least?")
        with st.container(horizontal=True, vertical_alignment="center"):
            if gains.bills and not is_free and cheapest_count(gains) != now.k and not now.problem.equal_sizes:
                st.button("Use the cheapest count", type="primary", on_click=partial(session.change, any_k=True))
            if job.running:
                st.progress(gains.progress, width=170)
            live.stop_or_continue(job, "gains")
            next_step.from_choose_k(is_main=is_free or (bool(gains.bills) and cheapest_count(gains) == now.k))
        page.table(pd.DataFrame(costs_table(gains, trips)), "costs")
        if gains.bills and not job.running:  # Streamlit blanks a chart whenever it changes
            chart = costs_chart(gains, cheapest_count(gains), trips.site.titled.many, _HEIGHT)
            page.chart(chart, "costs-by-count", "The cost of each count")
        refusal = gains.refusals[max(gains.refusals)] if gains.refusals else ""
        page.caption(f"Each line is the best plan found for its count, and the ranges compare those plans. {refusal}")

    live.follow(job, draw, every=0.7)


def _one_more(trips: DepotWording, unlimited: Problem, known: Clustering | None) -> None:
    dataset = session.dataset()
    now = session.spec()
    k = now.k if now.problem.closable else max(now.k, unlimited.fixed_count)
    job = _counts_job(known)
    live.latest(job, f"Placing {trips.site.many}")
    measure, left_out = trip_name(unlimited), trips.left_out

    def draw() -> None:
        gains = live.latest(job)
        waiting = f"What does one more {trips.site.one} buy?" if job.running else "Stopped before one more was tried."
        page.headline(f"{one_more(gains, k, trips, measure) or waiting} {left_out}".rstrip())
        with st.container(horizontal=True, vertical_alignment="center"):
            if bound := gains.bounds.get(k + 1):
                wording = DepotWording(replace(trips.display, options=now.problem.with_k(k + 1)))
                page.text(wording.limit(problem_of(dataset, wording.display.options), bound))
            if job.running:
                st.progress(gains.progress, width=170)
            live.stop_or_continue(job, "gains")
        left, right = st.columns([2, 3])
        # Streamlit blanks a chart whenever it changes, so the bounds join it only at the end.
        charted = replace(gains, bounds={}) if job.running else gains
        with left:
            page.chart(gains_chart(charted, k, trips, measure, _HEIGHT), "gains", f"What each {trips.site.one} buys")
        table = pd.DataFrame(gains_table(gains, trips, measure))
        right.dataframe(table, hide_index=True, height=_HEIGHT, row_height=28)
        if gains.refusals and k not in gains.refusals:
            page.caption(gains.refusals[max(gains.refusals)])
        page.caption(
            f"{trips.costs_aside} For the cheapest count, enter your costs in the sidebar, "
            "under “Sizes, sites and solver”, Sites."
        )

    live.follow(job, draw, every=0.7)


def _how_many(trips: DepotWording, unlimited: Problem, spec: ProblemOptions, in_use: Clustering | None) -> None:
    dataset = session.dataset()
    now = session.spec()
    per_distance = trips.display.per_distance
    reaches = session.scratch().setdefault("reaches", {})
    key = dataset.key, trips.unit
    if key not in reaches:
        reaches[key] = live.result("reach", key, partial(_first_reach, unlimited, per_distance), "Measuring")
    page.headline(f"How many {trips.site.many} for everyone within a distance?")
    unit = trips.unit.strip()
    label = f"Longest trip ({page.label(unit)})" if unit else "Longest trip"
    style = {"min_value": 0.0, "format": "%g", "step": round_step(reaches[key] or 1, 10), "width": 200}
    keep = partial(reaches.__setitem__, key)
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with row:
        page.control(st.number_input, label, key="reach", value=reaches[key], on_change=keep, **style)
    distance = reaches[key] / per_distance
    known = in_use.solution.sites if in_use else None
    start = partial(covering, unlimited, distance, session.most_clusters(), now.search.seed, known)
    job = live.watch("cover", (dataset.key, spec, distance, now.search.seed, in_use and current.key_of(in_use)), start)
    limited = dataset.has_capacities or now.problem.limits_sizes
    with row:
        if not live.has_finished(job, "cover", f"Counting {trips.site.many}…", "Stopped before they were counted."):
            return
        cover = job.result
        page.text(how_many(cover, distance, trips))
        if cover.plan and not (limited or now.problem.closable or isinstance(now.problem.opening_cost, str)):
            st.button(f"Place these {cover.k}", key="place_these", on_click=_place, args=(cover.plan,))
    aside = "This leaves out the limits on size, with which more may be needed." if limited else ""
    page.caption(f"{aside} {DepotWording(trips.display).caveat}".strip())


def _place(plan: Clustering) -> None:
    """Take these very sites, which a new search might not find."""
    session.change(k=plan.k, objective="center", on_rows=plan.on_rows)
    current.adopt(plan)


def _first_reach(problem: Problem, per_distance: float) -> Work[float]:
    """A round distance that some number of depots can keep, in the user's unit."""
    least = (yield from unavoidable_trip(problem)) * per_distance
    distances = np.sqrt(problem.squared_to(problem.places[0])) * per_distance
    step = round_step(distances.max(initial=0, where=np.isfinite(distances)) or 1, _REACHES)
    return step * (1 + int(least / step))
