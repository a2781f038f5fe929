"""The solver's steps as a Plotly animation, for notebooks and the report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import DIGITS, trip_name, trip_of
from explorer_core.arrays import Ints
from explorer_core.data.dataset import Dataset
from explorer_core.errors import InputError
from explorer_core.figures.map_charts import box_of, map_figure, step_traces
from explorer_core.figures.scatter import cluster_colours, site_markers
from explorer_core.figures.theme import equal_axes, escape, figure, numbered, short, ticks_in_units
from explorer_core.geometry.place_view import PlaceView
from explorer_core.geometry.plane_view import View, sample_rows, view_of
from explorer_core.geometry.voronoi_diagram import power_diagram
from explorer_core.palette import MUTED, colour
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import spread_rows

MAX_POINTS = 2_000
MAX_FRAMES = 40
_HEIGHT = 540
_MOVES = {"start": "The start", "lloyd": "A round of Lloyd", "search": "A move of the search"}


def animate(result: Clustering, names: Sequence[str] | None = None, columns: Sequence[str] | None = None) -> go.Figure:
    """A figure that rests on the result, and whose Play button replays the steps that led to it.

    `names` are the clusters' and `columns` the data's. More than two columns are shown on their principal plane, and
    places on a map.
    """
    if not isinstance(result, Clustering):
        raise InputError("An animation needs the result of cluster().")
    names = _named(names, result.k, "cluster") or [f"Cluster {j + 1}" for j in range(result.k)]
    if result.problem.distance == "precomputed":
        raise InputError("A table of distances gives the rows no places to be drawn at, so it cannot be animated.")
    columns = _named(columns, result.X.shape[1], "column")
    rows = sample_rows(len(result.X), MAX_POINTS)
    shown = spread_rows(len(result.steps), MAX_FRAMES)
    on_globe = result.problem.distance == "haversine"
    fig, sentence = _on_map(result, rows, shown) if on_globe else _on_plane(result, rows, shown, columns)
    frames = fig.frames
    for j, name in enumerate(numbered(names) if result.k <= 20 else []):
        fig.add_scatter(x=[None], y=[None], mode="markers", marker={"color": colour(j), "size": 10}, name=short(name))
    notes = [sentence]
    if len(rows) < len(result.X):
        notes.append(f"A sample of {len(rows):,} of the {len(result.X):,} points.")
    if len(frames) < len(result.steps):
        notes.append(f"{len(frames)} of the {len(result.steps):,} steps.")
    fig.update_layout(
        title={"text": frames[-1].layout.title.text, "font_size": 15, "x": 0, "xref": "paper", "y": 0.97},
        title_subtitle={"text": escape(" ".join(filter(None, notes))), "font_size": 12},
        margin={"t": 68, "b": 100},
        legend={"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "itemclick": False, "itemdoubleclick": False},
        **_controls([frame.name for frame in frames]),
    )
    return fig


def in_units(fig: go.Figure, data: Dataset) -> go.Figure:
    """Where the axes show scaled columns, write the user's units at their ticks. The picture keeps its shape."""
    d = len(data.names)
    for i, axis in enumerate((fig.layout.xaxis, fig.layout.yaxis)[: d if d <= 2 else 0]):
        if not np.array_equal(data.X[:, i], data.values[:, i]):
            places, texts = ticks_in_units(data, i)
            axis.update(tickvals=places, ticktext=texts)
    return fig


def _named(names: Sequence[str] | None, size: int, noun: str) -> list[str]:
    if names is not None and len(names) != size:
        raise InputError(f"{phrases.count(len(names), 'name')} cannot name {phrases.count(size, noun)}.")
    return [] if names is None else [str(name) for name in names]


def _on_map(result: Clustering, rows: Ints, shown: Ints) -> tuple[go.Figure, str]:
    problem = result.problem
    layout = PlaceView.on_map(problem.X, rows, problem.candidates)
    fig = map_figure(problem, result.steps[-1], layout, _HEIGHT)
    box = box_of(np.vstack([layout.xy, layout.place(result.sites)]))
    changing = list(range(len(fig.data)))[-3:]
    fig.frames = [_frame(result, i, step_traces(problem, result.steps[i], layout, box), changing) for i in shown]
    return fig, layout.sentence


def _on_plane(result: Clustering, rows: Ints, shown: Ints, columns: list[str]) -> tuple[go.Figure, str]:
    d = result.X.shape[1]
    view = view_of(result.X, columns)
    xy = view.project(result.X[rows])
    box = box_of(np.vstack([xy, view.project(result.sites)])).tolist()
    if d == 1:
        xy[:, 1] = np.random.default_rng(0).uniform(0.8 * box[1], 0.8 * box[3], len(xy))
    frames = [_frame(result, i, _plane_traces(result, i, rows, view, box), [0, 1, 2]) for i in shown]
    fig = figure(frames[-1].data, height=_HEIGHT, x=view.axes[0], y=view.axes[1], hovermode=False)
    dots = cluster_colours(result.k) | {"size": 7 if len(xy) <= 400 else 4, "opacity": 0.8}
    fig.data[0].update(x=xy[:, 0], y=xy[:, 1], mode="markers", marker=dots, showlegend=False)
    fig.frames = frames
    axis = {"constrain": "domain", "showgrid": False, "showline": True, "linecolor": MUTED, "title_font_size": 14}
    fig.update_xaxes(range=box[::2], title_standoff=6, **axis).update_yaxes(range=box[1::2], visible=d > 1, **axis)
    return equal_axes(fig), view.sentence


def _plane_traces(result: Clustering, i: int, rows: Ints, view: View, box: list[float]) -> list[go.Scatter]:
    """Only what changes: the points' colours, the borders and the sites."""
    step = result.steps[i]
    labels = step.labels_of(result.problem, rows)
    problem = result.problem
    by_shape = problem.stated_distance == "shape"
    sites = view.project(Clustering.of(problem, step.solution(problem)).sites if by_shape else step.sites)
    # In a projection, under limits on size or by shape, points would seem to lie on the wrong side of any border drawn.
    has_borders = view.columns and step.labels is None and not by_shape
    cells = power_diagram(sites, box, np.zeros(len(sites))).cells if has_borders else []
    outline = np.vstack([np.empty((0, 2)), *(np.vstack([cell, cell[:1], [np.nan, np.nan]]) for cell in cells)])
    return [
        go.Scatter(marker={"color": labels.astype(np.int16)}),
        go.Scatter(x=outline[:, 0], y=outline[:, 1], mode="lines", line={"color": MUTED, "width": 1}, showlegend=False),
        site_markers(sites, 22),
    ]


def _frame(result: Clustering, i: int, traces: list[go.Scatter], positions: list[int]) -> go.Frame:
    step = result.steps[i]
    move = "The result" if i == len(result.steps) - 1 else _MOVES[step.kind]
    title = {"text": f"{move}: cost {phrases.number(step.cost)}"}
    if result.problem.distance == "haversine":
        trip = phrases.number(trip_of(result.problem, step.cost), DIGITS)
        title = {"text": f"{move}: {trip_name(result.problem)} {trip} km"}
    return go.Frame(data=traces, traces=positions, name=str(i), layout={"title": title})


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
