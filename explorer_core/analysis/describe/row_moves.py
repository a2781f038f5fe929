"""Which rows moved between two clusterings of one table, whatever their columns, scaling, k and rows left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.contingency import cross_table, match_labels
from explorer_core.arrays import Ints
from explorer_core.readers.table import Mask


@dataclass(frozen=True, eq=False)
class Moves:
    """Two clusterings of one table: `before` and `after` give each row its cluster, or −1 if it was left out.

    `shape` is the two numbers of clusters. Rows are counted, whatever they weigh.
    """

    before: Ints
    after: Ints
    shape: tuple[int, int]

    @cached_property
    def counts(self) -> Ints:
        """The rows that go from each cluster to each. The last line and the last column are those left out."""
        height, width = (k + 1 for k in self.shape)
        return cross_table(self.before % height, self.after % width, (height, width))

    @cached_property
    def successors(self) -> Ints:
        """For each earlier cluster, its counterpart in the pairing under which most rows stay; −1 if it has none."""
        successors = np.full(self.shape[0], -1)
        if self._both.any():
            paired = match_labels(self.after[self._both], self.before[self._both])[: self.shape[0]]
            successors[: len(paired)] = np.where(paired < self.shape[1], paired, -1)
        return successors

    @cached_property
    def moved(self) -> Mask:
        """The rows that were clustered both times, and are not in their earlier cluster's counterpart."""
        return self._both & (self.successors[self.before] != self.after)

    @cached_property
    def changed(self) -> Ints:
        """The rows that moved, and then those that only one run left out; each kind by where from and where to."""
        rows = np.flatnonzero(self.moved | ((self.before < 0) != (self.after < 0)))
        return rows[np.lexsort((self.after[rows], self.before[rows], ~self.moved[rows]))]

    @property
    def sentence(self) -> str:
        both, moved = int(self._both.sum()), int(self.moved.sum())
        if not both:
            return "No row was clustered in both runs."
        if moved:
            parts = [f"{moved:,} of {phrases.count(both, 'row')} ({phrases.share(moved / both)}) changed cluster."]
        else:
            parts = [f"No row changed cluster: both runs group {phrases.count(both, 'row')} in the same way."]
        if joined := int(self.counts[-1, :-1].sum()):
            parts.append(f"{phrases.count(joined, 'more row was', 'more rows were')} left out before.")
        if dropped := int(self.counts[:-1, -1].sum()):
            parts.append(f"{phrases.count(dropped, 'more row is', 'more rows are')} left out now.")
        return " ".join(parts)

    @cached_property
    def _both(self) -> Mask:
        return (self.before >= 0) & (self.after >= 0)
