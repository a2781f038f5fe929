"""Results in detail: distributions, the rows and their silhouettes, and a comparison with a category."""

from functools import partial

import streamlit as st

from explorer_core.analysis.describe import row_list
from explorer_core.analysis.describe.cross_table import comparable, compare
from explorer_core.export.csv_file import silhouettes_csv
from explorer_core.figures.profile_charts import BOX, cross_heatmap, distribution, silhouette_plot
from explorer_core.figures.theme import numbered
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.trimming import OUTLIER
from explorer_core.ui import current, session
from explorer_core.ui.choose_k.group_count import survey_so_far
from explorer_core.ui.cluster.rival_view import doubtful_rows
from explorer_core.ui.results import described
from explorer_core.ui.results.download_tab import download
from explorer_core.ui.widgets import page

_MOST_CHARTS = 12
_MOST_OPTIONS = 500


def empty_tabs(result: Clustering) -> list[str]:
    """Return the titles of the tabs for which this table has no columns, whatever the clusters."""
    data = session.dataset()
    has_content = {
        "Distributions": described.description(result).profiles.numbers,
        "Compare": session.remember("comparable", data.key, lambda: comparable(data)),
    }
    return [title for title, content in has_content.items() if not content]


def distributions(result: Clustering) -> None:
    data, names = session.dataset(), current.names(result)
    profiles = described.description(result).profiles
    columns = list(profiles.numbers)[:_MOST_OPTIONS]
    chosen = st.multiselect(
        "Columns, from the one on which the clusters differ most",
        columns,
        columns[:4],
        format_func=data.words.title,
        max_selections=_MOST_CHARTS,
        key=f"distributed-{current.key_of(result)}",
    )
    with st.container(key="distributions"):
        for name in chosen:
            measure = partial(profiles.quantiles, profiles.numbers[name].variable, BOX)
            five = described.once("quantiles", result, measure, name, _MOST_CHARTS)[: result.k]
            title = data.words.title(name)
            log = name in data.features and data.features[name].log == "log"
            page.chart(distribution(five, title, names, log), f"distribution-{data.table.position(name)}", title)
    page.caption(
        current.reworded(
            "A box holds the middle half of a cluster's rows, and its whiskers the middle 90%. All rows count."
        )
    )


def _silhouettes(result: Clustering) -> None:
    data, silhouette = session.dataset(), described.description(result).silhouettes
    if silhouette is None or current.display().story == "depots":  # places are served, however they are grouped
        return
    page.subhead(current.reworded("Silhouettes: how clearly each row belongs"))
    survey, rivals = survey_so_far(), current.agreement_so_far(result)
    like_noise = bool(survey and survey.advice and survey.advice.like_noise)
    sentence = current.reworded(silhouette.sentence(like_noise, bool(rivals and rivals.status == "refuted")))
    page.text(sentence)
    plot = silhouette_plot(silhouette, result.labels, data.row_names(silhouette.positions), current.names(result))
    page.chart(plot, "silhouettes", sentence)
    with st.container(horizontal=True, vertical_alignment="center"):
        page.caption(
            current.reworded(
                "Each cluster's rows, from the best fitting to the worst."
                " A row below 0 is nearer, on average, to the rows of another cluster."
            )
        )
        download("Silhouettes (CSV)", partial(silhouettes_csv, data, result, silhouette), "silhouettes.csv")


def table(result: Clustering) -> None:
    data, names, examples = session.dataset(), current.names(result), described.description(result).examples
    options = dict(enumerate(numbered(names))) | ({row_list.LEFT_OUT: "Left out"} if len(data.left_out) else {})
    options |= {OUTLIER: "Set aside"} if len(result.outlier_rows) else {}
    with st.container(horizontal=True):
        key = f"filter-{current.key_of(result)}"
        clusters = st.multiselect("Clusters", options, format_func=options.__getitem__, placeholder="All", key=key)
        text = st.text_input("Search", placeholder="Text in any cell", icon=":material/search:", key="search").strip()
        order = st.selectbox("Order", row_list.ORDERS, key="order")
    found = session.remember("search", text, lambda: row_list.search(data.table, text)) if text else None
    doubtful = doubtful_rows(result)
    shown, matching = row_list.select(data, result, examples, clusters, found, order)
    unit = session.workspace().view_options.unit
    listing = row_list.listing(
        data, result, names, examples, described.description(result).silhouettes, shown, doubtful, unit
    )
    formats = {"Silhouette": st.column_config.NumberColumn(format="%.2f")}
    st.dataframe(listing, hide_index=True, height=430, column_config=formats, placeholder="", key="rows")
    counted = f"{matching:,} of {data.words.row.count(data.table.n_rows)}."
    cut = f" The first {len(shown):,} are shown; the downloads have all." if matching > len(shown) else ""
    wide = (
        f" The table stops at {row_list.MAX_COLUMNS} columns." if len(data.table.columns) > row_list.MAX_COLUMNS else ""
    )
    page.caption(counted + cut + wide)
    _silhouettes(result)


def comparison(result: Clustering) -> None:
    data = session.dataset()
    column = st.selectbox(
        "Compare with", comparable(data), format_func=data.words.title, width=320, key=f"compare-{data.table.key}"
    )
    found = described.once("comparison", result, lambda: compare(data, result, column), column)
    page.text(found.sentence)
    if found.index is not None:
        page.chart(cross_heatmap(found, current.names(result)), "cross-table", found.sentence)
    page.caption(" ".join(["The index is 1 for the same groups, and near 0 for any others.", *found.notes]))
