"""The Cluster page's text: its headline, its legend, and the caption on what was clustered."""

import math

import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.coverage_wording import only_covered
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.data.partial_rows import with_placed
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session
from explorer_core.ui.widgets import page

_MOST_IN_A_COLUMN = 10  # a longer legend runs on in lines, and does not spell out "Cluster 11" beside the disc 11


def headline(reported: Clustering, by_hand: Clustering | None = None) -> str:
    """Return the sentence on the reported clustering or, if there are any, on the sites placed by hand."""
    wording = wording_of(current.display())
    if by_hand:
        return wording.start_headline(by_hand)
    key = current.key_of(reported), wording.unit, wording.display.site
    return session.remember("headline", key, lambda: wording.headline(reported))


def legend(result: Clustering) -> None:
    names = current.names(result)
    long = result.k > _MOST_IN_A_COLUMN
    if long:
        names = ["" if name == f"Cluster {j + 1}" else name for j, name in enumerate(names)]
    with st.container(key="long-legend" if long else "legend"):
        sizes = _sizes(with_placed(session.dataset(), result)[1])
        page.figures(list(zip(names, sizes, strict=True)), clusters=True, scrolls=long)
        if len(aside := result.outlier_rows):
            amount = _amount(result.problem.weights[aside].sum())
            page.figures([("✕ Set aside", f"{len(aside):,}" if result.problem.sample_weight is None else amount)])
    if unmatched := current.unmatched_names(result):
        page.caption(unmatched)


def _sizes(result: Clustering) -> list[str]:
    """Write each cluster's load, beside its capacity if it has one."""
    if result.problem.radius is not None:
        return list(map(_amount, only_covered(result).loads))
    if result.problem.sample_weight is None and result.problem.limits is None:
        return [f"{size:,}" for size in result.sizes]
    pairs = zip(result.loads, result.capacities, strict=True)
    return [_amount(load) + (f" / {_amount(most)}" if most < math.inf else "") for load, most in pairs]


def _amount(value: float) -> str:
    return f"{phrases.number(value / 1e6, 3)}M" if value >= 1e6 else phrases.number(value, 3)


def source(result: Clustering) -> None:
    """Show the caption on what was clustered, and how."""
    display = current.display()
    loads = [f"The figures beside the names add up {phrases.quoted(display.load_name)}."] if display.load_name else []
    if result.problem.radius is not None:
        loads = ["The figures beside the names are what each covers."]
    wording = wording_of(display)
    lead = wording.reworded("Rows that are alike are put together, by") if wording.says_spread else "The result:"
    page.caption(" ".join([lead, wording.source(result), *loads, *map(wording.reworded, result.notes)]))
