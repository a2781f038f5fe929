"""Groups of curves on a page: their chart, and the switch that makes size count."""

import streamlit as st

from explorer_core.data.curve_groups import CurveGroups
from explorer_core.data.kinds.curves import BY_FORM, BY_SIZE
from explorer_core.figures.curve_chart import curve_chart
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session
from explorer_core.ui.data import distance_controls
from explorer_core.ui.widgets import page


def show(result: Clustering, height: int = 440) -> None:
    dataset, names = session.dataset(), current.names(result)
    key = current.key_of(result), result.cost
    groups = session.remember("curves", key, lambda: CurveGroups.of(dataset, result.labels, result.k))
    page.chart(curve_chart(groups, names, height, legend=False), "curve-chart", names=names)
    with st.container(horizontal=True, vertical_alignment="center"):
        page.control(
            st.toggle,
            "Size counts",
            key="size-counts",
            value=not groups.by_form,
            on_change=lambda on: distance_controls.choose(BY_SIZE if on else BY_FORM),
            help="Off, a curve and its double are alike. On, the curves are compared as they are.",
        )
        page.caption(groups.caption)
