"""The dual of the transportation problem: k offsets, with which a row joins the site of least cost + demand × offset.

An offset is above 0 where the greatest size binds and below 0 where the least does. Newton's method brings the loads
near their limits in a few passes, however many rows must move.
"""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.task import Task
from explorer_core.runtime.pausing import Work

_STEPS = 40  # a warm start needs two or three
_HALVINGS = 12
_FEW_ROWS = 1.5  # for each site: with no more out of place, shortest paths are quicker than another step
_BAND = 12  # rows for each site, at least, from which the density along the borders is estimated
_NARROWEST = 0.1  # of the band for all rows: a cell's own may hold nothing but ties
_DAMPING = 1e-3  # keeps the step finite where no row lies between two groups of clusters


@dataclass(frozen=True, eq=False)
class PowerCells:
    """What `offsets` (k,) make of the rows: each one's site, its next best, and the margin between, for each unit."""

    offsets: Array
    labels: Ints
    runners_up: Ints
    margins: Array
    value: float  # of the dual: no assignment within the limits costs less


def cells(task: Task, unit_costs: Array, offsets: Array) -> PowerCells:
    """`unit_costs` (n, k) are the costs for each unit of demand."""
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
    """Cells whose loads are near their limits, from these offsets."""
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
    """The Hessian is the Laplacian of the cells' graph, each edge weighed by the demand that lies near that border."""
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
    """The same cells, with the common shift that is best for the dual. It makes one offset 0."""
    order = np.argsort(-offsets, kind="stable")
    filled = np.cumsum((task.most - task.least)[order])
    last = min(int(filled.searchsorted(task.demand.sum() - task.least.sum())), task.k - 1)
    return offsets - offsets[order[last]]
