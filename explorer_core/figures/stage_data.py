"""What the stage draws: the points in a view, a run's steps, and a column to colour by."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import DepotWording, shared_among, trip_name
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.transform import levels_of
from explorer_core.geometry.neighbour_view import NeighbourView
from explorer_core.geometry.place_view import PlaceView, cell_shifts, view_of_places
from explorer_core.geometry.plane_view import View, sample_rows, view_of
from explorer_core.geometry.view_coordinates import Rotation, Warp, rotation_for
from explorer_core.palette import CATEGORIES
from explorer_core.problem import globe
from explorer_core.problem.clustering import Clustering, StopReason
from explorer_core.problem.problem import Problem

MAX_POINTS = 100_000
_MAX_NUMBERS = 1_250_000  # the browser passes over all the coordinates at each frame of a drag
_MIN_POINTS = 1_100  # a wider table needs no more coordinates than this many points have
_NAMED_COLUMNS = 6
_MOST_STRAYS = 0.02  # the share of points in a cell of another colour from which the cells look wrong
_MOST_JUDGED = 2_000  # points enough to tell that share
_SLICE = "The cells are this plane's slice of the full diagram, so a point off the plane may lie in another's cell."
_DISCS = "A site has no place in this picture, so its disc marks the middle of its cluster."
_UNFOLDED = (
    "The unfolded space, in which Lloyd's loop runs: rows that chains of neighbours connect land together, "
    "often on one spot, so the dots are scattered a little."
)
_ENDINGS: dict[StopReason, str] = {
    "converged": "Lloyd has come to rest.",
    "small gains": "Lloyd ends here, as a round gained almost nothing.",
    "round limit": "Lloyd ends here, at its limit on rounds.",
    "interrupted": "You stopped the search. These are the best sites that it had found.",
    "placed": "These sites were found without Lloyd's steps.",
}
_SCATTER = 0.04  # a standard deviation in the unfolded space, whose rows have length 1


@dataclass(frozen=True, eq=False)
class Space:
    """The positions in the dataset of the points shown, the way to the sites' coordinates, and the stage's `data`."""

    rows: Ints
    coordinates: Rotation | PlaceView | Warp
    data: dict[str, Any]


def space(dataset: Dataset, view: View, sliced: bool = True) -> Space:
    """`sliced` is false for a view that shows every point in its own cell."""
    n, d = dataset.X.shape
    rows = _rows(n, d)
    rotation = rotation_for(view, dataset.drawn[rows])
    flat = rotation.turn(dataset.drawn[rows])
    sentences = [view.sentence] if d > 2 else []
    if dataset.distance == "cosine":
        sentences.append("Each row is scaled to length 1.")
    if d == 1:
        sentences.append("One column: the points are spread up and down only to show how many there are.")
    data = _shared(dataset, rows, rotation, sentences, view.columns) | {
        "id": hashlib.sha256(dataset.key.encode() + view.origin.tobytes() + view.basis.tobytes()).hexdigest(),
        "flat": flat,
        "xy": _spread(flat[:, 0]) if d == 1 else flat[:, :2] if d > 2 else None,
        "single": d == 1,
        "axes": [_axis(dataset, view, which, flat[:, which]) for which in (0, 1)],
        "cellsSentence": "" if d <= 2 else _SLICE if sliced else "Every point lies in its own cell.",
    }
    return Space(rows, rotation, data)


def space_by_shape(dataset: Dataset, problem: Problem, view: View) -> Space:
    """The rows on a plane of their own columns, coloured by what happens in the unfolded space."""
    rows = _rows(len(problem.X), max(dataset.X.shape[1], problem.k))
    xy = view.project(dataset.X[rows])
    axes = [_axis(dataset, view, which, xy[:, which]) for which in (0, 1)]
    return _warped(dataset, problem, rows, _spread(xy[:, 0]) if dataset.X.shape[1] == 1 else xy, view.sentence, axes)


def space_of_neighbours(dataset: Dataset, problem: Problem, view: NeighbourView) -> Space:
    return _warped(dataset, problem, view.rows, view.xy, view.sentence, [])


def unfolded_space(dataset: Dataset, problem: Problem) -> Space:
    """The space of a problem by shape, with k of 2 or more."""
    rows = _rows(*problem.X.shape)
    view = view_of(problem.X, ["Eigenvector 1", "Eigenvector 2"] if problem.k == 2 else ())
    rotation = rotation_for(view, problem.X[rows])
    flat = rotation.turn(problem.X[rows])
    sentences = [_UNFOLDED, view.sentence.replace("columns", "eigenvectors")]
    data = _shared(dataset, rows, rotation, sentences, ()) | {
        "id": repr((dataset.key, problem.k, "unfolded")),
        "flat": flat,
        "xy": flat[:, :2] + np.random.default_rng(0).normal(0, _SCATTER, (len(rows), 2)),
        "single": False,
        "axes": [{"name": name} for name in view.axes],
        "cellsSentence": _SLICE if problem.k > 2 else "",
        "glides": True,
    }
    return Space(rows, rotation, data)


def space_of_places(display: PlaceDisplay) -> Space:
    """A map, or the sketch of a table of distances."""
    dataset = display.dataset
    table = dataset.distances
    rows = _rows(len(dataset.rows), 3 if table is None else table.shape[1])
    layout = view_of_places(display, rows)
    data: dict[str, Any] = _shared(dataset, rows, layout, [layout.sentence], ()) | {
        "id": hashlib.sha256(repr((dataset.key, display.unit)).encode()).hexdigest(),
        "flat": globe.RADIUS * globe.to_vectors(dataset.X[rows]) if table is None else table[rows].astype(float),
        "xy": layout.xy,
        "single": False,
        "axes": [],
        "cellsSentence": "",
    }
    if projection := layout.projection:
        in_miles = display.unit == "miles"
        data["map"] = layout.outlines | {
            "axes": projection.axes.tolist(),
            "wholeWorld": projection.whole_world,
            "rim": projection.rim,
            "unit": "miles" if in_miles else "km",
            "kmPerUnit": globe.KM_PER_MILE if in_miles else 1,
        }
    return Space(rows, layout, data)


def run(result: Clustering, shown: Space, trips: DepotWording | None = None) -> dict[str, Any]:
    problem = result.problem
    stopped = result.stop_reason == "interrupted"
    ending = _ENDINGS[result.stop_reason]
    if not stopped and any(step.kind == "search" for step in result.steps):
        ending = f"{'The shortest trips' if trips else 'The lowest cost'} that the search found."
    return {
        "k": result.k,
        "onRows": problem.is_discrete and not shown.data["candidates"],
        "fixed": problem.fixed_count,
        "paintable": problem.uses_only() and problem.embedding is None and not isinstance(shown.coordinates, Warp),
        "pinnable": problem.stated_distance != "shape",
        "objective": objective(problem),
        "reading": trips and _reading(problem, trips),
        "moves": None if problem.limits is None else _moves(result, shown.rows),
        "offsets": None if problem.limits is None else _offsets(result),
        "sites": np.vstack([shown.coordinates.turn(step.sites) for step in result.steps]),
        "costs": np.array([step.cost for step in result.steps]),
        "kinds": [step.kind for step in result.steps],
        "ending": ending,
        "stopped": stopped,
    }


def cells_agree(result: Clustering, shown: Space) -> bool:
    """Whether, in the picture, nearly all points lie in the cell of their own cluster."""
    if isinstance(shown.coordinates, Warp):
        return False
    shifts = cell_shifts(result.problem, result.steps[-1])
    if shifts is None or isinstance(shown.coordinates, PlaceView):
        return shifts is not None and result.problem.distance == "haversine"
    judged = sample_rows(len(shown.rows), _MOST_JUDGED)
    in_plane = shown.data["flat"][judged].copy()
    in_plane[:, 2:] = 0
    squared = cdist(in_plane, shown.coordinates.turn(result.solution.sites), "sqeuclidean")
    cells = (result.problem.objective.terms(squared) + shifts).argmin(axis=1)
    return bool(np.mean(cells != result.labels[shown.rows[judged]]) <= _MOST_STRAYS)


def objective(problem: Problem) -> dict[str, Any]:
    """What the browser needs to work out a cost, and to say where a site goes."""
    site = problem.objective.site
    if problem.is_discrete:
        site = f"the best {'row' if problem.on_rows else 'candidate'} for its cluster"
    return {"power": problem.objective.power, "combine": problem.objective.combine, "site": site}


def category(dataset: Dataset, column: str, rows: Ints) -> dict[str, Any]:
    """Codes from 0 for the most common levels. The rest have −1, which is grey and the last level."""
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


def _warped(
    dataset: Dataset, problem: Problem, rows: Ints, xy: Array, sentence: str, axes: list[dict[str, Any]]
) -> Space:
    """For a picture that is no projection of the problem's space."""
    points = problem.X[rows]
    warp = Warp(points, xy, rotation_for(view_of(points), points))
    data = _shared(dataset, rows, warp, [sentence, _DISCS], ()) | {
        "id": hashlib.sha256(repr((dataset.key, points.shape)).encode() + xy.tobytes()).hexdigest(),
        "flat": warp.rotation.turn(points),
        "xy": xy,
        "single": False,
        "axes": axes,
        "cellsSentence": "",
        "warped": True,
        "glides": True,
    }
    return Space(rows, warp, data)


def _shared(
    dataset: Dataset, rows: Ints, coordinates: Rotation | PlaceView | Warp, sentences: list[str], first: tuple[int, ...]
) -> dict[str, Any]:
    """What a plane and a map have in common. A hover tells the `first` columns first."""
    n = len(dataset.rows)
    weights = dataset.weights
    if weights is not None:
        sentences = [f"A dot's area follows {phrases.quoted(dataset.preparation.weight or '')}.", *sentences]
    if len(rows) < n:
        sampled = f"A sample of {len(rows):,} of the {n:,} points is drawn; a run's figures are those of all."
        sentences = [*sentences, sampled]
    candidates = dataset.candidates and {
        "sites": coordinates.turn(dataset.as_drawn(dataset.candidates.points)),
        "names": [_line(name) for name in dataset.candidates.names],
        "marked": not _are_the_rows(dataset),
    }
    return {
        "distance": dataset.distance if dataset.preparation.are_places else "euclidean",
        "table": dataset.table.key,
        "warped": False,
        "glides": False,
        "sampled": len(rows) < n,
        "weight": n / len(rows) if weights is None else weights.sum() / (weights[rows].sum() or 1),
        "weights": None if weights is None else weights[rows].astype(float),
        "candidates": candidates,
        "map": None,
        "about": _about(dataset, first, rows),
        "sentence": " ".join(filter(None, sentences)),
    }


def _are_the_rows(dataset: Dataset) -> bool:
    """Whether a table's columns are its own rows, so that a mark on each would say nothing."""
    table = dataset.distances
    return table is not None and len(table) == table.shape[1] and not table.min(axis=0).any()


def _reading(problem: Problem, trips: DepotWording) -> dict[str, Any]:
    name = trip_name(problem).capitalize()
    return {"name": name, "unit": trips.unit, "factor": trips.display.per_distance, "per": shared_among(problem)}


def _moves(result: Clustering, rows: Ints) -> Ints:
    """(m, 3): the step, the point and its new label, wherever a stored label differs from the one before."""
    before: Ints = np.zeros(len(rows), dtype=np.intp)
    moves = []
    for s, step in enumerate(result.steps):
        labels = (step.solution(result.problem).labels if step.labels is None else step.labels)[rows]
        moved = np.flatnonzero(labels != before)
        moves.append(np.column_stack([np.full(len(moved), s), moved, labels[moved]]))
        before = labels
    return np.vstack(moves).astype(np.intp)


def _offsets(result: Clustering) -> Array | None:
    """(steps, k), or None if no cells describe who goes where."""
    shifts = [found for step in result.steps if (found := cell_shifts(result.problem, step)) is not None]
    return np.array(shifts) if len(shifts) == len(result.steps) else None


def _spread(x: Array) -> Array:
    """(n, 2): one column's values, scattered upwards and downwards in proportion to their density."""
    lifted = x - x.min()
    counts, edges = np.histogram(lifted, bins=int(np.clip(np.sqrt(len(x)), 1, 60)))
    density = np.interp(lifted, (edges[:-1] + edges[1:]) / 2, counts / counts.max())
    return np.column_stack([x, 0.2 * np.ptp(x) * density * np.random.default_rng(0).uniform(-1, 1, len(x))])


def _axis(dataset: Dataset, view: View, which: int, coordinates: Array) -> dict[str, Any]:
    """The axis's name and, where it shows a column, that column's values along it."""
    name = _line(view.axes[which], 70)
    if which >= len(view.columns) or dataset.distance == "cosine":
        return {"name": name}
    column, low, high = view.columns[which], coordinates.min(), coordinates.max()
    curved = dataset.transform.features[column].log is not None
    plane = np.linspace(low, high if high > low else low + max(1, abs(low)), 65 if curved else 2)
    points = np.zeros((len(plane), dataset.X.shape[1]))
    points[:, column] = plane
    units = dataset.to_units(points)[:, column]
    return {"name": f"{name} (log scale)" if curved else name, "plane": plane, "units": units, "curved": curved}


def _about(dataset: Dataset, first: tuple[int, ...], rows: Ints) -> dict[str, Any]:
    """What a hover tells. The names travel as one text, which is much quicker to read than a list."""
    d = len(dataset.names)
    columns = list(dict.fromkeys([*first, *range(min(d, _NAMED_COLUMNS))]))[:_NAMED_COLUMNS]
    told = {dataset.names[column]: dataset.values[rows, column] for column in columns}
    if dataset.preparation.weight and dataset.weights is not None:
        told[dataset.preparation.weight] = dataset.weights[rows]
    return {
        "rows": dataset.rows[rows] + 1,
        "names": "\n".join(map(_line, dataset.row_names(rows))),
        "columns": [_line(name) for name in told],
        "values": np.array(list(told.values()), dtype=float).T,
        "more": f"and {phrases.count(d - len(columns), 'more column')}" if d > len(columns) else "",
    }


def _line(text: str, most: int = 40) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"
