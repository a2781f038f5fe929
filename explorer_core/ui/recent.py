"""The sidebar's fold for kept work: Save project, and the list of recent work."""

import time
from contextlib import suppress
from functools import partial

import streamlit as st

from explorer_core import phrases
from explorer_core.errors import InputError
from explorer_core.export.writing import file_stem
from explorer_core.ui import address, housekeeping, keeping, memory, session, streamlit_internals
from explorer_core.ui.keeping import Keeper
from explorer_core.ui.widgets import page
from explorer_core.workspace.building import title_of
from explorer_core.workspace.project import SUFFIX, write_project
from explorer_core.workspace.store import Rank, Recent, name_of
from explorer_core.workspace.workspace import Workspace

_SPANS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def fold() -> None:
    """Its content is worked out only while it is open."""
    popover = st.popover("Save and reopen", icon=":material/history:", width="stretch", key="kept", on_change="rerun")
    room = popover.container(width=340, height=300, border=False, gap="xsmall")  # so that it opens where it fits
    if not popover.open:
        return
    with room:
        _save_project()
        if keeper := session.visit().keeper:
            _recent_work(keeper)


def drop_forgotten() -> None:
    """Take off this tab's desk any work that was forgotten in another."""
    keeper = session.visit().keeper
    if keeper and keeper.look_for_forgotten() and _let_go(keeper):
        session.scratch()["forgotten elsewhere"] = session.workspace()


def notices() -> None:
    """Say what became of kept work, and offer a new tab the latest."""
    keeper, scratch = session.visit().keeper, session.scratch()
    if keeper is None:
        return
    if scratch.get("forgotten elsewhere") == session.workspace():
        page.notice("The work that this tab showed was forgotten in another tab.")
    if titles := [_title(old.outline) for old in keeper.evicted if old.rank > Rank.PLAY]:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(f"To make room, your older work on {', '.join(dict.fromkeys(titles))} is no longer kept.")
            st.button("OK", "evicted", on_click=keeper.evicted.clear)
    if address.came_for_nothing():
        _welcome(keeper)


def _welcome(keeper: Keeper) -> None:
    """A new tab opens on a sample. Until anything changes, one click leads back to the latest work."""
    if problem := session.scratch().pop("kept work problem", None):
        page.problem(problem)
    for latest in session.remember("latest work", None, lambda: keeper.recent()[:1]):
        title = _title(latest.outline)
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(f"Your work on {title} is as you left it, {_ago(latest.saved_at).lower()}.")
            st.button("Go on with it", "go_on", on_click=_reopen, args=(keeper, latest.name), type="primary")


def _save_project() -> None:
    work = session.workspace()
    stem = file_stem(title_of(work.settings.source))
    write = partial(write_project, work)
    st.download_button("Save project", write, stem + SUFFIX, icon=":material/download:", on_click="ignore")
    page.caption("One file that holds your data, settings and names. To open it, upload it under Your file.")


def _recent_work(keeper: Keeper) -> None:
    st.markdown("**Recent work**")
    if problem := session.scratch().pop("kept work problem", None):
        page.problem(problem)
    if forgotten := session.scratch().get("to undo"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            page.caption(f"Your work on {_title(forgotten[0])} is forgotten.")
            st.button("Undo", key="undo-forget", on_click=_undo, args=(keeper, *forgotten))
    on_screen = name_of(session.workspace())
    for recent in sorted(keeper.recent(), key=lambda recent: recent.rank == Rank.PLAY):
        _entry(keeper, recent, recent.name == on_screen)
    if keeper.saves_in_memory:
        where = f"in the server's memory for up to {keeping.MEMORY_HOURS} hours, and not on disk"
    else:
        where = f"for {keeping.DISK_DAYS} days, on the machine that runs this app"
    page.caption(f"Your files, drawings and names are kept as they change, {where}.")


def _entry(keeper: Keeper, recent: Recent, on_screen: bool) -> None:
    settings = recent.outline.settings
    names = [name for naming in recent.outline.namings[:1] for name in naming.names if name]
    facts = ["On the screen" if on_screen else _ago(recent.saved_at), f"k = {settings.k}", *names[:2]]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        with st.container(gap=None):
            page.text(title_of(settings.source))
            page.caption(" · ".join(facts))
        arguments = keeper, recent.name
        st.button("Open", key=f"open-{recent.name}", disabled=on_screen, on_click=_reopen, args=arguments)
        st.button("Forget", key=f"forget-{recent.name}", type="tertiary", on_click=_forget, args=arguments)


def _ago(then: float) -> str:
    passed = time.time() - then
    spans = (f"{phrases.count(int(passed // length), unit)} ago" for unit, length in _SPANS if passed >= length)
    return next(spans, "Just now")


def _title(work: Workspace) -> str:
    return phrases.quoted(title_of(work.settings.source))


def _reopen(keeper: Keeper, name: str) -> None:
    try:
        work = keeper.work(name)
    except InputError as error:
        session.scratch()["kept work problem"] = str(error)
        return
    session.open_work(work)
    if name_of(work) != name and not keeper.trouble:  # an earlier release saved it, and it has just been saved again
        keeper.store.discard(keeper.owner, name)


def _forget(keeper: Keeper, name: str) -> None:
    scratch, work = session.scratch(), None
    with suppress(InputError):  # damaged work can be forgotten too, for good
        work = keeper.work(name)
    try:
        keeper.forget(name)
    except OSError as error:
        sentence = f"That work cannot be forgotten: the folder that keeps it cannot be written ({error.strerror})."
        scratch["kept work problem"] = sentence
        return
    keeper.look_for_forgotten()
    was_on_screen = _let_go(keeper)
    scratch["to undo"] = work and (work, was_on_screen)
    housekeeping.revoke_downloads(session.visit())


def _let_go(keeper: Keeper) -> bool:
    """Take forgotten work off the desk and out of memory. Returns whether it was on the screen."""
    visit, before = session.visit(), session.desk()
    was_on_screen = keeper.is_forgotten(before.current)
    rest = before.without(keeper.is_forgotten)
    session.shelf("latest work").clear()
    if rest != before:
        session.set_desk(rest)
        streamlit_internals.drop_uploads()
        if was_on_screen:
            memory.release(visit)
        visit.tables = {key: held for key, held in visit.tables.items() if held[0] == rest.current.settings.source}
    keeper.forgotten.clear()
    return was_on_screen


def _undo(keeper: Keeper, work: Workspace, was_on_screen: bool) -> None:
    desk = session.desk()
    session.open_work(work)
    if not was_on_screen:
        session.set_desk(desk)
    session.scratch().pop("to undo", None)
