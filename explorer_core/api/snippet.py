"""The Python and the command line that give a clustering again, written from the declarations of its options."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from explorer_core.data.columns import default_columns
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds import is_set_up, recognise
from explorer_core.data.site_costs import SiteCosts
from explorer_core.data.user_words import GivenWords
from explorer_core.errors import InputError
from explorer_core.spec import Spec
from explorer_core.workspace.workspace import OPTIONS

MODEL, LABELS = "model.json", "labels.csv"
_LISTED = 40  # columns: past this, the default ones are left to be the default


def python_snippet(dataset: Dataset, spec: Spec | None, file: str) -> str:
    """Return code that sets `clusters`. Without a `spec`, no search gives them again, and a saved model does."""
    if spec is None:
        table = f", distances={other.name!r}" if (other := dataset.preparation.distances) else ""
        return f"from explorer_core import read_model\n\nclusters = read_model({MODEL!r}).predict({file!r}{table})\n"
    options = "".join(f"    {OPTIONS[name].keyword}={value!r},\n" for name, value in _options(dataset, spec).items())
    solving = f"result = solve(\n    {file!r},\n    k={_k(dataset, spec)!r},\n{options})"
    return f"from explorer_core import solve\n\n{solving}\nclusters = result.clusters\n"


def command_line(dataset: Dataset, spec: Spec | None, file: str, windows: bool = False) -> str:
    """Return the command that does what `python_snippet` does, for a POSIX shell or for cmd.exe on `windows`."""
    path = f"./{file}" if file.startswith("-") else file
    if spec is None:
        words = ["assign", MODEL, path, *_words(_plain({"distances": dataset.preparation.distances}))]
    else:
        words = ["fit", path, "-k", str(_k(dataset, spec)), *_words(_options(dataset, spec))]
    labels = f"new-{LABELS}" if file.lower() == LABELS else LABELS
    return shell_line(["cluster-explorer", *words, "--labels", labels], windows)


def options_for(changes: Mapping[str, Any]) -> str:
    """Return the flags of `fit` that make these changes to a Spec, safe to print on a terminal."""
    line = shell_line(_words(_plain(changes)), os.name == "nt")
    return "".join(character if character.isprintable() else "?" for character in line)


def keywords_for(changes: Mapping[str, Any]) -> str:
    """Return the keywords of `solve` that make these changes to a Spec."""
    return ", ".join(f"{OPTIONS[name].keyword}={value!r}" for name, value in _plain(changes).items())


def shell_line(words: Iterable[str], windows: bool) -> str:
    """Join the words of a command, quoted for cmd.exe on `windows` and else for a POSIX shell."""
    return " ".join(map(_for_cmd, words)) if windows else shlex.join(words)


def _k(dataset: Dataset, spec: Spec) -> int | str:
    return "auto" if SiteCosts(dataset, spec.problem).chooses_count else spec.k


def _for_cmd(word: str) -> str:
    """cmd.exe knows only double quotes, and expands %NAME% even inside them, so each % stands outside with a caret."""

    def quoted(part: str) -> str:
        if re.fullmatch(r"[\w@+=:,./-]*", part):
            return part
        return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') + '"'

    return "^%".join(map(quoted, word.split("%"))) or '""'


def _options(dataset: Dataset, spec: Spec) -> dict[str, Any]:
    """Return the plain options that are not at their defaults. What was worked out from the table is spelled out."""
    table, columns = dataset.table, dataset.transform.columns
    values = vars(spec.problem) | vars(dataset.preparation) | vars(spec.search) | {"scale": dataset.scale}
    values["radius"] = spec.problem.radius_in_use
    many = len(columns) > _LISTED and table.origin and columns == default_columns(table)
    are_usual = many or (values["answers"] and not values["columns"])
    has_outcome = dataset.with_words(GivenWords()).words.outcome in columns  # which is clustered only if it is listed
    values["columns"] = None if not columns or (are_usual and not has_outcome) else columns
    if values["text"]:
        values |= {"columns": None, "scale": None}
    if dataset.distances is not None:
        key = dataset.key_column if values["distances"] else None
        values |= {"distance": None, "key": key, "distance_columns": dataset.distance_columns}
        values["pins"] = tuple(dataset.site_columns[int(column)] for (column,) in spec.problem.pins)
    origin = dataset.table_as_read.origin
    values |= vars(origin.asked) if origin else {}
    priced = (
        {"objective": spec.problem.objective} if spec.problem.has_costs else {}
    )  # or costs would ask for the median
    return _plain(values) | priced | _against_recognising(dataset, spec, values)


def _against_recognising(dataset: Dataset, spec: Spec, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the plain options that keep the recognisers from changing what these values leave at its default."""
    if values["kind"] == "auto":
        return {} if is_set_up(_given(values)) else {"kind": "table"}
    given = {name: value for name, value in _given(values).items() if name != "kind"}
    with suppress(InputError):  # which the snippet then shows its user
        if set_up := recognise(dataset.table_as_read, {"file": spec.source.file} | given, values["kind"]):
            undone = [name for name in _plain(set_up.changes) if name not in _given(values) and name != "columns"]
            return {name: OPTIONS[name].type.plain(OPTIONS[name].default) for name in undone if name in values}
    return {}


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    offered = {name: value for name, value in values.items() if name in OPTIONS and OPTIONS[name].keyword}
    return {name: value for name, value in offered.items() if value not in (None, OPTIONS[name].default)}


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: OPTIONS[name].type.plain(value) for name, value in _given(values).items()}


def _words(options: Mapping[str, Any]) -> list[str]:
    return [word for name, value in options.items() for word in OPTIONS[name].words(value)]
