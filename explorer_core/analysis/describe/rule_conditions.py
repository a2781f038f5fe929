"""`Condition`: one test in a decision rule, such as "age is over 30", applied to rows or written in words."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.profile_lines import QUESTION, answers_text, is_year
from explorer_core.arrays import Array
from explorer_core.data.variables import Variable
from explorer_core.phrases import quoted
from explorer_core.readers.table import Mask, Table, number_text, spread_rows

_SAMPLE = 1_000  # rows


@dataclass(frozen=True)
class Condition:
    """The test `above` < value ≤ `up_to`, with the value not among `excluded`. A missing cell passes if `missing`.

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
        """Write the condition for a column with these values. Missing cells are mentioned only if it has any."""
        known = values[~np.isnan(values)]
        words = self._range_text(known) if self.variable.form == "number" else self._levels_text()
        if self.missing and len(known) < len(values):
            words = f"{words} or missing" if words else "missing"
        return f"{quoted(self.variable.name, QUESTION)} is {words}"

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


def is_single_precision(table: Table, column: str) -> bool:
    """Whether the file stores this column as float32, whose 0.1 is not the 0.1 of a threshold."""
    numbers = table.numbers(column)
    cells = table.cells[table.position(column)]
    if isinstance(cells, np.ndarray) or cells.type not in ("float", "double"):
        return False
    # Vectors are widened as they are read, so the values decide. Short ones such as 2.5 are the same in both types.
    with np.errstate(over="ignore"):
        narrow = numbers.astype(np.float32)
    sample = spread_rows(len(numbers), _SAMPLE)
    is_short = np.array_equal(narrow[sample].astype(str).astype(float), numbers[sample], equal_nan=True)
    return np.array_equal(narrow, numbers, equal_nan=True) and (cells.type == "float" or not is_short)
