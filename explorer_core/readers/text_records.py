"""Quoting in delimited text: which lines make one row, and how many cells it has.

A record is one line, or several where a quoted cell holds line breaks. A parser takes a stray quotation mark for the
start of such a cell, and silently loses every row up to the next one. So all quoting is checked here first.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer_core import phrases
from explorer_core.arrays import Ints
from explorer_core.errors import InputError
from explorer_core.readers.grid import counts_of, matches, replaced
from explorer_core.readers.table import Mask

_INSIDE = '(?:[^"]|"")*'  # of a quoted cell
_MOST_ROW_LIKE = 10  # lines in one cell: an address may have a few that look like rows, but not this many
_LINES_NAMED = 5


class Quoting:
    """The grammar of a record, as regular expressions for this separator."""

    def __init__(self, separator: str) -> None:
        self.separator = separator
        self.mark = mark = f"\\x{ord(separator):02x}"
        quoted = f' *"{_INSIDE}"'
        bare = f' *(?:[^" {mark}][^{mark}]*)?'
        lenient = f'(?:{quoted}(?:[^"{mark}][^{mark}]*)?|{bare})'  # as in: "Bob" Lee
        strict = f"(?:{quoted} *|{bare})"
        self.quoted = quoted
        self.ends_open = f'^(?:{lenient}{mark})* *"{_INSIDE}$'
        self.well_formed = f"^(?:{strict}{mark})*{strict}$"
        self.hides_separator = f'(?:^|{mark}) *"{_INSIDE}{mark}'

    def widths(self, records: Any) -> Ints:
        """Count the cells in each record."""
        hiding = _quoted_and_matching(records, self.hides_separator)
        widths = counts_of(records, self.separator) + 1
        if hiding.any():
            led = joined(self.separator, records.filter(hiding))
            emptied = pc.replace_substring_regex(led, self.mark + self.quoted, self.separator.replace("\\", "\\\\"))
            widths[hiding] = counts_of(emptied, self.separator)
        return widths

    def unpadded(self, records: Any) -> Any:
        """Remove spaces before an opening quotation mark or, if spaces separate, all but one between cells."""
        if self.separator == " ":
            records = pc.ascii_trim_whitespace(records)
            return replaced(records, matches(records, "  "), f'(^| ) *("{_INSIDE}"|[^ ]+)', r"\1\2")
        padded = _quoted_and_matching(records, f'(?:^|{self.mark}) +"')
        return replaced(records, padded, f'(^|{self.mark}) *("{_INSIDE}")', r"\1\2")


@dataclass(frozen=True, eq=False)
class Records:
    """Rows of delimited text, without line ends. `texts[i]` spans `spans[i]` lines from `lines[i]`, counted from 1."""

    texts: Any
    lines: Ints
    spans: Ints


def split(lines: Any, quoting: Quoting, first_line: int) -> Records:
    starts = np.flatnonzero(~_continues(lines, quoting, first_line))
    offsets = np.append(starts, len(lines))
    if len(starts) < len(lines):
        lines = pc.binary_join(pa.LargeListArray.from_arrays(offsets, lines), pa.scalar("\n", lines.type))
    return Records(pc.ascii_rtrim(lines, "\r"), starts + first_line, np.diff(offsets))


def check_quotes(records: Records, quoting: Quoting, widths: Ints) -> list[str]:
    """Refuse a quoted cell that has swallowed rows, and return notes on those that may have."""
    malformed = _quoted_and_matching(records.texts, quoting.well_formed, negate=True)
    several = records.spans > 1
    if (malformed & several).any():
        raise _never_closed(records.lines[np.argmax(malformed & several)])
    notes = []
    if malformed.any():
        notes.append(f"Text follows a closing quotation mark, and joins its cell: {_named(records.lines[malformed])}.")
    if several.any():
        starts = records.lines[several]
        row_like, exact = _row_like_lines(records.texts.filter(several), quoting, int(np.median(widths)))
        # Paragraphs of prose have commas too, but not the same number in each.
        swallowing = (exact > _MOST_ROW_LIKE) & (2 * exact > records.spans[several]) & (widths[several] > 1)
        if swallowing.any():
            raise _never_closed(starts[np.argmax(swallowing)])
        if row_like.any():
            notes.append(
                f"A quoted cell holds lines that look like rows, from {_named(starts[row_like > 0])}. "
                "If they are rows, remove its quotation marks."
            )
    return notes


def joined(*parts: Any) -> Any:
    """Concatenate strings and arrays of large strings, row by row."""
    arrays = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*arrays)


def _quoted_and_matching(texts: Any, pattern: str, negate: bool = False) -> Mask:
    """Mark the texts that have a quotation mark and match. Most have none, which is far quicker to find out."""
    found = matches(texts, '"')
    found[found] = matches(texts.filter(found), pattern) != negate
    return found


def _continues(lines: Any, quoting: Quoting, first_line: int) -> Mask:
    """Mark each line that starts inside a quoted cell."""
    continues = np.zeros(len(lines), dtype=bool)
    openers = np.flatnonzero(_quoted_and_matching(lines, quoting.ends_open))
    if len(openers) == 0:
        return continues
    # A line inside a quoted cell reads as if it began with the opening mark.
    closers = np.flatnonzero(~matches(joined('"', lines), quoting.ends_open))
    ends = np.append(closers, len(lines))[np.searchsorted(closers, openers, side="right")]
    for opener, end in zip(openers.tolist(), ends.tolist(), strict=True):
        if continues[opener]:
            continue
        if end == len(lines):
            raise _never_closed(opener + first_line)
        continues[opener + 1 : end + 1] = True
    return continues


def _row_like_lines(texts: Any, quoting: Quoting, width: int) -> tuple[Ints, Ints]:
    """Count the lines of each record, after its first, that have separators enough for a row, and just enough."""
    later = pc.list_slice(pc.split_pattern(texts, "\n"), 1)
    cells, owners = counts_of(later.flatten(), quoting.separator) + 1, pc.list_parent_indices(later).to_numpy()
    # A line break in the first cell leaves all of the record's own separators on its last line.
    in_first_cell = matches(texts, f'^"{_INSIDE}\n') & ~matches(texts, f"^[^\n]*{quoting.mark}")
    enough, exact = (np.bincount(owners[lines], minlength=len(texts)) for lines in (cells >= width, cells == width))
    return np.maximum(enough - in_first_cell, 0), np.maximum(exact - in_first_cell, 0)


def _never_closed(line: int) -> InputError:
    return InputError(f"A quotation mark on line {line:,} is never closed: close or remove it.")


def _named(lines: Ints) -> str:
    numbers = phrases.joined([str(line) for line in lines[:_LINES_NAMED]], len(lines))
    return f"{'line' if len(lines) == 1 else 'lines'} {numbers}"
