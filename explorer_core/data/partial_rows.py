"""Rows with gaps, under `missing="nearest"`: they go to the site that is nearest in the columns that they have.

If too few rows are complete to find the sites from, the gaps are filled from the nearest rows instead.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.transform import Transform
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import Mask, spread_rows

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset

_NEIGHBOURS = 5
_DONORS = 1_000  # rows among which the nearest are sought, so that the time grows only as the rows do
_BATCH = 2_000  # rows compared with them at once


@dataclass(frozen=True, eq=False)
class PartialRows:
    """The table's `rows` (m,) that are placed once the sites are found. Their scaled X (m, d) is NaN in the gaps."""

    rows: Ints
    X: Array
    weights: Array | None = None


def questions(transform: Transform) -> dict[str, int]:
    """Return a feature's position for each column that can be left unanswered, as a tick box cannot."""
    return {f.column: j for j, f in enumerate(transform.features) if "" not in transform.levels.get(f.column, ())}


def answered_half(transform: Transform, gaps: Mask) -> Mask:
    """Return which rows (n,) have a value in at least half of the columns, given the features' `gaps` (n, d)."""
    asked = list(questions(transform).values())
    return 2 * gaps[:, asked].sum(axis=1) <= len(asked)


def completed(X: Array, sites: Array) -> tuple[Array, Ints]:
    """Return the points (m, d) with their NaNs taken from the site nearest in their other columns, and that site."""
    labels = np.column_stack([np.nansum((X - site) ** 2, axis=1) for site in sites]).argmin(axis=1)
    return np.where(np.isnan(X), sites[labels], X), labels


def with_placed(dataset: "Dataset", result: Clustering) -> "tuple[Dataset, Clustering]":
    """Return a dataset and its clustering with the partial rows after the complete ones, to count and describe them.

    The sites and the cost stay those of the complete rows, so the pair is not for solving or proving.
    """
    if (partial := dataset.partial) is None:
        return dataset, result
    placed, labels = completed(partial.X, result.sites)
    X = np.vstack([dataset.X, placed])
    weights = None if dataset.weights is None or partial.weights is None else np.r_[dataset.weights, partial.weights]
    squared = np.r_[result.solution.squared, ((placed - result.sites[labels]) ** 2).sum(axis=1)]
    solution = replace(result.solution, labels=np.r_[result.labels, labels], squared=squared)
    values = np.vstack([dataset.values, dataset.to_units(placed)])
    rows = np.r_[dataset.rows, partial.rows]
    everyone = replace(dataset, X=X, values=values, rows=rows, weights=weights, demand=None, partial=None)
    return everyone, replace(result, problem=replace(result.problem, X=X, sample_weight=weights), solution=solution)


def filled_from_nearest(values: Array) -> Array:
    """Return the values (n, d) with each NaN replaced by the mean of the few nearest rows that have that column.

    Rows are compared on the columns that both have, each scaled to its range. No column may be all NaN.
    """
    has = ~np.isnan(values)
    lows = np.nanmin(values, axis=0)
    spans = np.nanmax(values, axis=0) - lows
    points = np.nan_to_num((values - lows) / np.where(spans > 0, spans, 1))
    donors = np.union1d(spread_rows(len(values), _DONORS), has.argmax(axis=0))  # so that each column has one
    theirs, they_have = points[donors].T, has[donors].T.astype(float)
    filled = values.copy()
    lacking = np.flatnonzero(~has.all(axis=1))
    for start in range(0, len(lacking), _BATCH):
        rows = lacking[start : start + _BATCH]
        own, shared = points[rows], has[rows] @ they_have
        squared = own**2 @ they_have + has[rows] @ theirs**2 - 2 * own @ theirs
        distances = np.divide(squared, shared, out=np.full(shared.shape, np.inf), where=shared > 0)
        for j in np.flatnonzero(~has[rows].all(axis=0)):
            takers, givers = np.flatnonzero(~has[rows, j]), np.flatnonzero(they_have[j])
            count = min(_NEIGHBOURS, len(givers))
            nearest = np.argpartition(distances[np.ix_(takers, givers)], count - 1, axis=1)[:, :count]
            filled[rows[takers], j] = values[donors[givers[nearest]], j].mean(axis=1)
    return filled
