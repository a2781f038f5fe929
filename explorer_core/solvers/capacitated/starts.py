"""A first solution that keeps the limits on size."""

from contextlib import suppress

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.feasibility import any_packing, can_enumerate, no_packing
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import NoFit
from explorer_core.problem.solution import Solution
from explorer_core.runtime.pausing import finish
from explorer_core.solvers.capacitated.search import search
from explorer_core.solvers.capacitated.siting import Layout, PlacedSites, SiteMover


def first_solution(problem: Problem, sites: Array | None, rng: np.random.Generator) -> Solution:
    """The solution of these sites (k, d), or of others if they cannot serve the rows. On places, none need be given."""
    if sites is not None:
        with suppress(NoFit):
            return _near(problem, sites, rng)
    packing = any_packing(problem)
    if packing is None:
        raise no_packing(problem)
    chosen, labels = packing
    if problem.is_discrete or sites is None:
        sites = problem.with_fixed_sites(problem.places)[chosen]
    solution = finish(problem.assigning_within(sites, None, labels))
    return solution if solution.cost < np.inf else problem.labelled(sites, labels, solution.offsets)


def _near(problem: Problem, sites: Array, rng: np.random.Generator) -> Solution:
    """The solution of these sites or of others nearby, or NoFit."""
    mover = SiteMover.of(problem)
    if not isinstance(mover, PlacedSites):
        return problem.assign(sites)
    try:
        solution = problem.assign(mover.sites(_large_enough(mover, sites)))
    except NoFit:
        if np.ndim(mover.limits.most) == 0:
            raise
        solution = problem.assign(mover.sites(mover.largest()))
    if solution.cost < np.inf:
        return solution
    for found in () if can_enumerate(problem) else search(problem, solution, rng):
        if found is not None and found.cost < np.inf:
            return found
    raise NoFit("No sites were found that every row has a route to within the limits on size.")


def _large_enough(mover: PlacedSites, sites: Array) -> Layout:
    """From the largest places, each site goes as near to its own as leaves room for the whole demand."""
    layout = mover.largest()
    for j in mover.new:
        suitable = mover.suitable(layout, j)
        suitable[layout[j:]] = True
        options = np.flatnonzero(suitable)
        location = options[_apart(mover, sites[j])[options].argmin()]
        layout[layout == location] = layout[j]
        layout[j] = location
    return layout


def _apart(mover: PlacedSites, site: Array) -> Array:
    """Return how far each location is from this site. A table's columns are compared by the row nearest the site."""
    if mover.problem.metric.has_coordinates:
        return mover.locations_as_rows.squared_to(site)
    squared = mover.squared_from(int(mover.problem.squared_to(site).argmin()))
    return np.where(mover.locations[:, 0] == site[0], -1, squared)
