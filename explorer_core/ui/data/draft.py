"""Choices that take several steps, such as a table of distances and then its columns.

Until they work together they are a draft: the controls show it, with a sentence on what is wrong, and the results
stay those of the last choices that worked.
"""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from explorer_core.data.dataset import Choices
from explorer_core.errors import InputError
from explorer_core.ui import session
from explorer_core.ui.widgets import page


@dataclass(frozen=True)
class _Draft:
    """It lasts while the dataset in use has this `key`."""

    key: str
    choices: Choices
    fault: str


def choices() -> Choices:
    held = _held()
    return held.choices if held else session.settings().choices


def propose(new: Choices) -> bool:
    """For a widget's callback. Says whether they were taken."""
    try:
        session.set_choices(new, prefer_balanced=session.settings().choices.are_places)
    except InputError as error:
        session.scratch()["draft"] = _Draft(session.dataset().key, new, str(error))
        return False
    _discard()
    return True


def change(**changes: Any) -> None:
    propose(replace(choices(), **changes))


def fault() -> None:
    if held := _held():
        with st.container(horizontal=True, vertical_alignment="center"):
            page.problem(f"Not applied yet. {held.fault}")
            st.button("Drop this change", key="drop_draft", on_click=_discard)


def _held() -> _Draft | None:
    held = session.scratch().get("draft")
    return held if held and held.key == session.dataset().key else None


def _discard() -> None:
    session.scratch().pop("draft", None)
