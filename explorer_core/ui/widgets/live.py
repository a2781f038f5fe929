"""Background work on a page. `watch` starts it; `result` and `latest` wait for it; `follow` draws it as it goes."""

import itertools
import math
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NoReturn, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from threadpoolctl import threadpool_limits

from explorer_core.runtime.jobs import HEAD_START, TRAFFIC, Job
from explorer_core.ui import session
from explorer_core.ui.streamlit_internals import link_is_busy, tab_is_open
from explorer_core.ui.widgets import page

T = TypeVar("T")
R = TypeVar("R")

# What is being done, as in "Clustering a sample"; or a function that draws the job's progress, given a fresh key.
Progress = str | Callable[[Job[T], str], None]

PATIENCE = 0.4  # seconds before work shows its progress
_LOOK = 0.5  # seconds between two drawings of progress
_GLANCE = 0.02  # seconds between two checks for a first state


@dataclass
class _PageRun:
    """The background jobs of one run of the page.

    `place` is where every wait shows its progress, so that none shifts the page and remounts its pictures.
    `unfinished` holds the jobs that the page last saw running. It may have left something out on their account.
    """

    place: DeltaGenerator | None = None
    watched: set[str] = field(default_factory=set)
    unfinished: set[Job[Any]] = field(default_factory=set)
    numbers: Iterator[int] = field(default_factory=itertools.count)


def watch(
    slot: str,
    inputs: Hashable,
    start: Callable[[], Iterator[T]],
    seconds: float = math.inf,
    head_start: float = HEAD_START,
) -> Job[T]:
    """Return this visitor's job in `slot`, running. Other `inputs` than last time end it and start a new one.

    `start` is called here, but its generator runs in another thread and must not touch Streamlit.
    A job pauses while no page watches it, and goes on when one does again.
    """
    job = peek(slot, inputs)
    if job is None:
        drop(slot)
        job = Job(start(), seconds, head_start, tab_is_open())
        session.visit().jobs[slot] = inputs, job
    _page_run().watched.add(slot)
    if job.running:
        _page_run().unfinished.add(job)
    job.run()
    return job


def peek(slot: str, inputs: Hashable) -> Job[Any] | None:
    """Return the job in `slot` if it is for these inputs, without starting one."""
    held, job = session.visit().jobs.get(slot, (None, None))
    return job if held == inputs else None


def drop(slot: str) -> None:
    if held := session.visit().jobs.pop(slot, None):
        held[1].stop()


def result(
    slot: str,
    inputs: Hashable,
    start: Callable[[], Generator[T, None, R]],
    progress: Progress[T],
    if_stopped: Callable[[T], R] | None = None,
    most: int = 4,
) -> R:
    """Return a job's result, cached for the `most` latest inputs. The page waits here, with progress and Stop.

    After Stop it is `if_stopped` of the last state; without that, the page ends here and offers to keep going.
    """

    def compute() -> R:
        job = watch(slot, inputs, start)
        _wait(job, progress, lambda: False)
        if not job.finished and if_stopped is None:
            _end_page(job)
        found = job.result if job.finished or if_stopped is None else if_stopped(latest(job, progress))
        drop(slot)
        return found

    return session.remember(slot, inputs, compute, most)


def latest(job: Job[T], progress: Progress[T] = "Working") -> T:
    """Return the job's newest state. The page waits here for the first, and ends if the job is stopped before it."""
    _wait(job, progress, lambda: job.latest is not None)
    if job.latest is None:
        _end_page(job)
    return job.latest


def follow(
    jobs: Job[Any] | Sequence[Job[Any]],
    draw: Callable[[], None],
    every: float = _LOOK,
    playing: Callable[[], bool] = lambda: False,
) -> bool:
    """Call `draw` now, and again and again while a job runs or `playing()`. Returns whether all is at rest.

    The whole page runs again when all comes to rest, or when a control inside `draw` changes the work. Of what
    `draw` makes, the browser is sent only what changed, and no faster than its link takes it (`LeanPolling`).
    """
    followed = [jobs] if isinstance(jobs, Job) else jobs
    run, work = _page_run(), session.workspace()

    def moving() -> bool:
        return playing() or any(job.running for job in followed)

    was_moving = moving() or not run.unfinished.isdisjoint(followed)
    polls = itertools.count()

    @st.fragment(run_every=every if was_moving else None)
    def poll() -> None:
        outdated = _page_run() is not run or session.workspace() != work
        if next(polls) and (outdated or moving() != was_moving or any(job.error for job in followed)):
            st.rerun()
        for job in followed:
            job.run()  # it paused if the connection dropped for a moment
        place, run.place = run.place, None  # a fragment may not put a button outside itself
        try:
            draw()
        finally:
            run.place = place

    for job in followed:
        if job.error:
            raise job.error
    poll()
    return not was_moving


def stop_or_continue(job: Job[Any], key: str, more: float = math.inf) -> None:
    """Draw a Stop button while the job runs, or Keep going, for `more` seconds, once it has stopped unfinished."""
    if job.running:
        st.button("Stop", icon=":material/stop:", key=f"{key}-stop", on_click=job.stop)
    elif not job.finished:
        st.button("Keep going", icon=":material/play_arrow:", key=f"{key}-more", on_click=job.keep_going, args=(more,))


def has_finished(job: Job[Any], key: str, doing: str, stopped: str) -> bool:
    """Return whether the job's result is there. If not, write one of these sentences, with Stop or Keep going.

    Unlike `result` it does not hold the page, so that whatever else is followed goes on being drawn.
    """
    if follow(job, lambda: None) and job.finished:
        return True
    page.text(stopped if job.stopped else doing)
    stop_or_continue(job, key)
    return False


@contextmanager
def page_run() -> Iterator[None]:
    """Wrap a run of the whole app: long jobs give way to it, and those that it no longer watches pause."""
    _one_core_a_job()
    visit = session.visit()
    run = visit.scratch["page run"] = _PageRun()
    try:
        with TRAFFIC.urgent():
            yield
    finally:
        if visit.scratch.get("page run") is run:  # or a later run has begun, and the jobs are its own
            for slot, (_, job) in list(visit.jobs.items()):
                if slot not in run.watched:
                    job.pause()


def show_progress_here() -> None:
    _page_run().place = st.empty()


def _wait(job: Job[T], progress: Progress[T], enough: Callable[[], bool]) -> None:
    """Hold the page until there is `enough` or the job is at rest. If that takes a while, show progress and Stop."""

    def done_within(seconds: float) -> bool:
        for _ in range(round(seconds / _GLANCE)):
            if enough():
                return True
            job.run()
            if job.wait(_GLANCE) and not job.running:
                return True
        return False

    if not done_within(PATIENCE):
        run = _page_run()
        place = run.place or st.empty()
        key = f"working-{id(job)}-{next(run.numbers)}"
        with place.container(key=key):
            report = st.empty()
            stop_or_continue(job, key)
        while True:
            session.visit()  # here a click can overtake this run, also while nothing is drawn
            if not link_is_busy():
                with report.container():
                    if isinstance(progress, str):
                        page.headline(f"{progress}: {job.worked:.0f} s.")
                    else:
                        progress(job, f"progress-{id(job)}-{next(run.numbers)}")
            if done_within(_LOOK):
                break
        place.empty()
    if not job.running:
        _page_run().unfinished.discard(job)
    if job.error:
        raise job.error


def _end_page(job: Job[Any]) -> NoReturn:
    page.notice("Stopped before there was anything to show.")
    stop_or_continue(job, "stopped")
    st.stop()


def _page_run() -> _PageRun:
    return session.scratch().setdefault("page run", _PageRun())


@cache
def _one_core_a_job() -> None:
    """Limit BLAS to one thread. Beside a browser or another visitor, its threads mostly wait for each other."""
    threadpool_limits(1, "blas")
