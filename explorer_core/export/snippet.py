"""The Python and the command line that give a clustering again."""

import csv
import io
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from explorer_core.data.columns import default_columns
from explorer_core.data.dataset import Dataset, Preparation
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.readers.file import File
from explorer_core.readers.table import SEPARATORS

MODEL, LABELS = "model.json", "labels.csv"
_LISTED = 40  # columns: past this, the default ones are left to be the default


def python_snippet(dataset: Dataset, result: Clustering, file: str, seed: int | None) -> str:
    """`seed` None says that no search gives these sites again, so they come from the saved model."""
    settings = "".join(f"    {key}={value!r},\n" for key, value in _settings(dataset).items())
    loading = f"data = load(\n    {file!r},\n{settings})\n"
    remark = "  # from 1; data.rows says which row of the table each belongs to\n"
    sites = f'sites = json.loads(Path({MODEL!r}).read_text())["sites"]\n'
    imports = "import json\nfrom pathlib import Path\n\n" if seed is None else ""
    if seed is None and dataset.distance == "euclidean" and result.problem.limits is None:
        return (
            f"{imports}from scipy.spatial.distance import cdist\n\nfrom explorer_core import load\n\n{loading}{sites}"
            f'clusters = cdist(data.X, sites, "sqeuclidean").argmin(axis=1) + 1{remark}'
        )
    points = "data.X" if dataset.distances is None else "data.distances"
    problem = f"{points}, k={result.k}, objective={result.objective!r}, on_rows={result.on_rows}"
    problem += ", init=sites" if seed is None else f", seed={seed}"
    if extras := "".join(f"    {key}={code},\n" for key, code in _extras(dataset, result.problem).items()):
        problem = f"\n    {problem},\n{extras}"
    return (
        f"{imports}from explorer_core import cluster, load\n\n{loading}{sites if seed is None else ''}"
        f"result = cluster({problem})\nclusters = result.labels + 1{remark}"
    )


def command_line(
    dataset: Dataset,
    result: Clustering,
    file: str,
    seed: int | None,
    asked: Mapping[str, Any] | None = None,
    windows: bool = False,
) -> str:
    """For a POSIX shell, or cmd.exe on `windows`. `seed` is as for `python_snippet`.

    `asked` holds the ProblemOptions, by name.
    """
    path = f"./{file}" if file.startswith("-") else file
    output = ["--labels", f"new-{LABELS}" if file.lower() == LABELS else LABELS]
    if seed is None:
        table = _option("distances", dataset.preparation.distances.name) if dataset.preparation.distances else []
        return shell_line(["cluster-explorer", "assign", MODEL, path, *table, *output], windows)
    words = ["cluster-explorer", "fit", path, "-k", str(result.k)]
    on_rows = result.on_rows or (result.problem.candidates is not None and not dataset.candidates)
    settings = {"objective": result.objective, "on_rows": on_rows, **_settings(dataset), "seed": seed}
    for key, value in settings.items():
        words += _option(key, value)
    return shell_line([*words, *_problem_options(dataset, asked or {}), *output], windows)


def options_for(changes: Mapping[str, Any]) -> str:
    """The options of `fit` that make these changes to the Preparation, safe to print on a terminal."""
    words = [word for key, value in _arguments(changes).items() for word in _option(key, value)]
    line = shell_line(words, os.name == "nt")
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


def _extras(dataset: Dataset, problem: Problem) -> dict[str, str]:
    """The further arguments of `cluster`, as Python."""
    limits = problem.limits
    fixed = None if problem.fixed is None else repr(problem.fixed.tolist())
    if dataset.fixed and len(dataset.fixed) == problem.fixed_count:
        fixed = "data.fixed.points"
    candidates = "data.candidates.points" if dataset.candidates else "data.X"
    extras = {
        "sample_weight": None if dataset.weights is None else "data.weights",
        "distance": None if dataset.distance == "euclidean" else repr(dataset.distance),
        "candidates": None if problem.candidates is None else candidates,
        "fixed": fixed,
        "demand": None if dataset.demand is None else "data.demand",
    }
    if limits is not None:
        extras["min_size"] = repr(_plain(limits.least)) if limits.least else None
        most = _plain(tuple(limits.most.tolist()) if isinstance(limits.most, np.ndarray) else limits.most)
        extras["max_size"] = None if most == np.inf and limits.least else repr(most).replace("inf", "float('inf')")
    return {key: code for key, code in extras.items() if code}


def _problem_options(dataset: Dataset, asked: Mapping[str, Any]) -> list[str]:
    words = []
    for pin in asked.get("pins", ()):
        words += _option("pin", _plain(pin) if dataset.distances is None else dataset.site_columns[int(pin[0])])
    for key in ("min_size", "max_size", "equal_sizes"):
        if asked.get(key) is not None:
            words += _option(key, _plain(asked[key]))
    return words


def _settings(dataset: Dataset) -> dict[str, Any]:
    """The arguments of `load` that are not its defaults. The columns and the scaling are spelled out even so."""
    table, preparation, columns = dataset.table, dataset.preparation, dataset.transform.columns
    many = len(columns) > _LISTED and table.origin and columns == default_columns(table)
    unspoken = many or not columns or (preparation.answers and preparation.columns is None)
    preparation = replace(preparation, columns=None if unspoken else columns, scale=dataset.scale)
    if preparation.distances:
        preparation = replace(
            preparation, distance="euclidean", key=dataset.key_column, distance_columns=dataset.distance_columns
        )
    settings = _arguments(vars(preparation))
    if table.origin:
        settings |= table.origin.asked.given
    if "separator" in settings:
        names = {character: name for name, character in SEPARATORS.items()}
        settings["separator"] = names.get(settings["separator"], settings["separator"])
    return settings


def _arguments(preparation: Mapping[str, Any]) -> dict[str, Any]:
    """Fields of Preparation as `load` takes them, without those at their defaults."""
    arguments: dict[str, Any] = {}
    for key, value in preparation.items():
        if value == getattr(Preparation, key):
            continue
        if key == "column_codes":
            arguments[key] = {name: [_plain(code) for own, code in value if own == name] for name, _ in value}
        elif key in ("orders", "column_weights"):
            arguments[key] = {name: _plain(part) for name, part in value}
        else:
            arguments[key] = _plain(value)
    return arguments


def _plain(value: Any) -> Any:
    """As people write it: a list, and −999 for −999.0."""
    if isinstance(value, File):
        return value.name
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _option(key: str, value: Any) -> list[str]:
    if key == "orders":
        return [word for name, order in value.items() for word in _option("order", [name, *order])]
    if key == "column_codes":
        value = [f"{name}={code}" for name, codes in value.items() for code in codes]
    elif key == "column_weights":
        value = [f"{name}={weight}" for name, weight in value.items()]
    elif key == "leave_out":
        value = [row + 1 for row in value]
    flag = "--" + key.replace("_", "-")
    if isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, list):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        value = line.getvalue()
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
