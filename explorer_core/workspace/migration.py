"""Bring a project or kept work of version 1 up to date, as plain JSON.

Version 1 left some decisions to rules that have changed since. Each is written into the settings, where it matters
for the file, so that the work reopens with the same points. A few misreadings cannot be stated as settings. They are
corrected, and the file gets a `notice` that says so.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import msgspec
import numpy as np

from explorer_core.data import selection
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Choices
from explorer_core.data.missing_codes import SURE
from explorer_core.data.prepare import prepare
from explorer_core.errors import InputError
from explorer_core.phrases import listed
from explorer_core.readers.json_records import WIDE_NOTE
from explorer_core.readers.read import read_table
from explorer_core.readers.table import EncodingNeeded, Reading, Table
from explorer_core.readers.tsplib import OnlyDistances
from explorer_core.workspace.documents import objects_with

Json = dict[str, Any]

_UNREADABLE = (InputError, ValueError, KeyError, TypeError, AttributeError)  # from a damaged document or file
_FOLLOW = "The groups were found again, and names follow their rows where they can."
_GARBLED = "This work keeps the Western encoding that it was saved with. If names look garbled, choose another."
_SHORT = "This work keeps lines with too few cells, as when it was saved. “How the file is read” can leave them out."
_EXPLICIT = "This TSPLIB file lists distances, not coordinates. It is read as plain text, as when this work was saved."


def from_version_1(work: Any, read_blob: Callable[[str], bytes]) -> None:
    """Change the `work` of a document in place. What is damaged is left for the decoder to report."""

    @cache
    def reread(name: str, blob: str, reading: Reading) -> tuple[Table, Json, str]:
        return _as_before(read_blob(blob), name, reading)

    tables: dict[int, Table] = {}
    for file in objects_with(work, "blob"):
        with suppress(*_UNREADABLE):
            asked = msgspec.convert(file.get("reading", {}), Reading)
            tables[id(file)], written_out, file["notice"] = reread(file["name"], file["blob"], asked)
            file["reading"] = file.get("reading", {}) | written_out
    corrected = set()
    for settings in objects_with(work, "source"):
        with suppress(*_UNREADABLE):
            if _migrate_settings(settings, tables[id(settings["source"]["file"])]):
                corrected.add(id(settings))
    for workspace in objects_with(work, "looks"):  # sites for other points than today's would be refused
        if id(workspace.get("settings")) in corrected:
            workspace["hand"] = None
        with suppress(*_UNREADABLE):
            workspace["adopted"] = [run for run in workspace["adopted"] if id(run["settings"]) not in corrected]


def _as_before(content: bytes, name: str, asked: Reading) -> tuple[Table, Json, str]:
    """Return the table as version 1 read it, the settings that this takes, and a notice for the user."""
    reading = replace(asked, percent="points", keep_short=True)
    written_out: Json = {}
    notice = ""
    try:
        table = read_table(content, name, reading)
    except (EncodingNeeded, OnlyDistances) as refusal:
        is_garbled = isinstance(refusal, EncodingNeeded)
        written_out, notice = ({"encoding": "cp1252"}, _GARBLED) if is_garbled else ({"separator": " "}, _EXPLICIT)
        table = read_table(content, name, replace(reading, **written_out))
    assert table.origin
    if table.origin.used.percent:
        written_out["percent"] = "points"
    if table.origin.has_short_lines:
        written_out["keep_short"] = True
        notice = notice or _SHORT
    if table.origin.used.na == "value":
        written_out["na"] = "missing"
        table = read_table(content, name, replace(asked, **written_out))
    return table, written_out, notice


def _migrate_settings(settings: Json, table: Table) -> bool:
    """Write out the old choices for this table. Return whether its points have changed all the same."""
    saved = settings["choices"]
    choices = msgspec.convert({key: value for key, value in saved.items() if not isinstance(value, dict)}, Choices)
    if table.value_labels or np.isin(table.values, SURE).any():
        saved["keep_codes"] = True
    named = {*(choices.columns or ()), *choices.categories, *dict(choices.orders)} - {*choices.describe_only}
    ticks = [name for name, column in describe(table).items() if column.kind == "tick"]
    unused = [table.weight_column] if table.weight_column and not choices.pivot else []
    if choices.columns is None and not (choices.pivot or choices.are_places or saved.get("distances")):
        unused += [name for name in ticks if name not in named and (choices.answers or choices.scale == "balanced")]
        if {"date", "minutes"} & {*table.declared.values()}:  # such columns counted as measurements
            plain = {name: role for name, role in table.declared.items() if role not in ("date", "minutes")}
            added = ("latitude", "longitude") if "minutes" in table.declared.values() else ()
            saved["columns"] = [
                name for name in selection.chosen(replace(table, declared=plain), choices) if name not in added
            ]
    saved["describe_only"] = [*choices.describe_only, *unused]

    if WIDE_NOTE in table.notes:
        correction = "When this work was saved, the file's rows and columns were read the wrong way round."
        settings["choices"] = {"scale": choices.scale}
    elif table.origin and table.origin.format == "stata" and _has_shared_labels(table):
        correction = "When this work was saved, the file's value labels were lost and its codes were clustered."
    elif used_ticks := [name for name in ticks if name in named]:
        correction = f"When this work was saved, an empty cell in {listed(used_ticks)} was missing. It counts as no."
        with suppress(InputError):  # the column was constant, so it had no say in the scaling
            saved["scale"] = prepare(table, replace(choices, describe_only=(*choices.describe_only, *ticks))).scale
    else:
        return False
    try:
        prepare(table, replace(choices, keep_codes=True))
    except InputError:
        settings["choices"] = {"scale": choices.scale}
    settings["problem"] = settings.get("problem", {}) | {"pins": []}
    settings["source"]["file"]["notice"] = f"{correction} {_FOLLOW}"
    return True


def _has_shared_labels(table: Table) -> bool:
    """Whether two codes that occur in a column have one label, for which all of a Stata file's labels were dropped."""
    for name, labels in table.value_labels.items():
        words = [labels[code] for code in np.unique(table.numbers(name)).tolist() if code in labels]
        if len(set(words)) < len(words):
            return True
    return False
