"""Means, median, center and medoids on the same points in the plane, with and without one outlier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.lessons.excerpt import numbered_like, solving
from explorer_core.phrases import number
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.objectives import CHOICES
from explorer_core.problem.problem import Problem
from explorer_core.runtime.pausing import Work, repeating
from explorer_core.solvers.lloyd import polish


def contrasting(points: Array, k: int, reference: Ints) -> Work[list[Clustering]]:
    """A clustering for each of CHOICES, numbered like the `reference` labels. k is cut to the distinct points."""
    found = []
    for choice in CHOICES:
        found.append((yield from solving(points, k, choice)))
    best = []
    for result in found:
        best.append(numbered_like(_best_from(result, found), reference))
        yield None
    return best


def disturbing(calm: Sequence[Clustering], outlier: Array) -> Iterator[list[Clustering]]:
    """The same four with one more point: first by Lloyd from their `calm` sites, in the end by the global search."""
    points = np.vstack([calm[0].X, outlier])
    near = [_settled(replace(before.problem, X=points), before.sites) for before in calm]
    yield near
    found = yield from repeating(near, contrasting(points, calm[0].k, near[0].labels))
    yield [
        numbered_like(far, local.labels) if _beats(far, local) else local
        for local, far in zip(near, found, strict=True)
    ]


def first_outlier(points: Array) -> Array:
    """A place above the points: far enough to pull, and for most data too near to earn a site of its own."""
    return np.array([np.quantile(points[:, 0], 0.7), points[:, 1].max() + 0.4 * (np.ptp(points, axis=0).max() or 1)])


def who_follows(calm: Sequence[Clustering], disturbed: Sequence[Clustering]) -> str:
    moves = {
        choice: np.linalg.norm(after.sites - before.sites, axis=1).max()
        for choice, before, after in zip(CHOICES, calm, disturbed, strict=True)
    }
    ranked = sorted(moves, key=lambda name: -moves[name])
    if len({number(move, 2) for move in moves.values()}) == 1:
        return f"One outlier moves a site by {number(moves[ranked[0]], 2)}, whatever the objective."
    parts = [f"{number(moves[name], 2)} under k-{name}" for name in ranked]
    return f"One outlier moves a site by {', '.join(parts[:-1])} and {parts[-1]}."


def who_reaches(results: Sequence[Clustering]) -> str:
    """What center's short tail costs the typical point."""
    median, center = (results[CHOICES.index(choice)].distances for choice in ("median", "center"))
    return (
        f"Under k-center no point is farther than {number(center.max(), 3)} from its site, against "
        f"{number(median.max(), 3)} under k-median; the average point is at {number(center.mean(), 3)}, against "
        f"{number(median.mean(), 3)}."
    )


def _best_from(result: Clustering, others: Sequence[Clustering]) -> Clustering:
    """So that no rival beats a solution under that solution's own objective."""
    problem = result.problem
    starts = [problem.nearest_allowed(other.sites) for other in others]
    rival = min((_settled(problem, sites) for sites in starts), key=lambda found: found.cost)
    return rival if _beats(rival, result) else result


def _settled(problem: Problem, sites: Array) -> Clustering:
    return Clustering.at(problem, polish(problem, sites))


def _beats(rival: Clustering, result: Clustering) -> bool:
    """By more than rounding. k-center has many optima, and a jump between two would be blamed on the outlier."""
    return rival.cost < result.cost * (1 - 1e-9)
