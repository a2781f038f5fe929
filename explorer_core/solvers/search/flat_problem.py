"""A problem as the searches for free sites see it: normalised points in flat space, and only the new sites.

Places on the globe become points on a sphere in three dimensions. A fixed site becomes a cap on each row's distance.
"""

from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.geometry.pca import approximate_axes
from explorer_core.geometry.plane_view import sample_rows
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.solvers import tuning

_PROBED_ROWS = 256  # are enough to find the middle and the size of the data
_FAR = 1e30  # a squared distance that no search can tell from a greater one, and that fits float32


@dataclass(frozen=True, eq=False)
class Normalisation:
    """A shift to `origin`, a division by `unit`, and a rotation on to `axes` (d, r) unless they are None."""

    origin: Array
    unit: float
    axes: Array | None

    def apply(self, points: Array) -> Array:
        local = points - self.origin
        local /= self.unit
        return local if self.axes is None else local @ self.axes

    def undo(self, points: Array) -> Array:
        return self.origin + self.unit * (points if self.axes is None else points @ self.axes.T)


def normalisation_for(X: Array, sites: Array) -> Normalisation:
    """Return a normalisation for the rows X (n, d) and sites (k, d) among them. A wide table keeps n columns."""
    n, d = X.shape
    some = X[:: max(1, n // _PROBED_ROWS)]
    # The median ignores far rows, but only a mean is sure to lie in the span of a wide table's rows.
    origin = some[0] + (some - some[0]).mean(axis=0) if d > n else np.median(some, axis=0)
    unit = float(max(np.abs(some - origin).max(), np.abs(sites - origin).max())) or 1.0
    if d <= 2 * n or n > tuning.SPANNING_ROWS:
        return Normalisation(origin, unit, None)
    return Normalisation(origin, unit, np.linalg.qr((X - origin).T)[0])


def sketch_for(X: Array, sites: Array, columns: int) -> Normalisation:
    """Return a normalisation that keeps only so many principal components, and so shortens distances."""
    normalisation = replace(normalisation_for(X, sites), axes=None)
    rows = sample_rows(len(X), tuning.sketch_rows(X.shape[1]))
    sample = normalisation.apply(np.vstack([X[rows], sites]))  # the sites hold the far rows that a sample misses
    sample -= sample.mean(axis=0)
    return replace(normalisation, axes=approximate_axes(sample, columns))


@dataclass(frozen=True, eq=False)
class FlatProblem:
    problem: Problem
    normalisation: Normalisation

    @classmethod
    def of(cls, problem: Problem, sites: Array, columns: int | None = None) -> "FlatProblem":
        """Flatten a problem for a search from these k sites; with `columns`, to only so many principal components."""
        points = problem.flat_rows
        new = problem.metric.to_flat(sites[problem.fixed_count :])
        return cls(problem, normalisation_for(points, new) if columns is None else sketch_for(points, new, columns))

    @property
    def unit(self) -> float:
        """The length, in the problem's own measure, of 1 in flat space."""
        return self.normalisation.unit * self.problem.metric.flat_unit

    @property
    def sphere(self) -> tuple[Array, float]:
        """The globe's centre (3,) and radius in flat space."""
        return self.normalisation.apply(np.zeros(3)), 1 / self.normalisation.unit

    def points(self, rows: Ints | slice = slice(None)) -> Array:
        return self.normalisation.apply(self.problem.flat_rows[rows])

    def caps(self, rows: Ints | slice = slice(None)) -> Array | None:
        """These rows' squared distances in flat space to their nearest fixed site, if there is any."""
        if self.problem.fixed is None:
            return None
        _, squared = nearest(self.problem.flat_rows[rows], self.problem.metric.to_flat(self.problem.fixed))
        return np.minimum(np.sqrt(squared) / self.normalisation.unit, np.sqrt(_FAR)) ** 2

    def flat_problem(self) -> Problem:
        """The problem of placing the new sites among the `points`. It knows nothing of the `caps` or the sphere."""
        new_sites = self.problem.k - self.problem.fixed_count
        return replace(self.problem, X=self.points(), k=new_sites, distance="euclidean", fixed=None)

    def apply(self, sites: Array) -> Array:
        """The new sites among the problem's k, in flat space."""
        return self.normalisation.apply(self.problem.metric.to_flat(sites[self.problem.fixed_count :]))

    def undo(self, found: Array) -> Array:
        """Return all k sites in the problem's terms, from the new ones in flat space."""
        new = self.normalisation.undo(found)
        return self.problem.with_fixed_sites(self.problem.metric.from_flat(new))


def capped(solution: Solution, caps: Array | None) -> Solution:
    """Lower the solution's squared distances to their `caps`. The labels and the cost stay those without the caps."""
    return solution if caps is None else replace(solution, squared=np.minimum(solution.squared, caps))
