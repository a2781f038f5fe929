"""A flow (Sankey) chart of how rows move from the clusters of one run to those of another."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from explorer_core.arrays import Array, Ints
from explorer_core.figures.theme import figure, numbered, short
from explorer_core.palette import MUTED, colour

if TYPE_CHECKING:
    from explorer_core.analysis.change.transitions import Transitions
    from explorer_core.analysis.describe.row_moves import Moves

_BAR = 0.035  # of the width
_GAPS = 0.3  # of the rows' height, shared among the clusters of one side
_MOST_BANDS = 150  # the largest are drawn: the browser slows with more shapes, and they would be hairlines
_ACROSS = np.linspace(0, 1, 25)
_CURVE = _ACROSS**2 * (3 - 2 * _ACROSS)


def flow_chart(
    moves: "Moves | Transitions",
    before: Sequence[str],
    after: Sequence[str],
    title: str,
    outside: tuple[str, str] = ("Left out", "Left out"),
) -> go.Figure:
    """Plot the rows' moves between two runs. Matching clusters face each other, so only rows that moved cross over.

    `outside` names the rows that are in no cluster before, and after.
    """
    counts = moves.counts.copy()
    counts[-1, -1] = 0  # rows that both runs left out
    sources, targets = [*numbered(before), outside[0]], [*numbered(after), outside[1]]
    order = np.array(list(dict.fromkeys([*moves.successors[moves.successors >= 0], *range(len(targets))])))
    counts = counts[:, order]
    left, right = _tops(counts.sum(axis=1)), _tops(counts.sum(axis=0))
    starts = left[:, None] + counts.cumsum(axis=1) - counts
    ends = right + counts.cumsum(axis=0) - counts

    fig = figure(height=max(420, 22 * max(counts.shape)), showlegend=False, dragmode=False)
    smallest = max(1, np.sort(counts, axis=None)[-_MOST_BANDS:][0])
    for i, place in np.argwhere(counts >= smallest).tolist():
        j = order[place]
        stays = i < len(before) and moves.successors[i] == j
        top = starts[i, place] + (ends[i, place] - starts[i, place]) * _CURVE
        words = f"{counts[i, place]:,} from {short(sources[i])} to {short(targets[j])}"
        _shape(fig, _ACROSS, top, counts[i, place], _colour(i, before), 0.16 if stays else 0.75, words)
    sides = (
        (-_BAR, np.arange(len(sources)), left, counts.sum(axis=1), before, sources, short(title)),
        (1, order, right, counts.sum(axis=0), after, targets, "Now"),
    )
    for x, clusters, tops, sizes, names, labels, heading in sides:
        edge = {"x": x, "xanchor": "right", "xshift": -4} if x < 0 else {"x": x + _BAR, "xanchor": "left", "xshift": 4}
        for j, top, size in zip(clusters[sizes > 0], tops[sizes > 0], sizes[sizes > 0], strict=True):
            words = f"{short(labels[j], 24)} ({size:,})"
            _shape(fig, np.array([x, x + _BAR]), np.full(2, top), size, _colour(j, names), 1, words)
            fig.add_annotation(text=words, y=top + size / 2, showarrow=False, font_size=13, **edge)
        fig.add_annotation(text=f"<b>{heading}</b>", y=0, yanchor="bottom", showarrow=False, **edge)
    fig.update_xaxes(visible=False)
    return fig.update_yaxes(visible=False, autorange="reversed")


def _tops(sizes: Ints) -> Array:
    """Return where the bar of each cluster of these sizes begins, in rows from the top."""
    gap = _GAPS * sizes.sum() / max(np.count_nonzero(sizes) - 1, 1)
    heights = sizes + gap * (sizes > 0)
    return heights.cumsum() - heights


def _colour(j: int, names: Sequence[str]) -> str:
    return colour(j) if j < len(names) else MUTED


def _shape(fig: go.Figure, x: Array, top: Array, height: int, fill: str, opacity: float, words: str) -> None:
    fig.add_scatter(
        x=[*x, *x[::-1]],
        y=[*top, *(top[::-1] + height)],
        mode="lines",
        line={"width": 0.5, "color": fill},
        fill="toself",
        fillcolor=fill,
        opacity=opacity,
        text=words,
        hoveron="fills",
        hoverinfo="text",
    )
