"""Charts for choosing k: cost, silhouette, gap, stability or depots' trips by k, and thumbnails of clusterings."""

import base64
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.figures.theme import escape, figure, round_step
from explorer_core.geometry.plane_view import jittered
from explorer_core.palette import BOUND, CLUSTERS, COST, MUTED, colour
from explorer_core.problem.coverage import percent

if TYPE_CHECKING:
    from explorer_core.analysis.choose_k.depot_counts import Gains
    from explorer_core.analysis.choose_k.k_scan import KScan
    from explorer_core.analysis.describe.depot_wording import DepotWording

MEANINGS = {
    "Cost": "falls as k grows; look for the bend. No clustering can go below the proven bound.",
    "Silhouette": "is near 1 when rows are much closer to their own cluster than to the next, and 0 on a border.",
    "Gap statistic": "says how much tighter the clusters are than those of uniform noise with the same spread.",
    "Stability": "is 1 when clustering a random half of the rows gives the same clusters again.",
}
_Points = dict[int, tuple[float, str]]  # by k: a value, and its text under the pointer
_THUMBNAIL = np.array([300, 180])
_MOST_TICKS = 12  # of k: more would touch in a chart a quarter of the page wide


def measure_charts(survey: "KScan", height: int = 205) -> dict[str, go.Figure]:
    """Plot each measure in MEANINGS against k, with a band on the advised k and paler ones on its alternatives."""
    measures = survey.measures.items()
    cost = _line(survey, "Cost", {k: fit.cost for k, fit in survey.fits.items()})
    bounds = _line(survey, "Proven bound", {k: bound for k, bound in survey.bounds.items() if bound})
    bounds.update(mode="markers", marker={"symbol": "triangle-up", "color": BOUND, "size": 9}, showlegend=True)
    silhouette = _line(survey, "Silhouette", survey.silhouettes)
    gap = _line(survey, "Gap statistic", {k: measure.gap for k, measure in measures})
    errors = _by_k(survey, {k: measure.gap_error for k, measure in measures})
    gap.update(error_y={"array": errors, "thickness": 1, "width": 0})
    stability = _line(survey, "Stability", {k: measure.stability for k, measure in measures if k > 1})
    return {
        "Cost": _chart(survey, [cost, bounds], height, reach=0),
        "Silhouette": _chart(survey, [silhouette], height, reach=1),
        "Gap statistic": _chart(survey, [gap], height, reach=0.5),
        "Stability": _chart(survey, [stability], height, reach=1),
    }


def gains_chart(gains: "Gains", k: int, trips: "DepotWording", measure: str, height: int) -> go.Figure:
    """Plot the trip found for each number of depots, with its bound, and a band on the k in use."""
    scale = trips.display.per_distance
    found = {j: (trip * scale, escape(trips.written(trip))) for j, trip in gains.trips.items()}
    bounds = {j: (bound * scale, escape(trips.floor(bound))) for j, bound in gains.bounds.items() if bound}
    y = measure.capitalize() + (f" ({trips.unit.strip()})" if trips.unit else "")
    fig = _counts_chart(gains.ks, found, bounds, "triangle-up", k, height=height, x=trips.site.titled.many, y=y)
    return fig.update_yaxes(rangemode="tozero")


def shares_chart(
    ks: range,
    reached: dict[int, float],
    ceilings: dict[int, float],
    k: int,
    trips: "DepotWording",
    title: str,
    height: int,
) -> go.Figure:
    """Plot the share that each number of sites covers, with its proven ceiling, and a band on the k in use."""
    found = {j: (share, percent(share)) for j, share in reached.items()}
    bounds = {j: (share, percent(share, up=True)) for j, share in ceilings.items()}
    fig = _counts_chart(ks, found, bounds, "triangle-down", k, height=height, x=trips.site.titled.many, y=title)
    return fig.update_yaxes(range=[0, 1.03], tickformat=".0%")


def _counts_chart(ks: Sequence[int], found: _Points, bounds: _Points, symbol: str, k: int, **layout: Any) -> go.Figure:
    """Plot what was `found` for each count as a line, and its bounds as marks of this `symbol`, with a band on k."""

    def trace(name: str, points: _Points, **style: Any) -> go.Scatter:
        y, text = zip(*(points.get(j, (None, "")) for j in ks), strict=True)
        hover = f"{name} %{{text}}<extra></extra>"
        return go.Scatter(x=list(ks), y=y, text=text, name=name, hovertemplate=hover, **style)

    line = trace("Best found", found, mode="lines+markers", line={"color": COST, "width": 2})
    marks = trace("Proven bound", bounds, mode="markers", marker={"symbol": symbol, "color": BOUND, "size": 9})
    fig = figure([line, marks], dragmode=False, hovermode="x unified", **layout)
    fig.add_vrect(k - 0.5, k + 0.5, fillcolor=CLUSTERS[0], opacity=0.2, line_width=0, layer="below")
    return fig.update_xaxes(range=[ks[0] - 0.5, ks[-1] + 0.5], dtick=1 + len(ks) // 16, showgrid=False)


def costs_chart(gains: "Gains", cheapest: int, sites: str, height: int) -> go.Figure:
    """Plot the parts of the cost and their total for each number of `sites`, with a line at the cheapest."""
    bills = dict(sorted(gains.bills.items()))
    amounts = {"Total": [bill.total for bill in bills.values()]}
    amounts |= {name: [bill.parts[name] for bill in bills.values()] for name in bills[cheapest].parts}
    traces = [
        go.Scatter(
            x=list(bills),
            y=y,
            text=list(map(phrases.money, y)),
            name=name,
            mode="lines+markers",
            line={"color": shade, "width": 2.5 if name == "Total" else 1.5},
            hovertemplate=f"{name} %{{text}}<extra></extra>",
        )
        for (name, y), shade in zip(amounts.items(), (COST, *CLUSTERS), strict=False)
        if any(y)
    ]
    fig = figure(traces, height=height, x=sites, y="Cost a year", dragmode=False, hovermode="x unified")
    fig.add_vline(cheapest, line={"color": MUTED, "width": 1, "dash": "dot"}, layer="below")
    fig.update_xaxes(dtick=max(1, round_step(max(bills) - min(bills) or 1, _MOST_TICKS)), showgrid=False)
    return fig.update_yaxes(rangemode="tozero")


def thumbnail(xy: Array, labels: Ints | None) -> str:
    """Draw points (m, 2) at equal scale, and return the image as a data URL. One column is spread out vertically.

    It is plain SVG: a page has dozens of them, and each is only a button's face.
    """
    if not np.ptp(xy[:, 1]):
        xy = jittered(xy[:, 0])
    low = xy.min(axis=0)
    extent = np.ptp(xy, axis=0)
    pixels = _THUMBNAIL / 2 + (xy - low - extent / 2) * [1, -1] / ((extent / (_THUMBNAIL - 12)).max() or 1)
    colours = np.array([MUTED] * len(xy) if labels is None else [colour(j) for j in labels])
    dots = "".join(_dots(pixels[colours == shade], shade) for shade in np.unique(colours))
    width, height = _THUMBNAIL
    look = f'stroke-width="{7 if len(xy) <= 250 else 5}" stroke-linecap="round"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {look}>{dots}</svg>'
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _dots(pixels: Array, shade: str) -> str:
    steps = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in pixels)
    return f'<path d="{steps}" stroke="{shade}"/>'


def _by_k(survey: "KScan", values: Mapping[int, float]) -> list[float | None]:
    """Return the value at each k, with None, which breaks a line, where it is still to come."""
    return [values.get(k) for k in survey.ks]


def _line(survey: "KScan", name: str, values: Mapping[int, float]) -> go.Scatter:
    return go.Scatter(
        x=list(survey.ks),
        y=_by_k(survey, values),
        text=[line[name] for line in survey.table],  # as the table rounds them: a bound is never rounded up
        name=name,
        mode="lines+markers",
        line={"color": COST, "width": 2},
        cliponaxis=False,
        showlegend=False,
        hovertemplate=f"{name} %{{text}}<extra></extra>",
    )


def _chart(survey: "KScan", traces: list[go.Scatter], height: int, reach: float) -> go.Figure:
    """Plot traces against k. The y axis runs from 0 to `reach` at least, so that wiggles do not look like peaks."""
    last = survey.ks[-1]
    known = any(value is not None for value in traces[0].y)
    step = 1 if last <= _MOST_TICKS else 2 if last <= 20 else 5
    return figure(
        traces,
        height=height,
        x="k",
        dragmode=False,
        hovermode="x unified",
        shapes=_bands(survey) if known else [],
        font={"size": 12},
        margin={"t": 8, "b": 46},
        legend={"x": 1, "xanchor": "right", "yanchor": "top", "bgcolor": "rgba(0,0,0,0)"},
        xaxis={
            "range": [0.5, last + 0.5],
            "dtick": step,
            "tickangle": 0,
            "showgrid": False,
            "title": {"standoff": 8},
            "unifiedhovertitle": {"text": "k = %{x}"},
        },
        yaxis={"autorangeoptions": {"include": [0, reach]}, "rangemode": "tozero", "visible": known},
    )


def _bands(survey: "KScan") -> list[go.layout.Shape]:
    advice = survey.advice
    if advice is None:
        return []
    opacities = {advice.k: 0.22} | dict.fromkeys(advice.alternatives, 0.08)
    look = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "fillcolor": CLUSTERS[0], "layer": "below"}
    return [
        go.layout.Shape(x0=k - 0.5, x1=k + 0.5, opacity=opacity, line={"width": 0}, **look)
        for k, opacity in opacities.items()
    ]
