"""Can k balls of one radius cover these points? Exact answers, for a few hundred points at most.

Both searches are deterministic, so the same question can be asked again to check a proof.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.checker.set_cover import set_cover
from explorer_core.problem.best_sites.ball import Ball, smallest_ball
from explorer_core.runtime.pausing import Work

_SLACK = 1 + 1e-10  # on the squared radius: rounding may turn a no into a yes, never a yes into a no
_REMEMBERED = 50_000  # groups


def rows_cover(X: Array, points: Array, k: int, radius: float) -> Work[Array | None]:
    """At most k rows of X (n, d) with each of `points` (m, d) within `radius` of one, or None if there are none."""
    seen: dict[bytes, int] = {}
    size = max(1, min(2**14, 2**24 // points.size))
    for start in range(0, len(X), size):
        reach = np.packbits(cdist(X[start : start + size], points, "sqeuclidean") <= radius**2 * _SLACK, axis=1)
        seen.update(zip(reach.view(f"V{reach.shape[1]}").ravel().tolist(), range(start, len(X)), strict=False))
        yield
    packed = np.frombuffer(b"".join(seen), dtype=np.uint8).reshape(len(seen), -1)
    chosen = yield from set_cover(np.unpackbits(packed, axis=1, count=len(points)).view(bool), k)
    return None if chosen is None else X[np.array(list(seen.values()))[chosen]]


def balls_cover(points: Array, k: int, radius: float) -> Work[Array | None]:
    """At most k sites with every one of `points` (m, d) within `radius` of one, or None if there are none.

    Takes an uncovered point and tries it in each group that may have it, and in one new group. A dead end names the
    placed points that caused it, so the search jumps back past the choices that played no part.
    """
    groups = _Groups(points - points[0], radius**2 * _SLACK)
    trouble = [1.0] * len(points)  # points that often ended a branch are placed first
    path: list[_Choice] = []
    current: tuple[_Group, ...] = ()
    while (point := _hardest(current, k, trouble)) is not None:
        path.append(_Choice(point, current, groups.placings(current, k, point)))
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
    return points[0] + np.array([group.ball.centre for group in current])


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
    before: tuple[_Group, ...]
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
        self.points, self.limit = points, max(limit, np.finfo(float).tiny)
        self.squared = cdist(points, points, "sqeuclidean")
        self.thirds: dict[tuple[int, int], int] = {}
        self.known: dict[int, _Group | int] = {}

    def placings(self, groups: tuple[_Group, ...], k: int, point: int) -> Iterator[tuple[_Group, ...] | int]:
        """For each group, all the groups after it takes the point, or else the members that keep the point out."""
        far = self.squared[point].item
        for j in sorted(range(len(groups)), key=lambda j: max(map(far, groups[j].members))):
            grown = self._grow(groups[j], point)
            yield grown if isinstance(grown, int) else (*groups[:j], grown, *groups[j + 1 :])
        if len(groups) < k:
            ball = Ball(self.points[point], 0.0, np.zeros(1, dtype=np.intp), np.ones(1))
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
        members = (*group.members, point)
        ball = smallest_ball(self.points[list(members)], group.ball)
        if ball.squared_radius > self.limit:
            return sum(1 << members[i] for i in ball.support)
        squared = cdist(ball.centre[None], self.points, "sqeuclidean")[0]
        # A larger ball around the same members has its centre within √(limit − squared radius) of this one's.
        reach = np.sqrt(self.limit) + np.sqrt(self.limit * _SLACK - ball.squared_radius)
        admits = group.admits & _bits(squared <= reach**2)
        for member in group.members:
            admits &= self._third(member, point)
        bits = group.bits | 1 << point
        return _Group(members, bits, ball, _bits(squared <= self.limit) | bits, admits & self._third(point, point))

    def _obstacle(self, group: _Group, point: int) -> int:
        """Few members, and early ones, that no ball holds together with the point."""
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
            p, q, r = (np.minimum(side, 5 * self.limit) / self.limit for side in sides)
            longest = np.maximum(p, np.maximum(q, r))
            acute = 2 * longest < p + q + r
            too_wide = acute & (p * q * r > 4 * p * q - (p + q - r) ** 2 + 1e-12)
            self.thirds[a, b] = _bits((longest <= 4) & ~too_wide)
        return self.thirds[a, b]


def _hardest(groups: tuple[_Group, ...], k: int, trouble: list[float]) -> int | None:
    """The uncovered point with the fewest groups to go to, for the trouble it has given; None if all are covered."""
    uncovered = (1 << len(trouble)) - 1
    once = twice = thrice = 0
    for group in groups:
        uncovered &= ~group.covers
        once, twice, thrice = once | group.admits, twice | once & group.admits, thrice | twice & group.admits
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
