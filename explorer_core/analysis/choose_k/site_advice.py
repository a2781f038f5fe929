"""Advice on k under sites, limits or a table of distances: the count after which one more saves little."""

from collections.abc import Callable
from dataclasses import dataclass

from explorer_core import phrases
from explorer_core.analysis.choose_k.advice import LOOK_PAST, Advice
from explorer_core.analysis.describe.depot_wording import ROUGH, DepotWording, trip_name, trip_of
from explorer_core.errors import InputError
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers.fit import fitting

LITTLE = 0.05  # of the distance with the fewest sites. For places spread evenly over a plane, this advises 5
_MUCH = 1 / 3  # of the present distance: worth a site even if the first distance was vast
_FEWEST_ROWS = 3  # for each site, below which any further one saves that much
_SINGLE_STEPS = 8  # refused counts, after which the steps to the next grow with their number


@dataclass(frozen=True)
class SiteAdvice(Advice):
    """A `k` for which a plan was found. It says nothing of whether the rows form groups."""

    @property
    def headline(self) -> str:
        return f"Work with k = {self.k}."


def advising_sites(
    problem_for: Callable[[int], Problem],
    ks: range,
    seed: int = 0,
    seconds: float | None = None,
    wording: DepotWording | None = None,
) -> Work[SiteAdvice]:
    """Return the least feasible k in `ks` after which each of the next few sites saves little, on average.

    Looking past the next site matters where two are needed to gain anything. If no k is feasible, raise the
    InputError of the first. `seconds` limits each search. With a `wording`, the reason is given in trips.
    """
    trips: dict[int, float] = {}
    refusals: dict[int, InputError] = {}

    def is_feasible(k: int) -> Work[bool]:
        yield
        if k in ks and k not in trips and k not in refusals:
            try:
                result = yield from run_yielding(None, fitting(problem_for(k), seed, None, seconds))
                trips[k] = trip_of(result.problem, result.cost)
            except InputError as error:
                refusals[k] = error
        return k in trips

    fewest = ks.start
    while not (yield from is_feasible(fewest)):
        if fewest >= ks[-1]:
            raise refusals[ks.start]
        fewest = min(ks[-1], fewest + max(1, (fewest - ks.start) // _SINGLE_STEPS))

    rows = len(problem_for(fewest).X)
    little = _little(rows)

    def next_worth_having(k: int) -> Work[int | None]:
        if (yield from is_feasible(k + 1)) and trips[k + 1] < (1 - _MUCH) * trips[k] and _FEWEST_ROWS * (k + 1) <= rows:
            return k + 1
        for more in range(k + 1, k + 1 + LOOK_PAST):
            if (yield from is_feasible(more)) and trips[k] - trips[more] > (more - k) * little * trips[fewest]:
                return more
        return None

    k = fewest
    while more := (yield from next_worth_having(k)):
        k = more
    if k + 1 in trips and problem_for(k).radius is not None:
        reason = f"After {k}, one more reaches few: under {phrases.share(little)} of those left uncovered by {fewest}."
    elif k + 1 in trips and wording:
        saved, further = (wording.written(max(0, trips.get(j - 1, 0) - trips[j]), ROUGH) for j in (k, k + 1))
        against = f", against {saved} for the {phrases.ordinal(k)}" * (trips.get(k - 1, 0) > trips[k])
        rule = stopping_rule(trips, problem_for(k), wording)
        reason = f"After {k}, one more saves little: {further} a trip{against}. {rule}"
    elif k + 1 in trips:
        first = phrases.count(fewest, "site")
        reason = f"After {k}, one more saves little: under {phrases.share(little)} of the distance with {first}."
    else:
        reason = f"No plan was found with {k + 1}."
    return SiteAdvice(k, None, {k: reason}, reason)


def stopping_rule(trips: dict[int, float], problem: Problem, wording: DepotWording) -> str:
    """State the rule that stops at the problem's k, given the trip of each count, or return "" if it does not."""
    k, fewest, share = problem.k, min(trips), _little(len(problem.X))
    little = share * trips[fewest]
    ahead = [more for more in range(k + 1, k + 1 + LOOK_PAST) if more in trips]
    if not ahead or any(trips[k] - trips[more] > (more - k) * little for more in ahead):
        return ""
    rule = (
        f"The rule of thumb is to stop when one more saves under {wording.written(little, ROUGH)}: "
        f"{phrases.share(share)} of the {trip_name(problem)} with {wording.site.count(fewest)}."
    )
    if k - 1 not in trips or trips[k - 1] - trips[k] > little:
        return rule
    is_much = trips[k] < (1 - _MUCH) * trips[k - 1]
    return f"{rule} The {phrases.ordinal(k)} is kept, as it cuts the trip by over a third." if is_much else ""


def _little(rows: int) -> float:
    return max(LITTLE, 1 / rows)  # a site that serves one row alone saves about that row's part
