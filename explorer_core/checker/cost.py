"""The cost of a certificate's sites, worked out apart from the solvers' faster ways."""

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array
from explorer_core.checker.evidence import Allowance, require
from explorer_core.problem.problem import Problem

_CHUNK = 2**17  # distances and coordinates held at once: they stay in the processor's cache


def checked_cost(problem: Problem, sites: Array, allowance: Allowance) -> float:
    """The cost of `sites` (k, d), which must stand where the problem allows. No term is negative, so none cancels."""
    X = problem.X
    allowance.spend(X.size * problem.k)
    if problem.on_rows:
        require(all(_is_a_row(X, site) for site in sites), "a site is not on a row")
    size = max(4, _CHUNK // (problem.k + X.shape[1]))
    nearest = [cdist(sites, X[start : start + size], "sqeuclidean").min(axis=0) for start in range(0, len(X), size)]
    terms = np.concatenate(nearest) ** (problem.objective.power / 2)
    return float(terms.sum() if problem.objective.combine == "sum" else terms.max())


def _is_a_row(X: Array, site: Array) -> bool:
    """By comparison, since a distance can underflow to 0."""
    alike = X[X[:, 0] == site[0]]
    return bool((alike == site).all(axis=1).any())
