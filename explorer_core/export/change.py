"""`Change`: a newly labelled file beside what came before. The page, `assign` and `compare` all read this value."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.change import drift
from explorer_core.analysis.change.baseline import Baseline
from explorer_core.analysis.change.drift import Drift
from explorer_core.analysis.change.snapshot import Snapshot, total_shares
from explorer_core.analysis.change.transitions import WOBBLE, Transitions
from explorer_core.arrays import Array, Ints
from explorer_core.data.row_filters import failing_rows, parse_filters
from explorer_core.data.texts.text_transform import TextTransform
from explorer_core.data.user_words import PLACE, ROW, Words
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import cluster_names
from explorer_core.export.model_labelling import Assigned, assign_file
from explorer_core.export.saved_model import Model
from explorer_core.phrases import Noun, quoted
from explorer_core.problem.solution import cluster_totals
from explorer_core.readers.file import File
from explorer_core.readers.table import Table

_CLUSTER_COLUMN = re.compile(r"(?i)cluster( \(\d+\))?")
_LEAST_AGREEMENT = 0.8  # of earlier labels with the model's, below which they may be another model's


@dataclass(frozen=True, eq=False)
class Earlier:
    """The rows as they were, and the cluster or −1 that each row of their table had, (n,)."""

    snapshot: Snapshot
    labels: Ints
    notes: tuple[str, ...] = ()

    @classmethod
    def read(cls, model: Model, file: File) -> "Earlier":
        """Read a file of labelled rows. It may lack the clustered columns, or else its column of clusters."""
        try:
            assigned = assign_file(model, file.blob.content, file.name, file.reading)
            records, snapshot = assigned.labelled.table, assigned.snapshot
        except InputError:
            records = file.read()
            if not _cluster_column(records):
                raise
            snapshot = Snapshot.unmeasured(records, model.transform, model.table.key if model.table else None)
        if (column := _cluster_column(records)) is None:
            note = f"{quoted(file.name)} has no column “cluster”, so the model labelled its rows too."
            return cls(snapshot, snapshot.table_labels, (note,))
        labels = _labels_in(records, column, len(model.names))
        if (owners := snapshot.table.owners) is not None:
            of_lines, labels = labels, np.full(snapshot.table.n_rows, -1)
            owned = (owners >= 0) & (of_lines >= 0)
            labels[owners[owned]] = of_lines[owned]
        both = labels[snapshot.rows] >= 0
        agreement = (labels[snapshot.rows] == snapshot.labels)[both].mean() if both.any() else 1
        if agreement >= _LEAST_AGREEMENT or model.limits:
            return cls(snapshot, labels)
        share = phrases.share(1 - agreement)
        return cls(snapshot, labels, (f"This model gives {share} of {quoted(file.name)} another cluster than it has.",))


@dataclass(frozen=True, eq=False)
class Change:
    """The rows that a `model` has `assigned`, and perhaps the `earlier` ones, to be matched by the column `id`."""

    model: Model
    assigned: Assigned
    earlier: Earlier | None = None
    id: str | None = None

    @property
    def k(self) -> int:
        return len(self.model.names)

    @property
    def names(self) -> list[str]:
        """The model's names for its clusters and, where one has only its number, the name that was suggested."""
        model = self.model
        names = zip(model.names, cluster_names(self.k), model.suggested_names or model.names, strict=True)
        return [suggested if name == number else name for name, number, suggested in names]

    @cached_property
    def later(self) -> Snapshot:
        """The new rows that meet the model's rules for rows, as those that it was made from did."""
        snapshot = self.assigned.snapshot
        if self.model.settings is None:
            return snapshot
        preparation = self.model.settings.spec.preparation
        for rule in preparation.where:
            with suppress(InputError):  # a rule about a column that the file lacks, or about a period that is over
                (fails,) = failing_rows(
                    snapshot.table, parse_filters([rule], snapshot.table.columns), preparation
                ).values()
                snapshot = snapshot if fails[snapshot.rows].all() else snapshot.subset(~fails[snapshot.rows])
        return snapshot

    @cached_property
    def _causes(self) -> dict[str, str]:
        if self.model.baseline:
            return drift.out_of_range(self.model.baseline, self.later)
        return drift.far_from_centres(self.later, self.model.column_weights)

    @cached_property
    def _period(self) -> tuple[str, bool]:
        return drift.other_period(self.model.baseline, self.later) if self.model.baseline else ("", False)

    @property
    def fault(self) -> str:
        """Why the file cannot be right, or ""."""
        sentence, is_unfit = self._period
        reason = sentence if is_unfit else drift.refusal(self._causes)
        return reason and f"{quoted(self.later.table.name)} does not fit the model. {reason}"

    @cached_property
    def baseline(self) -> Baseline | None:
        """The model's summaries or, if it is too old to have any, those of the earlier rows."""
        if self.model.baseline or not (self.earlier and len(self.earlier.snapshot.rows)):
            return self.model.baseline
        return Baseline.of(self.earlier.snapshot, self.k)

    @cached_property
    def drift(self) -> Drift | None:
        by_distance = self.model.predictor.metric.keeps_columns
        return Drift.of(self.baseline, self.later, self.names, by_distance) if self.baseline else None

    @property
    def drifted(self) -> list[str]:
        """The columns that have clearly moved, the most first."""
        tested = [column.feature.column for column in self.drift.columns] if self.drift else []
        return list(dict.fromkeys([*tested, *self._causes]))

    @cached_property
    def _matching(self) -> tuple[Transitions | None, str]:
        if self.earlier is None:
            return None, ""
        try:
            return Transitions.of(self.earlier.snapshot, self.earlier.labels, self.later, self.k, self.id), ""
        except InputError as error:
            return None, str(error)

    @property
    def transitions(self) -> Transitions | None:
        """Who moved; None without earlier rows, or if they are `unmatched`."""
        return self._matching[0]

    @property
    def unmatched(self) -> str:
        """Why the earlier rows could not be matched with the new ones, or ""."""
        return self._matching[1]

    @cached_property
    def clear_moves(self) -> int:
        return int(np.count_nonzero(self.transitions.steps(self.model.predictor) >= WOBBLE)) if self.transitions else 0

    def movers(self, most: int | None = None) -> dict[str, Any]:
        """Return the columns of the list of movers, or raise an InputError that says why there is none."""
        if self.transitions is None:
            raise InputError(self.unmatched or "Who moved can be told only from the earlier labelled rows.")
        return self.transitions.movers(
            self.model.predictor, np.array(self.model.sites), self.model.names, self.words, most
        )

    @property
    def sizes(self) -> tuple[Sequence[int], Sequence[int]]:
        """The clusters' sizes before, which are empty if not known, and now."""
        now = cluster_totals(self.later.labels, self.k).tolist()
        if self.earlier:
            return cluster_totals(self.earlier.labels, self.k).tolist(), now
        return (self.baseline.sizes if self.baseline else ()), now

    @property
    def total(self) -> tuple[str, ...]:
        """The columns whose sum the clusters share."""
        return self.baseline.total if self.baseline else ()

    @cached_property
    def total_shares(self) -> tuple[Sequence[float], Sequence[float]]:
        """The clusters' shares of the `total` before and now; either is empty if not known."""
        now = total_shares(self.later, self.later.labels, self.k, self.total)
        if self.earlier is None:
            return (self.baseline.total_shares if self.baseline else ()), now
        before = self.earlier.snapshot
        return total_shares(before, self.earlier.labels[before.rows], self.k, self.total), now

    @property
    def notes(self) -> list[str]:
        """What the user should know of how the files were read, labelled and matched."""
        notes = [self.fault or self._period[0], self.model.rule if self.model.limits else "", *self.assigned.notes]
        if unmet := len(self.assigned.snapshot.rows) - len(self.later.rows):
            notes.append(f"Labelled but not compared, for failing the rules for rows: {self.row.count(unmet)}.")
        notes += self.earlier.notes if self.earlier else ()
        notes += self.transitions.notes if self.transitions else ()
        return [note for note in notes if note]

    @property
    def words(self) -> Words:
        """The words that the model was saved with."""
        return self.model.words or Words()

    @property
    def row(self) -> Noun:
        """What a row is called."""
        return PLACE if self.words.row == ROW and self.model.site_names else self.words.row

    @property
    def group(self) -> Noun:
        """What a cluster is called."""
        if self.model.site_names:
            return Noun.of(self.model.sites_are.strip(" /") or "depots")
        return Noun.of("topics" if isinstance(self.model.transform, TextTransform) else "segments")


def _cluster_column(table: Table) -> str | None:
    """Return the column that the latest labelling added."""
    return next((name for name in reversed(table.columns) if _CLUSTER_COLUMN.fullmatch(name)), None)


def _labels_in(table: Table, column: str, k: int) -> Ints:
    """Read a column of clusters from 1 as labels from 0, with −1 for an empty cell."""
    numbers: Array = table.numbers(column)
    filled = table.is_data & ~table.blank[:, table.position(column)]
    if (strays := np.flatnonzero(filled & ~np.isin(numbers, np.arange(1, k + 1)))).size:
        cell = quoted(table.text(column, strays[:1])[0])
        raise InputError(
            f"It has the cluster {cell} in {phrases.rows_named(strays[:1])}, but the model's "
            f"count from 1 to {k}: give the rows that this model labelled."
        )
    return np.where(filled, numbers - 1, -1).astype(np.intp)


def with_date_order(model: Model, order: str | None) -> Model:
    """Return the model reading dates that read two ways in this order, if one is given."""
    if order and not model.preparation.date:
        raise InputError("The model reads no dates, and takes no order for them.")
    return replace(model, derivation=model.derivation | {"date_order": order}) if order else model
