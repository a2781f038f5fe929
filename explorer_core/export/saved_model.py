"""A saved model: versioned JSON with the preparation, the sites and their names. See docs/methods/formats.md."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np

from explorer_core import limits, phrases
from explorer_core.analysis.change.baseline import Baseline
from explorer_core.analysis.change.snapshot import Snapshot
from explorer_core.data.dataset import Dataset
from explorer_core.data.derived_tables import derivation
from explorer_core.data.kinds import KINDS
from explorer_core.data.place_display import NEARBY, PlaceDisplay
from explorer_core.data.texts.sentence_model import SentenceModel
from explorer_core.data.texts.text_transform import TextTransform
from explorer_core.data.texts.word_parts import WordParts
from explorer_core.data.transform import MAX_CODES, Feature, Transform, levels_of
from explorer_core.data.user_words import Words
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import cluster_names
from explorer_core.options import options_of
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.embeddings.shape import Shape
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.metrics import METRICS, Metric
from explorer_core.problem.objectives import MEANS
from explorer_core.problem.predictor import Predictor
from explorer_core.readers.decoding import is_garbled
from explorer_core.readers.table import ReadOptions, Table, unique_names
from explorer_core.spec import Preparation, ProblemOptions, SecondTable, Spec

FORMAT, VERSION = "cluster-explorer model", 3
MAX_MODEL_BYTES = 2**27
_MOST_NUMBERS = 5_000_000  # short numbers take many times their size in memory, so commas are counted first
_LARGEST = 10 * limits.MAX_MAGNITUDE  # a spread may be the distance between two of the largest numbers
_ON_ROW = 1e-20  # a squared distance that is only rounding, as between a lone row and its mean

_Number = Annotated[float, msgspec.Meta(ge=-_LARGEST, le=_LARGEST)]
_Codes = Annotated[tuple[_Number, ...], msgspec.Meta(max_length=MAX_CODES)]
_Part = TypeVar("_Part")
_OPTIONS = options_of(Preparation, ProblemOptions)


class NumberFormat(msgspec.Struct, frozen=True, omit_defaults=True):
    """The decimal mark that was in effect in a file, and the columns that had the other one."""

    decimal: Literal[".", ","]
    other_decimal: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table) -> "NumberFormat | None":
        used = table.origin.used if table.origin else ReadOptions()
        return None if used.decimal is None else cls("," if used.decimal == "," else ".", used.other_decimal)


class TableLayout(msgspec.Struct, frozen=True):
    """How a table of distances was joined to the rows: by their column `key`, and its `columns` if it was long."""

    key: str
    columns: tuple[str, ...] = ()


class Borders(msgspec.Struct, frozen=True):
    """Where limits on size left the borders: a row goes where weight × r^power + demand × offset is least.

    The columns of `weight` and `demand` are named only if they differ, as otherwise they cancel.
    """

    power: Annotated[float, msgspec.Meta(gt=0, le=10)]
    offsets: tuple[float, ...]
    weight: str | None = None
    demand: str | None = None

    @classmethod
    def of(cls, dataset: Dataset, result: Clustering) -> "Borders | None":
        if result.solution.offsets is None:
            return None
        weight, demand = dataset.preparation.weight, dataset.preparation.demand
        columns = () if demand in (None, weight) else (weight, demand)
        offsets = result.solution.offsets / result.problem.distance_cost  # for the file's own weights
        return cls(result.problem.objective.power, tuple(offsets.tolist()), *columns)


class HeldRows(msgspec.Struct, frozen=True):
    """By connection: scaled `rows` (m, d), their `coordinates` (m, k) in the embedding, and the `sites` there."""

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


class Settings(msgspec.Struct, frozen=True):
    """The `options` that a model was made with, as Python's users write them, so that its problem can be posed again.

    `tables` names the options that gave second tables, which a model does not hold.
    """

    options: dict[str, Any]
    tables: tuple[str, ...] = ()
    any_k: bool = False

    @classmethod
    def of(cls, preparation: Preparation, problem: ProblemOptions) -> "Settings":
        parts = replace(preparation, leave_out=()), problem
        values = {name: getattr(part, name) for part in parts for name in options_of(part)}
        given = [each for name, each in _OPTIONS.items() if values[name] != each.default]
        tables = tuple(each.name for each in given if isinstance(each.type, SecondTable))
        options = {each.name: each.type.plain(values[each.name]) for each in given if each.name not in tables}
        return cls(options, tables, problem.any_k)

    @property
    def spec(self) -> Spec:
        """The options as a Spec that has no source of data yet."""
        changes = {name: _OPTIONS[name].stored(value) for name, value in self.options.items()}
        return Spec(preparation=Preparation()).changed(**changes, any_k=self.any_k)


class _Heading(msgspec.Struct):
    """The entries that are read first, as a later version may have changed all the rest."""

    format: str = ""
    version: int = 0


class _SavedFeature(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    column: str
    level: str | None = None
    order: tuple[str, ...] = ()
    codes: _Codes = ()
    separator: Literal["", ";", "|", ","] = ""
    fill: _Number | None = None
    log: Literal["log", "log1p"] | None = None
    centre: _Number
    spread: Annotated[float, msgspec.Meta(gt=0, le=_LARGEST)]


@dataclass(frozen=True, eq=False)
class Model:
    """All that it takes to label new rows, as the file holds it. An entry that a version adds needs a default.

    `sites` (k, d) are in the scaled space. `reading` holds the options that the original file was read with.
    With a `table` of distances there are no features, and the sites are known by their `site_names`.
    `derivation` has the options by which a kind made the clustered table, as Python's users write them.
    Versions 1 and 2 have no `baseline` and no `settings`, of which they give only the entries from `objective` on.
    """

    reading: ReadOptions
    missing_codes: _Codes
    names: tuple[str, ...]
    features: list[_SavedFeature]
    sites: Annotated[list[list[_Number]], msgspec.Meta(min_length=1)]
    number_format: NumberFormat | None = None
    pivot: tuple[str, ...] = ()
    distance: str = Metric.name
    site_names: tuple[str, ...] = ()
    table: TableLayout | None = None
    limits: Borders | None = None
    held: HeldRows | None = None
    version: int = VERSION
    word_parts: WordParts | None = field(default=None, kw_only=True)
    sentence_model: SentenceModel | None = field(default=None, kw_only=True)
    # A row farther than this from every site is an outlier.
    outlier_distance: Annotated[float, msgspec.Meta(ge=0, le=_LARGEST)] | None = field(default=None, kw_only=True)
    where: tuple[str, ...] = field(default=(), kw_only=True)  # the rules that chose its rows, and do not bind new ones
    places_partial_rows: bool = False  # as `missing="nearest"` does
    derivation: dict[str, Any] = field(default_factory=dict)
    suggested_names: tuple[str, ...] = field(default=(), kw_only=True)  # for a story of clusters that have no names
    sites_are: str = ""  # the user's word for them
    words: Words | None = None  # those for the rows, the columns, the total and the outcome
    radius: Annotated[float, msgspec.Meta(gt=0, le=_LARGEST)] | None = None  # within which a new row is covered
    baseline: Baseline | None = None
    settings: Settings | None = None
    objective: str = MEANS.name
    on_rows: bool = False
    scale: str = "none"
    column_weights: dict[str, Annotated[float, msgspec.Meta(gt=0)]] = field(default_factory=dict)
    weight: str | None = None

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        result: Clustering,
        names: Sequence[str] | None = None,
        *,
        suggested_names: Sequence[str] = (),
        sites_are: str = "",
        options: ProblemOptions | None = None,
    ) -> "Model":
        """Return the model of a dataset's clustering, whose clusters have these names or else numbers.

        `options` stated the problem.
        """
        origin = dataset.table.origin
        places = PlaceDisplay(dataset)
        table = TableLayout(dataset.key_column, dataset.distance_columns) if dataset.key_column else None
        transform = Transform(()) if table else dataset.transform
        encoder = transform.encoder if isinstance(transform, TextTransform) else None
        return cls(
            origin.asked if origin else ReadOptions(),
            transform.missing_codes,
            cluster_names(result.k, names),
            msgspec.convert(transform.features, list[_SavedFeature], from_attributes=True),
            result.sites.tolist(),
            NumberFormat.of(dataset.table),
            dataset.preparation.pivot,
            dataset.distance,
            tuple(places.site_names(result)) if places.names_sites else (),
            table,
            Borders.of(dataset, result),
            HeldRows.of(result),
            word_parts=encoder if isinstance(encoder, WordParts) else None,
            sentence_model=encoder if isinstance(encoder, SentenceModel) else None,
            outlier_distance=result.outlier_distance,
            where=dataset.preparation.where,
            places_partial_rows=dataset.preparation.missing == "nearest" and dataset.metric.is_plain,
            derivation={
                name: _OPTIONS[name].type.plain(value) for name, value in derivation(dataset.preparation).items()
            },
            suggested_names=tuple(suggested_names),
            sites_are=sites_are,
            words=_words(dataset),
            radius=result.problem.radius,
            baseline=_baseline(dataset, result),
            settings=Settings.of(dataset.preparation, options) if options else None,
            objective=result.objective,
            on_rows=result.on_rows,
            scale=dataset.scale,
            column_weights=dict(dataset.preparation.column_weights),
            weight=dataset.preparation.weight,
        )

    @cached_property
    def preparation(self) -> Preparation:
        """The options that derive the table to label from a new file."""
        return Preparation(**{name: _OPTIONS[name].stored(value) for name, value in self.derivation.items()})

    @cached_property
    def transform(self) -> Transform:
        if encoder := self.word_parts or self.sentence_model:
            return TextTransform.of(self.features[0].column, encoder)
        return Transform(tuple(Feature(**msgspec.structs.asdict(each)) for each in self.features), self.missing_codes)

    @cached_property
    def predictor(self) -> Predictor:
        """The rule for scaled rows, or with a table of distances for rows that have a column for each site."""
        sites = np.array([[j] for j in range(len(self.sites))] if self.table else self.sites)
        rule = Predictor(sites, METRICS[self.distance], MEANS)
        if borders := self.limits:
            rule = replace(rule, objective=replace(MEANS, power=borders.power), offsets=np.array(borders.offsets))
        if held := self.held:
            rows = np.array(held.rows)
            rule = replace(rule, sites=np.array(held.sites), shape=Shape(rows, rows, np.array(held.coordinates), 0, 1))
        return rule

    @property
    def rule(self) -> str:
        """A sentence for the user on how new rows are labelled."""
        aside = " A row farther from every site than any that was kept is set aside as an outlier."
        return self._nearest_rule + aside * (self.outlier_distance is not None)

    @property
    def where_note(self) -> str:
        """A sentence on the rules for rows that the model was made with, or ""."""
        return _where_note(self.where) if self.where else ""

    @property
    def _nearest_rule(self) -> str:
        if self.held:
            rows = phrases.count(len(self.held.rows), "row")
            unlimited = " The limits on size are not imposed again." if self.limits else ""
            return f"The model holds {rows} of the data, and each new row goes with the nearest of them.{unlimited}"
        site = phrases.Noun.of(self.sites_are.strip(" /") or "site").one
        nearest_site = f"Each new row goes to its nearest {site}, measured {METRICS[self.distance].measured}"
        if self.places_partial_rows:
            nearest_site += " on the columns that it has, if those are at least half"
        if encoder := self.word_parts or self.sentence_model:
            held = "words, and parts of words," if self.word_parts else "no words but its topics' names"
            nearest_site = (
                f"The model holds {held} from the texts that it was made of. "
                f"Each new text goes to its nearest topic, comparing texts by {encoder.method}"
            )
        if self.radius is not None:
            radius = f"{phrases.number(self.radius)} {METRICS[self.distance].unit}".rstrip()
            nearest_site += f", and is covered if that is within {radius}"
        if self.limits is None:
            return f"{nearest_site}."
        return (
            f"{nearest_site}, with the borders where the limits on size moved them. "
            "The limits are not imposed again, and a row on a border may change sides."
        )

    def former_names(self, table: Table, content: bytes) -> dict[str, str]:
        """Map the column names in an older model to those of this table, which was read from `content`.

        Version 1 took the names from one row of a header alone, and numbered the columns in ARFF and below some titles.
        Versions 1 and 2 numbered those below a header of amounts.
        """
        from explorer_core.readers.layout import AMOUNTS_NOTE
        from explorer_core.readers.read import read_table  # slow to import

        needed = set(self.transform.columns)
        if AMOUNTS_NOTE in table.notes:
            pairs = zip(unique_names([""] * len(table.columns)), table.columns, strict=True)
            return {old: new for old, new in pairs if old in needed}
        if self.version > 1 or needed <= set(table.columns) or table.origin is None or table.lines is None:
            return {}
        used = table.origin.used
        rows = range(used.header, used.header + used.header_rows) if used.header and used.header_rows else ()
        one_row = replace(table.origin.asked, header_rows=1, first_row=used.first_row)
        headers = [read_table(content, table.name, replace(one_row, header=row)).columns for row in rows]
        numbered = [] if used.header == 1 else [unique_names([""] * len(table.columns))]
        fitting = (
            names for names in [*headers, *numbered] if needed <= set(names) and len(names) == len(table.columns)
        )
        pairs = zip(next(fitting, ()), table.columns, strict=False)
        return {old: new for old, new in pairs if old in needed and old not in table.columns}


def model_json(dataset: Dataset, result: Clustering, names: Sequence[str] | None = None, **details: Any) -> bytes:
    """Return the bytes of the file of `Model.of`. Of single rows it holds only what `model_notes` says."""
    model = _without_landmarks(Model.of(dataset, result, names, **details), dataset)
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "describe_only": dataset.preparation.describe_only,
        "left_out": tuple(row + 1 for row in dataset.preparation.leave_out),
        "rule": model.rule,
        **msgspec.to_builtins(model),
        "reading": model.reading.given,
    }
    entries = [f"  {json.dumps(key)}: {_one_a_line(value)}" for key, value in saved.items()]
    content = ("{\n" + ",\n".join(entries) + "\n}\n").encode()
    _check_size(content)  # a model that could not be opened again is not written
    return content


def _where_note(where: Sequence[str]) -> str:
    return f"The model was made from the rows with {phrases.listed(where)}. It labels any other row all the same."


def model_notes(dataset: Dataset, result: Clustering) -> list[str]:
    """Say what the model's file holds of single rows, and how many of the rows it would label otherwise."""
    notes = []
    if isinstance(shape := result.problem.embedding, Shape):
        rows = phrases.count(len(shape.held), "row")
        notes.append(f"By connection, the model holds the values of {rows}. Share it only as you would the data.")
    elif dataset.distances is not None:
        notes.append("The model holds the names of its sites.")
    elif on_rows := np.count_nonzero(nearest(result.sites, dataset.drawn)[1] <= _ON_ROW):
        sites = phrases.count(int(on_rows), "site stands on a row", "sites stand on rows")
        what = "name and place" if PlaceDisplay(dataset).names_sites else "values"
        notes.append(f"{sites} of your table, so the model holds the {what} of each.")
    if dataset.preparation.missing == "nearest" and dataset.filled is not None and len(dataset.filled):
        fate = "places a row with gaps by the values it has" if dataset.metric.is_plain else "skips a row with gaps"
        notes.append(f"The model holds no rows to fill gaps from. It {fate}, so its labels may differ for such rows.")
    if where := dataset.preparation.where:
        notes.append(_where_note(where))
    if (reach := result.outlier_distance) is not None:
        notes.append("The model sets aside any new row that is farther from every site than all that were kept.")
        if nearer := int(np.count_nonzero(result.distances[result.outlier_rows] <= reach)):
            notes.append(f"So it would give a cluster to {phrases.count(nearer, 'row')} of those set aside here.")
    if dataset.preparation.per:
        notes.append("Frequency and spend grow with a log's period, so give the model logs about as long as this one.")
    if dataset.preparation.text:
        words = "its topics' names" if dataset.preparation.text_model else "every part of a word that two of them share"
        notes.append(f"The model holds words from your texts: {words}. Share it only as you would those.")
    if rare := _columns_with_lone_values(dataset):
        notes.append(f"The model lists every value of {phrases.listed(rare)}, and some belong to a single row.")
    if borders := Borders.of(dataset, result):
        problem = result.problem
        weights = problem.weights if borders.weight else None
        demand = problem.limits.demand if problem.limits and borders.demand else None
        labels = Predictor.of(result).assign(problem, weights, demand).labels
        if moved := np.count_nonzero(labels != result.labels):
            rows = phrases.count(int(moved), "row")
            notes.append(f"The model does not impose the limits on size, and gives {rows} of yours another cluster.")
    return notes


def _words(dataset: Dataset) -> Words:
    """Return the dataset's words, with titles only for the columns that were renamed or can describe the clusters."""
    kept = {*dict(dataset.given_words.renamed), *(variable.column for variable in dataset.variables)}
    return replace(dataset.words, titles={name: text for name, text in dataset.words.titles.items() if name in kept})


def _baseline(dataset: Dataset, result: Clustering) -> Baseline:
    """Summarise the data. The usual total is the sites' load, or else whatever is named like spending."""
    preparation = dataset.preparation
    amounts = [*dict.fromkeys(filter(None, (preparation.demand, preparation.weight)))]
    is_load = dataset.given_words.total_columns is None and amounts and PlaceDisplay(dataset).names_sites
    total = amounts[:1] if is_load else dataset.words.total
    return Baseline.of(Snapshot.of(dataset, result), result.k, amounts, total)


def _columns_with_lone_values(dataset: Dataset) -> list[str]:
    """List the clustered categories in which a value, like an ID, stands for one row."""
    columns = [name for name, feature in dataset.features.items() if not feature.is_number]
    cells = {name: levels_of(dataset.table, name)[dataset.rows] for name in columns}
    return [name for name in columns if 1 in Counter(cells[name][cells[name] != ""]).values()]


def _without_landmarks(model: Model, dataset: Dataset) -> Model:
    """Replace each name such as "near Smith", which is a row's and not a site's, by a number."""
    if not any(map(NEARBY.match, (*model.names, *model.site_names))):
        return model
    landmarks = set(dataset.names_of_rows(np.arange(dataset.table.n_rows)))

    def is_landmark(name: str) -> bool:
        place, is_nearby = NEARBY.subn("", name)
        is_cut = place.endswith("…")  # as a long name is shown, and may have been kept
        is_whole = place in landmarks or any(
            place[:i] in landmarks for i, c in enumerate(place) if c == ","
        )  # + region
        return bool(is_nearby) and (is_whole or (is_cut and any(n.startswith(place[:-1]) for n in landmarks)))

    def numbered(names: tuple[str, ...], noun: str) -> tuple[str, ...]:
        return tuple(f"{noun} {j}" if is_landmark(name) else name for j, name in enumerate(names, 1))

    return replace(model, names=numbered(model.names, "Cluster"), site_names=numbered(model.site_names, "Site"))


def read_model(content: bytes) -> Model:
    """Return the Model in a file of any version, or raise an InputError that says what is wrong with it."""
    _check_size(content)
    heading = _decoded(content, _Heading)
    if heading.format != FORMAT:
        raise InputError("The model is JSON, but not a model that Cluster Explorer saved.")
    if heading.version < 1:
        raise _damaged("version")
    if heading.version > VERSION:
        raise InputError("The model was saved by a later release of Cluster Explorer: upgrade to open it.")
    model = _decoded(content, Model)
    if len(model.sites) > limits.MAX_K or len(model.features) > limits.MAX_COLUMNS:
        raise InputError(f"The model has more than {limits.MAX_K:,} sites or {limits.MAX_COLUMNS:,} columns.")
    _check_entries(model)
    return model if model.version > 2 else replace(model, reading=_reading_of_version_2(model))


def _reading_of_version_2(model: Model) -> ReadOptions:
    """Return the options that read a file as versions 1 and 2 did, since their numbers and names came of that."""
    words = " ".join(word for feature in model.transform.features for word in (feature.name, *feature.order))
    encoding = model.reading.encoding or ("cp1252" if is_garbled(words) else None)
    as_json = any(name.startswith(("geometry.", "properties.")) for name in model.transform.columns)
    return replace(model.reading, percent="points", keep_short=True, encoding=encoding, plain_places=as_json)


def _check_entries(model: Model) -> None:
    """Refuse a model whose entries do not fit each other."""
    if (metric := METRICS.get(model.distance)) is None:
        raise _damaged("distance")
    k = len(model.sites)
    d = len(model.features)
    on_table = not metric.has_coordinates
    are_whole = {
        "word_parts": not (parts := model.word_parts) or (parts.is_whole() and 0 < parts.dimensions == d),
        "sentence_model": not model.sentence_model or 0 < model.sentence_model.dimensions == d,
        "features": d == 2 if metric.is_curved else (d == 0) == on_table,
        "sites": all(len(site) == metric.site_width(d) for site in model.sites),
        "names": len(model.names) == k,
        "suggested_names": len(model.suggested_names) in (0, k),
        "places_partial_rows": metric.is_plain or not model.places_partial_rows,
        "derivation": model.derivation.keys() <= {name for kind in KINDS.values() for name in kind.derived_from}
        and model.derivation.keys() <= derivation(model.preparation).keys(),
        "site_names": len(model.site_names) == k or not (model.site_names or on_table),
        "table": on_table == (model.table is not None),
        "limits": model.limits is None or len(model.limits.offsets) == k,
        "baseline": model.baseline is None or model.baseline.fits(k),
        "settings": model.settings is None or model.settings.options.keys() <= _OPTIONS.keys(),
        "held": model.held.fits(k, d) if model.held else metric.keeps_columns,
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
