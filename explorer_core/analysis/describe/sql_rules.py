"""Decision rules as one SQL CASE expression, for a database into which the file was loaded."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer_core.analysis.describe.rules import Condition, Rules, is_single_precision
from explorer_core.analysis.describe.sql_dialects import ANSI, DIALECTS, SQLITE, Dialect
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.partial_rows import questions
from explorer_core.data.transform import Feature
from explorer_core.data.variables import Variable, values_of
from explorer_core.readers.grid import matches
from explorer_core.readers.table import number_text, spread_rows

_MOST_CHECKED = 100  # columns: of more, only those that a rule reads or that have a gap are checked for one
_SAMPLE = 2_000  # rows, to see whether cells such as 2.331 mean what a database takes them for
_MOST_REPLACED = 8  # different units and words in a column of numbers
_EXACT_DIGITS = 15  # of a decimal that every database turns into the nearest double
_PLAIN = r"^ *[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)? *$"
_TRUTH = {"false": "0", "true": "1"}


def rules_sql(rules: Rules, dialect: str = "ansi") -> str:
    """Return a CASE expression that gives a row's cluster from 1, or NULL if it lacks a value that clustering needs.

    `dialect` is a key of DIALECTS.
    """
    data = rules.data
    columns = {variable: _Column(data, variable, DIALECTS[dialect]) for variable in data.variables}
    used = dict.fromkeys(condition.variable for rule in rules.rules for condition in rule.conditions)
    needed = [column for column in columns.values() if column.is_needed]
    unplaced = []
    if DIALECTS[dialect] is ANSI and (tests := [test for each in used if (test := columns[each].name_is_text)]):
        unplaced.append("/* The database takes a name for text. */\n       " + "\n    OR ".join(tests))
    for column in needed:
        if len(needed) <= _MOST_CHECKED or column.variable in used or np.isnan(column.values).any():
            unplaced.append(column.unusable)
    if data.preparation.missing == "nearest":
        by_name = {variable.column: column for variable, column in columns.items()}
        gaps = [f"CASE WHEN {by_name[name].unusable} THEN 1 ELSE 0 END" for name in questions(data.transform)]
        sums = ["\n      + ".join(gaps[i : i + _MOST_CHECKED]) for i in range(0, len(gaps), _MOST_CHECKED)]
        unplaced.append(f"({') + ('.join(sums)}) > {len(gaps) // 2}" if gaps else "1 = 0")
    zero_is_origin = all(feature.is_number and feature.centre == 0 for feature in data.transform.features)
    if data.metric.ignores_length and zero_is_origin and needed:  # a row of zeros has no direction
        zeros = [f"{column.number} = 0" for column in needed]
        groups = [" AND ".join(zeros[i : i + _MOST_CHECKED]) for i in range(0, len(zeros), _MOST_CHECKED)]
        unplaced.append(" AND ".join(f"({group})" for group in groups))  # SQLite limits an expression's depth
    lines = [f"  WHEN {test} THEN NULL" for test in dict.fromkeys(unplaced) if test != "1 = 0"]
    for rule in rules.rules:
        test = "\n   AND ".join(columns[condition.variable].test(condition) for condition in rule.conditions)
        lines.append(f"  WHEN {test or '1 = 1'}\n  THEN {rule.cluster + 1}")
    return "\n".join(["CASE", *lines, "END\n"])


@dataclass(frozen=True)
class _Column:
    """A column as a database holds it: as numbers, which tests compare, or as words, which they list."""

    data: Dataset
    variable: Variable
    dialect: Dialect

    @cached_property
    def name(self) -> str:
        return self.dialect.name(self._title)

    @cached_property
    def values(self) -> np.ndarray:
        """The column's value in every row of the table, as conditions read it."""
        return values_of(self.data.table, self.variable, self._codes)

    @property
    def is_needed(self) -> bool:
        """Whether a row without a value here has no cluster."""
        feature = self.data.features.get(self.variable.column)
        return feature is not None and self.data.preparation.missing == "drop" and "" not in self.variable.levels

    @property
    def name_is_text(self) -> str:
        """A test for a database that takes the name in double quotes for text, and would give all rows one cluster."""
        if self._is_words and self._title in self._spellings:
            return ""
        return f"{self._as_text} = {self.dialect.text(self._title)}"

    @property
    def unusable(self) -> str:
        """A test for a cell that keeps its row out of every cluster."""
        if self._is_words:
            if self.variable.form == "ordered":
                return self._among((cell for cell, value in self._spellings.items() if value == value), rest=True)
            # A value that is new counts as none of the known ones, as in a saved model.
            return self._among(cell for cell, value in self._spellings.items() if math.isnan(value))
        not_positive = [f"{self.number} <= 0"] if self.data.features[self.variable.column].log == "log" else []
        return " OR ".join([*self._missing_number, *not_positive])

    def test(self, condition: Condition) -> str:
        """Write the condition. It is not about missing cells if `unusable` has dealt with them."""
        if self.variable.answer:
            return self._lists_answer(self.variable.answer, condition)
        if self._is_words:
            # The side that takes missing cells is written as the rest, so that it takes new values too.
            met = condition.holds(np.array([*self._spellings.values()]))
            cells = [cell for cell, holds in zip(self._spellings, met, strict=True) if holds != condition.missing]
            return self._among(cells, rest=condition.missing)
        if self.variable.form != "number":
            numbers, rows = np.unique(self.data.table.numbers(self.variable.column), return_index=True)
            known = ~np.isnan(self.values[rows]) & ~np.isnan(numbers)
            listed = numbers[known & (condition.holds(self.values[rows]) != condition.missing)].tolist()
            tests = [f"{self.number} {'NOT IN' if condition.missing else 'IN'} ({_listed(listed)})"] if listed else []
            inside = " AND ".join(tests) or ("1 = 1" if condition.missing else "1 = 0")
        else:
            tests = [f"{self.number} > {self._threshold(condition.above)}"] if condition.above > -math.inf else []
            tests += [f"{self.number} <= {self._threshold(condition.up_to)}"] if condition.up_to < math.inf else []
            inside = " AND ".join(tests) or f"{self.number} IS NOT NULL"
            inside = inside if condition.above < condition.up_to else "1 = 0"
        if self.is_needed:
            return inside
        if condition.missing:
            return f"({' OR '.join([inside, *self._missing_number])})"
        return f"{inside} AND {self.number} NOT IN ({_listed(self._codes)})" if self._codes else inside

    def _lists_answer(self, answer: Feature, condition: Condition) -> str:
        """Test for one of several answers in a cell, in any combination. Longer answers that contain it go first."""
        level, rest = str(answer.level), self.name
        for other in sorted(self.data.transform.levels[answer.column], key=len, reverse=True):
            if other != level and level.casefold() in other.casefold():
                rest = f"REPLACE({rest}, {self.dialect.text(other)}, '')"
        signs = [sign for sign, holds in zip(("=", "<>"), condition.holds(np.arange(2.0)), strict=True) if holds]
        tests = " OR ".join(f"REPLACE({rest}, {self.dialect.text(level)}, '') {sign} {rest}" for sign in signs)
        return f"(({tests or '1 = 0'}) {'OR' if condition.missing else 'AND NOT'} {self.unusable})"

    @cached_property
    def _title(self) -> str:
        table = self.data.table
        typed = table.header[table.position(self.variable.column)]
        if not typed.strip() or table.header.count(typed) > 1:
            return self.variable.column
        is_text_file = table.origin is not None and table.origin.used.separator is not None
        return typed.strip() if is_text_file and self.dialect.trims_names else typed

    @cached_property
    def _codes(self) -> tuple[float, ...]:
        return self.data.codes_of(self.variable.column)

    @property
    def _as_text(self) -> str:
        return f"CAST({self.name} AS {self.dialect.text_type})"

    @cached_property
    def _is_words(self) -> bool:
        return not describe(self.data.table)[self.variable.column].numeric

    @cached_property
    def _spellings(self) -> dict[str, float]:
        """The value of each different cell, and of the code that may be stored in place of a label."""
        cells = self.data.table.text(self.variable.column).tolist()
        spellings = {"": math.nan} | dict(zip(cells, self.values.tolist(), strict=True))
        codes = {write(code): spellings[label] for label, code in self._labels.items() for write in (number_text, repr)}
        return codes | spellings

    @cached_property
    def _labels(self) -> dict[str, float]:
        """The code of each label, in a file from a statistics package."""
        return {cell: code for cell, code in self._odd.items() if not math.isnan(code)}

    @cached_property
    def _is_boolean(self) -> bool:
        """True and false are stored as a type of their own, as 1 and 0, or as text."""
        words = [cell.strip().lower() for cell, value in self._spellings.items() if cell and not math.isnan(value)]
        return len(set(words)) == len(words) > 0 and set(words) <= _TRUTH.keys()

    def _among(self, cells: Iterable[str], rest: bool = False) -> str:
        """A test for these cells, or for all others. NULL goes with the empty cell."""
        listed, column = set(cells), self.name
        takes_null = ("" in listed) != rest
        if self._is_boolean:
            listed = {cell.strip().lower() for cell in listed}
            listed |= {_TRUTH[cell] for cell in listed & _TRUTH.keys()}
            column = f"LOWER(TRIM({self._as_text}))"
        elif self._labels:
            column = self._as_text
        # DuckDB loads Yes and No as a boolean, which cannot be compared with empty text.
        tests = [f"{self._as_text} {'<>' if rest else '='} ''"] if "" in listed else []
        if listed := listed - {""}:
            tests.insert(
                0, f"{column} {'NOT IN' if rest else 'IN'} ({', '.join(map(self.dialect.text, sorted(listed)))})"
            )
        inside = (" AND " if rest else " OR ").join(tests) or ("1 = 1" if rest else "1 = 0")
        return f"({inside} OR {self.name} IS NULL)" if takes_null else inside

    @cached_property
    def _odd(self) -> dict[str, float]:
        """The different cells that a database would not take for the number beside them."""
        table, name = self.data.table, self.variable.column
        cells = table.cells[table.position(name)]
        if isinstance(cells, np.ndarray) or cells.type != "string":
            return {}
        rows = np.union1d(np.flatnonzero(~matches(cells, _PLAIN)), spread_rows(table.n_rows, _SAMPLE))
        numbers = dict(zip(table.text(name, rows).tolist(), table.numbers(name)[rows].tolist(), strict=True))
        return {cell: number for cell, number in numbers.items() if cell and _plain_number(cell) != number}

    @cached_property
    def number(self) -> str:
        """The column as a number or NULL. With units or words it is read through text, however it is stored."""
        words = sorted(cell for cell, number in self._odd.items() if math.isnan(number))
        replacements = next(self._cleanings(), None)
        if self._odd and replacements is not None and len(words) <= _MOST_REPLACED:
            text = f"TRIM({self._as_text})"
            for word in dict.fromkeys(["", *(word.strip(" ") for word in words)]):
                text = f"NULLIF({text}, {self.dialect.text(word)})"
            for old, new in replacements:
                text = f"REPLACE({text}, {self.dialect.text(old)}, {self.dialect.text(new)})"
            return f"CAST({text} AS {self.dialect.number_type})"
        # SQLite's own import makes every column text, in which '10' is less than '9'.
        return f"CAST(NULLIF({self.name}, '') AS REAL)" if self.dialect is SQLITE else self.name

    def _cleanings(self) -> Iterator[list[tuple[str, str]]]:
        """Lists of replacements that turn every cell into its number, and leave a stored number as it is."""
        numbers = {cell: number for cell, number in self._odd.items() if not math.isnan(number)}
        units = {unit for cell in numbers for unit in re.findall(r"[^\d.,+-]+", cell)}
        if len(units) > _MOST_REPLACED or units & {"e", "E"}:
            return
        hundredths = "e-2" if self.variable.column in self.data.table.percentages else ""
        removals = [
            (unit, hundredths if "%" in unit else "") for unit in sorted(units, key=lambda unit: (-len(unit), unit))
        ]
        for replacements in (removals, [*removals, (",", "")], [*removals, (",", ".")]):
            if all(_plain_number(_replaced(cell, replacements)) == number for cell, number in numbers.items()):
                yield replacements

    @property
    def _missing_number(self) -> list[str]:
        return [f"{self.number} IS NULL", *([f"{self.number} IN ({_listed(self._codes)})"] if self._codes else [])]

    def _threshold(self, cut: float) -> str:
        """A float32 that reads 0.1 is a little more than that, so the threshold moves up to meet it."""
        if is_single_precision(self.data.table, self.variable.column) and abs(cut) < np.finfo(np.float32).max:
            last = np.float32(cut)
            if float(str(last)) > cut:
                last = np.nextafter(last, np.float32(-np.inf))
            cut = max(float(last), float(str(last)))
        return _literal(cut)


def _replaced(cell: str, replacements: list[tuple[str, str]]) -> str:
    for old, new in replacements:
        cell = cell.replace(old, new)
    return cell


def _plain_number(cell: str) -> float | None:
    return float(cell) if re.match(_PLAIN, cell, re.ASCII) else None


def _listed(numbers: Iterable[float]) -> str:
    return ", ".join(map(_literal, numbers))


def _literal(number: float) -> str:
    """A long number gets an exponent, which makes it a double and not a decimal."""
    text = number_text(number)
    return f"{text}e0" if "." in text and "e" not in text and len(text) > _EXACT_DIGITS else text
