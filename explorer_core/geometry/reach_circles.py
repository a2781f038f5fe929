"""The circle within which each site covers the rows, as lines in a layout. On a map it is the true one on the globe."""

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.map_projection import Projection
from explorer_core.geometry.place_view import PlaceView
from explorer_core.geometry.plane_view import PlaneLayout
from explorer_core.problem import globe
from explorer_core.problem.clustering import Step
from explorer_core.problem.coverage import is_beyond
from explorer_core.problem.problem import Problem

_TURNS = np.linspace(0, 2 * np.pi, 91)
_RING = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_LEGIBLE = 30  # radii across a picture: with more, the sites' own discs hide their circles
_NEAR = 10  # radii from a site, within which a row is always in the frame


def reach_circles(layout: Layout, problem: Problem, step: Step) -> list[list[Array]]:
    """Return the pieces (m, 2) of each site's circle. A layout that is no map or plane of the rows has none."""
    if problem.radius is None or not problem.metric.has_coordinates:
        return []
    if isinstance(layout, PlaceView) and layout.projection:
        return [_on_map(layout.projection, site, problem.radius) for site in globe.to_vectors(step.sites)]
    if isinstance(layout, PlaneLayout) and problem.X.shape[1] == 2:
        return [[site + problem.radius * _RING] for site in layout.sites(problem, step)]
    return []


def in_frame(layout: Layout, problem: Problem, step: Step) -> np.ndarray:
    """Return which of the layout's rows are in the frame: all, unless far ones would make the circles too small."""
    if not reach_circles(layout, problem, step) or np.ptp(layout.xy, axis=0).max() <= _LEGIBLE * (problem.radius or 0):
        return np.ones(len(layout.rows), dtype=bool)
    away = np.sqrt(problem.subset(layout.rows).assign(step.sites).squared)
    return away <= max(_NEAR * (problem.radius or 0), np.ptp(layout.sites(problem, step), axis=0).max(), away.min())


def about_coverage(layout: Layout, problem: Problem, step: Step, radius: str, uncovered: str) -> str:
    """Return a picture's caption on its circles, and on the look of its `uncovered` dots."""
    sentences = [f"Each circle is {radius} from its site."] if reach_circles(layout, problem, step) else []
    if (shown_labels(problem, step, layout.rows) < 0).any():
        sentences.append(f"A {uncovered} dot is not covered.")
    return " ".join(sentences)


def about_far_places(display: PlaceDisplay, rows: Ints) -> str:
    """Return a caption on the `rows` that lie beyond a picture's frame, which names the first of them; "" if none."""
    if not len(rows):
        return ""
    names = [phrases.label(name, 30) for name in dict.fromkeys(display.place_names(rows[:2]))]
    which = phrases.joined(names, len(rows)) if display.has_place_names else phrases.count(len(rows), "far place")
    return f"Off the map: {which}."


def shown_labels(problem: Problem, step: Step, rows: Ints) -> Ints:
    """Return the labels of some rows, with −1, which is drawn grey, for one that no site covers."""
    if problem.radius is None:
        return step.labels_of(problem, rows)
    solution = problem.subset(rows).assign(step.sites)
    return np.where(is_beyond(solution.squared, problem.radius), -1, solution.labels)


def _on_map(projection: Projection, centre: Array, km: float) -> list[Array]:
    """Return the places `km` from a unit vector, in pieces that break where the world's map is cut."""
    angle = min(km / globe.RADIUS, np.pi)
    across = np.linalg.svd(centre[None])[2][1:]  # two unit vectors at right angles to it
    degrees = globe.to_degrees(np.cos(angle) * centre + np.sin(angle) * _RING @ across)
    east = (degrees[:, 1] - projection.longitude + 180) % 360
    cuts = np.flatnonzero(projection.whole_world & (np.abs(np.diff(east)) > 180)) + 1
    return np.split(projection.project(degrees), cuts)
