"""The charts that describe clusters: profiles, distributions, silhouettes and a cross table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from explorer_core.arrays import Array, Ints
from explorer_core.figures.labels import cluster_ticks, numbered, short
from explorer_core.figures.theme import escape, figure
from explorer_core.palette import COST, DIVERGING, SEQUENTIAL, colour

if TYPE_CHECKING:
    from explorer_core.analysis.describe.comparison import Comparison
    from explorer_core.analysis.describe.lines import Line
    from explorer_core.analysis.describe.profiles import Profiles
    from explorer_core.analysis.silhouette import Silhouettes

REACH = 2.5  # standard deviations from the average at which a profile's colour is full
BOX = (0.05, 0.25, 0.5, 0.75, 0.95)  # the quantiles that a box and its whiskers show
_MOST_WRITTEN = 14  # cells across that still have room for their numbers
# Each hue fades to nothing by itself: blended with grey it would turn muddy. Text stays legible on the fullest.
_TINTS = [
    (place, "rgba({},{},{},{})".format(*hex_to_rgb(DIVERGING[end][1]), opacity))
    for place, end, opacity in ((0, 0, 0.85), (0.5, 0, 0), (0.5, -1, 0), (1, -1, 0.85))
]


def profile_heatmap(
    profiles: "Profiles", lines: Sequence["Line"], names: Sequence[str], medians: bool = False
) -> go.Figure:
    """Each cluster's means and rates, coloured by how far they lie from those of all rows."""
    text = [profiles.cells(line, medians) for line in lines]
    deviations = np.array([[*line.deviations, 0] for line in lines])
    key = {"tickvals": [-2, 0, 2], "ticktext": ["Low", "Average", "High"], "thickness": 10, "outlinewidth": 0}
    looks = {"colorscale": _TINTS, "zmin": -REACH, "zmax": REACH, "colorbar": key}
    hover = "%{text}, or %{z:+.2f} standard deviations"
    return _grid(deviations, text, [line.label for line in lines], names, "All rows", hover, looks)


def cross_heatmap(comparison: "Comparison", names: Sequence[str]) -> go.Figure:
    """Counts, coloured by their share of each value's rows."""
    totals = comparison.counts.sum(axis=1, keepdims=True)
    text = [[f"{count:,}" for count in line] for line in np.hstack([comparison.counts, totals])]
    shares = np.hstack([comparison.counts / totals, np.zeros_like(totals)])
    looks = {"colorscale": SEQUENTIAL, "zmin": 0, "zmax": 1.7, "showscale": False}  # short of full: text stays legible
    return _grid(shares, text, comparison.levels, names, "Total", "Rows: %{text}", looks)


def distribution(percentiles: Array, column: str, names: Sequence[str], log: bool = False) -> go.Figure:
    """A box for each cluster, from its five `percentiles` (k, 5)."""
    fig = figure(height=min(90 + 34 * len(names), 200 + 16 * len(names)), x=column, showlegend=False)
    for j, five in enumerate(percentiles.tolist()):
        box = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), ([value] for value in five), strict=True))
        fig.add_box(y=[j], orientation="h", marker_color=colour(j), width=0.6, hoverinfo="x", **box)
    fig.update_xaxes(type="log" if log else "linear", showgrid=True, exponentformat="none", separatethousands=True)
    return fig.update_yaxes(range=[len(names) - 0.5, -0.5], **cluster_ticks(names))


def silhouette_plot(
    silhouette: "Silhouettes", labels: Ints, rows: Sequence[str], names: Sequence[str], height: int = 420
) -> go.Figure:
    """Each cluster's silhouettes from high to low. `labels` are of all points, `rows` name those that were measured."""
    fig = figure(height=height, y="Silhouette", showlegend=len(names) <= 12)
    own, space = labels[silhouette.positions], max(0.3, len(rows) / 100)
    start, middles = 0.0, []
    for j, name in enumerate(numbered(names)):
        order = np.flatnonzero(own == j)[np.argsort(-silhouette.values[own == j], kind="stable")]
        # Each value holds for one step to its right, so the last is repeated to close the shape.
        drawn = np.append(order, order[-1:])
        fig.add_scatter(
            x=(start + np.arange(len(drawn))).tolist(),
            y=silhouette.values[drawn].tolist(),
            text=[escape(rows[i]) for i in drawn.tolist()],
            name=short(name),
            mode="lines",
            line={"shape": "hv", "width": 0, "color": colour(j)},
            fill="tozeroy",
            fillcolor=colour(j),
            hovertemplate=f"%{{text}}: %{{y:.5f}}<extra>{short(name)}</extra>",
        )
        middles.append(start + len(order) / 2)
        start += len(order) + space
    mean = {"text": "mean", "x": 1, "xanchor": "left"}
    fig.add_hline(silhouette.mean, line={"color": COST, "dash": "dash", "width": 1.5}, annotation=mean)
    fig.update_layout(margin_r=48, hovermode="x", legend={"traceorder": "normal", "font_size": 12})
    fig.update_xaxes(tickvals=middles, ticktext=[str(j + 1) for j in range(len(names))], tickangle=0, showgrid=False)
    return fig.update_yaxes(range=[min(0, silhouette.values.min()) - 0.02, 1.02])


def _grid(
    z: Array,
    text: list[list[str]],
    lines: Sequence[str],
    names: Sequence[str],
    last: str,
    hover: str,
    looks: dict[str, Any],
) -> go.Figure:
    """A column for each cluster and a `last` one. The axes are numeric, as Plotly merges categories of equal name."""
    cells = go.Heatmap(
        z=z.tolist(),
        text=[[escape(cell) for cell in line] for line in text],
        texttemplate="%{text}" if z.shape[1] <= _MOST_WRITTEN else None,
        textfont={"size": 15} if z.shape[1] <= 6 else None,  # otherwise Plotly fits it to the cells
        hovertemplate=f"{hover}<extra></extra>",
        xgap=2,
        ygap=2,
        **looks,
    )
    fig = figure([cells], height=50 + max(min(110 * len(lines), 260), 24 * len(lines)), dragmode=False)
    ticks, size = cluster_ticks(names), 14 if len(names) <= 6 else 12
    fig.update_layout(xaxis_tickfont_size=size, yaxis_tickfont_size=size)
    fig.update_xaxes(ticks, side="top", tickvals=list(range(len(names) + 1)), ticktext=[*ticks["ticktext"], last])
    down = {"tickvals": list(range(len(lines))), "ticktext": [short(line) for line in lines]}
    return fig.update_yaxes(down, autorange="reversed", showgrid=False)
