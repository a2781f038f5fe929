"""Column type detection: whether a column holds measurements, a category, an ID, a date, text and so on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.answer_order import is_tick, non_answers, suggested_order
from explorer_core.phrases import tidy
from explorer_core.readers.table import Table, spread_rows
from explorer_core.runtime.threads import LONG_COLUMN, in_threads

MAX_LEVELS = 50  # of a category: past this a column is free text
_SAMPLE = 500
_ID_WIDTH = 5  # digits: narrower numbers of one width are usually measurements
_FEWEST_FOR_IDS = 6  # rows, to suspect an ID by its values
_SURE_TIES = 12  # expected among measurements, of which none occurs with a chance of under 1 in 100,000
_NARROWEST_NUMBERING = 100  # the range of numbers that are names: a narrower one may be a count or a grade
_FEWEST_ROWS = 10  # below this, 1, 2, 3 may well be measurements

Kind = Literal[
    "number", "scale", "category", "tick", "text", "id", "row number", "date", "constant", "sparse", "empty", "result",
    "weight", "minutes", "coordinate",
]  # fmt: skip
Suspect = Literal["id", "date", "class"]
REASONS: dict[Kind, str] = {
    "number": "numbers",
    "scale": "answers on a scale",
    "category": "a category",
    "tick": "yes or empty",
    "text": "text",
    "id": "an ID or a code",
    "row number": "a row number",
    "date": "a date or a time",
    "constant": "the same in every row",
    "sparse": "mostly empty",
    "empty": "empty",
    "result": "an earlier clustering",
    "weight": "the rows' weights",
    "minutes": "degrees and minutes",
    "coordinate": "a coordinate from another column",
}

_ID_NAME = re.compile(
    r"(^| )(id|uid|uuid|zip|zipcode|postcode|postal code|isbn|ean|sku|plz|postleitzahl|cep|postnummer|postnr"
    r"|code postal|c[oó]digo|codice|kod|identifiant|identificador|identifier)( |$)|(phone|code)( number)?$"
)
_SERIAL_NAME = re.compile(
    r"(^| )(no|nr|num|number|key|serial|nº)$|(nummer|nr|num[eé]ro|número|номер|番号|编号|번호)$"
    r"|^(index|idx|row|row ?names?|obs|unnamed \d+|)$"
)
_NUMBER_OF_NAME = re.compile(r"^(nr|nº|n[uú]m[eé]ro|numer|номер) ")  # heads a customer's number, or a count of them
# The number of one thing, as "branchnum" is. "Rooms number" is a count, and some numbers of physics are measurements.
_NUMBERED_NAME = re.compile(r"(?<=[^\W\d]{2}(?:[^\Ws\d]|(?<=s)s)) ?(num|number| no| nr)$")
_MEASURED_NUMBER = re.compile(r"wave|reynolds|rayleigh|nusselt|atomic|mass|copy|cell|particle|case|sunspot|max|min|avg")
_AMOUNT_NAME = re.compile(
    r"^(x|y|z)\d*$|(^| )(easting|northing|income|salary|wage|pay|price|cost|value|amount|revenue|sales|spend|budget"
    r"|balance|total|count|population|people|area|gdp|distance|umsatz|einkommen|preis|einwohner)s?( |$)"
)
_CLASS_NAME = re.compile(r"(^| )(class|label|group|cluster|target|type|category|segment|region|sex|gender)$")
_OUTCOME_NAME = re.compile(
    r"(^| )(class|label|cluster|target|segment|outcome|diagnosis|species|cultivar|variety|klasse|classe|clase)$"
    r"|^(response|quality|churn|churned|survived|y true)$"
)
_DATE_NAME = re.compile(r"(^| )(date|datetime|timestamp)$")
_EVENT_NAME = re.compile(
    r"(^| )(date|dt|day|time|start|end|since|until|born|birthday|dob|due|expiry|fecha|data|[a-z]{3,}ed)( |$)|datum"
)
# 1950 to 2064 in a spreadsheet's days, and 2001 to 2033 in Unix's seconds and milliseconds.
_DATE_SERIALS = ((18_264, 60_000), (1e9, 2e9), (1e12, 2e12))
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}\b|\d{{4}}-\d\d$|\d\d?:\d\d\b|(\d\d?[ -])?{_MONTH}[ .,-]+\d", re.IGNORECASE
)
_LABELLED_POINT = re.compile(r"\s*\d\d?\s*[-–=:.( ]\s*[^\W\d]{3}")
_ZERO_PADDED = re.compile(r"0\d+")


@dataclass(frozen=True)
class Column:
    """The detected type of one column.

    `numeric` says that most filled cells are numbers, and `groups` that it has few enough values to compare by.

    `suspect` is what a column of numbers may really be, where that is too doubtful to leave it out.
    """

    name: str
    kind: Kind
    numeric: bool
    groups: bool = False
    suspect: Suspect | None = None
    names_a_class: bool = False

    @property
    def reason(self) -> str:
        return REASONS[self.kind]


# A table never changes, and every choice of columns or scaling asks again. Entries go when their table does.
_DESCRIBED: WeakKeyDictionary[Table, dict[str, Column]] = WeakKeyDictionary()


def describe(table: Table) -> dict[str, Column]:
    """Return each column's detected type by name, in the table's order."""
    if table not in _DESCRIBED:
        each = in_threads if table.n_rows >= LONG_COLUMN else map
        _DESCRIBED[table] = {column.name: column for column in each(partial(describe_column, table), table.columns)}
    return _DESCRIBED[table]


def describe_column(table: Table, name: str) -> Column:
    """Return one column's detected type, without the time that all of them would take."""
    return _DESCRIBED[table][name] if table in _DESCRIBED else _Evidence(table, name).column()


def default_columns(table: Table) -> tuple[str, ...]:
    """Return the columns that are clustered by default: the measurements, or else any numbers that are not IDs."""
    numeric = [column for column in describe(table).values() if column.numeric or column.kind == "scale"]
    for kinds in (("number", "scale"), ("sparse", "date", "row number", "result"), ("coordinate",), ("constant",)):
        if names := tuple(column.name for column in numeric if column.kind in kinds):
            return names
    return ()


def ids_by_spread(table: Table) -> tuple[str, ...]:
    """Return the columns that are IDs only as they are named like "branchnum" and their numbers are spread evenly."""
    ids = (name for name, column in describe(table).items() if column.kind == "id")
    return tuple(name for name in ids if _Evidence(table, name, by_spread=False).column().kind != "id")


def answer_columns(table: Table) -> tuple[str, ...]:
    """Return the columns that may hold survey answers: mostly filled categories, and tick boxes."""
    return tuple(
        name
        for name, column in describe(table).items()
        if column.kind == "tick"
        or (column.kind == "category" and table.blank[table.is_data, table.position(name)].mean() <= 0.5)
    )


def known_order(table: Table, name: str, levels: Iterable[str]) -> tuple[str, ...]:
    """Return a column's answers from low to high, as its file declares or their words suggest; else ()."""
    if table.declared.get(name) != "ordinal":
        return suggested_order(levels)
    labels = table.value_labels[name]
    return tuple(dict.fromkeys(tidy(labels[code]) for code in sorted(labels.keys() - non_answers(labels))))


def label_column(table: Table) -> str | None:
    """Return the column that best names a row: free text, else an ID."""
    columns = describe(table).values()
    return next((column.name for kind in ("text", "id") for column in columns if column.kind == kind), None)


def words_of(title: str) -> str:
    """Split a column's title into lower-case words: "CustomerID" and "customer_id" give "customer id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


class _Evidence:
    """One column's facts, each worked out only if a rule asks for it: a table may have 50,000 columns."""

    def __init__(self, table: Table, name: str, by_spread: bool = True) -> None:
        self.by_spread = by_spread
        self.table, self.name, self.position = table, name, table.position(name)
        self.filled = ~table.blank[:, self.position] & table.is_data
        self.n_filled = int(np.count_nonzero(self.filled))
        numbers = table.numbers(name)
        self.has_number = self.filled & ~np.isnan(numbers)
        self.numbers: Array = numbers if self.has_number.all() else numbers[self.has_number]
        self.words = words_of(table.header[self.position])
        self.declared = table.declared.get(name)

    def column(self) -> Column:
        if self.n_filled == 0:
            return Column(self.name, "empty", numeric=False)
        if self.name in self.table.added:
            return Column(self.name, "coordinate", numeric=True)
        if self.declared == "measure":
            return Column(self.name, "number", numeric=True)
        if self._is_tick():
            return Column(self.name, "tick", numeric=False, groups=True)
        is_numeric = 2 * len(self.numbers) > self.n_filled
        if self.declared in ("date", "weight", "minutes"):
            return Column(self.name, self.declared, is_numeric)
        if is_numeric and self.declared != "category" and not self._is_labelled_scale():
            kind = self._number_kind()
            if kind == "number" and 1 < len(known_order(self.table, self.name, ())) <= MAX_LEVELS:
                return Column(self.name, "scale", numeric=False, groups=True)
            groups = kind != "constant" and self._is_coded()
            suspect = self._suspect() if kind == "number" else None
            return Column(self.name, kind, True, groups, suspect, groups and bool(_CLASS_NAME.search(self.words)))
        kind = self._text_kind()
        return Column(self.name, kind, numeric=False, groups=kind == "category")

    def _is_tick(self) -> bool:
        """Whether the column has one word for yes, and an empty cell for no."""
        empty = ~self.filled & self.table.is_data
        if self.n_filled < 2 or not empty.any() or (self.numbers != 1).any():
            return False
        if not is_tick(self._sample(1)[0], self.name):
            return False
        cells = {cell.strip() for cell in self.table.distinct_text(self.name, self.table.is_data)}
        return len(cells) == 2 and "" in cells

    def _number_kind(self) -> Kind:
        if self._whole and self._is_id():
            return "id"
        if self.numbers.min() == self.numbers.max():
            return "constant"
        if self._is_result():
            return "result"
        if self._is_date():
            return "date"
        if self._whole and self._counts_rows():
            return "row number"
        if self._whole and self._never_ties():
            return "id"
        if 2 * len(self.numbers) < self.table.n_rows - len(self.table.aside):
            return "sparse"
        return "id" if self.by_spread and self._whole and self._is_spread_evenly() else "number"

    def _suspect(self) -> Suspect | None:
        if _AMOUNT_NAME.search(self.words):
            return None
        low, high = self.numbers.min(), self.numbers.max()
        if _EVENT_NAME.search(self.words) and any(first <= low <= high <= last for first, last in _DATE_SERIALS):
            return "date"
        if not self._whole:
            return None
        if self._width >= _ID_WIDTH and len(self.numbers) >= _FEWEST_FOR_IDS and self._all_different:
            return "id"
        return "class" if self._is_class() else None

    def _text_kind(self) -> Kind:
        sample = self._sample(_SAMPLE)
        if 2 * sum(bool(_DATE.match(cell)) for cell in sample) > len(sample):
            return "date"
        distinct = len(set(sample))
        if distinct <= MAX_LEVELS and self.n_filled > len(sample):
            distinct = len({cell.strip() for cell in self.table.distinct_text(self.name, self.filled)})
        if distinct == 1 < self.n_filled:
            return "constant"
        if distinct <= MAX_LEVELS and (self.declared == "category" or distinct <= 0.8 * self.n_filled):
            return "category"
        return "id" if _ID_NAME.search(self.words) else "text"

    @cached_property
    def _whole(self) -> bool:
        return self.numbers[0].is_integer() and bool((self.numbers == np.rint(self.numbers)).all())

    @cached_property
    def _width(self) -> int:
        """The digits that all the whole numbers have, or 0 if they differ in that."""
        low, high = (f"{end:.0f}" for end in (self.numbers.min(), self.numbers.max()))
        return len(low) if len(low) == len(high) and low.isdecimal() else 0

    @cached_property
    def _all_different(self) -> bool:
        head = self.numbers[:_SAMPLE]
        return len(set(head.tolist())) == len(head) and len(np.unique(self.numbers)) == len(self.numbers)

    def _sample(self, most: int) -> list[str]:
        rows = np.flatnonzero(self.filled)[spread_rows(self.n_filled, most)]
        return [cell.strip() for cell in self.table.text(self.name, rows)]

    def _is_id(self) -> bool:
        if _ID_NAME.search(self.words):
            return True
        named = self.words or (self.position == 0 and any(self.table.header))  # an empty corner heads row names
        serial = _SERIAL_NAME.search(self.words) or self.words.endswith("id")
        if named and serial and self._is_serial():
            return True
        if self.words and _SERIAL_NAME.search(self.words) and self._width >= _ID_WIDTH:
            return True  # a customer's number may come again, with each of their orders
        if _NUMBER_OF_NAME.search(self.words) and self._width >= _ID_WIDTH and self._all_different:
            return True
        return self._is_zero_padded()

    def _never_ties(self) -> bool:
        """Return whether the numbers all differ, in a range so narrow that measurements would tie."""
        if len(self.table.columns) == 1 or _AMOUNT_NAME.search(self.words) or self._width < _ID_WIDTH - 1:
            return False
        expected_ties = len(self.numbers) ** 2 / (2 * np.ptp(self.numbers))
        return bool(expected_ties >= _SURE_TIES) and self._all_different

    def _is_spread_evenly(self) -> bool:
        """Return whether a column named like "branchnum" fills its range evenly, where a count has a peak or a tail."""
        if not _NUMBERED_NAME.search(self.words) or _MEASURED_NUMBER.search(self.words):
            return False
        sample = self.numbers[spread_rows(len(self.numbers), _SAMPLE)]
        distinct, low, width = np.unique(sample), sample.min(), np.ptp(sample)
        if _AMOUNT_NAME.search(self.words) or len(distinct) < _FEWEST_FOR_IDS or low < 0 or not (distinct % 5).any():
            return False
        # Kolmogorov's distance from an even spread, against its 5% level.
        distance = np.abs((distinct - low) / width - np.linspace(0, 1, len(distinct))).max()
        is_even = distance <= np.clip(1.36 / np.sqrt(len(distinct)), 0.1, 0.35)
        return bool(width >= _NARROWEST_NUMBERING and is_even and 0.2 <= (np.median(sample) - low) / width <= 0.8)

    def _is_labelled_scale(self) -> bool:
        """Return whether the column is a scale with words at its ends: "1 - Poor", 2, 3, 4, "5 - Excellent"."""
        if len(self.numbers) == self.n_filled or not self._whole or np.ptp(self.numbers) > 10:
            return False
        worded = np.flatnonzero(self.filled & np.isnan(self.table.numbers(self.name)))[:_SAMPLE]
        return any(_LABELLED_POINT.match(cell) for cell in self.table.text(self.name, worded))

    def _is_class(self) -> bool:
        """Return whether these look like class labels: few whole values, named so or in runs in the last column."""
        if _OUTCOME_NAME.search(self.words):
            return len(np.unique(self.numbers)) <= min(MAX_LEVELS, len(self.numbers) // 3)
        is_last = self.position == len(self.table.columns) - 1
        if not (is_last and self._is_coded()):
            return False
        return len(np.flatnonzero(np.diff(self.numbers))) < len(np.unique(self.numbers))

    def _is_serial(self) -> bool:
        """Return whether the values look like serial numbers: all different, and dense or rising."""
        distinct = np.unique(self.numbers)
        dense = distinct[-1] - distinct[0] < 3 * len(distinct)
        return len(distinct) == len(self.numbers) > 1 and bool(dense or (np.diff(self.numbers) > 0).all())

    def _is_zero_padded(self) -> bool:
        """Return whether the smallest number has leading zeros, as codes do. Two digits, as in hours, do not count."""
        if self.table.origin is None:
            return False
        row = np.flatnonzero(self.has_number)[self.numbers.argmin()]
        cell = self.table.text(self.name, [row])[0].strip()
        return len(cell) > 2 and bool(_ZERO_PADDED.fullmatch(cell))

    def _counts_rows(self) -> bool:
        if len(self.numbers) < _FEWEST_ROWS or self.words in ("x", "y", "z"):
            return False
        return bool((self.position == 0 or self.numbers[0] in (0, 1)) and (np.diff(self.numbers) == 1).all())

    def _is_date(self) -> bool:
        if _DATE_NAME.search(self.words):
            return True
        if not self._whole:
            return False
        low, high = self.numbers.min(), self.numbers.max()
        if self.words == "year":
            return bool(1500 <= low <= high <= 2200)
        if not 1900_01_01 <= low <= high <= 2100_12_31:
            return False
        months, days = divmod(self.numbers % 10_000, 100)
        return bool(((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all())

    def _is_result(self) -> bool:
        """Return whether the column is the "cluster" or "distance" that an export of labelled rows adds."""
        at = self.position - self.name.startswith("distance")
        pair = " ".join(self.table.columns[at : at + 2])
        return bool(re.fullmatch(r"cluster( \(\d+\))? distance( \(\d+\))?", pair))

    def _is_coded(self) -> bool:
        """Return whether the column has very few whole values, or few under a name such as "class"."""
        most = MAX_LEVELS if _CLASS_NAME.search(self.words) else 3
        if not self._whole or len(self.numbers) < _FEWEST_ROWS or len(set(self.numbers[:_SAMPLE].tolist())) > most:
            return False
        return len(np.unique(self.numbers)) <= min(most, len(self.numbers) // 3)
