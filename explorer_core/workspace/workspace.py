"""Every decision about one source of data. Whatever is not here can be computed again."""

from dataclasses import dataclass, field, replace
from typing import Any

from explorer_core.analysis.describe.sql_dialects import DIALECTS
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds import MILES
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.user_words import GivenWords
from explorer_core.options import Choice, Name, Names, Number, Share, Switch, Text, TextByColumn, option, options_of
from explorer_core.phrases import tidy
from explorer_core.readers.file import ArrayBlob, File
from explorer_core.readers.table import ReadOptions
from explorer_core.spec import DRAWING, FILE, OF_COLUMNS, Preparation, ProblemOptions, SearchOptions, Spec, take_fields
from explorer_core.workspace.cluster_names import ClusterNames
from explorer_core.workspace.default_specs import spec_for
from explorer_core.workspace.stored_runs import KeptRun, Run

AUTOMATIC = "auto"  # principal components, or the neighbour view where they hide most of the variation
PLANES = {
    AUTOMATIC: "Automatic",
    "curves": "Curves over time",
    "principal": "Principal components",
    "neighbours": "Neighbours (t-SNE)",
    "columns": "Two columns",
    "sites": "The plane through the sites",
}
OVERLAYS = ("voronoi", "delaunay", "residuals", "circles")
MOST_ADOPTED = 8  # enough to try other settings and come back


class TemplateFile(Text):
    """A PowerPoint template, given by its path. One that cannot be used is refused at once."""

    def stored(self, value: Any) -> Any:
        from explorer_core.export.slides.template import template_file  # slow to import

        return template_file(value)

    def plain(self, value: Any) -> Any:
        return value.name


@dataclass(frozen=True)
class ViewOptions:
    """How a clustering is shown. None of these changes it."""

    plane: str = option(AUTOMATIC, Choice(PLANES), "Plane", keyword=None, link=True)
    across: str | None = option(None, Name(), "The column across", keyword=None, link=True)
    up: str | None = option(None, Name(), "The column up", keyword=None, link=True)
    colour: str | None = option(None, Name(), "The column to colour by, if not the clusters", keyword=None, link=True)
    cuts: bool = False  # whether the SDP and NMF page adds them
    unfolded: bool = option(
        False, Switch(), "Groups by connection, in the space where they are round", keyword=None, link=True
    )
    show: tuple[str, ...] = option((), Names(OVERLAYS), "Overlays switched on", keyword=None, link=True)
    hide: tuple[str, ...] = option((), Names(OVERLAYS), "Overlays switched off", keyword=None, link=True)
    within: float = option(0.01, Number(), "The share of the cost that a rival may add", keyword=None, bounds=(0, 1))
    mark_doubtful: bool = False  # whether lists mark the rows that move in a rival
    unit: str = option("", Switch(MILES, ""), "Unit", "show the distances between places in miles", keyword="miles")
    sites_are: str = option("", Text(), "The sites are", "what to call the sites in place of depots", "clinics")
    cover: float | None = option(
        None, Share(), "Share", "for coverage, take the fewest sites that reach this share", "P%"
    )
    medians: bool = False  # whether profiles show them, and not means
    rule_count: int | None = None  # the most rules; None leaves the choice to the page, as does the next
    total_columns: tuple[str, ...] | None = option(
        None, Names(), "Columns to add up", "the columns whose sum each cluster has a share of", "A,B", keyword="total"
    )
    total_is: str = option("", Text(), "Their sum is", "what to call that sum", "spend")
    rows_are: str = option("", Text(), "The rows are", "what to call the rows", "customers")
    renamed: tuple[tuple[str, str], ...] = option(
        (), TextByColumn(), "Shown as", "the names under which columns are shown", "COLUMN=TEXT", keyword="rename"
    )
    outcome: str | None = option(
        None, Text(), "The outcome", 'the column that leads the findings; "" for none', "COLUMN"
    )
    dialect: str = option("ansi", Choice(DIALECTS), "SQL dialect", "the rules' database; the default ansi suits DuckDB")

    @property
    def words(self) -> GivenWords:
        outcome = self.outcome and tidy(self.outcome)
        return GivenWords(self.rows_are, self.renamed, self.total_columns, self.total_is, outcome)


@dataclass(frozen=True)
class NewData:
    """A `file` of newer rows, to label and compare by a saved `model` or project, or else by the work's own result.

    The other fields are `assign`'s options of the same names.
    """

    file: File | None = None
    model: File | None = None
    previous: File | None = None
    distances: File | None = None
    id: str | None = None
    date_order: str | None = None
    anyway: bool = False


@dataclass(frozen=True)
class Workspace:
    """`adopted` are clusterings that the user took in place of the algorithm's, the newest first.

    `hand` are sites (k, d) placed on the stage, which last until a setting changes. `kept_runs` are to compare
    with, the newest first. `recognised` says what the file was taken for, until the user changes its preparation.
    """

    spec: Spec = field(default_factory=Spec)
    view_options: ViewOptions = field(default_factory=ViewOptions)
    namings: tuple[ClusterNames, ...] = ()
    adopted: tuple[Run, ...] = ()
    hand: ArrayBlob | None = None
    kept_runs: tuple[KeptRun, ...] = ()
    title: str = option("", Text(), "Your title", "your title for the report and the slides", "TEXT")
    notes: str = option(
        "",
        Text(),
        "Your notes",
        "your notes: one line for the title slide, or several for a slide of their own",
        "TEXT",
    )
    template: File | None = option(
        None, TemplateFile(), "Your PowerPoint template", "a .pptx or .potx file whose look the slides take", "FILE"
    )
    recognised: str = ""
    new_data: NewData = field(default_factory=NewData)

    def changed(self, **changes: Any) -> "Workspace":
        """With other fields, of its own or of any part, as in `changed(k=4, plane="columns")`."""
        own = take_fields(self, changes)
        view_options = replace(own.pop("view_options", self.view_options), **take_fields(self.view_options, changes))
        spec = own.pop("spec", self.spec).changed(**changes)
        if spec != self.spec:
            own = {"spec": spec, "hand": None} | own
        if spec.preparation != self.spec.preparation:
            own = {"recognised": ""} | own
        return replace(self, view_options=view_options, **own)

    def display(self, dataset: Dataset) -> PlaceDisplay:
        """Return this work's dataset with the words and units in which its plans are shown."""
        dataset = dataset.with_words(self.view_options.words)
        return PlaceDisplay(dataset, self.view_options.unit, self.view_options.sites_are, self.spec.problem)

    @property
    def adopted_run(self) -> Run | None:
        """The clustering that was taken for the present settings."""
        return next((run for run in self.adopted if run.spec == self.spec), None)

    def adopting(self, run: Run | None) -> "Workspace":
        """With this clustering for the present settings; with None, the algorithm's own."""
        others = tuple(other for other in self.adopted if other.spec != self.spec)
        return replace(self, adopted=(run, *others)[:MOST_ADOPTED] if run else others, hand=None)

    @property
    def is_authored(self) -> bool:
        """Whether it holds more than settings: names, kept runs, a title, notes or new data."""
        return bool(self.namings or self.kept_runs or self.title or self.notes or self.new_data.file)

    @property
    def is_own(self) -> bool:
        """Whether it holds anything that a link does not bring back."""
        return bool(self.beyond_link)

    @property
    def beyond_link(self) -> list[str]:
        """In the user's words, what a link leaves out."""
        preparation = self.spec.preparation
        problem = self.spec.problem
        usual = spec_for(self.spec.source).preparation
        linked = preparation.distance if preparation.distance in OF_COLUMNS else usual.distance
        held = {
            f"your {self.spec.data}": self.spec.data in (FILE, DRAWING),
            "the columns' preparation": preparation != replace(usual, scale=preparation.scale, distance=linked),
            "the sites that you pinned": problem.pins,
            "the limits on size": problem.limits_sizes,
            "the costs": problem.has_costs,
            "the clustering that you took": self.adopted_run,
            "the sites that you placed": self.hand,
            "your word for the sites": self.view_options.sites_are,
            "your words for the rows and columns": self.view_options.words != GivenWords(),
            "your title and notes": self.title or self.notes,
            "the clusters' names": self.namings,
            "the runs that you kept": self.kept_runs,
            "the new data": self.new_data.file or self.new_data.model,
        }
        return [words for words, there in held.items() if there]


OPTIONS = options_of(ProblemOptions, SearchOptions, Preparation, ReadOptions, ViewOptions, Workspace)
