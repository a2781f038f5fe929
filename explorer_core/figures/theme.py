"""Helpers for every Plotly chart: the base figure, escaping of users' text, and labels for clusters and ticks."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.data.transform import Transform
from explorer_core.palette import GRID, colour

_LONGEST_TITLE = 70  # characters along an axis


def escape(text: object) -> str:
    """Make text literal: Plotly reads tags, entities, %{…} and $…$, and Streamlit's theme rewrites #0000xx."""
    literal = html.escape(phrases.contained(str(text)), quote=False)
    return literal.replace("#0", "&#35;0").replace("%", "&#37;").replace("$", "&#36;")


def figure(traces: Sequence[Any] = (), *, height: int = 320, x: str = "", y: str = "", **layout: Any) -> go.Figure:
    """Make a figure on a clear background, for light and dark pages alike. `x` and `y` are literal axis titles."""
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


def numbered(names: Sequence[str]) -> list[str]:
    """Prefix each name with its cluster's number, which tells equal names apart. The result is not escaped."""
    return [
        name if name in (f"Cluster {j + 1}", f"Group {j + 1}") else f"{j + 1} · {name}" for j, name in enumerate(names)
    ]


def short(text: str, most: int = 30) -> str:
    """Escape text, put it on one line, and cut it to `most` characters."""
    return escape(phrases.label(" ".join(text.split()), most))


def round_step(span: float, most: int) -> float:
    """Return the least of 1, 2 or 5 times a power of ten that crosses `span` in `most` steps."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * digit for digit in (1, 2, 5, 10, 20) if power * digit * most >= span)


def cluster_ticks(names: Sequence[str]) -> dict[str, Any]:
    """Return an axis's ticks with each cluster's colour and name, or only its number if there are many."""
    labels = numbered(names)
    if len(names) > 6:
        labels = [str(j + 1) if len(names) > 12 or label == names[j] else label for j, label in enumerate(labels)]
    text = [f'<span style="color:{colour(j)}">●</span> {short(label, 22)}' for j, label in enumerate(labels)]
    return {"tickvals": list(range(len(names))), "ticktext": text, "showgrid": False}


def ticks_in_units(data: Dataset) -> list[tuple[Array, list[str]]]:
    """Return the ticks of each axis that shows a column: their scaled positions, and their texts as values."""
    metric = data.metric
    if len(data.names) > 2 or metric.drawing != "plane" or metric.preparation:
        return []
    ticks = []
    for feature, column in zip(data.transform.features, data.values.T, strict=True):
        values = _round_values(column, feature.log is not None)
        places = Transform((feature,)).scaled(values[:, None])[:, 0]
        ticks.append((places, [phrases.number(value, 12) for value in values]))
    return ticks


def _round_values(values: Array, log: bool) -> Array:
    """Return a few round numbers in the range of these: even steps, or powers of ten on a log scale if they will do."""
    low, high = values.min(), values.max()
    powers = 10.0 ** np.arange(-6 if low > 0 else 0, 16)
    if log and len(powers := powers[(low <= powers) & (powers <= high)]) > 1:
        return powers
    if low == high:
        return values[:1]
    step = round_step(high - low, 7)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
