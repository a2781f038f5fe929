"""Results as DataFrames: labels on the user's index, labelled rows, profiles and rules."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from explorer_core.analysis.describe.profiles import Profiles, numeric_means
from explorer_core.analysis.describe.rules import Rules
from explorer_core.export.excel_file import holds_numbers
from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.readers.table import Table, unique_names


def own_copy(data: Any) -> Any:
    """Return a copy of a DataFrame or a Series, as a DataFrame, that the user cannot change; None for other data."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data, copy=True)
    frame = nw.from_native(data, eager_only=True, pass_through=True)
    return frame.clone() if isinstance(frame, nw.DataFrame) else None


def cluster_series(labelled: LabelledRows, frame: Any) -> pd.Series:
    """Return each row's cluster from 1, or <NA>, on the index of `frame` if that is a pandas DataFrame."""
    return pd.Series(labelled.numbers, frame.index if isinstance(frame, pd.DataFrame) else None, "Int64", "cluster")


def labelled_frame(labelled: LabelledRows, frame: Any) -> Any:
    """Return `frame`, or without one the table, with the columns of the labelled rows after its own."""
    frame = _frame_of(labelled.table.as_typed) if frame is None else frame
    added = labelled.added()
    cells = {
        title: pd.array([cell or None for cell in own] if own.dtype == object else own) for title, own in added.items()
    }
    cells[next(iter(added))] = cluster_series(labelled, None).array
    if isinstance(frame, pd.DataFrame):
        return frame.assign(**{title: own if own.dtype != "Float64" else added[title] for title, own in cells.items()})
    new = nw.from_arrow(pd.DataFrame(cells), backend=frame.implementation)
    return frame.with_columns(*new.iter_columns()).to_native()


def profile_frame(profiles: Profiles, names: Sequence[str]) -> pd.DataFrame:
    """Return a row for each cluster: its name, size and share, each numeric column's mean, and the telling rates."""
    result = profiles.result
    means = pd.DataFrame(numeric_means(profiles.data, result), dtype=float)
    rates = [
        line for line in (*profiles.clustered, *profiles.others) if line.is_rate and line.variable.name not in means
    ]
    columns = [
        *(own for _, own in means.items()),
        *(line.means for line in rates),
        names,
        result.sizes,
        profiles.shares,
    ]
    # Programs select these by the file's names, which only the user's own `rename` changes.
    renamed = {name: profiles.data.words.title(name) for name, _ in profiles.data.given_words.renamed}
    labels = [": ".join(filter(None, [renamed.get(line.name, line.name), line.answer])) for line in rates]
    titles = unique_names([*(renamed.get(name, name) for name in means), *labels, "name", "size", "share"])
    frame = pd.DataFrame(dict(zip(titles, map(np.asarray, columns), strict=True)))
    return frame[[*titles[-3:], *titles[:-3]]].set_axis(pd.RangeIndex(1, result.k + 1, name="cluster"))


def rule_frame(rules: Rules, names: Sequence[str]) -> pd.DataFrame:
    """Return a row for each rule: its cluster, its words, the rows that meet it, and the share of them that belong."""
    rows = [(rule.cluster + 1, names[rule.cluster], rule.text, rule.rows, rule.precision) for rule in rules.rules]
    return pd.DataFrame(rows, columns=["cluster", "name", "rule", "rows", "precision"])


def _frame_of(table: Table) -> pd.DataFrame:
    """Return a table with numbers as numbers. A column keeps its text if any cell, such as 0001, would lose by it."""
    columns = {}
    for name in table.columns:
        numbers, blank = table.numbers(name), table.blank[:, table.position(name)]
        if not (holds_numbers(table, name) and np.array_equal(np.isnan(numbers), blank)):
            columns[name] = pd.Series(table.text(name)).mask(blank)
        else:
            is_whole = np.all(numbers % 1 == 0) and np.abs(numbers).max() < 2**53
            columns[name] = numbers.astype(np.int64) if is_whole else numbers
    return pd.DataFrame(columns)
