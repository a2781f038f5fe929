"""Point location in a Voronoi diagram in O(log k) comparisons, by Dobkin and Lipton's slabs.

Vertical lines through the diagram's corners cut the box into slabs. No borders cross inside a slab, so its cells
stand in one order from bottom to top. One binary search finds the slab and a second the cell:
ui/web/lessons/locate.js runs them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.problem import Problem
from explorer_core.solvers.seeding import farthest_first

_ASPECT = 1.64


@dataclass(frozen=True)
class Slabs:
    """A diagram cut into vertical strips: slab i lies between `walls[i]` and `walls[i + 1]`.

    `stacks[i]` lists its cells from the bottom up.
    """

    walls: list[float]
    stacks: list[list[int]]


def slabs(cells: Sequence[Array]) -> Slabs:
    """Cut convex cells that tile a box into slabs."""
    walls = np.sort(np.concatenate(cells)[:, 0])
    # Each corner comes from three cells, with different rounding.
    walls = walls[np.append(True, np.diff(walls) > 1e-9 * np.ptp(walls))]
    middles = (walls[:-1] + walls[1:]) / 2
    floors = np.column_stack([_floor(cell, middles) for cell in cells])
    return Slabs(walls.tolist(), [np.argsort(row)[: np.isfinite(row).sum()].tolist() for row in floors])


def _floor(cell: Array, xs: Array) -> Array:
    """Return the cell's lowest y at each x, or infinity where it does not reach."""
    floor = np.full(len(xs), np.inf)
    for (x0, y0), (x1, y1) in zip(cell, np.roll(cell, -1, axis=0), strict=True):
        under = (x0 <= xs) & (xs < x1)  # the sides of an anticlockwise polygon run to the right along its bottom
        floor[under] = y0 + (y1 - y0) * (xs[under] - x0) / (x1 - x0)
    return floor


def more_sites(sites: Array, points: Array, count: int) -> Array:
    """Extend the distinct sites (k, d) to `count`, each time by the point farthest from those so far.

    There are fewer if the points run out; places closer than a millionth of the picture count as one.
    """
    pool = np.vstack([sites, points])
    apart = (1e-6 * np.ptp(pool, axis=0).max()) ** 2
    chosen = [0]
    for j in range(1, len(sites)):
        if nearest(pool[[j]], pool[chosen])[1][0] > apart:
            chosen.append(j)
    for row, squared in farthest_first(Problem(pool, count), chosen):
        if len(chosen) >= count or squared <= apart:
            break
        chosen.append(row)
    return pool[chosen[:count]]


def box_around(points: Array) -> tuple[float, float, float, float]:
    """Return a box with room around points (m, 2), wider than it is high, and with some height whatever they are."""
    low, high = points.min(axis=0), points.max(axis=0)
    width = 1.1 * ((high - low) * [1, _ASPECT]).max() or 1.0
    room = ([width, width / _ASPECT] - (high - low)) / 2
    x0, y0, x1, y1 = np.append(low - room, high + room).tolist()
    return x0, y0, x1, y1


def most_comparisons(found: Slabs) -> int:
    """Return an upper limit on the comparisons that one search of these slabs makes."""
    return (len(found.stacks) - 1).bit_length() + (max(map(len, found.stacks)) - 1).bit_length()
