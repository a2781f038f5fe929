"""The search for k-means, k-median and other sums of costs, with sites anywhere.

Large data is searched on a coreset and wide data on a sketch, its first principal components; then on ever more of it.
"""

from collections.abc import Iterator

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers import tuning, work_units
from explorer_core.solvers.search import coreset
from explorer_core.solvers.search.descent import descend, minibatch_descent
from explorer_core.solvers.search.flat_problem import FlatProblem
from explorer_core.solvers.search.point_set import PointSet
from explorer_core.solvers.search.relocation import relocating

_TOLERANCE = 3e-7  # of the descent on all the rows
_QUICK_PASSES = 12  # bring clear groups to rest
_PROBING_PASSES = 3  # show whether the descent is still gaining
_FEWEST_PASSES = 4  # however dear they are
_SHOWING_INTERVAL = 10  # the search's work between two exact assignments, over the work of one


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Array | None]:
    n, d = problem.X.shape
    columns = tuning.sketch_columns(n, d, problem.k) if problem.fixed is None else d  # a sketch cannot shorten caps
    coresets = coreset.Coresets(FlatProblem.of(problem, start.sites), start, rng)
    if columns == d and not coreset.is_needed(problem):
        yield from _on_all_data(coresets, start.sites, rng)
        return
    rough = coreset.Coresets(FlatProblem.of(problem, start.sites, columns), start, rng) if columns < d else coresets
    sites = yield from _roughly(rough, start.sites, rng)
    sites = yield from _refine(coresets, sites, rng)
    yield sites


def _on_all_data(coresets: coreset.Coresets, sites: Array, rng: np.random.Generator) -> Iterator[Array | None]:
    """Search on all the rows. Assigning them exactly costs many passes, so only small data shows every gain."""
    problem = coresets.problem
    flattening = coresets.flattening
    n, d = problem.X.shape
    k = problem.k
    _, point_set = yield from coresets.draw(n)
    budget = tuning.search_budget(k, point_set.pass_work(k))
    interval = 0 if tuning.is_small(n, d) else _SHOWING_INTERVAL * work_units.assignment(problem.X, k)
    next_showing = interval
    unshown = None
    for found in relocating(point_set, flattening.apply(sites), budget, tuning.search_patience(n, d, k), rng):
        if found is not None:
            unshown = found
        if unshown is None or point_set.spent < next_showing:
            yield None
        else:
            yield flattening.undo(unshown)
            unshown = None
            next_showing = point_set.spent + interval
    if unshown is not None:
        yield flattening.undo(unshown)


def _roughly(coresets: coreset.Coresets, sites: Array, rng: np.random.Generator) -> Work[Array]:
    """The sites that a search on the first coreset finds."""
    k = len(sites)
    _, point_set = yield from coresets.draw(coreset.first_size(coresets.problem))
    budget = tuning.search_budget(k, point_set.pass_work(k))
    patience = tuning.rough_patience(k, stands_for=len(coresets.problem.X) / len(point_set.Y))
    found = yield from run_yielding(
        None, relocating(point_set, coresets.flattening.apply(sites), budget, patience, rng)
    )
    return coresets.flattening.undo(found)


def _refine(coresets: coreset.Coresets, sites: Array, rng: np.random.Generator) -> Work[Array]:
    """Fit rough sites to all the data, by a short search on a larger coreset with every column."""
    n = len(coresets.problem.X)
    k = len(sites)
    sampled = coreset.is_needed(coresets.problem)
    _, whole = yield from coresets.draw(n)
    budget = tuning.refining_budget(whole.pass_work(k))
    size = tuning.CORESET_GROWTH * coreset.first_size(coresets.problem)
    larger = whole
    if 2 * size < n:
        _, larger = yield from coresets.draw(size)
    patience = tuning.refining_patience(k, sampled)
    sites = coresets.flattening.apply(sites)
    sites = yield from run_yielding(None, relocating(larger, sites, budget / 2, patience, rng))
    if sampled:
        sites = yield from _descend_on_all(whole, sites, budget, rng)
    return coresets.flattening.undo(sites)


def _descend_on_all(point_set: PointSet, sites: Array, budget: float, rng: np.random.Generator) -> Work[Array]:
    """Descend on all the rows. If that is slow the ground is flat, and mini-batches may find a lower place."""
    passes = max(_FEWEST_PASSES, int(budget / point_set.pass_work(len(sites))))
    quick = yield from descend(point_set, sites, _TOLERANCE, passes=min(passes, _QUICK_PASSES))
    probed = yield from descend(point_set, quick.sites, _TOLERANCE, passes=_PROBING_PASSES)
    if probed.cost > quick.cost * (1 - 2 * _TOLERANCE):
        return probed.sites
    shaken = yield from minibatch_descent(point_set, probed.sites, budget / 2, rng)
    rested = yield from descend(point_set, shaken, _TOLERANCE, passes=passes)
    if rested.cost >= probed.cost:
        rested = yield from descend(point_set, probed.sites, _TOLERANCE, passes=passes)
    return rested.sites
