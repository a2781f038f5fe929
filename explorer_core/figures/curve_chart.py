"""Groups of curves as a Plotly chart: a line and a band for each, in the order of time."""

import math
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from explorer_core.data.curve_groups import CurveGroups
from explorer_core.figures.theme import figure, numbered, short
from explorer_core.palette import TEXT, colour, ink

BAND_OPACITY = 0.16
_CHARACTERS_ACROSS = 64  # of the labels along the axis of time


def curve_chart(groups: CurveGroups, names: Sequence[str], height: int = 420, legend: bool = True) -> go.Figure:
    """Plot each group's band and mean, with its number at its peak."""
    steps = np.arange(len(groups.timeline.titles))
    ticks = tick_steps(groups)
    fig = figure(height=height, y=groups.axis, showlegend=legend, hovermode="closest", dragmode=False)
    for j in groups.drawn:
        ring = {"x": np.r_[steps, steps[::-1]], "y": np.r_[groups.highs[j], groups.lows[j, ::-1]]}
        look = {"fill": "toself", "fillcolor": colour(j), "opacity": BAND_OPACITY, "mode": "none"}
        fig.add_scatter(**ring, **look, hoverinfo="skip", showlegend=False, legendgroup=str(j))
    for j in groups.drawn:
        name = short(numbered(names)[j], 40)
        hovers = [
            f"{name}<br>{short(groups.label(i))}: {short(groups.amount(groups.means[j, i]))}" for i in steps.tolist()
        ]
        line = {"mode": "lines", "line": {"color": colour(j), "width": 3}, "hovertext": hovers, "hoverinfo": "text"}
        fig.add_scatter(x=steps, y=groups.means[j], name=name, legendgroup=str(j), **line)
    for j in groups.drawn:
        disc = {"marker": {"color": colour(j), "size": 22, "line": {"color": TEXT, "width": 1}}, "cliponaxis": False}
        number = {"mode": "markers+text", "text": [str(j + 1)], "textfont": {"color": ink(j), "size": 13}}
        peak = {"x": [groups.peak(j)], "y": [groups.means[j].max()]}
        fig.add_scatter(**peak, **disc, **number, hoverinfo="skip", showlegend=False, legendgroup=str(j))
    texts = [short(groups.label(i)) for i in ticks]
    return fig.update_xaxes(tickvals=list(ticks), ticktext=texts, range=[-0.01 * steps[-1], 1.01 * steps[-1]])


def tick_steps(groups: CurveGroups) -> range:
    """Return the steps whose labels fit side by side."""
    count = len(groups.timeline.titles)
    width = max(len(groups.label(i)) for i in range(count)) + 2
    return range(0, count, math.ceil(count * width / _CHARACTERS_ACROSS))
