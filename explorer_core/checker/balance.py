"""One median, in any dimension. Its cost is convex in the site, so the slope at any site bounds it."""

import numpy as np

from explorer_core.checker.evidence import EPS, Allowance, Evidence, require
from explorer_core.problem.problem import Problem

_CHUNK = 2**18


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The best site is among the points, so no further from this one than the furthest point, nor than 2 cost / n."""
    X, (n, d) = problem.X, problem.X.shape
    require(problem.k == 1, "its evidence is for one site only")
    site = evidence.floats("site", d)
    allowance.spend(10 * X.size)
    cost, furthest, held, pull = 0.0, 0.0, 0, np.zeros(d)
    for part in np.array_split(X, min(n, -(-X.size // _CHUNK))):
        away = part - site
        r = np.sqrt(np.einsum("ij,ij->i", away, away))
        cost, furthest, held = cost + r.sum(), max(furthest, r.max()), held + int((r == 0).sum())
        pull += np.divide(1, r, out=np.zeros_like(r), where=r > 0) @ away
    rounding = 4 * (n + d + 4) * EPS
    slope = max(0.0, float(np.linalg.norm(pull)) - held) + n * rounding  # a point at the site may pull any way
    return float(cost * (1 - rounding) - slope * min(furthest, 2 * cost / n))
