"""The charts that describe clusters: profiles, shares of a total, distributions, silhouettes and coverage."""

import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.word_suggestions import is_named_as_ratio
from explorer_core.figures.theme import cluster_ticks, escape, figure, numbered, short
from explorer_core.palette import CLUSTERS, COST, DIVERGING, MUTED, REACH, SEQUENTIAL, colour, ink

if TYPE_CHECKING:
    from explorer_core.analysis.describe.cross_table import Comparison
    from explorer_core.analysis.describe.outcome import Outcome
    from explorer_core.analysis.describe.profile_lines import ProfileLine
    from explorer_core.analysis.describe.profiles import Profiles
    from explorer_core.analysis.describe.total_shares import Total
    from explorer_core.analysis.silhouette import Silhouettes

BOX = (0.05, 0.25, 0.5, 0.75, 0.95)  # the quantiles that a box and its whiskers show
_MOST_IN_LEGEND = 14
_NARROWEST = 0.025  # the share of a bar that has room for its number
_SMALLEST = 11  # pixels of type
_WIDTH = 900  # pixels for a grid and its labels, on a laptop's screen
_CHARACTER = 0.5  # the mean width of one, as a share of the type's size
_LONGEST_LABEL = 48
_WRAP = 75  # characters on a line of a question
_LONGEST_CELL = 18
_AMOUNT = 0.4  # the spread, as a share of the mean, from which a column is like spending and unlike age or height
# Each hue fades to nothing by itself: blended with grey it would turn muddy. Text stays legible on the fullest.
_TINTS = [
    (place, "rgba({},{},{},{})".format(*hex_to_rgb(DIVERGING[end][1]), opacity))
    for place, end, opacity in ((0, 0, 0.85), (0.5, 0, 0), (0.5, -1, 0), (1, -1, 0.85))
]

_Cell = list[str]  # a figure, and the lines of small print below it


def profile_heatmap(profiles: "Profiles", names: Sequence[str], medians: bool = False) -> go.Figure:
    """Plot each cluster's means and rates in the clustered columns, coloured by their distance from all rows'."""
    lines = profiles.clustered
    cells = [_cells(line, profiles.cells(line, medians)) for line in lines]
    labels = [_label(line, not (medians and line.variable.form == "ordered")) for line in lines]
    return _lines_grid(lines, cells, labels, cluster_ticks(names))


def others_heatmap(profiles: "Profiles", names: Sequence[str]) -> go.Figure:
    """Plot each cluster's means and rates in the columns that were not clustered, with intervals and shares."""
    lines = profiles.others
    cells = [_cells(line, profiles.cells(line)) for line in lines]
    for line, own in zip(lines, cells, strict=True):
        is_amount = line.variable.form == "yes/no" or (not line.is_rate and line.spread >= _AMOUNT * line.overall)
        shares = line.shares if is_amount and not is_named_as_ratio(line.variable.name) else None
        for j in range(len(names)):
            own[j] += filter(None, [line.interval(j), "" if shares is None else f"{phrases.share(shares[j])} of total"])
    ticks = cluster_ticks(names)
    whole = profiles.whole.removeprefix("the ")
    sizes = [_small(f"{phrases.share(share)} of {whole}") for share in profiles.shares]
    ticks["ticktext"] = [f"{name}<br>{size}" for name, size in zip(ticks["ticktext"], sizes, strict=True)]
    return _lines_grid(lines, cells, [_label(line) for line in lines], ticks)


def total_bars(total: "Total", names: Sequence[str]) -> go.Figure:
    """Plot two bars, each split among the clusters: the rows, and a total such as spending."""
    fig = figure(height=120, barmode="stack", bargap=0.15, dragmode=False, showlegend=len(names) <= _MOST_IN_LEGEND)
    parts = [(j, name, [total.row_shares[j], total.shares[j]]) for j, name in enumerate(numbered(names))]
    for j, name, shares in parts + ([(-1, "Set aside", [*total.outliers[::-1]])] if total.outliers else []):
        fig.add_bar(
            x=shares,
            y=[0, 1],
            orientation="h",
            name=short(name, 40),
            marker_color=colour(j),
            text=[escape(phrases.share(share)) if share >= _NARROWEST else "" for share in shares],
            hovertext=[escape(phrases.share(share)) for share in shares],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont={"color": ink(j), "size": 16},
            hovertemplate=f"{short(name)}: %{{hovertext}}<extra></extra>",
        )
    what = short(total.label, 32) if len(total.label) <= 32 or len(total.columns) == 1 else "the total"
    fig.update_layout(legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False}, margin_b=0)
    fig.update_xaxes(visible=False, range=[0, 1])
    ticks = [f"Share of {escape(total.whole)}", f"Share of {what}"]
    return fig.update_yaxes(tickvals=[0, 1], ticktext=ticks, tickfont_size=14, autorange="reversed", showgrid=False)


def outcome_bars(outcome: "Outcome", names: Sequence[str]) -> go.Figure:
    """Plot each cluster's rate or mean of the outcome, beside that of all rows."""
    line, k = outcome.line, len(names)
    fig = figure(height=min(50 + 30 * k, 140 + 18 * k), bargap=0.25, dragmode=False, showlegend=False)
    fig.add_bar(
        x=np.nan_to_num([*line.means, line.overall]).tolist(),
        y=list(range(k + 1)),
        orientation="h",
        marker_color=[*map(colour, range(k)), colour(-1)],
        text=[*map(outcome.figure, range(k)), outcome.figure()],
        textposition="outside",
        cliponaxis=False,
        hovertext=[*(f"95% interval: {line.interval(j) or 'none'}" for j in range(k)), outcome.figure()],
        hovertemplate="%{hovertext}<extra></extra>",
    )
    fig.update_layout(margin_t=0, margin_b=0, margin_r=48, uniformtext={"minsize": 13, "mode": "show"})
    fig.update_xaxes(visible=False)
    ticks = [*(short(name, 40) for name in numbered(names)), "Overall"]
    return fig.update_yaxes(tickvals=list(range(k + 1)), ticktext=ticks, autorange="reversed", showgrid=False)


def cross_heatmap(comparison: "Comparison", names: Sequence[str]) -> go.Figure:
    """Plot the cross table of a column's levels and the clusters: counts, coloured by their share of each cluster."""
    counts = np.column_stack([comparison.counts, comparison.counts.sum(axis=1)])
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    cells = [
        [[f"{count:,}", phrases.share(share)] for count, share in zip(*line, strict=True)]
        for line in zip(counts, shares, strict=True)
    ]
    shares[:, -1] = 0
    # The colour stops short of full, so that text stays legible.
    style = {"colorscale": SEQUENTIAL, "zmin": 0, "zmax": 1.7, "showscale": False}
    labels = [short(level, _LONGEST_LABEL) for level in comparison.levels]
    return _grid(shares, cells, labels, cluster_ticks(names), **style)


def distribution(percentiles: Array, column: str, names: Sequence[str], log: bool = False) -> go.Figure:
    """Plot a column as a box for each cluster, from its five `percentiles` (k, 5)."""
    fig = figure(height=min(90 + 34 * len(names), 200 + 16 * len(names)), x=column, showlegend=False)
    for j, five in enumerate(percentiles.tolist()):
        box = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), ([value] for value in five), strict=True))
        fig.add_box(y=[j], orientation="h", marker_color=colour(j), width=0.6, hoverinfo="x", **box)
    fig.update_xaxes(type="log" if log else "linear", showgrid=True, exponentformat="none", separatethousands=True)
    return fig.update_yaxes(range=[len(names) - 0.5, -0.5], **cluster_ticks(names))


def silhouette_plot(
    silhouette: "Silhouettes", labels: Ints, rows: Sequence[str], names: Sequence[str], height: int = 420
) -> go.Figure:
    """Plot each cluster's silhouettes from high to low. `labels` are of all points; `rows` name those measured."""
    fig = figure(height=height, y="Silhouette", showlegend=len(names) <= 12)
    own, space = labels[silhouette.positions], max(0.3, len(rows) / 100)
    start, middles = 0.0, []
    for j, name in enumerate(numbered(names)):
        order = np.flatnonzero(own == j)[np.argsort(-silhouette.values[own == j], kind="stable")]
        # Each value holds for one step to its right, so the last is repeated to close the shape.
        drawn = np.append(order, order[-1:])
        fig.add_scatter(
            x=(start + np.arange(len(drawn))).tolist(),
            y=silhouette.values[drawn].tolist(),
            text=[short(rows[i], _LONGEST_LABEL) for i in drawn.tolist()],
            name=short(name),
            mode="lines",
            line={"shape": "hv", "width": 0, "color": colour(j)},
            fill="tozeroy",
            fillcolor=colour(j),
            hovertemplate=f"%{{text}}: %{{y:.2f}}<extra>{short(name)}</extra>",
        )
        middles.append(start + len(order) / 2)
        start += len(order) + space
    mean = {"text": "mean", "x": 1, "xanchor": "left"}
    fig.add_hline(silhouette.mean, line={"color": COST, "dash": "dash", "width": 1.5}, annotation=mean)
    fig.update_layout(margin_r=48, hovermode="x", legend={"traceorder": "normal", "font_size": 12})
    fig.update_xaxes(tickvals=middles, ticktext=[str(j + 1) for j in range(len(names))], tickangle=0, showgrid=False)
    return fig.update_yaxes(range=[min(0, silhouette.values.min()) - 0.02, 1.02])


def coverage_chart(
    distances: Array, shares: Array, unit: str, whom: str, height: int = 320, radius: float | None = None
) -> go.Figure:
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
    if radius:
        fig.add_vline(radius, line={"color": MUTED, "dash": "dash", "width": 1.5}, annotation_text="Radius")
        fig.update_xaxes(range=[0, 1.02 * max(1.2 * radius, min(distances[-1], 5 * radius))])
    return fig.update_yaxes(range=[0, 1.02], tickformat=".0%").update_layout(margin_t=8)


def has_long_labels(lines: Sequence["ProfileLine"]) -> bool:
    return any(len(line.title) > _LONGEST_LABEL for line in lines)


def _label(line: "ProfileLine", with_answer: bool = True) -> str:
    """Write a heatmap row's label: the column, on two lines if need be, and the answer whose rate is shown."""
    parts = textwrap.wrap(phrases.label(line.title, 2 * _WRAP - 10), _WRAP, max_lines=2, placeholder="…") or [""]
    name = "<br>".join(map(escape, parts))
    if not (line.answer and with_answer):
        return name
    joint = " " if len(parts[-1] + line.answer) <= _WRAP else "<br>"
    return f"{name}{joint}<b>{short(line.answer, _LONGEST_LABEL)}</b>"


def _small(text: str) -> str:
    return f'<span style="font-size:{_SMALLEST}px">{escape(text)}</span>'


def _cells(line: "ProfileLine", figures: list[str]) -> list[_Cell]:
    """Return a heatmap row's cells: each figure, with the rows that it was counted over if those are not all."""
    bases = [line.basis(j) for j in (*range(len(line.means)), None)]
    pairs = zip(figures, bases, strict=True)
    return [[phrases.label(text, _LONGEST_CELL), *([f"of {basis}"] if basis else [])] for text, basis in pairs]


def _lines_grid(
    lines: Sequence["ProfileLine"], cells: list[list[_Cell]], labels: list[str], ticks: dict[str, Any]
) -> go.Figure:
    key = {"tickvals": [-2, 0, 2], "ticktext": ["Low", "Average", "High"], "thickness": 10, "outlinewidth": 0}
    key |= {"lenmode": "pixels", "len": 150, "y": 1, "yanchor": "top"}
    style = {"colorscale": _TINTS, "zmin": -REACH, "zmax": REACH, "colorbar": key, "showscale": len(lines) > 3}
    return _grid(np.array([[*line.deviations, 0] for line in lines]), cells, labels, ticks, **style)


def _grid(z: Array, cells: list[list[_Cell]], labels: list[str], ticks: dict[str, Any], **style: Any) -> go.Figure:
    """Plot a heatmap with text, with a column for each cluster and one for all rows. `labels` are escaped already.

    The type is never below the smallest size: what does not fit a cell then shows only under the pointer.
    The axes are numeric, as Plotly merges categories of equal name.
    """
    width = z.shape[1]
    longest_label = max(len(re.sub("<[^>]+>", "", part)) for label in labels for part in label.split("<br>"))
    room = (_WIDTH - _CHARACTER * 14 * longest_label) / width / _CHARACTER  # characters in a cell, times their size
    size = int(np.clip(room / max(len(cell[0]) for row in cells for cell in row), _SMALLEST, 15 if width <= 8 else 13))

    def written(cell: _Cell) -> str:
        small = [_small(part) for part in cell[1:] if len(part) * _SMALLEST <= room]
        return "<br>".join([escape(cell[0]), *small]) if len(cell[0]) * size <= room else ""

    text = [[written(cell) for cell in row] for row in cells]
    heatmap = go.Heatmap(
        z=z.tolist(),
        text=text,
        texttemplate="%{text}",
        textfont={"size": size},
        hovertext=[["<br>".join(map(escape, cell)) for cell in row] for row in cells],
        hovertemplate="%{hovertext}<extra></extra>",
        xgap=2,
        ygap=2,
        **style,
    )
    breaks = max(words.count("<br>") for words in (*labels, *(cell for row in text for cell in row)))
    height = 70 + max(min(70 * len(labels), 240), (28 + 19 * breaks) * len(labels))
    fig = figure([heatmap], height=height, dragmode=False)
    fig.update_layout(xaxis_tickfont_size=14 if width <= 7 else 12, yaxis_tickfont_size=14)
    fig.update_xaxes(ticks, side="top", tickvals=list(range(width)), ticktext=[*ticks["ticktext"], "Overall"])
    return fig.update_yaxes(tickvals=list(range(len(labels))), ticktext=labels, autorange="reversed", showgrid=False)
