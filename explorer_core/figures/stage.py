"""What the stage draws: the points in a view, a run's steps, and a column to colour by."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.transform import levels_of
from explorer_core.geometry.projection import View, sample_rows
from explorer_core.geometry.rotation import Rotation, rotation_for
from explorer_core.palette import CATEGORIES
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.distances import nearest
from explorer_core.problem.problem import Problem

MAX_POINTS = 100_000
_MAX_NUMBERS = 1_250_000  # the browser passes over all the coordinates at each frame of a drag
_MIN_POINTS = 1_100  # a wider table needs no more coordinates than this many points have
_NAMED_COLUMNS = 6
_MOST_STRAYS = 0.02  # the share of points in a cell of another colour from which the cells look wrong
_MOST_JUDGED = 2_000  # points enough to tell that share
_SLICE = "The cells are this plane's slice of the full diagram, so a point off the plane may lie in another's cell."


@dataclass(frozen=True, eq=False)
class Space:
    """The positions in the dataset of the points shown, the way to their coordinates, and the stage's `data`."""

    rows: Ints
    rotation: Rotation
    data: dict[str, Any]


def space(dataset: Dataset, view: View, sliced: bool = True) -> Space:
    """`sliced` is false for a view that shows every point in its own cell."""
    n, d = dataset.X.shape
    rows = sample_rows(n, min(MAX_POINTS, max(_MIN_POINTS, _MAX_NUMBERS // d)))
    rotation = rotation_for(view, dataset.X[rows])
    flat = rotation.turn(dataset.X[rows])
    sentences = [view.sentence] if d > 2 else []
    if d == 1:
        sentences.append("One column: the points are spread up and down only to show how many there are.")
    if len(rows) < n:
        sentences.append(f"A sample of {len(rows):,} of the {n:,} points is drawn; a run's costs are those of all.")
    data = {
        "id": hashlib.sha256(dataset.key.encode() + view.origin.tobytes() + view.basis.tobytes()).hexdigest(),
        "flat": flat,
        "xy": _spread(flat[:, 0]) if d == 1 else flat[:, :2] if d > 2 else None,
        "single": d == 1,
        "weight": n / len(rows),
        "axes": [_axis(dataset, view, which, flat[:, which]) for which in (0, 1)],
        "about": _about(dataset, view, rows),
        "sentence": " ".join(sentences),
        "cellsSentence": "" if d <= 2 else _SLICE if sliced else "Every point lies in its own cell.",
    }
    return Space(rows, rotation, data)


def run(result: Clustering, shown: Space) -> dict[str, Any]:
    searched = any(step.kind == "search" for step in result.steps)
    return {
        "k": result.k,
        "onRows": result.on_rows,
        "objective": objective(result.problem),
        "sites": np.vstack([shown.rotation.turn(step.sites) for step in result.steps]),
        "costs": np.array([step.cost for step in result.steps]),
        "kinds": [step.kind for step in result.steps],
        "ending": "The lowest cost that the search found." if searched else "Lloyd has come to rest.",
    }


def cells_agree(result: Clustering, shown: Space) -> bool:
    """Whether, in the picture, nearly all points lie in the cell of their own cluster."""
    judged = sample_rows(len(shown.rows), _MOST_JUDGED)
    in_plane = shown.data["flat"][judged].copy()
    in_plane[:, 2:] = 0
    cells, _ = nearest(in_plane, shown.rotation.turn(result.sites))
    return bool(np.mean(cells != result.labels[shown.rows[judged]]) <= _MOST_STRAYS)


def objective(problem: Problem) -> dict[str, Any]:
    """What the browser needs to work out a cost, and to say where a site goes."""
    site = "the best row for its cluster" if problem.on_rows else problem.objective.site
    return {"power": problem.objective.power, "combine": problem.objective.combine, "site": site}


def category(dataset: Dataset, column: str, rows: Ints) -> dict[str, Any]:
    """Codes from 0 for the most common levels. The rest have −1, which is grey and the last level."""
    cells = levels_of(dataset.table, column)[dataset.rows[rows]].tolist()
    common = sorted(level for level, _ in Counter(filter(None, cells)).most_common(len(CATEGORIES)))
    code_of = {level: code for code, level in enumerate(common)}
    codes = np.array([code_of.get(cell, -1) for cell in cells])
    levels = [_line(level) for level in common] + ["other or missing"] * bool((codes < 0).any())
    return {"name": _line(column), "codes": codes, "levels": levels, "colours": CATEGORIES[: len(common)]}


def _spread(x: Array) -> Array:
    """(n, 2): one column's values, scattered upwards and downwards in proportion to their density."""
    lifted = x - x.min()
    counts, edges = np.histogram(lifted, bins=int(np.clip(np.sqrt(len(x)), 1, 60)))
    density = np.interp(lifted, (edges[:-1] + edges[1:]) / 2, counts / counts.max())
    return np.column_stack([x, 0.2 * np.ptp(x) * density * np.random.default_rng(0).uniform(-1, 1, len(x))])


def _axis(dataset: Dataset, view: View, which: int, coordinates: Array) -> dict[str, Any]:
    """The axis's name and, where it shows a column, that column's values along it."""
    name = _line(view.axes[which], 70)
    if which >= len(view.columns):
        return {"name": name}
    column, low, high = view.columns[which], coordinates.min(), coordinates.max()
    curved = dataset.transform.features[column].log is not None
    plane = np.linspace(low, high if high > low else low + max(1, abs(low)), 65 if curved else 2)
    points = np.zeros((len(plane), dataset.X.shape[1]))
    points[:, column] = plane
    units = dataset.to_units(points)[:, column]
    return {"name": name + " (log scale)" * curved, "plane": plane, "units": units, "curved": curved}


def _about(dataset: Dataset, view: View, rows: Ints) -> dict[str, Any]:
    """What a hover tells. The names travel as one text, which is much quicker to read than a list."""
    d = len(dataset.names)
    columns = list(dict.fromkeys([*view.columns, *range(min(d, _NAMED_COLUMNS))]))[:_NAMED_COLUMNS]
    return {
        "rows": dataset.rows[rows] + 1,
        "names": "\n".join(map(_line, dataset.row_names(rows))),
        "columns": [_line(dataset.names[column]) for column in columns],
        "values": dataset.values[rows[:, None], columns],
        "more": f"and {phrases.count(d - len(columns), 'more column')}" if d > len(columns) else "",
    }


def _line(text: str, most: int = 40) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"
