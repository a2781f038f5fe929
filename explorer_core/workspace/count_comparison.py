"""The counts of depots that Choose k and the slides compare, each with its plan's trip and its cost."""

from collections.abc import Generator
from dataclasses import replace

from explorer_core.analysis.choose_k.advice import LOOK_PAST, UP_TO
from explorer_core.analysis.choose_k.depot_counts import Gains, gaining
from explorer_core.data.dataset import Dataset
from explorer_core.data.site_costs import SiteCosts
from explorer_core.limits import MAX_K, MAX_K_IN_APP
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import run_yielding
from explorer_core.solvers.fit import fitting
from explorer_core.spec import Spec
from explorer_core.workspace.problem_builder import problem_of

_FAR = (0.25, 0.5, 1.5, 2)  # times the cheapest count: the total is flat close to it, and its shape shows only so


def comparing_counts(
    dataset: Dataset, spec: Spec, known: Clustering | None, briefly: bool = False
) -> Generator[Gains | None, None, None]:
    """Yield the `Gains` of the counts around the one in use or, where sites have costs, around the cheapest.

    `known` is the plan in use. `briefly`, only the nearest counts and the fewest are solved, and none is proven.
    """
    options, seed, costs = spec.problem, spec.search.seed, SiteCosts(dataset, spec.problem)
    fewest = 1 if options.closable else max(1, costs.existing_count)
    k = known.k if known else max(options.k, fewest)

    def problem_for(count: int) -> Problem:
        return problem_of(dataset, options.with_k(count))

    if not costs.can_choose_count:
        last = min(k + LOOK_PAST if briefly else max(UP_TO, k + LOOK_PAST), dataset.most_sites(max(k, MAX_K_IN_APP)))
        ks = range(max(fewest, k - LOOK_PAST if briefly else last - 2 * UP_TO), last + 1)
        counts = sorted({fewest, *ks}) if briefly else list(ks)  # the advice measures savings against the fewest
        yield from gaining(problem_for, counts, k, seed, known, proves=not briefly)
        return
    most = costs.existing_count if options.opening_cost is None else dataset.most_sites(MAX_K)
    possible = range(fewest, most + 1)
    cheapest = known if known and known.problem.any_k else None
    if not (cheapest or options.equal_sizes):
        cheapest = yield from run_yielding(None, fitting(problem_of(dataset, replace(options, any_k=True)), seed))
    best = cheapest.k if cheapest else min(k, most)
    wanted = {*range(best - LOOK_PAST, best + LOOK_PAST + 1), *(round(best * factor) for factor in _FAR)}
    wanted |= {*range(UP_TO + 1)} if best <= UP_TO and not briefly else set()
    wanted |= set() if costs.chooses_count else {k}
    counts = [count for count in sorted(wanted) if count in possible]
    for gains in gaining(problem_for, counts, best, seed, known, not briefly, costs, cheapest):
        yield replace(gains, possible=possible)
