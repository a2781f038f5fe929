"""Planes through the data (two columns, PCA, or through the sites), and the layout of rows projected on one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.pca import leading_axes
from explorer_core.geometry.voronoi_diagram import power_diagram
from explorer_core.problem.clustering import Clustering, Step
from explorer_core.problem.problem import Problem

_FIT_CELLS = 1_000_000  # a plane is fitted to at most this many numbers, and still measured on every row
_FEWEST_ROWS = 50  # however wide they are


@dataclass(frozen=True, eq=False)
class View:
    """A plane through `origin` (d,) along the orthonormal rows of `basis` (2, d); with one column the second is 0.

    `columns` are the data's columns that the axes show, or empty where the axes mix them. Such a plane has
    been measured, and `kept` is its share of the variance.
    """

    origin: Array
    basis: Array
    axes: tuple[str, str]
    columns: tuple[int, ...] = ()
    sentence: str = ""
    kept: float = 1.0

    def project(self, points: Array) -> Array:
        """Return the coordinates in the plane (m, 2) of points (m, d)."""
        return (points - self.origin) @ self.basis.T

    def lift(self, coordinates: Array) -> Array:
        """Return the points (m, d) of the plane at these coordinates (m, 2)."""
        return self.origin + coordinates @ self.basis

    def away(self, points: Array) -> Array:
        """Return the component (m, d) of each point at right angles to the plane."""
        return points - self.lift(self.project(points))

    def offsets(self, sites: Array) -> Array:
        """Return the sites' squared distances from the plane, (k,): the power diagram with these is the true slice."""
        return (self.away(sites) ** 2).sum(axis=1)


@dataclass(frozen=True, eq=False)
class PlaneLayout(Layout):
    """Rows projected on the plane `view`."""

    view: View

    @classmethod
    def of(cls, X: Array, view: View, rows: Ints) -> "PlaneLayout":
        """Lay out these rows of X (n, d). A single column is spread out vertically."""
        xy = view.project(X[rows])
        return cls(rows, jittered(xy[:, 0]) if X.shape[1] == 1 else xy, view, sentence=view.sentence, axes=view.axes)

    def sites(self, problem: Problem, step: Step) -> Array:
        if problem.metric.keeps_columns:
            return self.view.project(step.sites)
        return self.view.project(Clustering.of(problem, step.solution(problem)).sites)

    def cell_borders(self, problem: Problem, step: Step, box: Array) -> list[Array]:
        if len(self.view.origin) > 2 or problem.limits is not None or not problem.metric.keeps_columns:
            return []
        # Cells are cut off by the box that they are made in, so that one is larger than the one that shows.
        wider = box + np.tile(box[2:] - box[:2], 2) * [-2, -2, 2, 2]
        cells = power_diagram(self.sites(problem, step), wider.tolist(), np.zeros(problem.k)).cells
        return [np.vstack([cell, cell[:1]]) for cell in cells]


def jittered(x: Array) -> Array:
    """Return points (n, 2) for one column's values, scattered up and down in proportion to their density."""
    lifted = x - x.min()
    counts, edges = np.histogram(lifted, bins=int(np.clip(np.sqrt(len(x)), 1, 60)))
    density = np.interp(lifted, (edges[:-1] + edges[1:]) / 2, counts / counts.max())
    return np.column_stack([x, 0.2 * np.ptp(x) * density * np.random.default_rng(0).uniform(-1, 1, len(x))])


def view_of(X: Array, names: Sequence[str] = (), columns: tuple[int, int] | None = None) -> View:
    """Choose a plane for X (n, d): one or two columns as they are; of more, the `columns` given or else PCA's."""
    d = X.shape[1]
    names = names or [f"x{i + 1}" for i in range(d)]
    if d == 1:
        return View(np.zeros(1), np.array([[1.0], [0.0]]), (names[0], ""), (0,))
    if d == 2 or columns:
        pair = columns or (0, 1)
        origin = X.mean(axis=0)
        origin[list(pair)] = 0
        basis = np.zeros((2, d))
        basis[[0, 1], pair] = 1
        sentence = f"Two of {d:,} columns, with the others held at their means." if d > 2 else ""
        return View(origin, basis, (names[pair[0]], names[pair[1]]), pair, sentence)
    origin = X.mean(axis=0)
    leading = leading_axes(X[sample_rows(len(X), max(_FEWEST_ROWS, _FIT_CELLS // d))] - origin, 2).T
    return _measured(X, View(origin, leading, ("", "")), "principal")


def view_through(X: Array, sites: Array) -> View:
    """Return the plane through up to three sites of d ≥ 3 columns. It shows every point in its own cell."""
    origin = sites.mean(axis=0)
    directions = np.vstack([sites[1:] - sites[0], view_of(X).basis])
    return _measured(X, View(origin, np.linalg.qr(directions.T)[0].T[:2], ("", "")), "sites")


def sample_rows(n: int, most: int) -> Ints:
    """Return all row numbers below n, or always the same random `most` of them, in order."""
    return np.arange(n) if n <= most else np.sort(np.random.default_rng(0).choice(n, most, replace=False))


def _measured(X: Array, view: View, kind: Literal["principal", "sites"]) -> View:
    total = X.var(axis=0).sum()
    shares = view.project(X).var(axis=0) / total if total else np.array([1.0, 0.0])
    axis, plane = ("Principal component", "A PCA view") if kind == "principal" else ("Direction", "The sites' plane")
    first, second = (f"{axis} {i + 1} ({phrases.share(share)} of the variance)" for i, share in enumerate(shares))
    sentence = f"{plane}, which keeps {phrases.share(shares.sum())} of the variance."
    return replace(view, axes=(first, second), sentence=sentence, kept=float(shares.sum()))
