"""k-center local search: move sites until a few witness rows are covered more tightly than before.

A witness that stays uncovered gains weight, until covering it is worth uncovering others. Whenever all the witnesses
are covered, each cluster's farthest row joins them.
"""

from collections.abc import Generator

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers import work_units
from explorer_core.solvers.search.flat_problem import capped

# On rows.
_OPTIONS = 128  # rows compared in one swap
_BOLD = 0.02  # the first aims are this share under the best squared radius
_CAUTIOUS = 1e-9  # and after a third of the budget this share, so as not to skip the optimum
_SWAP_ATTEMPTS = 20  # the budget holds at least so many attempts to cover the witnesses
_TABU = 1e9  # outweighs all the witnesses

# Free sites.
_WIDEST_MARGIN = 0.08  # the first aim is this share under the best radius
_FINEST_MARGIN = 0.004  # a finer aim is left to the exact search
_BOLD_MARGIN = _WIDEST_MARGIN / 3  # an aim with a wider margin is bold
_PULL_ATTEMPTS = 8  # the budget holds at least so many attempts to cover the witnesses
_PULLED = 4  # an uncovered witness's nearest sites, of which one may come to it


def worst_served(solution: Solution, beyond: float) -> Ints:
    """Each cluster's farthest row, if its squared distance is at least `beyond`. The farthest come first."""
    labels = solution.labels
    squared = solution.squared
    rows = np.flatnonzero(squared >= beyond)
    worst = np.zeros(labels.max() + 1)
    np.maximum.at(worst, labels[rows], squared[rows])
    rows = rows[squared[rows] == worst[labels[rows]]]
    rows = rows[np.unique(labels[rows], return_index=True)[1]]
    return rows[np.argsort(-squared[rows], kind="stable")]


def tighten_rows(
    problem: Problem, shortlist: Array, budget: float, rng: np.random.Generator
) -> Generator[Ints | None, None, Ints]:
    """Yield ever better rows of `shortlist` (m, d) as new sites, from its first ones. Radii are squared here."""
    meter = Meter()
    chosen = np.arange(problem.k - problem.fixed_count)
    fixed = shortlist[:0] if problem.fixed is None else problem.fixed
    now = problem.assign(np.concatenate([fixed, shortlist[chosen]]))
    coordinates = problem.X[:, : shortlist.shape[1]]  # a look-up in a table is as quick as a distance in one column
    floor = 0.0  # some witness is no nearer to any row of the shortlist
    best = chosen.copy()
    best_radius = now.squared.max()
    spent_at_gain = 0.0
    witnesses: Ints = np.empty(0, dtype=np.intp)
    weights = np.empty(0, dtype=np.float32)
    D = np.empty((len(shortlist), 0))  # from each row to each witness, with room for more
    aim = np.inf
    while best_radius > floor and meter.spent < min(budget, budget / 2 + 2 * spent_at_gain):
        known = len(witnesses)
        if aim >= best_radius or not len(new := np.setdiff1d(worst_served(now, aim), witnesses)):
            aim = best_radius * (1 - max(_CAUTIOUS, _BOLD * (1 - 3 * meter.spent / budget)))
            aim = max(aim, np.nextafter(floor, np.inf))
            new = np.setdiff1d(worst_served(now, aim), witnesses)
            misses = D[:, :known] >= aim
            meter.spend(misses.size / 2)
        witnesses = np.append(witnesses, new)
        weights = np.append(weights, np.ones(len(new), dtype=np.float32))
        if len(witnesses) > D.shape[1]:
            D = np.hstack([D, np.empty((len(shortlist), len(witnesses)))])
        if len(new):
            joining = problem.subset(new)
            caps = joining.squared_to_each(fixed).min(axis=0, initial=np.inf)
            D[:, known : len(witnesses)] = np.minimum(joining.squared_to_each(shortlist), caps)
            floor = max(floor, D[:, known : len(witnesses)].min(axis=0).max())
        misses = np.hstack([misses, D[:, known : len(witnesses)] >= aim])
        meter.spend(
            work_units.assignment(coordinates, problem.k) + work_units.assignment(shortlist, len(new)) + misses.size / 8
        )
        covered = yield from _cover_by_swaps(misses, weights, chosen, meter, meter.spent + budget / _SWAP_ATTEMPTS, rng)
        now = problem.assign(np.concatenate([fixed, shortlist[chosen]]))
        if now.squared.max() < best_radius:
            best = chosen.copy()
            best_radius = now.squared.max()
            spent_at_gain = meter.spent
            yield best
        if not covered:
            aim = np.inf
    return best


def _cover_by_swaps(
    misses: np.ndarray, weights: Array, chosen: Ints, meter: Meter, limit: float, rng: np.random.Generator
) -> Work[bool]:
    """Whether swaps come to cover the witnesses. Changes `chosen` (k,) and `weights` (w,).

    `misses` (m, w) says which rows are too far from which witnesses.
    """
    moved_site = -1
    vacated_row = -1
    while meter.spent < limit:
        held = ~misses[chosen]
        counts = held.sum(axis=0, dtype=np.int16)
        uncovered = (counts == 0).nonzero()[0]
        if not len(uncovered):
            return True
        weights[uncovered] += 1
        options = (~misses[:, _any_of(uncovered, rng)]).nonzero()[0]
        if not len(options):
            break
        rng.shuffle(options)  # ties are common
        options = options[:_OPTIONS]
        at_stake = (held == counts) * weights  # witnesses that no other site covers
        missed = misses[options].astype(np.float32) @ at_stake.T
        if moved_site >= 0:  # never undo the last swap at once
            missed[:, moved_site] += _TABU
            missed[options == vacated_row] += _TABU
        option, moved_site = divmod(int(missed.argmin()), len(chosen))
        vacated_row = chosen[moved_site]
        chosen[moved_site] = options[option]
        if meter.spend(work_units.cover_swap(len(options), len(weights), len(chosen))):
            yield
    return False


def tighten_free(
    problem: Problem, caps: Array | None, sites: Array, budget: float, rng: np.random.Generator
) -> Generator[Array | None, None, Array]:
    """Yield ever better free sites (k, d). Each aim is a margin under the best radius so far.

    `caps` (n,) are the rows' squared distances to other sites, which stay where they are.
    """
    meter = Meter()
    margin = _WIDEST_MARGIN
    now = capped(problem.assign(sites), caps)
    best = sites
    best_radius = np.sqrt(now.squared.max())
    sites = sites.copy()
    witnesses: Ints = np.empty(0, dtype=np.intp)
    weights = np.empty(0)
    while best_radius > 0 and meter.spent < budget and margin > _FINEST_MARGIN:
        radius = best_radius * (1 - margin)
        if caps is not None:
            unserved = caps[witnesses] >= radius**2
            witnesses = witnesses[unserved]
            weights = weights[unserved]
        new = np.setdiff1d(worst_served(now, radius**2), witnesses)
        witnesses = np.append(witnesses, new)
        weights = np.append(weights, np.ones(len(new)))
        limit = min(budget, meter.spent + budget / _PULL_ATTEMPTS)
        covered = yield from _cover_by_descent(problem.X[witnesses], weights, sites, radius, margin, meter, limit, rng)
        if not covered:
            # A bold aim that fails has still spread the sites evenly, so the next one goes on from there.
            if margin <= _BOLD_MARGIN:
                sites = best.copy()
            margin /= 2
            weights[:] = 1
        now = capped(problem.assign(sites), caps)
        meter.spend(work_units.assignment(problem.X, problem.k) + 1e5)
        if np.sqrt(now.squared.max()) < best_radius:
            best = sites.copy()
            best_radius = np.sqrt(now.squared.max())
            yield best
    return best


def _cover_by_descent(
    points: Array,
    weights: Array,
    sites: Array,
    radius: float,
    margin: float,
    meter: Meter,
    limit: float,
    rng: np.random.Generator,
) -> Work[bool]:
    """Whether k balls of `radius` come to cover the points (w, d). Changes `sites` (k, d) and `weights` (w,).

    A site is pulled just far enough to cover one point, or is sent to such a place beside another site.
    """
    k = len(sites)
    excess = np.maximum(cdist(sites, points) - radius, 0)
    while meter.spent < limit:
        first = excess.min(axis=0)
        uncovered = first.nonzero()[0]
        if not len(uncovered):
            return True
        weights[uncovered] += 1
        point = _any_of(uncovered, rng)
        near = excess[:, point].argsort()[:_PULLED]
        shares = radius * (1 - margin * rng.random()) / (excess[near, point] + radius)
        # The last option is the point itself.
        options = points[point] + np.append(shares, 0)[:, None] * (sites[np.append(near, 0)] - points[point])
        offered = np.maximum(cdist(options, points) - radius, 0)
        second = np.partition(excess, 1, axis=0)[1] if k > 1 else np.inf
        kept = np.minimum(offered, first)
        # The weighted excess over the radius, for each option in place of each site.
        totals = ((np.minimum(offered, second) - kept) * weights) @ (excess == first).T + (kept @ weights)[:, None]
        option, site = divmod(int(totals.argmin()), k)
        sites[site] = options[option]
        excess[site] = offered[option]
        if meter.spend(work_units.cover_pull(points, k)):
            yield
    return False


def _any_of(positions: Ints, rng: np.random.Generator) -> int:
    """Draw one of the positions, several times quicker than `rng.choice`."""
    return positions[int(rng.random() * len(positions))]
