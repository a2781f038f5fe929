"""Clusters' names and numbers, stored with their rows so that they follow the clusters when the result changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer_core.analysis.contingency import cross_table
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.file import ArrayBlob

MOST_NAMINGS = 8  # each holds a number for every row
_LEFT_OUT = -1
_SAME_GROUP = 0.5  # the overlap beyond which a name passes on, which allows each cluster only one match


@dataclass(frozen=True)
class ClusterNames:
    """The names given to one clustering, "" where none was, and each table row's cluster in it (−1 if left out)."""

    names: tuple[str, ...]
    labels: ArrayBlob

    @classmethod
    def of(cls, dataset: Dataset, result: Clustering, names: Sequence[str]) -> "ClusterNames":
        labels = np.full(dataset.table.n_rows, _LEFT_OUT, dtype=np.int16)
        labels[dataset.rows] = result.labels
        return cls(tuple(names), ArrayBlob.of(labels))

    def for_rows(self, origins: Ints) -> "ClusterNames":
        """Return this naming for another table, given where each of its rows stood in this one, or −1."""
        labels = self.labels.array
        known = (origins >= 0) & (origins < len(labels))
        moved = np.full(len(origins), _LEFT_OUT, dtype=labels.dtype)
        moved[known] = labels[origins[known]]
        return replace(self, labels=ArrayBlob.of(moved))


@dataclass(frozen=True, eq=False)
class Match:
    """What the clusters of a result take over from earlier namings.

    `names` has "" for a cluster that takes none, and `unmatched` holds the latest names that found no cluster. `order`
    lists the clusters so that each gets its earlier number, and so its colour, where k and the fixed sites allow.
    `complete` says that one of the namings is of these same groups.
    """

    names: list[str]
    unmatched: list[str]
    order: Ints
    complete: bool


def best_match(namings: Sequence[ClusterNames], dataset: Dataset, result: Clustering) -> Match:
    """Match the result with the newest naming of these same groups, or else each cluster with the group most like it.

    `namings` has the newest first.
    """
    overlaps = [(naming, _overlaps(_shared_rows(naming, dataset, result))) for naming in namings]
    same = [(naming, overlap) for naming, overlap in overlaps if _is_complete(overlap)]
    named = [pair for pair in same if any(pair[0].names)][:1] or [pair for pair in overlaps if any(pair[0].names)]

    names = [""] * result.k
    for j, naming, earlier in _closest_first(named, _SAME_GROUP):
        name = naming.names[earlier]
        if not names[j] and names.count(name) < naming.names.count(name):
            names[j] = name
    unmatched = [name for naming, _ in named[:1] for name in naming.names if name and name not in names]

    numbers = {j: j for j in range(result.problem.fixed_count)}  # fixed sites must stay first and in their order
    for j, _, earlier in _closest_first(same[:1] or overlaps, 0):
        if j not in numbers and earlier < result.k and earlier not in numbers.values():
            numbers[j] = earlier
    clusters = {number: j for j, number in numbers.items()}
    others = (j for j in range(result.k) if j not in numbers)
    order = np.array([clusters[number] if number in clusters else next(others) for number in range(result.k)])
    return Match(names, unmatched, order, bool(same))


def renumbered(result: Clustering, order: Ints) -> Clustering:
    """Return the result with its clusters in this order; the same object if they are already."""
    if np.array_equal(order, np.arange(result.k)):
        return result
    steps = tuple(step.reordered(order) for step in result.steps)
    return replace(result, solution=result.solution.reordered(order), steps=steps)


def renamed(
    namings: Sequence[ClusterNames], dataset: Dataset, result: Clustering, names: Sequence[str]
) -> tuple[ClusterNames, ...]:
    """Return the namings with these names for the result. Other groupings keep theirs, in case they return.

    A name that changes does so in every grouping that has the same group, but not in a part of it or a merger.
    """
    before = best_match(namings, dataset, result).names
    others = []
    for naming in namings:
        shared = _shared_rows(naming, dataset, result)
        overlap = _overlaps(shared)
        if _is_complete(overlap):
            continue
        changed = list(naming.names)
        parts, merged = 2 * shared > shared.sum(axis=1, keepdims=True), 2 * shared > shared.sum(axis=0)
        for j, earlier in np.argwhere(overlap > _SAME_GROUP):
            if any(naming.names) and names[j] != before[j] and parts[:, earlier].sum() == merged[j].sum() == 1:
                changed[earlier] = names[j]
        others.append(replace(naming, names=tuple(changed)))
    return _latest([ClusterNames.of(dataset, result, names), *others])


def numbered(namings: Sequence[ClusterNames], dataset: Dataset, result: Clustering) -> tuple[ClusterNames, ...]:
    """Return the namings with the result's grouping added, unnamed, so that later results take over its numbers."""
    return _latest([ClusterNames.of(dataset, result, [""] * result.k), *namings])


def _latest(namings: Sequence[ClusterNames]) -> tuple[ClusterNames, ...]:
    """Return the namings worth keeping. Those with names come first, so that mere numbers push none out."""
    return tuple(sorted(dict.fromkeys(namings), key=lambda naming: not any(naming.names)))[:MOST_NAMINGS]


def _shared_rows(naming: ClusterNames, dataset: Dataset, result: Clustering) -> Array:
    """Count the rows that each cluster shares with each of the naming's. Only rows clustered both times count."""
    shape = result.k, len(naming.names)
    if len(naming.labels.array) != dataset.table.n_rows:
        return np.zeros(shape)
    before = naming.labels.array[dataset.rows]
    if shape[0] == shape[1] and np.array_equal(before, result.labels):  # so that a site with no rows matches too
        return np.eye(result.k)
    return cross_table(result.labels, before, shape).astype(float)


def _overlaps(shared: Array) -> Array:
    """Return the rows that two clusters share, as a share of those that are in either (the Jaccard index)."""
    return shared / np.maximum(shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared, 1)


def _is_complete(overlap: Array) -> bool:
    return len(overlap) == overlap.shape[1] == np.count_nonzero(overlap > _SAME_GROUP)


def _closest_first(overlaps: Sequence[tuple[ClusterNames, Array]], above: float) -> list[tuple[int, ClusterNames, int]]:
    """Return (cluster, naming, cluster in the naming) for each overlap `above` this, the greatest first."""
    pairs = [
        (overlap[j, earlier], (j, naming, earlier))
        for naming, overlap in overlaps
        for j, earlier in np.argwhere(overlap > above).tolist()
    ]
    return [pair for _, pair in sorted(pairs, key=lambda pair: -pair[0])]
