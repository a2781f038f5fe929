"""The survey of k on a page: its job, its sentence, its charts and its thumbnails."""

from collections.abc import Hashable
from functools import partial

import streamlit as st

from explorer_core.analysis.choose_k.survey import UP_TO, Survey, surveying
from explorer_core.figures.measures import MEANINGS, measure_charts, thumbnail
from explorer_core.runtime.jobs import Job
from explorer_core.ui import fits, session
from explorer_core.ui.widgets import live, page

MAX_UP_TO = 30
_DOING = {
    "resampling": "Resampling",
    "clustering": "Clustering for each k",
    "proving": "Proving bounds",
    "done": "Done",
}


def survey_job() -> Job[Survey]:
    X, now, up_to = session.dataset().X, session.settings(), _up_to()
    return live.watch("survey", _inputs(), lambda: surveying(X, *now.problem.resolved, now.solver.seed, up_to))


def survey_so_far() -> Survey | None:
    """What Choose k has found for these settings, without starting it."""
    job = live.peek("survey", _inputs())
    return job.latest if job else None


def recommendation(job: Job[Survey], survey: Survey) -> None:
    advice = survey.advice
    waiting = "Looking for groups…" if job.running else "Stopped before there was enough to recommend a k."
    with st.container(key="advice", gap="xxsmall"):
        page.headline(advice.headline if advice else waiting)
        page.text(advice.evidence if advice else "")
    with st.container(key="survey-status", horizontal=True, vertical_alignment="center"):
        if advice and advice.k and advice.k != session.settings().k:
            st.button(
                f"Use k = {advice.k}", key="use-k", type="primary", on_click=session.change, kwargs={"k": advice.k}
            )
        page.caption(advice.remark if advice and advice.remark else "Click a picture to take its k.")
        if job.running:
            st.progress(survey.progress, _DOING[survey.stage], width=170)
        live.stop_or_continue(job, "survey")


def evidence(survey: Survey) -> None:
    with st.container(key="measures"):
        for name, chart in measure_charts(survey).items():
            st.html(f'<figure><figcaption>{name}</figcaption><img alt="{name} by k" src="{chart}"></figure>')


def thumbnails(survey: Survey) -> None:
    best, current = survey.advice.k if survey.advice else None, session.settings().k
    with st.container(key="thumbnails"):
        for k in survey.ks:
            marks = {"recommended": k == best, "in-use": k == current, "waiting": k not in survey.fits}
            classes = " ".join(mark for mark, holds in marks.items() if holds)
            label = f"k = {k}" + (" · in use" if k == current else " · best" if k == best else "")
            with st.container(key=f"thumbnail-{k}"):
                st.html(f'<img class="{classes}" alt="The points for k = {k}" src="{_picture(survey, k)}">')
                take = partial(_take, k)
                st.button(label, key=f"take-{k}", type="tertiary", width="stretch", on_click=take)
    n, shown = survey.n, len(survey.pictured)
    pictures = [fits.view().sentence, f"The pictures show {shown:,} of the {n:,} rows." if shown < n else ""]
    lacking = any(bound == 0 < survey.fits[k].cost for k, bound in survey.bounds.items())
    unproven = "Where a k has no bound, no useful one was found in time." if lacking else ""
    if small_print := " ".join(filter(None, [*pictures, *survey.notes, unproven])):
        page.caption(small_print)


def _take(k: int) -> None:
    # Quick clicks reach one run together, and Streamlit calls back for the latest first. That one must stand.
    session.change(k=session.scratch().setdefault("k taken", k))


def end_of_clicks() -> None:
    session.scratch().pop("k taken", None)


def numbers(survey: Survey) -> None:
    with st.expander("The numbers, and what they mean"):
        st.table(survey.table, hide_index=True, border="horizontal")
        page.notes(f"{name} {meaning}" for name, meaning in MEANINGS.items())
        page.caption(
            "The gap statistic and stability ask what is in the data, so they use k-means whatever the objective."
            " Each bound gets a second or two here; the Cluster page proves the k in use for longer."
        )


def range_control() -> None:
    def keep(up_to: int) -> None:
        session.scratch()["survey up to"] = up_to

    page.control(st.number_input, "Try k up to", 4, MAX_UP_TO, key="up_to", value=_up_to(), on_change=keep, width=160)


def _up_to() -> int:
    return session.scratch().get("survey up to", UP_TO)


def _inputs() -> Hashable:
    return session.dataset().key, session.settings().problem.resolved, session.settings().solver.seed, _up_to()


def _picture(survey: Survey, k: int) -> str:
    labels = survey.fits[k].labels if k in survey.fits else None
    key = _inputs(), None if labels is None else k
    return session.remember("thumbnails", key, lambda: thumbnail(survey.xy, labels), most=MAX_UP_TO + 1)
