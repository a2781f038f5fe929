"""Coordinates that start with a view's two and keep every distance, so that a browser can measure in the full space."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array
from explorer_core.geometry.projection import View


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
