"""A clustering of places in a planner's terms: depots, loads and trips."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.outlier_rows import OutlierRows
from explorer_core.analysis.describe.profiles import Profiles
from explorer_core.analysis.describe.segment_wording import Wording, plain_distance
from explorer_core.analysis.describe.site_losses import Losses
from explorer_core.analysis.describe.trip_lengths import longest_trips, mean_trips
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import words_of
from explorer_core.data.dataset import Dataset
from explorer_core.data.inliers import inliers_of
from explorer_core.data.place_display import NEARBY
from explorer_core.data.user_words import PLACE, ROW
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.verdict import CostTerms

DIGITS = 3  # of a plan's trip and of its bound alike: with fewer, a rounded trip could seem to beat its own bound
ROUGH = 2  # digits of any other trip, which makes whole kilometres from 10 up
_PEOPLE = re.compile(r"\b(pop|population|people|persons|inhabitants|residents)(\b|\d)")
_CURVE_POINTS = 400
_MOST_NAMED = 6  # sites, in a headline
_LONGEST_NAME = 26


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
    def row(self) -> phrases.Noun:
        return self.display.dataset.words.row if self.display.dataset.words.row != ROW else PLACE

    @property
    def weight_title(self) -> str:
        """The column of weights as it is shown, in quotes."""
        return phrases.quoted(self.display.dataset.words.title(self.display.weight_name or ""))

    @property
    def counts_people(self) -> bool:
        return bool(_PEOPLE.search(words_of(self.display.weight_name or "")))

    @property
    def whom(self) -> str:
        """The noun for the rows' weight, as in "20% of the people"."""
        if self.counts_people:
            return "people"
        return self.weight_title if self.display.weight_name else self.row.many

    @property
    def caveat(self) -> str:
        return f"This is about trips alone, {self.display.dataset.kind.travel}."

    @property
    def costs_aside(self) -> str:
        """The caveat of a comparison of counts by their trips."""
        return f"The expense of opening {self.site.many} is not counted, so how many to have is a judgement."

    @property
    def unit_of_transport(self) -> str:
        """What the distance cost is the price of, as in "each person and km"."""
        weight = self.display.weight_name
        whom = "person" if self.counts_people else f"unit of {self.weight_title}" if weight else self.row.one
        return f"each {whom} and {phrases.Noun.of(self.display.unit).one if self.display.unit else 'unit of distance'}"

    def written(self, distance: float, digits: int = DIGITS) -> str:
        """Write a distance with its unit."""
        return phrases.number(distance * self.display.per_distance, digits) + self.unit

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
        which = phrases.quoted(dataset.names_of_rows(rows)[0], 30) if len(rows) == 1 else self.row.count(len(rows))
        if weight is None or dataset.weights is None:
            return f"This leaves out {which}: {phrases.share(len(rows) / (len(rows) + len(dataset.rows)))} of all."
        weights = dataset.table.numbers(weight)[rows]
        known = (weights >= 0) & dataset.table.is_data[rows]
        if not known.any():
            return f"This leaves out {which}, whose share of the {self.whom} is not known."
        share = phrases.share(weights[known].sum() / (weights[known].sum() + dataset.weights.sum()))
        return f"This leaves out {which}: {'' if known.all() else 'at least '}{share} of the {self.whom}."

    def headline(self, result: Clustering, with_places: bool = False) -> str:
        """Say how long trips are, as in "8 depots: 281 km a person on average.", and who is left out.

        `with_places` also says where the new sites stand.
        """
        outliers = OutlierRows.of(self.display.dataset, result)
        plan = self.site.count(result.k) + (self._whereabouts(result) if with_places else "")
        sentences = [self._outcome(result, plan), self._changes(result), outliers.sentence if outliers else ""]
        return " ".join(filter(None, [*sentences, self.left_out]))

    def description(self, profiles: Profiles) -> tuple[str, str]:
        result = (profiles.outliers or profiles).result
        return self.headline(result, with_places=True), f"{self.bill(result)} {self.caveat}".lstrip()

    def _whereabouts(self, result: Clustering) -> str:
        """Name every new site, busiest first, as in " near Lyon and Paris", or return "" if not all can be named."""
        display = self.display
        busiest = np.argsort(-result.loads, kind="stable")
        new = busiest[display.costs.origins(result)[busiest] < 0].tolist()
        if not 0 < len(new) <= _MOST_NAMED or not (display.dataset.candidates or display.has_place_names):
            return ""
        names = display.site_names(result)
        close = [names[j] for j in new if names[j].startswith("near ") or not NEARBY.match(names[j])]
        if len(close) < len(new):
            return ""
        word = "near" if any(map(NEARBY.match, close)) else "at"
        places = _named([name.removeprefix("near ") for name in close], len(new))
        return f" {word} {places}" if len(new) == result.k else f" ({len(new):,} new, {word} {places})"

    def start_headline(self, result: Clustering) -> str:
        terms = self.terms(result.problem)
        return f"With your {self.site.count(result.k)}, the {terms.name} is {terms.cost(result.steps[0].cost)}."

    def source(self, result: Clustering) -> str:
        dataset = self.display.dataset
        places = self.row.count(len(dataset.X))
        return f"{result.problem.title} on {places} of {dataset.table.name}. {self.bill(result)}".rstrip()

    def default_names(self, result: Clustering) -> list[str]:
        return self.display.site_names(result)

    def bill(self, result: Clustering) -> str:
        """Say what a plan costs, part by part, or "" if no costs were given."""
        options = self.display.options
        if not options.has_costs:
            return ""
        bill = self.display.costs.bill(result)
        parts = [f"{name.lower()} {phrases.money(amount)}" for name, amount in bill.parts.items() if amount]
        sentence = f"The plan costs {phrases.money(bill.total)} a year" + f": {phrases.joined(parts)}" * (
            len(parts) > 1
        )
        unused = "" if options.minimises_money else " Costs choose the sites only under the objective median."
        return f"{sentence}.{unused}"

    def today(self, result: Clustering) -> Clustering | None:
        """Return the existing sites alone, with no limits on size; None if there are none, or they are the plan."""
        costs = self.display.costs
        existing = costs.existing if result.problem.fixed is None else result.problem.fixed
        if existing is None or np.count_nonzero(costs.origins(result) >= 0) == result.k == len(existing):
            return None
        unpriced = result.problem.without_limits().without_opening_costs()
        return Clustering.at(replace(unpriced, k=len(existing), fixed=existing), existing)

    def _changes(self, result: Clustering) -> str:
        """Say which sites close, if any may."""
        costs = self.display.costs
        if not costs.may_close:
            return ""
        if (closed := costs.closed_sites(result)) is None:
            return "None closes."
        return f"{_named(closed.names, len(closed))} {'closes' if len(closed) == 1 else 'close'}."

    def _trip(self, result: Clustering) -> str:
        trip = self.written(plain_distance(result))
        if result.problem.objective.combine == "max":
            return f"the longest trip is {trip}"
        if self.counts_people and self.display.unit:
            return f"{trip} a person on average"
        return f"the average trip is {trip}" + (f", weighted by {self.whom}" if self.display.weight_name else "")

    def _outcome(self, result: Clustering, plan: str) -> str:
        """Say what a plan achieves. `plan` is the sentence's subject, such as "8 depots"."""
        sentence = f"{plan}: {self._trip(result)}"
        if (today := self.today(result)) is None:
            return f"{sentence}."
        if np.isinf(trip := plain_distance(today)):
            return f"{sentence}. Today some {self.row.many} have no route to any {self.site.one}."
        aside = "" if result.problem.limits is None else " (limits aside)"
        return f"{sentence}, against {self.written(trip)} with today's {today.k:,}{aside}."

    def terms(self, problem: Problem) -> CostTerms:
        bound = _bound_template(problem) + (" These have {cost}." if _differs_from_headline(problem) else "")
        return self._trip_terms(problem, bound, "Better places were found, at {best}.")

    def _trip_terms(self, problem: Problem, bound: str, found: str) -> CostTerms:
        """Return terms in trips, whose verdicts are made of the sentences for a `bound` and a better plan `found`."""
        bounded, unbounded = bound + " The gap is at most {gap}.", "There is no useful bound yet."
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
        """State a proven bound on `trip_of`, as in "No 8 places can do better than 281 km."."""
        return _bound_template(problem).format(scope=self._choices(problem), floor=self.floor(least))

    def table(self, result: Clustering, names: list[str], losses: Losses | None = None) -> list[dict[str, str]]:
        """Return a row of written figures for each depot, and then a row for each one that closes."""
        costs, lines = self.display.costs, self._lines(result, names)
        own_costs = costs.of_sites(result)
        for j, line in enumerate(lines):
            if own_costs.any():
                line["Cost a year"] = phrases.money(own_costs[j])
            if losses:
                line |= {f"If it closes: {name}": text for name, text in self.loss(losses, j, result.problem).items()}
        for name in closed.names if (closed := costs.closed_sites(result)) else ():
            lines.append(dict.fromkeys(lines[0], "") | {self.site.titled.one: name, "Status": "closed"})
        return lines

    def _lines(self, result: Clustering, names: list[str]) -> list[dict[str, str]]:
        """Return whom each depot serves. Trips are weighted as the problem weighs them."""
        costs = self.display.costs
        statuses = costs.statuses(result)
        lines = []
        for j, (name, mean, longest) in enumerate(zip(names, mean_trips(result), longest_trips(result), strict=True)):
            line = {"No.": str(j + 1), self.site.titled.one: f"{name} (exists)" if statuses[j] == "existing" else name}
            if costs.options.closable and costs.existing_count:
                line["Status"] = statuses[j]
            line["Serves"] = self.places(np.flatnonzero(result.labels == j))
            if self.display.load_name:
                line[self.load_title] = phrases.number(result.loads[j])
            if np.isfinite(result.capacities).any():
                capacity = result.capacities[j]
                line["Capacity"] = phrases.number(capacity) if np.isfinite(capacity) else "no limit"
                line["Full"] = phrases.share(result.loads[j] / capacity) if 0 < capacity < np.inf else ""
            line["Average trip"] = self.written(mean, ROUGH) if result.sizes[j] else ""
            line["Longest trip"] = self.written(longest, ROUGH) if result.sizes[j] else ""
            lines.append(line)
        return lines

    @property
    def load_title(self) -> str:
        """The heading of the loads, such as "Population served"."""
        if not (self.display.load_name and self.display.names_sites):
            return "Load"
        title = phrases.label(self.display.dataset.words.title(self.display.load_name), 24)
        return f"{title[:1].upper()}{title[1:]} served"

    def places(self, rows: Ints) -> str:
        """Count some of the points, as in "12 places" or, for towns of known sizes, "12 places, incl. Lyon"."""
        display, dataset = self.display, self.display.dataset
        if not (len(rows) and dataset.weights is not None and self.counts_people and display.has_place_names):
            return self.row.count(len(rows))
        largest = phrases.label(dataset.row_names([rows[dataset.weights[rows].argmax()]])[0], _LONGEST_NAME)
        return f"{self.row.count(len(rows))}{', incl.' if len(rows) > 1 else ':'} {largest}"

    def loss(self, losses: Losses, j: int, problem: Problem) -> dict[str, str]:
        """Return what changes without site j, by the name of each measure."""
        if problem.radius is not None:
            cells = {"share covered": phrases.signed(-100 * losses.uncovered[j], "{:.1f} points".format)}
        elif problem.objective.combine == "max":
            cells = {"longest trip": self.written(losses.longest_trip[j], ROUGH)}
        else:
            cells = {"average trip": phrases.signed(losses.mean_trip[j], partial(self.written, digits=ROUGH))}
        if self.display.options.has_costs:
            cells["total cost"] = phrases.signed(losses.money[j], phrases.money)
        if np.isfinite(losses.mean_trip[j]) or problem.radius is not None:
            return cells
        return dict.fromkeys(cells, "no route" if np.isinf(losses.mean_trip[j]) else "no room elsewhere")

    def about_losses(self, losses: Losses) -> str:
        """Say how the figures for a site that closes are worked out."""
        money = " Its own cost is saved." * self.display.options.has_costs
        aside = " That leaves out the limits on size." * losses.ignores_limits
        moved = f"If one {self.site.one} closes, the others stay where they are and take over its {self.row.many}."
        return f"{moved} The figures are for the whole plan.{money}{aside}"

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

    def radius(self, result: Clustering) -> float | None:
        """Return the plan's radius in the user's unit, if it has one."""
        return result.problem.radius and result.problem.radius * self.display.per_distance

    def reach(self, result: Clustering) -> str:
        """State the median, 90th percentile and longest trip. The first two are rounded up, to be true as written."""
        served, result = " served" * bool(len(result.outlier_rows)), inliers_of(result)
        counted = result.problem.counted_rows
        weights = result.problem.weights[counted]
        found = np.quantile(result.distances[counted], [0.5, 0.9, 1], weights=weights, method="inverted_cdf")
        half, most = (phrases.ceiling(trip * self.display.per_distance, ROUGH) + self.unit for trip in found[:2])
        is_plural = self.counts_people or not self.display.weight_name or self.weight_title.endswith("s”")
        verb, its = ("are", "their") if is_plural else ("is", "its")
        farthest = np.arange(len(result.labels))[counted][[result.distances[counted].argmax()]]
        is_named = self.display.has_place_names and not served
        origin = f", from {phrases.label(self.display.place_names(farthest)[0], _LONGEST_NAME)}" if is_named else ""
        return (
            f"Half of the {self.whom}{served} {verb} within {half} of {its} {self.site.one}, and 90% within {most}. "
            f"The longest trip is {self.written(found[2], ROUGH)}{origin}."
        )

    def _choices(self, problem: Problem) -> str:
        """Name the plans that a bound is about, as in "3 of the candidates beside today's 2"."""
        new = problem.k - problem.fixed_count
        if not new:
            return f"way to use these {self.site.many}"
        costs = self.display.costs
        if costs.may_close and not costs.may_replace:
            return f"{new:,} of today's {costs.existing_count:,}"
        if problem.is_discrete:
            choices = f"{new:,} of {'the candidates' if self.display.dataset.candidates else 'these places'}"
        else:
            choices = "one place" if new == 1 else f"{new:,} places"
        return f"{choices} beside today's {problem.fixed_count:,}" if problem.fixed_count else choices


def _named(names: Sequence[str], total: int) -> str:
    """List a few of `total` sites, as in "Lyon, Paris and 4 more". A name's own comma gives way to brackets."""
    shown = names if total <= _MOST_NAMED else names[:2]
    labels = [re.sub(", (.+)", r" (\1)", phrases.label(name, _LONGEST_NAME)) for name in shown]
    return phrases.joined(labels, total)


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
