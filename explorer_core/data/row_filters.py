"""Rules for rows, such as "age>=18": parsing one against a table's columns, and finding the rows that meet it.

A rule is a column, a comparison and a value. It is only ever parsed, never evaluated as code.
"""

import calendar
import difflib
import operator
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.data.columns import describe, known_order
from explorer_core.data.dates import day_of, read_dates
from explorer_core.data.missing_codes import codes_by_column
from explorer_core.data.transform import levels_in, levels_of
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted, tidy
from explorer_core.readers.table import Mask, Table
from explorer_core.spec import Preparation

MAX_RULES = 100
MAX_LENGTH = 2_000  # characters in a rule
_SIGN = re.compile(r">=|<=|=>|=<|==|!=|<>|[<>=≤≥≠]")
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "=>": ">=", "=<": "<="}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_POWERS_OF_TEN = {"k": 3, "K": 3, "M": 6, "bn": 9}
_QUOTES = ('""', "''", "``", "“”")

Span = tuple[float, float]  # the least and the greatest value that a text stands for, as "2024" does for many days


@dataclass(frozen=True)
class RowFilter:
    """A rule as it was written, `text`, and its parts. `sign` is one of = != < <= > >=."""

    text: str
    column: str
    sign: str
    value: str


def parse_filters(texts: Sequence[str], columns: Collection[str]) -> list[RowFilter]:
    """Parse rules about these columns, or raise an InputError that names the first that is at fault."""
    if len(texts) > MAX_RULES or any(len(text) > MAX_LENGTH for text in texts):
        raise InputError(f"There can be at most {MAX_RULES} rules for rows, of {MAX_LENGTH:,} characters each.")
    return [_parsed(text, columns) for text in dict.fromkeys(texts)]


def failing_rows(table: Table, filters: Sequence[RowFilter], preparation: Preparation) -> dict[str, Mask]:
    """Return a mask (n,) of the rows of data that fail each rule, by its text. Some row must meet them all."""
    failing = {rule.text: table.is_data & ~meets(table, rule, preparation) for rule in filters}
    if failing and not (table.is_data & ~np.any([*failing.values()], axis=0)).any():
        alone = [text for text, fails in failing.items() if np.array_equal(fails, table.is_data)]
        raise InputError(f"No row meets {quoted(alone[0]) if alone else f'all of {listed([*failing])}'}.")
    return failing


def filter_notes(failing: dict[str, Mask], noun: str) -> list[str]:
    """Return a sentence for each rule, on how many rows it leaves out."""
    return [
        f"Left out by the rule {quoted(text)}: {phrases.count(int(fails.sum()), noun)}."
        for text, fails in failing.items()
    ]


def meets(table: Table, rule: RowFilter, preparation: Preparation) -> Mask:
    """Return which rows (n,) meet a rule. An empty cell equals only the empty value, and is in no order."""
    try:
        if rule.sign in _ORDERINGS:
            return _in_order(table, rule, preparation)
        return _equal(table, rule, preparation) == (rule.sign == "=")
    except _BadValue as fault:
        raise InputError(f"The rule {quoted(rule.text)} cannot be used: {fault}") from None


class _BadValue(Exception):
    """A rule's value does not suit its column."""


def _parsed(text: str, columns: Collection[str]) -> RowFilter:
    signs = list(_SIGN.finditer(text))
    if not signs:
        raise InputError(f"The rule {quoted(text)} needs a column, one of = != < <= > >=, and a value, as in age>=18.")
    for sign in reversed(signs):  # a column's own name may hold a sign, so the longest name is tried first
        name = text[: sign.start()].strip()
        alike = [column for column in columns if column.casefold() == _unquoted(name).casefold()]
        found = [each for each in (name, _unquoted(name)) if each in columns] or alike * (len(alike) == 1)
        if found:
            return RowFilter(text, found[0], _SPELLINGS.get(sign[0], sign[0]), text[sign.end() :].strip())
    name = _unquoted(text[: signs[0].start()].strip())
    raise InputError(f"The rule {quoted(text)} names no column of the table. {_hint(name, [*columns])}")


def _unquoted(text: str) -> str:
    return tidy(text[1:-1]) if len(text) > 1 and text[0] + text[-1] in _QUOTES else text


def _hint(name: str, known: list[str]) -> str:
    near = difflib.get_close_matches(name, known[:5_000], 1)
    return f"Did you mean {quoted(near[0])}?" if near else f"It has {listed(known, 8) or 'none'}."


def _equal(table: Table, rule: RowFilter, preparation: Preparation) -> Mask:
    """Return which cells equal the rule's value, or one of several values with | between them."""
    column = rule.column
    is_measured = describe(table)[column].numeric or describe(table)[column].kind == "date"
    levels = () if is_measured else levels_in(table, column)
    whole = rule.value if rule.value in levels else _unquoted(rule.value)
    values = [whole] if whole in levels else [_unquoted(part.strip()) for part in rule.value.split("|")]
    equal = np.zeros(table.n_rows, dtype=bool)
    cells = None if is_measured else levels_of(table, column)
    for value in values:
        if not value:
            equal |= table.blank[:, table.position(column)]
        elif cells is not None:
            equal |= np.isin(cells, _spellings(value, levels, column))
        else:
            equal |= _equal_measure(table, column, value, preparation)
    return equal


def _equal_measure(table: Table, column: str, value: str, preparation: Preparation) -> Mask:
    try:
        measures, (low, high) = _measures(table, column, value, preparation)
    except _BadValue:  # but a column of numbers or dates may hold a few words
        if (typed := levels_of(table, column) == value).any():
            return typed
        raise
    return (low <= measures) & (measures <= high)


def _spellings(value: str, levels: Sequence[str], column: str) -> list[str]:
    """Return the levels that are this value in any case. One that no row has is most likely mistyped."""
    if found := [level for level in levels if level.casefold() == value.casefold()]:
        return found
    several = " Put | between several values." * ("," in value)
    raise _BadValue(f"{quoted(column)} has no value {quoted(value)}. {_hint(value, [*levels])}{several}")


def _in_order(table: Table, rule: RowFilter, preparation: Preparation) -> Mask:
    column, value = rule.column, _unquoted(rule.value)
    if not value:
        raise _BadValue(f"{rule.sign} needs a value. To keep the rows that have one, write {column}!=")
    measures, (low, high) = _measures(table, column, value, preparation)
    if describe(table)[column].numeric:  # −999 for "missing" is not less than anything
        codes = [code for name, code in codes_by_column(preparation, table) if name == column]
        measures = np.where(np.isin(measures, [*codes, *preparation.missing_codes]), np.nan, measures)
    return _ORDERINGS[rule.sign](measures, low if rule.sign in ("<", ">=") else high)


def _measures(table: Table, column: str, value: str, preparation: Preparation) -> tuple[Array, Span]:
    """Return a column (n,) as days, numbers or ranks, with NaN where it has none, and the value on that scale."""
    found = describe(table)[column]
    if found.kind == "date" or (found.suspect == "date" and re.search(r"\d[-/]\d", value)):
        days, order = read_dates(table, column, preparation.date_order)
        if not np.isnan(days).all():
            return days, _days(value, order)
    if found.numeric:
        number = _number(table, column, value)
        return table.numbers(column), (number, number)
    answers = dict(preparation.orders).get(column) or known_order(table, column, levels_in(table, column))
    if not answers:
        raise _BadValue(f"{quoted(column)} holds no numbers, dates or ordered answers. Compare it with = or !=.")
    ranks = {answer: float(rank) for rank, answer in enumerate(answers)}
    rank = ranks[_spellings(value, answers, column)[0]]
    return np.array([ranks.get(cell, np.nan) for cell in levels_of(table, column)]), (rank, rank)


def _days(value: str, order: str | None) -> Span:
    """Return the first and the last day of a year, a month or a date. `order` is that of the column's own dates."""
    if period := re.fullmatch(r"((?:19|20|21)\d\d)(?:-(0[1-9]|1[0-2]))?", value):
        year, first, last = int(period[1]), int(period[2] or 1), int(period[2] or 12)
        ends = [f"{year}-{first}-1", f"{year}-{last}-{calendar.monthrange(year, last)[1]}"]
        days = [day_of(end, "ymd") for end in ends]
    else:
        days = [day_of(value, each) for each in ([order] if order else ["dmy", "mdy"])]
    days = sorted({day for day in days if day == day})
    if not days or (len(days) > 1 and not period):
        fault = "reads two ways" if days else "is not a date without a time"
        raise _BadValue(f"{quoted(value)} {fault}. Write it as in 2024-03-31, 2024-03 or 2024.")
    return days[0], days[-1]


def _number(table: Table, column: str, value: str) -> float:
    """Read a number as the cells of a file are read, as in 1,200.5, €40 or 12%, or with a suffix, as in 10k."""
    import pyarrow as pa  # these are slow to import

    from explorer_core.readers import cells
    from explorer_core.readers.grid import Grid

    cell = cells.scan(Grid([pa.chunked_array([[value]])]))
    number, kind, affix = float(cell.values[0, 0]), cell.kinds[0, 0], cell.affixes[cell.affix_ids[0, 0]]
    if not np.isfinite(number) or affix.is_marked:
        several = " Give each condition as a rule of its own." * bool(_SIGN.search(value))
        raise _BadValue(f"{quoted(column)} holds numbers, and {quoted(value)} is not one.{several}")
    used = table.origin.used if table.origin else None
    by_comma = used is not None and (used.decimal == ",") != (column in used.other_decimal)
    if kind == cells.POINT_OR_GROUP and by_comma:
        raise _BadValue(f"{quoted(value)} reads two ways in a file with decimal commas. Write it without a point.")
    power = 3 if kind == cells.COMMA_OR_GROUP and not by_comma else 0
    numbers = table.numbers(column)
    are_fractions = not (np.abs(numbers) > 1).any()
    if affix.unit == "%":
        power -= 2 * (column in table.percentages or (are_fractions and not _has_unit(table, column, "%")))
    elif column in table.percentages and are_fractions and abs(number) > 1:
        raise _BadValue(f"{quoted(column)} holds percentages, so write {value}%.")
    elif affix.unit and not re.fullmatch(cells.CURRENCY, affix.unit) and not _has_unit(table, column, affix.unit):
        if affix.unit not in _POWERS_OF_TEN:
            raise _BadValue(f"{quoted(column)} is not written in {quoted(affix.unit)}. Give the number alone.")
        power += _POWERS_OF_TEN[affix.unit]
    return float(Decimal(repr(number)).scaleb(power))  # 12.3 / 100 is not the number that 0.123 stands for


def _has_unit(table: Table, column: str, unit: str) -> bool:
    """Return whether the column's first numbers are typed with this unit."""
    typed = table.text(column, np.flatnonzero(~np.isnan(table.numbers(column)))[:100])
    return any(re.search(rf"\d\s*{re.escape(unit)}\s*$", cell) for cell in typed)
