"""The coordinates in which the stage holds points and sites: a rotation for a plane, and a warp for any other view."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array
from explorer_core.geometry.plane_view import View
from explorer_core.problem.euclidean import nearest

_SAME = 1e-18  # a squared distance, over the points' variance, that is only rounding


@dataclass(frozen=True, eq=False)
class Rotation:
    """A change of coordinates to orthonormal `axes` (m, d) from `origin` (d,).

    With m < d, one more coordinate is a point's distance from their span.
    """

    origin: Array
    axes: Array

    def to_stage(self, points: Array) -> Array:
        moved = points - self.origin
        inside = moved @ self.axes.T
        if len(self.axes) >= len(self.origin):
            return inside
        return np.column_stack([inside, np.linalg.norm(moved - inside @ self.axes, axis=1)])

    def from_stage(self, coordinates: Array) -> Array:
        """Return the points within the axes' span at these coordinates."""
        return self.origin + coordinates[:, : len(self.axes)] @ self.axes


def rotation_for(view: View, points: Array) -> Rotation:
    """Make a rotation that begins with the view's plane, and keeps all distances from these points (n, d)."""
    n, d = points.shape
    if d <= 2:
        return Rotation(view.origin, view.basis)
    spanning = np.eye(d) if d <= n + 2 else points - view.origin
    axes = np.linalg.qr(np.vstack([view.basis, spanning]).T)[0].T
    return Rotation(view.origin, np.vstack([view.basis, axes[2:]]))


@dataclass(frozen=True, eq=False)
class Warp:
    """A view that draws `points` (m, d) at arbitrary positions `xy` (m, 2). The browser measures in the `rotation`."""

    points: Array
    xy: Array
    rotation: Rotation

    def to_stage(self, sites: Array) -> Array:
        """Return each site's position in the picture, and then its rotated coordinates."""
        return np.hstack([site_places(self.points, self.xy, sites), self.rotation.to_stage(sites)])

    def from_stage(self, coordinates: Array) -> Array:
        return self.rotation.from_stage(coordinates[:, 2:])


def site_places(points: Array, xy: Array, sites: Array) -> Array:
    """Return where to draw sites (k, 2) among points drawn at `xy`: on the point under each, or mid-cluster."""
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
