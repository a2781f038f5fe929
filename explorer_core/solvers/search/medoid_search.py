"""The search for k-medoids and other sums of costs with sites on rows, with no n × n matrix.

A search for free sites gives the start. Then a sweep prices every row as a site, a block at a time. The most promising
rows form a shortlist whose costs are kept, and on it the sites are disturbed and swapped back to rest, many times.
"""

from collections.abc import Generator, Iterator
from math import ceil

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers import tuning, work_units
from explorer_core.solvers.search import coreset
from explorer_core.solvers.search.descent import descend
from explorer_core.solvers.search.flat_problem import FlatProblem
from explorer_core.solvers.search.point_set import PointSet
from explorer_core.solvers.search.relocation import relocating
from explorer_core.solvers.search.swaps import Service, block_rows, swapping

_USUAL_COSTS = 2**20  # kept for a shortlist: few enough to swap through quickly
_MOST_COSTS = 2**25  # the limit on its memory
_ROWS_PER_SITE = 12  # on a shortlist, if that limit allows
_DENSE = 0.01  # the share of the cost that keeping to rows adds, under which free sites are a good guide
_DENSE_SHARE = 0.8  # of the budget goes to free sites where they are
_SPARSE_SHARE = 0.1  # and where they are not
_ROUGH_TOLERANCE = 1e-4  # of the descent that tells the two apart, and...
_ROUGH_PASSES = 20  # ...the most passes that it makes
_NEAR_SHARE = 0.1  # of the budget goes to swaps among the rows near free sites, where those are a good guide
_EVALUATION_POINTS = 200  # a site, in the sample by which a sweep prices the rows...
_FEWEST_EVALUATION_POINTS = 1_600  # ...and so many however few the sites
_MOST_DISTURBED = 5  # sites moved at once
_ROUNDING = 1e-12  # a smaller gain is none


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Array | None]:
    coresets = coreset.Coresets(FlatProblem.of(problem, start.sites), start, rng)
    points, point_set = yield from coresets.draw(coreset.first_size(problem))
    budget = tuning.medoid_budget(len(points), problem.k, point_set.pass_work(problem.k))
    show_each_gain = not coreset.is_needed(problem)  # on large data, an assignment of all rows is too dear for that
    sites = start.sites
    for chosen in _improving(point_set, coresets.flattening.apply(sites), budget, rng):
        if chosen is not None:
            sites = points[chosen]
        yield sites if show_each_gain and chosen is not None else None
    yield sites


def _improving(point_set: PointSet, sites: Array, budget: float, rng: np.random.Generator) -> Iterator[Ints | None]:
    """Yield ever better rows (k,) of the point set, with None as a pause. `sites` (k, d) are rows to start from."""
    n = len(point_set.Y)
    limit = point_set.spent + budget
    chosen, dense = yield from _guided_by_free_sites(point_set, sites, budget, rng)
    yield chosen
    size = _shortlist_size(n, len(sites))
    if size == n:
        yield from _iterated_swaps(point_set, np.arange(n), chosen, budget / 2, rng)
        return
    nearest = yield from point_set.two_nearest(point_set.Y[chosen])
    near_the_sites = _best_of_each(nearest.labels, nearest.first, size)
    chosen = yield from _iterated_swaps(point_set, near_the_sites, chosen, budget * _NEAR_SHARE if dense else 0, rng)
    while point_set.spent < limit:
        replaced, changes = yield from _sweep(point_set, chosen, limit + tuning.MEDOID_OVERTIME, rng)
        shortlist = _best_of_each(replaced, changes, size)
        chosen = yield from _iterated_swaps(point_set, shortlist, chosen, tuning.MEDOID_TURN, rng)


def _guided_by_free_sites(
    point_set: PointSet, sites: Array, budget: float, rng: np.random.Generator
) -> Work[tuple[Ints, bool]]:
    """The rows nearest to good free sites, unless `sites` are better; and whether rows lie densely around sites."""
    rough = yield from descend(point_set, sites, _ROUGH_TOLERANCE, passes=_ROUGH_PASSES)
    dense = _total(point_set, _nearest_rows(point_set, rough.sites)) < rough.cost * (1 + _DENSE)
    share = _DENSE_SHARE if dense else _SPARSE_SHARE
    patience = tuning.guide_patience(len(sites))
    free = yield from run_yielding(None, relocating(point_set, rough.sites, budget * share, patience, rng))
    options = _nearest_rows(point_set, free), _nearest_rows(point_set, sites)
    return min(options, key=lambda rows: _total(point_set, rows)), dense


def _shortlist_size(n: int, k: int) -> int:
    wanted = min(_ROWS_PER_SITE * k, _MOST_COSTS // n)
    return min(n, max(_USUAL_COSTS // n, wanted, 2 * k))


def _sweep(point_set: PointSet, chosen: Ints, limit: float, rng: np.random.Generator) -> Work[tuple[Ints, Array]]:
    """Return for each row the site that it had best replace and what that adds to the cost of an evaluation sample."""
    n = len(point_set.Y)
    k = len(chosen)
    sampled = rng.permutation(n)[: max(_EVALUATION_POINTS * k, _FEWEST_EVALUATION_POINTS)]
    sample = point_set.subset(sampled)
    costs = _costs(sample, point_set.Y[chosen])
    if point_set.outliers is not None:
        point_set.price_outliers(_costs(point_set, point_set.Y[chosen]).min(axis=0))
    service = Service(costs, point_set.capped_terms(np.full_like(costs[0], np.inf), sampled).astype(costs.dtype))
    replaced = np.zeros(n, dtype=np.intp)
    least_changes = np.full(n, np.inf)
    blocks = ceil(n / block_rows(n, len(sample.Y), k))
    for rows in np.array_split(rng.permutation(n), blocks):
        changes = service.changes(_costs(sample, point_set.Y[rows]))
        replaced[rows] = changes.argmin(axis=1)
        least_changes[rows] = changes.min(axis=1)
        if point_set.spend(sample.pass_work(len(rows)) + work_units.sweep_pricing(changes.size, len(sample.Y))):
            yield
            if point_set.spent > limit:
                break
    return replaced, least_changes


def _iterated_swaps(
    point_set: PointSet, shortlist: Ints, chosen: Ints, budget: float, rng: np.random.Generator
) -> Generator[Ints | None, None, Ints]:
    """Swap to rest among the shortlisted rows; then move a few sites at random and do so again, within `budget`."""
    k = len(chosen)
    shortlist = rng.permutation(np.union1d(shortlist, chosen))
    D = _costs(point_set, point_set.Y[shortlist])
    limit = point_set.spent + budget
    best = start = (shortlist == chosen[:, None]).argmax(axis=1)  # positions on the shortlist
    best_cost = Service.of(D[best], None, point_set.outliers).cost
    failures = 0
    while failures < tuning.medoid_patience(k):
        found, cost = yield from _swap_to_rest(D, start, point_set, limit + tuning.MEDOID_OVERTIME, rng)
        failures += 1
        if cost < best_cost * (1 - _ROUNDING):
            best = found
            best_cost = cost
            failures = 0
            yield shortlist[best]
        if point_set.spent > limit:
            break
        disturbed = rng.integers(k, size=rng.integers(2, _MOST_DISTURBED + 1))
        start = best.copy()
        start[disturbed] = rng.integers(len(D), size=len(disturbed))
    return shortlist[best]


def _swap_to_rest(
    D: Array, chosen: Ints, point_set: PointSet, limit: float, rng: np.random.Generator
) -> Work[tuple[Ints, float]]:
    """The rows of D (m, n) that no swap improves and their cost, or those reached when the work passes `limit`."""
    m, n = D.shape
    k = len(chosen)
    pricing_work = work_units.swap_pricing(block_rows(m, n, k), n, k, D.itemsize)
    cost = np.inf
    for after, after_cost in swapping(D, chosen, int(rng.integers(m)), point_set.outliers):
        swapping_work = 0 if after is chosen else work_units.swap(n, k)
        chosen = after
        cost = after_cost
        if point_set.spend(pricing_work + swapping_work):
            yield
            if point_set.spent > limit:
                break
    return chosen, cost


def _best_of_each(groups: Ints, scores: Array, size: int) -> Ints:
    """Pick `size` positions with low scores, taken from each group in turn."""
    order = np.lexsort((scores, groups))
    sorted_groups = groups[order]
    rank_in_group = np.arange(len(order)) - sorted_groups.searchsorted(sorted_groups)
    return order[rank_in_group.argsort(kind="stable")[:size]]


def _nearest_rows(point_set: PointSet, sites: Array) -> Ints:
    return point_set.squared(sites).argmin(axis=1)


def _total(point_set: PointSet, rows: Ints) -> float:
    """The cost with sites on these rows."""
    least = _costs(point_set, point_set.Y[rows]).min(axis=0)
    return float(least.sum(dtype=np.float64)) if point_set.outliers is None else point_set.outliers.kept_total(least)


def _costs(point_set: PointSet, sites: Array) -> Array:
    """What each point would cost at each of m sites, (m, n)."""
    return point_set.terms(point_set.squared(sites))
