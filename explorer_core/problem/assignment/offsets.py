"""The dual of the transportation problem: k offsets, with which a row joins the site of least cost + demand × offset.

An offset is above 0 where the greatest size binds and below 0 where the least does. The dual is piecewise linear, so it
is smoothed: a row is shared among the sites in proportion to exp(−cost / temperature). Newton's method balances those
shares, and the temperature then falls. It rises instead while the offsets have far to go, as between distant groups.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.task import Task
from explorer_core.runtime.resumable import Work

# Tuned on benchmarks/limits.py.
_STAGES = 60  # temperatures: a warm start needs one or two
_PATIENCE = 5  # of them in a row that do not raise the dual by the tolerance
_STEPS = 12  # of Newton's method at one temperature
_COOLING = 4.0
_BAND = 6  # rows for each site, at least, that the first temperature leaves in doubt
_SETTLED = 0.02  # of the demand that is in doubt: a stage ends with a short step that gains less
# The rest are in temperatures.
_SHORT_STEP = 2.0
_LEAST_REACH = 1e-2  # a step that must be shorter is lost in rounding
_FIRST_REACH = 4.0  # of a step. It grows with each step that succeeds
_TRUSTED = 24.0  # the spread of the offsets' changes for which one stage's exponentials serve
_FARTHEST = 36.0  # a greater margin counts as this, so that no product underflows in float32


@dataclass(frozen=True, eq=False)
class PowerCells:
    """What `offsets` (k,) make of the rows: each one's site, and the `extra` (k, n) per unit of demand at any other."""

    offsets: Array
    labels: Ints
    extra: Array
    value: float  # of the dual: no assignment within the limits costs less
    stages: int = 0  # temperatures that it took to find the offsets

    @cached_property
    def margins(self) -> Array:
        """Each row's extra cost at its next best site, (n,). It is 0 on a border."""
        own = self.labels, np.arange(len(self.labels))
        self.extra[own] = np.inf
        margins = self.extra.min(axis=0)
        self.extra[own] = 0
        return margins


def cells(task: Task, offsets: Array) -> PowerCells:
    """Assign each row by its costs plus these offsets; to the first site, on a tie."""
    offsets = _levelled(task, offsets)
    extra = task.unit_costs + offsets[:, None]
    best = extra.min(axis=0)
    ranks = np.arange(task.k, 0, -1, dtype=np.min_scalar_type(task.k))
    labels = task.k - ((extra == best) * ranks[:, None]).max(axis=0).astype(np.intp)  # argmin is slow along this axis
    extra -= best
    return PowerCells(offsets, labels, extra, float(best @ task.demand - _charge(task, offsets)))


def wanted_loads(task: Task, offsets: Array, loads: Array) -> Array:
    """The loads (k,) nearest to these at which the offsets would be optimal."""
    return np.minimum(
        np.maximum(loads, np.where(offsets > 0, task.most, task.least)), np.where(offsets < 0, task.least, task.most)
    )


def balanced(
    task: Task, offsets: Array | None, tolerance: float, spare: float = 0.0, rival: float = np.inf
) -> Work[PowerCells]:
    """Improve the offsets until the dual is within about the share `tolerance` of its optimum.

    It also ends once no more than `spare` demand is out of place, or the dual is above the `rival` cost.
    The task's limits must be finite.
    """
    now = cells(task, np.zeros(task.k) if offsets is None else offsets)
    temperature = np.inf  # the offsets are right to within about this
    has_settled = True
    highest = now.value
    idle = 0
    for stage in range(_STAGES):
        loads = task.loads(now.labels)
        misplaced = np.abs(loads - wanted_loads(task, now.offsets, loads)).sum() / 2
        if misplaced <= spare or now.value > rival or idle == _PATIENCE:
            break
        if has_settled and misplaced * temperature <= tolerance * abs(now.value):
            break
        if temperature == np.inf:
            temperature = _first_temperature(task, now, misplaced)
        else:
            temperature *= 1 / _COOLING if has_settled else _COOLING
        moved, has_settled = _Smoothed(task, now, temperature).ascend()
        now = replace(cells(task, moved), stages=stage + 1)
        idle = 0 if now.value > highest + tolerance * abs(highest) else idle + 1
        highest = max(highest, now.value)
        yield
    return now


def _first_temperature(task: Task, now: PowerCells, misplaced: float) -> float:
    """Choose a temperature that leaves about as much demand in doubt as is out of place."""
    count = int(min(max(misplaced / task.demand.mean(), _BAND * task.k), (len(now.margins) - 1) / 2))
    return float(np.partition(now.margins, count)[count] or now.extra.mean() or np.ptp(now.offsets) or 1.0) / 3


class _Smoothed:
    """The smoothed dual at one temperature, near some offsets. Here offsets are in temperatures.

    The exponentials are taken once. A change of offsets only scales each site's, as in Sinkhorn's method, so a trial
    costs a product of a matrix and a vector.
    """

    def __init__(self, task: Task, start: PowerCells, temperature: float) -> None:
        self.task = task
        self.temperature = temperature
        self.start = start.offsets / temperature
        self.kernel = np.empty(start.extra.shape, dtype=np.float32)
        with np.errstate(over="ignore"):
            np.multiply(start.extra, -1 / temperature, out=self.kernel, casting="same_kind")
        np.exp(np.maximum(self.kernel, np.float32(-_FARTHEST), out=self.kernel), out=self.kernel)
        self.unit = task.demand.mean()
        self.demand = (task.demand / self.unit).astype(np.float32)

    def ascend(self) -> tuple[Array, bool]:
        """Take damped Newton steps. Return the offsets, and whether they settled: if not, they have far to go."""
        task = self.task
        offsets = self.start
        value, scales, sums = self._evaluate(offsets)
        reach = _FIRST_REACH
        for _ in range(_STEPS):
            loads, borders = self._derivatives(scales, sums)
            excess = loads - wanted_loads(task, offsets, loads)
            while True:
                if reach < _LEAST_REACH or not excess.any():
                    return offsets * self.temperature, True
                step = _levelled(task, _newton_step(task, offsets, excess, borders, reach)) - offsets
                if is_far := np.ptp(offsets + step - self.start) > _TRUSTED:
                    step *= (_TRUSTED - np.ptp(offsets - self.start)) / np.ptp(step)
                new_value, scales, sums = self._evaluate(offsets + step)
                if new_value > value:
                    break
                reach = min(reach, np.ptp(step)) / 3
            offsets = offsets + step
            if is_far:
                break
            if new_value - value < _SETTLED * borders.sum() and np.ptp(step) < _SHORT_STEP:
                return offsets * self.temperature, True
            value = new_value
            reach *= 3
        return offsets * self.temperature, False

    def _evaluate(self, offsets: Array) -> tuple[float, Array, Array]:
        """Return the smoothed dual less a constant, the sites' scales (k,), and each row's sum of exponentials (n,)."""
        change = offsets - self.start
        lowest = change.min()
        scales = np.exp(lowest - change).astype(np.float32)
        sums = scales @ self.kernel
        value = (lowest - np.log(sums).astype(float)) @ self.task.demand - _charge(self.task, offsets)
        return value, scales, sums

    def _derivatives(self, scales: Array, sums: Array) -> tuple[Array, Array]:
        """Return the loads (k,), and how much demand each two sites share (k, k), whose Laplacian is the Hessian."""
        weighted = self.kernel * (np.sqrt(self.demand) / sums)
        shared = (weighted @ weighted.T) * np.outer(scales.astype(float) * self.unit, scales)
        loads = shared.sum(axis=1)
        np.fill_diagonal(shared, 0)
        return loads, shared


def _newton_step(task: Task, offsets: Array, excess: Array, borders: Array, reach: float) -> Array:
    """Return offsets that differ from these by at most `reach`. None changes its sign: the dual has a kink at 0."""
    hessian = -borders
    np.fill_diagonal(hessian, borders.sum(axis=1) + np.abs(excess).max() / reach)
    signs = np.where(task.least < task.most, np.sign(np.where(offsets != 0, offsets, excess)), 0)
    free = (signs != 0) | (task.least == task.most)
    step = -offsets
    while True:
        step[free] = 0
        step[free] = np.linalg.solve(hessian[free][:, free], (excess - hessian @ step)[free])
        crossed = signs * (offsets + step) < 0
        if not crossed.any():
            return offsets + step
        free &= ~crossed
        step[crossed] = -offsets[crossed]


def _charge(task: Task, offsets: Array) -> float:
    """What the limits take from the dual's value."""
    return float(np.where(offsets > 0, task.most, task.least) @ offsets)


def _levelled(task: Task, offsets: Array) -> Array:
    """Shift all offsets by the amount that is best for the dual. It makes one offset 0."""
    order = np.argsort(-offsets, kind="stable")
    filled = np.cumsum((task.most - task.least)[order])
    last = min(int(filled.searchsorted(task.demand.sum() - task.least.sum())), task.k - 1)
    return offsets - offsets[order[last]]
