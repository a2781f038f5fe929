"""Limits on size that no clustering can keep, found by counting. Each refusal says what would work."""

from math import ceil, floor

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.phrases import bound, count, number, rows_named
from explorer_core.problem.assignment.task import TOLERANCE
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import SizeLimits

MAX_CELLS = 50_000_000  # rows × k: an assignment holds a few tables of this size


class RowsDoNotFit(InputError):
    """A caller that has names for the `rows` can put them in the `wording`, in place of "{rows}"."""

    def __init__(self, wording: str, rows: Ints) -> None:
        super().__init__(wording, rows)
        self.wording = wording
        self.rows = rows

    def __str__(self) -> str:
        return self.wording.format(rows=rows_named(self.rows))


class TooFewSites(InputError):
    """It takes `needed` sites to hold the demand."""

    def __init__(self, sentence: str, needed: int) -> None:
        super().__init__(sentence, needed)
        self.needed = needed

    def __str__(self) -> str:
        return str(self.args[0])


def check_limits(problem: Problem, limits: SizeLimits) -> None:
    """Raise an InputError if the limits plainly cannot be kept. With unequal demands, passing is no guarantee."""
    if len(problem.X) * problem.k > MAX_CELLS:
        raise InputError(f"With limits on size, rows × k may be at most {MAX_CELLS:,}: use fewer rows or clusters.")
    fixed, offered = problem.site_capacities
    everywhere = np.concatenate([fixed, offered]) if problem.k > len(fixed) else fixed
    if limits.least > everywhere.max():
        raise InputError(f"The least size, {number(limits.least)}, is above the greatest, {number(everywhere.max())}.")
    if (rows := np.flatnonzero(limits.demand > everywhere.max() * (1 + TOLERANCE))).size:
        raise RowsDoNotFit(
            f"No site holds more than {_amount(everywhere.max())}, which is too little for {{rows}}. "
            f"A row is never split: the greatest size must be at least {_at_least(limits.demand.max())}.",
            rows,
        )
    usable = np.sort(offered[offered >= limits.least])[::-1]
    if (fixed < limits.least).any() or len(fixed) + len(usable) < problem.k:
        smallest = np.concatenate([fixed, np.sort(offered)[::-1]])[: problem.k].min()
        raise InputError(
            f"The least size, {number(limits.least)}, is more than some of the sites can hold: "
            f"it can be {bound(smallest)} at most."
        )
    _check_least(problem.k, limits)
    _check_most(problem.k, limits, np.concatenate([fixed, usable]))
    _check_routes(problem, limits)


def _check_least(k: int, limits: SizeLimits) -> None:
    counted = limits.counted(limits.most)
    total = counted.demand.sum()
    if k * counted.least > total * (1 + TOLERANCE):
        each = total / k if limits.unit is None else floor(total / k) * limits.unit
        fewer = floor(total / counted.least * (1 + TOLERANCE))
        other_k = f", or k must be {fewer:,} or less" if fewer else ""
        raise InputError(
            f"{_total(limits)} cannot fill {count(k, 'cluster')} of at least {_amount(limits.least)}: "
            f"the least size can be {bound(each)} at most{other_k}."
        )
    if limits.least > 0 and (rows := int(np.count_nonzero(limits.demand))) < k:
        raise InputError(f"Only {count(rows, 'row')} with a demand cannot fill {k:,} clusters: lower k to {rows:,}.")


def _check_most(k: int, limits: SizeLimits, capacities: Array) -> None:
    """`capacities` are those of the fixed sites, and then of the other possible sites from the largest."""
    counted = limits.counted(capacities)
    total = counted.demand.sum() / (1 + TOLERANCE)
    held = np.cumsum(counted.most)
    if held[k - 1] >= total:
        return
    if np.ndim(limits.most) == 0:
        each = total / k if limits.unit is None else ceil(total / k) * limits.unit
        sites, verb = ("cluster", "hold") if limits.unit == 1 else ("site", "serve")
        needed = ceil(total / held[0])
        raise TooFewSites(
            f"{count(k, sites)} of {_amount(capacities[0])} cannot {verb} {_total(limits)}: "
            f"you need {needed:,}, or a greatest size of at least {_at_least(each)}.",
            needed,
        )
    enough = int(held.searchsorted(total)) + 1
    remedy = f"you need at least {enough:,}" if enough <= len(held) else "even all the sites together are too small"
    room = _amount(held[k - 1] * (limits.unit or 1))
    sentence = f"{count(k, 'site')} can hold {room} at most, and cannot serve {_total(limits)}: {remedy}."
    raise TooFewSites(sentence, enough) if enough <= len(held) else InputError(sentence)


def _check_routes(problem: Problem, limits: SizeLimits) -> None:
    if problem.distance != "precomputed":
        return
    fits = np.isfinite(problem.X) & (limits.demand[:, None] <= np.asarray(limits.most) * (1 + TOLERANCE))
    if (rows := np.flatnonzero(~fits.any(axis=1) & (problem.weights > 0))).size:
        raise RowsDoNotFit("There is no route from {rows} to any site that is large enough.", rows)


def _total(limits: SizeLimits) -> str:
    total = limits.demand.sum()
    return count(int(total), "row") if limits.unit == 1 else _amount(total)


def _amount(value: float) -> str:
    return f"{number(value / 1e6, 4)} million" if 1e6 <= value < 1e12 else number(value)


def _at_least(value: float) -> str:
    """Rounded up, so that the number works as it is printed."""
    return bound(-value).removeprefix("-")
