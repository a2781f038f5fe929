"""A plan of depots that was chosen for its cost, and its proof, in money."""

from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.analysis.describe.trip_lengths import mean_trip
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.verdict import CostTerms


class CostWording(DepotWording):
    """The words for a problem whose cost is money: that of the sites that it chooses, and of transport."""

    proving = "Looking for a bound on how much cheaper any plan could be…"
    take_better = "Take the cheaper plan"

    @property
    def caveat(self) -> str:
        return f"This is about the costs that you gave, with trips {self.display.dataset.kind.travel}."

    def terms(self, problem: Problem) -> CostTerms:
        standing = self.display.costs.standing_cost
        bound = "No {scope} does better than {floor} a year" + (
            "." if problem.limits is None else " within the limits."
        )
        return replace(
            self._trip_terms(problem, bound, "A cheaper plan was found, at {best}."),
            name="cost a year",
            measure=lambda cost: cost + standing,
            write=phrases.money,
            write_floor=lambda amount: phrases.money(amount, phrases.bound),
        )

    def _outcome(self, result: Clustering, plan: str) -> str:
        costs = self.display.costs
        sentence = f"{plan}: {phrases.money(costs.bill(result).total)} a year"
        if (today := self.today(result)) and np.isfinite(today.cost):
            aside = "" if result.problem.limits is None else ", limits aside"
            sentence += f" (today {phrases.money(costs.bill(today).total)}{aside})"
        return f"{sentence}, average trip {self.written(mean_trip(result))}."

    def _choices(self, problem: Problem) -> str:
        costs = self.display.costs
        if problem.fixed_count == problem.k and not problem.any_k:
            return super()._choices(problem)
        choice = "number or choice of sites" if problem.any_k else f"choice of {phrases.count(problem.k, 'site')}"
        if costs.may_close and not costs.may_replace:
            return f"{choice} among today's {costs.existing_count:,}"
        if problem.is_discrete:
            choice += " among the candidates" if self.display.dataset.candidates else " among these places"
        return f"{choice} that keeps today's {problem.fixed_count:,}" if problem.fixed_count else choice
