"""Whether a file's rows look like embeddings, whose direction matters and whose length does not."""

from dataclasses import replace

import numpy as np

from explorer_core.data import edits
from explorer_core.data.dataset import Choices, Dataset
from explorer_core.readers.table import spread_rows

_FEWEST_IN_VECTOR = 16  # a shorter list in a cell is more often a few measurements
_FEWEST_COLUMNS = 32
_SAMPLE = 500  # rows
_SIGNED = 0.5  # of the columns take both signs, as pixels, counts and spectra do not


def by_cosine(dataset: Dataset) -> Choices | None:
    """For embeddings that are not yet used as such: their columns alone, as they are, by cosine distance."""
    if dataset.distance != "euclidean" or dataset.table.origin is None:
        return None
    columns = _vector(dataset) or _numbered(dataset)
    if not columns:
        return None
    rows = dataset.rows[spread_rows(len(dataset.rows), _SAMPLE)]
    positions = np.array([dataset.table.position(name) for name in columns])
    values = dataset.table.values[np.ix_(rows, positions)]
    signed = (values < 0).any(axis=0) & (values > 0).any(axis=0)
    if signed.mean() < _SIGNED:
        return None
    choices = dataset.choices if columns == dataset.transform.columns else edits.with_columns(dataset, columns)
    return replace(choices, distance="cosine", scale="auto")


def _vector(dataset: Dataset) -> tuple[str, ...]:
    """The columns in use of the longest vector."""
    used = [tuple(name for name in parts if name in dataset.features) for parts in dataset.table.vectors.values()]
    longest = max(used, key=len, default=())
    return longest if len(longest) >= _FEWEST_IN_VECTOR else ()


def _numbered(dataset: Dataset) -> tuple[str, ...]:
    """The many columns in use whose names differ only in a number at the end, such as dim_0, dim_1, …"""
    families: dict[str, list[str]] = {}
    for name, feature in dataset.features.items():
        if feature.is_number and name[-1:].isdigit():
            families.setdefault(name.rstrip("0123456789"), []).append(name)
    largest = max(families.values(), key=len, default=[])
    return tuple(largest) if len(largest) >= _FEWEST_COLUMNS else ()
