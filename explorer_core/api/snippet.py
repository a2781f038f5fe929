"""The Python and the command line that give a clustering again, written from the declarations of its options."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from explorer_core.data.columns import default_columns
from explorer_core.data.dataset import Dataset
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
    solving = f"result = solve(\n    {file!r},\n    k={spec.k},\n{options})"
    return f"from explorer_core import solve\n\n{solving}\nclusters = result.clusters\n"


def command_line(dataset: Dataset, spec: Spec | None, file: str, windows: bool = False) -> str:
    """Return the command that does what `python_snippet` does, for a POSIX shell or for cmd.exe on `windows`."""
    path = f"./{file}" if file.startswith("-") else file
    if spec is None:
        words = ["assign", MODEL, path, *_words(_plain({"distances": dataset.preparation.distances}))]
    else:
        words = ["fit", path, "-k", str(spec.k), *_words(_options(dataset, spec))]
    labels = f"new-{LABELS}" if file.lower() == LABELS else LABELS
    return shell_line(["cluster-explorer", *words, "--labels", labels], windows)


def options_for(changes: Mapping[str, Any]) -> str:
    """Return the flags of `fit` that make these changes to a Spec, safe to print on a terminal."""
    line = shell_line(_words(_plain(changes)), os.name == "nt")
    return "".join(character if character.isprintable() else "?" for character in line)


def shell_line(words: Iterable[str], windows: bool) -> str:
    """Join the words of a command, quoted for cmd.exe on `windows` and else for a POSIX shell."""
    return " ".join(map(_for_cmd, words)) if windows else shlex.join(words)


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
    many = len(columns) > _LISTED and table.origin and columns == default_columns(table)
    values["columns"] = None if many or not columns or (values["answers"] and not values["columns"]) else columns
    if values["distances"]:
        values |= {"distance": None, "key": dataset.key_column, "distance_columns": dataset.distance_columns}
        values["pins"] = tuple(dataset.site_columns[int(column)] for (column,) in spec.problem.pins)
    return _plain(values | (vars(table.origin.asked) if table.origin else {}))


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in values.items() if value not in (None, OPTIONS[name].default)}
    return {name: OPTIONS[name].type.plain(value) for name, value in given.items() if OPTIONS[name].keyword}


def _words(options: Mapping[str, Any]) -> list[str]:
    return [word for name, value in options.items() for word in OPTIONS[name].words(value)]
