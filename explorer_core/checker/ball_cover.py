"""Exact tests of whether k balls of one radius can cover a few hundred points, for k-center bounds.

Both searches are deterministic, so the same question can be asked again to check a proof. Only a "no" is
trusted, and it rests on the distances between pairs of points alone, which keep their digits at any range.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.checker.float_errors import EPS, TINY_DISTANCE
from explorer_core.checker.set_cover import set_cover
from explorer_core.checker.solution_checks import assignment_work, squared_to_fixed
from explorer_core.problem.best_sites.enclosing_ball import Ball, smallest_ball
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Work

# On the squared radius, so that rounding may turn a no into a yes but never a yes into a no. A squared distance in
# 50,000 columns, averaged over 2,000 points, errs by 6e-12 of itself, and none above 5 squared radii decides a no.
_SLACK = 1 + 1e-10
# With squared sides up to 4, the terms of the circumcircle's test and their changes come to this many times a side's
# rounding. That also covers an obtuse triangle taken for acute: a right one lies between the two.
_CIRCLE_TERMS = 512
_REMEMBERED = 50_000  # groups
_MOST_ROWS = 2**14  # compared with the points in one step
_MOST_WORK = 2**24  # differences in one step


def places_cover(witnesses: Problem, places: Array, radius: float) -> Work[Array | None]:
    """The new sites, or fewer, among `places` that bring every row within `radius` of a site; or else None."""
    unserved = np.flatnonzero(squared_to_fixed(witnesses) > _limit(radius))
    if not len(unserved):
        return places[:0]
    witnesses = witnesses.subset(unserved)
    seen: dict[bytes, int] = {}  # one place for each set of rows that a place reaches
    size = max(1, min(_MOST_ROWS, int(_MOST_WORK // assignment_work(witnesses, 1))))
    for start in range(0, len(places), size):
        reached = np.packbits(witnesses.squared_to_each(places[start : start + size]) <= _limit(radius), axis=1)
        keys = np.ascontiguousarray(reached).view(f"V{reached.shape[1]}").ravel().tolist()
        seen.update(zip(keys, range(start, len(places)), strict=False))
        yield
    packed = np.frombuffer(b"".join(seen), dtype=np.uint8).reshape(len(seen), -1)
    sets = np.unpackbits(packed, axis=1, count=len(unserved)).view(bool)
    chosen = yield from set_cover(sets, witnesses.k - witnesses.fixed_count)
    return None if chosen is None else places[np.array(list(seen.values()))[chosen]]


def balls_cover(points: Array, k: int, radius: float) -> Work[Array | None]:
    """Find at most k sites with every one of `points` (m, d) within `radius` of one, or None if there are none.

    Takes an uncovered point and tries it in each group that may have it, and in one new group. A dead end names the
    placed points that caused it, so the search jumps back past the choices that played no part.
    """
    groups = _Groups(points, _limit(radius))
    trouble = [1.0] * len(points)  # points that often ended a branch are placed first
    path: list[_Choice] = []
    current: tuple[_Group, ...] = ()
    while (point := _hardest(current, trouble)) is not None:
        path.append(_Choice(point, groups.placings(current, k, point)))
        while (placed := path[-1].advance()) is None:
            dead = path.pop()
            trouble[dead.point] += 1
            while path and not dead.blame >> path[-1].point & 1:
                path.pop()
            if not path:
                return None
            path[-1].blame |= dead.blame & ~(1 << path[-1].point)
        current = placed
        yield
    return np.array([group.ball.centre for group in current])


def _limit(radius: float) -> float:
    """A squared radius that is surely no smaller than this one."""
    return max(radius, TINY_DISTANCE) ** 2 * _SLACK


@dataclass(frozen=True, eq=False)
class _Group:
    """Points that share a ball. `bits`, `covers` and `admits` are sets of points, one bit each."""

    members: tuple[int, ...]
    bits: int
    ball: Ball
    covers: int  # within the radius of the ball's centre as it stands
    admits: int  # all others are known not to fit


@dataclass(eq=False)
class _Choice:
    """Where one point may still go, and the placed points to blame for where it could not."""

    point: int
    placings: Iterator[tuple[_Group, ...] | int]
    blame: int = 0

    def advance(self) -> tuple[_Group, ...] | None:
        for placing in self.placings:
            if not isinstance(placing, int):
                return placing
            self.blame |= placing
        return None


class _Groups:
    """Grows groups of `points` that fit a ball of squared radius `limit`, and remembers them."""

    def __init__(self, points: Array, limit: float) -> None:
        self.points = points
        self.limit = limit
        self.circle_rounding = _CIRCLE_TERMS * (points.shape[1] + 4) * EPS
        self.squared = cdist(points, points, "sqeuclidean")
        self.thirds: dict[tuple[int, int], int] = {}
        self.known: dict[int, _Group | int] = {}

    def placings(self, groups: tuple[_Group, ...], k: int, point: int) -> Iterator[tuple[_Group, ...] | int]:
        """Yield for each group the groups once it takes the point, or else the members that keep the point out."""
        far = self.squared[point].item
        for j in sorted(range(len(groups)), key=lambda j: max(map(far, groups[j].members))):
            grown = self._grow(groups[j], point)
            yield grown if isinstance(grown, int) else (*groups[:j], grown, *groups[j + 1 :])
        if len(groups) < k:
            ball = Ball(self.points[point], np.zeros(1, dtype=np.intp), np.ones(1))
            covers = _bits(self.squared[point] <= self.limit)
            yield (*groups, _Group((point,), 1 << point, ball, covers, self._third(point, point)))

    def _grow(self, group: _Group, point: int) -> _Group | int:
        if not group.admits >> point & 1:
            return self._obstacle(group, point)
        bits = group.bits | 1 << point
        if bits not in self.known:
            if len(self.known) >= _REMEMBERED:
                self.known.clear()
            self.known[bits] = self._joined(group, point)
        grown = self.known[bits]
        return grown & ~(1 << point) if isinstance(grown, int) else grown

    def _joined(self, group: _Group, point: int) -> _Group | int:
        """The group with the point in it, or members that no ball holds together.

        Under any weights, a site's mean squared distance to the members is their variance plus its squared distance to
        their mean. So `smallest_ball` only suggests weights: wrong ones, even NaN, rule out nothing that fits.
        """
        members = (*group.members, point)
        ball = smallest_ball(self.points.take(members, axis=0), group.ball)
        support = [members[i] for i in ball.support.tolist()]
        weights = np.abs(ball.weights)
        weights /= weights.sum()
        mean_squared = weights @ self.squared.take(support, axis=0)
        variance = float(weights @ mean_squared.take(support)) / 2
        if variance > self.limit:
            return sum(1 << member for member in set(support))
        squared = mean_squared - variance  # from each point to the weighted mean
        # A ball that holds the members has its centre within √(limit − variance) of that mean.
        reach = math.sqrt(self.limit) + math.sqrt(self.limit * _SLACK - variance)
        admits = group.admits & ~_bits(squared > reach**2)
        for member in group.members:
            admits &= self._third(member, point)
        bits = group.bits | 1 << point
        return _Group(members, bits, ball, _bits(squared <= self.limit) | bits, admits & self._third(point, point))

    def _obstacle(self, group: _Group, point: int) -> int:
        """Return a few members, and early ones, that no ball holds together with the point."""
        for i, a in enumerate(group.members):
            if not self._third(a, a) >> point & 1:
                return 1 << a
            for b in group.members[:i]:
                if not self._third(b, a) >> point & 1:
                    return 1 << a | 1 << b
        return group.bits

    def _third(self, a: int, b: int) -> int:
        """The points that may fit one ball with a and b, judged by the sides and circumcircle of their triangle."""
        if (a, b) not in self.thirds:
            sides = self.squared[a, b], self.squared[a], self.squared[b]
            # In squared radii. A side over 4 never fits, so capping at 5 changes nothing and prevents overflow.
            p, q, r = (np.minimum(side, 5 * self.limit) / self.limit for side in sides)
            longest = np.maximum(p, np.maximum(q, r))
            acute = 2 * longest < p + q + r
            heron = 4 * p * q - (p + q - r) ** 2  # 16 area², so the squared circumradius is pqr / heron
            too_wide = acute & (p * q * r > heron + self.circle_rounding)
            self.thirds[a, b] = _bits((longest <= 4) & ~too_wide)
        return self.thirds[a, b]


def _hardest(groups: tuple[_Group, ...], trouble: list[float]) -> int | None:
    """The uncovered point with the fewest groups to go to, for the trouble it has given; None if all are covered."""
    uncovered = (1 << len(trouble)) - 1
    once = twice = thrice = 0  # the points that at least so many groups admit
    for group in groups:
        uncovered &= ~group.covers
        thrice |= twice & group.admits
        twice |= once & group.admits
        once |= group.admits
    for crowded in (once, twice, thrice, 0):
        if points := uncovered & ~crowded:
            return max(_members(points), key=trouble.__getitem__)
    return None


def _bits(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
