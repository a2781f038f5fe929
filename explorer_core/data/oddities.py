"""Data quality warnings, such as likely IDs, codes and outliers. Each has a remedy that the user may apply."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.answer_order import suggested_order
from explorer_core.data.columns import describe, label_column
from explorer_core.data.missing_codes import likely_codes
from explorer_core.data.pivot import suggested_pivot
from explorer_core.data.transform import levels_in
from explorer_core.phrases import listed, quoted, rows_named
from explorer_core.readers.table import number_text, spread_rows

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset

EXTREME = 5  # interquartile ranges from the median: nearly 7 standard deviations of a bell curve
_LONE = 3  # times as far out as the next row: such a row is more likely a slip than the end of a tail
_TAIL = 3  # times as far from the median to the 95th percentile as to the 5th; an exponential has 3.6
_IQR_ERROR = 1.17  # over √n: the relative standard error of a bell curve's interquartile range
_SAMPLE = 20_000  # rows, for percentiles
_FEWEST = 10  # rows, below which nothing is usual
_MOST_CODED = 4  # columns. Pixels and answers on a scale take few values too, but then many columns do
_REPEATS = 0.99  # rank correlation; columns that only share some clusters stay well below it
_REPEATS_SHAPE = 2_000, 300  # the most rows and columns that are compared in pairs
_MOST_PAIRS = 12  # that are spelled out
_FEWEST_FOR_REPEATS = 20  # rows, below which two columns may be in one order by chance
_FEWEST_FOR_SUMS = 5  # rows, below which one may be the sum of the others by chance
_ROUNDING = 5e-3  # by which a published sum may miss the sum of its rounded parts
_FEWEST_ANSWERS = 3  # ordered columns, to call a table a survey
_MOST_NAMES = 5_000  # rows: a longer table is no list of countries
_AGGREGATE = re.compile(
    r"(?i)\s*((grand )?total|world|all countries|oecd( members|\W+(total|average))?|euro(pean union| area)\b.*"
    r"|eu\W?(15|27|28)\b.*|(high|low|(low & |lower |upper )?middle) income)\s*"
)


@dataclass(frozen=True)
class Oddity:
    """A warning, `doubt`, about some `columns`. `remedy` is a button's label for the `changes` to the Preparation.

    Without a remedy, it only tells. An `urgent` one can decide the clusters by itself. `details` are further sentences.
    """

    doubt: str
    remedy: str
    changes: dict[str, Any] = field(repr=False)
    columns: tuple[str, ...] = ()
    urgent: bool = True
    details: tuple[str, ...] = ()

    @property
    def note(self) -> str:
        remedy = [f"Remedy: {self.remedy[0].lower()}{self.remedy[1:]}."] if self.remedy else []
        return " ".join([self.doubt, *self.details, *remedy])


class Inspection:
    """The data quality checks on one dataset."""

    def __init__(self, dataset: "Dataset") -> None:
        self.dataset = dataset
        self.preparation = dataset.preparation
        self.columns = describe(dataset.table)
        features = dataset.transform.features
        self.numbers = {feature.column: j for j, feature in enumerate(features) if feature.is_number}

    @cached_property
    def oddities(self) -> dict[str, Oddity]:
        """The warnings by the name of their check, the gravest first."""
        if self.dataset.kind.picture == "curves":  # neighbouring steps are alike by nature, and none is to be dropped
            of_rows = {"codes": self._codes(), "sums": self._sums(), "gaps": self._gaps(), "extreme": self._extreme()}
            return {check: oddity for check, oddity in of_rows.items() if oddity}
        if long := self._long():  # all else would be about a mixture of indicators
            return {"long": long}
        found = {
            "codes": self._codes(),
            "sums": self._sums(),
            "ids": self._ids(),
            "dates": self._dates(),
            "classes": self._classes(),
            "coded": self._coded(),
            "answers": self._answers(),
            "gaps": self._gaps(),
            "repeats": self._repeats(),
            "tails": self._tails(),
            "extreme": self._extreme(),
        }
        return {kind: oddity for kind, oddity in found.items() if oddity}

    @cached_property
    def extreme(self) -> Ints:
        """The outliers, (m, 2), farthest first: a point's position, and the feature in which it is far out."""
        X = self.dataset.X
        _, low, middle, high, _ = self._percentiles
        spread = np.where(self._judged, high - low, np.inf)
        reach = EXTREME * self._allowance * spread
        points = np.flatnonzero(((middle + reach < X) | (middle - reach > X)).any(axis=1))
        far = np.abs(X[points] - middle) / spread
        return np.column_stack([points, far.argmax(axis=1)])[np.argsort(-far.max(axis=1), kind="stable")]

    def _long(self) -> Oddity | None:
        pivot = () if self.preparation.pivot else suggested_pivot(self.dataset.table)
        if not pivot or pivot[1] not in self.numbers:
            return None
        names, values, *_ = pivot
        doubt = f"{quoted(values)} mixes the values of {listed(levels_in(self.dataset.table, names), 3)}."
        afresh = type(self.preparation)(scale=self.preparation.scale, missing=self.preparation.missing, pivot=pivot)
        return Oddity(doubt, "Spread them into columns", vars(afresh), (values,))

    def _codes(self) -> Oddity | None:
        names = list(self.numbers)
        values = self._values
        suspects: dict[float, list[str]] = defaultdict(list)
        for j, code in likely_codes(values):
            suspects[code].append(names[j])
        if not suspects:
            return None
        everywhere, in_one = self.preparation.missing_codes, self.preparation.column_codes
        for code, columns in suspects.items():
            is_a_number_elsewhere = (values == code).any(axis=0).sum() > len(columns)
            if is_a_number_elsewhere or code == 0:
                in_one += tuple((column, code) for column in columns)
            else:
                everywhere += (code,)
        found = [f"{number_text(code)} in {listed(columns, 3)}" for code, columns in list(suspects.items())[:4]]
        return Oddity(
            f"May be a code for “missing”, but is used as a number: {'; '.join(found)}.",
            "Count as missing",
            {"missing_codes": everywhere, "column_codes": in_one},
            tuple(dict.fromkeys(column for columns in suspects.values() for column in columns)),
        )

    def _sums(self) -> Oddity | None:
        origin = self.dataset.table.origin
        if origin and origin.asked.keep_totals:
            return None
        points = sorted({*self._sum_of_the_others(), *self._named_as_sums()})
        if not points:
            return None
        rows = self.dataset.rows[points]
        named = f" ({listed(self.dataset.row_names(points), 3)})" if label_column(self.dataset.table) else ""
        doubt = f"May be a sum or an average of other rows, but is clustered: {rows_named(rows, 3)}{named}."
        return Oddity(doubt, "Leave it out" if len(rows) == 1 else "Leave them out", self._without_rows(rows))

    def _sum_of_the_others(self) -> list[int]:
        values = self._values
        if len(values) < _FEWEST_FOR_SUMS or not self.numbers:
            return []
        largest = values.max(axis=0)
        adds_up = np.isclose(largest, values.sum(axis=0) - largest, rtol=_ROUNDING, atol=0)
        adds_up &= (values.min(axis=0) >= 0) & ((values > 0).sum(axis=0) >= _FEWEST_FOR_SUMS)
        votes = np.bincount(values[:, adds_up].argmax(axis=0), minlength=1)
        return [int(votes.argmax())] if votes.max() >= max(1, len(self.numbers) / 2) else []

    def _named_as_sums(self) -> list[int]:
        table, rows = self.dataset.table, self.dataset.rows
        column = label_column(table)
        if column is None or self.columns[column].numeric or len(rows) > _MOST_NAMES:
            return []
        points = [point for point, name in enumerate(table.text(column, rows)) if _AGGREGATE.fullmatch(name)]
        return points if 2 * len(points) < len(rows) else []

    def _ids(self) -> Oddity | None:
        names = self._suspected("id")
        doubt = f"{listed(names)} may be an ID, being whole numbers of one width that are all different."
        return self._unfit_columns(names, doubt) if len(names) == 1 else None  # several such are measurements

    def _dates(self) -> Oddity | None:
        names = self._suspected("date")
        return self._unfit_columns(names, f"{listed(names)} may hold dates, stored as numbers of days or seconds.")

    def _classes(self) -> Oddity | None:
        names = self._suspected("class")
        doubt = f"{listed(names)} may hold a known class or outcome, which the clusters would partly repeat."
        return self._unfit_columns(names, doubt)

    def _coded(self) -> Oddity | None:
        names = [name for name in self.numbers if self.columns[name].groups and not self.columns[name].suspect]
        doubt = f"{listed(names)} may hold codes rather than amounts, having only a few whole values."
        return self._unfit_columns(names, doubt) if len(names) <= _MOST_CODED else None

    def _answers(self) -> Oddity | None:
        if self.preparation.answers or self.preparation.columns is not None:
            return None
        taken = {*self.dataset.transform.columns, *self.preparation.describe_only}
        unused = [name for name, column in self.columns.items() if column.kind == "category" and name not in taken]
        if len(unused) < _FEWEST_ANSWERS:
            return None
        ordered = tuple(name for name in unused if suggested_order(levels_in(self.dataset.table, name)))
        if len(ordered) < _FEWEST_ANSWERS:
            return None
        doubt = f"{listed(ordered, 2)} hold answers in words, which are not used."
        return Oddity(doubt, "Use the answers", {"answers": True}, ordered, urgent=len(ordered) > len(self.numbers))

    def _gaps(self) -> Oddity | None:
        dataset = self.dataset
        if self.preparation.missing != "drop" or not dataset.placeable or len(dataset.rows) < _FEWEST:
            return None
        rows = phrases.count(dataset.placeable, "row that is left out has", "rows that are left out have")
        doubt = f"{rows} at least half of the values."
        return Oddity(doubt, "Place such rows by what they have", {"missing": "nearest"}, urgent=False)

    def _repeats(self) -> Oddity | None:
        most_rows, most_columns = _REPEATS_SHAPE
        names = list(self.numbers)
        if len(self._values) < _FEWEST_FOR_REPEATS or not 2 < len(names) <= most_columns:
            return None
        alike = np.abs(_rank_correlations(self._values[spread_rows(len(self._values), most_rows)])) >= _REPEATS
        originals = {names[j]: names[alike[j].argmax()] for j in range(len(names)) if alike[j, :j].any()}
        if not originals:
            return None
        pairs = [f"{quoted(name)} repeats {quoted(original)}." for name, original in originals.items()]
        repeats = phrases.count(len(pairs), "column repeats another", "columns repeat others")
        doubt = f"{repeats}, so the same thing counts twice: {listed(list(originals), 2)}."
        oddity = self._unfit_columns(list(originals), doubt, "Leave the repeats out")
        return oddity and replace(oddity, details=tuple(pairs[:_MOST_PAIRS]))

    def _tails(self) -> Oddity | None:
        least, _, middle, _, most = self._percentiles
        long = most - middle > _TAIL * self._allowance * (middle - least)
        long &= self._judged & (self.dataset.values.min(axis=0) >= 0) & (middle > least)
        names = tuple(name for name, j in self.numbers.items() if long[j] and name not in self.preparation.log)
        doubt = f"A few large values outweigh the rest in {listed(names)}."
        changes = {"log": (*self.preparation.log, *names)}
        return Oddity(doubt, "Use a log scale", changes, names, urgent=False) if names else None

    def _extreme(self) -> Oddity | None:
        rows = self.dataset.rows[self.extreme[:, 0]]
        if len(rows) == 0:
            return None
        point, j = self.extreme[0]
        value = f"{phrases.number(self.dataset.values[point, j])} in {quoted(self.dataset.names[j])}"
        doubt = (
            f"{phrases.count(len(rows), 'extreme row')} may pull a site away, unless set aside: {rows_named(rows, 5)}."
        )
        doubt += f" {'It' if len(rows) == 1 else 'The first'} has {value}."
        distances = np.sort(np.abs(self.dataset.X[:, j] - self._percentiles[2, j]))
        if distances[-1] <= _LONE * distances[-2]:  # whether to set such rows aside depends on the clustering
            return Oddity(doubt, "", {}, urgent=False)
        # A slip also spoils the scaling, which only leaving it out mends.
        return Oddity(doubt, f"Leave out {rows_named(rows[:1])}", self._without_rows(rows[:1]))

    def _suspected(self, what: str) -> list[str]:
        return [name for name in self.numbers if self.columns[name].suspect == what]

    def _unfit_columns(self, names: list[str], doubt: str, remedy: str = "Describe only") -> Oddity | None:
        """Return a warning whose remedy stops clustering these columns, or None if no column would remain."""
        if not 0 < len(names) < len(self.dataset.transform.columns):
            return None
        return Oddity(doubt, remedy, {"describe_only": (*self.preparation.describe_only, *names)}, tuple(names))

    def _without_rows(self, rows: Ints) -> dict[str, Any]:
        return {"leave_out": (*self.preparation.leave_out, *rows.tolist())}

    @cached_property
    def _values(self) -> Array:
        """The numeric features in the file's units, (n, len(numbers))."""
        values = self.dataset.values
        return values if len(self.numbers) == values.shape[1] else values[:, list(self.numbers.values())]

    @cached_property
    def _percentiles(self) -> Array:
        X = self.dataset.X
        return np.percentile(X[spread_rows(len(X), _SAMPLE)], [5, 25, 50, 75, 95], axis=0)

    @cached_property
    def _judged(self) -> np.ndarray:
        """The features (d,) that are measurements with a usual range."""
        _, low, _, high, _ = self._percentiles
        measured = np.zeros(len(low), dtype=bool)
        measured[[j for name, j in self.numbers.items() if not self.columns[name].groups]] = True
        # By direction, a long vector pulls no harder than a short one.
        return measured & (high > low) & (len(self.dataset.X) >= _FEWEST and not self.dataset.metric.ignores_length)

    @cached_property
    def _allowance(self) -> float:
        """The factor by which some column's range is too narrow by chance: √(2 ln d) standard errors."""
        n, d = self.dataset.X.shape
        return float(np.exp(_IQR_ERROR * np.sqrt(2 * np.log(d) / n)))


def _rank_correlations(values: Array) -> Array:
    """Return Spearman's correlations between the columns, (d, d). A constant column has 0."""
    ranks = np.empty(values.shape)
    for j, column in enumerate(values.T):
        ordered = np.sort(column)
        ranks[:, j] = np.searchsorted(ordered, column, "left") + np.searchsorted(ordered, column, "right")
    ranks -= ranks.mean(axis=0)
    lengths = np.linalg.norm(ranks, axis=0)
    ranks /= np.where(lengths > 0, lengths, 1)
    return ranks.T @ ranks
