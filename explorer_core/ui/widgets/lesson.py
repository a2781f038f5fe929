"""What the lessons share: their switch, their points and their waiting."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, TypeVar

import streamlit as st

from explorer_core.geometry.projection import View
from explorer_core.lessons.excerpt import Excerpt, Flat, excerpting, flattened
from explorer_core.runtime.jobs import Job
from explorer_core.runtime.pausing import Work
from explorer_core.ui import fits, state
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.canvas import WEB, canvas

T = TypeVar("T")


def style() -> None:
    st.html(WEB / "lessons" / "page.css")


def switch(label: str, options: Iterable[str], key: str, **looks: Any) -> str:
    """One of the options, the first to begin with. The choice outlasts a visit to another page."""
    names = list(options)
    kept: dict[str, Any] = {"required": True, "persist_state": "session", "label_visibility": "collapsed"}
    return st.segmented_control(label, names, default=names[0], key=key, wrap=True, **kept, **looks) or names[0]


def solved(name: str, key: Hashable, start: Callable[[], Work[T]], doing: str) -> T:
    """What the work returns, remembered. The page waits here, and ends here if the visitor stops the work."""

    def progress(job: Job[None], _: str) -> None:
        page.headline(f"{doing}: {job.worked:.0f} s.")

    def solve() -> T:
        job = live.watch(name, key, start)
        live.finish(job, progress)
        if not job.finished:
            page.notice("Stopped before there was anything to show.")
            live.stop_or_continue(job, name)
            st.stop()
        live.drop(name)
        return job.result

    return _in_place(lambda: state.remember(name, key, solve, most=4))


def await_state(job: Job[Any], at_once: bool = False) -> None:
    """Wait for a state to show. Unless that is wanted `at_once`, first give the job a moment to end."""
    job.wait(0 if at_once else live.PATIENCE / 2)
    while job.latest is None and not job.wait(0.02):
        pass
    if job.error:
        raise job.error


def lesson(name: str, data: Mapping[str, Any], on_edit: Callable[[Any], None] | None = None) -> None:
    """Mount `web/lessons/<name>.js`."""
    canvas(f"lessons/{name}", data, name, on_edit, sheets=["lessons/lesson"])


def about_plane(plane: Flat, hint: str) -> None:
    """The small print under a picture of `flat` points."""
    page.caption(" ".join([hint, *plane.notes]))


def means_excerpt(most: int) -> Excerpt:
    """k-means on about `most` rows, whatever the objective in the sidebar."""
    result = _in_place(lambda: fits.clustering(None if is_means() else "means"))
    return solved("excerpt", (fits.key_of(result), most), lambda: excerpting(result, most), "Clustering a sample")


def is_means() -> bool:
    return state.settings().problem == ("means", False)


def flat(most: int, view: View | None = None) -> tuple[Flat, str]:
    """About `most` points in this plane or the usual one, and a key that tells them from any others."""
    result, plane = _in_place(fits.clustering), view or fits.view()
    key = f"{fits.key_of(result)} {most} {plane.columns}"
    return state.remember("flat", key, lambda: flattened(result, plane, most), most=4), key


def _in_place(wait: Callable[[], T]) -> T:
    """Progress shows on some runs only. Without a place of its own it would shift the picture, which would then be
    mounted anew, perhaps in the middle of a drag."""
    with st.container():
        return wait()
