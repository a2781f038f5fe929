"""Remembering what was worked out from a table, since every change of an option asks for it again."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from explorer_core.readers.table import Table

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_per_table(only_latest: bool = False) -> Callable[[Function], Function]:
    """Cache a function of a table and hashable arguments for as long as the table lives. No result may refer to it."""

    def decorate(function: Function) -> Function:
        by_table: WeakKeyDictionary[Table, dict[tuple[Any, ...], Any]] = WeakKeyDictionary()

        @wraps(function)
        def cached(table: Table, *arguments: Any) -> Any:
            results = by_table.get(table, {})
            if arguments not in results:
                results = by_table[table] = ({} if only_latest else results) | {arguments: function(table, *arguments)}
            return results[arguments]

        return cast(Function, cached)

    return decorate
