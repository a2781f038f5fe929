"""One median, in any dimension. Its cost is convex in the site, so a subgradient at any site bounds it."""

import math

import numpy as np

from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.rounding import EPS, TINY_DISTANCE
from explorer_core.problem.problem import Problem

_CHUNK = 2**18  # numbers held at once


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The cost at the evidence's site, less the slope there times the furthest that the best site can be."""
    X = problem.X
    n, d = X.shape
    require(problem.k == 1, "its evidence is for one site only")
    site = evidence.floats("site", d)
    allowance.spend(10 * X.size)
    cost = 0.0
    furthest = 0.0
    at_site = 0
    pull = np.zeros(d)  # the sum of the unit vectors from the site to the points
    for part in np.array_split(X, min(n, math.ceil(X.size / _CHUNK))):
        away = part - site
        r = np.sqrt(np.einsum("ij,ij->i", away, away))
        # Dividing by a distance that has lost digits would give a pull longer than 1. Such a point moves to the site.
        r[r < TINY_DISTANCE] = 0
        cost += r.sum()
        furthest = max(furthest, r.max())
        at_site += int((r == 0).sum())
        pull += np.divide(1, r, out=np.zeros_like(r), where=r > 0) @ away
    # The cost and the pull each add n terms of d columns, so they err by (n + d + 4) EPS / 2 of the cost and of n.
    # Eight times that also covers the pull's length and the reach.
    rounding = 4 * (n + d + 4) * EPS
    slope = max(0.0, float(np.linalg.norm(pull)) - at_site) + n * rounding  # a point at the site may pull any way
    # The best site is among the points, and n times its distance from this one is at most the two costs together.
    reach = min(furthest, 2 * cost / n)
    return float(cost * (1 - rounding) - slope * reach)
