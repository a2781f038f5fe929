"""Results for places: the map, each depot's load and trips, and the share of the demand within each distance."""

import pandas as pd
import streamlit as st

from explorer_core.figures.maps import coverage_chart
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import fits
from explorer_core.ui.widgets import page

_ROW_HEIGHT = 28  # pixels
_HEADER_HEIGHT = 35
_MOST_UNSCROLLED = 15


def depots(result: Clustering) -> None:
    trips = fits.trips()
    assert trips
    lines = pd.DataFrame(trips.table(result, fits.names(result)))
    figures = {name: st.column_config.TextColumn(alignment="right") for name in lines.columns[2:]}
    height = _HEADER_HEIGHT + _ROW_HEIGHT * min(result.k, _MOST_UNSCROLLED)
    st.dataframe(lines, hide_index=True, height=height, row_height=_ROW_HEIGHT, column_config=figures, key="depots")
    left, right = st.columns(2)
    with left:
        picture = fits.picture(result.problem, result.steps[-1], height=300)
        page.chart(picture, "depots-map", trips.headline(result), names=fits.names(result))
        page.caption(fits.picture_sentence())
    with right:
        page.chart(
            coverage_chart(*trips.coverage(result), trips.unit, trips.whom, height=300), "coverage", trips.reach(result)
        )
        page.caption(trips.reach(result))
