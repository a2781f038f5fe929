"""The globe as a sphere in three dimensions, in km, for the bound over boxes.

An arc is a convex, rising function of its chord. So a cost is convex in all of space, and lies above its tangent planes
as it does in a flat one. The boxes are squares on the faces of a cube around the unit sphere, and each holds the sites
that point at it.
"""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.checker.float_errors import EPS
from explorer_core.problem.globe import RADIUS

FACES = np.array(
    [
        [[-1, -1, -1], [-1, 1, 1]],
        [[1, -1, -1], [1, 1, 1]],
        [[-1, -1, -1], [1, -1, 1]],
        [[-1, 1, -1], [1, 1, 1]],
        [[-1, -1, -1], [1, 1, -1]],
        [[-1, -1, 1], [1, 1, 1]],
    ],
    dtype=float,
)
# Rounding leaves a row or a box's centre under 20 EPS of the radius from its place, and no slope is above 12.
ERROR = 256 * EPS * RADIUS

# An arc's slope is infinite at the antipode, so past 170° its tangent stands in for it. The format fixes this.
_LAST_SINE = np.sin(np.radians(170 / 2))
_LONGEST_CHORD = 2 * RADIUS * _LAST_SINE


def costs(chords: Array, power: float) -> Array:
    """Return a lower bound on the cost of the arc over each chord."""
    arcs = 2 * RADIUS * np.arcsin(np.minimum(chords / (2 * RADIUS), _LAST_SINE))
    if chords.max(initial=0) > _LONGEST_CHORD:
        arcs += np.maximum(chords - _LONGEST_CHORD, 0) / np.sqrt(1 - _LAST_SINE**2)
    return arcs * arcs if power == 2 else arcs


def slopes(chords: Array, power: float) -> Array:
    """How fast `costs` grows with the chord."""
    sines = np.minimum(chords / (2 * RADIUS), _LAST_SINE)
    of_arcs = 1 / np.sqrt(1 - sines * sines)
    return 2 * costs(chords, 1) * of_arcs if power == 2 else of_arcs


def discs(centres: Array, half_diagonals: Array) -> tuple[Array, Array]:
    """Return the central site of each square on the cube, and a chord that reaches all its sites, (b, 3) and (b, 1).

    Scaling points to length 1 shrinks their distances by the least of their lengths, at least.
    """
    lengths = np.linalg.norm(centres, axis=1, keepdims=True)
    chords = RADIUS * half_diagonals / np.maximum(lengths - half_diagonals, 1)
    return centres * (RADIUS / lengths), chords + ERROR


def rise(gradients: Array, centres: Array, chords: Array) -> Array:
    """The most that linear functions with `gradients` (b, 3) rise from the `centres` of discs, over the discs.

    A site at a chord c from the centre lies c² / 2R below the tangent plane there.
    """
    up = centres / RADIUS
    upward = np.einsum("bq,bq->b", gradients, up)
    sideways = np.hypot.reduce(gradients - upward[:, None] * up, axis=1)  # squares could underflow
    return sideways * chords + np.maximum(-upward, 0) * chords**2 / (2 * RADIUS)
