"""Assignment of rows to given sites under size limits: picks the method, or says why no labels fit."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.phrases import number
from explorer_core.problem.assignment import enumeration
from explorer_core.problem.assignment.packing import pack, pack_by_programme
from explorer_core.problem.assignment.task import TOLERANCE, Task
from explorer_core.problem.assignment.transport import near_plan, transport
from explorer_core.problem.size_limits import NoFit, SizeLimits
from explorer_core.runtime.resumable import Work


@dataclass(frozen=True)
class Effort:
    """How hard to try with unequal demands: the tabu search's patience, and when an integer programme follows it."""

    patience: int
    exact_up_to: int  # rows × sites
    insists: bool = True  # on a programme of any size that is allowed, if the search finds no fit


QUICK = Effort(patience=12, exact_up_to=0, insists=False)
USUAL = Effort(patience=40, exact_up_to=40)
THOROUGH = Effort(patience=400, exact_up_to=1_500)


def assign_within(
    limits: SizeLimits, costs: Array, most: Array, offsets: Array | None, known: Ints | None, effort: Effort
) -> Work[tuple[Ints, Array]]:
    """Find labels (n,) and offsets (k,) for rows with these `costs` (k, n) at sites that hold at most `most` (k,).

    `offsets` are a guess. The labels are no dearer than the `known` ones, which must keep the limits. A row is sent
    where it has no route only if there seems no other way.
    """
    rows = np.flatnonzero(limits.demand)
    is_all = len(rows) == len(limits.demand)
    task = task_of(limits, costs if is_all else costs[:, rows], most)
    if limits.unit is None:
        plan = yield from (transport if task.is_small else near_plan)(task, offsets)
        if len(rows) <= enumeration.MAX_ROWS:
            found, is_certain = _enumerated(task), True
        else:
            found = yield from pack(task, plan, effort.patience, None if known is None else known[rows])
            is_certain = False
            if task.costs.size <= effort.exact_up_to or (found is None and effort.insists):
                found, is_certain = pack_by_programme(task, plan, found)
        if found is None:
            raise NoFit(_no_packing(is_certain))
        offsets = plan.offsets
    else:
        plan = yield from transport(task, None if offsets is None else offsets * limits.unit)
        found = plan.labels
        offsets = plan.offsets / limits.unit
    if is_all:
        return found, offsets
    labels = costs.argmin(axis=0)
    labels[rows] = found
    return labels, offsets


def task_of(limits: SizeLimits, costs: Array, most: Array) -> Task:
    """The task for the rows that have a demand, whose `costs` these are. Equal demands are counted as 1 each."""
    counted = limits.counted(most)
    demand = counted.demand[counted.demand > 0]
    least = np.full(len(most), counted.least)
    total = demand.sum() / (1 + TOLERANCE)
    room = np.asarray(counted.most)
    if room.sum() < total:
        held = number(room.sum() * (limits.unit or 1))
        raise NoFit(f"These sites hold {held} in all, which is less than the {number(limits.demand.sum())} to serve.")
    if (room < least).any():
        raise NoFit(f"A site that holds {number(most.min())} cannot reach the least size, {number(limits.least)}.")
    return Task(with_detours(costs), demand, least, room)


def with_detours(costs: Array) -> Array:
    """Replace each infinite cost (…, n), a missing route, by one dearer than all the other rows together."""
    if costs.max() < np.inf:
        return costs
    routed = np.isfinite(costs)
    return np.where(routed, costs, 2 * np.where(routed, costs, 0).max(axis=0).sum() or 1.0)


def _enumerated(task: Task) -> Ints | None:
    """Return the best labels for a few rows, or None if no labels keep the limits."""
    costs = enumeration.within_limits(enumeration.group_sums(task.costs), task.demand, task.least[0], task.most)
    partition = enumeration.cheapest_partition(costs, task.k, task.k)
    return None if partition is None else partition.labels(len(task.demand))


def _no_packing(is_certain: bool) -> str:
    if is_certain:
        return "The rows cannot be shared among these sites within the limits, as none is ever split."
    return "No way was found to share the rows among these sites within the limits, though there may be one."
