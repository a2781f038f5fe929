"""Everything that decides a clustering, in the order in which it is used.

Each part is a frozen value, and is itself the cache key of what it decides. A field with a default, added to the right
part, is therefore saved, restored and part of the right keys. Hold a file as a `File` and an array as an `ArrayBlob`.
"""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from explorer_core.data.dataset import Preparation
from explorer_core.data.generators import SHAPES, GeneratorOptions
from explorer_core.data.samples import SAMPLES, Places
from explorer_core.limits import MAX_K_IN_APP
from explorer_core.problem.objectives import resolve
from explorer_core.readers.file import File
from explorer_core.workspace.blobs import ArrayBlob

FILE = "file"
DRAWING = "drawing"
STARTS = {
    "search": "Lloyd, then a global search",
    "k-means++": "Plain Lloyd from k-means++",
    "farthest": "Plain Lloyd from farthest-first",
    "random": "Plain Lloyd from random rows",
}
RANGES: dict[str, tuple[Any, Any]] = {
    "k": (1, MAX_K_IN_APP),
    "seed": (0, 999_999),
    "n": (10, 1_000_000),
    "dimensions": (1, 50),
    "groups": (1, 20),
    "separation": (0.5, 12.0),
}


@dataclass(frozen=True)
class Source:
    """Decides the Table. `data` is a key of SAMPLES or SHAPES, or FILE for the `file`, or DRAWING for the `points`."""

    data: str = "iris"
    recipe: GeneratorOptions = field(default_factory=GeneratorOptions)
    file: File | None = None
    points: ArrayBlob | None = None


@dataclass(frozen=True)
class ProblemOptions:
    """With the Dataset, decides the Problem. `objective` is one of CHOICES, medoids among them.

    `pins` are sites that exist already, after those of a table. They are as `Dataset.sites_in_units` gives them.
    """

    k: int = 3
    objective: str = "means"
    on_rows: bool = False
    pins: tuple[tuple[float, ...], ...] = ()
    min_size: float | None = None
    max_size: float | None = None
    equal_sizes: bool = False

    @property
    def limits_sizes(self) -> bool:
        return self.equal_sizes or self.min_size is not None or self.max_size is not None

    @property
    def resolved(self) -> tuple[str, bool]:
        """The objective as the solvers name it, and whether its sites keep to rows."""
        return resolve(self.objective, self.on_rows)


@dataclass(frozen=True)
class SearchOptions:
    """With the Problem, decides the algorithm's Clustering. `start` is a key of STARTS."""

    start: str = "search"
    seed: int = 0

    @property
    def init(self) -> str | None:
        return None if self.start == "search" else self.start


@dataclass(frozen=True)
class Spec:
    source: Source = field(default_factory=Source)
    preparation: Preparation = field(default_factory=lambda: Preparation(scale="none"))
    problem: ProblemOptions = field(default_factory=ProblemOptions)
    search: SearchOptions = field(default_factory=SearchOptions)

    @property
    def data(self) -> str:
        return self.source.data

    @property
    def k(self) -> int:
        return self.problem.k

    def changed(self, **changes: Any) -> "Spec":
        """With other parts, or other fields of them, as in `changed(k=4, scale="none")`."""
        parts = {part.name: changes.pop(part.name, getattr(self, part.name)) for part in fields(self)}
        for name, part in parts.items():
            parts[name] = replace(part, **take_fields(part, changes))
        if changes:
            raise TypeError(f"There is no setting {', '.join(changes)}.")
        if parts["source"].recipe.dimensions != self.source.recipe.dimensions:  # the columns chosen are gone
            distance = Preparation.distance if parts["preparation"].are_places else parts["preparation"].distance
            parts["preparation"] = Preparation(scale=parts["preparation"].scale, distance=distance)
        return Spec(**parts)

    def with_source(self, source: Source) -> "Spec":
        """For other data. A file starts from the defaults, whatever was set before.

        A sample or generator brings its own k and scaling, and keeps the objective and the solver, so that one can try
        them on each. A sample of places opens on its map, with the median: the shortest trip on average. The objective
        of a map does not pass to other data.
        """
        if source.data == FILE:
            return Spec(source, Preparation())
        sample = SAMPLES.get(source.data)
        if isinstance(sample, Places):
            preparation = Preparation(("latitude", "longitude"), "none", weight=sample.weight, distance="haversine")
            return Spec(source, preparation, ProblemOptions(sample.k, "median"), self.search)
        k = self.k
        scale = "none"
        if sample:
            k = sample.k
            scale = sample.scale
        elif source.data in SHAPES:
            k = SHAPES[source.data].k or source.recipe.groups
        earlier = ProblemOptions() if self.preparation.are_places else self.problem
        return Spec(
            source, Preparation(scale=scale), ProblemOptions(k, earlier.objective, earlier.on_rows), self.search
        )


def built_in(data: str, recipe: GeneratorOptions | None = None, **changes: Any) -> Spec:
    """A sample or generator as it opens, but for these changes."""
    return Spec().with_source(Source(data, recipe or GeneratorOptions())).changed(**changes)


def take_fields(part: Any, changes: dict[str, Any]) -> dict[str, Any]:
    """Remove from `changes` those that name a field of this dataclass, and return them."""
    return {known.name: changes.pop(known.name) for known in fields(part) if known.name in changes}
