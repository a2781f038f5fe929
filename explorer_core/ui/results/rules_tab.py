"""The rules that tell the clusters apart, and their SQL."""

import math

import streamlit as st

from explorer_core.analysis.describe.rules import Rules, accuracy_text, usual_size
from explorer_core.analysis.describe.sql_rules import DIALECTS, rules_sql
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session
from explorer_core.ui.results import described
from explorer_core.ui.results.cards import badge, points
from explorer_core.ui.results.download_tab import download
from explorer_core.ui.widgets import page

_MOST_RULES = 20  # on offer, unless there are many clusters: more are not read


def rules(result: Clustering) -> None:
    if result.k == 1:
        page.notice("Rules tell clusters apart, so it takes at least two.")
        return
    found, most = described.description(result).rules, max(_MOST_RULES, 2 * usual_size(result.k))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        with st.container(gap="xxsmall"):
            page.subhead(found.sentence)
            page.caption(" ".join(found.notes))
        count = min(max(session.workspace().view_options.rule_count or usual_size(result.k), 2), most)
        page.setting(st.slider, "rule_count", "Rules, at most", 2, most, key="rule-count", value=count, width=260)
    with st.container(key="cards"):
        for j, name in enumerate(current.names(result)):
            _card(found, j, name)
    with page.fold("The same rules in SQL", "sql"):
        _sql(result, found)


def _sql(result: Clustering, found: Rules) -> None:
    dialect = session.workspace().view_options.dialect
    dialect = dialect if dialect in DIALECTS else "ansi"
    sql = described.once("sql", result, lambda: rules_sql(found, dialect), (found, dialect))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {name: each.title for name, each in DIALECTS.items()}
        page.setting(st.selectbox, "dialect", "Database", titles, value=dialect, format_func=titles.get, width=260)
        download("Rules (SQL)", lambda: sql, "rules.sql")
    page.caption(
        current.reworded(
            "It gives each row's cluster from 1, and NULL for a row that lacks a value which the clusters need."
        )
    )
    st.code(sql, language="sql", wrap_lines=True)


def _card(found: Rules, j: int, name: str) -> None:
    row = found.data.words.row
    with st.container(border=True, gap="xsmall", key=f"rules-{j + 1}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            badge(j)
            page.subhead(name)
        if math.isnan(found.accuracies[j]):
            page.caption(f"This cluster has no {row.many} that count.")
        elif not found.of(j):
            page.caption("No rule finds this cluster. Allow more rules.")
        else:
            page.caption(f"These rules find {accuracy_text(found.accuracies[j])} of its {row.many}{found.by_weight}.")
        for number, rule in enumerate(found.of(j)):
            right = accuracy_text(rule.precision) + found.by_weight
            covered = f"{row.count(rule.rows)}, of which {right} belong here"
            first, *rest = rule.texts or (rule.text,)
            points([f"{'Or if' if number else 'If'} {first}", *(f"and {text}" for text in rest)], "rule", covered)
