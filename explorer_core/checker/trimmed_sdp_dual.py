"""The lower bound on k-means with outliers from the SDP's dual. Certificates call this kind "trimmed spectral".

A partition's matrix Z (see sdp_dual.py) has a row of zeros for each outlier, and every other row adds up to 1. So a
multiplier p for each row's sum takes the place of Z1 = 1: with E = C − ½D + (p1ᵀ + 1pᵀ)/2, a partition costs at least
the sum of p over the rows that it keeps, less the k largest eigenvalues of E.

Many rows are split into blocks, each with k sites and an E of its own. The outliers are still chosen among all rows.
"""

import math

import numpy as np
from scipy.spatial.distance import pdist

from explorer_core.arrays import Array
from explorer_core.checker import sdp_dual
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.lagrangian_bound import checked_multipliers, outlier_saving
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import members

MOST_BLOCKS = 2**15 - 1


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Return the bound of the parts, one for each block. A row in block −1 has the multiplier 0."""
    n, d = problem.X.shape
    require(len(evidence.parts) <= MOST_BLOCKS, "it has too many blocks")
    blocks = evidence.indices("blocks", n, least=-1, below=len(evidence.parts))
    allowance.spend(200 * n)
    of_rows = np.zeros(n)
    gains = []
    for rows, part in zip(members(blocks, len(evidence.parts)), evidence.parts, strict=True):
        size = len(rows)
        require(2 <= size <= sdp_dual.MAX_POINTS, f"a block has not from 2 to {sdp_dual.MAX_POINTS:,} points")
        allowance.spend(size**2 * d / 4 + size**3 / 5 + 1e5)
        multipliers = sdp_dual.checked_multipliers(part, size, ())
        allowance.spend(100 * len(multipliers.weights))
        prices = checked_multipliers(part, size)
        block = problem.without_outliers().subset(rows)
        gains.append(gain(block, pdist(block.X, "sqeuclidean"), multipliers, prices))
        of_rows[rows] = prices * multipliers.unit
    return value(problem, of_rows, math.fsum(gains))


def value(problem: Problem, of_rows: Array, gains: float) -> float:
    """Return the bound from each row's multiplier (n,) and the sum of the blocks' gains."""
    n, d = problem.X.shape
    kept = of_rows.sum() * (1 - (n + 4) * EPS) - outlier_saving(problem.outlier_budget, np.ones(n), of_rows, ())
    return float(kept - gains) * (1 - (d + 4) * EPS)  # each distance is a rounded sum of d squares


def gain(block: Problem, distances: Array, multipliers: sdp_dual.Multipliers, prices: Array) -> float:
    """Return at least what k clusters take off a block's multipliers, which are `prices` (n,) times their unit.

    `distances` are squared and condensed.
    """
    E, norm = sdp_dual.dual_matrix(distances, multipliers, block.sample_weight)
    roots = np.sqrt(block.weights)
    sums = prices[:, None] * (roots / roots[:, None]) / 2
    E += sums + sums.T
    norm += 2 * float(np.linalg.norm(sums))
    require(np.isfinite(norm), "its numbers are too large")
    largest = np.linalg.eigvalsh(E)[::-1][: block.k].clip(0).sum()  # a cluster may have no row in the block
    return float(largest + sdp_dual.margin(norm, block.k, len(prices), multipliers)) * multipliers.unit
