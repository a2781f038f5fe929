"""The clustering on the screen as a Result, whose description is worked out once for each clustering."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from explorer_core.analysis.describe.description import Description
from explorer_core.api.result import Result
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session

T = TypeVar("T")


def once(name: str, result: Clustering, compute: Callable[[], T], detail: Hashable = None, most: int = 1) -> T:
    """Return `compute()`, kept under this name for the `most` latest pairs of a clustering and a `detail`."""
    return session.remember(name, (current.key_of(result), detail), compute, most)


def solved(result: Clustering) -> Result:
    """Return the Result that `solve` would give for the present work, with this clustering."""
    work = session.workspace()
    cache: dict[Hashable, object] = once("description", result, dict)
    return once("result", result, lambda: Result(work, session.dataset(), result, cache=cache), work)


def description(result: Clustering) -> Description:
    return solved(result).description
