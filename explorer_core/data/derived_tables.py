"""From the table as it was read to the table that is clustered: spread by `pivot`, and then derived by its kind."""

import hashlib
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from explorer_core.data.kinds import kind_of
from explorer_core.data.pivot import pivoted, with_key
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation

# Every change of a choice asks again. Entries go when their table does.
_LATEST: WeakKeyDictionary[Table, tuple[dict[str, Any], Table]] = WeakKeyDictionary()


def derivation(preparation: Preparation) -> dict[str, Any]:
    """Return the options from which the kind derives its table, by field; empty if it derives none."""
    if preparation.distances:  # a second table gives the distances of the rows as they are
        return {}
    return {name: getattr(preparation, name) for name in kind_of(preparation).derived_from}


def records_of(table: Table, preparation: Preparation) -> Table:
    """Return the table whose rows are given back with their clusters: the file's, or its wide form."""
    return pivoted(table, preparation.pivot) if preparation.pivot else table


def table_to_cluster(table: Table, preparation: Preparation) -> tuple[Table, Preparation]:
    """Return the table that these options make of one as read, and the options with their gaps worked out."""
    if preparation.pivot:
        preparation = replace(preparation, pivot=with_key(table, table.resolve(preparation.pivot)))
    table, kind = records_of(table, preparation), kind_of(preparation)
    if not derivation(preparation):
        return table, preparation
    preparation = kind.completed(table, preparation)
    options = derivation(preparation)
    if table not in _LATEST or _LATEST[table][0] != options:
        derived = kind.derive(table, preparation)
        _LATEST[table] = options, replace(derived, key=hashlib.sha256(repr((table.key, options)).encode()).hexdigest())
    return _LATEST[table][1], preparation
