"""The objective coverage: which rows a radius takes in, what it may be combined with, and the share that is reached."""

import math
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from explorer_core import limits
from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.problem.objectives import COVERAGE

if TYPE_CHECKING:
    from explorer_core.problem.problem import Problem

# A row at exactly the radius is covered. So that rounding cannot decide that, the radius counts as this much longer.
ALLOWANCE = 1e-9
LEAST_RADIUS = 1e-100  # the square of a much shorter distance underflows

OFFERED = "Coverage is offered with weights, candidates, existing sites, the globe and tables of distances"


def is_beyond(squared: Array, radius: float) -> NDArray[np.bool_]:
    """Return whether each of these squared distances is farther than the radius."""
    return squared > (radius * (1 + ALLOWANCE)) ** 2


def covered_share(problem: "Problem", cost: float) -> float:
    """Return the share of the weight that is within the radius, if the weight `cost` is not."""
    return max(0.0, 1 - cost / problem.total_weight)  # two sums of all the weights can differ by rounding


def most_covered(problem: "Problem", lower_bound: float) -> float:
    """Return the share that no plan exceeds, given a bound on the cost. With whole weights, the cost is whole too."""
    is_whole = np.array_equal(problem.weights, problem.weights.round())
    return covered_share(problem, math.ceil(lower_bound) if is_whole else lower_bound)


def percent(share: float, up: bool = False) -> str:
    """Write a share to two decimals of a percent: rounded `up` for a bound, and else never up to 100%."""
    hundredths = round(share * 10_000, 6)  # 0.07 × 10,000 is a hair over 700
    rounded = math.ceil(hundredths) if up or share == 1 else min(round(hundredths), 9_999)
    return f"{rounded / 100:.2f}".removesuffix(".00") + "%"


def with_radius(problem: "Problem", radius: Any, has_candidates: bool) -> "Problem":
    """Return the problem with a user's radius, validated. Without candidates, coverage keeps its sites on rows."""
    if problem.objective != COVERAGE:
        if radius is not None:
            raise InputError(f"A radius counts only for the objective coverage, not for {problem.objective.name}.")
        return problem
    if radius is None:
        raise InputError("Coverage needs a radius: the distance within which a site reaches a row.")
    if isinstance(radius, bool) or not isinstance(radius, Real) or not float(radius) > 0:
        raise InputError(f"The radius must be a number above 0, not {radius!r}.")
    if not LEAST_RADIUS <= float(radius) <= limits.MAX_MAGNITUDE:
        raise InputError(f"The radius must be from {LEAST_RADIUS:g} to {limits.MAX_MAGNITUDE:g}, not {radius!r}.")
    if problem.metric.space:
        raise InputError(f"{OFFERED}, but not {problem.metric.measured}.")
    if problem.outliers:
        raise InputError(f"{OFFERED}, but not with outliers: the rows that it leaves uncovered are set aside already.")
    return replace(problem, radius=float(radius), on_rows=problem.on_rows or not has_candidates)
