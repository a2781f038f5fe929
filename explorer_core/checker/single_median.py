"""A lower bound for k-median with k = 1, from a subgradient of the convex cost at any site."""

import numpy as np

from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS, TINY_DISTANCE
from explorer_core.problem.problem import Problem

_CHUNK = 2**18  # numbers held at once


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The cost at the evidence's site, less the slope there times the furthest that the best site can be."""
    X = problem.X
    n, d = X.shape
    require(problem.k == 1, "its evidence is for one site only")
    site = evidence.floats("site", d)
    allowance.spend(10 * X.size)
    shares = problem.weights / problem.largest_weight  # a tiny weight over a long distance would underflow
    cost = 0.0
    furthest = 0.0
    at_site = 0.0
    pull = np.zeros(d)  # the sum of the unit vectors from the site to the points, times their shares
    size = max(1, _CHUNK // d)
    for start in range(0, n, size):
        part = slice(start, start + size)
        away = X[part] - site
        r = np.sqrt(np.einsum("ij,ij->i", away, away))
        # Dividing by a distance that has lost digits would give a pull longer than 1. Such a point moves to the site.
        r[r < TINY_DISTANCE] = 0
        cost += problem.weights[part] @ r
        furthest = max(furthest, r.max())
        at_site += shares[part][r == 0].sum()
        pull += np.divide(shares[part], r, out=np.zeros_like(r), where=r > 0) @ away
    # The cost and the pull each add n terms of d columns, so they err by (n + d + 6) EPS / 2 of the cost and of the
    # shares' sum. Eight times that also covers the pull's length and the reach.
    rounding = 4 * (n + d + 6) * EPS
    # A point at the site may pull any way.
    slope = max(0.0, float(np.linalg.norm(pull)) - at_site) + shares.sum() * rounding
    # The best site is among the points. Its distance from this one, times their weight, is at most the two costs.
    reach = min(furthest, 2 * cost / problem.total_weight)
    return float(cost * (1 - rounding) - slope * reach * problem.largest_weight)
