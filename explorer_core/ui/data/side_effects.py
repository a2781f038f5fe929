"""The notice that a change dropped other settings, with a button that undoes it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st

from explorer_core import phrases
from explorer_core.data.dataset import Dataset
from explorer_core.ui import session
from explorer_core.ui.widgets import page
from explorer_core.workspace.carry_over import carried_pins, reset_choices
from explorer_core.workspace.tab_state import SideEffects
from explorer_core.workspace.workspace import Workspace


@contextmanager
def announced(asked: Collection[str] = ()) -> Iterator[list[str]]:
    """Report the settings that the changes in here drop, other than the fields of Preparation that were `asked` for.

    Add to the list any further sentences to show.
    """
    before, dataset = session.workspace(), session.dataset()
    sentences: list[str] = []
    yield sentences
    if session.spec() == before.spec:
        return
    if dropped := _dropped(before, dataset, asked):
        sentences.insert(0, f"This change drops {phrases.joined(dropped)}.")
    if sentences:
        report(" ".join(sentences), before)


def report(sentence: str, before: Workspace) -> None:
    """Show this sentence about the change just made, with an undo that restores the workspace `before` it."""
    session.set_tab_state(replace(session.tab_state(), side_effects=SideEffects(sentence, before)))


def show() -> None:
    if held := session.tab_state().side_effects:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(held.sentence)
            st.button("Undo", key="undo_change", icon=":material/undo:", on_click=_undo, args=(held.before,))


def _dropped(before: Workspace, dataset: Dataset, asked: Collection[str]) -> list[str]:
    dropped = reset_choices(before.spec.preparation, session.spec().preparation, asked)
    if lost := carried_pins(before.spec.problem.pins, dataset, session.dataset())[1]:
        sites = "site" if len(lost) == 1 else "sites"
        dropped.insert(0, f"the existing {sites} {phrases.listed(lost)} (not among the places now in use)")
    if before.view_options.unit and not session.workspace().view_options.unit:
        dropped.append(f"the unit {phrases.quoted(before.view_options.unit)}")
    return dropped


def _undo(before: Workspace) -> None:
    session.change(spec=before.spec, unit=before.view_options.unit, recognised=before.recognised)
