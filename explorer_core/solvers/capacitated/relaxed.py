"""Lloyd's loop with rows that may be split. It is several times quicker, and ranks layouts nearly as well."""

from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.transport import rough_plan, transport
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import SizeLimits
from explorer_core.runtime.pausing import Meter, Work
from explorer_core.solvers import work
from explorer_core.solvers.capacitated.siting import Layout, SiteMover
from explorer_core.solvers.splitting import refined

_ROUNDS = 200
_ROUGH_FROM = 60  # rows for each site, from which nearly balanced loads give the cost to a few parts in 10,000
_LOOK_AHEAD = 25  # rounds: a descent that would not catch up in these at its present pace is given up


@dataclass(frozen=True, eq=False)
class RelaxedLayout:
    """A layout with its offsets and labels. No way to assign whole rows to it costs less than `cost`."""

    layout: Layout
    offsets: Array
    labels: Ints
    cost: float


def evaluate(mover: SiteMover, layout: Layout, offsets: Array | None, meter: Meter) -> Work[RelaxedLayout]:
    task = mover.task(layout)
    is_rough = len(task.demand) >= _ROUGH_FROM * task.k
    plan = yield from (rough_plan if is_rough else transport)(task, offsets)
    if meter.spend(work.transport(mover.problem.X, task.k, is_rough)):
        yield
    return RelaxedLayout(layout, plan.offsets, plan.labels, plan.cost)


def descend(
    mover: SiteMover, layout: Layout, offsets: Array | None, meter: Meter, gain: float, rival: float = np.inf
) -> Work[RelaxedLayout]:
    """Rounds until one saves less than the share `gain`, or there is no hope of the `rival` cost."""
    now = yield from evaluate(mover, layout, offsets, meter)
    for _ in range(_ROUNDS):
        layout = mover.moved(now.layout, now.labels)
        if np.array_equal(layout, now.layout):
            break
        after = yield from evaluate(mover, layout, now.offsets, meter)
        saved = now.cost - after.cost
        if saved > 0:
            now = after
        if saved <= gain * now.cost or now.cost - _LOOK_AHEAD * saved > rival:
            break
    return now


def summarised(problem: Problem, size: int) -> Work[Problem]:
    """The problem for about `size` groups of neighbouring rows, each at its mean with all its weight and demand."""
    assert problem.limits is not None
    points = problem.flat_rows
    groups, _ = yield from refined(points, np.zeros(len(points), dtype=np.intp), size, problem.weights)
    weights = np.bincount(groups, problem.weights).astype(float)
    shares = np.where(weights[groups] > 0, problem.weights, 1.0)
    shares /= np.bincount(groups, shares)[groups]
    means = np.column_stack([np.bincount(groups, shares * column) for column in points.T]).astype(float)
    counted = problem.limits.counted(problem.limits.most)
    limits = SizeLimits(np.bincount(groups, counted.demand).astype(float), counted.least, counted.most)
    candidates = problem.places if problem.is_discrete else None
    X = problem.metric.from_flat(means)
    return replace(problem, X=X, sample_weight=weights, on_rows=False, candidates=candidates, limits=limits)
