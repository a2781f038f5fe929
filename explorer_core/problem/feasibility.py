"""Whether limits on size can be kept, and what to change if they cannot.

Counting rules out most limits that cannot be kept. `any_packing` shows that limits can be, and the solver falls back
on it. A refusal names only changes for which it has found a packing, so following its advice always works.
"""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, floor, log10

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.limits import MAX_K
from explorer_core.phrases import count, number, rows_named
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.assignment import enumeration
from explorer_core.problem.assignment.packing import pack_greedily
from explorer_core.problem.assignment.task import TOLERANCE
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import NoFit, SizeLimits

MAX_CELLS = 50_000_000  # rows × k: an assignment holds a few tables of this size

_ENUMERATED_COSTS = 2**23  # sites × groups of rows: 64 MB
_DIGITS = 5  # of a size that is advised


class RowsDoNotFit(InputError):
    """A caller that has names for the `rows` can put them in the `wording`, in place of "{rows}"."""

    def __init__(self, wording: str, rows: Ints) -> None:
        super().__init__(wording, rows)
        self.wording = wording
        self.rows = rows

    def __str__(self) -> str:
        return self.wording.format(rows=rows_named(self.rows))


class TooFewSites(NoFit):
    """The limits can be kept with k = `needed`."""

    def __init__(self, sentence: str, needed: int) -> None:
        super().__init__(sentence, needed)
        self.needed = needed

    def __str__(self) -> str:
        return str(self.args[0])


def check_limits(problem: Problem) -> None:
    """Raise an InputError if the limits plainly cannot be kept. With unequal demands, passing is no guarantee."""
    if len(problem.X) * problem.k > MAX_CELLS:
        raise InputError(f"With limits on size, rows × k may be at most {MAX_CELLS:,}: use fewer rows or clusters.")
    if fault := _fault(problem):
        raise _refusal(problem, *fault)


def is_ruled_out(problem: Problem) -> bool:
    """Whether `check_limits` would refuse the problem. This is quicker, as it looks for no advice."""
    return len(problem.X) * problem.k > MAX_CELLS or _fault(problem) is not None


def with_working_k(problem: Problem) -> Problem:
    """Return a problem with `any_k` at a count that surely keeps the limits, or else at the first that might."""
    room = room_for_sites(problem, MAX_K)
    problem = replace(problem, k=min(max(problem.k, problem.fixed_count + problem.new_site_counts[0]), room, MAX_K))
    return problem if _works(problem) else replace(problem, k=_working_k(problem) or problem.k)


def no_packing(problem: Problem) -> InputError:
    """Return the refusal for limits that pass `check_limits`, when the solver and `any_packing` have both failed."""
    sites = count(problem.k, "site") + ("" if _routes(problem) is None else " that they have routes to")
    if can_enumerate(problem):
        return _refusal(problem, f"The rows cannot be shared among {sites} within the limits, as none is ever split")
    return _refusal(
        problem, f"No way was found to share the rows among {sites} within the limits, though there may be one"
    )


def can_enumerate(problem: Problem) -> bool:
    """Whether the problem has limits on size, and so few rows that every way to share them out can be tried."""
    n = len(problem.X)
    if problem.limits is None or n > enumeration.MAX_ROWS:
        return False
    return not problem.is_discrete or len(problem.places) << n <= _ENUMERATED_COSTS


def possible_sites(problem: Problem) -> tuple[SizeLimits, int]:
    """Return the limits as they are counted, with a greatest size for each possible site, and how many must open.

    The fixed sites come first. The `places` follow them, or else the new sites, all of which open.
    """
    fixed, offered = problem.site_capacities
    new = offered if problem.is_discrete else np.full(problem.k - len(fixed), offered[0])
    required = len(fixed) if problem.is_discrete else problem.k
    return _limits(problem).counted(np.concatenate([fixed, new])), required


def any_packing(problem: Problem) -> tuple[Ints, Ints] | None:
    """Return k of the `possible_sites` and labels (n,) that keep the limits and the routes, at whatever cost.

    None means that there are none if `can_enumerate`, and else only that none were found.
    """
    counted, required = possible_sites(problem)
    most = np.asarray(counted.most)
    routes = _routes(problem)
    if can_enumerate(problem):
        costs = np.zeros(1) if routes is None else enumeration.group_sums(np.where(routes, 0.0, np.inf))
        costs = enumeration.within_limits(costs, counted.demand, counted.least, most)
        found = enumeration.cheapest_partition(costs, problem.k, required)
        return None if found is None else (found.sites, found.labels(len(problem.X)))
    sites = _largest_sites(problem.k, required, np.where(most >= counted.least, most, -1), routes)
    labels = pack_greedily(counted.demand, counted.least, most[sites], None if routes is None else routes[sites])
    return None if labels is None else (sites, labels)


def room_for_sites(problem: Problem, up_to: int) -> int:
    """Count the sites that the problem has different places for, with the fixed ones. Counting may end at `up_to`."""
    places = problem.places if problem.is_discrete else problem.X[problem.counted_rows]
    if problem.fixed is not None:
        places = np.concatenate([problem.fixed, places])
    places = problem.metric.to_flat(places)  # a pole has many spellings
    return problem.fixed_count + int(np.count_nonzero(distinct_rows(places, up_to) >= problem.fixed_count))


def _limits(problem: Problem) -> SizeLimits:
    assert problem.limits is not None
    return problem.limits


def _routes(problem: Problem) -> NDArray[np.bool_] | None:
    """Return whether each row may go to each of the `possible_sites`, (sites, n); None if all may go anywhere."""
    if not problem.metric.may_lack_routes:
        return None
    routes = np.isfinite(problem.X.T) | ~problem.needs_route
    return None if routes.all() else routes[problem.with_fixed_sites(problem.places)[:, 0].astype(np.intp)]


def _largest_sites(k: int, required: int, most: Array, routes: NDArray[np.bool_] | None) -> Ints:
    """Return the required sites, then those that reach the most rows with no route yet, then the largest."""
    sites = list(range(required))
    vacant = required + np.argsort(-most[required:], kind="stable")
    while routes is not None and len(sites) < k and (stranded := ~routes[sites].any(axis=0)).any():
        best = (routes[:, stranded].sum(axis=1) * (most >= 0))[vacant].argmax()
        sites.append(vacant[best])
        vacant = np.delete(vacant, best)
    return np.array([*sites, *vacant[: k - len(sites)]])


def _fault(problem: Problem) -> tuple[str, Ints | None] | None:
    """Return why counting rules the limits out, if it does, and any rows that stand for "{rows}" in the reason."""
    limits = _limits(problem)
    k = problem.k
    fixed, offered = problem.site_capacities
    largest = (np.concatenate([fixed, offered]) if k > len(fixed) else fixed).max()
    if limits.least > largest:
        return f"The least size, {number(limits.least)}, is above the greatest, {number(largest)}", None
    if (rows := np.flatnonzero(limits.demand > largest * (1 + TOLERANCE))).size:
        return f"A row is never split, and {_amount(largest)} at one site is too little for {{rows}}", rows
    usable = np.sort(offered[offered >= limits.least])[::-1]
    if (fixed < limits.least).any() or len(fixed) + len(usable) < k:
        return f"The least size, {number(limits.least)}, is more than some of the sites can hold", None
    counted = limits.counted(np.concatenate([fixed, usable])[:k])
    total = counted.demand.sum()
    if k * counted.least > total * (1 + TOLERANCE):
        return f"{_total(limits)} cannot fill {count(k, 'cluster')} of at least {_amount(limits.least)}", None
    if limits.least > 0 and (filling := int(np.count_nonzero(limits.demand))) < k:
        return f"Only {count(filling, 'row')} with a demand cannot fill {k:,} clusters", None
    if (held := np.sum(counted.most)) < total / (1 + TOLERANCE):
        if np.ndim(limits.most):
            room = _amount(float(held) * (limits.unit or 1))
            return f"{count(k, 'site')} can hold {room} at most, and cannot serve {_total(limits)}", None
        sites, verb = ("cluster", "hold") if limits.unit == 1 else ("site", "serve")
        return f"{count(k, sites)} of {_amount(largest)} cannot {verb} {_total(limits)}", None
    if problem.metric.may_lack_routes:
        fits = np.isfinite(problem.X) & (limits.demand[:, None] <= np.asarray(limits.most) * (1 + TOLERANCE))
        if (rows := np.flatnonzero(~fits.any(axis=1) & problem.needs_route)).size:
            return "There is no route from {rows} to any site that is large enough", rows
    return None


def _works(problem: Problem) -> bool:
    """Whether the solver is sure to keep these limits. For equal demands with no missing route, counting tells."""
    if _fault(problem):
        return False
    return (_limits(problem).unit is not None and _routes(problem) is None) or any_packing(problem) is not None


def _refusal(problem: Problem, reason: str, rows: Ints | None = None) -> InputError:
    """Return the `reason` as an error, with each single change that works, or else with a larger one."""
    advice = []
    if (k := _working_k(problem)) is not None:
        fewer = replace(problem, k=k - 1)
        is_least = k > problem.k and (can_enumerate(fewer) or _fault(fewer))
        advice.append(f"you need {k:,}" if is_least else f"you can use k = {k:,}")
    if (most := _working_most(problem)) is not None:
        advice.append(f"you can raise the greatest size to {_in_full(most)}")
    if (least := _working_least(problem)) is not None:
        advice.append(f"you can lower the least size to {_in_full(least)}")
    if not advice:
        advice += _larger_changes(problem)
    sentence = f"{reason}: {', or '.join(advice)}." if advice else f"{reason}."
    if rows is not None:
        return RowsDoNotFit(sentence, rows)
    return TooFewSites(sentence, k) if k is not None and k > problem.k else NoFit(sentence)


def _larger_changes(problem: Problem) -> list[str]:
    """Return any advice that gives all the sites one greatest size, and drops the least size if it must."""
    for least in dict.fromkeys((_limits(problem).least, 0.0)):
        if (most := _working_most(_resized(problem, least=least, most=0.0))) is not None:
            first = "" if least == _limits(problem).least else "lower the least size to 0 and "
            return [f"you can {first}give every site a greatest size of {_in_full(most)}"]
    return []


def _resized(problem: Problem, least: float | None = None, most: float | None = None) -> Problem:
    old = _limits(problem)
    limits = SizeLimits(old.demand, old.least if least is None else least, old.most if most is None else most)
    return replace(problem, limits=limits)


def _working_k(problem: Problem) -> int | None:
    """Return a k near the problem's with which its limits work. Only those that have room for the demand are tried."""
    limits = _limits(problem)
    fixed, offered = problem.site_capacities
    if np.ndim(limits.most) and not problem.is_discrete:  # a new site would have no greatest size
        return None
    counted = limits.counted(np.concatenate([fixed, np.sort(offered)[::-1][:MAX_K].clip(0)]))
    total = counted.demand.sum()
    lowest = max(len(fixed), 1 + int(np.cumsum(counted.most).searchsorted(total / (1 + TOLERANCE))))
    highest = min(MAX_K, MAX_CELLS // len(problem.X))
    if limits.least:
        filled = min(total / counted.least * (1 + TOLERANCE), np.count_nonzero(limits.demand))
        highest = min(highest, floor(filled), len(fixed) + int(np.count_nonzero(offered >= limits.least)))
    highest = min(highest, problem.metric.max_k(problem) or room_for_sites(problem, max(highest, 1)))
    for ks in (range(max(lowest, problem.k + 1), highest + 1), range(min(highest, problem.k - 1), lowest - 1, -1)):
        if (k := _first_working(ks, lambda k: _works(replace(problem, k=k)))) is not None:
            return k
    return None


def _working_most(problem: Problem) -> float | None:
    """Return a greatest size just large enough to work, if all the sites have the same."""
    limits = _limits(problem)
    if np.ndim(limits.most) or limits.most == np.inf:
        return None
    total = limits.demand.sum()
    lowest = max(total / problem.k, limits.demand.max(), limits.least, float(limits.most))
    step = _step(lowest, limits)
    steps = range(ceil(lowest / step * (1 - TOLERANCE)), ceil(total / step) + 2)
    found = _first_working(steps, lambda i: _works(_resized(problem, most=_size(i, step))))
    return None if found is None else _size(found, step)


def _working_least(problem: Problem) -> float | None:
    """Return a least size just small enough to work."""
    limits = _limits(problem)
    if not limits.least:
        return None
    highest = min(limits.demand.sum() / problem.k, limits.least)
    step = _step(highest, limits)
    steps = range(floor(highest / step * (1 + TOLERANCE)), -1, -1)
    found = _first_working(steps, lambda i: _works(_resized(problem, least=_size(i, step))))
    return None if found is None else _size(found, step)


def _first_working(values: range, works: Callable[[int], bool]) -> int | None:
    """Return an early one of the `values` that `works`: the first, if all after it work too. None if the last fails.

    The steps double and then halve, so an answer near the start takes few trials.
    """
    failing = -1
    while failing < len(values) - 1:
        working = min(2 * failing + 2, len(values) - 1)
        if works(values[working]):
            while working - failing > 1:
                middle = (working + failing) // 2
                failing, working = (failing, middle) if works(values[middle]) else (middle, working)
            return values[working]
        failing = working
    return None


def _step(size: float, limits: SizeLimits) -> float:
    """Return the power of ten whose multiples are advised near this size. A number of rows is advised to the row."""
    return 1.0 if limits.unit == 1 else 10.0 ** (floor(log10(size)) + 1 - _DIGITS)


def _size(steps: int, step: float) -> float:
    """Return the number that a user gets by typing the advice."""
    return float(f"{steps * step:.12g}")


def _in_full(size: float) -> str:
    return number(size, 12)


def _total(limits: SizeLimits) -> str:
    total = limits.demand.sum()
    return count(int(total), "row") if limits.unit == 1 else _amount(total)


def _amount(value: float) -> str:
    return f"{number(value / 1e6, 4)} million" if 1e6 <= value < 1e12 else number(value)
