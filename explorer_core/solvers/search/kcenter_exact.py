"""The exact search for k-center: the best cover of a few witnesses bounds the best cover of all the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.ball_cover import balls_cover, rows_cover
from explorer_core.problem.distances import nearest
from explorer_core.problem.objectives import CENTER
from explorer_core.problem.problem import Problem
from explorer_core.runtime.pausing import repeating
from explorer_core.solvers.lloyd import polish, rounds
from explorer_core.solvers.search.kcenter_local import worst_served

_GAPS = (0.3, 0.1, 0.03, 0.01, 0.003, 0.001)  # easy questions first: they give early bounds and good witnesses


@dataclass(frozen=True, eq=False)
class Cover:
    """The best sites so far. No k balls of radius `lower` cover the rows at `witnesses`, unless `lower` is 0."""

    sites: Array
    cost: float
    witnesses: Ints
    lower: float


def narrowing(
    X: Array, sites: Array, on_rows: bool, gap: float = 1e-4, gaps: Sequence[float] = _GAPS, hopeful: bool = True
) -> Iterator[Cover]:
    """Better sites and higher bounds until they are within `gap`, asking for each of the wider `gaps` on the way.

    If `hopeful`, every cover of the witnesses is polished on all the rows; otherwise only one that covers them all.
    """
    k = len(sites)
    problem = Problem(X, k, CENTER, on_rows)
    labels, squared = nearest(X, sites)
    witnesses = worst_served(labels, squared, 0)
    state = Cover(sites, float(np.sqrt(squared.max())), witnesses[:0], 0.0)
    yield state
    for share in (*(g for g in gaps if g > gap), 1e-9 if on_rows else max(gap * 0.99, 1e-9)):
        while state.lower < (radius := state.cost * (1 - share)):
            points = X[witnesses]
            found = yield from repeating(
                state, rows_cover(X, points, k, radius) if on_rows else balls_cover(points, k, radius)
            )
            if found is None:
                state = replace(state, witnesses=witnesses, lower=radius)
                yield state
                break
            labels, squared = nearest(X, found)
            new = np.setdiff1d(worst_served(labels, squared, radius**2), witnesses)
            witnesses = np.append(witnesses, new)
            found = np.concatenate([found, np.repeat(found[:1], k - len(found), axis=0)])
            if hopeful:
                found = polish(problem, found)
                squared = nearest(X, found)[1]
            elif not len(new):
                rest = yield from repeating(state, rounds(problem, found))
                found, squared = rest.sites, rest.squared
            cost = float(np.sqrt(squared.max()))
            if cost < state.cost:
                state = replace(state, sites=found, cost=cost)
            elif not len(new):
                return
            yield state
