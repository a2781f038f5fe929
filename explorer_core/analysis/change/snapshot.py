"""`Snapshot`: a table's rows as a model measures them, with their clusters. Two of them are compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.name_matching import matched
from explorer_core.data.partial_rows import with_placed
from explorer_core.data.texts.text_transform import Coordinate
from explorer_core.data.transform import Feature, Transform
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import cluster_totals
from explorer_core.readers.table import Mask, Table


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The `rows` (m,) of a table that were measured. The table is the one clustered: for purchases, of customers.

    `labels` (m,) count from 0, with −1 for an outlier, and `distances` (m,) are to the sites. X (m, d) is scaled, or
    holds the distances to each site if a table gives them. `values` are in the file's units, and NaN where missing.
    `transform` has the model's names for the columns, and `renamed` this table's where they differ.
    `key` is the column that is known to name the rows. `new_values` are those of categories that the model lacks.
    """

    table: Table
    transform: Transform
    rows: Ints
    labels: Ints
    distances: Array
    X: Array
    values: Array
    key: str | None = None
    renamed: Mapping[str, str] = field(default_factory=dict)
    new_values: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: Dataset, result: Clustering) -> "Snapshot":
        """Return the rows that were clustered, and those that were placed afterwards."""
        dataset, result = with_placed(dataset, result)
        transform, X, values = dataset.transform, dataset.X, dataset.values
        if dataset.distances is not None:
            transform, X, values = Transform(()), dataset.distances[:, result.sites[:, 0].astype(int)], values[:, :0]
        elif dataset.gap_note:  # its values hold estimates in the gaps
            values = transform.extract(dataset.table)[dataset.rows]
        return cls(
            dataset.table, transform, dataset.rows, result.labels, result.distances, X, values, dataset.key_column
        )

    @classmethod
    def unmeasured(cls, table: Table, transform: Transform, key: str | None) -> "Snapshot":
        """Return a table that lacks what the model measures, of which only the IDs are of use."""
        nothing = np.empty(0, dtype=np.intp)
        points = np.empty((0, len(transform.features)))
        return cls(
            table, transform, nothing, nothing, np.empty(0), points, points, key if key in table.columns else None
        )

    def subset(self, kept: Mask) -> "Snapshot":
        by_row = ("rows", "labels", "distances", "X", "values")
        return replace(self, **{name: getattr(self, name)[kept] for name in by_row})

    @property
    def table_labels(self) -> Ints:
        """The cluster of every row of the table, (n,), or −1 if it has none."""
        labels = np.full(self.table.n_rows, -1)
        labels[self.rows] = self.labels
        return labels

    def title_of(self, column: str) -> str | None:
        """Return this table's name for a column of the model's, whatever its capitals and spaces, or None."""
        try:
            return matched(Transform((Feature(self.renamed.get(column, column)),)), self.table, "")[0].columns[0]
        except InputError:
            return None

    def numbers(self, column: str) -> Array | None:
        """Return the numbers (m,) in a column that need not be clustered, or None if the table lacks it."""
        title = self.title_of(column)
        return None if title is None else self.table.numbers(title)[self.rows]

    def columns(self, amounts: Sequence[str]) -> Iterator[tuple[Feature, Array]]:
        """Yield each feature that means something to the user with its values, and then these columns of amounts."""
        for feature, values in zip(self.transform.features, self.values.T, strict=True):
            if not isinstance(feature, Coordinate):
                yield feature, values
        for column in amounts:
            if (numbers := self.numbers(column)) is not None:
                yield Feature(column), numbers


def total_shares(snapshot: Snapshot, labels: Ints, k: int, columns: Sequence[str]) -> list[float]:
    """Return each cluster's share of the sum of these columns, or [] if the table lacks one or they add up to none."""
    found = [numbers for column in columns if (numbers := snapshot.numbers(column)) is not None]
    if not columns or len(found) < len(columns):
        return []
    totals = np.sum([cluster_totals(labels, k, np.nan_to_num(numbers)) for numbers in found], axis=0)
    return (totals / totals.sum()).round(6).tolist() if totals.sum() > 0 else []
