"""A bound on how far an equally good k-means clustering can differ from a given one (Meilă, NeurIPS 2018).

Let Z₀ be our partition's matrix and Z another's. Their *drift* is k − ⟨Z₀, Z⟩, which is ½‖Z − Z₀‖². A bound L on
cost − μ · drift shows that a clustering that costs at most c has drifted at most (c − L)/μ, and Meilă's theorem turns
that into a share of the rows. docs/methods/agreement.md has the argument.
"""

import math

import numpy as np
from scipy.spatial.distance import pdist, squareform

from explorer_core.arrays import Array, Ints
from explorer_core.checker import sdp_dual
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS, trusted
from explorer_core.checker.sdp_dual import MAX_POINTS
from explorer_core.checker.solution_checks import COST_ROUNDING
from explorer_core.problem.objectives import MEANS
from explorer_core.problem.problem import Problem

KIND = "drift"
_MARGIN = 1e-9  # of a share: far above the rounding of sums of 2,000 weights, and it keeps the condition strict
_LARGEST_PENALTY = 1e260  # with it no penalised distance can overflow


def applies(problem: Problem) -> bool:
    """Whether the problem is k-means on few enough rows. Rules on sites and sizes only add to a partition's cost."""
    is_k_means = problem.objective == MEANS and problem.uses_only("sample_weight", "candidates", "fixed", "limits")
    return is_k_means and 2 <= int(np.count_nonzero(problem.weights)) <= MAX_POINTS


def ceiling(cost: float, within: float) -> float:
    """The highest cost that a claim covers, with room for another way of adding the costs up."""
    return cost * (1 + within) * (1 + 2 * COST_ROUNDING)


def supported_share(
    problem: Problem, labels: Ints, highest_cost: float, evidence: Evidence, allowance: Allowance
) -> float:
    """The share of the weight that every clustering into k groups, up to this cost, groups as `labels` (n,) does."""
    if evidence.kind == "zero":
        return 1.0 if problem.k == 1 else 0.0
    require(evidence.kind == KIND and applies(problem), "its evidence on agreement is for another problem")
    labels = labels[problem.counted_rows]
    problem = problem.without_limits().without_weightless_rows()
    totals = np.bincount(labels, problem.weights, problem.k)
    require(totals.min() > 0, "one of its groups is empty")
    penalty = float(evidence.floats("penalty"))
    require(0 < penalty <= _LARGEST_PENALTY * min(1, totals.min()), "its penalty is out of range")
    allowance.spend(len(labels) * problem.X.size / 4 + 20 * len(labels) ** 2)
    distances = penalised(pdist(problem.X, "sqeuclidean"), problem, labels, penalty)
    bound = sdp_dual.least_over_leaves(distances, problem, evidence, allowance)
    require(bound < math.inf, "its numbers are too large")  # false for NaN too
    return kept_share(problem, labels, most_drift(problem, bound, highest_cost, penalty))


def penalised(distances: Array, problem: Problem, labels: Ints, penalty: float) -> Array:
    """Condensed squared `distances`, lowered so that a partition's k-means cost becomes cost − penalty · drift.

    As Z√w = √w, the drift is a sum over the pairs that `labels` keeps apart. A pair from groups of weight A and B
    counts as 1/A + 1/B does in a squared distance. Every entry is rounded down, which is valid as Z ≥ 0.
    """
    n, d = problem.X.shape
    each = (penalty / np.bincount(labels, problem.weights))[labels]
    discounts = squareform(np.add.outer(each, each) * (labels[:, None] != labels), checks=False)
    return distances * (1 - (d + 8) * EPS) - discounts * (1 + (n + 8) * EPS) - np.finfo(float).tiny


def most_drift(problem: Problem, bound: float, highest_cost: float, penalty: float) -> float:
    """Bound the drift of any partition up to this cost, from a penalised `bound`. Infinite if that is too small."""
    bound = trusted(bound, problem)
    return (highest_cost - bound) / penalty if bound > 0 else math.inf


def kept_share(problem: Problem, labels: Ints, drift: float) -> float:
    """Return the share of the weight that keeps its groups, by Meilă's theorem.

    With p the groups' shares, at most drift · max p differs, provided that is below min p.
    """
    require(drift >= 0, "the check found a bound above the cost, which is a bug")
    totals = np.bincount(labels, problem.weights, problem.k)
    shares = totals / totals.sum()
    differing = float(drift * shares.max()) + _MARGIN
    if not differing < shares.min():
        return 0.0
    if problem.sample_weight is not None:
        return 1 - differing
    n = len(labels)
    return (n - math.floor(differing * n)) / n  # rows move whole
