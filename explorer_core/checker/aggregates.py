"""Fewer columns and fewer points that stand for the data, with what a bound must allow for the difference."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import EPS


@dataclass(frozen=True, eq=False)
class Aggregates:
    """Groups of projected points: their means (m, q) and counts (m,), and the box (2, q) that holds all the points.

    `radii` (m,) is the furthest that a cell's points lie from its mean, and `spreads` (m,) their standard deviation
    along the cell's widest direction. `scatter` is the sum of all the squared distances to the means. `stretch` is
    the most that the projection lengthens anything, and `errors` (n,) how far rounding may have moved each point.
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
        """A bound for the data, from one that leaves the scatter within the cells out."""
        value += self.scatter * (1 - len(self.errors) * EPS) if power == 2 else 0
        # The p-th root of a cost is a norm of the distances, so moving the points changes it by at most their norm.
        root = max(value, 0) ** (1 / power) - np.linalg.norm(self.errors, power)
        return float((max(root, 0) / self.stretch) ** power)


def project(X: Array, axes: Array) -> Array:
    return (X - X.mean(axis=0)) @ axes


def aggregate(X: Array, axes: Array, labels: Ints | None) -> Aggregates:
    """X (n, d) projected on `axes` (d, q), in cells numbered from 0 with none empty. None: each point is a cell."""
    centred = X - X.mean(axis=0)
    points = centred @ axes
    box = np.stack([points.min(axis=0), points.max(axis=0)])
    stretch = float(np.linalg.norm(axes, 2)) * (1 + 8 * axes.size * EPS)
    errors = np.sqrt(np.einsum("ij,ij->i", centred, centred)) * (stretch * (axes.size + 4) * EPS)
    if labels is None:
        return Aggregates(points, np.ones(len(X)), np.zeros(len(X)), np.zeros(len(X)), 0.0, box, stretch, errors)
    counts = np.bincount(labels).astype(float)
    means = np.stack([np.bincount(labels, column) / counts for column in points.T], axis=1)
    offsets = (points - means[labels]).T.copy()
    squared = np.einsum("ij,ij->j", offsets, offsets)
    radii = np.zeros(len(counts))
    np.maximum.at(radii, labels, squared)
    moments = np.array([[np.bincount(labels, a * b) for a in offsets] for b in offsets]).T
    spreads = np.sqrt(np.maximum(np.linalg.eigvalsh(moments)[:, -1], 0) / counts)
    errors += (np.bincount(labels, errors) * 4)[labels]  # the rounding of the means
    return Aggregates(means, counts, np.sqrt(radii), spreads, float(squared.sum()), box, stretch, errors)
