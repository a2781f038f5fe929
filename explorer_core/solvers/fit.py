"""From points to a clustering: a seeding, Lloyd's loop, then the global search."""

from collections.abc import Generator
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.clustering import Clustering, Step, StopReason
from explorer_core.problem.objectives import OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.problem.validation import check_seed
from explorer_core.runtime.pausing import finish, repeating
from explorer_core.solvers.run import Run
from explorer_core.solvers.search import exhaustive, min_max, min_sum
from explorer_core.solvers.seeding import starting_sites

_SEARCHES = {"sum": min_sum, "max": min_max}
_PLAIN = 5e9  # work for plain Lloyd, after which it goes on only while a round gains _GAIN
_GAIN = 1e-5

SAMPLED_START = "The starting sites were chosen from a sample of the rows."
SAMPLED = "The search worked on samples of the {:,} rows and was polished on all of them. The cost is that of all rows."
UNSETTLED = "Lloyd's loop was stopped while a few rows were still changing cluster, as a round gained almost nothing."


def cluster(
    X: Any, k: int, objective: str = "means", on_rows: bool = False, seed: int = 0, init: Any = None
) -> Clustering:
    """Cluster the rows of X, an array or DataFrame taken as it is, around k sites.

    `objective` is "means" (Σ r²), "median" (Σ r), "center" (max r) or "medoids" (median with `on_rows`), and `on_rows`
    keeps the sites on rows of X. By default a global search follows Lloyd's loop, and clusters are numbered by their
    first rows. With `init` ("k-means++", "farthest", "random" or k sites) there is only Lloyd's loop from that start.
    The same `seed` gives the same result.
    """
    return finish(fitting(Problem.checked(X, k, objective, on_rows), seed, init))


def fitting(problem: Problem, seed: int = 0, init: Any = None) -> Generator[Step, None, Clustering]:
    """`cluster`, yielding the best step so far as it goes."""
    rng = np.random.default_rng(check_seed(seed))
    usual = "farthest" if problem.objective.combine == "max" else "k-means++"
    start = usual if init is None else init
    sites, sampled = starting_sites(problem.X, problem.k, start, problem.objective.power, problem.on_rows, rng)
    run = Run(problem)
    if init is not None:
        yield from run.lloyd(sites, _PLAIN, _GAIN)
        notes = [SAMPLED_START] * sampled + [UNSETTLED] * (not run.now.at_rest)
    else:
        notes = yield from _globally(run, sites, rng)
    yield (last := run.steps[-1])
    solution = Solution(last.sites, run.now.labels, run.now.squared, last.cost)
    stop_reason: StopReason = "converged" if run.now.at_rest else "small gains"
    return Clustering(problem, solution, tuple(run.steps), stop_reason, tuple(notes))


def _globally(run: Run, sites: Array, rng: np.random.Generator) -> Generator[Step, None, list[str]]:
    """Lloyd's loop and the search that suits the problem. Returns the notes."""
    X, k, objective, on_rows = run.X, len(sites), run.problem.objective.name, run.problem.on_rows
    method, sampled = _SEARCHES[OBJECTIVES[objective].combine], False
    yield from run.lloyd(sites)
    if k == 1 or run.steps[-1].cost == 0:
        yield from run.improve([])
    elif exhaustive.fits(X, k, on_rows):
        yield from run.improve(exhaustive.search(X, run.now, objective, on_rows))
    else:
        yield from run.improve(method.search(X, run.now, objective, on_rows, rng))
        sampled = method.sample_size(X, k) < len(X)
    yield from repeating(run.steps[-1], run.renumber())
    return [SAMPLED.format(len(X))] if sampled else [UNSETTLED] * (not run.now.at_rest)
