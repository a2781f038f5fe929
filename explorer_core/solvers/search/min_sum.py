"""The min-sum search for free sites. Large data is searched on a coreset, then on ever more rows."""

from collections.abc import Iterator

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.pausing import Work, repeating
from explorer_core.solvers import tuning
from explorer_core.solvers.lloyd import filled
from explorer_core.solvers.search import coreset
from explorer_core.solvers.search.cloud import Cloud
from explorer_core.solvers.search.descent import descend
from explorer_core.solvers.search.minibatch import minibatch_descent
from explorer_core.solvers.search.relocation import relocating

_TOLERANCE = 3e-7  # of the descent on all the rows
_QUICK_PASSES = 12  # bring clear groups to rest
_PROBING_PASSES = 3  # show whether the descent is still gaining
_FEWEST_PASSES = 4  # however dear they are


def suits(problem: Problem) -> bool:
    return problem.objective.combine == "sum" and not problem.on_rows


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Solution | None]:
    k = problem.k
    coresets = coreset.Coresets(problem, start, rng)
    normalisation = coresets.normalisation
    sites = normalisation.apply(start.sites)
    _, cloud = yield from coresets.draw(coreset.first_size(problem))
    budget = tuning.search_budget(k, cloud.pass_work(k))
    if coreset.is_needed(problem):
        sites = yield from repeating(None, relocating(cloud, sites, budget, tuning.rough_patience(k), rng))
        sites = yield from _refine(coresets, sites, rng)
        solution = yield from filled(problem, normalisation.undo(sites))
        yield solution
        return
    for found in relocating(cloud, sites, budget, tuning.search_patience(k), rng):
        if found is None:
            yield None
        else:
            solution = yield from filled(problem, normalisation.undo(found))
            yield solution


def _refine(coresets: coreset.Coresets, sites: Array, rng: np.random.Generator) -> Work[Array]:
    """From the first coreset's sites to those for all the rows, by a short search on a larger coreset."""
    n = len(coresets.problem.X)
    k = len(sites)
    _, whole = yield from coresets.draw(n)
    budget = tuning.refining_budget(whole.pass_work(k))
    size = tuning.CORESET_GROWTH * coreset.first_size(coresets.problem)
    larger = whole
    if 2 * size < n:
        _, larger = yield from coresets.draw(size)
    sites = yield from repeating(None, relocating(larger, sites, budget / 2, k, rng))
    return (yield from _descend_on_all(whole, sites, budget, rng))


def _descend_on_all(cloud: Cloud, sites: Array, budget: float, rng: np.random.Generator) -> Work[Array]:
    """Where the descent is slow the ground is flat, and mini-batch descent may find a lower place."""
    passes = max(_FEWEST_PASSES, int(budget / cloud.pass_work(len(sites))))
    quick = yield from descend(cloud, sites, _TOLERANCE, passes=min(passes, _QUICK_PASSES))
    probed = yield from descend(cloud, quick.sites, _TOLERANCE, passes=_PROBING_PASSES)
    if probed.cost > quick.cost * (1 - 2 * _TOLERANCE):
        return probed.sites
    shaken = yield from minibatch_descent(cloud, probed.sites, budget / 2, rng)
    rested = yield from descend(cloud, shaken, _TOLERANCE, passes=passes)
    if rested.cost >= probed.cost:
        rested = yield from descend(cloud, probed.sites, _TOLERANCE, passes=passes)
    return rested.sites
