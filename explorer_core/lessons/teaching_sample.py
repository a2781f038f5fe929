"""Samples and projections of a clustering that are small enough for a lesson, with notes on what they leave out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.contingency import match_labels
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.geometry.map_projection import projection_for
from explorer_core.geometry.plane_view import View, sample_rows
from explorer_core.phrases import listed
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers.fit import fitting
from explorer_core.spec import SCALES, ProblemOptions


@dataclass(frozen=True, eq=False)
class TeachingSample:
    """A k-means clustering of some `rows` of the data, with no empty cluster. `notes` say if it is a sample."""

    rows: Ints
    result: Clustering
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class PlaneSample:
    """Some `rows` of the data projected on a plane, as `points` (m, 2) measured from their `mean`.

    `labels` and `sites` (k, 2) are those of the whole data's clustering. `notes` mention a sample and a projection.
    """

    rows: Ints
    points: Array
    mean: Array
    labels: Ints
    sites: Array
    axes: tuple[str, str]
    notes: tuple[str, ...]


def rows_of_every_cluster(result: Clustering, most: int) -> Ints:
    """Sample `most` rows, in order, with one from each cluster: so more than `most` if k is."""
    if len(result.X) <= most:
        return np.arange(len(result.X))
    needed = np.unique(result.labels, return_index=True)[1]
    if len(needed) < result.k:
        needed = np.union1d(needed, distinct_rows(result.X, result.k))
    others = np.random.default_rng(0).permutation(np.setdiff1d(sample_rows(len(result.X), most), needed))
    return np.union1d(needed, others[: max(0, most - len(needed))])


def solving(problem: Problem) -> Work[Clustering]:
    """Run the global search, with k cut to the distinct points: a projection can make rows coincide."""
    k = len(distinct_rows(problem.X, problem.k))
    return run_yielding(None, fitting(replace(problem, k=k)))


def clustering_a_sample(result: Clustering, most: int) -> Work[TeachingSample]:
    """Cut a k-means result down to `most` rows. A sample is clustered anew, as the whole's sites are not its best."""
    rows = rows_of_every_cluster(result, most)
    notes = sampled(len(rows), len(result.X))
    if not notes and result.sizes.all():
        return TeachingSample(rows, result, notes)
    means = yield from solving(result.problem.subset(rows))
    return TeachingSample(rows, numbered_like(means, result.labels[rows]), notes)


def plane_sample(result: Clustering, view: View, most: int) -> PlaneSample:
    rows = rows_of_every_cluster(result, most)
    points, notes = view.project(result.X[rows]), sampled(len(rows), len(result.X))
    if view.sentence:
        notes += (view.sentence, "Distances are measured in this plane.")
    mean = points.mean(axis=0)
    return PlaneSample(
        rows, points - mean, mean, result.labels[rows], view.project(result.sites) - mean, view.axes, notes
    )


def numbered_like(result: Clustering, reference: Ints) -> Clustering:
    """Renumber the clusters to agree best with the `reference` labels, so that their colours match."""
    numbers = np.append(match_labels(reference, result.labels), np.full(result.k, np.inf))[: result.k]
    sites: Array = result.sites[np.argsort(numbers)]
    return Clustering.at(result.problem, sites)


def scaling_notes(dataset: Dataset) -> tuple[str, ...]:
    """Return sentences on how the columns were transformed, if distances are not in the table's units."""
    changes = []
    if logged := [feature.column for feature in dataset.transform.features if feature.log]:
        changes.append(f"A log scale is used for {listed(logged, 3)}.")
    if dataset.scale != "none":
        verb = "standardised" if dataset.scale == "standard" else "scaled"
        changes.append(f"The columns were {verb}: {SCALES[dataset.scale]}.")
    if preparation := dataset.metric.preparation:
        changes.append(preparation)
    return (*changes, "So distances and costs are not in the table's units.") if changes else ()


def sampled(shown: int, n: int) -> tuple[str, ...]:
    return (f"A sample of {shown:,} of the {n:,} rows: every number here is about the sample.",) if shown < n else ()


@dataclass(frozen=True, eq=False)
class PlainPoints:
    """The rows as Euclidean points X (n, d), their columns' names, and the function back to those columns' units."""

    X: Array
    names: tuple[str, ...]
    to_units: Callable[[Array], Array]


def plain_points(dataset: Dataset) -> PlainPoints:
    """Return the dataset's rows as Euclidean points. Places become their positions on the map, in km."""
    if dataset.coordinates is None:
        return PlainPoints(dataset.drawn, dataset.names, dataset.to_units)
    xy = projection_for(dataset.coordinates).project(dataset.coordinates)
    return PlainPoints(xy, ("km east", "km north"), lambda points: points)


def left_out(dataset: Dataset, options: ProblemOptions) -> str:
    """Say what a lesson's plain problem lacks of the user's own, or return "" if they are the same."""
    parts = {
        "the weights": dataset.weights is not None,
        dataset.metric.beyond_plain: True,
        "the candidates": dataset.candidates and dataset.distances is None,
        "the existing sites": dataset.fixed or options.pins,
        "the limits on size": options.limits_sizes or dataset.has_capacities,
        "the setting aside of outliers": options.outliers,
        "the radius": options.objective == "coverage",
    }
    if not (lacking := [words for words, there in parts.items() if words and there]):
        return ""
    points = (
        "the rows as plain points" if dataset.kind.picture != "places" else "the places as plain points of a flat map"
    )
    return f"This page takes {points}. It leaves out {phrases.joined(lacking)}, so its clusters are not your result."
