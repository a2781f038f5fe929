"""Rousseeuw's silhouette: how much nearer a point is to its own cluster than to the next one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.data.inliers import inliers_of
from explorer_core.problem.clustering import Clustering

Measure = Callable[[Array, Array], Array]

MAX_EXACT = 5_000
SAMPLE = 2_000
_CHUNK = 128  # rows of the distance matrix held at once
_MAX_WORK = 10**9  # points² × columns
_FEWEST = 5  # of a cluster in a sample, so that a small one is not lost
_APART, _TOUCHING = 0.5, 0.25  # mean silhouettes


class Separation(Enum):
    """How distinct clusters are. Choose k, Results, the report and the slides all say it with these values."""

    APART = "stand clearly apart"
    TOUCHING = "differ, but some rows lie between them"
    BLENDED = "blend into each other"


def separation(mean: float, like_noise: bool = False, has_rival: bool = False) -> Separation:
    """Judge a mean silhouette, given whether noise divides as well, and whether a very different grouping fits too."""
    if mean < _TOUCHING or like_noise:
        return Separation.BLENDED
    return Separation.TOUCHING if mean < _APART or has_rival else Separation.APART


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """The silhouette `values` (m,) of the rows at `positions` (m,), and the `mean` of all rows."""

    positions: Ints
    values: Array
    mean: float
    exact: bool

    def values_at(self, positions: Ints) -> Array:
        """Return the values of the rows at these positions, with NaN for a row that has none."""
        values = np.full(max(self.positions.max(), positions.max(initial=0)) + 2, np.nan)  # the last serves −1
        values[self.positions] = self.values
        return values[positions]

    def sentence(self, like_noise: bool = False, has_rival: bool = False) -> str:
        """Say how distinct the clusters are. The arguments are those of `separation`."""
        found = separation(self.mean, like_noise, has_rival)
        other = "noise divides about as well" if like_noise else "a very different grouping fits about as well"
        why = "" if found is separation(self.mean) else f"{other}, though "
        basis = "" if self.exact else f", an estimate from {len(self.positions):,} rows"
        return f"The clusters {found.value}: {why}the mean silhouette is {self.mean:z.2f}{basis}."


def written(silhouette: float) -> str:
    return f"{silhouette:z.5f}"


def silhouettes_of(result: Clustering) -> Silhouettes | None:
    """Return a clustering's silhouettes, by its own distance and weights. None for a table of distances.

    Outliers have none, and count for no other row's.
    """
    inliers = inliers_of(result)
    problem = inliers.problem
    if not problem.metric.has_coordinates:
        return None
    found = silhouettes(problem.flat_rows, inliers.labels, problem.weights, problem.metric.flat_distances)
    return found and replace(found, positions=np.flatnonzero(result.labels >= 0)[found.positions])


def silhouettes(X: Array, labels: Ints, weights: Array | None = None, measure: Measure = cdist) -> Silhouettes | None:
    """Return the rows' silhouettes, or None for one cluster. Large data gets an estimate from a fixed sample."""
    weights = np.ones(len(X)) if weights is None else weights
    totals = np.bincount(labels, weights)
    if np.count_nonzero(totals) < 2:
        return None
    most = int(np.clip(np.sqrt(_MAX_WORK / X.shape[1]), 200, MAX_EXACT))
    exact = len(X) <= most
    positions = np.arange(len(X)) if exact else _sample(labels, weights, min(most, SAMPLE))
    own, own_weights = labels[positions], weights[positions]
    values = _values(X[positions], own, own_weights, measure)
    by_cluster = np.bincount(own, own_weights * values, len(totals))
    np.divide(by_cluster, np.bincount(own, own_weights, len(totals)), by_cluster, where=totals > 0)
    return Silhouettes(positions, values, float(by_cluster @ totals / totals.sum()), exact)


def mean_silhouette(X: Array, labels: Ints) -> float:
    """Return the rows' mean silhouette, or 0 for a single cluster."""
    found = silhouettes(X, labels)
    return found.mean if found else 0.0


def _sample(labels: Ints, weights: Array, size: int) -> Ints:
    """Draw about `size` rows of positive weight, from each cluster in proportion."""
    rng = np.random.default_rng(0)
    counted = weights > 0
    sizes = np.bincount(labels[counted])
    shares = np.minimum(sizes, np.maximum(np.round(sizes * size / sizes.sum()).astype(int), _FEWEST))
    groups = (np.flatnonzero(counted & (labels == j)) for j in range(len(sizes)))
    parts = [rng.choice(rows, share, replace=False) for rows, share in zip(groups, shares, strict=True)]
    return np.sort(np.concatenate(parts))


def _values(X: Array, labels: Ints, weights: Array, measure: Measure) -> Array:
    """Return each row's silhouette (n,). A row alone in its cluster scores 0."""
    totals, points = np.bincount(labels, weights), np.arange(len(X))
    membership = np.eye(len(totals))[labels] * weights[:, None]
    sums = np.vstack([measure(X[start : start + _CHUNK], X) @ membership for start in range(0, len(X), _CHUNK)])
    company = totals[labels] - np.minimum(weights, 1)  # a heavy row has its own copies for company
    within = np.divide(sums[points, labels], company, out=np.zeros(len(X)), where=company > 0)
    means = np.divide(sums, totals, out=np.full(sums.shape, np.inf), where=totals > 0)
    means[points, labels] = np.inf
    between = means.min(axis=1)
    larger = np.maximum(within, between)
    return np.divide(between - within, larger, out=np.zeros(len(X)), where=(larger > 0) & (company > 0))
