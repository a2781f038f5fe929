"""The table of global searches, and the problems that each can take."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.problem.feasibility import can_enumerate
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.solvers import discrete_lloyd
from explorer_core.solvers.capacitated import capacitated_search as capacitated
from explorer_core.solvers.search import (
    coreset,
    exhaustive,
    local_columns,
    medoid_search,
    min_max,
    min_sum,
    place_search,
    trimmed_center,
)


@dataclass(frozen=True)
class Search:
    """A global search.

    `run(problem, start, rng)` yields sites or solutions likely to beat those before them, with None as a pause.
    `suits(problem)` looks at the objective, `on_rows` and the size. `extras` names the problem's other fields that the
    search honours: a problem that sets any more is not given to it. `samples(problem)` says whether it will work on
    samples of the rows. No row of the problem has weight 0.
    """

    name: str
    suits: Callable[[Problem], bool]
    run: Callable[[Problem, Solution, np.random.Generator], Iterator[Array | Solution | None]]
    samples: Callable[[Problem], bool] = lambda _: False
    extras: tuple[str, ...] = ()

    def applies(self, problem: Problem) -> bool:
        return problem.uses_only(*self.extras) and self.suits(problem)


def _for(combine: str, on_rows: bool) -> Callable[[Problem], bool]:
    """Return the test for a cost that is a sum or a maximum, with sites either on rows or anywhere."""
    return lambda problem: problem.objective.combine == combine and problem.on_rows == problem.is_discrete == on_rows


def _has_limits(problem: Problem) -> bool:
    return problem.limits is not None


def _has_opening_costs(problem: Problem) -> bool:
    """Whether places differ in cost. `site_count` turns every other problem with opening costs into one without."""
    return problem.opening_costs_vary


_WEIGHTS = ("sample_weight",)
_FLAT = (*_WEIGHTS, "fixed")
_FREE = (*_FLAT, "distance")
_PLACED = (*_FREE, "candidates")
_TRIMMED = (*_PLACED, "outliers")
_LIMITED = (*_PLACED, "limits", "opening_cost")
_PRICED = (*_PLACED, "outliers", "opening_cost")

# The first that applies is run.
SEARCHES = (
    Search("every partition within limits", can_enumerate, exhaustive.search_within_limits, extras=_LIMITED),
    Search("search within limits", _has_limits, capacitated.search, capacitated.samples, _LIMITED),
    Search(
        "min-max search with outliers", trimmed_center.applies, trimmed_center.search, trimmed_center.samples, _TRIMMED
    ),
    Search("search on places", discrete_lloyd.applies, place_search.search, place_search.samples, _TRIMMED),
    Search("search with opening costs", _has_opening_costs, place_search.search, place_search.samples, _PRICED),
    Search("every choice of rows", exhaustive.has_few_choices, exhaustive.search_rows, extras=_WEIGHTS),
    Search("every partition", exhaustive.has_few_partitions, exhaustive.search_partitions, extras=_FLAT),
    Search("search for many sites", local_columns.suits, local_columns.search, local_columns.samples, _FREE),
    Search("min-sum search", _for("sum", on_rows=False), min_sum.search, coreset.is_needed, (*_FREE, "outliers")),
    Search(
        "min-sum search on rows",
        _for("sum", on_rows=True),
        medoid_search.search,
        coreset.is_needed,
        (*_WEIGHTS, "outliers"),
    ),
    Search("min-max search", _for("max", on_rows=False), min_max.search, min_max.samples, _FREE),
    Search("min-max search on rows", _for("max", on_rows=True), min_max.search, min_max.samples, _WEIGHTS),
)


def search_for(problem: Problem, relocates: bool = False) -> Search:
    """Return the first search that applies. With `relocates`, many free sites get the min-sum search too."""
    for search in SEARCHES:
        if search.applies(problem) and not (relocates and search.run is local_columns.search):
            return search
    raise InputError(f"{problem.title} is not offered with {', '.join(problem.extras)}.")
