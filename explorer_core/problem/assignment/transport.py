"""The transportation problem: the best assignment if a row could be split. With equal demands none is.

It is solved exactly by successive shortest paths over the k sites, among the rows that lie near a border.

The dual of the transportation problem: k offsets, with which a row joins the site of least cost + demand × offset.

An offset is above 0 where the greatest size binds and below 0 where the least does. Newton's method brings the loads
near their limits in a few passes, however many rows must move.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.task import TOLERANCE, Task
from explorer_core.runtime.resumable import Work

_STEPS = 40  # a warm start needs two or three
_HALVINGS = 12
_FEW_ROWS = 1.5  # for each site: with no more out of place, shortest paths are quicker than another step
_BAND = 12  # rows for each site, at least, from which the density along the borders is estimated
_NARROWEST = 0.1  # of the band for all rows: a cell's own may hold nothing but ties
_DAMPING = 1e-3  # keeps the step finite where no row lies between two groups of clusters
_FIRST_ROWS = 100  # for each site: the rows nearest a border, among which the paths are first sought
_PATHS_PER_PAUSE = 32


@dataclass(frozen=True, eq=False)
class PowerCells:
    """What `offsets` (k,) make of the rows: each one's site, its next best, and the margin between, for each unit."""

    offsets: Array
    labels: Ints
    runners_up: Ints
    margins: Array
    value: float  # of the dual: no assignment within the limits costs less


def cells(task: Task, unit_costs: Array, offsets: Array) -> PowerCells:
    """Assign each row by its `unit_costs` (n, k), the costs for each unit of demand, plus these offsets."""
    offsets = _levelled(task, offsets)
    shifted = unit_costs + offsets
    flat = shifted.reshape(-1)
    starts = np.arange(0, flat.size, task.k)
    labels = shifted.argmin(axis=1)
    best = flat[starts + labels]
    flat[starts + labels] = np.inf
    runners_up = shifted.argmin(axis=1)
    value = float(best @ task.demand - _charge(task, offsets))
    return PowerCells(offsets, labels, runners_up, flat[starts + runners_up] - best, value)


def wanted_loads(task: Task, offsets: Array, loads: Array) -> Array:
    """The loads (k,) nearest to these at which the offsets would be optimal."""
    return np.where(offsets > 0, task.most, np.where(offsets < 0, task.least, loads.clip(task.least, task.most)))


def balanced(task: Task, unit_costs: Array, offsets: Array) -> Work[PowerCells]:
    """Adjust the offsets by Newton's method until the cells' loads are near their limits."""
    now = cells(task, unit_costs, offsets)
    grain = task.demand @ task.demand / task.demand.sum()  # the size of the row that a border is likely to cut
    is_uneven = False  # until a step overshoots
    for _ in range(_STEPS):
        loads = task.loads(now.labels)
        excess = loads - wanted_loads(task, now.offsets, loads)
        misplaced = np.abs(excess).sum() / 2
        if misplaced <= _FEW_ROWS * task.k * grain:
            break
        step = _newton_step(task, now, excess, misplaced / task.demand.mean(), is_uneven)
        for _ in range(_HALVINGS):
            yield
            moved = now.offsets + step
            crossed = (moved * now.offsets < 0) & (task.least < task.most)  # the dual has a kink at 0
            tried = cells(task, unit_costs, np.where(crossed, 0.0, moved))
            if tried.value > now.value:
                break
            step /= 3
            is_uneven = True
        else:
            break
        now = tried
    return now


def _newton_step(task: Task, now: PowerCells, excess: Array, misplaced: float, is_uneven: bool) -> Array:
    """Return the offsets' step. The Hessian is the cells' graph Laplacian, weighted by demand near borders."""
    k = task.k
    count = int(min(max(2 * misplaced, _BAND * k), len(now.margins) - 1))
    width = np.partition(now.margins, count)[count] or now.margins.mean()
    step = np.zeros(k)
    if not width > 0:
        return step
    widths = _cell_widths(now, count / len(now.margins), width) if is_uneven else np.full(k, width)
    near = np.flatnonzero(now.margins <= widths[now.labels])
    borders = np.bincount(now.labels[near] * k + now.runners_up[near], task.demand[near], k * k).reshape(k, k)
    borders = borders * (width / widths[:, None])
    borders = (borders + borders.T) / 2
    degrees = borders.sum(axis=1)
    damping = _DAMPING * (np.where(is_uneven & (degrees > 0), degrees, degrees.mean()))
    hessian = np.diag(degrees + damping) - borders
    free = (now.offsets != 0) | (excess != 0)
    if free.all() and (task.least < task.most).any():
        free[np.abs(now.offsets).argmin()] = False  # only differences move rows, and this site takes what is left
    step[free] = np.linalg.solve(hessian[np.ix_(free, free)], excess[free]) * width
    return step


def _cell_widths(now: PowerCells, share: float, usual: float) -> Array:
    """For each cell, the margin within which this share of its rows lie. One band for all would miss sparse cells."""
    widths = np.full(len(now.offsets), usual)
    for j in np.unique(now.labels):
        margins = now.margins[now.labels == j]
        count = int(share * len(margins))
        widths[j] = max(np.partition(margins, count)[count], _NARROWEST * usual)
    return widths


def _charge(task: Task, offsets: Array) -> Array:
    """What the limits take from the dual's value, for offsets (…, k)."""
    return np.maximum(offsets, 0) @ task.most + np.minimum(offsets, 0) @ task.least


def _levelled(task: Task, offsets: Array) -> Array:
    """Shift all offsets by the amount that is best for the dual. It makes one offset 0."""
    order = np.argsort(-offsets, kind="stable")
    filled = np.cumsum((task.most - task.least)[order])
    last = min(int(filled.searchsorted(task.demand.sum() - task.least.sum())), task.k - 1)
    return offsets - offsets[order[last]]


@dataclass(frozen=True, eq=False)
class TransportPlan:
    """Optimal `offsets` (k,), the site that has most of each row, how firmly (0 on a border), and the optimal cost."""

    offsets: Array
    labels: Ints
    margins: Array
    cost: float


def transport(task: Task, offsets: Array | None = None) -> Work[TransportPlan]:
    """Solve the task exactly, if its limits have room for the demand. Offsets of a similar task save work."""
    task = _tightened(task)
    n = len(task.demand)
    unit_costs = _unit_costs(task)
    start = yield from balanced(task, unit_costs, np.zeros(task.k) if offsets is None else offsets)
    size = _FIRST_ROWS * task.k
    while True:
        rows = np.arange(n) if 2 * size >= n else np.argpartition(start.margins, size)[:size]
        network = _Network(task, unit_costs, start, rows)
        solved = yield from network.balancing()
        end = cells(task, unit_costs, network.offsets)
        unmoved = end.labels == start.labels
        unmoved[rows] = True
        if len(rows) == n or (solved and unmoved.all()):
            end.labels[rows] = network.flows.argmax(axis=0)
            return TransportPlan(end.offsets, end.labels, end.margins, end.value)
        size *= 4


def rough_plan(task: Task, offsets: Array | None = None) -> Work[TransportPlan]:
    """Solve the task roughly: the loads are only near their limits, and the cost a little under the optimum."""
    task = _tightened(task)
    near = yield from balanced(task, _unit_costs(task), np.zeros(task.k) if offsets is None else offsets)
    return TransportPlan(near.offsets, near.labels, near.margins, near.value)


def _unit_costs(task: Task) -> Array:
    return np.divide(task.costs.T, task.demand[:, None], order="C")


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

    def __init__(self, task: Task, unit_costs: Array, start: PowerCells, rows: Ints) -> None:
        k = task.k
        self.task = task
        self.unit_costs = unit_costs[rows]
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
