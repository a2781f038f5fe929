"""Checks on a certificate's clustering: its cost, worked out apart from the solvers, its sites and its loads."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS, globe_error
from explorer_core.problem import globe
from explorer_core.problem.coverage import is_beyond
from explorer_core.problem.euclidean import rows_at
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import SizeLimits
from explorer_core.problem.trimming import OUTLIER

COST_ROUNDING = 1e-9  # a sum of 5,000,000 terms, in any order, errs by less than this share

_CHUNK = 2**17  # distances and coordinates held at once: they stay in the processor's cache
_WORK_PER_ARC = 40  # nanoseconds, roughly


def checked_cost(problem: Problem, sites: Array, labels: Ints | None, allowance: Allowance) -> float:
    """The cost of `sites` (k, d), with each row at its label's, or else its nearest. No term is negative."""
    allowance.spend(assignment_work(problem, problem.k))
    squared = _squared_to_own(problem, sites, labels)
    if problem.outliers and labels is not None:
        aside = np.flatnonzero(labels == OUTLIER)
        budget = problem.outlier_budget
        require(budget.size_of(aside) <= budget.total * (1 + len(labels) * EPS), "it sets too many rows aside")
        squared[aside] = 0
    return _total(problem, squared) + _opening_total(problem, sites, labels, allowance)


def _opening_total(problem: Problem, sites: Array, labels: Ints | None, allowance: Allowance) -> float:
    """What the new sites cost to open. Fullest first, each takes the cheapest vacant place there that holds it."""
    new = range(problem.fixed_count, problem.k)
    if not problem.opening_costs_vary:
        return len(new) * problem.least_opening_cost
    allowance.spend(problem.places.size * problem.k)
    costs = np.asarray(problem.opening_cost)
    loads = np.zeros(problem.k)
    if problem.limits is not None and labels is not None:
        loads = np.bincount(labels, problem.limits.demand, problem.k) / (1 + len(labels) * EPS)
    room = problem.site_capacities[1].copy()
    total = 0.0
    for site in sorted(new, key=lambda site: -loads[site]):
        here = rows_at(problem.places, sites[site])
        vacant = here[room[here] >= loads[site]]
        require(len(vacant), "two sites stand on one place")
        place = vacant[costs[vacant].argmin()]
        room[place] = -1
        total += float(costs[place])
    return total


def cost_of_fixed(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The bound when every site is fixed: there is only one clustering."""
    allowance.spend(assignment_work(problem, problem.k))
    squared = squared_to_fixed(problem)
    rounding = (len(problem.X) + 4) * EPS
    if not problem.outliers:
        return _total(problem, squared) * (1 - rounding)
    counted = problem.without_weightless_rows()
    terms = counted.terms(squared[problem.counted_rows])
    budget = counted.outlier_budget
    budget = replace(budget, total=budget.total * (1 + 2 * rounding))
    if problem.objective.combine != "sum":
        return float(np.delete(terms, budget.dearest(terms)).max(initial=0)) * (1 - rounding)
    price = budget.price(terms)  # a share of unequal weights may split a row, so this bound can fall short
    return budget.relaxed_total(terms, price) * (1 - rounding) - 2 * rounding * price * budget.total


def squared_to_fixed(problem: Problem) -> Array:
    """Return each row's squared distance (n,) to its nearest fixed site, rounded down."""
    if problem.fixed is None:
        return np.full(len(problem.X), np.inf)
    return _squared_to_own(problem, problem.fixed, None) * (1 - (problem.fixed.shape[1] + 16) * EPS)


def assignment_work(problem: Problem, sites: int) -> float:
    """Estimate the nanoseconds to measure every row against so many sites."""
    width = problem.metric.site_width(problem.X.shape[1])
    return len(problem.X) * sites * (_WORK_PER_ARC if problem.metric.is_curved else width)


def _squared_to_own(problem: Problem, sites: Array, labels: Ints | None) -> Array:
    n = len(problem.X)
    size = max(4, _CHUNK // sum(sites.shape))
    squared = np.empty(n)
    for start in range(0, n, size):
        part = slice(start, start + size)
        table = squared_distances(problem, sites, part)
        squared[part] = table.min(axis=0) if labels is None else table[labels[part], np.arange(table.shape[1])]
    return squared


def _total(problem: Problem, squared: Array) -> float:
    counted = problem.counted_rows
    terms = squared[counted] ** (problem.objective.power / 2)
    if problem.radius is not None:
        terms = 1.0 * is_beyond(squared[counted], problem.radius)
    if problem.objective.combine != "sum":
        return float(terms.max())
    return float((terms * problem.weights[counted]).sum())


def is_same_cost(problem: Problem, actual: float, claimed: float) -> bool:
    """Whether two ways to work out one cost, perhaps on two machines, could give these."""
    if not math.isfinite(actual) or not claimed >= 0:
        return False
    root = 1 / problem.objective.power
    close_on_the_globe = abs(actual**root - claimed**root) < 2 * globe_error(problem)
    return close_on_the_globe or math.isclose(actual, claimed, rel_tol=COST_ROUNDING)


def squared_distances(problem: Problem, sites: Array, part: slice) -> Array:
    """The squared distances (k, rows) from the sites to this part of the rows."""
    rows = problem.X[part]
    if not problem.metric.has_coordinates:
        return rows.T[sites[:, 0].astype(np.intp)] ** 2
    if problem.metric.is_curved:
        return globe.arcs_between(globe.to_vectors(sites), globe.to_vectors(rows)) ** 2
    return cdist(sites, rows, "sqeuclidean")


def check_sites(problem: Problem, sites: Array, allowance: Allowance) -> None:
    """Reject `sites` (k, d) unless the fixed ones come first and the others stand where they may."""
    if problem.fixed is not None:
        require(np.array_equal(sites[: problem.fixed_count], problem.fixed), "a fixed site is missing")
    if problem.is_discrete:
        allowance.spend(problem.places.size * problem.k)
        fault = "a site is not on a row" if problem.on_rows else "a site is not on a candidate"
        require(all(len(rows_at(problem.places, site)) for site in sites[problem.fixed_count :]), fault)


def check_loads(problem: Problem, limits: SizeLimits, sites: Array, labels: Ints) -> None:
    """Reject `labels` (n,) unless they keep the limits, up to rounding, and all demand has a route."""
    loads = np.bincount(labels, limits.demand, problem.k).astype(float)
    rounding = len(labels) * EPS
    require((loads >= limits.least * (1 - rounding)).all(), "a cluster is below its least size")
    capacities = _capacities(problem, limits, sites, loads)
    require((loads <= capacities * (1 + rounding)).all(), "a cluster is above its greatest size")
    if problem.metric.may_lack_routes:
        distances = problem.X[np.arange(len(labels)), sites[labels, 0].astype(np.intp)]
        require(np.isfinite(distances[limits.demand > 0]).all(), "a row with a demand has no route to its site")


def _capacities(problem: Problem, limits: SizeLimits, sites: Array, loads: Array) -> Array:
    """Each site's greatest load, (k,). A place holds one site: a second would double its capacity."""
    if not problem.metric.has_coordinates:
        columns = sites[:, 0].astype(np.intp)
        require(len(set(columns)) == problem.k, "two sites stand on one place")
        return np.broadcast_to(limits.most, len(problem.places))[columns]
    if not problem.is_discrete or problem.fixed_count == problem.k:
        return np.resize(limits.most, problem.k)
    existing = problem.fixed_count
    most = np.broadcast_to(limits.most, existing + len(problem.places))
    chosen = np.arange(problem.k)
    taken = np.zeros(len(most), dtype=bool)
    # Candidates may coincide. The fullest site then takes the largest of them.
    for site in existing + np.argsort(-loads[existing:]):
        here = existing + rows_at(problem.places, sites[site])
        vacant = here[~taken[here]]
        require(len(vacant), "two sites stand on one place")
        chosen[site] = vacant[most[vacant].argmax()]
        taken[chosen[site]] = True
    return most[chosen]
