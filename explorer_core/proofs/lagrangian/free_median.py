"""Bounds for the free median that hold in any dimension."""

from dataclasses import replace
from functools import partial

from explorer_core.checker.evidence import Evidence
from explorer_core.checker.kinds import FREED, supported
from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.bound import NO_BOUND, Bound, Bounds
from explorer_core.proofs.lagrangian import p_median
from explorer_core.runtime.pausing import repeating
from explorer_core.solvers.lloyd import rounds

_CLOSE_ENOUGH = 2e-3  # for medoids, when far more is lost in freeing their sites


def single(result: Clustering) -> Bounds:
    """For k = 1, where the cost is convex."""
    for sites in (result.sites, None):
        if sites is None:
            sites = (yield from repeating(NO_BOUND, rounds(result.problem.with_free_sites(), result.sites))).sites
        evidence = partial(Evidence, "balance", {"site": sites[0]})
        yield Bound(supported(result.problem, evidence()), "the balance of pulls on the site", evidence)


def freed(result: Clustering) -> Bounds:
    """The bound for medoids, less the most that free sites can gain on them."""
    on_rows = replace(result.problem, on_rows=True)
    medoids = Clustering.at(on_rows, on_rows.nearest_allowed(result.sites))
    for bound in p_median.bounds(medoids, _CLOSE_ENOUGH, branch=False) if medoids.cost else ():
        evidence = partial(_freed, bound)
        yield replace(NO_BOUND, value=FREED * bound.value, method="prices on rows, divided by √2", evidence=evidence)


def _freed(bound: Bound) -> Evidence:
    return Evidence("freed", parts=[bound.evidence()])
