"""The exact search for k-center: the best cover of a few witnesses bounds the best cover of all the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.ball_cover import places_cover
from explorer_core.checker.witness_bound import free_cover
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Work, finish, run_yielding
from explorer_core.solvers import discrete_lloyd
from explorer_core.solvers.lloyd import rounds
from explorer_core.solvers.search.kcenter_local import worst_served

_GAPS = (0.3, 0.1, 0.03, 0.01, 0.003, 0.001)  # easy questions first: they give early bounds and good witnesses
_CLOSED = 1e-9  # a gap that only rounding leaves
_MOST_LIFTED = 2**21  # distances from witnesses to places: among more, the next larger one is hardly larger


@dataclass(frozen=True, eq=False)
class Cover:
    """The best sites so far. No k balls of radius `lower` cover the rows at `witnesses`, unless `lower` is 0."""

    sites: Array
    cost: float
    witnesses: Ints
    lower: float


def narrowing(
    problem: Problem, sites: Array, gap: float = 1e-4, gaps: Sequence[float] = _GAPS, hopeful: bool = True
) -> Iterator[Cover]:
    """Yield better sites and higher bounds until they are within `gap`, aiming at each wider one of `gaps` first.

    If `hopeful`, every cover of the witnesses is polished on all the rows; otherwise only one that covers them all.
    """
    start = problem.assign(sites)
    witnesses = worst_served(_hiding_weightless_rows(problem, start), 0)
    state = Cover(sites, _radius(problem, start), witnesses[:0], 0.0)
    yield state
    # The last aim is just inside the gap, so that rounding cannot leave it open.
    last_gap = _CLOSED if problem.is_discrete else max(gap * 0.99, _CLOSED)
    widest = np.inf if problem.is_discrete else problem.metric.convex_radius  # wider covers are not searched for
    for share in (*(wider for wider in gaps if wider > gap), last_gap):
        while state.lower < (radius := min(state.cost * (1 - share), widest)):
            centres = yield from run_yielding(state, _cover(problem, witnesses, radius))
            if centres is None:
                state = replace(state, witnesses=witnesses, lower=_lifted(problem, witnesses, radius))
                yield state
                break
            spare = np.repeat(centres[:1], problem.k - len(centres), axis=0)
            sites = np.concatenate([centres, spare])
            found = problem.assign(discrete_lloyd.spread(problem, sites) if discrete_lloyd.applies(problem) else sites)
            new = np.setdiff1d(worst_served(_hiding_weightless_rows(problem, found), radius**2), witnesses)
            witnesses = np.append(witnesses, new)
            if hopeful:
                found = finish(rounds(problem, found)).solution
            elif not len(new):
                polished = yield from run_yielding(state, rounds(problem, found))
                found = polished.solution
            if _radius(problem, found) < state.cost:
                state = replace(state, sites=found.sites, cost=_radius(problem, found))
            elif not len(new):
                return
            yield state


def _cover(problem: Problem, witnesses: Ints, radius: float) -> Work[Array | None]:
    """The centres of at most k balls that cover these rows, or None if there are none."""
    if problem.is_discrete:
        new = yield from places_cover(problem.subset(witnesses), problem.places, radius)
        return None if new is None else problem.with_fixed_sites(new)
    centres = yield from free_cover(problem.subset(witnesses), radius)
    if centres is None:
        return None
    return problem.with_fixed_sites(problem.metric.from_flat(centres))


def _lifted(problem: Problem, witnesses: Ints, radius: float) -> float:
    """The largest radius within which the witnesses have just the sites that they have within this one."""
    if not problem.is_discrete or len(witnesses) * len(problem.places) > _MOST_LIFTED:
        return radius
    squared = problem.subset(witnesses).squared_to_each(problem.with_fixed_sites(problem.places))
    return max(radius, float(np.sqrt(squared[squared > radius**2].min())) * (1 - _CLOSED))


def _hiding_weightless_rows(problem: Problem, solution: Solution) -> Solution:
    """Put the rows of weight 0 nearer than any other, so that none becomes a witness."""
    if problem.sample_weight is None:
        return solution
    return replace(solution, squared=np.where(problem.sample_weight > 0, solution.squared, -1))


def _radius(problem: Problem, solution: Solution) -> float:
    return float(np.sqrt(_hiding_weightless_rows(problem, solution).squared.max()))
