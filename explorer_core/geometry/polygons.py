"""Which points lie within a polygon."""

import numpy as np

from explorer_core.arrays import Array, Ints


def points_within(corners: Array, xy: Array) -> Ints:
    """Return the positions of the points (n, 2) within a polygon's corners (m, 2), by the even-odd rule."""
    near = np.flatnonzero(((corners.min(axis=0) <= xy) & (xy <= corners.max(axis=0))).all(axis=1))
    near = near[xy[near, 1].argsort()]  # so that each edge looks only at the points beside it
    x, y = xy[near].T.copy()
    inside = np.zeros(len(near), dtype=bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if y0 != y1:
            beside = slice(*y.searchsorted(sorted([y0, y1])))
            inside[beside] ^= x[beside] < x0 + (y[beside] - y0) * (x1 - x0) / (y1 - y0)
    return np.sort(near[inside])
