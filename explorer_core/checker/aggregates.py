"""Fewer columns and fewer points that stand for the data, with what a bound must allow for the difference."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.rounding import EPS


@dataclass(frozen=True, eq=False)
class Aggregates:
    """Groups of projected points: their means (m, q) and counts (m,), and the box (2, q) that holds all the points.

    `radii` (m,) is the furthest that a group's points lie from its mean, and `spreads` (m,) their standard deviation
    along its widest direction. `scatter` is the sum of all the squared distances to the means. `stretch` is the most
    that the projection lengthens anything, and `errors` (n,) how far rounding may have moved each point.
    """

    means: Array
    counts: Array
    radii: Array
    spreads: Array
    scatter: float
    box: Array
    stretch: float
    errors: Array

    def in_data(self, value: float, power: float) -> float:
        """A bound for the data, from one that leaves the scatter within the groups out."""
        if power == 2:
            value += self.scatter * (1 - len(self.errors) * EPS)
        # The p-th root of a cost is a norm of the distances, so moving the points changes it by at most their norm.
        root = max(value, 0) ** (1 / power) - np.linalg.norm(self.errors, power)
        return float((max(root, 0) / self.stretch) ** power)


def aggregate(X: Array, axes: Array, labels: Ints | None) -> Aggregates:
    """X (n, d) projected on `axes` (d, q), in groups numbered from 0 with none empty. None: each point is a group."""
    centred = X - X.mean(axis=0)
    points = centred @ axes
    box = np.stack([points.min(axis=0), points.max(axis=0)])
    stretch = float(np.linalg.norm(axes, 2)) * (1 + 8 * axes.size * EPS)  # LAPACK errs by a few EPS an entry
    # Centring and q dot products of d terms move a point by (1 + d √q) EPS / 2 of its distance from the mean. This is
    # the one margin that grows with the data's range. What is left of it covers the root and the power in `in_data`.
    errors = np.sqrt(np.einsum("ij,ij->i", centred, centred)) * (stretch * (axes.size + 4) * EPS)
    if labels is None:
        return Aggregates(points, np.ones(len(X)), np.zeros(len(X)), np.zeros(len(X)), 0.0, box, stretch, errors)

    counts = np.bincount(labels).astype(float)
    means = np.stack([np.bincount(labels, column) / counts for column in points.T], axis=1)
    # A mean errs by EPS / 2 of the summed lengths of its points, so by less than their summed errors. It is paid for
    # four times: to make the mean exact, to restore the radius, for the scatter about it, and for the offsets.
    errors += 4 * np.bincount(labels, errors)[labels]
    offsets = (points - means[labels]).T.copy()
    squared = np.einsum("ij,ij->j", offsets, offsets)
    squared_radii = np.zeros(len(counts))
    np.maximum.at(squared_radii, labels, squared)
    radii = np.sqrt(squared_radii)
    spreads = np.minimum(_spreads(offsets, labels, counts), radii)
    return Aggregates(means, counts, radii, spreads, float(squared.sum()), box, stretch, errors)


def _spreads(offsets: Array, labels: Ints, counts: Array) -> Array:
    """At least each group's largest standard deviation, from its points' `offsets` (q, n)."""
    moments = np.array([[np.bincount(labels, a * b) for a in offsets] for b in offsets]).T
    widest = np.maximum(np.linalg.eigvalsh(moments)[:, -1], 0)
    # The sums err by count × EPS / 2 of the trace, which is at most q times the largest eigenvalue. LAPACK adds a few.
    rounding = len(offsets) * (counts / 2 + 8) * EPS
    return np.sqrt(widest * (1 + rounding) / counts)
