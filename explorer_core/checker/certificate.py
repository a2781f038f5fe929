"""What a certificate claims, and the problem that it states."""

from dataclasses import dataclass

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Evidence, require
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.coverage import LEAST_RADIUS
from explorer_core.problem.objectives import COVERAGE, OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import SizeLimits


@dataclass(frozen=True, eq=False)
class AgreementClaim:
    """The claim that any clustering costing at most 1 + `within` times this one agrees with it on this `share`."""

    within: float
    share: float
    evidence: Evidence


@dataclass(frozen=True, eq=False)
class Certificate:
    """The claim that `sites` (k, d) have this `cost` on `X` (n, d), and that no k sites go below `lower_bound`.

    The fields with defaults are those of Problem. With `limits` a row need not be at its nearest site, so the
    certificate then has `labels` (n,) too. So it has with a claim of `agreement`, which is about those labels,
    and with `outliers`, whose label is −1.
    """

    objective: str
    on_rows: bool
    cost: float
    lower_bound: float
    X: Array
    sites: Array
    evidence: Evidence
    sample_weight: Array | None = None
    distance: str = "euclidean"
    candidates: Array | None = None
    fixed: Array | None = None
    limits: SizeLimits | None = None
    labels: Ints | None = None
    agreement: AgreementClaim | None = None
    radius: float | None = None
    opening_cost: float | Array | None = None
    any_k: bool = False
    outliers: float = 0

    @classmethod
    def of(cls, result: Clustering, lower_bound: float, evidence: Evidence) -> "Certificate":
        """Return the certificate of a result. A new field of Problem raises a TypeError, so none is left out."""
        problem = result.problem
        extras = {name: getattr(problem, name) for name in problem.extras}
        extras["distance"] = problem.stated_distance
        labels = None if problem.limits is None and not problem.outliers else result.labels
        claim = (result.objective, result.on_rows, result.cost, lower_bound)
        return cls(*claim, problem.X, result.solution.sites, evidence, **extras, labels=labels)


def stated_problem(claim: Certificate) -> Problem:
    """The certificate's problem, if it is one that can be asked. The arrays' shapes agree already."""
    require(claim.objective in OBJECTIVES, "its objective is unknown")
    require(claim.distance in _CHECK_PLACES, "its distance is unknown")
    require(claim.candidates is None or not claim.on_rows, "its sites keep both to rows and to candidates")
    _CHECK_PLACES[claim.distance](claim)
    if claim.sample_weight is not None:
        require(_are_amounts(claim.sample_weight), "its weights are negative, too large or all 0")
    problem = Problem(
        claim.X,
        len(claim.sites),
        OBJECTIVES[claim.objective],
        claim.on_rows,
        sample_weight=claim.sample_weight,
        distance="euclidean" if claim.distance in _EMBEDDINGS else claim.distance,
        candidates=claim.candidates,
        fixed=claim.fixed,
        limits=claim.limits,
        radius=claim.radius,
        opening_cost=claim.opening_cost,
        any_k=claim.any_k,
        outliers=claim.outliers,
    )
    require(problem.fixed_count <= problem.k, "it has more fixed sites than sites")
    require(problem.k <= len(problem.X) or problem.extras, "the number of sites is wrong")
    _check_radius(problem)
    _check_outliers(claim)
    _check_opening_cost(problem)
    if claim.limits is not None:
        _check_limits(problem, claim.limits)
    return problem


def _check_opening_cost(problem: Problem) -> None:
    costs = problem.opening_cost
    if costs is None:
        require(not problem.any_k, "it leaves the count free, but has no opening cost")
        return
    require(problem.objective.name in ("means", "median"), "it has an opening cost, which its objective does not take")
    if problem.opening_costs_vary:
        has_list = problem.candidates is not None or not problem.metric.has_coordinates
        require(
            has_list and np.shape(costs) == (len(problem.places),), "it has not one opening cost for each candidate"
        )
    require(0 <= np.min(costs) <= np.max(costs) <= limits.MAX_MAGNITUDE, "an opening cost is negative or too large")


def _check_outliers(claim: Certificate) -> None:
    if outliers := claim.outliers:
        is_count = 1 <= outliers < len(claim.X) and float(outliers).is_integer()
        require(is_count or 0 < outliers < 1, "its outliers are neither a count of its rows nor a share")
        require(claim.limits is None and claim.agreement is None, "it states more than outliers are offered with")


def _check_radius(problem: Problem) -> None:
    require(
        (problem.objective == COVERAGE) == (problem.radius is not None), "its radius does not go with its objective"
    )
    if problem.radius is not None:
        require(LEAST_RADIUS <= problem.radius <= limits.MAX_MAGNITUDE, "its radius is out of range")
        is_offered = problem.uses_only("radius", "sample_weight", "distance", "candidates", "fixed")
        require(is_offered and problem.is_discrete, "it states more than coverage is offered with")


def _places(claim: Certificate) -> list[Array]:
    return [places for places in (claim.X, claim.candidates, claim.fixed) if places is not None]


def _check_points(claim: Certificate) -> None:
    for points in _places(claim):
        in_range = points.size and max(points.max(), -points.min()) <= limits.MAX_MAGNITUDE
        require(in_range, "its points are missing or too large")


def _check_globe(claim: Certificate) -> None:
    for places in (*_places(claim), claim.sites):
        require(places.size and places.shape[1] == 2, "its places are not latitudes and longitudes")
        on_the_globe = (places >= (-90, -180)) & (places <= (90, 360))
        require(on_the_globe.all(), "a latitude or a longitude is out of range")


def _check_table(claim: Certificate) -> None:
    table = claim.X
    in_range = (table >= 0) & ((table <= limits.MAX_MAGNITUDE) | np.isinf(table))
    require(table.size and in_range.all(), "its distances are missing, negative or too large")
    require(claim.candidates is None and not claim.on_rows, "a table's sites can only be its columns")
    for sites in (claim.sites, claim.fixed):
        require(sites is None or np.isin(sites, np.arange(table.shape[1])).all(), "a site is not a column")


def _check_unit_rows(claim: Certificate) -> None:
    _check_points(claim)
    for points in _places(claim):
        require(np.allclose(np.einsum("ij,ij->i", points, points), 1, rtol=1e-9), "its rows are not of length 1")


# The points of these are stored as embedded, and the claim is about those points.
_EMBEDDINGS = {"cosine": _check_unit_rows, "shape": _check_unit_rows}
_CHECK_PLACES = {"euclidean": _check_points, "haversine": _check_globe, "precomputed": _check_table, **_EMBEDDINGS}


def _are_amounts(values: Array) -> bool:
    return bool(values.min() >= 0 and 0 < values.max() <= limits.MAX_MAGNITUDE)


def _check_limits(problem: Problem, sizes: SizeLimits) -> None:
    require(problem.objective.combine == "sum", "it has limits on size, which its objective does not take")
    require(_are_amounts(sizes.demand), "its demands are negative, too large or all 0")
    require(sizes.least >= 0 and np.all(sizes.most >= 0), "a limit on size is negative")
    if not np.ndim(sizes.most):
        return
    if not problem.metric.has_coordinates:
        possible_sites = problem.X.shape[1]
    elif problem.candidates is not None:
        possible_sites = problem.fixed_count + len(problem.candidates)
    else:
        require(not problem.has_new_sites, "its free sites have no one greatest size")
        possible_sites = problem.k
    require(np.shape(sizes.most) == (possible_sites,), "it has not one greatest size for each possible site")
