"""The evidence for each k: four small charts, and a thumbnail of each clustering.

They are SVG pictures because they change as they fill in, and Streamlit blanks a Plotly chart at every change.
"""

import base64
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.figures.labels import round_step
from explorer_core.palette import BOUND, CLUSTERS, COST, GRID, MUTED, colour

if TYPE_CHECKING:
    from explorer_core.analysis.choose_k.survey import Survey

MEANINGS = {
    "Cost": "falls as k grows; look for the bend. No clustering can cost less than the proven bound.",
    "Silhouette": "is near 1 when rows are much closer to their own cluster than to the next, and 0 on a border.",
    "Gap statistic": "says how much tighter the clusters are than those of uniform noise with the same spread.",
    "Stability": "is 1 when clustering a random half of the rows gives the same clusters again.",
}
_THUMBNAIL = np.array([300, 180])
_WIDTH, _HEIGHT, _TOP, _BOTTOM = 270, 180, 8, 158  # of a chart, and of the values within it

ByK = Mapping[int, float]


def measure_charts(survey: "Survey") -> dict[str, str]:
    """The address of a picture for each of MEANINGS, with a band on the recommended k."""
    measures = survey.measures.items()
    bounds = {k: bound for k, bound in survey.bounds.items() if bound}
    charts = (
        _chart(survey, {k: fit.cost for k, fit in survey.fits.items()}, bounds=bounds),
        _chart(survey, survey.silhouettes, reach=1),
        _chart(survey, {k: m.gap for k, m in measures}, reach=0.5, errors={k: m.gap_error for k, m in measures}),
        _chart(survey, {k: m.stability for k, m in measures if k > 1}, reach=1),
    )
    return dict(zip(MEANINGS, charts, strict=True))


def thumbnail(xy: Array, labels: Ints | None) -> str:
    """The address of a picture of points (m, 2) at equal scale. One column is spread out vertically."""
    if not np.ptp(xy[:, 1]):
        xy = np.column_stack([xy[:, 0], np.random.default_rng(0).uniform(0, 0.3, len(xy)) * np.ptp(xy[:, 0])])
    low, extent = xy.min(axis=0), np.ptp(xy, axis=0)
    pixels = _THUMBNAIL / 2 + (xy - low - extent / 2) * [1, -1] / ((extent / (_THUMBNAIL - 12)).max() or 1)
    colours = np.array([MUTED] * len(xy) if labels is None else [colour(j) for j in labels])
    dots = (
        _path("".join(f"M{x:.0f} {y:.0f}h0" for x, y in pixels[colours == shade]), shade, 7 if len(xy) <= 250 else 5)
        for shade in np.unique(colours)
    )
    return _address("".join(dots), *_THUMBNAIL.tolist())


def _chart(
    survey: "Survey", values: ByK, reach: float = 0, errors: ByK | None = None, bounds: ByK | None = None
) -> str:
    """The axis runs from 0 to `reach` at least, so that chance wiggles do not look like peaks."""
    errors, bounds, last = errors or {}, bounds or {}, survey.ks[-1]
    ends = [0, reach, *(value + side * errors.get(k, 0) for k, value in values.items() for side in (-1, 1))]
    low, high = min(ends), max(ends) or 1
    step = round_step(high - low, 4)
    ticks = {i * step: phrases.number(i * step, 3) for i in range(math.ceil(low / step), math.floor(high / step) + 1)}
    left = max(28, 6 + 7 * max(map(len, ticks.values())))
    room = (_WIDTH - left) / last

    def x(k: int) -> float:
        return round(left + (k - 0.5) * room, 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (value - low) / (high - low) * (_BOTTOM - _TOP), 1)

    parts = [_text("k", left - 6, _HEIGHT - 4, "end")]
    if best := survey.advice.k if survey.advice else None:
        band = f'x="{x(best) - room / 2}" width="{room}" height="{_HEIGHT}" rx="4"'
        parts.append(f'<rect {band} fill="{CLUSTERS[0]}" opacity="0.2"/>')
    for tick, label in ticks.items() if values else ():
        parts += [_path(f"M{left} {y(tick)}H{_WIDTH}", GRID, 1), _text(label, left - 6, y(tick) + 4, "end")]
    parts += [_text(str(k), x(k), _HEIGHT - 4) for k in survey.ks if room >= 15 or k % math.ceil(16 / room) == 0]
    # The line breaks at a k that is still to come.
    parts.append(_path("".join(f"{'ML'[k - 1 in values]}{x(k)} {y(values[k])}" for k in sorted(values)), COST, 2))
    parts.append(_path("".join(f"M{x(k)} {y(values[k] - e)}V{y(values[k] + e)}" for k, e in errors.items()), COST, 1))
    parts.append(_path("".join(f"M{x(k)} {y(value)}h0" for k, value in values.items()), COST, 7))
    if bounds:
        tips = [(_WIDTH - 98, 11), *((x(k), y(bound)) for k, bound in bounds.items())]
        parts.append(f'<path fill="{BOUND}" d="{"".join(f"M{u} {v}l5 9h-10z" for u, v in tips)}"/>')
        parts.append(_text("proven bound", _WIDTH - 88, 20, "start"))
    return _address("".join(parts), _WIDTH, _HEIGHT)


def _path(steps: str, shade: str, width: int) -> str:
    return f'<path d="{steps}" fill="none" stroke="{shade}" stroke-width="{width}" stroke-linecap="round"/>'


def _text(words: str, x: float, y: float, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" font-family="Arial, sans-serif" fill="{COST}">{words}</text>'


def _address(body: str, width: int, height: int) -> str:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-size="13">{body}</svg>'
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
