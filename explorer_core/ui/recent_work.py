"""The sidebar's “Save and reopen” popover: Save project, and the list of recent work with Open and Forget."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from explorer_core import phrases
from explorer_core.errors import InputError
from explorer_core.export.output_files import file_stem
from explorer_core.ui import address, autosave, housekeeping, memory, session, streamlit_internals
from explorer_core.ui.autosave import Autosaver
from explorer_core.ui.widgets import page
from explorer_core.workspace.problem_builder import title_of
from explorer_core.workspace.project import SUFFIX, write_project
from explorer_core.workspace.store import Rank, Recent, name_of
from explorer_core.workspace.workspace import Workspace

_SPANS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def fold() -> None:
    """Draw the popover. Its content is worked out only while it is open."""
    popover = st.popover("Save and reopen", icon=":material/history:", width="stretch", key="kept", on_change="rerun")
    room = popover.container(width=340, height=300, border=False, gap="xsmall")  # so that it opens where it fits
    if not popover.open:
        return
    with room:
        _save_project()
        if autosaver := session.visit().autosaver:
            _recent_work(autosaver)


def drop_forgotten() -> None:
    """Remove from this tab any work that was forgotten in another."""
    autosaver = session.visit().autosaver
    if autosaver and autosaver.look_for_forgotten() and _let_go(autosaver):
        session.scratch()["forgotten elsewhere"] = session.workspace()


def notices() -> None:
    """Say what became of kept work, and offer a new tab the latest."""
    autosaver, scratch = session.visit().autosaver, session.scratch()
    if autosaver is None:
        return
    if scratch.get("forgotten elsewhere") == session.workspace():
        page.notice("The work that this tab showed was forgotten in another tab.")
    if titles := [_title(old.outline) for old in autosaver.evicted if old.rank > Rank.PLAY]:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(f"To make room, your older work on {', '.join(dict.fromkeys(titles))} is no longer kept.")
            st.button("OK", "evicted", on_click=autosaver.evicted.clear)
    if address.shows_default_sample():
        _welcome(autosaver)


def _welcome(autosaver: Autosaver) -> None:
    """Offer a new tab, which opens on a sample, one click back to the latest work."""
    if problem := session.scratch().pop("kept work problem", None):
        page.problem(problem)
    listed = session.remember("latest work", None, autosaver.recent)
    for latest in listed[:1]:
        title = _title(latest.outline)
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(f"Your work on {title} is as you left it, {_ago(latest.saved_at).lower()}.")
            st.button(
                "Go on with it", "go_on", on_click=_act, args=(_reopen, autosaver, latest, listed), type="primary"
            )


def _save_project() -> None:
    work = session.workspace()
    stem = file_stem(title_of(work.spec.source))
    page.download("Save project", partial(write_project, work), stem + SUFFIX)
    page.caption("One file that holds your data, settings and names. To open it, upload it under Your file.")


def _recent_work(autosaver: Autosaver) -> None:
    st.markdown("**Recent work**")
    if problem := session.scratch().pop("kept work problem", None):
        page.problem(problem)
    if forgotten := session.scratch().get("to undo"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            page.caption(f"Your work on {_title(forgotten[0])} is forgotten.")
            st.button("Undo", key="undo-forget", on_click=_undo, args=(autosaver, *forgotten))
    on_screen, listed = name_of(session.workspace()), autosaver.recent()
    for recent in sorted(listed, key=lambda recent: recent.rank == Rank.PLAY):
        _entry(autosaver, recent, listed, recent.name == on_screen)
    if autosaver.saves_in_memory:
        where = f"in the server's memory for up to {autosave.MEMORY_HOURS} hours, and not on disk"
    else:
        where = f"for {autosave.DISK_DAYS} days, on the machine that runs this app"
    page.caption(f"Your files, drawings and names are kept as they change, {where}.")


def _entry(autosaver: Autosaver, recent: Recent, listed: list[Recent], on_screen: bool) -> None:
    spec = recent.outline.spec
    names = [name for naming in recent.outline.namings[:1] for name in naming.names if name]
    facts = [
        "On the screen" if on_screen else _ago(recent.saved_at),
        "the cheapest count" if spec.problem.any_k else f"k = {spec.k}",
        *names[:2],
    ]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        with st.container(gap=None):
            page.text(title_of(spec.source))
            page.caption(" · ".join(facts))
        which = autosaver, recent, listed
        st.button("Open", key=f"open-{recent.name}", disabled=on_screen, on_click=_act, args=(_reopen, *which))
        st.button("Forget", key=f"forget-{recent.name}", type="tertiary", on_click=_act, args=(_forget, *which))


def _ago(then: float) -> str:
    passed = time.time() - then
    spans = (f"{phrases.count(int(passed // length), unit)} ago" for unit, length in _SPANS if passed >= length)
    return next(spans, "Just now")


def _title(work: Workspace) -> str:
    return phrases.quoted(title_of(work.spec.source))


def _act(action: Callable[[Autosaver, str], None], autosaver: Autosaver, entry: Recent, listed: list[Recent]) -> None:
    """Open or forget the work of an entry, which may have been edited since it was listed; or say why not."""
    try:
        action(autosaver, autosaver.latest_name(entry, listed))
    except InputError as error:
        session.scratch()["kept work problem"] = str(error)
        session.shelf("latest work").clear()


def _reopen(autosaver: Autosaver, name: str) -> None:
    work = autosaver.work(name)
    session.open_work(work)
    if name_of(work) != name and not autosaver.trouble:  # an earlier release saved it, and it has just been saved again
        autosaver.store.discard(autosaver.owner, name)


def _forget(autosaver: Autosaver, name: str) -> None:
    scratch, work = session.scratch(), None
    with suppress(InputError):  # damaged work can be forgotten too, for good
        work = autosaver.work(name)
    try:
        autosaver.forget(name)
    except OSError as error:
        sentence = f"That work cannot be forgotten: the folder that keeps it cannot be written ({error.strerror})."
        raise InputError(sentence) from error
    autosaver.look_for_forgotten()
    was_on_screen = _let_go(autosaver)
    scratch["to undo"] = work and (work, was_on_screen)
    housekeeping.revoke_downloads(session.visit())


def _let_go(autosaver: Autosaver) -> bool:
    """Take forgotten work out of this tab and out of memory. Returns whether it was on the screen."""
    visit, before = session.visit(), session.tab_state()
    was_on_screen = autosaver.is_forgotten(before.current)
    rest = before.without(autosaver.is_forgotten)
    session.shelf("latest work").clear()
    if rest != before:
        session.set_tab_state(rest)
        streamlit_internals.drop_uploads()
        if was_on_screen:
            memory.release(visit)
        visit.tables = {key: held for key, held in visit.tables.items() if held[0] == rest.current.spec.source}
    autosaver.forgotten.clear()
    return was_on_screen


def _undo(autosaver: Autosaver, work: Workspace, was_on_screen: bool) -> None:
    tab_state = session.tab_state()
    session.open_work(work)
    if not was_on_screen:
        session.set_tab_state(tab_state)
    session.scratch().pop("to undo", None)
