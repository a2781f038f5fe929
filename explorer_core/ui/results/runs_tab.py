"""Keep a run, and see which rows have moved since. Plans of depots also stand side by side."""

from functools import partial

import pandas as pd
import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.row_list import MAX_ROWS
from explorer_core.analysis.describe.row_moves import Moves
from explorer_core.figures.flow_chart import flow_chart
from explorer_core.figures.theme import numbered
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import unique_names
from explorer_core.ui import current, session
from explorer_core.ui.current import reworded
from explorer_core.ui.results import described
from explorer_core.ui.widgets import page
from explorer_core.workspace.kept_plans import compare_plans
from explorer_core.workspace.stored_runs import MOST_KEPT, KeptRun

_LONGEST_TITLE = 60


def keep(result: Clustering, title: str = "") -> bool:
    """Keep any clustering of the data in use. False if there is no room, since no kept run is ever pushed out."""
    kept = session.workspace().kept_runs
    if len(kept) >= MOST_KEPT:
        return False
    title = title.strip() or _usual_title(result)
    taken = {run.title for run in kept}
    titles = (title if number == 1 else f"{title} ({number})" for number in range(1, len(kept) + 2))
    session.change(kept_runs=(_as_run(result, next(each for each in titles if each not in taken)), *kept))
    return True


def runs(result: Clustering) -> None:
    kept = {run.title: run for run in session.workspace().kept_runs}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if kept:
            title = st.selectbox("Compare with", list(kept), width=280, key=f"run-{hash(tuple(kept))}")
            st.button("Remove", icon=":material/delete:", key="remove-run", on_click=_remove, args=(title,))
            st.space("stretch")
        name = f"run-title-{len(kept)}"
        usual = _usual_title(result)
        st.text_input("Name for this run", placeholder=usual, max_chars=_LONGEST_TITLE, width=240, key=name)
        st.button(
            "Keep this run",
            icon=":material/push_pin:",
            type="secondary" if kept else "primary",
            disabled=len(kept) >= MOST_KEPT,
            key="keep-run",
            on_click=partial(_keep_as_typed, result, name),
        )
    if len(kept) >= MOST_KEPT:
        page.caption(f"{MOST_KEPT} runs are the most that can be kept. Remove one to keep another.")
    if kept:
        _side_by_side(title, result)
        _compare(kept[title], result)
    elif current.display().names_sites:
        page.text("Keep this plan, then change the count, the costs or the sites. This tab will set them side by side.")
    else:
        page.text(
            reworded("Keep this run, then change k, the columns or the scaling. This tab will show which rows moved.")
        )


def _side_by_side(first: str, result: Clustering) -> None:
    if not current.display().names_sites:
        return
    work = session.workspace()
    plans = described.once(
        "plans", result, partial(compare_plans, work, session.dataset(), result, first), (work, first)
    )
    if plans:
        page.subhead(plans.sentence)
        page.table(pd.DataFrame(plans.rows, columns=[" ", *unique_names(plans.header[1:])]), "plans")
        page.notes(plans.notes)


def _compare(run: KeptRun, result: Clustering) -> None:
    present = _as_run(result, "Now")
    if not run.is_of_the_rows_of(present):
        page.notice(f"{phrases.quoted(run.title)} was made from other data, so it cannot be compared with this run.")
        return
    moves = described.once("moves", result, partial(run.moves_to, present), run.naming.labels)
    before, after = run.naming.names, present.naming.names
    with st.container(gap="xxsmall"):
        page.subhead(reworded(moves.sentence))
        hint = "" if len(moves.changed) else " Change k, the columns or the scaling, and come back."
        page.caption(run.changes_to(present) + hint)
    left, right = st.container(key="glance").columns([4, 3])
    with left:
        page.chart(flow_chart(moves, before, after, run.title), "flows", reworded(moves.sentence))
        page.caption(
            reworded("Clusters are paired so that as many rows as possible stay. Strong bands are rows that moved.")
        )
    if len(moves.changed):
        with right:
            st.dataframe(_listing(moves, before, after), hide_index=True, height=420, key="moved")
            if len(moves.changed) > MAX_ROWS:
                page.caption(f"The first {MAX_ROWS:,} of {len(moves.changed):,} rows.")


def _listing(moves: Moves, before: tuple[str, ...], after: tuple[str, ...]) -> pd.DataFrame:
    rows = moves.changed[:MAX_ROWS]
    sources, targets = ([*numbered(names), "Left out"] for names in (before, after))
    return pd.DataFrame(
        {
            "Row": session.dataset().names_of_rows(rows),
            "Was in": [sources[j] for j in moves.before[rows]],
            "Is now in": [targets[j] for j in moves.after[rows]],
        }
    )


def _as_run(result: Clustering, title: str) -> KeptRun:
    return KeptRun.of(title, session.spec(), session.dataset(), result, current.names(result))


def _usual_title(result: Clustering) -> str:
    if (display := current.display()).names_sites:
        return display.site.count(result.k)
    return f"k = {result.k}, {phrases.count(len(session.dataset().transform.columns), 'column')}"


def _keep_as_typed(result: Clustering, key: str) -> None:
    keep(result, session.widget_value(key, ""))


def _remove(title: str) -> None:
    session.change(kept_runs=tuple(run for run in session.workspace().kept_runs if run.title != title))
