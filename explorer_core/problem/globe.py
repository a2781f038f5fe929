"""Places on the Earth, as rows of latitude and longitude in degrees.

The nearest site by great circle is the nearest by chord, so most work is done on unit vectors in three dimensions.
"""

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array

RADIUS = 6371.0088  # km: the Earth's mean radius
KM_PER_MILE = 1.609344


def to_vectors(degrees: Array) -> Array:
    """Convert places (n, 2) to unit vectors (n, 3). All spellings of a pole or the 180th meridian give one."""
    latitude = np.radians(degrees[:, 0])
    longitude = np.radians(np.where(degrees[:, 1] > 180, degrees[:, 1] - 360, degrees[:, 1]))
    longitude[degrees[:, 1] == -180] = np.pi
    across = np.where(np.abs(degrees[:, 0]) == 90, 0.0, np.cos(latitude))
    return np.column_stack([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)])


def to_degrees(vectors: Array) -> Array:
    """The places (n, 2) at which these vectors (n, 3), of any length, point."""
    x, y, z = vectors.T
    return np.degrees(np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))


def arcs_between(first: Array, second: Array) -> Array:
    """The km (n, m) from each of n unit vectors to each of m."""
    return _arcs(cdist(first, second), cdist(first, -second))


def arcs_of_pairs(first: Array, second: Array) -> Array:
    """The km (n,) from each of n unit vectors to the one in the same row of `second`."""
    return _arcs(np.linalg.norm(first - second, axis=1), np.linalg.norm(first + second, axis=1))


def _arcs(chords: Array, chords_to_antipodes: Array) -> Array:
    """Return the km of arcs. Unlike the arcsine of half a chord, this keeps its digits near the antipode."""
    return 2 * RADIUS * np.arctan2(chords, chords_to_antipodes)
