"""Mean and longest distances from rows to their sites. Rows count by weight, and outliers not at all."""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.inliers import inliers_of
from explorer_core.problem.clustering import Clustering


def mean_trip(result: Clustering) -> float:
    result = inliers_of(result)
    counted = result.problem.counted_rows
    return float(np.average(result.distances[counted], weights=result.problem.weights[counted]))


def mean_trips(result: Clustering) -> Array:
    """Return each cluster's mean distance to its site, (k,); 0 for a site that serves nobody."""
    result = inliers_of(result)
    counted = result.problem.counted_rows
    labels = result.labels[counted]
    weights = result.problem.weights[counted]
    served = np.bincount(labels, weights, result.k)
    return np.bincount(labels, weights * result.distances[counted], result.k) / np.where(served > 0, served, 1)


def longest_trips(result: Clustering) -> Array:
    """Return each cluster's longest distance to its site, (k,)."""
    result = inliers_of(result)
    counted = result.problem.counted_rows
    longest = np.zeros(result.k)
    np.maximum.at(longest, result.labels[counted], result.distances[counted])
    return longest
