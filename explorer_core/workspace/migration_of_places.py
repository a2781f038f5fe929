"""Bring the pins and second tables in settings of version 1 up to date, as plain JSON. See migration.py."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from explorer_core.data.dataset import Choices, Dataset
from explorer_core.data.prepare import prepare
from explorer_core.errors import InputError
from explorer_core.phrases import listed
from explorer_core.readers.file import File
from explorer_core.workspace.building import table_of
from explorer_core.workspace.documents import objects_with
from explorer_core.workspace.settings import Source

Json = dict[str, Any]
BlobHook = Callable[[type, Any], Any]

_UNREADABLE = (InputError, ValueError, KeyError, TypeError, AttributeError)  # damage, which the decoder reports
_LABEL = re.compile(r"(?P<name>.*) \((?P<numbers>[^()]*)\)|At (?P<place>.*)")


def places_from_version_1(work: Any, blob_named: BlobHook | None) -> None:
    """Change the `work` of a document in place. With no way to its blobs, only make it fit to be listed."""
    for settings in objects_with(work, "source"):
        with suppress(*_UNREADABLE):
            if blob_named and (lost := _migrate(settings, blob_named)):
                notice = f"This work lost the existing site {listed(lost)} when it was saved: choose it again."
                settings["source"]["file"]["notice"] = notice
        with suppress(*_UNREADABLE):
            settings["problem"]["pins"] = [pin for pin in settings["problem"]["pins"] if not isinstance(pin, str)]


def _migrate(settings: Json, blob_named: BlobHook) -> list[str]:
    """Change these `settings` in place. Return the labels of pins whose places are no longer known."""
    saved = settings["choices"]

    def decoded(value: Json, kind: type) -> Any:
        return msgspec.convert(value, kind, dec_hook=blob_named)

    for role in ("candidates", "fixed"):
        if saved.get(role):
            saved[role]["reading"] |= _as_a_table(decoded(saved[role], File))
    labels = [pin for pin in settings["problem"]["pins"] if isinstance(pin, str)]
    if not (labels or (saved.get("distances") and saved.get("columns"))):
        return []
    table, choices = table_of(decoded(settings["source"], Source)), decoded(saved, Choices)
    if choices.distances and choices.columns:  # version 1 left out the rows that have no coordinates
        on_map = Choices(choices.columns, missing_codes=choices.missing_codes, column_codes=choices.column_codes)
        placed = prepare(table, replace(on_map, pivot=choices.pivot))
        if len(unplaced := np.setdiff1d(placed.left_out, [*placed.table.aside, *choices.leave_out])):
            saved["leave_out"] = [*choices.leave_out, *unplaced.tolist()]
    if not labels:
        return []
    dataset = prepare(table, decoded(saved, Choices))
    places = {label: _place_of(label, dataset) for label in labels}
    pins = [places[pin] if isinstance(pin, str) else pin for pin in settings["problem"]["pins"]]
    settings["problem"]["pins"] = list(filter(None, pins))
    return [label for label, place in places.items() if place is None]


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
