"""A clustering and its proof in words, for rows that fall into groups."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.trip_lengths import longest_trips, mean_trip
from explorer_core.data.inliers import inliers_of
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.user_words import ROW
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.objectives import MEANS
from explorer_core.problem.problem import Problem
from explorer_core.problem.verdict import CAVEAT, CostTerms, scope

if TYPE_CHECKING:
    from explorer_core.analysis.describe.profiles import Profiles
    from explorer_core.proofs.proof import Proof

_POINT = phrases.Noun("point", "points")  # rows of nothing in particular, beside their picture
_COST_WORD = re.compile(r"“[^”]*”|\b([Cc])ost(?=s?\b)")
_SPREAD_VERDICTS: dict[str, Any] = {
    "zero": "Optimal: no {scope} can have a spread below 0.",
    "optimal": "Optimal within {gap}: no {scope} can have a spread below {floor}.",
    "bounded": "No {scope} can fit more than {gap} better: none can have a spread below {floor}.",
    "unbounded": "There is no useful bound yet on the spread of a {scope}.",
    "improved": "A better {scope} was found, at {best}; none can fit more than {gap} better than the original.",
    "improved_unbounded": "A better {scope} was found, at {best}; there is no useful bound yet.",
}


@dataclass(frozen=True, eq=False)
class Wording:
    """The words for one dataset's results. They speak of groups and costs, unless a subclass overrides them."""

    display: PlaceDisplay

    proving = "Looking for a bound on how much better any clustering could fit…"
    show_rival = "Show the other grouping"

    @property
    def says_spread(self) -> bool:
        """Whether the cost is called the spread, as it is for groups in a file, where "cost" would read as money."""
        return self.display.dataset.table_as_read.origin is not None and not self.display.names_sites

    @property
    def best_label(self) -> str:
        return self.reworded("Best cost")

    @property
    def take_better(self) -> str:
        return f"Take the {'better' if self.says_spread else 'cheaper'} one"

    def cost_clause(self, cost: float) -> str:
        """Write a cost so that it ends a sentence on the method, as in "at a cost of 78.851"."""
        return f"{'with a spread' if self.says_spread else 'at a cost'} of {phrases.number(cost)}"

    def reworded(self, sentence: str) -> str:
        """Put one of the product's own sentences in the words for this data's rows and cost. Quotations stay."""
        if self.says_spread:
            sentence = _COST_WORD.sub(lambda found: {"c": "spread", "C": "Spread"}.get(found[1], found[0]), sentence)
        return self.display.dataset.words.reworded(sentence)

    @property
    def unit(self) -> str:
        """The text that follows a distance, with its own space."""
        if self.display.unit:
            return f" {self.display.unit}"
        return "" if self.display.dataset.scale == "none" else " scaled units"

    @property
    def caveat(self) -> str:
        """A sentence on what a verdict does not say."""
        meaning = "The spread is how far rows lie from the middle of their group: lower fits better. "
        return self.reworded(f"{meaning * self.says_spread}{CAVEAT} {self.display.dataset.gap_note}".rstrip())

    @property
    def left_out(self) -> str:
        """A sentence on the rows that are left out, if they matter enough for the headline; else ""."""
        return ""

    def terms(self, problem: Problem) -> CostTerms:
        """Return what this problem's cost is called, and how it and its bound are written."""
        about = self.reworded(scope(problem).replace(problem.metric.space, self.display.dataset.metric.space))
        return replace(CostTerms(about, "spread"), **_SPREAD_VERDICTS) if self.says_spread else CostTerms(about)

    def verdict(self, proof: "Proof") -> str:
        """Say what a proof has shown, in the user's terms."""
        return proof.verdict_in(self.terms(proof.result.problem))

    def headline(self, result: Clustering) -> str:
        """Say how well a result fits, as in "3 groups explain 88% of the variation in the 150 points of Iris."."""
        return outcome(result, self._points_in(result), self.unit)

    def description(self, profiles: "Profiles") -> tuple[str, str]:
        """Return the headline and the caption above a result's profiles."""
        return profiles.headline, profiles.method(self.cost_clause(profiles.result.cost))

    def start_headline(self, result: Clustering) -> str:
        """Say how well the sites fit from which a run started, which the user placed."""
        cost = phrases.number(result.steps[0].cost)
        verb = "have a spread of" if self.says_spread else "cost"
        return f"With your {phrases.count(result.k, 'site')}, the {self._points} {verb} {cost}."

    def source(self, result: Clustering) -> str:
        """Say in one sentence what was clustered, and how."""
        dataset, metric = self.display.dataset, self.display.dataset.metric
        used, read, noun = len(dataset.X), dataset.table.n_rows, dataset.words.row
        facts = [
            f"{used:,} of {read:,} {noun.many}" if used < read else noun.count(used),
            phrases.count(len(dataset.transform.columns), "column"),
            "unscaled" if dataset.scale == "none" else f"{dataset.scale} scaling",
            *([metric.measured] if metric.space else []),
        ]
        return f"{self.reworded(result.problem.title)} on {', '.join(facts)}, {self.cost_clause(result.cost)}."

    def _points_in(self, result: Clustering) -> str:
        """Name the points that are in a cluster, as in "150 points of Iris (less 3 set aside)"."""
        aside = len(result.outlier_rows)
        return f"{self._points} (less {aside:,} set aside)" if aside else self._points

    def default_names(self, result: Clustering) -> list[str]:
        """Return what the clusters are called until the user names them."""
        return [f"Cluster {j + 1}" for j in range(result.k)]

    @property
    def _points(self) -> str:
        dataset = self.display.dataset
        row = dataset.words.row
        if dataset.partial:
            row = phrases.Noun(f"complete {row.one}", f"complete {row.many}")
        counted = (_POINT if row == ROW else row).count(len(dataset.X))
        return counted if dataset.table.name.casefold() == row.many else f"{counted} of {dataset.table.name}"


def outcome(result: Clustering, points: str, unit: str = "") -> str:
    """Say how well a result fits its `points`, such as "150 points of Iris". `unit` has its own space, as in " km"."""
    groups = phrases.count(result.k, "group")
    problem, metric = result.problem, result.problem.metric
    if not metric.keeps_columns:  # its distances say nothing about the user's columns
        return f"{metric.measured.capitalize()}, the {points} fall into {groups}."
    if metric.space:
        points, unit = f"{metric.point}s of the {points}", ""
    if problem.objective == MEANS and metric.is_euclidean:
        verb = "explains" if result.k == 1 else "explain"
        variation = "variation" if problem.sample_weight is None else "weighted variation"
        return f"{groups} {verb} {phrases.share(explained(result))} of the {variation} in the {points}."
    distance = phrases.number(plain_distance(result), 3)
    if problem.objective.combine == "max":
        return f"In {groups}, the farthest of the {points} lies {distance}{unit} from its site."
    average = "on average" if problem.sample_weight is None else "on a weighted average"
    return f"In {groups}, the {points} lie {distance}{unit} from their site, {average}."


def plain_distance(result: Clustering) -> float:
    """Return the longest distance if that is the objective, and else the weighted mean."""
    return float(longest_trips(result).max()) if result.problem.objective.combine == "max" else mean_trip(result)


def explained(result: Clustering) -> float:
    """Return the between-cluster share of the weighted sum of squares, which depends on the labels alone.

    Outliers count in neither sum.
    """
    result = inliers_of(result)
    weights = result.problem.weights
    centred = result.problem.X - weights @ result.problem.X / weights.sum()
    total = weights @ np.einsum("ij,ij->i", centred, centred)
    if total == 0:
        return 0.0
    clusters = [own for j in range(result.k) if weights[own := result.labels == j].any()]
    between = sum(((weights[own] @ centred[own]) ** 2).sum() / weights[own].sum() for own in clusters)
    return float(between / total)
