"""`Dataset`: the points that are clustered, and their way back to the table's rows and units."""

import copy
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import describe, label_column
from explorer_core.data.kinds import Kind, kind_of
from explorer_core.data.missing_codes import codes_by_column
from explorer_core.data.name_matching import positions
from explorer_core.data.oddities import Inspection, Oddity
from explorer_core.data.partial_rows import PartialRows
from explorer_core.data.site_tables import Sites
from explorer_core.data.transform import Feature, Transform
from explorer_core.data.user_words import GivenWords, Words
from explorer_core.data.variables import Variable, values_of, variables_of
from explorer_core.data.weighted_statistics import deviations
from explorer_core.data.word_suggestions import words_for
from explorer_core.phrases import listed, quoted, tidy
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.metrics import Metric
from explorer_core.readers.table import Mask, Table
from explorer_core.spec import Preparation

_MOST_REASONS = 30  # columns named for one row


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table prepared for clustering.

    X (n, d) is scaled and finite, `values` (n, d) is the same in the user's units, `rows` (n,) are the table's.

    `table` is `table_as_read`, or what `table_to_cluster` made of it. `scale` is the scaling applied.
    `site_tables` has, under "candidates" and "fixed", the table that was given and the site of each of its rows.
    `notes` say what the preparation did; the reader's are in `table.notes`.

    With a table of `distances` (n, m), the `candidates` are its columns, and X holds coordinates or has no columns.
    `key_column` and `distance_columns` are then those that were given or found, and `distance_unit` is any that
    the cells show. If the `rows_are_routes`, the
    table is its own table of distances, and a place's first line stands for it.
    `directionless` are the table's rows of zeros, which cosine distance leaves out. `failing` masks those that
    fail each rule for rows.

    `partial` rows have gaps, and are placed once the sites are found. `filled` are the table's rows whose gaps were
    filled. `gap_note` says which of the two was done under `missing="nearest"`.
    """

    table: Table = field(repr=False)
    table_as_read: Table = field(repr=False)
    preparation: Preparation
    transform: Transform = field(repr=False)
    scale: str
    X: Array = field(repr=False)
    values: Array = field(repr=False)
    rows: Ints = field(repr=False)
    notes: tuple[str, ...] = ()
    weights: Array | None = field(default=None, repr=False)
    demand: Array | None = field(default=None, repr=False)
    candidates: Sites | None = field(default=None, repr=False)
    fixed: Sites | None = field(default=None, repr=False)
    site_tables: dict[str, tuple[Table, Array]] = field(default_factory=dict, repr=False, kw_only=True)
    distances: Array | None = field(default=None, repr=False)
    key_column: str | None = None
    distance_columns: tuple[str, ...] = ()
    distance_unit: str = ""
    rows_are_routes: bool = False
    directionless: frozenset[int] = field(default=frozenset(), repr=False)
    failing: dict[str, Mask] = field(default_factory=dict, repr=False)
    partial: PartialRows | None = field(default=None, repr=False)
    filled: Ints | None = field(default=None, repr=False)
    gap_note: str = ""
    placeable: int = 0  # rows that have gaps, but at least half of the values
    given_words: GivenWords = field(default=GivenWords(), repr=False)

    @cached_property
    def words(self) -> Words:
        """What its rows, columns, total and outcome are called wherever a result is shown."""
        return words_for(self.table, self.preparation, self.given_words)

    def with_words(self, given: GivenWords) -> "Dataset":
        """Return the same data in these words. It keeps whatever else has been worked out."""
        if given == self.given_words:
            return self
        worded = copy.copy(self)
        vars(worded)["given_words"] = given
        for name in ("words", "variables", "titles"):
            vars(worded).pop(name, None)
        return worded

    @property
    def kind(self) -> Kind:
        """The kind of data, which says how its rows are prepared, named, measured and drawn."""
        return kind_of(self.preparation)

    @property
    def distance(self) -> str:
        """The name of the `metric`."""
        return self.kind.distance(self.preparation)

    @property
    def metric(self) -> Metric:
        """The way in which distances between rows and sites are measured."""
        return self.kind.metric(self.preparation)

    @cached_property
    def drawn(self) -> Array:
        """The points (n, d) as pictures show them."""
        return self.as_drawn(self.X)

    def as_drawn(self, points: Array) -> Array:
        """Return scaled points (m, d) as pictures show them: by cosine distance, with length 1."""
        return self.metric.as_drawn(points)

    @property
    def coordinates(self) -> Array | None:
        """The rows' latitudes and longitudes, (n, 2), if they are places on a map."""
        return self.values if self.names and self.kind.on_globe else None

    @property
    def has_capacities(self) -> bool:
        return any(sites and not np.isnan(sites.capacities).all() for sites in (self.candidates, self.fixed))

    @property
    def site_columns(self) -> tuple[str, ...]:
        """What the numbers of `sites_in_units` refer to: the features, or the columns of a table of distances."""
        return self.candidates.names if self.candidates and self.distances is not None else self.names

    def rows_as_sites(self) -> Sites:
        return Sites.of(self.names_of_rows(self.rows), self.X, self.values, self.kind)

    @cached_property
    def named_places(self) -> Sites:
        """The places by which a site that exists can be named: the candidates, and then the rows of other names.

        With a table of distances, a row is no place for a site.
        """
        if self.candidates and self.distances is not None:
            return self.candidates
        rows = self.rows_as_sites()
        if not self.candidates:
            return rows
        return self.candidates.followed_by(rows.taken(np.flatnonzero(positions(rows.names, self.candidates.names) < 0)))

    def subset(self, points: Ints | Mask, note: str) -> "Dataset":
        """Return the dataset of only these points, with a note on why."""
        by_point = {name: getattr(self, name) for name in ("X", "values", "rows", "weights", "demand")}
        kept = {name: values[points] for name, values in by_point.items() if values is not None}
        return replace(self, notes=(*self.notes, note), **kept)

    def most_sites(self, limit: int) -> int:
        """Return how many different sites there can be, up to this limit."""
        places = self.candidates.points if self.candidates else self.drawn
        return len(distinct_rows(np.concatenate([places, self.fixed.points]) if self.fixed else places, limit))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.transform.features)

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """The `names` as they are shown."""
        return tuple(f.name.replace(f.column, self.words.title(f.column), 1) for f in self.transform.features)

    @cached_property
    def features(self) -> dict[str, Feature]:
        """The feature of each column in use, by column; for a category, the last of its features."""
        return {feature.column: feature for feature in self.transform.features}

    @property
    def all_notes(self) -> tuple[str, ...]:
        """Everything that was dropped or guessed, in reading and in preparing, and whatever deserves a look."""
        return (*self.table.notes, *self.notes, *(oddity.note for oddity in self.oddities.values()))

    @cached_property
    def inspection(self) -> Inspection:
        return Inspection(self)

    @property
    def oddities(self) -> dict[str, Oddity]:
        """The data quality warnings by the name of their check, the gravest first."""
        return self.inspection.oddities if self.kind.clusters_columns else {}

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """The table's columns that were clustered or can describe the clusters, and the form of each."""
        asked = (*self.preparation.describe_only, self.words.outcome, *self.words.total)
        variables = variables_of(self.table, self.transform, asked, dict(self.preparation.orders))
        return tuple(replace(variable, column_title=self.words.title(variable.column)) for variable in variables)

    def values_of(self, variable: Variable) -> Array:
        """Return a column's values (n,): numbers in the file's units, or positions in `variable.levels`, so 1 for yes.

        A missing cell is NaN, even if it was filled for clustering.
        """
        return values_of(self.table, variable, self.codes_of(variable.name))[self.rows]

    def codes_of(self, column: str) -> tuple[float, ...]:
        """The numbers that count as missing in this column."""
        return (*self.transform.missing_codes, *self._column_codes.get(column, ()))

    @cached_property
    def _column_codes(self) -> dict[str, list[float]]:
        codes: dict[str, list[float]] = {}
        for column, code in codes_by_column(self.preparation, self.table):
            codes.setdefault(column, []).append(float(code))
        return codes

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(repr((self.table.key, self.preparation)).encode()).hexdigest()

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """The columns fit to colour or compare by, text before numeric codes."""
        fit = [column for column in describe(self.table).values() if column.groups]
        return tuple(column.name for column in sorted(fit, key=lambda column: column.numeric))

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each used column's share of the mean squared distance between two points."""
        variances = deviations(self.X, self.weights) ** 2
        shares = dict.fromkeys(self.transform.columns, 0.0)
        for feature, share in zip(self.transform.features, variances / (variances.sum() or 1), strict=True):
            shares[feature.column] += float(share)
        # Equal shares differ by rounding, which would show eight eighths as a mix of 12% and 13%.
        return {column: round(share, 12) for column, share in shares.items()}

    @cached_property
    def ranked_shares(self) -> dict[str, float]:
        """The columns' `shares`, the largest first, and equal ones in the table's order."""
        return dict(sorted(self.shares.items(), key=lambda item: -item[1]))

    @property
    def n_used(self) -> int:
        """The number of rows that get a cluster: the points, and the `partial` rows."""
        return len(self.rows) + (len(self.partial.rows) if self.partial else 0)

    @cached_property
    def left_out(self) -> Ints:
        """The table's rows that are not clustered."""
        unused = np.ones(self.table.n_rows, dtype=bool)
        unused[self.rows] = False
        if self.partial:
            unused[self.partial.rows] = False
        return np.flatnonzero(unused)

    def why_left_out(self, row: int) -> str:
        """Return every reason why this row of the table is not clustered, a sentence each."""
        table = self.table
        if row in table.aside:
            return table.aside[row]
        reasons = ["You left it out."] if row in self.preparation.leave_out else []
        reasons += [f"It fails the rule {quoted(rule)}." for rule, fails in self.failing.items() if fails[row]]
        if row in self.directionless:
            reasons.append(f"{self.transform.no_direction}.")
        if self.preparation.missing == "median" or (self.preparation.missing == "nearest" and reasons):
            return " ".join(reasons)
        if self.preparation.missing == "nearest":
            reasons.append("It has fewer than half of the values.")
        lacking = []
        for feature in self._suspects(row):
            column = feature.column
            number = table.numbers(column)[row]
            is_code = feature.is_number and number in (*self.transform.missing_codes, *feature.codes)
            if is_code or (table.blank[row, table.position(column)] and describe(table)[column].kind != "tick"):
                lacking.append(column)
            elif feature.is_number and np.isnan(number) and column != self.preparation.text:
                reasons.append(f"{quoted(table.text(column, [row])[0])} in {quoted(column)} is not a usable number.")
            elif feature.order and (answer := tidy(table.text(column, [row])[0])) not in feature.order:
                reasons.append(f"{quoted(answer)} in {quoted(column)} has no place in the order.")
        if lacking:
            reasons.append(f"No value for {listed(lacking, _MOST_REASONS)}.")
        if self.rows_are_routes and not reasons:
            reasons.append("An earlier line stands for this place.")
        return " ".join(reasons)

    def _suspects(self, row: int) -> list[Feature]:
        """Return a feature of each column in use whose cell in this row may be missing."""
        features, positions, always = self._used
        numbers = self.table.values[row, positions]
        doubted = always | np.isnan(numbers) | np.isin(numbers, self.transform.missing_codes)
        return [features[j] for j in np.flatnonzero(doubted)]

    @cached_property
    def _used(self) -> tuple[list[Feature], Ints, Mask]:
        """For each column in use: a feature, its position in the table, and whether it has rules of its own."""
        features = list(self.features.values())
        positions = np.array([self.table.position(feature.column) for feature in features], dtype=np.intp)
        own_rules = [bool(feature.codes) or not feature.is_number for feature in features]
        return features, positions, np.array(own_rules, dtype=bool)

    def to_units(self, points: Array | Sequence[float]) -> Array:
        """Convert scaled points (..., d) to the user's units."""
        return self.transform.to_units(points)

    def sites_in_units(self, result: Clustering) -> Array:
        """Return the sites (k, d) in the user's units. One on a row or a listed place has exactly that one's numbers.

        With a table of distances they are column numbers.
        """
        if self.distances is not None:
            return result.sites
        values = self.to_units(result.sites)
        if result.on_rows or not self.metric.keeps_columns:
            rows, squared = nearest(result.sites, self.X)
            values[squared == 0] = self.values[rows[squared == 0]]
        for sites in filter(None, (self.candidates, self.fixed)):
            found = sites.at(result.sites)
            values[found >= 0] = sites.values[found[found >= 0]]
        return values

    def row_names(self, positions: Ints | Sequence[int]) -> list[str]:
        """Return the names of the points at these positions: their label or ID, or else "Row 12"."""
        return self.names_of_rows(self.rows[np.asarray(positions, dtype=np.intp)])

    def names_of_rows(self, rows: Ints) -> list[str]:
        """Return the names of any rows of the table: their label or ID, or else "Row 12"."""
        column = self.key_column or self.preparation.text or label_column(self.table)
        labels = [""] * len(rows) if column is None else self.table.text(column, rows).tolist()
        return [label.strip() or f"Row {row + 1}" for label, row in zip(labels, rows, strict=True)]
