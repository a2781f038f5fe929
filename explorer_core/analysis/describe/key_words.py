"""Finding a table's column of free text, and the words that are typical of each cluster in it."""

from collections import Counter

import numpy as np

from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import members
from explorer_core.readers.table import Table, spread_rows
from explorer_core.runtime.threads import SKLEARN_IMPORT

_PROSE = 4  # words a cell, on average, from which a column holds texts rather than names
_SAMPLE = 200  # rows read of a column, or of a cluster
_READ = 1_000  # characters of each
_TELLING = 0.1  # by this much, a key word's share of a cluster's texts exceeds its share of the others'


def text_column(table: Table) -> str | None:
    """The column with the longest texts, if any holds more than names."""
    rows = spread_rows(table.n_rows, _SAMPLE)
    columns = [column.name for column in describe(table).values() if column.kind == "text"]
    words = {name: np.mean([len(cell.split()) for cell in table.text(name, rows)]) for name in columns}
    return max((name for name in columns if words[name] >= _PROSE), key=words.__getitem__, default=None)


def key_words(data: Dataset, result: Clustering, column: str, most: int = 3) -> list[list[str]]:
    """For each cluster, the words that its texts use much more often than the others do, judged on a sample."""
    with SKLEARN_IMPORT:
        from sklearn.feature_extraction.text import CountVectorizer

    words_in = CountVectorizer(stop_words="english").build_analyzer()
    uses, sizes = [], []
    for rows in members(result.labels, result.k):
        texts = data.table.text(column, data.rows[rows[spread_rows(len(rows), _SAMPLE)]])
        uses.append(Counter(word for text in texts for word in set(words_in(text[:_READ]))))
        sizes.append(len(texts))
    all_uses = sum(uses, Counter[str]())
    found = []
    for own, size in zip(uses, sizes, strict=True):
        others = max(sum(sizes) - size, 1)
        leads = {word: n / size - (all_uses[word] - n) / others for word, n in sorted(own.items()) if n > 1}
        found.append(sorted((word for word in leads if leads[word] >= _TELLING), key=lambda word: -leads[word])[:most])
    return found
