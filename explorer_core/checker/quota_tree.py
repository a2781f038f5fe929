"""The branching tree of a bound under size limits. It splits by how many new sites are within reach of a row.

Limits on size decide how many sites a crowded region needs, and the relaxation would give it a fraction of one. Each
leaf has a penalty of 0 or more for each quota on its path, which is that quota's Lagrange multiplier.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS

_LARGEST = 1e250  # of a reach or a penalty
MAX_DEPTH = 64


@dataclass(frozen=True)
class Quota:
    """The new sites at which `row` costs no more than `reach` number at most `count` (`sign` 1) or at least (−1)."""

    row: int
    reach: float
    count: int
    sign: int

    @staticmethod
    def both_sides(row: int, reach: float, count: int) -> tuple["Quota", "Quota"]:
        return Quota(row, reach, count, 1), Quota(row, reach, count + 1, -1)


Path = tuple[Quota, ...]


def leaves(evidence: Evidence, n: int, k: int, allowance: Allowance) -> Iterator[tuple[Path, Array, Evidence]]:
    """Each leaf with its path and penalties, depth first and fewer sites first. Together they hold every clustering."""
    rows = evidence.indices("rows", None, least=-1, below=n)
    reaches = evidence.floats("reaches", len(rows))
    counts = evidence.indices("counts", len(rows), below=k + 1)
    require(((reaches >= 0) & (reaches <= _LARGEST)).all(), "a reach is out of range")
    require((rows < 0).sum() == len(evidence.parts) == (len(rows) + 1) / 2, "a branch is missing")
    allowance.spend(2e5 * len(rows))
    parts = iter(evidence.parts)
    waiting: list[Path] = [()]
    for row, reach, count in zip(rows.tolist(), reaches.tolist(), counts.tolist(), strict=True):
        require(waiting, "a branch is missing")
        path = waiting.pop()
        require(len(path) <= MAX_DEPTH, "its tree is too deep")
        if row >= 0:
            waiting += [(*path, quota) for quota in reversed(Quota.both_sides(row, reach, count))]
            continue
        leaf = next(parts)
        penalties = leaf.floats("penalties", len(path))
        require(((penalties >= 0) & (penalties <= _LARGEST)).all(), "a penalty is out of range")
        yield path, penalties, leaf


def sides(path: Path, costs: Array) -> Array:
    """Return (quotas, sites): each quota's sign where it counts a site with these `costs` (sites, n), else 0."""
    counted = [quota.sign * (costs[:, quota.row] <= quota.reach) for quota in path]
    return np.array(counted, dtype=float).reshape(len(path), len(costs))


def signed_counts(path: Path) -> Array:
    """A clustering is on the path if the sum of its new sites' `sides` is no more than this, (quotas,)."""
    return np.array([quota.sign * quota.count for quota in path], dtype=float)


def allowed_total(path: Path, penalties: Array, k: int) -> float:
    """The most that the new sites of a clustering on this path pay in penalties, with a margin for rounding those."""
    return float(penalties @ signed_counts(path) + 4 * (k + 1) * (len(path) + 2) * EPS * penalties.sum())
