"""`animate`: the solver's steps as a Plotly animation, for notebooks and the report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import DIGITS, trip_name, trip_of
from explorer_core.errors import InputError
from explorer_core.figures.result_figure import MAX_POINTS, labelled_figure
from explorer_core.figures.scatter import step_traces
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.place_view import PlaceView
from explorer_core.geometry.plane_view import PlaneLayout, sample_rows, view_of
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import spread_rows

MAX_FRAMES = 40
_MOVES = {"start": "The start", "lloyd": "A round of Lloyd", "search": "A move of the search"}


def animate(result: Clustering, names: Sequence[str] | None = None, columns: Sequence[str] | None = None) -> go.Figure:
    """Make a figure that shows a clustering, and whose Play button replays the steps that led to it.

    More than two columns are drawn on their principal plane, and places on a map. At most 2,000 rows and 40 steps
    are shown.

    Parameters
    ----------
    result : Clustering
        What `cluster` returned. One found from a table of distances cannot be animated.
    names : sequence of str, optional
        A name for each cluster, for the legend.
    columns : sequence of str, optional
        A name for each column, for the axes.

    Returns
    -------
    plotly.graph_objects.Figure
        Display it in a notebook, or save it with `write_html`.

    Examples
    --------
    >>> from explorer_core import animate, cluster
    >>> result = cluster([[0, 0], [0, 1], [9, 0], [9, 1]], 2)
    >>> figure = animate(result, columns=["width", "height"])
    >>> figure.layout.title.text
    'The result: cost 1'
    """
    if not isinstance(result, Clustering):
        raise InputError("An animation needs the result of cluster().")
    problem = result.problem
    names = _named(names, result.k, "cluster") or [f"Cluster {j + 1}" for j in range(result.k)]
    if not problem.metric.has_coordinates:
        raise InputError("A table of distances gives the rows no places to be drawn at, so it cannot be animated.")
    layout = _layout(result, _named(columns, result.X.shape[1], "column"))
    shown = spread_rows(len(result.steps), MAX_FRAMES)
    thinned = f"{len(shown)} of the {len(result.steps):,} steps." if len(shown) < len(result.steps) else ""
    fig = labelled_figure(layout, result, names, thinned)
    box = np.column_stack([fig.layout.xaxis.range, fig.layout.yaxis.range]).ravel()
    fig.frames = [
        go.Frame(
            data=step_traces(layout, problem, result.steps[i], box),
            traces=[len(layout.outlines) + trace for trace in range(3)],
            name=str(i),
            layout={"title": {"text": _title(result, i)}},
        )
        for i in shown
    ]
    return fig.update_layout(
        title_subtitle={"text": fig.layout.title.text, "font_size": 12},
        title={"text": _title(result, shown[-1]), "font_size": 15, "y": 0.97},
        margin={"t": max(68, fig.layout.margin.t + 26), "b": 100},
        **_controls([frame.name for frame in fig.frames]),
    )


def _named(names: Sequence[str] | None, size: int, noun: str) -> list[str]:
    if names is not None and len(names) != size:
        raise InputError(f"{phrases.count(len(names), 'name')} cannot name {phrases.count(size, noun)}.")
    return [] if names is None else [str(name) for name in names]


def _layout(result: Clustering, columns: list[str]) -> Layout:
    rows = sample_rows(len(result.X), MAX_POINTS)
    if result.problem.metric.drawing == "map":
        return PlaceView.on_map(result.X, rows, result.problem.candidates)
    return PlaneLayout.of(result.X, view_of(result.X, columns), rows)


def _title(result: Clustering, i: int) -> str:
    """Say what the i-th step was, and what it cost: as a trip, if distances have a unit."""
    problem, step = result.problem, result.steps[i]
    move = "The result" if i == len(result.steps) - 1 else _MOVES[step.kind]
    if problem.opening_cost is None and (unit := problem.metric.unit):
        return f"{move}: {trip_name(problem)} {phrases.number(trip_of(problem, step.cost), DIGITS)} {unit}"
    return f"{move}: cost {phrases.number(step.cost)}"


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
