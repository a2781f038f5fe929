"""The min-sum searches' fast path: points laid out so that their distances to sites are one matrix product."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.problem.trimming import OutlierBudget
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers import work_units

_CHUNK = 2**16  # numbers held at once: they stay in the processor's cache
_FEWEST_ROWS = 512  # in a chunk of distances, or the calls cost more than the cache saves
_TRIMMED_CHUNK = 2**18  # with outliers, whose price is known in time only if one chunk holds all the points
_TINY = 5_000  # points × columns × sites, under which differences are as quick as a product
# A typical r² as a share of the mean ‖y‖², under which a product in this type has too few digits.
_FLOAT32_LIMIT = 2e-3
_FLOAT64_LIMIT = 1e-7
_LEAST_COSINE = 0.05  # of half an arc: a point within 6° of the antipode pulls no more stiffly than one at 6°


class TwoNearest(NamedTuple):
    """Each point's site, and its squared distances to that and to the next nearest, (n,)."""

    labels: Ints
    first: Array
    second: Array


def least_of_each_column(squared: Array) -> tuple[Ints, Array]:
    """Where in each column of (k, n) the least value is, and that value. `argmin` is slow along so short an axis."""
    least = squared.min(axis=0)
    positions = np.arange(len(squared), dtype=np.int16)[:, None]
    return ((squared == least) * positions).max(axis=0).astype(np.intp), least


class PointSet(Meter):
    """Points Y (n, d) around the origin whose cost is Σ w·rᵖ, and the work spent on them. `weights` None means 1.

    `caps` (n,) are squared distances to sites that do not move, so no point's r² is more than its cap.

    `choose_precision` must run before anything is measured. It fills `columns` (d + 2, n) with each point's y, 1 and
    ‖y‖², so that (−2s, ‖s‖², 1) times a column is the squared distance from a site s.
    """

    is_flat = True
    is_sample = False  # whether the points and their weights were drawn to stand for more
    outliers: OutlierBudget | None = None
    outlier_price = np.inf  # for the sites that were last measured on all the points

    def __init__(self, Y: Array, power: float, weights: Array | None = None, caps: Array | None = None) -> None:
        super().__init__()
        self.Y = Y
        self.power = power
        self.weights = weights
        self.caps = caps
        self.total_weight = len(Y) if weights is None else float(weights.sum())
        self.columns: Array = np.empty(0, dtype=np.float16)
        self._norms = np.einsum("ij,ij->i", Y, Y)
        self._mean_norm = float(np.average(self._norms, weights=weights))
        self._by_differences = True

    def choose_precision(self, cost: float, k: int) -> Work[None]:
        """Choose the quickest arithmetic that can tell costs near this one apart.

        A matrix product loses the digits by which ‖y‖² exceeds r², so tight clusters far apart need differences.
        """
        typical = (cost / self.total_weight) ** (2 / self.power)
        self._by_differences = self.Y.size * k < _TINY or typical < _FLOAT64_LIMIT * self._mean_norm
        needs_double = self._by_differences or typical < _FLOAT32_LIMIT * self._mean_norm
        dtype = np.float64 if needs_double else np.float32
        if self.columns.dtype == dtype:
            return
        n, d = self.Y.shape
        self.columns = np.ones((d + 2, n), dtype=dtype)
        self.columns[d + 1] = self._norms
        size = max(64, _CHUNK // d)
        for start in range(0, n, size):
            self.columns[:d, start : start + size] = self.Y[start : start + size].T
            if self.spend(2 * d * min(n, size)):
                yield

    @property
    def noise(self) -> float:
        """The share of a cost that rounding may hide."""
        return 1e-6 if self.columns.dtype == np.float32 else 1e-9

    def pass_work(self, k: int, rows: int | None = None) -> float:
        """The work of one pass with k sites over all the points, or over so many `rows`."""
        n = len(self.Y) if rows is None else rows
        d = self.Y.shape[1]
        if self._by_differences:
            return work_units.distances_by_differences(n, d, k)
        return work_units.distances_by_product(n, d, k, self.columns.itemsize)

    def squared(self, sites: Array, chunk: slice = slice(None)) -> Array:
        """Squared distances (k, rows). Those from a matrix product can fall just below 0."""
        k, d = sites.shape
        if self._by_differences:
            squared = cdist(sites, self.Y[chunk], "sqeuclidean")
        else:
            factors = np.ones((k, d + 2), dtype=self.columns.dtype)
            factors[:, :d] = -2 * sites
            factors[:, d] = np.einsum("ij,ij->i", sites, sites)
            squared = factors @ self.columns[:, chunk]
        self.spent += self.pass_work(k, squared.shape[1])
        return squared

    def terms(self, squared: Array, chunk: slice = slice(None)) -> Array:
        """What the points cost at these squared distances (…, rows)."""
        terms = squared if self.power == 2 else np.abs(squared) ** (self.power / 2)
        return terms if self.weights is None else terms * self.weights[chunk].astype(terms.dtype)

    def step_weights(self, squared: Array, chunk: slice) -> Array:
        """The points' weights (rows,) in the mean that their sites move to, at these squared distances above 0."""
        return self.terms(squared, chunk) / squared

    def capped(self, squared: Array, chunk: slice = slice(None)) -> Array:
        """Lower squared distances (rows,) to the points' caps."""
        return squared if self.caps is None else np.minimum(squared, self.caps[chunk].astype(squared.dtype))

    def price_outliers(self, terms: Array) -> None:
        """Set the price of outliers, from what all the points cost (n,)."""
        if self.outliers is not None:
            self.outlier_price = self.outliers.price(terms)
            self.spent += work_units.outlier_price(len(terms), self.outliers.sizes is not None)

    def capped_terms(self, terms: Array, chunk: Ints | slice = slice(None)) -> Array:
        """Lower the points' costs (…, rows) to what it costs to set them aside."""
        return terms if self.outliers is None else np.minimum(terms, self.outliers.caps(self.outlier_price, chunk))

    def allowed(self, sites: Array) -> Array:
        """The nearest places to these (k, d) where sites may stand."""
        return sites

    def point_costs(self, sites: Array) -> Work[Array]:
        """What each point costs at its nearest site, (n,), or to be set aside if that is less."""
        found = []
        for chunk in self.chunks(len(sites)):
            least = self.capped(self.squared(sites, chunk).min(axis=0), chunk)
            found.append(self.terms(least, chunk))
            if self.spend(0):
                yield
        self.price_outliers(terms := np.concatenate(found))
        return self.capped_terms(terms)

    def two_nearest(self, sites: Array) -> Work[TwoNearest]:
        found = []
        for chunk in self.chunks(len(sites)):
            squared = self.squared(sites, chunk)
            labels, first = least_of_each_column(squared)
            squared[labels, np.arange(len(labels))] = np.inf
            found.append((labels, self.capped(first, chunk), self.capped(squared.min(axis=0), chunk)))
            if self.spend(squared.size):
                yield
        return TwoNearest(*map(np.concatenate, zip(*found, strict=True)))

    def chunks(self, k: int, rows: range | None = None) -> list[slice]:
        """Split all the points, or these `rows`, into runs whose distances to k sites fit the cache."""
        size = max(_FEWEST_ROWS, _CHUNK // k)
        if self.outliers is not None and len(self.Y) * k <= _TRIMMED_CHUNK:
            size = len(self.Y)
        rows = rows or range(len(self.Y))
        return [slice(start, min(start + size, rows.stop)) for start in rows[::size]]

    def subset(self, rows: Ints) -> "PointSet":
        """Return some of the points of a flat point set without caps, with the same arithmetic."""
        subset = PointSet(self.Y[rows], self.power, None if self.weights is None else self.weights[rows])
        subset.columns = self.columns.take(rows, axis=1)
        subset._by_differences = self._by_differences
        return subset

    def shuffle(self, rng: np.random.Generator) -> Work[None]:
        order = rng.permutation(len(self.Y))
        yield
        self.Y = self.Y.take(order, axis=0)
        self._norms = self._norms[order]
        if self.weights is not None:
            self.weights = self.weights[order]
        if self.caps is not None:
            self.caps = self.caps[order]
        if self.outliers is not None and self.outliers.sizes is not None:
            self.outliers = replace(self.outliers, sizes=self.outliers.sizes[order])
        yield
        for j in range(len(self.columns)):
            self.columns[j] = self.columns[j, order]
            if self.spend(5 * len(order)):
                yield


class SpherePointSet(PointSet):
    """A point set on a sphere with a `centre` (3,) and a `radius`. It measures chords, and r is the arc."""

    is_flat = False

    def __init__(
        self, sphere: tuple[Array, float], Y: Array, power: float, weights: Array | None, caps: Array | None
    ) -> None:
        super().__init__(Y, power, weights, caps)
        self.centre, self.radius = sphere

    def terms(self, squared: Array, chunk: slice = slice(None)) -> Array:
        sines = np.minimum(np.sqrt(np.abs(squared)) / (2 * self.radius), 1)
        return super().terms((2 * self.radius * np.arcsin(sines)) ** 2, chunk)

    def step_weights(self, squared: Array, chunk: slice) -> Array:
        """The cost's slope in the chord, over the chord."""
        sines = np.minimum(np.sqrt(squared) / (2 * self.radius), 1)
        arcs = 2 * self.radius * np.arcsin(sines)
        cosines = np.maximum(np.sqrt(1 - sines**2), _LEAST_COSINE)
        return super().terms(arcs**2, chunk) / (arcs * np.sqrt(squared) * cosines)

    def allowed(self, sites: Array) -> Array:
        outward = sites - self.centre
        lengths = np.linalg.norm(outward, axis=1, keepdims=True)
        outward[lengths[:, 0] == 0, 0] = self.radius  # from the centre, any way will do
        return self.centre + outward * (self.radius / np.where(lengths == 0, self.radius, lengths))

    def pass_work(self, k: int, rows: int | None = None) -> float:
        return super().pass_work(k, rows) + 2e4 + 8 * (len(self.Y) if rows is None else rows)  # for the arcs
