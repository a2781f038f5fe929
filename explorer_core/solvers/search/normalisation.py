"""Coordinates for a search, in which neither the data's offset, nor its scale, nor its width matters."""

from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Array
from explorer_core.geometry.pca import approximate_axes
from explorer_core.geometry.projection import sample_rows
from explorer_core.solvers import tuning

_PROBED_ROWS = 256  # are enough to find the middle and the size of the data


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
    if d <= 2 * n or n > tuning.SPANNING_ROWS:
        return Normalisation(origin, unit, None)
    return Normalisation(origin, unit, np.linalg.qr((X - origin).T)[0])


def sketch_for(X: Array, sites: Array, columns: int) -> Normalisation:
    """The same, but it keeps only so many principal components, and so shortens distances."""
    normalisation = replace(normalisation_for(X, sites), axes=None)
    rows = sample_rows(len(X), tuning.sketch_rows(X.shape[1]))
    sample = normalisation.apply(np.vstack([X[rows], sites]))  # the sites hold the far rows that a sample misses
    sample -= sample.mean(axis=0)
    return replace(normalisation, axes=approximate_axes(sample, columns))
