"""The fold in which the user names the rows, the sites and the columns, and chooses the total and the outcome."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.profiles import Profiles
from explorer_core.analysis.describe.total_shares import addable
from explorer_core.data.preparation_edits import for_outcome, without_outcome
from explorer_core.ui import current, session
from explorer_core.ui.data import draft
from explorer_core.ui.widgets import page

_MOST_OPTIONS = 500
_LONGEST_NOUN = 61  # a singular and a plural
_LONGEST_TITLE = 140


def show(profiles: Profiles) -> None:
    """Each field holds the words in use. Emptying a text brings back the suggestion."""
    row = profiles.row
    with st.popover("Your words", icon=":material/edit_note:", key="words"), st.container(width=680):
        left, right = st.columns(2)
        noun = row.many if phrases.Noun.of(row.many) == row else f"{row.one}/{row.many}"
        hint = "Give an irregular word as person/people."
        with left:
            _field(st.text_input, "rows_are", "The rows are", value=noun, max_chars=_LONGEST_NOUN, help=hint)
        if current.display().names_sites:
            with right:
                _sites()
        else:
            with right:
                _outcome(profiles)
            _total(profiles)
        _renaming(profiles)


def _field(widget: Callable[..., Any], name: str, *args: Any, **options: Any) -> None:
    page.setting(widget, name, *args, key=f"words-{name}", **options)


def _sites() -> None:
    display, hint = current.display(), "depots, or stores, clinics, …"
    _field(
        st.text_input, "sites_are", "The sites are", value=display.sites_are, placeholder=hint, max_chars=_LONGEST_NOUN
    )
    if units := display.dataset.kind.units:
        _field(st.segmented_control, "unit", "Show distances in", units, value=display.unit, required=True)


def _outcome(profiles: Profiles) -> None:
    data = session.dataset()
    chosen = data.words.outcome
    columns = [name for name in profiles.columns if name in data.table.columns][:_MOST_OPTIONS]
    titles = {"": "None"} | {name: data.words.title(name) for name in (*columns, chosen) if name}

    def choose(outcome: str) -> None:
        if (preparation := for_outcome(data, outcome)) != data.preparation:
            draft.propose(preparation, "describe_only")
        session.change(outcome=outcome)

    page.control(
        st.selectbox, "The outcome", titles, key="words-outcome", value=chosen, format_func=titles.get, on_change=choose
    )
    if held_out := without_outcome(data, chosen):
        hint = "The clusters are then a fair test of it."
        st.button("Cluster without it", key="hold-out", on_click=partial(session.set_choices, held_out), help=hint)


def _total(profiles: Profiles) -> None:
    words = session.dataset().words
    left, right = st.columns([2, 1])
    if columns := list(dict.fromkeys([*addable(profiles)[:_MOST_OPTIONS], *words.total])):
        chosen = list(words.total)
        with left:
            _field(st.multiselect, "total_columns", "Columns to add up", columns, value=chosen, format_func=words.title)
    if words.total:
        label = "Their sum is called"
        with right:
            _field(
                st.text_input, "total_is", label, value=words.total_name, max_chars=_LONGEST_NOUN, placeholder="spend"
            )


def _renaming(profiles: Profiles) -> None:
    data = session.dataset()
    used = {*(lines[0].variable.column for lines in profiles.columns.values()), data.preparation.weight}
    if not (columns := [name for name in data.table.columns if name in used][:_MOST_OPTIONS]):
        return

    def rename(column: str, text: str) -> None:
        renamed = dict(session.workspace().view_options.renamed) | {column: phrases.tidy(text)}
        session.change(renamed=tuple((name, text) for name, text in renamed.items() if text))

    left, right = st.columns(2)
    column = left.selectbox("Column", columns, key=f"words-column-{data.table.key}")
    with right:
        page.control(
            st.text_input,
            "Shown as",
            key=f"words-title-{data.table.position(column)}",
            value=data.words.title(column),
            on_change=partial(rename, column),
            max_chars=max(_LONGEST_TITLE, len(data.words.title(column))),
        )
