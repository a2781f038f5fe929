"""Plotly charts of the trips to depots: who is within each distance, and what each further depot gains."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go

from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.arrays import Array
from explorer_core.figures.theme import escape, figure
from explorer_core.palette import BOUND, CLUSTERS, COST

if TYPE_CHECKING:
    from explorer_core.analysis.choose_k.depot_counts import Gains


def coverage_chart(distances: Array, shares: Array, unit: str, whom: str, height: int = 320) -> go.Figure:
    """Plot the share of the demand within each distance of its depot. `unit` begins with its space."""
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
    """Plot the trip found for each number of depots, with its bound, and a band on the k in use."""
    ks = list(gains.ks)

    def trace(name: str, known: dict[int, float], written: Callable[[float], str], **style: Any) -> go.Scatter:
        y = [known[j] * trips.display.per_distance if j in known else None for j in ks]
        text = [escape(written(known[j])) if j in known else "" for j in ks]
        return go.Scatter(x=ks, y=y, text=text, name=name, hovertemplate=f"{name} %{{text}}<extra></extra>", **style)

    found = trace("Best found", gains.trips, trips.written, mode="lines+markers", line={"color": COST, "width": 2})
    useful = {j: bound for j, bound in gains.bounds.items() if bound}
    marker = {"symbol": "triangle-up", "color": BOUND, "size": 9}
    bounds = trace("Proven bound", useful, trips.floor, mode="markers", marker=marker)
    y = measure.capitalize() + (f" ({trips.unit.strip()})" if trips.unit else "")
    fig = figure([found, bounds], height=height, x="Depots", y=y, dragmode=False, hovermode="x unified")
    fig.add_vrect(k - 0.5, k + 0.5, fillcolor=CLUSTERS[0], opacity=0.2, line_width=0, layer="below")
    fig.update_xaxes(range=[ks[0] - 0.5, ks[-1] + 0.5], dtick=1 + len(ks) // 16, showgrid=False)
    return fig.update_yaxes(rangemode="tozero")
