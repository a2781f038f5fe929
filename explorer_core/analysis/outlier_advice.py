"""Whether a few far rows spoil a clustering, and how many of them to set aside."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.geometry.plane_view import sample_rows
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import cluster_totals, members
from explorer_core.problem.trimming import OUTLIER, OutlierBudget
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers.fit import fitting

_MOST_SHARE = 0.1  # of the weight: more are no exceptions
_USUAL = 0.8  # the quantile of the distances that stands for a usual row
_FAR = 3.5  # times that distance. In one column this is 4.5 standard deviations of a bell curve, and in more, more
_SMALLEST_GROUP = 4, 0.005  # the rows, and the share of the weight, from which a tight cluster is a group
_WORTH = 0.03  # the least share by which the other rows must come nearer to their sites
_ROWS_A_SITE = 5  # below which no row is unusual
_STARTS = 3  # of Lloyd's loop, for sites that need only tell far rows from near ones
_MOST_FITTED = 3_000  # rows on which sites are placed for a trial


@dataclass(frozen=True)
class OutlierAdvice:
    """The value of `outliers` to use, which sets some rows aside.

    `rows` are those, the farthest first, and `captured` is how many sites they held. `before` and
    `after` are the others' distance to the present sites and to the new ones: the mean, or for center the most.
    """

    outliers: float
    rows: Ints
    captured: int
    before: float
    after: float


def advising_outliers(result: Clustering, seed: int = 0) -> Work[OutlierAdvice | None]:
    """Return the advice for a clustering in which far rows hold or drag a site; else None.

    Far rows hide by drawing sites to themselves. So they are judged from sites that ignore a tenth of the weight.
    """
    problem = result.problem
    is_fit = problem.uses_only("sample_weight", "distance", "candidates", "fixed") and problem.metric.keeps_columns
    if not is_fit or problem.fixed_count == problem.k or np.count_nonzero(problem.weights) < _ROWS_A_SITE * problem.k:
        return None
    loads = cluster_totals(result.labels, result.k, problem.weights)
    has_small_cluster = loads.min() < min(_MOST_SHARE, 0.5 / problem.k) * problem.total_weight
    if not (has_small_cluster or (result.distances > _fence(problem, result.distances)).any()):
        return None
    if (robust := (yield from _fitted(replace(problem, outliers=_MOST_SHARE), seed, ["k-means++"] * _STARTS))) is None:
        return None
    fence = _fence(problem, robust.distances)
    is_far = (robust.distances > fence) & (problem.weights > 0)
    for rows in members(result.labels, result.k):
        if _is_group(result, rows, fence):
            is_far[rows] &= result.distances[rows] > fence
    far = np.flatnonzero(is_far)
    share = problem.weights[far].sum() / problem.total_weight
    if not (fence > 0 and 0 < share <= _MOST_SHARE):
        return None
    # With weights, a count would set aside the heavy rows and not the far ones.
    outliers = len(far) if OutlierBudget.of(0.5, problem.weights).sizes is None else _rounded_up(share)
    # Lloyd's loop quickly tells whether dragged sites gain anything. Only the search frees a site that is held.
    holds_site = (2 * cluster_totals(result.labels, result.k, problem.weights * is_far) > loads).any()
    trials: list[list[Any]] = [[None]] if holds_site else [[result.solution.sites, robust.solution.sites], [None]]
    for starts in trials:
        if (trimmed := (yield from _fitted(replace(problem, outliers=outliers), seed, starts))) is None:
            return None
        kept = (trimmed.labels != OUTLIER) & (problem.weights > 0)
        before, after = (_typical_distance(problem, each, kept) for each in (result.distances, trimmed.distances))
        if after >= (1 - _WORTH) * before:
            return None
    far_loads = np.bincount(result.labels, problem.weights * ~kept, result.k)
    captured = int(np.count_nonzero(2 * far_loads > loads))
    assert trimmed is not None
    aside = trimmed.outlier_rows[np.argsort(-trimmed.distances[trimmed.outlier_rows], kind="stable")]
    return OutlierAdvice(outliers, aside, captured, before, after)


def _fitted(problem: Problem, seed: int, starts: list[Any]) -> Work[Clustering | None]:
    """Cluster all rows with the best sites that these starts give on a sample. None if too few rows would be left."""
    sample = problem.without_weightless_rows()
    if len(sample.X) > _MOST_FITTED:
        sample = sample.subset(sample_rows(len(sample.X), _MOST_FITTED))
    needed = problem.k + sample.outlier_budget.most_rows
    if len(sample.X) < needed or len(distinct_rows(sample.X, problem.k)) < problem.k:
        return None
    found = []
    for i, start in enumerate(starts):
        found.append((yield from run_yielding(None, fitting(sample, seed + i, start))))
    best = min(found, key=lambda each: each.cost)
    return Clustering.of(problem, (yield from problem.assigning(best.solution.sites)))


def _fence(problem: Problem, distances: Array) -> float:
    """Return the distance from its site beyond which a row is far."""
    return _FAR * float(np.quantile(distances, _USUAL, weights=problem.weights, method="inverted_cdf"))


def _is_group(result: Clustering, rows: Ints, fence: float) -> bool:
    """Return whether a cluster's rows are many and close enough to deserve their site, however far the others are."""
    weights = result.problem.weights[rows]
    fewest, least_share = _SMALLEST_GROUP
    is_large = np.count_nonzero(weights) >= fewest and weights.sum() >= least_share * result.problem.total_weight
    return bool(is_large and weights[result.distances[rows] <= fence].sum() >= 0.9 * weights.sum())


def _typical_distance(problem: Problem, distances: Array, rows: np.ndarray) -> float:
    if problem.objective.combine == "max":
        return float(distances[rows].max())
    return float(np.average(distances[rows], weights=problem.weights[rows]))


def _rounded_up(share: float) -> float:
    return -float(phrases.bound(-share, 3))
