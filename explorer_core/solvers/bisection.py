"""Groups of neighbouring points, made by cutting the widest in two."""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.runtime.resumable import Work


def refined(points: Array, labels: Ints, count: int, weights: Array | float = 1.0) -> Work[tuple[Ints, Ints]]:
    """Cut the groups of `points` (n, q) with the most scatter in two, until there are `count` or none can be cut.

    Returns the new labels, and for each new group the old one that it came from.
    """
    columns = np.ascontiguousarray(points.T)
    labels = labels.copy()
    parents = np.arange(labels.max() + 1)
    while (m := len(parents)) < count:
        sizes = np.bincount(labels)
        means = []
        scatter = []
        for column in columns:
            means.append(np.bincount(labels, column) / sizes)
            scatter.append(np.bincount(labels, weights * (column - means[-1][labels]) ** 2))
            yield
        side = np.argmax(scatter, axis=0)
        widest = np.max(scatter, axis=0)
        beyond = points[np.arange(len(points)), side[labels]] > np.array(means)[side, np.arange(m)][labels]
        moved = np.bincount(labels, beyond)
        widest[(moved == 0) | (moved == sizes)] = 0
        cut = np.argsort(-widest)[: min(count - m, max(2 * m // 3, 1), np.count_nonzero(widest))]
        if not len(cut):
            break
        child = np.arange(m)
        child[cut] = m + np.arange(len(cut))
        labels = np.where(beyond, child[labels], labels)
        parents = np.concatenate([parents, parents[cut]])
        yield
    return labels, parents
