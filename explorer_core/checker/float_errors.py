"""Margins for floating-point rounding and underflow, which every bound in a certificate allows for.

One operation errs by at most EPS / 2 of its result, so a sum of m terms errs by m EPS / 2 of their absolute sum.
Distances are taken from differences of the points as given. A squared distance in d columns then errs by
(d + 2) EPS / 2 of *itself*, however far apart other points lie. Moving all the points to one origin first would not do:
it rounds each by a share of the data's whole range.
"""

import numpy as np

from explorer_core.problem import globe
from explorer_core.problem.problem import Problem

EPS = float(np.finfo(float).eps)

# Squares below 2e-308 lose digits. Above this distance the loss is less than EPS of it, even in 50,000 columns. A
# shorter one is known only to be about this short: never divide by it.
TINY_DISTANCE = 1e-150

# Bounds count from here, where the margin for underflow is under 1e-9 of them at the largest n and k.
_LEAST_BOUND = 1e-130

# The most tiny distances by which one row's term at one site errs. It is `balance` that needs four.
_TINY_PER_TERM = 4

# How far rounding moves a distance on the globe, in km. An angle of up to π errs by π EPS, and its sine and the product
# of two by a few more: so a unit vector by under 8 EPS, and there is one at each end.
_ARC_ERROR = 16 * EPS * globe.RADIUS


def trusted(value: float, problem: Problem) -> float:
    """A bound less its margins for underflow and for the globe, or 0 if it is so small that underflow would matter."""
    power = problem.objective.power
    # A weight multiplies what a term has lost. A small one does not lessen it, since the product can underflow itself.
    heaviest = max(1.0, problem.largest_weight) if problem.objective.combine == "sum" else 1.0
    if not value > heaviest * _LEAST_BOUND**power:
        return 0.0
    terms = (problem.k + 1) * len(problem.X)
    value -= terms * heaviest * _TINY_PER_TERM * TINY_DISTANCE**power
    if problem.metric.is_curved:
        value = max(0.0, value ** (1 / power) - globe_error(problem)) ** power
    return float(value)


def globe_error(problem: Problem) -> float:
    """How far the rounding of places to unit vectors may move the p-th root of a cost, which is a norm of distances."""
    if not problem.metric.is_curved or problem.radius is not None:  # coverage adds up weights, and no distances
        return 0.0
    total_weight = problem.total_weight if problem.objective.combine == "sum" else 1.0
    return float(_ARC_ERROR * total_weight ** (1 / problem.objective.power))
