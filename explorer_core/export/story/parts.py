"""The content of the report and the slides as plain values: a `Story` of parts, with tables and bar charts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from explorer_core import phrases
from explorer_core.figures.picture import Picture

if TYPE_CHECKING:
    import plotly.graph_objects as go

_LONGEST_TITLE = 130
# Not within quotes, nor after an abbreviation such as the "St." of a place's name.
_SENTENCE_END = re.compile(r"(?<![A-Z])(?<!\b[A-Z][a-z])\. (?![^“]*”)")


@dataclass(frozen=True)
class Cell:
    """A table's cell. `cluster` puts its colour before the text; `deviation`, in standard deviations, tints it."""

    text: str
    aside: str = ""
    cluster: int | None = None
    deviation: float = 0.0


@dataclass(frozen=True)
class TextTable:
    """A table whose first `words` columns hold words, and the others numbers. It need not have a header."""

    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    words: int = 1

    @classmethod
    def of(cls, header: Sequence[Cell | str], rows: Sequence[Sequence[Cell | str]], words: int = 1) -> "TextTable":
        """Build a table from cells, of which any may be given as a string."""

        def cells(row: Sequence[Cell | str]) -> list[Cell]:
            return [Cell(cell) if isinstance(cell, str) else cell for cell in row]

        return cls(cells(header), [cells(row) for row in rows], words)


@dataclass(frozen=True)
class Series:
    """A value for each bar, with its text.

    `number_format` is a spreadsheet's, for a chart that stays editable. Without one, the chart shows the texts.
    """

    name: str
    values: Sequence[float]
    texts: Sequence[str]
    number_format: str = ""

    @classmethod
    def of_shares(cls, name: str, shares: Iterable[float]) -> "Series":
        values = list(map(float, shares))
        texts = list(map(phrases.share, values))
        return cls(name, values, texts, "" if any("." in text for text in texts) else "0%")


@dataclass(frozen=True)
class Bars:
    """A bar for each label, in the colour of its cluster, and perhaps a grey one to compare it with."""

    title: str
    labels: Sequence[str]
    clusters: Sequence[int]
    own: Series
    beside: Series | None = None

    @property
    def series(self) -> list[Series]:
        return [self.own, self.beside] if self.beside else [self.own]


@dataclass(frozen=True)
class Part:
    """A section of the report if `in_report`, and a slide if `on_slides`. Its fields stand in the order of reading.

    `figures` have their titles as keys, and are for the report alone. `notes` are the small print.
    """

    title: str
    lead: str = ""
    points: Sequence[str] = ()
    drawing: Picture | Bars | None = None
    figures: Mapping[str, "go.Figure"] = field(default_factory=dict)
    grids: Sequence[TextTable] = ()
    notes: Sequence[str] = ()
    cluster: int | None = None
    on_slides: bool = True
    in_report: bool = True

    def headlined(self) -> "Part":
        """Return the part with the first sentence of its lead as its title, if that is short enough for one."""
        first, *rest = _SENTENCE_END.split(self.lead, maxsplit=1)
        if not first or len(first) > _LONGEST_TITLE:
            return self
        return replace(self, title=first.removesuffix("."), lead="".join(rest))


@dataclass(frozen=True)
class Story:
    """A report or a slide deck. `title` and the paragraphs of `notes` are the user's own; `source` names the data."""

    title: str
    notes: Sequence[str]
    source: str
    parts: Sequence[Part]

    def without_groups(self) -> "Story":
        """Return the story without the part on each single group."""
        return replace(self, parts=[part for part in self.parts if part.cluster is None])
