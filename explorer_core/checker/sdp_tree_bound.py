"""Recheck a k-means bound: a tree that splits the partitions by pairs of points, and multipliers for each leaf."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.sdp_dual import LEAST_UNIT, MAX_POINTS, Multipliers, joined, pca_bound, spectral_bound
from explorer_core.problem.problem import Problem

LEAF = (-1, -1)
_LARGEST = 1e20  # of a multiplier or a step
_LARGEST_UNIT = 1e260  # with these two limits nothing can overflow

Pairs = tuple[tuple[int, int], ...]


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The least bound over the leaves. With no arrays and no parts, the PCA bound."""
    n, d = problem.X.shape
    k = problem.k
    if not evidence.arrays and not evidence.parts:
        allowance.spend(n * d * (4 + min(n, d, 600) / 16))
        return pca_bound(problem.X, k, problem.sample_weight)
    require(2 <= n <= MAX_POINTS, f"it has multipliers, which need from 2 to {MAX_POINTS:,} points")
    allowance.spend(n * n * d / 4)
    least = least_over_leaves(pdist(problem.X, "sqeuclidean"), problem, evidence, allowance)
    return max(0.0, least * (1 - (d + 4) * EPS))  # each distance is a rounded sum of d squares


def least_over_leaves(distances: Array, problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The bound that a tree proves for these condensed squared distances, taken as exact."""
    n = len(problem.X)
    splits = evidence.indices("splits", None, 2, below=n, least=-1)
    require(len(splits) == 2 * len(evidence.parts) - 1, "a branch of its tree is missing")
    allowance.spend(len(evidence.parts) * (n**3 / 5 + 1e5))
    least = np.inf
    for number, (groups, apart) in enumerate(_cases(splits, n)):
        multipliers = _multipliers(evidence.parts[number], n, apart)
        allowance.spend(100 * len(multipliers.weights) + 100 * len(apart))
        least = min(least, spectral_bound(distances, problem.k, multipliers, groups, problem.sample_weight))
    return least


def _cases(splits: Ints, n: int) -> Iterator[tuple[Ints, Pairs]]:
    """For each leaf, the groups that stay together and the pairs that stay apart. Every partition is in some case.

    `splits` lists the tree depth first: a pair, its subtree with the two together, its subtree with them apart.
    """
    waiting: list[tuple[Ints, Pairs]] = [(np.arange(n), ())]
    for i, j in splits.tolist():
        require(waiting, "its tree has a branch that hangs from nothing")
        groups, apart = waiting.pop()
        if (i, j) == LEAF:
            yield groups, apart
        else:
            require(0 <= i < j, "its tree splits on something other than a pair of points")
            waiting.append((groups, (*apart, (i, j))))
            waiting.append((joined(groups, i, j), apart))
    require(not waiting, "a branch of its tree is missing")


def _multipliers(leaf: Evidence, n: int, apart: Pairs) -> Multipliers:
    """A leaf's multipliers, if ⟨C, Z⟩ ≥ 0 for each of its partitions. Any three points, alike or not, make a cut."""
    unit = float(leaf.floats("unit"))
    pair_step = float(leaf.floats("pair_step"))
    weight_step = float(leaf.floats("weight_step"))
    pairs = leaf.floats("pairs", n * (n - 1) // 2)
    triangles = leaf.indices("triangles", None, 3, below=n)
    weights = leaf.floats("weights", len(triangles))
    negative = pairs < 0
    for i, j in apart:
        position = i * (2 * n - i - 3) // 2 + j - 1  # above the diagonal, row by row
        negative[position] = False  # Z is 0 there, so either sign will do
    least = min(unit, pair_step, weight_step, weights.min(initial=0))
    require(least >= 0 and not negative.any(), "a multiplier is negative")
    largest = max(np.abs(pairs).max(), weights.max(initial=0), pair_step, weight_step)
    in_range = largest <= _LARGEST and LEAST_UNIT <= unit <= _LARGEST_UNIT
    require(in_range, "a multiplier is too large or too small to check")
    return Multipliers(unit, pair_step, pairs, weight_step, weights, triangles)
