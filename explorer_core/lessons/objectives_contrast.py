"""Clustering the same points under every objective, with and without an outlier, and sentences that compare them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.lessons.teaching_sample import numbered_like, solving
from explorer_core.phrases import joined, number
from explorer_core.problem import objectives
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers.lloyd import polish

_ALMOST_TIED = 0.02  # of the cost: about what one point of the lesson's 60 adds to it


@dataclass(frozen=True)
class Effect:
    """How far an outlier pulls a site under one objective.

    It may also flip the clustering to an almost tied one, so that a site makes a longer `jump`, or get a site `alone`.
    """

    title: str
    pull: float
    jump: float = 0.0
    alone: bool = False


def solving_each_objective(points: Array, k: int, reference: Ints) -> Work[list[Clustering]]:
    """Cluster the points under each objective, numbered like the `reference` labels."""
    found = []
    for choice in objectives.CHOICES:
        found.append((yield from solving(replace(make_problem(points, 1, choice), k=k))))
    best = []
    for result in found:
        best.append(numbered_like(_best_from(result, found), reference))
        yield None
    return best


def adding_outlier(calm: Sequence[Clustering], outlier: Array) -> Iterator[list[Clustering]]:
    """Add an outlier to the `calm` clusterings, and yield them solved again: by Lloyd, then by the global search."""
    points = np.vstack([calm[0].X, outlier])
    near = [_settled(replace(before.problem, X=points), before.sites) for before in calm]
    yield near
    found = yield from run_yielding(near, solving_each_objective(points, calm[0].k, near[0].labels))
    yield [
        numbered_like(far, local.labels) if _beats(far, local) else local
        for local, far in zip(near, found, strict=True)
    ]


def first_outlier(points: Array) -> Array:
    """Return where the outlier starts: far enough above the points to pull, yet mostly too near to earn a site."""
    return np.array([np.quantile(points[:, 0], 0.7), points[:, 1].max() + 0.4 * (np.ptp(points, axis=0).max() or 1)])


def effect(calm: Clustering, disturbed: Clustering) -> Effect:
    """Measure an outlier's effect, by taking it away again and letting the sites settle.

    If they stay about where they are, at about the calm cost, then it only tipped a balance, and its pull is the little
    that they do move.
    """
    without = _settled(calm.problem, calm.problem.nearest_allowed(disturbed.sites))
    move = _farthest_move(calm, disturbed)
    pull = _farthest_move(without, disturbed)
    tied = without.cost <= (1 + _ALMOST_TIED) * calm.cost
    if tied and pull < move / 2:
        return Effect(calm.problem.title, pull, jump=move)
    alone = disturbed.sizes[disturbed.labels[-1]] == 1
    return Effect(calm.problem.title, move, alone=bool(alone))


def pull_sentence(effects: Sequence[Effect]) -> str:
    ranked = sorted(effects, key=lambda effect: -effect.pull)
    if len({number(effect.pull, 2) for effect in ranked}) == 1:
        return f"One outlier pulls a site by {number(ranked[0].pull, 2)}, whatever the objective."
    pulls = [f"{number(effect.pull, 2)} under {effect.title}" for effect in ranked]
    return f"One outlier pulls a site by {joined(pulls)}."


def besides_the_pull(effects: Sequence[Effect]) -> str:
    """Say which sites moved for another reason than the outlier's pull: a flip, or a site of its own."""
    sentences = [
        f"Under {effect.title} a site jumps by {number(effect.jump, 2)}, but that is a flip between two almost tied "
        "clusterings, which any small change could cause."
        for effect in effects
        if effect.jump
    ]
    if alone := [effect.title for effect in effects if effect.alone]:
        sentences.append(f"Under {joined(alone)} the outlier takes a site for itself.")
    return " ".join(sentences)


def why_they_differ(results: Sequence[Clustering]) -> str:
    """Say how each objective of free sites weighs a far point."""
    reasons = [_far_point_pull(result.problem) for result in results if not result.on_rows]
    return f"Why they differ: {'; '.join(reasons)}. A site that must stand on a row stays put or hops to another."


def residuals_sentence(results: Sequence[Clustering]) -> str:
    """Compare the longest and the mean distance under k-center and k-median, in a sentence."""
    distances = {result.problem.title: result.distances for result in results}
    median = distances["k-median"]
    center = distances["k-center"]
    return (
        f"Under k-center no point is farther than {number(center.max(), 3)} from its site, against "
        f"{number(median.max(), 3)} under k-median; the average point is at {number(center.mean(), 3)}, against "
        f"{number(median.mean(), 3)}."
    )


def _far_point_pull(problem: Problem) -> str:
    """Say how hard a far point pulls its site, which is the slope of its term in the cost."""
    objective = problem.objective
    if objective.combine == "max":
        how = "only the farthest point counts"
    elif objective.power == 1:
        how = "a far point pulls no harder than a near one"
    else:
        how = f"a point twice as far pulls {number(2 ** (objective.power - 1), 2)} times as hard"
    return f"under {problem.title} ({objective.formula}) {how}"


def _farthest_move(before: Clustering, after: Clustering) -> float:
    return float(np.linalg.norm(after.sites - before.sites, axis=1).max())


def _best_from(result: Clustering, others: Sequence[Clustering]) -> Clustering:
    """Improve a result by starting from the others' sites, so that none beats it under its own objective."""
    problem = result.problem
    starts = [problem.nearest_allowed(other.sites) for other in others]
    rival = min((_settled(problem, sites) for sites in starts), key=lambda found: found.cost)
    return rival if _beats(rival, result) else result


def _settled(problem: Problem, sites: Array) -> Clustering:
    return Clustering.at(problem, polish(problem, sites))


def _beats(rival: Clustering, result: Clustering) -> bool:
    """Return whether a rival costs less by more than rounding: a jump between tied optima is not the outlier's."""
    return rival.cost < result.cost * (1 - 1e-9)
