"""Map projections from latitude and longitude to km. ui/web/stage/globe.js has the same formulas for the browser."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.globe import RADIUS, to_degrees, to_vectors

_WIDEST_REGION = 65  # degrees from the centre: there an azimuthal map stretches one way 1.4 times as much as the other
_EMPTY_LONGITUDES = 90  # so many without a place are worth an unusual central meridian
_RECENTRINGS = 3


@dataclass(frozen=True)
class Projection:
    """A map projection from degrees to km, with north up at its centre.

    A region gets Lambert's azimuthal equal-area projection, which is the same at a pole or the 180th meridian as
    anywhere. The `whole_world` gets Kavrayskiy's seventh, cut opposite its central meridian.
    """

    latitude: float
    longitude: float
    whole_world: bool = False

    @cached_property
    def axes(self) -> Array:
        """The unit vectors east, north and up at the map's centre, as rows (3, 3)."""
        up = to_vectors(np.array([[self.latitude, self.longitude]]))[0]
        east = to_vectors(np.array([[0.0, self.longitude + 90]]))[0]
        return np.array([east, np.cross(up, east), up])

    def project(self, degrees: Array) -> Array:
        """Return the positions on the map (n, 2) of latitudes and longitudes (n, 2)."""
        if self.whole_world:
            return world_xy(degrees[:, 0], (degrees[:, 1] - self.longitude + 180) % 360 - 180)
        east, north, up = self.axes @ to_vectors(degrees).T
        radius = RADIUS * np.sqrt(np.maximum(0, 2 - 2 * up))
        bearing = np.arctan2(north, east)
        return np.column_stack([radius * np.cos(bearing), radius * np.sin(bearing)])

    def invert(self, xy: Array) -> Array:
        """Return the latitudes and longitudes (n, 2) at these map positions. One beyond the rim gives one on it."""
        x, y = xy.T / RADIUS
        if self.whole_world:
            latitude = np.clip(y, -np.pi / 2, np.pi / 2)
            east = np.degrees(np.clip(x / _parallel(latitude), -np.pi, np.pi))
            return np.column_stack([np.degrees(latitude), (east + self.longitude + 180) % 360 - 180])
        squared = np.minimum(x * x + y * y, 4)
        shrink = np.sqrt(1 - squared / 4)
        return to_degrees(np.column_stack([x * shrink, y * shrink, 1 - squared / 2]) @ self.axes)

    @property
    def rim(self) -> Array:
        """The edge of the whole map, anticlockwise and closed, (m, 2)."""
        if self.whole_world:
            northwards = np.linspace(-90, 90, 61)
            latitudes = np.concatenate([northwards, northwards[::-1], [-90]])
            return world_xy(latitudes, np.repeat([180.0, -180.0, 180.0], [61, 61, 1]))
        bearing = np.linspace(0, 2 * np.pi, 121)
        return 2 * RADIUS * np.column_stack([np.cos(bearing), np.sin(bearing)])


def world_xy(latitude: Array, east: Array) -> Array:
    """Return positions (n, 2) on the world's map, from latitudes and degrees `east` of its central meridian."""
    north = np.radians(latitude)
    return RADIUS * np.column_stack([np.radians(east) * _parallel(north), north])


def projection_for(degrees: Array) -> Projection:
    """Choose the projection that suits these latitudes and longitudes (n, 2)."""
    vectors = to_vectors(degrees)
    region = Projection(*to_degrees(vectors.mean(axis=0, keepdims=True))[0].tolist())
    for _ in range(_RECENTRINGS):
        xy = region.project(degrees)
        middle = (xy.min(axis=0) + xy.max(axis=0)) / 2
        region = Projection(*region.invert(middle[None])[0].tolist())
    if (vectors @ region.axes[2]).min() >= np.cos(np.radians(_WIDEST_REGION)):
        return region
    longitudes = np.sort(degrees[:, 1] % 360)
    gaps = np.diff(longitudes, append=longitudes[0] + 360)
    if gaps.max() < _EMPTY_LONGITUDES:
        return Projection(0.0, 0.0, whole_world=True)
    cut = longitudes[gaps.argmax()] + gaps.max() / 2
    return Projection(0.0, float(cut % 360 - 180), whole_world=True)


def _parallel(latitude: Array) -> Array:
    """Return the length on the world's map of one radian of longitude at this latitude, in Earth radii."""
    return 1.5 * np.sqrt(1 / 3 - (latitude / np.pi) ** 2)
