"""What float64 loses, and the margin for underflow that every kind of evidence shares.

One operation errs by at most EPS / 2 of its result, so a sum of m terms errs by m EPS / 2 of their absolute sum.
Distances are taken from differences of the points as given. A squared distance in d columns then errs by
(d + 2) EPS / 2 of *itself*, however far apart other points lie. Moving all the points to one origin first would not do:
it rounds each by a share of the data's whole range.
"""

import numpy as np

from explorer_core.problem.problem import Problem

EPS = float(np.finfo(float).eps)

# Squares below 2e-308 lose digits. Above this distance the loss is less than EPS of it, even in 50,000 columns. A
# shorter one is known only to be about this short: never divide by it.
TINY_DISTANCE = 1e-150

# Bounds count from here, where the margin for underflow is under 1e-9 of them at the largest n and k.
_LEAST_BOUND = 1e-130

# The most tiny distances by which one row's term at one site errs. It is `balance` that needs four.
_TINY_PER_TERM = 4


def trusted(value: float, problem: Problem) -> float:
    """A bound less its margin for underflow, or 0 if it is so small that the margin would matter."""
    power = problem.objective.power
    if not value > _LEAST_BOUND**power:
        return 0.0
    terms = (problem.k + 1) * len(problem.X)
    return float(value - terms * _TINY_PER_TERM * TINY_DISTANCE**power)
