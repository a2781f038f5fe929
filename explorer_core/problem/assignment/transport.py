"""The transportation problem: the best assignment if a row could be split. With equal demands none is.

Newton's method on the sites' offsets brings the loads near their limits, however many rows must move. Successive
shortest paths over the k sites, among the rows that lie near a border, then make them exact.
"""

from itertools import pairwise

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.offsets import PowerCells, balanced, cells, wanted_loads
from explorer_core.problem.assignment.task import TOLERANCE, Task
from explorer_core.runtime.resumable import Work

_FEW_ROWS = 1.0  # for each site: with no more out of place, shortest paths are quicker than Newton's method
_CUT_ROWS = 0.4  # for each site: about what the exact plan leaves out of place once it is rounded
_ONLY_TIES = 1e-7  # of the cost: if Newton's method could gain no more, the rows out of place lie on borders
_FIRST_ROWS = 100  # for each site: the rows nearest a border, among which the paths are first sought
_PATHS_PER_PAUSE = 32


def transport(task: Task, offsets: Array | None = None) -> Work[PowerCells]:
    """Solve the task exactly, if its limits have room for the demand. Offsets of a similar task save work.

    A row that is split is labelled with the site that has most of it.
    """
    task = _tightened(task)
    n = len(task.demand)
    start = yield from near_plan(task, offsets, _FEW_ROWS)
    size = _FIRST_ROWS * task.k
    while True:
        rows = np.arange(n) if 2 * size >= n else np.argpartition(start.margins, size)[:size]
        network = _Network(task, start, rows)
        solved = yield from network.balancing()
        end = cells(task, network.offsets)
        unmoved = end.labels == start.labels
        unmoved[rows] = True
        if len(rows) == n or (solved and unmoved.all()):
            end.labels[rows] = network.flows.argmax(axis=0)
            return end
        size *= 4


def near_plan(task: Task, offsets: Array | None, rows: float = _CUT_ROWS) -> Work[PowerCells]:
    """Solve the task until about so many `rows` for each site are out of place."""
    grain = task.demand @ task.demand / task.demand.sum()  # the size of the row that a border is likely to cut
    return balanced(_tightened(task), offsets, _ONLY_TIES, spare=rows * task.k * grain)


def rough_plan(task: Task, offsets: Array | None, tolerance: float, rival: float = np.inf) -> Work[PowerCells]:
    """Solve the task roughly: the loads are only near their limits, and the value about `tolerance` under the optimum.

    It ends early if the value passes the `rival` cost.
    """
    return balanced(_tightened(task), offsets, tolerance, rival=rival)


def _tightened(task: Task) -> Task:
    """Return the task with finite limits, each of which can be reached."""
    total = task.demand.sum()
    most = np.minimum(task.most, total - (task.least.sum() - task.least))
    least = np.maximum(task.least, total - (most.sum() - most))
    return Task(task.costs, task.demand, np.minimum(least, most), most)


class _Network:
    """The residual graph on the k sites and a sink, which is node k. Only `rows` may move.

    Each site passes an amount within its limits to the sink. What it holds beyond that is its excess.
    """

    def __init__(self, task: Task, start: PowerCells, rows: Ints) -> None:
        k = task.k
        self.task = task
        self.unit_costs = task.unit_costs.T[rows]
        self.flows = np.zeros((k, len(rows)))
        self.flows[start.labels[rows], np.arange(len(rows))] = task.demand[rows]
        self.potentials = np.append(start.offsets, 0.0)
        loads = task.loads(start.labels)
        self.passed = wanted_loads(task, start.offsets, loads)
        self.excess = np.append(loads - self.passed, self.passed.sum() - loads.sum())
        self.tiny = TOLERANCE * loads.sum()
        self.arcs = np.full((k + 1, k + 1), np.inf)

    @property
    def offsets(self) -> Array:
        slack = (self.passed > self.task.least + self.tiny) & (self.passed < self.task.most - self.tiny)
        return np.where(slack, 0.0, self.potentials[:-1] - self.potentials[-1])

    def balancing(self) -> Work[bool]:
        """Move demand until no node has an excess. False if these rows are not enough for that."""
        stale = list(range(self.task.k))
        paths = 0
        while self.excess.max() > self.tiny and self.excess.min() < -self.tiny:
            self._price_arcs(stale)
            stale = self._shortest_path()
            if not stale:
                return False
            self._augment(stale)
            paths += 1
            if paths % _PATHS_PER_PAUSE == 0:
                yield
        return True

    def _price_arcs(self, nodes: list[int]) -> None:
        k = self.task.k
        for site in nodes:
            if site < k:
                held = self.unit_costs[self.flows[site] > 0]
                self.arcs[site, :k] = (held - held[:, site, None]).min(axis=0, initial=np.inf)
        self.arcs[:k, k] = np.where(self.passed < self.task.most - self.tiny, 0, np.inf)
        self.arcs[k, :k] = np.where(self.passed > self.task.least + self.tiny, 0, np.inf)

    def _shortest_path(self) -> list[int]:
        """Find a path from an excess to the nearest shortage (Bellman–Ford), and make its arcs cost nothing."""
        lengths = np.maximum(self.arcs + self.potentials - self.potentials[:, None], 0)
        distances = np.where(self.excess > self.tiny, 0, np.inf)
        before = np.full(len(distances), -1)
        while True:
            through = distances[:, None] + lengths
            shortest = through.min(axis=0)
            closer = shortest < distances
            if not closer.any():
                break
            before[closer] = through.argmin(axis=0)[closer]
            distances = np.minimum(distances, shortest)
        shortages = np.flatnonzero(self.excess < -self.tiny)
        path = [int(shortages[distances[shortages].argmin()])]
        if distances[path[0]] == np.inf:
            return []
        self.potentials += np.maximum(distances[path[0]] - distances, 0)
        while before[path[-1]] >= 0:
            path.append(int(before[path[-1]]))
        return path[::-1]

    def _augment(self, path: list[int]) -> None:
        """Send as much as the path takes. Rows that tie on an arc go together."""
        sink = self.task.k
        amount = min(self.excess[path[0]], -self.excess[path[-1]])
        moves = []
        for source, target in pairwise(path):
            if target == sink:
                amount = min(amount, self.task.most[source] - self.passed[source])
            elif source == sink:
                amount = min(amount, self.passed[target] - self.task.least[target])
            else:
                held = np.flatnonzero(self.flows[source])
                tied = held[self.unit_costs[held, target] - self.unit_costs[held, source] == self.arcs[source, target]]
                available = self.flows[source, tied]
                amount = min(amount, available.sum())
                moves.append((source, target, tied, available))
        for source, target, tied, available in moves:
            sent = available
            if amount < available.sum():
                sent = np.clip(amount - (available.cumsum() - available), 0, available)
            self.flows[source, tied] -= sent
            self.flows[target, tied] += sent
        for source, target in pairwise(path):
            if target == sink:
                self.passed[source] += amount
            elif source == sink:
                self.passed[target] -= amount
        self.excess[path[0]] -= amount
        self.excess[path[-1]] += amount
