"""Seeding: the starting sites, by k-means++, farthest first, at random, or as the user gives them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.phrases import count
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.problem import Problem
from explorer_core.solvers import discrete_lloyd, tuning

STARTS = ("k-means++", "farthest", "random")
TOO_CLOSE = "The points are too close together to tell apart: multiply them by a large number."


def starting_sites(problem: Problem, init: Any, rng: np.random.Generator) -> tuple[Array, bool]:
    """The sites (k, d) that `init` names or gives, and whether they were chosen from a sample of the rows."""
    problem = problem.without_limits().without_opening_costs()
    if not isinstance(init, str):
        return _given(problem, init), False
    if init not in STARTS:
        raise InputError(f"init must be k sites or one of {', '.join(STARTS)}, not {init!r}.")
    if discrete_lloyd.applies(problem):
        return discrete_lloyd.seeded(problem, init, rng), False
    problem = problem.without_weightless_rows()
    n, d = problem.X.shape
    size = tuning.seeding_rows(d, problem.k)
    if n <= size:
        return seed_sites(problem, init, rng), False
    rows = np.union1d(rng.integers(n, size=size), distinct_rows(problem.X, problem.k))
    return seed_sites(problem.subset(rows), init, rng), True


def seed_sites(problem: Problem, start: str, rng: np.random.Generator) -> Array:
    """Pick k sites (k, d) by one of STARTS, after the fixed ones or else a row drawn by its weight."""
    problem = problem.without_weightless_rows()
    sites = problem.X[[_any_row(problem, rng)]] if problem.fixed is None else problem.fixed
    if start == "k-means++":
        return kmeans_plus_plus(problem, sites, rng)
    squared = problem.assign(sites).squared
    rows = farthest_first(problem, [], squared) if start == "farthest" else _at_random(problem, squared, rng)
    chosen = list(sites)
    for row, apart in islice(rows, problem.k - len(sites)):
        if not apart:
            raise InputError(TOO_CLOSE)
        chosen.append(problem.X[row])
    return np.array(chosen)


def kmeans_plus_plus(problem: Problem, sites: Array, rng: np.random.Generator, trials: int = 1) -> Array:
    """Add rows to these sites until there are k, each drawn in proportion to its cost (Arthur and Vassilvitskii).

    With several `trials` it is the greedy form: the best of that many draws is taken.
    """
    squared = problem.assign(sites).squared
    chosen = list(sites)
    while len(chosen) < problem.k:
        terms = problem.seeding_odds(squared)
        if not terms.any():
            raise InputError(TOO_CLOSE)
        options = problem.X[draw(terms, trials, rng)]
        after = np.minimum(squared, problem.squared_to_each(options))
        best = problem.seeding_odds(after).sum(axis=1).argmin() if trials > 1 else 0
        chosen.append(options[best])
        squared = after[best]
    return np.array(chosen)


def farthest_first(problem: Problem, taken: Sequence[int], caps: Array | None = None) -> Iterator[tuple[int, float]]:
    """Yield without end the row farthest from those taken, and its squared distance from them (Gonzalez).

    No row comes twice until all have come. `caps` (n,) are the rows' squared distances to any other sites.
    """
    X = problem.X
    squared = np.full(len(X), np.inf) if caps is None else caps.copy()
    newest = list(taken)
    while True:
        np.minimum(squared, problem.squared_to_each(X[newest]).min(axis=0, initial=np.inf), out=squared)
        squared[newest] = -1
        row = int(squared.argmax())
        yield row, max(float(squared[row]), 0.0)
        newest = [row]


def draw(odds: Array | np.ndarray, size: int, rng: np.random.Generator) -> Ints:
    """Return `size` positions, each drawn in proportion to `odds`."""
    running = odds.cumsum(dtype=np.float64)
    return np.minimum(running.searchsorted(rng.random(size) * running[-1], side="right"), len(odds) - 1)


def _at_random(problem: Problem, squared: Array, rng: np.random.Generator) -> Iterator[tuple[int, float]]:
    """Yield rows drawn by weight from those at no site yet, each with its squared distance from the sites."""
    while True:
        row = int(draw(np.where(squared > 0, problem.weights, 0), 1, rng)[0])
        yield row, float(squared[row])
        squared = np.minimum(squared, problem.squared_to(problem.X[row]))


def _any_row(problem: Problem, rng: np.random.Generator) -> int:
    if problem.sample_weight is None:
        return int(rng.integers(len(problem.X)))
    return int(draw(problem.sample_weight, 1, rng)[0])


def _given(problem: Problem, init: Any) -> Array:
    """Validate a user's starting sites: all k, or only the new ones."""
    if not problem.metric.has_coordinates:
        return discrete_lloyd.given_columns(problem, init)
    sites = problem.metric.validate(init, "init")
    d = problem.X.shape[1]
    if problem.fixed is not None and sites.shape == (problem.k - problem.fixed_count, d):
        sites = problem.with_fixed_sites(sites)
    if sites.shape != (problem.k, d):
        given = f"{count(len(sites), 'site')} of {count(sites.shape[1], 'column')}"
        raise InputError(f"init must be {count(problem.k, 'site')} of {count(d, 'column')}, not {given}.")
    if problem.fixed is not None and not np.array_equal(sites[: problem.fixed_count], problem.fixed):
        raise InputError("init must begin with the fixed sites, or hold only the new ones.")
    sites = problem.nearest_allowed(sites.copy())
    return discrete_lloyd.spread(problem, sites) if discrete_lloyd.applies(problem) else sites
