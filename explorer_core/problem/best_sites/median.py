"""k-median: a cluster's site is its geometric median."""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.runtime.resumable import Work

_STEPS = 500
_LARGE = 2**18  # numbers in a cluster that pauses between steps
_BALANCED = 1e-9  # the pull on the site, as a share of the points' whole pull, at which it has arrived


def best_site(points: Array, weights: Array | None = None) -> Work[Array]:
    """The place with the least weighted sum of distances to points (m, d).

    Weiszfeld's steps are cheap but crawl along a narrow valley, so Newton's take over once they have cost as much.
    Neither ever arrives at a median that is one of the points, so the nearest point is tested for that.
    """
    m, d = points.shape
    if d == 1 or m <= 2:
        return _on_a_line(points, weights)
    shares = None if weights is None else weights / weights.mean()
    local = points - points[0]
    large = points.size > _LARGE and m > 1_000
    if large:
        site = yield from best_site(local[::16], None if shares is None else shares[::16])
    else:
        site = np.average(local, axis=0, weights=shares)
    away, r = _residuals(local, site)
    tested = -1
    for step in range(_STEPS):
        if large:
            yield
        if (closest := int(r.argmin())) != tested:
            tested = closest
            escape = _escape(local, shares, closest)
            if escape is None:
                return points[closest].copy()
            tried = _residuals(local, escape)
            if _cost(tried[1], shares) < _cost(r, shares) or r[closest] == 0:
                site, (away, r) = escape, tried
        if large:
            yield
        step_weights = _weighted(_inverse(r), shares)
        downhill = step_weights @ away
        if downhill @ downhill <= (_BALANCED * m) ** 2:
            break
        by_newton = step >= min(m, d) // 8
        moved = _newton(local, shares, site, away, r, downhill) if by_newton else site + downhill / step_weights.sum()
        if moved is None:
            break
        site, (away, r) = moved, _residuals(local, moved)
    return points[0] + site


def _on_a_line(points: Array, weights: Array | None) -> Array:
    """The median of one column, or of two points. Where the weight divides evenly, the middle of the gap."""
    if weights is None:
        return np.median(points, axis=0)
    order = points[:, 0].argsort()
    running = weights[order].cumsum()
    lower = points[order[running.searchsorted(running[-1] / 2, side="left")]]
    upper = points[order[running.searchsorted(running[-1] / 2, side="right")]]
    return (lower + upper) / 2


def _escape(points: Array, shares: Array | None, row: int) -> Array | None:
    """Vardi and Zhang's step away from one of the points, or None if that point is the median."""
    away, r = _residuals(points, points[row])
    step_weights = _weighted(_inverse(r), shares)
    downhill = step_weights @ away
    strength = np.sqrt(downhill @ downhill)
    held = np.count_nonzero(r == 0) if shares is None else shares[r == 0].sum()
    is_optimal = strength <= held * (1 + 1e-12)
    return None if is_optimal else points[row] + (1 - held / strength) * downhill / step_weights.sum()


def _newton(points: Array, shares: Array | None, site: Array, away: Array, r: Array, downhill: Array) -> Array | None:
    """Newton's step, halved until it lowers the cost; None when rounding hides any gain."""
    inverse = _inverse(r)
    step_weights = _weighted(inverse, shares)
    total = step_weights.sum() * (1 + 1e-12)  # a little more keeps the Hessian, total·I − BᵀB, regular on a line
    B = away * inverse[:, None] * np.sqrt(step_weights)[:, None]
    if len(B) >= len(site):
        step = np.linalg.solve(total * np.eye(len(site)) - B.T @ B, downhill)
    else:  # the same step from the smaller matrix
        step = (downhill + np.linalg.solve(total * np.eye(len(B)) - B @ B.T, B @ downhill) @ B) / total
    cost = _cost(r, shares)
    while step @ downhill > 1e-15 * cost:
        if _cost(_residuals(points, site + step)[1], shares) < cost:
            return site + step
        step /= 2
    return None


def _weighted(values: Array, shares: Array | None) -> Array:
    """Values (m,) times the points' weights, whose mean is 1."""
    return values if shares is None else values * shares


def _cost(r: Array, shares: Array | None) -> float:
    return _weighted(r, shares).sum()


def _residuals(points: Array, site: Array) -> tuple[Array, Array]:
    away = points - site
    return away, np.sqrt(np.einsum("ij,ij->i", away, away))


def _inverse(r: Array) -> Array:
    return np.divide(1, r, out=np.zeros_like(r), where=r > 0)
