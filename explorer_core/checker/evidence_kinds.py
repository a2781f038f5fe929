"""The table of kinds of evidence: each one's formula for a bound, and the problems for which it is valid."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from explorer_core import limits
from explorer_core.checker import (
    box_bound,
    count_bound,
    coverage_bound,
    knapsack_bound,
    lagrangian_bound,
    partial_cover,
    partitions,
    sdp_dual,
    secant_bound,
    single_median,
    solution_checks,
    trimmed_sdp_dual,
    witness_bound,
)
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS, trusted
from explorer_core.problem.objectives import CENTER, COVERAGE, MEANS, MEDIAN, Objective
from explorer_core.problem.problem import Problem
from explorer_core.runtime.threads import single_threaded_blas

# The best row of a cluster costs at most √2 times its geometric median: docs/methods/proofs.md has the argument.
MEDOID_FACTOR = (1 - 4 * EPS) / math.sqrt(2)

_WORK_PER_COPIED_NUMBER = 2e4  # far more than it takes, so that a small file cannot ask for much memory

_FREE_SITES = frozenset({"sample_weight", "candidates"})  # a bound for free sites holds on candidates too
_ANY_SITES = _FREE_SITES | {"distance", "fixed"}
_OUTLIERS = frozenset({"outliers"})
_OPENING_COSTS = frozenset({"opening_cost", "any_k"})


@dataclass(frozen=True)
class Kind:
    """How one kind of evidence gives a bound, and the problems for which that bound is valid.

    `understands` names the problem's `extras` that the formula allows for. Every other one must be at its default, so
    a field that Problem gains shuts out each kind until that kind is converted and names it. `needs` is any further
    condition.
    """

    bound: Callable[[Problem, Evidence, Allowance], float]
    objectives: tuple[Objective, ...]
    understands: frozenset[str] = frozenset()
    needs: Callable[[Problem], bool] = lambda _: True

    def applies(self, problem: Problem) -> bool:
        understood = problem.objective in self.objectives and problem.uses_only(*self.understands)
        return understood and self.needs(problem)


def applies(kind: str, problem: Problem) -> bool:
    """Whether evidence of this kind can prove anything about `problem`. No cost is negative, whatever the problem."""
    return kind == "zero" or KINDS[kind].applies(problem)


def supported(problem: Problem, evidence: Evidence, allowance: Allowance | None = None) -> float:
    """The lower bound that `evidence` proves for `problem`. With no `allowance`, the work is not limited."""
    if evidence.kind == "zero":
        return 0.0
    require(evidence.kind in KINDS, "its evidence is of an unknown kind")
    require(applies(evidence.kind, problem), "its evidence is for another problem")
    value = KINDS[evidence.kind].bound(problem, evidence, allowance or Allowance())
    require(value < math.inf, "its numbers are too large")  # false for NaN too
    return max(0.0, value)


def _is_geometric(problem: Problem) -> bool:
    """Whether rows are points. A table need not obey the triangle inequality, nor has places between columns."""
    return problem.metric.has_coordinates


def _has_places(problem: Problem) -> bool:
    """Whether there is a new site, and it keeps to places. A bound for those does not hold for free sites."""
    return problem.is_discrete and problem.has_new_sites


def _is_solid(problem: Problem) -> bool:
    """Whether the rows are points and none has weight 0. The kind "counted" takes those out."""
    return _is_geometric(problem) and problem.counts_every_row


def _part(easier: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """What the evidence's only part proves for an easier problem, which has its own margin for underflow."""
    require(len(evidence.parts) == 1, "a part is missing")
    allowance.spend(easier.X.size)
    return trusted(supported(easier, evidence.parts[0], allowance), easier)


def _counted(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    return _part(problem.without_weightless_rows(), evidence, allowance)


def _copied(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    n, d = problem.X.shape
    copies = evidence.indices("copies", n, least=1, below=2 * n)
    allowance.spend(_WORK_PER_COPIED_NUMBER * int(copies.sum()) * d)
    return _part(problem.with_copies(copies), evidence, allowance)


def _unlimited(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    return _part(problem.without_limits(), evidence, allowance)


def _anchored(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    weight = float(evidence.floats("weight"))
    require(0 < weight <= limits.MAX_MAGNITUDE, "its anchors' weight is out of range")
    return _part(problem.with_anchors(weight), evidence, allowance)


def _by_counts(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    counts = count_bound.checked_counts(problem, evidence)
    transport_bounds = [
        _part(count_bound.transport_problem(problem, count), Evidence("count", parts=[part]), allowance)
        for count, part in zip(counts, evidence.parts, strict=True)
    ]
    return count_bound.value(problem, counts, transport_bounds)


def _from_medoids(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    require(len(evidence.parts) == 1, "a part is missing")
    return MEDOID_FACTOR * supported(replace(problem.with_free_sites(), on_rows=True), evidence.parts[0], allowance)


def _averaged(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    means = witness_bound.checked_means_problem(problem, evidence)
    return witness_bound.radius_from_means(means, _part(means, evidence, allowance))


def _blocks(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Add up the bounds of blocks that partition the rows. Each block may choose sites of its own, anywhere."""
    X = problem.X
    count = len(evidence.parts)
    allowance.spend(200 * len(X) + 2 * X.size + 1e4 * count)
    blocks = evidence.indices("blocks", len(X), below=count)
    sizes = np.bincount(blocks, minlength=count)
    require(sizes.min() >= max(1, problem.k - problem.fixed_count), "a block has fewer rows than sites")
    members = np.split(np.argsort(blocks, kind="stable"), sizes.cumsum()[:-1])
    with single_threaded_blas():  # on small matrices its threads make a check several times slower
        return math.fsum(
            supported(problem.subset(rows).with_free_sites(), part, allowance)
            for rows, part in zip(members, evidence.parts, strict=True)
        )


# The keys are the names that certificates store.
KINDS = {
    "spectral": Kind(sdp_dual.bound, (MEANS,), understands=_FREE_SITES, needs=_is_solid),
    "trimmed spectral": Kind(
        trimmed_sdp_dual.bound,
        (MEANS,),
        understands=_FREE_SITES | _OUTLIERS,
        needs=lambda problem: problem.outliers > 0 and _is_solid(problem),
    ),
    "prices": Kind(
        lagrangian_bound.bound, (MEANS, MEDIAN), understands=_ANY_SITES | _OUTLIERS | _OPENING_COSTS, needs=_has_places
    ),
    "boxes": Kind(
        box_bound.bound, (MEANS, MEDIAN), understands=_ANY_SITES | _OUTLIERS | _OPENING_COSTS, needs=_is_solid
    ),
    "balance": Kind(single_median.bound, (MEDIAN,), understands=_FREE_SITES),
    "freed": Kind(_from_medoids, (MEDIAN,), understands=_FREE_SITES | _OUTLIERS | {"fixed"}),
    "secants": Kind(secant_bound.bound, (MEDIAN,), understands=_FREE_SITES | _OUTLIERS | {"fixed"}, needs=_is_solid),
    "blocks": Kind(_blocks, (MEANS, MEDIAN), understands=_ANY_SITES, needs=_is_solid),
    "apart": Kind(witness_bound.apart, (CENTER,), understands=_ANY_SITES, needs=_is_geometric),
    "averaged": Kind(_averaged, (CENTER,), understands=_FREE_SITES),
    "uncovered": Kind(witness_bound.uncovered, (CENTER,), understands=_ANY_SITES),
    "partial cover": Kind(
        partial_cover.bound,
        (CENTER,),
        understands=_ANY_SITES | _OUTLIERS,
        needs=lambda problem: problem.outliers > 0 and problem.counts_every_row and problem.has_new_sites,
    ),
    "coverage": Kind(
        coverage_bound.bound,
        (COVERAGE,),
        understands=_ANY_SITES | {"radius"},
        needs=lambda problem: problem.is_discrete and problem.radius is not None,
    ),
    "fixed": Kind(
        solution_checks.cost_of_fixed,
        (MEANS, MEDIAN, CENTER),
        understands=_ANY_SITES | _OUTLIERS,
        needs=lambda problem: problem.fixed_count == problem.k,
    ),
    "counted": Kind(
        _counted,
        (MEANS, MEDIAN, CENTER),
        understands=_ANY_SITES | _OPENING_COSTS | _OUTLIERS,
        needs=lambda problem: not problem.counts_every_row,
    ),
    "copied": Kind(
        _copied,
        (MEANS, MEDIAN),
        understands=_ANY_SITES,
        needs=lambda problem: problem.sample_weight is not None and _is_solid(problem),
    ),
    "anchored": Kind(
        _anchored,
        (MEANS, MEDIAN),
        understands=_ANY_SITES,
        needs=lambda problem: problem.fixed_count > 0 and _is_geometric(problem),
    ),
    "knapsacks": Kind(
        knapsack_bound.on_places,
        (MEANS, MEDIAN),
        understands=_ANY_SITES | _OPENING_COSTS | {"limits"},
        needs=lambda problem: problem.limits is not None and problem.is_discrete,
    ),
    "knapsack boxes": Kind(
        knapsack_bound.in_boxes,
        (MEANS, MEDIAN),
        understands=_ANY_SITES | {"limits"},
        needs=lambda problem: problem.limits is not None and _is_geometric(problem),
    ),
    "partitions": Kind(
        partitions.bound,
        (MEANS, MEDIAN),
        understands=_ANY_SITES | _OPENING_COSTS | {"limits"},
        needs=partitions.applies,
    ),
    "counts": Kind(
        _by_counts,
        (MEANS, MEDIAN),
        understands=_ANY_SITES | _OPENING_COSTS | {"limits", "outliers"},
        needs=count_bound.applies,
    ),
    "unlimited": Kind(
        _unlimited,
        (MEANS, MEDIAN),
        understands=_ANY_SITES | _OPENING_COSTS | {"limits"},
        needs=lambda problem: problem.limits is not None,
    ),
}
