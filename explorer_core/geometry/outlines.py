"""The coasts and borders that maps are drawn with: Natural Earth's, at 1:50 million (public domain).

scripts/make_outlines.py writes the file. For each layer it holds the lengths of its lines, and their latitudes and
longitudes (2, m) in whole steps, each as its difference from the one before. A shore is a ring with land on its left.
"""

from functools import cache
from pathlib import Path

import numpy as np

from explorer_core.arrays import Array
from explorer_core.geometry.map_projection import Projection, world_xy
from explorer_core.problem.globe import RADIUS, to_degrees, to_vectors

FILE = Path(__file__).with_name("outlines.npz")
STEPS_PER_DEGREE = 100
CREDIT = "Coasts and borders: Natural Earth."
LAYERS = ("shores", "borders", "states")
SMALLEST_SPAN = 80.0  # km: the coasts are off by a few km, which on a town's map would put streets in the sea
_SMALLEST_DETAIL = 1 / 700  # of the places' span: about a pixel
_COARSENING = 12  # times as coarse for each span further out, where only someone who zooms out will look
_HORIZON = 1.6 * RADIUS  # on an azimuthal map, 106° from the centre
_LONGEST_STEP = 0.2 * RADIUS
_HALVINGS = 12  # enough for a coast that passes within metres of the antipode
_GAP = np.full((1, 2), np.nan)
NONE: dict[str, Array] = {layer: np.empty((0, 2)) for layer in LAYERS}


def outlines(projection: Projection, xy: Array) -> dict[str, Array]:
    """Return each layer's lines (m, 2) around these points of the map, with a row of NaN after each line.

    Filled by the nonzero rule, the shores give the land. The map of a town has no lines.
    """
    span = float(np.ptp(xy, axis=0).max())
    if span < SMALLEST_SPAN:
        return NONE
    middle = (xy.min(axis=0) + xy.max(axis=0)) / 2
    drawn = {}
    for layer in LAYERS[:2] if projection.whole_world else LAYERS:
        place = _on_world if projection.whole_world else _on_region
        placed = [part for line in _lines(layer) for part in place(projection, line, layer == "shores")]
        thinned = [_thinned(line, middle, span) for line in placed]
        fewest = 4 if layer == "shores" else 2
        parts = [part for line in thinned if len(line) >= fewest for part in (line, _GAP)]
        drawn[layer] = np.vstack([NONE[layer], *parts])
    return NONE | drawn


def signed_area(ring: Array) -> float:
    """Return the area of a closed ring (m, 2): positive if it runs anticlockwise."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


@cache
def _lines(layer: str) -> list[Array]:
    with np.load(FILE) as stored:
        degrees = stored[layer].cumsum(axis=1).T / STEPS_PER_DEGREE
        return np.split(degrees, stored[f"{layer}_lengths"].cumsum()[:-1])


def _on_world(projection: Projection, line: Array, is_ring: bool) -> list[Array]:
    """Project a line on the world's map: a copy for each side of the cut that it reaches, clipped at the rim."""
    if is_ring and abs(line[-1, 1] - line[0, 1]) > 180:  # Antarctica, westwards: three turns of it, closed by the pole
        line = np.vstack([line + np.array([0, turn]) for turn in (360, 0, -360)])
        line = np.vstack([line, [-90, line[-1, 1]], [-90, line[0, 1]], line[0]])
        turns = [0]
    else:
        turns = [-360, 0, 360]
    copies = [line[:, 1] - projection.longitude + turn for turn in turns]
    return [world_xy(line[:, 0], east.clip(-180, 180)) for east in copies if np.abs(east).min() < 180]


def _on_region(projection: Projection, line: Array, is_ring: bool) -> list[Array]:
    """Project a line on a regional map, if any of it is near enough. The centre's antipode becomes the whole rim."""
    xy = projection.project(line)
    if np.hypot(*xy.T).min() > _HORIZON:
        return []
    for _ in range(_HALVINGS):  # near the antipode, a short step would cut across the map
        long = np.flatnonzero(np.hypot(*np.diff(xy, axis=0).T) > _LONGEST_STEP)
        if not len(long):
            break
        line = np.insert(line, long + 1, to_degrees(to_vectors(line[long]) + to_vectors(line[long + 1])), axis=0)
        xy = projection.project(line)
    if is_ring and signed_area(xy) < -(_HORIZON**2):  # a continent that holds the antipode lies outside its shore
        return [xy, projection.rim]
    return [xy]


def _thinned(line: Array, middle: Array, span: float) -> Array:
    """Simplify a line to its ends and a point for each stretch that is long enough to show."""
    spans_out = np.maximum(0, np.abs(line[1:] - middle).max(axis=1) / span - 1)
    detail = span * _SMALLEST_DETAIL * (1 + _COARSENING * spans_out)
    stretches = np.floor(np.cumsum(np.hypot(*np.diff(line, axis=0).T) / detail))
    before_long_step = np.diff(stretches, append=np.inf) > 1
    return line[np.concatenate([[True], (np.diff(stretches, prepend=0) > 0) | before_long_step])]
