"""A symmetric matrix stored as strips of its upper triangle, which halves its memory and keeps each pass in cache."""

from collections.abc import Iterable

import numpy as np

from explorer_core.arrays import Array

HEIGHT = 64  # rows: measured as the quickest from 500 to 5,000 points


def spans(n: int) -> list[tuple[slice, slice]]:
    """Return each strip's rows and columns. It starts with a whole square on the diagonal, and runs to the edge."""
    return [(slice(first, first + HEIGHT), slice(first, n)) for first in range(0, n, HEIGHT)]


def product(strips: Iterable[Array], V: Array) -> Array:
    """Return VM (w, n) for the matrix M with these strips. Each is used up before the next is asked for."""
    columns = np.ascontiguousarray(V.T)
    result = np.zeros_like(columns)
    first = 0
    for strip in strips:
        height = len(strip)
        end = first + height
        result[first:end] += strip @ columns[first:]
        result[end:] += strip[:, height:].T @ columns[first:end]
        first = end
    return np.ascontiguousarray(result.T)


def squared_norm(strip: Array) -> float:
    """Return the sum of the squares of a strip's entries, and of their mirror images in the whole matrix."""
    square = strip[:, : len(strip)]
    return 2 * float(np.vdot(strip, strip)) - float(np.vdot(square, square))
