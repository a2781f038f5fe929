"""The reader of the coordinates in a TSPLIB file."""

import re
from dataclasses import replace

import numpy as np

from explorer_core.errors import InputError
from explorer_core.readers import delimited
from explorer_core.readers.cells import scan
from explorer_core.readers.decoding import decode
from explorer_core.readers.grid import Grid, check_lines, columns_of, stacked
from explorer_core.readers.table import ReadOptions, number_text

_NAMES = ("id", "x", "y", "z")


class OnlyDistances(InputError):
    """The file lists the distances between its nodes, and no coordinates."""


def read(content: bytes, asked: ReadOptions) -> Grid:
    check_lines(content)
    text, encoding = decode(content, asked.encoding)
    about, heading, section = text.partition("NODE_COORD_SECTION")
    if not heading and asked.separator is not None:  # which asks for plain text
        return delimited.read(content, asked)
    if not heading:
        raise OnlyDistances(
            "The TSPLIB file lists distances (EXPLICIT), not coordinates. Save them as a CSV file with the nodes' "
            "names across the top and down the side, and give that as the rows and as their table of distances."
        )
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
    used = ReadOptions(encoding=encoding, separator=" ")
    grid = Grid(columns, used, notes, lines=np.array(list(rows)), names=_NAMES[: len(columns)])
    return _with_degrees(grid) if len(columns) == 3 and re.search(r"EDGE_WEIGHT_TYPE *: *GEO\b", about) else grid


def _with_degrees(grid: Grid) -> Grid:
    """Add the latitude and longitude for which x and y stand. Type GEO writes 38° 24′ as 38.24."""
    minutes, whole = np.modf(scan(grid).values[:, 1:])
    degrees = stacked([columns_of([[*map(number_text, row)] for row in np.round(whole + minutes / 0.6, 9).tolist()])])
    return replace(
        grid,
        columns=[*grid.columns, *degrees],
        names=(*_NAMES[:3], "latitude", "longitude"),
        declared={1: "minutes", 2: "minutes"},
        notes=("Read a TSPLIB file of type GEO: “latitude” and “longitude” are its degrees and minutes as degrees.",),
    )
