"""Bounds for the median with free sites, in any dimension."""

from contextlib import closing
from dataclasses import replace
from functools import partial

from explorer_core.arrays import Array
from explorer_core.checker.box_bound import MAX_AXES
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.evidence_kinds import MEDOID_FACTOR, applies, supported
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.budgets import FEW_AXES, WORTH_A_PROJECTION
from explorer_core.proofs.lagrangian import column_generation, p_median, secants
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds, checked
from explorer_core.proofs.surrogates import wrapped_evidence
from explorer_core.runtime.resumable import run_yielding
from explorer_core.runtime.timing import TimeBudget
from explorer_core.solvers.lloyd import rounds
from explorer_core.solvers.projection import principal_axes, projected_cost

_NEARLY_FLAT = 0.95  # if a few axes show this share of the cost, they lose less than secants would
_SLOW_SECANTS = 700  # rows, from which their first bound is so late that medoids go ahead of them...
_MEDOIDS_FIRST = 0.5  # ...for so many seconds
_CLOSE_ENOUGH = 2e-3  # for medoids, when far more is lost in freeing their sites


def bounds(incumbent: Incumbent, gap: float, alone: bool = True) -> Bounds:
    """Yield bounds by secants or medoids if column generation is slow, then by that on ever more axes.

    A block is not `alone`.
    """
    X = incumbent.problem.X
    d = X.shape[1]
    if d > FEW_AXES and alone and applies("secants", incumbent.problem) and not _is_nearly_flat(incumbent.best):
        if len(X) > _SLOW_SECANTS and medoid_bound_applies(incumbent.problem):
            with closing(from_medoids(incumbent.best)) as first:
                yield from TimeBudget(_MEDOIDS_FIRST).run(first)
        yield from checked(secants.bounds(incumbent, gap), incumbent)
    if medoid_bound_applies(incumbent.problem) and (d > FEW_AXES or (d == FEW_AXES and alone)):
        yield from from_medoids(incumbent.best, incumbent.lower_bound)
    axis_counts = (2, FEW_AXES, min(d, MAX_AXES)) if alone and d > FEW_AXES else (FEW_AXES,)
    for count in axis_counts:
        axes = principal_axes(X, count)
        margin = WORTH_A_PROJECTION if count < d else 1
        if projected_cost(incumbent.best, axes) > margin * incumbent.lower_bound:
            yield from column_generation.bounds(incumbent, gap, axes, alone)


def _is_nearly_flat(result: Clustering) -> bool:
    return projected_cost(result, principal_axes(result.problem.X, FEW_AXES)) > _NEARLY_FLAT * result.cost


def medoid_bound_applies(problem: Problem) -> bool:
    """Return whether a bound for sites on rows can be computed, and gives one for this problem's free sites."""
    return applies("freed", problem) and applies("prices", replace(problem, on_rows=True))


def single(incumbent: Incumbent) -> Bounds:
    """Yield bounds for k = 1, where the cost is convex: at the incumbent's site, then at the best site."""
    problem = incumbent.problem
    yield _balance(problem, incumbent.best.solution.sites[0])
    settled = yield from run_yielding(NO_BOUND, rounds(problem, incumbent.best.solution.sites))
    yield _balance(problem, settled.solution.sites[0])


def _balance(problem: Problem, site: Array) -> Bound:
    evidence = partial(Evidence, "balance", {"site": site})
    return Bound(supported(problem, evidence()), "the balance of pulls on the site", evidence)


def from_medoids(result: Clustering, known: float = 0.0) -> Bounds:
    """The bound for medoids, less the most that free sites can gain on them, unless it cannot beat one `known`."""
    on_rows = replace(result.problem, on_rows=True)
    medoids = Incumbent(Clustering.at(on_rows, on_rows.nearest_allowed(result.solution.sites)))
    if MEDOID_FACTOR * medoids.cost <= known:
        return
    for bound in checked(p_median.bounds(medoids, _CLOSE_ENOUGH, branch=False), medoids):
        evidence = partial(wrapped_evidence, "freed", {}, bound)
        yield Bound(MEDOID_FACTOR * bound.value, "Lagrangian relaxation on rows, divided by √2", evidence)
