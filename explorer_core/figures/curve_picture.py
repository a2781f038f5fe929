"""Groups of curves as a still `Picture`, for the report and the slides."""

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data.curve_groups import CurveGroups
from explorer_core.figures.curve_chart import BAND_OPACITY, tick_steps
from explorer_core.figures.picture import HEIGHT, TYPE_SIZE, WIDTH, Outline, Picture, TextLabel
from explorer_core.figures.theme import round_step
from explorer_core.palette import colour

_GRID = "#E3E5E9"
_LETTER = 0.6 * TYPE_SIZE  # the width of one
_TOP, _BOTTOM = 14, HEIGHT - 2.4 * TYPE_SIZE


def curve_picture(groups: CurveGroups, only: int | None = None) -> Picture:
    """Draw every group's line and band or, if `only` one is meant, its band with the others' lines thin."""
    drawn, count = groups.drawn, len(groups.timeline.titles)
    shown = np.array([groups.lows[drawn], groups.highs[drawn], groups.means[drawn]])
    step = round_step(np.ptp(shown) or 1, 7)
    low = np.floor(shown.min() / step)
    levels = np.arange(low, max(np.ceil(shown.max() / step), low + 1) + 1) * step
    texts = [phrases.number(level + 0.0, 12) for level in levels]
    overhang = _LETTER * len(groups.label(0)) / 2
    left = max(_LETTER * (max(map(len, texts)) + 2) + (1.8 * TYPE_SIZE if groups.axis else 0), overhang)
    across = np.linspace(left, WIDTH - max(overhang, _TOP), count)

    def line(values: Array) -> Array:
        return np.column_stack([across, np.interp(values, levels[[0, -1]], [_BOTTOM, _TOP])])

    def band(j: int) -> Outline:
        highs = line(groups.highs[j])
        return Outline(
            [np.vstack([highs, line(groups.lows[j])[::-1], highs[:1]])], None, colour(j), opacity=BAND_OPACITY
        )

    rules = [line(np.full(count, level))[[0, -1]] for level in levels]
    meant = drawn if only is None else [only]
    means = [Outline([line(groups.means[j])], colour(j), width=2.5 if j in meant else 0.75) for j in drawn]
    letterings = [
        *(
            TextLabel(text, left - _LETTER * (len(text) / 2 + 1.6), rule[0, 1])
            for text, rule in zip(texts, rules, strict=True)
        ),
        *(TextLabel(groups.label(i), across[i], HEIGHT - 0.9 * TYPE_SIZE) for i in tick_steps(groups)),
        *([TextLabel(groups.axis, 0.8 * TYPE_SIZE, (_TOP + _BOTTOM) / 2, upright=True)] if groups.axis else []),
    ]
    peaks = np.full((len(groups.shares), 2), np.nan)
    peaks[drawn] = [line(groups.means[j])[groups.peak(j)] for j in drawn]
    outlines = [Outline(rules, _GRID), *map(band, meant), *means]
    return Picture(outlines, np.empty((0, 3)), np.empty(0, dtype=np.intp), peaks, letterings, groups.caption)
