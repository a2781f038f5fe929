"""Starts: k distinct rows, chosen one after another."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.phrases import count
from explorer_core.problem.distances import nearest
from explorer_core.problem.validation import as_points, distinct_rows

STARTS = ("k-means++", "farthest", "random")
TOO_CLOSE = "The points are too close together to tell apart: multiply them by a large number."
_WORK = 3e7  # spent on a seeding, about in nanoseconds


def starting_sites(
    X: Array, k: int, init: Any, power: float, on_rows: bool, rng: np.random.Generator
) -> tuple[Array, bool]:
    """The sites (k, d) that `init` names or gives, and whether they were chosen from a sample of the rows."""
    if not isinstance(init, str):
        return _given(X, k, init, on_rows), False
    if init not in STARTS:
        raise InputError(f"init must be k sites or one of {', '.join(STARTS)}, not {init!r}.")
    size = max(20_000, int(_WORK / (k * (10 + X.shape[1]))))
    if len(X) <= size:
        return seed_sites(X, k, init, power, rng), False
    rows = np.union1d(rng.integers(len(X), size=size), distinct_rows(X, k))
    return seed_sites(X[rows], k, init, power, rng), True


def _given(X: Array, k: int, init: Any, on_rows: bool) -> Array:
    """With `on_rows`, each site starts at the row nearest to it."""
    sites, d = as_points(init, "init"), X.shape[1]
    if sites.shape != (k, d):
        given = f"{count(len(sites), 'site')} of {count(sites.shape[1], 'column')}"
        raise InputError(f"init must be {count(k, 'site')} of {count(d, 'column')}, not {given}.")
    return X[nearest(sites, X)[0]] if on_rows else sites.copy()


def seed_sites(X: Array, k: int, start: str, power: float, rng: np.random.Generator) -> Array:
    """The first row is drawn evenly. Each next one is the farthest from those chosen, or is drawn evenly from those
    that differ from them ("random"), or in proportion to what it costs ("k-means++", Arthur and Vassilvitskii)."""
    rows = [int(rng.integers(len(X)))]
    squared = np.full(len(X), np.inf)
    while len(rows) < k:
        squared = np.minimum(squared, cdist(X[rows[-1:]], X, "sqeuclidean")[0])
        if not squared.any():
            raise InputError(TOO_CLOSE)
        if start == "farthest":
            rows.append(int(squared.argmax()))
        else:
            rows.append(int(draw(squared > 0 if start == "random" else squared ** (power / 2), 1, rng)[0]))
    return X[rows]


def draw(odds: Array | np.ndarray, size: int, rng: np.random.Generator) -> Ints:
    """`size` positions, each drawn in proportion to `odds`."""
    running = odds.cumsum(dtype=np.float64)
    return np.minimum(running.searchsorted(rng.random(size) * running[-1], side="right"), len(odds) - 1)
