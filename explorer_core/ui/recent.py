"""The sidebar's fold for kept work: Save project, and the list of recent work."""

import time
from functools import partial

import streamlit as st

from explorer_core import phrases
from explorer_core.errors import InputError
from explorer_core.export.writing import file_stem
from explorer_core.ui import address, keeping, session
from explorer_core.ui.keeping import Keeper
from explorer_core.ui.widgets import page
from explorer_core.workspace.building import title_of
from explorer_core.workspace.project import SUFFIX, write_project
from explorer_core.workspace.store import Recent, name_of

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


def welcome() -> None:
    """A new tab opens on a sample. Until anything changes, one click leads back to the latest work."""
    keeper = session.visit().keeper
    if not (keeper and address.came_for_nothing()):
        return
    if problem := session.scratch().pop("not reopened", None):
        page.problem(problem)
    for latest in session.remember("latest work", None, lambda: keeper.store.recent(keeper.owner)[:1]):
        title = phrases.quoted(title_of(latest.outline.settings.source))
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
    if problem := session.scratch().pop("not reopened", None):
        page.problem(problem)
    on_screen = name_of(session.workspace())
    for recent in keeper.store.recent(keeper.owner):
        _entry(keeper, recent, recent.name == on_screen)
    if keeper.store is keeping.MEMORY:
        where = f"in the server's memory for up to {keeping.MEMORY_HOURS} hours, while there is room. None is on disk"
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


def _reopen(keeper: Keeper, name: str) -> None:
    try:
        work = keeper.store.work(keeper.owner, name)
    except InputError as error:
        session.scratch()["not reopened"] = str(error)
        return
    session.open_work(work)
    if name_of(work) != name:  # an earlier release saved it, and it has just been saved again
        keeper.store.forget(keeper.owner, name)


def _forget(keeper: Keeper, name: str) -> None:
    keeper.store.forget(keeper.owner, name)
    session.shelf("latest work").clear()
    session.set_desk(session.desk().without(lambda work: name_of(work) == name))
