"""Coordinates for a search, in which neither the data's offset, nor its scale, nor its width matters."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array

_PROBED_ROWS = 256  # are enough to find the middle and the size of the data
_MOST_SPANNING = 500  # rows of a wide table for which finding their span pays


@dataclass(frozen=True, eq=False)
class Normalisation:
    """Normalised distances are the data's, divided by `unit`. `axes` (d, r) is None where nothing is turned."""

    origin: Array
    unit: float
    axes: Array | None

    def apply(self, points: Array) -> Array:
        local = points - self.origin
        local /= self.unit
        return local if self.axes is None else local @ self.axes

    def undo(self, points: Array) -> Array:
        return self.origin + self.unit * (points if self.axes is None else points @ self.axes.T)


def normalisation_for(X: Array, sites: Array) -> Normalisation:
    """For the rows of X (n, d), where sites (k, d) are spread among them. A wide table keeps n columns."""
    n, d = X.shape
    some = X[:: max(1, n // _PROBED_ROWS)]
    # The median ignores far rows, but only a mean is sure to lie in the span of a wide table's rows.
    origin = some[0] + (some - some[0]).mean(axis=0) if d > n else np.median(some, axis=0)
    unit = float(max(np.abs(some - origin).max(), np.abs(sites - origin).max())) or 1.0
    if d <= 2 * n or n > _MOST_SPANNING:
        return Normalisation(origin, unit, None)
    return Normalisation(origin, unit, np.linalg.qr((X - origin).T)[0])
