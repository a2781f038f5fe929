"""Bounds for means and median with many free sites in a few dimensions, from solvers/search/local_columns.py.

Boxes are searched seldom, to turn the multipliers into a bound. The evidence is that of column_generation.py, the plain
version, whose table of costs is dense.

A site's *gain* is minus its reduced cost. The bound loses k times the highest, which is called the `level` here.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import box_bound, sphere
from explorer_core.checker.aggregates import Aggregates
from explorer_core.checker.box_bound import Flags
from explorer_core.checker.evidence import WORK, WORK_PER_BYTE, Allowance, Evidence
from explorer_core.problem.globe import RADIUS
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.lagrangian.lagrangian_tree import LagrangianTree
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds
from explorer_core.runtime.resumable import Work
from explorer_core.solvers import dual_ascent
from explorer_core.solvers.dual_ascent import Master
from explorer_core.solvers.search.local_columns import MOST_POINTS, LocalColumns, near_pairs, with_sites

# Tuned on benchmarks/hard_proofs.py. An accuracy is a share of the cost.
_FINER = 4  # times as many points from one coreset to the next
_MOST_ROUNDED = 2 * 10**7  # sites × points in the table of costs on which openings are rounded
_FIRST_ACCURACY = 0.04
_NARROWING = 0.3  # of the accuracy, from one search of the boxes to the next
_LEAST_ACCURACY = 0.3  # times the gap: what is left then is owed to the relaxation or the clustering
_SMOOTHING = 0.5  # times the accuracy: the gap for which the ascent is smoothed
_SLACK = 0.4  # times the accuracy: what the search of the boxes may lose
_GROUP_GAIN = 0.6  # times a point's mean cost: what the spread within a coreset's groups adds to a site's gain
_PLENTY = 1e15  # nanoseconds: an allowance that only counts the work
_MAX_DEPTH = 200  # past this a box is too small for float64 to halve
_PATIENCE = 3  # searches of the boxes that close next to none of the gap


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """Yield rising bounds, until `gap` is reached or progress ends. There are at least two new sites."""
    search = _ManySites(incumbent, gap)
    for _ in search.run():
        yield search.latest
    yield search.latest


class _ManySites(LocalColumns):
    """The root of the relaxation, on ever finer coresets. `latest` is proven."""

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        super().__init__(incumbent, np.random.default_rng(0))
        self.gap = gap
        # The check looks only at the boxes that are not cut, but in other batches.
        self.check_work = (WORK + WORK_PER_BYTE * self.problem.X.nbytes) / 2
        self.latest = NO_BOUND
        self.splits: list[Flags] = []  # of the last search, level by level

    def run(self) -> Iterator[None]:
        n = len(self.problem.X)
        size = self.first_size
        groups, _ = yield from self.regroup(np.zeros(n, dtype=np.intp), size)
        master = self.first_master()
        accuracy = _FIRST_ACCURACY
        gaps: list[float] = []
        while not dual_ascent.stalled(gaps, _PATIENCE):
            master, level = yield from self.ascend(master, _SMOOTHING * accuracy)
            if (searched := (yield from self._search_boxes(master, level, accuracy, groups))) is None:
                return
            is_small = self.k * len(master.multipliers) <= _MOST_ROUNDED
            if is_small and self.incumbent.gap(self.latest.value) > self.gap:
                yield from self.round(master)
            master = searched
            gaps.append(self.incumbent.gap(self.latest.value))
            if gaps[-1] <= self.gap:
                return
            accuracy = min(accuracy, max(_NARROWING * accuracy, _LEAST_ACCURACY * gaps[-1], self.gap / 2))
            if self.points.grouped and size < MOST_POINTS:
                size = min(_FINER * size, MOST_POINTS)
                groups, parents = yield from self.regroup(groups, size)
                master = replace(master, multipliers=self.points.capped(master.multipliers[parents]), caps=self.caps())

    def _search_boxes(self, master: Master, level: float, accuracy: float, groups: Ints) -> Work[Master | None]:
        """Cut boxes until no gain can be much above the `level`, and keep the bound that follows.

        A site that stands out would cost the bound k times its excess. So its rows' multipliers are lowered, which
        costs that once. Returns the master problem with both, or None if no check would have time for the boxes.
        `groups` (n,) has each row's point.
        """
        points, multipliers = self.points, master.multipliers
        slack = _SLACK * accuracy * self.incumbent.cost / self.k
        level += slack / 4 + (_GROUP_GAIN * self.incumbent.cost / len(multipliers) if points.grouped else 0)
        work = Allowance(_PLENTY)
        boxes = points.boxes
        splits: list[Flags] = []
        sites, gains = [], []
        highest = 0.0
        earlier = iter(self.splits)
        is_old = np.ones(len(boxes), dtype=bool)
        while len(boxes):
            cut = np.zeros(len(boxes), dtype=bool)
            cut[is_old] = next(earlier, False)  # what the last search cut needs no second look
            looked_at = boxes[~cut]
            anywhere, central = yield from _gain_bounds(points, self.power, multipliers, looked_at, work)
            too_high = (anywhere > level + slack) & (len(splits) < _MAX_DEPTH)
            highest = max(highest, anywhere[~too_high].max(initial=0))
            was_cut = cut.copy()
            cut[~was_cut] = too_high
            splits.append(cut)
            is_old = np.repeat(was_cut[cut], 2)
            sites.append(box_bound.central_sites(points, looked_at[central > level]))
            gains.append(central[central > level])
            if len(sites[-1]):
                multipliers = yield from self._lowered(multipliers, sites[-1], gains[-1] - level)
            boxes = box_bound.halves(boxes[splits[-1]])
            if self.check_work < _PLENTY - work.left or sum(map(len, splits)) + len(boxes) > box_bound.MAX_BOXES:
                return None
        self.splits = splits
        value = box_bound.priced_value(self.problem, points, multipliers, -highest)
        if value > self.latest.value:
            leaf = Evidence("leaf", {"prices": multipliers, "splits": np.concatenate(splits)})
            arrays = {"axes": self.frame.axes, **LagrangianTree.encode_tree([None])}
            if points.grouped:
                arrays["cells"] = groups.astype(np.min_scalar_type(len(multipliers)))
            self.latest = Bound(value, "Lagrangian relaxation", partial(Evidence, "boxes", arrays, [leaf]))
        found = self.spread(np.concatenate(sites), np.concatenate(gains))
        return with_sites(replace(master, multipliers=multipliers), found)

    def _lowered(self, multipliers: Array, sites: Array, excess: Array) -> Work[Array]:
        """Lower the multipliers of the points that gain at these sites, by about enough to take each `excess` off."""
        pairs = yield from near_pairs(self.points, self.power, sites, multipliers + self.points.radii**self.power)
        totals = pairs.sums((self.points.counts * multipliers)[pairs.rows])
        excess = excess[pairs.places]
        shares = np.zeros(len(multipliers))
        np.maximum.at(shares, pairs.rows, (excess / np.maximum(totals, excess))[pairs.owners])
        return multipliers * (1 - shares)


def _gain_bounds(
    points: Aggregates, power: float, multipliers: Array, boxes: Array, work: Allowance
) -> Work[tuple[Array, Array]]:
    """Bound the gain anywhere in each box, as the checker will for these or any lower multipliers, and at its centre.

    In a flat space the checker's bound is the greatest of a sum of chords, each of which falls with its multiplier.
    On the globe it takes that over a cylinder, whose rim lies a little beyond the chords' ends.
    """
    centres = boxes.mean(axis=1)
    order = box_bound.spatial_order(centres)
    parts: list[tuple[Array, Array]] = [(np.empty(0), np.empty(0))]
    for part in box_bound.reduced_cost_bounds(points, power, multipliers, boxes[order], (), work):
        parts.append(part)
        yield
    anywhere, central = (-np.concatenate(column)[order.argsort()] for column in zip(*parts, strict=True))
    if points.on_globe:
        _, chords = sphere.discs(centres, np.linalg.norm(boxes[:, 1] - centres, axis=1, keepdims=True))
        anywhere *= np.hypot(1, chords[:, 0] / (2 * RADIUS))
    return anywhere, central
