"""Validation of the arguments of `cluster`: `make_problem` gives a `Problem`, or an error that names the fault."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.phrases import count, rows_named
from explorer_core.problem import coverage
from explorer_core.problem.argument_checks import as_distances, as_points, check_k, check_outliers
from explorer_core.problem.feasibility import check_limits, room_for_sites, with_working_k
from explorer_core.problem.metrics import METRICS, Metric
from explorer_core.problem.objectives import OBJECTIVES, resolve
from explorer_core.problem.opening_costs import with_opening_cost
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import SizeLimits


def make_problem(
    X: Any,
    k: Any,
    objective: str = "means",
    on_rows: bool = False,
    *,
    sample_weight: Any = None,
    distance: str = "euclidean",
    candidates: Any = None,
    fixed: Any = None,
    min_size: Any = None,
    max_size: Any = None,
    demand: Any = None,
    outliers: Any = 0,
    opening_cost: Any = None,
    radius: Any = None,
) -> Problem:
    """The problem that the arguments of `cluster` state, or an InputError that says what is wrong with them."""
    metric = metric_named(distance)
    points = metric.validate(X, "X")
    name, on_rows = resolve(objective, on_rows)
    if any_k := k is None and opening_cost is not None:
        k = 1
    problem = Problem(
        points, check_k(k), OBJECTIVES[name], on_rows, distance=distance, outliers=check_outliers(outliers)
    )
    if sample_weight is not None:
        problem = replace(problem, sample_weight=as_amounts(sample_weight, "weight", len(points)))
    problem = coverage.with_radius(problem, radius, candidates is not None)
    problem = metric.with_sites(problem, candidates, None if hasattr(fixed, "__len__") and not len(fixed) else fixed)
    problem = with_opening_cost(problem, opening_cost, any_k)
    if any_k:
        problem = replace(problem, k=check_k(max(1, problem.fixed_count)))
    _check_room_for_sites(problem)
    _check_rows_left(problem)
    return _with_limits(metric.with_k(problem, problem.k), min_size, max_size, demand)


def metric_named(distance: Any) -> Metric:
    if not isinstance(distance, str) or distance not in METRICS:
        raise InputError(f"The distance must be one of {', '.join(METRICS)}, not {distance!r}.")
    return METRICS[distance]


def as_amounts(values: Any, noun: str, n: int) -> Array:
    """Validate weights or demands: a number of 0 or more for each of n rows, not all of them 0."""
    amounts = as_points(values, f"The {noun}")
    if amounts.shape != (n, 1):
        raise InputError(f"There must be one {noun} for each of the {count(n, 'row')}, not {amounts.size:,}.")
    if (rows := np.flatnonzero(amounts < 0)).size:
        raise InputError(f"The {noun} is negative in {rows_named(rows)}.")
    if not amounts.any():
        raise InputError(f"The {noun} is zero in every row.")
    return amounts[:, 0]


def _check_room_for_sites(problem: Problem) -> None:
    k = problem.k
    existing = problem.fixed_count
    if existing > k:
        raise InputError(f"k is {k:,}, but {existing:,} sites exist already, and they count towards k.")
    room = room_for_sites(problem, k)
    if room >= k:
        return
    among_rows = problem.on_rows or not problem.is_discrete
    noun = f"distinct {problem.metric.point}" if among_rows else "possible site"
    which = " with a weight above 0" if among_rows and not problem.weights.all() else ""
    raise InputError(f"k is {k:,}, but the data has only {count(room, noun)}{which}.")


def _check_rows_left(problem: Problem) -> None:
    """Refuse so many outliers that some new site could be left without a row."""
    if not problem.outliers:
        return
    rows = int(np.count_nonzero(problem.weights))
    most = max(0, rows - max(1, problem.k - problem.fixed_count))
    if (asked := problem.outlier_budget.most_rows) > most:
        share = (
            f"{100 * problem.outliers:g}% of the weight can be {count(asked, 'row')}. " if problem.outliers < 1 else ""
        )
        raise InputError(
            f"Too many outliers. {share}With k = {problem.k:,}, at most {most:,} of the {count(rows, 'row')} can be "
            "set aside: lower k or the outliers."
        )


def _with_limits(problem: Problem, min_size: Any, max_size: Any, demand: Any) -> Problem:
    if min_size is None and max_size is None:
        if demand is not None:
            raise InputError("A demand counts only against a least or a greatest size: give one of those too.")
        return problem
    if problem.outliers:
        raise InputError(
            "Outliers are not offered with limits on size. They are with weights, any distance, candidates and "
            "existing sites: drop the limits or the outliers."
        )
    if problem.radius is not None:
        raise InputError(f"{coverage.OFFERED}, but not with limits on size.")
    if problem.objective.combine != "sum":
        raise InputError(f"Limits on size are offered for means and median, not for {problem.objective.name}.")
    loads = problem.weights if demand is None else as_amounts(demand, "demand", len(problem.X))
    least = 0.0 if min_size is None else _sizes(min_size, "min_size", 1).item()
    limits = SizeLimits(loads, least, _capacities(problem, max_size))
    problem = replace(problem, limits=limits)
    if problem.any_k:
        problem = with_working_k(problem)
    check_limits(problem)
    return problem


def _capacities(problem: Problem, max_size: Any) -> float | Array:
    if max_size is None:
        return np.inf
    if np.isscalar(max_size):
        return _sizes(max_size, "max_size", 1).item()
    if not problem.metric.has_coordinates:
        return _sizes(max_size, "max_size", problem.X.shape[1])
    if problem.candidates is None and problem.has_new_sites:
        raise InputError("max_size can differ from site to site only when the sites are fixed or on candidates.")
    offered = 0 if problem.candidates is None else len(problem.candidates)
    return _sizes(max_size, "max_size", problem.fixed_count + offered)


def _sizes(values: Any, name: str, expected: int) -> Array:
    sizes = as_distances(values if np.iterable(values) else [values], name).ravel()
    if len(sizes) != expected:
        raise InputError(f"{name} must be {count(expected, 'number')}, not {len(sizes):,}.")
    return sizes
