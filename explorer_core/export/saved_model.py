"""A saved model: versioned JSON with the preparation, the sites and their names. docs/files.md has the format."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.data.transform import LOGS, MAX_CODES, Feature, Transform
from explorer_core.errors import InputError
from explorer_core.export.labels import cluster_names
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import Reading

FORMAT, VERSION = "cluster-explorer model", 1
MAX_MODEL_BYTES = 2**27
_MOST_NUMBERS = 5_000_000  # JSON's "[],[]," takes twenty times its size in memory, so commas are counted first
_READING_TYPES = {"sheet": str, "encoding": str, "separator": str, "decimal": str, "header": int, "keep_totals": bool}


@dataclass(frozen=True, eq=False)
class Model:
    """`sites` (k, d) are in the scaled space. `reading` holds the settings that the original file was given."""

    transform: Transform
    sites: Array
    names: tuple[str, ...]
    reading: Reading

    @classmethod
    def of(cls, dataset: Dataset, result: Clustering, names: Sequence[str] | None = None) -> "Model":
        origin = dataset.table.origin
        reading = origin.asked if origin else Reading()
        return cls(dataset.transform, result.sites, cluster_names(result.k, names), reading)


def model_json(dataset: Dataset, result: Clustering, names: Sequence[str] | None = None) -> bytes:
    model = Model.of(dataset, result, names)
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "objective": result.objective,
        "on_rows": result.on_rows,
        "scale": dataset.scale,
        "reading": _given(model.reading),
        "missing_codes": model.transform.missing_codes,
        "names": model.names,
        "features": [_given(feature) for feature in model.transform.features],
        "sites": model.sites.tolist(),
    }
    entries = [f"  {json.dumps(key)}: {_one_a_line(value)}" for key, value in saved.items()]
    content = ("{\n" + ",\n".join(entries) + "\n}\n").encode()
    _check_size(content)  # a model that could not be opened again is not written
    return content


def read_model(content: bytes) -> Model:
    _check_size(content)
    try:
        saved = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError("The model is not a saved model: it is not JSON, or it is cut off.") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError("The model is JSON, but not a model that Cluster Explorer saved.")
    _require(type(saved.get("version")) is int and saved["version"] >= 1, "version")
    if saved["version"] > VERSION:
        raise InputError("The model was saved by a later release of Cluster Explorer: upgrade to open it.")
    features, sites, names = (_filled_list(saved.get(key), key) for key in ("features", "sites", "names"))
    if len(sites) > limits.MAX_K or len(features) > limits.MAX_COLUMNS:
        raise InputError(f"The model has more than {limits.MAX_K:,} sites or {limits.MAX_COLUMNS:,} columns.")
    rows = (_filled_list(site, "sites") for site in sites)
    _require(all(len(row) == len(features) and all(map(_is_number, row)) for row in rows), "sites")
    _require(len(names) == len(sites) and all(map(_is_text, names)), "names")
    codes: Any = saved.get("missing_codes")
    _require(isinstance(codes, list) and len(codes) <= MAX_CODES and all(map(_is_number, codes)), "missing_codes")
    preparation = Transform(tuple(map(_feature, features)), tuple(map(float, codes)))
    return Model(preparation, np.array(sites, dtype=float), tuple(names), _reading(saved.get("reading")))


def _check_size(content: bytes) -> None:
    if len(content) > MAX_MODEL_BYTES or sum(map(content.count, (b",", b"[", b"{"))) > _MOST_NUMBERS:
        raise InputError(f"The model is past the limit of {MAX_MODEL_BYTES >> 20} MB and {_MOST_NUMBERS:,} numbers.")


def _given(record: Any) -> dict[str, Any]:
    return {key: value for key, value in asdict(record).items() if value is not None and value is not False}


def _one_a_line(value: Any) -> str:
    if not isinstance(value, list):
        return json.dumps(value)
    return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"


def _feature(saved: Any) -> Feature:
    known = {field.name for field in fields(Feature)}
    _require(isinstance(saved, dict) and {"column", "centre", "spread"} <= saved.keys() <= known, "features")
    feature = Feature(**saved)
    _require(
        _is_text(feature.column)
        and (feature.level is None or _is_text(feature.level))
        and (feature.fill is None or _is_number(feature.fill))
        and feature.log in (None, *LOGS)
        and _is_number(feature.centre)
        and _is_number(feature.spread)
        and feature.spread > 0,
        "features",
    )
    fill = None if feature.fill is None else float(feature.fill)
    return Feature(feature.column, feature.level, fill, feature.log, float(feature.centre), float(feature.spread))


def _reading(saved: Any) -> Reading:
    _require(isinstance(saved, dict) and all(type(v) is _READING_TYPES.get(key) for key, v in saved.items()), "reading")
    return Reading(**saved)


def _filled_list(value: Any, key: str) -> list[Any]:
    _require(isinstance(value, list) and len(value) > 0, key)
    return value


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= 10 * limits.MAX_MAGNITUDE


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and value == value.encode(errors="replace").decode()


def _require(holds: bool, key: str) -> None:
    if not holds:
        raise InputError(f"The model is damaged: its entry “{key}” is missing or wrong.")
