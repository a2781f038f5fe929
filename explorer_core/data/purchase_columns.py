"""Finding the customer, the date, the amount and the order among the columns of a log of purchases."""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.columns import describe, words_of
from explorer_core.data.dates import distinct_cells
from explorer_core.data.texts.words import holds_sentences
from explorer_core.readers.table import Table, spread_rows

_SAMPLE = 2_000  # lines
_SAMPLE_OF_IDS = 30_000  # lines: even of the most that a file may have, some share an ID if IDs come back
_MOST_COLUMNS = 100  # a wider table is no log
_MOST_TRIED = 4  # unnamed columns, as the customer
_FEWEST_CUSTOMERS = 5  # and twice as many, if no name says that they are customers
_MOST_BESIDE = 2  # columns, such as a product and a shop, in a log of named customers that has no amounts
_LEAST_CODE = 10**9  # a column that has no smaller number holds bar codes or the like, and no amounts
_RETURNS = 1.1  # dates a customer, on average: fewer are a table of customers in which some appear twice
_GRID = 0.8  # of all pairs of an ID and a date: more are regular readings, and half as many are doubtful


@cache
def words() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("purchase_words.toml").read_text(encoding="utf-8"))


def is_named(title: str, role: str) -> bool:
    """Return whether a column's title is one of those that `purchase_words.toml` lists for this role."""
    pattern = words()[role].replace("{id}", f"({words()['id']}){{0,3}}")
    return bool(re.fullmatch(pattern, words_of(title).replace(" ", "")))


class LogColumns:
    """The likeliest column for each role, or None. Each is worked out only if it is asked for."""

    def __init__(
        self, table: Table, per: str | None = None, date: str | None = None, amount: str | None = None
    ) -> None:
        self.table = table
        self._per, self._date, self._amount = per, date, amount
        self.columns = {name: own for name, own in describe(table).items() if name not in (per, date, amount)}

    @cached_property
    def date(self) -> str | None:
        dates = [name for name in self._of_kind("date") if words_of(name) != "year" and not self._is_time(name)]
        dates += [name for name, column in self.columns.items() if column.suspect == "date"]
        return self._date or min(dates, key=lambda name: is_named(name, "other_date"), default=None)

    @cached_property
    def amount(self) -> str | None:
        """The column of each line's total, or else of its price, or else the only one that looks like money."""
        totals = [name for name in self._named("amount", self._numbers) if not is_named(name, "quantity")]
        prices = self._named("price", self._numbers)
        if prices:  # beside a price, an "amount" of 1, 2 or 3 is the quantity
            totals = [name for name in totals if not self._counts(name)]
        totals.sort(key=lambda name: is_named(name, "order_total"))  # a line's own amount is the safer
        money = [name for name in self._numbers if self._is_money(name)]
        found = next(iter(totals + prices + (money if len(money) == 1 else [])), None)
        return found if self._amount is None else self._amount or None

    @cached_property
    def has_no_amounts(self) -> bool:
        """Whether no column could be the amount, so that the log can give only recency and frequency."""
        others = [name for name in self._numbers if name != self.per and not is_named(name, "quantity")]
        return not self.amount and all(self._sample(name).min() >= _LEAST_CODE for name in others)

    @cached_property
    def quantity(self) -> str | None:
        if self._amount or not self.amount or not is_named(self.amount, "price") or is_named(self.amount, "amount"):
            return None
        counts = [name for name in self._named("amount", self._numbers) if self._counts(name)]
        return next(iter(self._named("quantity", self._numbers) + counts), None)

    @cached_property
    def per(self) -> str | None:
        """The column named like a customer that has the most values, or else the only other that could be."""
        if self._per:
            return self._per
        named = [name for name in self._named("customer", self._labels) if self._returns(name) > 1]
        if named:
            return max(named, key=lambda name: (self._count(name), self.columns[name].kind == "id"))
        others = [name for name in self._labels if not (is_named(name, "not_customer") or is_named(name, "order"))]
        others = [name for name in others if self.columns[name].kind != "number"]
        fit = [name for name in others[:_MOST_TRIED] if self._returns(name) >= _RETURNS]
        fit = [name for name in fit if self._count(name) >= 2 * _FEWEST_CUSTOMERS]
        are_one = len({(self._count(name), self._returns(name)) for name in fit}) == 1  # as an ID and a name are
        return fit[0] if are_one else None

    @cached_property
    def order_id(self) -> str | None:
        """The column named like an order, unless it holds a few words, as a status or a way to pay does."""
        named = [name for name in self._named("order", self._labels) if name != self.per]
        serial = [name for name in named if self.columns[name].kind in ("id", "row number")]
        return next(iter(serial + [name for name in named if self._count(name) >= self._count(self.per)]), None)

    @property
    def leave_no_doubt(self) -> bool:
        """Whether the same IDs come back on irregular dates, and the table can hardly be another thing.

        Without a name for the customer, it must hold next to nothing else that could be clustered.
        """
        if len(self.table.columns) > _MOST_COLUMNS or not (self.date and (self.amount or self._is_bare) and self.per):
            return False
        is_spend = is_named(self.amount or "", "amount") or bool(self.quantity)
        has_name = is_named(self.per, "customer")
        others = set(self._of_kind("number")) - {self.per, self.date, self.amount, self.quantity}
        if not self.amount:
            rest = set(self.columns) - {self.per, self.date, self.order_id, *self._of_kind("row number")}
            fits = self.has_no_amounts and len(rest) <= _MOST_BESIDE * has_name
            fits = fits and not any(holds_sentences(self.table, name) for name in rest)
        elif has_name:
            fits = is_spend or is_named(self.amount, "price") or all(map(self._counts, others))
        else:
            sample = self._sample(self.amount)
            has_tail = self._is_money(self.amount) and sample.mean() > 1.05 * np.median(sample)
            fits = all(map(self._counts, others)) and len(others) <= 1 and (is_spend or has_tail)
            fits = fits and not (is_named(self.amount, "price") and not self.quantity)  # as of shares or houses
        returns, is_grid = self._returns(self.per), _GRID if has_name else _GRID / 2
        irregular = _RETURNS <= returns < is_grid * self._count(self.date)
        return bool(fits and irregular and self._count(self.per) >= _FEWEST_CUSTOMERS)

    @property
    def _is_bare(self) -> bool:
        """Whether the table is as narrow as a log with no amounts: a row number, an order, a customer and a date."""
        return len(self.columns) <= 4 + _MOST_BESIDE

    def _of_kind(self, *kinds: str) -> list[str]:
        return [name for name, column in self.columns.items() if column.kind in kinds]

    def _named(self, role: str, names: list[str]) -> list[str]:
        return [name for name in names if is_named(name, role)]

    @cached_property
    def _numbers(self) -> list[str]:
        names = self._of_kind("number", "sparse")
        return [name for name in names if name != self.date and not is_named(name, "not_spend")]

    @cached_property
    def _labels(self) -> list[str]:
        whole = [name for name in self._of_kind("number") if not (self._sample(name) % 1).any()]
        return [name for name in self._of_kind("id", "text", "category", "row number") + whole if name != self.amount]

    def _sample(self, name: str) -> Array:
        numbers = self.table.numbers(name)
        numbers = numbers[~np.isnan(numbers)]
        return numbers[spread_rows(len(numbers), _SAMPLE)]

    def _is_time(self, name: str) -> bool:
        cells = self.table.text(name, spread_rows(self.table.n_rows, 5))
        return any(re.match(r"\s*\d\d?:\d\d", cell) for cell in cells)

    def _counts(self, name: str) -> bool:
        sample = self._sample(name)
        return not (sample % 1).any() and bool(np.median(sample) <= 10)

    def _is_money(self, name: str) -> bool:
        """Return whether a column is in hundredths, and seldom negative."""
        cents = self._sample(name) * 100
        in_cents = np.allclose(cents, cents.round(), rtol=0, atol=1e-4) and (cents.round() % 10).any()
        return bool(in_cents and (cents > 0).mean() > 0.8)

    def _count(self, name: str | None) -> int:
        return len(distinct_cells(self.table, name)[1]) if name else 0

    def _returns(self, name: str) -> float:
        """Return on how many different dates a value of this column comes, on average."""
        n = self.table.n_rows
        some = np.sort(np.random.default_rng(0).choice(n, min(n, _SAMPLE_OF_IDS), replace=False))
        if not self.date or len(set(self.table.text(name, some))) == len(some):
            return 1
        ids, dates = (distinct_cells(self.table, column)[0] for column in (name, self.date))
        pairs = np.sort((ids * n + dates)[(ids >= 0) & (dates >= 0)])
        return (np.count_nonzero(np.diff(pairs)) + 1) / max(self._count(name), 1)
