"""From the table as it was read to the table that is clustered: spread by `pivot`, and then derived by its kind."""

import hashlib
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from explorer_core.data.kinds import kind_of
from explorer_core.data.pivot import pivoted, with_key
from explorer_core.data.row_filters import RowFilter, failing_rows, filter_notes, parse_filters
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation

# Every change of a choice asks again. Entries go when their table does.
_LATEST: WeakKeyDictionary[Table, dict[bool, tuple[object, Table]]] = WeakKeyDictionary()


def derivation(preparation: Preparation) -> dict[str, Any]:
    """Return the options from which the kind derives its table, by field; empty if it derives none."""
    if preparation.distances:  # a second table gives the distances of the rows as they are
        return {}
    return {name: getattr(preparation, name) for name in kind_of(preparation).derived_from}


def table_to_cluster(table: Table, preparation: Preparation) -> tuple[Table, Preparation]:
    """Return the table that these options make of one as read, and the options with their gaps worked out."""
    if preparation.pivot:
        preparation = replace(preparation, pivot=with_key(table, preparation.pivot))
    table, kind = pivoted(table, preparation.pivot), kind_of(preparation)
    if not derivation(preparation):
        return table, preparation
    preparation = kind.completed(table, preparation)
    derived = _derived(table, preparation, [])
    filters = parse_filters(preparation.where, dict.fromkeys([*derived.columns, *table.columns]))
    if of_lines := [rule for rule in filters if rule.column not in derived.columns]:
        derived = _derived(table, preparation, of_lines)
    return derived, preparation


def _derived(table: Table, preparation: Preparation, filters: list[RowFilter]) -> Table:
    """Return the kind's table, made from the lines that meet these rules."""
    options = derivation(preparation) | ({"where": filters} if filters else {})
    latest = _LATEST.setdefault(table, {})
    if bool(filters) not in latest or latest[bool(filters)][0] != options:
        lines = table
        if failing := failing_rows(table, filters, preparation):
            unmet = dict.fromkeys(np.flatnonzero(np.any([*failing.values()], axis=0)).tolist(), "It fails a rule.")
            lines = replace(table, aside={**table.aside, **unmet}, notes=(*table.notes, *filter_notes(failing, "line")))
        derived = kind_of(preparation).derive(lines, preparation)
        key = hashlib.sha256(repr((table.key, options)).encode()).hexdigest()
        latest[bool(filters)] = options, replace(derived, key=key)
    return latest[bool(filters)][1]
