"""Fewer columns and fewer points to stand for large data: its principal axes, and ever finer cells."""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.geometry.pca import approximate_axes
from explorer_core.geometry.projection import sample_rows
from explorer_core.runtime.pausing import Work

_SAMPLE_CELLS = 500_000
_FLAT = 1e-13  # an axis this much shorter than the first adds nothing to a bound


def principal_axes(X: Array, most: int) -> Array:
    """Up to `most` orthonormal directions (d, q) of large spread, widest first. Any directions give a valid bound."""
    sample = X[sample_rows(len(X), max(4 * most, _SAMPLE_CELLS // X.shape[1]))]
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


def refined(points: Array, labels: Ints, count: int) -> Work[tuple[Ints, Ints]]:
    """Cut the cells of `points` (n, q) with the most scatter in two, until there are `count` or none can be cut.

    Returns the new labels, and for each new cell the old one that it came from.
    """
    columns, labels = np.ascontiguousarray(points.T), labels.copy()
    parents = np.arange(labels.max() + 1)
    while (m := len(parents)) < count:
        sizes, means, scatter = np.bincount(labels), [], []
        for column in columns:
            means.append(np.bincount(labels, column) / sizes)
            scatter.append(np.bincount(labels, (column - means[-1][labels]) ** 2))
            yield
        side, widest = np.argmax(scatter, axis=0), np.max(scatter, axis=0)
        beyond = points[np.arange(len(points)), side[labels]] > np.array(means)[side, np.arange(m)][labels]
        moved = np.bincount(labels, beyond)
        widest[(moved == 0) | (moved == sizes)] = 0
        cut = np.argsort(-widest)[: min(count - m, max(2 * m // 3, 1), np.count_nonzero(widest))]
        if not len(cut):
            break
        child = np.arange(m)
        child[cut] = m + np.arange(len(cut))
        labels, parents = np.where(beyond, child[labels], labels), np.concatenate([parents, parents[cut]])
        yield
    return labels, parents
