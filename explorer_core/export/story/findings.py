"""Everything that a story is told from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from explorer_core import phrases
from explorer_core.analysis.choose_k.depot_counts import Gains
from explorer_core.analysis.choose_k.k_scan import KScan
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.key_words import text_column
from explorer_core.analysis.describe.plan_comparison import PlanComparison
from explorer_core.analysis.uniqueness.agreement_result import Agreement
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.user_words import ROW
from explorer_core.export.labelled_rows import cluster_names
from explorer_core.export.story.parts import Cell
from explorer_core.figures.theme import numbered
from explorer_core.geometry.neighbour_view import NeighbourView
from explorer_core.phrases import Noun
from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.proof import Proof


@dataclass(frozen=True, eq=False)
class Findings:
    """`segments` is None where the sites are places. What was stopped before it began is None too."""

    display: PlaceDisplay
    result: Clustering
    segments: Description | None
    proof: Proof | None = None
    agreement: Agreement | None = None
    survey: KScan | None = None
    given_names: Sequence[str] | None = None
    neighbours: NeighbourView | None = None  # if it has been worked out already
    gains: Gains | None = None  # of other counts of depots
    comparison: PlanComparison | None = None  # with the plans that were kept

    @property
    def data(self) -> Dataset:
        return self.display.dataset

    @property
    def doubts(self) -> tuple[bool, bool]:
        """The arguments of `separation`: whether noise divides as well, and whether a very different grouping fits."""
        like_noise = bool(self.survey and self.survey.advice and self.survey.advice.like_noise)
        return like_noise, bool(self.agreement and self.agreement.status == "refuted")

    @cached_property
    def text_column(self) -> str | None:
        return self.data.preparation.text or text_column(self.data.table)

    @cached_property
    def usual_names(self) -> list[str]:
        """Until the user gives others: the sites' places, or "Cluster 1", "Cluster 2", …"""
        places, result = self.display, self.result
        return list(map(phrases.label, places.site_names(result) if places.names_sites else cluster_names(result.k)))

    @cached_property
    def names(self) -> list[str]:
        return list(map(phrases.label, self.given_names or self.usual_names))

    @cached_property
    def spoken_names(self) -> list[str]:
        """The names for headlines: where a cluster has only its number, the name that is suggested for it."""
        suggested = self.segments.suggested_names if self.segments else self.names
        names = zip(self.names, cluster_names(self.result.k), suggested, strict=True)
        return [phrases.label(suggestion) if name == number else name for name, number, suggestion in names]

    @cached_property
    def captions(self) -> list[str]:
        """The spoken names for tables and charts. These go by rank, so a number stands only to tell equals apart."""
        names = self.spoken_names
        return names if len(set(names)) == len(names) else numbered(names)

    @property
    def row(self) -> Noun:
        """What a row is called on slides, whose audience has not seen the table."""
        if self.data.words.row != ROW:
            return self.data.words.row
        return Noun.of("place" if self.display.names_sites else "record")

    @property
    def group(self) -> Noun:
        if self.display.names_sites:
            return self.display.site
        return Noun.of("topic" if self.segments and self.segments.key_phrases else "group")

    @property
    def whole(self) -> str:
        """What the clusters have shares of, as in "27% of the customers"."""
        is_weighted = self.result.problem.sample_weight is not None
        return self.segments.profiles.whole if self.segments and is_weighted else f"the {self.row.many}"

    @cached_property
    def clusters(self) -> list[Cell]:
        """Each cluster's colour, number and name."""
        return [Cell(text, cluster=j) for j, text in enumerate(numbered(self.names))]
