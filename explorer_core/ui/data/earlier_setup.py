"""Offer a newly uploaded file the set-up of the file before it, of which it may be a corrected copy."""

from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from explorer_core import phrases
from explorer_core.data.dataset import Dataset
from explorer_core.errors import InputError
from explorer_core.readers.file import File
from explorer_core.spec import Preparation, ProblemOptions
from explorer_core.ui import session
from explorer_core.ui.data import side_effects
from explorer_core.ui.widgets import page
from explorer_core.workspace.carry_over import carried_work
from explorer_core.workspace.workspace import Workspace

_HEAD = 2**16  # bytes in which a header line is looked for


def offer(dataset: Dataset) -> bool:
    """Show the offer until it is declined, or the new file has a set-up of its own. Return whether it is shown."""
    file = session.spec().source.file
    if file is None or _is_set_up(session.workspace()) or session.scratch().get("set-up declined") == file.blob.digest:
        return False
    earlier = next((work for work in session.tab_state().parked if _may_suit(work, file, dataset)), None)
    if earlier is None or earlier.spec.source.file is None:
        return False
    name = earlier.spec.source.file.name
    whose = f"the earlier {phrases.quoted(name)}" if name == file.name else phrases.quoted(name)
    with st.container(horizontal=True, vertical_alignment="center"):
        page.notice(f"This file can take over the set-up of {whose}, with k = {earlier.spec.k}.")
        # Not in a callback: a rerun may cut that short while it reads the earlier file.
        clicked = st.button("Use that set-up", "use_setup", type="primary", icon=":material/history:")
        declined = {"set-up declined": file.blob.digest}
        st.button("Start afresh", "no_setup", on_click=session.scratch().update, args=(declined,))
    if clicked:
        try:
            with st.spinner("Reading the earlier table…"):
                _take(earlier, dataset)
        except InputError as error:
            page.problem(f"That set-up does not fit this file. {error}")
        else:
            st.rerun()
    return True


def _take(earlier: Workspace, dataset: Dataset) -> None:
    before = session.workspace()
    work, lost = carried_work(earlier, before.spec.source, dataset.table_as_read)
    session.edit(work)
    if lost:
        side_effects.report(f"The set-up is taken over without {phrases.joined(lost)}.", before)


def _is_set_up(work: Workspace) -> bool:
    """Return whether the user has changed anything from a new file's defaults."""
    chosen = not work.recognised and replace(work.spec.preparation, scale=Preparation.scale) != Preparation()
    usual = ProblemOptions(objective=work.spec.problem.objective) if work.recognised else ProblemOptions()
    return bool(chosen or work.spec.problem != usual or work.namings or work.title or work.notes)


def _may_suit(work: Workspace, file: File, dataset: Dataset) -> bool:
    """Return whether earlier work may fit this file, by the columns that it names, or its file's name or header."""
    earlier, preparation = work.spec.source.file, work.spec.preparation
    if earlier is None or earlier.blob == file.blob or not _is_set_up(work):
        return False
    if named := {
        *(preparation.pivot or ([preparation.per] if preparation.per else preparation.columns) or ()),
        *filter(None, [preparation.weight, preparation.key]),
    }:
        return named <= {*dataset.table_as_read.columns}
    return PurePath(file.name).stem.startswith(PurePath(earlier.name).stem) or _first_line(file) == _first_line(earlier)


def _first_line(file: File) -> bytes:
    return file.blob.content[:_HEAD].partition(b"\n")[0].strip()
