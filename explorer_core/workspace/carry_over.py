"""Carry settings over to another preparation of the data, and name those that could not be kept."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.data.dataset import Choices, Dataset
from explorer_core.data.matching import positions
from explorer_core.data.sites import Sites
from explorer_core.limits import MAX_K_IN_APP
from explorer_core.phrases import quoted
from explorer_core.workspace.settings import ProblemSettings

Pin = tuple[float, ...]

# The fields of Choices that another change can reset, in the user's words. "{}" stands for the column or the file.
_SETTINGS = {
    "log": "the log scales",
    "categories": "the categories",
    "orders": "the orders of answers",
    "column_weights": "the columns' weights",
    "describe_only": "the columns that only describe",
    "missing": "the filling of missing cells",
    "demand": "the demand in {}",
    "candidates": "the candidates in {}",
    "fixed": "the existing sites in {}",
    "capacity": "the capacities in {}",
    "distances": "the distances in {}",
}


def carried_pins(pins: Sequence[Pin], before: Dataset, after: Dataset) -> tuple[tuple[Pin, ...], list[str]]:
    """Return the pins in the terms of `after`, and the names of those that have no place there.

    A pin follows the name of the place on which it stands, or else keeps its numbers if they still mean the same.
    One that the table of existing sites lists is left to that table.
    """
    if not pins:
        return (), []
    old, new = _places(before), _places(after)
    same_terms = before.site_columns == after.site_columns and (before.distances is None) == (after.distances is None)
    same_places = same_terms and before.table.key == after.table.key
    listed = set(map(tuple, after.fixed.values.tolist())) if after.fixed else set()
    kept: list[Pin] = []
    lost = []
    for pin in pins:
        sites, j = next(((sites, j) for sites in old for j in _standing_at(sites.values, pin)), (None, 0))
        name = sites.names[j] if sites else ""
        coordinates = tuple(sites.coordinates[j].tolist()) if sites else pin if before.distance == "haversine" else ()
        moved = pin if same_places else _called(name, new)
        moved = moved or (pin if same_terms else _at_coordinates(coordinates, after))
        if moved is None:
            lost.append(name or pin_label(pin))
        elif moved not in listed:
            kept.append(moved)
    return tuple(dict.fromkeys(kept)), lost


def fitted_to_sites(problem: ProblemSettings, before: Dataset, after: Dataset) -> tuple[ProblemSettings, list[str]]:
    """Return the settings that the tables of sites in `after` call for, and a sentence on each thing decided."""
    old, new = before.choices, after.choices
    sentences = []
    existing = len(after.fixed or ()) + len(problem.pins)
    if problem.k < existing <= MAX_K_IN_APP and new.fixed != old.fixed:
        sentences.append(f"k goes from {problem.k} to {existing}, as that many sites exist.")
        problem = replace(problem, k=existing)
    if new.capacity and not old.capacity:
        sentences.append(f"Each site holds at most its {quoted(new.capacity)}.")
    if new.candidates:  # they say where a site may stand
        problem = replace(problem, objective=problem.resolved[0], on_rows=False)
    elif after.has_capacities and not after.candidates and not problem.resolved[1] and new != old:
        sentences.append("New sites keep to the rows, which capacities call for.")
        problem = replace(problem, on_rows=True)
    arrived = [file for file in (new.candidates, new.fixed) if file and file not in (old.candidates, old.fixed)]
    names = tuple(quoted(file.name) for file in arrived)
    return problem, sentences + [note for note in after.notes if note.startswith(names)]


def pin_label(pin: Pin) -> str:
    """Name a pin that stands on no named place."""
    return f"At {', '.join(map(phrases.number, pin[:3]))}"


def reset_choices(before: Choices, after: Choices, asked: Collection[str]) -> list[str]:
    """Name, in the user's words, the choices that went back to their defaults though they were not `asked` to."""
    reset = []
    for field, words in _SETTINGS.items():
        value = getattr(before, field)
        if field not in asked and value != getattr(after, field) == getattr(Choices, field):
            reset.append(words.format(quoted(str(getattr(value, "name", value)))))
    return reset


def _places(dataset: Dataset) -> list[Sites]:
    """Return the named places that can be pinned, the candidates first."""
    rows = [dataset.rows_as_sites()] if dataset.distances is None else []
    return [dataset.candidates, *rows] if dataset.candidates else rows


def _standing_at(places: np.ndarray, place: Pin) -> list[int]:
    return np.flatnonzero((places == place).all(axis=1)).tolist() if places.shape[1] == len(place) else []


def _called(name: str, places: list[Sites]) -> Pin | None:
    """Return the one place of this name."""
    for sites in places:
        (j,) = positions([name], sites.names)
        if j >= 0 and sites.names.count(sites.names[j]) == 1:
            return tuple(sites.values[j].tolist())
    return None


def _at_coordinates(coordinates: Pin, dataset: Dataset) -> Pin | None:
    """Return the pin at this latitude and longitude, if the dataset can have a site there."""
    if dataset.distance == "haversine":
        return coordinates if coordinates and not np.isnan(coordinates).any() else None
    sites = dataset.candidates
    found = _standing_at(sites.coordinates, coordinates) if sites else []
    return tuple(sites.values[found[0]].tolist()) if sites and found else None
