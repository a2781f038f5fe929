"""The lower bound on k-means with outliers from the SDP's dual. Certificates call this kind "trimmed spectral".

A partition's matrix Z (see sdp_dual.py) has a row of zeros for each outlier, and every other row adds up to 1. So a
multiplier p for each row's sum takes the place of Z1 = 1: with E = C − ½D + (p1ᵀ + 1pᵀ)/2, a partition costs at least
the sum of p over the rows that it keeps, less the k largest eigenvalues of E.
"""

import numpy as np
from scipy.spatial.distance import pdist

from explorer_core.arrays import Array
from explorer_core.checker import sdp_dual
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.lagrangian_bound import checked_multipliers, outlier_saving
from explorer_core.problem.problem import Problem


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    n, d = problem.X.shape
    require(2 <= n <= sdp_dual.MAX_POINTS, f"it has multipliers, which need from 2 to {sdp_dual.MAX_POINTS:,} points")
    allowance.spend(n * n * d / 4 + n**3 / 5)
    multipliers = sdp_dual.checked_multipliers(evidence, n, ())
    allowance.spend(100 * len(multipliers.weights))
    least = value(problem, pdist(problem.X, "sqeuclidean"), multipliers, checked_multipliers(evidence, n))
    return least * (1 - (d + 4) * EPS)  # each distance is a rounded sum of d squares


def value(problem: Problem, distances: Array, multipliers: sdp_dual.Multipliers, of_rows: Array) -> float:
    """Return the bound for these condensed squared distances. `of_rows` (n,) is p, in the multipliers' unit."""
    n = len(of_rows)
    E, norm = sdp_dual.dual_matrix(distances, multipliers, problem.sample_weight)
    roots = np.sqrt(problem.weights)
    sums = of_rows[:, None] * (roots / roots[:, None]) / 2
    E += sums + sums.T
    norm += 2 * float(np.linalg.norm(sums)) + float(of_rows.sum())
    require(np.isfinite(norm), "its numbers are too large")
    largest = np.linalg.eigvalsh(E)[::-1][: problem.k].clip(0).sum()  # a partition may leave a cluster empty
    kept = of_rows.sum() - outlier_saving(problem.outlier_budget, np.ones(n), of_rows, ())
    return float(kept - largest - sdp_dual.margin(norm, problem.k, n, multipliers)) * multipliers.unit
