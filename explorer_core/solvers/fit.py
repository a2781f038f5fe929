"""From points to a clustering: a seeding, Lloyd's loop, then the global search."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.argument_checks import as_points, check_seed
from explorer_core.problem.clustering import Clustering, Step
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import finish, repeating
from explorer_core.solvers import discrete_lloyd, tuning
from explorer_core.solvers.capacitated.capacitated_search import first_solution
from explorer_core.solvers.search.search_methods import search_for
from explorer_core.solvers.seeding import starting_sites
from explorer_core.solvers.shown_steps import any_rounds, improve, opening, renumber

SAMPLED_START = "The starting sites were chosen from a sample of the rows."
SAMPLED = "The search worked on samples of the {:,} rows and was polished on all of them. The cost is that of all rows."
UNSETTLED = "Lloyd's loop was stopped while a few rows were still changing cluster, as a round gained almost nothing."


def cluster(
    X: Any,
    k: int,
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
) -> Clustering:
    """Cluster the rows of X, an array or DataFrame taken as it is, around k sites.

    `objective` is "means" (Σ r²), "median" (Σ r), "center" (max r) or "medoids" (median with `on_rows`), and `on_rows`
    keeps the sites on rows of X. By default a global search follows Lloyd's loop, and clusters are numbered by their
    first rows. With `init` ("k-means++", "farthest", "random" or k sites) there is only Lloyd's loop from that start.
    The same `seed` gives the same result.

    A row counts as `sample_weight` rows. `distance` says what X holds. New sites keep to `candidates`, and the `fixed`
    ones exist already and count towards k. Each cluster's `demand` lies from `min_size` to `max_size`.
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
    ).copied()
    if problem.embedding is not None and init is not None and not isinstance(init, str):
        init = problem.embedding.place_start(as_points(init, "init"))
    return finish(fitting(problem, seed, init))


def fitting(problem: Problem, seed: int = 0, init: Any = None) -> Generator[Step, None, Clustering]:
    """`cluster`, yielding the best step so far as it goes. Sites in `init` are in the terms of `problem.X`."""
    rng = np.random.default_rng(check_seed(seed))
    if init is None:
        result = yield from _with_search(problem, rng)
    else:
        result = yield from _plain_lloyd(problem, init, rng)
    if problem.embedding is not None:
        result = replace(result, notes=(*problem.embedding.notes, *result.notes))
    yield result.steps[-1]
    return result


def _start(problem: Problem, init: Any, rng: np.random.Generator) -> tuple[Array | Solution, bool]:
    """`starting_sites`; under limits on size, a solution that keeps them."""
    if problem.limits is None:
        return starting_sites(problem, init, rng)
    try:
        sites, sampled = starting_sites(problem, init, rng)
    except discrete_lloyd.NoRoutes:  # its advice takes no account of the limits
        return first_solution(problem, None, rng), False
    return first_solution(problem, sites, rng), sampled


def _plain_lloyd(problem: Problem, init: Any, rng: np.random.Generator) -> Generator[Step, None, Clustering]:
    start, sampled = _start(problem, init, rng)
    result = yield from any_rounds(problem, start, tuning.PLAIN_LLOYD, tuning.PLAIN_GAIN)
    notes = []
    if sampled:
        notes.append(SAMPLED_START)
    if result.stop_reason != "converged":
        notes.append(UNSETTLED)
    return replace(result, notes=tuple(notes))


def _with_search(problem: Problem, rng: np.random.Generator) -> Generator[Step, None, Clustering]:
    """Rows of weight 0 take no part, and get their labels at the end. Under limits on size their demand counts."""
    counted = problem.without_weightless_rows() if problem.limits is None else problem
    result = yield from _searched(counted, rng)
    if counted is problem:
        return result
    solution = yield from repeating(result.steps[-1], problem.assigning(result.solution.sites))
    return replace(result, problem=problem, solution=replace(solution, cost=result.cost))


def _searched(problem: Problem, rng: np.random.Generator) -> Generator[Step, None, Clustering]:
    search = search_for(problem)
    seeding = "farthest" if problem.objective.combine == "max" else "k-means++"
    start, _ = _start(problem, seeding, rng)
    result = yield from opening(problem, start)
    lloyd_is_exact = problem.k == 1 and not discrete_lloyd.applies(problem)
    has_choice = (problem.k > problem.fixed_count and not lloyd_is_exact) or problem.limits is not None
    worth_searching = has_choice and result.cost > 0
    result = yield from improve(result, search.run(problem, result.solution, rng) if worth_searching else ())
    result = yield from repeating(result.steps[-1], renumber(result))
    if worth_searching and search.samples(problem):
        return replace(result, notes=(SAMPLED.format(len(problem.X)),))
    if result.stop_reason != "converged":
        return replace(result, notes=(UNSETTLED,))
    return result
