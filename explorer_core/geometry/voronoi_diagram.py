"""The Voronoi diagram of sites in the plane, its weighted form, and their Delaunay duals.

Each border is cut from its own bisector, using only differences between sites. So two, collinear, coincident and
far-away sites are ordinary cases, which they are not for Qhull.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.limits import MAX_K, MAX_MAGNITUDE

_NEAR = 12  # a site's nearest few rule out almost all of its bisectors
_SHORTEST = 1e-9  # a border this short, relative to its sites' distance, is a corner
_ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Diagram:
    """A Voronoi diagram with its Delaunay dual.

    `cells[j]` is site j's polygon inside the box, anticlockwise, (corners, 2); it has no corners if it is empty.
    `edges` are the pairs i < j whose cells share a border, and `triangles` the triples whose cells share a corner
    with no fourth cell. Neither depends on the box.
    """

    cells: list[Array]
    edges: list[tuple[int, int]]
    triangles: list[tuple[int, ...]]


def voronoi(sites: ArrayLike, box: Sequence[float]) -> Diagram:
    """Compute the Voronoi cells of sites in the plane, and their Delaunay edges and triangles.

    Parameters
    ----------
    sites : array-like of shape (k, 2)
        Of sites that coincide, the first gets the cell.
    box : (x0, y0, x1, y1)
        The rectangle to which the cells are cut.

    Returns
    -------
    Diagram
        `cells` has each site's polygon, and `edges` and `triangles` the sites whose cells share a border or a corner.

    Examples
    --------
    >>> from explorer_core import voronoi
    >>> diagram = voronoi([[1, 1], [3, 1]], box=(0, 0, 4, 2))
    >>> diagram.cells[0].tolist()
    [[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0]]
    >>> diagram.edges
    [(0, 1)]
    """
    plane, frame = _numbers(sites, "The sites"), _numbers(box, "The box")
    if plane.ndim != 2 or plane.shape[1] != 2 or not 1 <= len(plane) <= MAX_K:
        raise InputError(f"The sites must be from 1 to {MAX_K:,} points with two coordinates each.")
    if frame.shape != (4,) or not (frame[:2] < frame[2:]).all():
        raise InputError("The box must be (x0, y0, x1, y1) with x0 < x1 and y0 < y1.")
    return power_diagram(plane, frame.tolist(), np.zeros(len(plane)))


def power_diagram(sites: Array, box: Sequence[float], offsets: Array) -> Diagram:
    """Compute the diagram in which a point p belongs to the site j with the least ‖p − sites[j]‖² + offsets[j].

    With the sites' squared distances from a plane as offsets, it is that plane's slice of their Voronoi diagram.
    """
    by_offset = np.argsort(offsets, kind="stable")
    owners = np.sort(by_offset[np.unique(sites[by_offset], axis=0, return_index=True)[1]])
    ends = {(i, j): pair for i in owners.tolist() for j, pair in _borders(sites, offsets, i, owners[owners != i])}
    neighbours: list[set[int]] = [set() for _ in sites]
    for i, j in ends:
        neighbours[i].add(j)
        neighbours[j].add(i)
    triangles = {
        tuple(sorted((i, j, h))) for (i, j), pair in ends.items() for h in neighbours[i] & neighbours[j] & pair
    }
    cells = [
        _cell(sites, offsets, i, around, box) if around or owners.tolist() == [i] else np.empty((0, 2))
        for i, around in enumerate(neighbours)
    ]
    return Diagram(cells, sorted(ends), sorted(triangles))


def _numbers(given: ArrayLike, name: str) -> Array:
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be given as numbers, in rows of equal length.") from None
    if not (np.abs(values) <= MAX_MAGNITUDE).all():
        raise InputError(f"{name} must be given as finite numbers, none larger than {MAX_MAGNITUDE:g}.")
    return values


def _borders(sites: Array, offsets: Array, i: int, others: Ints) -> list[tuple[int, set[int]]]:
    """Return the sites after i whose cells border on i's, each with the sites that end that border."""
    nearest = others[np.argsort(((sites[others] - sites[i]) ** 2).sum(axis=1))[:_NEAR]]
    candidates = others[others > i]
    if len(candidates) == 0:
        return []
    candidates = candidates[_cut(sites, offsets, i, candidates, nearest)[0]]
    remains, ends = _cut(sites, offsets, i, candidates, others)
    return list(zip(candidates[remains].tolist(), map(set, ends[remains].tolist()), strict=True))


def _cut(sites: Array, offsets: Array, i: int, partners: Ints, rivals: Ints) -> tuple[np.ndarray, Ints]:
    """Return whether any of each partner's bisector with i survives the rivals, and which two end it (−1 for none).

    At position t along the bisector, a rival is no nearer than i as long as slope · t ≤ room.
    """
    z = sites[:, 0] + 1j * sites[:, 1]
    j, h = partners[:, None], rivals[None, :]
    ij, ih, jh = z[j] - z[i], z[h] - z[i], z[h] - z[j]
    slope = (ij.conj() * jh).imag
    room = (ih.conj() * jh).real + offsets[h] - offsets[i] - (offsets[j] - offsets[i]) * (ih / ij).real
    # Sites that are in line but for the rounding of their coordinates are in line.
    noise = _ROUNDING * (abs(z[i]) * abs(jh) + abs(z[j]) * abs(ih) + abs(z[h]) * abs(ij))
    parallel = abs(slope) <= noise
    crossing = room / np.where(parallel, 1, slope)
    lows = np.where(~parallel & (slope < 0), crossing, -np.inf)
    highs = np.where(~parallel & (slope > 0), crossing, np.inf)
    low, high = lows.max(axis=1), highs.min(axis=1)
    # Three parallel bisectors that coincide leave the middle site no cell, and the outer two the border.
    between = (ih.conj() * jh).real < 0
    hidden = (parallel & (j != h) & np.where(between, room < 0, room <= 0)).any(axis=1)
    length = _SHORTEST * np.maximum(1, np.minimum(abs(low), abs(high)))
    ends = np.column_stack([rivals[lows.argmax(axis=1)], rivals[highs.argmin(axis=1)]])
    return ~hidden & (high - low >= length), np.where(np.isfinite([low, high]).T, ends, -1)


def _cell(sites: Array, offsets: Array, i: int, neighbours: set[int], box: Sequence[float]) -> Array:
    x0, y0, x1, y1 = box
    origin = np.array([x0, y0])
    polygon = np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]) - origin
    for j in sorted(neighbours):
        normal, middle = sites[j] - sites[i], (sites[i] - origin + (sites[j] - origin)) / 2
        polygon = _clip(polygon, (polygon - middle) @ normal - (offsets[j] - offsets[i]) / 2)
    return polygon + origin


def _clip(polygon: Array, excess: Array) -> Array:
    """Return the part of a convex polygon where a linear function, given at its corners, is at most 0."""
    excess = np.where(abs(excess) <= _ROUNDING * abs(excess).max(initial=0), 0, excess)
    corners = []
    for a in range(len(polygon)):
        b = (a + 1) % len(polygon)
        if excess[a] <= 0:
            corners.append(polygon[a])
        if min(excess[a], excess[b]) < 0 < max(excess[a], excess[b]):
            corners.append(polygon[a] + (polygon[b] - polygon[a]) * (excess[a] / (excess[a] - excess[b])))
    return np.array(corners) if len(corners) > 2 else np.empty((0, 2))
