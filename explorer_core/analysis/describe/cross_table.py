"""The cross table of the clusters against a known category, with the adjusted Rand index."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer_core import phrases
from explorer_core.analysis.contingency import adjusted_rand, cross_table
from explorer_core.analysis.describe.profile_lines import ProfileLine, lines_of
from explorer_core.arrays import Ints
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.inliers import in_clusters
from explorer_core.data.transform import levels_of
from explorer_core.data.variables import Variable
from explorer_core.phrases import quoted
from explorer_core.problem.clustering import Clustering

MAX_LEVELS = 20  # shown one by one
_VERDICTS = (
    (1, "are exactly the groups of"),
    (0.8, "closely match"),
    (0.5, "largely match"),
    (0.2, "partly match"),
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The clusters compared with one column's values.

    `counts` has a row for each of `levels` and a column for each cluster. `index` is None with no value at all.

    `leading` is the value whose rate differs most between the clusters.
    """

    column: str
    levels: list[str]
    counts: Ints
    index: float | None
    notes: list[str]
    leading: ProfileLine | None = None

    @property
    def sentence(self) -> str:
        if self.index is None or self.leading is None:
            return f"No clustered row has a value in {quoted(self.column)}."
        column, index = quoted(self.column), f"the adjusted Rand index is {self.index:z.3f}"
        if verdict := next((words for least, words in _VERDICTS if self.index >= least), None):
            return f"The clusters {verdict} {column}: {index}."
        # The index is near 0 whenever the groups are not the same, however much the rates differ.
        if self.leading.differs:
            return f"The clusters differ in {column}. {self.leading.sentence} They are not its groups: {index}."
        if self.leading.explained == 0:
            return f"Every cluster has the same mix of {column}."
        return f"{self.leading.sentence} A difference of that size could be chance."


def comparable(data: Dataset) -> list[str]:
    """Return the columns that the clusters can be compared with: categories first, then other text."""
    return [*data.categories, *(column.name for column in describe(data.table).values() if column.kind == "text")]


def compare(data: Dataset, result: Clustering, column: str) -> Comparison:
    aside, words = len(result.outlier_rows), data.words
    title = words.title(column)
    notes = [f"The {words.row.count(aside)} set aside count in neither the table nor the index."] if aside else []
    data, result = in_clusters(data, result)
    cells = levels_of(data.table, column)[data.rows]
    known = cells != ""
    codes, levels = pd.factorize(cells[known])
    labels = result.labels[known]
    if blank := len(cells) - len(codes):
        notes.append(f"The index leaves out the {words.row.count(blank)} with no value in {quoted(title)}.")
    if column in data.transform.columns:
        notes.append(f"{quoted(title)} is one of the clustered columns, so some agreement is built in.")
    if len(codes) == 0:
        return Comparison(title, [], np.zeros((0, result.k), dtype=int), None, notes)
    kept = sorted(np.argsort(-np.bincount(codes), kind="stable")[:MAX_LEVELS], key=lambda code: _order(levels[code]))
    names, place = [levels[code] for code in kept], np.full(len(levels), len(kept))
    place[kept] = np.arange(len(kept))
    if rare := len(levels) - len(kept):
        names.append(f"({phrases.count(rare, 'other value')})")
        notes.append("The rarer values share one line of the table; the index counts each by itself.")
    if result.problem.sample_weight is not None:
        notes.append(f"The table and the index count {words.row.many}; the sentence counts each by its weight.")
    values = np.full(len(cells), np.nan)
    values[known] = place[codes]
    lines = lines_of(Variable(title, "category", False, tuple(names)), values, result, words.row)
    # Of two values that tell the same, the rarer is the one that people ask about.
    leading = max(lines, key=lambda line: (round(line.between, 9), -line.overall), default=None)
    names += ["(no value)"] if blank else []
    counts = cross_table(np.nan_to_num(values, nan=len(names) - 1).astype(int), result.labels, (len(names), result.k))
    return Comparison(title, names, counts, adjusted_rand(codes, labels), notes, leading)


def _order(level: str) -> tuple[int, str]:
    """Return a sort key that is alphabetical, but puts 2 before 10."""
    return len(level) if level.isdecimal() else 0, level.casefold()
