"""`Variable`: a table's column as profiles and rules describe it, as a number, yes/no, category or order."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.answer_order import yes_and_no
from explorer_core.data.columns import describe, known_order
from explorer_core.data.texts.text_transform import Coordinate
from explorer_core.data.transform import Feature, Transform, levels_in, levels_of
from explorer_core.readers.table import Table

Form = Literal["number", "yes/no", "category", "ordered"]
DESCRIBING = ("number", "sparse", "category", "scale", "tick")  # the kinds of column that describe the clusters unasked


@dataclass(frozen=True)
class Variable:
    """A column that was `clustered`, or that only describes the clusters.

    `levels` are a category's values, ordered answers from low to high, or what stands for no and for yes. They are
    the cells made tidy. An empty cell can stand for no, and its level is then "".
    """

    name: str
    form: Form
    clustered: bool
    levels: tuple[str, ...] = ()
    is_percentage: bool = False  # written as 12% in the file, and held as 0.12
    answer: Feature | None = None  # that it stands for, if its column has several in a cell
    column_title: str = field(default="", compare=False)

    @property
    def title(self) -> str:
        """The name under which it is shown. `name` is the file's, for keys and for SQL."""
        column = self.column_title or self.column
        return f"{self.answer.level} ({column})" if self.answer else column

    @property
    def column(self) -> str:
        return self.answer.column if self.answer else self.name


def variables_of(
    table: Table, transform: Transform, describe_only: tuple[str, ...], orders: dict[str, tuple[str, ...]]
) -> tuple[Variable, ...]:
    """Return the columns that can describe clusters, in the table's order. IDs and dates count only if chosen."""
    features = {feature.column: feature for feature in transform.features if not isinstance(feature, Coordinate)}
    variables = []
    for name, column in describe(table).items():
        if column.kind == "tick":
            variables.append(Variable(name, "yes/no", name in features, ("", *levels_in(table, name))))
        elif name in features and features[name].separator:
            answers = [feature for feature in transform.features if feature.column == name]
            variables += [Variable(f"{f.level} ({name})", "yes/no", True, ("no", "yes"), answer=f) for f in answers]
        elif name in features:
            variables.append(_clustered(table, features[name]))
        elif column.kind in ("category", "scale"):
            levels = levels_in(table, name)
            order = orders.get(name) or known_order(table, name, levels)
            variables.append(Variable(name, "ordered", False, order) if order else _category(name, levels, False))
        elif column.kind in DESCRIBING or (column.numeric and name in describe_only):
            variables.append(_numeric(table, name, False))
    return tuple(variables)


def values_of(table: Table, variable: Variable, missing_codes: tuple[float, ...]) -> Array:
    """Return a column's values (all rows,): numbers in the file's units, or positions in `levels`; NaN if missing."""
    if variable.answer:
        return Transform((variable.answer,)).extract(table)[:, 0]
    if variable.form == "number" or (variable.form == "yes/no" and describe(table)[variable.name].numeric):
        numbers = table.numbers(variable.name)
        return np.where(np.isin(numbers, missing_codes), np.nan, numbers)
    positions = {level: float(position) for position, level in enumerate(variable.levels)}
    return np.array([positions.get(cell, np.nan) for cell in levels_of(table, variable.name)])


def _clustered(table: Table, feature: Feature) -> Variable:
    name = feature.column
    if feature.order:
        return Variable(name, "ordered", True, feature.order)
    if feature.level is not None and not _is_zero_or_one(table, name):
        return _category(name, levels_in(table, name), True)
    return _numeric(table, name, True)


def _category(name: str, levels: tuple[str, ...], clustered: bool) -> Variable:
    if pair := yes_and_no(levels):
        return Variable(name, "yes/no", clustered, pair)
    return Variable(name, "category", clustered, levels)


def _numeric(table: Table, name: str, clustered: bool) -> Variable:
    if _is_zero_or_one(table, name):
        return Variable(name, "yes/no", clustered, ("0", "1"))
    if not clustered and describe(table)[name].names_a_class:
        return Variable(name, "category", False, levels_in(table, name))
    return Variable(name, "number", clustered, is_percentage=name in table.percentages)


def _is_zero_or_one(table: Table, name: str) -> bool:
    if not describe(table)[name].numeric:
        return False
    numbers = table.numbers(name)[table.is_data]
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())
