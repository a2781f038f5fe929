"""The Lagrangian bound for a sum of costs with sites on rows. Certificates call this kind "prices".

Give each point a Lagrange multiplier λ ≥ 0. A site's reduced cost is Σ min(0, the point's cost there − λ), and every
clustering costs at least Σλ plus the k lowest reduced costs. A tree may split the clusterings by whether some site is
within reach of a point.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.rounding import EPS, TINY_DISTANCE
from explorer_core.problem.problem import Problem

_CHUNK = 2**17  # costs held at once: they stay in the processor's cache
_LARGEST = 1e250  # of a multiplier or a reach: above any cost, and sums of n × k of them do not overflow
_OVERLAP = 1e-10  # of the two sides of a split: over twice the rounding of a cost in 50,000 columns


@dataclass(frozen=True)
class Branch:
    """The clusterings in which point `row` costs at most `reach` (if `near`), or those in which it costs more."""

    row: int
    reach: float
    near: bool


Path = tuple[Branch, ...]


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The least bound over the leaves."""
    allowance.spend(len(evidence.parts) * pass_work(*problem.X.shape))
    leaves = zip(paths(problem, evidence, allowance), evidence.parts, strict=True)
    return min(_leaf_bound(problem, path, leaf) for path, leaf in leaves)


def _leaf_bound(problem: Problem, path: Path, leaf: Evidence) -> float:
    X = problem.X
    n, d = X.shape
    power = problem.objective.power
    multipliers = checked_multipliers(leaf, n)
    rows = allowed(X, X, power, path)
    size = rows_at_once(n)
    reduced = np.empty(len(rows))
    for start in range(0, len(rows), size):
        part = slice(start, start + size)
        table = restricted(costs(X, X[rows[part]], power), path)
        reduced[part] = reduced_costs(table, multipliers)
    return value(multipliers, reduced, problem.k, d)


def pass_work(n: int, d: int) -> float:
    """Nanoseconds, roughly, to work out every row's reduced cost."""
    return n * n * (d / 2 + 4) + 1e5


def checked_multipliers(leaf: Evidence, n: int) -> Array:
    multipliers = leaf.floats("prices", n)
    require((multipliers >= 0).all(), "a multiplier is negative")
    require((multipliers <= _LARGEST).all(), "a multiplier is too large")
    return multipliers


def costs(X: Array, sites: Array, power: float) -> Array:
    """Each point's cost at each site, (sites, n), for a power of 1 or 2."""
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
    """The positions of the `sites` that may be used on this `path`.

    A site at the very reach is allowed. Its cost might round the other way in `restricted`, and then neither side of
    the split would hold it.
    """
    free = np.ones(len(sites), dtype=bool)
    for branch in path:
        if not branch.near:
            surely_within = branch.reach * (1 - _OVERLAP) - TINY_DISTANCE**power
            free &= costs(X[[branch.row]], sites, power)[:, 0] > surely_within
    return np.flatnonzero(free)


def rows_at_once(n: int) -> int:
    return max(4, _CHUNK // n)


def reduced_costs(table: Array, multipliers: Array) -> Array:
    """Σ min(0, cost − λ) for each site of a table of costs. Overwrites the table."""
    np.subtract(table, multipliers, out=table)
    return np.minimum(table, 0, out=table).sum(axis=1)


def value(multipliers: Array, reduced: Array, k: int, d: int) -> float:
    """The bound, from the reduced costs of all the allowed sites.

    Only a cost below its λ counts, so a reduced cost errs by (n + d + 3) EPS / 2 of Σλ, however far other points are.
    Adding k ≤ n of them errs by no more again for each, and so does Σλ.
    """
    total = multipliers.sum()
    margin = (k + 1) * (len(multipliers) + d + 8) * EPS * total
    return float(total + np.sort(reduced)[:k].sum() - margin)


def paths(problem: Problem, evidence: Evidence, allowance: Allowance) -> Iterator[Path]:
    """The leaves of the tree, depth first and near side first. Together they hold every clustering."""
    rows = evidence.indices("rows", None, least=-1, below=len(problem.X))
    reaches = evidence.floats("reaches", len(rows))
    require(((reaches >= 0) & (reaches <= _LARGEST)).all(), "a reach is out of range")
    require((rows < 0).sum() == len(evidence.parts) == (len(rows) + 1) / 2, "a branch is missing")
    work_per_branch = 20 * problem.X.size + 1e4
    waiting: list[Path] = [()]
    for row, reach in zip(rows.tolist(), reaches.tolist(), strict=True):
        require(waiting, "a branch is missing")
        path = waiting.pop()
        allowance.spend(len(path) * work_per_branch)
        if row < 0:
            yield path
        else:
            waiting.append((*path, Branch(row, reach, near=False)))
            waiting.append((*path, Branch(row, reach, near=True)))
