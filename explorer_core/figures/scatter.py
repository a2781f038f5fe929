"""Points coloured by cluster, for the small pictures beside a page's main one."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from explorer_core.arrays import Array, Ints
from explorer_core.figures.theme import equal_axes, figure
from explorer_core.geometry.plane_view import View, sample_rows
from explorer_core.palette import MUTED, colour, ink

MAX_SHOWN = 1_500


def scatter(X: Array, labels: Ints, view: View, sites: Array | None = None, height: int = 220) -> go.Figure:
    """At most MAX_SHOWN of the points, without axes, and numbered sites. One column is spread out vertically."""
    rows = sample_rows(len(X), MAX_SHOWN)
    xy, labels, flat = view.project(X[rows]), labels[rows], X.shape[1] == 1
    if flat:
        xy[:, 1] = np.random.default_rng(0).uniform(-1, 1, len(xy))
    size = 6 if len(xy) <= 400 else 4
    fig = figure(height=height, showlegend=False, hovermode=False, dragmode=False, margin=dict.fromkeys("lrtb", 4))
    for j in np.unique(labels):
        x, y = xy[labels == j].T
        fig.add_scatter(x=x, y=y, mode="markers", marker={"color": colour(j), "size": size, "opacity": 0.8})
    if sites is not None:
        fig.add_trace(site_markers(view.project(sites)))
    if len(rows) < len(X):
        note = f"{len(rows):,} of {len(X):,} points"
        fig.add_annotation(text=note, xref="paper", yref="paper", x=1, y=0, showarrow=False, font={"size": 11})
    fig.update_xaxes(visible=False).update_yaxes(visible=False)
    return fig if flat else equal_axes(fig)


def cluster_colours(k: int) -> dict[str, Any]:
    """For a marker whose `color` holds labels."""
    bands = [((j + side) / k, colour(j)) for j in range(k) for side in (0, 1)]
    return {"colorscale": bands, "cmin": -0.5, "cmax": k - 0.5}


def linked(X: Array, links: Array, view: View, height: int) -> go.Figure:
    """Grey points, with a line for each entry of the symmetric `links` (n, n) that is not 0."""
    fig = scatter(X, np.zeros(len(X), dtype=np.intp), view, height=height).update_traces(
        marker_color=MUTED, marker_size=3
    )
    ends = np.column_stack([fig.data[0].x, fig.data[0].y])[np.argwhere(np.triu(links))]
    x, y = np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
    return fig.add_scatter(x=x, y=y, mode="lines", line={"color": MUTED, "width": 0.5}, opacity=0.6)


def site_markers(xy: Array, size: int = 20) -> go.Scatter:
    """Sites (k, 2) as the stage draws them: a disc in the cluster's colour that carries its number."""
    return go.Scatter(
        x=xy[:, 0],
        y=xy[:, 1],
        mode="markers+text",
        text=[str(j + 1) for j in range(len(xy))],
        textfont={"color": [ink(j) for j in range(len(xy))], "size": round(0.62 * size), "weight": "bold"},
        marker={"color": [colour(j) for j in range(len(xy))], "size": size, "line": {"color": "#22262E", "width": 1.5}},
        hoverinfo="skip",
        showlegend=False,
    )
