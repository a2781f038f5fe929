"""Prices, for a sum of costs with sites on rows.

Give each point a price λ. A site *saves* Σ max(0, λ − the point's cost there), and every clustering costs at least
Σλ less the k largest savings. A tree may split the clusterings by whether some site is within reach of a point.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import EPS, Evidence, Problem, require
from explorer_core.problem.objectives import OBJECTIVES

_CHUNK = 2**17


@dataclass(frozen=True)
class Branch:
    """The clusterings in which point `row` costs at most `reach` (if `near`), or those in which it costs more."""

    row: int
    reach: float
    near: bool


Path = tuple[Branch, ...]


def bound(problem: Problem, evidence: Evidence) -> float:
    X, power = problem.X, OBJECTIVES[problem.objective].power
    problem.allowance.spend(len(evidence.parts) * pass_work(*X.shape))
    least = np.inf
    for path, leaf in zip(paths(problem, evidence), evidence.parts, strict=True):
        prices = checked_prices(leaf, len(X))
        rows, size = allowed(X, X, power, path), rows_at_once(len(X))
        tables = (restricted(costs(X, X[rows[at : at + size]], power), path) for at in range(0, len(rows), size))
        saved = (savings(table, prices) for table in tables)
        least = min(least, value(prices, np.concatenate([[0.0], *saved]), problem.k, X.shape[1]))
    return float(least)


def pass_work(n: int, d: int) -> float:
    """Nanoseconds, roughly, to work out every row's saving."""
    return n * n * (d / 2 + 4) + 1e5


def checked_prices(evidence: Evidence, n: int) -> Array:
    prices = evidence.floats("prices", n)
    require((prices >= 0).all(), "a multiplier is negative")
    require((prices <= 1e250).all(), "a multiplier is too large")
    return prices


def costs(X: Array, sites: Array, power: float) -> Array:
    """Each point's cost at each site, (sites, n)."""
    table = cdist(sites, X, "sqeuclidean")
    return table if power == 2 else np.sqrt(table, out=table)


def restricted(table: Array, path: Path) -> Array:
    """Make a table of costs infinite where the `path` says that a nearer site serves the point."""
    for branch in path:
        if branch.near:
            column = table[:, branch.row]
            column[column > branch.reach] = np.inf
    return table


def allowed(X: Array, sites: Array, power: float, path: Path) -> Ints:
    """The positions of the `sites` that may be used on this `path`."""
    free = np.ones(len(sites), dtype=bool)
    for branch in path:
        if not branch.near:
            free &= costs(X[[branch.row]], sites, power)[:, 0] > branch.reach
    return np.flatnonzero(free)


def rows_at_once(n: int) -> int:
    return max(4, _CHUNK // n)


def savings(table: Array, prices: Array) -> Array:
    """What each site of a table of costs saves. Overwrites the table."""
    np.subtract(prices, table, out=table)
    return np.maximum(table, 0, out=table).sum(axis=1)


def value(prices: Array, saved: Array, k: int, d: int) -> float:
    total = prices.sum()
    return float(total - np.sort(saved)[-k:].sum() - (k + 1) * (len(prices) + d + 8) * EPS * total)


def paths(problem: Problem, evidence: Evidence) -> Iterator[Path]:
    """The leaves of the tree, depth first and near side first. Together they hold every clustering."""
    rows = evidence.indices("rows", None, least=-1, below=len(problem.X))
    reaches = evidence.floats("reaches", len(rows))
    require(((reaches >= 0) & (reaches <= 1e250)).all(), "a reach is out of range")
    require((rows < 0).sum() == len(evidence.parts) == (len(rows) + 1) / 2, "a branch is missing")
    waiting: list[Path] = [()]
    for row, reach in zip(rows.tolist(), reaches.tolist(), strict=True):
        require(waiting, "a branch is missing")
        path = waiting.pop()
        problem.allowance.spend(len(path) * (20 * problem.X.size + 1e4))
        if row < 0:
            yield path
        else:
            waiting += [(*path, Branch(row, reach, near)) for near in (False, True)]
