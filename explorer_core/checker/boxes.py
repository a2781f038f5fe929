"""Prices, for means or median with free sites.

Every clustering costs at least Σλ less k times the largest saving of any site (see lagrangian.py). The best sites lie
in the box around the points. A tree cuts that into smaller boxes, and in each the saving has a ceiling.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.checker.aggregates import Aggregates, aggregate
from explorer_core.checker.evidence import EPS, Allowance, Evidence, require
from explorer_core.checker.lagrangian import Path, checked_multipliers, paths
from explorer_core.problem.problem import Problem

MAX_AXES = 6
MAX_BOXES = 2**21

_CHUNK = 2**16
_TINY = 1e-300

Flags = NDArray[np.bool_]
Lost = list[tuple[np.intp, Flags, Flags]]  # a point, the boxes wholly beyond its reach, and the centres beyond it


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    X, power = problem.X, problem.objective.power
    axes = evidence.floats("axes", X.shape[1], None)
    require(1 <= axes.shape[1] <= MAX_AXES, "it has too many axes, or none")
    require(np.allclose(np.linalg.norm(axes, axis=0), 1), "an axis does not have length 1")
    labels = evidence.indices("cells", len(X), below=len(X)) if "cells" in evidence.arrays else None
    require(labels is None or np.bincount(labels).all(), "a cell is empty")
    cells = aggregate(X, axes, labels)
    least = np.inf
    for path, leaf in zip(paths(problem, evidence, allowance), evidence.parts, strict=True):
        require(labels is None or not path, "it branches on cells")
        multipliers = checked_multipliers(leaf, len(cells.means))
        splits = leaf.indices("splits", None, below=2).astype(bool)
        require(len(splits) <= MAX_BOXES, "its tree is too large")
        allowance.spend(len(splits) * work_per_box(cells))
        reduced = 0.0
        for whole in _leaves(cells.box[None], splits):
            allowance.spend(1e5 + 2 * work_per_box(cells))
            for floor, _ in reduced_cost_bounds(cells, power, multipliers, whole, path):
                allowance.spend(len(path) * (3e3 + 3 * len(floor)))
                require(np.isfinite(floor).all(), "its numbers are too large")
                reduced = min(reduced, floor.min())
        least = min(least, value(cells, power, multipliers, reduced, problem.k))
    return least


def work_per_box(cells: Aggregates) -> float:
    """In nanoseconds, roughly."""
    return cells.means.size * 2 + 200


def value(cells: Aggregates, power: float, multipliers: Array, reduced: float, k: int) -> float:
    total = float(cells.counts @ multipliers)
    return cells.in_data(total + k * reduced - (k + 1) * (len(multipliers) + 64) * EPS * (total - reduced), power)


def halves(boxes: Array) -> Array:
    """Boxes (m, 2, q), given by their low and high corners, each cut across its longest side: (2m, 2, q)."""
    each = np.arange(len(boxes))
    # A handicap, or rounding would choose between the sides of a square, and another machine might choose otherwise.
    side = ((boxes[:, 1] - boxes[:, 0]) * (1 - np.arange(boxes.shape[2]) / 1009)).argmax(axis=1)
    middle = boxes[each, :, side].mean(axis=1)
    children = np.repeat(boxes, 2, axis=0)
    children[2 * each, 1, side] = children[2 * each + 1, 0, side] = middle
    return children


def reduced_cost_bounds(
    cells: Aggregates, power: float, multipliers: Array, boxes: Array, path: Path = ()
) -> Iterator[tuple[Array, Array]]:
    """For a few boxes at a time: the least reduced cost of a site in each, and that of a site at its centre."""
    size = max(4, _CHUNK // len(multipliers))
    for start in range(0, len(boxes), size):
        part = boxes[start : start + size]
        centres = part.mean(axis=1)
        half = np.maximum(centres - part[:, 0], part[:, 1] - centres) * (1 + 1e-12)
        # Boxes that follow each other lie close together, and most cells are too far to add to any of their ceilings.
        margin = np.linalg.norm(half, axis=1).max() + cells.radii
        reach = margin + (np.sqrt(multipliers + 1.5 * margin**2) if power == 2 else multipliers)
        apart = cells.means - np.clip(cells.means, centres.min(axis=0), centres.max(axis=0))
        near = np.flatnonzero(np.einsum("ij,ij->i", apart, apart) <= reach**2 * (1 + 1e-9))
        barred, centre_barred, lost = _on_path(cells, near, power, path, centres, half)
        ceiling, central = _ceilings(cells, near, power, multipliers[near], centres, half, lost)
        yield np.where(barred, 0, -ceiling), np.where(centre_barred, 0, -central)


def _on_path(
    cells: Aggregates, near: Ints, power: float, path: Path, centres: Array, half: Array
) -> tuple[Flags, Flags, Lost]:
    """The boxes, and the centres, where the path allows no site; and those from which it lets a point gain nothing."""
    barred, centre_barred, lost = np.zeros(len(half), dtype=bool), np.zeros(len(half), dtype=bool), []
    for branch in path:
        away, reach = np.abs(centres - cells.means[branch.row]), np.float64(branch.reach) ** (2 / power)
        within = (away**2).sum(axis=1) <= reach
        if branch.near:
            beyond = (np.maximum(away * (1 - 1e-9) - half, 0) ** 2).sum(axis=1) > reach * (1 + 1e-9)
            lost += [(column, beyond, ~within) for column in np.flatnonzero(near == branch.row)]
        else:
            barred |= ((away + half) ** 2).sum(axis=1) < reach * (1 - 1e-9)
            centre_barred |= within
    return barred, centre_barred, lost


def _ceilings(
    cells: Aggregates, near: Ints, power: float, multipliers: Array, centres: Array, half: Array, lost: Lost
) -> tuple[Array, Array]:
    """A cost is at least its tangent plane at the box's centre, so a gain λ − cost is at most a linear function.

    That stays within `swing` of its central value. The saving is convex in it, so it lies below the chord over that
    range. The chords add up to one linear function of the site, which is largest at a corner.
    """
    radius = np.linalg.norm(half, axis=1, keepdims=True)
    offsets = np.ascontiguousarray(cells.means[near].T)[:, None, :] - centres.T[:, :, None]
    squared = np.einsum("qbm,qbm->bm", offsets, offsets)
    distance = np.sqrt(squared)
    gain = multipliers - (squared if power == 2 else distance)
    swing = (2 * radius * distance if power == 2 else radius) + _TINY
    high, low = gain + swing, gain - swing
    if cells.scatter:
        steep, steepest = (2 * distance, 2 * (distance + radius)) if power == 2 else (1.0, 1.0)
        peak, width = cells.spreads[near] / 2, cells.radii[near]
        high, low = (_blurred(level, steepest * peak, steepest * width + _TINY) for level in (high, low))
        central = _blurred(gain, steep * peak, steep * width + _TINY)
    else:
        high, low, central = (np.maximum(level, 0, out=level) for level in (high, low, gain))
    for column, beyond, centre_beyond in lost:
        high[beyond, column] = low[beyond, column] = central[centre_beyond, column] = 0
    counts = cells.counts[near]
    height = (high @ counts + low @ counts) / 2
    # The chord's slope is (high − low) / (2 swing), and the gain's gradient is swing / radius towards the cell.
    high -= low
    high *= counts
    high /= np.where(distance > 0, distance, 1)
    tilt = np.abs(np.einsum("bm,qbm->bq", high, offsets)) * half / (2 * radius + _TINY)
    return height + tilt.sum(axis=1), central @ counts


def _blurred(gain: Array, peak: Array, width: Array) -> Array:
    """At least the mean of max(0, ·) over a cell whose gains average `gain`, and lie within `width` of it.

    The mean exceeds max(0, gain) by at most `peak` (half a standard deviation) at 0, by nothing at ±`width`, and is
    convex in between.
    """
    return np.maximum(gain, 0) + peak * (1 - np.minimum(np.abs(gain), width) / width)


def _leaves(boxes: Array, splits: Flags) -> Iterator[Array]:
    """The boxes that are not cut, level by level. `splits` says for each box in that order whether it is."""
    while len(boxes):
        cut, splits = splits[: len(boxes)], splits[len(boxes) :]
        require(len(cut) == len(boxes), "a branch is missing")
        yield boxes[~cut]
        boxes = halves(boxes[cut])
    require(not len(splits), "its tree has boxes to spare")
