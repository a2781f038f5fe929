"""The plane through the data on which it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.geometry.pca import leading_axes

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
        """Coordinates in the plane, (m, 2)."""
        return (points - self.origin) @ self.basis.T

    def lift(self, coordinates: Array) -> Array:
        """The points of the plane at these coordinates, (m, d)."""
        return self.origin + coordinates @ self.basis

    def away(self, points: Array) -> Array:
        """The part of each point that the plane does not show, (m, d)."""
        return points - self.lift(self.project(points))

    def offsets(self, sites: Array) -> Array:
        """Squared distances from the plane: the weights that make a power diagram the true slice, (k,)."""
        return (self.away(sites) ** 2).sum(axis=1)


def view_of(X: Array, names: Sequence[str] = (), columns: tuple[int, int] | None = None) -> View:
    """One or two columns as they are. More on their two principal components, or on the two `columns` given."""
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
    """The plane through up to three sites of d ≥ 3 columns. It shows every point in its own cell."""
    origin = sites.mean(axis=0)
    directions = np.vstack([sites[1:] - sites[0], view_of(X).basis])
    return _measured(X, View(origin, np.linalg.qr(directions.T)[0].T[:2], ("", "")), "sites")


def sample_rows(n: int, most: int) -> Ints:
    """All of n rows, or always the same random `most` of them, in order."""
    return np.arange(n) if n <= most else np.sort(np.random.default_rng(0).choice(n, most, replace=False))


def _measured(X: Array, view: View, kind: Literal["principal", "sites"]) -> View:
    total = X.var(axis=0).sum()
    shares = view.project(X).var(axis=0) / total if total else np.array([1.0, 0.0])
    axis, plane = ("Principal component", "A PCA view") if kind == "principal" else ("Direction", "The sites' plane")
    first, second = (f"{axis} {i + 1} ({phrases.share(share)} of the variance)" for i, share in enumerate(shares))
    sentence = f"{plane} of {X.shape[1]:,} columns, which keeps {phrases.share(shares.sum())} of the variance."
    return replace(view, axes=(first, second), sentence=sentence, kept=float(shares.sum()))
