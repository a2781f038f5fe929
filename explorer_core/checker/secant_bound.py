"""The Lagrangian bound for the median with free sites in any dimension. Certificates call this kind "secants".

Every clustering costs at least Σ wλ less what its clusters gain, and a row at distance r gains max(0, λ − r). That is
convex in r², so it lies below its secants between any knots λ = a₀ ≥ a₁ ≥ … ≥ 0. The secants add up to one hinge
v · max(0, a² − r²) for each knot, which is a gain as in k-means.

So take one level of knots, and the rows of a cluster that gain at it, with weights V = wv. Their gain is greatest at
their mean, where it is Σ Vᵢ Vⱼ Hᵢⱼ / Σ V, for Hᵢⱼ = (aᵢ² + aⱼ² − Dᵢⱼ)/2 and squared distances D. This is a Rayleigh
quotient of √(Vᵢ Vⱼ) Hᵢⱼ, and stays a bound if any N ≥ 0 is added to that. The first level holds most of the gain, and
is bounded by k eigenvalues. At the others few pairs have H > 0, and the largest row sums of those are enough.
"""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from explorer_core.arrays import Array
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.lagrangian_bound import outlier_saving
from explorer_core.checker.sdp_dual import MAX_POINTS
from explorer_core.checker.solution_checks import assignment_work, squared_to_fixed
from explorer_core.problem.problem import Problem

# Within these limits nothing overflows, and what underflows is far less than the margins for rounding.
LEAST_KNOT, LARGEST_KNOT = 1e-9, 1e9
LEAST_UNIT, LARGEST_UNIT = 1e-130, 1e130
_LARGEST_MULTIPLIER = 1e30
_MOST_LEVELS = 8
_FARTHEST = 3  # D counts for at most this times aᵢ² + aⱼ², so far rows cost no digits. The format fixes this
_STEPS = 16  # that each err by about EPS times a size and a norm, as in sdp_dual.py


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    n, d = problem.X.shape
    require(2 <= n <= MAX_POINTS, f"it has multipliers, which need from 2 to {MAX_POINTS:,} points")
    unit = float(evidence.floats("unit"))
    knots = evidence.floats("knots", None, n)
    pairs = evidence.floats("pairs", n * (n - 1) // 2)
    step = float(evidence.floats("pair_step"))
    require(1 <= len(knots) <= _MOST_LEVELS, "it has too many levels of knots, or none")
    require(min(step, pairs.min()) >= 0, "a multiplier is negative")
    in_range = LEAST_UNIT <= unit <= LARGEST_UNIT and knots.min() >= LEAST_KNOT and knots.max() <= LARGEST_KNOT
    require(in_range and max(step, pairs.max()) <= _LARGEST_MULTIPLIER, "a multiplier is too large or too small")
    require((np.diff(knots, axis=0) <= 0).all(), "its knots are out of order")
    allowance.spend(n * n * (d / 4 + 10 * len(knots)) + n**3 / 5 + assignment_work(problem, problem.fixed_count))
    return value(problem, in_units(pdist(problem.X, "sqeuclidean"), d, unit), unit, knots, pairs * step)


def in_units(distances: Array, columns: int, unit: float) -> Array:
    """Return at most the true squared distances (n, n) in `unit`², from condensed ones that are rounded."""
    farthest = 2 * _FARTHEST * (LARGEST_KNOT * unit) ** 2
    return squareform(np.minimum(distances, farthest) / unit**2 * (1 - (columns + 8) * EPS))


def value(problem: Problem, squared: Array, unit: float, knots: Array, pairs: Array) -> float:
    """Return the bound from `knots` (levels, n) and N above its diagonal, `pairs`. `squared` is from `in_units`.

    N is for weights of which the largest is 1. A slope is a difference, and its rounding moves a hinge by under 4 EPS
    of the row's λ.
    """
    n, d = problem.X.shape
    k = problem.k - problem.fixed_count
    takes_part = knots[0] > LEAST_KNOT  # the others have the multiplier 0
    weights = takes_part * problem.weights / problem.weights.max()
    heights = weights * hinge_slopes(knots)
    gain = _spectral_gain(squared, knots[0], heights[0], pairs, k)
    gain += sum(_local_gain(squared, *level, k) for level in zip(knots[1:], heights[1:], strict=True))
    margin = (n + d + _STEPS * len(knots)) * EPS * (weights @ knots[0] + gain)
    multipliers = np.minimum(takes_part * knots[0] * unit, caps(problem))
    kept = problem.weights @ multipliers - outlier_saving(problem.outlier_budget, problem.weights, multipliers, ())
    return float(kept - (gain + margin) * unit * problem.weights.max())


def caps(problem: Problem) -> Array:
    """Return each row's distance (n,) from the nearest fixed site, above which its multiplier does not count."""
    return np.full(len(problem.X), np.inf) if problem.fixed is None else np.sqrt(squared_to_fixed(problem))


def secant_slopes(knots: Array) -> Array:
    """Return how fast a gain falls with r² from each knot (levels, n) down to the next. The last goes down to 0."""
    return 1 / (knots + np.vstack([knots[1:], np.zeros_like(knots[0])]))


def hinge_slopes(knots: Array) -> Array:
    """Return v (levels, n): how much steeper the secant below each knot is than the one above."""
    return np.diff(secant_slopes(knots), axis=0, prepend=0)


def gain_matrix(squared: Array, knots: Array, heights: Array) -> Array:
    """Return √(Vᵢ Vⱼ) Hᵢⱼ (n, n) for one level's `knots` (n,) and V = `heights` (n,), in the type of `squared`."""
    squares, roots = (knots**2).astype(squared.dtype), np.sqrt(heights / 2).astype(squared.dtype)
    sums = squares[:, None] + squares
    matrix = sums - squared
    sums *= 1 - _FARTHEST
    np.maximum(matrix, sums, out=matrix)
    matrix *= roots
    matrix *= roots[:, None]
    return matrix


def _spectral_gain(squared: Array, knots: Array, heights: Array, pairs: Array, k: int) -> float:
    """Bound k clusters' gains at one level. Clusters share no row, so their vectors are orthogonal."""
    matrix = gain_matrix(squared, knots, heights)
    matrix += squareform(pairs)
    norm = 2 * np.sqrt(heights.sum() * (heights @ knots**4)) + 2 * np.linalg.norm(pairs)  # before anything cancels
    largest = np.linalg.eigvalsh(matrix)[::-1][:k].clip(0).sum()  # a cluster may have no row that gains
    return float(largest + _STEPS * EPS * k * len(knots) * norm)


def _local_gain(squared: Array, knots: Array, heights: Array, k: int) -> float:
    """Bound k clusters' gains at one level. Each is a mean of its rows' Σⱼ Vⱼ Hᵢⱼ, so at most the largest of them."""
    squares = knots**2 * (1 + 8 * EPS)
    sums = np.maximum(squares[:, None] + squares - squared, 0) @ heights / 2
    return float(np.sort(sums)[::-1][:k].sum()) * (1 + (len(knots) + k + 8) * EPS)
