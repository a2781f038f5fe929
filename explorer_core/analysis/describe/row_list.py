"""The Rows tab's listing: the table's rows with their clusters, searched, filtered and sorted."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer_core.analysis.describe.typical_rows import Examples, lowest
from explorer_core.analysis.silhouette import Silhouettes
from explorer_core.arrays import Ints
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.partial_rows import with_placed
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import Mask, Table, unique_names

LEFT_OUT = -2  # beside the outliers' label, −1
MAX_ROWS = 1_000
MAX_COLUMNS = 100
ORDERS = ("In the table's order", "Most typical first", "Most doubtful first")


def search(table: Table, text: str) -> Mask:
    """Return a mask of the rows that have this text in some cell, in any case. It is never taken as a pattern."""
    found = np.zeros(table.n_rows, dtype=bool)
    for cells in table.cells:
        cells = pa.array(cells, from_pandas=True) if isinstance(cells, np.ndarray) else cells
        if (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)) and re.search(r"[^\d.eE+-]", text):
            continue
        hits = pc.match_substring(cells.cast("string"), text, ignore_case=text.lower() != text.upper())
        found |= np.asarray(hits.fill_null(False))
    return found


def select(
    data: Dataset, result: Clustering, examples: Examples, clusters: Collection[int], found: Mask | None, order: str
) -> tuple[Ints, int]:
    """Return the first MAX_ROWS rows that are `found` and in `clusters` (any, if empty), and how many match."""
    wanted = np.ones(data.table.n_rows, dtype=bool) if found is None else found
    if clusters:
        everyone, placed = with_placed(data, result)
        wanted = wanted & np.isin(_by_row(everyone, placed.labels, LEFT_OUT), list(clusters))
    rows = np.flatnonzero(wanted)
    if order == ORDERS[0]:
        return rows[:MAX_ROWS], len(rows)
    scores = examples.remoteness if order == ORDERS[1] else -examples.doubt
    return lowest(rows, _by_row(data, scores, np.inf), MAX_ROWS), len(rows)


def listing(
    data: Dataset,
    result: Clustering,
    names: Sequence[str],
    examples: Examples,
    silhouette: Silhouettes | None,
    rows: Ints,
    doubtful: Mask | None = None,
    unit: str = "",
) -> pd.DataFrame:
    """Return these rows of the table with their cluster, distance and fit in front. Distances are shown in `unit`."""
    places = PlaceDisplay(data, unit)
    positions = _by_row(data, np.arange(len(data.rows)), -1)[rows]
    used, called = positions >= 0, np.array(names, dtype=object)
    everyone, placed = with_placed(data, result)
    distance = f"Distance ({places.unit})" if places.unit else "Distance"
    added: dict[str, Any] = {
        "Row": rows + 1,
        "Cluster": np.append(called, ["Left out", "Set aside"])[_by_row(everyone, placed.labels, LEFT_OUT)[rows]],
        distance: _by_row(everyone, placed.distances, np.nan)[rows] * places.per_distance,
    }
    if doubtful is not None:
        added["Moves in a rival"] = used & doubtful[positions]
    if silhouette:
        added["Next nearest"] = np.where(used, called[examples.rivals[positions]], "")
    if silhouette and silhouette.exact:
        added["Silhouette"] = silhouette.values_at(positions)
    columns = data.table.columns[:MAX_COLUMNS]
    cells = [*added.values(), *(_cells(data.table, column, rows) for column in columns)]
    return pd.DataFrame(dict(zip(unique_names([*added, *columns]), cells, strict=True)))


def _by_row(data: Dataset, values: Any, otherwise: float) -> Any:
    """Spread one value for each clustered point over all the table's rows, with `otherwise` for those left out."""
    spread = np.full(data.table.n_rows, otherwise, dtype=values.dtype)
    spread[data.rows] = values
    return spread


def _cells(table: Table, column: str, rows: Ints) -> Any:
    """Return a column's cells: measurements as numbers, so that they sort as such, and anything else as typed."""
    numbers, blank = table.numbers(column)[rows], table.blank[rows, table.position(column)]
    clean = describe(table)[column].kind == "number" and (np.isnan(numbers) == blank).all()
    return numbers if clean else table.text(column, rows)
