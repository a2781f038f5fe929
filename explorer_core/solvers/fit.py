"""The `cluster` function: seeding, Lloyd's loop, then a global search, within an optional time limit."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.problem.argument_checks import as_points, check_seconds, check_seed
from explorer_core.problem.clustering import Clustering, Step
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import finish, run_yielding
from explorer_core.runtime.timing import TimeBudget
from explorer_core.solvers import discrete_lloyd, site_count, tuning
from explorer_core.solvers.capacitated.capacitated_search import first_solution
from explorer_core.solvers.coverage.coverage_search import covering
from explorer_core.solvers.lloyd import filled
from explorer_core.solvers.search.search_methods import search_for
from explorer_core.solvers.seeding import starting_sites
from explorer_core.solvers.shown_steps import any_rounds, improve, opening, renumber

SAMPLED_START = "The starting sites were chosen from a sample of the rows."
SAMPLED = "The search worked on samples of the {:,} points and was polished on all of them. The cost is that of all."
UNSETTLED = "Lloyd's loop was stopped while a few rows were still changing cluster, as a round gained almost nothing."
TIME_UP = "The search was stopped at its time limit. This is the best clustering that it had found."

Fit = Generator[Step, None, Clustering]


def cluster(
    X: Any,
    k: int | None,
    objective: str = "means",
    on_rows: bool = False,
    seed: int = 0,
    init: Any = None,
    *,
    sample_weight: Any = None,
    distance: str = "euclidean",
    candidates: Any = None,
    fixed: Any = None,
    min_size: Any = None,
    max_size: Any = None,
    demand: Any = None,
    outliers: float = 0,
    opening_cost: Any = None,
    radius: float | None = None,
    seconds: float | None = None,
) -> Clustering:
    """Cluster the rows of X around k sites.

    Parameters
    ----------
    X : array or DataFrame, (n, d)
        Numbers, taken as they are: nothing is scaled. It is copied, as are the other arrays.
    k : int or None
        The number of clusters, with any `fixed` sites. With an `opening_cost`, None asks for the cheapest number.
    objective : {"means", "median", "center", "medoids", "coverage"}
        Minimise Σ r², Σ r or max r, for each row's distance r to its site. "medoids" is "median" with `on_rows`.
        "coverage" minimises the weight of the rows beyond `radius`, with new sites on `candidates` or else on rows.
    on_rows : bool
        Keep the sites on rows of X.
    seed : int
        The same seed gives the same result, unless `seconds` stops the search.
    init : {"k-means++", "farthest", "random"} or k sites, optional
        Run only Lloyd's loop, from this start. By default a global search follows it, and the clusters are numbered
        by their first rows.
    sample_weight : array, (n,), optional
        How many rows each row counts as.
    distance : {"euclidean", "haversine", "precomputed", "cosine", "shape"}
        What X holds: points, latitudes and longitudes, each row's distance to each possible site, directions, or
        points whose groups may be curved.
    candidates, fixed : arrays of sites, optional
        The only places for new sites, and the sites that exist already.
    min_size, max_size, demand : optional
        Each cluster's total `demand`, by default its weight, lies from `min_size` to `max_size`.
    outliers : int or float
        Up to this many rows are set aside, chosen together with the sites: they get the label −1 and cost nothing.
        Below 1, it is the greatest share of the weight.
    radius : float, optional
        For "coverage": a row is covered if a site is no farther than this. Of plans that cover equally, the search
        takes short trips. With `init` it swaps sites, in place of Lloyd's loop.
    opening_cost : float or array, optional
        Added to the cost for each new site: one number, or one for each candidate (for each column, if X holds
        distances). An existing site that may close is a candidate, with its running cost here. Put the rows among the
        candidates too if new sites may stand on them.
    seconds : float, optional
        Stop after about this long with the best clustering so far, whose `stop_reason` is "interrupted". The first
        clustering is always completed.

    Returns
    -------
    Clustering
        Has `labels` (from 0), `sites`, `sizes`, `cost`, `notes` and the `steps` that led there.

    Examples
    --------
    >>> result = cluster([[0, 0], [0, 1], [4, 0], [4, 1]], k=2)
    >>> result.labels.tolist(), result.sites.tolist(), result.cost
    ([0, 0, 1, 1], [[0.0, 0.5], [4.0, 0.5]], 1.0)
    """
    problem = make_problem(
        X,
        k,
        objective,
        on_rows,
        sample_weight=sample_weight,
        distance=distance,
        candidates=candidates,
        fixed=fixed,
        min_size=min_size,
        max_size=max_size,
        demand=demand,
        outliers=outliers,
        opening_cost=opening_cost,
        radius=radius,
    ).copied()
    if k is None and init is not None:
        raise InputError("init runs only Lloyd's loop, which cannot choose the number of sites: give a k too.")
    if problem.embedding is not None and init is not None and not isinstance(init, str):
        init = problem.embedding.place_start(as_points(init, "init"))
    return finish(fitting(problem, seed, init, seconds))


def fitting(
    problem: Problem, seed: int = 0, init: Any = None, seconds: float | None = None, relocates: bool = False
) -> Fit:
    """Run `cluster` on a `Problem`, yielding the best step so far. Sites in `init` are in the terms of `problem.X`.

    Only the work counts towards `seconds`, and not the time that the caller spends between two steps.
    `relocates` is as for `search_for`.
    """
    if seconds is not None:
        check_seconds(seconds, "the search")
    rng = np.random.default_rng(check_seed(seed))
    if init is None:
        result = yield from _with_search(problem, rng, seconds, relocates)
    else:
        result = yield from _time_limited(problem, _plain_lloyd(problem, init, rng), seconds)
    if problem.embedding is not None:
        result = replace(result, notes=(*problem.embedding.notes, *result.notes))
    yield result.steps[-1]
    return result


def _time_limited(problem: Problem, fit: Fit, seconds: float | None) -> Fit:
    """Run `fit` to its end or, once `seconds` are spent, make a clustering of its latest step."""
    if seconds is None:
        return (yield from fit)
    budget = TimeBudget(seconds)
    with closing(fit):
        while True:
            try:
                with budget.charging():
                    step = next(fit)
            except StopIteration as end:
                return end.value
            yield step
            if budget.left <= 0:
                break
    if problem.limits is None:  # a start may leave a site without rows
        solution = yield from run_yielding(step, filled(problem, step.sites))
    else:
        solution = step.solution(problem)
    return replace(Clustering.of(problem, solution), stop_reason="interrupted", notes=(TIME_UP,))


def _start(problem: Problem, init: Any, rng: np.random.Generator) -> tuple[Array | Solution, bool]:
    """Return the starting sites (with size limits, a solution that keeps them), and whether a sample chose them."""
    if problem.limits is None:
        return starting_sites(problem, init, rng)
    try:
        sites, sampled = starting_sites(problem, init, rng)
    except discrete_lloyd.NoRoutes:  # its advice takes no account of the limits
        return first_solution(problem, None, rng), False
    return first_solution(problem, sites, rng), sampled


def _plain_lloyd(problem: Problem, init: Any, rng: np.random.Generator) -> Fit:
    start, sampled = _start(problem, init, rng)
    if problem.radius is not None and not isinstance(start, Solution):
        return (yield from covering(problem, rng, start))
    result = yield from any_rounds(problem, start, tuning.PLAIN_LLOYD, tuning.PLAIN_GAIN)
    notes = []
    if sampled:
        notes.append(SAMPLED_START)
    if result.stop_reason != "converged":
        notes.append(UNSETTLED)
    return replace(result, notes=tuple(notes))


def _with_search(problem: Problem, rng: np.random.Generator, seconds: float | None, relocates: bool) -> Fit:
    """Search without the rows of weight 0, and label those at the end. Under size limits their demand counts."""
    counted = problem.without_weightless_rows() if problem.limits is None else problem
    searched = partial(_searched, relocates=relocates)
    fit = searched(counted, rng) if problem.opening_cost is None else site_count.fit(counted, rng, searched)
    result = yield from _time_limited(counted, fit, seconds)
    if result.stop_reason == "interrupted":
        numbered = yield from run_yielding(result.steps[-1], renumber(result))
        result = replace(result, solution=numbered.solution, steps=(Step.of(numbered.solution, "start"),))
    if counted is problem:
        return result
    solution = yield from run_yielding(result.steps[-1], problem.assigning(result.solution.sites))
    return replace(result, problem=problem.with_count_of(solution.sites), solution=replace(solution, cost=result.cost))


def _searched(problem: Problem, rng: np.random.Generator, relocates: bool) -> Fit:
    if problem.radius is not None:
        result = yield from covering(problem, rng)
        return (yield from run_yielding(result.steps[-1], renumber(result)))
    search = search_for(problem, relocates)
    seeding = "farthest" if problem.objective.combine == "max" and not problem.outliers else "k-means++"
    start, _ = _start(problem, seeding, rng)
    result = yield from opening(problem, start)
    lloyd_is_exact = problem.k == 1 and not discrete_lloyd.applies(problem) and not problem.outliers
    has_choice = (problem.k > problem.fixed_count and not lloyd_is_exact) or problem.limits is not None
    worth_searching = has_choice and result.cost > 0
    result = yield from improve(result, search.run(problem, result.solution, rng) if worth_searching else ())
    result = yield from run_yielding(result.steps[-1], renumber(result))
    if worth_searching and search.samples(problem):
        return replace(result, notes=(SAMPLED.format(len(problem.X)),))
    if result.stop_reason != "converged":
        return replace(result, notes=(UNSETTLED,))
    return result
