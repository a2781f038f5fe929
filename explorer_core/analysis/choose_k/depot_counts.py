"""Choose k for depots: what each further site buys, and how many bring everyone within a distance."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import ROUGH, DepotWording, trip_of
from explorer_core.analysis.describe.trip_lengths import mean_trip
from explorer_core.arrays import Array
from explorer_core.data.site_costs import Bill, SiteCosts
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.objectives import OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.proofs.prover import proving
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.runtime.timing import TimeBudget
from explorer_core.solvers.fit import fitting

PROOF_SECONDS = 1.5  # for each k
_COVER_SECONDS = 6.0  # for the one bound that settles how many are needed
_PROOF_GAP = 1e-3  # finer than a chart can show
_BLOCK = 2**22  # distances held at once


@dataclass(frozen=True, eq=False)
class Gains:
    """What each k in `ks` achieves so far: its objective as a trip (see `trip_of`) and a bound, or a refusal.

    A bound of 0 means that nothing useful was proven. Where sites have costs, each plan has its bill, the bounds are
    on its total, and `possible` are all the counts that there could be.
    """

    ks: Sequence[int]
    trips: dict[int, float] = field(default_factory=dict)
    bounds: dict[int, float] = field(default_factory=dict)
    refusals: dict[int, str] = field(default_factory=dict)
    bills: dict[int, Bill] = field(default_factory=dict)
    possible: range = range(0)

    @property
    def progress(self) -> float:
        return (len(self.trips) + len(self.bounds) + 2 * len(self.refusals)) / (2 * len(self.ks))

    def saving(self, k: int) -> float | None:
        """How much shorter the trip found for k sites is than that for one fewer."""
        return self.trips[k - 1] - self.trips[k] if k in self.trips and k - 1 in self.trips else None


@dataclass(frozen=True)
class SitesNeeded:
    """How many sites a distance needs.

    With `k` sites, the longest trip found is `longest`. That is within the distance asked for if they are `enough`.
    With any k − 1 sites, some trip is proven to be at least `bound_for_fewer`; it is infinite if there cannot be fewer.
    If `k` is None, a row lies `longest` from every place where a site may stand, so no number is enough. `plan` has the
    sites that are enough.
    """

    k: int | None
    longest: float
    enough: bool
    bound_for_fewer: float = 0.0
    plan: Clustering | None = field(default=None, repr=False, compare=False)


def gaining(
    problem_for: Callable[[int], Problem],
    ks: Sequence[int],
    first: int,
    seed: int = 0,
    known: Clustering | None = None,
    proves: bool = True,
    costs: SiteCosts | None = None,
    cheapest: Clustering | None = None,
) -> Generator[Gains, None, None]:
    """Yield the `Gains` as each k is solved and proven, from `first` outwards. A `known` result is reused.

    So is the `cheapest` of any count. With `costs`, each plan is billed.
    """
    plans = sorted(filter(None, (known, cheapest)), key=lambda plan: -plan.cost)  # of one count, the cheaper stays
    at_hand = {plan.k: replace(plan, problem=replace(plan.problem, any_k=False)) for plan in plans}
    gains = Gains(ks)
    order = sorted(ks, key=lambda k: abs(k - first - 0.4))  # `first`, and next the one above it
    for batch in (order[:2], *([k] for k in order[2:])):  # the first two answer the question, so no proof delays them
        solved = []
        for k in batch:
            yield gains
            try:
                result = at_hand.get(k) or (yield from run_yielding(gains, fitting(problem_for(k), seed)))
            except InputError as error:
                gains = replace(gains, refusals=gains.refusals | {k: str(error)})
                continue
            solved.append(result)
            trip = mean_trip(result) if costs else trip_of(result.problem, result.cost)
            gains = replace(gains, trips=gains.trips | {k: trip})
            if costs:
                gains = replace(gains, bills=gains.bills | {k: costs.bill(result)})
        for result in reversed(solved if proves else []):
            bound, _ = yield from run_yielding(gains, _bounding(result, PROOF_SECONDS))
            told = bound and bound + costs.standing_cost if costs else trip_of(result.problem, bound)
            gains = replace(gains, bounds=gains.bounds | {result.k: told})
    yield gains


def covering(
    problem: Problem, distance: float, most: int, seed: int = 0, known: Array | None = None
) -> Work[SitesNeeded]:
    """The fewest sites found, up to `most`, with which no trip is longer than `distance`.

    The problem's k, objective and outliers play no part. Nor do its limits on size: they can only add to the number.
    `known` are the sites (k, d) of a plan in use. If they are enough, the answer is never more.
    """
    center = replace(problem.without_limits().without_outliers(), objective=OBJECTIVES["center"])
    unavoidable = yield from unavoidable_trip(center)
    if unavoidable > distance:
        return SitesNeeded(None, unavoidable, enough=False)
    fewest = max(1, center.fixed_count)
    most = max(most, fewest)
    plans: dict[int, Clustering | None] = {}
    if known is not None and (in_use := Clustering.at(replace(center, k=len(known)), known)).cost <= distance:
        plans[in_use.k] = in_use
        most = in_use.k

    def longest(k: int) -> Work[float]:
        try:
            if k not in plans:
                plans[k] = yield from run_yielding(None, fitting(replace(center, k=k), seed))
        except InputError:  # so few sites leave some rows without a route
            plans[k] = None
        plan = plans[k]
        return plan.cost if plan else np.inf

    def is_enough(k: int) -> Work[bool]:
        return (yield from longest(k)) <= distance

    if (k := (yield from fewest_enough(is_enough, fewest, fewest, most))) is None:
        return SitesNeeded(most, (yield from longest(most)), enough=False)

    bound = np.inf
    while k > fewest:  # the attempt to prove that one fewer cannot do may find that it can
        yield from longest(k - 1)
        fewer = plans[k - 1]
        bound, fewer = (0.0, None) if fewer is None else (yield from _bounding(fewer, _COVER_SECONDS, distance))
        if fewer is None or fewer.cost > distance:
            break
        k, bound = k - 1, np.inf
        plans[k] = fewer
    return SitesNeeded(k, (yield from longest(k)), enough=True, bound_for_fewer=bound, plan=plans[k])


def fewest_enough(is_enough: Callable[[int], Work[bool]], guess: int, fewest: int, most: int) -> Work[int | None]:
    """Search from a `guess` for the least count that `is_enough`, by doubling and halving. None if `most` is not."""
    too_few, k = fewest - 1, guess
    while not (yield from is_enough(k)):
        if k >= most:
            return None
        too_few, k = k, min(2 * k, most)
    step = 1 if k == guess else k  # a guess that is enough is seldom far off, so the steps down start small
    while k - too_few > 1:
        tried = max(k - step, (too_few + k) // 2)
        too_few, k = (too_few, tried) if (yield from is_enough(tried)) else (tried, k)
        step *= 2
    return k


def _bounding(result: Clustering, seconds: float, enough: float = -np.inf) -> Work[tuple[float, Clustering]]:
    """Return a bound and the best clustering found on the way. Stop at one whose cost is low `enough`."""
    bound, best = 0.0, result
    with closing(proving(result, gap=_PROOF_GAP, seconds=seconds)) as proofs:
        for proof in TimeBudget(seconds).run(proofs):
            bound, best = proof.lower_bound if proof.useful else 0.0, proof.best
            if best.cost <= enough:
                break
            yield
    return bound, best


def unavoidable_cost(problem: Problem) -> Work[float]:
    """Return the cost of the rows with a site on every candidate."""
    if problem.on_rows or not problem.is_discrete:
        return 0.0
    places = problem.with_fixed_sites(problem.places)
    squared = np.full(len(problem.X), np.inf)
    size = max(1, _BLOCK // len(problem.X))
    for start in range(0, len(places), size):
        squared = np.minimum(squared, problem.metric.nearest(problem.flat_rows, places[start : start + size])[1])
        yield
    return problem.total(squared)


def unavoidable_trip(problem: Problem) -> Work[float]:
    """Return the longest trip with a site on every candidate."""
    return unavoidable_cost(replace(problem, objective=OBJECTIVES["center"]))


def one_more(gains: Gains, k: int, trips: DepotWording, measure: str) -> str:
    """What the last depot saves and what a further one would, as soon as that is known. `measure` names the trip."""
    if k in gains.refusals:
        return gains.refusals[k]
    if k + 1 in gains.refusals or k + 1 not in gains.ks:
        return f"There is no room for one more {trips.site.one}. {gains.refusals.get(k + 1, '')}".strip()
    saving = gains.saving(k + 1)
    if saving is None:
        return ""
    now = trips.written(gains.trips[k])
    if saving <= 0:
        return f"No way was found for one more {trips.site.one} to shorten the {measure} of {now}."
    site, further, last = trips.site.one, trips.written(saving, ROUGH), gains.saving(k)
    if last is None or last <= 0:
        return (
            f"One more {site} shortens the {measure} by {further}: from {now} to {trips.written(gains.trips[k + 1])}."
        )
    return (
        f"The {phrases.ordinal(k)} {site} shortens the {measure} by {trips.written(last, ROUGH)}, "
        f"and the {phrases.ordinal(k + 1)} would save {further}."
    )


def gains_table(gains: Gains, trips: DepotWording, measure: str) -> list[dict[str, str]]:
    """A line for each k. What is not known yet is empty."""
    costs = trips.display.costs
    existing = 0 if costs.may_close and costs.may_replace else costs.existing_count  # or that many may stand elsewhere
    today = gains.trips.get(existing)
    lines = []
    for k in gains.ks:
        saving = gains.saving(k)
        trip = trips.written(gains.trips[k]) if k in gains.trips else ""
        line = {
            trips.site.titled.many: f"{k} (today)" if k == existing else str(k),
            measure.capitalize(): "cannot serve" if k in gains.refusals else trip,
            "None is below": trips.floor(gains.bounds[k]) if gains.bounds.get(k) else "",
            "The last one saves": "" if saving is None else trips.written(saving, ROUGH),
        }
        if today:
            line["Gain over today"] = phrases.share(1 - gains.trips[k] / today) if k in gains.trips else ""
        lines.append(line)
    return lines


def how_many(cover: SitesNeeded, distance: float, trips: DepotWording) -> str:
    """`distance` is the one that was asked for, in the problem's terms."""
    within = trips.written(distance)
    if cover.k is None:
        return f"No number is enough: one place is {trips.floor(cover.longest)} from every possible site."
    depots = trips.site.count(cover.k)
    longest = trips.written(cover.longest)
    if not cover.enough:
        return f"No way was found with up to {depots}: with that many, the longest trip found is {longest}."
    found = f"{depots} can bring everyone within {within}: the longest trip is then {longest}."
    if cover.bound_for_fewer == float("inf"):
        return found
    if cover.bound_for_fewer > distance:
        return f"{found} No {cover.k - 1} can: some trip would be at least {trips.floor(cover.bound_for_fewer)}."
    return f"{found} No way was found with {cover.k - 1}, but it is not proven that there is none."
