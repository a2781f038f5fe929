"""What the loss of each site would cost, if the others stay where they are and take over its rows."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.site_costs import SiteCosts, served_rows
from explorer_core.problem.assignment.assigner import QUICK, assign_within
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.size_limits import NoFit
from explorer_core.runtime.resumable import finish

_MOST_RESHARED = 300_000  # sites² × rows, up to which every loss is shared out within the limits: a few seconds


@dataclass(frozen=True, eq=False)
class Losses:
    """By lost site, (k,): the rise in the mean trip, the longest trip then, and the rise in money, less its own cost.

    They are infinite where some row would have no route, and NaN where no way was found to keep the limits on size.
    If `ignores_limits`, the problem was too large for that, and the site's own rows go to the nearest other site.
    """

    mean_trip: Array
    longest_trip: Array
    money: Array
    uncovered: Array  # for coverage, the rise in the share of the weight beyond the radius
    ignores_limits: bool


def losses_of(result: Clustering, costs: SiteCosts) -> Losses | None:
    """Return a plan's losses, or None if it has only one site. Rows that are set aside stay so."""
    if result.k == 1:
        return None
    problem, served = result.problem, served_rows(result)
    keeps_limits = problem.limits is not None and result.k**2 * len(problem.X) <= _MOST_RESHARED
    elsewhere = np.full(len(problem.X), np.inf)
    for j, site in enumerate(result.solution.sites):
        elsewhere = np.minimum(elsewhere, np.where(result.labels == j, np.inf, problem.squared_to(site)))
    figures = []
    for j, saved in enumerate(costs.of_sites(result)):
        squared = (
            _reshared(result, j) if keeps_limits else np.where(result.labels == j, elsewhere, result.solution.squared)
        )
        distances = np.sqrt(squared)
        rise = np.zeros(len(distances))
        moved = served[distances[served] != result.distances[served]]
        rise[moved] = distances[moved] - result.distances[moved]
        mean = np.average(rise[served], weights=problem.weights[served])
        uncovered = 0.0 if problem.radius is None else (problem.total(squared) - result.cost) / problem.total_weight
        figures.append((mean, distances[served].max(), costs.transport(rise, served) - saved, uncovered))
    mean_trip, longest_trip, money, shares = np.array(figures).T
    return Losses(mean_trip, longest_trip, money, shares, problem.limits is not None and not keeps_limits)


def _reshared(result: Clustering, lost: int) -> Array:
    """Return the squared distances (n,) once all rows are shared among the other sites within the limits, or NaN."""
    problem, others = result.problem, np.arange(result.k) != lost
    assert problem.limits is not None
    squared = problem.squared_to_each(result.solution.sites[others])
    try:
        costs = problem.assignment_costs(squared)
        labels, _ = finish(assign_within(problem.limits, costs, result.capacities[others], None, None, QUICK))
    except NoFit:
        return np.full(len(problem.X), np.nan)
    return squared[labels, np.arange(len(labels))]
