"""The Python and the command line that give a clustering again."""

import csv
import io
import shlex
from dataclasses import asdict
from typing import Any

from explorer_core.data.columns import default_columns
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import SEPARATORS, Reading

MODEL, LABELS = "model.json", "labels.csv"
_LISTED = 40  # columns: past this, the default ones are left to be the default


def python_snippet(dataset: Dataset, result: Clustering, file: str, seed: int | None) -> str:
    """`seed` None says that no search gives these sites again, so they come from the saved model."""
    settings = "".join(f"    {key}={value!r},\n" for key, value in _settings(dataset).items())
    loading = f"data = load(\n    {file!r},\n{settings})\n"
    remark = "  # from 1; data.rows says which row of the table each belongs to\n"
    if seed is None:
        return (
            "import json\nfrom pathlib import Path\n\nfrom scipy.spatial.distance import cdist\n\n"
            f"from explorer_core import load\n\n{loading}"
            f'sites = json.loads(Path({MODEL!r}).read_text())["sites"]\n'
            f'clusters = cdist(data.X, sites, "sqeuclidean").argmin(axis=1) + 1{remark}'
        )
    problem = f"k={result.k}, objective={result.objective!r}, on_rows={result.on_rows}, seed={seed}"
    return (
        f"from explorer_core import cluster, load\n\n{loading}"
        f"result = cluster(data.X, {problem})\nclusters = result.labels + 1{remark}"
    )


def command_line(dataset: Dataset, result: Clustering, file: str, seed: int | None) -> str:
    """For a POSIX shell. `seed` is as for `python_snippet`."""
    path = f"./{file}" if file.startswith("-") else file
    output = ["--labels", f"new-{LABELS}" if file.lower() == LABELS else LABELS]
    if seed is None:
        return shlex.join(["cluster-explorer", "assign", MODEL, path, *output])
    words = ["cluster-explorer", "fit", path, "-k", str(result.k)]
    settings = {"objective": result.objective, "on_rows": result.on_rows, **_settings(dataset), "seed": seed}
    for key, value in settings.items():
        words += _option(key, value)
    return shlex.join([*words, *output])


def _settings(dataset: Dataset) -> dict[str, Any]:
    """The arguments of `load` that are not its defaults. The columns and the scaling are spelled out even so."""
    table, choices, columns = dataset.table, dataset.choices, dataset.transform.columns
    many = len(columns) > _LISTED and table.origin and columns == default_columns(table)
    settings: dict[str, Any] = {"columns": [] if many else list(columns), "scale": dataset.scale}
    settings |= {"log": list(choices.log), "categories": list(choices.categories)}
    settings["missing_codes"] = [int(code) if code.is_integer() else code for code in dataset.transform.missing_codes]
    settings = {key: value for key, value in settings.items() if value}
    if choices.missing != "drop":
        settings["missing"] = choices.missing
    asked = asdict(table.origin.asked) if table.origin else {}
    settings |= {key: value for key, value in asked.items() if value != getattr(Reading, key)}
    if "separator" in settings:
        names = {character: name for name, character in SEPARATORS.items()}
        settings["separator"] = names.get(settings["separator"], settings["separator"])
    return settings


def _option(key: str, value: Any) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, list):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        value = line.getvalue()
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
