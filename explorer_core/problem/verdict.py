"""A bound in words. Bounds are rounded down and gaps up, and the words are about the cost only."""

import math

from explorer_core import phrases
from explorer_core.problem.metrics import METRICS
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import relative_gap

OPTIMAL = 1e-4  # a gap this small is called optimal
USEFUL = 0.9  # a gap above this says next to nothing
ROUNDING = 1e-9  # the share by which two ways to work out one cost or bound may differ

CAVEAT = (
    "This is about the cost only, for this k, these columns and this scaling. "
    "It does not say that the groups are real or that k is right."
)

FAILED = "The proof failed: it reached a bound above a known cost, which is a fault in this program. Nothing is proven."
NO_METHOD = "There is no bound: no method of proof applies to this problem."
SCHEDULER_LOST = "The proof ended early, as the Dask scheduler was lost."


def contradicts(lower_bound: float, cost: float) -> bool:
    """Whether a bound is above a known cost by more than rounding."""
    return lower_bound * (1 - ROUNDING) > cost


def cheaper(found: float, cost: float) -> bool:
    """Whether a saving is worth a word: one within what is called optimal is not."""
    return relative_gap(cost, found) > OPTIMAL


def scope(problem: Problem, distance: str | None = None) -> str:
    """The clusterings that a bound is about: "clustering into 8 groups with sites on rows".

    `distance` is the one that was asked for, where the problem has no embedding to tell it.
    """
    conditions = []
    if problem.fixed_count:
        conditions.append(f"with the {phrases.count(problem.fixed_count, 'existing site')}")
    if problem.is_discrete and problem.fixed_count < problem.k:
        sites = "new sites" if problem.fixed_count else "with sites"
        conditions.append(f"{sites} on {'rows' if problem.on_rows else 'candidates'}")
    space = METRICS[distance or problem.stated_distance].space
    words = [f"clustering into {phrases.count(problem.k, 'group')}", space, " and ".join(conditions)]
    if problem.limits is not None:
        words.append("that keeps the size limits")
    return " ".join(filter(None, words))


def verdict(clustering: str, cost: float, lower_bound: float, cheapest: float) -> str:
    """One sentence on a `clustering`, as `scope` words it, of this `cost`, when the best one known costs `cheapest`."""
    if contradicts(lower_bound, min(cost, cheapest)):
        return FAILED
    gap = relative_gap(cost, lower_bound)
    floor = phrases.bound(lower_bound)
    useful = relative_gap(cheapest, lower_bound) <= USEFUL
    if cost == 0:
        return f"Optimal: no {clustering} can cost less than 0."
    if gap <= OPTIMAL:
        return f"Optimal within {phrases.gap(gap)}: no {clustering} can cost less than {floor}."
    if cheaper(cheapest, cost):
        found = f"A cheaper {clustering} was found, at {phrases.number(cheapest)}"
        if useful:
            return f"{found}; none can be more than {phrases.gap(gap)} cheaper than the original."
        return f"{found}; there is no useful bound yet."
    if useful:
        return f"No {clustering} can be more than {phrases.gap(gap)} cheaper: none can cost less than {floor}."
    return f"There is no useful bound yet on the cost of a {clustering}."


def agreement_proven(problem: Problem, share: float, within: float) -> str:
    """One sentence on a proven share of agreement, rounded down."""
    if share == 0:
        return "Nothing is proven about other groupings."
    fits = f"about as well (within {phrases.number(100 * within, 3)}%)" if within else "as well or better"
    things = "the rows" if problem.sample_weight is None else "the weight"
    percent = math.floor(100 * share + ROUNDING)
    kept = f"all {things}" if share == 1 else f"at least {min(percent, 99)}% of {things}"
    return f"Any grouping that fits {fits} keeps {kept} in these groups."
