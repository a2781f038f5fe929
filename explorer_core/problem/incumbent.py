"""The cheapest clustering known, against which every bound is checked."""

from dataclasses import replace

from explorer_core.arrays import Array
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution, relative_gap
from explorer_core.problem.verdict import ROUNDING, contradicts


class FalseBound(RuntimeWarning):
    """A bound is above the cost of a known clustering, which only a bug can cause.

    It is raised inside a proof, which then reports that it failed and passes this on as a warning.
    """


def check_bound(lower_bound: float, cost: float) -> None:
    if contradicts(lower_bound, cost):
        raise FalseBound(f"A bound of {lower_bound:.12g} is above a known cost of {cost:.12g}.")


class Incumbent:
    """The cheapest clustering of one problem so far, `best`, and the highest `lower_bound` accepted for it.

    The methods at work on a problem share one. Whichever makes the two cross raises FalseBound.
    """

    def __init__(self, start: Clustering) -> None:
        self.best = start
        self.lower_bound = 0.0

    @property
    def problem(self) -> Problem:
        return self.best.problem

    @property
    def cost(self) -> float:
        return self.best.cost

    def gap(self, lower_bound: float) -> float:
        return relative_gap(self.cost, lower_bound)

    def offer(self, found: Array | Solution, cost: float) -> None:
        """Take these sites (k, d), which cost `cost`, if they save more than rounding could.

        Under limits on size offer the whole solution: its sites alone may be assigned less well.
        """
        if cost < self.cost * (1 - ROUNDING):
            self.best = self.best.moved_to(found)
            check_bound(self.lower_bound, self.cost)

    def accept(self, lower_bound: float) -> None:
        check_bound(lower_bound, self.cost)
        self.lower_bound = max(self.lower_bound, lower_bound)

    def with_free_sites(self) -> "Incumbent":
        """A new incumbent for the relaxation with free sites, whose clusterings are no answer to this problem."""
        return Incumbent(replace(self.best, problem=self.problem.with_free_sites()))
