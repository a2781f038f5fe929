"""The survey of k on a page: its job, its advice, its charts and its thumbnails."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import streamlit as st

from explorer_core.analysis.choose_k.k_scan import MAX_UP_TO, KScan, scanning_k
from explorer_core.analysis.silhouette import Separation, separation
from explorer_core.figures.k_charts import MEANINGS, measure_charts, thumbnail
from explorer_core.runtime.jobs import Job
from explorer_core.ui import current, next_step, session
from explorer_core.ui.data.offers import gravest
from explorer_core.ui.streamlit_internals import run_marker
from explorer_core.ui.widgets import live, page

_DOING = {
    "resampling": "Resampling",
    "clustering": "Clustering for each k",
    "proving": "Proving bounds",
    "done": "Done",
}


def survey_job() -> Job[KScan]:
    problem = current.problem()
    return live.watch("survey", _inputs(), partial(scanning_k, problem, session.spec().search.seed, _up_to()))


def survey_so_far() -> KScan | None:
    """What Choose k has found for these settings, without starting it."""
    job = live.peek("survey", _inputs())
    return job.latest if job else None


def warnings() -> None:
    """What is odd about the columns may decide the advice. The gravest doubt comes with its remedy."""
    dataset = session.dataset()
    gravest(dataset)
    shown = next((oddity for oddity in dataset.oddities.values() if oddity.urgent), None)
    if others := [oddity.doubt for oddity in dataset.oddities.values() if oddity is not shown]:
        page.caption(dataset.words.reworded(f"{' '.join(others)} The Data page has remedies."))


def advice(job: Job[KScan], survey: KScan) -> None:
    """The k to work with and its alternatives, then whether the groups are real."""
    found = survey.advice and survey.advice.reworded(current.reworded)
    waiting = "Looking for groups…" if job.running else "Stopped before there was enough to advise a k."
    with st.container(key="advice"):
        page.headline(found.headline if found else waiting)
    with st.container(key="offers"):
        for k, reason in found.reasons.items() if found else ():
            _offer(survey, k, reason, first=found is not None and k == found.k)
    with st.container(key="survey-status", horizontal=True, vertical_alignment="center"):
        page.text(f"{found.finding} {_about_k_in_use(survey)}".rstrip() if found else "")
        if job.running:
            st.progress(survey.progress, _DOING[survey.stage], width=170)
        live.stop_or_continue(job, "survey")
        next_step.from_choose_k(is_main=found is not None and found.k == session.spec().k)


def _about_k_in_use(survey: KScan) -> str:
    """Warn if the groups in use are less distinct than the finding, which is about the advised k, makes them sound."""
    k, advice = session.spec().k, survey.advice
    if not (advice and advice.clear and k != advice.k and k in survey.silhouettes):
        return ""
    found = separation(survey.silhouettes[k])
    return "" if found is Separation.APART else current.reworded(f"The {k} groups in use {found.value}.")


def _offer(survey: KScan, k: int, reason: str, first: bool) -> None:
    in_use = k == session.spec().k
    with st.container(key=f"offer-{k}", gap="xsmall"):
        _picture(survey, k, advised=first)
        page.text(reason)
        st.button(
            f"k = {k} is in use" if in_use else f"Use k = {k}",
            key=f"use-{k}",
            type="primary" if first else "secondary",
            disabled=in_use,
            on_click=_take,
            args=(k,),
        )


def evidence(job: Job[KScan], survey: KScan) -> None:
    # Streamlit blanks a Plotly chart whenever it changes, so these change only when a stage ends or is stopped.
    moment = survey.stage if job.running else survey
    shown = replace(survey, bounds={}) if job.running else survey
    charts = session.remember("measure charts", (_inputs(), moment), lambda: measure_charts(shown))
    if _by_connection():
        charts = {"Silhouette": charts["Silhouette"]}
    with st.container(key="measures"):
        for name, chart in charts.items():
            with st.container(gap=None):
                title = current.reworded(name)
                st.html(f'<p class="measure">{title}</p>')
                chart.update_traces(
                    name=title, hovertemplate=title + " %{text}<extra></extra>", selector={"name": name}
                )
                page.chart(chart, f"measure-{name}", f"{title}, by the number of clusters")


def thumbnails(survey: KScan) -> None:
    advised = survey.advice.k if survey.advice else None
    labels = {advised: " · advised", session.spec().k: " · in use"}
    with st.container(key="thumbnails"):
        for k in survey.ks:
            with st.container(key=f"thumbnail-{k}"):
                _picture(survey, k, advised=k == advised)
                label = f"k = {k}{labels.get(k, '')}"
                st.button(label, key=f"take-{k}", type="tertiary", width="stretch", on_click=_take, args=(k,))
    n = survey.n
    shown = len(survey.pictured)
    pictures = [
        "Click a picture to take its k.",
        current.view().sentence,
        f"The pictures show {shown:,} of the {n:,} rows." if shown < n else "",
    ]
    lacking = any(bound == 0 < survey.fits[k].cost for k, bound in survey.bounds.items())
    unproven = "Where a k has no bound, no useful one was found in time." if lacking else ""
    page.caption(current.reworded(" ".join(filter(None, [*pictures, *survey.notes, unproven]))))


def _take(k: int) -> None:
    # Quick clicks reach one run together, and Streamlit calls back for the latest first. That one must stand.
    run, taken = session.scratch().get("k taken", (None, k))
    if run is not run_marker():
        run, taken = session.scratch()["k taken"] = run_marker(), k
    session.change(k=taken)


def numbers(survey: KScan) -> None:
    if _by_connection():
        return
    with page.fold("The numbers, and what they mean", "numbers"):
        lines = [{current.reworded(name): cell for name, cell in line.items()} for line in survey.table]
        st.table(lines, hide_index=True, border="horizontal")
        page.notes(current.reworded(f"{name} {meaning}") for name, meaning in MEANINGS.items())
        page.caption(
            "The advice starts from the highest silhouette, lets stability settle near ties, and goes finer while the"
            " gap statistic clearly gains. It asks what is in the data, so it uses k-means whatever the objective."
            " Each bound gets a second or two here; the Cluster page proves the k in use for longer."
        )


def range_control() -> None:
    def keep(up_to: int | None) -> None:
        session.scratch()["survey up to"] = up_to

    style = {"placeholder": "Automatic", "width": 160}
    page.control(st.number_input, "Try k up to", 4, MAX_UP_TO, key="up_to", value=_up_to(), on_change=keep, **style)


def _by_connection() -> bool:
    """Return whether each k has a space of its own. Then costs do not compare, and nothing is resampled."""
    return not session.dataset().metric.keeps_columns


def _up_to() -> int | None:
    return session.scratch().get("survey up to")


def _inputs() -> Hashable:
    spec = session.spec()
    return session.dataset().key, replace(spec.problem, k=1), spec.search.seed, _up_to()


def _picture(survey: KScan, k: int, advised: bool) -> None:
    labels = survey.fits[k].labels if k in survey.fits else None
    key = _inputs(), None if labels is None else k
    address = session.remember("thumbnails", key, lambda: thumbnail(survey.xy, labels), most=MAX_UP_TO + 1)
    marks = {"advised": advised, "in-use": k == session.spec().k, "waiting": labels is None}
    classes = " ".join(mark for mark, holds in marks.items() if holds)
    st.html(f'<img class="{classes}" alt="The points for k = {k}" src="{address}">')
