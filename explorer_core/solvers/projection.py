"""Projection of the rows on their principal axes, for column generation and bounds in few dimensions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.checker import sphere
from explorer_core.geometry.pca import approximate_axes
from explorer_core.geometry.plane_view import sample_rows
from explorer_core.problem import globe
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem

_SAMPLE_SIZE = 500_000  # numbers: enough for rough axes
_FLAT = 1e-13  # an axis this much shorter than the first adds nothing to a bound


def principal_axes(X: Array, most: int) -> Array:
    """Return up to `most` orthonormal directions (d, q), widest first. Any directions give a valid bound."""
    sample = X[sample_rows(len(X), max(4 * most, _SAMPLE_SIZE // X.shape[1]))]
    sample = sample - sample.mean(axis=0)
    axes = approximate_axes(sample, most)
    # Measured again, as one far row leaves the smaller eigenvalues no digits.
    lengths = np.ptp(sample @ axes, axis=0)
    # A sample may miss the few rows that leave a flat, so only the whole can show that an axis is not needed.
    needed = (lengths >= _FLAT * lengths.max()) | (len(sample) < len(X))
    return axes[:, needed]


def project(X: Array, axes: Array) -> Array:
    """The points (n, d) on `axes` (d, q), where the checker puts them."""
    return (X - X.mean(axis=0)) @ axes


@dataclass(frozen=True, eq=False)
class Coordinates:
    """Where the checker puts a problem's points: on `axes` (d, q) through `origin`, or on the sphere, in km."""

    origin: Array
    axes: Array
    on_globe: bool

    @classmethod
    def of(cls, problem: Problem, axes: Array) -> "Coordinates":
        return cls(problem.X.mean(axis=0), axes, problem.metric.is_curved)

    @property
    def hides_columns(self) -> bool:
        return not self.on_globe and self.axes.shape[0] > self.axes.shape[1]

    def points(self, places: Array) -> Array:
        return globe.RADIUS * globe.to_vectors(places) if self.on_globe else (places - self.origin) @ self.axes

    def places(self, points: Array) -> Array:
        return globe.to_degrees(points) if self.on_globe else self.origin + points @ self.axes.T


def costs_at(sites: Array, points: Array, power: float, on_globe: bool) -> Array:
    """Each point's cost at each site, (sites, n), as the checker counts it. The power is 1 or 2."""
    table = cdist(sites, points, "sqeuclidean")
    if on_globe:
        return sphere.costs(np.sqrt(table), power)
    return table if power == 2 else np.sqrt(table, out=table)


def projected_cost(result: Clustering, axes: Array) -> float:
    """Estimate the most that a bound on these axes can reach."""
    frame = Coordinates.of(result.problem, axes)
    if frame.on_globe:
        return result.cost
    projected = replace(result.problem, X=frame.points(result.problem.X), fixed=None)
    return projected.cost(frame.points(result.solution.sites))
