"""Charts for the SDP and NMF page: heatmaps of matrices in cluster order, Z's spectrum and NMF's loss."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from explorer_core.arrays import Array, Ints
from explorer_core.figures.theme import figure
from explorer_core.palette import BOUND, COST, GRID, SEQUENTIAL, colour, ink

MAX_CELLS = 200  # a side; more would be finer than the screen, and slow to send twice a second
_BAND = 0.055  # of the matrix's side


def blocks(factor: Array, labels: Ints, top: float | None = None, height: int = 320) -> go.Figure:
    """Plot FFᵀ for a `factor` F (n, r) sorted by `labels`. Colour is full at `top`, or near the largest entry."""
    rows, owners = pooled(factor, labels)
    return _banded(rows @ rows.T, owners, len(labels), top, height)


def square(matrix: Array, labels: Ints, height: int = 320) -> go.Figure:
    """Plot a symmetric matrix (n, n) whose rows and columns are sorted by `labels`."""
    means, owners = pooled(pooled(matrix, labels)[0].T, labels)
    return _banded(means, owners, len(labels), None, height)


def _banded(matrix: Array, owners: Ints, n: int, top: float | None, height: int) -> go.Figure:
    side = len(matrix)
    edge = [-0.5 - 1.25 * _BAND * side, side - 0.5]
    fig = _heatmap(matrix, top, height, "Mean entry" if side < n else "Entry")
    frame = {"type": "rect", "x0": -0.5, "y0": -0.5, "x1": edge[1], "y1": edge[1], "line": {"color": GRID, "width": 1}}
    return fig.update_layout(
        shapes=[frame, *_bands(owners, edge[0], _BAND * side, "x"), *_bands(owners, edge[0], _BAND * side, "y")],
        xaxis={"range": edge, "constrain": "domain", "constraintoward": "left"},
        yaxis={"range": edge[::-1], "scaleanchor": "x", "constrain": "domain", "constraintoward": "top"},
    )


def columns(U: Array, labels: Ints, height: int = 260) -> go.Figure:
    """Plot a factor U (n, r) whose rows are sorted by `labels`."""
    rows, owners = pooled(U, labels)
    width = U.shape[1]
    left = -0.5 - 1.25 * _BAND * width
    fig = _heatmap(rows, None, height, "Mean entry" if len(rows) < len(U) else "Entry")
    return fig.update_layout(
        shapes=_bands(owners, left, _BAND * width, "y"),
        xaxis={"range": [left, width - 0.5]},
        yaxis={"range": [len(rows) - 0.5, -0.5]},
    )


def pooled(factor: Array, labels: Ints) -> tuple[Array, Ints]:
    """Shrink a matrix sorted by `labels` to the means of runs of rows, and return those with their labels.

    No run crosses a cluster's edge, so blocks stay sharp. The product of two means is the mean of those entries of FFᵀ.
    """
    first = np.searchsorted(labels, labels)
    starts = np.flatnonzero((np.arange(len(labels)) - first) % -(-len(labels) // MAX_CELLS) == 0)
    sums = np.add.reduceat(factor.astype(float), starts)
    return sums / np.diff(starts, append=len(labels))[:, None], labels[starts]


def spectrum(values: Array, k: int, height: int = 260) -> go.Figure:
    """Plot the leading eigenvalues of the SDP's Z as bars, against a partition's k ones."""
    shown = values[: max(2 * k + 2, 10)]
    ranks = np.arange(1, len(shown) + 1)
    bars = go.Bar(x=ranks, y=shown, name="Z", marker={"color": BOUND}, hovertemplate="%{y:.4f}<extra></extra>")
    marker = {"symbol": "line-ew-open", "size": 14, "color": COST, "line": {"width": 3}}
    ideal = go.Scatter(x=ranks, y=1.0 * (ranks <= k), name="A partition", mode="markers", marker=marker)
    return figure([bars, ideal], height=height, x="Eigenvalue, largest first", dragmode=False)


def loss_curve(losses: Array, name: str, log: bool, height: int = 260) -> go.Figure:
    line = go.Scatter(x=np.arange(1, len(losses) + 1), y=losses, mode="lines", line={"color": BOUND})
    fig = figure([line], height=height, x="Step", y=name, dragmode=False)
    return fig.update_yaxes(type="log" if log and losses.min() > 0 else "linear", exponentformat="power")


def _heatmap(matrix: Array, top: float | None, height: int, entry: str) -> go.Figure:
    bar = {"thickness": 8, "outlinewidth": 0, "nticks": 4, "tickfont": {"size": 11}, "xpad": 4, "x": 1, "ypad": 6}
    trace = go.Heatmap(
        z=matrix.astype(np.float32) if abs(matrix).max() < 1e30 else matrix,
        zmin=0,
        zmax=top or float(np.quantile(matrix, 0.995)) or 1,
        colorscale=SEQUENTIAL,
        colorbar=bar | {"tickformat": ".3~g"},
        hovertemplate=entry + " %{z:.3~g}<extra></extra>",
    )
    hidden = {"visible": False}
    margin = {"l": 0, "r": 44, "t": 0, "b": 0}
    return figure([trace], height=height, margin=margin, dragmode=False, xaxis=hidden, yaxis=hidden)


def _bands(labels: Ints, at: float, thickness: float, along: str) -> list[dict[str, Any]]:
    """Make a strip in each cluster's colour along a heatmap's edge, with its number where there is room."""
    across = "y" if along == "x" else "x"
    return [
        {
            "type": "rect",
            f"{along}0": start - 0.5,
            f"{along}1": start + size - 0.5,
            f"{across}0": at,
            f"{across}1": at + thickness,
            "fillcolor": colour(j),
            "line": {"width": 0},
            "label": {"text": str(j + 1) if size >= 0.04 * len(labels) else "", "font": {"color": ink(j), "size": 11}},
        }
        for j, start, size in zip(*np.unique(labels, return_index=True, return_counts=True), strict=True)
    ]
