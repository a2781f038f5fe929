"""Opening costs: what a new site adds to the cost wherever it stands, and which sites are worth opening."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.phrases import count, joined

if TYPE_CHECKING:
    from explorer_core.problem.problem import Problem

_MOST_NAMED = 8  # candidates in an error


@dataclass(frozen=True, eq=False)
class SiteChoice:
    """From `least` to `most` new sites open, each on one of m places, whose opening `costs` are (m,)."""

    costs: Array
    least: int
    most: int

    def among(self, places: Ints) -> "SiteChoice":
        """Return the same choice among these places only."""
        return replace(self, costs=self.costs[places])

    def best(self, net_costs: Array, already_open: int = 0) -> Ints:
        """Return the positions of the allowed set whose `net_costs` have the least sum, lowest first."""
        wanted = np.clip(np.count_nonzero(net_costs < 0), self.least - already_open, self.most - already_open)
        return np.argsort(net_costs, kind="stable")[: max(wanted, 0)]


def with_opening_cost(problem: "Problem", opening_cost: Any, any_k: bool) -> "Problem":
    """Return the problem with a user's opening cost, validated. With `any_k` the count is part of the answer."""
    if opening_cost is None:
        return problem
    if problem.objective.name not in ("means", "median"):
        raise InputError(f"Opening costs are offered for means, median and medoids, not for {problem.objective.name}.")
    if not problem.metric.keeps_columns:
        raise InputError(
            "A group found by connection has no site of its own, so opening costs are not offered. "
            "They are with every other distance."
        )
    costs = _as_costs(opening_cost)
    has_list = problem.candidates is not None or not problem.metric.has_coordinates
    if costs.ndim and not has_list:
        raise InputError(
            "The opening cost can differ from site to site only when the sites are on candidates. "
            "For a cost at each row, give the rows as the candidates."
        )
    noun = "candidate" if problem.metric.has_coordinates else "column"
    if costs.ndim and costs.shape != (len(problem.places),):
        wanted = f"one number, or one for each of the {count(len(problem.places), noun)}"
        raise InputError(f"The opening cost must be {wanted}, not {count(costs.size, 'number')}.")
    faults = {"missing": np.isnan(costs), "negative": costs < 0, "too large": costs > limits.MAX_MAGNITUDE}
    for fault, found in faults.items():
        if found.any():
            raise InputError(f"The opening cost is {fault}{_naming(found, noun)}.")
    if any_k and not has_list and not costs:
        raise InputError("At an opening cost of 0, every row would get a site of its own. Give a cost above 0, or a k.")
    return replace(problem, opening_cost=costs if costs.ndim else float(costs), any_k=any_k)


def _as_costs(values: Any) -> Array:
    """Convert one number or a list of them, with NaN for each gap."""
    try:
        if hasattr(values, "iloc"):
            values = values.to_numpy(dtype=float, na_value=np.nan)
        if np.asarray(values).dtype.kind in "iufO":
            costs: Array = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
            return np.array(costs[:, 0] if costs.shape[1:] == (1,) else costs)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError("The opening cost must be a number, or a list of numbers.")


def _naming(found: np.ndarray, noun: str) -> str:
    """Return " for candidates 2 and 5", counting from 1; nothing if there is one cost for all."""
    if not found.ndim:
        return ""
    numbers = [str(position + 1) for position in np.flatnonzero(found)]
    return f" for {noun}{'s' if len(numbers) > 1 else ''} {joined(numbers[:_MOST_NAMED], len(numbers))}"
