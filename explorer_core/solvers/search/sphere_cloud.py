"""The min-sum search on the globe. The nearest site by chord is the nearest by arc, so only costs and steps differ."""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.solvers.search.cloud import PointSet

_LEAST_COSINE = 0.05  # of half an arc: a point within 6° of the antipode pulls no more stiffly than one at 6°


class SpherePointSet(PointSet):
    """A point set on a sphere with a `centre` (3,) and a `radius`. It measures chords, and r is the arc."""

    is_flat = False

    def __init__(
        self, sphere: tuple[Array, float], Y: Array, power: float, weights: Array | None, caps: Array | None
    ) -> None:
        super().__init__(Y, power, weights, caps)
        self.centre, self.radius = sphere

    def terms(self, squared: Array, chunk: slice = slice(None)) -> Array:
        sines = np.minimum(np.sqrt(np.abs(squared)) / (2 * self.radius), 1)
        return super().terms((2 * self.radius * np.arcsin(sines)) ** 2, chunk)

    def step_weights(self, squared: Array, chunk: slice) -> Array:
        """The cost's slope in the chord, over the chord."""
        sines = np.minimum(np.sqrt(squared) / (2 * self.radius), 1)
        arcs = 2 * self.radius * np.arcsin(sines)
        cosines = np.maximum(np.sqrt(1 - sines**2), _LEAST_COSINE)
        return super().terms(arcs**2, chunk) / (arcs * np.sqrt(squared) * cosines)

    def allowed(self, sites: Array) -> Array:
        outward = sites - self.centre
        lengths = np.linalg.norm(outward, axis=1, keepdims=True)
        outward[lengths[:, 0] == 0, 0] = self.radius  # from the centre, any way will do
        return self.centre + outward * (self.radius / np.where(lengths == 0, self.radius, lengths))

    def pass_work(self, k: int, rows: int | None = None) -> float:
        return super().pass_work(k, rows) + 2e4 + 8 * (len(self.Y) if rows is None else rows)  # for the arcs
