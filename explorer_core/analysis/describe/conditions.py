"""A test of one column, as rules print it: on the rows, in words and in SQL."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.lines import QUESTION, answers_text, is_year
from explorer_core.arrays import Array
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.transform import levels_of
from explorer_core.data.variables import Variable
from explorer_core.phrases import quoted
from explorer_core.readers.table import Mask, number_text


@dataclass(frozen=True)
class Condition:
    """Holds where `above` < value ≤ `up_to` and the value is none of `excluded`, and for a missing cell if `missing`.

    Values are those of `Dataset.values_of`, so positions in `variable.levels` for all but numbers.
    """

    variable: Variable
    above: float = -math.inf
    up_to: float = math.inf
    excluded: frozenset[int] = frozenset()
    missing: bool = True

    def __and__(self, other: "Condition") -> "Condition":
        above = max(self.above, other.above)
        up_to = min(self.up_to, other.up_to)
        return Condition(self.variable, above, up_to, self.excluded | other.excluded, self.missing and other.missing)

    def holds(self, values: Array) -> Mask:
        inside = (values > self.above) & (values <= self.up_to) & ~np.isin(values, list(self.excluded))
        return inside | (np.isnan(values) & self.missing)

    @property
    def levels(self) -> list[str]:
        """The values that meet it, unless the column holds numbers."""
        met = self.holds(np.arange(len(self.variable.levels), dtype=float))
        return [level for level, holds in zip(self.variable.levels, met, strict=True) if holds]

    def text(self, values: Array) -> str:
        """For a column with these values. Missing cells are mentioned only if it has any."""
        known = values[~np.isnan(values)]
        words = self._range_text(known) if self.variable.form == "number" else self._levels_text()
        if self.missing and len(known) < len(values):
            words = f"{words} or missing" if words else "missing"
        return f"{quoted(self.variable.name, QUESTION)} is {words}"

    def sql(self, data: Dataset) -> str:
        """Standard SQL, in which a missing cell is NULL or one of the codes that the user has named."""
        table, name = data.table, self.variable.name
        typed = table.header[table.position(name)]
        column = _quote(typed if typed and table.header.count(typed) == 1 else name, '"')
        if self.variable.form != "number":
            return self._levels_sql(data, column)
        tests = []
        if self.above > -math.inf:
            tests.append(f"{column} > {number_text(self.above)}")
        if self.up_to < math.inf:
            tests.append(f"{column} <= {number_text(self.up_to)}")
        own = [code for coded, code in data.choices.column_codes if coded == name]
        codes = ", ".join(number_text(float(code)) for code in (*data.transform.missing_codes, *own))
        if not self.missing:
            tests += [f"{column} NOT IN ({codes})"] if codes else []
            return " AND ".join(tests) or f"{column} IS NOT NULL"
        ways = [f"{column} IS NULL", *([f"{column} IN ({codes})"] if codes else [])]
        if self.above < self.up_to:
            ways.insert(0, " AND ".join(tests) or f"{column} IS NOT NULL")
        return f"({' OR '.join(ways)})"

    def _range_text(self, known: Array) -> str:
        if self.above >= self.up_to:
            return ""
        written = number_text if is_year(known) else partial(phrases.number, digits=17)
        above, up_to = written(self.above), written(self.up_to)
        if self.up_to == known.min() and self.above == -math.inf:
            return up_to
        ends = [f"over {above}"] if self.above > -math.inf else []
        ends += [f"at most {up_to}"] if self.up_to < math.inf else []
        return " but ".join(ends) or "given"

    def _levels_text(self) -> str:
        variable, levels = self.variable, self.levels
        lacking = [level for level in variable.levels if level not in levels]
        if not levels or not lacking:
            return "given" if levels else ""
        if variable.form == "yes/no":
            return "yes" if levels[0] == variable.levels[1] else "no"
        if variable.form == "category" and len(lacking) < len(levels):
            return f"anything but {phrases.listed(lacking, len(lacking))}"
        return answers_text(replace(variable, levels=tuple(map(quoted, variable.levels))), list(map(quoted, levels)))

    def _levels_sql(self, data: Dataset, column: str) -> str:
        """The side that takes missing cells is written as the rest, so that it takes them however they are spelled."""
        levels = set(self.levels)
        listed = set(self.variable.levels) - levels if self.missing else levels
        literals = ", ".join(_literals(data, self.variable, listed))
        if not literals:
            return "1 = 1" if self.missing else "1 = 0"
        return f"({column} NOT IN ({literals}) OR {column} IS NULL)" if self.missing else f"{column} IN ({literals})"


def _literals(data: Dataset, variable: Variable, levels: set[str]) -> list[str]:
    """Every way in which the file spells these values."""
    table, name = data.table, variable.name
    is_numeric = describe(table)[name].numeric
    if is_numeric and variable.form == "yes/no":
        return sorted(levels)
    rows = np.flatnonzero([level in levels for level in levels_of(table, name)])
    if is_numeric:
        return [number_text(number) for number in np.unique(table.numbers(name)[rows]).tolist() if number == number]
    return [_quote(cell, "'") for cell in sorted(set(table.text(name, rows)))]


def _quote(text: str, mark: str) -> str:
    return mark + text.replace("\0", "").replace(mark, 2 * mark) + mark
