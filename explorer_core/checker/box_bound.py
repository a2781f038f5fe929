"""The Lagrangian bound for means or median with free sites, by spatial branch and bound.

Every clustering costs at least Σλ plus k times the lowest reduced cost of any site (lagrangian_bound.py). The best
sites lie in the box around the points. A tree cuts that into smaller boxes, in each of which that cost is bounded.

A point's *gain* at a site is λ less its cost there, so a reduced cost is minus the sum of the positive gains.

A multiplier is for one unit of weight. With fixed sites none is above the cost at the nearest of those, and k counts
the new sites only. On the globe the boxes cover the sphere: see sphere.py. With an opening cost, `priced_value` takes
the least over all the counts allowed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from explorer_core.arrays import Array, Ints
from explorer_core.checker import sphere
from explorer_core.checker.aggregates import Aggregates, aggregate
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS, TINY_DISTANCE
from explorer_core.checker.lagrangian_bound import Branch, Path, checked_multipliers, outlier_saving, paths
from explorer_core.checker.solution_checks import assignment_work
from explorer_core.problem.problem import Problem

MAX_AXES = 6
MAX_BOXES = 2**21

_CHUNK = 2**16  # pairs of a box and a point held at once: they stay in the processor's cache
_LOCAL_CHUNK = 2**14  # or so few, for as long as a smaller batch has far fewer points near it
_FEWEST_BOXES = 4  # in a batch
_WORK_PER_BOX = 200  # nanoseconds, apart from its points
_HANDICAP = 1009  # side j counts for 1 − j / 1009 of its length; the format fixes this
# A gain errs by some 10 EPS of λ + cost + swing. `value` allows for the share of λ. In a box far larger than λ the rest
# is more, and widening the box by this share of itself lifts the chord by a hundred times as much.
_WIDENING = 1e-12
_DOUBT = 1e-9  # a distance within this share of a threshold counts on the safe side: far more than its rounding
_NO_WIDTH = 1e-300  # stands for the width of an aggregate whose points coincide, to avoid 0 / 0

Flags = NDArray[np.bool_]


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The least bound over the leaves."""
    power = problem.objective.power
    allowance.spend(assignment_work(problem, problem.fixed_count))
    aggregates = checked_aggregates(problem, evidence)
    least = np.inf
    for path, leaf in zip(paths(problem, evidence, allowance), evidence.parts, strict=True):
        require("cells" not in evidence.arrays or not path, "it branches on cells")
        multipliers = aggregates.capped(checked_multipliers(leaf, len(aggregates.means)))
        splits = leaf.indices("splits", None, below=2).astype(bool)
        require(len(splits) <= MAX_BOXES, "its tree is too large")
        allowance.spend(len(splits) * _WORK_PER_BOX)
        reduced = 0.0
        for boxes in uncut(aggregates.boxes, splits):
            allowance.spend(1e5 + 2 * work_per_box(aggregates))
            ordered = boxes[spatial_order(boxes.mean(axis=1))]
            for lowest, _ in reduced_cost_bounds(aggregates, power, multipliers, ordered, path, allowance):
                allowance.spend(len(path) * (3e3 + 3 * len(lowest)))
                require(np.isfinite(lowest).all(), "its numbers are too large")
                reduced = min(reduced, lowest.min())
        reached = priced_value(problem, aggregates, multipliers, reduced, path)
        require(np.isfinite(reached), "its numbers are too large")
        least = min(least, reached)
    return least


def checked_axes(problem: Problem, evidence: Evidence) -> Array:
    axes = evidence.floats("axes", problem.X.shape[1], None)
    require(1 <= axes.shape[1] <= MAX_AXES, "it has too many axes, or none")
    require(np.allclose(np.linalg.norm(axes, axis=0), 1), "an axis does not have length 1")
    return axes


def checked_aggregates(problem: Problem, evidence: Evidence) -> Aggregates:
    n = len(problem.X)
    axes = checked_axes(problem, evidence)
    if "cells" not in evidence.arrays:
        return aggregate(problem, axes, None)
    labels = evidence.indices("cells", n, below=n)
    require(np.bincount(labels).all(), "a cell is empty")
    return aggregate(problem, axes, labels)


def uncut(boxes: Array, splits: Flags) -> Iterator[Array]:
    """The boxes that are not cut, level by level. `splits` says for each box in that order whether it is."""
    while len(boxes):
        cut, splits = np.split(splits, [len(boxes)])
        require(len(cut) == len(boxes), "a branch is missing")
        yield boxes[~cut]
        boxes = halves(boxes[cut])
    require(not len(splits), "its tree has boxes to spare")


def work_per_box(aggregates: Aggregates) -> float:
    """Estimate the nanoseconds that bounding one box takes, if it is near all the aggregates."""
    return len(aggregates.means) * _work_per_pair(aggregates) + _WORK_PER_BOX


def _work_per_pair(aggregates: Aggregates) -> float:
    return aggregates.means.shape[1] * (4 if aggregates.on_globe else 2)


def value(aggregates: Aggregates, power: float, multipliers: Array, reduced: float, k: int, path: Path = ()) -> float:
    """The bound, if no site's reduced cost is below `reduced`.

    A box's bound is two sums of m terms, neither larger than itself, so it errs by m EPS of itself. Making the terms
    errs by under 64 EPS of it and of Σλ.
    """
    total = float(aggregates.counts @ multipliers)
    margin = (k + 1) * (aggregates.terms + 64) * EPS * (total - reduced)
    return aggregates.in_data(total - _saving(aggregates, multipliers, path) + k * reduced - margin, power)


def _saving(aggregates: Aggregates, multipliers: Array, path: Path) -> float:
    """Return the most that outliers take out of the rows' multipliers."""
    rows = aggregates.trimmed
    return 0.0 if rows is None else outlier_saving(rows.budget, rows.weights, rows.multipliers(multipliers), path)


def priced_value(
    problem: Problem, aggregates: Aggregates, multipliers: Array, reduced: float, path: Path = ()
) -> float:
    """Return `value` for the problem's count of new sites or, with an opening cost, a bound for every count allowed.

    The transport with c new sites is at least 0, and at least a line that falls by the greatest gain for each. If that
    gain is above the opening cost, the total is least where the line reaches 0 (Farley's bound).
    """
    power = problem.objective.power
    least, most = problem.new_site_counts
    if problem.opening_cost is None:
        return value(aggregates, power, multipliers, reduced, least, path)
    total = float(aggregates.counts @ multipliers)
    margin = (aggregates.terms + 64) * EPS * (total - reduced)  # for Σλ and for each site, as in `value`
    height, gain = total + aggregates.scatter - _saving(aggregates, multipliers, path) - margin, margin - reduced
    cost = problem.least_opening_cost
    count = least if gain <= cost else float(np.clip(height / gain, least, most))
    lowest = max(height - count * gain * (1 + 4 * EPS), 0) + count * cost * (1 - 4 * EPS)
    # What moving and shrinking the points takes off the transport, it takes off the total too, and no less.
    return replace(aggregates, scatter=0.0, stretch=max(aggregates.stretch, 1.0)).in_data(lowest, power)


def halves(boxes: Array) -> Array:
    """Cut boxes (m, 2, q), given by their low and high corners, across their longest sides: (2m, 2, q)."""
    each = np.arange(len(boxes))
    # A handicap, or rounding would choose between the sides of a square, and another machine might choose otherwise.
    handicaps = 1 - np.arange(boxes.shape[2]) / _HANDICAP
    side = ((boxes[:, 1] - boxes[:, 0]) * handicaps).argmax(axis=1)
    middle = boxes[each, :, side].mean(axis=1)
    children = np.repeat(boxes, 2, axis=0)
    children[2 * each, 1, side] = middle
    children[2 * each + 1, 0, side] = middle
    return children


@dataclass(frozen=True, eq=False)
class _Batch:
    """Boxes as their `centres` (b, q) and `half` sides (b, q). `radius` (b, 1) is at least half of each diagonal.

    On the globe a box stands for a disc on the sphere, and these are of the ball and the cube around that.
    """

    centres: Array
    half: Array
    radius: Array

    @classmethod
    def of(cls, boxes: Array, on_globe: bool) -> "_Batch":
        centres = boxes.mean(axis=1)
        half = np.maximum(centres - boxes[:, 0], boxes[:, 1] - centres) * (1 + _WIDENING)
        radius = np.linalg.norm(half, axis=1, keepdims=True) + TINY_DISTANCE
        if on_globe:
            centres, radius = sphere.discs(centres, radius)
            half = np.broadcast_to(radius, centres.shape)
        return cls(centres, half, radius)

    def __getitem__(self, part: slice) -> "_Batch":
        return _Batch(self.centres[part], self.half[part], self.radius[part])


def central_sites(aggregates: Aggregates, boxes: Array) -> Array:
    """The site (b, q) at the centre of each box."""
    return _Batch.of(boxes, aggregates.on_globe).centres


@dataclass(frozen=True, eq=False)
class _Beyond:
    """The `boxes` (b,) that lie wholly beyond the reach of a branch on point `row`, and the `centres` (b,) that do."""

    row: int
    boxes: Flags
    centres: Flags


def reduced_cost_bounds(
    aggregates: Aggregates,
    power: float,
    multipliers: Array,
    boxes: Array,
    path: Path = (),
    allowance: Allowance | None = None,
) -> Iterator[tuple[Array, Array]]:
    """Yield lower bounds on the reduced cost of any site in each box, and of its centre, a few boxes at a time.

    No check reads the second. It guides the prover, and is worked out here because it shares the distances.
    """
    allowance = allowance or Allowance()
    highest = _highest(aggregates, multipliers, slice(None))
    level = _Batch.of(boxes, aggregates.on_globe)
    columns = np.ascontiguousarray(aggregates.means.T)

    def still_near(part: slice, among: Ints) -> Ints:
        allowance.spend(len(among) * _work_per_pair(aggregates))
        return _near(aggregates, columns, power, highest, level[part], among)

    for part, near in neighbourhoods(slice(0, len(boxes)), np.arange(len(multipliers)), still_near):
        batch = level[part]
        allowance.spend(2 * len(batch.centres) * len(near) * _work_per_pair(aggregates))
        barred, centre_barred, beyond = _on_path(aggregates, power, path, batch)
        most, central = _gains(aggregates, near, power, multipliers[near], batch, beyond)
        yield np.where(barred, 0, -most), np.where(centre_barred, 0, -central)


def neighbourhoods(part: slice, among: Ints, still_near: Callable[[slice, Ints], Ints]) -> Iterator[tuple[slice, Ints]]:
    """Divide a run of boxes or sites into batches, in order, and yield each with the points that are near it.

    `still_near` picks those from the points near a longer run. Successive boxes lie close together, so with many sites
    the work is in proportion to the pairs that matter.
    """
    count = part.stop - part.start
    if not count:
        return
    near = still_near(part, among)
    size = _LOCAL_CHUNK if 2 * len(near) < len(among) else _CHUNK
    if count * len(near) <= size or count < 2 * _FEWEST_BOXES:
        yield part, near
        return
    parts = 4 if count * len(near) > 2 * size and count >= 4 * _FEWEST_BOXES else 2
    for start, stop in pairwise(part.start + count * i // parts for i in range(parts + 1)):
        yield from neighbourhoods(slice(start, stop), near, still_near)


def gain_bounds(aggregates: Aggregates, power: float, multipliers: Array, boxes: Array) -> tuple[Array, Array]:
    """Bound the gain in each box and at its centre, for ungrouped rows with `multipliers` (b, n) for each box."""
    batch = _Batch.of(boxes, aggregates.on_globe)
    near = _near(
        aggregates, aggregates.means.T, power, multipliers.max(axis=0), batch, np.arange(len(aggregates.means))
    )
    return _gains(aggregates, near, power, multipliers[:, near], batch, [])


def within_reach(aggregates: Aggregates, power: float, row: int, reach: float, boxes: Array) -> tuple[Flags, ...]:
    """The boxes in which this row surely costs no more than `reach`, those in which it may, and their centres."""
    both_sides = (Branch(row, reach, near=False), Branch(row, reach, near=True))
    surely, centres, (beyond,) = _on_path(aggregates, power, both_sides, _Batch.of(boxes, aggregates.on_globe))
    return surely, ~beyond.boxes, centres


def _highest(aggregates: Aggregates, multipliers: Array, which: Ints | slice) -> Array:
    """The highest multiplier of any row in each of these aggregates, which have these `multipliers`."""
    return multipliers if aggregates.caps is None else multipliers * (1 + aggregates.caps.radii[which])


def _near(aggregates: Aggregates, columns: Array, power: float, multipliers: Array, batch: _Batch, among: Ints) -> Ints:
    """Those `among` the aggregates that may gain in these boxes. `columns` (q, m) are their means."""
    reach = _reach(batch.radius.max() + aggregates.radii[among], power, multipliers[among])
    return among[squared_to_hull(columns.take(among, axis=1), batch.centres) <= reach**2 * (1 + _DOUBT)]


def squared_to_hull(columns: Array, centres: Array) -> Array:
    """The squared distances (m,) from points, as `columns` (q, m), to the box around the `centres` (b, q)."""
    apart = np.maximum(columns, centres.min(axis=0)[:, None])
    np.minimum(apart, centres.max(axis=0)[:, None], out=apart)
    apart -= columns
    return np.einsum("qm,qm->m", apart, apart)


def spatial_order(points: Array) -> Ints:
    """An order of the points (p, q) in which each half, quarter and so on lies close together."""
    return KDTree(points, leafsize=_FEWEST_BOXES).indices


def _reach(extent: Array, power: float, multipliers: Array) -> Array:
    """The distance from a box's centre beyond which an aggregate gains nothing, if their radii add up to `extent`.

    In a flat space it takes in all whose tangent plane gains, so that a box's bound is the same in any batch.
    """
    return extent + (np.sqrt(multipliers + 1.5 * extent**2) if power == 2 else multipliers)


def _squared_length(aggregates: Aggregates, sides: Array) -> Array:
    """The squared distance (b,) across each of `sides` (b, q). On the globe those span a chord."""
    squared = (sides**2).sum(axis=1)
    return sphere.costs(np.sqrt(squared), 2) if aggregates.on_globe else squared


def _on_path(aggregates: Aggregates, power: float, path: Path, batch: _Batch) -> tuple[Flags, Flags, list[_Beyond]]:
    """The boxes, and the centres, where the path allows no site; and those from which it lets a point gain nothing."""
    barred = np.zeros(len(batch.centres), dtype=bool)
    centre_barred = np.zeros(len(batch.centres), dtype=bool)
    beyond = []
    for branch in path:
        away = np.abs(batch.centres - aggregates.means[branch.row])
        squared_reach = np.float64(branch.reach) ** (2 / power)
        centre_within = _squared_length(aggregates, away) <= squared_reach
        if branch.near:
            closest = _squared_length(aggregates, np.maximum(away * (1 - _DOUBT) - batch.half, 0))
            outside = closest > squared_reach * (1 + _DOUBT) + TINY_DISTANCE**2
            beyond.append(_Beyond(branch.row, outside, ~centre_within))
        else:
            furthest = _squared_length(aggregates, away + batch.half)
            barred |= furthest < squared_reach * (1 - _DOUBT) - TINY_DISTANCE**2
            centre_barred |= centre_within
    return barred, centre_barred, beyond


def _gains(
    aggregates: Aggregates, near: Ints, power: float, multipliers: Array, batch: _Batch, beyond: list[_Beyond]
) -> tuple[Array, Array]:
    """Bound from above the positive gains of the `near` aggregates: anywhere in each box, and at its centre.

    A cost is at least its tangent plane at the box's centre, so a gain is at most a linear function. That stays within
    `swing` of its central value. Its positive part is convex, so it lies below the chord over that range. The chords
    add up to one linear function of the site, which is largest at a corner.
    """
    radius = batch.radius
    offsets = np.ascontiguousarray(aggregates.means.take(near, axis=0).T)[:, None, :] - batch.centres.T[:, :, None]
    squared = np.einsum("qbm,qbm->bm", offsets, offsets)
    distance = np.sqrt(squared)
    flat_cost = squared if power == 2 else distance
    gain = multipliers - (sphere.costs(distance, power) if aggregates.on_globe else flat_cost)
    slope = _slopes(aggregates, power, distance)
    swing = radius * slope
    high = gain + swing
    low = gain - swing
    if aggregates.grouped:
        steepest = _slopes(aggregates, power, distance + radius)
        high = _mean_positive_part(high, steepest, aggregates, near, multipliers)
        low = _mean_positive_part(low, steepest, aggregates, near, multipliers)
        central = _mean_positive_part(gain, slope, aggregates, near, multipliers)
    else:
        np.maximum(high, 0, out=high)
        np.maximum(low, 0, out=low)
        central = np.maximum(gain, 0, out=gain)
    if aggregates.on_globe:  # a steep tangent can gain from beyond the reach, and would count in some batches only
        highest = _highest(aggregates, multipliers, near)
        in_reach = distance <= _reach(radius + aggregates.radii[near], power, highest) * (1 + _DOUBT / 4)
        high *= in_reach
        low *= in_reach
    for lost in beyond:
        for column in np.flatnonzero(near == lost.row):
            high[lost.boxes, column] = 0
            low[lost.boxes, column] = 0
            central[lost.centres, column] = 0
    counts = aggregates.counts[near]
    height = (high @ counts + low @ counts) / 2

    # The chord's slope is (high − low) / (2 swing), and the gain's gradient is swing / radius towards the point.
    rise = np.subtract(high, low, out=high)
    rise *= counts
    rise /= np.where(distance > TINY_DISTANCE, distance, np.inf)  # at a point itself, a level plane is a tangent
    gradients = np.einsum("bm,qbm->bq", rise, offsets)
    if aggregates.on_globe:
        tilt = sphere.rise(gradients / (2 * radius), batch.centres, radius[:, 0])
    else:  # the ratio comes first: a cost times a length underflows in data near 1e-110
        tilt = (np.abs(gradients) * (batch.half / (2 * radius))).sum(axis=1)
    return height + tilt, central @ counts


def _slopes(aggregates: Aggregates, power: float, distances: Array) -> Array | float:
    """How fast a cost grows at these distances."""
    if aggregates.on_globe:
        return sphere.slopes(distances, power)
    return 2 * distances if power == 2 else 1.0


def _mean_positive_part(
    gain: Array, steepness: Array | float, aggregates: Aggregates, near: Ints, multipliers: Array
) -> Array:
    """Bound the mean of max(0, ·) over an aggregate whose gains average `gain` and change at this `steepness`.

    The mean exceeds max(0, gain) by at most `peak` (half a standard deviation) at 0, by nothing at ±`width`, and is
    convex in between.
    """
    peak = steepness * (aggregates.spreads[near] / 2)
    width = steepness * aggregates.radii[near] + _NO_WIDTH
    if aggregates.caps is not None:  # the rows' multipliers differ too
        peak += multipliers * (aggregates.caps.spreads[near] / 2)
        width += multipliers * aggregates.caps.radii[near]
    return np.maximum(gain, 0) + peak * (1 - np.minimum(np.abs(gain), width) / width)
