"""Coordinates between a problem's space and its picture: a rotation for a plane, and a warp for any other view."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array
from explorer_core.geometry.plane_view import View
from explorer_core.problem.euclidean import nearest

_SAME = 1e-18  # a squared distance, over the points' variance, that is only rounding


@dataclass(frozen=True, eq=False)
class Rotation:
    """Orthonormal `axes` (m, d) from `origin` (d,). With m < d, one more coordinate is the distance from them."""

    origin: Array
    axes: Array

    def turn(self, points: Array) -> Array:
        moved = points - self.origin
        inside = moved @ self.axes.T
        if len(self.axes) >= len(self.origin):
            return inside
        return np.column_stack([inside, np.linalg.norm(moved - inside @ self.axes, axis=1)])

    def back(self, coordinates: Array) -> Array:
        """The points within the span at these coordinates."""
        return self.origin + coordinates[:, : len(self.axes)] @ self.axes


def rotation_for(view: View, points: Array) -> Rotation:
    """It keeps the distance from each of these points (n, d) to any other point, in at most n + 3 coordinates."""
    n, d = points.shape
    if d <= 2:
        return Rotation(view.origin, view.basis)
    spanning = np.eye(d) if d <= n + 2 else points - view.origin
    axes = np.linalg.qr(np.vstack([view.basis, spanning]).T)[0].T
    return Rotation(view.origin, np.vstack([view.basis, axes[2:]]))


@dataclass(frozen=True, eq=False)
class Warp:
    """`points` (m, d) of the problem's space, drawn at `xy` (m, 2). The browser measures in the `rotation`."""

    points: Array
    xy: Array
    rotation: Rotation

    def turn(self, sites: Array) -> Array:
        """For the stage: each site's place in the picture, and then its rotated coordinates."""
        return np.hstack([site_places(self.points, self.xy, sites), self.rotation.turn(sites)])

    def back(self, coordinates: Array) -> Array:
        return self.rotation.back(coordinates[:, 2:])


def site_places(points: Array, xy: Array, sites: Array) -> Array:
    """(k, 2). A site that stands on a point is drawn on it, and any other on the point in the middle of its cell."""
    labels, squared = nearest(points, sites)
    under = squared <= _SAME * points[:1000].var(axis=0).sum()
    places = np.empty((len(sites), 2))
    for j, site in enumerate(sites):
        cell = labels == j
        own = xy[cell & under] if (cell & under).any() else xy[cell]
        if len(own):
            places[j] = own[((own - np.median(own, axis=0)) ** 2).sum(axis=1).argmin()]
        else:
            places[j] = xy[nearest(site[None], points)[0][0]]
    return places
