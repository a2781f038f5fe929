"""How a picture's options are written in a link: those that are declared with `link`."""

from collections.abc import Mapping
from typing import Any

from explorer_core.data.generators import SHAPES
from explorer_core.data.samples import SAMPLES
from explorer_core.options import Name, Option, options_of
from explorer_core.spec import DRAWING, FILE, OF_COLUMNS, GeneratorOptions, Source
from explorer_core.workspace.default_specs import built_in
from explorer_core.workspace.workspace import OPTIONS, Workspace

_PARTIAL = (
    "This link holds the settings alone. Its sender also had work that a link does not carry, such as chosen columns, "
    "names or a clustering of their own, so your picture may differ. Save project carries all of it."
)
_ALWAYS = ("k", "objective", "seed")
_OF_GENERATOR = {str(each.link): each for each in options_of(GeneratorOptions).values()}
_LINKED = {str(each.link): each for each in OPTIONS.values() if each.link} | _OF_GENERATOR


def to_link(work: Workspace) -> dict[str, str]:
    """Return the query of a link to this picture. Of a file or a drawing it says only that there was one."""
    data = work.spec.data
    values, usual = values_of(work), values_of(Workspace(built_in(data)))
    link = {name: value for name, value in values.items() if name in _ALWAYS or value != usual[name]}
    if link.get("distance") not in OF_COLUMNS:  # the globe needs columns, which a link does not carry
        link.pop("distance", None)
    if data in SHAPES:
        link |= {name: getattr(work.spec.source.recipe, each.name) for name, each in _OF_GENERATOR.items()}
    if data in (FILE, DRAWING):  # the names of their columns may be a secret
        link = {name: value for name, value in link.items() if not isinstance(_LINKED[name].type, Name)}
    query = {"data": data} | {name: _written(_LINKED[name], value) for name, value in link.items()}
    return query | ({"partial": "true"} if work.beyond_link and data not in (FILE, DRAWING) else {})


def from_link(link: Mapping[str, str]) -> tuple[Workspace, str]:
    """Return the work in a link's query, and a sentence about whatever it could not bring."""
    data = link.get("data", Source.data).lower()
    if data in (FILE, DRAWING):
        return Workspace(), f"A link does not carry a {data}, so the app opened on its first sample."
    values, unread = {}, [] if data in SAMPLES or data in SHAPES else ["data"]
    for name in _LINKED.keys() & link.keys():
        try:
            values[name] = _read(_LINKED[name], link[name])
        except ValueError:
            unread.append(name)
    recipe = GeneratorOptions(**{each.name: values.pop(name) for name, each in _OF_GENERATOR.items() if name in values})
    work = Workspace(built_in(Source.data if "data" in unread else data, recipe)).changed(**values)
    if unread:
        return work, f"Part of this link could not be read ({', '.join(sorted(unread))}), so defaults stand in."
    return work, _PARTIAL if "partial" in link else ""


def values_of(work: Workspace) -> dict[str, Any]:
    """Return the fields of the work that a link can set, apart from its data, by name."""
    parts = (work.spec.problem, work.spec.search, work.spec.preparation, work.view_options)
    return {name: value for part in parts for name, value in vars(part).items() if name in _LINKED}


def _written(declared: Option, value: Any) -> str:
    return declared.type.texts(declared.type.plain(value))[0]


def _read(declared: Option, text: str) -> Any:
    """Return the stored value that this text stands for, or raise a ValueError."""
    if isinstance(declared.type, Name):
        return text
    value = declared.stored(declared.type.parse(text.lower(), lambda _: ()))
    if not declared.is_in_bounds(value) or (declared.name == "distance" and value not in OF_COLUMNS):
        raise ValueError(text)
    return value
