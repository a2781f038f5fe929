"""The neighbour view: a t-SNE layout for rows of many columns, and the rule for when it replaces the PCA plane."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.pca import approximate_axes
from explorer_core.geometry.plane_view import View, sample_rows
from explorer_core.geometry.tsne import tsne
from explorer_core.geometry.view_coordinates import site_places
from explorer_core.problem.clustering import Step
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Work

MOST_ROWS = 2_000  # a few seconds' work
_FEWEST_ROWS = 30  # with fewer, t-SNE draws groups that are not there
_FEWEST_UNASKED = 150  # a plane is crowded only from about this many
_LEAST_KEPT = 0.5  # of the variance: a plane that keeps less hides most of it
_MOST_COLUMNS = 100  # neighbours are found on this many principal components


@dataclass(frozen=True, eq=False)
class NeighbourView(Layout):
    """Rows laid out by t-SNE. A site has no position there, so it is drawn in the middle of its cluster."""

    def sites(self, problem: Problem, step: Step) -> Array:
        return site_places(problem.X[self.rows], self.xy, step.sites)


def is_possible(dataset: Dataset) -> bool:
    """Return whether the dataset can have a neighbour view. Candidate sites are not rows, so would have no position."""
    X = dataset.drawn
    if dataset.candidates or dataset.kind.picture == "places":
        return False
    return X.shape[1] > 2 and len(X) >= _FEWEST_ROWS and bool(np.ptp(X[sample_rows(len(X), MOST_ROWS)], axis=0).any())


def is_better(dataset: Dataset, principal: View) -> bool:
    """Return whether the neighbour view should be shown by default, as the principal plane hides too much."""
    return len(dataset.X) >= _FEWEST_UNASKED and principal.kept < _LEAST_KEPT and is_possible(dataset)


def viewing(X: Array) -> Work[NeighbourView]:
    """Compute the neighbour view of X (n, d), always the same one. It starts from the principal plane."""
    yield
    rows = sample_rows(len(X), MOST_ROWS)
    centred = X[rows] - X[rows].mean(axis=0)
    centred /= np.abs(centred).max()
    points = centred @ approximate_axes(centred, _MOST_COLUMNS)
    yield
    # Small, as t-SNE wants; and with no two points at one place, from which they could never part.
    start = 1e-4 * (points[:, :2] / points[:, 0].std() + np.random.default_rng(0).normal(0, 0.01, (len(rows), 2)))
    xy = yield from tsne(points, start)
    sentence = "A neighbour view (t-SNE): similar points lie together, but distances and group sizes are not to scale."
    return NeighbourView(rows, xy, sentence=sentence)
