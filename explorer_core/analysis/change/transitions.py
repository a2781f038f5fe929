"""Who moved: the rows of two tables matched by their IDs, the flows between clusters, and what moved each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.change.snapshot import Snapshot
from explorer_core.analysis.contingency import cross_table
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe_column
from explorer_core.data.texts.text_transform import TextTransform
from explorer_core.data.transform import Feature
from explorer_core.data.user_words import Words
from explorer_core.errors import InputError
from explorer_core.phrases import quoted, rows_named
from explorer_core.problem.predictor import Predictor
from explorer_core.readers.table import Mask, Table, number_text

WOBBLE = 0.2  # of the way between the two sites: a mover that went less far only crossed a border
_SECOND_REASON = 0.25  # of the first one's push, from which a second column is named
_MOST_TRIED = 50  # columns, as an ID
_EXACT = 2**53  # whole numbers up to this are exact as floats


@dataclass(frozen=True, eq=False)
class Transitions:
    """The same rows in an `earlier` and a `later` snapshot, known by the column `id` of the later one.

    `earlier_labels` has a cluster or −1 for each row of the earlier table. `origins` gives each row of the later table
    its row in the earlier one, or −1. `joined` and `left` count the IDs that only one table has.
    """

    earlier: Snapshot
    later: Snapshot
    earlier_labels: Ints
    k: int
    id: str
    origins: Ints
    joined: int
    left: int
    notes: tuple[str, ...]

    @classmethod
    def of(cls, earlier: Snapshot, labels: Ints, later: Snapshot, k: int, id: str | None = None) -> "Transitions":
        """Match the rows by this ID, or by the first column that can be one. Raise an InputError that says why not."""
        faults = []
        for column in [id] if id else _likely_ids(earlier, later):
            try:
                return cls._by(column, earlier, labels, later, k)
            except InputError as fault:
                faults.append(fault)
        raise faults[0] if faults else InputError("No column of IDs was found in both files: name the one to match by.")

    @classmethod
    def _by(cls, column: str, earlier: Snapshot, labels: Ints, later: Snapshot, k: int) -> "Transitions":
        sides = [(earlier.table, _title(earlier, column)), (later.table, _title(later, column))]
        rows = [np.flatnonzero(table.is_data & ~table.blank[:, table.position(title)]) for table, title in sides]
        notes = []
        for (table, title), named in zip(sides, rows, strict=True):
            if not len(named):
                raise InputError(f"The ID {quoted(title)} is empty in every row of {quoted(table.name)}.")
            if len(named) < np.count_nonzero(table.is_data):
                lacking = np.setdiff1d(np.flatnonzero(table.is_data), named, assume_unique=True)
                count = phrases.count(len(lacking), "row")
                notes.append(
                    f"{count} of {quoted(table.name)} with no {quoted(title)}, not matched: {rows_named(lacking)}."
                )
        old, new = _id_numbers(sides, rows)
        row_of = np.full(max(old.max(), new.max()) + 1, -1)
        row_of[old] = rows[0]
        origins = np.full(later.table.n_rows, -1)
        origins[rows[1]] = row_of[new]
        both = int(np.count_nonzero(origins >= 0))
        if not both:
            notes.append(f"The two files have no {quoted(sides[1][1])} in common.")
        return cls(earlier, later, labels, k, sides[1][1], origins, len(new) - both, len(old) - both, tuple(notes))

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints]:
        """Each later row's cluster before and now, or −1."""
        return np.append(self.earlier_labels, -1)[self.origins], self.later.table_labels

    @cached_property
    def counts(self) -> Ints:
        """The rows that went from each cluster to each, (k + 1, k + 1). The last stands for being in none."""
        size = self.k + 1
        before, now = self._pairs
        counts = cross_table(before % size, now % size, (size, size))
        counts[:, -1] += np.bincount(self.earlier_labels % size, minlength=size) - counts.sum(axis=1)
        counts[-1, -1] = 0
        return counts

    @property
    def successors(self) -> Ints:
        """Each cluster is its own counterpart, as one model numbers both."""
        return np.arange(self.k)

    @cached_property
    def moved(self) -> Ints:
        """The later table's rows that are in another cluster than before."""
        before, now = self._pairs
        return np.flatnonzero((before >= 0) & (now >= 0) & (before != now))

    def steps(self, predictor: Predictor) -> Array:
        """Return how far each mover went from its old site towards its new one, as a share of the way between them.

        One whose earlier values are unknown is taken to have stood as far before the border as it is beyond it.
        """
        if not len(self.moved):
            return np.empty(0)
        source, target = (labels[self.moved] for labels in self._pairs)
        old, new = self._points
        now = _past_border(predictor, self.later.X[new], source, target)
        before, known = -now, old >= 0
        if known.any():
            before[known] = _past_border(predictor, self.earlier.X[old[known]], source[known], target[known])
        return now - before

    def movers(
        self, predictor: Predictor, sites: Array, names: Sequence[str], words: Words, most: int | None = None
    ) -> dict[str, Any]:
        """Return the columns of the list of movers, the clearest moves first. `sites` (k, d) are scaled as X is."""
        steps = self.steps(predictor)
        order = np.argsort(-steps, kind="stable")[:most]
        source, target = (labels[self.moved[order]] for labels in self._pairs)
        titles = np.array(names, dtype=object)
        columns = {
            "was": source + 1,
            "was_name": titles[source],
            "now": target + 1,
            "now_name": titles[target],
            "move": np.where(steps[order] >= WOBBLE, "clear", "wobble").astype(object),
            "moved_by": self._reasons(order, predictor, sites[target] - sites[source], words),
        }
        ids = self.later.table.text(self.id, self.moved[order])
        return {f"{self.id} (ID)" if self.id in columns else self.id: ids} | columns

    @cached_property
    def _points(self) -> tuple[Ints, Ints]:
        """Each mover's position in the earlier snapshot, or −1 if it could not be measured, and in the later one."""

        def positions(snapshot: Snapshot, rows: Ints) -> Ints:
            position_of = np.full(snapshot.table.n_rows, -1)
            position_of[snapshot.rows] = np.arange(len(snapshot.rows))
            return position_of[rows]

        return positions(self.earlier, self.origins[self.moved]), positions(self.later, self.moved)

    def _reasons(self, movers: Ints, predictor: Predictor, directions: Array, words: Words) -> np.ndarray:
        """Name the one or two columns whose change took each mover farthest in its direction, with their values."""
        old, new = (positions[movers] for positions in self._points)
        reasons = np.full(len(movers), "", dtype=object)
        known: Mask = old >= 0
        if not known.any():
            return reasons
        old, new, transform = old[known], new[known], self.later.transform
        if isinstance(transform, TextTransform) or not transform.features:
            what = transform.columns[0] if transform.features else "its distances"
            reasons[known] = np.where((self.later.X[new] != self.earlier.X[old]).any(axis=1), what, "")
            return reasons
        drawn = predictor.metric.as_drawn
        pushes = (drawn(self.later.X[new]) - drawn(self.earlier.X[old])) * directions[known]
        before, now = self.earlier.values[old], self.later.values[new]
        pushes[(before == now) | np.isnan(before) | np.isnan(now)] = 0
        leading = np.argsort(-pushes, axis=1, kind="stable")[:, :2]
        texts = []
        for row, features in enumerate(leading.tolist()):
            least = _SECOND_REASON * pushes[row, features[0]]
            strong = [j for j in features if pushes[row, j] > max(least, 0)]
            texts.append("; ".join(_change(transform.features[j], before[row, j], now[row, j], words) for j in strong))
        reasons[known] = texts
        return reasons


def _change(feature: Feature, before: float, now: float, words: Words) -> str:
    column = words.title(feature.column)
    if feature.level is not None:
        return f"{column}: {'now' if now else 'no longer'} {feature.level or '(empty)'}"
    if feature.order:
        return f"{column}: {feature.order[round(before) - 1]} → {feature.order[round(now) - 1]}"
    return f"{column}: {number_text(float(f'{before:.7g}'))} → {number_text(float(f'{now:.7g}'))}"


def _past_border(predictor: Predictor, X: Array, source: Ints, target: Ints) -> Array:
    """Return where each point lies on the line from its source site, at −½, to its target site, at ½."""
    problem, metric = predictor.problem(X), predictor.metric
    behind, ahead = np.empty((2, len(X)))
    for j, site in enumerate(predictor.sites):
        for squared, labels in ((behind, source), (ahead, target)):
            if len(rows := np.flatnonzero(labels == j)):
                squared[rows] = problem.subset(rows).squared_to(site)
    if metric.has_coordinates:
        flat = metric.to_flat(predictor.sites)
        apart = metric.flat_distances(flat, flat)[source, target] ** 2
    else:  # the way between two sites is not known, so the way through the row stands in
        apart = (np.sqrt(behind) + np.sqrt(ahead)) ** 2
    with np.errstate(all="ignore"):
        position = (behind - ahead) / (2 * apart)
    return np.where(np.isfinite(position), position, 0.5 * (behind > ahead) - 0.5 * (behind < ahead))


def _likely_ids(earlier: Snapshot, later: Snapshot) -> list[str]:
    """List the columns of both tables that may name their rows: IDs, and then names. A row's number is no name."""
    if key := later.key or earlier.key:
        return [key]
    if later.table.owners is not None:  # a derived table begins with its rows' names
        return [later.table.columns[0]]
    clustered = {later.renamed.get(name, name) for name in later.transform.columns}
    others = [name for name in later.table.columns if name not in clustered][:_MOST_TRIED]
    kinds = {name: describe_column(later.table, name) for name in others if earlier.title_of(name)}
    return [
        *(name for name, column in kinds.items() if column.kind == "id"),
        *(name for name, column in kinds.items() if column.kind == "text" or column.suspect == "id"),
    ]


def _title(snapshot: Snapshot, column: str) -> str:
    if title := snapshot.title_of(column):
        return title
    table = snapshot.table
    raise InputError(
        f"{quoted(table.name)} has no ID column {quoted(column)}: it has {phrases.listed(table.columns, 12)}."
    )


def _id_numbers(sides: list[tuple[Table, str]], rows: Sequence[Ints]) -> list[Ints]:
    """Number the IDs in these rows of two tables alike, or raise an InputError if one is repeated.

    IDs that are all numbers match as numbers, since a spreadsheet turns 007 into 7.
    """
    import pyarrow as pa  # slow to import
    import pyarrow.compute as pc

    def numbered(ids: Any) -> list[Ints]:
        return np.split(ids.dictionary_encode().indices.to_numpy().astype(np.intp), [len(rows[0])])

    numbers = np.concatenate([table.numbers(title)[own] for (table, title), own in zip(sides, rows, strict=True)])
    if (np.abs(numbers) < _EXACT).all():
        codes = numbered(pa.array(numbers))
        if all(np.bincount(own).max() == 1 for own in codes):
            return codes
    texts = []
    for (table, title), own in zip(sides, rows, strict=True):
        cells = table.cells[table.position(title)]
        cells = pa.array(cells) if isinstance(cells, np.ndarray) else cells
        cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
        texts.append(cells.take(own).cast("string").fill_null(""))
    codes = numbered(pc.utf8_trim(pa.concat_arrays(texts), " \t'"))  # labelled rows have an apostrophe before =, + or @
    for (table, title), own, code in zip(sides, rows, codes, strict=True):
        if (repeated := np.flatnonzero(np.bincount(code)[code] > 1)).size:
            twins = own[code == code[repeated[0]]]
            cell = quoted(table.text(title, twins)[0])
            raise InputError(
                f"The ID {quoted(title)} is repeated in {quoted(table.name)}: {cell} is in "
                f"{rows_named(twins, 4)}. Keep one row for each, or name another column to match by."
            )
    return codes
