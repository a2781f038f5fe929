"""The user's words for a table: what a row is, its columns' shown names, the total and the outcome."""

import re
from dataclasses import dataclass, field

from explorer_core import phrases
from explorer_core.phrases import Noun

ROW = Noun("row", "rows")
PLACE = Noun("place", "places")
# "Row 12", "a row number" and "the same in every row" are about the file, whatever its rows stand for.
_ROW_WORD = re.compile(r"“[^”]*”|\b([Aa] )?(?<!in every )([Rr])ow(s?)\b(?! \d| number)")


@dataclass(frozen=True)
class GivenWords:
    """The words that the user has given, as in `ViewOptions`. Whatever is at its default is suggested from the file."""

    rows_are: str = ""
    renamed: tuple[tuple[str, str], ...] = ()
    total_columns: tuple[str, ...] | None = None
    total_is: str = ""
    outcome: str | None = None


@dataclass(frozen=True)
class Words:
    """The words in use, given or suggested. They are plain text, to be escaped wherever they are shown.

    `titles` has the columns whose shown name is not the file's. `total` are the columns whose sum the clusters share
    out, and `total_name` is what that sum is called, or "". `outcome` is a column, or "".
    """

    row: Noun = ROW
    titles: dict[str, str] = field(default_factory=dict)
    total: tuple[str, ...] = ()
    total_name: str = ""
    outcome: str = ""

    def title(self, column: str) -> str:
        """Return the name under which a column of the file is shown."""
        return self.titles.get(column, column)

    def reworded(self, sentence: str) -> str:
        """Put the user's noun in place of "row" and "rows" in one of the product's own sentences. Quotations stay."""

        def noun(found: re.Match[str]) -> str:
            article, initial, plural = found.groups()
            if initial is None:
                return found[0]
            row = self.row.titled if initial == "R" else self.row
            word = row.many if plural else row.one
            return f"{article[0]}{'n' if re.match('[aeio]', word, re.I) else ''} {word}" if article else word

        return _ROW_WORD.sub(noun, sentence)

    def total_label(self, columns: tuple[str, ...]) -> str:
        """Name the sum of these columns so that it completes "63% of …", as "the spend" does."""
        if columns == self.total and self.total_name:
            return f"the {phrases.label(self.total_name)}"
        named = phrases.listed([self.title(column) for column in columns], 2)
        return named if len(columns) == 1 else f"the sum of {named}"
