"""From a user's arguments to a Problem. Whatever is wrong with them is said here, once."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.phrases import count, rows_named
from explorer_core.problem.embeddings.cosine import Cosine
from explorer_core.problem.embeddings.shape import Shape, held_rows
from explorer_core.problem.feasibility import check_limits, room_for_sites
from explorer_core.problem.objectives import OBJECTIVES, resolve
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import SizeLimits
from explorer_core.problem.validation import as_distances, as_points, check_k

DISTANCES = ("euclidean", "cosine", "haversine", "precomputed", "shape")


def state_problem(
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
) -> Problem:
    """The problem that the arguments of `cluster` state, or an InputError that says what is wrong with them."""
    if not isinstance(distance, str) or distance not in DISTANCES:
        raise InputError(f"The distance must be one of {', '.join(DISTANCES)}, not {distance!r}.")
    points = as_distances(X) if distance == "precomputed" else as_places(X, "X", distance)
    name, on_rows = resolve(objective, on_rows)
    problem = Problem(points, check_k(k), OBJECTIVES[name], on_rows, distance=distance)
    if sample_weight is not None:
        problem = replace(problem, sample_weight=_amounts(sample_weight, "weight", len(points)))
    if distance == "precomputed":
        problem = _on_table(problem, candidates, fixed)
    else:
        problem = _with_places(problem, candidates, fixed)
    if distance == "cosine":
        problem = _on_unit_rows(problem)
    _check_room_for_sites(problem)
    if distance == "shape":
        problem = _by_shape(problem)
    return _with_limits(problem, min_size, max_size, demand)


def for_new_rows(problem: Problem, X: Any, sample_weight: Any = None) -> Problem:
    """The problem of measuring other rows, in the user's terms and with the same columns, against `problem`'s sites."""
    is_table = problem.distance == "precomputed"
    points = as_distances(X) if is_table else as_places(X, "X", problem.distance)
    if problem.embedding is not None:
        points = problem.embedding.place(points)
    weights = None if sample_weight is None else _amounts(sample_weight, "weight", len(points))
    return Problem(points, problem.k, problem.objective, sample_weight=weights, distance=problem.distance)


def as_places(values: Any, name: str, distance: str) -> Array:
    """As `as_points`. On the globe they must be latitudes and longitudes."""
    places = as_points(values, name)
    if distance != "haversine":
        return places
    if places.shape[1] != 2:
        raise InputError(f"{name} must have 2 columns, latitude and then longitude, not {places.shape[1]:,}.")
    latitudes, longitudes = np.abs(places).T
    if (rows := np.flatnonzero(latitudes > 90)).size:
        hint = " The columns look swapped: latitude comes first." if longitudes.max() <= 90 else ""
        raise InputError(f"{name} has a latitude past 90 in {rows_named(rows)}.{hint}")
    if (rows := np.flatnonzero((places[:, 1] < -180) | (places[:, 1] > 360))).size:
        raise InputError(f"{name} has a longitude that is not from −180 to 360 in {rows_named(rows)}.")
    return places


def _amounts(values: Any, noun: str, n: int) -> Array:
    """One number of 0 or more for each of n rows, and not all of them 0."""
    amounts = as_points(values, f"The {noun}")
    if amounts.shape != (n, 1):
        raise InputError(f"There must be one {noun} for each of the {count(n, 'row')}, not {amounts.size:,}.")
    if (rows := np.flatnonzero(amounts < 0)).size:
        raise InputError(f"The {noun} is negative in {rows_named(rows)}.")
    if not amounts.any():
        raise InputError(f"The {noun} is zero in every row.")
    return amounts[:, 0]


def _with_places(problem: Problem, candidates: Any, fixed: Any) -> Problem:
    def places(values: Any, name: str) -> Array | None:
        if values is None:
            return None
        found = as_places(values, name, problem.distance)
        if found.shape[1] != problem.X.shape[1]:
            raise InputError(f"{name} has {count(found.shape[1], 'column')}, but X has {problem.X.shape[1]:,}.")
        return found

    if candidates is not None and problem.on_rows:
        raise InputError("Sites can keep to rows or to candidates, not both. For medoids on candidates, use median.")
    return replace(problem, candidates=places(candidates, "candidates"), fixed=places(_or_none(fixed), "fixed"))


def _on_unit_rows(problem: Problem) -> Problem:
    cosine = Cosine()
    candidates = None if problem.candidates is None else cosine.place(problem.candidates, "candidates")
    fixed = None if problem.fixed is None else cosine.place(problem.fixed, "fixed")
    X = cosine.place(problem.X)
    return replace(problem, X=X, candidates=candidates, fixed=fixed, distance="euclidean", embedding=cosine)


def _by_shape(problem: Problem) -> Problem:
    if problem.candidates is not None or problem.fixed is not None:
        raise InputError("A group found by shape has no site of its own, so candidates and fixed are not offered.")
    shape = Shape.of(problem.X, held_rows(problem.X[problem.counted_rows]), problem.k)
    return replace(problem, X=shape.place(problem.X), distance="euclidean", embedding=shape)


def _on_table(problem: Problem, candidates: Any, fixed: Any) -> Problem:
    """A table's sites always stand on its columns, so `on_rows` adds nothing to it."""
    if candidates is not None:
        raise InputError("With a table of distances, its columns are the candidates: leave out candidates.")
    if (rows := np.flatnonzero(np.isinf(problem.X).all(axis=1) & (problem.weights > 0))).size:
        raise InputError(f"There is no route to any site from {rows_named(rows)}.")
    problem = replace(problem, on_rows=False)
    if _or_none(fixed) is None:
        return problem
    columns = as_points(fixed, "fixed").reshape(-1, 1)
    last = problem.X.shape[1] - 1
    if not np.isin(columns, problem.places).all() or len(np.unique(columns)) < len(columns):
        raise InputError(f"With a table of distances, fixed must be different column numbers from 0 to {last:,}.")
    return replace(problem, fixed=columns.astype(np.intp))


def _or_none(values: Any) -> Any:
    """None for an empty list of sites."""
    return None if hasattr(values, "__len__") and not len(values) else values


def _check_room_for_sites(problem: Problem) -> None:
    k = problem.k
    existing = problem.fixed_count
    if existing > k:
        raise InputError(f"k is {k:,}, but {existing:,} sites exist already, and they count towards k.")
    room = room_for_sites(problem, k)
    if room >= k:
        return
    noun = "distinct point" if problem.on_rows or not problem.is_discrete else "possible site"
    which = " with a weight above 0" if noun == "distinct point" and not problem.weights.all() else ""
    if noun == "distinct point" and problem.stated_distance == "cosine":
        noun = "distinct direction"
    raise InputError(f"k is {k:,}, but the data has only {count(room, noun)}{which}.")


def _with_limits(problem: Problem, min_size: Any, max_size: Any, demand: Any) -> Problem:
    if min_size is None and max_size is None:
        if demand is not None:
            raise InputError("A demand counts only against a least or a greatest size: give one of those too.")
        return problem
    if problem.objective.combine != "sum":
        raise InputError(f"Limits on size are offered for means and median, not for {problem.objective.name}.")
    loads = problem.weights if demand is None else _amounts(demand, "demand", len(problem.X))
    least = 0.0 if min_size is None else _sizes(min_size, "min_size", 1).item()
    limits = SizeLimits(loads, least, _capacities(problem, max_size))
    problem = replace(problem, limits=limits)
    check_limits(problem)
    return problem


def _capacities(problem: Problem, max_size: Any) -> float | Array:
    if max_size is None:
        return np.inf
    if np.isscalar(max_size):
        return _sizes(max_size, "max_size", 1).item()
    if problem.distance == "precomputed":
        return _sizes(max_size, "max_size", problem.X.shape[1])
    if problem.candidates is None and problem.fixed_count < problem.k:
        raise InputError("max_size can differ from site to site only when the sites are fixed or on candidates.")
    offered = 0 if problem.candidates is None else len(problem.candidates)
    return _sizes(max_size, "max_size", problem.fixed_count + offered)


def _sizes(values: Any, name: str, expected: int) -> Array:
    sizes = as_distances(values if np.iterable(values) else [values], name).ravel()
    if len(sizes) != expected:
        raise InputError(f"{name} must be {count(expected, 'number')}, not {len(sizes):,}.")
    return sizes
