"""A plan of coverage in a planner's terms: the share within the radius, and who is left uncovered."""

from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import ROUGH, DepotWording
from explorer_core.analysis.describe.trip_lengths import mean_trips
from explorer_core.arrays import Array
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.coverage import covered_share, is_beyond, percent
from explorer_core.problem.problem import Problem
from explorer_core.problem.verdict import CostTerms, coverage_terms

_NAMED = 3  # uncovered places in a sentence


class CoverageWording(DepotWording):
    """The words for the objective coverage. A plan for another objective is worded as by `DepotWording`."""

    proving = "Looking for a bound on how many more could be reached…"
    take_better = "Take the better sites"

    @property
    def caveat(self) -> str:
        return f"This is about who is within the radius, {self.display.dataset.kind.travel}."

    def within(self, problem: Problem) -> str:
        """Write the radius, as in "within 30 km"."""
        assert problem.radius is not None
        return f"within {self.display.length(problem.radius)}"

    def reached(self, problem: Problem, cost: float) -> str:
        """Write what a cost stands for, as in "73.13% of the people within 30 km"."""
        return f"{percent(covered_share(problem, cost))} of the {self.whom} {self.within(problem)}"

    def bringing(self, problem: Problem, cost: float, plan: str = "") -> str:
        """Write a clause such as "5 depots bring 73.13% of the people within 30 km", or one about this `plan`."""
        verb = "brings" if problem.k == 1 else "bring"
        return f"{plan or self.site.count(problem.k)} {verb} {self.reached(problem, cost)}"

    def terms(self, problem: Problem) -> CostTerms:
        if problem.radius is None:
            return super().terms(problem)
        return coverage_terms(problem, self._choices(problem), self.whom, self.display.length(problem.radius))

    def start_headline(self, result: Clustering) -> str:
        return f"Your {self.bringing(result.problem, result.steps[0].cost)}."

    def _outcome(self, result: Clustering, plan: str) -> str:
        problem = result.problem
        if problem.radius is None:
            return super()._outcome(result, plan)
        sentence = self.bringing(problem, result.cost, plan)
        if (today := self.today(result)) is None:
            return f"{sentence}."
        return f"{sentence}, against {percent(covered_share(problem, today.cost))} with today's {today.k:,}."

    def _lines(self, result: Clustering, names: list[str]) -> list[dict[str, str]]:
        """Return a row for each site. A covered row counts once, for its nearest site."""
        lines = super()._lines(result, names)
        problem = result.problem
        if problem.radius is None:
            return lines
        covered = only_covered(result)
        labels = np.where(uncovered(result), -1, result.labels)
        for j, (line, weight, trip) in enumerate(zip(lines, covered.loads, mean_trips(covered), strict=True)):
            for column in ("Serves", self.load_title, "Average trip", "Longest trip"):
                line.pop(column, None)
            line["Covers"] = self.places(np.flatnonzero(labels == j))
            if self.display.weight_name:
                line[f"{'People' if self.counts_people else self.whom} {self.within(problem)}"] = phrases.number(weight)
            line["Share of all"] = phrases.share(weight / problem.total_weight)
            line["Their average trip"] = self.written(trip, ROUGH) if weight else ""
        return lines

    def coverage(self, result: Clustering) -> tuple[Array, Array]:
        """Return the curve of `DepotWording`, which here stops short of 1 by the rows that have no route."""
        routed = _weighted_by(result, np.isfinite(result.distances))
        if not routed.problem.total_weight:
            return np.zeros(1), np.zeros(1)
        distances, shares = super().coverage(routed)
        return distances, shares * routed.problem.total_weight / result.problem.total_weight

    def reach(self, result: Clustering) -> str:
        """Say how many are left uncovered, and which places have the most of them."""
        problem = result.problem
        if problem.radius is None:
            return super().reach(result)
        rows = np.flatnonzero(uncovered(result) & (problem.weights > 0))
        if not len(rows):
            return f"Nobody is left uncovered. {super().reach(result)}"
        rows = rows[np.lexsort((-result.distances[rows], -problem.weights[rows]))]
        names = phrases.joined([phrases.label(name, 30) for name in self.display.dataset.row_names(rows[:_NAMED])])
        places = self.row.count(len(rows))
        if self.display.weight_name:
            amount = f"{phrases.number(result.cost)} {'' if self.counts_people else 'of '}{self.whom}"
            left, first = f"{amount} in {places}", "largest"
        else:
            left, first = places, "farthest"
        which = f", namely {names}" if len(rows) <= _NAMED else f". The {first} are {names}"
        return f"Left uncovered: {left}{which}."


def uncovered(result: Clustering) -> np.ndarray:
    """Return whether each row (n,) is beyond the radius of every site."""
    assert result.problem.radius is not None
    return is_beyond(result.solution.squared, result.problem.radius)


def only_covered(result: Clustering) -> Clustering:
    """Return the plan with no weight on its uncovered rows, so that its loads are what each site covers."""
    return _weighted_by(result, ~uncovered(result))


def _weighted_by(result: Clustering, kept: np.ndarray) -> Clustering:
    return replace(result, problem=replace(result.problem, sample_weight=result.problem.weights * kept))
