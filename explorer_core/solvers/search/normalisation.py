"""Coordinates for a search, in which neither the data's offset, nor its scale, nor its width matters."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array


@dataclass(frozen=True, eq=False)
class Frame:
    """Distances in the frame are the data's, divided by `unit`. `axes` (d, r) is None where it is not turned."""

    origin: Array
    unit: float
    axes: Array | None

    def inward(self, points: Array) -> Array:
        local = points - self.origin
        local /= self.unit
        return local if self.axes is None else local @ self.axes

    def outward(self, points: Array) -> Array:
        return self.origin + self.unit * (points if self.axes is None else points @ self.axes.T)


def frame_of(X: Array, sites: Array) -> Frame:
    """A frame for the rows of X (n, d), where sites (k, d) are spread among them. A wide table keeps n columns."""
    n, d = X.shape
    some = X[:: max(1, n // 256)]
    origin = some[0] + (some - some[0]).mean(axis=0) if d > n else np.median(some, axis=0)
    unit = float(max(np.abs(some - origin).max(), np.abs(sites - origin).max())) or 1.0
    if d <= 2 * n or n > 500:
        return Frame(origin, unit, None)
    return Frame(origin, unit, np.linalg.qr((X - origin).T)[0])
