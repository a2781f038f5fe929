"""What Results says about a clustering, worked out once for each."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from explorer_core.analysis.describe.name_suggestions import suggested_names
from explorer_core.analysis.describe.profiles import Profiles, profiles_of
from explorer_core.analysis.describe.rules import Rules, rules_of
from explorer_core.analysis.describe.total_shares import Total, total_of
from explorer_core.analysis.describe.typical_rows import Examples, examples_of
from explorer_core.analysis.silhouette import Silhouettes, silhouettes_of
from explorer_core.export import saved_model
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session

T = TypeVar("T")


def once(name: str, result: Clustering, compute: Callable[[], T], detail: Hashable = None, most: int = 1) -> T:
    return session.remember(name, (current.key_of(result), detail), compute, most)


def profiles(result: Clustering) -> Profiles:
    return once("profiles", result, lambda: profiles_of(session.dataset(), result))


def examples(result: Clustering) -> Examples:
    return once("examples", result, lambda: examples_of(result))


def silhouette(result: Clustering) -> Silhouettes | None:
    return once("silhouettes", result, lambda: silhouettes_of(result))


def names(result: Clustering) -> list[str]:
    return once("suggested names", result, lambda: suggested_names(profiles(result)))


def rules(result: Clustering) -> Rules:
    """Of the size that the user chose."""
    size = session.workspace().view_options.rule_count
    return once("rules", result, lambda: rules_of(profiles(result), size), size, 4)


def model_notes(result: Clustering) -> list[str]:
    return once("model notes", result, lambda: saved_model.model_notes(session.dataset(), result))


def total(result: Clustering) -> Total | None:
    """Of the columns that the user chose."""
    columns = session.workspace().view_options.total_columns
    return once("total", result, lambda: total_of(profiles(result), columns), columns)
