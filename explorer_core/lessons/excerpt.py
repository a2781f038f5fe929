"""A clustering cut down to as many rows, and as few columns, as a teaching picture can show."""

from dataclasses import dataclass, replace

import numpy as np

from explorer_core.analysis.contingency import match_labels
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.scaling import SCALES
from explorer_core.geometry.projection import View, sample_rows
from explorer_core.phrases import listed
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.metrics import METRICS
from explorer_core.problem.problem import Problem
from explorer_core.problem.validation import distinct_rows
from explorer_core.runtime.pausing import Work, repeating
from explorer_core.solvers.fit import fitting


@dataclass(frozen=True, eq=False)
class Excerpt:
    """k-means on some `rows` of the data, with no empty cluster. `notes` own up to a sample."""

    rows: Ints
    result: Clustering
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Flat:
    """Some `rows` of the data as `points` (m, 2) in a plane, measured from their `mean`, with the `labels` and the
    `sites` (k, 2) of the whole data's clustering. `notes` own up to a sample and a projection."""

    rows: Ints
    points: Array
    mean: Array
    labels: Ints
    sites: Array
    axes: tuple[str, str]
    notes: tuple[str, ...]


def excerpt_rows(result: Clustering, most: int) -> Ints:
    """A random sample of `most` rows, in order, with one from each cluster: so more than `most` if k is."""
    if len(result.X) <= most:
        return np.arange(len(result.X))
    needed = np.unique(result.labels, return_index=True)[1]
    if len(needed) < result.k:
        needed = np.union1d(needed, distinct_rows(result.X, result.k))
    others = np.random.default_rng(0).permutation(np.setdiff1d(sample_rows(len(result.X), most), needed))
    return np.union1d(needed, others[: max(0, most - len(needed))])


def solving(problem: Problem) -> Work[Clustering]:
    """The global search, with k cut to the distinct points: a projection can make rows coincide."""
    k = len(distinct_rows(problem.X, problem.k))
    return repeating(None, fitting(replace(problem, k=k)))


def excerpting(result: Clustering, most: int) -> Work[Excerpt]:
    """`result` is one of k-means. A sample is clustered anew, as the whole's sites are not its best."""
    rows = excerpt_rows(result, most)
    notes = sampled(len(rows), len(result.X))
    if not notes and result.sizes.all():
        return Excerpt(rows, result, notes)
    means = yield from solving(result.problem.subset(rows))
    return Excerpt(rows, numbered_like(means, result.labels[rows]), notes)


def flattened(result: Clustering, view: View, most: int) -> Flat:
    rows = excerpt_rows(result, most)
    points, notes = view.project(result.X[rows]), sampled(len(rows), len(result.X))
    if view.sentence:
        notes += (view.sentence, "Distances are measured in this plane.")
    mean = points.mean(axis=0)
    return Flat(rows, points - mean, mean, result.labels[rows], view.project(result.sites) - mean, view.axes, notes)


def numbered_like(result: Clustering, reference: Ints) -> Clustering:
    """The same clustering, with the numbers and so the colours that agree best with other labels."""
    numbers = np.append(match_labels(reference, result.labels), np.full(result.k, np.inf))[: result.k]
    sites: Array = result.sites[np.argsort(numbers)]
    return Clustering.at(result.problem, sites)


def scaling_notes(dataset: Dataset) -> tuple[str, ...]:
    """Owns up to distances that are not in the table's units."""
    changes = []
    if logged := [feature.column for feature in dataset.transform.features if feature.log]:
        changes.append(f"A log scale is used for {listed(logged, 3)}.")
    if dataset.scale != "none":
        verb = "standardised" if dataset.scale == "standard" else "scaled"
        changes.append(f"The columns were {verb}: {SCALES[dataset.scale]}.")
    if preparation := METRICS[dataset.distance].preparation:
        changes.append(preparation)
    return (*changes, "So distances and costs are not in the table's units.") if changes else ()


def sampled(shown: int, n: int) -> tuple[str, ...]:
    return (f"A sample of {shown:,} of the {n:,} rows: every number here is about the sample.",) if shown < n else ()
