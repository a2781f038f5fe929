"""`Solution` (sites, labels and cost), and the relative gap between a cost and a lower bound."""

from dataclasses import dataclass, field, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.trimming import OUTLIER


@dataclass(frozen=True, eq=False)
class Solution:
    """Sites (k, d), each row's label from 0 and its squared distance to that label's site (n,), and their cost.

    An outlier has the label −1, and its distance is to the nearest site.

    The labels are stored. Read them here, and do not work them out again from the sites. Under limits on size
    a row need not be at its nearest site, and there are `offsets` (k,): a row belongs where its cost + its demand ×
    the offset is least, but for ties and, with unequal demands, a few rows near the borders.
    """

    sites: Array = field(repr=False)
    labels: Ints = field(repr=False)
    squared: Array = field(repr=False)
    cost: float
    offsets: Array | None = field(default=None, repr=False)

    def reordered(self, order: Ints) -> "Solution":
        """Renumber the clusters, so that the j-th is this solution's `order[j]`."""
        offsets = None if self.offsets is None else self.offsets[order]
        labels = np.append(order.argsort(), OUTLIER)[self.labels]
        return replace(self, sites=self.sites[order], labels=labels, offsets=offsets)


def members(labels: Ints, k: int) -> list[Ints]:
    """Return the rows of each of k clusters. Outliers are in none."""
    order = np.argsort(labels.astype(np.int16), kind="stable")  # short keys are sorted in linear time
    return [*np.split(order, np.bincount(labels + 1, minlength=k + 1).cumsum()[:-1])[1:]]


def cluster_totals(labels: Ints, k: int, amounts: Array | None = None) -> np.ndarray:
    """Return the number of rows in each of k clusters, or the sum of their `amounts` (n,). Outliers are in none."""
    return np.bincount(labels + 1, amounts, k + 1)[1:]


def relative_gap(cost: float, lower_bound: float) -> float:
    """The share of `cost` that the best possible clustering might save."""
    return max(0.0, (cost - lower_bound) / cost) if cost > 0 else 0.0
