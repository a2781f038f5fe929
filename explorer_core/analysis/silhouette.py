"""Rousseeuw's silhouette: how much nearer a point is to its own cluster than to the next one."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints

MAX_EXACT = 5_000
SAMPLE = 2_000
_CHUNK = 128  # rows of the distance matrix held at once
_MAX_WORK = 10**9  # points² × columns
_FEWEST = 5  # of a cluster in a sample, so that a small one is not lost
_READINGS = (
    (0.7, "stand well apart"),
    (0.5, "stand reasonably apart"),
    (0.25, "stand only weakly apart"),
    (-1, "hardly stand apart"),
)


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """`values` (m,) of the points at `positions` (m,), in order; `mean` is that of all points."""

    positions: Ints
    values: Array
    mean: float
    exact: bool

    @property
    def sentence(self) -> str:
        reading = next(words for least, words in _READINGS if self.mean >= least)
        basis = "" if self.exact else f", an estimate from {len(self.positions):,} rows"
        return f"The clusters {reading}: the mean silhouette is {written(self.mean)}{basis}."


def written(silhouette: float) -> str:
    return f"{silhouette:z.5f}"


def silhouettes(X: Array, labels: Ints) -> Silhouettes | None:
    """None for a single cluster. Large data gets an estimate from a sample of each cluster, the same at every call."""
    sizes = np.bincount(labels)
    if np.count_nonzero(sizes) < 2:
        return None
    most = int(np.clip(np.sqrt(_MAX_WORK / X.shape[1]), 200, MAX_EXACT))
    positions = np.arange(len(X)) if len(X) <= most else _sample(labels, sizes, min(most, SAMPLE))
    own = labels[positions]
    values = _values(X[positions], own, len(sizes))
    by_cluster = np.bincount(own, values) / np.maximum(np.bincount(own), 1)
    return Silhouettes(positions, values, float(by_cluster @ sizes / len(X)), len(positions) == len(X))


def mean_silhouette(X: Array, labels: Ints) -> float:
    """0 for a single cluster."""
    found = silhouettes(X, labels)
    return found.mean if found else 0.0


def _sample(labels: Ints, sizes: Ints, size: int) -> Ints:
    rng = np.random.default_rng(0)
    shares = np.minimum(sizes, np.maximum(np.round(sizes * size / len(labels)).astype(int), _FEWEST))
    parts = [rng.choice(np.flatnonzero(labels == j), share, replace=False) for j, share in enumerate(shares)]
    return np.sort(np.concatenate(parts))


def _values(X: Array, labels: Ints, k: int) -> Array:
    """A point alone in its cluster scores 0. cdist takes differences first, so a far origin does no harm."""
    sizes, points = np.bincount(labels, minlength=k), np.arange(len(X))
    membership = np.eye(k)[labels]
    sums = np.vstack([cdist(X[start : start + _CHUNK], X) @ membership for start in range(0, len(X), _CHUNK)])
    within = sums[points, labels] / np.maximum(sizes[labels] - 1, 1)
    means = np.where(sizes > 0, sums / np.maximum(sizes, 1), np.inf)
    means[points, labels] = np.inf
    between = means.min(axis=1)
    larger = np.maximum(within, between)
    return np.divide(between - within, larger, out=np.zeros(len(X)), where=(larger > 0) & (sizes[labels] > 1))
