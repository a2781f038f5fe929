"""Charts of the curse of dimensionality: a Voronoi diagram's size, and a k-d tree's work and speed, by dimension."""

from collections.abc import Sequence

import plotly.graph_objects as go

from explorer_core.figures.theme import figure
from explorer_core.lessons.dimensionality import Measure
from explorer_core.palette import BOUND, COST


def diagram_sizes(measures: Sequence[Measure]) -> go.Figure:
    built = {measure.d: measure.vertices for measure in measures if measure.vertices}
    fig = _by_dimension(built, [f"{size:,}" for size in built.values()], "Corners")
    return fig.update_xaxes(dtick=1).update_yaxes(type="log", dtick=1)


def tree_work(measures: Sequence[Measure]) -> go.Figure:
    shares = {measure.d: measure.looked_at for measure in measures}
    fig = _by_dimension(shares, [], "Sites that it must look at")
    return fig.update_yaxes(tickformat=".0%", range=[-0.03, 1.05])


def tree_speeds(measures: Sequence[Measure]) -> go.Figure:
    fig = _by_dimension({measure.d: measure.speed_up for measure in measures}, [], "Times as fast as the scan")
    fig.add_scatter(x=[2, measures[-1].d], y=[1, 1], mode="lines+text", line={"color": COST, "dash": "dot"},
                    text=["", "the scan"], textposition="top left", hoverinfo="skip")  # fmt: skip
    return fig.update_yaxes(type="log", tickvals=[0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50], ticksuffix="×")


def _by_dimension(values: dict[int, float] | dict[int, int], texts: list[str], name: str) -> go.Figure:
    line = go.Scatter(
        x=list(values),
        y=list(values.values()),
        text=texts,
        textposition="top left",
        cliponaxis=False,
        mode="lines+markers+text",
        line={"color": BOUND, "width": 3},
        marker={"size": 8},
        hovertemplate="d = %{x}: %{y}<extra></extra>",
    )
    return figure([line], height=380, x="Dimensions d", y=name, showlegend=False, dragmode=False)
