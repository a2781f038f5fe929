"""Places as Plotly charts: their map, drawn from the outlines that ship with the package, and their trips."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.arrays import Array, Ints
from explorer_core.figures.scatter import cluster_colours, site_markers
from explorer_core.figures.theme import equal_axes, escape, figure
from explorer_core.geometry.place_view import PlaceView
from explorer_core.palette import BOUND, CLUSTERS, COST, MUTED
from explorer_core.problem.clustering import Step
from explorer_core.problem.problem import Problem

if TYPE_CHECKING:
    from explorer_core.analysis.choose_k.depot_counts import Gains

_LAND = "rgba(138,143,152,0.12)"
_WIDEST = 2.5  # times its height: a map across the whole page
_DOTS = (3, 26)  # the least and the greatest diameter, in pixels


def map_figure(problem: Problem, step: Step, layout: PlaceView, height: int = 420) -> go.Figure:
    """The places by cluster and weight, the cells' borders and the sites. Its last three traces are `step_traces`."""
    sites = layout.place(step.sites)
    box = box_of(np.vstack([layout.xy, sites]))
    lines = {"mode": "lines", "hoverinfo": "skip", "showlegend": False}
    view_options: dict[str, Any] = {
        "shores": {"fill": "toself", "fillcolor": _LAND, "line": {"color": MUTED, "width": 0.6}},
        "states": {"line": {"color": MUTED, "width": 0.5}, "opacity": 0.4},
        "borders": {"line": {"color": MUTED, "width": 0.8}},
    }
    base = [go.Scatter(**_xy(layout.outlines[layer]), **lines, **look) for layer, look in view_options.items()]
    dots, borders, markers = step_traces(problem, step, layout, box)
    marker = cluster_colours(problem.k) | {"size": _diameters(problem, layout.rows)}
    dots.update(**_xy(layout.xy), mode="markers", marker=marker | {"opacity": 0.8, "line_width": 0}, showlegend=False)
    fig = figure([*base, dots, borders, markers], height=height, hovermode=False, margin=dict.fromkeys("lrtb", 4))
    fig.update_xaxes(visible=False, range=box[::2]).update_yaxes(visible=False, range=box[1::2])
    return equal_axes(fig)


def step_traces(problem: Problem, step: Step, layout: PlaceView, box: Array) -> list[go.Scatter]:
    """What changes from step to step: the dots' colours, the borders and the sites."""
    labels = step.labels_of(problem, layout.rows)
    beyond = max(0, _WIDEST * (box[3] - box[1]) - (box[2] - box[0])) / 2  # a wide chart shows more than the box
    pieces = layout.cell_borders(problem, step, box + np.array([-beyond, 0, beyond, 0]))
    outline = np.concatenate([pieces, np.full((len(pieces), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    sites = site_markers(layout.place(step.sites))
    sites.marker.symbol = ["square" if j < problem.fixed_count else "circle" for j in range(problem.k)]
    return [
        go.Scatter(marker={"color": labels.astype(np.int16)}),
        go.Scatter(**_xy(outline), mode="lines", line={"color": MUTED, "width": 1.3}, showlegend=False),
        sites,
    ]


def box_of(xy: Array) -> Array:
    """[x0, y0, x1, y1] round the points, and never much thinner one way than the other."""
    extent = np.ptp(xy, axis=0)
    middle = xy.min(axis=0) + extent / 2
    half = 0.54 * np.maximum(extent, extent.max() / 3 or 1)
    return np.concatenate([middle - half, middle + half])


def coverage_chart(distances: Array, shares: Array, unit: str, whom: str, height: int = 320) -> go.Figure:
    """The share of the demand within each distance. `unit` has its own space."""
    curve = go.Scatter(
        x=[0, *distances.tolist()],
        y=[0, *shares.tolist()],
        mode="lines",
        line={"shape": "hv", "color": CLUSTERS[0], "width": 2.5},
        fill="tozeroy",
        fillcolor="rgba(31,127,196,0.12)",
        hovertemplate=f"%{{y:.1%}} within %{{x:,.4r}}{escape(unit)}<extra></extra>",
    )
    x = f"Trip ({unit.strip()})" if unit else "Trip"
    fig = figure([curve], height=height, x=x, y=f"Share of the {whom}", dragmode=False, hovermode="x")
    return fig.update_yaxes(range=[0, 1.02], tickformat=".0%").update_layout(margin_t=8)


def gains_chart(gains: "Gains", k: int, trips: DepotWording, measure: str, height: int) -> go.Figure:
    """The trip found for each number of depots, with its bound, and a band on the k in use."""
    ks = list(gains.ks)

    def trace(name: str, known: dict[int, float], written: Callable[[float], str], **view_options: Any) -> go.Scatter:
        y = [known[j] * trips.display.per_distance if j in known else None for j in ks]
        text = [escape(written(known[j])) if j in known else "" for j in ks]
        return go.Scatter(
            x=ks, y=y, text=text, name=name, hovertemplate=f"{name} %{{text}}<extra></extra>", **view_options
        )

    found = trace("Best found", gains.trips, trips.written, mode="lines+markers", line={"color": COST, "width": 2})
    useful = {j: bound for j, bound in gains.bounds.items() if bound}
    marker = {"symbol": "triangle-up", "color": BOUND, "size": 9}
    bounds = trace("Proven bound", useful, trips.floor, mode="markers", marker=marker)
    y = measure.capitalize() + (f" ({trips.unit.strip()})" if trips.unit else "")
    fig = figure([found, bounds], height=height, x="Depots", y=y, dragmode=False, hovermode="x unified")
    fig.add_vrect(k - 0.5, k + 0.5, fillcolor=CLUSTERS[0], opacity=0.2, line_width=0, layer="below")
    fig.update_xaxes(range=[ks[0] - 0.5, ks[-1] + 0.5], dtick=1 + len(ks) // 16, showgrid=False)
    return fig.update_yaxes(rangemode="tozero")


def _diameters(problem: Problem, rows: Ints) -> Array:
    """A dot's area follows its weight."""
    if problem.sample_weight is None:
        return np.full(len(rows), 6 if len(rows) <= 400 else 4)
    weights = problem.sample_weight[rows]
    largest = min(_DOTS[1], 6 * np.sqrt(problem.largest_weight / problem.sample_weight.mean()))
    return np.maximum(_DOTS[0], largest * np.sqrt(weights / problem.largest_weight)).round(1)


def _xy(points: Array) -> dict[str, Any]:
    return {"x": points[:, 0].astype(np.float32), "y": points[:, 1].astype(np.float32)}
