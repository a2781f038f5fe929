"""Sites in a picture that is no projection of the problem's space, so that only its points have places in it."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array
from explorer_core.geometry.rotation import Rotation
from explorer_core.problem.distances import nearest

_SAME = 1e-18  # a squared distance, over the points' variance, that is only rounding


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
