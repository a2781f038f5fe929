"""A clustering of places in a planner's terms: depots, loads and trips, and no word of costs."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.outlier_rows import OutlierRows
from explorer_core.analysis.describe.profiles import Profiles
from explorer_core.analysis.describe.segment_wording import Wording, plain_distance
from explorer_core.analysis.describe.trip_lengths import longest_trips, mean_trips
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import words_of
from explorer_core.data.dataset import Dataset
from explorer_core.data.inliers import inliers_of
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.verdict import CostTerms

DIGITS = 4  # of a trip and of its bound alike: with fewer, a rounded trip could seem to beat its own bound
_PEOPLE = re.compile(r"\b(pop|population|people|persons|inhabitants|residents)(\b|\d)")
_CURVE_POINTS = 400


class DepotWording(Wording):
    """The words for places and their depots. Distances come in the problem's unit, and are written in the user's."""

    proving = "Looking for a bound on how much shorter the trips could be…"
    best_label = "Best found"
    take_better = "Take the better places"
    show_rival = "Show other places as good"

    @property
    def site(self) -> phrases.Noun:
        return self.display.site

    @property
    def counts_people(self) -> bool:
        return bool(_PEOPLE.search(words_of(self.display.weight_name or "")))

    @property
    def whom(self) -> str:
        """The noun for the rows' weight, as in "20% of the people"."""
        if self.counts_people:
            return "people"
        return phrases.quoted(self.display.weight_name) if self.display.weight_name else "places"

    @property
    def caveat(self) -> str:
        return f"This is about trips alone, {self.display.dataset.kind.travel}."

    def written(self, distance: float) -> str:
        """Write a distance with its unit."""
        return phrases.number(distance * self.display.per_distance, DIGITS) + self.unit

    def floor(self, distance: float) -> str:
        """Write a bound on a distance with its unit, rounded down."""
        return phrases.bound(distance * self.display.per_distance, DIGITS) + self.unit

    @property
    def left_out(self) -> str:
        """A sentence such as "This leaves out “Berlin”: 20% of the people.", or "" if every place is served."""
        dataset, weight = self.display.dataset, self.display.weight_name
        rows = _places_left_out(dataset)
        if not len(rows):
            return ""
        which = phrases.quoted(dataset.names_of_rows(rows)[0], 30) if len(rows) == 1 else f"{len(rows):,} places"
        if weight is None or dataset.weights is None:
            return f"This leaves out {which}: {phrases.share(len(rows) / (len(rows) + len(dataset.rows)))} of all."
        weights = dataset.table.numbers(weight)[rows]
        known = (weights >= 0) & dataset.table.is_data[rows]
        if not known.any():
            return f"This leaves out {which}, whose share of the {self.whom} is not known."
        share = phrases.share(weights[known].sum() / (weights[known].sum() + dataset.weights.sum()))
        return f"This leaves out {which}: {'' if known.all() else 'at least '}{share} of the {self.whom}."

    def headline(self, result: Clustering) -> str:
        """Say how long trips are, as in "8 depots: 281.4 km a person on average.", and who is left out."""
        outliers = OutlierRows.of(self.display.dataset, result)
        return " ".join(filter(None, [self._outcome(result), outliers.sentence if outliers else "", self.left_out]))

    def description(self, profiles: Profiles) -> tuple[str, str]:
        return self.headline((profiles.outliers or profiles).result), self.caveat

    def start_headline(self, result: Clustering) -> str:
        terms = self.terms(result.problem)
        return f"With your {self.site.count(result.k)}, the {terms.name} is {terms.cost(result.steps[0].cost)}."

    def source(self, result: Clustering) -> str:
        dataset = self.display.dataset
        return f"{result.problem.title} on {phrases.count(len(dataset.X), 'place')} of {dataset.table.name}."

    def default_names(self, result: Clustering) -> list[str]:
        return self.display.site_names(result)

    def _outcome(self, result: Clustering) -> str:
        problem = result.problem
        depots = self.site.count(result.k)
        trip = plain_distance(result)
        if problem.objective.combine == "max":
            sentence = f"{depots}: the longest trip is {self.written(trip)}"
        elif self.counts_people and self.display.unit:
            sentence = f"{depots}: {self.written(trip)} a person on average"
        else:
            weighted = f", weighted by {self.whom}" if self.display.weight_name else ""
            sentence = f"{depots}: the average trip is {self.written(trip)}{weighted}"
        if problem.fixed is None or problem.fixed_count == result.k:
            return f"{sentence}."
        today = plain_distance(Clustering.at(replace(problem.without_limits(), k=problem.fixed_count), problem.fixed))
        if np.isinf(today):
            return f"{sentence}. Today some places have no route to any {self.site.one}."
        aside = "" if problem.limits is None else " (limits aside)"
        return f"{sentence}, against {self.written(today)} with today's {problem.fixed_count:,}{aside}."

    def terms(self, problem: Problem) -> CostTerms:
        bound = _bound_template(problem) + (" These have {cost}." if _differs_from_headline(problem) else "")
        bounded = bound + " The gap is at most {gap}."
        found, unbounded = "Better places were found, at {best}.", "There is no useful bound yet."
        return CostTerms(
            scope=self._choices(problem),
            name=trip_name(problem),
            measure=partial(trip_of, problem),
            write=self.written,
            write_floor=self.floor,
            zero=bound,
            optimal=bound,
            bounded=bounded,
            unbounded=unbounded,
            improved=f"{found} {bounded}",
            improved_unbounded=f"{found} {unbounded}",
        )

    def limit(self, problem: Problem, least: float) -> str:
        """State a proven bound on `trip_of`, as in "No 8 places can do better than 281.3 km."."""
        return _bound_template(problem).format(scope=self._choices(problem), floor=self.floor(least))

    def table(self, result: Clustering, names: list[str]) -> list[dict[str, str]]:
        """Return a row of written figures for each depot. Trips are weighted as the problem weighs them."""
        problem = result.problem
        load = self.display.load_name
        lines = []
        for j, (name, mean, longest) in enumerate(zip(names, mean_trips(result), longest_trips(result), strict=True)):
            line = {"No.": str(j + 1), self.site.titled.one: f"{name} (exists)" if j < problem.fixed_count else name}
            line["Serves"] = phrases.count(int(result.sizes[j]), "place")
            if load:
                line["Load"] = phrases.number(result.loads[j])
            if np.isfinite(result.capacities).any():
                capacity = result.capacities[j]
                line["Capacity"] = phrases.number(capacity) if np.isfinite(capacity) else "no limit"
                line["Full"] = phrases.share(result.loads[j] / capacity) if 0 < capacity < np.inf else ""
            line["Mean trip"] = self.written(mean) if result.sizes[j] else ""
            line["Longest trip"] = self.written(longest) if result.sizes[j] else ""
            lines.append(line)
        return lines

    def coverage(self, result: Clustering) -> tuple[Array, Array]:
        """Return rising distances in the user's unit, and the share of the weight whose trip is no longer than each."""
        whole, result = result.problem.total_weight, inliers_of(result)
        counted = result.problem.counted_rows
        distances, level = np.unique(result.distances[counted], return_inverse=True)
        reached = np.bincount(level, result.problem.weights[counted]).cumsum()
        shares = reached / reached[-1]
        even = np.linspace(0, 1, _CURVE_POINTS // 2)
        kept = np.union1d(shares.searchsorted(even), distances.searchsorted(even * distances[-1]))
        return distances[kept] * self.display.per_distance, shares[kept] * (result.problem.total_weight / whole)

    def reach(self, result: Clustering) -> str:
        """State the median, 90th percentile and longest trip. The first two are rounded up, to be true as written."""
        served, result = " served" * bool(len(result.outlier_rows)), inliers_of(result)
        counted = result.problem.counted_rows
        weights = result.problem.weights[counted]
        found = np.quantile(result.distances[counted], [0.5, 0.9, 1], weights=weights, method="inverted_cdf")
        half, most = (self.floor(-distance).removeprefix("-") for distance in found[:2])
        verb = "is" if self.display.weight_name and not self.counts_people else "are"
        return (
            f"Half of the {self.whom}{served} {verb} within {half} of their {self.site.one}, and 90% within {most}. "
            f"The longest trip is {self.written(found[2])}."
        )

    def _choices(self, problem: Problem) -> str:
        """Name the plans that a bound is about, as in "3 of the candidates beside today's 2"."""
        new = problem.k - problem.fixed_count
        if not new:
            return f"way to use these {self.site.many}"
        if problem.is_discrete:
            choices = f"{new:,} of {'these places' if problem.on_rows else 'the candidates'}"
        else:
            choices = "one place" if new == 1 else f"{new:,} places"
        return f"{choices} beside today's {problem.fixed_count:,}" if problem.fixed_count else choices


def _bound_template(problem: Problem) -> str:
    claim = f"bring the {trip_name(problem)} below" if _differs_from_headline(problem) else "do better than"
    return f"No {{scope}} can {claim} {{floor}}{'' if problem.limits is None else ' within the limits'}."


def _differs_from_headline(problem: Problem) -> bool:
    """Return whether the trip that a cost stands for is another than the average or the longest of those served."""
    return problem.objective.combine == "sum" and (problem.objective.power != 1 or _served_weight(problem) is None)


def _served_weight(problem: Problem) -> float | None:
    """Return the weight that is in clusters, or None if that depends on which rows are set aside."""
    if not problem.outliers:
        return problem.total_weight
    weights = problem.weights[problem.counted_rows]
    return None if np.ptp(weights) else float(weights[0] * (len(weights) - problem.outlier_budget.total))


def _places_left_out(dataset: Dataset) -> Ints:
    """Return a row of the table for each place that is not in the plan. A row of totals is no place."""
    aside = dataset.table.aside
    rows = np.array([row for row in dataset.left_out.tolist() if "total" not in aside.get(row, "")], dtype=np.intp)
    if not dataset.rows_are_routes:
        return rows
    first_lines = dict(zip(dataset.names_of_rows(rows[::-1]), rows[::-1], strict=True))
    served = set(dataset.names_of_rows(dataset.rows))
    return np.array([row for name, row in first_lines.items() if name not in served], dtype=np.intp)


def trip_of(problem: Problem, cost: float) -> float:
    """Return the distance that a cost stands for. It rises with the cost, so a bound on one bounds the other."""
    return float((cost / shared_among(problem)) ** (1 / problem.objective.power))


def shared_among(problem: Problem) -> float:
    """Return the divisor that turns a cost into a cost for each unit of weight."""
    return (_served_weight(problem) or problem.total_weight) if problem.objective.combine == "sum" else 1.0


def trip_name(problem: Problem) -> str:
    """Return the name of the distance that a cost stands for, such as "average trip"."""
    if problem.objective.combine == "max":
        return "longest trip"
    name = "average trip" if problem.objective.power == 1 else "root mean square trip"
    return name if _served_weight(problem) else f"{name} (0 if set aside)"
