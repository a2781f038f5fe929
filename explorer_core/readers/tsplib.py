"""The coordinates in a TSPLIB file, as a Grid."""

import numpy as np

from explorer_core.errors import InputError
from explorer_core.readers.decoding import decode
from explorer_core.readers.grid import Grid, columns_of, stacked
from explorer_core.readers.table import Reading

_NAMES = ("id", "x", "y", "z")


def read(content: bytes, asked: Reading) -> Grid:
    text, encoding = decode(content, asked.encoding)
    about, _, section = text.partition("NODE_COORD_SECTION")
    rows = {}
    for number, line in enumerate(section.split("\n")[1:], about.count("\n") + 2):
        cells = line.split()
        if cells and (cells[0] == "EOF" or cells[0].endswith("_SECTION")):
            break
        if len(cells) > len(_NAMES):
            raise InputError(f"Line {number:,} of the TSPLIB file is not a node and its coordinates.")
        if cells:
            rows[number] = cells
    if not rows:
        raise InputError("The TSPLIB file has no coordinates.")
    columns = stacked([columns_of(list(rows.values()))])
    notes = ("Read the coordinates of a TSPLIB file.",)
    used = Reading(encoding=encoding, separator=" ")
    return Grid(columns, used, notes, lines=np.array(list(rows)), names=_NAMES[: len(columns)])
