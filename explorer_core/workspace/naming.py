"""Names belong to groups of rows, so they follow their clusters when the result changes a little."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Ints
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering
from explorer_core.workspace.blobs import ArrayBlob

MOST_NAMINGS = 8  # each holds a number for every row
_LEFT_OUT = -1


@dataclass(frozen=True)
class Naming:
    """The names given to one clustering, "" where none was, and each table row's cluster in it (−1 if left out)."""

    names: tuple[str, ...]
    labels: ArrayBlob

    @classmethod
    def of(cls, dataset: Dataset, result: Clustering, names: Sequence[str]) -> "Naming":
        labels = np.full(dataset.table.n_rows, _LEFT_OUT, dtype=np.int16)
        labels[dataset.rows] = result.labels
        return cls(tuple(names), ArrayBlob.of(labels))


@dataclass(frozen=True)
class Match:
    """For each cluster of a result, the number that it had in the `naming`, or None if it is a new group.

    The first `fixed_count` clusters are those of fixed sites, which must stay first and in their order.
    """

    naming: Naming
    earlier: tuple[int | None, ...]
    fixed_count: int

    @property
    def names(self) -> list[str]:
        return ["" if j is None else self.naming.names[j] for j in self.earlier]

    @property
    def unmatched(self) -> list[str]:
        return [name for j, name in enumerate(self.naming.names) if name and j not in self.earlier]

    @property
    def complete(self) -> bool:
        return None not in self.earlier and len(self.earlier) == len(self.naming.names)

    @property
    def order(self) -> Ints:
        """The result's clusters in the order that gives each its earlier number, and so its colour, where k allows."""
        k = len(self.earlier)
        movable = range(self.fixed_count, k)
        kept = {number: j for j in movable if (number := self.earlier[j]) in movable}
        kept |= {j: j for j in range(self.fixed_count)}
        others = (j for j in range(k) if j not in kept.values())
        return np.array([kept[number] if number in kept else next(others) for number in range(k)])


def match(naming: Naming, dataset: Dataset, result: Clustering) -> Match:
    """Two clusters match if they share over half of the rows that are in either, which allows each only one match.

    Only rows that were clustered both times count.
    """
    shared = np.zeros((result.k, len(naming.names)))
    if len(naming.labels.array) == dataset.table.n_rows:
        before = naming.labels.array[dataset.rows]
        both = before != _LEFT_OUT
        np.add.at(shared, (result.labels[both], before[both]), 1)
    either = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared
    earlier = tuple(int(row.argmax()) if row.any() else None for row in 2 * shared > either)
    return Match(naming, earlier, result.problem.fixed_count)


def best_match(namings: Sequence[Naming], dataset: Dataset, result: Clustering) -> Match | None:
    """With the newest naming of these same groups, or else with the newest of all. `namings` has the newest first."""
    matches = [match(naming, dataset, result) for naming in namings]
    return max(matches, key=lambda found: found.complete, default=None)


def renumbered(result: Clustering, order: Ints) -> Clustering:
    """With its clusters in this order; the same object if they are already."""
    if np.array_equal(order, np.arange(result.k)):
        return result
    steps = tuple(step.reordered(order) for step in result.steps)
    return replace(result, solution=result.solution.reordered(order), steps=steps)


def renamed(
    namings: Sequence[Naming], dataset: Dataset, result: Clustering, names: Sequence[str]
) -> tuple[Naming, ...]:
    """With these names for the result. Those of other groups stay, for when the settings return to them."""
    others = [naming for naming in namings if not match(naming, dataset, result).complete]
    return (Naming.of(dataset, result, names), *others)[:MOST_NAMINGS]
