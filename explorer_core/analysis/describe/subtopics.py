"""Each topic of texts in two parts, with a text for each.

A topic can join two subjects that share a word, such as cards that an ATM kept and where cards are accepted. The texts
nearest its middle may all be about one of them, and would pass for the whole.
"""

from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.topics import SAMPLE
from explorer_core.analysis.describe.typical_rows import lowest
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import members
from explorer_core.readers.table import spread_rows
from explorer_core.solvers.fit import cluster

SHORT = 60  # characters of a text that fits on one line of a slide's table
_LONGEST_TEXT = 150
_FEWEST_TEXTS = 20  # that differ: a smaller topic is soon read whole
_MOST_TOPICS = 40  # with more, they are narrow enough as they are
_CANDIDATES = 10  # the texts nearest a part's middle, of which a short one is quoted
_STEP = 0.05  # to which shares are rounded, as the border between the parts is not sharp


@dataclass(frozen=True)
class Subtopic:
    """A `share` of a topic's texts, and a `text` that is typical of it."""

    share: float
    text: str

    def sentence(self) -> str:
        steps = round(self.share / _STEP)
        some = f"About {steps * _STEP:.0%}" if 0 < steps < 1 / _STEP else "Nearly all" if steps else "A few"
        return f"{some} are like {phrases.quoted(self.text, _LONGEST_TEXT)}"


def subtopics(data: Dataset, result: Clustering, column: str) -> list[list[Subtopic]]:
    """Return each topic's two parts, the larger first, from a sample of its texts; none if it has too few texts."""
    found: list[list[Subtopic]] = []
    for rows in members(result.labels, result.k):
        rows = rows[spread_rows(len(rows), SAMPLE)]
        X, texts = result.problem.X[rows], list(data.table.text(column, data.rows[rows]))
        if result.k > _MOST_TOPICS or min(len(set(texts)), len(np.unique(X, axis=0))) < _FEWEST_TEXTS:
            found.append([])
            continue
        halves = cluster(X, 2)
        parts = []
        for own in members(halves.labels, 2):
            typical = [texts[i] for i in lowest(own, halves.distances, _CANDIDATES)]
            text = min(typical, key=lambda text: (not text.strip(), max(len(text), SHORT)))
            parts.append(Subtopic(len(own) / len(rows), text))
        found.append(sorted(parts, key=lambda part: -part.share))
    return found
