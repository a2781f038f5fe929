"""The sentence that states a proven bound. Bounds are rounded down and gaps up, and it is about the cost only."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from explorer_core import phrases
from explorer_core.problem.coverage import most_covered, percent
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
ANY_COUNT_CAVEAT = "This is about the cost only, for these rows and these costs of opening and of transport."

FAILED = "The proof failed: it reached a bound above a known cost, which is a fault in this program. Nothing is proven."
NO_METHOD = "There is no bound: no method of proof applies to this problem."
SCHEDULER_LOST = "The proof ended early, as the Dask scheduler was lost."


@dataclass(frozen=True)
class CostTerms:
    """What one problem's cost is called, and how it and its bound are written. The defaults call it a cost.

    `scope` names the clusterings that a bound is about. `measure` turns a cost into the figure that the user is told,
    and rises with the cost. The rest are the templates among which `verdict` chooses.
    """

    scope: str
    name: str = "cost"
    measure: Callable[[float], float] = float
    write: Callable[[float], str] = phrases.number
    write_floor: Callable[[float], str] = phrases.bound

    zero: str = "Optimal: no {scope} can cost less than 0."
    optimal: str = "Optimal within {gap}: no {scope} can cost less than {floor}."
    bounded: str = "No {scope} can be more than {gap} cheaper: none can cost less than {floor}."
    unbounded: str = "There is no useful bound yet on the cost of a {scope}."
    improved: str = "A cheaper {scope} was found, at {best}; none can be more than {gap} cheaper than the original."
    improved_unbounded: str = "A cheaper {scope} was found, at {best}; there is no useful bound yet."
    scoring: str = "The score is the best {name} found, as a percentage of yours. No sites can go below the bound."

    def cost(self, cost: float) -> str:
        """Write a cost as the user is told it."""
        return self.write(self.measure(cost))

    def floor(self, lower_bound: float) -> str:
        """Write a bound on the cost likewise, rounded down."""
        return self.write_floor(self.measure(lower_bound))

    def gap(self, cost: float, lower_bound: float) -> str:
        """Write the gap between the two figures as a percentage, rounded up."""
        return phrases.gap(relative_gap(self.measure(cost), self.measure(lower_bound)))

    def score(self, cost: float, best: float) -> float:
        """Return how good a cost is beside the best, from 0 to 1."""
        return self.measure(best) / self.measure(cost) if cost else 1.0


@dataclass(frozen=True)
class CoverageTerms(CostTerms):
    """The terms of coverage, whose `measure` is the share reached. That falls as the cost rises."""

    def gap(self, cost: float, lower_bound: float) -> str:
        """Write how much more a plan might reach, in points of the share, rounded up."""
        return phrases.gap(self.measure(lower_bound) - self.measure(cost)).replace("%", " percentage points")

    def score(self, cost: float, best: float) -> float:
        return self.measure(cost) / self.measure(best) if self.measure(best) else 1.0


def coverage_terms(problem: Problem, plans: str, whom: str, radius: str) -> CoverageTerms:
    """Return the terms that speak of these `plans`, of the share of `whom`, and of the `radius` as it is written."""
    reach = f"of the {whom} within {radius}".replace("{", "{{").replace("}", "}}")
    bound = f"No {{scope}} can bring more than {{floor}} {reach}."
    found, unbounded = "Better sites were found, which reach {best}.", "There is no useful bound yet."
    return CoverageTerms(
        scope=plans,
        name="share reached",
        measure=partial(most_covered, problem),
        write=percent,
        write_floor=partial(percent, up=True),
        zero=f"Optimal: this brings all {reach}.",
        optimal=f"Optimal: no{bound.removeprefix('No')}",
        bounded=bound + " The gap is at most {gap}.",
        unbounded=unbounded,
        improved=f"{found} {bound}",
        improved_unbounded=f"{found} {unbounded}",
        scoring="The score is your share, as a percentage of the best found. No sites can go above the bound.",
    )


def plain_terms(problem: Problem, distance: str | None = None) -> CostTerms:
    """Return the terms that need nothing but the problem. See `scope` for `distance`."""
    if problem.radius is None:
        return CostTerms(scope(problem, distance))
    radius = f"{phrases.number(problem.radius)} {problem.metric.unit}".rstrip()
    whom = "rows" if problem.sample_weight is None else "weight"
    return coverage_terms(problem, scope(problem, distance), whom, radius)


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
    if problem.is_discrete and problem.has_new_sites:
        sites = "new sites " if problem.fixed_count else "" if problem.any_k else "with sites "
        conditions.append(f"{sites}on {'rows' if problem.on_rows else 'candidates'}")
    space = METRICS[distance or problem.stated_distance].space
    choices = "number or choice of sites" if problem.any_k else f"clustering into {phrases.count(problem.k, 'group')}"
    words = [choices, space, " and ".join(conditions)]
    if problem.limits is not None:
        words.append("that keeps the size limits")
    if problem.outliers >= 1:
        words.append(f"that sets up to {phrases.count(int(problem.outliers), 'row')} aside")
    elif problem.outliers:
        things = "rows" if problem.sample_weight is None else "weight"
        words.append(f"that sets up to {100 * problem.outliers:g}% of the {things} aside")
    return " ".join(filter(None, words))


def verdict(terms: CostTerms, cost: float, lower_bound: float, cheapest: float) -> str:
    """Say what a bound proves about a clustering of this `cost`, when the best one known costs `cheapest`."""
    if contradicts(lower_bound, min(cost, cheapest)):
        return FAILED
    useful = relative_gap(cheapest, lower_bound) <= USEFUL
    if cost == 0:
        template = terms.zero
    elif relative_gap(cost, lower_bound) <= OPTIMAL:
        template = terms.optimal
    elif cheaper(cheapest, cost):
        template = terms.improved if useful else terms.improved_unbounded
    else:
        template = terms.bounded if useful else terms.unbounded
    figures = {"cost": terms.cost(cost), "best": terms.cost(cheapest), "floor": terms.floor(lower_bound)}
    return template.format(scope=terms.scope, gap=terms.gap(cost, lower_bound), **figures)


def agreement_proven(problem: Problem, share: float, within: float) -> str:
    """One sentence on a proven share of agreement, rounded down."""
    if share == 0:
        return "Nothing is proven about other groupings."
    fits = f"about as well (within {phrases.number(100 * within, 3)}%)" if within else "as well or better"
    things = "the rows" if problem.sample_weight is None else "the weight"
    percent = math.floor(100 * share + ROUNDING)
    kept = f"all {things}" if share == 1 else f"at least {min(percent, 99)}% of {things}"
    return f"Any grouping that fits {fits} keeps {kept} in these groups."
