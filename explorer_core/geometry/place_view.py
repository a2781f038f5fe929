"""The layout of places: on a map if they have coordinates, and else in a sketch made from their table of distances."""

from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.geometry import outlines
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.map_projection import Projection, projection_for
from explorer_core.geometry.pca import leading_axes
from explorer_core.problem import globe
from explorer_core.problem.clustering import Step
from explorer_core.problem.problem import Problem

_SKETCH = "The places or the sites have no coordinates, so this is only a sketch in which near ones lie together."
_BY_TABLE = "Distances are the table's, so a place need not go to the site that looks nearest."
_NEIGHBOURS = 3  # rows among which a sketch puts a column
_GRID = 90  # corners each way on which the cells' borders are traced


@dataclass(frozen=True, eq=False)
class PlaceView(Layout):
    """The layout of places: on a map's `projection`, or in a sketch without one.

    With a table of distances, `columns` (m, 2) are the positions of its m candidate sites.
    """

    projection: Projection | None
    columns: Array | None = None

    @classmethod
    def on_map(cls, degrees: Array, rows: Ints, candidates: Array | None = None, table: bool = False) -> "PlaceView":
        """Map these rows and the candidates, given in degrees. With `table`, the candidates are a table's columns."""
        everywhere = degrees[rows] if candidates is None else np.vstack([degrees[rows], candidates])
        projection = projection_for(everywhere)
        xy = projection.project(everywhere)
        columns = xy[len(rows) :] if table else None
        lines = outlines.outlines(projection, xy if table else xy[: len(rows)])
        sentence = " ".join(filter(None, [_BY_TABLE if table else "", outlines.CREDIT if len(lines["shores"]) else ""]))
        return cls(rows, xy[: len(rows)], projection, columns, sentence=sentence, outlines=lines)

    @classmethod
    def sketched(cls, table: Array, rows: Ints) -> "PlaceView":
        """Place rows by classical scaling of a table of distances (n, m), and each column among its nearest rows."""
        known = table[rows]
        longest = known.max(initial=0, where=np.isfinite(known)) or 1
        distances = np.minimum(known / longest, 1.5)  # no route is drawn as a long one
        centred = distances**2 - (distances**2).mean(axis=0)
        if table.shape[1] > 2:
            centred -= centred.mean(axis=1, keepdims=True)
        leading = centred @ leading_axes(centred, min(2, *centred.shape))
        xy = np.zeros((len(rows), 2))
        xy[:, : leading.shape[1]] = leading / np.sqrt(np.maximum(np.linalg.norm(leading, axis=0), 1e-12))
        near = np.argsort(distances, axis=0, kind="stable")[:_NEIGHBOURS]
        closeness = 1 / (np.take_along_axis(distances, near, axis=0) + 1e-9)
        columns = np.einsum("nm,nmc->mc", closeness / closeness.sum(axis=0), xy[near])
        return cls(rows, xy, None, columns, sentence=f"{_SKETCH} {_BY_TABLE}", outlines=outlines.NONE)

    def sites(self, problem: Problem, step: Step) -> Array:
        return self.place(step.sites)

    def place(self, sites: Array) -> Array:
        """Return the positions (k, 2) of sites, which are given in degrees or as a table's column numbers."""
        if self.columns is not None:
            return self.columns[sites[:, 0].astype(np.intp)]
        assert self.projection
        return self.projection.project(sites)

    def to_stage(self, sites: Array) -> Array:
        """Convert sites to the stage's coordinates: their position as drawn, then a column or a vector in km."""
        measured = globe.RADIUS * globe.to_vectors(sites) if self.columns is None else sites
        return np.hstack([self.place(sites), measured])

    def from_stage(self, coordinates: Array) -> Array:
        """Convert the stage's coordinates to sites: the inverse of `to_stage`."""
        return globe.to_degrees(coordinates[:, 2:]) if self.columns is None else coordinates[:, 2:].round()

    def cell_borders(self, problem: Problem, step: Step, box: Array) -> list[Array]:
        shifts = cell_shifts(problem, step)
        if self.columns is not None or self.projection is None or shifts is None:
            return []
        corners = np.stack(np.meshgrid(*np.linspace(box[:2], box[2:], _GRID).T), axis=-1)
        places = replace(problem.without_limits(), X=self.projection.invert(corners.reshape(-1, 2)))
        scores = problem.objective.terms(places.squared_to_each(step.sites)).T + shifts
        lines = _borders(corners, scores.reshape(_GRID, _GRID, -1))
        ends = lines[:, 0]
        on_map = np.abs(self.projection.project(self.projection.invert(ends)) - ends).max(axis=1, initial=0) < 1
        return list(lines[on_map])


def view_of_places(display: PlaceDisplay, rows: Ints) -> PlaceView:
    """Lay out these rows of a dataset of places: on a map if everything has coordinates, and else in a sketch."""
    dataset = display.dataset
    if dataset.distances is not None and not display.has_map:
        return PlaceView.sketched(dataset.distances, rows)
    candidates = dataset.candidates.coordinates if dataset.candidates else None
    return PlaceView.on_map(dataset.values, rows, candidates, table=dataset.distances is not None)


def cell_shifts(problem: Problem, step: Step) -> Array | None:
    """Return what each site adds to rᵖ, (k,), so that a place belongs to the site where the sum is least.

    Under limits on size such shifts exist only if the rows' demands follow their weights. Otherwise return None.
    """
    if problem.limits is None or step.offsets is None:
        return np.zeros(problem.k)
    demand = problem.limits.demand
    ratio = demand.sum() / problem.total_weight
    return ratio * step.offsets if np.allclose(demand, ratio * problem.weights, atol=0) else None


def _borders(corners: Array, scores: Array) -> Array:
    """Trace where the least of the scores (r, c, k) changes on a grid (r, c, 2), as short lines (s, 2, 2)."""
    around = [np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, 1:], np.s_[1:, :-1]]
    crossings = np.full((4, *corners[around[0]].shape), np.nan)
    for side, (a, b) in enumerate(zip(around, around[1:] + around[:1], strict=True)):
        first = scores[a].argmin(axis=-1, keepdims=True)
        second = scores[b].argmin(axis=-1, keepdims=True)
        leads = np.take_along_axis(scores[a], second, -1) - np.take_along_axis(scores[a], first, -1)
        lags = np.take_along_axis(scores[b], first, -1) - np.take_along_axis(scores[b], second, -1)
        crossed = (first != second)[..., 0]
        part = leads[crossed] / (leads + lags)[crossed]
        crossings[side][crossed] = corners[a][crossed] + part * (corners[b] - corners[a])[crossed]
    squares = crossings[:, np.isfinite(crossings[..., 0]).any(axis=0)]
    lines = np.stack([squares, np.broadcast_to(np.nanmean(squares, axis=0), squares.shape)], axis=2)
    return lines[np.isfinite(squares[..., 0])]
