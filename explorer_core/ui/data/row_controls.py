"""The Data page's controls for leaving rows out: rules that the others meet, and rows chosen one by one."""

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.arrays import Ints
from explorer_core.data.columns import label_column
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds.set_up import AS_PLAIN_TABLE, Question
from explorer_core.data.row_filters import MAX_LENGTH
from explorer_core.errors import InputError
from explorer_core.ui import session
from explorer_core.ui.data import draft, side_effects
from explorer_core.ui.data.column_controls import choose
from explorer_core.ui.widgets import page
from explorer_core.workspace.carry_over import with_rules

_MOST_OFFERED = 5_000  # rows, to pick those to leave out from
_MOST_LISTED = 100  # rows left out, in that box
_RULES_HELP = (
    "A column, one of `=` `!=` `<` `<=` `>` `>=`, and a value: `age >= 18`, `region = North|South`, "
    "`joined < 2024-03`. With no value, `email !=` keeps those that have one. Every rule must be met."
)


def controls(dataset: Dataset) -> None:
    """Show the rules for rows beside the rows that were left out one by one."""
    rules, rows = st.columns(2)
    with rules:
        _rules(dataset)
    with rows:
        _row_picker(dataset)


def _rules(dataset: Dataset) -> None:
    scratch = session.scratch()
    page.control(
        st.text_input,
        "Keep only those where",
        key=f"where-{scratch.get('rules added', 0)}",  # an empty box follows each rule that is taken
        value=scratch.get("rule refused", ("",))[0],
        on_change=_add_rule,
        placeholder=_example(dataset),
        max_chars=MAX_LENGTH,
        help=_RULES_HELP,
    )
    text, error = scratch.get("rule refused", ("", None))
    if error:
        page.problem(error)
    if isinstance(error, Question):
        with st.container(horizontal=True):
            for label in [label for label in error.answers if label != AS_PLAIN_TABLE]:
                st.button(label, key=f"rule-answer-{label}", on_click=_answer, args=(text, error.answers[label]))
    where = dataset.preparation.where
    with st.container(horizontal=True, gap="xsmall"):
        for i, rule in enumerate(where):
            others = (*where[:i], *where[i + 1 :])
            label, icon = page.literal(phrases.label(rule)), ":material/close:"
            st.button(label, f"drop-rule-{i}", "Drop this rule", on_click=_set_rules, args=(others,), icon=icon)


def _example(dataset: Dataset) -> str:
    """Return a rule that this table would take, as a hint."""
    for j, feature in enumerate(dataset.transform.features[:1]):
        if feature.is_number and not dataset.preparation.text:
            middle = float(np.median(dataset.values[:1000, j]))
            return f"{phrases.label(feature.column, 30)} >= {phrases.number(middle, 2).replace(',', '')}"
    return "column = value"


def _add_rule(text: str) -> None:
    scratch = session.scratch()
    scratch.pop("rule refused", None)
    if rule := phrases.tidy(text):
        _set_rules(tuple(dict.fromkeys([*session.spec().preparation.where, rule])), text)


def _answer(text: str, changes: dict[str, object]) -> None:
    choose(**changes)
    _add_rule(text)


def _set_rules(where: tuple[str, ...], typed: str = "") -> None:
    scratch = session.scratch()
    try:
        with side_effects.announced(asked=("where",)):
            session.edit(with_rules(session.workspace(), session.dataset(), where)[0])
    except InputError as error:
        scratch["rule refused"] = typed, error
    else:
        scratch.pop("rule refused", None)
        scratch["rules added"] = scratch.get("rules added", 0) + 1
        draft.retry()


def _row_picker(dataset: Dataset) -> None:
    """Show the box for leaving out rows. In a long table only the extreme rows are on offer."""
    table, left = dataset.table, dataset.preparation.leave_out
    if len(left) > _MOST_LISTED:
        page.text(f"You left out {dataset.words.row.count(len(left))} yourself.")
        st.button("Bring them all back", key="bring_back", on_click=choose, kwargs={"leave_out": ()})
        return
    if table.n_rows <= _MOST_OFFERED:
        offered: Ints = np.flatnonzero(table.is_data)
    else:
        offered = dataset.rows[dataset.inspection.extreme[:_MOST_OFFERED, 0]]
    rows = np.union1d(offered, left).astype(np.int64)
    column = label_column(table)
    names = dict(zip(rows.tolist(), table.text(column, rows), strict=True)) if column else {}
    page.control(
        st.multiselect,
        "Leave some out yourself",
        rows.tolist(),
        key="leave_out",
        value=list(left),
        on_change=lambda chosen: choose(leave_out=tuple(chosen)),
        format_func=lambda row: f"Row {row + 1}: {names[row][:60]}" if names.get(row) else f"Row {row + 1}",
        placeholder="Type a name or a row number",
    )
