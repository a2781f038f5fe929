"""Plotly scatter plots of rows coloured by cluster, with numbered sites and no axes."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from explorer_core.arrays import Array, Ints
from explorer_core.data.site_costs import SiteCosts
from explorer_core.figures.theme import figure
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.plane_view import PlaneLayout, View, sample_rows
from explorer_core.geometry.reach_circles import in_frame, reach_circles, shown_labels
from explorer_core.palette import MUTED, TEXT, colour, ink
from explorer_core.problem.clustering import Clustering, Step
from explorer_core.problem.problem import Problem
from explorer_core.problem.trimming import OUTLIER

_MOST_POINTS = 1_500
_CROSS, _CROSS_SIZE = 4, 9  # Plotly's number for the symbol "x", and pixels
_WIDEST = 2.5  # times its height: a chart across the whole page
_MAP_STYLES: dict[str, dict[str, Any]] = {
    "shores": {"fill": "toself", "fillcolor": "rgba(138,143,152,0.12)", "line": {"color": MUTED, "width": 0.6}},
    "states": {"line": {"color": MUTED, "width": 0.5}, "opacity": 0.4},
    "borders": {"line": {"color": MUTED, "width": 0.8}},
}


def step_figure(layout: Layout, problem: Problem, step: Step, height: int) -> go.Figure:
    """Plot one step of a run: the map if there is one, and then the three `step_traces`."""
    box = _box_around(np.vstack([layout.xy[in_frame(layout, problem, step)], layout.sites(problem, step)]))
    base = [_lines([layout.outlines[layer]], **style) for layer, style in _MAP_STYLES.items() if layout.outlines]
    dots, borders, sites = step_traces(layout, problem, step, box)
    sizes = dots.marker.size if problem.outliers else 2 * layout.dot_radii(problem).astype(np.float32)
    dots.update(_dots(layout.xy, problem.k, sizes, first=OUTLIER if problem.outliers or problem.radius else 0))
    return _bare([*base, dots, borders, sites], height).update_layout(xaxis_range=box[::2], yaxis_range=box[1::2])


def with_closures(fig: go.Figure, layout: Layout, costs: SiteCosts, result: Clustering) -> go.Figure:
    """Mark a `step_figure` of a plan whose existing sites may close: a square for each, crossed out if it does."""
    if not costs.may_close:
        return fig
    symbols = ["circle" if origin < 0 else "square" for origin in costs.origins(result)]
    fig.update_traces(marker_symbol=symbols, zorder=1, selector={"mode": "markers+text"})
    x, y = closed_positions(layout, costs, result).T
    cross = {"symbol": "square-x", "size": 14, "color": "white", "line": {"color": "black", "width": 1.5}}
    return fig.add_scatter(x=x, y=y, mode="markers", marker=cross, hoverinfo="skip", showlegend=False)


def closed_positions(layout: Layout, costs: SiteCosts, result: Clustering) -> Array:
    """Return where the sites that a plan closes are drawn, (m, 2)."""
    closed = costs.closed_sites(result)
    return layout.sites(result.problem, Step(closed.points, 0.0, "start")) if closed else np.empty((0, 2))


def step_traces(layout: Layout, problem: Problem, step: Step, box: Array) -> list[go.Scatter]:
    """Return what changes from step to step within box = [x0, y0, x1, y1]: the dots' colours, borders and sites."""
    beyond = max(0, _WIDEST * (box[3] - box[1]) - (box[2] - box[0])) / 2  # a wide chart shows more than the box
    borders = [piece for circle in reach_circles(layout, problem, step) for piece in circle]
    borders = borders or layout.cell_borders(problem, step, box + np.array([-beyond, 0, beyond, 0]))
    labels = shown_labels(problem, step, layout.rows).astype(np.int16)
    marker: dict[str, Any] = {"color": labels}
    if problem.outliers:
        sizes = np.maximum(2 * layout.dot_radii(problem), _CROSS_SIZE * (labels == OUTLIER)).astype(np.float32)
        marker |= {"symbol": np.where(labels == OUTLIER, _CROSS, 0), "size": sizes}
    return [
        go.Scatter(marker=marker),
        _lines(borders, line={"color": MUTED, "width": 1.2}),
        _site_markers(layout.sites(problem, step), problem.fixed_count),
    ]


def scatter(X: Array, labels: Ints, view: View, sites: Array | None = None, height: int = 220) -> go.Figure:
    """Plot points (n, d) with any labels (n,), and perhaps sites (k, d), on a plane. Many points are sampled."""
    layout = PlaneLayout.of(X, view, sample_rows(len(X), _MOST_POINTS))
    dots = go.Scatter(
        _dots(layout.xy, labels.max() + 1, 6 if len(X) <= 400 else 4, min(0, labels.min())),
        marker_color=labels[layout.rows],
    )
    fig = _bare([dots] if sites is None else [dots, _site_markers(view.project(sites))], height)
    if len(X) > _MOST_POINTS:
        note = f"{_MOST_POINTS:,} of {len(X):,} points"
        fig.add_annotation(text=note, xref="paper", yref="paper", x=1, y=0, showarrow=False, font={"size": 11})
    return fig


def graph_figure(X: Array, links: Array, view: View, height: int) -> go.Figure:
    """Plot grey points (n, d) on a plane, with a line for each entry of the symmetric `links` (n, n) that is not 0."""
    xy = PlaneLayout.of(X, view, np.arange(len(X))).xy
    dots = go.Scatter(x=xy[:, 0], y=xy[:, 1], mode="markers", marker={"color": MUTED, "size": 3})
    edges = list(xy[np.argwhere(np.triu(links))])
    return _bare([dots, _lines(edges, line={"color": MUTED, "width": 0.5}, opacity=0.6)], height)


def _bare(traces: list[go.Scatter], height: int) -> go.Figure:
    """Make a figure of one scale both ways, with no axes, legend or hover."""
    fig = figure(traces, height=height, hovermode=False, dragmode=False, margin=dict.fromkeys("lrtb", 4))
    fig.update_xaxes(visible=False).update_yaxes(visible=False, scaleanchor="x", scaleratio=1)
    return fig.update_traces(showlegend=False)


def _box_around(xy: Array) -> Array:
    """Return [x0, y0, x1, y1] around the points, never much thinner one way than the other."""
    extent = np.ptp(xy, axis=0)
    middle = xy.min(axis=0) + extent / 2
    half = 0.54 * np.maximum(extent, extent.max() / 3 or 1)
    return np.concatenate([middle - half, middle + half])


def _dots(xy: Array, k: int, size: Array | int, first: int = 0) -> dict[str, Any]:
    """Return the properties of a trace of points (m, 2) whose marker's `color` will hold their labels, from `first`."""
    bands = [((j - first + side) / (k - first), colour(j)) for j in range(first, k) for side in (0, 1)]
    marker = {"colorscale": bands, "cmin": first - 0.5, "cmax": k - 0.5, "size": size, "opacity": 0.8, "line_width": 0}
    return {"x": xy[:, 0], "y": xy[:, 1], "mode": "markers", "marker": marker}


def _lines(lines: list[Array], **style: Any) -> go.Scatter:
    """Make one trace of several lines, each (m, 2)."""
    x, y = np.vstack([np.empty((0, 2)), *(part for line in lines for part in (line, [np.nan, np.nan]))]).T
    return go.Scatter(x=x, y=y, mode="lines", hoverinfo="skip", **style)


def _site_markers(xy: Array, fixed_count: int = 0) -> go.Scatter:
    """Draw sites (k, 2) as the stage does: numbered discs in the clusters' colours, and squares for fixed sites."""
    clusters = range(len(xy))
    return go.Scatter(
        x=xy[:, 0],
        y=xy[:, 1],
        mode="markers+text",
        text=[str(j + 1) for j in clusters],
        textfont={"color": [ink(j) for j in clusters], "size": 12, "weight": "bold"},
        marker={"color": [colour(j) for j in clusters], "size": 20, "line": {"color": TEXT, "width": 1.5}},
        marker_symbol=["square" if j < fixed_count else "circle" for j in clusters],
        hoverinfo="skip",
    )
