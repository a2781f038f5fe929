"""One palette and one layout for every chart, and users' text made literal for Plotly."""

import html
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from explorer_core import phrases
from explorer_core.palette import GRID

_LONGEST_TITLE = 70  # characters along an axis


def escape(text: object) -> str:
    """Plotly reads tags, entities, %{…} and $…$ in any string, and Streamlit's theme rewrites #0000xx."""
    literal = html.escape(phrases.contained(str(text)), quote=False)
    return literal.replace("#0", "&#35;0").replace("%", "&#37;").replace("$", "&#36;")


def figure(traces: Sequence[Any] = (), *, height: int = 320, x: str = "", y: str = "", **layout: Any) -> go.Figure:
    """A figure on a clear background, for light and dark pages alike. `x` and `y` are literal axis titles."""
    fig = go.Figure(list(traces))
    fig.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 28, "b": 8},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        font={"size": 14},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        xaxis=_axis(x),
        yaxis=_axis(y),
    )
    return fig.update_layout(**layout)


def _axis(title: str) -> dict[str, Any]:
    text = escape(phrases.label(title, _LONGEST_TITLE))
    return {"title": {"text": text}, "gridcolor": GRID, "zeroline": False, "automargin": True}


def equal_axes(fig: go.Figure) -> go.Figure:
    """Wherever distance matters, a unit is as long on one axis as on the other."""
    return fig.update_yaxes(scaleanchor="x", scaleratio=1)
