"""The lessons teach the plain problem: points that all count alike, straight distances, and sites without limits."""

from collections.abc import Callable
from dataclasses import dataclass

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.geometry.maps import projection_for
from explorer_core.problem.metrics import METRICS


@dataclass(frozen=True, eq=False)
class Plain:
    """The points X (n, d), their columns' names, and the way from such points to the units of those columns."""

    X: Array
    names: tuple[str, ...]
    to_units: Callable[[Array], Array]


def plain_points(dataset: Dataset) -> Plain:
    """Places become the points of their map."""
    if dataset.coordinates is None:
        return Plain(dataset.drawn, dataset.names, dataset.to_units)
    xy = projection_for(dataset.coordinates).project(dataset.coordinates)
    return Plain(xy, ("km east", "km north"), lambda points: points)


def left_out(dataset: Dataset, limited: bool, pinned: bool) -> str:
    """A sentence on what the plain problem lacks of the user's own, or "" if they are the same."""
    parts = {
        "the weights": dataset.weights is not None,
        METRICS[dataset.distance].beyond_plain: True,
        "the candidates": dataset.candidates and dataset.distances is None,
        "the existing sites": dataset.fixed or pinned,
        "the limits on size": limited or dataset.has_capacities,
    }
    if not (lacking := [words for words, there in parts.items() if words and there]):
        return ""
    points = "the places as plain points of a flat map" if dataset.choices.are_places else "the rows as plain points"
    return f"This page takes {points}. It leaves out {phrases.joined(lacking)}, so its clusters are not your result."
