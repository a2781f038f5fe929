"""The default text encoder: latent semantic analysis (TF-IDF, then an SVD) of the letter n-grams within words.

It needs no download, no stemmer and no list of stop words, so it serves any language.
"""

from array import array
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.texts.words import IDEOGRAPHS, words_in
from explorer_core.errors import InputError
from explorer_core.readers.table import spread_rows
from explorer_core.runtime.threads import SKLEARN_IMPORT

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DIMENSIONS = 30  # on the bank's questions of benchmarks/texts.py, and on subsets of them, 20 and 50 did worse
_TEXTS_A_DIMENSION = 5  # with more dimensions, each text of a small file would have one to itself
_MOST_PARTS = 20_000
_MOST_FITTED = 20_000  # texts
_BATCH = 2_000  # texts


@dataclass(frozen=True)
class WordParts:
    """The known `parts` of words, and for each its vector, in `weights`: little-endian float32, (parts, dimensions)."""

    parts: tuple[str, ...] = field(repr=False)
    weights: bytes = field(repr=False)

    method = "the parts of words that they share"

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "WordParts":
        """Learn from distinct texts. A part counts only if two of them have it, so none gives a single text away."""
        with SKLEARN_IMPORT:
            from sklearn.preprocessing import normalize
            from sklearn.utils.extmath import randomized_svd

        counts, parts = _count_parts([texts[i] for i in spread_rows(len(texts), _MOST_FITTED)])
        uses = np.bincount(counts.indices, minlength=len(parts))
        kept = np.argsort(-uses, kind="stable")[: min(_MOST_PARTS, np.count_nonzero(uses > 1))]
        if len(kept) < 2:
            raise InputError("The texts have no words in common, so they cannot be sorted into topics.")
        rarity = 1 + np.log((1 + counts.shape[0]) / (1 + uses[kept]))
        dimensions = np.clip(len(texts) // _TEXTS_A_DIMENSION, 2, DIMENSIONS)
        _, strengths, axes = randomized_svd(normalize(counts[:, kept] * rarity), int(dimensions), random_state=0)
        real = strengths > 1e-6 * strengths[0]
        # The root evens the axes out, or the commonest words would decide everything.
        weights = rarity[:, None] * axes[real].T / np.sqrt(strengths[real])
        return cls(tuple(parts[j] for j in kept), weights.astype("<f4").tobytes())

    @property
    def dimensions(self) -> int:
        return len(self.weights) // (4 * len(self.parts))

    def is_whole(self) -> bool:
        """Return whether the weights fit the parts, which a damaged file's may not."""
        fits = bool(self.parts) and len(self.weights) == 4 * len(self.parts) * self.dimensions
        return fits and bool(np.isfinite(np.frombuffer(self.weights, "<f4")).all())

    def encoding(self, texts: Sequence[str]) -> Generator[str, None, Array]:
        """Return the texts' vectors (n, dimensions), with zeros for a text that has no known part. Yield progress."""
        weights = np.frombuffer(self.weights, "<f4").reshape(len(self.parts), -1).astype(float)
        vectors = np.empty((len(texts), self.dimensions))
        for start in range(0, len(texts), _BATCH):
            yield f"Reading the texts: {start:,} of {len(texts):,} different ones"
            counts, parts = _count_parts(texts[start : start + _BATCH])
            rows = np.array([self._rows.get(part, -1) for part in parts], dtype=np.intp)
            vectors[start : start + _BATCH] = counts @ (weights[rows] * (rows >= 0)[:, None])
        return vectors

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {part: row for row, part in enumerate(self.parts)}


def _count_parts(texts: Sequence[str]) -> tuple["csr_array", list[str]]:
    """Return 1 + log(count) of each part in each text, and the parts. Each distinct word is split only once."""
    in_texts, words = _count(map(words_in, texts))
    in_words, parts = _count(map(_parts_of, words))
    counts = in_texts @ in_words
    counts.data = 1 + np.log(counts.data)
    return counts, parts


def _parts_of(word: str) -> list[str]:
    letters, sizes = (word, (1, 2)) if IDEOGRAPHS.search(word) else (f" {word} ", (3, 4))
    return [letters[i : i + size] for size in sizes for i in range(len(letters) - size + 1)]


def _count(lists: Iterable[list[str]]) -> tuple["csr_array", list[str]]:
    """Return how often each item is in each list, (lists, items), and the items."""
    from scipy.sparse import csr_array  # slow to import

    positions: dict[str, int] = {}
    columns, ends = array("i"), array("i", [0])
    for items in lists:
        columns.extend([positions.setdefault(item, len(positions)) for item in items])
        ends.append(len(columns))
    shape = len(ends) - 1, len(positions)
    return csr_array((np.ones(len(columns)), np.array(columns), np.array(ends)), shape), list(positions)
