"""Whether a certificate's clustering is one that its problem allows: where the sites stand, and what they hold."""

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Allowance, require
from explorer_core.checker.rounding import EPS
from explorer_core.problem.distances import rows_at
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import SizeLimits


def check_sites(problem: Problem, sites: Array, allowance: Allowance) -> None:
    """The fixed sites come first in `sites` (k, d), and the others stand where they may."""
    if problem.fixed is not None:
        require(np.array_equal(sites[: problem.fixed_count], problem.fixed), "a fixed site is missing")
    if problem.is_discrete:
        allowance.spend(problem.places.size * problem.k)
        fault = "a site is not on a row" if problem.on_rows else "a site is not on a candidate"
        require(all(len(rows_at(problem.places, site)) for site in sites[problem.fixed_count :]), fault)


def check_loads(problem: Problem, limits: SizeLimits, sites: Array, labels: Ints) -> None:
    """The clusters that `labels` (n,) make keep the limits, up to rounding, and all demand has a route."""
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
