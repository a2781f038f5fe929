"""A saved model: versioned JSON with the preparation, the sites and their names. See docs/methods/formats.md."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np

from explorer_core import limits, phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.transform import MAX_CODES, Feature, Transform, levels_of
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import cluster_names
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.embeddings.shape import Shape
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.problem import Problem
from explorer_core.readers.decoding import is_garbled
from explorer_core.readers.table import ReadOptions, Table

FORMAT, VERSION = "cluster-explorer model", 3
MAX_MODEL_BYTES = 2**27
_MOST_NUMBERS = 5_000_000  # short numbers take many times their size in memory, so commas are counted first
_LARGEST = 10 * limits.MAX_MAGNITUDE  # a spread may be the distance between two of the largest numbers
_TRACE = 1e-13  # of the mean weight, which a row of weight 0 is given so that it too prefers a near site
_ON_ROW = 1e-20  # a squared distance that is only rounding, as between a lone row and its mean
_NEAR = "near "  # how PlaceDisplay begins the name of a site that stands at no place
_MEASURED = {
    "cosine": " by cosine distance",
    "haversine": " by great circle",
    "precomputed": " by a table of its distances",
}

_Number = Annotated[float, msgspec.Meta(ge=-_LARGEST, le=_LARGEST)]
_Codes = Annotated[tuple[_Number, ...], msgspec.Meta(max_length=MAX_CODES)]
_Part = TypeVar("_Part")


class NumberFormat(msgspec.Struct, frozen=True, omit_defaults=True):
    """The decimal mark that was in effect in a file, and the columns that had the other one."""

    decimal: Literal[".", ","]
    other_decimal: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table) -> "NumberFormat | None":
        used = table.origin.used if table.origin else ReadOptions()
        return None if used.decimal is None else cls("," if used.decimal == "," else ".", used.other_decimal)


class TableLayout(msgspec.Struct, frozen=True):
    """How the table of distances was joined to the rows."""

    key: str
    columns: tuple[str, ...] = ()


class Borders(msgspec.Struct, frozen=True):
    """Where limits on size left the borders: a row goes where weight × r^power + demand × offset is least.

    The two columns are named only if they differ, as otherwise they cancel.
    """

    power: Annotated[float, msgspec.Meta(gt=0, le=10)]
    offsets: tuple[float, ...]
    weight: str | None = None
    demand: str | None = None

    @classmethod
    def of(cls, dataset: Dataset, result: Clustering) -> "Borders | None":
        if result.solution.offsets is None:
            return None
        preparation = dataset.preparation
        columns = (
            (None, None)
            if preparation.demand in (None, preparation.weight)
            else (preparation.weight, preparation.demand)
        )
        return cls(result.problem.objective.power, tuple(result.solution.offsets.tolist()), *columns)

    def labels(self, problem: Problem, sites: Array, weights: Array, demand: Array) -> Ints:
        """Return the side of the borders on which each of the problem's rows lies, (n,)."""
        demand_per_weight = demand / np.maximum(weights, _TRACE * weights.mean())
        labels = np.zeros(len(weights), dtype=np.intp)
        least = np.full(len(weights), np.inf)
        for j, (site, offset) in enumerate(zip(sites, self.offsets, strict=True)):
            costs = problem.squared_to(site) ** (self.power / 2) + demand_per_weight * offset
            labels[costs < least] = j
            least = np.minimum(least, costs)
        return labels


class HeldRows(msgspec.Struct, frozen=True):
    """By shape: scaled `rows` (m, d), their `coordinates` (m, k) in the embedding, and the `sites` (k, k) there."""

    rows: Annotated[list[list[_Number]], msgspec.Meta(min_length=1)]
    coordinates: list[list[_Number]]
    sites: list[list[_Number]]

    @classmethod
    def of(cls, result: Clustering) -> "HeldRows | None":
        shape = result.problem.embedding
        if not isinstance(shape, Shape):
            return None
        return cls(shape.held.tolist(), shape.coordinates.tolist(), result.solution.sites.tolist())

    def fits(self, k: int, d: int) -> bool:
        return (
            (len(self.coordinates), len(self.sites)) == (len(self.rows), k)
            and all(len(row) == d for row in self.rows)
            and all(len(point) == k for point in (*self.coordinates, *self.sites))
        )


class _Heading(msgspec.Struct):
    """What is read first, as a later version may have changed all the rest."""

    format: str = ""
    version: int = 0


class _SavedFeature(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    column: str
    level: str | None = None
    order: tuple[str, ...] = ()
    codes: _Codes = ()
    fill: _Number | None = None
    log: Literal["log", "log1p"] | None = None
    centre: _Number
    spread: Annotated[float, msgspec.Meta(gt=0, le=_LARGEST)]


class _SavedModel(msgspec.Struct):
    """The entries that labelling needs. One that a version adds has a default, so that earlier files still open."""

    reading: ReadOptions
    missing_codes: _Codes
    names: tuple[str, ...]
    features: list[_SavedFeature]
    sites: Annotated[list[list[_Number]], msgspec.Meta(min_length=1)]
    number_format: NumberFormat | None = None
    pivot: tuple[str, ...] = ()
    distance: Literal["euclidean", "cosine", "haversine", "precomputed", "shape"] = "euclidean"
    site_names: tuple[str, ...] = ()
    table: TableLayout | None = None
    limits: Borders | None = None
    held: HeldRows | None = None


@dataclass(frozen=True, eq=False)
class Model:
    """`sites` (k, d) are in the scaled space. `reading` holds the settings that the original file was given.

    With a `table` of distances there are no features, and the sites are known by their `site_names`.
    """

    transform: Transform
    sites: Array
    names: tuple[str, ...]
    reading: ReadOptions
    number_format: NumberFormat | None = None
    pivot: tuple[str, ...] = ()
    distance: str = "euclidean"
    site_names: tuple[str, ...] = ()
    table: TableLayout | None = None
    limits: Borders | None = None
    held: HeldRows | None = None

    @property
    def rule(self) -> str:
        """How new rows are labelled, in the user's words."""
        if self.held:
            rows = phrases.count(len(self.held.rows), "row")
            unlimited = " The limits on size are not imposed again." if self.limits else ""
            return f"The model holds {rows} of the data, and each new row goes with the nearest of them.{unlimited}"
        by = _MEASURED.get(self.distance, "")
        if self.limits is None:
            return f"Each new row goes to its nearest site{by}."
        return (
            f"Each new row goes to its nearest site{by}, with the borders where the limits on size moved them. "
            "The limits are not imposed again, and a row on a border may change sides."
        )

    @classmethod
    def of(cls, dataset: Dataset, result: Clustering, names: Sequence[str] | None = None) -> "Model":
        origin = dataset.table.origin
        reading = origin.asked if origin else ReadOptions()
        number_format = NumberFormat.of(dataset.table)
        places = PlaceDisplay(dataset)
        table = TableLayout(dataset.key_column, dataset.distance_columns) if dataset.key_column else None
        return cls(
            Transform(()) if table else dataset.transform,
            result.sites,
            cluster_names(result.k, names),
            reading,
            number_format,
            dataset.preparation.pivot,
            dataset.distance,
            tuple(places.site_names(result)) if places.names_sites else (),
            table,
            Borders.of(dataset, result),
            HeldRows.of(result),
        )


def model_json(dataset: Dataset, result: Clustering, names: Sequence[str] | None = None) -> bytes:
    """The file. Of the rows it holds only what `model_notes` says."""
    model = _without_landmarks(Model.of(dataset, result, names), dataset)
    features = msgspec.convert(model.transform.features, list[_SavedFeature], from_attributes=True)
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "objective": result.objective,
        "on_rows": result.on_rows,
        "scale": dataset.scale,
        "column_weights": dict(dataset.preparation.column_weights),
        "describe_only": dataset.preparation.describe_only,
        "left_out": tuple(row + 1 for row in dataset.preparation.leave_out),
        "weight": dataset.preparation.weight,
        "rule": model.rule,
        "distance": model.distance,
        "table": msgspec.to_builtins(model.table),
        "limits": msgspec.to_builtins(model.limits),
        "reading": model.reading.given,
        "number_format": msgspec.to_builtins(model.number_format),
        "pivot": model.pivot,
        "missing_codes": model.transform.missing_codes,
        "names": model.names,
        "site_names": model.site_names,
        "features": msgspec.to_builtins(features),
        "sites": model.sites.tolist(),
        "held": msgspec.to_builtins(model.held),
    }
    entries = [f"  {json.dumps(key)}: {_one_a_line(value)}" for key, value in saved.items()]
    content = ("{\n" + ",\n".join(entries) + "\n}\n").encode()
    _check_size(content)  # a model that could not be opened again is not written
    return content


def model_notes(dataset: Dataset, result: Clustering) -> list[str]:
    """Say what the model's file holds of single rows, and how many of the rows it would label otherwise."""
    notes = []
    if isinstance(shape := result.problem.embedding, Shape):
        rows = phrases.count(len(shape.held), "row")
        notes.append(f"By shape, the model holds the values of {rows}. Share it only as you would the data.")
    elif dataset.distances is not None:
        notes.append("The model holds the names of its sites.")
    elif on_rows := np.count_nonzero(nearest(result.sites, dataset.drawn)[1] <= _ON_ROW):
        sites = phrases.count(int(on_rows), "site stands on a row", "sites stand on rows")
        what = "name and place" if PlaceDisplay(dataset).names_sites else "values"
        notes.append(f"{sites} of your table, so the model holds the {what} of each.")
    if rare := _columns_with_lone_values(dataset):
        notes.append(f"The model lists every value of {phrases.listed(rare)}, and some belong to a single row.")
    if borders := Borders.of(dataset, result):
        problem = result.problem
        weights = problem.weights if borders.weight else np.ones(len(problem.X))
        demand = problem.limits.demand if problem.limits and borders.demand else weights
        labels = borders.labels(problem, result.solution.sites, weights, demand)
        if moved := np.count_nonzero(labels != result.labels):
            rows = phrases.count(int(moved), "row")
            notes.append(f"The model does not impose the limits on size, and gives {rows} of yours another cluster.")
    return notes


def _columns_with_lone_values(dataset: Dataset) -> list[str]:
    """The clustered categories in which a value, like an ID, stands for one row."""
    columns = [name for name, feature in dataset.features.items() if not feature.is_number]
    cells = {name: levels_of(dataset.table, name)[dataset.rows] for name in columns}
    return [name for name in columns if 1 in Counter(cells[name][cells[name] != ""]).values()]


def _without_landmarks(model: Model, dataset: Dataset) -> Model:
    """Replace each name such as "near Smith", which is a row's and not a site's, by a number."""
    if not any(name.startswith(_NEAR) for name in (*model.names, *model.site_names)):
        return model
    landmarks = {_NEAR + name for name in dataset.names_of_rows(np.arange(dataset.table.n_rows))}

    def numbered(names: tuple[str, ...], noun: str) -> tuple[str, ...]:
        # A long name is cut short where it is shown, and may have been kept so.
        stems = [name.removesuffix("…") if name.startswith(_NEAR) and name.endswith("…") else None for name in names]
        hidden = [
            name in landmarks or bool(stem and any(landmark.startswith(stem) for landmark in landmarks))
            for name, stem in zip(names, stems, strict=True)
        ]
        return tuple(f"{noun} {j + 1}" if hidden[j] else name for j, name in enumerate(names))

    return replace(model, names=numbered(model.names, "Cluster"), site_names=numbered(model.site_names, "Site"))


def read_model(content: bytes) -> Model:
    _check_size(content)
    heading = _decoded(content, _Heading)
    if heading.format != FORMAT:
        raise InputError("The model is JSON, but not a model that Cluster Explorer saved.")
    if heading.version < 1:
        raise _damaged("version")
    if heading.version > VERSION:
        raise InputError("The model was saved by a later release of Cluster Explorer: upgrade to open it.")
    saved = _decoded(content, _SavedModel)
    if len(saved.sites) > limits.MAX_K or len(saved.features) > limits.MAX_COLUMNS:
        raise InputError(f"The model has more than {limits.MAX_K:,} sites or {limits.MAX_COLUMNS:,} columns.")
    _check_parts(saved)
    features = tuple(Feature(**msgspec.structs.asdict(feature)) for feature in saved.features)
    return Model(
        Transform(features, saved.missing_codes),
        np.array(saved.sites),
        saved.names,
        saved.reading if heading.version > 2 else _as_version_2_read(saved.reading, features),
        saved.number_format,
        saved.pivot,
        saved.distance,
        saved.site_names,
        saved.table,
        saved.limits,
        saved.held,
    )


def _as_version_2_read(reading: ReadOptions, features: tuple[Feature, ...]) -> ReadOptions:
    """Spell out how earlier releases read a file, since the model's numbers and names came of that."""
    words = " ".join(word for feature in features for word in (feature.name, *feature.order))
    encoding = reading.encoding or ("cp1252" if is_garbled(words) else None)
    return replace(reading, percent="points", keep_short=True, encoding=encoding)


def _check_parts(saved: _SavedModel) -> None:
    k = len(saved.sites)
    d = len(saved.features)
    on_table = saved.distance == "precomputed"
    are_whole = {
        "features": {"precomputed": d == 0, "haversine": d == 2}.get(saved.distance, d > 0),
        "sites": all(len(site) == (1 if on_table else d) for site in saved.sites),
        "names": len(saved.names) == k,
        "site_names": len(saved.site_names) == k or not (saved.site_names or on_table),
        "table": on_table == (saved.table is not None),
        "limits": saved.limits is None or len(saved.limits.offsets) == k,
        "held": saved.held.fits(k, d) if saved.held else saved.distance != "shape",
    }
    for entry, is_whole in are_whole.items():
        if not is_whole:
            raise _damaged(entry)


def _decoded(content: bytes, part: type[_Part]) -> _Part:
    try:
        return msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8), type=part)
    except msgspec.ValidationError as error:
        if entry := re.search(r"at `\$\.(\w+)", str(error)) or re.search(r"field `(\w+)`", str(error)):
            raise _damaged(entry[1]) from None
        raise InputError("The model is JSON, but not a model that Cluster Explorer saved.") from None
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise InputError("The model is not a saved model: it is not JSON, or it is cut off.") from None


def _damaged(entry: str) -> InputError:
    return InputError(f"The model is damaged: its entry “{entry}” is missing or wrong.")


def _check_size(content: bytes) -> None:
    if len(content) > MAX_MODEL_BYTES or sum(map(content.count, (b",", b"[", b"{"))) > _MOST_NUMBERS:
        raise InputError(f"The model is past the limit of {MAX_MODEL_BYTES >> 20} MB and {_MOST_NUMBERS:,} numbers.")


def _one_a_line(value: Any) -> str:
    if not isinstance(value, list):
        return json.dumps(value)
    return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"
