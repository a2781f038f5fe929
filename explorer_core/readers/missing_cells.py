"""Finding a table's missing cells. "NA" is one, unless its column shows it to be a code, as for North America."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers.cells import MISSING, TEXT, WHOLE, Cells
from explorer_core.readers.grid import matches
from explorer_core.readers.table import NA, Mask

_CODE = r"^\s*[A-Z]{2,5}\s*$"
_ANSWER = r"^\s*(YES|TRUE|FALSE|LOW|HIGH|MALE|GOOD|BAD|POS|NEG|PASS|FAIL)\s*$"  # capitals, but no codes
_MOSTLY = 0.7  # the share of a column's different values that are codes, which leaves room for an "Other"


def find(
    cells: Cells, columns: Sequence[Any], names: Sequence[str], na: str | None
) -> tuple[Mask, str | None, list[str]]:
    """Return the missing cells (n, c), how NA was read in columns of text (None if they have none), and notes.

    Unless `na` says otherwise, NA is a value among other short codes in capitals. In a file that also writes it
    for a missing number, as R does, it is missing everywhere.
    """
    if na not in (None, "value", "missing"):
        raise InputError(f"NA is read as a value or as missing, not as {quoted(str(na))}.")
    blank = np.asfortranarray(cells.kinds <= MISSING)
    in_text: dict[int, Mask] = {}
    in_numbers = False
    for j in np.flatnonzero((cells.kinds == MISSING).any(axis=0)).tolist():
        if columns[j].type != pa.string():
            continue
        rows = np.array(pc.equal(pc.ascii_trim_whitespace(columns[j]), NA), dtype=bool)
        kinds = cells.kinds[:, j]
        if rows.any() and np.count_nonzero(kinds == TEXT) > np.count_nonzero(kinds >= WHOLE):
            in_text[j] = rows
        else:
            in_numbers |= bool(rows.any())
    if not in_text:
        return blank, None, []
    kept = [*in_text] if na == "value" else []
    if na is None and not in_numbers:
        kept = [j for j in in_text if _holds_codes(columns[j].filter(~blank[:, j]))]
    for j in kept:
        blank[in_text[j], j] = False
    notes = [f"“NA” was read as a value, not as missing, in {listed([names[j] for j in kept], 4)}."] if kept else []
    return blank, "value" if kept else "missing", notes


def _holds_codes(texts: Any) -> bool:
    values = texts.unique()
    return bool(matches(values, _CODE).mean() >= _MOSTLY and not matches(values, _ANSWER).any())
