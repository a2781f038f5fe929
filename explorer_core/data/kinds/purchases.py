"""`Purchases`: a log of purchases, which is clustered as a row for each customer."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data import purchase_log
from explorer_core.data.dates import read_dates
from explorer_core.data.kinds.set_up import Options, Question, SetUp
from explorer_core.data.kinds.table import Kind
from explorer_core.data.purchase_columns import LogColumns
from explorer_core.data.purchase_log import MEASURES, share_columns, usual_measures
from explorer_core.data.purchase_names import segment_names
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset

_NEEDED = {"per": "customers who come back", "date": "dates", "amount": "amounts"}
_LONG_TAIL = 1  # skewness, from which a measure goes on a log scale


class Purchases(Kind):
    """Lines with a customer, a date and an amount, summarised by recency, frequency and spend."""

    name = "purchases"
    noun = "customer"
    titles: ClassVar[dict[str, str]] = {
        purchase_log.RECENCY: "days since last purchase",
        purchase_log.FREQUENCY: "purchases",
        purchase_log.TENURE: "days since first purchase",
    }
    derived_from = ("per", "date", "amount", "quantity", "order_id", "date_order", "spend_by")

    def recognise(self, table: Table, given: Options, asked: bool) -> SetUp | None:
        from explorer_core.data.derived_tables import table_to_cluster  # which imports the kinds

        preparation = Preparation(**{name: given[name] for name in (*self.derived_from, "pivot") if name in given})
        asked = asked or self.matches(preparation)
        if preparation.pivot or not (asked or LogColumns(table).leave_no_doubt):
            return None
        preparation = self.completed(table, preparation)
        try:
            days, order = read_dates(table, str(preparation.date), preparation.date_order)
            if not asked and np.isnan(days).mean() > 0.5:
                return None
            summary, preparation = table_to_cluster(table, replace(preparation, date_order=order))
        except InputError as error:
            if asked or isinstance(error, Question):
                raise
            raise Question(f"This looks like a log of purchases. {error}", {}) from None
        used = set(given.get("columns") or preparation.columns or ()) - set(given.get("describe_only", ()))
        measures = [name for name in summary.columns if name in used and name in MEASURES]
        logs = tuple(name for name in measures if _has_long_tail(summary.numbers(name)[summary.is_data]))
        changes = {name: getattr(preparation, name) for name in (*self.derived_from, "columns")}
        summed = f"summed up for each {quoted(str(preparation.per))}: recency by {quoted(str(preparation.date))}"
        sentence = f"This is a log with no amounts, {summed}, and frequency."
        if preparation.amount:
            sentence = (
                f"These are purchases, {summed}, frequency, and spend by {purchase_log.amount_text(preparation)}."
            )
        return SetUp(changes | {"log": logs, "scale": "standard"}, sentence)

    def matches(self, preparation: Preparation) -> bool:
        return any(getattr(preparation, name) for name in self.derived_from if name != "date_order")

    def completed(self, table: Table, preparation: Preparation) -> Preparation:
        for name in filter(None, (preparation.per, preparation.date, preparation.amount)):
            table.position(name)
        columns = LogColumns(table, preparation.per, preparation.date, preparation.amount)
        found = {name: getattr(columns, name) for name in _NEEDED}
        needs_amount = preparation.quantity or not (preparation.amount == "" or columns.has_no_amounts)
        if lacking := [name for name in ("date", *["amount"] * bool(needs_amount), "per") if not found[name]]:
            raise InputError(f"No column of {_NEEDED[lacking[0]]} was found: name it with --{lacking[0]}.")
        if len(set(found.values())) < len(found):
            raise InputError("The customer, the date and the amount of a purchase must be three different columns.")
        found["amount"] = found["amount"] or ""
        found["quantity"] = preparation.quantity or columns.quantity
        if preparation.order_id is None:
            found["order_id"] = columns.order_id or ""
        if len(spend_by := preparation.spend_by) == 1:
            found["spend_by"] = (*spend_by, *purchase_log.values_to_share_by(table, spend_by[0]))
        preparation = replace(preparation, **found)
        usual = (*usual_measures(preparation), *share_columns(preparation).values())
        return replace(preparation, columns=usual if preparation.columns is None else preparation.columns)

    def derive(self, table: Table, preparation: Preparation) -> Table:
        return purchase_log.summarise(table, preparation)

    def suggested_names(self, dataset: "Dataset", labels: Ints, k: int) -> list[str]:
        def column(name: str) -> Array:
            return np.nan_to_num(dataset.table.numbers(name)[dataset.rows])

        shares = share_columns(dataset.preparation)
        return segment_names(
            {name: column(name) for name in MEASURES if name in dataset.table.columns},
            {value: column(name) for value, name in shares.items() if name in dataset.features},
            labels,
            k,
            dataset.words.row.many,
        )

    def summary(self, dataset: "Dataset") -> str:
        lines = phrases.count(int(dataset.table_as_read.is_data.sum()), "line")
        lines += " of purchases" if dataset.preparation.amount else ""
        return f"{dataset.words.row.count(dataset.table.n_rows)}, summed up from {lines}."


def _has_long_tail(values: Array) -> bool:
    centred = values[~np.isnan(values)] - np.nanmean(values)
    centred /= np.abs(centred).max() or 1
    return bool((centred**3).mean() > _LONG_TAIL * (centred**2).mean() ** 1.5)
