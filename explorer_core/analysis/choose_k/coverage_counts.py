"""Choose k for coverage: the share that each count of sites reaches, and the fewest sites for a share."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.choose_k.depot_counts import Gains, fewest_enough, unavoidable_cost
from explorer_core.analysis.describe.coverage_wording import CoverageWording
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.coverage import most_covered, percent
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.problem.verdict import ROUNDING
from explorer_core.proofs import coverage_tree
from explorer_core.proofs.portfolio import checked
from explorer_core.runtime.resumable import Meter, Work, run_yielding
from explorer_core.solvers.coverage.cover_table import Swaps, building, fits
from explorer_core.solvers.fit import fitting

_PROOF_WORK = 1e10  # nanoseconds, to prove that one site fewer cannot do. Work, not time, so that the count repeats


class OutOfReach(InputError):
    """The error when no allowed number of sites covers the share that was asked for."""


@dataclass(frozen=True)
class SitesForShare:
    """The `plan` with the fewest sites found that covers `share` of the weight.

    No plan with one site fewer covers more than `most_with_fewer`. That is None if there cannot be fewer.
    """

    share: float
    plan: Clustering = field(repr=False)
    most_with_fewer: float | None
    is_proven: bool  # that the count is the fewest

    def finding(self, wording: CoverageWording) -> str:
        """Say whether the count is proven to be the fewest."""
        fewer, asked = self.plan.k - 1, percent(self.share)
        if self.most_with_fewer is None:
            return f"There cannot be fewer {wording.site.many}."
        if not self.is_proven:
            return f"No way to reach {asked} was found with {fewer}, but it is not proven that there is none."
        most = percent(self.most_with_fewer, up=True)
        return f"That is proven to be the fewest for {asked}: no {fewer} can reach more than {most}."


def counting_sites(
    problem_for: Callable[[int], Problem], ks: range, share: float, wording: CoverageWording, seed: int = 0
) -> Work[SitesForShare]:
    """Find the least k in `ks` whose problem has a plan that covers this share of the weight."""
    fewest, most = ks[0], ks[-1]
    problem = problem_for(most)
    allowed = (1 - share) * problem.total_weight * (1 + ROUNDING)  # the weight that may stay uncovered
    if (unavoidable := (yield from unavoidable_cost(problem))) > allowed:
        raise OutOfReach(
            f"No number of {wording.site.many} reaches {percent(share)}: even all the candidates together bring only "
            f"{wording.reached(problem, unavoidable)}. Ask for less, or widen the radius."
        )
    plans: dict[int, Clustering] = {}

    def is_enough(k: int) -> Work[bool]:
        if k not in plans:
            plans[k] = yield from run_yielding(None, fitting(problem_for(k), seed))
        return plans[k].cost <= allowed

    guess = max(fewest, min(most, (yield from _greedy_count(problem, allowed, most))))
    if (k := (yield from fewest_enough(is_enough, guess, fewest, most))) is None:
        best = wording.bringing(plans[most].problem, plans[most].cost)
        raise OutOfReach(f"No way to reach {percent(share)} was found with up to {most:,}: {best}.")

    while k > fewest:  # the attempt to prove that one fewer cannot do may find that it can
        yield from is_enough(k - 1)
        fewer = yield from _settling(plans[k - 1], allowed)
        if fewer.cost > allowed:
            return SitesForShare(share, plans[k], most_covered(problem, fewer.lower_bound), fewer.lower_bound > allowed)
        k -= 1
        plans[k] = fewer.best
    return SitesForShare(share, plans[k], None, True)


def _greedy_count(problem: Problem, allowed: float, most: int) -> Work[int]:
    """Count the sites with which the greedy method leaves no more than `allowed` uncovered, or 1 if it cannot run."""
    if not fits(problem):
        return 1
    table = yield from building(problem)
    swaps = Swaps(table, np.empty(0, dtype=np.intp), Meter())
    while len(swaps.plan) < min(most, len(table.places)) and table.weights[swaps.counts == 0].sum() > allowed:
        swaps.add_best()
        yield
    return problem.fixed_count + len(swaps.plan)


def _settling(plan: Clustering, allowed: float) -> Work[Incumbent]:
    """Tighten the bound for a plan's k until it, or a better plan, shows whether so little can stay uncovered."""
    incumbent = Incumbent(plan)
    if plan.cost > allowed and coverage_tree.is_in_reach(plan.problem):
        tree = coverage_tree.CoverageTree(incumbent, ROUNDING)
        with closing(checked(tree.bounds(), incumbent)) as bounds:
            for _ in bounds:
                if not incumbent.lower_bound <= allowed < incumbent.cost or tree.meter.spent > _PROOF_WORK:
                    break
                yield
    return incumbent


def shares(gains: Gains, problem: Problem) -> tuple[dict[int, float], dict[int, float]]:
    """Return by count the share reached and its proven ceiling. For coverage, `gains` holds the shares uncovered."""
    reached = {k: max(0.0, 1 - left) for k, left in gains.trips.items()}
    return reached, {k: most_covered(problem, left * problem.total_weight) for k, left in gains.bounds.items() if left}


def one_more(gains: Gains, k: int, wording: CoverageWording, problem: Problem) -> str:
    """Say what a further site reaches, as soon as that is known."""
    reached, _ = shares(gains, problem)
    if k in gains.refusals:
        return gains.refusals[k]
    if reached.get(k) == 1:
        return f"With {wording.site.count(k)}, all of the {wording.whom} are {wording.within(problem)} already."
    if k + 1 in gains.refusals or k + 1 not in gains.ks:
        return f"There is no room for one more {wording.site.one}."
    if not reached.keys() >= {k, k + 1}:
        return ""
    share = f"the share of the {wording.whom} {wording.within(problem)}"
    if reached[k + 1] <= reached[k]:
        return f"No way was found for one more {wording.site.one} to raise {share} from {percent(reached[k])}."
    return f"One more {wording.site.one} raises {share} from {percent(reached[k])} to {percent(reached[k + 1])}."


def shares_table(gains: Gains, wording: CoverageWording, problem: Problem) -> list[dict[str, str]]:
    """Return a line for each count. What is not known yet is empty."""
    reached, ceilings = shares(gains, problem)
    lines = []
    for k in gains.ks:
        saving = gains.saving(k)
        line = {
            wording.site.titled.many: f"{k} (today)" if k == wording.display.costs.existing_count else str(k),
            wording.within(problem).capitalize(): percent(reached[k]) if k in reached else "",
            "None is above": percent(ceilings[k], up=True) if k in ceilings else "",
            "The last one adds": "" if saving is None else f"{100 * saving:.2f} points",
            "Left uncovered": phrases.number(gains.trips[k] * problem.total_weight) if k in reached else "",
        }
        lines.append(line)
    return lines
