"""The bound for a few rows under limits on size: the least cost over every way to share them among the sites.

On places, a group's cost is a sum. For a free site it is convex, so its slope at any site of the evidence bounds it.
Groups are numbered as in problem/assignment/enumeration.py.
"""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS, TINY_DISTANCE
from explorer_core.checker.solution_checks import assignment_work, squared_distances
from explorer_core.problem import globe
from explorer_core.problem.assignment import enumeration
from explorer_core.problem.assignment.enumeration import Partition
from explorer_core.problem.feasibility import can_enumerate, possible_sites
from explorer_core.problem.problem import Problem

_CONVEX_KM = 10_000  # just short of a quarter of the way round the Earth, within which a distance is convex
_TINY_KM = 1e-6  # a shorter arc has no reliable direction


def applies(problem: Problem) -> bool:
    """Whether the rows are few enough. For free sites the count must be given."""
    return can_enumerate(problem) and (problem.is_discrete or not problem.any_k)


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Return the least cost of a partition. For free sites, the evidence has `sites` for some of the `groups`."""
    n, d = problem.X.shape
    allowance.spend(10 * sum(k**2 for k in _counts(problem)) * 4**n + assignment_work(problem, len(problem.places)))
    free_costs = None
    if not problem.is_discrete:
        groups = evidence.indices("groups", None, below=2**n)
        require(len(groups) <= 2**n, "it lists too many groups")
        allowance.spend(len(groups) * (1e5 + 10 * n * d))
        free_costs = _free_bounds(problem, groups, evidence.floats("sites", len(groups), d))
    partition = cheapest(problem, free_costs)
    require(partition is not None, "its limits cannot be kept")
    assert partition is not None
    return partition.cost * (1 - _rounding(problem))


def cheapest(problem: Problem, free_costs: Array | None) -> Partition | None:
    """Return the best partition among the `possible_sites`, if a group costs `free_costs` (2ⁿ,) at a free site."""
    counted, required = possible_sites(problem)
    given = problem.with_fixed_sites(problem.places) if problem.is_discrete else problem.fixed
    costs = []
    if given is not None:
        costs.append(enumeration.group_sums(problem.terms(squared_distances(problem, given, slice(None)))))
    if free_costs is not None:
        costs.append(np.tile(free_costs, (problem.k - problem.fixed_count, 1)))
    opening = (
        problem.site_choice.costs
        if problem.is_discrete
        else np.full(required - problem.fixed_count, problem.least_opening_cost)
    )
    with_opening = np.concatenate(costs) + np.concatenate([np.zeros(problem.fixed_count), opening])[:, None]
    allowed = enumeration.within_limits(with_opening, counted.demand, counted.least, np.asarray(counted.most))
    found = (enumeration.cheapest_partition(allowed, k, required) for k in _counts(problem))
    return min(filter(None, found), key=lambda partition: partition.cost, default=None)


def _counts(problem: Problem) -> range:
    """Return the counts of sites to try. If the count is free, no more new sites than rows can be of use."""
    least, most = problem.new_site_counts
    most = min(most, len(problem.X)) if problem.any_k else most
    return range(problem.fixed_count + least, problem.fixed_count + most + 1)


def _free_bounds(problem: Problem, groups: Ints, sites: Array) -> Array:
    """Return at most each group's cost (2ⁿ,) at any site. No group costs less than a part of it."""
    n = len(problem.X)
    bounds = np.zeros(2**n)
    for group, holds, site in zip(groups, enumeration.members(groups, n), sites, strict=True):
        rows = np.flatnonzero(holds & (problem.weights > 0))
        if len(rows):
            value = _by_convexity(problem.one_cluster(rows), site)
            require(np.isfinite(value), "its numbers are too large")
            bounds[group] = max(bounds[group], value)
    for row in range(n):
        without_and_with = bounds.reshape(-1, 2, 2**row)
        without_and_with[:, 1] = without_and_with.max(axis=1)
    return bounds


def _by_convexity(cluster: Problem, site: Array) -> float:
    """Return the cluster's cost at `site`, less the steepest slope there times the furthest that its best site can be.

    A row whose direction is in doubt, or that is too far round the globe for its cost to be convex, may pull any way
    with all its strength: by the triangle inequality its cost falls no faster than that.
    """
    power = cluster.objective.power
    rounding = _rounding(cluster)
    shares = cluster.weights / cluster.largest_weight  # a tiny weight over a long distance would underflow
    on_globe = cluster.metric.is_curved
    require(not on_globe or (abs(site[0]) <= 90 and -180 <= site[1] <= 360), "a site is not on the globe")
    r = np.sqrt(squared_distances(cluster, site[None], slice(None))[0])
    cost = cluster.weights @ r**power
    # The best site costs no more than this one, and the p-th root of a cost is a norm of the distances.
    reach = 2 * (cost / cluster.total_weight) ** (1 / power) * (1 + rounding) + 2 * TINY_DISTANCE
    if on_globe:
        centre = globe.to_vectors(site[None])[0]
        away = cluster.flat_rows - centre
        at_site = ~away.any(axis=1)
        away -= np.outer(away @ centre, centre)
        is_sure = (r > _TINY_KM) & (r + reach < _CONVEX_KM)
    else:
        away = cluster.X - site
        at_site = ~away.any(axis=1)
        is_sure = r > TINY_DISTANCE
    strengths = shares * power * r ** (power - 1)
    pull = strengths[is_sure] @ (away[is_sure] / np.linalg.norm(away[is_sure], axis=1, keepdims=True))
    # A median's row at the site holds it there. On the globe, a distance errs by a share of the Earth's radius.
    slope = np.linalg.norm(pull) + strengths[~is_sure & ~at_site].sum() - strengths[at_site].sum()
    slope += rounding * power * shares @ (r + on_globe * globe.RADIUS) ** (power - 1)
    return float(cost * (1 - rounding) - max(slope, 0.0) * reach * cluster.largest_weight)


def _rounding(problem: Problem) -> float:
    """Return the share by which a sum over the rows may err, with the making of its terms, four times over."""
    return 4 * (sum(problem.X.shape) + problem.k + 16) * EPS
