"""Seeding and the steps of Lloyd's loop for sites that must stand on candidates, rows or a table's columns.

No two sites share a place. A site may be left with no rows, where no place would serve any of them better.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from explorer_core.arrays import Array, Ints
from explorer_core.checker.set_cover import set_cover
from explorer_core.errors import InputError
from explorer_core.phrases import count, rows_named
from explorer_core.problem.argument_checks import as_points
from explorer_core.problem.cost_table import sites_at, squared_to_places, work_per_cost
from explorer_core.problem.euclidean import rows_at
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution, cluster_totals
from explorer_core.problem.trimming import OUTLIER
from explorer_core.runtime.resumable import Meter, Work, finish

_BLOCK = 2**17  # distances held at once
_MOST_TRIED = 2**21  # distances, for one cluster's best place among points
_FEWEST_TRIED = 24  # places, however large the cluster
_NEW_WITNESSES = 20  # rows without a route that join a search for routes at once


class NoRoutes(InputError):
    """The error when no k columns of a table of distances give every row a route."""


def applies(problem: Problem) -> bool:
    """Whether only distances may be used. On rows in Euclidean space, with no fixed site, geometry is quicker."""
    by_geometry = problem.on_rows and problem.metric.is_euclidean and problem.fixed is None and problem.radius is None
    return problem.is_discrete and not by_geometry


def seeded(problem: Problem, start: str, rng: np.random.Generator) -> Array:
    """Pick k sites that give every row a route: rows as for free sites, moved to their nearest places."""
    sites = sites_at(problem, np.empty(0, dtype=np.intp))
    squared = problem.assign(sites).squared if len(sites) else np.full(len(problem.X), np.inf)
    vacant = _vacant(problem, sites)
    chosen = []
    for _ in range(problem.k - len(sites)):
        if start == "random":
            place = rng.choice(np.flatnonzero(vacant))
        else:
            place = _nearest_vacant(problem, _next_row(problem, squared, start, rng), vacant)
        chosen.append(place)
        vacant &= _vacant(problem, problem.places[[place]])
        squared = np.minimum(squared, problem.squared_to(problem.places[place]))
    if np.isinf(problem.total(squared)):
        return _with_enough_routes(problem) if problem.outliers else _with_routes(problem)
    return sites_at(problem, np.array(chosen, dtype=np.intp))


def given_columns(problem: Problem, init: Any) -> Array:
    """The start (k, 1) that `init` gives for a table: column numbers, with or without the fixed ones."""
    columns = as_points(init, "init").ravel()
    new = columns if problem.fixed is None else columns[~np.isin(columns, problem.fixed)]
    different = len(np.unique(new)) == len(new) == problem.k - problem.fixed_count
    if not different or not np.isin(new, problem.places).all():
        last = len(problem.places) - 1
        raise InputError(
            f"init must be {count(problem.k, 'different column number')} from 0 to {last:,}, with any fixed."
        )
    sites = sites_at(problem, new.astype(np.intp))
    if problem.radius is None and not problem.outlier_budget.fits(stranded := _stranded(problem, sites)):
        raise InputError(f"There is no route to any site of init from {rows_named(stranded)}.")
    return sites


def spread(problem: Problem, sites: Array) -> Array:
    """Move each site that shares a place with an earlier one to the vacant place nearest to it."""
    firsts = np.unique(sites + 0.0, axis=0, return_index=True)[1]
    doubled = np.setdiff1d(np.arange(problem.fixed_count, len(sites)), firsts)
    sites = sites.copy()
    for j in doubled:
        vacant = np.flatnonzero(_vacant(problem, sites))
        if problem.metric.has_coordinates:
            vacant = vacant[problem.among_places.squared_to(sites[j])[vacant].argsort()]
        sites[j] = problem.places[vacant[0]]
    return sites


def filled(problem: Problem, sites: Array) -> Work[Solution]:
    """The solution of these sites, after each new one with no rows has gone to serve the dearest row, if it can."""
    if problem.opening_costs_vary:  # a site with no rows may stand where it does because that is cheap
        return (yield from problem.assigning(sites))
    solution = yield from problem.assigning(spread(problem, sites))
    loads = cluster_totals(solution.labels, len(sites), problem.weights)
    for j in np.flatnonzero(loads[problem.fixed_count :] == 0) + problem.fixed_count:
        row = int(np.where(solution.labels == OUTLIER, 0, problem.terms(solution.squared)).argmax())
        offered = squared_to_places(problem, np.array([row]))[0]
        place = problem.places[offered.argmin()]
        if offered.min() < solution.squared[row] and not (solution.sites == place).all(axis=1).any():
            moved = solution.sites.copy()
            moved[j] = place
            solution = yield from problem.assigning(moved)
    return solution


def best_place(problem: Problem, cluster: Problem, sites: Array, j: int, meter: Meter) -> Work[Array]:
    """The place (d,) that serves the cluster of site j at the least cost, of those where no other site stands."""
    tried = _worth_trying(problem, cluster, sites[j])
    options = problem.places[tried]
    totals = np.empty(len(options))
    size = max(4, _BLOCK // len(cluster.X))
    for start in range(0, len(options), size):
        terms = cluster.terms(cluster.squared_to_each(options[start : start + size]))
        totals[start : start + size] = terms.sum(axis=1) if problem.objective.combine == "sum" else terms.max(axis=1)
        if meter.spend(2 * terms.size * work_per_cost(problem)):
            yield
    for place in options[(totals + problem.site_choice.costs[tried]).argsort(kind="stable")]:
        here = (sites == place).all(axis=1)
        if here[j] or not here.any():
            return place
    return sites[j]


def _worth_trying(problem: Problem, cluster: Problem, site: Array) -> Ints:
    """The places that might serve a cluster better than its site. If they are too many, ever fewer of the further.

    Between points, the triangle inequality keeps a better place within twice the rows' mean distance from the site.
    """
    if not problem.metric.has_coordinates:
        return np.arange(len(problem.places))
    total_weight = cluster.weights.sum() if problem.objective.combine == "sum" else 1.0
    mean = (cluster.total(cluster.squared_to(site)) / total_weight) ** (1 / problem.objective.power)
    away = problem.among_places.squared_to(site)
    near = np.flatnonzero(away <= (2 * mean) ** 2)
    most = max(_FEWEST_TRIED, _MOST_TRIED // len(cluster.X))
    if len(near) <= most:
        return near
    ranks = np.union1d(np.arange(most // 2), np.geomspace(most // 2, len(near) - 1, most // 2).astype(int))
    return near[away[near].argsort()[ranks]]


def _next_row(problem: Problem, squared: Array, start: str, rng: np.random.Generator) -> int:
    """The farthest row, or one drawn in proportion to its cost. Those with no route yet come first."""
    odds = problem.seeding_odds(squared)
    if np.isinf(odds).any() or not odds.any():
        odds = np.where(odds == odds.max(), problem.weights, 0)
    elif start == "farthest":
        return int(np.where(problem.weights > 0, squared, -1).argmax())
    return int(rng.choice(len(odds), p=odds / odds.sum()))


def _vacant(problem: Problem, sites: Array) -> NDArray[np.bool_]:
    """Whether each place is free of these sites, (m,)."""
    vacant = np.ones(len(problem.places), dtype=bool)
    for site in sites:
        vacant[rows_at(problem.places, site)] = False
    return vacant


def _nearest_vacant(problem: Problem, row: int, vacant: NDArray[np.bool_]) -> int:
    places = np.flatnonzero(vacant)
    return int(places[squared_to_places(problem, np.array([row]))[0, places].argmin()])


def _stranded(problem: Problem, sites: Array | None) -> Ints:
    """The rows of a table that count, and have no route to any of these sites."""
    columns = np.arange(0) if sites is None else sites[:, 0].astype(np.intp)
    return np.flatnonzero(np.isinf(problem.X[:, columns]).all(axis=1) & (problem.weights > 0))


def sites_for_routes(problem: Problem) -> int:
    """Return a k at which seeding surely gives every row a route, and needs no exact set cover to do so."""
    if not problem.metric.may_lack_routes:
        return problem.fixed_count
    routes = np.isfinite(problem.X[_stranded(problem, problem.fixed)])
    return problem.fixed_count + len(_greedy_cover(routes[routes.any(axis=1)].T))  # the others can only be outliers


def _with_routes(problem: Problem) -> Array:
    """Find k columns of a table with a route from every row: greedily, or else by an exact set cover."""
    wanted = problem.k - problem.fixed_count
    routes = np.isfinite(problem.X[_stranded(problem, problem.fixed)]).T
    greedy = _greedy_cover(routes)
    columns = greedy if len(greedy) <= wanted else finish(_exact_cover(routes, wanted))
    if columns is None:
        existing = " with the fixed ones" if problem.fixed is not None else ""
        enough = problem.fixed_count + len(greedy)
        raise NoRoutes(
            f"With k = {problem.k:,}, no choice of sites gives every row a route. {enough:,} would{existing}."
        )
    return spread(problem, sites_at(problem, np.resize(columns, wanted)))


def _with_enough_routes(problem: Problem) -> Array:
    """Find k columns of a table that leave only outliers without a route: greedily, or else by an integer programme."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    wanted = problem.k - problem.fixed_count
    budget = problem.outlier_budget
    rows = _stranded(problem, problem.fixed)
    routes = np.isfinite(problem.X[rows])
    n, m = routes.shape
    sizes = np.ones(n) if budget.sizes is None else budget.sizes[rows]
    columns = np.zeros(wanted, dtype=np.intp)
    left = sizes.copy()
    for j in range(wanted):
        columns[j] = (left @ routes).argmax()
        left[routes[:, columns[j]]] = 0
    if left.sum() > budget.total and wanted:
        # The variables are whether each column is a site, and then whether each row is left without a route.
        served = LinearConstraint(sparse.hstack([sparse.csr_array(routes), sparse.eye_array(n)]), lb=1)
        counted = LinearConstraint(np.arange(m + n) < m, wanted, wanted)
        few = LinearConstraint(np.append(np.zeros(m), sizes / sizes.mean()), ub=budget.total / sizes.mean())
        found = milp(np.zeros(m + n), constraints=[served, counted, few], integrality=1, bounds=Bounds(0, 1))
        if found.success:
            columns = np.flatnonzero(found.x[:m] > 0.5)
    sites = spread(problem, sites_at(problem, columns))
    if not budget.fits(_stranded(problem, sites)):
        raise NoRoutes(
            f"With k = {problem.k:,}, every choice of sites leaves more rows without a route than may be set aside. "
            "Raise k or the outliers."
        )
    return sites


def _greedy_cover(sets: NDArray[np.bool_]) -> Ints:
    chosen = []
    sizes = sets.sum(axis=1)
    left = np.ones(sets.shape[1], dtype=bool)
    while left.any():
        chosen.append(sizes.argmax())
        gained = left & sets[chosen[-1]]
        sizes -= sets[:, gained].sum(axis=1)
        left &= ~gained
    return np.array(chosen, dtype=np.intp)


def _exact_cover(sets: NDArray[np.bool_], k: int) -> Work[Ints | None]:
    """Solve `set_cover` for many items on a few, adding the rarest of those that each cover misses."""
    rarest_first = sets.sum(axis=0).argsort(kind="stable")
    witnesses = rarest_first[:_NEW_WITNESSES]
    while (chosen := (yield from set_cover(sets[:, witnesses], k))) is not None:
        missed = rarest_first[~sets[chosen][:, rarest_first].any(axis=0)]
        if not len(missed):
            break
        witnesses = np.append(witnesses, missed[:_NEW_WITNESSES])
    return chosen
