"""`Description`: all that is said about one clustering's groups, each part worked out when it is first needed."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from explorer_core.analysis.describe.key_words import text_column
from explorer_core.analysis.describe.name_suggestions import is_embedding, portraits, suggested_names
from explorer_core.analysis.describe.outcome import Outcome, outcome_of
from explorer_core.analysis.describe.profiles import Profiles, profiles_of
from explorer_core.analysis.describe.rules import Rules, rules_of
from explorer_core.analysis.describe.topic_halves import topic_quotations
from explorer_core.analysis.describe.topics import KeyPhrase, key_phrases, topic_names
from explorer_core.analysis.describe.total_shares import Total, total_of
from explorer_core.analysis.describe.typical_rows import Examples, examples_of
from explorer_core.analysis.silhouette import Silhouettes, silhouettes_of
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Description:
    """The options are those of `ViewOptions`. Descriptions of the same clustering can share one `cache`."""

    data: Dataset
    result: Clustering
    rule_count: int | None = None
    medians: bool = False
    cache: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @property
    def profiles(self) -> Profiles:
        return self._once("profiles", lambda: profiles_of(self.data, self.result))

    @property
    def examples(self) -> Examples:
        def find() -> Examples:
            data = self.data
            unfit = np.isin(data.rows, () if data.filled is None else data.filled)
            if column := data.preparation.text:  # a text that comes again is shown once
                seen: dict[str, int] = {}
                unfit = np.array([seen.setdefault(t, i) != i for i, t in enumerate(data.table.text(column, data.rows))])
            return examples_of(self.result, unfit)

        return self._once("examples", find)

    @property
    def silhouettes(self) -> Silhouettes | None:
        return self._once("silhouettes", lambda: silhouettes_of(self.result))

    @property
    def key_phrases(self) -> list[list[KeyPhrase]]:
        """Each topic's key phrases, if the rows are texts or their embeddings."""

        def find() -> list[list[KeyPhrase]]:
            found = key_phrases(self.data, self.result, column) if (column := self._text_column) else []
            return found if self.data.preparation.text or any(found) else []

        return self._once("phrases", find)

    @property
    def quotations(self) -> list[list[str]]:
        """Two texts that show each cluster's range, if it is a topic with texts enough."""
        if not self.key_phrases:
            return [[] for _ in range(self.result.k)]
        return self._once("quotations", lambda: topic_quotations(self.data, self.result, self._text_column))

    def typical_texts(self, column: str, j: int) -> list[str]:
        """Return the texts that stand for cluster j: its `quotations`, or else its typical rows'. None is empty."""
        texts = self.quotations[j] or self.data.table.text(column, self.data.rows[self.examples.typical[j]])
        return [text for text in texts if text.strip()]

    @property
    def suggested_names(self) -> list[str]:
        if self.key_phrases:
            return topic_names(self.key_phrases)
        return self._once("names", lambda: suggested_names(self.profiles))

    @property
    def portraits(self) -> list[str]:
        """For each cluster, what most of it has in common beyond its suggested name; or ""."""
        return self._once("portraits", lambda: portraits(self.profiles, self.suggested_names))

    @property
    def rules(self) -> Rules:
        return self._once(("rules", self.rule_count), lambda: rules_of(self.profiles, self.rule_count))

    @property
    def total(self) -> Total | None:
        return self._once("total", lambda: total_of(self.profiles))

    @property
    def outcome(self) -> Outcome | None:
        return outcome_of(self.profiles)

    @property
    def _text_column(self) -> str:
        """The column of the texts that were clustered, as such or by their embeddings; or ""."""
        return self.data.preparation.text or (is_embedding(self.data) and text_column(self.data.table)) or ""

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        key = key, self.data.given_words
        if key not in self.cache:
            self.cache[key] = compute()
        return self.cache[key]
