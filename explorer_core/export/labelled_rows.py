"""Labelled rows: every row of the table in order, its cells unchanged, and its cluster and distance."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.outlier_rows import OutlierRows
from explorer_core.arrays import Array, Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.partial_rows import with_placed
from explorer_core.data.pivot import pivoted
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.coverage import is_beyond
from explorer_core.problem.globe import KM_PER_MILE
from explorer_core.readers.table import Table, unique_names


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """`labels` (m,) from 0 and `distances` (m,) belong to the table's `rows` (m,). `names` has one a cluster.

    So has `sites`, if they are named places. `distances` in km are given in miles as well if `in_miles`.
    `doubtful` (m,) marks the rows that move in a grouping that fits about as well. If the table is not the one
    that was clustered, it is by point, and `points` (m,) gives each row's.

    Rows that are set aside are not among the `rows`. They are the `outliers`, whose labels are those of their nearest
    sites, and whose `reasons` may say what makes each unusual.
    """

    table: Table
    rows: Ints
    labels: Ints
    distances: Array
    names: tuple[str, ...]
    sites: tuple[str, ...] = ()
    in_miles: bool = False
    doubtful: np.ndarray | None = None
    points: Ints | None = None
    radius: float | None = None  # within which a row is covered
    outliers: "LabelledRows | None" = None
    reasons: np.ndarray | None = None

    @classmethod
    def of(
        cls, dataset: Dataset, result: Clustering, names: Sequence[str] | None = None, unit: str = ""
    ) -> "LabelledRows":
        """Return the file's rows, each with the cluster of the point that stands for it."""
        records = pivoted(dataset.table_as_read, dataset.preparation.pivot)
        return cls.as_clustered(dataset, result, names, unit).traced_to(records)

    @classmethod
    def as_clustered(
        cls, dataset: Dataset, result: Clustering, names: Sequence[str] | None = None, unit: str = ""
    ) -> "LabelledRows":
        """Return the rows of the table that was clustered, such as the customers of a log of purchases."""
        places = PlaceDisplay(dataset, unit)
        sites = tuple(places.site_names(result)) if places.names_sites else ()
        names = cluster_names(result.k, names)
        dataset, result = with_placed(dataset, result)
        in_miles = places.per_distance != 1
        everyone = cls(dataset.table, dataset.rows, result.nearest_labels, result.distances, names, sites, in_miles)
        everyone = replace(everyone, radius=result.problem.radius)
        aside = result.outlier_rows
        return everyone.setting_aside(aside, OutlierRows(dataset, result).reasons(aside)) if len(aside) else everyone

    def setting_aside(self, positions: Ints, reasons: Sequence[str] | None = None) -> "LabelledRows":
        """Return these rows with those at some `positions` made outliers."""

        def part(at: Ints) -> "LabelledRows":
            return replace(self, rows=self.rows[at], labels=self.labels[at], distances=self.distances[at], points=at)

        outliers = replace(part(positions), reasons=None if reasons is None else np.array(reasons, dtype=object))
        return replace(part(np.delete(np.arange(len(self.rows)), positions)), outliers=outliers)

    def traced_to(self, records: Table) -> "LabelledRows":
        """Return the same clusters on the rows of the table from which this one was derived, if it was."""
        if self.table.owners is None:
            return self
        point_of = np.full(self.table.n_rows + 1, -1)  # the last entry serves the owner −1
        point_of[self.rows] = np.arange(len(self.rows))
        rows = np.flatnonzero(point_of[self.table.owners] >= 0)
        points = point_of[self.table.owners[rows]]
        labels, distances = self.labels[points], self.distances[points]
        traced = replace(self, table=records, rows=rows, labels=labels, distances=distances)
        return replace(
            traced,
            points=points if self.points is None else self.points[points],
            outliers=self.outliers and self.outliers.traced_to(records),
            reasons=None if self.reasons is None else self.reasons[points],
        )

    @property
    def numbers(self) -> Array:
        """The cluster from 1 of each row of the table; NaN if it has none, as when coverage leaves it with no route."""
        numbers = np.full(self.table.n_rows, np.nan)
        numbers[self.rows] = self.labels + 1
        if self.radius is not None:
            numbers[self.rows[np.isinf(self.distances)]] = np.nan
        return numbers

    def added(self) -> dict[str, np.ndarray]:
        """The new columns, NaN or "" in a row that was left out. A name that the table has already gets a "(2)"."""
        clusters, distances = self.numbers, np.full(self.table.n_rows, np.nan)
        distances[self.rows] = self.distances
        if self.outliers:
            distances[self.outliers.rows] = self.outliers.distances
        distances[np.isinf(distances)] = np.nan  # a row of weight 0 may have no route
        columns: dict[str, np.ndarray] = {"cluster": clusters, "distance": distances}
        if self.in_miles:
            columns["distance_miles"] = distances / KM_PER_MILE
        if self.radius is not None:
            columns["covered"] = np.full(self.table.n_rows, "", dtype=object)
            columns["covered"][self.rows] = np.where(is_beyond(self.distances**2, self.radius), "no", "yes")
        numbers = np.nan_to_num(clusters).astype(int)
        if self.names not in (cluster_names(len(self.names)), self.sites):
            columns["cluster_name"] = np.array(["", *self.names], dtype=object)[numbers]
        if self.sites:
            columns["site"] = np.array(["", *self.sites], dtype=object)[numbers]
        if self.outliers:
            columns |= self._outlier_columns(self.outliers)
        if self.doubtful is not None:
            columns["moves_in_a_rival"] = np.full(self.table.n_rows, "", dtype=object)
            doubtful = (
                self.doubtful if self.points is None else self.doubtful[self.points[self.points < len(self.doubtful)]]
            )
            columns["moves_in_a_rival"][self.rows[: len(doubtful)]] = np.where(doubtful, "yes", "no")
        titles = unique_names([*self.table.columns, *columns])[-len(columns) :]
        return dict(zip(titles, columns.values(), strict=True))

    def _outlier_columns(self, outliers: "LabelledRows") -> dict[str, np.ndarray]:
        marks, reasons = np.full((2, self.table.n_rows), "", dtype=object)
        marks[self.rows], marks[outliers.rows] = "no", "yes"
        nearest = np.full(self.table.n_rows, np.nan)
        nearest[outliers.rows] = np.where(np.isfinite(outliers.distances), outliers.labels + 1, np.nan)
        if outliers.reasons is None:
            return {"outlier": marks, "nearest_cluster": nearest}
        reasons[outliers.rows] = outliers.reasons
        return {"outlier": marks, "nearest_cluster": nearest, "unusual": reasons}

    def csv(self) -> Iterator[bytes]:
        from explorer_core.export.csv_file import csv_pieces

        return csv_pieces(self.table.as_typed, self.added())

    @property
    def csv_notes(self) -> tuple[str, ...]:
        """Where the CSV file differs from the table."""
        from explorer_core.export.csv_file import guarded_cells

        count, example = guarded_cells(self.table, (*self.names, *self.sites))
        if count == 0:
            return ()
        guarded = f"The CSV file has an apostrophe before {phrases.count(count, 'cell')} such as {quoted(example, 30)}"
        return (f"{guarded}, which a spreadsheet would run as a formula. The Excel file (.xlsx) keeps them as typed.",)

    def excel(self) -> bytes:
        from explorer_core.export.excel_file import excel_bytes

        check_fits_excel(self.table)
        return excel_bytes(self.table.as_typed, self.added())

    def pieces(self, ending: str) -> Iterable[bytes]:
        """Return the bytes of a workbook for the ending ".xlsx", and else those of CSV."""
        return [self.excel()] if ending == ".xlsx" else self.csv()


def fits_excel(table: Table) -> bool:
    return table.n_rows < 1_048_576 and len(table.columns) + 9 <= 16_384


def check_fits_excel(table: Table) -> None:
    if not fits_excel(table):
        raise InputError("The table has more rows or columns than an Excel sheet holds: write CSV instead.")


def cluster_names(k: int, names: Sequence[str] | None = None) -> tuple[str, ...]:
    return tuple(names or (f"Cluster {j + 1}" for j in range(k)))
