"""k-median: a cluster's site is its geometric median."""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.runtime.pausing import Work

_STEPS = 500
_LARGE = 2**18  # numbers in a cluster that pauses between steps
_BALANCED = 1e-9  # the pull on the site, as a share of the points' whole pull, at which it has arrived


def best_site(points: Array) -> Work[Array]:
    """The place with the least sum of distances to points (m, d).

    Weiszfeld's steps are cheap but crawl along a narrow valley, so Newton's take over once they have cost as much.
    Neither ever arrives at a median that is one of the points, so the nearest point is tested for that.
    """
    m, d = points.shape
    if d == 1 or m <= 2:
        return np.median(points, axis=0)
    local = points - points[0]
    large = points.size > _LARGE and m > 1_000
    site = (yield from best_site(local[::16])) if large else local.mean(axis=0)
    away, r = _residuals(local, site)
    tested = -1
    for step in range(_STEPS):
        if large:
            yield
        if (closest := int(r.argmin())) != tested:
            tested = closest
            escape = _escape(local, closest)
            if escape is None:
                return points[closest].copy()
            if (tried := _residuals(local, escape))[1].sum() < r.sum() or r[closest] == 0:
                site, (away, r) = escape, tried
        if large:
            yield
        weights = _inverse(r)
        pull = weights @ away
        if pull @ pull <= (_BALANCED * m) ** 2:
            break
        moved = _newton(local, site, away, r, pull) if step >= min(m, d) // 8 else site + pull / weights.sum()
        if moved is None:
            break
        site, (away, r) = moved, _residuals(local, moved)
    return points[0] + site


def _escape(points: Array, row: int) -> Array | None:
    """Vardi and Zhang's step away from one of the points, or None if that point is the median."""
    away, r = _residuals(points, points[row])
    weights = _inverse(r)
    pull = weights @ away
    strength, held = np.sqrt(pull @ pull), np.count_nonzero(r == 0)
    return None if strength <= held * (1 + 1e-12) else points[row] + (1 - held / strength) * pull / weights.sum()


def _newton(points: Array, site: Array, away: Array, r: Array, pull: Array) -> Array | None:
    """Newton's step, halved until it lowers the cost; None when rounding hides any gain."""
    weights = _inverse(r)
    total = weights.sum() * (1 + 1e-12)  # a little more keeps the Hessian, total·I − BᵀB, regular on a line
    B = away * weights[:, None] * np.sqrt(weights)[:, None]
    if len(B) >= len(site):
        step = np.linalg.solve(total * np.eye(len(site)) - B.T @ B, pull)
    else:  # the same step from the smaller matrix
        step = (pull + np.linalg.solve(total * np.eye(len(B)) - B @ B.T, B @ pull) @ B) / total
    cost = r.sum()
    while step @ pull > 1e-15 * cost:
        if _residuals(points, site + step)[1].sum() < cost:
            return site + step
        step /= 2
    return None


def _residuals(points: Array, site: Array) -> tuple[Array, Array]:
    away = points - site
    return away, np.sqrt(np.einsum("ij,ij->i", away, away))


def _inverse(r: Array) -> Array:
    return np.divide(1, r, out=np.zeros_like(r), where=r > 0)
