"""The search with opening costs, in which the number of sites may be part of the answer.

On places, one search chooses the count and the sites together. For free sites, and under limits on size, that search on
an easier problem gives a first count, and the search for a given count then runs at the counts around it.
"""

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from explorer_core import limits
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering, Step
from explorer_core.problem.feasibility import can_enumerate, is_ruled_out, room_for_sites
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import NoFit
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers.capacitated import capacitated_search
from explorer_core.solvers.discrete_lloyd import NoRoutes, sites_for_routes
from explorer_core.solvers.search import place_search
from explorer_core.solvers.seeding import draw, starting_sites
from explorer_core.solvers.shown_steps import improve, opening, renumber

Fit = Generator[Step, None, Clustering]
Search = Callable[[Problem, np.random.Generator], Fit]

SAMPLED = "The search worked on a sample of the {:,} rows. The cost is that of all rows."
_TOO_MANY = (
    f"At this opening cost {limits.MAX_K:,} sites or more would pay for themselves, and that is the most that can be "
    "placed. Raise the opening cost, or give a k."
)

_STAND_INS = 1_000  # rows that stand for all of them, and for every free site, in the search for a first count...
_STAND_INS_PER_SITE = 8  # ...and at least so many for each site
_FEW_ROWS = 200  # up to here the cost is uneven from count to count, and a search is quick
_PLAINLY_PAYS = 4  # times its opening cost: a seeded site saves under twice what the next best-placed one would
_STRIDE = 0.04  # of the count: the cost is flat near its least, and changes by under 0.05% over such a step


def fit(problem: Problem, rng: np.random.Generator, search: Search) -> Fit:
    """Solve a problem with opening costs. `search` solves one for a given count."""
    if not problem.any_k:
        return (yield from _for_count(problem, rng, search))
    guess = _first_guess(problem.without_limits(), rng)
    if _is_far_too_cheap(problem, guess):
        raise InputError(_TOO_MANY)
    if problem.limits is None and problem.is_discrete:
        found = yield from _on_places(problem, guess, rng)
        result = yield from run_yielding(found.steps[-1], _with_lead_in(found, rng))
        if place_search.samples(result.problem):
            result = replace(result, notes=(SAMPLED.format(len(problem.X)),))
    else:
        result = yield from _count_by_count(problem, guess, rng, search)
    if result.k >= limits.MAX_K:
        raise InputError(_TOO_MANY)
    return replace(result, problem=replace(result.problem, any_k=True))


def _for_count(problem: Problem, rng: np.random.Generator, search: Search) -> Fit:
    """Search for exactly k sites. One opening cost for all adds the same to every clustering."""
    if problem.opening_costs_vary:
        return (yield from search(problem, rng))
    added = problem.least_opening_cost * (problem.k - problem.fixed_count)
    with closing(search(problem.without_opening_costs(), rng)) as plain:
        while True:
            try:
                step = next(plain)
            except StopIteration as end:
                result: Clustering = end.value
                break
            yield replace(step, cost=step.cost + added)
    steps = tuple(replace(step, cost=step.cost + added) for step in result.steps)
    return replace(result, problem=problem, solution=replace(result.solution, cost=result.cost + added), steps=steps)


def _most_sites(problem: Problem) -> int:
    """Return the greatest count worth trying: beyond it no row is left to serve, or no place to stand on."""
    rows = np.count_nonzero(problem.weights if problem.limits is None else problem.needs_route)
    useful = problem.fixed_count + max(1, int(rows) - problem.outlier_budget.most_rows)
    return min(limits.MAX_K, useful, room_for_sites(problem, limits.MAX_K))


def _first_guess(problem: Problem, rng: np.random.Generator) -> Clustering:
    """Seed twice as many new sites each time, for as long as that pays. The problem has no limits on size."""
    k = min(max(1, sites_for_routes(problem)), limits.MAX_K)
    most = max(k, _most_sites(problem))
    typical_cost = float(np.median(problem.site_choice.costs))
    seeded = []
    while True:
        plain = problem.without_opening_costs().with_k(k)
        sites, _ = starting_sites(plain, "k-means++", rng)
        seeded.append((plain.cost(sites) + typical_cost * (k - problem.fixed_count), sites))
        least_cost, best = min(seeded, key=lambda each: each[0])
        if k == most or typical_cost * 2 * (k - problem.fixed_count) >= least_cost:
            return Clustering.at(problem, best)
        k = min(most, k + max(1, k - problem.fixed_count))


def _is_far_too_cheap(problem: Problem, guess: Clustering) -> bool:
    """Whether the guess has the most sites allowed, and even its last ones pay for themselves several times over."""
    if not limits.MAX_K == guess.k <= problem.fixed_count + problem.new_site_counts[1]:
        return False
    last = (guess.k - problem.fixed_count) // 20
    saved = guess.problem.without_opening_costs().cost(guess.solution.sites[: guess.k - last]) - guess.transport_cost
    return last > 0 and saved > _PLAINLY_PAYS * last * problem.site_choice.costs.max()


def _on_places(problem: Problem, start: Clustering, rng: np.random.Generator) -> Fit:
    """Choose the count and the places together."""
    best = start
    yield best.steps[-1]
    for sites in place_search.search(start.problem, start.solution, rng) if start.cost else ():
        if sites is not None:
            found = yield from run_yielding(best.steps[-1], problem.assigning(sites))
            if found.cost < best.cost:
                best = Clustering.of(problem, found)
        yield best.steps[-1]
    return best


def _with_lead_in(found: Clustering, rng: np.random.Generator) -> Fit:
    """Put Lloyd's rounds for the same count in front of these sites, so that there are steps to watch."""
    problem = found.problem.with_k(found.k)
    start: np.ndarray | Solution = found.solution
    with suppress(InputError):  # seeding keeps to distinct places, and the sites may not have
        if room_for_sites(problem, problem.k) >= problem.k:
            start, _ = starting_sites(problem, "k-means++", rng)
    result = yield from opening(problem, start)
    result = yield from improve(result, [found.solution])
    return (yield from run_yielding(result.steps[-1], renumber(result)))


def _count_by_count(problem: Problem, guess: Clustering, rng: np.random.Generator, search: Search) -> Fit:
    """Search at the counts around that of an easier problem.

    Under limits on size a search is slow, so split rows rank the counts first, and only promising ones are searched.
    """
    best = guess
    if problem.limits is not None:
        with closing(_for_count(problem.with_k(problem.k), rng, search)) as feasible:
            best = Clustering.of(problem, next(feasible).solution(problem))
    yield best.steps[-1]
    easier = _easier(guess, rng)
    rough = yield from run_yielding(best.steps[-1], _on_places(easier, _first_guess(easier, rng), rng))
    if problem.limits is None:
        placed = Clustering.at(problem, rough.solution.sites)
        if placed.k >= limits.MAX_K:
            return placed
        best = yield from run_yielding(best.steps[-1], _with_lead_in(placed, rng))

    def searched_cost(k: int) -> Generator[Step, None, float]:
        nonlocal best
        found = yield from run_yielding(best.steps[-1], _if_feasible(problem.with_k(k), rng, search))
        if found is not None and (found.cost, found.k) <= (best.cost, best.k):
            best = found
        return np.inf if found is None else found.cost

    def relaxed_cost(k: int) -> Generator[Step, None, float]:
        return run_yielding(best.steps[-1], _relaxed_cost(problem.with_k(k), rng))

    if problem.limits is None or can_enumerate(problem):
        yield from _walk(problem, rough.k, searched_cost)
        return best
    estimates = yield from _walk(problem, rough.k, relaxed_cost)
    for k in sorted(estimates, key=estimates.__getitem__):
        if estimates[k] < best.cost:
            yield from searched_cost(k)
    return best


def _walk(
    problem: Problem, first: int, cost_at: Callable[[int], Generator[Step, None, float]]
) -> Generator[Step, None, dict[int, float]]:
    """Return the costs at a first count, and at higher and at lower ones for as long as they fall."""
    fewest, most = (problem.fixed_count + new for new in problem.new_site_counts)
    feasible = fewest if problem.limits is None else problem.k
    most = max(feasible, min(most, _most_sites(problem)))
    first = int(np.clip(first, feasible, most))
    stride = max(1, int(_STRIDE * first))
    patience = np.inf if can_enumerate(problem) else 2 if len(problem.X) <= _FEW_ROWS else 1
    costs: dict[int, float] = {}
    for counts in (range(first, most + 1, stride), range(first - stride, fewest - 1, -stride)):
        least_cost = costs.get(first, np.inf)
        failures = 0
        for k in counts:
            opening_total = problem.least_opening_cost * (k - problem.fixed_count)
            if failures >= patience or opening_total > least_cost:
                break
            costs[k] = yield from cost_at(k)
            failures = 0 if costs[k] < least_cost or least_cost == np.inf else failures + 1
            least_cost = min(least_cost, costs[k])
    return costs


def _relaxed_cost(problem: Problem, rng: np.random.Generator) -> Work[float]:
    """Estimate the least cost of exactly k sites under limits on size, from below; inf if there is no way."""
    if is_ruled_out(problem):
        return np.inf
    added = 0.0
    if not problem.opening_costs_vary:
        added = problem.least_opening_cost * (problem.k - problem.fixed_count)
        problem = problem.without_opening_costs()
    sites = None
    with suppress(NoRoutes):
        sites, _ = starting_sites(problem, "k-means++", rng)
    try:
        start = capacitated_search.first_solution(problem, sites, rng)
    except NoFit:
        return np.inf
    return added + (yield from capacitated_search.relaxed_cost(problem, start, rng))


def _easier(guess: Clustering, rng: np.random.Generator) -> Problem:
    """Return the problem of this clustering with its sites on places: if they are free, on a sample of the rows."""
    problem = guess.problem.without_weightless_rows()
    if problem.is_discrete:
        return problem
    size = max(_STAND_INS, _STAND_INS_PER_SITE * guess.k)
    if len(problem.X) > 2 * size:
        terms = problem.seeding_odds(problem.assign(guess.solution.sites).squared)
        odds = problem.weights / problem.total_weight + terms / (terms.sum() or 1)
        rows, times = np.unique(draw(odds, size, rng), return_counts=True)
        weights = problem.weights[rows] * times * odds.sum() / (size * odds[rows])
        problem = replace(problem.subset(rows), sample_weight=weights)
    return replace(problem, on_rows=True)


def _if_feasible(
    problem: Problem, rng: np.random.Generator, search: Search
) -> Generator[Step, None, Clustering | None]:
    """Search for exactly k sites, or return None if so many cannot keep the limits on size."""
    if problem.limits is not None and is_ruled_out(problem):
        return None
    try:
        return (yield from _for_count(problem, rng, search))
    except NoFit:
        return None
