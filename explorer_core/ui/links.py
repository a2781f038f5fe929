"""How a picture's settings are written in a link."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict
from typing import Any

from explorer_core.data.dataset import OF_COLUMNS
from explorer_core.data.generators import SHAPES, GeneratorOptions
from explorer_core.data.samples import SAMPLES
from explorer_core.data.scaling import SCALES
from explorer_core.problem.objectives import CHOICES
from explorer_core.workspace.spec import DRAWING, FILE, RANGES, STARTS, Source, built_in
from explorer_core.workspace.workspace import OVERLAYS, PLANES, Workspace


def to_link(work: Workspace) -> dict[str, str]:
    """The query of a link to this picture. Of a file or a drawing it says only that there was one."""
    data = work.spec.data
    values, usual = values_of(work), values_of(Workspace(built_in(data)))
    link = {"data": data} | {name: value for name, value in values.items() if name in _ALWAYS or value != usual[name]}
    if link.get("distance") not in OF_COLUMNS:  # the globe needs columns, which a link does not carry
        link.pop("distance", None)
    if data in SHAPES:
        link |= {_RECIPE_NAMES[name]: value for name, value in asdict(work.spec.source.recipe).items()}
    if data in (FILE, DRAWING):
        link = {name: value for name, value in link.items() if name not in _COLUMNS}
    elif work.beyond_link:
        link["partial"] = True
    return {name: value if name in _COLUMNS else _written(value) for name, value in link.items()}


def from_link(link: Mapping[str, str]) -> tuple[Workspace, str]:
    """The work in a link's query, and a sentence about whatever it could not bring."""
    values: dict[str, Any] = {name: link[name] for name in _COLUMNS if name in link}
    unread = []
    for name in _READERS.keys() & link.keys():
        try:
            values[name] = _READERS[name](link[name].lower())
        except ValueError:
            unread.append(name)
    recipe: dict[str, Any] = {name: values.pop(short) for name, short in _RECIPE_NAMES.items() if short in values}
    data = values.pop("data", Source.data)
    if data in (FILE, DRAWING):
        return Workspace(), f"A link does not carry a {data}, so the app opened on its first sample."
    work = Workspace(built_in(data, GeneratorOptions(**recipe))).changed(**values)
    if unread:
        return work, f"Part of this link could not be read ({', '.join(sorted(unread))}), so defaults stand in."
    return work, _PARTIAL if "partial" in link else ""


def values_of(work: Workspace) -> dict[str, Any]:
    """The fields of the work that a link can set, by name."""
    spec = work.spec
    parts = (spec.problem, spec.search, spec.preparation, work.view_options)
    return {name: value for part in parts for name, value in vars(part).items() if name in (*_READERS, *_COLUMNS)}


def _written(value: Any) -> str:
    return ",".join(value) if isinstance(value, tuple) else str(value).lower()


def _overlays(text: str) -> tuple[str, ...]:
    return tuple(map(_one_of(OVERLAYS), dict.fromkeys(text.split(","))))


def _one_of(options: Collection[str]) -> Callable[[str], str]:
    return lambda text: list(options)[list(options).index(text)]


def _yes_or_no(text: str) -> bool:
    return bool(("false", "true").index(text))


def _within(low: Any, high: Any) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        if not low <= (value := type(low)(text)) <= high:
            raise ValueError(text)
        return value

    return read


_PARTIAL = (
    "This link holds the settings alone. Its sender also had work that a link does not carry, such as chosen columns, "
    "names or a clustering of their own, so your picture may differ. Save project carries all of it."
)
_ALWAYS = ("k", "objective", "seed")
_COLUMNS = ("across", "up", "colour")  # these hold columns' names, which keep their case and may be a secret
_RECIPE_NAMES = {"n": "n", "dimensions": "dimensions", "groups": "groups", "separation": "separation", "seed": "draw"}
_READERS: dict[str, Callable[[str], Any]] = {
    "data": _one_of([*SAMPLES, *SHAPES, FILE, DRAWING]),
    "scale": _one_of(SCALES),
    "objective": _one_of(CHOICES),
    "start": _one_of(STARTS),
    "plane": _one_of(PLANES),
    "distance": _one_of(OF_COLUMNS),
    "on_rows": _yes_or_no,
    "unfolded": _yes_or_no,
    "show": _overlays,
    "hide": _overlays,
    "draw": _within(*RANGES["seed"]),
    **{name: _within(*ends) for name, ends in RANGES.items()},
}
