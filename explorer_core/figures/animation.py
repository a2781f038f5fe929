"""The solver's steps as a Plotly animation, for notebooks and the report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.transform import Transform
from explorer_core.errors import InputError
from explorer_core.figures.labels import numbered, round_step, short
from explorer_core.figures.scatter import site_markers
from explorer_core.figures.theme import equal_axes, escape, figure
from explorer_core.geometry.diagram import power_diagram
from explorer_core.geometry.projection import View, sample_rows, view_of
from explorer_core.palette import MUTED, colour
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import spread_rows

MAX_POINTS = 2_000
MAX_FRAMES = 40
_MOVES = {"start": "The start", "lloyd": "A round of Lloyd", "search": "A move of the search"}


def animate(result: Clustering, names: Sequence[str] | None = None, columns: Sequence[str] | None = None) -> go.Figure:
    """A figure that rests on the result, and whose Play button replays the steps that led to it.

    `names` are the clusters' and `columns` the data's. More than two columns are shown on their principal plane.
    """
    if not isinstance(result, Clustering):
        raise InputError("An animation needs the result of cluster().")
    names = _named(names, result.k, "cluster") or [f"Cluster {j + 1}" for j in range(result.k)]
    if result.problem.distance == "precomputed":
        raise InputError("A table of distances gives the rows no places to be drawn at, so it cannot be animated.")
    d = result.X.shape[1]
    view = _view(result, _named(columns, d, "column"))
    rows = sample_rows(len(result.X), MAX_POINTS)
    xy = view.project(result.X[rows])
    box = _box(np.vstack([xy, view.project(result.sites)]))
    if d == 1:
        xy[:, 1] = np.random.default_rng(0).uniform(0.8 * box[1], 0.8 * box[3], len(xy))
    shown = spread_rows(len(result.steps), MAX_FRAMES)
    frames = [_frame(result, int(i), rows, view, box) for i in shown]

    fig = figure(frames[-1].data, height=540, x=view.axes[0], y=view.axes[1], hovermode=False)
    bands = [((j + side) / result.k, colour(j)) for j in range(result.k) for side in (0, 1)]
    dots = {"colorscale": bands, "cmin": -0.5, "cmax": result.k - 0.5, "size": 7 if len(xy) <= 400 else 4}
    fig.data[0].update(x=xy[:, 0], y=xy[:, 1], mode="markers", marker=dots | {"opacity": 0.8}, showlegend=False)
    for j, name in enumerate(numbered(names) if result.k <= 20 else []):
        fig.add_scatter(x=[None], y=[None], mode="markers", marker={"color": colour(j), "size": 10}, name=short(name))
    fig.frames = frames
    notes = [view.sentence]
    if len(rows) < len(result.X):
        notes.append(f"A sample of {len(rows):,} of the {len(result.X):,} points.")
    if len(frames) < len(result.steps):
        notes.append(f"{len(frames)} of the {len(result.steps):,} steps.")
    fig.update_layout(
        title={"text": frames[-1].layout.title.text, "font_size": 15, "x": 0, "xref": "paper", "y": 0.97},
        title_subtitle={"text": escape(" ".join(filter(None, notes))), "font_size": 12},
        margin={"t": 68, "b": 100},
        legend={"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "itemclick": False, "itemdoubleclick": False},
        xaxis_title={"standoff": 6, "font_size": 14},
        yaxis_title_font_size=14,
        xaxis={"range": [box[0], box[2]], "constrain": "domain", "showgrid": False, "showline": True},
        yaxis={"range": [box[1], box[3]], "constrain": "domain", "showgrid": False, "showline": True, "visible": d > 1},
        **_controls([frame.name for frame in frames]),
    )
    return equal_axes(fig.update_xaxes(linecolor=MUTED).update_yaxes(linecolor=MUTED))


def in_units(fig: go.Figure, data: Dataset) -> go.Figure:
    """Where the axes show scaled columns, write the user's units at their ticks. The picture keeps its shape."""
    d = len(data.names)
    for i, axis in enumerate((fig.layout.xaxis, fig.layout.yaxis)[: d if d <= 2 else 0]):
        if not np.array_equal(data.X[:, i], data.values[:, i]):
            feature = data.transform.features[i]
            ticks = _round_values(data.values[:, i], feature.log is not None)
            places = Transform((feature,)).scaled(ticks[:, None])[:, 0]
            axis.update(tickvals=places, ticktext=[phrases.number(tick, 12) for tick in ticks])
    return fig


def _round_values(values: Array, log: bool) -> Array:
    """A few round numbers within the range of these: even steps, or on a log scale powers of ten if they will do."""
    low, high = values.min(), values.max()
    powers = 10.0 ** np.arange(-6 if low > 0 else 0, 16)
    if log and len(powers := powers[(low <= powers) & (powers <= high)]) > 1:
        return powers
    if low == high:
        return values[:1]
    step = round_step(high - low, 7)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step


def _named(names: Sequence[str] | None, size: int, noun: str) -> list[str]:
    if names is not None and len(names) != size:
        raise InputError(f"{phrases.count(len(names), 'name')} cannot name {phrases.count(size, noun)}.")
    return [] if names is None else [str(name) for name in names]


def _box(xy: Array) -> list[float]:
    """Round the points, and never much thinner one way than the other."""
    extent = np.ptp(xy, axis=0)
    middle, half = xy.min(axis=0) + extent / 2, 0.54 * np.maximum(extent, extent.max() / 3 or 1)
    return np.concatenate([middle - half, middle + half]).tolist()


def _view(result: Clustering, columns: list[str]) -> View:
    if result.problem.distance != "haversine":
        return view_of(result.X, columns)
    longitudes = np.sort(result.X[:, 1] % 360)
    gaps = np.diff(longitudes, append=longitudes[0] + 360)
    middle = (longitudes[gaps.argmax()] + gaps.max() / 2) % 360 - 180  # opposite the widest gap
    latitude, longitude = columns or ["Latitude", "Longitude"]
    return _Map(np.array([0, middle]), np.eye(2)[::-1], (longitude, latitude))


class _Map(View):
    """Longitude across and latitude up, with every longitude within 180° of the origin's."""

    def project(self, points: Array) -> Array:
        west = self.origin[1] - 180
        return np.column_stack([(points[:, 1] - west) % 360 + west, points[:, 0]])


def _frame(result: Clustering, i: int, rows: Ints, view: View, box: list[float]) -> go.Frame:
    """Only what changes: the points' colours, the borders and the sites."""
    step = result.steps[i]
    problem = result.problem
    labels = problem.subset(rows).assign(step.sites).labels if step.labels is None else step.labels[rows]
    sites = view.project(step.sites)
    # In a projection, or under limits on size, points would seem to lie on the wrong side of any border drawn.
    has_borders = view.columns and step.labels is None
    cells = power_diagram(sites, box, np.zeros(len(sites))).cells if has_borders else []
    outline = np.vstack([np.empty((0, 2)), *(np.vstack([cell, cell[:1], [np.nan, np.nan]]) for cell in cells)])
    traces = [
        go.Scatter(marker={"color": labels.astype(np.int16)}),
        go.Scatter(x=outline[:, 0], y=outline[:, 1], mode="lines", line={"color": MUTED, "width": 1}, showlegend=False),
        site_markers(sites, 22),
    ]
    move = "The result" if i == len(result.steps) - 1 else _MOVES[step.kind]
    title = {"text": f"{move}: cost {phrases.number(step.cost)}"}
    return go.Frame(data=traces, traces=[0, 1, 2], name=str(i), layout={"title": title})


def _controls(frames: list[str]) -> dict[str, Any]:
    def going(to: list[Any], milliseconds: int) -> dict[str, Any]:
        timing = {"mode": "immediate", "frame": {"duration": milliseconds}, "transition": {"duration": 0}}
        return {"method": "animate", "args": [to, timing]}

    buttons = [{"label": "Play", **going(frames, 450)}, {"label": "Pause", **going([None], 0)}]
    steps = [{"label": name, **going([name], 0)} for name in frames]
    below = {"y": 0, "yanchor": "top", "xanchor": "left"}
    slider = {"steps": steps, "active": len(frames) - 1, "currentvalue": {"visible": False}, "x": 0.28, "len": 0.72}
    menu = {"type": "buttons", "direction": "left", "showactive": False, "buttons": buttons, "x": 0}
    return {"updatemenus": [menu | below | {"pad": {"t": 62}}], "sliders": [slider | below | {"pad": {"t": 62}}]}
