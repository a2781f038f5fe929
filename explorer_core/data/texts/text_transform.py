"""`TextTransform`: the Transform whose features are the coordinates of one column's texts."""

from collections.abc import Generator, Hashable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.texts.sentence_model import SentenceModel
from explorer_core.data.texts.word_parts import WordParts
from explorer_core.data.transform import Feature, Transform
from explorer_core.readers.table import Mask, Table, check_size
from explorer_core.runtime.progress import finish_reporting

Encoder = WordParts | SentenceModel

# Encoding may take minutes, and every change of a choice asks again. Entries go when their table does.
_LATEST: WeakKeyDictionary[Table, tuple[Hashable, Array]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Coordinate(Feature):
    """The coordinate with this `number`, from 1, of the vector of a column's text."""

    number: int = 1

    @property
    def name(self) -> str:
        return f"{self.column} {self.number}"


@dataclass(frozen=True, kw_only=True)
class TextTransform(Transform):
    encoder: Encoder = field(repr=False)

    no_direction = "There is no word in common with the other texts"

    @classmethod
    def of(cls, column: str, encoder: Encoder) -> "TextTransform":
        return cls(tuple(Coordinate(column, number=j + 1) for j in range(encoder.dimensions)), encoder=encoder)

    @classmethod
    def fit(cls, table: Table, column: str, model: str | None, rows: Mask) -> "TextTransform":
        """Return the transform by a sentence `model`, or without one by the parts of words in the masked `rows`."""
        encoder = SentenceModel.named(model) if model else WordParts.fit(_distinct(table, column, rows)[0])
        return cls.of(column, encoder)

    def extract(self, table: Table, any_spelling: bool = False) -> Array:
        """Return the texts' vectors (all rows, d): of length 1, or 0 if nothing in one is known, or NaN if empty."""
        return finish_reporting(self.extracting(table)).copy()

    def extracting(self, table: Table) -> Generator[str, None, Array]:
        """Work out what `extract` returns, and yield progress."""
        (column,) = self.columns
        key, values = _LATEST.get(table, (None, np.empty(0)))
        if key != self:
            check_size(table.n_rows, len(self.features))
            texts, positions = _distinct(table, column, table.is_data)
            vectors = yield from self.encoder.encoding(texts)
            vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(float).tiny)
            values = np.vstack([vectors, np.full(len(self.features), np.nan)])[positions]
            _LATEST[table] = self, values
        return values


def _distinct(table: Table, column: str, rows: Mask) -> tuple[list[str], Ints]:
    """Return the distinct texts of the masked rows, and each row's position among them, or −1 if it has none."""
    filled = np.flatnonzero(rows & ~table.blank[:, table.position(column)])
    known: dict[str, int] = {}
    positions = np.full(table.n_rows, -1)
    positions[filled] = [known.setdefault(" ".join(text.split()), len(known)) for text in table.text(column, filled)]
    return list(known), positions
