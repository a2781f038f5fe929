"""Every decision about one source of data. Whatever is not here can be computed again."""

from dataclasses import dataclass, field, replace
from typing import Any

from explorer_core.data.dataset import OF_COLUMNS
from explorer_core.workspace.blobs import ArrayBlob
from explorer_core.workspace.cluster_names import ClusterNames
from explorer_core.workspace.spec import DRAWING, FILE, Spec, take_fields
from explorer_core.workspace.stored_runs import KeptRun, Run

AUTOMATIC = "auto"  # principal components, or the neighbour view where they hide most of the variation
PLANES = {
    AUTOMATIC: "Automatic",
    "principal": "Principal components",
    "neighbours": "Neighbours (t-SNE)",
    "columns": "Two columns",
    "sites": "The plane through the sites",
}
OVERLAYS = ("voronoi", "delaunay", "residuals", "circles")
MOST_ADOPTED = 8  # enough to try other settings and come back


@dataclass(frozen=True)
class ViewOptions:
    """What the stage looks at: a key of PLANES, and columns by name. `colour` is None for the clusters.

    `cuts` says whether the SDP and NMF page adds them. `unit` is that of the distances shown: see PlaceDisplay.
    `unfolded` shows groups by shape in the space where they are round.
    `show` and `hide` are the OVERLAYS that the user switched on and off; the stage decides the others.
    `within` is the share of the cost that a grouping may add and still fit "about as well", and
    `mark_doubtful` says whether lists of rows mark those that move in such a grouping.
    Results shows `medians` or means, at most `rule_count` rules, and each cluster's share of the sum of
    `total_columns`; None leaves the choice to the page. `dialect` is that of the rules' SQL.
    """

    plane: str = AUTOMATIC
    across: str | None = None
    up: str | None = None
    colour: str | None = None
    cuts: bool = False
    unfolded: bool = False
    show: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    within: float = 0.01
    mark_doubtful: bool = False
    unit: str = ""
    medians: bool = False
    rule_count: int | None = None
    total_columns: tuple[str, ...] | None = None
    dialect: str = "ansi"


@dataclass(frozen=True)
class Workspace:
    """`adopted` are clusterings that the user took in place of the algorithm's, the newest first.

    `hand` are sites (k, d) placed on the stage, which last until a setting changes. `kept_runs` are to compare
    with, the newest first. `title` and `notes` are the user's own words for the report and the slides.
    """

    spec: Spec = field(default_factory=Spec)
    view_options: ViewOptions = field(default_factory=ViewOptions)
    namings: tuple[ClusterNames, ...] = ()
    adopted: tuple[Run, ...] = ()
    hand: ArrayBlob | None = None
    kept_runs: tuple[KeptRun, ...] = ()
    title: str = ""
    notes: str = ""

    def changed(self, **changes: Any) -> "Workspace":
        """With other fields, of its own or of any part, as in `changed(k=4, plane="columns")`."""
        own = take_fields(self, changes)
        view_options = replace(own.pop("view_options", self.view_options), **take_fields(self.view_options, changes))
        spec = own.pop("spec", self.spec).changed(**changes)
        if spec != self.spec:
            own = {"spec": spec, "hand": None} | own
        return replace(self, view_options=view_options, **own)

    @property
    def adopted_run(self) -> Run | None:
        """The clustering that was taken for the present settings."""
        return next((run for run in self.adopted if run.spec == self.spec), None)

    def adopting(self, run: Run | None) -> "Workspace":
        """With this clustering for the present settings; with None, the algorithm's own."""
        others = tuple(other for other in self.adopted if other.spec != self.spec)
        return replace(self, adopted=(run, *others)[:MOST_ADOPTED] if run else others, hand=None)

    @property
    def is_own(self) -> bool:
        """Whether it holds anything that a link does not bring back."""
        return bool(self.beyond_link)

    @property
    def beyond_link(self) -> list[str]:
        """In the user's words, what a link leaves out."""
        preparation = self.spec.preparation
        problem = self.spec.problem
        usual = self.spec.with_source(self.spec.source).preparation
        linked = preparation.distance if preparation.distance in OF_COLUMNS else usual.distance
        held = {
            f"your {self.spec.data}": self.spec.data in (FILE, DRAWING),
            "the columns' preparation": preparation != replace(usual, scale=preparation.scale, distance=linked),
            "the sites that you pinned": problem.pins,
            "the limits on size": problem.limits_sizes,
            "the clustering that you took": self.adopted_run,
            "the sites that you placed": self.hand,
            "your title and notes": self.title or self.notes,
            "the clusters' names": self.namings,
            "the runs that you kept": self.kept_runs,
        }
        return [words for words, there in held.items() if there]
