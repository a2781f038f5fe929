"""The search for k-center. Large data is searched on its worst-served rows, again and again."""

from collections.abc import Iterator

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem import globe
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution, members
from explorer_core.solvers import tuning, work_units
from explorer_core.solvers.lloyd import filled
from explorer_core.solvers.search.flat_problem import FlatProblem
from explorer_core.solvers.search.kcenter_exact import narrowing
from explorer_core.solvers.search.kcenter_local import tighten_free, tighten_rows

_SHORTLIST = 5_000  # the most rows that may become sites: each keeps a distance to each witness
_EXACT = 8  # the largest k for which an exact search has a chance in the time
_WIDEST_ANGLE = 1.5  # radians: at a right angle a ball's centre is the globe's, and points to no site


def samples(problem: Problem) -> bool:
    return _sample_size(problem) < len(problem.X)


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Array | Solution | None]:
    return _on_samples(problem, start, rng) if samples(problem) else _on_all_rows(problem, start, rng)


def _sample_size(problem: Problem) -> int:
    return tuning.min_max_rows(len(problem.X), problem.k, work_units.assignment(problem.X, problem.k))


def _on_all_rows(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Array | None]:
    shortlisted = min(len(problem.X), _SHORTLIST) if problem.on_rows else None
    budget = tuning.min_max_budget(problem.k, shortlisted, work_units.assignment(problem.X, problem.k))
    yield from _tightening(problem, _shortlist(problem, start, rng), start.sites, budget, rng)


def _on_samples(problem: Problem, now: Solution, rng: np.random.Generator) -> Iterator[Solution | None]:
    """Search in turns, each adding every cluster's worst-served rows to a sample and covering that tighter."""
    X = problem.X
    k = problem.k
    size = _sample_size(problem)
    budget = tuning.min_max_turn(len(X), k, work_units.assignment(X[:size], k))
    rows: Ints = rng.integers(len(X), size=size // 2)
    for _ in range(tuning.min_max_turns(budget + 2 * work_units.assignment(X, k))):
        rows = np.union1d(rows, _lowest_of_each(now.labels, -now.squared, size // (2 * k), k))
        best = None
        for sites in _tightening(problem.subset(rows), _shortlist(problem, now, rng), now.sites, budget, rng):
            if sites is not None:
                best = sites
            yield None
        if best is None:
            return
        now = yield from filled(problem, best)
        yield now


def _shortlist(problem: Problem, now: Solution, rng: np.random.Generator) -> Array | None:
    """The rows that may become sites, or None for free sites. Of many: some near the sites, and some from all over."""
    X = problem.X
    if not problem.on_rows:
        return None
    if len(X) <= _SHORTLIST:
        return X
    near = _lowest_of_each(now.labels, now.squared, max(1, _SHORTLIST // (4 * problem.k)), problem.k)
    return X[np.union1d(rng.integers(len(X), size=_SHORTLIST // 2), near)]


def _tightening(
    problem: Problem, shortlist: Array | None, sites: Array, budget: float, rng: np.random.Generator
) -> Iterator[Array | None]:
    """Yield ever better sites: rows of `shortlist`, or free ones if that is None."""
    flattening = FlatProblem.of(problem, sites)
    if shortlist is None:
        yield from _local_then_exact(flattening, sites, budget, rng)
        return
    shortlist = np.concatenate([sites, shortlist])
    for chosen in tighten_rows(flattening.flat_problem(), flattening.apply(shortlist), budget, rng):
        yield None if chosen is None else shortlist[chosen]


def _local_then_exact(
    flattening: FlatProblem, sites: Array, budget: float, rng: np.random.Generator
) -> Iterator[Array | None]:
    """Search locally, and then for few sites exactly, to close the margin that the local search leaves."""
    flat = flattening.flat_problem()
    caps = flattening.caps()
    found = flattening.apply(sites)
    if flattening.problem.metric.is_curved:
        found, caps = _as_balls(flattening, sites, caps)
    for better in tighten_free(flat, caps, found, budget, rng):
        if better is not None:
            found = better
        yield None if better is None else flattening.undo(better)
    if flat.k > _EXACT:
        return
    if caps is None and flattening.problem.metric.is_euclidean:
        for better in _exactly(flat, found, budget / 2):
            yield None if better is None else flattening.undo(better)
    else:
        yield from _exactly(flattening.problem, flattening.undo(found), budget / 2)


def _as_balls(flattening: FlatProblem, sites: Array, caps: Array | None) -> tuple[Array, Array | None]:
    """The new sites and the caps for a search among balls in three dimensions, which is that on the globe.

    The places within an angle t of a site are those in a ball of radius sin t, whose centre lies under it at cos t.
    """
    centre, radius = flattening.sphere
    angle = min(flattening.problem.cost(sites) / globe.RADIUS, _WIDEST_ANGLE)
    centres = centre + np.cos(angle) * (flattening.apply(sites) - centre)
    if caps is None:
        return centres, None
    chords = np.minimum(caps, 2 * radius**2)  # squared, up to that of a right angle
    return centres, chords * (1 - chords / (4 * radius**2))


def _exactly(problem: Problem, sites: Array, budget: float) -> Iterator[Array | None]:
    spent = 0.0
    for cover in narrowing(problem, sites, gap=0, gaps=()):
        improved = cover.sites is not sites
        sites = cover.sites
        spent += work_units.exact_cover_step(problem.k, improved)
        yield sites if improved else None
        if spent > budget:
            return


def _lowest_of_each(labels: Ints, scores: Array, size: int, k: int) -> Ints:
    """The `size` rows of each cluster with the lowest scores."""
    clusters = [rows for rows in members(labels, k) if len(rows)]
    return np.concatenate([rows[scores[rows].argpartition(min(size, len(rows) - 1))[:size]] for rows in clusters])
