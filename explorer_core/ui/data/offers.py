"""The Data page's data quality warnings, each with a button that applies its remedy and one that undoes it."""

from dataclasses import dataclass

import streamlit as st

from explorer_core import phrases
from explorer_core.data.dataset import Dataset
from explorer_core.data.missing_codes import codes_by_column
from explorer_core.data.oddities import Oddity
from explorer_core.readers.table import number_text
from explorer_core.spec import Preparation
from explorer_core.ui import session
from explorer_core.ui.data.column_controls import choose, take
from explorer_core.ui.widgets import page


@dataclass(frozen=True)
class _Taken:
    """A remedy that was applied, the Preparation before it, and the key of the dataset that it led to."""

    remedy: str
    before: Preparation
    key: str


def gravest(dataset: Dataset) -> None:
    """Show the gravest urgent warning, such as a −999 that could decide the clusters, with its remedy."""
    if urgent := [kind for kind, oddity in dataset.oddities.items() if oddity.urgent]:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(dataset.oddities[urgent[0]].doubt)
            remedy(dataset.oddities[urgent[0]], f"remedy_{urgent[0]}")


def found_codes(dataset: Dataset) -> None:
    """Say which numbers in the clustered columns count as missing unasked, with the way back."""
    given = dataset.preparation.column_codes
    pairs = [pair for pair in codes_by_column(dataset.preparation, dataset.table) if pair not in given]
    if found := [(name, code) for name, code in pairs if name in dataset.features]:
        codes = phrases.joined([*dict.fromkeys(number_text(code) for _, code in found)])
        columns = phrases.listed([*dict.fromkeys(name for name, _ in found)], 4)
        with st.container(horizontal=True, vertical_alignment="center"):
            page.text(f"Counted as a code for “missing”: {codes} in {columns}.")
            st.button("Use as a number", key="keep_codes", on_click=choose, kwargs={"keep_codes": True})


def remedy(oddity: Oddity, key: str) -> None:
    st.button(oddity.remedy, key=key, on_click=_apply, args=(oddity,))


def undo(dataset: Dataset) -> None:
    """Show a button that undoes the latest remedy, until something else changes."""
    taken = session.scratch().get("remedy")
    if taken and taken.key == dataset.key:
        label = f"Undo “{taken.remedy}”"
        st.button(
            label, key="undo_remedy", icon=":material/undo:", type="tertiary", on_click=take, args=(taken.before,)
        )


def _apply(oddity: Oddity) -> None:
    before = session.spec().preparation
    choose(**oddity.changes)
    if session.spec().preparation != before:
        session.scratch()["remedy"] = _Taken(oddity.remedy, before, session.dataset().key)
