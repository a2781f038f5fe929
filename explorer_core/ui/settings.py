"""Everything that decides the picture, and how it is written in a link."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from explorer_core.data.generate import SHAPES, Recipe
from explorer_core.data.samples import SAMPLES
from explorer_core.data.scaling import SCALES
from explorer_core.limits import MAX_K_IN_APP
from explorer_core.problem.objectives import CHOICES, resolve

FILE, DRAWING = "file", "drawing"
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
class Settings:
    """`data` is a key of SAMPLES or SHAPES, FILE or DRAWING. `objective` is one of CHOICES, medoids among them."""

    data: str = "iris"
    recipe: Recipe = field(default_factory=Recipe)
    scale: str = "none"
    k: int = 3
    objective: str = "means"
    on_rows: bool = False
    start: str = "search"
    seed: int = 0

    @property
    def problem(self) -> tuple[str, bool]:
        """The objective as the solvers name it, and whether its sites keep to rows."""
        return resolve(self.objective, self.on_rows)

    @property
    def init(self) -> str | None:
        return None if self.start == "search" else self.start

    def with_data(self, data: str) -> "Settings":
        """Each sample and generator brings its own k and scaling."""
        if data in SAMPLES:
            return replace(self, data=data, k=SAMPLES[data].k, scale=SAMPLES[data].scale)
        if data in SHAPES:
            return replace(self, data=data, k=SHAPES[data].k or self.recipe.groups, scale="none")
        return replace(self, data=data, scale="auto" if data == FILE else "none")


def to_link(settings: Settings) -> dict[str, str]:
    """The query of a link to this picture. Of a file or a drawing it says only that there was one."""
    link: dict[str, Any] = {"data": settings.data, "k": settings.k, "objective": settings.objective}
    link["seed"] = settings.seed
    usual = Settings().with_data(settings.data)
    link |= {name: getattr(settings, name) for name in _OPTIONAL if getattr(settings, name) != getattr(usual, name)}
    if settings.data in SHAPES:
        link |= {_RECIPE_NAMES[name]: value for name, value in asdict(settings.recipe).items()}
    return {name: str(value).lower() for name, value in link.items()}


def from_link(link: Mapping[str, str]) -> tuple[Settings, str]:
    """The settings in a link's query, and a sentence about whatever fell back to its default."""
    values, unread = {}, []
    for name in _READERS.keys() & link.keys():
        try:
            values[name] = _READERS[name](link[name].lower())
        except ValueError:
            unread.append(name)
    recipe = Recipe(**{name: values.pop(short) for name, short in _RECIPE_NAMES.items() if short in values})
    data = values.pop("data", Settings.data)
    if data in (FILE, DRAWING):
        return Settings(), f"A {data} outlasts neither a reload nor a link, so the app opened on its first sample."
    settings = replace(Settings(recipe=recipe).with_data(data), **values)
    if unread:
        return settings, f"Part of this link could not be read ({', '.join(sorted(unread))}), so defaults stand in."
    return settings, ""


def _one_of(options: Collection[str]) -> Callable[[str], str]:
    return lambda text: list(options)[list(options).index(text)]


def _within(low: Any, high: Any) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        if not low <= (value := type(low)(text)) <= high:
            raise ValueError(text)
        return value

    return read


_OPTIONAL = ("scale", "on_rows", "start")
_RECIPE_NAMES = {"n": "n", "dimensions": "dimensions", "groups": "groups", "separation": "separation", "seed": "draw"}
_READERS: dict[str, Callable[[str], Any]] = {
    "data": _one_of([*SAMPLES, *SHAPES, FILE, DRAWING]),
    "scale": _one_of(SCALES),
    "objective": _one_of(CHOICES),
    "start": _one_of(STARTS),
    "on_rows": lambda text: bool(("false", "true").index(text)),
    "draw": _within(*RANGES["seed"]),
    **{name: _within(*ends) for name, ends in RANGES.items()},
}
