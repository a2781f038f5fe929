"""A clustering as a full-size Plotly figure with axes, a legend and a caption, and the layout that suits it."""

import textwrap
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from explorer_core.data.curve_groups import CurveGroups
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.figures.curve_chart import curve_chart
from explorer_core.figures.scatter import step_figure, with_closures
from explorer_core.figures.theme import escape, numbered, short, ticks_in_units
from explorer_core.geometry import neighbour_view
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.place_view import view_of_places
from explorer_core.geometry.plane_view import PlaneLayout, sample_rows, view_of
from explorer_core.palette import MUTED, colour
from explorer_core.problem.clustering import Clustering
from explorer_core.runtime.resumable import finish

MAX_POINTS = 2_000
_HEIGHT = 540
_MOST_IN_LEGEND = 20
_CAPTION_WIDTH = 105  # characters that fit the report's page


def direct_layout(display: PlaceDisplay) -> Layout:
    """Lay out at most MAX_POINTS rows: places on a map, and others on their two columns or their principal plane."""
    dataset = display.dataset
    rows = sample_rows(len(dataset.rows), MAX_POINTS)
    if dataset.kind.picture == "places":
        if dataset.weights is not None:
            rows = rows[np.argsort(-dataset.weights[rows], kind="stable")]  # small dots on top
        return view_of_places(display, rows)
    return PlaneLayout.of(dataset.drawn, view_of(dataset.drawn, dataset.titles), rows)


def usual_layout(display: PlaceDisplay, neighbours: Layout | None = None) -> Layout:
    """Return the direct layout or, where that hides most of the variance, the neighbour view, computed if not given."""
    layout = direct_layout(display)
    if isinstance(layout, PlaneLayout) and neighbour_view.is_better(display.dataset, layout.view):
        return neighbours or finish(neighbour_view.viewing(display.dataset.drawn))
    return layout


def result_figure(display: PlaceDisplay, clustering: Clustering, names: Sequence[str]) -> go.Figure:
    """Plot a clustering of the display's dataset. `names` are the clusters'; pointing at a dot names its row."""
    if display.dataset.kind.picture == "curves":
        return curve_chart(CurveGroups.of(display.dataset, clustering.labels, clustering.k), names, _HEIGHT)
    dataset, layout = display.dataset, usual_layout(display)
    fig = labelled_figure(layout, clustering, names, dataset.metric.preparation)
    clusters = [*map(short, numbered(names)), "Set aside"]  # the last is for the label −1
    rows = zip(dataset.row_names(layout.rows), clustering.labels[layout.rows], strict=True)
    hovers = [f"{short(row)}<br>{clusters[j]}" for row, j in rows]
    fig.data[len(layout.outlines)].update(hovertext=hovers, hoverinfo="text")  # the dots, which follow the map
    fig = with_closures(fig, layout, display.costs, clustering)
    return in_units(fig.update_layout(hovermode="closest"), dataset)


def labelled_figure(layout: Layout, clustering: Clustering, names: Sequence[str], note: str = "") -> go.Figure:
    """Plot a clustering in a layout, with titled axes, a legend of its `names`, and a caption that ends in `note`."""
    fig = step_figure(layout, clustering.problem, clustering.steps[-1], _HEIGHT)
    for j, name in enumerate(numbered(names) if clustering.k <= _MOST_IN_LEGEND else []):
        fig.add_scatter(x=[None], y=[None], mode="markers", marker={"color": colour(j), "size": 10}, name=short(name))
    if len(clustering.outlier_rows):
        fig.add_scatter(x=[None], y=[None], mode="markers", marker={"color": MUTED, "symbol": "x"}, name="Set aside")
    for axis, title in zip((fig.layout.xaxis, fig.layout.yaxis), layout.axes, strict=True):
        axis.update(visible=bool(title), showgrid=False, showline=True, linecolor=MUTED, constrain="domain")
        axis.update(title={"text": short(title, 70), "font_size": 14, "standoff": 6})
    lines = textwrap.wrap(f"{layout.caption(len(clustering.labels))} {note}".strip(), _CAPTION_WIDTH)
    return fig.update_layout(
        title={"text": "<br>".join(map(escape, lines)), "font_size": 12, "x": 0, "xref": "paper"},
        margin={"l": 8, "r": 8, "t": 24 + 18 * len(lines), "b": 8},
        dragmode="zoom",
        showlegend=True,
        legend={"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "itemclick": False, "itemdoubleclick": False},
    )


def in_units(fig: go.Figure, data: Dataset) -> go.Figure:
    """Where the axes show scaled columns, write the user's units at their ticks. The picture keeps its shape."""
    for i, (places, texts) in enumerate(ticks_in_units(data)):
        if not np.array_equal(data.X[:, i], data.values[:, i]):
            fig.layout["yaxis" if i else "xaxis"].update(tickvals=places, ticktext=texts)
    return fig
