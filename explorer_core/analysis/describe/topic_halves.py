"""Each topic's two halves: a typical text from each, which shows its range, and the split of a topic into them.

A topic can join two subjects that share a word, such as cards that an ATM kept and where cards are accepted. The texts
nearest its middle may all be about one of them, and would pass for the whole. The halves' sizes are not given, as a
half also takes in whatever the other does not want, and so is no count of its text's subject.
"""

from dataclasses import replace

import numpy as np

from explorer_core.analysis.describe.topics import SAMPLE
from explorer_core.analysis.describe.typical_rows import lowest
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import members
from explorer_core.readers.table import spread_rows
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.fit import cluster, fitting

SPLIT_BY_HAND = "Mixed topics were then split by hand."  # a note, so that nothing offers to undo the choice
SHORT = 60  # characters of a text that fits on one line of a slide's table
_FEWEST_TEXTS = 20  # that differ: a smaller topic is soon read whole
_MOST_TOPICS = 40  # with more, they are narrow enough as they are
_CANDIDATES = 25  # the texts nearest a half's middle, of which the first short one is quoted


def topic_quotations(data: Dataset, result: Clustering, column: str) -> list[list[str]]:
    """Return each topic's two texts, the larger half's first; or none, if it has too few texts to be split."""
    if result.k > _MOST_TOPICS:
        return [[] for _ in range(result.k)]
    samples = (_sample(result, j) for j in range(result.k))
    return [_one_from_each_half(result.problem.X[rows], data.table.text(column, data.rows[rows])) for rows in samples]


def _sample(result: Clustering, j: int) -> Ints:
    """Return the positions of the texts of topic j from which its halves are found."""
    rows = np.flatnonzero(result.labels == j)
    return rows[spread_rows(len(rows), SAMPLE)]


def _one_from_each_half(X: Array, texts: np.ndarray) -> list[str]:
    if min(len(set(texts)), len(np.unique(X, axis=0))) < _FEWEST_TEXTS:
        return []
    halves = cluster(X, 2)
    chosen = []
    for own in sorted(members(halves.labels, 2), key=len, reverse=True):
        typical = [texts[i] for i in lowest(own, halves.distances, min(_CANDIDATES, (len(own) + 1) // 2))]
        chosen.append(min(typical, key=lambda text: (not text.strip(), max(len(text), SHORT))))
    return chosen


def split_topic(result: Clustering, j: int) -> Clustering:
    """Return the clustering with one more topic, at which Lloyd's loop comes to rest from the halves of topic j.

    A search for one more would often split another topic. The halves are the ones that are quoted.
    """
    halves = cluster(result.problem.X[_sample(result, j)], 2)
    sites = np.vstack([result.solution.sites, halves.sites[halves.sizes.argmin()]])
    sites[j] = halves.sites[1 - halves.sizes.argmin()]
    problem = result.problem.with_k(result.k + 1)
    finer = finish(fitting(problem, init=problem.nearest_allowed(sites)))
    return replace(finer, notes=(*finer.notes, SPLIT_BY_HAND))
