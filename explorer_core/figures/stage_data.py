"""The data that the stage (ui/web/stage.js) draws: the points in a layout, a run's steps, and a column to colour by."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import DepotWording, shared_among, trip_name
from explorer_core.analysis.describe.segment_wording import Wording
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.transform import levels_of
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.place_view import PlaceView, cell_shifts, view_of_places
from explorer_core.geometry.plane_view import PlaneLayout, View, sample_rows, view_of
from explorer_core.geometry.reach_circles import in_frame
from explorer_core.geometry.view_coordinates import Rotation, Warp, rotation_for
from explorer_core.palette import CATEGORIES
from explorer_core.problem import globe
from explorer_core.problem.clustering import Clustering, Step, StopReason
from explorer_core.problem.coverage import ALLOWANCE
from explorer_core.problem.problem import Problem

MAX_POINTS = 100_000
_MAX_NUMBERS = 1_250_000  # the browser passes over all the coordinates at each frame of a drag
_MIN_POINTS = 1_100  # a wider table needs no more coordinates than this many points have
_NAMED_COLUMNS = 6
_MOST_STRAYS = 0.02  # the share of points in a cell of another colour from which the cells look wrong
_MOST_JUDGED = 2_000  # points enough to tell that share
_SLICE = "The cells are this plane's slice of the full diagram, so a point off the plane may lie in another's cell."
_ONE_COLUMN = "One column: the points are spread up and down only to show how many there are."
_DISCS = "A site has no place in this picture, so its disc marks the middle of its cluster."
_UNFOLDED = (
    "The unfolded space, in which Lloyd's loop runs: points that chains of neighbours connect land together, "
    "often on one spot, so the dots are scattered a little."
)
_ENDINGS: dict[StopReason, str] = {
    "converged": "Lloyd has come to rest.",
    "small gains": "Lloyd ends here, as a round gained almost nothing.",
    "round limit": "Lloyd ends here, at its limit on rounds.",
    "interrupted": "The search was stopped. These are the best sites that it had found.",
    "placed": "These sites were found without Lloyd's steps.",
}
_SCATTER = 0.04  # a standard deviation in the unfolded space, whose rows have length 1


@dataclass(frozen=True, eq=False)
class Space:
    """One view of the data on the stage.

    `rows` are the dataset's rows that are shown, and `coordinates` converts sites to and from the browser's.
    `data` is what the browser gets: `Space` in ui/web/stage/types.js.
    """

    rows: Ints
    coordinates: Rotation | PlaceView | Warp
    data: dict[str, Any]


def space(dataset: Dataset, view: View, sliced: bool = True) -> Space:
    """Show the rows on a plane. `sliced` is false for a plane that shows every point in its own cell."""
    d = dataset.X.shape[1]
    layout = PlaneLayout.of(dataset.drawn, view, _rows(*dataset.X.shape))
    rotation = rotation_for(view, dataset.drawn[layout.rows])
    notes = [dataset.metric.preparation, _ONE_COLUMN if d == 1 else ""]
    own = {
        "xy": None if d == 2 else layout.xy,
        "single": d == 1,
        "cellsSentence": "" if d <= 2 else _SLICE if sliced else "Every point lies in its own cell.",
    }
    key = view.origin.tobytes() + view.basis.tobytes()
    return _space(dataset, layout, rotation, rotation.to_stage(dataset.drawn[layout.rows]), key, notes, **own)


def space_by_shape(dataset: Dataset, problem: Problem, view: View) -> Space:
    """Show the rows on a plane of their own columns, while the solver works in their spectral embedding."""
    rows = _rows(len(problem.X), max(dataset.X.shape[1], problem.k))
    return space_of_neighbours(dataset, problem, PlaneLayout.of(dataset.X, view, rows))


def space_of_neighbours(dataset: Dataset, problem: Problem, layout: Layout) -> Space:
    """Show the rows in a layout that is no projection of the problem's space, such as the neighbour view."""
    points = problem.X[layout.rows]
    warp = Warp(points, layout.xy, rotation_for(view_of(points), points))
    key = points.shape, layout.xy.tobytes()
    return _space(dataset, layout, warp, warp.rotation.to_stage(points), key, [_DISCS], warped=True, glides=True)


def unfolded_space(dataset: Dataset, problem: Problem) -> Space:
    """Show the spectral embedding of a problem by connection, with k of 2 or more."""
    rows = _rows(*problem.X.shape)
    view = view_of(problem.X, ["Eigenvector 1", "Eigenvector 2"] if problem.k == 2 else ())
    view = replace(view, columns=())  # its axes are not the table's columns
    rotation = rotation_for(view, problem.X[rows])
    flat = rotation.to_stage(problem.X[rows])
    xy = flat[:, :2] + np.random.default_rng(0).normal(0, _SCATTER, (len(rows), 2))
    layout = PlaneLayout(rows, xy, view, sentence=_UNFOLDED, axes=view.axes)
    notes = [view.sentence.replace("columns", "eigenvectors")]
    cells = _SLICE if problem.k > 2 else ""
    return _space(dataset, layout, rotation, flat, (problem.k, "unfolded"), notes, cellsSentence=cells, glides=True)


def space_of_places(display: PlaceDisplay) -> Space:
    """Show places on their map, or in the sketch of their table of distances."""
    dataset, table = display.dataset, display.dataset.distances
    rows = _rows(len(dataset.rows), 3 if table is None else table.shape[1])
    layout = view_of_places(display, rows)
    flat = globe.RADIUS * globe.to_vectors(dataset.X[rows]) if table is None else table[rows].astype(float)
    in_miles = display.unit == "miles"
    base_map = layout.projection and layout.outlines | {
        "axes": layout.projection.axes.tolist(),
        "wholeWorld": layout.projection.whole_world,
        "rim": layout.projection.rim,
        "unit": "miles" if in_miles else "km",
        "kmPerUnit": globe.KM_PER_MILE if in_miles else 1,
    }
    return _space(dataset, layout, layout, flat, display.unit, [], map=base_map)


def run(result: Clustering, shown: Space, wording: Wording | None = None) -> dict[str, Any]:
    """Describe a clustering's steps for the browser to replay: `RunData` in ui/web/stage/types.js."""
    problem = result.problem
    trips = wording if isinstance(wording, DepotWording) else None
    closable = trips.display.costs.existing if trips and trips.display.costs.may_close else None
    stopped = result.stop_reason == "interrupted"
    ending = _ENDINGS[result.stop_reason]
    if not stopped and any(step.kind == "search" for step in result.steps):
        best = "The shortest trips" if trips and problem.opening_cost is None else "The lowest cost"
        ending = f"{best} that the search found."
    if not stopped and problem.radius is not None:
        ending = "The most that the search could bring within the radius."
    return {
        "k": result.k,
        "onRows": problem.is_discrete and not shown.data["candidates"],
        "fixed": problem.fixed_count,
        "paintable": problem.uses_only() and problem.embedding is None and not isinstance(shown.coordinates, Warp),
        "closable": None if closable is None else shown.coordinates.to_stage(closable),
        "priced": problem.opening_cost is not None,
        "pinnable": problem.metric.keeps_columns and closable is None,
        "objective": objective(problem),
        "trip": trips and _trip(problem, trips),
        "outliers": _outliers(result, shown.rows) if problem.outliers else None,
        "moves": None if problem.limits is None else _moves(result, shown.rows),
        "offsets": None if problem.limits is None else _offsets(result),
        "sites": np.vstack([shown.coordinates.to_stage(step.sites) for step in result.steps]),
        "costs": np.array([_transport(problem, step) for step in result.steps]),
        "kinds": [step.kind for step in result.steps],
        "focus": _focus(result, shown),
        "ending": wording.reworded(ending) if wording else ending,
        "costName": "spread" if wording and wording.says_spread else "cost",
        "stopped": stopped,
    }


def cells_agree(result: Clustering, shown: Space) -> bool:
    """Return whether, in the picture, nearly all points lie in the cell of their own cluster."""
    if isinstance(shown.coordinates, Warp):
        return False
    shifts = cell_shifts(result.problem, result.steps[-1])
    if shifts is None or isinstance(shown.coordinates, PlaceView):
        return shifts is not None and result.problem.metric.is_curved
    judged = sample_rows(len(shown.rows), _MOST_JUDGED)
    in_plane = shown.data["flat"][judged].copy()
    in_plane[:, 2:] = 0
    squared = cdist(in_plane, shown.coordinates.to_stage(result.solution.sites), "sqeuclidean")
    cells = (result.problem.objective.terms(squared) + shifts).argmin(axis=1)
    return bool(np.mean(cells != result.nearest_labels[shown.rows[judged]]) <= _MOST_STRAYS)


def objective(problem: Problem) -> dict[str, Any]:
    """Describe the objective for the browser, which works out costs and says where a site goes."""
    site = problem.objective.site
    if problem.is_discrete:
        site = f"the best {'point' if problem.on_rows else 'candidate'} for its cluster"
    reach = {} if problem.radius is None else {"radius": problem.radius * (1 + ALLOWANCE)}
    return {"power": problem.objective.power, "combine": problem.objective.combine, "site": site, **reach}


def category(dataset: Dataset, column: str, rows: Ints) -> dict[str, Any]:
    """Code these rows by a column to colour by: its commonest levels from 0, and all others as −1, which is grey."""
    cells = levels_of(dataset.table, column)[dataset.rows[rows]].tolist()
    common = sorted(level for level, _ in Counter(filter(None, cells)).most_common(len(CATEGORIES)))
    code_of = {level: code for code, level in enumerate(common)}
    codes = np.array([code_of.get(cell, -1) for cell in cells])
    levels = [_line(level) for level in common]
    if (codes < 0).any():
        levels.append("other or missing")
    return {"name": _line(column), "codes": codes, "levels": levels, "colours": CATEGORIES[: len(common)]}


def _rows(n: int, numbers_each: int) -> Ints:
    return sample_rows(n, min(MAX_POINTS, max(_MIN_POINTS, _MAX_NUMBERS // numbers_each)))


def _space(
    dataset: Dataset,
    layout: Layout,
    coordinates: Rotation | PlaceView | Warp,
    flat: Array,
    key: object,
    notes: list[str],
    **own: Any,
) -> Space:
    """Describe a layout for the browser, which measures distances from the coordinates `flat`.

    `key` tells this view from others of the dataset, `notes` follow the layout's sentence, and `own` overrides fields.
    """
    n, rows, weights = len(dataset.rows), layout.rows, dataset.weights
    sentences = [layout.sentence, *notes]
    if weights is not None:
        sentences.insert(0, f"A dot's area follows {phrases.quoted(dataset.preparation.weight or '')}.")
    if len(rows) < n:
        sentences.append(f"A sample of {len(rows):,} of the {n:,} points is drawn; a run's figures are those of all.")
    candidates = dataset.candidates and {
        "sites": coordinates.to_stage(dataset.as_drawn(dataset.candidates.points)),
        "names": [_line(name) for name in dataset.candidates.names],
        "marked": not _are_the_rows(dataset),
    }
    columns = layout.view.columns if isinstance(layout, PlaneLayout) else ()
    data = {
        "id": hashlib.sha256(repr((dataset.key, key)).encode()).hexdigest(),
        "table": dataset.table.key,
        "leftOut": np.array(dataset.preparation.leave_out, dtype=np.intp),
        "onGlobe": dataset.metric.is_curved,
        "byTable": not dataset.metric.has_coordinates,
        "flat": flat,
        "xy": layout.xy,
        "axes": [_axis(dataset, layout, which, columns) for which in (0, 1) if any(layout.axes)],
        "single": False,
        "warped": False,
        "glides": False,
        "sampled": len(rows) < n,
        "weight": n / len(rows) if weights is None else weights.sum() / (weights[rows].sum() or 1),
        "weights": None if weights is None else weights[rows].astype(float),
        "candidates": candidates,
        "map": None,
        "about": _hover_texts(dataset, columns, rows),
        "sentence": " ".join(filter(None, sentences)),
        "cellsSentence": "",
    }
    return Space(rows, coordinates, data | own)


def _are_the_rows(dataset: Dataset) -> bool:
    """Return whether a table of distances has its own rows as columns, so that marking candidates says nothing."""
    table = dataset.distances
    return table is not None and len(table) == table.shape[1] and not table.min(axis=0).any()


def _transport(problem: Problem, step: Step) -> float:
    """Return a step's cost as the browser works it out: without money, from the rows' own weights."""
    opening = 0.0 if problem.opening_cost is None else problem.opening_costs_of(step.sites, step.labels).sum()
    return max(0.0, step.cost - opening) / problem.distance_cost


def _focus(result: Clustering, shown: Space) -> list[float] | None:
    """Return the box [x0, y0, x1, y1] of a map to open on, if the whole would make the circles too small."""
    layout = shown.coordinates
    if not isinstance(layout, PlaceView) or (framed := in_frame(layout, result.problem, result.steps[-1])).all():
        return None
    xy = np.vstack([layout.xy[framed], layout.place(result.solution.sites)])
    return [*xy.min(axis=0).tolist(), *xy.max(axis=0).tolist()]


def _trip(problem: Problem, trips: DepotWording) -> dict[str, Any]:
    name = trip_name(problem).capitalize()
    return {
        "name": name,
        "unit": trips.unit,
        "factor": trips.display.per_distance,
        "per": shared_among(problem) / problem.distance_cost,
    }


def _outliers(result: Clustering, rows: Ints) -> dict[str, Any]:
    """Return the room for outliers among the shown rows, and for some steps which of them are.

    The browser finds the dearest rows itself. It cannot solve a knapsack, nor see past a sample.
    """
    problem = result.problem
    budget = problem.outlier_budget
    part = len(rows) / len(problem.X) if budget.sizes is None else budget.sizes[rows].sum() / problem.total_weight
    known = {len(result.steps) - 1: result.labels[rows]}
    if budget.sizes is not None and len(rows) == len(problem.X):
        known |= {s: step.labels_of(problem, rows) for s, step in enumerate(result.steps[:-1])}
    return {
        "room": round(budget.total * part) if budget.sizes is None else budget.total * part,
        "byWeight": budget.sizes is not None,
        "known": {s: np.flatnonzero(labels < 0) for s, labels in known.items()},
    }


def _moves(result: Clustering, rows: Ints) -> Ints:
    """Return the step, the point and its new label, (m, 3), wherever a label differs from that of the step before."""
    before: Ints = np.zeros(len(rows), dtype=np.intp)
    moves = []
    for s, step in enumerate(result.steps):
        labels = (step.solution(result.problem).labels if step.labels is None else step.labels)[rows]
        moved = np.flatnonzero(labels != before)
        moves.append(np.column_stack([np.full(len(moved), s), moved, labels[moved]]))
        before = labels
    return np.vstack(moves).astype(np.intp)


def _offsets(result: Clustering) -> Array | None:
    """Return each step's `cell_shifts`, (steps, k), or None if no cells describe which row goes where."""
    shifts = [found for step in result.steps if (found := cell_shifts(result.problem, step)) is not None]
    return np.array(shifts) if len(shifts) == len(result.steps) else None


def _axis(dataset: Dataset, layout: Layout, which: int, columns: tuple[int, ...]) -> dict[str, Any]:
    """Return an axis's name and, if it shows one of the `columns`, that column's values along it."""
    name = _line(layout.axes[which], 70)
    if which >= len(columns) or dataset.metric.preparation:
        return {"name": name}
    column, low, high = columns[which], layout.xy[:, which].min(), layout.xy[:, which].max()
    curved = dataset.transform.features[column].log is not None
    plane = np.linspace(low, high if high > low else low + max(1, abs(low)), 65 if curved else 2)
    points = np.zeros((len(plane), dataset.X.shape[1]))
    points[:, column] = plane
    units = dataset.to_units(points)[:, column]
    return {"name": f"{name} (log scale)" if curved else name, "plane": plane, "units": units, "curved": curved}


def _hover_texts(dataset: Dataset, first: tuple[int, ...], rows: Ints) -> dict[str, Any]:
    """Return the rows' names and values, the `first` columns first. Names travel as one text, quicker than a list."""
    d = len(dataset.names)
    columns = list(dict.fromkeys([*first, *range(min(d, _NAMED_COLUMNS))]))[:_NAMED_COLUMNS]
    told = {dataset.titles[column]: dataset.values[rows, column] for column in columns}
    if dataset.preparation.weight and dataset.weights is not None:
        told[dataset.words.title(dataset.preparation.weight)] = dataset.weights[rows]
    return {
        "rows": dataset.rows[rows] + 1,
        "names": "\n".join(map(_line, dataset.row_names(rows))),
        "find": dataset.words.reworded("Find a row"),
        "columns": [_line(name) for name in told],
        "values": np.array(list(told.values()), dtype=float).T,
        "more": f"and {phrases.count(d - len(columns), 'more column')}" if d > len(columns) else "",
    }


def _line(text: str, most: int = 40) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"
