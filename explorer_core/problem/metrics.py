"""The ways to measure distance, in one table: `METRICS`. Other code asks a metric, and never compares its name."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.phrases import count, rows_named
from explorer_core.problem import globe
from explorer_core.problem.argument_checks import as_distances, as_points
from explorer_core.problem.best_sites import on_globe
from explorer_core.problem.embeddings.cosine import Cosine
from explorer_core.problem.embeddings.shape import MOST_GROUPS, Shape, held_rows
from explorer_core.problem.euclidean import nearest
from explorer_core.runtime.resumable import Work

if TYPE_CHECKING:
    from explorer_core.problem.problem import Problem

_ROWS_OR_CANDIDATES = "Sites can keep to rows or to candidates, not both. For medoids on candidates, use median."


class Metric:
    """Straight-line distance between points. Every other metric overrides what differs from it.

    A metric has no state. Rows are measured in *flat coordinates*, in which the nearest site is the nearest by a
    straight line, so that searches and bounds can work there.
    """

    name = "euclidean"  # in options, certificates and models
    title = "Straight line"  # on the control that chooses it; "" if it comes with a kind of data and is not chosen
    setting = ""  # in the sidebar's summary of what is not at its default
    meaning = "Straight-line distance finds round groups."
    unit = ""  # of a distance, if the metric fixes it
    point = "point"  # what a row is to the metric
    measured = "in straight lines"  # completes "Distances are measured …"
    space = ""  # completes "no clustering …" in a verdict that is not about the columns as they are
    caution = ""  # a sentence that must stand beside such a verdict or cost
    zero_cost = ""  # the verdict on a cost of 0, if that says nothing about the columns
    preparation = ""  # a sentence on what was done to each row
    beyond_plain = ""  # what is lost by taking the rows as plain points
    drawing: Literal["plane", "map", "layout"] = "plane"

    is_plain = True  # distances are straight lines in the scaled columns themselves
    has_coordinates = True  # rows and sites are points of one space, with the triangle inequality
    is_euclidean = True  # distances are straight lines in `Problem.X`, which the fast paths and the SDP need
    is_curved = False  # flat coordinates lie on a sphere, and distances are its arcs
    may_lack_routes = False  # a distance can be infinite
    ignores_length = False  # only a row's direction counts, so a row of zeros cannot be placed
    keeps_columns = True  # the solver's sites are in the user's columns

    flat_unit = 1.0  # the distance that a short step of 1 in flat coordinates covers
    convex_radius = np.inf  # a ball up to this radius is convex
    solves_per_site = 1  # flat problems that `best_site` typically solves

    def validate(self, values: Any, name: str) -> Array:
        """Return a user's rows or places as a matrix, or raise an InputError that calls them `name`."""
        return as_points(values, name)

    def with_sites(self, problem: "Problem", candidates: Any, fixed: Any) -> "Problem":
        """Return the problem with a user's candidates and fixed sites, validated. Either may be None."""

        def places(values: Any, name: str) -> Array | None:
            found = None if values is None else self.validate(values, name)
            if found is not None and found.shape[1] != problem.X.shape[1]:
                raise InputError(f"{name} has {count(found.shape[1], 'column')}, but X has {problem.X.shape[1]:,}.")
            return found

        if candidates is not None and problem.on_rows:
            raise InputError(_ROWS_OR_CANDIDATES)
        return replace(problem, candidates=places(candidates, "candidates"), fixed=places(fixed, "fixed"))

    def with_k(self, problem: "Problem", k: int) -> "Problem":
        """Return the problem for k sites, with its rows in the space where that many are sought."""
        return replace(problem, k=k)

    def max_k(self, problem: "Problem") -> int | None:
        """Return the largest k, if the metric limits it and not the number of distinct places."""
        return None

    def original_rows(self, problem: "Problem") -> Array:
        """Return the rows (n, d) in the user's columns."""
        return problem.X

    def places(self, problem: "Problem") -> Array:
        """Return where a new site of a discrete problem may stand, (m, d)."""
        return problem.X[problem.counted_rows] if problem.candidates is None else problem.candidates

    def nearest_places(self, problem: "Problem", sites: Array) -> Ints:
        """Return the position in `places` of the place nearest to each new site among these k."""
        new = sites[problem.fixed_count :]
        return np.array([problem.among_places.squared_to(site).argmin() for site in new], dtype=np.intp)

    def site_width(self, columns: int) -> int:
        """Return how many numbers store one site, for rows of so many columns."""
        return columns

    def site_at(self, row: Array) -> Array:
        """Return the site that serves this row best, wherever sites may otherwise stand."""
        return row

    def as_drawn(self, points: Array) -> Array:
        """Return points (m, d) of the scaled columns as a picture of those columns shows them."""
        return points

    def to_flat(self, places: Array, /) -> Array:
        """Return the flat coordinates of rows or sites."""
        return places

    def from_flat(self, points: Array, /) -> Array:
        """Return the places nearest to these flat coordinates."""
        return points

    def flat_distances(self, first: Array, second: Array) -> Array:
        """Return the distances (n, m) from n places to m, all in flat coordinates."""
        return cdist(first, second)

    def squared_from_sites(self, sites: Array, flat_rows: Array) -> Array:
        """Return the squared distances (m, n) from m sites to n rows."""
        return cdist(sites, flat_rows, "sqeuclidean")

    def squared_from_rows(self, rows: Array, flat_sites: Array) -> Array:
        """Return the squared distances (n, m) from a few rows to many sites."""
        return self.squared_from_sites(rows, flat_sites)

    def nearest(self, flat_rows: Array, sites: Array) -> tuple[Ints, Array]:
        """Return each row's nearest site (the first, on a tie) and its squared distance."""
        return nearest(flat_rows, sites)

    def best_site(self, cluster: "Problem") -> Work[Array]:
        """Find the best free site (d,) for one cluster, whose rows all weigh more than 0."""
        return cluster.objective.placing(cluster.X, cluster.sample_weight)

    def work_per_distance(self, columns: int) -> float:
        """Estimate the nanoseconds to work out one distance and look at it."""
        return columns / 2 + 4


class CosineMetric(Metric):
    """Straight lines between the rows scaled to length 1."""

    name = "cosine"
    title = "Cosine"
    setting = "Cosine distance"
    meaning = "Cosine distance compares the rows' directions, not their lengths, as embeddings need."
    point = "direction"
    measured = space = "by cosine distance"
    caution = "By cosine distance: costs and proofs are about the rows scaled to length 1."
    preparation = "For cosine distance, each row was scaled to length 1."
    is_plain = False
    ignores_length = True

    def as_drawn(self, points: Array) -> Array:
        return Cosine().place(points)

    def with_sites(self, problem: "Problem", candidates: Any, fixed: Any) -> "Problem":
        problem = super().with_sites(problem, candidates, fixed)
        cosine = Cosine()
        candidates = None if problem.candidates is None else cosine.place(problem.candidates, "candidates")
        fixed = None if problem.fixed is None else cosine.place(problem.fixed, "fixed")
        X = cosine.place(problem.X)
        return replace(problem, X=X, candidates=candidates, fixed=fixed, distance=Metric.name, embedding=cosine)


class ShapeMetric(Metric):
    """Straight lines in a spectral embedding of the rows, which depends on k."""

    name = "shape"
    title = "Connection"
    setting = "Distance by connection"
    meaning = "Distance by connection follows chains of near neighbours, and finds curved groups."
    measured = "by connection"
    space = "in the spectral embedding"
    caution = "By connection: costs and proofs are about the unfolded space, not about your columns."
    zero_cost = "Groups that do not touch cost 0 by construction. That does not show that k is right."
    beyond_plain = "distance by connection"
    is_plain = keeps_columns = False

    def with_sites(self, problem: "Problem", candidates: Any, fixed: Any) -> "Problem":
        if candidates is not None or fixed is not None:
            raise InputError(
                "A group found by connection has no site of its own, so candidates and fixed are not offered."
            )
        return problem

    def with_k(self, problem: "Problem", k: int) -> "Problem":
        if not isinstance(known := problem.embedding, Shape):
            shape = Shape.of(problem.X, held_rows(problem.X[problem.counted_rows]), k)
        elif k != problem.k:
            shape = Shape.of(known.rows, known.held, k)
        else:
            return problem
        return replace(problem, X=shape.place(shape.rows), k=k, distance=Metric.name, embedding=shape)

    def max_k(self, problem: "Problem") -> int:
        return min(MOST_GROUPS, len(cast(Shape, problem.embedding).held))

    def original_rows(self, problem: "Problem") -> Array:
        return cast(Shape, problem.embedding).rows


class HaversineMetric(Metric):
    """Great circles between latitudes and longitudes in degrees. Flat coordinates are unit vectors (n, 3)."""

    name = "haversine"
    title = meaning = ""
    unit = "km"
    measured = "along great circles"
    beyond_plain = "the curve of the Earth"
    drawing = "map"
    is_plain = is_euclidean = False
    is_curved = True
    flat_unit = globe.RADIUS
    convex_radius = 10_000  # just short of a hemisphere
    solves_per_site = 5

    to_flat = staticmethod(globe.to_vectors)
    from_flat = staticmethod(globe.to_degrees)
    flat_distances = staticmethod(globe.arcs_between)
    best_site = staticmethod(on_globe.best_site)

    def validate(self, values: Any, name: str) -> Array:
        places = as_points(values, name)
        if places.shape[1] != 2:
            raise InputError(f"{name} must have 2 columns, latitude and then longitude, not {places.shape[1]:,}.")
        latitudes, longitudes = np.abs(places).T
        if (rows := np.flatnonzero(latitudes > 90)).size:
            hint = " The columns look swapped: latitude comes first." if longitudes.max() <= 90 else ""
            raise InputError(f"{name} has a latitude past 90 in {rows_named(rows)}.{hint}")
        if (rows := np.flatnonzero((places[:, 1] < -180) | (places[:, 1] > 360))).size:
            raise InputError(f"{name} has a longitude that is not from −180 to 360 in {rows_named(rows)}.")
        return places

    def squared_from_sites(self, sites: Array, flat_rows: Array) -> Array:
        return globe.arcs_between(globe.to_vectors(sites), flat_rows) ** 2

    def nearest(self, flat_rows: Array, sites: Array) -> tuple[Ints, Array]:
        vectors = globe.to_vectors(sites)
        labels, _ = nearest(flat_rows, vectors)
        return labels, globe.arcs_of_pairs(flat_rows, vectors[labels]) ** 2

    def work_per_distance(self, columns: int) -> float:
        return 30


class PrecomputedMetric(Metric):
    """A table X (n, m) of each row's distance to each of m places. A site is a column number, so sites are (k, 1)."""

    name = "precomputed"
    title = meaning = ""
    measured = "by the table of distances"
    beyond_plain = "your table of distances"
    drawing = "layout"
    is_plain = has_coordinates = is_euclidean = False
    may_lack_routes = True

    def validate(self, values: Any, name: str) -> Array:
        return as_distances(values, name)

    def with_sites(self, problem: "Problem", candidates: Any, fixed: Any) -> "Problem":
        if candidates is not None:
            raise InputError("With a table of distances, its columns are the candidates: leave out candidates.")
        rows = np.flatnonzero(np.isinf(problem.X).all(axis=1) & (problem.weights > 0))
        if not problem.outlier_budget.fits(rows):
            raise InputError(f"There is no route to any site from {rows_named(rows)}.")
        if fixed is not None:
            columns = as_points(fixed, "fixed").reshape(-1, 1)
            if not np.isin(columns, problem.places).all() or len(np.unique(columns)) < len(columns):
                allowed = f"different column numbers from 0 to {problem.X.shape[1] - 1:,}"
                raise InputError(f"With a table of distances, fixed must be {allowed}.")
            fixed = columns.astype(np.intp)
        return replace(problem, on_rows=False, fixed=fixed)  # sites stand on columns, so `on_rows` adds nothing

    def places(self, problem: "Problem") -> Array:
        return cast(Array, np.arange(problem.X.shape[1])[:, None])

    def nearest_places(self, problem: "Problem", sites: Array) -> Ints:
        return sites[problem.fixed_count :, 0].astype(np.intp)

    def site_width(self, columns: int) -> int:
        return 1

    def site_at(self, row: Array) -> Array:
        return np.array([row.argmin()])

    def squared_from_sites(self, sites: Array, flat_rows: Array) -> Array:
        return flat_rows.T[sites[:, 0].astype(np.intp)] ** 2

    def squared_from_rows(self, rows: Array, flat_sites: Array) -> Array:
        return rows.take(flat_sites[:, 0].astype(np.intp), axis=1) ** 2

    def nearest(self, flat_rows: Array, sites: Array) -> tuple[Ints, Array]:
        distances = flat_rows[:, sites[:, 0].astype(np.intp)]
        return distances.argmin(axis=1), distances.min(axis=1) ** 2

    def work_per_distance(self, columns: int) -> float:
        return 8


METRICS = {each.name: each() for each in (Metric, CosineMetric, HaversineMetric, PrecomputedMetric, ShapeMetric)}
