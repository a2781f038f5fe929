"""Background jobs on a page: starting them, showing their progress, stopping them."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import streamlit as st
from threadpoolctl import threadpool_limits

from explorer_core.runtime.jobs import TRAFFIC, Job
from explorer_core.ui.streamlit_internals import tab_is_open

T = TypeVar("T")

PATIENCE = 0.4  # seconds before work shows its progress


def watch(
    slot: str, inputs: Hashable, start: Callable[[], Iterator[T]], seconds: float = math.inf, patient: bool = False
) -> Job[T]:
    """This visitor's job in `slot`, running. Other `inputs` than last time end it and start a new one.

    `start` is called here, but its generator runs in another thread and must not touch Streamlit.
    A job pauses while no page watches it, and goes on when one does again.
    """
    job = peek(slot, inputs)
    if job is None:
        drop(slot)
        job = Job(start(), seconds, patient, tab_is_open())
        _slots()[slot] = inputs, job
    st.session_state.setdefault("watched", set()).add(slot)
    job.run()
    return job


def peek(slot: str, inputs: Hashable) -> Job[Any] | None:
    """The job in `slot` if it is for these inputs, without starting one."""
    held, job = _slots().get(slot, (None, None))
    return job if held == inputs else None


def live(job: Job[Any], draw: Callable[[], None], every: float = 0.5) -> None:
    """Call `draw` now, and again and again while the job runs. The whole page reruns once when it comes to rest."""
    running = job.running

    @st.fragment(run_every=every if running else None)
    def poll() -> None:
        if job.running != running:
            st.rerun()
        if job.error:
            raise job.error
        job.run()  # it paused if the connection dropped for a moment
        draw()

    if job.error:
        raise job.error
    poll()


def finish(job: Job[T], progress: Callable[[Job[T], str], None]) -> None:
    """Hold the page until the job ends, or is stopped with a state to show. If that takes a while, offer Stop and
    call `progress(job, key)` again and again, with a fresh key for its chart.
    """
    if not job.wait(PATIENCE) and job.running:
        frame = st.empty()
        with frame.container(key="working"):
            report = st.empty()
            st.button("Stop", icon=":material/stop:", key=f"stop-{id(job)}", on_click=job.stop)
        for look in itertools.takewhile(lambda _: job.running, itertools.count()):
            with report.container():
                progress(job, f"progress-{id(job)}-{look}")
            job.run()
            job.wait(0.5)
        frame.empty()
    if job.latest is None:
        job.wait()
    if job.error:
        raise job.error


def stop_or_continue(job: Job[Any], key: str, more: float = math.inf) -> None:
    """Stop while the job runs; Keep going, for `more` seconds, once it has stopped short of its end."""
    if job.running:
        st.button("Stop", icon=":material/stop:", key=f"{key}-stop", on_click=job.stop)
    elif not job.finished:
        st.button("Keep going", icon=":material/play_arrow:", key=f"{key}-more", on_click=job.keep_going, args=(more,))


def drop(slot: str) -> None:
    if slot in _slots():
        _slots().pop(slot)[1].stop()


def drop_all() -> None:
    for slot in list(_slots()):
        drop(slot)


@contextmanager
def page_run() -> Iterator[None]:
    """Around a run of the whole page: long jobs give way to it, and those that it no longer watches pause."""
    _one_core_a_job()
    watched = st.session_state["watched"] = set()
    slots = _slots()
    try:
        with TRAFFIC.urgent():
            yield
    finally:
        for slot in slots.keys() - watched:
            slots[slot][1].pause()


@cache
def _one_core_a_job() -> None:
    """Beside a browser or another visitor, BLAS's own threads mostly wait for each other."""
    threadpool_limits(1, "blas")


def _slots() -> dict[str, tuple[Hashable, Job[Any]]]:
    return st.session_state.setdefault("jobs", {})
