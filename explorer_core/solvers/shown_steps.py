"""The steps recorded for the animation: Lloyd's rounds, then the search's main moves, with stable numbering."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.problem.clustering import Clustering, Step
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Meter, Work, run_yielding
from explorer_core.solvers import tuning, work_units
from explorer_core.solvers.capacitated.capacitated_lloyd import rounds_within
from explorer_core.solvers.capacitated.site_moves import SiteMover
from explorer_core.solvers.lloyd import filled, rounds

MOST_MOVES = 6  # more would tire a viewer
_ROUNDING = 1e-10  # a smaller gain is no move
_CHEAP = 5e6  # the work of an assignment that may be done again for each step
_RENUMBERINGS = 3  # ties can upset each new order, so the tries must end


def any_rounds(
    problem: Problem, start: Array | Solution, budget: float, gain: float = 1.0
) -> Generator[Step, None, Clustering]:
    """Run Lloyd's loop, with or without limits on size."""
    if problem.limits is None:
        return rounds(problem, start, budget, gain)
    solution = start if isinstance(start, Solution) else problem.assign(start)
    return rounds_within(SiteMover.of(problem), solution, Meter(), budget, gain)


def opening(problem: Problem, start: Array | Solution) -> Generator[Step, None, Clustering]:
    """Run the rounds of Lloyd's loop that come before the search."""
    n, d = problem.X.shape
    return any_rounds(problem, start, tuning.opening_budget(n, d, work_units.lloyd_round(problem.X, problem.k)))


def improve(result: Clustering, search: Iterable[Array | Solution | None]) -> Generator[Step, None, Clustering]:
    """Add the sites or solutions from `search` that lower the cost, and run Lloyd's loop from the last of them."""
    problem = result.problem
    best = result.solution
    moves = [result.steps[-1]]
    for tried in search:
        if isinstance(tried, np.ndarray):
            tried = yield from run_yielding(moves[-1], filled(problem, tried))
        if tried is not None and tried.cost < best.cost * (1 - _ROUNDING):
            best = tried
            moves.append(Step.of(best, "search"))
        yield moves[-1]
    shown = _main_moves(moves)
    if shown:
        best = yield from run_yielding(moves[-1], _reordered(problem, best, pairing(shown[-1].sites, best.sites)))
    elif result.stop_reason == "converged":
        return result
    can_rest = _assignment_work(problem) <= tuning.POLISH / tuning.POLISH_ROUNDS
    polish = any_rounds(problem, best, tuning.POLISH if can_rest else 0, tuning.POLISH_GAIN)
    polished = yield from run_yielding(moves[-1], polish)
    added = (*shown[:-1], Step.of(polished.solution, "search")) if shown else polished.steps[1:]
    return replace(polished, steps=result.steps + added)


def renumber(result: Clustering) -> Work[Clustering]:
    """Number the clusters by their first rows in every step, so that the seed does not decide the colours.

    A point halfway between two sites joins the first, so where that happens the run is replayed.
    """
    problem = result.problem
    for _ in range(_RENUMBERINGS):
        order = _by_first_row(result.labels, problem.k, problem.fixed_count)
        steps = tuple(step.reordered(order) for step in result.steps)
        if problem.limits is not None:
            return replace(result, solution=result.solution.reordered(order), steps=steps)
        if not _ties_matter(problem, steps):
            solution = yield from problem.assigning(steps[-1].sites)
            return replace(result, solution=solution, steps=steps)
        if np.array_equal(order, np.arange(problem.k)):
            break
        result = yield from run_yielding(None, _replayed(problem, steps))
    return result


def pairing(before: Array, after: Array) -> Ints:
    """The order of `after` (k, d) that pairs it with `before`, closest pairs first.

    The least total movement would shift a chain of sites where one jump tells the story.
    """
    apart = cdist(before, after, "sqeuclidean")
    order = np.empty(len(before), dtype=np.intp)
    old = np.arange(len(before))
    new = np.arange(len(after))
    while len(old):
        wanted = apart.argmin(axis=1)
        mutual = apart.argmin(axis=0)[wanted] == np.arange(len(old))
        order[old[mutual]] = new[wanted[mutual]]
        unpaired = np.delete(np.arange(len(new)), wanted[mutual])
        old = old[~mutual]
        new = new[unpaired]
        apart = apart[~mutual][:, unpaired]
    return order


def _ties_matter(problem: Problem, steps: Sequence[Step]) -> bool:
    """Whether a row lies halfway between two sites: in any step of small data, where it shows; else in the last."""
    if not problem.metric.has_coordinates:  # ties are the rule in a table, and it has no cells to show them
        return False
    if problem.radius is not None:  # no Lloyd's loop ran, whose course a tie could change
        return False
    if _assignment_work(problem) > _CHEAP:
        return False
    checked = steps if tuning.is_small(*problem.X.shape) else steps[-1:]
    return any(problem.has_ties(step.sites) for step in checked)


def _replayed(problem: Problem, steps: Sequence[Step]) -> Generator[Step | None, None, Clustering]:
    """Run Lloyd's loop again from the first step, and then the search's moves and the last step."""
    moves = [step.sites for step in steps if step.kind == "search" or step is steps[-1]]
    result = yield from opening(problem, steps[0].sites)
    return (yield from improve(result, moves))


def _reordered(problem: Problem, solution: Solution, order: Ints) -> Work[Solution]:
    """Put the sites in this order. Where it is cheap the rows are assigned again, as ties follow the order."""
    if _assignment_work(problem) > _CHEAP or problem.limits is not None:
        return solution.reordered(order)
    return (yield from filled(problem, solution.sites[order]))


def _main_moves(steps: Sequence[Step]) -> list[Step]:
    """Pick the last of the ever cheaper steps, and those that each made a good part of the whole gain."""
    shown = [steps[0]]
    final = steps[-1]
    part = (steps[0].cost - final.cost) / MOST_MOVES
    for step in steps[1:]:
        if step is final or (shown[-1].cost - step.cost >= part and step.cost - final.cost >= part / 2):
            shown.append(step.reordered(pairing(shown[-1].sites, step.sites)))
    return shown[1:]


def _by_first_row(labels: Ints, k: int, fixed_count: int) -> Ints:
    """The fixed sites' clusters, then the others in the order in which the rows meet them."""
    first = np.full(k + 1, len(labels))  # the last is for the outliers' label, −1
    np.minimum.at(first, labels, np.arange(len(labels)))
    first[:fixed_count] = -1
    return first[:k].argsort(kind="stable")


def _assignment_work(problem: Problem) -> float:
    return work_units.assignment(problem.X, problem.k)
