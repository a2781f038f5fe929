"""Choose k for coverage on a page: the share that each count reaches, and how many sites a share needs."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from explorer_core.analysis.choose_k.advice import LOOK_PAST, UP_TO
from explorer_core.analysis.choose_k.coverage_counts import (
    OutOfReach,
    SitesForShare,
    counting_sites,
    one_more,
    shares,
    shares_table,
)
from explorer_core.analysis.choose_k.depot_counts import gaining
from explorer_core.analysis.describe.coverage_wording import CoverageWording
from explorer_core.figures.k_charts import shares_chart
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Work
from explorer_core.ui import current, session
from explorer_core.ui.widgets import live, page
from explorer_core.workspace.auto_k import fewest_sites
from explorer_core.workspace.problem_builder import problem_of

_HEIGHT = 300  # pixels of the chart and of the table
_USUAL_SHARE = 0.9


def show(wording: CoverageWording) -> None:
    problem = current.problem()
    _by_count(wording, problem)
    _how_many(wording)


def _by_count(wording: CoverageWording, problem: Problem) -> None:
    dataset, now = session.dataset(), session.spec()
    k = problem.k
    last = min(max(UP_TO, k + LOOK_PAST), session.most_clusters())
    ks = range(max(fewest_sites(dataset, now.problem), last - 2 * UP_TO), last + 1)
    inputs = dataset.key, now.problem.with_k(1), now.search.seed, ks
    start = partial(gaining, _problems(), ks, k, now.search.seed, current.best_so_far())
    job = live.watch("shares", inputs, start)
    live.latest(job, f"Placing {wording.site.many}")

    def draw() -> None:
        gains = live.latest(job)
        waiting = (
            f"Whom does one more {wording.site.one} reach?" if job.running else "Stopped before one more was tried."
        )
        page.headline(f"{one_more(gains, k, wording, problem) or waiting} {wording.left_out}".rstrip())
        with st.container(horizontal=True, vertical_alignment="center"):
            if k + 1 in gains.trips:
                st.button(f"Use k = {k + 1}", on_click=partial(session.change, k=k + 1))
            if job.running:
                st.progress(gains.progress, width=170)
            live.stop_or_continue(job, "shares")
        left, right = st.columns([2, 3])
        reached, ceilings = shares(gains, problem)
        title = f"Share {wording.within(problem)}"
        with left:  # Streamlit blanks a chart whenever it changes, so the bounds join it only at the end
            chart = shares_chart(ks, reached, {} if job.running else ceilings, k, wording, title, _HEIGHT)
            page.chart(chart, "shares", f"{title}, by the number of {wording.site.many}")
        table = pd.DataFrame(shares_table(gains, wording, problem))
        right.dataframe(table, hide_index=True, height=_HEIGHT, row_height=28)

    live.follow(job, draw, every=0.7)


def _how_many(wording: CoverageWording) -> None:
    now = session.spec()
    share = session.workspace().view_options.cover or _USUAL_SHARE
    page.headline(f"How many {wording.site.many} for a share of the {wording.whom}?")
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with row:
        page.control(
            st.number_input,
            "Share (%)",
            key="cover",
            value=round(100 * share, 6),
            on_change=lambda new: session.change(cover=new / 100),
            min_value=0.01,
            max_value=100.0,
            step=5.0,
            format="%g",
            width=150,
        )
    inputs = session.dataset().key, now.problem.with_k(1), share, now.search.seed, wording.unit, wording.site
    ks = range(fewest_sites(session.dataset(), now.problem), session.most_clusters() + 1)
    counting = partial(counting_sites, _problems(), ks, share, wording, now.search.seed)
    job = live.watch("sites for a share", inputs, partial(_or_refusal, counting))
    with row:
        if live.has_finished(job, "cover", f"Counting {wording.site.many}…", "Stopped before they were counted."):
            if isinstance(found := job.result, str):
                page.text(found)
            else:
                plan = found.plan
                page.text(f"{wording.bringing(plan.problem, plan.cost)}. {found.finding(wording)}")
                st.button(f"Place these {plan.k}", key="place_these", type="primary", on_click=_place, args=(plan,))
    page.caption(wording.caveat)


def _problems() -> Callable[[int], Problem]:
    """Return the problem for any k. Whether existing sites are fixed or may close depends on it."""
    dataset, options = session.dataset(), session.spec().problem
    return lambda k: problem_of(dataset, options.with_k(k))


def _or_refusal(counting: Callable[[], Work[SitesForShare]]) -> Work[SitesForShare | str]:
    try:
        return (yield from counting())
    except OutOfReach as error:
        return str(error)


def _place(plan: Clustering) -> None:
    """Take these very sites, which a new search might not find."""
    session.change(k=plan.k)
    current.adopt(plan)
