"""The Data page's chart and sentence on each column's share of the distance between rows."""

import numpy as np
import plotly.graph_objects as go

from explorer_core import phrases
from explorer_core.data.dataset import Dataset
from explorer_core.figures.theme import escape, figure
from explorer_core.palette import BOUND, GRID, MUTED
from explorer_core.phrases import label, quoted
from explorer_core.readers.table import spread_rows

MOST_COLUMNS = 13
_POINTS, _ALL_POINTS = 250, 800  # of each column, its two ends apart, and of all: SVG dots are slow to draw


def shares_sentence(dataset: Dataset) -> str:
    ranked = list(dataset.ranked_shares.items())
    (name, most), least, d = ranked[0], ranked[-1][1], len(ranked)
    if most == 0:
        return "All rows are the same in these columns, so there is nothing to tell apart."
    if d == 1:
        return f"{quoted(name)} is the only column in use, so it alone decides the clusters."
    if most - least < 0.005 / d:
        return f"{'Both' if d == 2 else f'All {d:,}'} columns count equally in the distance between rows."
    if most < 0.01:
        return f"None of the {d:,} columns makes as much as 1% of the distance between rows."
    if most >= 0.8:
        return f"{quoted(name)} makes {_share(most)} of the distance: the clusters will follow it almost alone."
    if (tied := sum(most - share < 0.005 / d for _, share in ranked)) > 1:
        return f"{tied:,} of {d:,} columns count most, each with {_share(most)} of the distance between rows."
    return f"Of {d:,} columns, {quoted(name)} counts most, with {_share(most)} of the distance between rows."


def shares_figure(dataset: Dataset) -> go.Figure:
    """Plot the columns that count most: a strip of scaled values, centred and on one scale, and a bar of its share."""
    ranked = list(dataset.ranked_shares)
    shown, rest = ranked[:MOST_COLUMNS], ranked[MOST_COLUMNS:]
    labels = [escape(label(name, 30)) for name in shown]
    shares = [dataset.shares[name] for name in shown]
    if rest:
        labels.append(f"{len(rest):,} more")
        shares.append(sum(dataset.shares[name] for name in rest))
    most = min(_POINTS, _ALL_POINTS // len(shown) // 10 * 10)
    bars = go.Bar(
        x=shares,
        y=list(range(len(shares))),
        orientation="h",
        width=0.5,
        xaxis="x2",
        text=[_share(share) for share in shares],
        textposition="outside",
        textfont_size=13,
        constraintext="none",
        cliponaxis=False,
        marker_color=[BOUND if place < len(shown) else MUTED for place in range(len(shares))],
        hoverinfo="skip",
    )
    fig = figure(
        [*(_strip(dataset, name, place, most) for place, name in enumerate(shown)), bars],
        height=min(400, 150 + 55 * len(labels)),
        showlegend=False,
        dragmode=False,
        hovermode="closest",
    )
    sample = f" (a sample of {most} and both ends)" if len(dataset.X) > most else ""
    top = {"side": "top", "title_standoff": 6, "title_font_size": 14}
    return fig.update_layout(
        xaxis={"domain": [0, 0.62], "title_text": f"Scaled values, centred{sample}", "showgrid": True, **top},
        xaxis2={
            "domain": [0.67, 1],
            "range": [0, max(1.45 * max(shares), min(1, 3 / len(ranked)))],
            "title_text": "Share of distance",
            "showticklabels": False,
            "showgrid": False,
            "zerolinecolor": GRID,
            **top,
        },
        yaxis={"tickvals": list(range(len(labels))), "ticktext": labels, "range": [len(labels) - 0.5, -0.5]},
        yaxis_showgrid=False,
        yaxis_tickfont_size=14,
    )


def _strip(dataset: Dataset, column: str, place: int, most: int) -> go.Scatter:
    """Plot one column's scaled values as a row of dots. A category is drawn by its indicator that varies most."""
    own = [j for j, feature in enumerate(dataset.transform.features) if feature.column == column]
    j = own[0] if len(own) == 1 else max(own, key=lambda j: dataset.X[:, j].var())
    scaled = dataset.X[:, j]
    points = np.union1d(spread_rows(len(scaled), most), [scaled.argmin(), scaled.argmax()])
    value = f"{escape(dataset.names[j])}: %{{customdata[1]:,.6~g}}"
    return go.Scatter(
        x=scaled[points] - scaled.mean(),
        y=place + np.random.default_rng(place).uniform(-0.27, 0.27, len(points)),
        mode="markers",
        marker={"color": BOUND, "size": 5, "opacity": 0.45},
        customdata=np.column_stack([dataset.rows[points] + 1, dataset.values[points, j]]),
        hovertemplate=f"Row %{{customdata[0]:d}}<br>{value}<extra></extra>",
    )


def _share(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else "over 99.9%" if 0.999 < share < 1 - 1e-12 else phrases.share(share)
