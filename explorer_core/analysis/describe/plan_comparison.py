"""Plans of depots side by side: their sites, their money, their trips, and whom they reach."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.analysis.describe.trip_lengths import longest_trips, mean_trip
from explorer_core.data.site_costs import Bill, served_rows
from explorer_core.problem.clustering import Clustering

_ROUND_DIGITS = (1, 2, 3, 5)
_REACHES = 3  # round distances at which the plans' coverage is compared


@dataclass(frozen=True, eq=False)
class Plan:
    """A plan under its title, with the words of its own data. Its `bill` is None if it cannot be priced."""

    title: str
    wording: DepotWording
    result: Clustering
    bill: Bill | None

    def share_within(self, distance: float) -> float:
        """Return the share of all the weight that has a site within this distance."""
        served, weights = served_rows(self.result), self.result.problem.weights
        return float(weights[served] @ (self.result.distances[served] <= distance) / weights.sum())


@dataclass(frozen=True, eq=False)
class PlanComparison:
    """The plan in use, which is the last, beside others. Differences are against the first."""

    plans: Sequence[Plan]
    notes: Sequence[str] = ()

    @property
    def header(self) -> list[str]:
        first = f" from {self.plans[0].title}" if len(self.plans) > 2 else ""
        return ["", *(plan.title for plan in self.plans), f"Difference{first}"]

    @cached_property
    def rows(self) -> list[list[str]]:
        """A row of written figures for each measure."""
        return [
            [name, *map(write, values), phrases.signed(values[-1] - values[0], _points if write is _share else write)]
            for name, values, write in self._measures()
        ]

    @property
    def sentence(self) -> str:
        """Say how the plan in use differs from the first, in money and in the average trip."""
        other, own = self.plans[0], self.plans[-1]
        longer = mean_trip(own.result) - mean_trip(other.result)
        trip = f"{own.wording.written(abs(longer))} {'longer' if longer > 0 else 'shorter'}" if longer else "the same"
        if not (own.bill and other.bill):
            return f"Against {phrases.quoted(other.title)}, this plan's average trip is {trip}."
        more = own.bill.total - other.bill.total
        cost = f"{phrases.money(abs(more))} a year {'more' if more > 0 else 'less'}" if more else "the same"
        return f"Against {phrases.quoted(other.title)}, this plan costs {cost}, and its average trip is {trip}."

    def _measures(self) -> Iterator[tuple[str, list[float], Callable[[float], str]]]:
        plans, wording = self.plans, self.plans[-1].wording
        yield wording.site.titled.many, [plan.result.k for plan in plans], phrases.number
        if any(plan.wording.display.costs.existing_count for plan in plans):
            new = [np.count_nonzero(plan.wording.display.costs.origins(plan.result) < 0) for plan in plans]
            yield "New", list(map(float, new)), phrases.number
        if any(closed := [len(plan.wording.display.costs.closed(plan.result)) for plan in plans]):
            yield "Closed", list(map(float, closed)), phrases.number
        bills = [plan.bill for plan in plans if plan.bill]
        if len(bills) == len(plans):
            for name in bills[0].parts:
                if any(amounts := [bill.parts[name] for bill in bills]):
                    yield name, amounts, phrases.money
            yield "Total a year", [bill.total for bill in bills], phrases.money
        yield "Average trip", [mean_trip(plan.result) for plan in plans], wording.written
        yield "Longest trip", [float(longest_trips(plan.result).max()) for plan in plans], wording.written
        whom = wording.whom[0].upper() + wording.whom[1:]
        for distance in self._reaches():
            yield f"{whom} within {wording.written(distance)}", [plan.share_within(distance) for plan in plans], _share
        if any(len(plan.result.outlier_rows) for plan in plans):
            yield f"{whom} set aside", [1 - plan.share_within(np.inf) for plan in plans], _share

    def _reaches(self) -> list[float]:
        """Return the radius of any plan that has one, and round distances from about the shortest average trip up."""
        per_distance = self.plans[-1].wording.display.per_distance
        radii = {radius for plan in self.plans if (radius := plan.result.problem.radius)}
        if shortest := min(mean_trip(plan.result) for plan in self.plans) * per_distance:
            power = 10.0 ** np.floor(np.log10(shortest))
            rising = (digit * power * factor for factor in (1, 10) for digit in _ROUND_DIGITS)
            radii |= {*[distance / per_distance for distance in rising if distance >= shortest][:_REACHES]}
        return sorted(radii)


def _share(part: float) -> str:
    return f"{part:.1%}"


def _points(part: float) -> str:
    return f"{100 * part:.1f} points"
