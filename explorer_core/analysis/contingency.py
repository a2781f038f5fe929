"""Agreement between two labellings of the same rows: their cross table, adjusted Rand index and best matching."""

import numpy as np

from explorer_core.arrays import Array, Ints


def cross_table(a: Ints, b: Ints, shape: tuple[int, int] | None = None, weights: Array | None = None) -> np.ndarray:
    """Count the points, or add up their weights, by label in `a` (rows) and `b` (columns). −1 is in no cell."""
    height, width = (k + 1 for k in shape or (int(a.max()) + 1, int(b.max()) + 1))
    pairs = (a.astype(np.intp) + 1) * width + b + 1
    return np.bincount(pairs, weights, height * width).reshape(height, width)[1:, 1:]


def adjusted_rand(a: Ints, b: Ints) -> float:
    """Return the adjusted Rand index: 1 for the same groups under any names, about 0 for unrelated ones."""
    a, b = (np.unique(labels, return_inverse=True)[1] for labels in (a, b))
    # Only the pairs of labels that occur are counted: a full table of two ID columns would have n² cells.
    together, in_a, in_b = (_pairs(labels) for labels in (a * len(b) + b, a, b))
    pairs = len(a) * (len(a) - 1) // 2
    room = (in_a + in_b) * pairs - 2 * in_a * in_b
    return 2 * (together * pairs - in_a * in_b) / room if room else 1.0


def match_labels(reference: Ints, labels: Ints) -> Ints:
    """The renumbering under which `permutation[labels]` agrees with `reference` on most points.

    Its length is the larger number of clusters. Sites follow by `sites[np.argsort(permutation)]`.
    """
    from scipy.optimize import linear_sum_assignment

    k = int(max(reference.max(), labels.max())) + 1
    return linear_sum_assignment(cross_table(labels, reference, (k, k)), maximize=True)[1]


def _pairs(labels: Ints) -> int:
    sizes = np.unique(labels, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())
