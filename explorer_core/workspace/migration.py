"""Bring a project or kept work of version 1 up to date, as plain JSON.

Version 1 left some decisions to rules that have changed since. Each is written into the settings, where it matters
for the file, so that the work reopens with the same points. A few misreadings cannot be stated as settings. They are
corrected, and the file gets a `notice` that says so.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import msgspec
import numpy as np

from explorer_core.data import column_selection
from explorer_core.data.answer_order import suggested_order
from explorer_core.data.columns import describe, ids_by_spread
from explorer_core.data.dataset import Dataset
from explorer_core.data.distance_tables import coordinates_beside, distance_table, likeliest_routes, read_routes
from explorer_core.data.missing_codes import SURE
from explorer_core.data.name_matching import best_match
from explorer_core.data.pivot import pivoted
from explorer_core.data.prepare import prepare
from explorer_core.data.transform import levels_in
from explorer_core.errors import InputError
from explorer_core.phrases import listed
from explorer_core.readers.file import Blob, File
from explorer_core.readers.json_records import WIDE_NOTE
from explorer_core.readers.layout import AMOUNTS_NOTE
from explorer_core.readers.read import read_table
from explorer_core.readers.table import EncodingNeeded, ReadOptions, Table
from explorer_core.readers.total_rows import SUM_OF_RUN
from explorer_core.readers.tsplib import OnlyDistances
from explorer_core.spec import Preparation, Source
from explorer_core.workspace.documents import objects_with
from explorer_core.workspace.problem_builder import table_of

Json = dict[str, Any]

_NEW_KEYS = {"settings": "spec", "choices": "preparation", "solver": "search", "looks": "view_options"}
_FOLLOW = "The groups were found again, and names follow their rows where they can."
_GARBLED = "This work keeps the Western encoding that it was saved with. If names look garbled, choose another."
_SHORT = "This work keeps lines with too few cells, as when it was saved. “How the file is read” can leave them out."
_EXPLICIT = "This TSPLIB file lists distances, not coordinates. It is read as plain text, as when this work was saved."
_NOT_SITES = "When this work was saved, latitude and longitude were taken for sites. Choose any existing sites again."
_SIGNS = "When this work was saved, coordinates to the south and west lost their sign."
BlobHook = Callable[[type, Any], Any]

_UNREADABLE = (InputError, ValueError, KeyError, TypeError, AttributeError)  # damage, which the decoder reports
_LABEL = re.compile(r"(?P<name>.*) \((?P<numbers>[^()]*)\)|At (?P<place>.*)")


def from_version_1(work: Any, blob_named: BlobHook | None) -> Any:
    """Return a document's `work` as version 2 has it. With no way to its blobs, only make it fit to be listed.

    What is damaged is left for the decoder to report.
    """
    if blob_named:
        _write_out_reading(work, lambda name: blob_named(Blob, name).content)
    _mend_places(work, blob_named)
    if blob_named:
        _write_out_scaling(work, blob_named)
    return _with_new_keys(work)


def _write_out_scaling(work: Any, blob_named: BlobHook) -> None:
    """Replace the scaling "auto", in place, wherever it stood for another scaling than it does today."""
    tables = cache(table_of)
    for settings in objects_with(work, "source"):
        with suppress(*_UNREADABLE):
            if settings["choices"]["scale"] == "auto":
                table = tables(msgspec.convert(settings["source"], Source, dec_hook=blob_named))
                if (
                    _old_scale(table, msgspec.convert(settings["choices"], Preparation, dec_hook=blob_named))
                    == "standard"
                ):
                    settings["choices"]["scale"] = "standard"


def _old_scale(table: Table, preparation: Preparation) -> str:
    """Return the scaling that version 1 applied. Its "auto" standardised, unless answers in words were used."""
    scale = prepare(table, preparation).scale
    return "standard" if (preparation.scale, scale) == ("auto", "balanced") and not preparation.answers else scale


def _write_out_orders(saved: Json, table: Table, preparation: Preparation) -> None:
    """Keep, in place, the encoding of the answers in words that version 1 chose, which knew only English scales."""
    if preparation.pivot or not (preparation.answers or preparation.orders or preparation.scale == "balanced"):
        return
    orders, categories = dict(preparation.orders), list(preparation.categories)
    for feature in column_selection.features(table, preparation, table.is_data):
        name = feature.column
        if not feature.order or orders.get(name) or name in table.value_labels:
            continue
        if not (old := suggested_order(levels_in(table, name), ("en",))):
            categories.append(name)
        elif old != feature.order:
            orders[name] = old
    saved |= {"orders": list(orders.items()), "categories": categories}


def _write_out_ids(saved: Json, table: Table, preparation: Preparation) -> None:
    """Keep, in place, the columns such as "branchnum" that version 1 took for measurements."""
    if preparation.columns is not None or preparation.are_places or saved.get("distances"):
        return
    table = pivoted(table, preparation.pivot)
    if ids := ids_by_spread(table):
        used = [*ids]
        with suppress(InputError):  # they may be the only numbers
            chosen = saved.get("columns") or column_selection.chosen(table, preparation)
            is_measured = any(describe(table)[name].kind in ("number", "scale") for name in chosen)
            used += chosen if is_measured or preparation.answers else ()
        saved["columns"] = [name for name in table.columns if name in used]


def _with_new_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {_NEW_KEYS.get(key, key): _with_new_keys(inner) for key, inner in value.items()}
    return [_with_new_keys(inner) for inner in value] if isinstance(value, list) else value


def _write_out_reading(work: Any, read_blob: Callable[[str], bytes]) -> None:
    """Write into the work, in place, how version 1 read and prepared each file."""

    @cache
    def reread(name: str, blob: str, reading: ReadOptions) -> tuple[Table, Json, str]:
        return _as_before(read_blob(blob), name, reading)

    tables: dict[int, Table] = {}
    for file in objects_with(work, "blob"):
        with suppress(*_UNREADABLE):
            asked = msgspec.convert(file.get("reading", {}), ReadOptions)
            tables[id(file)], written_out, file["notice"] = reread(file["name"], file["blob"], asked)
            file["reading"] = file.get("reading", {}) | written_out
    corrected = set()
    for spec in objects_with(work, "source"):
        with suppress(*_UNREADABLE):
            if _migrate_settings(spec, tables[id(spec["source"]["file"])]):
                corrected.add(id(spec))
        with suppress(*_UNREADABLE):
            if _had_coordinates_as_sites(tables[id(spec["choices"]["distances"])]):
                spec["problem"]["pins"] = []
                spec["source"]["file"]["notice"] = f"{_NOT_SITES} {_FOLLOW}"
                corrected.add(id(spec))
    for workspace in objects_with(work, "looks"):  # sites for other points than today's would be refused
        if id(workspace.get("settings")) in corrected:
            workspace["hand"] = None
        with suppress(*_UNREADABLE):
            workspace["adopted"] = [run for run in workspace["adopted"] if id(run["settings"]) not in corrected]


def _as_before(content: bytes, name: str, asked: ReadOptions) -> tuple[Table, Json, str]:
    """Return the table as version 1 read it, the settings that this takes, and a notice for the user."""
    reading = replace(asked, percent="points", keep_short=True, plain_places=True)
    written_out: Json = {}
    notice = ""
    try:
        table = read_table(content, name, reading)
    except (EncodingNeeded, OnlyDistances) as refusal:
        is_garbled = isinstance(refusal, EncodingNeeded)
        written_out, notice = ({"encoding": "cp1252"}, _GARBLED) if is_garbled else ({"separator": " "}, _EXPLICIT)
        table = read_table(content, name, replace(reading, **written_out))
    assert table.origin
    header = table.origin.used.header or 0
    if AMOUNTS_NOTE in table.notes and not asked.header_rows and asked.first_row != header + 1:
        written_out |= {"header": 0, "first_row": asked.first_row or header}
        table = read_table(content, name, replace(reading, **written_out))
    if SUM_OF_RUN in table.aside.values():
        written_out["keep_totals"] = True
        table = read_table(content, name, replace(reading, **written_out))
    assert table.origin
    if table.origin.used.percent:
        written_out["percent"] = "points"
    if table.origin.has_short_lines:
        written_out["keep_short"] = True
        notice = notice or _SHORT
    if table.origin.used.na == "value":
        written_out["na"] = "missing"
        table = read_table(content, name, replace(asked, **written_out, plain_places=True))
    try:
        today = read_table(content, name, replace(asked, **written_out))
    except InputError:
        return table, written_out | {"plain_places": True}, notice
    if today.values.shape == table.values.shape and ((today.values < 0) & (table.values > 0)).any():
        return today, written_out, _SIGNS  # no plan is kept in the wrong hemisphere
    if today.header != table.header or today.declared != table.declared or today.notes != table.notes:
        written_out["plain_places"] = True
    return table, written_out, notice


def _migrate_settings(spec: Json, table: Table) -> bool:
    """Write out the old preparation for this table. Return whether its points have changed all the same."""
    saved = spec["choices"]
    preparation = msgspec.convert(
        {key: value for key, value in saved.items() if not isinstance(value, dict)}, Preparation
    )
    if table.value_labels or np.isin(table.values, SURE).any():
        saved["keep_codes"] = True
    named = {*(preparation.columns or ()), *preparation.categories, *dict(preparation.orders)} - {
        *preparation.describe_only
    }
    ticks = [name for name, column in describe(table).items() if column.kind == "tick"]
    unused = [table.weight_column] if table.weight_column and not preparation.pivot else []
    if preparation.columns is None and not (preparation.pivot or preparation.are_places or saved.get("distances")):
        unused += [
            name for name in ticks if name not in named and (preparation.answers or preparation.scale == "balanced")
        ]
        if {"date", "minutes"} & {*table.declared.values()}:  # such columns counted as measurements
            plain = {name: role for name, role in table.declared.items() if role not in ("date", "minutes")}
            added = ("latitude", "longitude") if "minutes" in table.declared.values() else ()
            saved["columns"] = [
                name
                for name in column_selection.chosen(replace(table, declared=plain), preparation)
                if name not in added
            ]
    with suppress(InputError):
        _write_out_ids(saved, table, preparation)
    saved["describe_only"] = [*preparation.describe_only, *unused]
    with suppress(InputError):
        _write_out_orders(saved, table, preparation)

    if WIDE_NOTE in table.notes:
        correction = "When this work was saved, the file's rows and columns were read the wrong way round."
        spec["choices"] = {"scale": preparation.scale}
    elif table.origin and table.origin.format == "stata" and _has_shared_labels(table):
        correction = "When this work was saved, the file's value labels were lost and its codes were clustered."
    elif spec["source"]["file"]["notice"] == _SIGNS:
        correction = _SIGNS
    elif used_ticks := [name for name in ticks if name in named]:
        correction = f"When this work was saved, an empty cell in {listed(used_ticks)} was missing. It counts as no."
        with suppress(InputError):  # the column was constant, so it had no say in the scaling
            saved["scale"] = _old_scale(table, replace(preparation, describe_only=(*preparation.describe_only, *ticks)))
    else:
        return False
    try:
        prepare(table, replace(preparation, keep_codes=True))
    except InputError:
        spec["choices"] = {"scale": preparation.scale}
    spec["problem"] = spec.get("problem", {}) | {"pins": []}
    spec["source"]["file"]["notice"] = f"{correction} {_FOLLOW}"
    return True


def _has_shared_labels(table: Table) -> bool:
    """Return whether two codes in a column share a label. Version 1 then dropped all of a Stata file's labels."""
    for name, labels in table.value_labels.items():
        words = [labels[code] for code in np.unique(table.numbers(name)).tolist() if code in labels]
        if len(set(words)) < len(words):
            return True
    return False


def _mend_places(work: Any, blob_named: BlobHook | None) -> None:
    """Bring the work's pins and second tables up to date, in place."""
    for spec in objects_with(work, "source"):
        with suppress(*_UNREADABLE):
            if blob_named and (lost := _migrate(spec, blob_named)):
                notice = f"This work lost the existing site {listed(lost)} when it was saved: choose it again."
                spec["source"]["file"]["notice"] = notice
        with suppress(*_UNREADABLE):
            spec["problem"]["pins"] = [pin for pin in spec["problem"]["pins"] if not isinstance(pin, str)]


def _migrate(spec: Json, blob_named: BlobHook) -> list[str]:
    """Update a saved Spec's pins and second tables in place. Return the labels of pins that have no place."""
    saved = spec["choices"]

    def decoded(value: Json, kind: type) -> Any:
        return msgspec.convert(value, kind, dec_hook=blob_named)

    for role in ("candidates", "fixed"):
        if saved.get(role):
            saved[role]["reading"] |= _as_a_table(decoded(saved[role], File))
    if saved.get("distances") and not (saved.get("key") or saved.get("distance_columns")):
        saved["key"] = _former_key(table_of(decoded(spec["source"], Source)), decoded(saved, Preparation))
    labels = [pin for pin in spec["problem"]["pins"] if isinstance(pin, str)]
    if not (labels or (saved.get("distances") and saved.get("columns"))):
        return []
    table, preparation = table_of(decoded(spec["source"], Source)), decoded(saved, Preparation)
    if preparation.distances and preparation.columns:  # version 1 left out the rows that have no coordinates
        on_map = Preparation(
            preparation.columns, missing_codes=preparation.missing_codes, column_codes=preparation.column_codes
        )
        placed = prepare(table, replace(on_map, pivot=preparation.pivot))
        if len(unplaced := np.setdiff1d(placed.left_out, [*placed.table.aside, *preparation.leave_out])):
            saved["leave_out"] = [*preparation.leave_out, *unplaced.tolist()]
    if not labels:
        return []
    dataset = prepare(table, decoded(saved, Preparation))
    places = {label: _place_of(label, dataset) for label in labels}
    pins = [places[pin] if isinstance(pin, str) else pin for pin in spec["problem"]["pins"]]
    spec["problem"]["pins"] = list(filter(None, pins))
    return [label for label, place in places.items() if place is None]


def _had_coordinates_as_sites(distances: Table) -> bool:
    """Return whether this is a matrix with columns of latitude and longitude, which version 1 took for sites."""
    names = distances.text(distances.columns[0]).tolist()
    return len(set(names)) == len(names) and bool(coordinates_beside(distances, names))


def _former_key(table: Table, preparation: Preparation) -> str | None:
    """Return the column by which version 1 found the rows in a table of distances, if that would not be found today."""
    assert preparation.distances
    table = pivoted(table, preparation.pivot)
    rows = np.setdiff1d(np.flatnonzero(table.is_data), preparation.leave_out)
    arguments = distance_table(preparation.distances), (), table, rows, None
    origins = likeliest_routes(*arguments).origins
    with suppress(InputError):
        if read_routes(*arguments).origins == origins:
            return None
    return best_match(table, rows, origins)[0]


def _as_a_table(file: File) -> Json:
    """Return the settings that read a list of names as any other table, as version 1 did."""
    table = file.read()
    if table.origin is None or not np.isnan(table.values).all():
        return {}
    return {"separator": table.origin.used.separator, "header": table.origin.used.header}


def _place_of(label: str, dataset: Dataset) -> list[float] | None:
    """Return the pin that the list of existing sites showed as "Kassel", "Kassel (51.3, 9.48)" or "At 51.3, 9.48".

    Version 1 could store such a label in the pin's place.
    """
    places = dataset.named_places
    if label in places.names:
        return places.values[places.names.index(label)].tolist()
    found = _LABEL.fullmatch(label)
    with suppress(ValueError):
        if found and dataset.distances is None:
            numbers = [float(text.replace(",", "")) for text in (found["numbers"] or found["place"] or "").split(", ")]
            if found["place"]:
                return numbers if len(numbers) == len(dataset.names) else None
            namesakes = places.values[[name == found["name"] for name in places.names]]
            return namesakes[np.abs(namesakes[:, :2] - numbers).sum(axis=1).argmin()].tolist()
    return None
