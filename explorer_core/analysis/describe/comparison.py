"""The clusters beside a column that groups the rows in its own way."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer_core import phrases
from explorer_core.analysis.agreement import adjusted_rand, cross_table
from explorer_core.arrays import Ints
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.transform import levels_of
from explorer_core.phrases import quoted
from explorer_core.problem.clustering import Clustering

MAX_LEVELS = 20  # shown one by one
_VERDICTS = (
    (1, "are exactly the groups of"),
    (0.8, "closely match"),
    (0.5, "largely match"),
    (0.2, "partly match"),
    (0.05, "barely match"),
    (-1, "do not match"),
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`counts` has a row for each of `levels` and a column for each cluster. `index` is None with no value at all."""

    column: str
    levels: list[str]
    counts: Ints
    index: float | None
    notes: list[str]

    @property
    def sentence(self) -> str:
        if self.index is None:
            return f"No clustered row has a value in {quoted(self.column)}."
        verdict = next(words for least, words in _VERDICTS if self.index >= least)
        return f"The clusters {verdict} {quoted(self.column)}: the adjusted Rand index is {self.index:z.3f}."


def comparable(data: Dataset) -> list[str]:
    """Categories first, then any other text."""
    return [*data.categories, *(column.name for column in describe(data.table).values() if column.kind == "text")]


def compare(data: Dataset, result: Clustering, column: str) -> Comparison:
    cells = levels_of(data.table, column)[data.rows]
    known = cells != ""
    codes, levels = pd.factorize(cells[known])
    labels, notes = result.labels[known], []
    if blank := len(cells) - len(codes):
        notes.append(f"Not counted, having no value in {quoted(column)}: {phrases.count(blank, 'row')}.")
    if column in data.transform.columns:
        notes.append(f"{quoted(column)} is one of the clustered columns, so some agreement is built in.")
    if len(codes) == 0:
        return Comparison(column, [], np.zeros((0, result.k), dtype=int), None, notes)
    kept = sorted(np.argsort(-np.bincount(codes), kind="stable")[:MAX_LEVELS], key=lambda code: _order(levels[code]))
    names, place = [levels[code] for code in kept], np.full(len(levels), len(kept))
    place[kept] = np.arange(len(kept))
    if rare := len(levels) - len(kept):
        names.append(f"({phrases.count(rare, 'other value')})")
        notes.append("The rarer values share one line of the table; the index counts each by itself.")
    counts = cross_table(place[codes], labels, (len(names), result.k))
    return Comparison(column, names, counts, adjusted_rand(codes, labels), notes)


def _order(level: str) -> tuple[int, str]:
    """Alphabetical, but with 2 before 10."""
    return len(level) if level.isdecimal() else 0, level.casefold()
