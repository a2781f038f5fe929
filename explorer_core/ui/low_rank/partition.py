"""The partition that the Low rank page works on, and its picture: points beside matrices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.lessons.teaching_sample import scaling_notes
from explorer_core.relaxations import forms
from explorer_core.ui import current, session
from explorer_core.ui.widgets.lesson import is_means, lesson, means_sample, plain, usual_view

SHOWN_COLUMNS = 8  # of the sites, in the picture
_MOST_POINTS = 200
_FAR = 100  # times their spread from the origin: beyond it, five digits of Σ‖x‖² − (6) no longer show the cost
_THREE = np.array([[1.0, 1.0], [2.0, 4.0], [6.0, 2.0]])


@dataclass(frozen=True, eq=False)
class Points:
    """The points X (n, d) of the Low rank page, and the labels that they `start` with.

    `compact` is X in n columns or fewer, and `plane` (n, 2) its picture. The rows have the table's `names` and
    `numbers`; `to_units` takes points back to its `columns`.
    """

    key: str
    X: Array
    compact: Array
    plane: Array
    start: Ints
    names: Sequence[str]
    numbers: Ints
    columns: Sequence[str]
    to_units: Callable[[Array], Array] = np.asarray
    notes: tuple[str, ...] = ()


_THREE_POINTS = Points("three", _THREE, _THREE, _THREE, np.array([0, 0, 1]), ["x₁", "x₂", "x₃"], np.arange(1, 4), "xy")


@dataclass(frozen=True, eq=False)
class Partition:
    points: Points
    labels: Ints

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def moved(self) -> int:
        return int((self.labels != self.points.start).sum())

    @cached_property
    def D(self) -> Array:
        return cdist(self.points.compact, self.points.compact, "sqeuclidean")

    @cached_property
    def U(self) -> Array:
        return forms.factor(self.labels)

    @cached_property
    def values(self) -> list[float]:
        return forms.values(self.points.compact, self.labels)

    def settled(self, value: float) -> float:
        """Return a cost, or 0 if it is only rounding."""
        return value if value > 1e-14 * float(np.vdot(self.points.compact, self.points.compact)) else 0.0


def partition(own_data: bool) -> Partition:
    points = _own_points() if own_data else _THREE_POINTS
    return Partition(points, session.shelf("moved").get(points.key, points.start))


def put_back() -> None:
    session.shelf("moved").clear()


def matrix(name: str, meaning: str, values: Array, kinds: str = "point point", top: float = 0) -> dict[str, Any]:
    """Describe a heatmap for matrices.js. Colour is full at `top`, or else at nearly the largest entry.

    `kinds` says what a row and a column stand for: a point, a site, a feature of the table, or another column.
    """
    sizes = abs(values)
    values = np.where(sizes > 1e-12 * sizes.max(), values, 0)
    top = top or float(np.quantile(sizes[sizes > 0], 0.98) if sizes.any() else 1)
    return {"name": name, "meaning": meaning, "values": values, "kinds": kinds.split(), "top": top}


def chip(name: str, value: float | str, marked: bool = False) -> dict[str, Any]:
    return {"name": name, "value": value if isinstance(value, str) else phrases.number(value), "marked": marked}


def show(now: Partition, matrices: Sequence[dict[str, Any]], chips: Sequence[dict[str, Any]], **other: Any) -> None:
    """Draw the points beside these matrices. `other` overrides the labels, the sites, or whether points can move."""
    points = now.points

    def moved(edit: dict[str, Any]) -> None:
        labels = np.array(edit["labels"], dtype=np.intp)
        if edit["key"] == points.key and np.array_equal(np.unique(labels), np.arange(now.k)):
            put_back()
            session.shelf("moved")[points.key] = labels

    data = {"key": points.key, "points": points.plane, "names": points.names, "labels": now.labels, "movable": True}
    data |= {"sites": forms.means(points.plane, now.labels), "matrices": matrices, "chips": chips}
    data |= {"numbers": points.numbers, "columns": list(points.columns[:SHOWN_COLUMNS])}
    lesson("matrices", data | other, on_edit=moved)


def _own_points() -> Points:
    excerpt = means_sample(_MOST_POINTS)
    result, view = excerpt.result, usual_view()

    def arranged() -> Points:
        dataset = session.dataset()
        to_units = plain().to_units
        plane = view.project(result.X)
        order = np.lexsort((plane[:, 0], result.labels))
        notes = ["Rows are sorted by cluster.", *scaling_notes(dataset), *excerpt.notes]
        origin = np.zeros(result.X.shape[1])
        if abs(result.X).max() > _FAR * np.ptp(result.X, axis=0).max() > 0:
            origin = result.X.mean(axis=0)
            notes.append("The points lie so far from 0 that XXᵀ is taken about their mean, which changes no distance.")
        if view.sentence:
            notes.append(f"{view.sentence} The matrices use every column.")
        if not is_means():
            notes.append("Only k-means has these forms, so this page shows k-means.")
        X = result.X[order] - origin
        rows = excerpt.rows[order]
        return Points(
            key,
            X,
            forms.compact(X),
            plane[order],
            start=result.labels[order],
            names=dataset.row_names(rows),
            numbers=dataset.rows[rows] + 1,
            columns=plain().names,
            to_units=lambda points: to_units(points + origin),
            notes=tuple(notes),
        )

    key = f"{current.key_of(result)} {is_means()}"
    return session.remember("low rank", key, arranged)
