"""The Lagrangian bound for coverage. Certificates call this kind "coverage".

Give each row a multiplier λ from 0 to its weight, and 0 if a fixed site covers it. A place is worth the sum of λ over
the rows that it covers. Every plan then leaves at least Σλ uncovered, less the worth of the k worthiest places, where k
counts the new sites.

A tree may split the plans by whether a row is covered, or by whether a place holds a site. A row that must be covered
may have any λ. One that must not be closes every place that covers it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.lagrangian_bound import checked_multipliers
from explorer_core.problem.coverage import ALLOWANCE
from explorer_core.problem.problem import Problem

Mask = NDArray[np.bool_]

_BLOCK = 2**19  # distances held at once
_LEAVES_AT_ONCE = 32  # these share one pass over the distances
_DEEPEST = 500  # splits above a leaf: more than a search makes


@dataclass(frozen=True)
class Split:
    """The plans that cover `row`, or else have a site on `place`; with `holds` false, all other plans.

    Whichever of the two is not meant is −1.
    """

    row: int
    place: int
    holds: bool


Path = tuple[Split, ...]


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Return the least bound over the leaves of the tree."""
    n, m = len(problem.X), len(problem.places)
    allowance.spend(check_work(problem, len(evidence.parts)))
    needs_site = ~covered_by_fixed(problem)
    places = problem.among_places.flat_rows
    leaves = zip(_paths(evidence, n, m), evidence.parts, strict=True)
    size = max(1, _BLOCK // n)
    least = math.inf
    while batch := list(islice(leaves, _LEAVES_AT_ONCE)):
        multipliers = np.array([checked_multipliers(leaf, n) for _, leaf in batch])
        for own, (path, _) in zip(multipliers, batch, strict=True):
            caps = problem.weights.copy()
            caps[[split.row for split in path if split.holds and split.row >= 0]] = np.inf
            np.minimum(own, np.where(needs_site, caps, 0), out=own)
        blocks = (covers(problem, places[start : start + size], problem.flat_rows) for start in range(0, m, size))
        worths = np.concatenate([block @ multipliers.T for block in blocks]).T
        for own, worth, (path, _) in zip(multipliers, worths, batch, strict=True):
            allowance.spend(len(path) * (places.size + 10 * m + 1e4))
            least = min(least, value(problem, float(own.sum()), worth, *opened_and_closed(problem, path)))
    return least


def check_work(problem: Problem, leaves: int) -> float:
    """Estimate the nanoseconds to check a tree with so many leaves."""
    n, m = len(problem.X), len(problem.places)
    per_distance = problem.metric.site_width(problem.flat_rows.shape[1]) / 2 + 4
    passes = math.ceil(leaves / _LEAVES_AT_ONCE)
    return n * (m + problem.fixed_count) * (passes * per_distance + leaves / 8) + leaves * (20 * (n + m) + 1e5)


def flat_reach(problem: Problem) -> float:
    """Return the radius as a straight line in flat coordinates, rounded up so that no covered row is left out."""
    assert problem.radius is not None
    reach = problem.radius * (1 + ALLOWANCE)
    if problem.metric.is_curved:  # a chord, and each of the unit vectors at its ends errs by under 8 EPS
        return 2 * math.sin(min(reach / problem.metric.flat_unit, math.pi) / 2) + 32 * EPS
    return reach * (1 + (problem.metric.site_width(problem.X.shape[1]) + 16) * EPS)


def covers(problem: Problem, flat_sites: Array, flat_rows: Array) -> Mask:
    """Return whether each site covers each row, (sites, rows). Where rounding leaves a doubt, it does."""
    if not problem.metric.has_coordinates:
        return (flat_rows[:, flat_sites[:, 0].astype(np.intp)] <= flat_reach(problem)).T
    return cdist(flat_sites, flat_rows, "sqeuclidean") <= flat_reach(problem) ** 2


def covered_by_fixed(problem: Problem) -> Mask:
    """Return whether a fixed site covers each row, (n,)."""
    covered = np.zeros(len(problem.X), dtype=bool)
    for site in () if problem.fixed is None else problem.metric.to_flat(problem.fixed):
        covered |= covers(problem, site[None], problem.flat_rows)[0]
    return covered


def opened_and_closed(problem: Problem, path: Path) -> tuple[Mask, Mask]:
    """Return the places (m,) that hold a site in every plan on this path, and those that hold one in none."""
    places = problem.among_places.flat_rows
    opened = np.zeros(len(places), dtype=bool)
    closed = np.zeros(len(places), dtype=bool)
    for split in path:
        if split.place >= 0:
            (opened if split.holds else closed)[split.place] = True
        elif not split.holds:
            closed |= covers(problem, places, problem.flat_rows[[split.row]])[:, 0]
    return opened, closed


def value(problem: Problem, total: float, worth: Array, opened: Mask, closed: Mask, margins: int = 1) -> float:
    """Return a leaf's bound from Σλ and each place's `worth` (m,), rounded up if the weights are whole.

    No worth exceeds Σλ, so each of them errs by n EPS / 2 of that, and so does Σλ. A prover takes two `margins`, as it
    adds up in another order than the check.
    """
    k = problem.k - problem.fixed_count
    free = np.sort(worth[~opened & ~closed])[::-1]
    gained = worth[opened].sum() + free[: max(0, k - int(opened.sum()))].sum()
    least = float(total - gained - margins * (k + 1) * (len(problem.X) + k + 16) * EPS * total)
    return float(np.ceil(least)) if np.array_equal(problem.weights, problem.weights.round()) else least


def _paths(evidence: Evidence, n: int, m: int) -> Iterator[Path]:
    """Yield the leaves, depth first, with the side that holds first. Together they hold every plan."""
    rows = evidence.indices("rows", None, least=-1, below=n)
    places = evidence.indices("places", len(rows), least=-1, below=m)
    require(not ((rows >= 0) & (places >= 0)).any(), "a split names both a row and a place")
    leaves = np.count_nonzero((rows < 0) & (places < 0))
    require(leaves == len(evidence.parts) == (len(rows) + 1) / 2, "a branch is missing")
    waiting: list[Path] = [()]
    for row, place in zip(rows.tolist(), places.tolist(), strict=True):
        require(waiting, "a branch is missing")
        path = waiting.pop()
        require(len(path) <= _DEEPEST, "its tree is too deep")
        if row < 0 and place < 0:
            yield path
        else:
            waiting += [(*path, Split(row, place, holds)) for holds in (False, True)]
