"""Prices, for a sum of costs with sites on rows.

Give each point a price λ. A site *saves* Σ max(0, λ − the point's cost there), and every clustering costs at least
Σλ less the k largest savings. A tree may split the clusterings by whether some site is within reach of a point.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import EPS, Allowance, Evidence, require
from explorer_core.problem.problem import Problem

_CHUNK = 2**17


@dataclass(frozen=True)
class Branch:
    """The clusterings in which point `row` costs at most `reach` (if `near`), or those in which it costs more."""

    row: int
    reach: float
    near: bool


Path = tuple[Branch, ...]


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    X, power = problem.X, problem.objective.power
    allowance.spend(len(evidence.parts) * pass_work(*X.shape))
    least = np.inf
    for path, leaf in zip(paths(problem, evidence, allowance), evidence.parts, strict=True):
        multipliers = checked_multipliers(leaf, len(X))
        rows, size = allowed(X, X, power, path), rows_at_once(len(X))
        tables = (restricted(costs(X, X[rows[at : at + size]], power), path) for at in range(0, len(rows), size))
        reduced = (reduced_costs(table, multipliers) for table in tables)
        least = min(least, value(multipliers, np.concatenate([[0.0], *reduced]), problem.k, X.shape[1]))
    return float(least)


def pass_work(n: int, d: int) -> float:
    """Nanoseconds, roughly, to work out every row's saving."""
    return n * n * (d / 2 + 4) + 1e5


def checked_multipliers(evidence: Evidence, n: int) -> Array:
    multipliers = evidence.floats("prices", n)
    require((multipliers >= 0).all(), "a multiplier is negative")
    require((multipliers <= 1e250).all(), "a multiplier is too large")
    return multipliers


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


def reduced_costs(table: Array, multipliers: Array) -> Array:
    """Σ min(0, cost − λ) for each site of a table of costs. Overwrites the table."""
    np.subtract(table, multipliers, out=table)
    return np.minimum(table, 0, out=table).sum(axis=1)


def value(multipliers: Array, reduced: Array, k: int, d: int) -> float:
    total = multipliers.sum()
    return float(total + np.sort(reduced)[:k].sum() - (k + 1) * (len(multipliers) + d + 8) * EPS * total)


def paths(problem: Problem, evidence: Evidence, allowance: Allowance) -> Iterator[Path]:
    """The leaves of the tree, depth first and near side first. Together they hold every clustering."""
    rows = evidence.indices("rows", None, least=-1, below=len(problem.X))
    reaches = evidence.floats("reaches", len(rows))
    require(((reaches >= 0) & (reaches <= 1e250)).all(), "a reach is out of range")
    require((rows < 0).sum() == len(evidence.parts) == (len(rows) + 1) / 2, "a branch is missing")
    waiting: list[Path] = [()]
    for row, reach in zip(rows.tolist(), reaches.tolist(), strict=True):
        require(waiting, "a branch is missing")
        path = waiting.pop()
        allowance.spend(len(path) * (20 * problem.X.size + 1e4))
        if row < 0:
            yield path
        else:
            waiting += [(*path, Branch(row, reach, near)) for near in (False, True)]
