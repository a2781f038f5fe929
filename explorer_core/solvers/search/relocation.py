"""Iterated local search for free sites under a cost that is a sum: disturb the sites, descend, keep what is better."""

from collections.abc import Generator

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Work
from explorer_core.solvers.search.descent import MOST_PASSES, descend, settle
from explorer_core.solvers.search.point_set import PointSet
from explorer_core.solvers.seeding import draw
from explorer_core.solvers.tuning import Patience

# Shares of one site's part of the cost.
_WALK = 0.016  # so much worse a clustering is usually accepted, so that the search can cross a ridge
_NEAR = 0.024  # within this of the best, a clustering is worth settling fully
_ROUGH = 0.04  # a gain that is large
_SAME = 1e-3  # within this of the best, a clustering is the same but for a few rows on its borders
_TRIAL = 1e-4  # the tolerance of the descent that judges a move

_PROGRESS = 1e-5  # the share of the cost that a move must save to renew the search's patience
_FEWEST_PASSES = 20  # allowed to a descent, however small the budget
_BREATH_PASSES = 8  # are enough to show which sites are of little use
_SITES_PER_BREATH = 8  # a breath may add two sites, and one more for so many
_MOST_SHAKEN = 8  # sites
_LEAST_SHAKE = 0.2  # of the way to its point: after less, a site would only roll back


def relocating(
    point_set: PointSet, sites: Array, budget: float, patience: Patience, rng: np.random.Generator
) -> Generator[Array | None, None, Array]:
    """Yield ever better sites, with None as a pause, until `budget` work is spent or `patience` runs out."""
    k = len(sites)
    limit = point_set.spent + budget
    passes = int(np.clip(budget / (3 * point_set.pass_work(k)), _FEWEST_PASSES, MOST_PASSES))
    opening = (
        settle(point_set, sites, passes) if patience.thorough else descend(point_set, sites, _TRIAL / k, passes=passes)
    )
    best = current = yield from opening
    yield best.sites
    failures = repeats = 0
    settled_costs = set()  # to six digits, a cost stands for its clustering
    move = _breathe
    while point_set.spent < limit and failures < patience.failures and repeats < patience.repeats and best.cost > 0:
        yield from point_set.choose_precision(best.cost, k)
        acceptable = best.cost * (1 + _WALK / k * rng.exponential())
        promising = max(acceptable, best.cost * (1 + _NEAR / k))
        moved = yield from move(point_set, current.sites, rng)
        tried = yield from descend(point_set, moved, _TRIAL / k, promising, passes)
        rounded_cost = f"{tried.cost:.5e}"
        if patience.thorough and tried.cost < promising and rounded_cost not in settled_costs:
            settled_costs.add(rounded_cost)
            tried = yield from settle(point_set, tried.sites, passes)
        if tried.cost > current.cost * (1 - _ROUGH / k):  # a move that paid well is made again
            move = (_breathe, _jump, _shake)[rng.integers(3)]
        if tried.cost < max(acceptable, current.cost):
            current = tried
        if current.cost < best.cost * (1 - _PROGRESS):
            failures = repeats = 0
        else:
            failures += 1
            repeats += tried.cost < best.cost * (1 + _SAME / k)
        if current.cost < best.cost * (1 - point_set.noise):
            best = current
            yield best.sites
    if not patience.thorough:
        best = yield from settle(point_set, best.sites, passes)
        yield best.sites
    return best.sites


def _breathe(point_set: PointSet, sites: Array, rng: np.random.Generator) -> Work[Array]:
    """Add sites where the cost is high, let them settle, and drop as many of the least useful (after Fritzke)."""
    k = len(sites)
    extra = int(rng.integers(1, 3 + k // _SITES_PER_BREATH))
    costs = yield from point_set.point_costs(sites)
    added = point_set.Y[draw(costs, extra, rng)]
    sites, _ = yield from descend(point_set, np.concatenate([sites, added]), _ROUGH / k, passes=_BREATH_PASSES)
    nearest = yield from point_set.two_nearest(sites)
    first, second = (point_set.capped_terms(point_set.terms(squared)) for squared in nearest[1:])
    losses = np.bincount(nearest.labels, second - first, len(sites))
    utility = losses * rng.uniform(1, 2, len(sites))  # or the same sites would always go
    reprieve = utility.max()
    kept = np.ones(len(sites), dtype=bool)
    for _ in range(extra):
        dropped = utility.argmin()
        kept[dropped] = False
        utility[dropped] = np.inf
        apart = np.where(kept, ((sites - sites[dropped]) ** 2).sum(axis=1), np.inf)
        utility[apart.argmin()] += reprieve  # its neighbour looked useless only while it was there
    return sites[kept]


def _jump(point_set: PointSet, sites: Array, rng: np.random.Generator) -> Work[Array]:
    """Move any site to a row, most likely a costly one."""
    costs = yield from point_set.point_costs(sites)
    row = draw(costs, 1, rng)
    sites = sites.copy()
    sites[rng.integers(len(sites))] = point_set.Y[row]
    return sites


def _shake(point_set: PointSet, sites: Array, rng: np.random.Generator) -> Work[Array]:
    """Pull a few neighbouring sites part of the way to points of their own."""
    k = len(sites)
    points = point_set.Y[rng.integers(len(point_set.Y), size=4 * k)]  # so many that nearly every site gets one
    owners = yield from Problem(points, k).assigning(sites)
    targets = sites.copy()
    targets[owners.labels] = points
    by_distance = ((sites - points[0]) ** 2).sum(axis=1).argsort()
    shaken = by_distance[: rng.integers(2, _MOST_SHAKEN + 1)]
    sites = sites.copy()
    sites[shaken] += rng.uniform(_LEAST_SHAKE, 1) * (targets - sites)[shaken]
    return sites
