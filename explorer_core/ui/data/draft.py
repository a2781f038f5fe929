"""Pending changes to the Preparation that take several steps, such as a table of distances and then its columns.

Until they work together they are a draft: the controls show it, with a sentence on what is wrong, and the results
stay those of the last choices that worked.
"""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from explorer_core.errors import InputError
from explorer_core.spec import Preparation
from explorer_core.ui import session
from explorer_core.ui.data import side_effects
from explorer_core.ui.widgets import page
from explorer_core.workspace.carry_over import fitted_to_sites


@dataclass(frozen=True)
class _Draft:
    """The `changes` to the Preparation that were refused for a `fault`. They last while the table has this `key`."""

    key: str
    changes: dict[str, Any]
    asked: tuple[str, ...]
    fault: str


def preparation() -> Preparation:
    """Return the Preparation that the controls show: the one in use, with the draft's changes."""
    held = _held()
    return replace(session.spec().preparation, **held.changes if held else {})


def retry() -> None:
    """Try the draft again after another change, such as leaving out the row that it was refused for."""
    if held := _held():
        propose(preparation(), *held.asked)


def propose(new: Preparation, *asked: str) -> bool:
    """Apply a new Preparation, or hold it as the draft if it is refused. Return whether it was applied.

    `asked` are the fields that the user changed. Any other setting that this costs is announced.
    """
    before = session.dataset()
    with side_effects.announced(asked) as sentences:
        try:
            session.set_choices(new)
        except InputError as error:
            changes = {name: value for name, value in vars(new).items() if value != getattr(before.preparation, name)}
            session.scratch()["draft"] = _Draft(before.table_as_read.key, changes, asked, str(error))
            return False
        _discard()
        if new.distances != before.preparation.distances:
            session.change(unit="")
        problem, sentences[:] = fitted_to_sites(session.spec().problem, before, session.dataset())
        session.change(problem=problem)
    return True


def change(**changes: Any) -> None:
    propose(replace(preparation(), **changes), *changes)


def fault() -> None:
    """Say why the latest change is not applied yet, or what else it changed."""
    if held := _held():
        with st.container(horizontal=True, vertical_alignment="center"):
            page.problem(f"Not applied yet. {held.fault}")
            st.button("Drop this change", key="drop_draft", on_click=_discard)
    else:
        side_effects.show()


def _held() -> _Draft | None:
    held = session.scratch().get("draft")
    return held if held and held.key == session.table().key else None


def _discard() -> None:
    session.scratch().pop("draft", None)
