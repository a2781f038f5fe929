"""The Spec: every decision that makes a clustering, each declared once.

Keywords, flags, links, the project file, the snippet and the cache keys all derive from these fields, and from those
of `ReadOptions`, which travel with each file. Each part is a frozen value, and so the cache key of what it decides.
"""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from explorer_core.limits import MAX_K_IN_APP, MAX_MAGNITUDE
from explorer_core.options import (
    Choice,
    CountOrShare,
    Lines,
    Name,
    Names,
    Number,
    NumberByColumn,
    NumberOrColumn,
    Numbers,
    OrderByColumn,
    Places,
    Switch,
    Text,
    option,
)
from explorer_core.problem.metrics import METRICS
from explorer_core.problem.objectives import ALL_CHOICES, resolve
from explorer_core.readers.file import ArrayBlob, File

FILE = "file"
DRAWING = "drawing"
SCALES = {
    "auto": "balanced when one column varies over five times as much as another, else none",
    "none": "the numbers as they are",
    "balanced": "each column gets at most one share of the distance, and rare values get less",
    "standard": "each column has mean 0 and standard deviation 1",
    "robust": "each column has median 0 and interquartile range 1",
    "range": "each column runs from 0 to 1",
}
MISSING = {"drop": "Leave it out", "median": "Fill with the median", "nearest": "Place it by the rest"}
OF_COLUMNS = tuple(name for name, metric in METRICS.items() if metric.is_euclidean)  # any columns allow these
DISTANCES = tuple(name for name, metric in METRICS.items() if metric.has_coordinates)
KIND_NAMES = ("auto", "table", "places", "distances", "purchases", "texts", "curves", "survey")
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
STARTS = {
    "search": "Lloyd, then a global search",
    "k-means++": "Plain Lloyd from k-means++",
    "farthest": "Plain Lloyd from farthest-first",
    "random": "Plain Lloyd from random points",
}
_SEEDS = (0, 999_999)


class SecondTable(Text):
    """A table beside the rows: a path, a DataFrame or an array."""

    def stored(self, value: Any) -> Any:
        from explorer_core.readers.frames import as_file  # slow to import

        return as_file(value)

    def plain(self, value: Any) -> Any:
        return value.name


@dataclass(frozen=True)
class GeneratorOptions:
    """How points are generated. `separation` parts the closest two groups, in standard deviations of the noise."""

    n: int = option(400, Number(int), "Points", link=True, bounds=(10, 1_000_000))
    dimensions: int = option(2, Number(int), "Dimensions", link=True, bounds=(1, 50))
    groups: int = option(4, Number(int), "Groups", link=True, bounds=(1, 20))
    separation: float = option(5.0, Number(), "Separation", link=True, bounds=(0.5, 12.0))
    seed: int = option(0, Number(int), "Seed of the points", link="draw", bounds=_SEEDS)


@dataclass(frozen=True)
class Source:
    """Where the table comes from. `data` names a sample or generator, or is FILE for `file` or DRAWING for `points`."""

    data: str = "iris"
    recipe: GeneratorOptions = field(default_factory=GeneratorOptions)
    file: File | None = None
    points: ArrayBlob | None = None


@dataclass(frozen=True)
class KeptScaling:
    """An earlier file's scaling, as each feature's name, log, centre and spread. It holds for these two options."""

    scale: str
    column_weights: tuple[tuple[str, float], ...]
    features: tuple[tuple[str, str | None, float, float], ...]


@dataclass(frozen=True)
class Preparation:
    """How a table becomes points. A long table is spread first, and the other options are about the wide one."""

    columns: tuple[str, ...] | None = option(
        None, Names(), "Columns", "the columns that count, or latitude and longitude; default: the measurements", "A,B"
    )
    scale: str = option("auto", Choice(SCALES), "Scaling", f"auto, the default, is {SCALES['auto']}", link=True)
    missing: str = option(
        "drop",
        Choice(MISSING),
        "Missing cells",
        "drop such a row; place it at the site nearest in its other columns, as surveys do; or fill it",
    )
    log: tuple[str, ...] = option((), Names(), "Log scale", "columns to put on a log scale", "A,B")
    categories: tuple[str, ...] = option((), Names(), "Categories", "columns to use as a 0/1 column a value", "A,B")
    missing_codes: tuple[float, ...] = option((), Numbers(), "Codes for missing", "numbers that mean missing", "N,M")
    column_codes: tuple[tuple[str, float], ...] = option(
        (), NumberByColumn(several=True), "Codes for missing", "numbers that mean missing in one column", "A=0,..."
    )
    keep_codes: bool = option(False, Switch(), "Codes as numbers", "take -999, and a survey's “Don't know”, as numbers")
    answers: bool = option(False, Switch(), "Answers", "use the columns of words too, as ranks if they have an order")
    several: tuple[str, ...] = option((), Names(), "Several answers", "columns with cells such as Bus;Bike", "A,B")
    orders: tuple[tuple[str, tuple[str, ...]], ...] = option(
        (),
        OrderByColumn(),
        "Orders",
        "use a column as ranks, in this or the suggested order",
        "A,LOW,HIGH",
        flag="--order",
    )
    column_weights: tuple[tuple[str, float], ...] = option(
        (), NumberByColumn(), "Columns' weights", "how many times a column counts", "A=2,..."
    )
    describe_only: tuple[str, ...] = option((), Names(), "Described only", "columns that only describe clusters", "A,B")
    leave_out: tuple[int, ...] = option(
        (), Numbers(int, first=1), "Rows left out", "rows not to cluster: from 1 as a flag, from 0 in Python", "ROW,..."
    )
    where: tuple[str, ...] = option(
        (), Lines(), "Rules for rows", "keep only the rows that meet a rule, such as age>=18", "COLUMN>=VALUE"
    )
    pivot: tuple[str, ...] = option((), Names(), "Spreading", "spread a long table into columns", "NAMES,VALUES")
    series: tuple[str, ...] = option(
        (), Names(), "Series", "for curves in a long table: its columns of times and of values", "TIME,VALUE"
    )
    weight: str | None = option(None, Name(), "Weight", "the column that says how many rows a row counts as", "COLUMN")
    demand: str | None = option(None, Name(), "Demand", "what a row adds to a load; default: its weight or 1", "COLUMN")
    distance: str = option(
        "euclidean",
        Choice(DISTANCES),
        "Distance",
        "cosine: by direction, for embeddings; shape: by connection, along neighbours; haversine: km between places",
        link=True,
    )
    candidates: File | None = option(None, SecondTable(), "Candidates", "the only places for a new site", "FILE")
    fixed: File | None = option(None, SecondTable(), "Existing sites", "sites that exist, and count towards k", "FILE")
    capacity: str | None = option(None, Name(), "Capacity", "the column of each listed site's greatest load", "COLUMN")
    distances: File | None = option(
        None,
        SecondTable(),
        "Table of distances",
        "distances or times: a matrix with named rows, or a long table",
        "FILE",
    )
    distance_columns: tuple[str, ...] = option(
        (), Names(), "Columns of the distances", "the columns of a long table of distances", "ROW,SITE,DISTANCE"
    )
    sites_in: str | None = option(
        None, Choice(("columns", "rows")), "The sites' side", "where a matrix that is the file itself has its sites"
    )
    key: str | None = option(None, Name(), "Rows' names", "the column of names that the distances use", "COLUMN")
    per: str | None = option(None, Name(), "Customer", "the column of a log's customers: each becomes a row", "COLUMN")
    date: str | None = option(None, Name(), "Date", "the column of a purchase's date", "COLUMN")
    amount: str | None = option(None, Name(), "Amount or price", "the column of a purchase's amount or price", "COLUMN")
    quantity: str | None = option(None, Name(), "Quantity", "the column that a price is multiplied by", "COLUMN")
    order_id: str | None = option(
        None, Name(), "Order", "the column that an order's lines share; empty, to count lines", "COLUMN"
    )
    date_order: str | None = option(None, Choice(DATE_ORDERS), "Order of a date", "how to read a date such as 01/02/24")
    spend_by: tuple[str, ...] = option(
        (),
        Names(),
        "Share of spend by",
        "a category, and perhaps its values, for shares of a customer's spend",
        "COLUMN",
    )
    text: str | None = option(None, Name(), "Texts", "the column of sentences to sort into topics", "COLUMN")
    text_model: str | None = option(
        None, Text(), "Sentence model", "a sentence model in ONNX, from Hugging Face or a folder", "NAME|FOLDER"
    )
    # As stored, this names only a kind that no other field tells.
    kind: str = option("auto", Choice(KIND_NAMES), "Kind of data", "what the file is; table recognises nothing")
    kept_scaling: KeptScaling | None = None  # of the clusters that these took over from

    @property
    def are_places(self) -> bool:
        """Whether the distances are given, by the globe or by a table, so that no column is scaled."""
        return self.distance not in OF_COLUMNS or self.has_distances

    @property
    def has_distances(self) -> bool:
        """Whether a table gives the distances: a second one, or the file itself."""
        return self.distances is not None or self.kind == "distances"


@dataclass(frozen=True)
class ProblemOptions:
    """What is asked of the points. `pins` are stored as `Dataset.sites_in_units` gives them."""

    k: int = option(3, Number(int), "Clusters (k)", keyword=None, link=True, bounds=(1, MAX_K_IN_APP))
    objective: str = option(
        "means", Choice(ALL_CHOICES), "Objective", "default: means; medoids is median on rows", link=True
    )
    on_rows: bool = option(False, Switch(), "Keep the sites on points of the data", "keep the sites on rows", link=True)
    pins: tuple[tuple[float, ...], ...] = option(
        (), Places(), "Pinned sites", "more sites that exist: each a name, or its numbers", "NAME|X,Y", keyword="pin"
    )
    min_size: float | None = option(
        None, Number(least=0), "Least size", "the least load of a cluster", "N", bounds=(0, MAX_MAGNITUDE)
    )
    max_size: float | None = option(
        None, Number(least=0), "Greatest size", "the greatest load of a cluster", "N", bounds=(0, MAX_MAGNITUDE)
    )
    equal_sizes: bool = option(False, Switch(), "Equal sizes", "make the loads as equal as the rows allow")
    outliers: float = option(
        0.0,
        CountOrShare(),
        "Outliers to set aside",
        "how many rows may stay in no cluster, or what share of the weight, such as 5%",
        "N|P%",
        link=True,
    )
    # As stored, this is in the problem's unit of distance, so that showing miles changes no plan.
    radius: float | None = option(
        None, Number(least=0), "Radius", "for coverage, how far a site reaches: km, or miles with miles", "R", link=True
    )
    opening_cost: float | str | None = option(
        None, NumberOrColumn(), "Opening cost", "a new site's cost a year, or the candidates' column of it", "X|COLUMN"
    )
    running_cost: float | str | None = option(
        None, NumberOrColumn(), "Running cost", "an existing site's cost a year, or their column of it", "X|COLUMN"
    )
    # As stored, this is for the problem's unit of distance, so that showing miles changes no plan.
    distance_cost: float | None = option(
        None, Number(least=0), "Distance cost", "the cost a year of a unit of weight and of distance; default: 1", "X"
    )
    closable: bool = option(False, Switch(), "They may close", "let the sites that exist close")
    any_k: bool = False  # whether k gives way to the cheapest count, where sites have costs

    @property
    def radius_in_use(self) -> float | None:
        """The radius, which is kept under another objective but has no effect there."""
        return self.radius if self.objective == "coverage" else None

    @property
    def has_costs(self) -> bool:
        return (self.opening_cost, self.running_cost, self.distance_cost) != (None, None, None)

    @property
    def minimises_money(self) -> bool:
        """Whether the costs choose the plan. Transport is a sum of distances, so another objective is only priced."""
        return self.has_costs and self.resolved[0] == "median"

    def with_k(self, k: int) -> "ProblemOptions":
        """Return the options for exactly k sites."""
        return replace(self, k=k, any_k=False)

    @property
    def limits_sizes(self) -> bool:
        return self.equal_sizes or self.min_size is not None or self.max_size is not None

    @property
    def resolved(self) -> tuple[str, bool]:
        """The objective as the solvers name it, and whether its sites keep to rows."""
        return resolve(self.objective, self.on_rows)


@dataclass(frozen=True)
class SearchOptions:
    """How the problem is solved."""

    start: str = option(
        "search", Choice(STARTS), "What to run", "run only Lloyd's loop, from this start", keyword="init", link=True
    )
    seed: int = option(0, Number(int), "Seed", "the same seed gives the same result", "N", link=True, bounds=_SEEDS)

    @property
    def init(self) -> str | None:
        """The start as `cluster` takes it."""
        return None if self.start == "search" else self.start


@dataclass(frozen=True)
class Spec:
    """The decisions in the order of their use: source → Table → Dataset → Problem → Clustering.

    Stored work finds its clustering again by searching. With `relocates`, many free sites are searched for like few:
    work that was saved with that search keeps it, and so keeps its clustering.
    """

    source: Source = field(default_factory=Source)
    preparation: Preparation = field(default_factory=lambda: Preparation(scale="none"))
    problem: ProblemOptions = field(default_factory=ProblemOptions)
    search: SearchOptions = field(default_factory=SearchOptions)
    relocates: bool = False

    @property
    def data(self) -> str:
        return self.source.data

    @property
    def k(self) -> int:
        return self.problem.k

    def changed(self, **changes: Any) -> "Spec":
        """Return a copy with other parts, or other fields of them, as in `changed(k=4, scale="none")`."""
        parts = {part.name: changes.pop(part.name, getattr(self, part.name)) for part in fields(self)}
        for name in ("source", "preparation", "problem", "search"):
            parts[name] = replace(parts[name], **take_fields(parts[name], changes))
        if changes:
            raise TypeError(f"There is no setting {', '.join(changes)}.")
        if parts["source"].recipe.dimensions != self.source.recipe.dimensions:  # the columns chosen are gone
            distance = Preparation.distance if parts["preparation"].are_places else parts["preparation"].distance
            parts["preparation"] = Preparation(scale=parts["preparation"].scale, distance=distance)
        return Spec(**parts)


def take_fields(part: Any, changes: dict[str, Any]) -> dict[str, Any]:
    """Remove from `changes` those that name a field of this dataclass, and return them."""
    return {known.name: changes.pop(known.name) for known in fields(part) if known.name in changes}
